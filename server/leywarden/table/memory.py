"""A table in memory. Records change it in the same way during play and on loading."""

from typing import Any

from msgspec import Struct

from leywarden.ledger import queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import Record, TableSnapshot
from leywarden.overrides.lifecycle import WAITING
from leywarden_rules.commands import Leave
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.views import Outcome


class Gist(Struct, frozen=True, gc=False):
    """What a record does to its table's memory. It stands for the record while that waits for its commit."""

    number: int
    root: int
    actor: str
    outcome: Outcome
    confirmed: int
    time: int
    amends: bool
    document: dict[str, Any] | None
    casters: dict[str, CasterSnapshot]  # each part's `after`
    left: tuple[str, ...]
    hurts: bool  # someone loses hit points


def gist_of(record: Record, casters: dict[str, CasterSnapshot] | None = None) -> Gist:
    """`casters` is each part's `after`, if the caller has it already."""
    hurts = False
    for part in record.parts:
        hurts |= part.deltas.hp < 0
    return Gist(
        record.number,
        record.root,
        record.actor,
        record.outcome,
        record.confirmed,
        record.time,
        bool(record.amendment),
        record.document,
        casters or {part.actor: part.after for part in record.parts},
        record.command.actors if type(record.command) is Leave else (),
        hurts,
    )


def take_in(memory: TableSnapshot, gist: Gist) -> None:
    memory.head = gist.number
    if gist.confirmed > memory.confirmed:
        memory.confirmed = gist.confirmed
    if gist.document is not None:
        memory.rules, memory.document = gist.number, gist.document
    for actor, caster in gist.casters.items():
        # A command of its own brings an actor back. An override of one of its old rulings does not.
        if not (gist.amends and memory.has_left(actor)):
            memory.casters[actor] = caster
        memory.last[actor] = gist.number
    for actor in gist.left:
        memory.casters.pop(actor, None)
    if gist.amends:
        memory.waiting.discard(gist.root)
        memory.asked.pop(gist.root, None)
    else:
        memory.time = gist.time
    if gist.outcome in WAITING:
        memory.waiting.add(gist.root)
        if gist.outcome == "asking":
            memory.asked[gist.root] = gist.actor


def load(db: Handle, table: int, snapshot: TableSnapshot | None = None) -> TableSnapshot:
    """`snapshot` is the stored one, if the caller has read it already."""
    memory = snapshot or queries.snapshot(db, table)
    for record in queries.latest(db, table, memory.waiting - memory.asked.keys()):  # format 1 did not list them
        if record.outcome == "asking":
            memory.asked[record.root] = record.actor
    for record in queries.since(db, table, memory.head + 1):
        take_in(memory, gist_of(record))
    memory.confirmed = max(memory.confirmed, queries.table(db, table).confirmed)
    return memory


def last_seen(db: Handle, table: int, actor: str, number: int) -> CasterSnapshot:
    """`number` is the last record that touched the actor, which holds its whole sheet and state."""
    record = queries.by_number(db, table, number)
    part = record.part(actor) if record else None
    if part is None:
        raise LedgerError(f"Ruling {number} is missing, or does not concern {actor}.")
    return part.after
