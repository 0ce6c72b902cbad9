"""Odds by brute force: rule on a case once for every way that its dice can fall."""

from collections import Counter
from fractions import Fraction
from functools import cache
from unittest.mock import patch

from msgspec.structs import asdict, replace

from leywarden_rules import simulated
from leywarden_rules.dice import DiceCup
from leywarden_rules.engine import referee
from leywarden_rules.views import Chance, Odds


class _UnrolledError(Exception):
    """The rules asked for a die that the script does not have yet."""


@cache
def _handfuls(count, size):
    """One real handful of faces for each total, with its exact chance."""
    ways = Counter({0: 1})
    for _ in range(count):
        before, ways = ways, Counter()
        for total, n in before.items():
            for face in range(1, size + 1):
                ways[total + face] += n
    return [
        (tuple((total + nth) // count for nth in range(count)), Fraction(n, size**count)) for total, n in ways.items()
    ]


class _Script:
    def __init__(self, faces):
        self.faces = list(faces)
        self.summing = 1  # how many dice the rules are adding up

    def __call__(self, size):
        if not self.faces:
            raise _UnrolledError(_handfuls(self.summing, size))
        return self.faces.pop(0)


class _Cup(DiceCup):
    """Sums go by their totals. Checks, with their advantage and bonus dice, go face by face."""

    def total(self, purpose, count, size, colour):
        self._face.summing = count
        rolled = super().total(purpose, count, size, colour)
        self._face.summing = 1
        return rolled


def rulings(case):
    """Every (chance, decision), with holds approved and questions answered by their defaults."""
    found, open_ = [], [((), Fraction(1), replace(case.tweaks, approved=True))]
    with patch.object(referee, "DiceCup", _Cup):
        while open_:
            faces, chance, tweaks = open_.pop()
            try:
                decision = referee.decide(replace(case, tweaks=tweaks), _Script(faces))
            except _UnrolledError as unrolled:
                open_.extend(((*faces, *more), chance * share, tweaks) for more, share in unrolled.args[0])
                continue
            if question := decision.card and decision.card.question:
                open_.append(
                    (faces, chance, replace(tweaks, answers=tweaks.answers | {question.key: question.default}))
                )
            else:
                found.append((chance, decision))
    assert sum(chance for chance, _ in found) == 1
    return found


def odds(case, paid):
    """`paid` reads a ruling's cost off the seats before and after it."""
    before = case.snapshot
    success = drop = death = cost = harm = Fraction(0)
    costs, harms, named = [], [], Counter()
    for chance, decision in rulings(case):
        assert decision.outcome != "refused", decision.card
        change = next(change for change in decision.changes if change.actor == case.actor)
        old, new = before.sheet, simulated.after(before.sheet, before.state, change.state, change.deltas)
        costs.append(paid(before, replace(before, sheet=new, state=change.state), decision))
        harms.append(max(0, old.hp + old.temp_hp - new.hp - new.temp_hp))
        success += chance * (decision.outcome != "failure")
        drop += chance * (new.hp == 0 and (old.hp > 0 or "dead" in new.conditions))
        death += chance * ("dead" in new.conditions)
        named.update(dict.fromkeys(decision.reported.get("outcomes", ()), chance))
        cost += chance * costs[-1]
        harm += chance * harms[-1]
    outcomes = tuple(Chance(name, float(chance)) for name, chance in named.items())
    return Odds(float(success), float(drop), float(death), float(cost), max(costs), float(harm), max(harms), outcomes)


def figures(odds):
    """Flat, for `pytest.approx`."""
    numbers = asdict(odds)
    return {f"chance of {each.label}": each.chance for each in numbers.pop("outcomes")} | numbers
