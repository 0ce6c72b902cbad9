"""The one filter between a record and those who see it. Whatever is not named `secret` may reach every player."""

from leywarden import secrecy
from leywarden.ledger.records import Record
from leywarden.protocol.replies import Control, Ruling, Update
from leywarden_rules.engine import panels
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.views import Deltas


def controls(record: Record) -> tuple[Control, ...]:
    return record.controls if record.visibility == "public" else (*record.controls, "reveal")


def ruling(record: Record, updates: tuple[Update, ...] = ()) -> Ruling:
    card = secrecy.public_card(record)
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
        secrecy.public_plan(record),
        (record.gone or "ready") if record.plan else None,
        record.amendment,
        record.unsettled,
        updates,
    )


def update(
    actor: str, previous: int, seat: CasterSnapshot, rules: HouseRules, time: int, deltas: Deltas = NO_DELTAS
) -> Update:
    whole = panels.describe(actor, seat, rules, time)
    panel = secrecy.public_panel(whole, actor, seat, rules, time)
    return Update(
        actor,
        previous,
        panel,
        secrecy.public_effects(seat.state),
        None if deltas == NO_DELTAS else deltas,
        None if panel is whole or panel == whole else whole,
    )
