"""How each kind of command is heard: the steps that all systems share, around the system's own function."""

from typing import Any

from msgspec.structs import replace

from leywarden_rules import simulated
from leywarden_rules.commands import Act, Adjust, Cast, Clock, Damage, Enrol, Heal, Join, Rest, Sync, Trigger
from leywarden_rules.engine import adjustments, aftermath, casting, enrolment, reviving
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.ruling.context import RulingContext
from leywarden_rules.sheet import DAY, ROUND
from leywarden_rules.state import GMS_OWN, Elapsed, Entry, Event, Moved, Rested, Rewound, Turned, evolve
from leywarden_rules.text import say


def hear(context: RulingContext) -> None:
    """Raises Refused, Held or Asking."""
    case = context.case
    command = case.command
    if type(command) is Clock:
        _clock(context, command)
    else:
        assert case.snapshot, "only a Clock has no actor"
        about = command.casting if type(command) is Act else None
        foreign = case.rules.system_named(about.system) if about else None
        r = EngineDraft(context, case.actor, case.snapshot, foreign)
        if r.system.fault and isinstance(command, Cast | Act | Rest):
            context.title = command.spell.name if isinstance(command, Cast) else r.system.name
            r.refuse(r.system.fault)
        if r.state.entries:
            _pass(r, Elapsed(case.time))
        _PROCEDURES[type(command)](r, command)
    for draft in list(context.drafts.values()):
        if draft.body.blows:
            aftermath.count_hits_at_zero(draft)
        if draft.system.id == draft.state.system:
            draft.system.after_command(draft)
        if draft.state.entries:
            reviving.remind(draft)
    context.stop_if_blocked()


def _act(r: EngineDraft, act: Act) -> None:
    action = next((action for action in reviving.actions_of(r.system) if action.id == act.action), None)
    if action is None:
        r.context.title = act.action
        r.refuse(say("{system} has no action called {action}.", system=r.system.name, action=act.action))
    r.context.title = action.label
    if action.who != "anyone" and r.system.id != r.state.system:
        r.refuse(say("{name} no longer uses {system}.", name=r.sheet.name, system=r.system.name))
    action.run(r)


def _rest(r: EngineDraft, rest: Rest) -> None:
    r.context.title = say("Long rest") if rest.length == "long" else say("Short rest")
    seconds = rest.seconds
    days = max(1, seconds // DAY) if rest.length == "long" and rest.new_day else 0
    _pass(r, Rested(rest.length, r.time, seconds, days), always=True)
    r.system.rest(r, rest)
    for pool in r.system.pools(r)[:1]:
        r.note(say("{pool}: {value} of {max}", pool=pool.label, value=pool.available, max=pool.maximum))
    if rest.length == "long":
        # dnd5e filled the hit points before the Constitution came back, so the maximum is about to rise past them.
        r.context.regained = simulated.with_effects(r.sheet, r.before, r.state).max_hp - r.sheet.max_hp


def _clock(context: RulingContext, clock: Clock) -> None:
    context.title, context.minor = say("Time passes"), True
    for actor, snapshot in context.case.party.items():
        state = snapshot.state
        timed = any(entry.is_timed or (clock.set_back and entry.days) for entry in state.entries)
        if timed or context.case.rules.system_named(state.system).needs_clock:
            r = context.drafts.get(actor) or EngineDraft(context, actor, snapshot)
            if clock.set_back:
                r.emit(Rewound(clock.set_back))
            if actor == clock.ended:
                _pass(r, Turned(started=False))
            r.system.clock(r, clock)
            _pass(r, Elapsed(r.time))
            if actor == clock.started:
                _pass(r, Turned(started=True))


def _pass(r: EngineDraft, event: Event, *, always: bool = False) -> None:
    """Let time act on the entries, and say which it ended."""
    entries = r.state.entries
    if not always and evolve(r.state, event) is r.state:
        return
    r.emit(event)
    left = {entry.id for entry in r.state.entries}
    for entry in entries:
        if entry.show != "nowhere" and entry.id not in left:
            _note_end(r, entry)


def _note_end(r: EngineDraft, entry: Entry) -> None:
    r.note(say("{name}: {effect} has ended.", name=r.sheet.name, effect=entry.label), gm=entry.secret)


def _damage(r: EngineDraft, damage: Damage) -> None:
    r.context.title = say("{amount} damage", amount=damage.amount)
    r.system.damage(r, replace(damage, amount=max(0, r.options.fact("amount", say("Amount"), damage.amount))))
    aftermath.die_of_massive_damage(r)


def _heal(r: EngineDraft, heal: Heal) -> None:
    r.context.title = say("{amount} healing", amount=heal.amount)
    r.system.heal(r, replace(heal, amount=max(0, r.options.fact("amount", say("Amount"), heal.amount))))


def _trigger(r: EngineDraft, trigger: Trigger) -> None:
    entry = r.entry(trigger.effect)
    if entry is None or entry.released:
        return
    r.context.title, r.context.secret_title = entry.label, entry.secret
    if trigger.event == "removed":
        r.note(say("Its effect was removed from the sheet."))
        r.system.dismiss(r, entry)
    elif trigger.event == "reverted":
        if entry.shape:
            r.note(say("{name} returns to their own shape.", name=r.sheet.name))
            r.end(entry)
    elif trigger.event != "moved":
        r.system.trigger(r, entry, trigger)
    elif entry.item and trigger.item:
        r.emit(Moved(entry.id, trigger.item, trigger.item_name))


def _sync(r: EngineDraft, _: Sync) -> None:
    r.context.title, r.context.minor = say("The sheet changed"), True
    r.system.sync(r)


def _adjust(r: EngineDraft, adjust: Adjust) -> None:
    r.context.title = adjust.reason or say("Adjustment")
    for key, value in adjust.set.items():
        adjustments.set_resource(r, key, value)
    for key, amount in adjust.add.items():
        adjustments.add_to_resource(r, key, amount)
    for key in adjust.end:
        entry = r.entry(key) or r.refuse(say("That effect has already ended."))
        _note_end(r, entry)
        if entry.released:
            r.end(entry)
        else:
            r.system.dismiss(r, entry)
    if made := adjust.begin:
        statuses = (made.condition,) if made.condition else ()
        r.begin(Entry(r.new_id(GMS_OWN), GMS_OWN, made.label, statuses=statuses, seconds=made.rounds * ROUND or None))
        r.note(say("{effect} begins.", effect=made.label))


_PROCEDURES: dict[type, Any] = {
    Cast: casting.cast,
    Act: _act,
    Rest: _rest,
    Damage: _damage,
    Heal: _heal,
    Trigger: _trigger,
    Sync: _sync,
    Enrol: enrolment.enrol,
    Join: enrolment.join,
    Adjust: _adjust,
}
