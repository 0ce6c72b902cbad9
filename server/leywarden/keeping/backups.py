"""The backups that the server makes by itself, in the data folder's `backups`."""

import asyncio
import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from leywarden import files, limits
from leywarden.errors import Rejected
from leywarden.keeping import jobs
from leywarden.ledger import database, queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.logs import log
from leywarden.metrics import Counts
from leywarden.protocol.errands import Backup, TableSummary
from leywarden.table import summaries
from leywarden_rules.text import Words, say

_FOLDER, _DAILY, _REPLACED = "backups", "daily-", "replaced-"


class Backups:
    def __init__(self, ledger: Path, kept: int, counts: Counts) -> None:
        self.ledger = ledger
        self.kept = kept
        self.problem = ""  # why the latest daily backup failed
        self._folder = ledger.with_name(_FOLDER)
        self._counts = counts

    @property
    def folder(self) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder

    def sweep(self) -> None:
        """Call before any copy begins. It removes what a killed server left unfinished."""
        for unfinished in self._folder.glob(f"{files.SCRATCH}*"):
            shutil.rmtree(unfinished, ignore_errors=True)

    async def watch(self) -> None:
        """Runs until cancelled. It goes by the calendar, since a timer stands still while a laptop sleeps."""
        await asyncio.sleep(limits.FIRST_BACKUP_SECONDS)
        while self.kept:
            await self.make_if_due()
            await asyncio.sleep(limits.BACKUP_CHECK_SECONDS)

    async def make_if_due(self) -> None:
        try:
            if await asyncio.to_thread(self._is_due):
                self.check_room(self.ledger.stat().st_size)
                made = await self._keep(_DAILY, self.kept, lambda to: jobs.CopyLedger(str(self.ledger), to))
                log.info("backup made", file=str(made))
            self.problem = ""
        except Exception as error:  # whatever the cause, the GM must hear of it and the next round must come
            self.problem = str(error)
            self._counts.errors["storage"] += 1
            log.error("backup failed", cause=self.problem)

    def _is_due(self) -> bool:
        """Days without play make no backup, so that a long break does not push out the older ones."""
        dailies = self._newest_first(_DAILY)
        if any(_day(each.stat().st_mtime) == _day(time.time()) for each in dailies):
            return False
        with database.reading(self.ledger) as db:
            played = _played(db)
        for newest in dailies[:1]:
            with suppress(LedgerError), database.reading(newest) as db:
                return played != _played(db)
        return bool(played)

    def check_room(self, size: int) -> None:
        """A copy must not fill the disk, or no ruling could be stored."""
        if shutil.disk_usage(self.ledger.parent).free < size + limits.SPARE_DISK_BYTES:
            raise Rejected("limit", say("The server's disk is too full for a copy. Make room on it."))

    async def keep_replaced(self, table: str) -> None:
        """Saves a table that a restore is about to replace, so that the restore can be undone."""
        await self._keep(
            _replaced(table),
            limits.REPLACED_KEPT,
            lambda to: jobs.CopyTable(str(self.ledger), to, table, even_damaged=True),
        )

    async def _keep(self, prefix: str, most: int, job: Callable[[str], jobs.CopyLedger | jobs.CopyTable]) -> Path:
        """Older copies go only once the new one is whole."""
        stem = self.folder / f"{prefix}{time.strftime('%Y-%m-%d-%H%M%S')}"
        names = (Path(f"{stem}{f'-{n}' if n else ''}.sqlite") for n in count())
        with files.scratch(self.folder) as unfinished:
            await jobs.run(job(str(unfinished)))
            target = next(name for name in names if not name.exists())
            await asyncio.to_thread(files.move_durably, unfinished, target)
        # If the clock was set back, the new copy is not the newest, but it stays.
        for old in [each for each in self._newest_first(prefix) if each != target][most - 1 :]:
            await asyncio.to_thread(old.unlink)
        return target

    def _newest_first(self, prefix: str) -> list[Path]:
        return sorted(self._folder.glob(f"{prefix}*.sqlite"), key=lambda path: path.stat().st_mtime, reverse=True)

    def _files(self, table: str) -> Iterator[tuple[Path, Words]]:
        yield from ((path, say("Daily backup")) for path in self._newest_first(_DAILY))
        replaced = self._newest_first(_replaced(table) if table else _REPLACED)
        yield from ((path, say("Before a restore")) for path in replaced)
        upgraded = self.ledger.parent.glob("format-*-backup-*.sqlite")
        yield from ((path, say("Before an upgrade")) for path in upgraded)

    def listing(self, table: str) -> tuple[Backup, ...]:
        """Blocks. With a table's id, only the backups that hold it, and nothing about any other table."""
        found = []
        for path, reason in self._files(table):
            with suppress(LedgerError, OSError), database.as_stored(path) as db:
                held = [each for each in queries.tables(db) if (each.id == table if table else not each.practice)]
                if held:
                    rulings = sum(queries.head(db, each.key) for each in held)
                    found.append(Backup(path.name, int(path.stat().st_mtime * 1000), reason, rulings))
        return tuple(sorted(found, key=lambda backup: backup.at, reverse=True))

    def find(self, name: str, table: str) -> Path:
        """Blocks. The name is only compared, so it cannot lead to another file."""
        for path, _ in self._files(table):
            if path.name == name:
                return path
        raise Rejected("invalid", say("That backup is no longer there."))


def whole_copies(data: Path) -> list[Path]:
    """The copies of all tables that a server made by itself, newest first."""
    patterns = (f"{_FOLDER}/{_DAILY}*.sqlite", "rescued-*.sqlite", "format-*-backup-*.sqlite")
    found = (path for pattern in patterns for path in data.glob(pattern))
    return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)


def _replaced(table: str) -> str:
    """An id that came from a file may be any text."""
    return f"{_REPLACED}{hashlib.sha256(table.encode()).hexdigest()[:12]}-"


def _played(db: Handle) -> list[TableSummary]:
    return [table for table in summaries.of_all(db) if table.rulings]


def _day(moment: float) -> tuple[int, ...]:
    return time.localtime(moment)[:3]
