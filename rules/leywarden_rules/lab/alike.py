"""Finds the faces of a die that a ruling cannot tell apart, so that deciding it once stands for all of them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import filterfalse

from leywarden_rules.dice import DiceCup, Face, K, Roll
from leywarden_rules.sheet import Bonus

_Value = tuple[int, int]


class WatchedCup(DiceCup):
    __slots__ = ("_last",)

    def __init__(self, face: Face) -> None:
        super().__init__(face)
        self._last: _Watched | None = None

    @property
    def alike(self) -> Sequence[int]:
        """Faces of the last die that would have given the very same ruling."""
        return [face for face, _ in self._last.alike] if self._last else ()

    def total(self, purpose: str, count: int, size: int, colour: bool) -> Roll[int]:
        self._last = None
        return super().total(purpose, count, size, colour)

    def handful(self, purpose: str, count: int, size: int) -> Roll[tuple[int, ...]]:
        self._last = None
        return super().handful(purpose, count, size)

    def check(self, purpose: str, size: int, bonus: Bonus, colour: bool) -> Roll[_Value]:
        roll = super().check(purpose, size, bonus, colour)
        is_one_plain_die = bonus == Bonus(bonus.flat)
        self._last = _Watched(roll, _values(size)) if is_one_plain_die else None
        return self._last or roll


@cache
def _values(size: int) -> Sequence[_Value]:
    return [(face, face) for face in range(1, size + 1)]


class _Watched(Roll[_Value]):
    """Keeps the values that answer every question so far as its own does."""

    __slots__ = ("alike",)

    def __init__(self, roll: Roll[_Value], alike: Sequence[_Value]) -> None:
        super().__init__(roll.value, roll.dice)
        self.alike = alike

    @property
    def value(self) -> _Value:
        self.alike = ()
        return self._value

    def test(self, question: Callable[[_Value], bool]) -> bool:
        answer = question(self._value)
        self.alike = list(filter(question, self.alike) if answer else filterfalse(question, self.alike))
        return answer

    def which(self, question: Callable[[_Value], K], effort: int = 1) -> K:
        answer = question(self._value)
        self.alike = [value for value in self.alike if question(value) == answer]
        return answer
