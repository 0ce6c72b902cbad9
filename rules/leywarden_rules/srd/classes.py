"""The SRD's classes, as far as a simulated sheet needs them."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from leywarden_rules.sheet import ABILITIES, Ability, Bonus, ClassLevel, Edition, Sheet, Slot


class Class(NamedTuple):
    progression: str
    ability: Ability
    hit_die: int
    saves: tuple[Ability, Ability]


CLASSES = {
    "artificer": Class("artificer", "int", 8, ("con", "int")),
    "barbarian": Class("none", "wis", 12, ("str", "con")),
    "bard": Class("full", "cha", 8, ("dex", "cha")),
    "cleric": Class("full", "wis", 8, ("wis", "cha")),
    "druid": Class("full", "wis", 8, ("int", "wis")),
    "fighter": Class("none", "int", 10, ("str", "con")),
    "monk": Class("none", "wis", 8, ("str", "dex")),
    "paladin": Class("half", "cha", 10, ("wis", "cha")),
    "ranger": Class("half", "wis", 10, ("str", "dex")),
    "rogue": Class("none", "int", 8, ("dex", "int")),
    "sorcerer": Class("full", "cha", 6, ("con", "cha")),
    "warlock": Class("pact", "cha", 8, ("wis", "cha")),
    "wizard": Class("full", "int", 6, ("int", "wis")),
}

_LORE = {"bard": "prf", "cleric": "rel", "druid": "nat", "paladin": "rel", "ranger": "nat"}

# For each spell level, the caster levels at which another slot of it is gained.
_SLOTS_GAINED = ((1, 1, 2, 3), (3, 3, 4), (5, 5, 6), (7, 8, 9), (9, 10, 18), (11, 19), (13, 20), (15,), (17,))
_PACT_SLOTS_GAINED = (1, 2, 11, 17)


def slots(progression: str, level: int, edition: Edition) -> tuple[Slot, ...]:
    if progression == "pact":
        count = sum(level >= gained for gained in _PACT_SLOTS_GAINED)
        return (Slot("pact", min(5, (level + 1) // 2), count, count),)
    if progression == "none" or (progression == "half" and edition == "2014" and level < 2):
        return ()
    caster_level = level if progression == "full" else (level + 1) // 2
    counts = (sum(caster_level >= gained for gained in levels) for levels in _SLOTS_GAINED)
    return tuple(Slot(f"spell{rank}", rank, count, count) for rank, count in enumerate(counts, 1) if count)


def new_sheet(
    name: str, class_id: str, level: int, edition: Edition = "2014", abilities: Mapping[Ability, int] = {}
) -> Sheet:
    """A rested single-class character with average hit points and no spells. Scores not given are 10."""
    taken = CLASSES[class_id]
    scores = dict.fromkeys(ABILITIES, 10) | dict(abilities)
    proficiency = (level + 7) // 4
    hp = max(level, taken.hit_die + (level - 1) * (taken.hit_die // 2 + 1) + level * (scores["con"] // 2 - 5))
    trained = Bonus(flat=proficiency)
    return Sheet(
        name=name,
        edition=edition,
        level=level,
        proficiency=proficiency,
        abilities=scores,
        ability=taken.ability,
        hp=hp,
        max_hp=hp,
        slots=slots(taken.progression, level, edition),
        classes=(ClassLevel(class_id, level, taken.progression, taken.ability, taken.hit_die),),
        hit_dice=level,
        max_hit_dice=level,
        spell_dc=8 + proficiency + scores[taken.ability] // 2 - 5,
        rolls={"attack.spell": trained, **{f"save.{ability}": trained for ability in taken.saves}},
    )


def with_lore(sheet: Sheet, bonus: Bonus) -> Sheet:
    """Gives this bonus to Arcana, and to the skill that stands for the class's own kind of magic."""
    skills = ("arc", _LORE.get(sheet.main_class, "arc"))
    return replace(sheet, rolls=sheet.rolls | {f"skill.{skill}": bonus for skill in skills})
