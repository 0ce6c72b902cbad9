"""The files of docs/recipes.md do what that page says. Every figure here was worked out from the page's words."""

import re
import tomllib
from pathlib import Path

import pytest

from leywarden_rules import house_rules, srd
from leywarden_rules.commands import Cast
from leywarden_rules.engine.forecast import quote
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from support.defining import cast, document, plays, step

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text("utf-8")
RECIPES = {
    tomllib.loads(text).get("name", "Refund"): re.sub("^name = .*", "", text)
    for text in re.findall("```toml\n(.*?)```", PAGE, re.DOTALL)
}
FLYING = step("sheet", set={"sheet": {"concentration": ["fly"], "conditions": ["concentrating"]}})


def wait(dice=None, expect=None, **time):
    return step("wait", dice=dice or {}, expect=expect, **time)


PLAYS = {
    "Strain": [
        cast(strain=3),
        cast(strain=6),
        cast(strain=6) | {"source": "scroll"},
        cast(dice={"d20": [9]}, outcome="failure", dc=12, fatigue=2),
        cast("shield", {"d20": [12]}, outcome="failure", dc=13, fatigue=4) | {"visibility": "blind"},
        step("override", step=5, action="succeed", expect={"strain": 10, "fatigue": 2}),
        wait(minutes=90, expect={"fatigue": 1}),
    ],
    "Recharge": [
        cast(),
        cast("shield", spent=["1", "3"]),
        wait({"d20": [11, 12]}, {"spent": ["3"], "says": "level 1: yes to no [1d20 (11) = 11]"}, rounds=1),
        cast(outcome="refused"),
        wait(minutes=1, expect={"spent": []}),
    ],
    "Momentum": [
        wait(minutes=1, expect={"mana": 0}),
        wait(rounds=4, expect={"mana": 4}),
        cast(outcome="success", mana=1) | {"in_combat": True},
        wait(minutes=1, expect={"mana": 0}),
    ],
    "Upkeep": [
        cast("fly", mana=7),
        FLYING,
        wait(rounds=2, expect={"mana": 1, "conditions": ["concentrating"]}),
        wait(rounds=1, expect={"mana": 1, "conditions": [], "says": "loses concentration"}),
    ],
    "Doom": [
        cast(doom=3),
        cast(dice={"d6": [4, 1, 2, 3, 5, 6]}, who="bob", doom=0, outcomes=["Trouble"]),
        step("undo", step=2, expect={"doom": 3}),
    ],
    "Degrees": [
        cast(dice={"d20": [6]}, outcome="failure"),
        cast(dice={"d20": [10]}, plan={"halved": True}),
        cast(dice={"d20": [19]}, options={"burn": 4}, plan={"maximised": True}, abilities={"str": 6}),
        step("long-rest", expect={"abilities": {"str": 10}}),
    ],
    "Two dice": [
        cast(dice={"d6": [2, 4]}, outcome="success", hp=30),
        cast(dice={"d6": [2, 2, 6, 6, 3]}, outcome="failure", hp=15),
    ],
    "Sanity": [
        cast(slots={"spell3": 0}, says="Spent 1 slot of level 3."),
        cast("invisibility", {"d4": [4, 3], "d10": [2]}, sanity=3, conditions=["frightened"]),
        wait(minutes=2, expect={"conditions": []}),
        cast("invisibility", {"d4": [1, 1]}, sanity=1, conditions=[]),
        step("dead_magic", to="on"),
        cast("shield", outcome="refused"),
    ],
    "Breather": [
        cast(),
        step("recover", wanted=3, expect={"outcome": "refused"}),
        step("short-rest"),
        step("recover", wanted=2, expect={"outcome": "refused"}),
        step("recover", wanted=3, expect={"slots": {"spell3": 2}}),
        cast(),
        step("recover", wanted=3, expect={"outcome": "refused"}),
    ],
    "Refund": [cast(dice={"d20": [19]}, points=13), cast(dice={"d20": [20]}, points=13)],
}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_plays(name):
    settings = {"opposed": "evocation"} if name == "Sanity" else {}
    plays(RECIPES[name], *PLAYS[name], casters={"bob": {"class": "wizard", "level": 5}}, **settings)


def odds(name):
    """Of a Fireball from a wizard of level 5 with +0 to cast."""
    sheet = new_sheet("Caster", "wizard", 5)
    sheet.abilities["int"] = 10
    rules = house_rules.check(document(RECIPES[name]))
    caster = CasterSnapshot(sheet, State("own"))
    return quote(Case(Cast(srd.find("fireball", "2014")), "caster", caster, {}, rules)).odds


@pytest.mark.parametrize(("name", "success"), [("Two dice", 10 / 36), ("Degrees", 11 / 20)])
def test_a_recipe_has_its_odds(name, success):
    assert odds(name).success == pytest.approx(success)
