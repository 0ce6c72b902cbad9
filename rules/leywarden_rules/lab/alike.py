"""Finds the faces of a die that a ruling cannot tell apart, so that deciding it once stands for all of them."""

from collections.abc import Callable, Sequence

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
        return self._last.faces if self._last else ()

    def total(self, purpose: str, count: int, size: int, colour: bool) -> Roll[int]:
        self._last = None
        return super().total(purpose, count, size, colour)

    def handful(self, purpose: str, count: int, size: int) -> Roll[tuple[int, ...]]:
        self._last = None
        return super().handful(purpose, count, size)

    def check(self, purpose: str, size: int, bonus: Bonus, colour: bool) -> Roll[_Value]:
        roll = super().check(purpose, size, bonus, colour)
        is_one_plain_die = bonus == Bonus(bonus.flat)
        self._last = _Watched(roll, range(1, size + 1)) if is_one_plain_die else None
        return self._last or roll


class _Watched(Roll[_Value]):
    """Keeps the faces that answer every question so far as its own does."""

    __slots__ = ("faces",)

    def __init__(self, roll: Roll[_Value], faces: Sequence[int]) -> None:
        super().__init__(roll.value, roll.dice)
        self.faces = faces

    @property
    def value(self) -> _Value:
        self.faces = ()
        return self._value

    def test(self, question: Callable[[_Value], bool]) -> bool:
        return self.which(question)

    def which(self, question: Callable[[_Value], K], effort: int = 1) -> K:
        answer = question(self._value)
        self.faces = [face for face in self.faces if question((face, face)) == answer]
        return answer
