"""Reads and writes of rulings. Each takes a connection and blocks, so the server runs them on the ledger's threads."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from sqlite3 import Connection, DatabaseError
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from leywarden.ledger import checksums, sections
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import Record, TableInfo, TableSnapshot
from leywarden.ledger.writer import RulingRow
from leywarden.protocol.requests import Applied
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.views import Button, Deltas

_encode, _encode_into = msgspec.json.Encoder().encode, msgspec.json.Encoder().encode_into
_USUAL_BYTES = 2048
decode = msgspec.json.Decoder(Record).decode
_decode_ranged = msgspec.json.Decoder(tuple[Deltas, Deltas, tuple[Button, ...]]).decode
_VALUES = attrgetter("values")
_TABLES = "SELECT key, id, name, practice, confirmed FROM tables"
SPARE = "spare/"  # starts the id of a table that a restore is writing or deleting, which is not listed
_REAL = f"WHERE id NOT GLOB '{SPARE}*'"
_STORED = "v.tbl, v.number, CAST(v.body AS BLOB), v.crc"
# Each first version r beside its latest version v.
_LATEST = """rulings r CROSS JOIN rulings v ON v.rowid = coalesce(
    (SELECT rowid FROM rulings INDEXED BY amendments
        WHERE tbl = r.tbl AND root = r.number ORDER BY number DESC LIMIT 1),
    r.rowid)"""
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _RawSnapshot(TableSnapshot):
    """Its casters are decoded one at a time, so that other threads get their turns."""

    casters: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict, name="seats")  # type: ignore[assignment]


def row(table: int, record: Record, *, vouched: bool = False) -> RulingRow:
    """Raises msgspec.ValidationError for a record that could not be read back, as its table could never load.

    `vouched` says that its sheet and command were decoded from a request, and that code which the type checker has
    seen made the rest. Then only what has a range is read back.
    """
    _encode_into(record, body := bytearray(_USUAL_BYTES))
    if not vouched or len(record.parts) != 1 or record.cover:
        decode(body)
    else:
        part, buttons = record.parts[0], record.card.buttons if record.card else ()
        if part.deltas is not NO_DELTAS or part.correction or (buttons and any(map(_VALUES, buttons))):
            _decode_ranged(_encode((part.deltas, part.sent, buttons)))
    return *columns(table, record), body, checksums.of_body(table, body)


def columns(table: int, record: Record) -> tuple[int, int, str, int | None, str, int]:
    root = None if record.root == record.number else record.root
    actor = record.parts[0].actor if len(record.parts) == 1 else ""
    return table, record.number, record.id, root, actor, 0 if record.card is None else 1


def checked(table: int, number: int, body: bytes | None, crc: int) -> Record:
    if body is None or checksums.of_body(table, body) != crc:
        raise Damaged(f"ruling {number} does not match its checksum.")
    try:
        record = decode(body)
    except UNREADABLE as error:
        raise Damaged(f"ruling {number} cannot be read: {error}") from error
    if record.number != number:
        raise Damaged(f"ruling {record.number} is stored in the place of ruling {number}.")
    return record if record.key else replace(record, key=record.id)


def _shown(db: Connection, stored: tuple[int, int, bytes | None, int]) -> Record:
    record = checked(*stored)
    return sections.Unpacker(db, stored[0]).with_parts(record) if record.pieces else record


def _records(db: Connection, sql: str, table: int, *values: Any) -> Iterator[Record]:
    filled = sections.Unpacker(db, table).filled
    return (filled(checked(*stored)) for stored in db.execute(sql, (table, *values)))


def tables(db: Connection) -> list[TableInfo]:
    return [_table_info(*found) for found in db.execute(f"{_TABLES} {_REAL} ORDER BY key")]


def table_by_id(db: Connection, table_id: str) -> TableInfo | None:
    found = db.execute(f"{_TABLES} {_REAL} AND id = ?", (table_id,)).fetchone()
    return _table_info(*found) if found else None


def table(db: Connection, key: int) -> TableInfo:
    found = db.execute(f"{_TABLES} WHERE key = ?", (key,)).fetchone()
    if found is None:
        raise Damaged(f"the table with the key {key} is missing.")
    return _table_info(*found)


def practice_table(db: Connection) -> TableInfo | None:
    found = db.execute("SELECT key FROM tables WHERE practice ORDER BY key LIMIT 1").fetchone()
    return table(db, found[0]) if found else None


def _table_info(key: int, table_id: object, name: object, practice: object, confirmed: object) -> TableInfo:
    """A damaged name must not hide the other tables, so it is left to the checksum."""
    return TableInfo(key, str(table_id), str(name), practice == 1, confirmed if isinstance(confirmed, int) else 0)


def add_table(db: Connection, table_id: str, name: str, practice: bool, key: int | None = None) -> TableInfo:
    sql = "INSERT INTO tables (key, id, name, practice) VALUES (?, ?, ?, ?)"
    key = db.execute(sql, (key, table_id, name, practice)).lastrowid
    assert key is not None
    db.execute(
        "UPDATE tables SET crc = ? WHERE key = ?", (checksums.of_fields(key, table_id, name, int(practice)), key)
    )
    return table(db, key)


def snapshot(db: Connection, table: int) -> TableSnapshot:
    """It is only a cache, so in place of a damaged one the table is rebuilt from its records."""
    with suppress(DatabaseError, Damaged, *UNREADABLE):
        for body, crc in db.execute("SELECT CAST(body AS BLOB), crc FROM snapshots WHERE tbl = ?", (table,)).fetchall():
            if body and checksums.of_body(table, body) == crc:
                raw = msgspec.json.decode(body, type=_RawSnapshot)
                casters = {actor: msgspec.json.decode(each, type=CasterSnapshot) for actor, each in raw.casters.items()}
                unpacker = sections.Unpacker(db, table)
                for caster in casters.values():
                    unpacker.fill(caster.sheet)
                document = unpacker.document(raw.pieces) if raw.pieces else raw.document
                fields: dict[str, Any] = asdict(raw) | {"casters": casters, "document": document, "pieces": None}
                return TableSnapshot(**fields)
    return TableSnapshot()


def stored_snapshot(db: Connection, table: int) -> bytes:
    return bytes(db.execute("SELECT CAST(body AS BLOB) FROM snapshots WHERE tbl = ?", (table,)).fetchone()[0])


def save_snapshot(db: Connection, table: int, body: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", (table, body, checksums.of_body(table, body)))


def add_snapshot(db: Connection, table: int, memory: TableSnapshot) -> None:
    """All in one go, for when no server is running."""
    packer = sections.Packer({})
    save_snapshot(db, table, _encode(packer.snapshot(memory)))
    sections.add(db, table, packer.bodies)


def head(db: Connection, table: int) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM rulings WHERE tbl = ?", (table,)).fetchone()[0])


def standing(db: Connection, table: int) -> Iterator[Record]:
    """What `timeline.standing` gives for a whole table, without holding it in memory. They lack their sections."""
    sql = """SELECT number, json_extract(CAST(body AS TEXT), '$.position') AS position FROM rulings
        WHERE tbl = ?1 AND position
            AND number IN (SELECT max(number) FROM rulings WHERE tbl = ?1 GROUP BY coalesce(root, number))
        ORDER BY position"""
    return (_numbered(db, table, number) for number, _ in db.execute(sql, (table,)))


def _numbered(db: Connection, table: int, number: int) -> Record:
    """One that must be there, without its sections."""
    sql = f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND number = ?"
    if stored := db.execute(sql, (table, number)).fetchone():
        return _shown(db, stored)
    raise Damaged(f"ruling {number} is missing.")


def since(db: Connection, table: int, first: int) -> Iterator[Record]:
    sql = f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND number >= ? ORDER BY number"
    for number, record in enumerate(_records(db, sql, table, first), first):
        if record.number != number:
            raise Damaged(f"ruling {number} is missing.")
        yield record


def between(db: Connection, table: int, first: int, before: int) -> Iterator[Record]:
    sql = f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND number >= ? AND number < ? ORDER BY number"
    return _records(db, sql, table, first, before)


def backwards(db: Connection, table: int, last: int, actor: str) -> Iterator[Record]:
    """Records from `last` back, without their sections. With an actor only its own, since each names the one before."""
    if not actor:
        sql = f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND number <= ? ORDER BY number DESC"
        yield from (_shown(db, stored) for stored in db.execute(sql, (table, last)))
        return
    while last:
        yield (record := _numbered(db, table, last))
        last = part.previous if (part := record.part(actor)) else last - 1


def by_number(db: Connection, table: int, number: int) -> Record | None:
    return next(_records(db, f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND number = ?", table, number), None)


def by_command(db: Connection, table: int, command: str) -> Record | None:
    return next(_records(db, f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND command = ?", table, command), None)


def stand_ins(db: Connection, table: int) -> Iterator[Record]:
    sql = f"SELECT {_STORED} FROM rulings v WHERE tbl = ? AND command GLOB 'lost/*'"
    return (record for record in _records(db, sql, table) if record.lost)


def versions(db: Connection, table: int, root: int) -> list[Record]:
    """A ruling's versions, oldest first. There are none unless `root` is the number of a first version."""
    first = by_number(db, table, root)
    if first is None or first.root != root:
        return []
    sql = f"SELECT {_STORED} FROM rulings v INDEXED BY amendments WHERE tbl = ? AND root = ? ORDER BY number"
    return [first, *_records(db, sql, table, root)]


