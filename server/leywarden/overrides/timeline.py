"""The stretch of a ledger that an override can affect, folded again with one ruling replaced."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from leywarden.ledger.records import Record
from leywarden_rules.commands import Rest, RestKind
from leywarden_rules.state import Event, State, fold

NEVER = 2**62


class TakenRest(NamedTuple):
    number: int
    length: RestKind
    exhaustion: int  # the levels left after it
    spent_hit_dice: int  # those that it did not give back


class Step(NamedTuple):
    """What one ruling did to one actor."""

    position: int
    number: int  # of the ruling's latest version
    events: tuple[Event, ...]
    own: bool  # the command was this actor's


def standing(records: Iterable[Record]) -> list[Record]:
    """The latest version of each ruling that has ever been in force, in the order of the fold."""
    latest = {record.root: record for record in records}
    return sorted((record for record in latest.values() if record.position), key=lambda record: record.position)


class Timeline:
    """No record in it may amend a ruling from before its start. Each actor's first `Part.before` is then still true.

    It keeps no sheets or cards, so its size follows the number of events.
    """

    def __init__(self, records: Iterable[Record], actor: str) -> None:
        """`actor` names the only actor whose records are read, or is "" if everyone's are."""
        self.actors = [actor] if actor else []
        self.size = 0
        self._first: dict[str, tuple[int, State]] = {}  # by actor, its first record and the state before that
        self._steps: dict[str, dict[int, Step]] = defaultdict(dict)  # by actor and root
        self._rests: dict[str, list[TakenRest]] = defaultdict(list)
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        """Records may come in any order. A later version has a part for every actor that an earlier one had."""
        for part in record.parts:
            self.size += 1
            if record.number < self._first.get(part.actor, (NEVER,))[0]:
                self._first[part.actor] = (record.number, part.before)
            steps = self._steps[part.actor]
            if record.position and not (record.root in steps and steps[record.root].number > record.number):
                steps[record.root] = Step(record.position, record.number, part.events, part.actor == record.actor)
        if isinstance(record.command, Rest) and record.root == record.number:
            sheet = record.parts[0].sheet
            rest = TakenRest(
                record.number, record.command.length, sheet.exhaustion, sheet.max_hit_dice - sheet.hit_dice
            )
            self._rests[record.actor].append(rest)

    def state(self, actor: str, live: State, before: int) -> State:
        """The actor's state just before a position."""
        return fold(self._first[actor][1], self.events(actor, 0, before)) if actor in self._first else live

    def steps(self, actor: str, after: int, before: int = NEVER) -> list[Step]:
        """In the order of the fold."""
        return sorted([step for step in self._steps.get(actor, {}).values() if after < step.position < before])

    def events(self, actor: str, after: int, before: int) -> list[Event]:
        return [event for step in self.steps(actor, after, before) for event in step.events]

    def rests(self, actor: str, after: int) -> list[TakenRest]:
        """Undone rests count too, since the sheet keeps what a rest restored."""
        return sorted([rest for rest in self._rests[actor] if rest.number > after]) if actor in self._rests else []
