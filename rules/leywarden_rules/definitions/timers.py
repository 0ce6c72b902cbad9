"""Runs a definition's ticks as turns, world time and rests pass. An entry holds the time up to which one has run."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from leywarden_rules.commands import Clock, Rest
from leywarden_rules.definitions.counting import TICKS
from leywarden_rules.definitions.facts import IN_COMBAT, fighting
from leywarden_rules.definitions.format import Tick
from leywarden_rules.definitions.program import Run
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import DAY, HOUR, MINUTE, ROUND
from leywarden_rules.state import TIMER, Begun, Entry

_PERIODS = {"turn": ROUND, "turn-end": ROUND, "minute": MINUTE, "hour": HOUR, "day": DAY}
MOST_TICKS = 1000  # at once, so that a year on the clock does not make a formula run away
_FIGHTING = "fighting"  # marks an entry whose fight matters, since a wound or a changed sheet does not tell of one


class Timer:
    def __init__(self, name: str, tick: Tick, is_running: Callable[[Scope], object], steps: Run) -> None:
        self._id = f"{TIMER}.{name}"
        self._every = tick.every
        self._is_running = is_running
        self._steps = steps

    def follow(self, r: Draft[Any]) -> None:
        """It starts when its test comes to hold, so a table where nothing is due stores nothing as time passes."""
        entry = r.entry(self._id)
        is_fighting = fighting(r.command)
        if is_fighting is None:
            is_fighting = bool(entry and entry.data.get(_FIGHTING) and not isinstance(r.command, Rest))
        is_wanted = self._holds(r, is_fighting)
        if entry and not is_wanted:
            r.end(entry)
        elif is_wanted and not entry:
            r.begin(Entry(self._id, TIMER, "", show="nowhere"))
        is_unmarked = is_fighting and (entry := r.entry(self._id)) and _FIGHTING not in entry.data
        if entry and is_unmarked and (self._every == "combat" or not self._holds(r, False)):
            r.revise(entry, fighting=1)

    def clock(self, r: Draft[Any], clock: Clock) -> None:
        entry = r.entry(self._id)
        if self._every == "combat":
            if entry and _FIGHTING in entry.data and not clock.combat:
                r.end(entry)
                self._run(r, 1)
            return
        period = _PERIODS[self._every]
        # A rest's hours are counted when the rest is reported.
        since = min(entry.began + clock.rested, r.time) if entry else r.time
        ticks = (r.time - since) // period
        until = since + ticks * period
        if period == ROUND and r.actor == (clock.started if self._every == "turn" else clock.ended):
            ticks, until = max(1, ticks), r.time
        elif period == ROUND and clock.combat and ticks:
            # In a fight the caster's turns count the rounds, and world time only makes up for turns that never came.
            ticks, until = ticks - 1, until - period
        if entry and until != entry.began:
            r.emit(Begun(replace(entry, began=until)))
        self._run(r, ticks)

    def rest(self, r: Draft[Any], rest: Rest) -> None:
        entry = r.entry(self._id)
        if self._every == "combat":
            ticks = int(bool(entry and _FIGHTING in entry.data))
        elif self._every == "day":
            ticks = max(rest.seconds // DAY, rest.length == "long" and rest.new_day)
        else:
            ticks, entry = rest.seconds // _PERIODS[self._every], None
        if entry and ticks:
            r.end(entry)
        self._run(r, ticks)

    def _holds(self, r: Draft[Any], in_combat: bool) -> object:
        s = Scope(r)
        s.named[IN_COMBAT] = in_combat
        return self._is_running(s)

    def _run(self, r: Draft[Any], ticks: int) -> None:
        # The end of a fight is still part of it.
        if ticks and self._holds(r, self._every == "combat" or bool(fighting(r.command))):
            s = Scope(r)
            s.named[TICKS] = min(ticks, MOST_TICKS)
            self._steps(s)
