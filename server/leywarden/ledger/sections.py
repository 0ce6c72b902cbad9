"""The long parts of a sheet, which seldom change. A table stores each once, and its records name it by its hash.

So it does with the facts of a spell that is cast. House rules and crowds that are too large for one commit are stored
in the same way, in pieces.
"""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from sqlite3 import Connection
from typing import Any

import msgspec
from msgspec.structs import fields, force_setattr, replace

from leywarden import piecewise
from leywarden.ledger import checksums
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import Part, Pieces, Record, TableSnapshot
from leywarden_rules.commands import Cast
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.sheet import SECTIONS, Sheet, Spell

LOST = b""  # the body that a repair leaves in place of a destroyed one
Bodies = dict[str, bytes]  # by hash
# By a section's id: the section, which keeps that id in use, and its hash. By a spell: its short form and its hash.
Known = dict[int | Spell, tuple[Any, str]]

_encode = msgspec.json.Encoder().encode
_TYPES = {field.name: field.type for field in fields(Sheet) if field.name in SECTIONS} | {"spell": Spell}
_decode_parts = msgspec.json.Decoder(tuple[Part, ...]).decode
_CHUNK_BYTES, _CHUNK_ROWS = 1 << 18, 100


def hash_of(body: bytes) -> str:
    """72 bits are plenty, since a hash need only be unique within its table."""
    return base64.urlsafe_b64encode(hashlib.sha256(body).digest()[:9]).decode()


class Packer(msgspec.Struct, gc=False):
    """Takes the sections out of sheets. Store `bodies` no later than what it returns."""

    _stored: Known  # sheets share their sections in memory, so these are found by identity and never encoded
    met: Known = {}
    bodies: Bodies = {}

    def sheet(self, sheet: Sheet) -> Sheet:
        hashes = sheet.sections.copy()
        for name in SECTIONS:
            if section := getattr(sheet, name):
                hashes[name] = (self._stored.get(id(section)) or self._meet(name, section))[1]
        return replace(sheet, sections=hashes, **SECTIONS)

    def record(self, record: Record) -> Record:
        parts, command = tuple(map(self._part, record.parts)), record.command
        key = "" if record.key == record.id else record.key
        if record.spell or not isinstance(command, Cast):
            return replace(record, parts=parts, key=key)
        short, spell = self._stored.get(command.spell) or self._meet_spell(command.spell)
        return replace(record, parts=parts, command=replace(command, spell=short), spell=spell, key=key)

    def large_record(self, record: Record) -> Record:
        """It takes turns with other threads, and what it returns is small."""
        record = self.record(record)
        document = self._document(record.document)
        groups = chunks({part.actor: _encode(part) for part in record.parts})
        lists = [b"[%s]" % b",".join(group.values()) for group in groups]
        if len(lists) == 1:
            lists = []
        for each in lists:
            _decode_parts(each)  # raises for one that could not be read back
        if not (document or lists):
            return record
        pieces = Pieces(document, tuple(map(self._piece, lists)))
        return replace(
            record, document=None if document else record.document, parts=() if lists else record.parts, pieces=pieces
        )

    def snapshot(self, table: TableSnapshot) -> TableSnapshot:
        casters = {actor: CasterSnapshot(self.sheet(each.sheet), each.state) for actor, each in table.casters.items()}
        if document := self._document(table.document):
            return replace(table, casters=casters, document={}, pieces=Pieces(document))
        return replace(table, casters=casters)

    def _document(self, document: dict[str, Any] | None) -> tuple[str, ...]:
        body = piecewise.as_json(document)
        starts = range(0, len(body), _CHUNK_BYTES)
        return tuple([self._piece(body[start : start + _CHUNK_BYTES]) for start in starts]) if len(starts) > 1 else ()

    def _piece(self, body: bytes) -> str:
        self.bodies[key := hash_of(body)] = body
        return key

    def _part(self, part: Part) -> Part:
        sheet, correction = self.sheet(part.sheet), part.correction
        if correction is None:
            return replace(part, sheet=sheet)
        later = sheet if correction.sheet is part.sheet else self.sheet(correction.sheet)
        return replace(part, sheet=sheet, correction=replace(correction, sheet=later))

    def _meet_spell(self, spell: Spell) -> tuple[Spell, str]:
        met = self.met[spell] = (Spell(spell.id, spell.name, spell.level), self._body("spell", spell))
        return met

    def _meet(self, name: str, section: object) -> tuple[object, str]:
        if id(section) not in self.met:
            self.met[id(section)] = (section, self._body(name, section))
        return self.met[id(section)]

    def _body(self, name: str, section: object) -> str:
        body = _encode(section)
        _decoded(name, body)  # raises for one that could not be read back
        return self._piece(body)


class Unpacker:
    """Puts the sections back into what has just been decoded. The hash of a lost one stays in its place."""

    def __init__(self, db: Connection, table: int) -> None:
        self._db, self._table = db, table
        self._read: dict[str, Any] = {}

    def _fetch(self, hashes: dict[str, str], whose: str) -> None:
        if unread := {name: key for name, key in hashes.items() if key not in self._read}:
            found = read(self._db, self._table, list(unread.values()))
            for name, key in unread.items():
                if key not in found:
                    raise Damaged(f"what is stored as {key}, the {name} of {whose}, is missing or damaged.")
                self._read[key] = None if found[key] == LOST else _decoded(name, found[key])

    def fill(self, sheet: Sheet) -> None:
        self._fetch(sheet.sections, f"{sheet.name}'s sheet")
        for name, key in list(sheet.sections.items()):
            if (section := self._read[key]) is not None:
                force_setattr(sheet, name, section)
                del sheet.sections[name]

    def filled(self, record: Record) -> Record:
        if record.pieces:
            document = self.document(record.pieces) if record.pieces.document else record.document
            record = replace(self.with_parts(record), document=document, pieces=None)
        for sheet in sheets_of(record):
            self.fill(sheet)
        if record.spell and isinstance(record.command, Cast):
            self._fetch({"spell": record.spell}, f"ruling {record.number}")
            if spell := self._read[record.spell]:
                return replace(record, command=replace(record.command, spell=spell), spell="")
        return record

    def with_parts(self, record: Record) -> Record:
        """Enough for showing it. It still lacks its sections, and large house rules stay in pieces."""
        if not (record.pieces and record.pieces.parts):
            return record
        lists = map(_decode_parts, self.pieces(record.pieces.parts))
        return replace(record, parts=tuple(chain.from_iterable(lists)))

    def document(self, pieces: Pieces) -> dict[str, Any]:
        document: dict[str, Any] = piecewise.decoded(b"".join(self.pieces(pieces.document)))
        return document

    def pieces(self, keys: Iterable[str]) -> Iterator[bytes]:
        for key in keys:
            if not (body := read(self._db, self._table, [key]).get(key)):
                raise Damaged(f"the piece {key} of a large ruling is missing or damaged.")
            yield body


@lru_cache(maxsize=32)
def _decoded(name: str, body: bytes) -> Any:
    return msgspec.json.decode(body, type=_TYPES[name])


def sheets_of(record: Record) -> Iterator[Sheet]:
    for part in record.parts:
        yield part.sheet
        if part.correction:
            yield part.correction.sheet


def hashes_of(record: Record) -> set[str]:
    """Of the sections that it names."""
    return {record.spell, *(key for sheet in sheets_of(record) for key in sheet.sections.values())} - {""}


def pieces_of(record: Record) -> set[str]:
    return {*record.pieces.document, *record.pieces.parts} if record.pieces else set()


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
