"""Adventuring days for one caster under one set of rules.

The rules are pure, so a situation and the faces rolled in it always give the same ruling. Each is decided once and
remembered, for every face that the rules cannot tell apart, and most of a long run only rolls dice and follows them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from leywarden_rules.commands import Cast, Clock, Rest
from leywarden_rules.dice import Face
from leywarden_rules.draft import DEATH
from leywarden_rules.engine import panels
from leywarden_rules.lab.player import MOST_REMEDIES, Choice, Moment, Player
from leywarden_rules.sheet import HOUR, MINUTE
from leywarden_rules.views import Gauge

BETWEEN_CASTS = 10 * MINUTE
_MOST_REMEMBERED = 20_000  # situations
_MOST_FACES = 3  # a ruling with more dice than this is unlikely to come up again
_SHORT_REST = Choice(Rest("short"), 0)
_fingerprint = msgspec.msgpack.Encoder().encode


class Day(NamedTuple):
    """One day's totals. The field names are the keys in MEASURES."""

    casts: int
    failures: int
    spell_levels: int
    hp_lost: int
    exhaustion: int
    corruption: int
    corrupted: bool
    downed: bool
    deaths: bool
    capped: bool


class _Step(NamedTuple):
    then: "_Situation"
    casts: int
    failures: int
    spell_levels: int
    hp_lost: int


class _Die(NamedTuple):
    """The rules roll this die next."""

    size: int
    faces: dict[int, "_Die | _Step"]


class _Situation:
    __slots__ = ("choice", "corruption", "moment", "next", "sheet", "standing")

    def __init__(self, moment: Moment, sheet: int) -> None:
        self.moment = moment
        self.sheet = sheet
        self.standing = moment.snapshot.sheet.hp > 0
        self.choice: Choice | None = None
        self.corruption: int | None = None
        self.next: dict[int, _Die | _Step] = {}  # by whether the caster rests


class Adventure:
    def __init__(
        self, player: Player, start: Moment, casts: Sequence[Cast], *, remembered: int = _MOST_REMEMBERED
    ) -> None:
        self._player = player
        self._start = start
        self._casts = casts
        self._remembered = remembered
        self._situations: dict[tuple[int, bytes], _Situation] = {}
        self._sheets: dict[bytes, int] = {}  # numbers them, since a sheet is large and most steps leave it as it is
        self._dawn = self._situation(start)

    @property
    def remembered(self) -> int:
        return len(self._situations)

    def track(self, moment: Moment) -> Gauge | None:
        r = panels.reading(self._player.actor, moment.snapshot, self._player.rules, moment.time)
        return r.system.corruption(r)

    def day(self, face: Face, most_casts: int, short_rests: int) -> Day:
        if len(self._situations) > self._remembered:
            self.forget()
        now = self._dawn
        casts = failures = spell_levels = hp_lost = 0
        stretches = short_rests + 1
        for stretch in range(stretches):
            if stretch and now.standing:
                now = self._step(now, _SHORT_REST, face).then
            # Each stretch has its share of the day's casts, and what it leaves unused passes to the next.
            allowed, remedies = -(-most_casts * (stretch + 1) // stretches), 0
            while now.standing and casts < allowed and remedies <= MOST_REMEDIES:
                choice = now.choice = now.choice or self._player.choose(now.moment, self._casts)
                if choice.command is None:
                    break
                now, cast, failed, levels, lost = self._step(now, choice, face)
                remedies = 0 if cast else remedies + 1
                casts += cast
                failures += failed
                spell_levels += levels
                hp_lost += lost
        snapshot, corruption = now.moment.snapshot, self._corruption(now) - self._corruption(self._dawn)
        dead = not now.standing and any(entry.id == DEATH for entry in snapshot.state.entries)
        body = (hp_lost, snapshot.sheet.exhaustion, corruption, corruption > 0, not now.standing, dead)
        return Day(casts, failures, spell_levels, *body, casts == most_casts)

    def forget(self) -> None:
        """Empties the cache. Situations refer to each other, so cutting the links frees them without the collector."""
        for situation in self._situations.values():
            situation.next.clear()
        self._situations.clear()
        self._sheets.clear()
        self._dawn = self._situation(self._start)

    def _corruption(self, situation: _Situation) -> int:
        if situation.corruption is None:
            gauge = self.track(situation.moment)
            situation.corruption = gauge.value if gauge else 0
        return situation.corruption

    def _situation(self, moment: Moment, earlier: _Situation | None = None) -> _Situation:
        snapshot = moment.snapshot
        if earlier and earlier.moment.snapshot.sheet is snapshot.sheet:
            sheet = earlier.sheet
        else:
            sheet = self._sheets.setdefault(_fingerprint(snapshot.sheet), len(self._sheets))
        key = (sheet, _fingerprint((snapshot.state, moment.time, moment.passed)))
        if (found := self._situations.get(key)) is None:
            found = self._situations[key] = _Situation(moment, sheet)
        return found

    def _step(self, now: _Situation, choice: Choice, face: Face) -> _Step:
        """Rolls the same dice in the same order, whether or not the ruling is remembered."""
        resting = choice is _SHORT_REST
        rolled: list[int] = []
        known = now.next.get(resting)
        while isinstance(known, _Die):
            rolled.append(face(known.size))
            known = known.faces.get(rolled[-1])
        if known:
            return known

        sizes: list[int] = []

        def replay(size: int) -> int:
            sizes.append(size)
            if len(rolled) < len(sizes):
                rolled.append(face(size))
            return rolled[len(sizes) - 1]

        step, alike = self._decide(now, choice, replay)
        if self._remembered and len(sizes) <= _MOST_FACES:
            branches: dict[int, Any] = now.next
            key = int(resting)
            for size, number in zip(sizes, rolled, strict=True):
                branches, key = branches.setdefault(key, _Die(size, {})).faces, number
            branches[key] = step
            branches.update(dict.fromkeys(alike, step))
        return step

    def _decide(self, now: _Situation, choice: Choice, face: Face) -> tuple[_Step, Sequence[int]]:
        """Also gives the faces of the last die that lead to the same step."""
        moment, command = now.moment, choice.command
        assert command
        after, decision, alike = self._player.play(moment, command, face)
        if isinstance(command, Cast) and decision.outcome == "refused":
            return _Step(self._situation(moment._replace(passed=choice.passed + 1), now), 0, 0, 0, 0), alike
        # A random table can bring anything back, so the player then starts from the best spell again.
        after = Moment(after.snapshot, after.time, 0 if decision.random_tables else choice.passed)
        old, new = moment.snapshot.sheet, after.snapshot.sheet
        lost = max(0, old.hp + old.temp_hp - new.hp - new.temp_hp)
        # The clock moves only while something is timed, so that equal situations recur and the cache is used.
        if new.hp and any(entry.is_timed for entry in after.snapshot.state.entries):
            later = Moment(after.snapshot, after.time + (HOUR if choice is _SHORT_REST else BETWEEN_CASTS))
            actor = self._player.actor
            after, alike = (
                self._player.play(later, Clock(actor, actor, rested=HOUR * (choice is _SHORT_REST)), face).after,
                (),
            )
        cast = isinstance(command, Cast)
        levels = decision.plan.level if decision.plan else 0
        return _Step(self._situation(after, now), cast, cast and decision.outcome == "failure", levels, lost), alike
