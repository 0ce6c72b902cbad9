"""Reads and writes of pairing codes and paired browsers. Codes and tokens are stored only as hashes."""

from sqlite3 import Connection

from leywarden.ledger.records import PairedBrowser

_BROWSERS = "SELECT id, tbl, origin, label, paired_at FROM browsers"


def add_code(db: Connection, digest: bytes, table: int | None, now: float, seconds: int) -> None:
    db.execute("DELETE FROM codes WHERE expires < ?", (now,))
    db.execute("INSERT INTO codes VALUES (?, ?, ?)", (digest, table, now + seconds))


def take_code(db: Connection, digest: bytes, now: float) -> tuple[int | None] | None:
    """Uses a code up. Returns its table's key in a tuple, (None,) for a new table, or None for a bad code."""
    found = db.execute("SELECT tbl FROM codes WHERE hash = ? AND expires >= ?", (digest, now)).fetchone()
    db.execute("DELETE FROM codes WHERE hash = ?", (digest,))
    return (found[0],) if found else None


def add_browser(db: Connection, browser: PairedBrowser, digest: bytes) -> None:
    values = (browser.id, browser.table, browser.origin, browser.label, browser.paired_at, digest)
    db.execute("INSERT INTO browsers VALUES (?, ?, ?, ?, ?, ?)", values)


def browser(db: Connection, digest: bytes) -> PairedBrowser | None:
    found = db.execute(f"{_BROWSERS} WHERE hash = ?", (digest,)).fetchone()
    return PairedBrowser(*found) if found else None


def browsers(db: Connection, table: int) -> list[PairedBrowser]:
    return [PairedBrowser(*found) for found in db.execute(f"{_BROWSERS} WHERE tbl = ? ORDER BY paired_at", (table,))]


def revoke(db: Connection, table: int, browser_id: str) -> None:
    db.execute("DELETE FROM browsers WHERE tbl = ? AND id = ?", (table, browser_id))
