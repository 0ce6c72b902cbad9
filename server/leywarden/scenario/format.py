"""Reading a scenario file, and building the sheets that it describes."""

from collections.abc import Collection
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from leywarden_rules import srd
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules.files import from_toml
from leywarden_rules.sheet import Ability, Bonus, Count, Edition, Gear, KnownSpell, Sheet, Slot, Small, Spell
from leywarden_rules.srd.classes import CLASSES, new_sheet, with_lore
from leywarden_rules.text import slug

FIRST_CASTER = "caster"
GEAR = (
    Gear("sword", "Sword", "melee"),
    Gear("bow", "Bow", "ranged"),
    Gear("arrows", "Arrows", "ammunition", 40),
    Gear("goldstone", "Goldstone", "consumable", 3),
)
# The keys inside these sections are users' own names, so they keep their letter case.
_NAMED = ("casters", "others", "house_rules")
# The values of these keys are fixed words, so their letter case is ignored.
_WORDS = ("do", "action", "visibility", "source", "running", "event", "invest", "result", "tier")
# Not tuple[Small, Small]: in a union with a bounded int, that crashes msgspec 0.23 at the next garbage collection.
_Pair = Annotated[tuple[Small, ...], Meta(min_length=2, max_length=2)]


class ScenarioError(Exception):
    """The file cannot be played, or a step did not go as expected."""


class CasterSpec(Struct, forbid_unknown_fields=True, rename={"class_id": "class"}):
    class_id: str | None = None
    level: Annotated[int, Meta(ge=1, le=30)] | None = None
    name: str | None = None
    abilities: dict[Ability, Annotated[int, Meta(ge=1, le=30)]] = {}
    hp: Count | None = None
    max_hp: Count | None = None
    temp_hp: Count | None = None
    exhaustion: Annotated[int, Meta(ge=0, le=6)] | None = None
    arcana: int | None = None
    slots: dict[Annotated[str, Meta(pattern="^(spell[1-9]|pact)$")], Small | _Pair] | None = None
    spells: tuple[str, ...] = ()
    at_will: tuple[str, ...] = ()
    system: str = ""
    sheet: dict[str, Any] = {}


class Scenario(Struct, forbid_unknown_fields=True):
    caster: CasterSpec
    step: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    system: str = ""  # its id or name, or its file
    edition: Edition = "2014"
    casters: dict[str, CasterSpec] = {}
    house_rules: dict[str, Any] = {}


def read(text: str) -> Scenario:
    try:
        document = _lower_keys(from_toml(text))
    except RuleError as error:
        raise ScenarioError(str(error)) from error
    if "edition" in document:
        document["edition"] = str(document["edition"])
    scenario: Scenario = checked(document, Scenario)
    return scenario


def checked(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ScenarioError(str(error).replace("`$.", "`")) from error


def only_keys(keys: Collection[str], known: Collection[str]) -> None:
    if unknown := set(keys) - set(known):
        raise ScenarioError(f"unknown key {', '.join(sorted(unknown))}")


def _lower_keys(value: Any, keep: bool = False) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    value = {
        key: item.lower() if key.lower() in _WORDS and isinstance(item, str) else item for key, item in value.items()
    }
    return {
        key if keep else key.lower(): item if key.lower() == "house_rules" else _lower_keys(item, key.lower() in _NAMED)
        for key, item in value.items()
    }


def find_spell(written: object, edition: Edition) -> Spell:
    wanted = slug(str(written))
    named = (spell for spell in srd.spells(edition).values() if slug(spell.name) == wanted)
    if spell := srd.find(wanted, edition) or next(named, None):
        return spell
    raise ScenarioError(f'"{written}" is not an SRD spell')


def first_sheet(name: str, spec: CasterSpec, edition: Edition) -> Sheet:
    class_id = slug(spec.class_id or "")
    if class_id not in CLASSES or spec.level is None:
        raise ScenarioError(f"{name} needs a level and a class, one of {', '.join(CLASSES)}")
    sheet = replace(new_sheet(name.capitalize(), class_id, spec.level, edition, spec.abilities), gear=GEAR)
    hp = spec.max_hp if spec.hp is None else spec.hp
    return changed_sheet(sheet, replace(spec, class_id=None, level=None, hp=hp, max_hp=spec.max_hp or hp))


def changed_sheet(sheet: Sheet, spec: CasterSpec) -> Sheet:
    if spec.class_id or spec.level:
        class_id = slug(spec.class_id or next((taken.id for taken in sheet.classes), ""))
        new = first_sheet(sheet.name, CasterSpec(class_id, spec.level or sheet.level), sheet.edition)
        derived = ("level", "proficiency", "ability", "slots", "classes", "rolls", "hit_dice", "max_hit_dice")
        sheet = replace(sheet, **{field: getattr(new, field) for field in derived})
    plain = {field: getattr(spec, field) for field in ("name", "hp", "max_hp", "temp_hp", "exhaustion")}
    sheet = replace(
        sheet, abilities=sheet.abilities | spec.abilities, **{k: v for k, v in plain.items() if v is not None}
    )
    sheet = replace(sheet, hp=min(sheet.hp, sheet.max_hp))
    if spec.arcana is not None:
        sheet = with_lore(sheet, Bonus(spec.arcana - sheet.modifier(), ability=sheet.ability))
    if spec.slots is not None:
        sheet = replace(sheet, slots=tuple(_slot(sheet, key, count) for key, count in spec.slots.items()))
    spells = {spell.id: spell for spell in sheet.spells}
    for method, names in (("spell", spec.spells), ("atwill", spec.at_will)):
        for spell in (find_spell(name, sheet.edition) for name in names):
            spells[spell.id] = KnownSpell(spell.id, spell.name, spell.level, method, spell.summons)
    sheet = replace(sheet, spells=tuple(spells.values()))
    only_keys(spec.sheet, Sheet.__struct_fields__)
    return checked(msgspec.to_builtins(sheet) | spec.sheet, Sheet)  # type: ignore[no-any-return]


def _slot(sheet: Sheet, key: str, count: int | tuple[int, ...]) -> Slot:
    value, most = (count, count) if isinstance(count, int) else count
    return Slot(key, min(5, (sheet.level + 1) // 2) if key == "pact" else int(key[-1]), value, most)
