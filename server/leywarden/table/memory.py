"""A table in memory. Records change it in the same way during play and on loading."""

from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Record, TableSnapshot
from leywarden.overrides.lifecycle import WAITING, status_of
from leywarden_rules.ruling.case import CasterSnapshot


def take_in(memory: TableSnapshot, record: Record, casters: list[CasterSnapshot] | None = None) -> None:
    """`casters` is each part's `after`, if the caller has it already."""
    memory.head = record.number
    memory.confirmed = max(memory.confirmed, record.confirmed)
    if not record.amendment:
        memory.time = record.time
    if record.document is not None:
        memory.rules, memory.document = record.number, record.document
    for part, caster in zip(record.parts, casters or [part.after for part in record.parts], strict=True):
        memory.casters[part.actor] = caster
        memory.last[part.actor] = record.number
    if status_of(record.outcome, record.position) in WAITING:
        memory.waiting.add(record.root)
    elif record.amendment:
        memory.waiting.discard(record.root)


def load(db: Handle, table: int, snapshot: TableSnapshot | None = None) -> TableSnapshot:
    """`snapshot` is the stored one, if the caller has read it already."""
    memory = snapshot or queries.snapshot(db, table)
    for record in queries.since(db, table, memory.head + 1):
        take_in(memory, record)
    memory.confirmed = max(memory.confirmed, queries.table(db, table).confirmed)
    return memory
