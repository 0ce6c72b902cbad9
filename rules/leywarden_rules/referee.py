"""Decide a case: command, sheet, state, house rules and dice in; a decision out."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from leywarden_rules import simulated, srd
from leywarden_rules.case import Case, Change, Cover, Decision, Seat
from leywarden_rules.commands import Act, Cast, Rest
from leywarden_rules.dice import DiceCup, Face
from leywarden_rules.draft import DEATH, Asking, Draft, Hearing, Held, Refused
from leywarden_rules.forecast import could_be_lethal
from leywarden_rules.formulas import FormulaError
from leywarden_rules.procedure import hear
from leywarden_rules.state import without_veiled
from leywarden_rules.system import system_of
from leywarden_rules.text import say
from leywarden_rules.views import Button, Card, Dice, Outcome, Plan, Row

_WITHDRAW = Button("amend", "withdraw", say("Withdraw"))


def decide(case: Case, face: Face, kept: Mapping[str, Dice] = {}) -> Decision:
    """`kept` holds the dice of an earlier version of this ruling; `face` rolls any others."""
    decision = _decide(case, face, kept)
    return _covered(case, decision) if case.seat and case.seat.state.veiled else decision


def _covered(case: Case, decision: Decision) -> Decision:
    """Players get the rows of the same command on the counters that they see, as far as its result is the same."""
    assert case.seat
    if decision.card is None:
        return decision
    seeming = _decide(replace(case, seat=Seat(case.seat.sheet, without_veiled(case.seat.state))), _one, decision.dice)
    true, shown = _open_part(decision), _open_part(seeming)
    if shown == true:
        return decision
    if _result(seeming) != _result(decision):
        shown = Cover(tuple(row for row in true.rows if row in shown.rows), true.buttons)
    return replace(decision, cover=shown)


def _one(_size: int) -> int:
    return 1


def _open_part(decision: Decision) -> Cover:
    card = decision.card
    return Cover(tuple(row for row in card.rows if not row.gm), card.buttons) if card else Cover()


def _result(decision: Decision) -> object:
    return decision.outcome, decision.dice, decision.plan, [change.deltas for change in decision.changes]


def _decide(case: Case, face: Face, kept: Mapping[str, Dice]) -> Decision:
    cup = DiceCup(face, kept)
    hearing = Hearing(case, cup)
    decision = _conclude(hearing, cup)
    hearing.adjourn()
    return decision


def _conclude(hearing: Hearing, cup: DiceCup) -> Decision:
    case = hearing.case
    outcome: Outcome
    try:
        if _must_hold(case):
            hearing.holds.append(say("It could kill the caster or drop them to 0 hit points."))
        hear(hearing)
        outcome = hearing.outcome or (case.tweaks.outcome or "success" if hearing.checked else "done")
    except Asking:
        outcome = "asking"
    except Held:
        rows = [Row(say("Waiting for the GM."), tone="instruction"), *map(Row, hearing.holds + hearing.hints)]
        return _unplayed(hearing, "held", rows, [_WITHDRAW])
    except (Refused, FormulaError) as error:
        if isinstance(error, FormulaError):
            hearing.refusals.append(say("A house rule failed: {cause}.", cause=str(error)))
        return _unplayed(hearing, "refused", [Row(text, tone="bad") for text in hearing.refusals], hearing.remedies)

    changes = [_change(draft) for draft in hearing.drafts.values()]
    hearing.rows.extend(Row(say("Let through: {reason}", reason=reason), gm=True) for reason in hearing.refusals)
    plan = _plan(hearing) if outcome == "success" else None
    if hearing.spell:
        hearing.facts.setdefault("level", hearing.plan.get("level", hearing.spell.level))
    worth_a_card = hearing.rows or hearing.question or isinstance(case.command, Cast | Act | Rest)
    return Decision(
        outcome,
        tuple(c for c in changes if c.actor == case.actor or c.events or c.deltas != simulated.NO_DELTAS),
        _card(hearing, outcome, hearing.rows, hearing.buttons) if worth_a_card and not hearing.free else None,
        plan,
        cup.rolled,
        hearing.cost,
        hearing.checked,
        hearing.facts,
        (*hearing.options.fields, *hearing.options.facts),
        tuple(hearing.tables),
        hearing.deciding,
        hearing.outcome if outcome == "asking" else None,
        hearing.overreach,
    )


def _must_hold(case: Case) -> bool:
    command, seat = case.command, case.seat
    if not (case.rules.holds_lethal and seat and isinstance(command, Cast | Act)) or case.tweaks.approved:
        return False
    edition = seat.sheet.edition
    spell = (command.caster_class, srd.complete(command.spell, edition).id) if isinstance(command, Cast) else ()
    settings = case.rules.settings(system_of(seat.state.system), seat.sheet, case.actor, *spell)
    return bool(settings.hold_lethal) and could_be_lethal(case)


def _change(r: Draft[Any]) -> Change:
    sheet = r.body.sheet
    if (drained := r.drained) is not r.sheet:
        sheet = simulated.with_deltas(drained, simulated.difference(r.sheet, sheet))
    if sheet is not r.sheet:
        if r.sheet.max_hp and not sheet.max_hp:
            r.die(say("Their maximum hit points fell to 0."))
        elif r.body.spent and sheet.exhaustion > r.sheet.exhaustion:
            r.die(say("Six levels of exhaustion."))
        elif r.sheet.hp and not sheet.hp and not r.entry(DEATH):
            r.note(say("{name} falls to 0 hit points.", name=sheet.name), tone="bad")
    deltas = simulated.difference(r.sheet, r.body.sheet)
    if r.hearing.regained > 0 and r.actor == r.hearing.case.actor:
        deltas = replace(deltas, hp=deltas.hp + r.hearing.regained)
    return Change(r.actor, Seat(r.sheet, r.before), tuple(r.events), r.state, deltas)


def _plan(hearing: Hearing) -> Plan | None:
    spell, command = hearing.spell, hearing.case.command
    if spell is None or hearing.withheld:
        return None
    item, activity = (command.item, command.activity) if isinstance(command, Cast) else ("", "")
    plan = Plan(spell.id, spell.name, spell.level, item, activity, spell.source)
    return replace(plan, **hearing.plan) if hearing.plan else plan


def _card(hearing: Hearing, outcome: Outcome, rows: list[Row], buttons: list[Button]) -> Card:
    seat = hearing.case.seat
    name = seat.sheet.name if seat else ""
    return Card(hearing.title, name, outcome, tuple(rows), tuple(buttons), hearing.question, minor=hearing.minor)


def _unplayed(hearing: Hearing, outcome: Outcome, rows: list[Row], buttons: list[Button]) -> Decision:
    case = hearing.case
    changes = (Change(case.actor, case.seat, (), case.seat.state, simulated.NO_DELTAS),) if case.seat else ()
    fields = (*hearing.options.fields, *hearing.options.facts)
    card = _card(hearing, outcome, rows, buttons)
    return Decision(outcome, changes, card, None, {}, hearing.cost, False, {}, fields, ())
