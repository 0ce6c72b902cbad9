"""Looks for damage in what is stored. Each function yields one sentence for each fault."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from leywarden.ledger import checksums, database, formats, queries, sections
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import TableInfo

_MOST_FAULTS = 20  # for each table
_STRETCH = 100  # rulings
_SMALL_ROWS = {
    "tables": "its name or id",
    "sections": "a section of a sheet or ruling",
    "snapshots": "its snapshot",
    "browsers": "a paired browser",
}


def whole(db: Connection, further: Callable[[Connection, int], Iterable[str]] = lambda *_: ()) -> Iterator[str]:
    """`further` checks each table that is otherwise sound."""
    yield from of_file(db)
    for table in queries.tables(db):
        faults = list(islice(of_table(db, table), _MOST_FAULTS))
        yield from faults or (_about(table, fault) for fault in _guarded(further(db, table.key)))


def faults_of(path: Path, further: Callable[[Connection, int], Iterable[str]] = lambda *_: ()) -> list[str]:
    try:
        with database.reading(path) as db:
            return list(whole(db, further))
    except Damaged as error:
        return [str(error)]


def holds_only_rows(db: Connection) -> bool:
    """A view or a computed column in a stranger's file would run whatever query its maker chose."""
    sql = """SELECT 1 FROM sqlite_master m WHERE type NOT IN ('table', 'index') OR NOT rootpage
        OR (type = 'table' AND EXISTS (SELECT 1 FROM pragma_table_xinfo(m.name) WHERE hidden))"""
    return not db.execute(sql).fetchone()


def of_file(db: Connection) -> Iterator[str]:
    def faults() -> Iterator[str]:
        yield from (f"SQLite reports: {line}" for (line,) in db.execute("PRAGMA integrity_check") if line != "ok")
        for (key,) in db.execute("SELECT tbl FROM rulings EXCEPT SELECT key FROM tables"):
            yield f"There are rulings of a table with the key {key}, but no such table."

    return _guarded(faults())


def of_table(db: Connection, table: TableInfo) -> Iterator[str]:
    yield from of_history(db, table)
    yield from (_about(table, fault) for check in (_small_rows, _snapshot) for fault in _guarded(check(db, table)))


def of_history(db: Connection, table: TableInfo) -> Iterator[str]:
    """The part of a table that an export holds."""
    return (_about(table, fault) for check in (_rulings, _applied) for fault in _guarded(check(db, table)))


def stretch(db: Connection, after: int) -> tuple[int | None, list[str]]:
    """Compares the next few rulings of any table with their checksums. Returns where to go on, if anywhere."""
    sql = """SELECT r.rowid, name, number, tbl, CAST(body AS BLOB), r.crc FROM rulings r LEFT JOIN tables ON key = tbl
        WHERE r.rowid > ? ORDER BY r.rowid LIMIT ?"""
    rows = db.execute(sql, (after, _STRETCH)).fetchall()
    return rows[-1][0] if rows else None, [
        f"{name}: ruling {number} does not match its checksum."
        for _, name, number, key, body, crc in rows
        if name is None or checksums.of_body(key, body or b"") != crc
    ]


def stretch_of_sections(db: Connection, after: int) -> tuple[int | None, list[str]]:
    """The same for the sections of sheets."""
    sql = """SELECT s.rowid, name, tbl, hash, CAST(body AS BLOB), s.crc FROM sections s LEFT JOIN tables ON key = tbl
        WHERE s.rowid > ? ORDER BY s.rowid LIMIT ?"""
    rows = db.execute(sql, (after, _STRETCH)).fetchall()
    return rows[-1][0] if rows else None, [
        f"{name}: a section of a sheet or ruling does not match its checksum."
        for _, name, *row in rows
        if name is None or not sections.is_sound(*row)
    ]


def _guarded(faults: Iterable[str]) -> Iterator[str]:
    """Damage that stops one check is a fault too, and the other checks go on."""
    try:
        with database.own_errors():
            yield from faults
    except Damaged as error:
        yield str(error)


def _about(table: TableInfo, fault: str) -> str:
    return f"{table.name} ({table.id}): {fault}"


def _rulings(db: Connection, table: TableInfo) -> Iterator[str]:
    head, sound, unpacker = 0, sections.sound_hashes(db, table.key), sections.Unpacker(db, table.key)
    sql = """SELECT tbl, number, command, root, actor, card, CAST(body AS BLOB), crc FROM rulings
        WHERE tbl = ? ORDER BY number"""
    for *columns, body, crc in db.execute(sql, (table.key,)):
        number = columns[1]
        if number != head + 1:
            yield f"the numbering jumps from {head} to {number}."
        head = number if isinstance(number, int) else head + 1
        try:
            record = queries.checked(table.key, number, body, crc)
            if queries.columns(table.key, record) != tuple(columns):
                yield f"ruling {number} does not match the columns that it is found by."
            if sections.pieces_of(record) - sound:
                raise Damaged(f"a piece of ruling {number} cannot be read.")
            if broken := sections.hashes_of(unpacker.with_parts(record)) - sound:
                sound |= broken  # thousands of rulings may share this one fault
                yield f"the spell of ruling {number}, or part of a sheet in it, cannot be read."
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
    for name, what in _SMALL_ROWS.items():
        sql = f"SELECT crc, {formats.CHECKED[name]} FROM {name} WHERE {'key' if name == 'tables' else 'tbl'} = ?"
        for crc, *fields in db.execute(sql, (table.key,)):
            if checksums.of_fields(*fields) != crc:
                yield f"{what} does not match its checksum."


def _snapshot(db: Connection, table: TableInfo) -> Iterator[str]:
    reached = queries.snapshot(db, table.key).head
    if reached > (head := queries.head(db, table.key)):
        yield f"the snapshot includes ruling {reached}, but the rulings end at {head}."
