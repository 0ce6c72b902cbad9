"""Facts about the spells of the System Reference Documents 5.1 and 5.2 (Wizards of the Coast LLC, CC-BY-4.0)."""

import re
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from leywarden_rules.sheet import Edition, Spell

_FOLDER = Path(__file__).parent
_PACKS: dict[Edition, str] = {"2014": "spells", "2024": "spells24"}
# dnd5e's activities do not say these reliably: Web has a damage part, and Spiritual Weapon only summons.
_FROM_THE_CATALOGUE = (
    *("attack", "save", "damaging", "damage_type", "healing", "area", "several_targets"),
    *("scalable", "summons", "repeats", "follow_ups", "edition"),
)
_PRICE = re.compile(r"(\d{1,3}(?:[,.]\d{3})+|\d{1,6})\+?\s*(?:gp|gold)\b", re.IGNORECASE)


@cache
def spells(edition: Edition) -> dict[str, Spell]:
    listed = msgspec.json.Decoder(Spell).decode_lines((_FOLDER / f"spells-{edition}.jsonl").read_bytes())
    pack = f"Compendium.dnd5e.{_PACKS[edition]}.Item."
    return {spell.id: replace(spell, edition=edition, source=pack + spell.source) for spell in listed}


@cache
def renamed() -> dict[str, str]:
    return msgspec.json.decode((_FOLDER / "renamed.json").read_bytes(), type=dict[str, str])


@cache
def _by_source() -> dict[str, Spell]:
    return {spell.source: spell for edition in _PACKS for spell in spells(edition).values()}


def usual_id(spell_id: str) -> str:
    """One id for a spell whichever book names it: melfs-acid-arrow is acid-arrow."""
    return renamed().get(spell_id, spell_id)


@lru_cache(maxsize=4096)
def find(spell_id: str, edition: Edition) -> Spell | None:
    """Look in this edition first, then in the other."""
    for each in (edition, "2014" if edition == "2024" else "2024"):
        listed = spells(each)
        if found := listed.get(spell_id) or listed.get(usual_id(spell_id)):
            return found
    return next((spells("2024").get(old) for old, new in renamed().items() if new == spell_id), None)


def price_in(material: str) -> int:
    """The gold pieces that a material's text asks for, as in "a diamond worth 1,000+ GP"."""
    return sum(int(re.sub(r"\D", "", amount)) for amount in _PRICE.findall(material))


@lru_cache(maxsize=4096)
def complete(spell: Spell, edition: Edition) -> Spell:
    """Say what a listed spell does. The sheet's own level, school, components, time, range and duration stand."""
    listed = find(spell.id, spell.edition or edition) or _by_source().get(spell.source)
    if listed is None:
        price, damaging = max(spell.material_gp, price_in(spell.material)), spell.damaging or bool(spell.damage_type)
        # Nothing says that it has no follow-ups, so its caster may call a use one.
        return replace(spell, material_gp=price, damaging=damaging, repeats=True)
    if not spell.school:
        # A feature or a bare scroll only names its spell.
        return replace(listed, id=usual_id(listed.id))
    facts = {fact: getattr(listed, fact) for fact in _FROM_THE_CATALOGUE if fact not in spell.stated}
    return replace(
        spell,
        id=usual_id(listed.id),
        material_gp=max(spell.material_gp, listed.material_gp),
        lists=tuple(dict.fromkeys(listed.lists + spell.lists)),
        **facts,
    )
