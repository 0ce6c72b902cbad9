"""What `backup`, `export`, `restore`, `import` and `repair` do about damage."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from leywarden import files
from leywarden.ledger import database
from leywarden.ledger.database import Handle
from leywarden.ledger.records import TableInfo
from leywarden.table import mending

_SHOWN_FAULTS = 5


class Source(NamedTuple):
    db: Handle
    faults: list[str]
    losses: dict[TableInfo, list[str]]

    def report(self, tables: Iterable[TableInfo]) -> None:
        if self.faults:
            print(f"The file was damaged:{some(self.faults)}")
            for table in tables:
                losses = next(said for each, said in self.losses.items() if each.key == table.key)
                print("\n  ".join([f"{table.name} ({table.id}):", *(losses or ["No ruling is known to be lost."])]))


def some(faults: list[str]) -> str:
    more = [f"and {len(faults) - _SHOWN_FAULTS} more."] if len(faults) > _SHOWN_FAULTS else []
    return "".join(f"\n  {line[:300]}" for line in faults[:_SHOWN_FAULTS] + more)


@contextmanager
def sound_source(path: Path, faults: list[str]) -> Iterator[Source]:
    """The file itself, or if it has faults, all that can be saved of it."""
    if not faults:
        with database.reading(path) as db:
            yield Source(db, [], {})
        return
    with files.scratch(Path(gettempdir())) as rebuilt:
        if not (losses := mending.rebuild(path, rebuilt)):
            raise SystemExit(f"No table can be saved from {path}, so nothing was changed:{some(faults)}")
        with database.reading(rebuilt) as db:
            yield Source(db, faults, losses)
