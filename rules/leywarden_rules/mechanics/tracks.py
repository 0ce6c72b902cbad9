"""Counters that a caster carries, such as corruption or the attempts made since a rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from leywarden_rules.draft import Draft
from leywarden_rules.state import Counted
from leywarden_rules.text import Words
from leywarden_rules.views import Gauge


class Track(Struct, frozen=True, gc=False):
    key: str
    label: Words = ""

    def value(self, r: Draft[Any]) -> int:
        return r.state.counters.get(self.key, 0)

    def gain(self, r: Draft[Any], amount: int, cap: int | None = None) -> int:
        """Add what the dice gave, hidden if they were. A value already past the cap stays. Gives the new value."""
        r.count(self.key, amount, cap=None if cap is None else max(cap, self.value(r)), secret=True)
        return self.value(r)

    def attempt(self, r: Draft[Any], allowed: int | None) -> int:
        """Count one use against a limit, if there is one. Gives how many are now beyond it."""
        r.count(self.key, 1)
        return 0 if allowed is None else max(0, self.value(r) - allowed)

    def reset(self, r: Draft[Any]) -> None:
        r.set(self.key, 0)

    def is_hidden(self, r: Draft[Any]) -> bool:
        """A blind or private cast has added to it, so a row with its total is for GMs."""
        return r.is_hidden(self.key)

    def gauge(self, r: Draft[Any], most: int | None = None, text: Words = "") -> Gauge:
        return Gauge(self.key, self.label, self.value(r), most, text)


@contextmanager
def as_step(r: Draft[Any], *, secret: bool = False) -> Iterator[None]:
    """Counters that are set inside are moved there by adding instead.

    As a step, the change follows an override of an earlier ruling and leaves what that one hid hidden.
    """
    state, earlier = r.state, len(r.events)
    yield
    changes = [event for event in r.events[earlier:] if isinstance(event, Counted)]
    if len(changes) == len(r.events) - earlier:
        wanted, r.state = r.state.counters, state
        del r.events[earlier:]
        for name in sorted(wanted | state.counters):
            r.count(name, wanted.get(name, 0) - r.counter(name), secret=secret)
