"""Keeps work whose size a user controls off the event loop, where every other table would wait for it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from math import inf
from time import perf_counter
from typing import TypeVar, TypeVarTuple

from leywarden import limits

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class _Stopped(BaseException):
    """Not an Exception, so that no handler in a system's own code swallows it."""


class _Deadline:
    at = inf


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.deadline = _Deadline()  # of the work that it is doing


_this_thread = _ThisThread()


def pace() -> None:
    """Long work calls it often. It raises when a worker wants that work to stop."""
    if perf_counter() > _this_thread.deadline.at:
        raise _Stopped


def leave_loop() -> None:
    """For work that is about to block, or is known to be large. On the event loop, it starts over aside."""
    if _this_thread.deadline.at < inf:
        raise _Stopped


class TooLong:
    """Stands for the result of work that must start over aside."""


def at_once(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | TooLong:
    """Tries it on the event loop. It must change nothing before its last call of `pace` or `leave_loop`."""
    deadline = _this_thread.deadline
    deadline.at = perf_counter() + limits.LOOP_SECONDS
    try:
        return work(*arguments)
    except _Stopped:
        return TooLong()
    finally:
        deadline.at = inf


class Worker:
    """One table's thread, started when it is first needed. A table's long work queues only behind its own."""

    def __init__(self, weight: int = 1) -> None:
        self.weight = weight  # how many ordinary casters' work one caster's is, under the table's rules
        self._thread = ThreadPoolExecutor(1, "table-worker")

    def is_small(self, size: int) -> bool:
        return size * self.weight <= limits.LOOP_ITEMS

    async def aside(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """If the caller is cancelled, the work stops at its next call of `pace`."""
        deadline = _Deadline()

        def paced() -> T:
            _this_thread.deadline = deadline
            return work(*arguments)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, paced)
        finally:
            deadline.at = -inf

    async def run(self, work: Callable[[*Arguments], T], *arguments: *Arguments, size: int = 0) -> T:
        """Does small work at once, and any other aside. `size` counts its casters or records, if that is known."""
        result = at_once(work, *arguments) if self.is_small(size) else TooLong()
        return await self.aside(work, *arguments) if isinstance(result, TooLong) else result
