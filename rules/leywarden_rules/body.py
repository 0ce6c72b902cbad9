"""A creature's sheet as a ruling changes it: hit points, exhaustion, slots and gear."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from leywarden_rules.dice import Roll
from leywarden_rules.sheet import NO_DEFENCE, Defence, Sheet, Slot
from leywarden_rules.simulated import MOST_EXHAUSTION, difference, with_deltas, with_hit_points, within
from leywarden_rules.views import Deltas

# damage: tests concentration, and counts against a creature at 0 hit points.
# price: damage that buys a spell, so it does not test the concentration which that spell begins.
# loss: hit points go without any damage being taken.
Cause = Literal["damage", "price", "loss"]


class Wound(NamedTuple):
    amount: Roll[int]
    temp_hp: bool = False
    lower_max: bool = False
    least_max: int = 0
    defence: Defence = NO_DEFENCE
    cause: Cause = "damage"
    at_zero: bool = False  # the creature had no hit points left when it came

    def left(self, sheet: Sheet, amount: int) -> tuple[int, int, int]:
        """The hit points, their maximum and the temporary hit points after this much damage."""
        if self.defence is not NO_DEFENCE:
            amount = self.defence.taken(amount)
        absorbed = min(amount, sheet.temp_hp) if self.temp_hp else 0
        max_hp = max(min(self.least_max, sheet.max_hp), sheet.max_hp - amount) if self.lower_max else sheet.max_hp
        return within(sheet.hp - amount + absorbed, max_hp), max_hp, sheet.temp_hp - absorbed


class Body(Struct, eq=False):
    """The latest wound is applied only when `sheet` is read, so a forecast need not branch on its dice."""

    unhurt: Sheet
    wound: Wound | None = None
    blows: tuple[Wound, ...] = ()  # all the damage taken in this ruling
    # No comparison of two sheets would show these.
    _ended: dict[str, int] = {}
    _nearby: dict[str, int] = {}

    @property
    def sheet(self) -> Sheet:
        """The sheet with this ruling's changes so far, except for lost ability points."""
        if self.wound:
            sheet, wound, self.wound = self.unhurt, self.wound, None
            self.unhurt = with_hit_points(sheet, *wound.left(sheet, wound.amount.value))
        return self.unhurt

    def hurt(
        self,
        amount: int | Roll[int],
        *,
        temp_hp: bool = False,
        lower_max: bool = False,
        least_max: int = 0,
        damage_type: str | None = None,
        cause: Cause = "damage",
    ) -> None:
        """With `temp_hp`, temporary hit points absorb it. With `lower_max`, the maximum falls until a long rest.

        With a `damage_type`, even "", it meets the creature's defences. Without one nothing reduces it.
        """
        sheet = self.unhurt = self.sheet
        defence = NO_DEFENCE if damage_type is None else sheet.defence(damage_type)
        roll = amount if isinstance(amount, Roll) else Roll(amount)
        self.wound = Wound(roll, temp_hp, lower_max, least_max, defence, cause, not sheet.hp)
        if cause != "loss":
            self.blows += (self.wound,)

    def shake(self, amount: int) -> None:
        """Damage was taken, and something other than hit points bore it, or they were already at 0."""
        self.blows += (Wound(Roll(amount), at_zero=not self.sheet.hp),)

    def lose_concentration(self, spells: Iterable[str]) -> None:
        self._ended |= dict.fromkeys(spells, -1)

    def heal_nearby(self, amount: int, feet: int) -> None:
        """Heal every other creature within this distance."""
        self._nearby[str(feet)] = self._nearby.get(str(feet), 0) + amount

    def deltas_since(self, sheet: Sheet) -> Deltas:
        deltas = difference(sheet, self.sheet)
        if self._ended or self._nearby:
            return replace(deltas, concentration=self._ended, nearby_hp=self._nearby)
        return deltas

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
