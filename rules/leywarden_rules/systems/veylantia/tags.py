"""Which spells are Rare or Unavailable, and what Veylantia calls them."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Literal

from leywarden_rules import srd
from leywarden_rules.sheet import Edition, KnownSpell, Spell
from leywarden_rules.systems.veylantia.settings import RareQuestion, Rules
from leywarden_rules.text import slug

Rarity = Literal["ordinary", "rare", "unavailable"]

_POSSESSIVE = re.compile("(.+?)['\u2019]s (.+)")


def spell_id(written: str) -> str:
    """The id of a spell that a GM wrote by name or by id."""
    return srd.usual_id(slug(written))


@lru_cache(maxsize=64)
def _shipped(edition: Edition, questions: tuple[RareQuestion, ...]) -> dict[str, Rarity]:
    document = tomllib.loads(Path(__file__).with_name("tags.toml").read_text(encoding="utf-8"))
    tags: dict[str, Rarity] = {}
    for checklist in (document["rare"], document[f"only_{edition}"]["rare"]):
        tags |= {srd.usual_id(spell): "rare" for question in questions for spell in checklist.get(question, ())}
    for spells in document["unavailable"].values():
        tags |= {srd.usual_id(spell): "unavailable" for spell in spells}
    return tags


@lru_cache(maxsize=256)
def _edited(ordinary: tuple[str, ...], rare: tuple[str, ...], unavailable: tuple[str, ...]) -> dict[str, Rarity]:
    edits: dict[Rarity, tuple[str, ...]] = {"ordinary": ordinary, "rare": rare, "unavailable": unavailable}
    return {spell_id(spell): tag for tag, spells in edits.items() for spell in spells}


def rarity(rules: Rules, edition: Edition, spell: Spell | KnownSpell) -> Rarity:
    key = srd.usual_id(spell.id)
    edited = _edited(rules.ordinary_spells, rules.rare_spells, rules.unavailable_spells)
    if tag := edited.get(key) or _shipped(edition, rules.rare_questions).get(key):
        return tag
    # dnd5e "summons" lights and floating hands too, so its word counts only where there is no tag to go by.
    unlisted_summons = spell.summons and "summons" in rules.rare_questions and srd.find(key, edition) is None
    return "rare" if unlisted_summons else "ordinary"


def local_name(rules: Rules, name: str) -> str:
    """Without the mage from another world that it is named for."""
    named = _POSSESSIVE.fullmatch(name) if "s " in name else None
    return named[2] if named and named[1] in rules.dropped_names else name
