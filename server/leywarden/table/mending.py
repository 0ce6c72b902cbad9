"""Makes a salvaged table playable. A lost ruling's number gets a stand-in, which keeps what the others say of it.

Every record holds its casters' whole state from just before it. So the next record, or else the snapshot, tells what
a lost ruling left behind, and its cost stays paid.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from leywarden.ledger import database, queries, salvage
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Part, Record, TableInfo, TableSnapshot
from leywarden.ledger.salvage import Damage
from leywarden.overrides.timeline import NEVER
from leywarden.protocol.requests import User
from leywarden.table import memory
from leywarden_rules.text import say
from leywarden_rules.views import Card, Row

_NOBODY = User("", "Leywarden", gm=True)


def rebuild(damaged: Path, new: Path) -> dict[TableInfo, list[str]]:
    """Writes all that can be saved into an empty file. Returns each saved table, with sentences on what it lost."""
    with database.creating(new) as db:
        damage = salvage.save(damaged, db)
        with db:
            db.execute("BEGIN")
            return {table: list(_Mender(db, table, damage[table.key]).mend()) for table in queries.tables(db)}


class _Mender:
    def __init__(self, db: Handle, table: TableInfo, damage: Damage) -> None:
        self._db, self._table, self._damage = db, table, damage
        self._snapshot = queries.snapshot(db, table.key)
        self._lost: list[int] = []
        self._parts: defaultdict[int, list[Part]] = defaultdict(list)  # by the number that they stand in for
        self._rule_versions: set[int] = set()
        self._last_amended: dict[int, int] = {}
        self._memory = TableSnapshot()

    def mend(self) -> Iterator[str]:
        self._survey()
        self._replay()
        yield from self._report()
        queries.limit_confirmed(self._db, self._table.key, self._memory.head)
        queries.add_snapshot(self._db, self._table.key, self._memory)

    def _survey(self) -> None:
        head, last = 0, dict[str, int]()
        for record in queries.between(self._db, self._table.key, 1, NEVER):
            self._lost += range(head + 1, record.number)
            head = self._last_amended[record.root] = record.number
            self._rule_versions.add(record.rules)
            for part in record.parts:
                if part.previous != last.get(part.actor, 0):
                    sheet = part.correction.sheet if part.correction else part.sheet
                    self._parts[part.previous].append(Part(part.actor, 0, sheet, part.before))
                last[part.actor] = head
        end = max(head, self._snapshot.head)
        while end + 1 in self._damage.unreadable:
            end += 1
        self._lost += range(head + 1, end + 1)
        for actor, caster in self._snapshot.casters.items():
            parts = self._parts[self._snapshot.last[actor]]
            if all(part.actor != actor for part in parts):
                parts.append(Part(actor, 0, caster.sheet, caster.state))

    def _replay(self) -> None:
        at = 0
        for number in self._lost:
            for record in queries.between(self._db, self._table.key, self._memory.head + 1, number):
                memory.take_in(self._memory, memory.gist_of(record))
                at = record.at
            stand_in = self._stand_in(number, at)
            queries.add_record(self._db, self._table.key, stand_in)
            memory.take_in(self._memory, memory.gist_of(stand_in))
        # Where nothing was lost, the snapshot is better than a replay: it has the latest sheets.
        self._memory = memory.load(self._db, self._table.key, self._memory if self._lost else self._snapshot)

    def _stand_in(self, number: int, at: int) -> Record:
        known, snapshot = self._memory, self._snapshot
        root = self._settled_by(number)
        first = queries.by_number(self._db, self._table.key, root)
        parts = tuple(replace(part, previous=known.last.get(part.actor, 0)) for part in self._parts[number])
        document = snapshot.document if snapshot.rules == number else None
        if document is None and number in self._rule_versions:
            document = known.document
        rows = (Row(say("The ledger was damaged here, and this ruling could not be read."), gm=True),)
        return Record(
            number=number,
            id=f"lost/{number}",
            at=at,
            amendment="lost" if first else "",
            root=root,
            key=first.key if first else f"lost/{number}",
            position=number,
            by=_NOBODY,
            actor=parts[0].actor if len(parts) == 1 else "",
            command=None,
            document=document,
            time=known.time,
            rules=known.rules if document is None else number,
            outcome="done",
            parts=parts,
            card=Card(say("A lost ruling"), "", "done", rows, minor=True),
            lost=True,
        )

    def _settled_by(self, number: int) -> int:
        """The waiting ruling that this one ended, so that no cast is approved twice. Otherwise its own number."""
        waiting = {root for root in self._memory.waiting if self._last_amended[root] < number}
        if (root := self._damage.unreadable.get(number)) is not None:
            return root if root in waiting else number
        return min(waiting - self._snapshot.waiting, default=number) if number <= self._snapshot.head else number

    def _report(self) -> Iterator[str]:
        known, lost = self._memory, set(self._lost)
        if self._damage.mended:
            yield f"Mended exactly: {_rulings(self._damage.mended)}."
        if lost:
            yield f"Lost: {_rulings(lost)}."
        touched = {part.actor: part.sheet.name for number in lost for part in self._parts[number]}
        if touched:
            names = ", ".join(sorted(touched.values()))
            yield f"What was lost stays paid, but these casters' earlier rulings cannot be overridden: {names}."
        # Nothing that was saved tells whether a ruling after the snapshot touched a caster who has not played since.
        unseen = max((number for number in lost if number > self._snapshot.head), default=0)
        if doubtful := sorted(
            caster.sheet.name for actor, caster in known.casters.items() if known.last[actor] < unseen
        ):
            yield f"Check the magic of these casters, whose latest ruling may be among the lost: {', '.join(doubtful)}."
        for number in sorted((lost & self._rule_versions) - {self._snapshot.rules}):
            again = " Make it again." if number == known.rules else ""
            yield f"Ruling {number} changed the house rules, and that change is lost.{again}"
        if self._table.confirmed > known.head:
            yield f"Lost: all after ruling {known.head}, though Foundry had applied up to {self._table.confirmed}."
        yield from self._damage.notes


def _rulings(numbers: Iterable[int]) -> str:
    ordered = sorted(numbers)
    runs = ([number for _, number in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]))
    listed = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{'rulings' if len(ordered) > 1 else 'ruling'} {listed}"
