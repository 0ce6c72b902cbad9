"""Scenario files as people type them, and as they get them wrong."""

import copy
import os
import random
import re
import tomllib
from datetime import date
from pathlib import Path

import pytest
import tomli_w

from leywarden.scenario.format import ScenarioError
from support.playing import play

EXAMPLES = int(os.environ.get("LEYWARDEN_EXAMPLES", "150"))
SHIPPED = sorted((Path(__file__).parents[2] / "scenarios").rglob("*.toml"))
START = 'system = "veylantia"\ncaster = { class = "wizard", level = 5, abilities = { int = 16 } }\n'
ODD_VALUES = (
    *(0, -1, 1, 30, 1_000_000, 10**30, 1.5, float("nan"), True, date(2000, 1, 1)),
    *("", "x", "x" * 300, "none", "cast", "sheet", "trigger", "wait", "override", "adjust", "²"),
    *([], [0], ["x"], [[]], [{}], {}, {"x": 1}, {"level": 3}, {"classes": []}, {"sheet": {"classes": []}}, {"d²": 1}),
)
ODD_KEYS = ("who", "step", "set", "with", "facts", "sheet", "slots", "dice", "choose", "casters", "targets", "spells")


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def spoiled(seed):
    rng = random.Random(seed)
    document = tomllib.loads(rng.choice(SHIPPED).read_text("utf-8"))
    for step in document["step"]:
        if rng.random() < 0.8:
            step.pop("expect", None)
    for _ in range(rng.randint(1, 2)):
        place = rng.choice([each for each in containers(document) if each])
        keys = range(len(place)) if isinstance(place, list) else [*place, *place, rng.choice(ODD_KEYS)]
        place[rng.choice(keys)] = copy.deepcopy(rng.choice(ODD_VALUES))
    return tomli_w.dumps(document)


def test_a_spoiled_file_plays_or_is_refused_with_a_message():
    messages = []
    for seed in range(EXAMPLES):
        try:
            play(spoiled(seed))
        except ScenarioError as error:
            messages.append(str(error))
    assert len(messages) > EXAMPLES / 2
    assert all(messages)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ('{ do = "cast", spell = "firebal" }', "not an SRD spell"),
        ('{ do = "cast", spell = "fly", expect = { points = true } }', "expected points = True, got 4"),
        ('{ do = "cast", spell = "light", expect = { cost = false } }', "expected cost = False, got 0"),
        ('{ do = "cast", spell = "fly" }, { do = "undo", step = true }', "number of an earlier step"),
        (
            '{ do = "cast", spell = "fly" }, { do = "override", step = 1, action = "cost", cost = 3 }',
            "unknown key cost",
        ),
        ('{ do = "sheet", hp = 3 }', "unknown key hp"),
        ('{ do = "trigger", event = "atack" }', "atack"),
        ('{ do = "sheet", set = { sheet = { classes = [] } } }, { do = "sheet", set = { level = 3 } }', "a class"),
        ('{ do = "sheet", set = { sheet = { hitpoints = 3 } } }', "unknown key hitpoints"),
    ],
)
def test_a_mistake_fails_the_file_with_the_cause(steps, cause):
    with pytest.raises(ScenarioError, match=re.escape(cause)):
        play(f"{START}step = [{steps}]")


def test_a_formula_that_fails_in_play_fails_the_step():
    with pytest.raises(ScenarioError, match=r"step 1.*divides by zero"):
        play(
            START + 'house_rules.veylantia.pool_size = "9 / (abs(level - 6) + abs(prof - 3))"\n'
            'step = [{ do = "sheet", set = { level = 6 } }]'
        )


def test_names_may_have_capitals():
    stage = play(
        'System = "Veylantia"\nCaster = { Class = "Wizard", Level = 5, System = "None" }\n'
        'Casters.Bo = { class = "Bard", level = 3, abilities = { CHA = 16 } }\n'
        'Step = [{ Do = "Cast", Who = "Bo", Spell = "Cure Wounds", Visibility = "Blind" }, '
        '{ do = "Override", step = 1, action = "Undo", who = "Bo", expect = { Outcome = "Undone" } }]'
    )
    assert stage.readout("Bo")["points"] == 5
