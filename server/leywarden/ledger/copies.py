"""Copies of a ledger, or of one table. A copy is itself a ledger, in a single file."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from leywarden.ledger import checks, checksums, database, formats, queries
from leywarden.ledger.database import Damaged, LedgerError
from leywarden.ledger.records import TableInfo, TableSnapshot

_STRETCH = 50  # rows, so that a running server can write them between rulings


def copy_ledger(source: Connection, path: Path) -> None:
    """Copies page by page, so the format and any damage are copied too."""
    with database.writing(path) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def check_same(source: Connection, path: Path) -> None:
    """Raises unless the file is sound and holds the same rows as the source, in whichever format."""
    with database.as_stored(path) as copy:
        if fault := next(checks.of_file(copy), None):
            raise Damaged(fault)
        for name in formats.checked_tables(source):
            if any(a != b for a, b in zip_longest(*(db.execute(f"SELECT * FROM {name}") for db in (source, copy)))):
                raise LedgerError(f"the copy's {name} differ from the original's")


def export_table(source: Connection, table: TableInfo, path: Path) -> None:
    """The copy has no paired browsers or codes."""
    with database.creating(path) as copy:
        copy_table(source, table, copy)


def copy_table(source: Connection, table: TableInfo, target: Connection, snapshot: TableSnapshot | None = None) -> None:
    """Copies all of the table or, on a failure, none of it."""
    with target:
        target.execute("BEGIN IMMEDIATE")
        if same := [each for each in queries.tables(target) if each.id == table.id]:
            raise LedgerError(
                f'This data folder already has the table "{same[0].name}" ({table.id}), so nothing was changed. '
                "To open the file's version beside it, import it into another folder with --data."
            )
        key = queries.add_table(target, table.id, table.name, table.practice).key
        for statement, rows in moved_rows(source, table, key):
            target.executemany(statement, rows)
        queries.confirm(target, key, table.confirmed, ())
        if snapshot:
            queries.add_snapshot(target, key, snapshot)


def moved_rows(source: Connection, table: TableInfo, key: int) -> Iterator[tuple[str, list[Any]]]:
    """Statements, each with a few rows, that write a table's history under another key."""
    # A checksum depends on the table's key. Moving it by the difference keeps a damaged row failing its own.
    sections = source.execute("SELECT hash, CAST(body AS BLOB), crc FROM sections WHERE tbl = ?", (table.key,))
    while rows := sections.fetchmany(4):  # each may be a quarter of a megabyte
        moved = [(key, *row, _moved(crc, table.key, key, row[-1])) for *row, crc in rows]
        yield "INSERT INTO sections VALUES (?, ?, ?, ?)", moved
    rulings = source.execute(
        "SELECT number, command, root, actor, card, CAST(body AS BLOB), crc FROM rulings WHERE tbl = ? ORDER BY number",
        (table.key,),
    )
    while rows := rulings.fetchmany(_STRETCH):
        moved = [(key, *row, _moved(crc, table.key, key, row[-1])) for *row, crc in rows]
        yield "INSERT INTO rulings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", moved
    applied = source.execute("SELECT number, actor, deltas, crc FROM applied WHERE tbl = ?", (table.key,))
    while rows := applied.fetchmany(_STRETCH):
        moved = [(key, *row, _moved(crc, table.key, key, *row)) for *row, crc in rows]
        yield "INSERT INTO applied VALUES (?, ?, ?, ?, ?)", moved


def _moved(crc: int, old_key: int, new_key: int, *fields: object) -> int:
    return crc ^ checksums.of_fields(old_key, *fields) ^ checksums.of_fields(new_key, *fields)
