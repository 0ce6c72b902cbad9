"""The SRD catalogue: its facts, and that each of its spells can be cast."""

import json
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from leywarden_rules import srd, systems
from leywarden_rules.commands import Cast, Enrol
from leywarden_rules.engine import forecast, referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import KnownSpell
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.text import english, slug

DATA = Path(__file__).parents[3] / "shared/data"
EDITIONS = ("2014", "2024")
FORBIDDEN = {
    "veylantia": ("is beyond the magic of this world",),
    "candlebre": ("Candle'Bre has no spells above level 7",),
}
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="dnd5e's compendium data is not beside the checkout")


def enrolled(system, edition, rules):
    sheet = new_sheet("Ana", "wizard", 20, edition, {"int": 20, "con": 14})
    spells = tuple(KnownSpell(s.id, s.name, s.level, summons=s.summons) for s in srd.spells(edition).values())
    # Veylantia's pool of 7 is short of the reserve for the two highest levels.
    seat = CasterSnapshot(replace(sheet, spells=spells, extra_points=2 if system == "veylantia" else 0), State())
    change = referee.decide(Case(Enrol(system), "ana", seat, {}, rules), lambda _: 1).changes[0]
    return CasterSnapshot(seat.sheet, change.state)


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("system", systems.SHIPPED)
def test_a_level_20_caster_can_cast_every_spell_that_no_rule_forbids(system, edition):
    rules, rng = HouseRules({}), random.Random(0)
    seat = enrolled(system, edition, rules)
    cast = 0
    for spell in srd.spells(edition).values():
        case = Case(Cast(spell), "ana", seat, {"ana": seat}, rules, number=2)
        form = forecast.quote(case)
        decision = referee.decide(case, lambda size: 17 if size == 20 else rng.randint(1, size))
        if form.refusals:
            assert decision.outcome == "refused"
            assert any(rule in english(form.refusals[0]) for rule in FORBIDDEN.get(system, ())), spell.id
            continue
        assert (decision.provisional_outcome or decision.outcome, decision.cost) == ("success", form.cost), spell.id
        assert decision.plan is None or decision.plan.level >= spell.level
        cast += 1
    assert cast > 270


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_house_rule_finds_each_spell_by_its_name(edition):
    for spell in srd.spells(edition).values():
        assert srd.usual_id(slug(spell.name)) == srd.complete(spell, edition).id


def documents(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()]


@needs_data
@pytest.mark.parametrize("edition", EDITIONS)
def test_the_catalogue_agrees_with_dnd5e(edition):
    listed = {spell.source.rsplit(".", 1)[1]: spell for spell in srd.spells(edition).values()}
    stored = documents(f"spells-{edition}")
    assert listed.keys() == {document["_id"] for document in stored}
    for document in stored:
        spell, data = listed[document["_id"]], document["system"]
        properties = data["properties"]
        components = "".join(part[0].upper() for part in ("vocal", "somatic", "material") if part in properties)
        assert (spell.name, spell.level, spell.school) == (document["name"], data["level"], data["school"])
        assert (spell.components, spell.activation) == (components, data["activation"]["type"]), spell.id
        assert (spell.ritual, spell.concentration) == ("ritual" in properties, "concentration" in properties), spell.id
        assert spell.duration_units == data["duration"]["units"], spell.id
        if str(data["duration"]["value"]).isdecimal() and spell.seconds:
            assert spell.duration == int(data["duration"]["value"]), spell.id
        priced = data["materials"]["cost"] or srd.price_in(data["materials"]["value"])
        assert bool(spell.material_gp) == (priced >= 1), spell.id
        assert set(spell.follow_ups) <= data["activities"].keys(), spell.id


@needs_data
def test_the_class_lists_agree_with_dnd5e():
    lists = {}
    for page in (each["system"] for each in documents("spell-lists")):
        for source in page["spells"] if page["type"] == "class" else ():
            lists.setdefault(source, set()).add(page["identifier"])
    for spell in (spell for edition in EDITIONS for spell in srd.spells(edition).values()):
        assert set(spell.lists) == lists.get(spell.source, set()), spell.id


# Read from the spells' texts. dnd5e's activities say otherwise for most of them.
@pytest.mark.parametrize(
    ("spell_id", "editions", "attack", "save", "damage", "aim"),
    [
        ("spiritual-weapon", EDITIONS, True, "", "force", "one"),
        ("flame-blade", EDITIONS, True, "", "fire", "one"),
        ("produce-flame", EDITIONS, True, "", "fire", "one"),
        ("plane-shift", ["2014"], False, "cha", None, "several"),
        ("plane-shift", ["2024"], False, "", None, "several"),
        ("spirit-guardians", EDITIONS, False, "wis", "radiant", "area"),
        ("stinking-cloud", EDITIONS, False, "con", None, "area"),
        ("ice-knife", ["2024"], True, "dex", "piercing", "area"),
        ("dimension-door", EDITIONS, False, "", None, "several"),
        ("web", EDITIONS, False, "dex", None, "area"),
        ("revivify", EDITIONS, False, "", None, "one"),
        ("chain-lightning", EDITIONS, False, "dex", "lightning", "several"),
        ("magic-missile", EDITIONS, False, "", "force", "several"),
        ("harm", EDITIONS, False, "con", "necrotic", "one"),
        ("hex", ["2024"], False, "", None, "one"),
    ],
)
def test_what_a_spell_does_is_the_catalogues_whatever_the_sheet_says(spell_id, editions, attack, save, damage, aim):
    for edition in editions:
        wrong = {"attack": not attack, "save": "int", "damage_type": "healing", "damaging": not damage}
        spell = srd.complete(replace(srd.find(spell_id, edition), area=aim != "area", **wrong), edition)
        dealt = spell.damage_type if spell.damaging else None
        assert (spell.attack, spell.save, dealt, spell.aim) == (attack, save, damage, aim)


def test_a_gms_edits_to_level_components_and_duration_stand():
    edits = {"level": 1, "components": "S", "duration": 3, "duration_units": "round"}
    spell = srd.complete(replace(srd.find("web", "2024"), **edits), "2024")
    assert {fact: getattr(spell, fact) for fact in edits} == edits
