"""Turns records into the messages that browsers get. `secrecy` fills each field that may reach players."""

from collections.abc import Mapping

from msgspec.structs import replace

from leywarden import limits, secrecy
from leywarden.ledger import sections
from leywarden.ledger.records import Record
from leywarden.overrides import actions
from leywarden.protocol.replies import Caster, Ruled, Ruling, SystemInfo, Update
from leywarden_rules.commands import Leave
from leywarden_rules.engine import panels
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.sheet import SECTIONS
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.views import Deltas


def ruled(record: Record, casters: Mapping[str, CasterSnapshot], rules: HouseRules, present_time: int) -> Ruled:
    """`casters` is each part's `after`."""
    time = present_time if record.amendment else record.time
    updates = [update(part.actor, casters[part.actor], rules, part.previous, time, part.sent) for part in record.parts]
    shown = ruling(record, tuple(updates))
    if record.document is not None:
        shown = replace(shown, systems=tuple(SystemInfo(*each) for each in rules.systems.listing()))
    return Ruled(record.id, shown)


def ruling(record: Record, updates: tuple[Update, ...] = ()) -> Ruling:
    card, plan = secrecy.public_card(record), secrecy.public_plan(record)
    return Ruling(
        record.number,
        record.root,
        record.key,
        record.kind,
        record.actor,
        record.by,
        record.ruled_at,
        card.outcome if card else record.outcome,
        record.visibility,
        card,
        None if card is record.card else record.card,
        actions.controls(record),
        plan,
        casters_plan=None if plan else secrecy.casters_plan(record),
        concealment=secrecy.concealment(record),
        delivery=record.delivery if record.plan else None,
        amendment=record.amendment,
        unsettled=record.unsettled,
        would_be=record.would_be,
        updates=updates,
        left=record.command.actors if type(record.command) is Leave else (),
    )


def listed(casters: tuple[Caster, ...]) -> tuple[Caster, ...]:
    """A crowd is mostly tokens with the same spells, so there a sheet names the first caster who has its section."""
    if len(casters) <= limits.LOOP_ITEMS:
        return casters
    packer, first = sections.Packer({}), dict[tuple[str, str], str]()

    def shortened(caster: Caster) -> Caster:
        owners = {key[0]: first.setdefault(key, caster.actor) for key in packer.sheet(caster.sheet).sections.items()}
        shared = {name: actor for name, actor in owners.items() if actor != caster.actor}
        return replace(caster, sheet=replace(caster.sheet, sections=shared, **{n: SECTIONS[n] for n in shared}))

    return tuple(map(shortened, casters))


def update(
    actor: str, caster: CasterSnapshot, rules: HouseRules, previous: int, time: int, deltas: Deltas = NO_DELTAS
) -> Update:
    whole = panels.describe(actor, caster, rules, time)
    panel = secrecy.public_panel(whole, actor, caster, rules, time)
    return Update(
        actor=actor,
        previous=previous,
        panel=panel,
        effects=secrecy.public_effects(caster.state),
        deltas=None if deltas == NO_DELTAS else deltas,
        secret=None if panel is whole or panel == whole else whole,
        exempt=caster.state.own_system and whole is None,
    )
