"""What the subcommands share."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from leywarden.ledger import database, folder, formats, queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import TableInfo

DataOption = Annotated[
    Path | None,
    Parameter(env_var="LEYWARDEN_DATA", help="The data folder. By default, Leywarden's in your user's data folder."),
]
HostOption = Annotated[
    str, Parameter(help="The address to listen on. The default is reachable from this machine only.")
]
PortOption = Annotated[
    int, Parameter(validator=validators.Number(gte=0, lte=65535), help="The port to listen on; 0 takes any free one.")
]
HOST, PORT = "127.0.0.1", 8765


def data_folder(given: Path | None) -> Path:
    if given:
        return given
    from platformdirs import user_data_path

    return user_data_path("leywarden", appauthor=False)


def ledger_file(given: Path | None) -> Path:
    return data_folder(given) / database.FILE_NAME


def stamp() -> str:
    return time.strftime("%Y-%m-%d-%H%M%S")


@contextmanager
def sole_use(data: Path) -> Iterator[None]:
    """Locks the data folder. The operating system releases the lock however the process ends."""
    from filelock import FileLock, Timeout

    from leywarden.cli import instance

    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(data / instance.LOCK)
    try:
        lock.acquire(timeout=0.5)  # `start` and `stop` hold it for a moment as they look
    except Timeout:
        url = instance.address(data)
        advice = f"It is at {url}: `leywarden start` opens it, and `leywarden stop` stops it."
        raise SystemExit(
            f"A Leywarden server is already using {data}. {advice if url else 'Stop it with Ctrl-C in its window.'}"
        ) from None
    try:
        instance.forget(data)
        yield
    finally:
        instance.forget(data)
        lock.release()


def ready_ledger(given: Path | None) -> Path:
    """The ledger's path, once it exists in today's format."""
    ledger = ledger_file(given)
    if database.stored_format(ledger) != formats.FORMAT:
        with sole_use(ledger.parent):
            folder.prepare(ledger)
    return ledger


def find_table(db: Handle, wanted: str) -> TableInfo:
    """Finds a table by its id, or by a name that no other table has."""
    tables = queries.tables(db)
    found = [t for t in tables if t.id == wanted] or [t for t in tables if t.name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    raise SystemExit(
        f'{"More than one" if found else "No"} table is called "{wanted}". Give one of these ids:{listing(tables)}'
    )


def choose_table(db: Handle, wanted: str) -> TableInfo:
    """Without a name, picks the only table there is, preferring a real one to the practice table."""
    if wanted:
        return find_table(db, wanted)
    tables = queries.tables(db)
    found = [table for table in tables if not table.practice] or tables
    if len(found) != 1:
        raise SystemExit(f"Add --table and an id or a name:{listing(tables)}" if tables else "There are no tables.")
    return found[0]


def listing(tables: Iterable[TableInfo]) -> str:
    return "".join(f"\n  {table.id}  {table.name}" for table in tables)
