"""The names that every definition's formulas may use."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from leywarden_rules import formulas
from leywarden_rules.commands import Act, Cast, Clock, Damage, Heal, Rest
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.mechanics.conditions import Condition
from leywarden_rules.mechanics.harm import DamageType
from leywarden_rules.mechanics.slots import PACT, highest_slot, lowest_left
from leywarden_rules.sheet import ABILITIES, HOUR, MINUTE, Sheet, Spell

SCHOOLS = {
    "abj": "abjuration", "con": "conjuration", "div": "divination", "enc": "enchantment",
    "evo": "evocation", "ill": "illusion", "nec": "necromancy", "trs": "transmutation",
}  # fmt: skip
CLASSES = (
    "artificer", "barbarian", "bard", "cleric", "druid", "fighter", "monk", "paladin", "ranger", "rogue", "sorcerer",
    "warlock", "wizard",
)  # fmt: skip
CONDITIONS = (*get_args(Condition)[1:], "concentrating", "exhaustion")
_CASTING_TIMES = ("action", "bonus", "reaction", "minute", "hour", "day", "special", "legendary", "mythic", "lair")
IN_COMBAT = "(in_combat)"
_NO_SPELL = Spell("", "", 0, activation="")


class Fact(NamedTuple):
    about: str
    read: Callable[[Scope], Any]
    words: tuple[str, ...] | None = None  # it is text: one of these, or anything if there are none
    usual: tuple[str, ...] = ()


def spell_of(s: Scope) -> Spell:
    return s.r.context.spell or _NO_SPELL


def fighting(command: object) -> bool | None:
    """Whether a combat is running, if this kind of command tells."""
    if isinstance(command, Clock):
        return command.combat
    return command.in_combat if isinstance(command, Cast | Act) else None


def _levels(sheet: Sheet, progression: str) -> int:
    if not sheet.classes:
        return sheet.level if progression == "full" else 0
    return sum([taken.level for taken in sheet.classes if taken.progression == progression])


def _caster_level(sheet: Sheet) -> int:
    """Half casters round up in 2024, as artificers always do."""
    half = (_levels(sheet, "half") + (sheet.edition == "2024")) // 2
    partial = half + (_levels(sheet, "artificer") + 1) // 2 + _levels(sheet, "third") // 3
    return _levels(sheet, "full") + _levels(sheet, "pact") + partial


def _caster_class(s: Scope) -> str:
    command = s.r.command
    return (command.caster_class if isinstance(command, Cast) else "") or s.r.sheet.main_class


def class_levels(sheet: Sheet, class_id: str) -> int:
    return sum([taken.level for taken in sheet.classes if taken.id == class_id])


def _of_sheet(about: str, read: Callable[[Sheet], int]) -> Fact:
    return Fact(about, lambda s: read(s.r.sheet))


def _of_command(about: str, kind: Any, read: Callable[[Any], Any], otherwise: object = False) -> Fact:
    return Fact(about, lambda s: read(command) if isinstance(command := s.r.command, kind) else otherwise)


def _of_spell(about: str, read: Callable[[Spell], Any], words: tuple[str, ...] | None = None) -> Fact:
    return Fact(about, lambda s: read(spell_of(s)), words)


def _of_pact(about: str, part: str) -> Fact:
    return Fact(about, lambda s: sum([getattr(slot, part) for slot in s.r.body.slots if slot.key == PACT]))


def _of_moment(about: str, name: str) -> Fact:
    return Fact(about, lambda s: s.named.get(f"({name})", 0))


def _of_progression(about: str, progression: str) -> Fact:
    return _of_sheet(about, lambda sheet: _levels(sheet, progression))


def _of_ability(ability: Any) -> dict[str, Fact]:
    name = f"{ability}_mod"
    return {
        name: _of_sheet("That ability's modifier", formulas.SHEET_VARIABLES[name]),
        f"{ability}_score": _of_sheet("That ability's score", lambda sheet: sheet.abilities[ability]),
    }


# These depend on nothing that a ruling changes, so a setting's formula may use them too.
STEADY: dict[str, Fact] = {
    "rank": Fact("The level that the spell is cast at", lambda s: s.rank),
    "spell_level": _of_spell("The spell's own level", lambda spell: spell.level),
    "level": _of_sheet("Character level, or a monster's caster level", formulas.SHEET_VARIABLES["level"]),
    "prof": _of_sheet("Proficiency bonus", formulas.SHEET_VARIABLES["prof"]),
    "mod": _of_sheet("The casting ability's modifier", formulas.SHEET_VARIABLES["mod"]),
    "score": _of_sheet("The casting ability's score", formulas.SHEET_VARIABLES["score"]),
    **{name: fact for ability in ABILITIES for name, fact in _of_ability(ability).items()},
    "spell_dc": _of_sheet("Spell save DC", lambda sheet: sheet.spell_dc),
    "highest_slot": _of_sheet("The level of the highest slot that dnd5e would give", highest_slot),
    "caster_level": _of_sheet("Full caster and warlock levels, and a half or third of the others", _caster_level),
    "full_levels": _of_progression("Levels in full casting classes, or a monster's caster level", "full"),
    "half_levels": _of_progression("Levels in half casting classes", "half"),
    "third_levels": _of_progression("Levels in third casting classes", "third"),
    "artificer_levels": _of_progression("Levels in classes that cast as artificers do", "artificer"),
    "pact_levels": _of_progression("Levels in classes with Pact Magic", "pact"),
    "class_level": Fact(
        "Levels in the spell's class", lambda s: class_levels(s.r.sheet, _caster_class(s)) or s.r.sheet.level
    ),
    "pact_rank": _of_pact("The level of the Pact Magic slots", "level"),
    "max_pact_slots": _of_pact("Pact Magic slots when rested", "max"),
}


def build_of(s: Scope) -> tuple[object, ...]:
    """All that those depend on."""
    sheet = s.r.sheet
    slots = [(slot.key, slot.level, slot.max) for slot in sheet.slots]
    casting = s.rank, spell_of(s).level, _caster_class(s), s.named.get("(pact)")
    numbers = sheet.level, sheet.proficiency, sheet.spell_dc, sheet.ability, sheet.edition, *sheet.abilities.items()
    return sheet.classes, casting, numbers, *slots


# Reading one of these needs the result of any damage that was rolled before.
OF_HIT_POINTS: dict[str, Fact] = {
    "hp": Fact("Hit points", lambda s: s.r.body.sheet.hp),
    "max_hp": Fact("The hit point maximum", lambda s: s.r.body.sheet.max_hp),
    "temp_hp": Fact("Temporary hit points", lambda s: s.r.body.sheet.temp_hp),
}
OF_BODY: dict[str, Fact] = {
    **OF_HIT_POINTS,
    "exhaustion": Fact("Levels of exhaustion", lambda s: s.r.body.unhurt.exhaustion),
    "hit_dice": Fact("Hit Dice left", lambda s: s.r.body.unhurt.hit_dice),
    "slots_left": Fact("Spell slots left, of all levels", lambda s: sum([slot.value for slot in s.r.body.slots])),
    "lowest_slot": Fact(
        "The level of the lowest slot left that could cast the spell, or 0",
        lambda s: lowest_left(s.r, spell_of(s).level),
    ),
    "pact_slots": _of_pact("Pact Magic slots left", "value"),
}
OF_OUTCOME: dict[str, Fact] = {
    "succeeded": Fact("The spell works, as things stand", lambda s: s.r.succeeds),
    "failed": Fact("It does not", lambda s: not s.r.succeeds),
}
FACTS: dict[str, Fact] = {
    **STEADY,
    **OF_BODY,
    **OF_OUTCOME,
    "max_hit_dice": _of_sheet("Hit Dice when none is spent", lambda sheet: sheet.max_hit_dice),
    "hit_die": _of_sheet("The size of the largest Hit Die", lambda c: max([t.hit_die for t in c.classes], default=8)),
    "edition": _of_sheet("2014 or 2024", lambda sheet: int(sheet.edition)),
    "monster": _of_sheet("The caster is an NPC", lambda sheet: sheet.npc),
    "untrained_armor": _of_sheet("It wears armour without proficiency", lambda sheet: bool(sheet.untrained_armor)),
    "concentrating": _of_sheet("It is concentrating on a spell", lambda sheet: "concentrating" in sheet.conditions),
    "caster": Fact("The caster's name", lambda s: s.r.sheet.name, ()),
    "caster_class": Fact('The spell\'s class, such as "wizard"', _caster_class, (), CLASSES),
    "in_combat": Fact("A combat is running", lambda s: s.named.get(IN_COMBAT, bool(fighting(s.r.command)))),
    "spell": _of_spell("The spell's name", lambda spell: spell.name, ()),
    "school": _of_spell(
        'Its school, such as "evocation"', lambda spell: SCHOOLS.get(spell.school, spell.school), (*SCHOOLS.values(),)
    ),
    "casting_time": _of_spell(
        'Such as "action", "bonus", "reaction" or "minute"', lambda spell: spell.activation, _CASTING_TIMES
    ),
    "damage_type": Fact('Such as "fire"', lambda s: spell_of(s).damage_type, (), get_args(DamageType)[1:]),
    "duration": _of_spell("Its duration in rounds; 0 for an instant", lambda spell: min(spell.seconds // 6, 100_000)),
    "range": _of_spell("Its range in feet; 0 for self and touch", lambda spell: min(spell.range, 100_000)),
    "concentration": _of_spell("It needs concentration", lambda spell: spell.concentration),
    "damaging": _of_spell("It deals damage", lambda spell: spell.damaging),
    "healing": _of_spell("It restores hit points", lambda spell: spell.healing),
    "attack": _of_spell("It makes an attack roll", lambda spell: spell.attack),
    "area": _of_spell("It covers an area", lambda spell: spell.area),
    "verbal": _of_spell("It has a verbal component", lambda spell: "V" in spell.components),
    "somatic": _of_spell("It has a somatic component", lambda spell: "S" in spell.components),
    "material": _of_spell("It has a material component", lambda spell: "M" in spell.components),
    "material_cost": _of_spell("What that costs in gold pieces", lambda spell: min(spell.material_gp, 100_000)),
    "cantrip": Fact("It is cast at level 0", lambda s: not s.rank),
    "ritual": Fact("It is cast as a ritual", lambda s: s.r.as_ritual),
    "known": _of_command("The caster has the spell", Cast, lambda cast: cast.known),
    "prepared": _of_command("It is prepared", Cast, lambda cast: cast.prepared),
    "targets": _of_command("How many targets are marked", Cast | Act, lambda command: len(command.targets), 0),
    "source": Fact(
        "Where the magic comes from",
        lambda s: command.source if isinstance(command := s.r.command, Cast) else "",
        ("spell", "innate", "feature", "scroll", "item", "book"),
    ),
    "pays": Fact("The system is paid for this cast, and not a scroll or the like", lambda s: s.r.system_pays),
    "pact": _of_moment("The slot that a feature trades, or that over_slots has reached, is a Pact Magic slot", "pact"),
    "paid": _of_moment("What the last payment took", "paid"),
    "unpaid": _of_moment("What the last payment could not take", "unpaid"),
    "long_rest": _of_command("It is a long rest", Rest, lambda rest: rest.length == "long"),
    "short_rest": _of_command("It is a short rest", Rest, lambda rest: rest.length == "short"),
    "hours": _of_command("The rest's whole hours", Rest, lambda rest: rest.seconds // HOUR, 0),
    "minutes": _of_command("Its minutes", Rest, lambda rest: min(rest.seconds // MINUTE, 100_000), 0),
    "ticks": _of_moment("How many of a tick's periods have passed", "ticks"),
    "amount": _of_moment("The healing or damage that is about to land", "amount"),
    "from_others": _of_command("The healing is from another creature or an item", Heal, lambda heal: heal.outside),
    "from_attack": _of_command("The damage is from an attack", Damage, lambda damage: damage.attack),
    "from_magic": _of_command("The damage is magical", Damage, lambda damage: damage.magical),
}
OF_HARM = frozenset(("amount", "from_others", "from_attack", "from_magic"))
