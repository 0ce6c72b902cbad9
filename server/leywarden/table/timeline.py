"""The stretch of a ledger that an override can affect, folded again with one ruling replaced."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from leywarden.ledger import queries
from leywarden.ledger.records import Record
from leywarden_rules.commands import Rest, RestKind
from leywarden_rules.state import Event, State, fold

NEVER = 2**62


class TakenRest(NamedTuple):
    number: int
    length: RestKind
    exhaustion: int  # what it left


def standing(records: Iterable[Record]) -> list[Record]:
    """The latest version of each ruling that has been played, in the order of the fold."""
    latest = {record.root: record for record in records}
    return sorted((record for record in latest.values() if record.position), key=lambda record: record.position)


class Timeline:
    """Starts early enough that no amendment in it reaches back past its start, so `Part.before` there still holds."""

    def __init__(self, records: list[Record], actor: str) -> None:
        """With an actor it answers for that one only; with "" for all."""
        self._records = records
        self.actors = [actor] if actor else []
        self.rulings = standing(records)

    @classmethod
    def read(cls, db: Connection, table: int, position: int, actor: str) -> "Timeline":
        records: list[Record] = []
        start, before = position, NEVER
        while start < before:
            earlier = [r for r in queries.between(db, table, start, before, actor) if not actor or r.part(actor)]
            records[:0] = earlier
            start, before = min([start, *(record.position for record in earlier if record.position)]), start
        return cls(records, actor)

    def state(self, actor: str, live: State, before: int) -> State:
        """The actor's state just before a position."""
        base = next((part.before for record in self._records if (part := record.part(actor))), live)
        return fold(base, self.events(actor, 0, before))

    def events(self, actor: str, after: int, before: int) -> Iterator[Event]:
        for record in self.rulings:
            if after < record.position < before and (part := record.part(actor)):
                yield from part.events

    def rests(self, actor: str, after: int) -> list[TakenRest]:
        """Undone rests count too, since the sheet keeps what a rest restored."""
        return [
            TakenRest(record.number, record.command.length, record.parts[0].sheet.exhaustion)
            for record in self._records
            if isinstance(record.command, Rest) and record.actor == actor and after < record.root == record.number
        ]
