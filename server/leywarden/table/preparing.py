"""Turns a record into all that its commit needs: its row, its announcement and its gist."""

from collections.abc import Awaitable

import msgspec

from leywarden.errors import Rejected
from leywarden.ledger import queries, sections
from leywarden.ledger.records import Record
from leywarden.table import viewing
from leywarden.table.memory import gist_of
from leywarden.table.table import Prepared, Table
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.text import say


def prepared(table: Table, record: Record, *, vouched: bool = False) -> Awaitable[Prepared]:
    """`prepare`, off the event loop if the record is large."""
    return table.worker.run(prepare, table, record, table.rules, None, vouched, size=len(record.parts))


def prepare(
    table: Table,
    record: Record,
    rules: HouseRules,
    casters: dict[str, CasterSnapshot] | None = None,
    vouched: bool = False,
) -> Prepared:
    """Call with the lock held. The reply is built here, so a record that cannot be shown is never stored.

    `rules` are those that hold after the record. For `casters` see `gist_of`, and for `vouched`, `queries.row`.
    """
    gist, packer = gist_of(record, casters), sections.Packer(table.stored_sections)
    announce = table.announcer(record, viewing.ruled(record, gist.casters, rules, table.memory.time))
    is_large = record.is_large
    try:
        packed = packer.large_record(record) if is_large else packer.record(record)
        row = queries.row(table.info.key, packed, vouched=vouched and not is_large)
    except msgspec.ValidationError as error:
        raise Rejected("invalid", say("A number would leave its range: {cause}", cause=str(error))) from error
    return Prepared(record.id, row, packer, is_large, gist, rules, announce)
