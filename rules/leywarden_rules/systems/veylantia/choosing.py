"""Casts that start from the panel, where the form picks the spell."""

from functools import cache

from msgspec.structs import replace

from leywarden_rules import srd
from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.sheet import Edition, KnownSpell, Spell
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia.caster import Caster, on_lists
from leywarden_rules.systems.veylantia.casting import ban, cast_spell
from leywarden_rules.systems.veylantia.picking import pick
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.storing import can_store
from leywarden_rules.systems.veylantia.tags import rarity
from leywarden_rules.text import Words, say

_SPELL = say("Spell")
_NOTHING_TO_STORE = say("It takes an instantaneous damage spell on the sheet, with one target or an area.")
_DEAREST_MATERIALS = 100_000


@cache
def _catalogue(edition: Edition) -> dict[str, tuple[Spell, Words]]:
    spells = sorted(srd.spells(edition).values(), key=lambda spell: (spell.level, spell.name))
    return {srd.usual_id(spell.id): (srd.complete(spell, edition), _label(spell)) for spell in spells}


def _label(spell: Spell) -> Words:
    if not spell.level:
        return say("{spell} (cantrip)", spell=spell.name)
    return say("{spell} (level {level})", spell=spell.name, level=spell.level)


def surge(r: Draft[Rules]) -> None:
    """A spell that is on the sheet is surged from its own cast button."""
    caster, catalogue = Caster(r), _catalogue(r.sheet.edition)
    lists, on_sheet = caster.lists(), {srd.usual_id(spell.id) for spell in r.sheet.spells}
    barred = ("unavailable",) if r.rules.rare_surges else ("unavailable", "rare")
    # One that was asked for by name meets the gates, which say what is wrong and which a GM can waive.
    wanted = r.options.given("spell")
    choices = {
        key: label
        for key, (spell, label) in catalogue.items()
        if key not in on_sheet
        and (key == wanted or (on_lists(spell.lists, lists) and rarity(r.rules, r.sheet.edition, spell) not in barred))
    }
    spell, _ = catalogue[pick(r, "spell", _SPELL, choices, say("There is no such spell that is not on the sheet."))]
    r.take_up(spell)
    require_conscious(r)
    ban(r)
    cast_spell(caster, Cast(spell, known=False), surge=True)


def store(r: Draft[Rules]) -> None:
    candidates = {srd.usual_id(known.id): known for known in r.sheet.spells if _may_store(known, r.sheet.edition)}
    names = {key: known.name for key, known in candidates.items()}
    known = candidates[pick(r, "spell", _SPELL, names, _NOTHING_TO_STORE)]
    spell = _described(r, known)
    r.take_up(srd.complete(spell, r.sheet.edition))
    require_conscious(r)
    ban(r)
    cast_spell(Caster(r), Cast(spell), store=True)


def _may_store(known: KnownSpell, edition: Edition) -> bool:
    listed = srd.find(known.id, edition)
    return can_store(listed) if listed else known.blast not in ("no", "several")


def _described(r: Draft[Rules], known: KnownSpell) -> Spell:
    if listed := srd.find(known.id, r.sheet.edition):
        return replace(listed, id=known.id, name=known.name, level=known.level, lists=known.lists)
    area, gp = known.blast == "area", known.material_gp
    if known.blast == "unknown":  # a sheet that is not Foundry's, as in a scenario
        area = r.options.flag("area", say("It covers an area"))
        gp = r.options.number("gp", say("Price of its materials in gp"), 0, _DEAREST_MATERIALS)
    named = Spell(known.id, known.name, known.level, summons=known.summons, lists=known.lists)
    return replace(named, area=area, material=known.material, material_gp=gp)


SURGE = Action("surge", say("Surge a spell not on the sheet"), surge)
STORE = Action("store", say("Store a spell in a weapon"), store, lambda r: r.sheet.spells)
