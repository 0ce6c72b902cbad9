"""Copies of a ledger, or of one table. A copy is itself a ledger, in a single file."""

from itertools import zip_longest
from pathlib import Path
from sqlite3 import Connection

from leywarden.ledger import checks, checksums, database, formats, queries
from leywarden.ledger.database import Damaged, LedgerError
from leywarden.ledger.records import TableInfo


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
        for name in formats.CHECKED:
            if any(a != b for a, b in zip_longest(*(db.execute(f"SELECT * FROM {name}") for db in (source, copy)))):
                raise LedgerError(f"the copy's {name} differ from the original's")


def export_table(source: Connection, table: TableInfo, path: Path) -> None:
    """The copy has no paired browsers or codes."""
    with database.creating(path) as copy:
        copy_table(source, table, copy)


def copy_table(source: Connection, table: TableInfo, target: Connection, snapshot: bytes | None = None) -> None:
    """Copies all of the table or, on a failure, none of it."""
    with target:
        target.execute("BEGIN IMMEDIATE")
        if same := [each for each in queries.tables(target) if each.id == table.id]:
            raise LedgerError(
                f'This data folder already has the table "{same[0].name}" ({table.id}), so nothing was changed. '
                "To open the file's version beside it, import it into another folder with --data."
            )
        key = queries.add_table(target, table.id, table.name, table.practice).key
        # A checksum depends on the table's key. Moving it by the difference keeps a damaged row failing its own.
        rulings = source.execute(
            """SELECT number, command, root, actor, card, CAST(body AS BLOB), crc FROM rulings
                WHERE tbl = ? ORDER BY number""",
            (table.key,),
        )
        target.executemany(
            "INSERT INTO rulings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((key, *row, _moved(crc, table.key, key, row[-1])) for *row, crc in rulings),
        )
        applied = source.execute("SELECT number, actor, deltas, crc FROM applied WHERE tbl = ?", (table.key,))
        target.executemany(
            "INSERT INTO applied VALUES (?, ?, ?, ?, ?)",
            ((key, *row, _moved(crc, table.key, key, *row)) for *row, crc in applied),
        )
        queries.confirm(target, key, table.confirmed, ())
        if snapshot:
            queries.save_snapshot(target, key, snapshot)


def _moved(crc: int, old_key: int, new_key: int, *fields: object) -> int:
    return crc ^ checksums.of_fields(old_key, *fields) ^ checksums.of_fields(new_key, *fields)
