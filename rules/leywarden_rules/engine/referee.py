"""Decides a command, given a sheet, a magic state, house rules and dice."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from leywarden_rules import simulated, srd
from leywarden_rules.commands import Act, Cast, Rest
from leywarden_rules.dice import DiceCup, Face
from leywarden_rules.engine import aftermath
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.engine.forecast import could_be_lethal
from leywarden_rules.engine.procedure import hear
from leywarden_rules.formulas import FormulaError
from leywarden_rules.mechanics.explaining import joined
from leywarden_rules.ruling.case import Case, CasterSnapshot, Change, Decision
from leywarden_rules.ruling.context import Asking, Gated, Held, Refused, RulingContext
from leywarden_rules.text import Words, english, say
from leywarden_rules.views import Button, Card, Concealment, Dice, Field, Outcome, Plan, Row

_WITHDRAW = Button("amend", "withdraw", say("Withdraw"))


def decide(case: Case, face: Face, kept: Mapping[str, Dice] = {}) -> Decision:
    """`kept` holds the dice of an earlier version of this ruling; `face` rolls any others."""
    return decide_with(case, DiceCup(face, kept))


def decide_with(case: Case, cup: DiceCup) -> Decision:
    context = RulingContext(case, cup)
    decision = _conclude(context, cup)
    context.close()
    return decision


def _conclude(context: RulingContext, cup: DiceCup) -> Decision:
    case = context.case
    outcome: Outcome
    try:
        if _must_hold(case):
            context.holds += (say("It could kill the caster or drop them to 0 hit points."),)
        hear(context)
        outcome = context.outcome or (case.tweaks.outcome or "success" if context.checked else "done")
    except Asking:
        outcome = "asking"
    except Held:
        lines = (*context.holds, *_request(context), *context.hints)
        rows = [Row(say("Waiting for the GM."), tone="instruction"), *map(Row, lines)]
        return _unplayed(context, "held", rows, (_WITHDRAW,))
    except (Refused, FormulaError) as error:
        if isinstance(error, FormulaError):
            context.refusals.append(say("A house rule failed: {cause}.", cause=str(error)))
        refused = _unplayed(context, "refused", [Row(text, tone="bad") for text in context.refusals], context.remedies)
        return replace(refused, waivable=isinstance(error, Gated))

    changes = []
    for draft in context.drafts.values():
        change = _change(draft)
        if change.actor == case.actor or change.events or change.deltas != simulated.NO_DELTAS:
            changes.append(change)
    for reason in context.refusals:
        context.rows.append(Row(say("Let through: {reason}", reason=reason), gm=True))
    plan = _plan(context) if outcome == "success" else None
    if context.spell:
        context.reported.setdefault("level", context.plan.get("level", context.spell.level))
    if context.named:
        context.reported["outcomes"] = tuple(map(english, context.named))
    worth_a_card = context.rows or context.question or isinstance(case.command, (Cast, Act, Rest))
    return Decision(
        outcome=outcome,
        changes=tuple(changes),
        card=_card(context, outcome, context.rows, context.buttons) if worth_a_card and not context.free else None,
        plan=plan,
        dice=cup.rolled,
        cost=context.cost,
        checked=context.checked,
        reported=context.reported,
        fields=(*context.options.fields, *context.options.facts),
        random_tables=context.random_tables,
        deciding=context.deciding,
        provisional_outcome=context.outcome if outcome == "asking" else None,
        overreach=context.overreach,
    )


def _request(context: RulingContext) -> Iterator[Words]:
    """What a GM is asked to approve: the level, the cost, and each option that was taken."""
    spell, command = context.spell, context.case.command
    given = command.options if isinstance(command, Cast | Act) else {}
    if spell and spell.level:
        yield say("Level {level}", level=context.plan.get("level", spell.level))
    if context.cost is not None:
        yield say("Cost in {unit}: {cost}", unit=context.unit, cost=context.cost)
    for field in context.options.fields:
        if field.value and field.key in given and not (spell and field.key == "level"):
            yield _option(field)


def _option(field: Field) -> Words:
    value, labels = field.value, {choice.value: choice.label for choice in field.choices}
    if value is True:
        return labels.get("yes", field.label)
    chosen = value if isinstance(value, tuple) else (str(value),)
    return say("{option}: {value}", option=field.label, value=joined(labels.get(each, each) for each in chosen))


def _must_hold(case: Case) -> bool:
    command, snapshot = case.command, case.snapshot
    if not (case.rules.holds_lethal and snapshot and isinstance(command, Cast | Act)) or case.tweaks.approved:
        return False
    edition = snapshot.sheet.edition
    spell = (command.caster_class, srd.complete(command.spell, edition).id) if isinstance(command, Cast) else ()
    settings = case.rules.settings(case.rules.system_named(snapshot.state.system), snapshot.sheet, case.actor, *spell)
    return bool(settings.hold_lethal) and could_be_lethal(case)


def _change(r: EngineDraft) -> Change:
    aftermath.conclude(r)
    deltas = r.body.deltas_since(r.sheet)
    if r.context.regained > 0 and r.actor == r.context.case.actor:
        deltas = replace(deltas, hp=deltas.hp + r.context.regained)
    return Change(r.actor, CasterSnapshot(r.sheet, r.before), tuple(r.events), r.state, deltas)


def _plan(context: RulingContext) -> Plan | None:
    spell, command = context.spell, context.case.command
    if spell is None or context.withheld:
        return None
    item, activity = (command.item, command.activity) if isinstance(command, Cast) else ("", "")
    plan = Plan(spell.id, spell.name, spell.level, item, activity, spell.source)
    return replace(plan, **context.plan) if context.plan else plan


def _card(context: RulingContext, outcome: Outcome, rows: list[Row], buttons: tuple[Button, ...]) -> Card:
    snapshot = context.case.snapshot
    name = snapshot.sheet.name if snapshot else ""
    card = Card(context.title, name, outcome, tuple(rows), buttons, context.question, minor=context.minor)
    if context.nameless or context.seen_by is not None:
        card = replace(card, concealment=Concealment(context.seen_by, context.nameless))
    return replace(card, secret_title=True) if context.secret_title else card


def _unplayed(context: RulingContext, outcome: Outcome, rows: list[Row], buttons: tuple[Button, ...]) -> Decision:
    """A held or refused command gets a card, and changes nothing."""
    case = context.case
    changes = (
        (Change(case.actor, case.snapshot, (), case.snapshot.state, simulated.NO_DELTAS),) if case.snapshot else ()
    )
    fields = (*context.options.fields, *context.options.facts)
    card = _card(context, outcome, rows, buttons)
    return Decision(outcome, changes, card, cost=context.cost, fields=fields)
