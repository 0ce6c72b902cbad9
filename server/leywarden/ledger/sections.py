"""The long parts of a sheet, which seldom change. A table stores each once, and its records name it by its hash."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from sqlite3 import Connection
from typing import Any

import msgspec
from msgspec.structs import fields, force_setattr, replace

from leywarden.ledger import checksums
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import Part, Record, TableSnapshot
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.sheet import SECTIONS, Sheet

LOST = b""  # the body that a repair leaves in place of a destroyed one
Bodies = dict[str, bytes]  # by hash
Known = dict[int, tuple[object, str]]  # by a section's id: the section, which keeps that id in use, and its hash

_encode = msgspec.json.Encoder().encode
_TYPES = {field.name: field.type for field in fields(Sheet) if field.name in SECTIONS}
_CHUNK_BYTES, _CHUNK_ROWS = 1 << 18, 100


def hash_of(body: bytes) -> str:
    """72 bits are plenty, since a hash need only be unique within its table."""
    return base64.urlsafe_b64encode(hashlib.sha256(body).digest()[:9]).decode()


class Packer:
    """Takes the sections out of sheets. Store `bodies` no later than what it returns."""

    __slots__ = ("_stored", "bodies", "met")

    def __init__(self, stored: Known) -> None:
        """Sheets share their sections in memory, so one that is `stored` is found by identity and never encoded."""
        self._stored = stored
        self.met: Known = {}
        self.bodies: Bodies = {}

    def sheet(self, sheet: Sheet) -> Sheet:
        hashes = dict(sheet.sections)
        for name in SECTIONS:
            if section := getattr(sheet, name):
                hashes[name] = (self._stored.get(id(section)) or self._meet(name, section))[1]
        return replace(sheet, sections=hashes, **SECTIONS)

    def record(self, record: Record) -> Record:
        return replace(record, parts=tuple([self._part(part) for part in record.parts]))

    def snapshot(self, table: TableSnapshot) -> TableSnapshot:
        casters = {actor: CasterSnapshot(self.sheet(each.sheet), each.state) for actor, each in table.casters.items()}
        return replace(table, casters=casters)

    def _part(self, part: Part) -> Part:
        correction = part.correction and replace(part.correction, sheet=self.sheet(part.correction.sheet))
        return replace(part, sheet=self.sheet(part.sheet), correction=correction)

    def _meet(self, name: str, section: object) -> tuple[object, str]:
        if id(section) not in self.met:
            body = _encode(section)
            if (key := hash_of(body)) not in self.bodies:
                _decoded(name, body)  # raises for one that could not be read back
                self.bodies[key] = body
            self.met[id(section)] = (section, key)
        return self.met[id(section)]


class Unpacker:
    """Puts the sections back into sheets that have just been decoded. One that is lost stays in `Sheet.sections`."""

    def __init__(self, db: Connection, table: int) -> None:
        self._db, self._table = db, table
        self._read: dict[str, object] = {}

    def fill(self, sheet: Sheet) -> None:
        if unread := {name: key for name, key in sheet.sections.items() if key not in self._read}:
            found = read(self._db, self._table, list(unread.values()))
            for name, key in unread.items():
                if key not in found:
                    raise Damaged(f"the section {key} of {sheet.name}'s sheet is missing or damaged.")
                self._read[key] = None if found[key] == LOST else _decoded(name, found[key])
        for name, key in list(sheet.sections.items()):
            if (section := self._read[key]) is not None:
                force_setattr(sheet, name, section)
                del sheet.sections[name]

    def filled(self, record: Record) -> Record:
        for sheet in sheets_of(record):
            self.fill(sheet)
        return record


@lru_cache(maxsize=32)
def _decoded(name: str, body: bytes) -> Any:
    return msgspec.json.decode(body, type=_TYPES[name])


def sheets_of(record: Record) -> Iterator[Sheet]:
    for part in record.parts:
        yield part.sheet
        if part.correction:
            yield part.correction.sheet


def is_sound(table: int, key: str, body: bytes | None, crc: int) -> bool:
    return body is not None and checksums.of_body(table, body) == crc and (body == LOST or hash_of(body) == key)


def read(db: Connection, table: int, keys: list[str]) -> Bodies:
    """Those that are sound."""
    sql = f"SELECT hash, CAST(body AS BLOB), crc FROM sections WHERE tbl = ? AND hash IN ({','.join('?' * len(keys))})"
    return {key: body for key, body, crc in db.execute(sql, (table, *keys)) if is_sound(table, key, body, crc)}


def sound_hashes(db: Connection, table: int) -> set[str]:
    rows = db.execute("SELECT hash, CAST(body AS BLOB), crc FROM sections WHERE tbl = ?", (table,))
    return {row[0] for row in rows if is_sound(table, *row)}


def add(db: Connection, table: int, bodies: Bodies) -> None:
    """One that is there already costs no write, unless it is damaged or lost, which this cures."""
    for chunk in chunks(bodies):
        rows: Iterable[tuple[object, ...]] = ((table, *row, checksums.of_body(table, row[1])) for row in chunk.items())
        db.execute(
            f"""INSERT INTO sections VALUES {",".join(["(?,?,?,?)"] * len(chunk))} ON CONFLICT (tbl, hash)
                DO UPDATE SET body = excluded.body, crc = excluded.crc
                WHERE body IS NOT excluded.body OR crc IS NOT excluded.crc""",
            tuple(chain.from_iterable(rows)),
        )


def chunks(bodies: Bodies) -> Iterator[Bodies]:
    """Each is small enough to commit while other tables wait."""
    chunk: Bodies = {}
    size = 0
    for key, body in bodies.items():
        chunk[key], size = body, size + len(body)
        if size >= _CHUNK_BYTES or len(chunk) == _CHUNK_ROWS:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk
