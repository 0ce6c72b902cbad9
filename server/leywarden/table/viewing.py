"""The one filter between a record and those who see it. Whatever is not named `secret` may reach every player."""

from msgspec.structs import replace

from leywarden.ledger.records import Record
from leywarden.protocol.replies import Control, Ruling, Update
from leywarden_rules.engine import panels
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.text import say
from leywarden_rules.views import Card, Deltas, Plan

# Their rows are reasons, given before any die is rolled.
_UNROLLED = ("refused", "held")


def public_card(record: Record) -> Card | None:
    """The same object where players may see all of it."""
    card = record.card
    if card is None:
        return None
    if cover := record.cover:
        card = replace(card, rows=cover.rows, buttons=cover.buttons, veiled=True)
    rows = tuple([row for row in card.rows if not row.gm])
    if record.visibility == "public":
        return card if len(rows) == len(card.rows) else replace(card, rows=rows, veiled=True)
    # That the GM is being asked, or how and why they overrode it, would betray the roll.
    for_gm = card.question is not None and card.question.who == "gm"
    return replace(
        card,
        outcome=(record.leaning or "done") if for_gm else card.outcome,
        rows=rows if card.outcome in _UNROLLED else (),
        buttons=tuple(button for button in card.buttons if button.who == "owner"),
        question=None if for_gm else card.question,
        history=(say("Overridden by the GM."),) if card.history else (),
        veiled=True,
    )


def _public_plan(record: Record) -> Plan | None:
    plan = record.plan
    if plan and plan.attack_roll and record.visibility != "public":
        return replace(plan, attack="skip", attack_roll=None)
    return plan


def controls(record: Record) -> tuple[Control, ...]:
    return record.controls if record.visibility == "public" else (*record.controls, "reveal")


def ruling(record: Record, updates: tuple[Update, ...] = ()) -> Ruling:
    card = public_card(record)
    return Ruling(
        record.number,
        record.root,
        record.key,
        record.kind,
        record.actor,
        record.by,
        record.at,
        card.outcome if card else record.outcome,
        record.visibility,
        card,
        None if card is record.card else record.card,
        controls(record),
        _public_plan(record),
        (record.gone or "ready") if record.plan else None,
        record.amendment,
        record.unsettled,
        updates,
    )


def update(
    actor: str, previous: int, seat: CasterSnapshot, rules: HouseRules, time: int, deltas: Deltas = NO_DELTAS
) -> Update:
    whole = panel = panels.describe(actor, seat, rules, time)
    if (visible := panels.as_players_see(seat.state)) is not seat.state:
        panel = panels.describe(actor, CasterSnapshot(seat.sheet, visible), rules, time)
    return Update(
        actor,
        previous,
        panel,
        panels.effects(seat.state),
        None if deltas == NO_DELTAS else deltas,
        None if panel is whole or panel == whole else whole,
    )
