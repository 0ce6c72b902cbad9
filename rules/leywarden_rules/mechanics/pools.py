"""Pools of points. Only what was spent is stored, so a maximum can change at any time."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.text import Words
from leywarden_rules.views import Gauge

MAIN = "points"
_POINTS = attrgetter("points")


@lru_cache(maxsize=256)
def _counters(key: str) -> tuple[str, str]:
    return f"{key}.spent", f"{key}.bonus"


class Pool:
    """A view of a draft's counters. The main pool also counts the sheet's extra points and what entries hold."""

    __slots__ = ("_bonus", "_r", "_spent", "key", "label", "maximum")

    def __init__(self, r: Draft[Any], maximum: int, label: Words, key: str = MAIN) -> None:
        self._r = r
        if key == MAIN:
            maximum += r.sheet.extra_points
        self.maximum = maximum if maximum > 0 else 0
        self.label = label
        self.key = key
        self._spent, self._bonus = _counters(key)

    @property
    def spent(self) -> int:
        return self._r.counter(self._spent)

    @property
    def held(self) -> int:
        return sum(map(_POINTS, self._r.state.entries)) if self.key == MAIN else 0

    @property
    def available(self) -> int:
        state = self._r.state
        balance = self.maximum + state.counters.get(self._bonus, 0) - state.counters.get(self._spent, 0)
        if state.entries and self.key == MAIN:
            balance -= self.held
        return balance if balance > 0 else 0

    @property
    def _balance(self) -> int:
        return self.maximum + self._r.counter(self._bonus) - self.spent - self.held

    def pay(self, cost: int, hold: Entry | None = None) -> int:
        """Take as much of the cost as there is, and give that amount. Held points outlast a refill."""
        paid = min(cost, self.available)
        if hold:
            self._r.begin(replace(hold, points=paid))
        else:
            self._r.count(self._spent, paid)
        self._tally(paid)
        return paid

    def refund(self, points: int) -> None:
        """Give back part of this ruling's payment. It would betray a blind roll, so it is then hidden."""
        self._r.count(self._spent, -points, secret=True)
        self._tally(-points)

    def restore(self, points: int, *, secret: bool = False) -> int:
        """Regain spent points, or lose some if negative. Gives the real change."""
        before = self.available
        # Points spent beyond a maximum that has since fallen must not swallow the gain.
        change = points + before - self._balance if points > 0 else max(points, -before)
        self._r.count(self._spent, -change, secret=secret)
        return self.available - before

    def grant(self, points: int) -> None:
        """Add points that may pass the maximum and last until a refill."""
        self._r.count(self._bonus, points + self.available - self._balance)

    def refill(self) -> None:
        self._r.set(self._spent, 0)
        self._r.set(self._bonus, 0)

    def set(self, points: int) -> None:
        free = self.maximum - self.held
        self._r.set(self._spent, max(0, free - points))
        self._r.set(self._bonus, max(0, points - free))

    def gauge(self) -> Gauge:
        return Gauge(self.key, self.label, self.available, self.maximum)

    def _tally(self, points: int) -> None:
        if self.key == MAIN:
            self._r.context.paid = (self._r.context.paid or 0) + points
