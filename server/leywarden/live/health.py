"""Finds damage to the ledger while the server runs, and not only on the day that a backup is needed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from leywarden import limits
from leywarden.ledger import checks
from leywarden.ledger.database import Damaged, Handle, LedgerError
from leywarden.live.hub import Hub
from leywarden.logs import log


async def watch(hub: Hub) -> None:
    """Runs until cancelled."""
    await asyncio.gather(_watch_file(hub), _reread(hub))


async def _watch_file(hub: Hub) -> None:
    while hub.ledger.is_in_place():  # noqa: ASYNC110 (no portable event tells of a deleted file)
        await asyncio.sleep(limits.PROBE_SECONDS)
    hub.counts.errors["storage"] += 1
    log.error("ledger gone", next=await hub.ledger.abandon())


async def _reread(hub: Hub) -> None:
    """A few rulings at a time, so that it adds nothing to the start and no table waits for it."""
    await asyncio.sleep(limits.FIRST_REREAD_SECONDS)
    while True:
        with suppress(LedgerError):  # a fault that is no damage, such as a lock, waits for the next round
            await _read_through(hub, checks.stretch)
            await _read_through(hub, checks.stretch_of_sections)
        await asyncio.sleep(limits.REREAD_SECONDS)


async def _read_through(hub: Hub, stretch: Callable[[Handle, int], tuple[int | None, list[str]]]) -> None:
    after: int | None = 0
    while after is not None:
        try:
            after, faults = await hub.ledger.scan(stretch, after)
        except Damaged as error:
            after, faults = None, [str(error)]
        for fault in faults:
            hub.counts.errors["storage"] += 1
            log.error("ledger damaged", cause=fault, next="Stop the server and run `leywarden repair`.")
        await asyncio.sleep(limits.REREAD_PAUSE_SECONDS)
