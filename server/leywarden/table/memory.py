"""A table in memory. It changes only by taking in records, live and on loading alike."""

from sqlite3 import Connection

from leywarden.ledger import queries
from leywarden.ledger.records import Part, Record, Snapshot
from leywarden_rules import simulated
from leywarden_rules.ruling.case import CasterSnapshot


def seat_after(part: Part) -> CasterSnapshot:
    state = part.after
    sheet = part.correction.sheet if part.correction else part.sheet
    return CasterSnapshot(simulated.after(sheet, part.before, state, part.sent), state)


def take_in(memory: Snapshot, record: Record, seats: list[CasterSnapshot] | None = None) -> None:
    """`seats` is `seat_after` of each part, if the caller has it already."""
    memory.head = record.number
    memory.confirmed = max(memory.confirmed, record.confirmed)
    if not record.amendment:
        memory.time = record.time
    if record.document is not None:
        memory.rules, memory.document = record.number, record.document
    for part, seat in zip(record.parts, seats or map(seat_after, record.parts), strict=True):
        memory.seats[part.actor] = seat
        memory.last[part.actor] = record.number
    if record.outcome in ("held", "asking"):
        memory.waiting.add(record.root)
    elif record.amendment:
        memory.waiting.discard(record.root)


def load(db: Connection, table: int, snapshot: Snapshot | None = None) -> Snapshot:
    """`snapshot` is the stored one, if the caller has read it already."""
    memory = snapshot or queries.snapshot(db, table)
    for record in queries.since(db, table, memory.head + 1):
        take_in(memory, record)
    memory.confirmed = max(memory.confirmed, queries.table(db, table).confirmed)
    return memory
