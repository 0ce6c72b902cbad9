"""New commands: who may give them, on which sheet they are decided, and the record that results."""

from collections.abc import Coroutine
from typing import Any

from msgspec.structs import replace

from leywarden import secrecy
from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.records import Record
from leywarden.overrides.delivery import CAST_LIVE
from leywarden.overrides.revising import decided
from leywarden.protocol.replies import Done, Quoted, Ruled
from leywarden.protocol.requests import Quote, Submit, User
from leywarden.table import amending, roster
from leywarden.table.memory import Gist
from leywarden.table.preparing import prepare
from leywarden.table.table import Asked, Prepared, Table
from leywarden.table.worker import leave_loop
from leywarden_rules import simulated
from leywarden_rules.commands import Act, Adjust, Cast, Casting, Clock, Command, Enrol, Join, Leave, Rest, Sync, Trigger
from leywarden_rules.engine import forecast, panels, referee
from leywarden_rules.engine.adjustments import FIRST_GAUGE
from leywarden_rules.engine.reviving import actions_of
from leywarden_rules.mechanics.pools import MAIN
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision
from leywarden_rules.sheet import Sheet
from leywarden_rules.state import NO_SYSTEM, State
from leywarden_rules.systems import rehearsal
from leywarden_rules.text import say
from leywarden_rules.views import Form, Outcome

Result = Gist | Ruled | Done | Quoted  # a new ruling, which has been announced, or else the reply

MOST_CASTERS = 5000
_ARRIVALS = {Enrol, Join}
_MAY_CONCERN_ALL = {Clock, Enrol, Act}  # an actor's tokens follow its enrolment
_OFTEN_IDLE = {Sync, Clock, Trigger}  # nothing is stored unless something comes of them
_GM_ONLY = say("Only a GM can do that.")


def submit(table: Table, request: Submit, *, has_lease: bool = False) -> Coroutine[Any, Any, Result]:
    if request.unsettled and isinstance(request.command, (Act, Adjust, Enrol, Join, Leave)):
        raise Rejected("invalid", say("Only casts, rests and damage can happen unsettled."))
    if request.form != "never" and (request.unsettled or not isinstance(request.command, Cast)):
        raise Rejected("invalid", say("Only a cast that has yet to happen can wait for its form."))
    return table.once(request.id, _rule, table, request, has_lease, afterwards=_afterwards)


def _afterwards(result: Result, table: Table, request: Submit, has_lease: bool) -> Coroutine[Any, Any, Result] | None:
    if request.unsettled and isinstance(result, Ruled):
        return amending.charge_offline_cast(table, request, result, has_lease=has_lease)
    if table.memory.asked and request.actor and _could_end_a_question(request.command, result):
        return _after_lapses(table, request, result)
    return None


def _could_end_a_question(command: Command, result: Result) -> bool:
    """Most casts cannot, which spares them the reading of the ledger."""
    if isinstance(command, Cast) and isinstance(result, Gist):
        return result.hurts
    return not isinstance(result, Quoted)


async def _after_lapses(table: Table, request: Submit, result: Result) -> Result:
    await amending.lapse_questions(table, request.actor, request.by)
    return result


async def quote(table: Table, request: Quote) -> Form:
    return await table.worker.run(_quote, table, request)


def _quote(table: Table, request: Quote) -> Form:
    actor, command = request.actor, request.command
    if isinstance(command, Act):
        command = _looked_up(table, actor, command)
    caster = _caster(table, actor, request.sheet, command)
    _check_permission(table, request.by, actor, caster, command)
    case = table.case(command, actor, caster, request.time)
    # A quote takes no lock, so the party may change while its odds are counted.
    return _form(request.by, replace(case, party=dict(case.party)))


def _form(user: User, case: Case) -> Form:
    return forecast.quote(case) if user.gm else secrecy.public_form(case)


def _comes_first(form: Form, request: Submit) -> bool:
    """Whether the browser must see this form before any ruling."""
    wanted = request.form == "if-useful" or any(field.unanswered for field in form.fields)
    return form.free or form.unruled or (form.ask and wanted)


