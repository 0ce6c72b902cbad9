"""What a GM sees before a change commits."""

from collections.abc import Iterator
from itertools import islice

from leywarden.ledger.records import Part, Record
from leywarden.overrides.actions import Action, Redecide
from leywarden.overrides.corrections import between
from leywarden.overrides.lifecycle import IN_FORCE, status_of
from leywarden.overrides.revising import Revision, Situation
from leywarden.overrides.timeline import Timeline
from leywarden.protocol.replies import Difference, Later, Previewed
from leywarden.table.table import Table
from leywarden_rules import simulated
from leywarden_rules.commands import Act, Cast, Damage, Rest, Trigger
from leywarden_rules.engine import panels, referee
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


async def preview(
    table: Table, request_id: str, *, action: Action, situation: Situation, revision: Revision
) -> Previewed:
    old, new, timeline = situation.versions[-1], revision.record, situation.timeline
    card = new.card or Card("", "", new.outcome)
    changed = []
    if old.outcome != new.outcome:
        changed.append(Difference(card.caster, say("Outcome"), _OUTCOMES[old.outcome], _OUTCOMES[new.outcome]))
    later: dict[int, Later] = {}
    for part in new.parts:
        before, after = situation.present.casters[part.actor], part.after
        had, has = (panels.describe(part.actor, each, table.rules, table.memory.time) for each in (before, after))
        changed += differences(before, had, after, has)
        if old.position:
            later |= {each.root: each for each in await _later(table, timeline, old, part)}
    return Previewed(
        id=request_id,
        title=action.title,
        revision=old.number,
        fields=revision.fields,
        card=card,
        differences=tuple(changed),
        later=tuple(later.values()),
        warnings=tuple(_warnings(action, timeline, old, new)),
    )


def differences(old: CasterSnapshot, had: Panel | None, new: CasterSnapshot, has: Panel | None) -> list[Difference]:
    was, now = _figures(old, had), _figures(new, has)
    return [
        Difference(new.sheet.name, label, was.get(key, (label, _NONE))[1], now.get(key, (label, _NONE))[1])
        for key, (label, _) in (was | now).items()
        if was.get(key) != now.get(key)
    ]


def _figures(caster: CasterSnapshot, panel: Panel | None) -> dict[str, tuple[Words, Words]]:
    sheet = caster.sheet
    figures: dict[str, tuple[Words, Words]] = {"system": (say("Magic system"), panel.title if panel else _NONE)}
    for gauge in panel.gauges if panel else ():
        number = str(gauge.value) if gauge.max is None else f"{gauge.value} / {gauge.max}"
        figures[f"gauge {gauge.key}"] = (gauge.label, gauge.text or number)
    figures |= {key: (label, str(getattr(sheet, key))) for key, label in simulated.BODY_LABELS.items()}
    figures |= {f"score {name}": (name.upper(), str(score)) for name, score in sheet.abilities.items()}
    figures |= {f"slot {s.key}": (say("Level {level} slots", level=s.level), str(s.value)) for s in sheet.slots}
    figures |= {f"gear {gear.id}": (gear.name, str(gear.quantity)) for gear in sheet.gear}
    figures |= {f"uses {uses.key}": (uses.name, str(uses.value)) for uses in sheet.uses}
    figures["death saves"] = (say("Failed death saves"), str(sheet.death_failures))
    figures["concentration"] = (say("Concentrating"), say("yes") if "concentrating" in sheet.conditions else say("no"))
    for note in panel.entries if panel else ():
        figures[f"entry {note.key}"] = (note.label, note.detail or say("in effect"))
    return figures


