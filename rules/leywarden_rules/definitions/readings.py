"""What a defined system shows between rulings: its panel, its page for players, and what a scenario may expect."""

from typing import Any

from leywarden_rules.commands import Value
from leywarden_rules.definitions import inputs
from leywarden_rules.definitions.counters import Borrowed, Counter, PoolCounter
from leywarden_rules.definitions.expressions import wording
from leywarden_rules.definitions.format import Definition
from leywarden_rules.definitions.mistakes import Mistake, within
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.vocabulary import Vocabulary
from leywarden_rules.draft import DEATH, UNCONSCIOUS, Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.state import Counted
from leywarden_rules.system import System
from leywarden_rules.text import english, slug
from leywarden_rules.views import Gauge

MOST_EFFORT = 5000  # of one panel
_FALLEN = (DEATH, UNCONSCIOUS)


class Readings:
    def __init__(self, definition: Definition, names: Vocabulary, base: System[Any]) -> None:
        self._base = base
        self._names = names
        self._counters = [counter for counter in names.counters.values() if not isinstance(counter, Borrowed)]
        self._pools = [counter for counter in self._counters if isinstance(counter, PoolCounter)]
        self._tracks = [counter for counter in self._counters if counter not in self._pools]
        self.switches = [inputs.Switch(name, spec) for name, spec in definition.setting.items() if spec.switch]
        self._about = []
        for index, paragraph in enumerate(definition.about):
            with within(f"about: paragraph {index + 1}", "about", index):
                self._about.append(names.steady(wording(paragraph, names)))
        self.reads: set[str] = set()  # the names that shape a counter
        self.effort = names.effort_once
        for counter in self._counters:
            terms = (names.term(counter.key), counter.label, counter.shown)
            self.reads.update(*(term.reads for term in terms))
            self.effort += sum(term.effort for term in terms) * (10 if counter.spec.per in ("level", "spell") else 2)
        if self.effort > MOST_EFFORT:
            raise Mistake("counter: there are too many for one panel, or their formulas are too long", ("counter",))

    def hooks(self) -> dict[str, Any]:
        hooks: dict[str, Any] = {"gauges": self._gauges, "adjust": self._adjust, "readout": self._readout}
        if self._pools:
            hooks["pools"] = self._all_pools
        if self._about:
            hooks["about"] = lambda r: [paragraph.run(Scope(r)) for paragraph in self._about]
        if harm := next((counter for counter in self._tracks if counter.spec.harm), None):
            hooks["corruption"] = lambda r: Gauge(harm.key, harm.title(Scope(r), None), _total(harm, Scope(r)))
        if self.switches or any(counter.spec.per == "table" for counter in self._counters):
            hooks |= {"shares": True, "enrol": self._enrol}
        return hooks

    def _all_pools(self, r: Draft[Any]) -> list[Pool]:
        s = Scope(r)
        return [*self._base.pools(r), *[pool for each in self._pools if each.shown.run(s) for pool in each.pools(s)]]

    def _gauges(self, r: Draft[Any]) -> list[Gauge]:
        s = Scope(r)
        own = [gauge for counter in self._tracks if counter.shown.run(s) for gauge in counter.gauges(s)]
        return [*self._base.gauges(r), *own, *[switch.gauge(r) for switch in self.switches]]

    def _adjust(self, r: Draft[Any], key: str, value: int) -> None:
        name, _, at = key.partition(".")
        counter = self._names.counters.get(name)
        if counter not in self._tracks or counter is None:
            self._base.adjust(r, key, value)
        else:
            counter.set(Scope(r), int(at) if counter.spec.per == "level" else at or None, value, False)

    def _readout(self, r: Draft[Any]) -> dict[str, Value]:
        s, values = Scope(r), dict(self._base.readout(r))
        for counter in self._counters:
            values |= {counter.name(at): counter.value(s, at) for at in counter.places(s)}
            if counter.spec.per in ("level", "spell"):
                values[counter.key] = tuple(map(str, counter.moved(s)))
            elif counter.spec.bands:
                values[f"{counter.key}.band"] = counter.band(counter.value(s, None))
        lasting = tuple(
            sorted(slug(english(e.label)) for e in r.state.entries if e.show == "effect" and e.id not in _FALLEN)
        )
        return {"effects": lasting} | values

    def _enrol(self, r: Draft[Any]) -> None:
        """A newcomer gets a copy of what the table shares."""
        self._base.enrol(r)
        shared = (inputs.SWITCH, *(each.key + "." for each in self._counters if each.spec.per == "table"))
        others = (each.state for actor, each in r.party.items() if actor != r.actor)
        if state := next((state for state in others if state.system == r.state.system), None):
            for prefix in shared:
                r.clear(prefix)
            for name, value in state.counters.items():
                if name.startswith(shared):
                    hidden = state.veiled.get(name, 0)
                    r.set(name, value - hidden)
                    if hidden:
                        r.emit(Counted(name, value, "set", secret=True))


def _total(counter: Counter, s: Scope) -> int:
    return sum(counter.value(s, at) for at in counter.places(s))
