"""Small definitions for tests, and scenarios that play them."""

import tomllib

import tomli_w

from leywarden_rules import house_rules
from support.playing import play

WIZARD = {"class": "wizard", "level": 5, "abilities": {"int": 16, "con": 14}, "hp": 30}


def document(text, **settings):
    """House rules that play the definition. It is called `own`, unless it adds to another."""
    definition = tomllib.loads(text)
    system = definition.get("adds_to", "own")
    named = definition if "adds_to" in definition else {"name": "Own"} | definition
    return {"system": system, "definitions": [named], system: settings}


def checked(text, **settings):
    return house_rules.check(document(text, **settings))


def plays(text, *steps, caster=None, casters=None, by_caster=None, **settings):
    """By default with a level 5 wizard: +3 to cast, proficiency 3, Constitution +2, 30 hit points and slots 4/3/2."""
    rules = document(text, **settings, caster=by_caster or {})
    scenario = {"system": rules["system"], "caster": WIZARD | (caster or {}), "casters": casters or {}}
    return play(tomli_w.dumps(scenario | {"house_rules": rules, "step": list(steps)}))


def step(do, *, expect=None, **keys):
    return {"do": do, "expect": expect or {}, **keys}


def cast(spell="fireball", dice=None, options=None, choose=(), who="caster", **expect):
    """Keys such as `strain.3` are written `strain__3`."""
    expect = {key.replace("__", "."): value for key, value in expect.items()}
    return step("cast", spell=spell, dice=dice or {}, choose=list(choose), who=who, expect=expect) | {
        "with": options or {}
    }
