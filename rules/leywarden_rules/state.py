"""A caster's magic state, the events that change it, and the fold. Every system uses these same few shapes.

An override folds later events onto a different past, so an event says what happened ("a long rest"), not what it
happened to find ("the lock on fireball ended"), and it makes sense on any state.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from leywarden_rules.commands import RestKind
from leywarden_rules.sheet import ABILITIES, DAY, Ability
from leywarden_rules.text import Words

NO_SYSTEM = "none"
# Counters named drain.str, drain.dex and so on lower that ability score on the sheet.
DRAIN = "drain."
DRAINS = {DRAIN + ability: ability for ability in ABILITIES}
_DRAIN_NAMES = frozenset(DRAINS)
GMS_OWN = "gm"  # the kind of an entry that a GM made up
TIMER = "timer"  # the kind of an entry that has no end of its own, but wants to hear of the clock
TRANSFORMED = "transformed"  # the status of an entry that has a shape, in which nobody can cast


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    """A hold, an effect or a lasting fact, with the conditions on which it ends."""

    id: str  # beginning another with the same id replaces it
    kind: str
    label: Words
    detail: Words = ""
    data: dict[str, int | str] = {}  # for the system's own use
    show: Literal["effect", "panel", "nowhere"] = "effect"  # an effect is listed on the panel too
    secret: bool = False  # players see that it is there, but not what it is

    # The caster does without these until the entry is gone.
    points: int = 0
    drain: dict[Ability, int] = {}

    # These take effect until the entry is released.
    statuses: tuple[str, ...] = ()
    disadvantage: tuple[str, ...] = ()  # as in `Effect`
    item: str = ""
    item_name: str = ""  # filled in from the sheet, to find the item again when an import changes its id
    damage_bonus: int = 0
    watch: Literal["attack", "attacked"] | None = None
    shape: str = ""  # the name of a creature that the caster turns into
    released: bool = False

    # It ends at the first of these.
    seconds: int | None = None  # of world time, or a rest at least as long
    turn: Literal["this", "next"] | None = None  # the end of that turn of the caster's, or any rest
    rest: RestKind | None = None  # a rest at least this long, once the entry is `days` old
    days: int = 0

    began: int = 0
    days_rested: int = 0

    @property
    def is_timed(self) -> bool:
        return self.seconds is not None or self.turn is not None or self.kind == TIMER

    def age(self, time: int) -> int:
        """Its age in days. Many groups never move the clock, so rests that end a day count as well."""
        return max((time - self.began) // DAY, self.days_rested)


class State(Struct, frozen=True, gc=False, omit_defaults=True):
    system: str = NO_SYSTEM
    own_system: bool = False  # chosen for this caster, not taken from the table
    counters: dict[str, int] = {}  # never negative; zeros are left out
    veiled: dict[str, int] = {}  # the part of each counter that blind and private casts hide from players
    entries: tuple[Entry, ...] = ()
    shelf: "dict[str, State]" = {}  # what it had under other systems, for when it returns to one


class _Event(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="event", tag=str.lower):
    pass


class Counted(_Event, frozen=True):
    name: str
    value: int
    # "raise" lifts it to at least this value, and "clear" sets every counter whose name starts with `name`.
    how: Literal["add", "set", "raise", "clear"] = "add"
    cap: int | None = None
    secret: bool = False


class Begun(_Event, frozen=True):
    entry: Entry


class Revised(_Event, frozen=True):
    id: str
    data: dict[str, int | str] = {}
    damage_bonus: int | None = None
    detail: Words | None = None


class Moved(_Event, frozen=True):
    """An entry's magic is now on this item."""

    id: str
    item: str
    item_name: str


class Released(_Event, frozen=True):
    """An entry's magic has ended. The points and abilities that it holds come back at the next such rest."""

    id: str
    rest: RestKind = "long"


class Ended(_Event, frozen=True):
    id: str


class Rested(_Event, frozen=True):
    length: RestKind
    time: int
    seconds: int
    days: int


class Elapsed(_Event, frozen=True):
    time: int


class Rewound(_Event, frozen=True):
    """The clock was put back, which leaves each entry the time that it had left."""

    seconds: int


class Turned(_Event, frozen=True):
    started: bool  # True when the caster's turn began, and False when it ended


class Joined(_Event, frozen=True):
    system: str
    own: bool
    keeps: tuple[str, ...] = ()  # the kinds of entry that come along; the rest waits on the shelf


Event = Counted | Begun | Revised | Moved | Released | Ended | Rested | Elapsed | Rewound | Turned | Joined


def fold(state: State, events: Iterable[Event]) -> State:
    for event in events:
        state = evolve(state, event)
    return state


def evolve(state: State, event: Event) -> State:
    if type(event) is Counted:
        return _cleared(state, event) if event.how == "clear" else _counted(state, event)
    return _joined(state, event) if type(event) is Joined else _with_entries(state, event)


