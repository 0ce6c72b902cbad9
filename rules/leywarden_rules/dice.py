"""Dice are handed in. Rules ask for a roll and put questions to it, so the same code can be played or forecast."""

from collections.abc import Callable, Hashable, Mapping
from itertools import accumulate
from typing import Generic, Literal, Protocol, TypeVar

from leywarden_rules.sheet import Bonus
from leywarden_rules.views import Dice

MOST_DICE = 4096
DIE_CHAIN = (3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 30)
_KEEP: dict[int, Literal["all", "highest", "lowest"]] = {0: "all", 1: "highest", -1: "lowest"}

Face = Callable[[int], int]  # die size -> a face
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Roll(Generic[T]):
    """A rolled value. Prefer `test` to `value`: a forecast follows every answer that the rules can tell apart."""

    __slots__ = ("_value", "bonus", "dice")

    def __init__(self, value: T, dice: tuple[Dice, ...] = (), bonus: int = 0) -> None:
        self._value = value
        self.dice = dice
        self.bonus = bonus  # the part of the value that no die shows

    @property
    def value(self) -> T:
        return self._value

    def test(self, question: Callable[[T], bool]) -> bool:
        return question(self._value)

    def which(self, question: Callable[[T], K], effort: int = 1) -> K:
        """A `test` with any number of answers. A forecast follows each of them once.

        `effort` is how many simple tests the question is worth, for the forecast's budget.
        """
        return question(self._value)

    def plus(self: "Roll[int]", bonus: int) -> "Roll[int]":
        """Use it in place of this roll. Its total is never below 0."""
        return Roll(max(0, self._value + bonus), self.dice, self.bonus + bonus)


class DiceSource(Protocol):
    """With `colour`, the rules promise that the roll bears on neither success, cost, hit points nor life."""

    def total(self, purpose: str, count: int, size: int, colour: bool) -> Roll[int]: ...

    def check(self, purpose: str, size: int, bonus: Bonus, colour: bool) -> Roll[tuple[int, int]]:
        """Give (the face that counts, that face plus the bonus dice)."""

    def handful(self, purpose: str, count: int, size: int) -> Roll[tuple[int, ...]]:
        """Give the separate faces, lowest first."""

    def spend(self, effort: int) -> None:
        """Count other work against a forecast's budget, in simple tests."""


class DiceCup:
    """Rolls real faces, and gives the same ones back when a ruling is decided again."""

    __slots__ = ("_face", "_kept", "rolled")

    def __init__(self, face: Face, kept: Mapping[str, Dice] = {}) -> None:
        self._face = face
        self._kept = kept
        self.rolled: dict[str, Dice] = {}

    def total(self, purpose: str, count: int, size: int, colour: bool) -> Roll[int]:
        dice = self.rolled[purpose] = Dice(purpose, size, self._faces(purpose, count, size))
        return Roll(sum(dice.faces), (dice,))

    def check(self, purpose: str, size: int, bonus: Bonus, colour: bool) -> Roll[tuple[int, int]]:
        faces = standing = self._faces(purpose, 2 if bonus.advantage else 1, size)
        rerolled = bonus.lucky and 1 in faces
        if rerolled:
            faces += self._faces(purpose, 1, size, start=len(faces))
            first_one = faces.index(1)
            standing = faces[:first_one] + faces[first_one + 1 :]
        face = max(standing) if bonus.advantage > 0 else min(standing) if bonus.advantage else standing[0]
        natural = total = bonus.counted(face)
        moved = None if natural == face else natural
        first = self.rolled[purpose] = Dice(purpose, size, faces, _KEEP[bonus.advantage], False, rerolled, moved)
        dice: tuple[Dice, ...] = (first,)
        for count, extra_size in bonus.dice:
            name = f"{purpose}+{len(dice)}"
            extra = self.rolled[name] = Dice(
                name, extra_size, self._faces(name, abs(count), extra_size), negative=count < 0
            )
            total += sum(extra.faces) * (-1 if count < 0 else 1)
            dice += (extra,)
        return Roll((natural, total), dice)

    def handful(self, purpose: str, count: int, size: int) -> Roll[tuple[int, ...]]:
        dice = self.rolled[purpose] = Dice(purpose, size, self._faces(purpose, count, size))
        return Roll(tuple(sorted(dice.faces)), (dice,))

    def spend(self, effort: int) -> None:
        pass

    def _faces(self, purpose: str, count: int, size: int, start: int = 0) -> tuple[int, ...]:
        if purpose not in self._kept:
            return (self._face(size),) if count == 1 else tuple(map(self._face, [size] * count))
        kept = self._kept[purpose].faces[start : start + count]
        # A face that the new die also has stands, so correcting "fast cast" does not become a reroll.
        faces = [face if face <= size else self._face(size) for face in kept]
        faces.extend(self._face(size) for _ in range(count - len(faces)))
        return tuple(faces)


def step_die(size: int, steps: int, chain: tuple[int, ...] = DIE_CHAIN) -> int:
    """Move along a chain of die sizes, stopping at its ends."""
    sizes = sorted({*chain, size})
    return sizes[max(0, min(sizes.index(size) + steps, len(sizes) - 1))]


def add_die(ways: list[int], size: int) -> list[int]:
    """`ways` counts how each total can come up, from the lowest total on. Gives the same with one more die."""
    sums = [0, *accumulate(ways)]
    return [sums[min(end, len(ways))] - sums[max(0, end - size)] for end in range(1, len(ways) + size)]
