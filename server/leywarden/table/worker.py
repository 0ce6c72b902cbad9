"""Keeps work whose size a user controls off the event loop, where every other table would wait for it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar

from leywarden import limits

T = TypeVar("T")
Pace = Callable[[], None]  # long work calls it often, and it raises when the work should stop


class _Stopped(BaseException):
    """Not an Exception, so that no handler in a system's own code swallows it."""


class Worker:
    """One table's thread, started when it is first needed. A table's long work queues only behind its own."""

    def __init__(self, weight: Callable[[], int] = lambda: 1) -> None:
        """`weight` gives how many ordinary casters' work one caster's is, under the table's rules."""
        self._weight = weight
        self._thread = ThreadPoolExecutor(1, "table-worker")

    def is_small(self, size: int) -> bool:
        return size * self._weight() <= limits.LOOP_ITEMS

    async def aside(self, work: Callable[[Pace], T]) -> T:
        """If the caller is cancelled, the work stops at its next call of `pace`."""
        abandoned = threading.Event()

        def pace() -> None:
            if abandoned.is_set():
                raise _Stopped

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, pace)
        finally:
            abandoned.set()

    async def run(self, work: Callable[[Pace], T], *, size: int = 0) -> T:
        """Does small work at once. `size` counts its casters or records, if that is known.

        Work that turns out to be long starts over aside, so it must change nothing before its last call of `pace`.
        """
        if self.is_small(size):
            deadline = perf_counter() + limits.LOOP_SECONDS

            def pace() -> None:
                if perf_counter() > deadline:
                    raise _Stopped

            try:
                return work(pace)
            except _Stopped:
                pass
        return await self.aside(work)