async def _later(table: Table, timeline: Timeline, current: Record, part: Part) -> list[Later]:
    """Tries each of an actor's later casts and actions on the past that the override makes."""
    actor, position = part.actor, current.position
    state = fold(timeline.state(actor, part.before, position), part.events)
    old = current.part(actor)
    # The part's correction would not do here, since it leaves out what a later rest has restored.
    deltas = between(old.deltas if old else simulated.NO_DELTAS, part.deltas)
    found: list[Later] = []
    following = ((r, p) for r in timeline.rulings if r.position > position and (p := r.part(actor)))
    for record, own in islice(following, _MOST_LATER):
        if isinstance(record.command, Rest) and record.command.length == "long":
            deltas = simulated.NO_DELTAS
        stands = record.card and status_of(record.outcome, record.position) in IN_FORCE
        if stands and isinstance(record.command, Cast | Act | Damage | Trigger) and record.actor == actor:
            caster = CasterSnapshot(simulated.with_deltas(own.sheet, deltas), state)
            party = table.memory.casters | {p.actor: CasterSnapshot(p.sheet, p.before) for p in record.parts}
            found += _tried_again(record, record.case(caster, party, await table.rules_of(record.rules)))
        state = fold(state, own.events)
    return found


def _tried_again(record: Record, case: Case) -> Iterator[Later]:
    assert record.card
    decision = referee.decide(case, lambda _: 1, record.dice)
    was = record.outcome, record.cost, record.reported, _rolled(record.card)
    if decision.outcome == "refused" and decision.card:
        why = say("It would have been refused: {reason}", reason=decision.card.rows[0].text)
        yield Later(record.root, record.card.title, why, illegal=True)
    elif (decision.outcome, decision.cost, decision.reported, _rolled(decision.card)) != was:
        yield Later(record.root, record.card.title, say("Its cost, dice or result would have differed."), illegal=False)


def _rolled(card: Card | None) -> list[tuple[int, int]]:
    return [(len(dice.faces), dice.size) for row in (card.rows if card else ()) for dice in row.dice]


def _warnings(action: Action, timeline: Timeline, old: Record, new: Record) -> Iterator[Words]:
    rerolled = isinstance(action.step, Redecide) and action.step.rolls_on_apply
    if action.warning:
        yield action.warning
    if isinstance(old.command, Rest):
        yield say("This covers magic state only. Hit points, slots and uses that the rest restored stay.")
    elif old.delivery != "ready" and old.plan and (old.plan != new.plan or rerolled):
        yield say("The spell has already gone off. Damage dealt to its targets and its effects on them stay.")
    if new.plan and new.delivery == "ready" and not old.plan:
        yield say("The card gets a button that casts the spell once, already paid for.")
    for part in new.parts:
        yield from _beyond_the_sheet(part, old, new)
    for part in old.parts:
        rested = any(rest.length == "long" for rest in timeline.rests(part.actor, old.position))
        if rested and part.deltas != simulated.NO_DELTAS and not isinstance(old.command, Rest):
            yield say(
                "{name} has had a long rest since, so hit points and slots stay as they are.", name=part.sheet.name
            )


def _beyond_the_sheet(part: Part, old: Record, new: Record) -> Iterator[Words]:
    """What the differences cannot show, and what Foundry cannot take back."""
    sent, name = part.sent, part.sheet.name
    unbegun = old.plan.spell if old.plan and not old.plan.concentration and old.delivery != "ready" else None
    if unbegun and sent.concentration.get(unbegun, 0) > 0 and new.plan:
        yield say("The spell went off without concentration. If it should run on, set that on {name}.", name=name)
    if any(change > 0 and spell != unbegun for spell, change in sent.concentration.items()):
        yield say(
            "{name} concentrates again, unless on something else by now. What dnd5e removed with the spell does not "
            "return: apply its effects again from its card.",
            name=name,
        )
    if any(change < 0 for change in sent.concentration.values()):
        yield say("When concentration ends, dnd5e removes the spell's effects from its targets for good.")
    if sent.hp < 0 < sent.death_failures:
        yield say("Successful death saves that healing wiped out do not return.")
    for feet, amount in sent.nearby_hp.items():
        if amount > 0:
            yield say("Creatures that are now within {feet} feet regain {hp} hit point(s).", feet=feet, hp=amount)
        else:
            yield say(
                "Those who were healed nearby lose up to {hp} hit point(s) again. If one's healing has a card of its "
                "own, undo it there.",
                hp=-amount,
            )
