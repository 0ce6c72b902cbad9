"""Slots coming back. dnd5e refills the sheet by itself; what follows from that is ruled here."""

from collections.abc import Sequence

from leywarden_rules.commands import Rest
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import Slot
from leywarden_rules.systems.river_and_rain import exhaustion, hit_points, pacts, presence, slots, sources
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say

# How many of the sheet's slots were spent at the last ruling. Fewer than that means that some have been regained.
_SPENT = "slots.spent"


def rest(r: Draft[Rules], command: Rest) -> None:
    sync(r)
    if command.length == "long":
        _end_temporary(r)
        pacts.return_spent(r)
        for counter in (hit_points.LOST, sources.MEDITATIONS.key, sources.SACRIFICES.key):
            r.set(counter, 0)
        r.set(_SPENT, _spent(r))
        if not presence.exhausted(r):
            exhaustion.end(r)
    if slots.maximum(r):
        slots.note_left(r)


def restorable(r: Draft[Rules]) -> list[int]:
    return sorted([slot.level for slot in r.body.slots for _ in range(_room(r, slot))], reverse=True)


def restore_slots(r: Draft[Rules], levels: Sequence[int], pact: bool) -> bool:
    """Ordinary slots come back before Pact Magic slots of the same level, which a short rest would refill."""
    before = slots.ordinary(r)
    for level in levels:
        fitting = [s for s in r.body.slots if s.level == level and _room(r, s) > 0 and (s.key == "pact" or not pact)]
        if fitting:
            r.body.slot(min(fitting, key=lambda slot: slot.key == "pact").key, 1)
    regained = slots.ordinary(r) - before
    r.note(say("Slots regained: {count}.", count=regained), tone="good")
    if regained and r.caster_rules.temp_ends == "any-recovery":
        _end_temporary(r)
    slots.note_left(r)
    return regained > 0


def _room(r: Draft[Rules], slot: Slot) -> int:
    return slot.max - slot.value - slots.lent(r, slot.key)


def sync(r: Draft[Rules]) -> None:
    pacts.withhold_lent(r)
    if _spent(r) < r.counter(_SPENT) and r.caster_rules.temp_ends == "any-recovery":
        _end_temporary(r)


def remember(r: Draft[Rules]) -> None:
    """Added and not set, so that undoing a ruling moves the count together with the sheet."""
    r.count(_SPENT, _spent(r) - r.counter(_SPENT))


def _spent(r: Draft[Rules]) -> int:
    return sum([slot.max - slot.value for slot in r.body.slots if slot.value < slot.max])


def _end_temporary(r: Draft[Rules]) -> None:
    if count := r.counter(slots.TEMPORARY):
        r.tell_players()
        rule = say("Temporary slots vanish when ordinary slots are regained.")
        r.note(say("Temporary slots lost: {count}.", count=count), rule=rule, gm=r.sheet.npc)
    r.set(slots.TEMPORARY, 0)
