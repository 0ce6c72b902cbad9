"""The real command line with a timer around each step of a ruling. It prints their processor time when it stops."""

import atexit
import sys
import threading
import time
from collections import Counter
from typing import Any

from leywarden.cli import main
from leywarden.ledger import queries, sections
from leywarden.live import client, reading, room
from leywarden.table import amending, memory, submitting, viewing
from leywarden_rules.engine import referee

WARM_UP = 1000  # rulings
REST = "The rest: receiving, asyncio, checks, logging, freeing objects"
OTHER_THREADS = "The writer's and the log's threads"
ENCODING = "Encoding the reply"
STEPS: dict[str, list[tuple[object, str]]] = {
    "Decoding the request, and putting its sections back": [(reading, "read")],
    "Deciding it": [(referee, "decide")],
    "Building the record": [(submitting, "decided"), (amending, "revise")],
    "The caster's panel and the reply": [(viewing, "ruled")],
    "Packing and encoding the record": [(sections.Packer, "record"), (queries, "row")],
    "Folding it into memory": [(memory, "take_in")],
    ENCODING: [(room.Room, "_announcement")],
    "Writing to sockets": [(client.Client, "write")],
}


class Clock:
    def __init__(self) -> None:
        self.step, self.since, self.rulings = REST, 0, 0
        self.spent: Counter[str] = Counter()
        self.marks: list[Counter[str]] = []  # after each hundred rulings

    def switch(self, step: str) -> str:
        """Charges the time since the last switch to the step that was running, and gives that step."""
        now, ended = time.thread_time_ns(), self.step
        self.spent[ended] += now - self.since
        self.step, self.since = step, now
        return ended

    def timed(self, step: str, function: Any) -> Any:
        loop = threading.get_ident()

        def run(*arguments: Any, **options: Any) -> Any:
            if threading.get_ident() != loop:
                return function(*arguments, **options)
            outer = self.switch(step)
            try:
                return function(*arguments, **options)
            finally:
                self.switch(outer)
                if step == ENCODING:
                    self.count()

        return run

    def count(self) -> None:
        self.rulings += 1
        if self.rulings >= WARM_UP and not self.rulings % 100:
            self.marks.append(self.spent + Counter({OTHER_THREADS: time.process_time_ns() - time.thread_time_ns()}))

    def report(self) -> None:
        for step, spent in (self.marks[-1] - self.marks[0]).most_common():
            print(f"{spent / (len(self.marks) - 1) / 100_000:5.0f} µs  {step}", file=sys.stderr)


clock = Clock()
for step, places in STEPS.items():
    for owner, name in places:
        setattr(owner, name, clock.timed(step, getattr(owner, name)))
atexit.register(clock.report)
main()
