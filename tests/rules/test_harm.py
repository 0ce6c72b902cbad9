"""Which of each system's harms are damage, and the keys that make a random table's row do what it says."""

import re
from typing import get_args

import pytest
from msgspec.structs import fields, replace

from leywarden_rules import house_rules, srd, systems
from leywarden_rules.commands import Act, Cast, Damage
from leywarden_rules.engine.referee import decide
from leywarden_rules.mechanics.checks import SKILLS
from leywarden_rules.mechanics.conditions import hindered_rolls
from leywarden_rules.mechanics.tables import Hindered, RandomTable
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import Defence, KnownSpell
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import Entry, State
from leywarden_rules.table_import import read

IMMUNE = dict.fromkeys(("", "fire", "force"), Defence(immune=True))


def rule(system, command, d20s, *, state=None, unsettled=False, **sheet):
    """A level 5 wizard with 32 hit points, who concentrates on Fly. Every die but a d20 shows 2."""
    spells = () if system == "veylantia" else tuple(KnownSpell(spell, spell, 3) for spell in ("fireball", "haste"))
    made = new_sheet("Ilsa", "wizard", 5, abilities={"int": 18, "con": 14})
    made = replace(made, spells=spells, concentration=("fly",), conditions=("concentrating",), **sheet)
    caster = CasterSnapshot(made, State(system, **state or {}))
    faces = list(d20s)
    case = Case(command, "ilsa", caster, {"ilsa": caster}, house_rules.check({}), unsettled=unsettled)
    decision = decide(case, lambda size: faces.pop(0) if size == 20 else 2)
    assert not faces
    return decision


def cast(spell, **options):
    return Cast(srd.find(spell, "2014"), options, known="surge" not in options, caster_class="wizard")


DEPLETED, EMPTY = {"counters": {"closed": 8}}, {"counters": {"points.spent": 92}}


@pytest.mark.parametrize(
    ("system", "command", "state", "d20s", "lost", "ended"),
    [
        ("veylantia", Act("cannibalize"), None, [1], 2, {"fly"}),
        ("veylantia", cast("fireball", surge=True), None, [19, 1], 6, {"fly"}),
        ("veylantia", cast("haste", surge=True), None, [19, 1], 6, {"fly", "haste"}),
        ("veylantia", cast("haste", surge=True), None, [19, 19], 6, set()),
        ("mana-check", cast("fireball", burnout=True), DEPLETED, [19, 1], 13, {"fly"}),
        ("mana-check", cast("haste", burnout=True), DEPLETED, [19], 13, set()),
        ("candlebre", cast("fireball", burn_hp=5), EMPTY, [13], 25, set()),
    ],
)
def test_nothing_reduces_a_payment_and_only_damage_tests_concentration(system, command, state, d20s, lost, ended):
    decision = rule(system, command, d20s, state=state, defences=IMMUNE, temp_hp=5)
    deltas = decision.changes[0].deltas
    assert (deltas.hp, deltas.temp_hp, set(deltas.concentration)) == (-lost, 0, ended)
    assert not decision.plan or decision.plan.concentration == ("haste" not in ended)


def test_damage_that_landed_offline_is_not_tested_a_second_time():
    burnt_out = {"entries": (Entry("burnout", "burnout", "Burnout"),)}
    assert rule("mana-check", Damage(4), [1], state=burnt_out).changes[0].deltas.concentration
    assert not rule("mana-check", Damage(4), [], state=burnt_out, unsettled=True).dice


def test_a_shape_at_0_hit_points_neither_passes_out_nor_lets_go():
    [change] = rule("veylantia", Damage(32), [19], shape_hp=True).changes
    assert (change.after.sheet.hp, change.after.sheet.conditions) == (0, ("concentrating",))


def test_each_skill_can_be_given_disadvantage():
    rolls = {name: hindered_rolls(name) for name in get_args(Hindered)}
    skills = [roll.removeprefix("skill.") for each in rolls.values() for roll in each if roll.startswith("skill.")]
    assert sorted(skills) == sorted(SKILLS)
    assert (rolls["perception"], rolls["persuasion"], len(rolls["saves"])) == (("skill.prc",), ("skill.per",), 6)


@pytest.mark.parametrize("system", systems.SHIPPED)
def test_shipped_rows_keep_the_promises_of_their_text(system):
    defaults = [field.default for field in fields(systems.system_of(system).settings)]
    for row in (row for table in defaults if isinstance(table, RandomTable) for row in table.rows):
        if not row.effect:
            assert bool(row.disadvantage) == ("disadvantage" in row.text), row.name
        assert bool(row.nearby_healing) == bool(re.search(r"creature within .* regains", row.text)), row.name
        assert not row.damage or f"{row.damage_type} damage" in row.text, row.name
        assert bool(row.damage) == bool(row.damage_type), row.name


def test_a_spreadsheet_can_set_these_keys():
    text = "Roll,Text,Damage,Damage type,Disadvantage,Nearby healing,Nearby feet\n1-2,Ash,2,Fire,Sleight of Hand,d4,30"
    keys = {"damage_type": "fire", "disadvantage": "sleight-of-hand", "nearby_healing": "1d4", "nearby_feet": 30}
    assert read([text]).table == {"rows": ({"low": 1, "high": 2, "text": "Ash", "damage": "2", **keys},)}
