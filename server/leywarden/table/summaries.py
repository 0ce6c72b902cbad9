"""A line about each table, for choosing among them."""

from contextlib import suppress

from leywarden.ledger import queries
from leywarden.ledger.database import Damaged, Handle
from leywarden.ledger.records import TableInfo
from leywarden.protocol.errands import TableSummary


def of_table(db: Handle, table: TableInfo) -> TableSummary:
    head, last = queries.head(db, table.key), None
    with suppress(Damaged):  # a damaged table must still be listed, so that it can be restored
        last = queries.by_number(db, table.key, head)
    return TableSummary(table.id, table.name, table.practice, head, last.at if last else 0)


def of_all(db: Handle) -> list[TableSummary]:
    return [of_table(db, table) for table in queries.tables(db)]