def latest(db: Connection, table: int, roots: Iterable[int]) -> list[Record]:
    """These are for showing, so they lack their sections."""
    sql = f"SELECT {_STORED} FROM {_LATEST} WHERE r.tbl = ? AND r.number = ? AND r.root IS NULL"
    return [_shown(db, stored) for root in roots for stored in db.execute(sql, (table, root))]


def with_cards(
    db: Connection, table: int, first: int, last: int, *, newest_first: bool, actor: str = "", words: Iterable[str] = ()
) -> Iterator[Record]:
    """As `latest`, for each ruling with a card. The caller must filter again by `actor` and `words`."""
    # LIKE folds the case of ASCII only, and JSON escapes some characters, so it looks for the plain runs of each word.
    # Other letters may fold into ASCII, as ß does into ss, so a card that has any is always a candidate.
    runs = [f"%{run}%" for word in words for run in re.findall("[a-z]{2,}", word)][:8]
    text = "iif(json_valid(CAST(v.body AS TEXT)), json_extract(CAST(v.body AS TEXT), '$.card', '$.by'), '')"
    plain = " AND ".join([f"{text} LIKE ?"] * len(runs))
    likes = f"AND ({plain} OR length({text}) < length(CAST({text} AS BLOB)))" if runs else ""
    sql = f"""SELECT {_STORED} FROM {_LATEST}
        WHERE r.tbl = ? AND r.number BETWEEN ? AND ? AND r.root IS NULL AND r.card
            AND (? = '' OR r.actor IN (?, '')) {likes}
        ORDER BY r.number {"DESC" if newest_first else ""}"""
    for stored in db.execute(sql, (table, first, last, actor, actor, *runs)):
        try:
            yield _shown(db, stored)
        except Damaged as error:  # one spoiled card must not cost a table its whole history
            from leywarden.logs import log  # slow to import, and most commands never log

            log.error("ledger damaged", cause=str(error), next="Stop the server and run `leywarden repair`.")


