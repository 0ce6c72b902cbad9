"""What a caster is and has: a kind, a pool of points and a highest rank."""

from leywarden_rules.commands import Cast, Rest
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.mechanics.slots import highest_slot, slots_of
from leywarden_rules.sheet import Ability, Sheet
from leywarden_rules.systems.londolon.settings import CasterType, Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Gauge

TOP_RANK = 9
POINTS = say("Spell points")
_MAX_RANK = say("Highest rank")
_CLASS_LEVEL = say("Attunes to and uses magic items as")
_TYPE_NAMES: dict[CasterType, Words] = {
    "wizard": say("wizard"),
    "other-arcane": say("Arcane caster"),
    "priest": say("priest"),
}


def caster_type(r: Draft[Rules]) -> CasterType:
    if r.rules.caster_type != "auto":
        return r.rules.caster_type
    return "wizard" if class_ability(r) == "int" else "priest"


def class_ability(r: Draft[Rules]) -> Ability:
    """A caster with several classes casts each spell with the ability of the class that it belongs to."""
    sheet, command = r.sheet, r.command
    if len(sheet.classes) < 2 or not isinstance(command, Cast):
        return sheet.ability
    return sheet.ability_of(command.caster_class)


def _pact_points(sheet: Sheet) -> int:
    return sum([slot.level * slot.max for slot in sheet.slots if slot.key == "pact"])


def pool(r: Draft[Rules]) -> Pool:
    slot_points = sum([slot.level * slot.max for slot in slots_of(r.sheet)])
    return Pool(r, r.formula(r.caster_rules.pool, slot_points=slot_points, pact_points=_pact_points(r.sheet)), POINTS)


def slot_rate(r: Draft[Rules], level: int) -> int:
    return r.formula(r.caster_rules.slot_rate, rank=level)


def max_rank(r: Draft[Rules]) -> int:
    rank = r.formula(r.caster_rules.max_rank, highest_slot=highest_slot(r.sheet), monster=int(r.sheet.npc))
    return max(0, min(rank, TOP_RANK))


def short_rest_points(r: Draft[Rules]) -> int:
    return r.formula(r.caster_rules.short_rest_points, maximum=pool(r).maximum, pact_points=_pact_points(r.sheet))


def rest(r: Draft[Rules], command: Rest) -> None:
    points = pool(r)
    if command.length == "long":
        points.refill()
        return
    if (regained := short_rest_points(r)) > 0:
        points.restore(regained)


def gauges(r: Draft[Rules]) -> tuple[Gauge, ...]:
    sheet = r.sheet
    rank = Gauge("max_rank", _MAX_RANK, max_rank(r), editable=False)
    if not sheet.npc:
        return (rank,)
    member = say("a level {level} {kind}", level=sheet.level, kind=sheet.main_class or _TYPE_NAMES[caster_type(r)])
    return (rank, Gauge("class_level", _CLASS_LEVEL, sheet.level, text=member, editable=False))
