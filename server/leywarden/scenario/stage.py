"""A table in memory with simulated sheets, on which a GM gives commands and answers for everyone."""

import random
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import count

from leywarden.ledger import queries
from leywarden.ledger.records import Record
from leywarden.ledger.store import Ledger
from leywarden.protocol.requests import Amend, Configure, Submit, User
from leywarden.table import amending, configuring, submitting
from leywarden.table.memory import Gist
from leywarden.table.table import Table
from leywarden_rules.commands import Command, Value, Visibility
from leywarden_rules.engine import panels
from leywarden_rules.house_rules import Document
from leywarden_rules.sheet import Sheet
from leywarden_rules.simulated import BODY_LABELS

GM = User("gm", "GM", gm=True)


class Stage:
    def __init__(self, table: Table, seed: int | None) -> None:
        self.table = table
        self.records: list[Record] = []
        self.latest: dict[int, Record] = {}  # by root
        self.loaded: dict[int, list[int]] = {}  # faces still to come, by die size
        self._random = random.Random(seed)
        self._ids = map(str, count(1))
        table.face = self._face
        table.announcer = lambda record, _: partial(self._keep, record)

    @classmethod
    @asynccontextmanager
    async def open(cls, seed: int | None = None) -> AsyncIterator["Stage"]:
        ledger = Ledger(None)
        try:
            info = await ledger.write(queries.add_table, "stage", "Scenario", practice=True)
            yield cls(await Table.load(ledger, info, lambda _: 1), seed)
        finally:
            ledger.close()

    def _face(self, size: int) -> int:
        return self.loaded[size].pop(0) if self.loaded.get(size) else self._random.randint(1, size)

    def _keep(self, record: Record) -> None:
        self.records.append(record)
        self.latest[record.root] = record

    async def configure(self, document: Document) -> None:
        await configuring.configure(self.table, Configure(next(self._ids), GM, document))

    async def submit(
        self,
        actor: str,
        command: Command,
        *,
        sheet: Sheet | None = None,
        time: int | None = None,
        visibility: Visibility = "public",
    ) -> Record | None:
        """Returns None if the command changed nothing."""
        request = Submit(next(self._ids), GM, actor, command, sheet, time, visibility)
        result = await submitting.submit(self.table, request)
        return self.latest[result.root] if isinstance(result, Gist) else None

    async def amend(self, root: int, action: str, values: Mapping[str, Value] = {}) -> Record:
        request = Amend(next(self._ids), GM, root, action, self.latest[root].number, dict(values))
        await amending.amend(self.table, request)
        return self.latest[root]

    async def see_through(self, record: Record, answers: list[str]) -> Record:
        """Approve what is held and answer what is asked, taking from `answers` and then the defaults."""
        while record.outcome in ("held", "asking"):
            if question := record.card and record.card.question:
                answer = answers.pop(0) if answers else question.default
                record = await self.amend(record.root, "answer", {"answer": answer})
            else:
                record = await self.amend(record.root, "approve")
        return record

    def sheet(self, actor: str) -> Sheet:
        return self.table.memory.casters[actor].sheet

    def readout(self, actor: str) -> dict[str, Value | Mapping[str, int] | Sequence[str]]:
        memory, sheet = self.table.memory, self.sheet(actor)
        body = {name: getattr(sheet, name) for name in (*BODY_LABELS, "abilities", "conditions")}
        slots = {"slots": {slot.key: slot.value for slot in sheet.slots}}
        return slots | panels.readout(actor, memory.casters[actor], self.table.rules, memory.time) | body
