"""One table's single writer: commands become records, one at a time, and take effect only once durable."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from types import CoroutineType
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import msgspec
from msgspec.structs import replace

from leywarden import limits, piecewise
from leywarden.batches import Job
from leywarden.errors import Rejected
from leywarden.ledger import queries, sections
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import Record, TableInfo, TableSnapshot
from leywarden.ledger.store import Ledger
from leywarden.ledger.writer import RulingRow
from leywarden.protocol.replies import Caster, Delivery, Done, Quoted, Ruled
from leywarden.protocol.requests import Applied, Configure, Confirm, Submit
from leywarden.table import memory, viewing
from leywarden.table.memory import Gist
from leywarden.table.worker import TooLong, Worker, at_once, leave_loop, pace
from leywarden_rules.commands import Command, Visibility
from leywarden_rules.dice import Face
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision
from leywarden_rules.text import say
from leywarden_rules.views import Deltas

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
# Sees a ruling before it is durable, on any thread, and so must tell nobody. What it returns is called afterwards.
Announcer = Callable[[Record, Ruled], Callable[[], None]]
_SNAPSHOT_EVERY = 2000  # records; more on a table with many casters, so that the cost per record stays flat


class Asked(NamedTuple):
    """The table's last ruling, if it asks a question. That is usually answered at once, and then needs no reading."""

    record: Record
    decision: Decision
    applied: dict[tuple[int, str], Deltas]  # what Foundry has reported of it
    vouched: bool  # see `queries.row`


class Prepared(msgspec.Struct, gc=False):
    """A ruling that only waits for its commit. Dozens wait at once, and the less each holds, the faster all go."""

    id: str
    row: RulingRow
    packer: sections.Packer
    is_large: bool  # its sections are then stored ahead of it
    gist: Gist
    rules: HouseRules  # those that hold after it
    announce: Callable[[], None]
    asked: Asked | None = None


