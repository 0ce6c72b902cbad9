"""Keeps a definition's counters in magic state, as distances from a start that may change."""

from collections.abc import Callable, Iterator
from typing import Any

from leywarden_rules import srd
from leywarden_rules.definitions import format as written
from leywarden_rules.definitions.facts import spell_of
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import Term, at_rank, constant
from leywarden_rules.draft import Draft
from leywarden_rules.formulas import LARGEST
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.mechanics.tracks import as_step
from leywarden_rules.system import System
from leywarden_rules.text import Words, say
from leywarden_rules.views import Gauge

LEVELS = range(10)
_MOST_GAUGES = 50  # of a counter that is kept per spell
# Which one of a counter: a level, a spell's id, or None where there is only one.
Place = int | str | None


def sharers(r: Draft[Any]) -> list[Draft[Any]]:
    """Every caster of the system has a copy of what the table shares, so that each panel and override follows."""
    if r.forecasting:
        return [r]
    others = (actor for actor, caster in r.party.items() if caster.state.system == r.state.system and actor != r.actor)
    return [r, *map(r.other, others)]


class Counter:
    """A track or a lock. The vocabulary fills in its terms, which may name other counters."""

    is_track = True
    label = maximum = start = shown = constant(1)

    def __init__(self, key: str, spec: written.Counter) -> None:
        self.key = key
        self.spec = spec
        self._bands = sorted(((least, name) for name, least in spec.bands.items()), reverse=True)

    def place(self, s: Scope) -> Place:
        """The one that is being cast."""
        return s.rank if self.spec.per == "level" else spell_of(s).id if self.spec.per == "spell" else None

    def places(self, s: Scope) -> list[Place]:
        """Of spells, only those that have been counted."""
        if self.spec.per != "spell":
            return list(LEVELS) if self.spec.per == "level" else [None]
        prefix = self.key + "."
        names = (name[len(prefix) :].rpartition(".")[0] for name in s.r.state.counters if name.startswith(prefix))
        return list(dict.fromkeys(names))

    def moved(self, s: Scope) -> list[Place]:
        """Those that are not at their start."""
        counters = s.r.state.counters
        prefix = self.key + "."
        if not (stored := {name.rpartition(".")[0] for name in counters if name.startswith(prefix)}):
            return []
        return [at for at in self.places(s) if self.name(at) in stored and self.value(s, at) != self.at_start(s, at)]

    def name(self, at: Place) -> str:
        return self.key if at is None else f"{self.key}.{at}"

    def most(self, s: Scope, at: Place) -> int:
        return max(self.spec.min, _at(s, at, self.maximum))

    def at_start(self, s: Scope, at: Place) -> int:
        return max(self.spec.min, min(_at(s, at, self.start), self.most(s, at)))

    def value(self, s: Scope, at: Place) -> int:
        name, counters = self.name(at), s.r.state.counters
        value = _at(s, at, self.start) + counters.get(name + ".up", 0) - counters.get(name + ".down", 0)
        return max(self.spec.min, min(value, _at(s, at, self.maximum)))

    def add(self, s: Scope, at: Place, amount: int, secret: bool) -> None:
        start, r = _at(s, at, self.start), s.r
        up, down = (f"{self.name(at)}.up", self.most(s, at) - start), (f"{self.name(at)}.down", start - self.spec.min)
        (growing, room), (shrinking, cap) = (up, down) if amount > 0 else (down, up)
        # Where one side has no room, the other gets the whole amount, which stays right on any other past.
        undone = min(abs(amount), r.counter(shrinking)) if room > 0 else abs(amount)
        for each in self._holders(s):
            each.count(shrinking, -undone, cap=max(0, cap), secret=secret)
            each.count(growing, abs(amount) - undone, cap=room, secret=secret)

    def reset(self, s: Scope, at: Place, secret: bool) -> None:
        """Without a place, it resets them all."""
        for each in self._holders(s):
            each.clear(self.name(at) + ".", secret=secret)

    def set(self, s: Scope, at: Place, value: int, secret: bool) -> None:
        self.reset(s, at, secret)
        self.add(s, at, value - _at(s, at, self.start), secret)

    def push(self, s: Scope, at: Place, value: int, secret: bool, sign: int) -> None:
        """Moves it up to a value, or with a `sign` of -1 down to one, unless it is already past it."""
        least, most, start = self.spec.min, self.most(s, at), self.at_start(s, at)
        if self.is_track and start == (least if sign > 0 else most) and (s.r.public or not secret):
            # This event keeps its meaning when an override changes what came before it.
            for each in self._holders(s):
                each.raise_to(
                    self.name(at) + (".up" if sign > 0 else ".down"), (max(least, min(value, most)) - start) * sign
                )
        elif (change := value - self.value(s, at)) * sign > 0:
            self.add(s, at, change, secret)

    def _holders(self, s: Scope) -> list[Draft[Any]]:
        return sharers(s.r) if self.spec.per == "table" else [s.r]

    def band(self, value: int) -> str:
        return next((name for least, name in self._bands if value >= least), "")

    def words(self, value: int) -> Words:
        if self.spec.kind == "lock" and not self._bands:
            return say("yes") if value else say("no")
        band = self.band(value)
        return (band if band.endswith(str(value)) else f"{value} ({band})") if band else str(value)

    def title(self, s: Scope, at: Place) -> Words:
        label: Words = _at(s, at, self.label)
        if at is None:
            return label
        if isinstance(at, int):
            return say("{label}, level {level}", label=label, level=at)
        known = (spell_of(s), *s.r.sheet.spells, srd.find(at, s.r.sheet.edition))
        return say("{label}: {spell}", label=label, spell=next((k.name for k in known if k and k.id == at), at))

    def pools(self, s: Scope) -> Iterator[Pool]:
        yield from ()

    def gauges(self, s: Scope) -> Iterator[Gauge]:
        is_single = self.spec.per in ("caster", "table")
        places = self.places(s) if is_single else self.moved(s)[:_MOST_GAUGES]
        for at in places:
            value, most = self.value(s, at), self.most(s, at)
            text = self.words(value) if self._bands or self.spec.kind == "lock" else ""
            yield Gauge(self.name(at), self.title(s, at), value, most if most < LARGEST else None, text)
        if not places:
            yield Gauge(self.key, self.title(s, None), 0, None, say("None"), editable=False)


