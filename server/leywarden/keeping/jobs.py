"""Copying and checking a file reads every ruling, so it runs in a low-priority process where no table waits for it."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import msgspec
from msgspec import Struct

from leywarden import limits, priority
from leywarden.errors import Rejected
from leywarden_rules.text import Words, say


class _Job(Struct, frozen=True, tag=True):
    source: str
    target: str  # an empty scratch file


class CopyLedger(_Job, frozen=True):
    pass


class CopyTable(_Job, frozen=True):
    table: str
    even_damaged: bool = False


class ReadTables(_Job, frozen=True):
    """Makes a sound ledger of today's format from any file that a GM offers."""

    only: str  # a table's id; without one, every table but the practice table
    trusted: bool  # the file is the server's or its owner's, so a damaged one is salvaged


class Findings(Struct, frozen=True):
    """What ReadTables has to say of each table, by its id."""

    losses: dict[str, list[str]] = {}
    problems: dict[str, Words] = {}
    failure: Words = ""


async def run(job: CopyLedger | CopyTable | ReadTables) -> Findings:
    command = (sys.executable, "-P", "-m", "leywarden.keeping.job_process")
    process = await asyncio.create_subprocess_exec(
        *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=priority.CREATION_FLAGS
    )
    try:
        async with asyncio.timeout(limits.COPY_SECONDS):
            output, _ = await process.communicate(msgspec.json.encode(job))
    except TimeoutError:
        raise Rejected("limit", say("The copy took over {n} minutes.", n=limits.COPY_SECONDS // 60)) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise RuntimeError(f"the copying process ended with status {process.returncode}")
    findings = msgspec.json.decode(output, type=Findings)
    if findings.failure:
        raise Rejected("invalid", findings.failure)
    return findings
