"""Reads and writes of pairing codes and paired browsers. Codes and tokens are stored only as hashes."""

from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import astuple

from leywarden.ledger import checksums, memo
from leywarden.ledger.records import PairedBrowser


def add_code(db: Connection, digest: bytes, table: int | None, made_by: str | None, now: float, seconds: int) -> None:
    db.execute("DELETE FROM codes WHERE expires < ?", (now,))
    db.execute("INSERT INTO codes VALUES (?, ?, ?, ?)", (digest, table, now + seconds, made_by))


def take_code(db: Connection, digest: bytes, now: float) -> tuple[int | None] | None:
    """Uses a code up. Returns its table's key in a tuple, (None,) for a new table, or None for a bad code."""
    sql = """SELECT tbl FROM codes
        WHERE hash = ? AND expires >= ? AND (made_by IS NULL OR made_by IN (SELECT id FROM browsers))"""
    found = db.execute(sql, (digest, now)).fetchone()
    db.execute("DELETE FROM codes WHERE hash = ?", (digest,))
    return (found[0],) if found else None


def add_browser(db: Connection, browser: PairedBrowser, digest: bytes) -> None:
    values = (*astuple(browser), digest, checksum(browser, digest))
    db.execute("INSERT OR IGNORE INTO browsers VALUES (?, ?, ?, ?, ?, ?, ?)", values)


def checksum(browser: PairedBrowser, digest: bytes) -> int:
    return checksums.of_fields(browser.table, browser.id, browser.origin, browser.label, browser.paired_at, digest)


def browser(db: Connection, digest: bytes) -> PairedBrowser | None:
    return next((each for each, _ in _sound(db, "hash = ?", digest)), None)


def browsers(db: Connection, table: int) -> list[PairedBrowser]:
    return [each for each, _ in with_digests(db, table)]


def with_digests(db: Connection, table: int) -> list[tuple[PairedBrowser, bytes]]:
    return _sound(db, "tbl = ? ORDER BY paired_at", table)


def _sound(db: Connection, where: str, value: object) -> list[tuple[PairedBrowser, bytes]]:
    """A damaged row pairs nobody, as it might open another table."""
    rows = db.execute(f"SELECT * FROM browsers WHERE {where}", (value,))
    found = ((PairedBrowser(*fields), digest, crc) for *fields, digest, crc in rows)
    return [
        (each, digest) for each, digest, crc in found if isinstance(each.table, int) and checksum(each, digest) == crc
    ]


def forget(db: Connection, browser_ids: Iterable[str]) -> None:
    db.executemany("DELETE FROM browsers WHERE id = ?", ((each,) for each in browser_ids))


def forget_codes(db: Connection) -> None:
    db.execute("DELETE FROM codes")


def revoke(db: Connection, table: int, browser_id: str, ledger: Path | None) -> None:
    """The browser's codes end with it. `ledger` is the file, if there is one."""
    if db.execute("DELETE FROM browsers WHERE tbl = ? AND id = ?", (table, browser_id)).rowcount and ledger:
        memo.add_revoked(ledger, browser_id)
