"""Describe a caster: the panel, the active effects, and the values that a scenario can expect."""

from leywarden_rules.commands import Cast, Sync, Value
from leywarden_rules.dice import DiceCup
from leywarden_rules.engine import aftermath
from leywarden_rules.engine.adjustments import gauges
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.engine.reviving import REVIVE, is_revivable
from leywarden_rules.formulas import FormulaError
from leywarden_rules.ruling.case import Case, CasterSnapshot, Rulebook
from leywarden_rules.ruling.context import RulingContext
from leywarden_rules.state import DRAIN, DRAINS, NO_SYSTEM, Entry, State, has_burned
from leywarden_rules.text import Words, say
from leywarden_rules.views import Effect, Note, Panel


def reading(
    actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int = 0, about: Cast | None = None
) -> EngineDraft:
    """A draft with no dice, for calling the hooks of a system that only read."""
    case = Case(about or _NO_COMMAND, actor, snapshot, {}, rules, time)
    r = EngineDraft(RulingContext(case, _NO_DICE), actor, snapshot)
    r.context.close()
    return r


def _no_dice(_size: int) -> int:
    raise RuntimeError("describing a caster must not roll dice")


_NO_COMMAND, _NO_DICE = Sync(), DiceCup(_no_dice)


def describe(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int) -> Panel | None:
    if snapshot.state.system == NO_SYSTEM:
        return None
    system = rules.system_named(snapshot.state.system)
    if system.fault:
        return Panel(system.id, system.name, (), (Note("", system.fault),))
    try:
        r = reading(actor, snapshot, rules, time)
        pools, buttons = system.pools(r), []
        for button, offered in system.listed:
            if offered is None or offered(r):
                buttons.append(button)
        if r.state.entries and is_revivable(r):
            buttons.append(REVIVE.button)
        return Panel(
            system.id,
            system.name,
            gauges(r, pools),
            _notes(r.state.entries, time) if r.state.entries else (),
            tuple(buttons),
            unruled=r.rules.unruled,
            slots=system.uses_slots,
            pact_slots=bool(system.keeps_pact_slots(r)),
            intercept=aftermath.intercept(r),
            watch=system.watch,
            pool=system.pool_kind(pools),
            nameless=system.nameless(r),
        )
    except FormulaError as error:
        return Panel(system.id, system.name, (), (Note("", say("A house rule failed: {cause}.", cause=str(error))),))


def _notes(entries: tuple[Entry, ...], time: int) -> tuple[Note, ...]:
    return tuple([Note(entry.id, entry.label, _detail(entry, time)) for entry in entries if entry.show != "nowhere"])


def _detail(entry: Entry, time: int) -> Words:
    if entry.rest and entry.days > entry.age(time):
        return say("Returns at a long rest in {days} day(s).", days=entry.days - entry.age(time))
    if entry.released:
        return say("Ended; what it holds returns after a rest.")
    return entry.detail


def effects(state: State) -> tuple[Effect, ...]:
    """The active effects that should exist in Foundry."""
    made = []
    for entry in state.entries:
        if entry.show == "effect" and not entry.released:
            made.append(_effect(entry))
        if entry.drain:
            label = say("Ability given to {effect}", effect=entry.label)
            made.append(Effect(DRAIN + entry.id, label, abilities={name: -lost for name, lost in entry.drain.items()}))
    if has_burned(state):
        made.append(_burn(state.counters))
    return tuple(made)


def _burn(counters: dict[str, int]) -> Effect:
    burned = {ability: -counters[key] for key, ability in DRAINS.items() if key in counters}
    return Effect(DRAIN, say("Ability points spent on magic"), abilities=burned)


def _effect(entry: Entry) -> Effect:
    """Every player can read what is copied here."""
    return Effect(
        entry.id,
        entry.label,
        statuses=entry.statuses,
        item=entry.item,
        item_name=entry.item_name,
        damage_bonus=entry.damage_bonus,
        began=entry.began,
        seconds=entry.seconds,
        watch=entry.watch,
        shape=entry.shape,
        disadvantage=entry.disadvantage,
    )


def readout(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int) -> dict[str, Value]:
    """The values that a scenario can expect: each gauge as KEY, its maximum as max_KEY, and the system's own."""
    r = reading(actor, snapshot, rules, time)
    values: dict[str, Value] = {}
    for gauge in gauges(r):
        values[gauge.key] = gauge.value
        if gauge.max is not None:
            values[f"max_{gauge.key}"] = gauge.max
    return values | dict(r.system.readout(r))