def _rule(table: Table, request: Submit, has_lease: bool) -> Prepared | Done | Quoted:
    memory, actor, command = table.memory, request.actor, request.command
    kind = type(command)
    if type(command) is Act:
        command = _looked_up(table, actor, command)
    confirmed = memory.confirmed
    if has_lease and request.confirmed > confirmed:
        confirmed = request.confirmed if request.confirmed < memory.head else memory.head
    if not table.info.practice:
        _check_source(table, request, has_lease, confirmed)
    if type(command) is Leave:
        return roster.leave(table, request, command, confirmed)
    caster = None if kind is Clock else _caster(table, actor, request.sheet, command)
    if caster:
        _check_permission(table, request.by, actor, caster, command)
    if _is_long(table, request, caster):
        leave_loop()
    if request.form != "never":
        form = _form(request.by, table.case(command, actor, caster, request.time))
        if _comes_first(form, request):
            return Quoted(request.id, form)
    case = table.case(command, actor, caster, request.time, request.visibility, request.unsettled)
    if caster and kind in _ARRIVALS:  # a token may be restored ahead of its base actor
        case = replace(case, party=roster.present_with(table, [caster.sheet.base]).casters)
    return _prepare(table, request, case, referee.decide(case, table.face), confirmed)


def _is_long(table: Table, request: Submit, caster: CasterSnapshot | None) -> bool:
    """This must be known before the dice fall, since work that starts over would roll them again."""
    rules = table.rules
    size = len(table.memory.casters) if type(request.command) in _MAY_CONCERN_ALL or rules.systems.shares else 1
    # These are decided a second time, which may take the odds again.
    twice = rules.holds_lethal and (request.unsettled or (caster is not None and bool(caster.state.veiled)))
    return twice or not table.worker.is_small(size)


def _prepare(table: Table, request: Submit, case: Case, decision: Decision, confirmed: int) -> Prepared | Done:
    memory, caster, kind = table.memory, case.snapshot, type(case.command)
    if kind in _OFTEN_IDLE and _changes_nothing(table, case, decision):
        memory.time = case.time
        if caster:
            memory.casters[case.actor] = caster
        return Done(request.id)
    delivery = CAST_LIVE.end if decision.plan or request.unsettled else CAST_LIVE.start
    actor = case.actor if caster else ""
    blank = table.blank_record(
        request, case.command, confirmed=confirmed, actor=actor, in_force=False, delivery=delivery
    )
    record = decided(blank, case, decision, memory)
    if request.unsettled and kind is Cast:
        record = replace(record, would_be=_live_outcome(table, case))
    shipped = caster is not None and table.rules.systems.is_as_shipped(caster.state.system)
    vouched = shipped and request.sheet is not None and (kind is Cast or kind is Rest)
    ruling = prepare(table, record, table.rules, {change.actor: change.after for change in decision.changes}, vouched)
    if record.outcome == "asking":
        ruling.asked = Asked(record, decision, {}, vouched)
    return ruling


def _live_outcome(table: Table, case: Case) -> Outcome:
    """Rolls the check that the cast skipped, only so that the GM can be told."""
    decision = referee.decide(replace(case, unsettled=False), table.face)
    return decision.provisional_outcome or decision.outcome


def _check_source(table: Table, request: Submit, has_lease: bool, confirmed: int) -> None:
    command, sheet = request.command, request.sheet
    if not has_lease and (sheet or not isinstance(command, (Adjust, Enrol, Act))):
        raise Rejected("no-lease", say("Another GM's browser is applying this table's rulings."))
    if sheet is None:
        if not isinstance(command, (Adjust, Enrol, Act, Clock, Leave)):
            raise Rejected("malformed", say("This command needs the actor's sheet."))
        return
    last = table.memory.last.get(request.actor, 0)
    if sheet.applied == last or isinstance(command, (Clock, Leave)):
        return
    # A restored actor comes with whatever flags it was saved with.
    if last <= confirmed and (type(command) in _ARRIVALS or table.memory.has_left(request.actor)):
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


def _caster(table: Table, actor: str, sheet: Sheet | None, command: Command) -> CasterSnapshot:
    seated = table.memory.casters.get(actor)
    if type(command) in _ARRIVALS:
        _check_system(table, command.system if isinstance(command, Enrol) else "")
    elif (seated is None or seated.state.system == NO_SYSTEM) and not (isinstance(command, Act) and command.casting):
        name = sheet.name if sheet else seated.sheet.name if seated else actor
        raise Rejected("not-enrolled", say("{name} plays by no magic system.", name=name))
    if seated:
        return CasterSnapshot(sheet or simulated.before(seated.sheet, command), seated.state)
    if not (sheet and actor):
        raise Rejected("not-enrolled", say("A new caster needs an actor and its sheet."))
    if len(table.memory.casters) >= MOST_CASTERS:
        # Browsers retry after "limit", which would hold up everyone else's commands behind a join.
        message = say("A table can have at most {most} casters. Delete some tokens.", most=MOST_CASTERS)
        raise Rejected("not-enrolled" if isinstance(command, Join) else "limit", message)
    returning = roster.present_with(table, [actor]).casters.get(actor)
    return CasterSnapshot(sheet, returning.state if returning else State())


