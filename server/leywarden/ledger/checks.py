"""Looks for damage in what is stored. Each function yields one sentence for each fault."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from sqlite3 import Connection

from leywarden.ledger import checksums, formats, queries
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import TableInfo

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
    return (
        _about(table, fault) for check in (_rulings, _applied, _small_rows, _snapshot) for fault in check(db, table)
    )


def _about(table: TableInfo, fault: str) -> str:
    return f"{table.name} ({table.id}): {fault}"


def _rulings(db: Connection, table: TableInfo) -> Iterator[str]:
    head = 0
    sql = """SELECT tbl, number, command, root, actor, card, CAST(body AS BLOB), crc FROM rulings
        WHERE tbl = ? ORDER BY number"""
    for *columns, body, crc in db.execute(sql, (table.key,)):
        number = columns[1]
        if number != head + 1:
            yield f"the numbering jumps from {head} to {number}."
        head = number if isinstance(number, int) else head + 1
        try:
            if queries.columns(table.key, queries.checked(table.key, number, body, crc)) != tuple(columns):
                yield f"ruling {number} does not match the columns that it is found by."
        except Damaged as error:
            yield str(error)
    if table.confirmed > head:
        yield f"Foundry has applied ruling {table.confirmed}, but the rulings end at {head}."


def _applied(db: Connection, table: TableInfo) -> Iterator[str]:
    for stored in db.execute("SELECT number, actor, deltas, crc FROM applied WHERE tbl = ?", (table.key,)):
        try:
            queries.checked_deltas(table.key, *stored)
        except Damaged as error:
            yield str(error)


def _small_rows(db: Connection, table: TableInfo) -> Iterator[str]:
    for name, what in {"tables": "its name or id", "snapshots": "its snapshot", "browsers": "a paired browser"}.items():
        sql = f"SELECT crc, {formats.CHECKED[name]} FROM {name} WHERE {'key' if name == 'tables' else 'tbl'} = ?"
        for crc, *fields in db.execute(sql, (table.key,)):
            if checksums.of_fields(*fields) != crc:
                yield f"{what} does not match its checksum."


def _snapshot(db: Connection, table: TableInfo) -> Iterator[str]:
    reached = queries.snapshot(db, table.key).head
    if reached > (head := queries.head(db, table.key)):
        yield f"the snapshot includes ruling {reached}, but the rulings end at {head}."
