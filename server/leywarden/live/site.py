"""What errands need to know of this server, and share among themselves."""

import asyncio
from dataclasses import dataclass, field

from leywarden import limits
from leywarden.keeping.backups import Backups
from leywarden.live import restoring
from leywarden.live.hub import Hub


@dataclass(kw_only=True)
class Site:
    hub: Hub
    backups: Backups
    url: str
    shared: bool  # it has a public address
    login_command: list[str]  # starts it again as it runs now
    stop: asyncio.Event
    restore_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    copying: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(limits.COPY_PROCESSES))
    busy: set[str] = field(default_factory=set)  # tables that are being downloaded or restored; "" is the owner

    async def finish_last_restore(self) -> None:
        async with self.restore_lock:
            await restoring.delete_spares(self.hub.ledger)
