"""River & Rain: spell slots are a caster's hit points, and running out of them hurts."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.slots import SlotExchange
from leywarden_rules.state import Entry
from leywarden_rules.system import Action, System
from leywarden_rules.systems.river_and_rain import (
    casting,
    damage,
    exhaustion,
    hit_points,
    pacts,
    panel,
    presence,
    recovery,
    slots,
    sources,
)
from leywarden_rules.systems.river_and_rain.guide import explain
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say


def _after_command(r: Draft[Rules]) -> None:
    pacts.end_with_death(r)
    exhaustion.follow_slots(r)
    recovery.remember(r)


def _dismiss(r: Draft[Rules], entry: Entry) -> None:
    if entry.kind == slots.PACT:
        pacts.end(r, entry)
    elif entry.kind == exhaustion.SYMPTOM:
        exhaustion.lift_symptom(r)
    else:
        r.end(entry)


SYSTEM: System[Rules] = System(
    "river-and-rain",
    "River & Rain",
    say("Spell slots stand in for hit points, so every spell spends the caster's defence."),
    Rules,
    cast=casting.cast,
    actions=(
        Action("meditate", say("Meditate at a Place of Power"), sources.meditate, lambda r: r.sheet.slots),
        Action(
            "sacrifice",
            say("Offer a ritual or sacrifice"),
            sources.sacrifice,
            lambda r: r.sheet.slots and sources.may_be_divine(r),
        ),
        Action("consume", say("Consume a creature"), sources.consume, lambda r: r.sheet.slots),
        Action(
            "use-item",
            say("Use an esoteric item"),
            sources.use_item,
            lambda r: r.sheet.slots and any(map(sources.is_consumable, r.sheet.gear)),
        ),
        Action("pact", say("Ask for a pact"), pacts.propose),
        Action("bind-pact", say("Bind a pact"), pacts.bind, who="gm"),
        Action("fulfil", say("Fulfil a pact"), pacts.fulfil, lambda r: r.entries(slots.PACT)),
        Action("presence", say("Describe Presence"), presence.describe),
    ),
    explain=explain,
    heeds_sources=True,
    exchange=SlotExchange(casting.spend_slots, recovery.restore_slots, recovery.restorable),
    rest=recovery.rest,
    intercept=damage.intercept,
    damage=damage.take,
    heal=hit_points.heal,
    dismiss=_dismiss,
    sync=recovery.sync,
    after_command=_after_command,
    gauges=panel.gauges,
    adjust=panel.adjust,
    uses_slots=True,
    needs_hit_dice=True,
)