def _with_entries(state: State, event: Event) -> State:
    if type(event) is Begun:
        others = [entry for entry in state.entries if entry.id != event.entry.id]
        return replace(state, entries=(*others, event.entry))
    entries = tuple([kept for entry in state.entries if (kept := _after(entry, event))])
    return state if entries == state.entries else replace(state, entries=entries)


def _cleared(state: State, event: Counted) -> State:
    names = [name for name in state.counters | state.veiled if name.startswith(event.name)]
    return fold(state, [replace(event, name=name, how="set") for name in names])


def _counted(state: State, event: Counted) -> State:
    old = state.counters.get(event.name, 0)
    new = _moved(old, event)
    veiled = state.veiled
    if event.secret or event.name in veiled:
        # The players' number moves on its own. If it stopped when the true one hit a bound, that would give it away.
        shown = old - veiled.get(event.name, 0)
        veiled = _with(veiled, event.name, new - (shown if event.secret else _moved(shown, event)))
    elif new == old:
        return state
    return replace(state, counters=_with(state.counters, event.name, new), veiled=veiled)


def _moved(old: int, event: Counted) -> int:
    new = old + event.value if event.how == "add" else event.value if event.how == "set" else max(old, event.value)
    if event.cap is not None and new > event.cap:
        new = event.cap
    return new if new > 0 else 0


def _with(numbers: dict[str, int], name: str, value: int) -> dict[str, int]:
    changed = numbers.copy()
    changed[name] = value
    if not value:
        del changed[name]
    return changed


def _joined(state: State, event: Joined) -> State:
    if event.system == state.system:
        return replace(state, own_system=event.own)
    shelf = dict(state.shelf)
    returning = shelf.pop(event.system, State())
    kept = {entry.id: entry for entry in state.entries if entry.kind in event.keeps}
    left = tuple(entry for entry in state.entries if entry.id not in kept)
    if state.counters or state.veiled or left:
        shelf[state.system] = replace(state, entries=left, shelf={})
    entries = (*(entry for entry in returning.entries if entry.id not in kept), *kept.values())
    return replace(returning, system=event.system, own_system=event.own, entries=entries, shelf=shelf)


def _after(entry: Entry, event: Event) -> Entry | None:
    if type(event) is Elapsed:
        return None if entry.seconds is not None and entry.began + entry.seconds <= event.time else entry
    match event:
        case Rested():
            return _after_rest(entry, event)
        case Ended() if event.id == entry.id:
            return None
        case Revised() if event.id == entry.id:
            return replace(
                entry,
                data=entry.data | event.data,
                damage_bonus=entry.damage_bonus if event.damage_bonus is None else event.damage_bonus,
                detail=entry.detail if event.detail is None else event.detail,
            )
        case Moved() if event.id == entry.id:
            return replace(entry, item=event.item, item_name=event.item_name)
        case Released() if event.id == entry.id:
            return replace(entry, released=True, rest=event.rest) if entry.points or entry.drain else None
        case Rewound():
            return replace(entry, began=entry.began - event.seconds)
        case Turned() if entry.turn == ("next" if event.started else "this"):
            return replace(entry, turn="this") if event.started else None
    return entry


def _after_rest(entry: Entry, rest: Rested) -> Entry | None:
    if entry.turn:
        return None
    if entry.seconds is not None:
        left = min(entry.seconds, entry.began + entry.seconds - rest.time)
        # A rest may or may not have moved the clock, so the two are never added up.
        if left <= 0 or entry.seconds <= max(rest.seconds, (entry.days_rested + rest.days) * DAY):
            return None
    if rest.days and (entry.days or entry.seconds):
        entry = replace(entry, days_rested=entry.days_rested + rest.days)
    return None if entry.rest in ("short", rest.length) and entry.age(rest.time) >= entry.days else entry


def has_burned(state: State) -> bool:
    """Whether any counter lowers an ability score."""
    return not _DRAIN_NAMES.isdisjoint(state.counters)


def drains(state: State) -> dict[str, int]:
    """How far each ability score is lowered."""
    total = {name.removeprefix(DRAIN): lost for name, lost in state.counters.items() if name.startswith(DRAIN)}
    for entry in state.entries:
        for ability, lost in entry.drain.items():
            total[ability] = total.get(ability, 0) + lost
    return total


def drain_of(state: State, ability: Ability) -> int:
    lost = state.counters.get(DRAIN + ability, 0)
    return lost + sum([entry.drain.get(ability, 0) for entry in state.entries]) if state.entries else lost


def disadvantages(state: State) -> set[str]:
    return {roll for entry in state.entries if not entry.released for roll in entry.disadvantage}


def statuses(state: State) -> set[str]:
    return {status for entry in state.entries if not entry.released for status in entry.statuses}
