"""Looks for damage in what is stored. Each function yields one sentence for each fault."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from sqlite3 import Connection

import msgspec

from leywarden.ledger import queries
from leywarden.ledger.records import TableInfo
from leywarden_rules.views import Deltas

_MOST_FAULTS = 20  # for each table


def whole(db: Connection, further: Callable[[Connection, int], Iterable[str]] = lambda *_: ()) -> Iterator[str]:
    """Stops if SQLite itself finds the file damaged. `further` checks each table that is otherwise sound."""
    if faults := list(of_file(db)):
        yield from faults
        return
    for table in queries.tables(db):
        faults = list(islice(of_table(db, table), _MOST_FAULTS))
        yield from faults or (_about(table, fault) for fault in further(db, table.key))


def of_file(db: Connection) -> Iterator[str]:
    try:
        yield from (f"SQLite reports: {line}" for (line,) in db.execute("PRAGMA integrity_check") if line != "ok")
        for (key,) in db.execute("SELECT tbl FROM rulings EXCEPT SELECT key FROM tables"):
            yield f"There are rulings of a table with the key {key}, but no such table."
    except sqlite3.DatabaseError as error:
        yield f"SQLite reports: {error}"


def of_table(db: Connection, table: TableInfo) -> Iterator[str]:
    return (_about(table, fault) for check in (_rulings, _applied, _snapshot) for fault in check(db, table))


def _about(table: TableInfo, fault: str) -> str:
    return f"{table.name} ({table.id}): {fault}"


def _rulings(db: Connection, table: TableInfo) -> Iterator[str]:
    head = 0
    sql = (
        "SELECT tbl, number, command, root, actor, card, CAST(body AS BLOB) FROM rulings WHERE tbl = ? ORDER BY number"
    )
    for stored in db.execute(sql, (table.key,)):
        number = stored[1]
        if number != head + 1:
            yield f"the numbering jumps from {head} to {number}."
        head = number
        try:
            record = queries.decode(stored[-1])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            yield f"ruling {number} cannot be read: {error}"
            continue
        if queries.row(table.key, record)[:-1] != stored[:-1]:
            yield f"ruling {number} does not match the columns that it is found by."
    if table.confirmed > head:
        yield f"Foundry has applied ruling {table.confirmed}, but the rulings end at {head}."


def _applied(db: Connection, table: TableInfo) -> Iterator[str]:
    for number, deltas in db.execute("SELECT number, deltas FROM applied WHERE tbl = ?", (table.key,)):
        try:
            msgspec.json.decode(deltas, type=Deltas)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            yield f"what Foundry applied of ruling {number} cannot be read: {error}"


def _snapshot(db: Connection, table: TableInfo) -> Iterator[str]:
    reached = queries.snapshot(db, table.key).head
    if reached > (head := queries.head(db, table.key)):
        yield f"the snapshot includes ruling {reached}, but the rulings end at {head}."
