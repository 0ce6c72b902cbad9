"""Reads and writes of pairing codes and paired browsers. Codes and tokens are stored only as hashes."""

from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import astuple, replace

from leywarden.ledger import checksums, memo
from leywarden.ledger.records import PairedBrowser

# In place of a table's key:
OWNER = 0  # the code or browser of the server's owner, who sees every table
NEW_OR_OWN = -1  # a code for a new table, or for the one that its world already plays at

_CODE_ID_BYTES = 6
_VALID = "expires >= ? AND (made_by IS NULL OR made_by IN (SELECT id FROM browsers))"


def add_code(db: Connection, digest: bytes, table: int | None, made_by: str | None, now: float, seconds: int) -> None:
    db.execute("DELETE FROM codes WHERE expires < ?", (now,))
    db.execute("INSERT INTO codes VALUES (?, ?, ?, ?)", (digest, table, now + seconds, made_by))


def find_code(db: Connection, digest: bytes, now: float) -> tuple[int | None] | None:
    """Returns its table's key in a tuple, (None,) for a new table, or None for a bad code."""
    found = db.execute(f"SELECT tbl FROM codes WHERE hash = ? AND {_VALID}", (digest, now)).fetchone()
    return (found[0],) if found else None


def use_code(db: Connection, digest: bytes) -> None:
    db.execute("DELETE FROM codes WHERE hash = ?", (digest,))


def code_id(digest: bytes) -> str:
    return digest[:_CODE_ID_BYTES].hex()


def open_codes(db: Connection, table: int, now: float) -> list[tuple[str, str, int]]:
    """Each one's id, the label of the browser that made it, and when it expires in milliseconds."""
    sql = f"""SELECT hash, (SELECT label FROM browsers WHERE id = made_by), expires FROM codes
        WHERE tbl = ? AND {_VALID} ORDER BY expires"""
    return [(code_id(digest), by or "", int(ends * 1000)) for digest, by, ends in db.execute(sql, (table, now))]


def cancel_code(db: Connection, table: int, wanted: str) -> None:
    sql = f"DELETE FROM codes WHERE tbl = ? AND lower(hex(substr(hash, 1, {_CODE_ID_BYTES}))) = ?"
    db.execute(sql, (table, wanted))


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


def rename(db: Connection, table: int, browser_id: str, label: str) -> bool:
    """Returns False if the label would not tell it from the others."""
    paired = with_digests(db, table)
    if not label or any(each.label == label and each.id != browser_id for each, _ in paired):
        return False
    for each, digest in paired:
        if each.id == browser_id:
            _rewrite(db, replace(each, label=label), digest)
    return True


def move(db: Connection, table: int, to: int) -> None:
    for each, digest in with_digests(db, table):
        _rewrite(db, replace(each, table=to), digest)
    db.execute("UPDATE codes SET tbl = ? WHERE tbl = ?", (to, table))


def _rewrite(db: Connection, browser: PairedBrowser, digest: bytes) -> None:
    forget(db, [browser.id])
    add_browser(db, browser, digest)


def forget_owner(db: Connection) -> None:
    db.execute("DELETE FROM browsers WHERE tbl = ?", (OWNER,))


def forget(db: Connection, browser_ids: Iterable[str]) -> None:
    db.executemany("DELETE FROM browsers WHERE id = ?", ((each,) for each in browser_ids))


def forget_codes(db: Connection) -> None:
    db.execute("DELETE FROM codes")


def revoke(db: Connection, table: int, browser_id: str, ledger: Path | None) -> None:
    """The browser's codes end with it. `ledger` is the file, if there is one."""
    if db.execute("DELETE FROM browsers WHERE tbl = ? AND id = ?", (table, browser_id)).rowcount and ledger:
        memo.add_revoked(ledger, browser_id)
