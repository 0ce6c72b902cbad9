"""All that one server process holds: the ledger, and the tables that someone is at."""

import asyncio
import secrets
import time
from array import array
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from websockets import CloseCode

from leywarden import limits, practice
from leywarden.batches import Batches
from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.store import Ledger
from leywarden.live.client import Client, Outbox
from leywarden.live.room import Room
from leywarden.metrics import Counts
from leywarden.pairing import Pairing
from leywarden.table.table import Table
from leywarden_rules.dice import Face
from leywarden_rules.text import say

_words: list[int] = []


def fair_face(size: int) -> int:
    """With 64 bits to a die, no face is favoured by as much as one part in 10^15."""
    while True:
        try:
            return _words.pop() % size + 1  # one step, so tables' threads never share a word
        except IndexError:
            # In bulk, because each system call lets another thread take the interpreter lock.
            _words.extend(array("Q", secrets.token_bytes(4096)))


class Hub:
    def __init__(self, ledger: Ledger, face: Face = fair_face) -> None:
        self.ledger = ledger
        self.pairing = Pairing(ledger)
        self.counts = Counts()
        self.batches = Batches()
        self.clients: set[Client] = set()
        self.strangers: Counter[str] = Counter()  # connections that have not signed in, by origin
        self.rooms: dict[int, Room] = {}
        self.labs = asyncio.Semaphore(limits.LAB_EXPERIMENTS)
        self._face = face
        self._outbox = Outbox()
        self._retired: set[int] = set()
        self._loading: dict[int, asyncio.Task[None]] = {}

    async def use(self, key: int) -> Room:
        """The table's one Room, which stays loaded until `release`."""
        while key not in self.rooms or key in self._retired:
            if key in self._retired:
                raise Rejected("conflict", say("This table is being restored."))
            if key not in self._loading:
                self._loading[key] = asyncio.create_task(self._load(key))
            await asyncio.shield(self._loading[key])
        self.rooms[key].users += 1
        return self.rooms[key]

    def release(self, room: Room) -> None:
        room.users -= 1
        room.empty_since = time.monotonic()

    @asynccontextmanager
    async def retiring(self, key: int) -> AsyncIterator[None]:
        """Sends a table's browsers away, to sign in again by themselves. If the block ends well, the key stays shut."""
        self._retired.add(key)
        try:
            if loading := self._loading.get(key):
                await asyncio.wait([loading])
            if room := self.rooms.get(key):
                # One that was signing in enters later, and a command under way must commit before the table is copied.
                while room.users:
                    await asyncio.gather(*(each.close(CloseCode.SERVICE_RESTART, "restore") for each in room.clients))
                    await asyncio.sleep(0.02)
                await room.table.save_snapshot()
                self.rooms.pop(key, None)
            yield
        except BaseException:
            self._retired.discard(key)
            raise

    async def _load(self, key: int) -> None:
        try:
            table = await Table.load(self.ledger, await self.ledger.read(queries.table, key), self._face)
            if table.info.practice:
                await practice.enrol_party(table)
            self.rooms[key] = Room(table, self.counts, self._outbox)
        finally:
            del self._loading[key]

    async def watch_tables(self) -> None:
        """Runs until cancelled: watches the leases and unloads idle tables."""
        async with asyncio.TaskGroup() as leases:
            while True:
                await asyncio.sleep(limits.PROBE_SECONDS)
                for key, room in list(self.rooms.items()):
                    if room.users:
                        if room.watch():
                            leases.create_task(room.fill_lease())
                    elif time.monotonic() - room.empty_since >= limits.IDLE_TABLE_SECONDS:
                        self._unload(key, room)

    def _unload(self, key: int, room: Room) -> None:
        """Drops the table only after its snapshot is stored, so that the next browser finds it as it was left."""
        left_at = room.empty_since

        def drop(_: object) -> None:
            if not room.users and room.empty_since == left_at and self.rooms.get(key) is room:
                del self.rooms[key]

        room.table.save_snapshot().add_done_callback(drop)
