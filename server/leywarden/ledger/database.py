"""Ledger files, and connections to them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from leywarden.ledger import formats

FILE_NAME = "ledger.sqlite"
# An open ledger file. Code outside this package only passes it on to the functions in here.
Handle = sqlite3.Connection
# Our statements are fixed, so a plain error, such as "no such column", means a damaged schema.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class LedgerError(Exception):
    """The ledger cannot be opened, read or written. The message says why."""


class NewerFormat(LedgerError):
    """A later release of Leywarden wrote the ledger."""


class Damaged(LedgerError):
    """What is stored is not what was written."""


def file_uri(path: PurePath) -> str:
    """Takes an absolute path. SQLite refuses a URI that names a host, so a Windows share's goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def existing_uri(path: Path) -> str:
    """Connecting to it never creates a file."""
    return f"{file_uri(path.resolve())}?mode=rw"


def connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    connection.text_factory = lenient_text
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache
    return connection


def lenient_text(stored: bytes) -> str:
    """A damaged letter fails its own row's checksum, and not the whole query."""
    return stored.decode(errors="replace")


def read_only(path: Path) -> "closing[sqlite3.Connection]":
    connection = sqlite3.connect(f"{file_uri(path.resolve())}?mode=ro", uri=True, isolation_level=None)
    connection.text_factory = lenient_text
    return closing(connection)


def looks_like_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def stored_format(path: Path) -> int:
    """The format of the ledger in a file, or 0 if it is missing or empty. Raises if it holds anything else."""
    # SQLite would delete the write-ahead log of an empty file, and that may hold all that is left.
    if not (path.exists() and path.stat().st_size):
        return 0
    try:
        with read_only(path) as connection:
            application, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise own_error(error, f"{path} cannot be read as a ledger: {error}.") from error
    if tables and application != formats.APPLICATION:
        if (application ^ formats.APPLICATION).bit_count() == 1:
            raise Damaged(f"The header of {path} is damaged.")
        raise LedgerError(f"{path} is not a Leywarden ledger.")
    if tables and version < 1:
        raise Damaged(f"The header of {path} is damaged.")
    if version > formats.FORMAT:
        raise NewerFormat(
            f"{path} has format {version}, and this Leywarden reads up to {formats.FORMAT}. Upgrade Leywarden."
        )
    return int(version) if tables else 0


@contextmanager
def as_stored(path: Path) -> Iterator[Handle]:
    """A read-only connection, which sees the ledger as it is now even if a server commits meanwhile."""
    if not stored_format(path):
        raise LedgerError(f"There is no ledger at {path}{': the file is empty' if path.exists() else ''}.")
    with own_errors(), read_only(path) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master")  # SQLite fixes the moment at the first read
        yield connection


@contextmanager
def reading(path: Path) -> Iterator[Handle]:
    """The same in today's format. A file of an earlier one stays as it is, and a temporary copy is upgraded."""
    with as_stored(path) as stored:
        if formats.version(stored) == formats.FORMAT:
            yield stored
            return
        with closing(connect("")) as copy:
            stored.backup(copy)
            formats.upgrade(copy)
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[Handle]:
    """For the command line, on a file that exists. The server writes through `Ledger`."""
    with own_errors(), closing(connect(existing_uri(path))) as connection:
        yield connection


@contextmanager
def creating(path: Path) -> Iterator[Handle]:
    """Makes an empty scratch file into a ledger without tables."""
    with writing(path) as connection:
        connection.executescript(formats.SCHEMA)
        yield connection


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # the second when SQLite quotes a damaged schema
        raise own_error(error, f"SQLite reports: {error}") from error


def own_error(error: Exception, message: str) -> LedgerError:
    """Tells damage from a passing fault, such as a full disk or a lock."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_OK) & 0xFF
    damage = code in _DAMAGE or isinstance(error, UnicodeDecodeError)
    return Damaged(message) if damage else LedgerError(message)


def open_file(path: Path) -> tuple[str, sqlite3.Connection]:
    """Returns the ledger's URI and a first connection."""
    uri = existing_uri(path)
    try:
        connection = connect(uri)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA wal_autocheckpoint = 400")  # pages; every table waits while they are merged
    except sqlite3.Error as error:
        raise own_error(error, f"{path} cannot be opened: {error}.") from error
    return uri, connection


def open_memory(name: str) -> tuple[str, sqlite3.Connection]:
    uri = f"file:{name}?mode=memory&cache=shared"
    connection = connect(uri)
    connection.executescript(formats.SCHEMA)
    return uri, connection