def confirm(db: Connection, table: int, through: int, applied: Iterable[Applied]) -> None:
    rows = [(table, each.number, each.actor, _encode(each.deltas)) for each in applied]
    add_applied(db, rows)
    db.execute("UPDATE tables SET confirmed = max(confirmed, ?) WHERE key = ?", (through, table))


def limit_confirmed(db: Connection, table: int, head: int) -> None:
    db.execute("UPDATE tables SET confirmed = min(confirmed, ?) WHERE key = ?", (head, table))


def add_record(db: Connection, table: int, record: Record) -> None:
    packer = sections.Packer({})
    add_row(db, row(table, packer.large_record(record)), packer.bodies)


def add_row(db: Connection, ruling: RulingRow, bodies: sections.Bodies) -> None:
    sections.add(db, ruling[0], bodies)
    db.execute("INSERT INTO rulings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ruling)


def add_applied(db: Connection, rows: Iterable[tuple[int, int, str, bytes]]) -> None:
    sealed = ((*each, checksums.of_fields(*each)) for each in rows)
    db.executemany("INSERT OR IGNORE INTO applied VALUES (?, ?, ?, ?, ?)", sealed)


def applied(db: Connection, table: int, numbers: Iterable[int]) -> dict[tuple[int, str], Deltas]:
    sql = "SELECT number, actor, deltas, crc FROM applied WHERE tbl = ? AND number = ?"
    return {
        (number, stored[1]): checked_deltas(table, *stored)
        for number in numbers
        for stored in db.execute(sql, (table, number))
    }


def checked_deltas(table: int, number: int, actor: str, deltas: bytes, crc: int) -> Deltas:
    if checksums.of_fields(table, number, actor, deltas) == crc:
        with suppress(TypeError, *UNREADABLE):
            return msgspec.json.decode(deltas, type=Deltas)
    raise Damaged(f"what Foundry applied of ruling {number} cannot be read.")
