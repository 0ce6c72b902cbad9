import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from leywarden_rules import house_rules, systems
from leywarden_rules.house_rules import HouseRules, RuleError
from leywarden_rules.house_rules.files import from_toml, to_toml
from support.command_line import leywarden
from support.game import ANA, Game, cast, caster, rejected

MANUAL = Path(__file__).parents[2] / "docs/house-rules.md"
LONDOLON = systems.get("londolon")


def read(text):
    return house_rules.check(from_toml(text))


def test_later_layers_win():
    layers = ["", ".class.wizard", ".caster.Ana", '.caster."Actor.ana"', ".spell.fireball"]
    for count in range(1, len(layers) + 1):
        rules = read("".join(f"[londolon{layer}]\ncost = {n}\n" for n, layer in [*enumerate(layers[:count], 1)][::-1]))
        assert rules.settings(LONDOLON, caster(), ANA, "", "fireball").cost == str(count)
        assert rules.settings(LONDOLON, caster("Bo", "cleric"), "Actor.bo", "", "light").cost == "1"


def test_a_systems_section_wins_over_all_only_within_a_layer():
    rules = read("[all]\nhold_all = true\n[londolon]\nhold_all = false\n[all.caster.bo]\nhold_all = true")
    assert not rules.settings(LONDOLON, caster(), ANA).hold_all
    assert rules.settings(LONDOLON, caster("Bo"), "Actor.bo").hold_all
    assert rules.settings(systems.get("veylantia"), caster(), ANA).hold_all


def test_a_table_wide_setting_wins_over_a_class_default():
    candlebre = systems.get("candlebre")
    assert HouseRules({}).settings(candlebre, caster(), ANA).may_burn
    assert not read("[candlebre]\nmay_burn = false").settings(candlebre, caster(), ANA).may_burn


@pytest.mark.parametrize("system", systems.SHIPPED)
def test_a_class_rule_holds_for_its_members_alone(system):
    rules, system = read("[all.class.wizard]\nhold_all = true"), systems.get(system)
    assert [rules.settings(system, sheet, ANA).hold_all for sheet in (caster(), caster("Bo", "cleric"))] == [
        True,
        False,
    ]