def _at(s: Scope, at: Place, term: Term) -> Any:
    return at_rank(s, at, term.run) if type(at) is int else term.run(s)


class PoolCounter(Counter):
    """Of one caster, or of one caster's level."""

    is_track = False

    def pool(self, s: Scope, at: Place) -> Pool:
        return Pool(s.r, _at(s, at, self.maximum), "", self.name(at))

    def most(self, s: Scope, at: Place) -> int:
        return self.pool(s, at).maximum

    at_start = most

    def value(self, s: Scope, at: Place) -> int:
        return self.pool(s, at).available

    def add(self, s: Scope, at: Place, amount: int, secret: bool) -> None:
        self.pool(s, at).restore(amount, secret=secret)

    def set(self, s: Scope, at: Place, value: int, secret: bool) -> None:
        self.reset(s, at, secret)
        self.add(s, at, value - self.value(s, at), secret)

    def pools(self, s: Scope) -> Iterator[Pool]:
        for at in self.places(s):
            pool = self.pool(s, at)
            if pool.maximum or at is None:
                pool.label = self.title(s, at)
                yield pool

    def gauges(self, s: Scope) -> Iterator[Gauge]:
        yield from ()


class Borrowed(Counter):
    """A gauge of the Python system that a definition adds to."""

    is_track = False

    def __init__(self, gauge: Gauge, base: System[Any]) -> None:
        super().__init__(gauge.key, written.Counter())
        self._base = base
        self.is_editable = gauge.editable
        self.label = Term(lambda s: self._gauge(s).label, effort=100, words=())

    def _pool(self, s: Scope) -> Pool | None:
        return next((pool for pool in self._base.pools(s.r) if pool.key == self.key), None)

    def _gauge(self, s: Scope) -> Gauge:
        if pool := self._pool(s):
            return pool.gauge()
        missing = Gauge(self.key, written.label_for(self.key), 0, 0)
        return next((gauge for gauge in self._base.gauges(s.r) if gauge.key == self.key), missing)

    def most(self, s: Scope, at: Place) -> int:
        most = self._gauge(s).max
        return LARGEST if most is None else most

    def at_start(self, s: Scope, at: Place) -> int:
        return self.most(s, at) if self._pool(s) else 0

    def value(self, s: Scope, at: Place) -> int:
        return self._gauge(s).value

    def add(self, s: Scope, at: Place, amount: int, secret: bool) -> None:
        if pool := self._pool(s):
            pool.restore(amount, secret=secret)
        elif most := self.most(s, at):
            with as_step(s.r, secret=secret):
                self._base.adjust(s.r, self.key, max(0, min(self.value(s, at) + amount, most)))

    def reset(self, s: Scope, at: Place, secret: bool) -> None:
        self.set(s, at, self.at_start(s, at), secret)

    def set(self, s: Scope, at: Place, value: int, secret: bool) -> None:
        self.add(s, at, value - self.value(s, at), secret)


def reader(read: Callable[[Scope, Place], int], counter: Counter) -> Callable[[Scope], int]:
    """Of the one that is being cast."""
    if counter.spec.per in ("caster", "table"):
        return lambda s: read(s, None)
    return lambda s: read(s, counter.place(s))
