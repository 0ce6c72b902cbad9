"""An open ledger, for use from the event loop: one writer thread and a few readers."""

import asyncio
import os
import secrets
import sqlite3
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from leywarden.ledger import database, folder, queries
from leywarden.ledger.sections import Bodies
from leywarden.ledger.writer import RulingRow, Writer

P = ParamSpec("P")
T = TypeVar("T")
_READERS = 4
_SCANNERS = 2


class Ledger:
    def __init__(self, data: Path | None) -> None:
        """Open the ledger in a data folder, or with None one in memory."""
        self.path = data / database.FILE_NAME if data else None
        self.news = folder.prepare(self.path) if self.path else ""
        self._uri, connection = (
            database.open_file(self.path) if self.path else database.open_memory(secrets.token_hex(8))
        )
        self.writer = Writer(connection)
        self._file = self.path.stat() if self.path else None
        self._threads = ThreadPoolExecutor(_READERS, "ledger-reader")
        self._scanners = ThreadPoolExecutor(_SCANNERS, "ledger-scanner")
        self._idle: list[sqlite3.Connection] = []

    def append(self, row: RulingRow, sections: Bodies) -> Awaitable[None]:
        """Ends once the record, its command id and its new sections are durable."""
        return self.write(queries.add_row, row, sections) if sections else self.writer.write(row)

    def write(
        self, statement: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        return self.writer.write(lambda db: statement(db, *args, **kwargs))

    async def read(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """The query must return a finished value, not an iterator."""
        return await self._read_on(self._threads, lambda db: query(db, *args, **kwargs))

    async def scan(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A long `read`. It has threads of its own, so that no ruling or sign-in queues behind it."""
        return await self._read_on(self._scanners, lambda db: query(db, *args, **kwargs))

    async def _read_on(self, threads: ThreadPoolExecutor, query: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(threads, self.read_here, query)

    def read_here(self, query: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A `read` that blocks, for a caller on a thread of its own."""
        with database.own_errors():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = database.connect(self._uri)
            try:
                return query(connection, *args, **kwargs)
            finally:
                self._idle.append(connection)

    def is_in_place(self) -> bool:
        """On Linux and macOS, writes to a deleted or replaced file succeed, and are gone when it is closed."""
        if not (self.path and self._file):
            return True
        try:
            now = self.path.stat()
        except FileNotFoundError:
            return False
        return os.path.samestat(now, self._file) and now.st_size > 0

    async def abandon(self) -> str:
        """Refuses all further writes, and saves what the open file still holds. Returns what the GM should do."""
        assert self.path
        rescued = self.path.with_name(f"rescued-{time.strftime('%Y-%m-%d-%H%M%S')}.sqlite")
        cause = "the ledger's file was deleted, emptied or replaced while the server ran."
        connection = await asyncio.to_thread(self.writer.refuse, cause)
        try:
            await asyncio.to_thread(folder.rescue, connection, rescued)
        except (database.LedgerError, OSError) as error:
            return f"It could not be rescued ({error}). Stop the server and run `leywarden restore` on a backup."
        return f'Stop the server and run: leywarden restore "{rescued}"'

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._scanners.shutdown(cancel_futures=True)
        for connection in self._idle:
            connection.close()
        self.writer.close()
