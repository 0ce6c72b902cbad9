"""What the tables for a natural 20 and a natural 1 have in common."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from leywarden_rules.commands import Creatures
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.tables import TableRow, enact, lasting
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import Entry
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import Words, say

# Players can read an entry's id, so it must not name the effect.
_ID = "effect"


class Attempt(Struct, frozen=True, gc=False):
    rank: int  # the level that the spell is cast at
    dc: int
    targets: Creatures


Effect = Callable[[Draft[Rules], TableRow, Attempt], None]


def take_effect(r: Draft[Rules], row: TableRow, attempt: Attempt, effects: Mapping[str, Effect]) -> None:
    if row.effect in effects:
        effects[row.effect](r, row, attempt)
    if r.entry(r.new_id(_ID)):
        row = row.at_once  # the effect's own entry has taken the rest
    enact(r, row, _ID)


def instruct(r: Draft[Rules], text: Words) -> None:
    r.note(text, tone="instruction")


def rounds_of(r: Draft[Rules], row: TableRow) -> int:
    return row.rounds or r.rules.effect_rounds


def begin(r: Draft[Rules], row: TableRow, status: str = "", **fields: Any) -> None:
    """Start the row's effect as an entry of that kind. A repeat starts it afresh and does not stack."""
    for earlier in r.entries(row.effect):
        r.end(earlier)
    entry: Entry = lasting(row, r.new_id(_ID), row.effect)
    statuses = tuple(dict.fromkeys((status, *entry.statuses))) if status else entry.statuses
    r.begin(replace(entry, statuses=statuses, **fields))


def begin_timed(r: Draft[Rules], row: TableRow, status: str = "", **fields: Any) -> None:
    if row.until and not row.rounds:
        begin(r, row, status, **fields)
        return
    rounds = rounds_of(r, row)
    begin(r, row, status, seconds=rounds * ROUND, **fields)
    r.note(say("It lasts {rounds} round(s).", rounds=rounds))


def begin_until_turn(
    r: Draft[Rules], row: TableRow, turn: Literal["this", "next"], status: str = "", **fields: Any
) -> None:
    """Outside a fight no turn ends, so world time ends it."""
    if row.rounds or row.until:
        begin_timed(r, row, status, **fields)
    else:
        begin(r, row, status, turn=turn, seconds=ROUND if turn == "this" else 2 * ROUND, **fields)
