"""What the steps of one ruling have read and rolled so far."""

from typing import Any

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.formulas import FormulaError
from leywarden_rules.views import Dice

MOST_DICE, LARGEST_DIE = 1000, 10_000  # in one ruling


class Made:
    """A roll that has a name. In a forecast it has no result yet, and a formula assumes each in turn."""

    __slots__ = ("assumed", "bonus", "dc", "passed", "roll")

    def __init__(self, roll: Roll[Any], bonus: int = 0, dc: int = 0, passed: bool = False) -> None:
        self.roll = roll
        self.bonus = bonus
        self.dc = dc
        self.passed = passed
        self.assumed: Any = None

    @property
    def result(self) -> Any:
        return self.roll.value if self.assumed is None else self.assumed


class Scope:
    # These are class attributes because most rulings never change them.
    dialog: str | None = None  # whose options are on offer: an action's, or "" for a cast's
    purpose = ""  # of the dice that a formula rolls
    thrown: tuple[Dice, ...] = ()  # by formulas, and not yet on the card
    adds_dice = True  # the formula only adds its dice to other numbers
    dice_left = MOST_DICE
    priced_in = ""  # the source of the payment that is the ruling's price
    asked = charged = paid = 0  # of that price: by the steps, after any change by a GM, and in the end

    def __init__(self, r: Draft[Any], rank: int = 0) -> None:
        self.r = r
        self.rank = rank
        self.named: dict[str, int | str] = {}  # options, answers, kept numbers and the facts of the moment
        self.rolls: dict[str, Made] = {}
        self._outer: list[Scope | None] = []

    def __enter__(self) -> None:
        """A table's row finds the scope on the draft. It is taken off again, or the two would keep each other alive."""
        self._outer.append(self.r.scope)
        self.r.scope = self

    def __exit__(self, *_: object) -> None:
        self.r.scope = self._outer.pop()

    def allow(self, count: int, size: int) -> None:
        self.dice_left -= count
        if self.dice_left < 0 or size > LARGEST_DIE:
            raise FormulaError(f"one ruling may roll {MOST_DICE:,} dice of up to {LARGEST_DIE:,} faces")

    def throw(self, count: int, size: int) -> Roll[int]:
        if count < 1 or size < 1:
            return Roll(0)
        self.allow(count, size)
        roll = self.r.roll(count, size, self.purpose)
        self.thrown += roll.dice
        return roll

    def shown(self, result: int, *, is_in_text: bool = True) -> Roll[int] | None:
        """The dice just thrown, for the row that has their result.

        A row reads as a sum. So if its text has the result, dice that were compared or multiplied stand alone.
        """
        dice, self.thrown = self.thrown, ()
        if not dice:
            return None
        faces = sum([sum(group.faces) for group in dice])
        return Roll(faces, dice) if is_in_text and not self.adds_dice else Roll(result, dice, result - faces)
