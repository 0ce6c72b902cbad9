"""What a GM sees before a change commits."""

from collections.abc import Iterator
from itertools import islice

from leywarden.ledger.records import Record
from leywarden.protocol.replies import Difference, Later, Previewed
from leywarden.table.controls import TITLES
from leywarden.table.corrections import between
from leywarden.table.memory import seat_after
from leywarden.table.revising import Revision
from leywarden_rules import simulated
from leywarden_rules.commands import Act, Cast, Damage, Rest, Trigger
from leywarden_rules.engine import panels, referee
from leywarden_rules.engine.adjustments import BODY_LABELS
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.state import fold
from leywarden_rules.text import Words, say
from leywarden_rules.views import Card, Panel

_MOST_LATER = 200  # rulings that are tried again, per actor
_NONE = say("none")
_OUTCOMES = {
    "success": say("success"),
    "failure": say("failure"),
    "refused": say("refused"),
    "held": say("waiting for the GM"),
    "asking": say("waiting for an answer"),
    "done": say("done"),
    "undone": say("undone"),
    "denied": say("denied"),
    "withdrawn": say("withdrawn"),
}


async def preview(revision: Revision) -> Previewed:
    table, old, new = revision.table, revision.current, revision.record
    changed = []
    if old.outcome != new.outcome:
        changed.append(
            Difference(
                new.card.caster if new.card else "", say("Outcome"), _OUTCOMES[old.outcome], _OUTCOMES[new.outcome]
            )
        )
    later: dict[int, Later] = {}
    for part in new.parts:
        before, after = table.memory.seats[part.actor], seat_after(part)
        changed += differences(part.actor, before, table.rules, after, table.rules, table.memory.time)
        later |= {each.root: each for each in await _later(revision, part.actor)}
    return Previewed(
        revision.request.id,
        TITLES.get(revision.request.action, ""),
        old.number,
        revision.fields,
        new.card or Card("", "", new.outcome),
        tuple(changed),
        tuple(later.values()),
        tuple(_warnings(revision)),
    )


def differences(
    actor: str, old: CasterSnapshot, old_rules: HouseRules, new: CasterSnapshot, new_rules: HouseRules, time: int
) -> list[Difference]:
    was = _figures(old, panels.describe(actor, old, old_rules, time))
    now = _figures(new, panels.describe(actor, new, new_rules, time))
    return [
        Difference(new.sheet.name, label, was.get(key, (label, _NONE))[1], now.get(key, (label, _NONE))[1])
        for key, (label, _) in (was | now).items()
        if was.get(key) != now.get(key)
    ]


def _figures(seat: CasterSnapshot, panel: Panel | None) -> dict[str, tuple[Words, Words]]:
    sheet = seat.sheet
    figures: dict[str, tuple[Words, Words]] = {"system": (say("Magic system"), panel.title if panel else _NONE)}
    for gauge in panel.gauges if panel else ():
        number = str(gauge.value) if gauge.max is None else f"{gauge.value} / {gauge.max}"
        figures[f"gauge {gauge.key}"] = (gauge.label, gauge.text or number)
    figures |= {key: (label, str(getattr(sheet, key))) for key, label in BODY_LABELS.items()}
    figures |= {f"score {name}": (name.upper(), str(score)) for name, score in sheet.abilities.items()}
    figures |= {f"slot {s.key}": (say("Level {level} slots", level=s.level), str(s.value)) for s in sheet.slots}
    figures |= {f"gear {gear.id}": (gear.name, str(gear.quantity)) for gear in sheet.gear}
    for note in panel.entries if panel else ():
        figures[f"entry {note.key}"] = (note.label, note.detail or say("in effect"))
    return figures


async def _later(revision: Revision, actor: str) -> list[Later]:
    """Try each later cast and action on the past that the override makes."""
    table, timeline, new = revision.table, revision.timeline, revision.record
    part = new.part(actor)
    if not (part and revision.current.position):
        return []
    state = fold(timeline.state(actor, part.before, new.position), part.events)
    old = revision.current.part(actor)
    # Not the correction, which leaves out what a later rest has made good.
    deltas = between(old.deltas if old else simulated.NO_DELTAS, part.deltas)
    found: list[Later] = []
    following = ((r, p) for r in timeline.rulings if r.position > new.position and (p := r.part(actor)))
    for record, own in islice(following, _MOST_LATER):
        if isinstance(record.command, Rest) and record.command.length == "long":
            deltas = simulated.NO_DELTAS
        stands = record.card and record.outcome in ("success", "failure", "asking", "done")
        if stands and isinstance(record.command, Cast | Act | Damage | Trigger) and record.actor == actor:
            seat = CasterSnapshot(simulated.with_deltas(own.sheet, deltas), state)
            found += _tried_again(record, seat, revision, await table.rules_of(record.rules))
        state = fold(state, own.events)
    return found


def _tried_again(record: Record, seat: CasterSnapshot, revision: Revision, rules: HouseRules) -> Iterator[Later]:
    assert record.command
    assert record.card
    party = {**revision.table.memory.seats, **{p.actor: CasterSnapshot(p.sheet, p.before) for p in record.parts}}
    case = Case(
        record.command,
        record.actor,
        seat,
        party,
        rules,
        record.time,
        record.root,
        record.visibility,
        record.unsettled,
        record.tweaks,
    )
    decision = referee.decide(case, lambda _: 1, record.dice)
    if decision.outcome == "refused" and decision.card:
        why = say("It would have been refused: {reason}", reason=decision.card.rows[0].text)
        yield Later(record.root, record.card.title, why, illegal=True)
    elif (decision.outcome, decision.cost, decision.reported, _rolled(decision.card)) != (
        record.outcome,
        record.cost,
        record.facts,
        _rolled(record.card),
    ):
        yield Later(record.root, record.card.title, say("Its cost, dice or result would have differed."), illegal=False)


def _rolled(card: Card | None) -> list[tuple[int, int]]:
    return [(len(dice.faces), dice.size) for row in (card.rows if card else ()) for dice in row.dice]


def _warnings(revision: Revision) -> Iterator[Words]:
    old, new, action = revision.current, revision.record, revision.request.action
    if action == "reroll":
        yield say("The dice are rolled when you apply this.")
    if action == "reveal":
        yield say("Players will see the whole card. It cannot be hidden again.")
    if isinstance(old.command, Rest):
        yield say("This covers magic state only. Hit points, slots and uses that the rest restored stay.")
    elif old.gone and old.plan and (old.plan != new.plan or action == "reroll"):
        yield say("The spell has already gone off. Damage dealt to its targets and its effects on them stay.")
    if new.plan and not new.gone and not old.plan:
        yield say("The card gets a button that casts the spell once, already paid for.")
    for part in old.parts:
        rested = any(rest.length == "long" for rest in revision.timeline.rests(part.actor, old.position))
        if rested and part.deltas != simulated.NO_DELTAS and not isinstance(old.command, Rest):
            yield say(
                "{name} has had a long rest since, so hit points and slots stay as they are.", name=part.sheet.name
            )
