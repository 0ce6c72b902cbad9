"""Copies of a ledger, or of one table. A copy is itself a ledger, in a single file."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection

from leywarden import files
from leywarden.ledger import database, queries
from leywarden.ledger.database import LedgerError
from leywarden.ledger.records import TableInfo

_SINGLE_FILE = "PRAGMA journal_mode = DELETE"
_ROWS = {"rulings": "number, command, root, actor, card, body", "applied": "number, actor, deltas"}


def copy_ledger(source: Connection, path: Path) -> None:
    with closing(database.connect(database.file_uri(path.resolve()))) as copy:
        source.backup(copy)
        copy.execute(_SINGLE_FILE)
        copy.execute("DELETE FROM codes")  # otherwise a restore would make a used code valid again


def export_table(source: Connection, table: TableInfo, path: Path) -> None:
    """The copy has no paired browsers or codes."""
    with database.writing(path) as copy:
        copy.execute(_SINGLE_FILE)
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
        for name, columns in _ROWS.items():
            rows = source.execute(f"SELECT ?, {columns} FROM {name} WHERE tbl = ? ORDER BY number", (key, table.key))
            target.executemany(f"INSERT INTO {name} (tbl, {columns}) VALUES (?, ?{', ?' * columns.count(',')})", rows)
        queries.confirm(target, key, table.confirmed, ())
        if snapshot:
            queries.save_snapshot(target, key, snapshot)


def replace_ledger(ledger: Path, replacement: Path, keep_in: Path) -> None:
    """The old ledger is kept byte for byte, since it may be too damaged for SQLite to copy."""
    log, index = (ledger.with_name(ledger.name + suffix) for suffix in ("-wal", "-shm"))
    for old in filter(Path.exists, (log, ledger)):
        keep_in.mkdir(mode=0o700, exist_ok=True)
        with files.new_file(keep_in / old.name) as kept:
            shutil.copyfile(old, kept)
    if ledger.exists():
        # Once its write-ahead log is merged into it, the old ledger is still whole if the power fails before the swap.
        with (
            suppress(sqlite3.DatabaseError),
            closing(database.connect(database.file_uri(ledger.resolve()))) as old_ledger,
        ):
            old_ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    log.unlink(missing_ok=True)
    index.unlink(missing_ok=True)
    files.move_durably(replacement, ledger)
