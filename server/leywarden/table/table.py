"""One table's single writer: commands become records, one at a time, and take effect only once durable."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.database import LedgerError
from leywarden.ledger.records import Part, Record, Snapshot, TableInfo
from leywarden.ledger.store import Ledger
from leywarden.protocol.replies import Caster, Done, Ruled, Ruling
from leywarden.protocol.requests import Applied, Confirm
from leywarden.table import memory, viewing
from leywarden_rules.dice import Face
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Change
from leywarden_rules.text import say

T = TypeVar("T")
_SNAPSHOT_EVERY = 500  # records; more on a table with many casters, so that the cost per record stays flat


class Table:
    def __init__(self, ledger: Ledger, info: TableInfo, loaded: Snapshot, face: Face) -> None:
        self.ledger = ledger
        self.info = info
        self.face = face
        self.memory = loaded
        self.rules = HouseRules(loaded.document)
        self.lock = asyncio.Lock()
        self.publish: Callable[[Ruled, Record], None] = lambda _ruled, _record: None
        # Faces that a preview had to roll, by revision and die size, so that applying it gives what the GM saw.
        self.previewed: dict[int, dict[int, list[int]]] = {}
        self.newest: Record | None = None
        self._since_snapshot = 0
        self._in_doubt = False
        # A browser reports once, so what the ledger could not take is kept until it can.
        self._reported = 0
        self._applied: dict[tuple[int, str], Applied] = {}

    @classmethod
    async def load(cls, ledger: Ledger, info: TableInfo, face: Face) -> "Table":
        loaded = await ledger.read(queries.snapshot, info.key)
        saved_at = loaded.head
        table = cls(ledger, info, await ledger.read(memory.load, info.key, loaded), face)
        # Or a server that never runs for long would never save one, and load more slowly each time.
        table._since_snapshot = table.memory.head - saved_at
        return table

    @property
    def confirmed(self) -> int:
        return self.memory.head if self.info.practice else self.memory.confirmed

    @property
    def reported(self) -> int:
        """As `confirmed`, whether or not it is stored yet."""
        return max(self._reported, self.confirmed)

    async def once(self, request_id: str, rule: Callable[[], Awaitable[Ruled | T]]) -> Ruled | T:
        """Run `rule` alone. If this id was ruled on before, that ruling is the answer, whatever `rule` came to.

        The ledger's unique index finds a repeat, so the usual command needs no look-up.
        """
        async with self.lock:
            try:
                if self._in_doubt:
                    await self.catch_up()
                result = await rule()
            except (Rejected, LedgerError):
                if repeat := await self._repeat(request_id):
                    return repeat
                raise
            return (await self._repeat(request_id) or result) if isinstance(result, Done) else result

    async def _repeat(self, request_id: str) -> Ruled | None:
        record = await self.ledger.read(queries.by_command, self.info.key, request_id)
        return Ruled(request_id, self.replayed(record), repeat=True) if record else None

    async def commit(self, record: Record) -> Ruled:
        """Call with the lock held. All that can fail on a record's account happens before it is stored."""
        rules = self.rules if record.document is None else HouseRules(record.document)
        seats = [memory.seat_after(part) for part in record.parts]
        now = self.memory.time if record.amendment else record.time
        updates = [
            viewing.update(part.actor, part.previous, seat, rules, now, part.sent)
            for part, seat in zip(record.parts, seats, strict=True)
        ]
        ruled = Ruled(record.id, viewing.ruling(record, tuple(updates)))
        try:
            await self.ledger.append(self.info.key, record)
        except msgspec.ValidationError as error:
            raise Rejected("invalid", say("A number would leave its range: {cause}", cause=str(error))) from error
        except LedgerError:
            self._in_doubt = True  # a commit that reports a failure may have landed all the same
            with suppress(LedgerError):
                if any(landed.id == record.id for landed in await self.catch_up()):
                    return ruled
            raise
        memory.take_in(self.memory, record, seats)
        self.rules, self.newest = rules, record
        self.publish(ruled, record)
        self._since_snapshot += 1
        if self._since_snapshot >= _SNAPSHOT_EVERY + 10 * len(self.memory.seats):
            self.save_snapshot()
        return ruled

    async def catch_up(self) -> list[Record]:
        """Call with the lock held. After a failed write, makes memory and the ledger agree, and gives what landed."""
        if not self._in_doubt:
            return []
        landed = await self.since(self.memory.head + 1)
        for record in landed:
            memory.take_in(self.memory, record)
            self.rules = HouseRules(self.memory.document)
            self.publish(Ruled(record.id, self.replayed(record)), record)
        self._in_doubt = False
        await self._store_reports()
        return landed

    def save_snapshot(self) -> "asyncio.Future[None]":
        self._since_snapshot = 0
        saved = self.ledger.write(queries.save_snapshot, self.info.key, msgspec.json.encode(self.memory))
        saved.add_done_callback(lambda done: done.cancelled() or done.exception())  # only a cache
        return saved

    async def confirm(self, confirm: Confirm) -> None:
        if confirm.through > self.memory.head:
            raise Rejected("stale", say("This world has applied rulings that the ledger does not have."))
        if any(each.number > confirm.through for each in confirm.applied):
            raise Rejected("invalid", say("Changes were reported for a ruling that is not confirmed."))
        self._reported = max(self._reported, confirm.through)
        self._applied = {(each.number, each.actor): each for each in confirm.applied} | self._applied
        await self._store_reports()

    async def _store_reports(self) -> None:
        through, applied = self._reported, dict(self._applied)
        if not applied and through <= self.memory.confirmed:
            return
        try:
            await self.ledger.write(queries.confirm, self.info.key, through, applied.values())
        except LedgerError:
            self._in_doubt = True
            raise
        self.memory.confirmed = max(self.memory.confirmed, through)
        self._applied = {key: each for key, each in self._applied.items() if key not in applied}

    async def unconfirmed(self) -> list[Ruled]:
        """Call with the lock held."""
        first, before = self.confirmed + 1, self.memory.head + 1

        def replay(db: Connection) -> list[Ruled]:
            return [Ruled(r.id, self.replayed(r)) for r in queries.between(db, self.info.key, first, before, "")]

        return await self.ledger.read(replay) if first < before else []

    async def since(self, first: int) -> list[Record]:
        return await self.ledger.read(lambda db: list(queries.since(db, self.info.key, first)))

    async def rules_of(self, version: int) -> HouseRules:
        if version == self.memory.rules:
            return self.rules
        record = await self.ledger.read(queries.by_number, self.info.key, version)
        return HouseRules((record and record.document) or {})

    def replayed(self, record: Record) -> Ruling:
        now = self.memory.time if record.amendment else record.time
        updates = (
            viewing.update(part.actor, part.previous, memory.seat_after(part), self.rules, now, part.sent)
            for part in record.parts
        )
        return viewing.ruling(record, tuple(updates))

    def part(self, change: Change) -> Part:
        seat = change.snapshot
        previous = self.memory.last.get(change.actor, 0)
        return Part(change.actor, previous, seat.sheet, seat.state, change.events, change.deltas)

    def caster(self, actor: str) -> Caster:
        seat, last = self.memory.seats[actor], self.memory.last[actor]
        update = viewing.update(actor, last, seat, self.rules, self.memory.time)
        return Caster(actor, replace(seat.sheet, applied=last), seat.state.system, seat.state.own_system, update)

    def casters(self, only: tuple[str, ...] | None = None) -> tuple[Caster, ...]:
        seats = self.memory.seats
        return tuple(self.caster(actor) for actor in dict.fromkeys(seats if only is None else only) if actor in seats)


def now() -> int:
    return time.time_ns() // 1_000_000
