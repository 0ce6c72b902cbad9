"""New commands: who may give them, on which sheet they are decided, and the record that results."""

from msgspec.structs import replace

from leywarden import secrecy
from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.records import Record
from leywarden.protocol.replies import Done, Ruled
from leywarden.protocol.requests import Quote, Submit, User
from leywarden.table import amending
from leywarden.table.controls import controls_for
from leywarden.table.table import Table, now
from leywarden_rules import simulated, systems
from leywarden_rules.commands import Act, Adjust, Cast, Casting, Clock, Command, Enrol, Sync, Trigger
from leywarden_rules.engine import forecast, panels, referee
from leywarden_rules.engine.adjustments import FIRST_GAUGE
from leywarden_rules.mechanics.pools import MAIN
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision
from leywarden_rules.sheet import Sheet
from leywarden_rules.state import NO_SYSTEM, State
from leywarden_rules.systems import system_of
from leywarden_rules.text import say
from leywarden_rules.views import Form

MOST_CASTERS = 5000
_GM_ONLY = say("Only a GM can do that.")


async def submit(table: Table, request: Submit, *, holder: bool = False) -> Ruled | Done:
    """`holder` says that the request comes from the browser that holds the lease."""
    if request.unsettled and isinstance(request.command, Act | Adjust | Enrol):
        raise Rejected("invalid", say("Only casts, rests and damage can happen unsettled."))
    result = await table.once(request.id, lambda: _rule(table, request, holder))
    if request.unsettled and isinstance(result, Ruled) and result.repeat:
        return await amending.settle(table, request, result, holder=holder)
    return result


async def quote(table: Table, request: Quote) -> Form:
    command = await _with_casting(table, request.command)
    seat = _seat(table, request.actor, request.sheet, command)
    _check_permission(table, request.by, request.actor, seat, command)
    memory = table.memory
    time = memory.time if request.time is None else request.time
    case = Case(command, request.actor, seat, memory.seats, table.rules, time, memory.head + 1)
    return forecast.quote(case) if request.by.gm else secrecy.public_form(case)


async def _rule(table: Table, request: Submit, holder: bool) -> Ruled | Done:
    memory, actor, command = table.memory, request.actor, request.command
    if isinstance(command, Act):
        command = await _with_casting(table, command)
    confirmed = max(memory.confirmed, min(request.confirmed, memory.head)) if holder else memory.confirmed
    if not table.info.practice:
        _check_source(table, request, holder, confirmed)
    seat = None if isinstance(command, Clock) else _seat(table, actor, request.sheet, command)
    if seat:
        _check_permission(table, request.by, actor, seat, command)
    number, time = memory.head + 1, memory.time if request.time is None else request.time
    case = Case(command, actor, seat, memory.seats, table.rules, time, number, request.visibility, request.unsettled)
    decision = referee.decide(case, table.face)
    if isinstance(command, Sync | Clock | Trigger) and _changes_nothing(table, case, decision):
        memory.time = time
        if seat:
            memory.seats[actor] = seat
        return Done(request.id)
    record = Record(
        number,
        request.id,
        number,
        request.id,
        0 if decision.outcome in ("held", "refused") else number,
        now(),
        time,
        request.by,
        actor if seat else "",
        command,
        memory.rules,
        decision.outcome,
        tuple(map(table.part, decision.changes)),
        decision.card,
        decision.plan,
        decision.dice,
        decision.reported,
        decision.cost,
        controls_for(command, decision),
        decision.provisional_outcome,
        request.visibility,
        request.unsettled,
        gone="live" if decision.plan or request.unsettled else None,
        confirmed=confirmed,
        cover=secrecy.cover(case, decision),
    )
    return await table.commit(record)


