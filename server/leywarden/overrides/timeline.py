"""The stretch of a ledger that an override can affect, folded again with one ruling replaced."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from leywarden.ledger.records import Record
from leywarden_rules.commands import Rest, RestKind
from leywarden_rules.state import Event, State, fold

NEVER = 2**62


class TakenRest(NamedTuple):
    number: int
    length: RestKind
    exhaustion: int  # the levels left after it


def standing(records: Iterable[Record]) -> list[Record]:
    """The latest version of each ruling that has ever been in force, in the order of the fold."""
    latest = {record.root: record for record in records}
    return sorted((record for record in latest.values() if record.position), key=lambda record: record.position)


class Timeline:
    """No record in it may amend a ruling from before its start. Each actor's first `Part.before` is then still true."""

    def __init__(self, records: list[Record], actor: str) -> None:
        """`actor` names the only actor whose records were read, or is "" if everyone's were."""
        self._records = records
        self.actors = [actor] if actor else []
        self.rulings = standing(records)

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