def test_a_spell_follows_its_own_class_on_a_multiclass_sheet():
    rules = read("[londolon.class.cleric]\ncost = 7")
    assert rules.settings(LONDOLON, caster(), ANA, "cleric").cost == "7"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('System = "River & Rain"', {"system": "river-and-rain"}),
        ("\ufeff[Londolon]\r\nCost = 2\r\n", {"londolon": {"cost": "2"}}),
        ('["Candle\u2019Bre"]\n"Fast casting" = "true"', {"candlebre": {"fast_casting": True}}),
        (
            '[mana_check]\nrecovery = "Any Rest"\nregeneration = "5"',
            {"mana-check": {"recovery": "any-rest", "regeneration": 5}},
        ),
        ("[ALL.Class.Wizard]\nhold-all = true", {"all": {"class": {"wizard": {"hold_all": True}}}}),
        ('[all.spell."Melf\'s Acid Arrow"]\nhold_all = true', {"all": {"spell": {"acid-arrow": {"hold_all": True}}}}),
        ("[londolon]\n[londolon.caster.Ana]", {}),
    ],
)
def test_a_file_is_read_as_people_type_it(typed, meant):
    assert read(typed).document == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("[londolon]\ncost = rank + 1", "not valid TOML: Invalid value (at line 2"),
        ("[londolon]\rcost = \u201crank\u201d\r", "line 2, column 8). That line has curly quotes"),
        ("[londolon]\ncost =\xa01", "That line has a no-break space"),
        ("hold_all = true", "settings belong under a system's heading"),
        ("[londolin]\ncost = 1", 'did you mean "londolon"'),
        ("[londolon]\ncots = 1", 'londolon: there is no setting "cots" (did you mean "cost"'),
        ("[all]\ncost = 1", 'all: there is no setting "cost"'),
        ("[londolon]\ncost = 1\nCost = 2", "cost is set twice"),
        ("[londolon]\ncost = 1\n[Londolon]\npool = 2", "[Londolon] appears twice"),
        ("[londolon]\n[Londolon]\npool = 2\n[LONDOLON]\npool = 3", "appears twice"),
        ("[all.caster.Ana]\nhold_all = true\n[all.caster.ANA]\nhold_all = false", "appears twice"),
        ("[londolon.spell.fly]\npool = 3", "cannot differ by spell"),
        ('[londolon.class.wizard]\ncost = "1 / rank"', 'londolon.class.wizard.cost: "1 / rank" divides by zero'),
        ('[mana-check]\nrecovery = "nap"', '"nap" is not one of'),
        ("[mana-check]\nregeneration = -1", "mana-check.regeneration: it must be a whole number from 0"),
        ("[londolon]\nclass = 3", "must be a section"),
        ('[londolon]\nsurge_table.rows = [{ low = 2, high = 3, text = "x" }]', "no row covers 1"),
        ("a = " + "[" * 40 + "]" * 40, "nested more than"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_cause(typed, cause):
    with pytest.raises(RuleError, match=re.escape(cause)):
        read(typed)


async def test_a_refused_change_leaves_the_old_rule_in_force():
    async with Game.open(None, "londolon", cost="2 * rank") as game:
        async with rejected("invalid", "runs away"):
            await game.configure({"londolon": {"cost": "rank * 99999"}})
        async with rejected("invalid", "For Ana.*divides by zero"):
            await game.configure({"londolon": {"pool": "9 / (abs(level - 5) + abs(mod - 3))"}})
        assert (await game.quote(cast("fireball"))).cost == 6


async def test_a_formula_that_fails_only_later_refuses_the_cast_and_says_so_on_the_panel():
    async with Game.open(None, "londolon", pool="9 / (abs(level - 6) + abs(mod - 3))") as game:
        game.sheets[ANA] = replace(game.sheets[ANA], level=6)
        assert (await game.do(cast("fireball"))).outcome == "refused"
        assert "divides by zero" in str(game.heard[-1].updates[0].panel.entries)


@pytest.mark.parametrize("system", [house_rules.EVERY_SYSTEM, *systems.SHIPPED])
def test_every_setting_is_described_and_its_default_survives_a_file(system):
    described = house_rules.schema(system)["properties"]
    for key, setting in described.items():
        assert setting["title"].strip(), key
        assert setting["description"].strip(), key
        assert setting["origin"] in ("author", "ours"), key
    defaults = {key: setting["default"] for key, setting in described.items()}
    document = {system: defaults | {"caster": {'Zoë "the.Bold"': defaults}}}
    assert read(to_toml(document)).document == document


@pytest.mark.parametrize("system_id", systems.SHIPPED)
def test_the_printed_file_loads_as_it_is_and_with_every_value_uncommented(system_id):
    printed, system = leywarden("rules", system_id), systems.get(system_id)
    assert read(printed).document == {"system": system_id}
    heading, rest = printed.split("\n", 1)
    rules = read(heading + "\n" + re.sub(r"(?m)^# ", "", rest))
    assert rules.document[system_id].keys() - {"class"} == house_rules.schema(system_id)["properties"].keys()
    for class_id in ("wizard", "bard", "warlock", "artificer", "rogue"):
        sheet = caster(class_id=class_id)
        assert rules.settings(system, sheet, ANA, class_id) == HouseRules({}).settings(system, sheet, ANA, class_id)


def test_the_manuals_examples_load():
    examples = re.findall(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert len(examples) > 1
    assert all(read(example).document for example in examples)


SETTINGS = sorted({key for system in systems.SHIPPED for key in house_rules.schema(system)["properties"]})
WORDS = st.sampled_from(["rows", "low", "high", "text", "effect", "class", "caster", "spell", "wizard", "", "1/0", "²"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.dates() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.sampled_from(SETTINGS), inner, max_size=3),
    max_leaves=6,
)


@st.composite
def documents(draw):
    system = draw(st.sampled_from(systems.SHIPPED))
    own = st.sampled_from(sorted(house_rules.schema(system)["properties"]))
    section = draw(st.dictionaries(own | WORDS, VALUES, min_size=1, max_size=2))
    return draw(st.sampled_from([{system: section}, {system: {"class": {"x": section}}}, {"system": section}, section]))


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(documents())
def test_any_document_is_refused_or_survives_a_file(document):
    try:
        clean = house_rules.check(document).document
    except RuleError:
        return
    assert read(to_toml(clean)).document == clean
