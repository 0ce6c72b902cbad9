"""The browsers at one table, and which of them holds the lease."""

import asyncio
from collections.abc import Callable
from functools import partial
from time import monotonic

from leywarden import limits, logs
from leywarden.errors import Rejected
from leywarden.ledger.records import Record
from leywarden.live.client import Client, Outbox
from leywarden.live.frames import framed, framed_in_pieces
from leywarden.logs import log
from leywarden.metrics import Counts
from leywarden.protocol.replies import Lease, Probe, Ruled
from leywarden.protocol.requests import Confirm
from leywarden.table.table import Table
from leywarden_rules.text import say


class _RulingLine(logs.Routine, tag="ruling"):
    table: str
    number: int
    kind: str
    actor: str
    outcome: str


class Room:
    def __init__(self, table: Table, counts: Counts, outbox: Outbox) -> None:
        self.table = table
        self.clients: list[Client] = []
        self.lease_holder: Client | None = None
        self.epoch = 0
        self.revoked: set[str] = set()  # turns away a browser that was still signing in when it was unpaired
        self.users = 0  # connections that are in it or on their way in
        self.empty_since = monotonic()
        self._counts = counts
        self._outbox = outbox
        self._probed_at: float | None = None  # while a probe is unanswered
        self._unconfirmed_since = (0, 0.0)  # the last confirmed ruling, and since when later ones have been waiting
        self._joining = False
        table.announcer = self._announcement

    def _announcement(self, record: Record, ruled: Ruled) -> Callable[[], None]:
        kind = record.amendment or ruled.ruling.kind
        line = _RulingLine(self.table.info.id, record.number, kind, record.actor, record.outcome)
        return partial(self._publish, framed_in_pieces(ruled) if record.is_large else framed(ruled), line)

    def _publish(self, frame: bytes, line: _RulingLine) -> None:
        has_console = False
        for client in self.clients:
            client.held.append(frame)
            if client.foundry or client.kept_waiting:
                self._outbox.add(client)
            elif not self._joining:
                self._outbox.add(client)
                has_console = True
        if has_console:
            self._join_for(limits.JOIN_SECONDS)
        self._counts.rulings += 1
        logs.routine(line)

    def _join_for(self, seconds: float) -> None:
        """A console that only watches gets a burst of rulings in a few writes, and the first of them at once."""
        self._joining = True
        asyncio.get_running_loop().call_later(seconds, self._send_joined, seconds)

    def _send_joined(self, waited: float) -> None:
        self._joining = False
        if behind := [client for client in self.clients if client.held]:
            for client in behind:
                client.write()
            self._join_for(min(2 * waited, limits.LONGEST_JOIN_SECONDS))

    def enter(self, client: Client) -> None:
        """Call with the table's lock held, so that no ruling falls between the welcome and the first broadcast."""
        self.clients.append(client)
        if client.foundry and self.lease_holder:
            client.send(self._lease(client))

    def leave(self, client: Client) -> None:
        if client in self.clients:
            self.clients.remove(client)
        if client is self.lease_holder:
            self.lease_holder = None

    async def confirm(self, client: Client, request: Confirm) -> None:
        if client is self.lease_holder:
            self._probed_at = None
        elif request.through > client.may_confirm:
            raise Rejected("no-lease", say("Another GM's browser is applying this table's rulings."))
        await self.table.confirm(request)

    async def fill_lease(self) -> None:
        """Give a vacant lease to the Foundry browser that has waited longest, and send it what is unconfirmed."""
        table = self.table
        async with table.lock:
            if self.lease_holder or not any(client.foundry for client in self.clients):
                return
            try:
                unconfirmed = await table.unconfirmed(framed_in_pieces)
            except Exception:  # one table's fault must not stop the task that watches every lease
                log.exception("lease not given", table=table.info.id)
                return  # `watch` tries again
            candidates = [client for client in self.clients if client.foundry]
            if not candidates:
                return
            holder = self.lease_holder = candidates[0]
            self.epoch += 1
            self._probed_at, self._unconfirmed_since = None, (-1, 0.0)
            for client in candidates:
                client.send(self._lease(client))
            for count, (number, frame) in enumerate(unconfirmed.items(), 1):
                if number > table.confirmed:
                    holder.send_opening(frame)
                if not count % limits.LOOP_ITEMS:
                    await asyncio.sleep(0)

    def watch(self) -> bool:
        """Take the lease from a holder that has gone quiet, if another could use it. True if it needs filling."""
        holder, table, now = self.lease_holder, self.table, monotonic()
        waiting = any(client.foundry and client is not holder for client in self.clients)
        if holder is None:
            return waiting
        if table.acknowledged == table.memory.head or table.acknowledged != self._unconfirmed_since[0]:
            self._unconfirmed_since = (table.acknowledged, now)
        if not waiting:
            self._probed_at, self._unconfirmed_since = None, (table.acknowledged, now)
        elif holder.kept_waiting:
            pass  # the server is busy with its request, so its answer to the probe may be unread
        elif (
            now - min(self._unconfirmed_since[1], self._probed_at or now)
            >= limits.LEASE_SECONDS - limits.PROBE_SECONDS / 2
        ):
            log.info("lease moved", table=table.info.id)
            self.clients.remove(holder)
            self.clients.append(holder)
            holder.may_confirm = table.memory.head
            self.lease_holder = None
            return True
        elif self._probed_at is None:
            self._probed_at = now
            holder.send(Probe())
        return False

    def _lease(self, client: Client) -> Lease:
        return Lease(self.epoch, client is self.lease_holder, self.table.confirmed, self.table.memory.head)
