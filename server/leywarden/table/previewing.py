"""What a GM sees before a change commits."""

from collections import ChainMap
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Part, Record
from leywarden.overrides.actions import Action, Redecide
from leywarden.overrides.corrections import between
from leywarden.overrides.lifecycle import IN_FORCE, status_of
from leywarden.overrides.revising import Revision, Situation
from leywarden.overrides.timeline import Timeline
from leywarden.protocol.replies import Difference, Later, Previewed
from leywarden.table.table import Table
from leywarden.table.worker import pace
from leywarden_rules import simulated
from leywarden_rules.commands import Act, Cast, Damage, Rest, Trigger
from leywarden_rules.engine import panels, referee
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


async def preview(
    table: Table, request_id: str, *, action: Action, situation: Situation, revision: Revision
) -> Previewed:
    return await table.worker.aside(
        lambda: table.ledger.read_here(_preview, table, request_id, action, situation, revision)
    )


def _preview(
    db: Handle, table: Table, request_id: str, action: Action, situation: Situation, revision: Revision
) -> Previewed:
    rules_of = lru_cache(maxsize=2)(partial(table.read_rules, db))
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
            later |= {each.root: each for each in _later(db, table, situation, part, rules_of)}
    shown = Previewed(
        id="",
        title=action.title,
        revision=old.number,
        fields=revision.fields,
        card=card,
        differences=tuple(changed),
        later=tuple(later.values()),
        warnings=tuple(_warnings(action, timeline, old, new)),
    )
    done = new.plan, new.delivery, [part.sent for part in new.parts]
    seal = blake2b(msgspec.json.encode((shown, done), order="deterministic"), digest_size=16).hexdigest()
    faces = {size: list(fallen) for size, fallen in table.previewed.get(old.number, {}).items()}
    return replace(shown, id=request_id, seal=seal, faces=faces)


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


def _later(
    db: Handle, table: Table, situation: Situation, part: Part, rules_of: Callable[[int], HouseRules]
) -> list[Later]:
    """Tries each of an actor's later casts and actions on the past that the override makes."""
    current, timeline = situation.versions[-1], situation.timeline
    actor, position = part.actor, current.position
    state = fold(timeline.state(actor, part.before, position), part.events)
    old = current.part(actor)
    # The part's correction would not do here, since it leaves out what a later rest has restored.
    deltas = between(old.deltas if old else simulated.NO_DELTAS, part.deltas)
    found: list[Later] = []
    for step in timeline.steps(actor, position)[:_MOST_LATER]:
        pace()
        record = queries.by_number(db, table.info.key, step.number) if step.own else None
        if record and (own := record.part(actor)):
            if isinstance(record.command, Rest) and record.command.length == "long":
                deltas = simulated.NO_DELTAS
            stands = record.card and status_of(record.outcome, record.position) in IN_FORCE
            if stands and isinstance(record.command, Cast | Act | Damage | Trigger):
                caster = CasterSnapshot(simulated.with_deltas(own.sheet, deltas), state)
                then = {each.actor: CasterSnapshot(each.sheet, each.before) for each in record.parts}
                case = record.case(caster, ChainMap(then, table.memory.casters), rules_of(record.rules))
                found += _tried_again(record, replace(case, pace=pace))
        state = fold(state, step.events)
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
