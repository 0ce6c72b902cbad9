"""Answers the messages of one turn of the event loop together, and ends together those that shared a commit.

Each answer is a coroutine without a task, whose upkeep would be a good part of a cast's cost. It may await futures and
locks, but nothing that needs a current task, such as `asyncio.timeout`.
"""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from itertools import chain
from typing import Any, Protocol

Job = Coroutine[Any, Any, Any]


class Asker(Protocol):
    """None of these may raise."""

    def begin(self, message: bytes) -> Job | None:
        """With None, the message has been dealt with."""

    def topic(self) -> str:
        """Of the job just begun. Those of one topic run much the same code, which is faster in a row."""

    def end(self, result: Any) -> None: ...

    def fail(self, error: BaseException) -> None: ...


class Batches:
    def __init__(self) -> None:
        self._arrived: list[tuple[Asker, bytes]] = []
        self._waiting: dict[asyncio.Future[Any], list[tuple[Asker, Job]]] = {}

    def add(self, asker: Asker, message: bytes) -> None:
        """It begins once this turn of the event loop has read every socket."""
        if not self._arrived:
            asyncio.get_running_loop().call_soon(self._begin)
        self._arrived.append((asker, message))

    def _begin(self) -> None:
        arrived, self._arrived = self._arrived, []
        by_topic: dict[str, list[tuple[Asker, Job]]] = defaultdict(list)
        for asker, message in arrived:
            if job := asker.begin(message):
                by_topic[asker.topic()].append((asker, job))
        for asker, job in chain.from_iterable(by_topic.values()):
            self._advance(asker, job)

    def _resume(self, done: "asyncio.Future[Any]") -> None:
        for asker, job in self._waiting.pop(done):
            self._advance(asker, job)

    def _advance(self, asker: Asker, job: Job) -> None:
        """Runs it until it ends or waits."""
        try:
            awaited = job.send(None)
        except StopIteration as ended:
            asker.end(ended.value)
        except (Exception, asyncio.CancelledError) as error:
            asker.fail(error)
        else:
            if awaited is None:  # `asyncio.sleep(0)`
                asyncio.get_running_loop().call_soon(self._advance, asker, job)
                return
            awaited._asyncio_future_blocking = False  # as asyncio asks of whatever takes a task's place
            if awaited not in self._waiting:
                self._waiting[awaited] = []
                awaited.add_done_callback(self._resume)
            self._waiting[awaited].append((asker, job))
