"""The ledger file: its schema, its format version, and connections to it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

FILE_NAME = "ledger.sqlite"
FORMAT = 1
# An open ledger file. Code outside this package only passes it on to the functions in here.
Handle = sqlite3.Connection
_APPLICATION = int.from_bytes(b"LeyW", "big")

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS tables (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    practice INTEGER NOT NULL,
    confirmed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS rulings (
    tbl INTEGER NOT NULL,
    number INTEGER NOT NULL,
    command TEXT NOT NULL,
    root INTEGER,           -- NULL for a first version
    actor TEXT NOT NULL,    -- '' unless it touches exactly one
    card INTEGER NOT NULL,  -- whether it has one
    body BLOB NOT NULL,     -- a Record, as JSON
    UNIQUE (tbl, number),
    UNIQUE (command, tbl)
);
CREATE INDEX IF NOT EXISTS amendments ON rulings (tbl, root, number) WHERE root IS NOT NULL;
-- Only where the sheet's bounds changed a ruling's deltas.
CREATE TABLE IF NOT EXISTS applied (
    tbl INTEGER NOT NULL,
    number INTEGER NOT NULL,
    actor TEXT NOT NULL,
    deltas BLOB NOT NULL,
    PRIMARY KEY (tbl, number, actor)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS snapshots (tbl INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS codes (
    hash BLOB PRIMARY KEY,
    tbl INTEGER,            -- NULL opens a new table
    expires REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS browsers (
    id TEXT PRIMARY KEY,
    tbl INTEGER NOT NULL,
    origin TEXT NOT NULL,
    label TEXT NOT NULL,
    paired_at INTEGER NOT NULL,
    hash BLOB NOT NULL UNIQUE
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class LedgerError(Exception):
    """The ledger cannot be opened, read or written. The message says why."""


class NewerFormat(LedgerError):
    """A later release of Leywarden wrote the ledger."""


def file_uri(path: PurePath) -> str:
    """Takes an absolute path. SQLite refuses a URI that names a host, so a Windows share's goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache
    return connection


def _read_only(path: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{file_uri(path.resolve())}?mode=ro", uri=True, isolation_level=None))


def check_format(path: Path) -> bool:
    """Whether the file already holds a ledger. Raises, without writing, if it holds anything else."""
    if not path.exists():
        return False
    try:
        with _read_only(path) as connection:
            application, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.Error as error:
        raise LedgerError(f"{path} cannot be read as a ledger: {error}.") from error
    if tables and application != _APPLICATION:
        raise LedgerError(f"{path} is not a Leywarden ledger.")
    if version > FORMAT:
        raise NewerFormat(f"{path} has format {version}, and this Leywarden reads up to {FORMAT}. Upgrade Leywarden.")
    return bool(tables)


@contextmanager
def reading(path: Path) -> Iterator[Handle]:
    """A read-only connection, which sees the ledger as it is now even if a server commits meanwhile."""
    if not check_format(path):
        raise LedgerError(f"There is no ledger at {path}.")
    with _own_errors(), _read_only(path) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master")  # SQLite fixes the moment at the first read
        yield connection


@contextmanager
def writing(path: Path) -> Iterator[Handle]:
    """For the command line. The server writes through `Ledger`."""
    with _own_errors(), closing(open_file(path)[1]) as connection:
        yield connection


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise LedgerError(str(error)) from error


def open_file(path: Path) -> tuple[str, sqlite3.Connection]:
    """Returns the ledger's URI and a first connection, creating the ledger if need be."""
    exists = check_format(path)
    uri = file_uri(path.resolve())
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = connect(uri)
        connection.execute("PRAGMA journal_mode = WAL")
        if not exists:
            connection.executescript(_SCHEMA)
    except (sqlite3.Error, OSError) as error:
        raise LedgerError(f"{path} cannot be opened: {error}.") from error
    return uri, connection


def open_memory(name: str) -> tuple[str, sqlite3.Connection]:
    uri = f"file:{name}?mode=memory&cache=shared"
    connection = connect(uri)
    connection.executescript(_SCHEMA)
    return uri, connection
