"""Describe a caster: the panel, the active effects, and the values that a scenario can expect."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from leywarden_rules.commands import Sync, Value
from leywarden_rules.dice import DiceCup
from leywarden_rules.engine.adjustments import gauges
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.formulas import FormulaError
from leywarden_rules.ruling.case import Case, CasterSnapshot, Rulebook
from leywarden_rules.ruling.context import RulingContext
from leywarden_rules.sheet import ABILITIES
from leywarden_rules.state import DRAIN, NO_SYSTEM, Entry, State, without_veiled
from leywarden_rules.systems import system_of
from leywarden_rules.text import Words, say
from leywarden_rules.views import Effect, Note, Panel

_HIDDEN = say("Hidden effect")


def reading(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int = 0) -> EngineDraft:
    """A draft for looking at a caster through its system's eyes, with no command and no dice."""
    r = EngineDraft(RulingContext(Case(_NO_COMMAND, actor, snapshot, {}, rules, time), _NO_DICE), actor, snapshot)
    r.context.close()
    return r


def _no_dice(_size: int) -> int:
    raise RuntimeError("describing a caster must not roll dice")


_NO_COMMAND, _NO_DICE = Sync(), DiceCup(_no_dice)


def as_players_see(state: State) -> State:
    """The same object unless a blind or private cast hides something."""
    if not state.veiled and not any(entry.secret for entry in state.entries):
        return state
    entries = tuple(replace(e, label=_HIDDEN, detail="", seconds=None) if e.secret else e for e in state.entries)
    return replace(without_veiled(state), entries=entries)


def describe(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int) -> Panel | None:
    if snapshot.state.system == NO_SYSTEM:
        return None
    system = system_of(snapshot.state.system)
    if system.fault:
        return Panel(system.id, system.name, (), (Note("", system.fault),))
    watch: Sequence[Literal["observers", "overlap"]] = ["observers"] if system.needs_observers else []
    try:
        r = reading(actor, snapshot, rules, time)
        return Panel(
            system.id,
            system.name,
            gauges(r),
            tuple([Note(e.id, e.label, _detail(e, time)) for e in snapshot.state.entries if e.show != "nowhere"]),
            tuple([action.button for action in system.actions if action.who != "anyone" and action.offered(r)]),
            r.rules.governs,
            system.uses_slots,
            system.intercept(r),
            (*watch, "overlap") if system.overlap else tuple(watch),
        )
    except FormulaError as error:
        return Panel(system.id, system.name, (), (Note("", say("A house rule failed: {cause}.", cause=str(error))),))


def _detail(entry: Entry, time: int) -> Words:
    if entry.rest and entry.days > entry.age(time):
        return say("Returns at a long rest in {days} day(s).", days=entry.days - entry.age(time))
    if entry.released:
        return say("Ended; what it holds returns after a rest.")
    return entry.detail


def effects(state: State) -> tuple[Effect, ...]:
    """The active effects that should exist in Foundry, where every player can read them."""
    made = []
    for entry in state.entries:
        label = _HIDDEN if entry.secret else entry.label
        if entry.show == "effect" and not entry.released:
            seconds = None if entry.secret else entry.seconds
            made.append(
                Effect(
                    entry.id,
                    label,
                    entry.statuses,
                    {},
                    entry.item,
                    entry.damage_bonus,
                    entry.began,
                    seconds,
                    entry.watch,
                )
            )
        if entry.drain:
            lowered = {ability: -lost for ability, lost in entry.drain.items()}
            made.append(Effect(DRAIN + entry.id, say("Ability given to {effect}", effect=label), abilities=lowered))
    if burned := {ability: -lost for ability in ABILITIES if (lost := state.counters.get(DRAIN + ability))}:
        made.append(Effect(DRAIN, say("Ability points spent on magic"), abilities=burned))
    return tuple(made)


def readout(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int) -> dict[str, Value]:
    """Each gauge under its key, its maximum under max_ and that key, and what the system adds."""
    r = reading(actor, snapshot, rules, time)
    values: dict[str, Value] = {}
    for gauge in gauges(r):
        values[gauge.key] = gauge.value
        if gauge.max is not None:
            values[f"max_{gauge.key}"] = gauge.max
    return values | dict(r.system.readout(r))
