"""What a lasting effect can do to its bearer."""

from typing import Literal

from leywarden_rules.mechanics.checks import Skill, skill_roll
from leywarden_rules.sheet import ABILITIES

Condition = Literal[
    "", "blinded", "charmed", "deafened", "frightened", "grappled", "incapacitated", "invisible", "paralyzed",
    "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious", "silenced", "burning", "cursed",
]  # fmt: skip
Hindered = Literal[
    "", "initiative", "checks", "saves", Skill,
    "str-checks", "dex-checks", "con-checks", "int-checks", "wis-checks", "cha-checks",
    "str-saves", "dex-saves", "con-saves", "int-saves", "wis-saves", "cha-saves",
]  # fmt: skip


def hindered_rolls(hindered: Hindered) -> tuple[str, ...]:
    """As an `Entry` names them."""
    ability, _, kind = hindered.rpartition("-")
    if kind in ("checks", "saves"):
        return tuple(f"{kind[:-1]}.{each}" for each in ((ability,) if ability else ABILITIES))
    if hindered in ("", "initiative"):
        return (hindered,) if hindered else ()
    return (skill_roll(hindered),)
