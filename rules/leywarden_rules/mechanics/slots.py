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
_RATE_RULE = say("A feature that spends or restores a slot exchanges it for points, by the slot's level.")


def slots_of(sheet: Sheet) -> tuple[Slot, ...]:
    """A monster that has only a caster level counts as a full caster of that level."""
    return sheet.slots if sheet.slots or sheet.classes else classes.slots("full", sheet.level, sheet.edition)


def highest_slot(sheet: Sheet) -> int:
    return max([slot.level for slot in slots_of(sheet) if slot.max], default=0)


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
