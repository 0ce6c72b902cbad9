"""The slots that dnd5e would give a caster, and what a system takes or gives in their place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import Sheet, Slot
from leywarden_rules.srd import classes
from leywarden_rules.text import Words, say

S = TypeVar("S", bound=Settings)
PACT = "pact"  # the key of Pact Magic slots
MOST_AT_ONCE = 20  # that a feature trades with a defined system
_RATE_RULE = say("A feature that spends or restores a slot exchanges it for points, by the slot's level.")


def slots_of(sheet: Sheet) -> tuple[Slot, ...]:
    """A monster that has only a caster level counts as a full caster of that level."""
    return sheet.slots if sheet.slots or sheet.classes else classes.slots("full", sheet.level, sheet.edition)


def highest_slot(sheet: Sheet) -> int:
    highest = 0
    for slot in slots_of(sheet):
        if slot.max and slot.level > highest:
            highest = slot.level
    return highest


def _of_level(r: Draft[Any], level: int, pact: bool) -> list[Slot]:
    """Pact Magic slots come first, since they are the soonest regained."""
    found = [slot for slot in r.body.slots if slot.level == level and (slot.key == PACT or not pact)]
    return sorted(found, key=lambda slot: slot.key != PACT) if len(found) > 1 else found


def left(r: Draft[Any], level: int, pact: bool = False) -> int:
    return sum([slot.value for slot in _of_level(r, level, pact)])


def lowest_left(r: Draft[Any], least: int) -> int:
    """The level of the lowest slot that could cast a spell of this level, or 0."""
    return min([slot.level for slot in r.body.slots if slot.value and slot.level >= least], default=0)


def spend(r: Draft[Any], level: int, count: int, pact: bool = False) -> int:
    """Takes real slots, as far as there are any. Gives how many."""
    owed = count
    for slot in _of_level(r, level, pact):
        if taken := min(owed, slot.value):
            r.body.slot(slot.key, -taken)
            owed -= taken
    return count - owed


def restore(r: Draft[Any], level: int, count: int, pact: bool = False) -> int:
    """Gives real slots back, as far as they are spent. Gives how many."""
    due = count
    for slot in _of_level(r, level, pact):
        if (given := min(due, slot.max - slot.value)) > 0:
            r.body.slot(slot.key, given)
            due -= given
    return count - due


def spent_levels(r: Draft[Any]) -> list[int]:
    return sorted([slot.level for slot in r.body.slots for _ in range(slot.max - slot.value)], reverse=True)


def _every_slot(r: Draft[Any]) -> list[int]:
    return sorted([slot.level for slot in slots_of(r.sheet) for _ in range(slot.max)], reverse=True)


@dataclass(frozen=True)
class SlotExchange(Generic[S]):
    """Each function gets the level of every slot, and whether they are Pact Magic slots."""

    spend: Callable[[Draft[S], Sequence[int], bool], None]
    restore: Callable[[Draft[S], Sequence[int], bool], bool]  # gives whether anything came back
    # The levels of the slots that could come back now, the most useful first.
    restorable: Callable[[Draft[S]], Sequence[int]] = _every_slot


def at_rate(
    pool_of: Callable[[Draft[S]], Pool],
    rate: Callable[[Draft[S], int], int],
    unit: Words,
    gate: Callable[[Draft[S], int], None] | None = None,
) -> SlotExchange[S]:
    """Slots for points at one rate both ways, so that no round trip gains. `gate` runs before a slot is spent."""

    def spend(r: Draft[S], levels: Sequence[int], _pact: bool) -> None:
        pool = pool_of(r)
        if gate:
            gate(r, max(levels))
        cost = r.price(sum([rate(r, level) for level in levels]), unit)
        short = say(
            "It costs {cost} point(s) and {name} has {left}.", cost=cost, name=r.sheet.name, left=pool.available
        )
        r.require(cost <= pool.available, short)
        r.note(say("Spent {points} point(s).", points=pool.pay(cost)), rule=_RATE_RULE)

    def restore(r: Draft[S], levels: Sequence[int], _pact: bool) -> bool:
        worth = sum([max(0, rate(r, level)) for level in levels])
        regained = pool_of(r).restore(worth)
        text = say("Regained {points} point(s).", points=regained)
        if regained:
            r.hint(say("It restores {points} point(s).", points=regained))
        r.note(text, rule=_RATE_RULE, tone="good")
        return regained > 0

    return SlotExchange(spend, restore)
