"""What must hold of every preset. Their worked examples are in scenarios/."""

import random

import pytest
from msgspec.structs import replace

from leywarden_rules import house_rules, srd
from leywarden_rules.commands import Cast
from leywarden_rules.engine import panels, referee
from leywarden_rules.engine.forecast import quote
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import ClassLevel
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems import presets
from leywarden_rules.views import Odds
from support import enumerating


def case(system, spell="fireball", options=None, rules=None, counters=None, level=5, **sheet):
    made = replace(new_sheet("Ilsa", "wizard", level, abilities={"int": 16, "con": 14}), **sheet)
    seat = CasterSnapshot(made, State(system, counters=counters or {}))
    command = Cast(srd.find(spell, "2014"), options or {})
    return Case(command, "ilsa", seat, {"ilsa": seat}, house_rules.check({system: rules or {}}), number=1)


def readout(seat, rules):
    return panels.readout("ilsa", seat, rules, 0)


def fall_of(name):
    return lambda before, after: before[name] - after[name]


def slots_spent(before, after):
    return before["slots"] - after["slots"]


def nothing(before, after):
    return 0


# Each with how its price shows in the caster.
ODDS = {
    "classic-points": ({"rules": {"life_casting": True}, "counters": {"points.spent": 25}}, fall_of("points")),
    "hourly-mana": ({}, fall_of("points")),
    "school-mana": ({}, fall_of("points")),
    "blood-magic": ({}, fall_of("hp")),
    "roll-or-lose": ({"hp": 6}, nothing),
    "magic-dice": ({"hp": 4, "counters": {"dooms.up": 2}}, fall_of("magic_dice")),
    "cooldowns": ({}, nothing),
    "rising-surge": ({"hp": 5, "counters": {"surge_number.down": 1}}, lambda before, after: 1),
    "burnout-die": ({"hp": 10}, lambda before, after: 1),
    "corruption": ({"rules": {"tainted": True}}, slots_spent),
    "overcasting": ({"options": {"slotless": True}, "exhaustion": 3}, nothing),
    "defiling": ({"options": {"from_land": True}, "hp": 20}, slots_spent),
}


@pytest.mark.parametrize("system", presets.IDS)
def test_odds_equal_enumeration(system):
    given, price = ODDS[system]
    asked = case(system, **given)

    def seen(seat):
        body = {"hp": seat.sheet.hp, "slots": sum(slot.value for slot in seat.sheet.slots)}
        return {**readout(seat, asked.rules), **body}

    form = quote(asked)
    assert not form.refusals
    counted = enumerating.odds(asked, lambda before, after, _: price(seen(before), seen(after)))
    cost = form.cost or 0
    shown = form.odds or Odds(1, 0, 0, cost, cost, 0, 0)
    assert enumerating.figures(shown) == pytest.approx(enumerating.figures(counted), abs=1e-12)


@pytest.mark.parametrize("system", presets.IDS)
def test_every_spell_is_ruled_on(system):
    rng, first = random.Random(0), case(system, level=20)
    for spell in srd.spells("2014").values():
        decision = referee.decide(replace(first, command=Cast(spell)), lambda size: rng.randint(1, size))
        assert (decision.outcome == "refused") == (system == "magic-dice" and spell.level > 4), spell.id


@pytest.mark.parametrize(
    ("classes", "edition", "points"),
    [
        ([("wizard", 3, "full"), ("cleric", 2, "full")], "2014", 27),
        ([("wizard", 3, "full"), ("paladin", 5, "half")], "2014", 27),
        ([("wizard", 3, "full"), ("paladin", 5, "half")], "2024", 32),
        ([("paladin", 3, "half"), ("ranger", 3, "half")], "2014", 6),
        ([("paladin", 1, "half")], "2014", 0),
        ([("paladin", 1, "half")], "2024", 4),
        ([("fighter", 7, "third")], "2014", 14),
        ([("fighter", 7, "third"), ("wizard", 2, "full")], "2014", 17),
        ([("artificer", 5, "artificer")], "2014", 14),
        ([("wizard", 3, "full"), ("warlock", 5, "pact")], "2014", 14),
    ],
)
def test_classic_points_count_caster_levels_as_slots_do(classes, edition, points):
    taken = tuple(ClassLevel(name, level, progression, "int", 8) for name, level, progression in classes)
    asked = case("classic-points", classes=taken, edition=edition)
    assert readout(asked.snapshot, asked.rules)["points"] == points