def _check_source(table: Table, request: Submit, holder: bool, confirmed: int) -> None:
    command, sheet = request.command, request.sheet
    if not holder and (sheet or not isinstance(command, Adjust | Enrol | Act)):
        raise Rejected("no-lease", say("Another GM's browser is applying this table's rulings."))
    if sheet is None:
        if not isinstance(command, Adjust | Enrol | Act | Clock):
            raise Rejected("malformed", say("This command needs the actor's sheet."))
        return
    last = table.memory.last.get(request.actor, 0)
    if sheet.applied == last or isinstance(command, Clock) or (isinstance(command, Enrol) and last <= confirmed):
        return
    if sheet.applied < last and last > confirmed:
        raise Rejected("behind", say("Earlier rulings for {name} are still being applied.", name=sheet.name))
    message = say(
        "The sheet of {name} is at ruling {applied} and the ledger at {last}. Was one of them restored or copied?",
        name=sheet.name,
        applied=sheet.applied,
        last=last,
    )
    raise Rejected("stale", message)


def _seat(table: Table, actor: str, sheet: Sheet | None, command: Command) -> CasterSnapshot:
    known = table.memory.seats.get(actor)
    if isinstance(command, Enrol):
        _check_system(table, command.system)
    elif (known is None or known.state.system == NO_SYSTEM) and not (isinstance(command, Act) and command.casting):
        name = sheet.name if sheet else known.sheet.name if known else actor
        raise Rejected("not-enrolled", say("{name} is not enrolled in a magic system.", name=name))
    if known:
        return CasterSnapshot(sheet or simulated.before(known.sheet, command), known.state)
    if not (sheet and actor):
        raise Rejected("not-enrolled", say("A new caster needs an actor and its sheet."))
    if len(table.memory.seats) >= MOST_CASTERS:
        raise Rejected("limit", say("A table can have at most {most} casters.", most=MOST_CASTERS))
    return CasterSnapshot(sheet, State())


def _check_system(table: Table, system: str) -> None:
    if not (system or table.rules.system):
        raise Rejected("invalid", say("Pick the table's magic system first."))
    system = system or table.rules.system
    if system != NO_SYSTEM and not systems.exists(system):
        known = ", ".join(systems.ids())
        raise Rejected("invalid", say("There is no system {system}; there are {known}.", system=system, known=known))


def _check_permission(table: Table, user: User, actor: str, seat: CasterSnapshot, command: Command) -> None:
    if user.gm or isinstance(command, Cast):
        return
    if isinstance(command, Enrol):
        raise Rejected("forbidden", _GM_ONLY)
    if isinstance(command, Act):
        system = system_of(command.casting.system if command.casting else seat.state.system)
        if any(action.id == command.action and action.who == "gm" for action in system.actions):
            raise Rejected("forbidden", _GM_ONLY)
    elif isinstance(command, Adjust):
        only_points = not (command.set or command.end or command.begin or command.add.keys() - {FIRST_GAUGE, MAIN})
        settings = table.rules.settings(system_of(seat.state.system), seat.sheet, actor)
        if not (only_points and settings.players_restore_points):
            raise Rejected("forbidden", _GM_ONLY)


async def _with_casting(table: Table, command: Cast | Act) -> Cast | Act:
    """An action learns of the cast that it is about from the ledger, never from the browser."""
    if isinstance(command, Cast) or not (command.about or command.casting):
        return command
    casting = None
    versions = await table.ledger.read(queries.versions, table.info.key, command.about)
    for record in versions[-1:]:
        # Only the version that was played first knows which system its caster had then.
        part = next((each.part(each.actor) for each in versions if each.number == record.position), None)
        if isinstance(record.command, Cast) and part and record.outcome in ("success", "failure", "asking"):
            spell, level = record.command.spell, record.facts.get("level")
            level = level if isinstance(level, int) else spell.level
            casting = Casting(record.root, record.actor, part.before.system, spell, level)
    return replace(command, casting=casting)


def _changes_nothing(table: Table, case: Case, decision: Decision) -> bool:
    if decision.card or any(change.events or change.deltas != simulated.NO_DELTAS for change in decision.changes):
        return False
    if table.info.practice:  # which has no other clock or sheets than its ledger
        return case.time == table.memory.time and case.snapshot is not None and case.snapshot == case.party[case.actor]
    if case.snapshot is None:
        return True
    old, new = (
        panels.describe(case.actor, seat, case.rules, case.time) for seat in (case.party[case.actor], case.snapshot)
    )
    return old == new
