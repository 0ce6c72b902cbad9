"""The casters that the lab simulates, and their spells."""

import difflib
from collections.abc import Iterable
from itertools import groupby

from msgspec.structs import replace

from leywarden_rules import simulated, srd
from leywarden_rules.commands import Rest
from leywarden_rules.lab.experiment import Experiment, LabError, Subject
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.sheet import Bonus, Sheet, Spell
from leywarden_rules.srd import classes
from leywarden_rules.state import State
from leywarden_rules.text import say, slug

CLASSES = tuple(name for name, taken in classes.CLASSES.items() if taken.progression != "none")
_BORROWED_LIST = "wizard"  # for a class that has none in the SRD


def made(experiment: Experiment, level: int) -> Subject:
    class_id = slug(experiment.caster_class)
    if class_id not in CLASSES:
        text = say(
            '"{name}" is not a casting class; there are {known}.',
            name=experiment.caster_class,
            known=", ".join(CLASSES),
        )
        raise LabError(text)
    scores = {classes.CLASSES[class_id].ability: experiment.score, "con": experiment.constitution}
    sheet = classes.new_sheet(class_id.title(), class_id, level, experiment.edition, scores)
    return Subject("lab", classes.with_lore(sheet, Bonus(sheet.proficiency)))


def rested(actor: str, snapshot: CasterSnapshot) -> Subject:
    """One of a table's casters, fully rested and with no lasting effects."""
    sheet = simulated.before(simulated.with_effects(snapshot.sheet, snapshot.state, State()), Rest("long"))
    return Subject(actor, replace(sheet, exhaustion=0, conditions=()))


def repertoire(experiment: Experiment, sheet: Sheet) -> list[list[Spell]]:
    """For each spell level from the highest down, the spells that could represent it, the most typical first."""
    if experiment.spell:
        return [[_named(experiment.spell, sheet)]]
    reach = highest_slot(sheet) + (experiment.style == "reckless")
    spells = sorted((spell for spell in known(sheet) if 0 < spell.level <= reach), key=_preference)
    return [list(group) for _, group in groupby(spells, lambda spell: spell.level)]


def known(sheet: Sheet) -> Iterable[Spell]:
    if sheet.spells:
        own = (each for each in sheet.spells if each.method in ("spell", "pact"))
        return (srd.find(k.id, sheet.edition) or Spell(k.id, k.name, k.level, lists=k.lists) for k in own)
    catalogue = srd.spells(sheet.edition).values()
    listed = [spell for spell in catalogue if sheet.main_class in spell.lists]
    return listed or [spell for spell in catalogue if _BORROWED_LIST in spell.lists]


def _preference(spell: Spell) -> tuple[object, ...]:
    """Prefers a plain damage spell, since some systems have special rules for costly materials and attack rolls."""
    unusual = (spell.material_gp > 0, spell.activation != "action", spell.attack, not spell.damage_type)
    return (-spell.level, *unusual, spell.concentration, not spell.area, spell.name)


def _named(written: str, sheet: Sheet) -> Spell:
    if found := srd.find(slug(written), sheet.edition):
        return found
    catalogue = srd.spells(sheet.edition)
    if close := difflib.get_close_matches(slug(written), catalogue, 1):
        text = say('"{name}" is not an SRD spell. Did you mean {close}?', name=written, close=catalogue[close[0]].name)
        raise LabError(text)
    raise LabError(say('"{name}" is not an SRD spell.', name=written))