def _check_system(table: Table, system: str) -> None:
    if not (system or table.rules.system):
        raise Rejected("invalid", say("Pick the table's magic system first."))
    if system == rehearsal.ID or table.rules.system_named(system or table.rules.system).fault:
        system, known = system or table.rules.system, ", ".join(table.rules.systems.ids())
        raise Rejected("invalid", say("There is no system {system}; there are {known}.", system=system, known=known))


def _check_permission(table: Table, user: User, actor: str, caster: CasterSnapshot, command: Command) -> None:
    if user.gm or isinstance(command, Cast):
        return
    if isinstance(command, Enrol):
        raise Rejected("forbidden", _GM_ONLY)
    if isinstance(command, Act):
        system = table.rules.system_named(command.casting.system if command.casting else caster.state.system)
        if any(action.id == command.action and action.who == "gm" for action in actions_of(system)):
            raise Rejected("forbidden", _GM_ONLY)
    elif isinstance(command, Trigger):
        _check_trigger(table, actor, caster, command)
    elif isinstance(command, Adjust):
        only_points = not (command.set or command.end or command.begin or command.add.keys() - {FIRST_GAUGE, MAIN})
        settings = table.rules.settings(table.rules.system_named(caster.state.system), caster.sheet, actor)
        if not (only_points and settings.players_restore_points):
            raise Rejected("forbidden", _GM_ONLY)


def _check_trigger(table: Table, actor: str, caster: CasterSnapshot, trigger: Trigger) -> None:
    if trigger.event in ("moved", "reverted"):
        raise Rejected("forbidden", _GM_ONLY)
    if trigger.event == "removed":
        r = panels.reading(actor, caster, table.rules, table.memory.time)
        entry = r.entry(trigger.effect)
        if entry and not (entry.released or r.system.dismissible(r, entry)):
            raise Rejected("forbidden", say("That effect comes back, because only a GM can end it."))


def _looked_up(table: Table, actor: str, command: Act) -> Act:
    """Looks up the ruling that an action is about in the ledger, since the browser's word cannot be trusted."""
    if not (command.about or command.casting or command.wielder):
        return command
    versions = table.read_in_step(queries.versions, command.about)
    if command.wielder:
        _check_wielder(actor, command, versions)
    return _with_casting(command, versions) if command.about or command.casting else command


def _check_wielder(actor: str, command: Act, versions: list[Record]) -> None:
    """Whoever holds another's item can do nothing to its maker but press a button that a ruling gave them."""
    pressed = ("act", command.action, command.options, command.wielder)
    for record in versions[-1:]:
        buttons = record.card.buttons if record.card and record.actor == actor else ()
        if any((button.kind, button.action, button.values, button.wielder) == pressed for button in buttons):
            return
    raise Rejected("forbidden", say("That button is for another player's character."))


def _with_casting(command: Act, versions: list[Record]) -> Act:
    casting = None
    amending.check_key(versions, command.about_key)
    for record in versions[-1:]:
        # Only the first version that was in force knows which system its caster had then.
        part = next((each.part(each.actor) for each in versions if each.number == record.position), None)
        if isinstance(record.command, Cast) and part and record.outcome in ("success", "failure", "asking"):
            spell, level = record.command.spell, record.reported.get("level")
            level = level if isinstance(level, int) else spell.level
            system = part.before.system
            casting = Casting(number=record.root, actor=record.actor, system=system, spell=spell, level=level)
            if concealed := secrecy.concealment(record):
                casting = replace(casting, seen_by=concealed.seen_by, nameless=concealed.nameless)
    return replace(command, casting=casting)


def _changes_nothing(table: Table, case: Case, decision: Decision) -> bool:
    if decision.card or any(change.events or change.deltas != simulated.NO_DELTAS for change in decision.changes):
        return False
    if table.info.practice:  # its clock and sheets exist only in the ledger, so any change to them is stored
        return case.time == table.memory.time and case.snapshot is not None and case.snapshot == case.party[case.actor]
    if case.snapshot is None:
        return True
    old, new = (
        panels.describe(case.actor, caster, case.rules, case.time) for caster in (case.party[case.actor], case.snapshot)
    )
    return old == new
