"""Putting a copy in a table's place while the server runs. Each step is short, and a crash between two loses nothing.

The copy is written under a key of its own, as a spare table. One transaction then trades the two tables' names, and
whichever is spare afterwards is deleted.
"""

import secrets
from sqlite3 import Connection

from leywarden.ledger import access, checksums, formats, queries
from leywarden.ledger.records import TableInfo

_STRETCH = 100  # rows


def add_spare(db: Connection) -> int:
    return queries.add_table(db, _spare_id(), "An unfinished restore", practice=False).key


def spares(db: Connection) -> list[int]:
    return [key for (key,) in db.execute("SELECT key FROM tables WHERE id GLOB ?", (f"{queries.SPARE}*",))]


def swap(db: Connection, spare: int, copy: TableInfo, snapshot: bytes, old: TableInfo | None) -> None:
    """The old table's browsers and codes go to the copy, since who may sign in does not go back in time."""
    if old:
        _rename(db, old.key, _spare_id(), old.name, practice=False)
        access.move(db, old.key, spare)
    _rename(db, spare, copy.id, copy.name, practice=bool(old and old.practice))
    queries.confirm(db, spare, copy.confirmed, ())
    queries.save_snapshot(db, spare, snapshot)


def delete_some(db: Connection, key: int) -> bool:
    """Deletes from the end, so that what is left passes every check. Returns whether anything is left."""
    left = max(0, queries.head(db, key) - _STRETCH)
    db.execute("DELETE FROM snapshots WHERE tbl = ?", (key,))
    queries.limit_confirmed(db, key, left)
    for name in ("rulings", "applied"):
        db.execute(f"DELETE FROM {name} WHERE tbl = ? AND number > ?", (key, left))
    sql = "DELETE FROM sections WHERE rowid IN (SELECT rowid FROM sections WHERE tbl = ? LIMIT ?)"
    if left or db.execute(sql, (key, _STRETCH)).rowcount:
        return True
    for name in formats.CHECKED:
        db.execute(f"DELETE FROM {name} WHERE {'key' if name == 'tables' else 'tbl'} = ?", (key,))
    return False


def _spare_id() -> str:
    return queries.SPARE + secrets.token_hex(6)


def _rename(db: Connection, key: int, table_id: str, name: str, *, practice: bool) -> None:
    crc = checksums.of_fields(key, table_id, name, int(practice))
    sql = "UPDATE tables SET id = ?, name = ?, practice = ?, crc = ? WHERE key = ?"
    db.execute(sql, (table_id, name, practice, crc, key))
