"""Checks and saves, with the sheet's bonuses, advantage and exhaustion."""

from functools import cache
from typing import Any, Literal

from msgspec.structs import replace

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import Ability, Bonus, Sheet
from leywarden_rules.text import Words, say
from leywarden_rules.views import Dice, Row

Skill = Literal[
    "acrobatics", "animal-handling", "arcana", "athletics", "deception", "history", "insight", "intimidation",
    "investigation", "medicine", "nature", "perception", "performance", "persuasion", "religion", "sleight-of-hand",
    "stealth", "survival",
]  # fmt: skip
# dnd5e's key for any other skill is its first three letters.
_SKILL_KEYS = {"intimidation": "itm", "perception": "prc", "performance": "prf", "sleight-of-hand": "slt"}
SKILLS: dict[str, Ability] = {
    **dict.fromkeys(("arc", "his", "inv", "nat", "rel"), "int"),
    **dict.fromkeys(("ani", "ins", "med", "prc", "sur"), "wis"),
    **dict.fromkeys(("dec", "itm", "prf", "per"), "cha"),
    **dict.fromkeys(("acr", "slt", "ste"), "dex"),
    "ath": "str",
}
_NO_BONUS = Bonus()
_CRITICAL_FACE = 20


@cache
def skill_roll(skill: str) -> str:
    """The name under which a sheet has this skill's bonus."""
    return f"skill.{_SKILL_KEYS.get(skill, skill[:3])}"


def bonus_for(sheet: Sheet, roll: str = "", *, ability: Ability | None = None, extra: int = 0) -> Bonus:
    """All that is added to a d20: "check.int", "save.wis", "skill.arc", "attack.spell", or "" for a casting check.

    A casting check is no ability check, so it gets only the casting ability, `extra` and 2024's exhaustion.
    """
    kind, _, name = roll.partition(".")
    own = sheet.rolls.get(roll, _NO_BONUS)
    usual: Any = SKILLS.get(name) if kind == "skill" else name if kind in ("check", "save") else None
    flat = own.flat + extra + sheet.modifier(ability or own.ability or usual)
    advantage = own.advantage
    if sheet.exhaustion and sheet.edition == "2024":
        flat -= 2 * sheet.exhaustion
    elif kind and sheet.exhaustion >= (1 if kind in ("check", "skill") else 3):
        advantage = 0 if advantage > 0 else -1
    return Bonus(flat, own.dice, advantage, None, own.lucky, own.minimum, own.maximum)


def _is_one(rolled: tuple[int, int]) -> bool:
    return rolled[0] == 1


class Check:
    """Ask `success`, `critical`, `fumble`, `beats` and `misses` where they will do: they keep forecasts quick."""

    __slots__ = ("_critical_face", "_flat", "_forced", "_roll", "dc", "row", "success")

    def __init__(self, roll: Roll[tuple[int, int]] | None, flat: int, dc: int, critical_face: int) -> None:
        self._critical_face = critical_face
        self._roll = roll  # None for an unsettled cast, which succeeds unrolled
        self._flat = flat
        self._forced = roll is None
        self.dc = dc
        self.success = True
        self.row: Row | None = None  # its dice and total, fit for Plan.attack_roll

    def force(self, success: bool) -> None:
        """A result that a GM overturned is a bare one: no critical, no fumble, no margin."""
        self._forced = self._forced or success != self.success
        self.success = success

    @property
    def critical(self) -> bool:
        """A face of 20 or more, unless the check named another."""
        return not self._forced and self._roll is not None and self._roll.test(lambda v: v[0] >= self._critical_face)

    @property
    def fumble(self) -> bool:
        """A face of 1."""
        return not self._forced and self._roll is not None and self._roll.test(_is_one)

    def beats(self, margin: int) -> bool:
        """The total is at least this far above the DC."""
        if self._forced or self._roll is None:
            return margin <= (0 if self.success else -1)
        least = self.dc + margin - self._flat
        return self._roll.test(lambda v: v[1] >= least)

    def misses(self, margin: int) -> bool:
        """The total is at least this far below the DC."""
        return not self.beats(1 - margin)

    @property
    def result(self) -> tuple[Roll[tuple[int, int]], int]:
        """Its face and total without the flat bonus, and that bonus. A bare result has a face of 0."""
        if self._forced or self._roll is None:
            return Roll((0, self.dc - (not self.success))), 0
        return self._roll, self._flat

    @property
    def total(self) -> int:
        return self._roll.value[1] + self._flat if self._roll else self.dc


def check(
    r: Draft[Any],
    purpose: str,
    label: Words,
    dc: int,
    bonus: Bonus,
    *,
    decides: bool = False,
    die: int = 20,
    one_fails: bool = False,
    twenty_succeeds: bool = False,
    critical_face: int = _CRITICAL_FACE,
    colour: bool = False,
    rule: Words = "",
) -> Check:
    """Roll and put it on the card. The check that `decides` sets the ruling's outcome and DC, and a GM can force it."""
    context = r.context
    forced = context.case.tweaks.outcome if decides else None
    if decides:
        context.reported["dc"], context.checked, context.deciding = dc, True, purpose
    skipped = decides and context.case.unsettled
    roll = None if skipped else context.dice.check(context.purpose(purpose), die, bonus, colour)
    result = Check(roll, bonus.flat, dc, critical_face)
    if roll:
        result.success = not (one_fails and result.fumble) and (
            (twenty_succeeds and result.critical) or result.beats(0)
        )
    if forced:
        result.force(forced == "success")
    if decides:
        r.conclude(result.success)
        context.deciding_check = result
    if roll and context.fills_card:
        text = say("{label} against DC {dc}", label=label, dc=dc)
        result.row = Row(text, roll.dice, bonus.flat, result.total, rule, "good" if result.success else "bad")
        context.rows.append(result.row)
    return result


def open_roll(r: Draft[Any], purpose: str, label: Words, bonus: Bonus, *, rule: Words = "", gm: bool = False) -> int:
    """Roll a d20 whose row names no DC, because that is secret or there are many. Gives the total."""
    roll = r.context.dice.check(r.context.purpose(purpose), 20, bonus, False)
    total = roll.value[1] + bonus.flat
    r.context.rows.append(Row(label, roll.dice, bonus.flat, total, rule, gm=gm))
    return total


def bonus_dice(r: Draft[Any], purpose: str, bonus: Bonus) -> tuple[tuple[Dice, ...], int]:
    """Roll only a bonus's own dice, for a d20 that has been rolled already. Gives them and what they add."""
    dice: list[Dice] = []
    added = 0
    for index, (count, size) in enumerate(bonus.dice, 1):
        roll = r.context.dice.total(r.context.purpose(f"{purpose}+{index}"), abs(count), size, True)
        dice += [replace(group, negative=count < 0) for group in roll.dice]
        added += -roll.value if count < 0 else roll.value
    return tuple(dice), added


def with_advantage(bonus: Bonus, advantage: int) -> Bonus:
    """Add advantage (1) or disadvantage (-1); opposites cancel."""
    net = bonus.advantage + advantage
    return replace(bonus, advantage=(net > 0) - (net < 0))
