"""The stored format, and the way up to it from each earlier one."""

from sqlite3 import Connection

from leywarden.ledger import checksums

FORMAT = 2
APPLICATION = int.from_bytes(b"LeyW", "big")
_CRC = "crc INTEGER NOT NULL DEFAULT 0"
_SECTIONS = f"""CREATE TABLE sections (
    tbl INTEGER NOT NULL,
    hash TEXT NOT NULL,
    body BLOB NOT NULL,     -- a sheet's spells, gear or the like, as JSON
    {_CRC},
    UNIQUE (tbl, hash)
)"""

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE tables (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    practice INTEGER NOT NULL,
    confirmed INTEGER NOT NULL DEFAULT 0,
    {_CRC}
);
CREATE TABLE rulings (
    tbl INTEGER NOT NULL,
    number INTEGER NOT NULL,
    command TEXT NOT NULL,
    root INTEGER,           -- NULL for a first version
    actor TEXT NOT NULL,    -- '' unless it touches exactly one
    card INTEGER NOT NULL,  -- whether it has one
    body BLOB NOT NULL,     -- a Record, as JSON
    {_CRC},
    UNIQUE (tbl, number),
    UNIQUE (command, tbl)
);
CREATE INDEX amendments ON rulings (tbl, root, number) WHERE root IS NOT NULL;
{_SECTIONS};
-- Only where the sheet's bounds changed a ruling's deltas.
CREATE TABLE applied (
    tbl INTEGER NOT NULL,
    number INTEGER NOT NULL,
    actor TEXT NOT NULL,
    deltas BLOB NOT NULL,
    {_CRC},
    PRIMARY KEY (tbl, number, actor)
) WITHOUT ROWID;
CREATE TABLE snapshots (tbl INTEGER PRIMARY KEY, body BLOB NOT NULL, {_CRC});
CREATE TABLE codes (
    hash BLOB PRIMARY KEY,
    tbl INTEGER,            -- NULL opens a new table; access.py names the keys below 1
    expires REAL NOT NULL,
    made_by TEXT            -- a browser's id; NULL from the command line
);
CREATE TABLE browsers (
    id TEXT PRIMARY KEY,
    tbl INTEGER NOT NULL,
    origin TEXT NOT NULL,
    label TEXT NOT NULL,
    paired_at INTEGER NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    {_CRC}
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

# What each SQL table's checksum covers. A ruling's other columns repeat what its body says.
CHECKED = {
    "tables": "key, id, name, practice",
    "rulings": "tbl, CAST(body AS BLOB)",
    "sections": "tbl, CAST(body AS BLOB)",
    "applied": "tbl, number, actor, deltas",
    "snapshots": "tbl, CAST(body AS BLOB)",
    "browsers": "tbl, id, origin, label, paired_at, hash",
}


def version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def checked_tables(db: Connection) -> list[str]:
    """Those that this file's format has. Format 1 has no sections, and its sheets stay whole when it is upgraded."""
    return [name for name in CHECKED if name != "sections" or version(db) > 1]


def upgrade(db: Connection) -> None:
    """One transaction, so that a kill leaves either format whole."""
    db.create_function("checksum", -1, checksums.of_fields)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if version(db) == 1:
            for name in checked_tables(db):
                db.execute(f"ALTER TABLE {name} ADD COLUMN {_CRC}")
                db.execute(f"UPDATE {name} SET crc = checksum({CHECKED[name]})")
            db.execute(_SECTIONS)
            db.execute("ALTER TABLE codes ADD COLUMN made_by TEXT")
            db.execute("DELETE FROM codes WHERE tbl IS NOT NULL")  # a revoked browser may have made them
        db.execute(f"PRAGMA user_version = {FORMAT}")
