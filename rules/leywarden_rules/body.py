"""A creature's sheet as a ruling changes it: hit points, exhaustion, slots and gear."""

from typing import NamedTuple

from leywarden_rules.dice import Roll
from leywarden_rules.sheet import Sheet, Slot
from leywarden_rules.simulated import MOST_EXHAUSTION, with_deltas, with_hit_points, within
from leywarden_rules.views import Deltas


class Wound(NamedTuple):
    amount: Roll[int]
    temp_hp: bool
    lower_max: bool
    least_max: int

    def left(self, sheet: Sheet, amount: int) -> tuple[int, int, int]:
        """The hit points, their maximum and the temporary hit points after this much damage."""
        absorbed = min(amount, sheet.temp_hp) if self.temp_hp else 0
        max_hp = max(min(self.least_max, sheet.max_hp), sheet.max_hp - amount) if self.lower_max else sheet.max_hp
        return within(sheet.hp - amount + absorbed, max_hp), max_hp, sheet.temp_hp - absorbed


class Body:
    """The latest wound is applied only when `sheet` is read, so a forecast need not branch on its dice."""

    __slots__ = ("unhurt", "wound")

    def __init__(self, sheet: Sheet) -> None:
        self.unhurt = sheet
        self.wound: Wound | None = None

    @property
    def sheet(self) -> Sheet:
        """The sheet with this ruling's changes so far, except for lost ability points."""
        if self.wound:
            sheet, wound, self.wound = self.unhurt, self.wound, None
            self.unhurt = with_hit_points(sheet, *wound.left(sheet, wound.amount.value))
        return self.unhurt

    def hurt(
        self, amount: int | Roll[int], *, temp_hp: bool = False, lower_max: bool = False, least_max: int = 0
    ) -> None:
        """With `temp_hp`, temporary hit points absorb it. With `lower_max`, the maximum falls until a long rest."""
        self.unhurt = self.sheet
        self.wound = Wound(amount if isinstance(amount, Roll) else Roll(amount), temp_hp, lower_max, least_max)

    def heal(self, amount: int) -> int:
        """Gives the hit points really regained."""
        before = self.sheet.hp
        self.change(Deltas(hp=amount))
        return self.unhurt.hp - before

    def exhaust(self, levels: int) -> None:
        self.unhurt = with_deltas(self.unhurt, Deltas(exhaustion=levels))

    def slot(self, key: str, amount: int) -> None:
        self.unhurt = with_deltas(self.unhurt, Deltas(slots={key: amount}))

    def use_up(self, gear: str, quantity: int = 1) -> None:
        self.unhurt = with_deltas(self.unhurt, Deltas(items={gear: -quantity}))

    def change_uses(self, key: str, amount: int) -> None:
        self.unhurt = with_deltas(self.unhurt, Deltas(uses={key: amount}))

    def change(self, deltas: Deltas) -> None:
        self.unhurt = with_deltas(self.sheet, deltas)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.unhurt.slots

    @property
    def spent(self) -> bool:
        """Whether the creature has enough exhaustion to die of it."""
        return self.unhurt.exhaustion >= MOST_EXHAUSTION
