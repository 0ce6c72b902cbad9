"""Moves every row that is still sound from a damaged file into a new ledger. `table/mending.py` fills the gaps."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from leywarden.ledger import access, checksums, database, pages, queries, sections
from leywarden.ledger.database import Damaged
from leywarden.ledger.records import PairedBrowser, Record

_READ_FAULTS = (sqlite3.DatabaseError, UnicodeDecodeError)


@dataclass
class Damage:
    """What was wrong with one table."""

    mended: set[int] = field(default_factory=set)  # rulings put back exactly as they were written
    unreadable: dict[int, int] = field(default_factory=dict)  # rulings that are there but spoiled, with their roots
    notes: list[str] = field(default_factory=list)


def save(path: Path, target: Connection) -> defaultdict[int, Damage]:
    """Returns the damage by table key. Keys stay the same, and so do the checksums."""
    with target:
        target.execute("BEGIN")
        salvage = _Salvage(path, target)
        salvage.run()
    return salvage.damage


class _Salvage:
    def __init__(self, path: Path, target: Connection) -> None:
        self.damage: defaultdict[int, Damage] = defaultdict(Damage)
        self._path, self._target = path, target
        self._unfinished: set[str] = set()  # SQL tables that SQLite could not read to the end
        self._has_checksums = False

    def run(self) -> None:
        for row in self._rows("tables"):
            self._table(*row)
        for row in self._rows("rulings"):
            self._ruling(*row)
        for row in self._rows("sections"):
            self._section(*row)
        for row in self._rows("snapshots"):
            self._snapshot(*row)
        # A damaged page can also hide rows without any error, so the pages are always searched too.
        self._search_pages()
        for (key,) in self._target.execute("SELECT tbl FROM rulings EXCEPT SELECT key FROM tables").fetchall():
            queries.add_table(self._target, f"recovered-{key}", f"Recovered table {key}", practice=False, key=key)
            self.damage[key].notes.append("Its name and id were lost. Pair its world again if it is not recognised.")
        for row in self._rows("applied"):
            self._applied(*row)
        for row in self._rows("browsers"):
            self._browser(*row)
        for table in queries.tables(self._target):
            self._mark_lost_sections(table.key)
            if "rulings" in self._unfinished:
                head = queries.head(self._target, table.key)
                self.damage[table.key].notes.append(f"If it had rulings after {head}, they could not be read.")
            if "applied" in self._unfinished:
                self.damage[table.key].notes.append("Undoing an old ruling may give back more than Foundry took.")
            if "browsers" in self._unfinished:
                self.damage[table.key].notes.append("Some of its browsers may have to pair again.")

    def _rows(self, name: str) -> Iterator[tuple[Any, ...]]:
        """Each row's last value is its checksum, or None in format 1."""
        width = len(self._target.execute(f"SELECT * FROM {name}").description)
        try:
            with database.read_only(self._path) as source:
                source.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that was cut short
                rows = source.execute(f"SELECT * FROM {name} NOT INDEXED")
                missing = width - len(rows.description)
                if missing not in (0, 1):
                    raise sqlite3.DatabaseError
                self._has_checksums |= not missing
                yield from (row + (None,) * missing for row in rows)
        except _READ_FAULTS:
            self._unfinished.add(name)

    def _search_pages(self) -> None:
        for rowid, values in pages.rows(self._path):
            # Freed pages of an upgraded ledger still hold rows of format 1, which no checksum vouches for.
            for row in [values] if self._has_checksums else [values, [*values, None]]:
                match row:
                    case [int(), int(), str(), int() | None, str(), int(), bytes(), int() | None]:
                        self._ruling(*row)
                    case [int(), str(), bytes(), int()]:
                        self._section(*row)
                    case [None, str(), str(), int(), int(), int() | None]:
                        self._table(rowid, *row[1:])
                    case [None, bytes(), int() | None] if "snapshots" in self._unfinished:
                        self._snapshot(rowid, *row[1:])

    def _table(self, key: int, table_id: Any, name: Any, practice: Any, confirmed: Any, crc: Any) -> None:
        if self._target.execute("SELECT 1 FROM tables WHERE key = ? OR id = ?", (key, str(table_id))).fetchone():
            return
        queries.add_table(self._target, str(table_id), str(name), practice == 1, key)
        queries.confirm(self._target, key, confirmed if isinstance(confirmed, int) else 0, ())
        if crc not in (None, checksums.of_fields(key, table_id, name, practice)):
            self.damage[key].notes.append("Its name or id is damaged, and was kept as it now reads.")

    def _ruling(self, key: Any, number: Any, _id: Any, root: Any, _actor: Any, _card: Any, body: Any, crc: Any) -> None:
        if self._target.execute(
            "SELECT 1 FROM rulings WHERE tbl = ? AND number = ? AND body = ?", (key, number, body)
        ).fetchone():
            return
        if not (found := self._record(key, number, body, crc)):
            if isinstance(key, int) and isinstance(number, int):
                self.damage[key].unreadable[number] = root if isinstance(root, int) else number
            return
        owner, record, written = found
        row = (*queries.columns(owner, record), written, checksums.of_body(owner, written))
        added = self._target.execute("INSERT OR IGNORE INTO rulings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).rowcount
        if added and ((owner, record.number, written) != (key, number, body) or crc not in (None, row[-1])):
            self.damage[owner].mended.add(record.number)

    def _record(self, key: Any, number: Any, body: Any, crc: Any) -> tuple[int, Record, bytes] | None:
        """The table's key, the record and its body, as they were written."""
        body = body.encode() if isinstance(body, str) else body
        if not isinstance(body, bytes):
            return None
        if isinstance(crc, int) and not (isinstance(key, int) and checksums.of_body(key, body) == crc):
            keys = (each for (each,) in self._target.execute("SELECT key FROM tables"))
            key = next((each for each in keys if checksums.of_body(each, body) == crc), key)
        if not isinstance(key, int):
            return None
        if self._has_checksums or crc is not None:
            body = checksums.mended(key, body, crc) if isinstance(crc, int) else None
        with suppress(*queries.UNREADABLE):
            if body and (record := queries.decode(body)) and (crc is not None or record.number == number):
                return key, record, body
        return None

    def _section(self, key: Any, stored_hash: Any, body: Any, crc: Any) -> None:
        """Either its hash or its checksum can vouch for it, so it survives damage to the other."""
        body = body.encode() if isinstance(body, str) else body
        if not (isinstance(body, bytes) and body):
            return
        keys = (each for (each,) in self._target.execute("SELECT key FROM tables"))
        key = next((each for each in keys if checksums.of_body(each, body) == crc), _whole(key))
        if body := body if sections.hash_of(body) == stored_hash else checksums.mended(key, body, _whole(crc)):
            sections.add(self._target, key, {sections.hash_of(body): body})

    def _mark_lost_sections(self, key: int) -> None:
        """A ruling outlives its sections, but is lost with any of its own pieces."""
        sound, whose = sections.sound_hashes(self._target, key), set[str]()
        unpacker, in_pieces = sections.Unpacker(self._target, key), dict[int, int]()
        for (body,) in self._target.execute("SELECT body FROM rulings WHERE tbl = ?", (key,)):
            record = queries.decode(body)
            if sections.pieces_of(record) - sound:
                in_pieces[record.number] = record.root
                continue
            if lost := sections.hashes_of(record := unpacker.with_parts(record)) - sound:
                sections.add(self._target, key, dict.fromkeys(lost, sections.LOST))
                whose.update(part.sheet.name for part in record.parts if part.actor == record.actor)
        self._target.executemany("DELETE FROM rulings WHERE tbl = ? AND number = ?", ((key, n) for n in in_pieces))
        self.damage[key].unreadable |= in_pieces
        if whose:
            self.damage[key].notes.append(
                f"A spell or part of an old sheet was lost for: {', '.join(sorted(whose))}. Rulings that were made on "
                "it stand and can be undone, but cannot be decided again until Foundry has sent the same once more."
            )

    def _snapshot(self, key: int, body: Any, crc: Any) -> None:
        if isinstance(body, bytes) and (body := body if crc is None else checksums.mended(key, body, _whole(crc))):
            queries.save_snapshot(self._target, key, body)

    def _applied(self, key: Any, number: Any, actor: Any, deltas: Any, crc: Any) -> None:
        row = (_whole(key), number, actor, deltas)
        try:
            queries.checked_deltas(*row, checksums.of_fields(*row) if crc is None else crc)
        except Damaged:
            self.damage[row[0]].notes.append(f"Undoing ruling {number} may give back more than Foundry took.")
        else:
            queries.add_applied(self._target, [row])

    def _browser(self, browser_id: Any, key: Any, *others: Any) -> None:
        *fields, digest, crc = others
        browser = PairedBrowser(browser_id, _whole(key), *fields)
        if crc in (None, access.checksum(browser, digest)):
            access.add_browser(self._target, browser, digest)
        else:
            self.damage[browser.table].notes.append("One of its browsers must pair again.")


def _whole(value: Any) -> int:
    return value if isinstance(value, int) else 0
