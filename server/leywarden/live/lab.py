"""The balance lab on the server. Each experiment runs in a low-priority process, where it cannot hold up a table."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import msgspec

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.live.client import Client, encode
from leywarden.live.hub import Hub
from leywarden.protocol.lab import Job
from leywarden.protocol.replies import Done, Error, Progress, Reply, Simulated
from leywarden.protocol.requests import Simulate
from leywarden.table.table import Table
from leywarden_rules.lab import casters
from leywarden_rules.text import say

# -P keeps the working directory off the module path.
_COMMAND = (sys.executable, "-P", "-m", "leywarden.live.lab_process")
_HEARTBEAT_SECONDS = 0.25
_decode = msgspec.json.Decoder(Progress | Simulated | Error).decode

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0  # the process lowers its own priority


async def simulate(hub: Hub, table: Table, client: Client, request: Simulate) -> Reply:
    if request.experiment is None:
        return Done(request.id)
    own = casters.rested(request.actor, table.enrolled(request.actor)) if request.actor else None
    run = _Run(Job(request.id, request.experiment, table.rules.document, own))
    # A browser treats silence as a lost server, so progress is sent even while the run is queued or gets no CPU.
    heartbeat = asyncio.create_task(run.report_to(client))
    try:
        async with hub.labs, asyncio.timeout(limits.LAB_SECONDS):
            return await run.to_end()
    except TimeoutError:
        text = say("The lab stopped after {minutes} minutes. Ask for fewer days.", minutes=limits.LAB_SECONDS // 60)
        raise Rejected("limit", text) from None
    except asyncio.CancelledError:
        client.send(Error(request.id, "conflict", say("The experiment was stopped.")))
        raise
    finally:
        heartbeat.cancel()


class _Run:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._progress = Progress(job.id, 0, 0)

    async def report_to(self, client: Client) -> None:
        while True:
            client.send(self._progress)
            await asyncio.sleep(_HEARTBEAT_SECONDS)

    async def to_end(self) -> Simulated:
        process = await asyncio.create_subprocess_exec(
            *_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            limit=limits.MESSAGE_BYTES,
            creationflags=_CREATION_FLAGS,
        )
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(encode(self._job) + b"\n")
            async for line in process.stdout:
                match _decode(line):
                    case Progress() as progress:
                        self._progress = progress
                    case Error() as error:
                        raise Rejected(error.code, error.message)
                    case Simulated() as simulated:
                        return simulated
            raise RuntimeError(f"the lab's process ended with status {await process.wait()} and no report")
        finally:
            process.stdin.close()
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
