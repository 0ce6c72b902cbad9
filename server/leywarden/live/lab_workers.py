"""Shares an experiment among processes of low priority, one for each core, and gathers what they find."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Literal

import msgspec

from leywarden import limits
from leywarden.priority import CREATION_FLAGS
from leywarden.protocol.lab import Finding, Impossible, Job
from leywarden_rules.lab.experiment import LabError, Report
from leywarden_rules.lab.tallies import Outline, Totals

# -P keeps the working directory off the module path.
_COMMAND = (sys.executable, "-P", "-m", "leywarden.live.lab_process")
_NEWS_SECONDS = 0.25
_decode = msgspec.json.Decoder(Finding).decode


class Workers:
    def __init__(self, job: Job, priority: Literal["idle", "nice"]) -> None:
        self._job = job
        self._priority = priority
        self._totals: Totals | None = None
        self._first_figures = asyncio.Event()

    async def run(self) -> Report:
        """Raises LabError. No process outlives it, also when it is cancelled."""
        job = self._job
        count = min(limits.LAB_WORKERS, job.experiment.most_workers(own_caster=job.own is not None))
        line = msgspec.json.encode(job) + b"\n"
        async with AsyncExitStack() as stack:
            readers = []
            for worker in range(count):
                process = await asyncio.create_subprocess_exec(
                    *(*_COMMAND, str(worker), str(count), self._priority),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    limit=limits.MESSAGE_BYTES,
                    creationflags=CREATION_FLAGS,
                )
                readers.append(asyncio.create_task(self._listen(process, line)))
                stack.push_async_callback(_end, process, readers[-1])
            await asyncio.gather(*readers)
        assert self._totals
        return self._totals.report()

    async def follow(self, show: Callable[[int, int, Report | None], object]) -> None:
        """Until it is cancelled, tells the days played, the days in all, and the figures so far if they are new."""
        shown = 0
        while True:
            totals = self._totals
            if totals and totals.has_figures and totals.done > shown:
                show(shown := totals.done, totals.total, totals.report())
            else:
                show(*((totals.done, totals.total) if totals else (0, 0)), None)
            with suppress(TimeoutError):
                async with asyncio.timeout(_NEWS_SECONDS):
                    await (asyncio.Event() if shown else self._first_figures).wait()

    async def _listen(self, process: asyncio.subprocess.Process, job: bytes) -> None:
        assert process.stdin
        assert process.stdout
        process.stdin.write(job)
        async for line in process.stdout:
            finding = _decode(line)
            if isinstance(finding, Impossible):
                raise LabError(finding.why)
            if isinstance(finding, Outline):
                self._totals = self._totals or Totals(finding)
                continue
            assert self._totals
            for tally in finding:
                self._totals.add(tally)
            if self._totals.has_figures:
                self._first_figures.set()
        if status := await process.wait():
            raise RuntimeError(f"one of the lab's processes ended with status {status}")


async def _end(process: asyncio.subprocess.Process, reader: "asyncio.Task[None]") -> None:
    assert process.stdin
    reader.cancel()
    process.stdin.close()
    with suppress(ProcessLookupError):
        process.kill()
    await asyncio.gather(process.wait(), reader, return_exceptions=True)
