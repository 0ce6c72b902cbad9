"""Makes the next version of a ruling, and works out what it does to the present."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from leywarden import secrecy
from leywarden.errors import Rejected
from leywarden.ledger.records import Correction, Part, Record, TableSnapshot
from leywarden.overrides import actions, corrections, delivery, renaming
from leywarden.overrides.actions import Action, Cancel, Keep, Redecide, Restore, Reveal
from leywarden.overrides.edits import Edit
from leywarden.overrides.lifecycle import first_position, status_of
from leywarden.overrides.timeline import NEVER, Timeline
from leywarden.protocol.requests import Amend
from leywarden_rules import simulated
from leywarden_rules.commands import Enrol, Rest
from leywarden_rules.dice import Face
from leywarden_rules.engine import referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, unhurried
from leywarden_rules.state import Begun, Counted, Joined, fold
from leywarden_rules.text import Words, say
from leywarden_rules.views import Dice, Field, Outcome

_MOST_HISTORY = 20  # lines on a card; the ledger keeps every version


class Situation(NamedTuple):
    """All that `revise` reads about a ruling and its table."""

    versions: list[Record]  # oldest first
    applied: corrections.AppliedDeltas
    timeline: Timeline
    rules: HouseRules  # those of the ruling's time, or the present ones if it was never in force
    present: TableSnapshot
    practice: bool
    stood: Decision | None = None  # the latest version's, if nothing has happened since it was made
    pace: Callable[[], None] = unhurried  # see Case.pace


class Revision(NamedTuple):
    record: Record
    fields: tuple[Field, ...]  # the action's form


def revise(request: Amend, action: Action, situation: Situation, *, face: Face, at: int) -> Revision:
    """Changes none of its arguments. `face` rolls any new dice, and `at` is the wall clock."""
    current = record = situation.versions[-1]
    fields: tuple[Field, ...] = ()
    if isinstance(current.command, Enrol) and isinstance(action.step, (Cancel, Restore)):
        _check_nothing_rests_on(current, situation)
    match action.step:
        case Redecide() as step:
            # A cast that is settled has already happened offline, so no gate can stop it.
            unsettled = replace(current, unsettled=True) if action.name == "settle" else current
            record, fields = _redecided(unsettled, request, step, situation, face)
        case Cancel(outcome):
            record = _cancelled(current, outcome)
        case Restore():
            restored = replace(situation.versions[_last_cancellation(situation) - 1], delivery=current.delivery)
            as_secret = (restored.visibility, restored.revealed) == (current.visibility, current.revealed)
            record = restored if as_secret else secrecy.revealed(restored)
        case Reveal():
            record = secrecy.revealed(current)
        case Keep():
            pass
    assert status_of(record.outcome, record.position) in (action.end or action.start), action.name
    kept = {part.actor for part in record.parts}
    dropped = (_emptied(part) for part in current.parts if part.actor not in kept)
    record = replace(
        record,
        number=situation.present.head + 1,
        id=request.id,
        at=at,
        first_at=situation.versions[0].at,
        # An actor that any version touched keeps a part, so that a search by actor finds the latest version.
        parts=tuple(_corrected(part, record, action, situation) for part in (*record.parts, *dropped)),
        card=record.card and replace(record.card, history=_history(current, request, action)),
        delivery=action.move.end if action.move else record.delivery,
        amendment=action.name,
        amended_by=request.by,
        reason=request.reason,
    )
    return Revision(record, fields)


def decided(record: Record, case: Case, decision: Decision, present: TableSnapshot) -> Record:
    """What any version of a ruling keeps of its case and decision, the first version included."""
    return replace(
        record,
        position=record.position or first_position(decision.outcome, present.head + 1),
        time=case.time,
        visibility=case.visibility,
        unsettled=case.unsettled,
        tweaks=case.tweaks,
        dice=decision.dice,
        outcome=decision.outcome,
        provisional_outcome=decision.provisional_outcome,
        parts=tuple(map(present.part, decision.changes)),
        card=decision.card,
        cover=secrecy.cover(case, decision),
        plan=decision.plan,
        cost=decision.cost,
        reported=decision.reported,
        controls=actions.controls_for(case.command, decision),
    )


def _check_nothing_rests_on(change: Record, situation: Situation) -> None:
    """What a caster spent or gained under one system means nothing under another, so it must not be folded there."""
    later = (e for part in change.parts for e in situation.timeline.events(part.actor, change.position, NEVER))
    same_table = situation.rules.system == situation.present.document.get("system", "")
    if not same_table or any(isinstance(event, (Counted, Begun, Joined)) for event in later):
        message = say(
            "Later rulings rest on this. Change the caster's system again instead: each system keeps what they had."
        )
        raise Rejected("invalid", message)


def _emptied(part: Part) -> Part:
    return replace(part, events=(), deltas=simulated.NO_DELTAS)


def _cancelled(current: Record, outcome: Outcome) -> Record:
    """The card of a ruling that was in force still shows what had happened."""
    card = current.card
    rows = card.rows if card and current.position else ()
    return replace(
        current,
        outcome=outcome,
        parts=tuple(map(_emptied, current.parts)),
        card=card and replace(card, outcome=outcome, rows=rows, buttons=(), question=None),
        cover=replace(current.cover, buttons=()) if current.cover and current.position else None,
        plan=None,
        provisional_outcome=None,
        controls=actions.controls_when_cancelled(outcome, current.position),
    )


def _last_cancellation(situation: Situation) -> int:
    """The index of the version that undid a ruling which is now undone."""
    statuses = (status_of(version.outcome, version.position) for version in situation.versions)
    return 1 + max(index for index, status in enumerate(statuses) if status != "undone")


def _redecided(current: Record, request: Amend, step: Redecide, situation: Situation, face: Face) -> Revision:
    present = situation.present
    if not current.position:  # it was never in force, so it happens now and not when it was asked for
        current = replace(current, time=present.time, rules=present.rules)
    case, old = _as_it_stands(current, situation)
    edit = Edit(request.values, tweaks=case.tweaks, dice=current.dice, old=old)
    case = replace(case, tweaks=step.edit(edit))
    if not step.shows_options:
        edit.reject_unread_values()
    if step.rolls_on_apply and request.preview:
        return Revision(current, tuple(edit.form.fields))
    decision = referee.decide(case, face, edit.dice)
    if request.action == "allow" and decision.outcome == "refused" and decision.card:
        raise Rejected("invalid", say("This cannot be let through. {reason}", reason=decision.card.rows[-1].text))
    record = decided(current, case, decision, present)
    record = replace(
        record,
        card=record.card or (current.card and replace(current.card, outcome=decision.outcome, rows=())),
        # A roll that got shorter keeps the faces of the longer one, in case a later override needs them again.
        dice=edit.dice | {p: dice for p, dice in decision.dice.items() if not _begins_with(edit.dice.get(p), dice)},
        controls=record.controls or ("undo",),
    )
    if decision.plan and request.waiting and record.delivery == delivery.CAST_LIVE.start:
        record = replace(record, delivery=delivery.CAST_LIVE.end)
    return Revision(record, (*(decision.fields if step.shows_options else ()), *edit.form.fields))


def _begins_with(kept: Dice | None, rolled: Dice) -> bool:
    return kept is not None and kept.size == rolled.size and kept.faces[: len(rolled.faces)] == rolled.faces


def _as_it_stands(record: Record, situation: Situation) -> tuple[Case, Decision]:
    """Decides the ruling again, unchanged, on its own sheet and on the magic state at its place in the fold."""
    party, timeline = dict(situation.present.casters), situation.timeline
    if record.position:
        record = replace(record, tweaks=replace(record.tweaks, approved=True))
        for actor in timeline.actors or party:
            sheet = part.sheet if (part := record.part(actor)) else party[actor].sheet
            party[actor] = CasterSnapshot(sheet, timeline.state(actor, party[actor].state, record.position))
    case = replace(record.case(party.get(record.actor), party, situation.rules), pace=situation.pace)
    if case.snapshot and (fault := case.rules.system_named(case.snapshot.state.system).fault):
        raise Rejected("invalid", fault)
    if record.spell or (case.snapshot and case.snapshot.sheet.sections):
        raise Rejected(
            "invalid", say("Its spell or part of its sheet was lost to damage. Undo it, or adjust the caster.")
        )
    old = situation.stood or referee.decide(case, lambda _: 1, record.dice)
    if old.outcome == "refused" and record.position and record.outcome != "refused":
        # An override of an earlier ruling has made this one illegal, but it keeps its outcome.
        case = replace(case, tweaks=replace(case.tweaks, allowed=True))
        old = referee.decide(case, lambda _: 1, record.dice)
    return case, old


def _corrected(part: Part, record: Record, action: Action, situation: Situation) -> Part:
    """Adds what the new version does to one actor's present state and sheet."""
    actor, timeline, versions = part.actor, situation.timeline, situation.versions
    now, position = situation.present.casters[actor], record.position or NEVER
    state = fold(timeline.state(actor, now.state, position), part.events)
    state = fold(state, timeline.events(actor, position, NEVER))
    rests, keys = timeline.rests(actor, position), renaming.present_keys(actor, versions, now.sheet)
    if isinstance(record.command, Rest) and isinstance(action.step, (Cancel, Restore)):
        deltas = simulated.NO_DELTAS  # undoing a rest covers magic state only
    elif isinstance(action.step, Restore):
        deltas = corrections.reversal(actor, versions[_last_cancellation(situation)], situation.applied, rests, keys)
    else:
        deltas = corrections.correction(
            actor, part.deltas, versions=versions, applied=situation.applied, rests=rests, keys=keys
        )
    if situation.practice:  # there is no Foundry to report how much the sheet's bounds let through
        sheet = simulated.with_effects(now.sheet, now.state, state)
        deltas = simulated.difference(sheet, simulated.with_deltas(sheet, deltas))
    correction = Correction(now.sheet, state, deltas)
    return replace(part, previous=situation.present.last[actor], before=now.state, correction=correction)


def _history(current: Record, request: Amend, action: Action) -> tuple[Words, ...]:
    lines = current.card.history if current.card else ()
    if action.name == "lapse":
        return (*lines, secrecy.LAPSED)[-_MOST_HISTORY:]
    if action.who != "gm":
        return lines
    if request.reason:
        line = say("{action} by {name}: {reason}", action=action.title, name=request.by.name, reason=request.reason)
    else:
        line = say("{action} by {name}", action=action.title, name=request.by.name)
    return (*lines, line)[-_MOST_HISTORY:]
