"""Gates that several systems have."""

from typing import Any

from leywarden_rules.draft import Draft
from leywarden_rules.state import TRANSFORMED, statuses
from leywarden_rules.text import say


def require_armor_training(r: Draft[Any]) -> None:
    armor = r.sheet.untrained_armor
    if armor and not r.options.fact("armor_trained", say("Proficient with the armour worn"), False):
        r.require(False, say("{name} cannot cast in {armor} without proficiency.", name=r.sheet.name, armor=armor))


def require_conscious(r: Draft[Any]) -> None:
    if not r.sheet.hp or "dead" in r.sheet.conditions:
        r.require(False, say("{name} is dead or at 0 hit points.", name=r.sheet.name))


def require_own_shape(r: Draft[Any]) -> None:
    if r.state.entries and TRANSFORMED in statuses(r.state):
        r.require(False, say("{name} cannot cast in the shape of an animal.", name=r.sheet.name))
