"""Group commit: what the event loop asks for in one turn is one batch, so many tables share each fsync."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from itertools import chain
from queue import SimpleQueue
from typing import Any

from leywarden.ledger.database import LedgerError, own_error

RulingRow = tuple[int, int, str, int | None, str, bool, bytes, int]
Work = RulingRow | Callable[[sqlite3.Connection], Any]
_Job = tuple[Work, "asyncio.Future[Any]"]

_FULL_BATCH = 24
_LARGEST_BATCH = 128
_ROW = "(?,?,?,?,?,?,?,?)"


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.commits = 0
        self._connection = connection
        self._refusal = ""
        self._committing = threading.Lock()
        self._loop = asyncio.get_running_loop()
        self._gathered: list[_Job] = []
        self._handed_over: SimpleQueue[list[_Job] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="ledger-writer", daemon=True)
        self._thread.start()

    def write(self, work: Work) -> "asyncio.Future[Any]":
        """Resolves once the work is durable, to what a function returned. Raises LedgerError if it is not stored."""
        # Woken by the first of a batch, the thread would commit it alone and take the interpreter from the rest.
        if not self._gathered:
            self._loop.call_soon(self._hand_over)
        done = self._loop.create_future()
        self._gathered.append((work, done))
        # In a long turn the disk starts early, or it and the loop would each idle while the other works.
        if len(self._gathered) == _FULL_BATCH:
            self._hand_over()
        return done

    def refuse(self, cause: str) -> sqlite3.Connection:
        """Fails all later work. Blocks until the commit under way is done, and then lends the idle connection."""
        with self._committing:
            self._refusal = cause
        return self._connection

    def close(self) -> None:
        """Blocks until all that is queued has been committed."""
        self._hand_over()
        self._handed_over.put(None)
        self._thread.join()
        self._connection.close()

    def _hand_over(self) -> None:
        if jobs := self._gathered:
            self._gathered = []
            self._handed_over.put(jobs)

    def _run(self) -> None:
        closing = False
        while not closing:
            waiting = [self._handed_over.get()]
            while not self._handed_over.empty():
                waiting.append(self._handed_over.get())
            closing = None in waiting
            jobs = [job for each in waiting for job in each or ()]
            for first in range(0, len(jobs), _LARGEST_BATCH):
                batch = jobs[first : first + _LARGEST_BATCH]
                with self._committing:
                    results = self._commit([work for work, _ in batch])
                self._loop.call_soon_threadsafe(_resolve, batch, results)

    def _commit(self, batch: list[Work]) -> list[Any]:
        if self._refusal:
            return [LedgerError(self._refusal) for _ in batch]
        try:
            return self._transact(batch)
        except Exception as error:
            if len(batch) > 1:  # one table's fault must not fail the others
                return [result for work in batch for result in self._commit([work])]
            return [own_error(error, str(error)) if isinstance(error, sqlite3.Error) else LedgerError(str(error))]

    def _transact(self, batch: list[Work]) -> list[Any]:
        connection = self._connection
        rows = [work for work in batch if isinstance(work, tuple)]
        self.commits += 1
        # Each statement waits for the interpreter lock, so a batch of rulings is one INSERT with no BEGIN or COMMIT.
        if len(rows) == len(batch):
            self._insert(rows)
            return [None] * len(batch)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if rows:
                self._insert(rows)
            return [None if isinstance(work, tuple) else work(connection) for work in batch]

    def _insert(self, rows: list[RulingRow]) -> None:
        values = ",".join([_ROW] * len(rows))
        self._connection.execute(f"INSERT INTO rulings VALUES {values}", tuple(chain.from_iterable(rows)))


def _resolve(batch: list[_Job], results: list[Any]) -> None:
    for (_, done), result in zip(batch, results, strict=True):
        if done.cancelled():
            continue
        if isinstance(result, LedgerError):
            done.set_exception(result)
        else:
            done.set_result(result)
