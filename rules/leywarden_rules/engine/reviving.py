"""A caster whom a ruling has killed stays dead, whatever heals or rests, until a GM revives them."""

from typing import Any

from leywarden_rules.commands import Heal, Rest
from leywarden_rules.draft import DEATH, UNCONSCIOUS, Draft
from leywarden_rules.sheet import ABILITIES
from leywarden_rules.simulated import MOST_EXHAUSTION
from leywarden_rules.state import DRAIN
from leywarden_rules.system import Action, System
from leywarden_rules.text import say
from leywarden_rules.views import Deltas

_RULE = say("Reviving also lifts, by the least that will do, whatever would kill again at once.")


def _revive(r: Draft[Any]) -> None:
    sheet = r.sheet
    if not is_revivable(r):
        r.refuse(say("{name} is not dead.", name=sheet.name))
    for entry in (*r.entries(DEATH), *r.entries(UNCONSCIOUS)):
        r.end(entry)
    for ability in ABILITIES:
        if not sheet.abilities[ability]:
            r.count(DRAIN + ability, -1)
    exhaustion = min(0, MOST_EXHAUSTION - 1 - sheet.exhaustion)
    r.body.change(Deltas(hp=int(not sheet.hp), max_hp=int(not sheet.max_hp), exhaustion=exhaustion, revive=True))
    text = say("{name} lives again, with {hp} hit point(s).", name=sheet.name, hp=r.body.sheet.hp)
    r.note(text, rule=_RULE, tone="good")


def is_revivable(r: Draft[Any]) -> bool:
    return r.entry(DEATH) is not None


REVIVE = Action[Any]("revive", say("Revive"), _revive, is_revivable, who="gm")


def actions_of(system: System[Any]) -> tuple[Action[Any], ...]:
    """Its own, and those that every system has."""
    return (*system.actions, REVIVE)


def remind(r: Draft[Any]) -> None:
    if is_revivable(r) and isinstance(r.command, (Heal, Rest)) and not r.bystander:
        r.note(say("{name} is dead, and stays so until the GM revives them.", name=r.sheet.name), tone="instruction")
        r.context.buttons += (REVIVE.button,)
