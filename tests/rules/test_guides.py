"""How magic works here agrees with what the rules do, and follows the house rules."""

from dataclasses import replace as with_hooks

import pytest
from msgspec.structs import replace

from leywarden_rules import house_rules, srd, systems
from leywarden_rules.commands import Cast
from leywarden_rules.engine import forecast, guides
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import ClassLevel
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.text import english
from support.game import caster

WIZARD = caster()
SPELLS = ("light", "shield", "invisibility", "fireball")


def guide(system, sheet=WIZARD, **rules):
    book = house_rules.check({"system": system, system: rules})
    return guides.describe("ana", CasterSnapshot(sheet, State(system)), book, 0)


def text(system, sheet=WIZARD, **rules):
    lines = []
    for section in guide(system, sheet, **rules).sections:
        rows = (section.grid.heads, *section.grid.rows) if section.grid else ()
        lines += [english(section.title), *map(english, section.lines), *(" | ".join(map(english, r)) for r in rows)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("system", "rules"),
    [
        ("veylantia", {"spell_cost": "spell_level"}),
        ("londolon", {"cost": "2 * rank + 1", "check_dc": "5 + 3 * rank"}),
        ("candlebre", {"cost": "spell_level + 2", "dc": "9 + spell_level"}),
        ("mana-check", {"dc": "7 + 2 * rank"}),
    ],
)
def test_the_first_table_has_the_cost_and_dc_that_a_cast_is_quoted(system, rules):
    grid = guide(system, **rules).sections[0].grid
    book = house_rules.check({"system": system, system: rules})
    for spell, row in zip(SPELLS, grid.rows, strict=False):
        form = forecast.quote(Case(Cast(srd.find(spell, "2014")), "", CasterSnapshot(WIZARD, State(system)), {}, book))
        cells = dict(zip(map(english, grid.heads), row, strict=True))
        assert (cells.get("Cost", "None"), cells.get("DC", "None")) == (str(form.cost), str(form.dc))


@pytest.mark.parametrize(
    ("system", "rules", "usually", "instead"),
    [
        ("veylantia", {"pool_size": "11"}, "You have 5 Magic Points", "You have 11 Magic Points"),
        ("veylantia", {"fatal_wounds": "con"}, "The GM decides what Wounds", "You die at 14 Wounds"),
        ("veylantia", {"draw_growth": 3}, "second 2d6 and the third 4d6", "second 3d6 and the third 9d6"),
        ("veylantia", {"scroll_payer": "source"}, "scroll is used up, and costs", "scroll is used up. "),
        ("londolon", {"check_bonus": "0"}, "d20 +6 (Intelligence)", "d20 +3 (Intelligence)"),
        ("londolon", {"who_surges": []}, "sets off wild magic", "never surges wild"),
        ("londolon", {"depleted_casting": "forbid"}, "Short of points, you may", "cannot cast a spell that costs more"),
        ("londolon", {"free_rituals": False}, "longer, and costs nothing", "longer, and costs as much"),
        ("candlebre", {"burn_hp": 1}, "costs 5 hit points or", "costs 1 hit point or"),
        ("candlebre", {"casting_limit": False}, "are Major Arcana", "There is no limit"),
        ("candlebre", {"short_rest_refills": "everything"}, "gives none back", "refills up to 92"),
        ("mana-check", {"safe_level": "2"}, "up to level 5 are safe", "up to level 2 are safe"),
        ("mana-check", {"rescue": "never"}, "as a reaction", "cannot save a spell"),
        ("river-and-rain", {"threshold": "2 * slots"}, "9 | 15", "9 | 18"),
        ("river-and-rain", {"felled": "dead"}, "leaves you dying", "kills you"),
    ],
)
def test_a_house_rule_changes_what_it_says(system, rules, usually, instead):
    before, after = text(system), text(system, **rules)
    assert (usually in before, instead in before, usually in after, instead in after) == (True, False, False, True)


@pytest.mark.parametrize(
    ("system", "rules", "added"),
    [
        ("veylantia", {"miss_wastes_spell": True}, "misses loses its spell"),
        ("veylantia", {"fixed_enchantments": True}, "keeps the bonus"),
        ("londolon", {"identify_needs_points": True}, "only while you have the points"),
        ("candlebre", {"buy_offs_take_energy": False}, "takes no energy"),
        ("candlebre", {"penalty_per_level": True}, "its own first and second attempt"),
        ("candlebre", {"spirit_cancels_burn": True}, "Spirit token can spare you"),
    ],
)
def test_a_finer_rule_that_bears_on_a_choice_is_told_once_it_is_changed(system, rules, added):
    assert (added in text(system), added in text(system, **rules)) == (False, True)


@pytest.mark.parametrize("system", [*systems.SHIPPED, *systems.presets.IDS])
def test_it_is_whole_for_any_caster(system):
    sheets = [
        *(new_sheet("Ana", name, level) for name in ("wizard", "paladin", "warlock") for level in (1, 20)),
        replace(WIZARD, classes=(), slots=(), level=0, npc=True),
    ]
    for sheet in sheets:
        page = text(system, sheet)
        assert "Other ways to cast" in page
        assert not {"{", "}", "_"} & set(page)
        assert "(s)" not in page


def test_only_the_casters_own_spells_and_classes_are_exceptions():
    page = text("londolon", spell={"fireball": {"cost": "7", "hold_all": True}, "wish": {"cost": "1"}})
    exception = "Fireball has its own rules\nCost: 7\nThe GM must approve every cast before you pay or roll."
    assert page.endswith(exception)
    assert page.count("has its own rules") == 1

    classes = (*WIZARD.classes, ClassLevel("cleric", 1, "full", "wis"))
    sheet = replace(WIZARD, classes=classes, abilities=WIZARD.abilities | {"wis": 12})
    assert "Your cleric spells\nTo make a spell work, roll d20 +4 (Wisdom)" in text("londolon", sheet)


def test_a_random_table_is_printed_only_when_the_gm_shows_it():
    inner = {"rows": [{"low": 1, "high": 4, "text": "Moths"}]}
    rows = [{"low": 1, "high": 5, "text": "Sparks"}, {"low": 6, "high": 6, "text": "Worse", "table": inner}]
    assert "Sparks" not in text("londolon", surge_table={"rows": rows})
    for name in ("surge_table", "Wild Magic Surges"):
        page = text("londolon", surge_table={"rows": rows}, shown_tables=[name])
        assert "d6 | What happens\n1\u20135 | Sparks\n6 | Worse\nWild magic surges, on 6\nd4 | What" in page
    assert [table.key for table in guide("mana-check", shown_tables=["mishaps"]).tables if table.shown] == ["mishaps"]


def test_a_system_that_does_not_explain_itself_is_told_from_its_quotes(monkeypatch):
    monkeypatch.setattr("leywarden_rules.systems.londolon.SYSTEM", with_hooks(systems.get("londolon"), explain=None))
    systems.get.cache_clear()
    try:
        page = text("londolon", cost="2 * rank", one_fails=True)
    finally:
        systems.get.cache_clear()
    assert "Spell points: you have up to 16." in page
    assert "Cost in spell points | DC\nCantrip | 0 | 8\n1 | 2 | 9\n2 | 4 | 10\n3 | 6 | 11" in page
    assert "House rules\nA 1 always fails: yes\nOther ways" in page