class Table:
    def __init__(self, ledger: Ledger, info: TableInfo, loaded: TableSnapshot, rules: HouseRules, face: Face) -> None:
        self.ledger = ledger
        self.info = info
        self.face = face
        self.memory = loaded
        self.rules = rules
        self.worker = Worker(rules.systems.weight)
        self.lock = asyncio.Lock()
        self.announcer: Announcer = lambda _record, _ruled: lambda: None
        # Faces that a preview had to roll, by revision and die size, so that applying it gives what the GM saw.
        self.previewed: dict[int, dict[int, list[int]]] = {}
        self.asked: Asked | None = None
        self.stored_sections: sections.Known = {}
        self._since_snapshot = 0
        self._in_doubt = False
        # A browser confirms a ruling only once, so a confirmation that could not be stored is kept for another try.
        self._acknowledged = 0
        self._applied: dict[tuple[int, str], Applied] = {}

    @classmethod
    async def load(cls, ledger: Ledger, info: TableInfo, face: Face) -> "Table":
        loaded = await ledger.read(queries.snapshot, info.key)
        saved_at = loaded.head
        loaded = await ledger.read(memory.load, info.key, loaded)
        table = cls(ledger, info, loaded, await asyncio.to_thread(HouseRules, loaded.document), face)
        # Counting from the stored snapshot lets a server that is restarted often still save new ones.
        table._since_snapshot = table.memory.head - saved_at
        return table

    @property
    def confirmed(self) -> int:
        return self.memory.head if self.info.practice else self.memory.confirmed

    @property
    def acknowledged(self) -> int:
        """The last ruling that Foundry has confirmed, even if that confirmation is not stored yet."""
        return max(self._acknowledged, self.confirmed)

    async def once(
        self,
        request_id: str,
        rule: Callable[[*Arguments], Any],
        *arguments: *Arguments,
        afterwards: Callable[[Any, *Arguments], Job | None] | None = None,
    ) -> Any:
        """Runs `rule` under the table's lock. Gives the gist of what it prepared, once committed, or else its reply.

        `rule` runs as in `Worker.run`, or may be a coroutine function. `afterwards` sees the result once the lock is
        free, and may give a coroutine whose result takes its place.

        A repeated id gets its first ruling. The ledger's unique index finds it, so the usual command needs no look-up.
        """
        await self.lock.acquire()
        try:
            if self._in_doubt:
                await self.catch_up()
            result = at_once(rule, *arguments)
            if type(result) is TooLong:
                result = await self.worker.aside(rule, *arguments)
            elif type(result) is CoroutineType:
                result = await result
            if type(result) is Prepared:
                result = await self.commit(result)
            elif isinstance(result, (Done, Quoted)):
                result = await self.repeat(request_id) or result
        except (Rejected, LedgerError):
            if not (result := await self.repeat(request_id)):
                raise
        finally:
            self.lock.release()
        return await rest if afterwards and (rest := afterwards(result, *arguments)) else result

    async def repeat(self, request_id: str) -> Ruled | None:
        record = await self.ledger.read(queries.by_command, self.info.key, request_id)
        return replace(self.replayed(record), repeat=True) if record else None

    async def commit(self, ruling: Prepared) -> Gist:
        """Call with the lock held. When it returns, the table's browsers have been told."""
        try:
            if ruling.is_large:
                await self._store_sections(ruling.packer.bodies)
            await self.ledger.append(ruling.row, {} if ruling.is_large else ruling.packer.bodies)
        except LedgerError:
            if await self._has_landed(ruling.id):
                return ruling.gist
            raise
        memory.take_in(self.memory, ruling.gist)
        self.asked = ruling.asked
        if ruling.rules is not self.rules:
            self.adopt(ruling.rules)
        ruling.announce()
        if ruling.packer.met:
            if len(self.stored_sections) > 100 + 10 * len(self.memory.casters):  # most are on no sheet any more
                self.stored_sections = {}
            self.stored_sections |= ruling.packer.met
        self._since_snapshot += 1
        if self._since_snapshot >= _SNAPSHOT_EVERY + 10 * len(self.memory.casters):
            self.save_snapshot()
        return ruling.gist

    async def _has_landed(self, request_id: str) -> bool:
        """A commit that reports a failure may have been stored all the same."""
        self._in_doubt = True
        with suppress(LedgerError):
            return any(landed.id == request_id for landed in await self.catch_up())
        return False

    def adopt(self, rules: HouseRules) -> None:
        self.rules, self.worker.weight = rules, rules.systems.weight

    async def _store_sections(self, bodies: sections.Bodies) -> None:
        """For more than one commit should hold. A section that nothing comes to name does no harm."""
        for chunk in sections.chunks(bodies):
            await self.ledger.write(sections.add, self.info.key, chunk)

    async def catch_up(self) -> list[Record]:
        """Call with the lock held. After a failed write, takes in and returns any records that were stored."""
        if not self._in_doubt:
            return []
        landed = await self.ledger.read(lambda db: list(queries.since(db, self.info.key, self.memory.head + 1)))
        for record in landed:
            memory.take_in(self.memory, memory.gist_of(record))
            self.asked = None
            if record.document is not None:
                self.adopt(HouseRules(record.document))
            self.announcer(record, self.replayed(record))()
        self._in_doubt = False
        await self._store_reports()
        return landed

    def save_snapshot(self) -> "asyncio.Future[None]":
        self._since_snapshot = 0
        now = self.memory
        copy = replace(
            now, casters=dict(now.casters), last=dict(now.last), waiting=set(now.waiting), asked=dict(now.asked)
        )

        async def save() -> None:
            packer = sections.Packer({})
            body = await asyncio.to_thread(lambda: piecewise.as_json(packer.snapshot(copy)))
            await self._store_sections(packer.bodies)
            await self.ledger.write(queries.save_snapshot, self.info.key, body)

        saved = asyncio.create_task(save())
        saved.add_done_callback(lambda done: done.cancelled() or done.exception())  # it is a cache, so ignore errors
        return saved

    async def confirm(self, confirm: Confirm) -> None:
        if confirm.through > self.memory.head:
            raise Rejected("stale", say("This world has applied rulings that the ledger does not have."))
        if any(each.number > confirm.through for each in confirm.applied):
            raise Rejected("invalid", say("Changes were reported for a ruling that is not confirmed."))
        self._acknowledged = max(self._acknowledged, confirm.through)
        self._applied = {(each.number, each.actor): each for each in confirm.applied} | self._applied
        await self._store_reports()

    async def _store_reports(self) -> None:
        through, applied = self._acknowledged, dict(self._applied)
        if not applied and through <= self.memory.confirmed:
            return
        try:
            await self.ledger.write(queries.confirm, self.info.key, through, applied.values())
        except LedgerError:
            self._in_doubt = True
            raise
        self.memory.confirmed = max(self.memory.confirmed, through)
        if self.asked:
            for key, each in applied.items():
                self.asked.applied.setdefault(key, each.deltas)
        self._applied = {key: each for key, each in self._applied.items() if key not in applied}

    async def unconfirmed(self, encode: Callable[[Ruled], bytes]) -> dict[int, bytes]:
        """By number. Call with the lock held."""
        first, before = self.confirmed + 1, self.memory.head + 1

        def replay(db: Handle) -> dict[int, bytes]:
            return {
                each.number: encode(self.replayed(each)) for each in queries.between(db, self.info.key, first, before)
            }

        return await self.read(replay, size=before - first) if first < before else {}

    async def read(self, query: Callable[[Handle], T], *, size: int) -> T:
        """Reads about `size` records. Many are read on this table's own thread, since all tables share the ledger's."""
        if size <= limits.LOOP_ITEMS:
            return await self.ledger.read(query)
        return await self.worker.aside(lambda: self.ledger.read_here(query))

    def read_in_step(self, query: Callable[[Handle, int, *Arguments], T], *arguments: *Arguments) -> T:
        """For work under `at_once`, which the read sends aside. The query gets this table's key."""
        leave_loop()
        return self.ledger.read_here(lambda db: query(db, self.info.key, *arguments))

    async def rules_of(self, version: int) -> HouseRules:
        if version == self.memory.rules:
            return self.rules
        return await self.worker.aside(lambda: self.ledger.read_here(self.read_rules, version))

    def read_rules(self, db: Handle, version: int) -> HouseRules:
        if version == self.memory.rules:
            return self.rules
        record = queries.by_number(db, self.info.key, version)
        return HouseRules((record and record.document) or {})

    def case(
        self,
        command: Command,
        actor: str,
        caster: CasterSnapshot | None,
        time: int | None = None,
        visibility: Visibility = "public",
        unsettled: bool = False,
    ) -> Case:
        """For deciding a command as this table's next ruling."""
        present = self.memory
        time, number = present.time if time is None else time, present.head + 1
        return Case(command, actor, caster, present.casters, self.rules, time, number, visibility, unsettled, pace=pace)

    def blank_record(
        self,
        request: Submit | Configure,
        command: Command | None,
        *,
        confirmed: int = 0,
        actor: str = "",
        in_force: bool = True,
        delivery: Delivery = "ready",
    ) -> Record:
        """This table's next ruling, with nothing decided."""
        present = self.memory
        number = present.head + 1
        return Record(
            number=number,
            id=request.id,
            at=now(),
            confirmed=confirmed,
            root=number,
            key=request.id,
            position=number if in_force else 0,
            delivery=delivery,
            by=request.by,
            actor=actor,
            command=command,
            time=present.time,
            rules=present.rules,
            outcome="done",
            parts=(),
        )

    def replayed(self, record: Record) -> Ruled:
        return viewing.ruled(record, {part.actor: part.after for part in record.parts}, self.rules, self.memory.time)

    def enrolled(self, actor: str) -> CasterSnapshot:
        if actor not in self.memory.casters:
            raise Rejected("not-enrolled", say("{name} plays by no magic system.", name=actor))
        return self.memory.casters[actor]

    def caster(self, actor: str) -> Caster:
        caster, last = self.memory.casters[actor], self.memory.last[actor]
        update = viewing.update(actor, caster, self.rules, previous=last, time=self.memory.time)
        sheet, state = replace(caster.sheet, applied=last, sections={}), caster.state
        return Caster(actor=actor, sheet=sheet, system=state.system, own_system=state.own_system, update=update)

    def casters(self, only: tuple[str, ...] | None = None) -> tuple[Caster, ...]:
        known = self.memory.casters
        return tuple(self.caster(actor) for actor in dict.fromkeys(known if only is None else only) if actor in known)


def now() -> int:
    return time.time_ns() // 1_000_000
