"""Reads and writes of rulings. Each takes a connection and blocks, so the server runs them on the ledger's threads."""

import re
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any

import msgspec

from leywarden.ledger.records import Record, TableInfo, TableSnapshot
from leywarden.ledger.writer import RulingRow
from leywarden.protocol.requests import Applied
from leywarden_rules.views import Deltas

_encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Record).decode
_TABLES = "SELECT key, id, name, practice, confirmed FROM tables"
_LATEST = """coalesce(
    (SELECT body FROM rulings INDEXED BY amendments WHERE tbl = r.tbl AND root = r.number ORDER BY number DESC LIMIT 1),
    r.body)"""


def row(table: int, record: Record) -> RulingRow:
    """Raises msgspec.ValidationError for a record that could not be read back, as its table could never load."""
    body = _encode(record)
    decode(body)
    root = None if record.root == record.number else record.root
    actor = record.parts[0].actor if len(record.parts) == 1 else ""
    return table, record.number, record.id, root, actor, record.card is not None, body


def _records(db: Connection, sql: str, *values: Any) -> Iterator[Record]:
    return (decode(body) for (body,) in db.execute(sql, values))


def tables(db: Connection) -> list[TableInfo]:
    return [msgspec.convert(_named(row), TableInfo, strict=False) for row in db.execute(f"{_TABLES} ORDER BY key")]


def table(db: Connection, key: int) -> TableInfo:
    found = db.execute(f"{_TABLES} WHERE key = ?", (key,)).fetchone()
    return msgspec.convert(_named(found), TableInfo, strict=False)


def practice_table(db: Connection) -> TableInfo | None:
    found = db.execute("SELECT key FROM tables WHERE practice ORDER BY key LIMIT 1").fetchone()
    return table(db, found[0]) if found else None


def _named(found: Iterable[Any]) -> dict[str, Any]:
    return dict(zip(TableInfo.__struct_fields__, found, strict=True))


def add_table(db: Connection, table_id: str, name: str, practice: bool) -> TableInfo:
    cursor = db.execute("INSERT INTO tables (id, name, practice) VALUES (?, ?, ?)", (table_id, name, practice))
    return table(db, cursor.lastrowid or 0)


def snapshot(db: Connection, table: int) -> TableSnapshot:
    found = db.execute("SELECT body FROM snapshots WHERE tbl = ?", (table,)).fetchone()
    try:
        return msgspec.json.decode(found[0], type=TableSnapshot) if found else TableSnapshot()
    except msgspec.DecodeError:
        return TableSnapshot()  # it is only a cache, so the table is rebuilt from its records


def save_snapshot(db: Connection, table: int, body: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?)", (table, body))


def head(db: Connection, table: int) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM rulings WHERE tbl = ?", (table,)).fetchone()[0])


def standing(db: Connection, table: int) -> Iterator[Record]:
    """What `timeline.standing` gives for a whole table, without holding it in memory."""
    sql = """SELECT number, json_extract(CAST(body AS TEXT), '$.position') AS position FROM rulings
        WHERE tbl = ?1 AND position
            AND number IN (SELECT max(number) FROM rulings WHERE tbl = ?1 GROUP BY coalesce(root, number))
        ORDER BY position"""
    return (record for number, _ in db.execute(sql, (table,)) if (record := by_number(db, table, number)))


def since(db: Connection, table: int, first: int) -> Iterator[Record]:
    return _records(db, "SELECT body FROM rulings WHERE tbl = ? AND number >= ? ORDER BY number", table, first)


def between(db: Connection, table: int, first: int, before: int, actor: str) -> Iterator[Record]:
    """With an actor, records that touch only some other actor are left out."""
    sql = """SELECT body FROM rulings
        WHERE tbl = ?1 AND number >= ?2 AND number < ?3 AND (?4 = '' OR actor IN (?4, '')) ORDER BY number"""
    return _records(db, sql, table, first, before, actor)


def by_number(db: Connection, table: int, number: int) -> Record | None:
    return next(_records(db, "SELECT body FROM rulings WHERE tbl = ? AND number = ?", table, number), None)


def by_command(db: Connection, table: int, command: str) -> Record | None:
    return next(_records(db, "SELECT body FROM rulings WHERE command = ? AND tbl = ?", command, table), None)


def versions(db: Connection, table: int, root: int) -> list[Record]:
    """A ruling's versions, oldest first. There are none unless `root` is the number of a first version."""
    first = by_number(db, table, root)
    if first is None or first.root != root:
        return []
    sql = "SELECT body FROM rulings INDEXED BY amendments WHERE tbl = ? AND root = ? ORDER BY number"
    return [first, *_records(db, sql, table, root)]


def latest(db: Connection, table: int, roots: Iterable[int]) -> list[Record]:
    sql = f"SELECT {_LATEST} FROM rulings r WHERE tbl = ? AND number = ? AND root IS NULL"
    return [record for root in roots for record in _records(db, sql, table, root)]


def with_cards(
    db: Connection, table: int, first: int, last: int, *, newest_first: bool, actor: str = "", words: Iterable[str] = ()
) -> Iterator[Record]:
    """The latest version of each ruling with a card. The caller must filter again by `actor` and `words`."""
    # LIKE folds the case of ASCII only, and JSON escapes some characters, so it looks for the plain runs of each word.
    # Other letters may fold into ASCII, as ß does into ss, so a card that has any is always a candidate.
    runs = [f"%{run}%" for word in words for run in re.findall("[a-z]{2,}", word)][:8]
    text = "json_extract(CAST(latest AS TEXT), '$.card', '$.by')"
    plain = " AND ".join([f"{text} LIKE ?"] * len(runs))
    likes = f"AND ({plain} OR length({text}) < length(CAST({text} AS BLOB)))" if runs else ""
    sql = f"""SELECT {_LATEST} AS latest FROM rulings r
        WHERE tbl = ? AND number BETWEEN ? AND ? AND root IS NULL AND card AND (? = '' OR actor IN (?, '')) {likes}
        ORDER BY number {"DESC" if newest_first else ""}"""
    return _records(db, sql, table, first, last, actor, actor, *runs)


def confirm(db: Connection, table: int, through: int, applied: Iterable[Applied]) -> None:
    rows = [(table, each.number, each.actor, _encode(each.deltas)) for each in applied]
    db.executemany("INSERT OR IGNORE INTO applied VALUES (?, ?, ?, ?)", rows)
    db.execute("UPDATE tables SET confirmed = max(confirmed, ?) WHERE key = ?", (through, table))


def applied(db: Connection, table: int, numbers: Iterable[int]) -> dict[tuple[int, str], Deltas]:
    sql = "SELECT actor, deltas FROM applied WHERE tbl = ? AND number = ?"
    return {
        (number, actor): msgspec.json.decode(deltas, type=Deltas)
        for number in numbers
        for actor, deltas in db.execute(sql, (table, number))
    }
