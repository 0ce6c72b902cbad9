"""Test casts of a draft. The browser holds the caster between them, so nothing is stored."""

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.protocol.replies import Tried
from leywarden.protocol.requests import Bench, Try
from leywarden.table.worker import pace
from leywarden_rules import simulated, srd
from leywarden_rules.commands import Act, Cast, Clock, Enrol
from leywarden_rules.dice import Face
from leywarden_rules.engine import forecast, panels, referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.lab import casters
from leywarden_rules.lab.experiment import Experiment, LabError
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.ruling.case import Case, CasterSnapshot, Tweaks
from leywarden_rules.sheet import KnownSpell, Sheet, Spell
from leywarden_rules.state import State

_MADE_UP = "test"


def seated(request: Try, own: CasterSnapshot | None, system_id: str, rules: HouseRules, time: int) -> Tried:
    """One of the table's casters as they are now, or else a made-up one, with the spells to choose from."""
    experiment = Experiment((system_id,), caster_class=request.caster_class)
    try:
        sheet = own.sheet if own else casters.made(experiment, request.level).sheet
    except LabError as error:
        raise Rejected("invalid", error.message) from None
    spells = _spells(sheet)
    if not own:
        sheet = replace(sheet, spells=tuple(KnownSpell(each.id, each.name, each.level) for each in spells))
    actor, caster = (
        request.actor or _MADE_UP,
        CasterSnapshot(replace(sheet, sections={}), own.state if own else State()),
    )
    enrolment = referee.decide(Case(Enrol(system_id), actor, caster, {}, rules, time), lambda _: 1)
    if enrolment.outcome == "refused" and enrolment.card:
        raise Rejected("invalid", enrolment.card.rows[0].text)
    caster = enrolment.changes[0].after
    typical = next((group[0].id for group in casters.repertoire(experiment, sheet)), "")
    bench, panel = Bench(actor, caster.sheet, caster.state, time), panels.describe(actor, caster, rules, time)
    return Tried(request.id, bench, panel, spells=spells, typical=typical)


def _spells(sheet: Sheet) -> tuple[Spell, ...]:
    """A class's list goes one level past its slots, since some systems let a caster overreach."""
    reach = 9 if sheet.spells else highest_slot(sheet) + 1
    found = {spell.id: spell for spell in casters.known(sheet) if spell.level <= reach}
    spells = found or {spell.id: spell for spell in srd.spells(sheet.edition).values()}
    return tuple(sorted(spells.values(), key=lambda spell: (spell.level, spell.name)))


def tried(request: Try, bench: Bench, system_id: str, rules: HouseRules, face: Face) -> Tried:
    # A new draft's id follows its name, and the caster keeps their counters all the same.
    actor, caster = bench.actor, CasterSnapshot(bench.sheet, replace(bench.state, system=system_id))
    command, time, panel = request.command, bench.time + request.seconds, None
    if command is None:
        return Tried(request.id, bench, panels.describe(actor, caster, rules, time))
    caster = replace(caster, sheet=simulated.before(caster.sheet, command))
    tweaks = Tweaks(answers=request.answers, approved=True)
    case = Case(command, actor, caster, {actor: caster}, rules, time, bench.number + 1, tweaks=tweaks, pace=pace)
    if request.quote and isinstance(command, Cast | Act):
        panel = panels.describe(actor, caster, rules, time)
        return Tried(request.id, bench, panel, form=forecast.quote(replace(case, tweaks=Tweaks())))
    faces: list[int] = []

    def rolled(size: int) -> int:
        again = request.faces[len(faces) : len(faces) + 1]
        faces.append(min(again[0], size) if again else request.d20 if request.d20 and size == 20 else face(size))
        return faces[-1]

    decision = referee.decide(replace(case, actor="", snapshot=None) if isinstance(command, Clock) else case, rolled)
    caster = next((change.after for change in decision.changes if change.actor == actor), caster)
    after, panel = (
        Bench(actor, caster.sheet, caster.state, time, case.number),
        panels.describe(actor, caster, rules, time),
    )
    return Tried(request.id, after, panel, card=decision.card, faces=tuple(faces))
