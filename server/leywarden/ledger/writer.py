"""Group commit: what the event loop asks for without a pause is one batch, so many tables share each fsync."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Generator
from itertools import chain
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from msgspec import Struct

from leywarden.ledger.database import LedgerError, own_error

# sqlite3 looks for an adapter for each bool and bytes, while it keeps the interpreter from the event loop.
RulingRow = tuple[int, int, str, int | None, str, int, bytearray, int]
Work = RulingRow | Callable[[sqlite3.Connection], Any]
T = TypeVar("T")

_FULL_BATCH = 16
_QUIET_TURNS = 2  # of the event loop; a message is read in one and answered in the next
_MOST_TOGETHER = 32  # batches in one commit; SQLite takes 32,766 values in a statement
_ROW = "(?,?,?,?,?,?,?,?)"


class _Batch(asyncio.Future[list[Any]]):
    """Its result has one for each piece of work, which may be a LedgerError."""

    def __init__(self) -> None:
        super().__init__()
        self.work: list[Work] = []
        self.quiet_turns = 0

    def cancel(self, msg: object = None) -> bool:
        """Many wait for it. One that is cancelled hears of that after the commit."""
        return False


class Receipt(Struct, Generic[T], gc=False):
    """Awaiting it gives what a function returned, once its work is durable. Raises LedgerError if it is not stored."""

    batch: _Batch
    place: int

    def __await__(self) -> Generator[Any, None, T]:
        result: T = (yield from self.batch)[self.place]
        if isinstance(result, LedgerError):
            raise result
        return result


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.commits = 0
        self._connection = connection
        self._refusal = ""
        self._committing = threading.Lock()
        self._loop = asyncio.get_running_loop()
        self._gathered: _Batch | None = None
        self._handed_over: SimpleQueue[_Batch | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="ledger-writer", daemon=True)
        self._thread.start()

    def write(self, work: Work) -> Receipt[Any]:
        # Woken by the first of a batch, the thread would commit it alone and take the interpreter from the rest.
        if (batch := self._gathered) is None:
            batch = self._gathered = _Batch()
            self._loop.call_soon(self._end_turn, batch)
        receipt: Receipt[Any] = Receipt(batch, len(batch.work))
        batch.work.append(work)
        batch.quiet_turns = 0
        # In a long run of work the disk starts early, or it and the loop would each idle while the other works.
        if len(batch.work) == _FULL_BATCH:
            self._hand_over()
        return receipt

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

    def _end_turn(self, batch: _Batch) -> None:
        """Each commit takes the interpreter from the loop twice, so a busy loop makes few. Lone work does not wait."""
        if batch is not self._gathered:
            return
        if len(batch.work) == 1 or batch.quiet_turns == _QUIET_TURNS or self._committing.locked():
            self._hand_over()
        else:
            batch.quiet_turns += 1
            self._loop.call_soon(self._end_turn, batch)

    def _hand_over(self) -> None:
        if (batch := self._gathered) is not None:
            self._gathered = None
            self._handed_over.put(batch)

    def _run(self) -> None:
        closing = False
        while not closing:
            waiting = [self._handed_over.get()]
            while len(waiting) < _MOST_TOGETHER and not self._handed_over.empty():
                waiting.append(self._handed_over.get())
            closing = None in waiting
            if batches := [each for each in waiting if each is not None]:
                with self._committing:
                    results = self._commit([work for batch in batches for work in batch.work])
                self._loop.call_soon_threadsafe(_resolve, batches, results)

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


def _resolve(batches: list[_Batch], results: list[Any]) -> None:
    for batch in batches:
        batch.set_result(results[: len(batch.work)])
        del results[: len(batch.work)]
