"""The next version of a ruling: what it says, and what that does to the present."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from leywarden import secrecy
from leywarden.errors import Rejected
from leywarden.ledger.records import Correction, Part, Record
from leywarden.protocol.replies import Control
from leywarden.protocol.requests import Amend
from leywarden.table import controls
from leywarden.table.corrections import correction
from leywarden.table.table import Table, now
from leywarden.table.timeline import NEVER, Timeline
from leywarden_rules import simulated
from leywarden_rules.commands import Rest
from leywarden_rules.dice import Face
from leywarden_rules.engine import referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, Tweaks
from leywarden_rules.state import fold
from leywarden_rules.systems import system_of
from leywarden_rules.text import Words, say
from leywarden_rules.views import Card, Deltas, Dice, Field, Outcome

_MOST_HISTORY = 20  # lines on a card; the ledger keeps every version


class Revision:
    """One amendment of one ruling. `record` is the version that it would add."""

    def __init__(
        self,
        table: Table,
        request: Amend,
        versions: Sequence[Record],
        timeline: Timeline,
        applied: Mapping[tuple[int, str], Deltas],
        rules: HouseRules,
    ) -> None:
        self.table = table
        self.request = request
        self.versions = versions
        self.current = versions[-1]
        self.timeline = timeline
        self.fields: tuple[Field, ...] = ()
        self._applied = applied
        self._rules = rules
        self._number = table.memory.head + 1
        self.record = self._signed(self._corrected(self._next_version()))

    def _next_version(self) -> Record:
        current = self.current
        match self.request.action:
            case "undo":
                return self._emptied("undone", "redo")
            case "deny":
                return self._emptied("denied", "approve")
            case "withdraw":
                return self._emptied("withdrawn", "approve")
            case "abort" if current.gone == "live":
                return replace(self._emptied("withdrawn", "redo"), gone=None)
            case "abort" | "missed":
                return replace(current, gone=None)
            case "claim":
                return replace(current, gone="claimed")
            case "settle" if current.position:
                return replace(current, gone="live")
            case "redo":
                undone = next(v for v in reversed(self.versions) if v.outcome not in ("undone", "withdrawn"))
                restored = replace(undone, gone=current.gone)
                return secrecy.revealed(restored) if current.visibility != undone.visibility else restored
            case "reveal":
                return secrecy.revealed(current)
        return self._decided_again()

    def _emptied(self, outcome: Outcome, way_back: Control) -> Record:
        current = self.current
        card = current.card
        return replace(
            current,
            outcome=outcome,
            parts=tuple(replace(part, events=(), deltas=simulated.NO_DELTAS) for part in current.parts),
            card=card
            and replace(card, outcome=outcome, buttons=(), question=None, rows=card.rows * bool(current.position)),
            cover=replace(current.cover, buttons=()) if current.cover and current.position else None,
            plan=None,
            provisional_outcome=None,
            controls=(way_back,),
        )

    def _decided_again(self) -> Record:
        current, request, table = self.current, self.request, self.table
        if request.action == "settle":
            current = replace(current, unsettled=True, gone="live")
        if not current.position:  # never played, so it happens now, and not back when it was asked for
            current = replace(current, time=table.memory.time, rules=table.memory.rules)
        tweaks, old = self._as_it_stands(current)
        edit = controls.edit(request.action, request.values, tweaks, current.dice, old)
        # A reroll's dice are rolled on Apply, so no GM can fish for a result.
        if request.action == "reroll" and request.preview:
            self.fields = edit.fields
            return current
        face = table.face if request.action == "reroll" else self._previewed_faces()
        decision = referee.decide(self._case(current, edit.tweaks), face, edit.dice)
        self.fields = (*(decision.fields if request.action in ("fact", "approve") else ()), *edit.fields)
        assert current.command
        played = current.position or (0 if decision.outcome in ("held", "refused") else self._number)
        # A shorter roll must not forget the faces of a longer one.
        dice = edit.dice | {p: d for p, d in decision.dice.items() if not _starts(edit.dice.get(p), d)}
        return replace(
            current,
            position=played,
            outcome=decision.outcome,
            parts=tuple(map(table.part, decision.changes)),
            card=decision.card or (current.card and replace(current.card, outcome=decision.outcome, rows=())),
            plan=decision.plan,
            dice=dice,
            facts=decision.reported,
            cost=decision.cost,
            controls=controls.controls_for(current.command, decision) or ("undo",),
            provisional_outcome=decision.provisional_outcome,
            cover=secrecy.cover(self._case(current, edit.tweaks), decision),
            tweaks=edit.tweaks,
            gone=current.gone or ("live" if decision.plan and request.waiting else None),
        )

    def _as_it_stands(self, record: Record) -> tuple[Tweaks, Decision]:
        """Decided again unchanged. One that an override of an earlier ruling made illegal still keeps its outcome."""
        tweaks = replace(record.tweaks, approved=True) if record.position else record.tweaks
        case = self._case(record, tweaks)
        if case.snapshot and (fault := system_of(case.snapshot.state.system).fault):
            raise Rejected("invalid", fault)
        old = referee.decide(case, lambda _: 1, record.dice)
        if old.outcome == "refused" and record.position and record.outcome != "refused":
            tweaks = replace(tweaks, allowed=True)
            old = referee.decide(replace(case, tweaks=tweaks), lambda _: 1, record.dice)
        return tweaks, old

    def _previewed_faces(self) -> Face:
        """New dice fall the same in each preview of this version and when it is applied."""
        table, number = self.table, self.current.number
        fallen = table.previewed.setdefault(number, {}) if self.request.preview else table.previewed.get(number, {})
        used: Counter[int] = Counter()

        def face(size: int) -> int:
            faces = fallen.setdefault(size, [])
            if used[size] == len(faces):
                faces.append(table.face(size))
            used[size] += 1
            return faces[used[size] - 1]

        return face

    def _case(self, record: Record, tweaks: Tweaks) -> Case:
        assert record.command
        party = dict(self.table.memory.seats)
        if record.position:
            for actor in self.timeline.actors or party:
                part = record.part(actor)
                state = self.timeline.state(actor, party[actor].state, record.position)
                party[actor] = CasterSnapshot(part.sheet if part else party[actor].sheet, state)
        seat = party.get(record.actor)
        return Case(
            record.command,
            record.actor,
            seat,
            party,
            self._rules,
            record.time,
            record.root,
            record.visibility,
            record.unsettled,
            tweaks,
        )

    def _corrected(self, record: Record) -> Record:
        """Every actor that any version touched keeps a part, so that the fold finds this version for all of them."""
        dropped = (part for part in self.current.parts if not record.part(part.actor))
        parts = [*record.parts, *(replace(part, events=(), deltas=simulated.NO_DELTAS) for part in dropped)]
        return replace(record, parts=tuple(self._corrected_part(record, part) for part in parts))

    def _corrected_part(self, record: Record, part: Part) -> Part:
        actor, timeline, memory = part.actor, self.timeline, self.table.memory
        live = memory.seats[actor]
        position = record.position or NEVER
        state = fold(timeline.state(actor, live.state, position), part.events)
        state = fold(state, timeline.events(actor, position, NEVER))
        deltas = simulated.NO_DELTAS
        # Undoing a rest covers magic state only.
        if not (isinstance(record.command, Rest) and self.request.action in ("undo", "redo")):
            ruled = None if self.request.action == "redo" else part.deltas
            deltas = correction(actor, self.versions, self._applied, timeline.rests(actor, position), ruled)
        if self.table.info.practice:  # no Foundry will report what the bounds let through
            sheet = simulated.with_effects(live.sheet, live.state, state)
            deltas = simulated.difference(sheet, simulated.with_deltas(sheet, deltas))
        fixed = Correction(live.sheet, state, deltas)
        return replace(part, previous=memory.last[actor], before=live.state, correction=fixed)

    def _signed(self, record: Record) -> Record:
        request, card = self.request, record.card
        if card:
            card = replace(card, history=_history(self.current.card, request))
        return replace(
            record,
            number=self._number,
            id=request.id,
            at=now(),
            card=card,
            amendment=request.action,
            amended_by=request.by,
            reason=request.reason,
        )


def _starts(kept: Dice | None, rolled: Dice) -> bool:
    return kept is not None and kept.size == rolled.size and kept.faces[: len(rolled.faces)] == rolled.faces


def _history(card: Card | None, request: Amend) -> tuple[Words, ...]:
    lines = card.history if card else ()
    title = controls.TITLES.get(request.action)
    if title is None or request.action == "answer":
        return lines
    if request.reason:
        line = say("{action} by {name}: {reason}", action=title, name=request.by.name, reason=request.reason)
    else:
        line = say("{action} by {name}", action=title, name=request.by.name)
    return (*lines, line)[-_MOST_HISTORY:]
