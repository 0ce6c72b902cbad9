"""A table in memory. Records change it in the same way during play and on loading."""

from leywarden.ledger import queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import Record, TableSnapshot
from leywarden.overrides.lifecycle import WAITING
from leywarden_rules.commands import Leave
from leywarden_rules.ruling.case import CasterSnapshot


def take_in(memory: TableSnapshot, record: Record, casters: list[CasterSnapshot] | None = None) -> None:
    """`casters` is each part's `after`, if the caller has it already."""
    memory.head = record.number
    if record.confirmed > memory.confirmed:
        memory.confirmed = record.confirmed
    if not record.amendment:
        memory.time = record.time
    if record.document is not None:
        memory.rules, memory.document = record.number, record.document
    for nth, part in enumerate(record.parts):
        # A command of its own brings an actor back. An override of one of its old rulings does not.
        if not (record.amendment and memory.has_left(part.actor)):
            memory.casters[part.actor] = casters[nth] if casters else part.after
        memory.last[part.actor] = record.number
    if type(record.command) is Leave:
        for actor in record.command.actors:
            memory.casters.pop(actor, None)
    if record.amendment:
        memory.waiting.discard(record.root)
        memory.asked.pop(record.root, None)
    if record.outcome in WAITING:
        memory.waiting.add(record.root)
        if record.outcome == "asking":
            memory.asked[record.root] = record.actor


def load(db: Handle, table: int, snapshot: TableSnapshot | None = None) -> TableSnapshot:
    """`snapshot` is the stored one, if the caller has read it already."""
    memory = snapshot or queries.snapshot(db, table)
    for record in queries.latest(db, table, memory.waiting - memory.asked.keys()):  # format 1 did not list them
        if record.outcome == "asking":
            memory.asked[record.root] = record.actor
    for record in queries.since(db, table, memory.head + 1):
        take_in(memory, record)
    memory.confirmed = max(memory.confirmed, queries.table(db, table).confirmed)
    return memory


def last_seen(db: Handle, table: int, actor: str, number: int) -> CasterSnapshot:
    """`number` is the last record that touched the actor, which holds its whole sheet and state."""
    record = queries.by_number(db, table, number)
    part = record.part(actor) if record else None
    if part is None:
        raise LedgerError(f"Ruling {number} is missing, or does not concern {actor}.")
    return part.after
