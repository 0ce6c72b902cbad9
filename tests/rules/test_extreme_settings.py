"""Values at the edge of what each setting allows. LEYWARDEN_EXAMPLES sets the number of mixed runs for each system."""

import os
import random
from contextlib import suppress

import pytest

from leywarden.errors import Rejected
from leywarden_rules import house_rules, systems
from leywarden_rules.house_rules import RuleError
from support import random_play
from support.game import Game

EXAMPLES = int(os.environ.get("LEYWARDEN_EXAMPLES", "10"))
HARSH_ROW = {
    "low": 1,
    "high": 1000,
    "text": "",
    "damage": "99d999",
    "healing": "9999",
    "temp_hp": "9999",
    "points": -1000,
    "exhaustion": 6,
    "condition": "unconscious",
    "rounds": 1_000_000,
}


def extremes(setting):
    if "variables" in setting:
        return ["0", "1", "-100000", "100000", f"0 * ({' + '.join(setting['variables'])})"]
    if setting.get("widget") == "table":
        return [{"rows": []}, {"rows": [{"low": 1, "high": 1, "text": ""}]}, {"rows": [HARSH_ROW]}]
    if "enum" in setting:
        return setting["enum"]
    match setting["type"]:
        case "boolean":
            return [True, False]
        case "integer":
            return [setting["minimum"], setting["maximum"]]
        case "array":
            return [[], extremes(setting["items"])]
        case "object":
            return [{}]
    return ["", "wizard"]


def allowed(system, values):
    try:
        house_rules.check({system: values})
    except RuleError:
        return False
    return True


def mixed_extremes(system, rng):
    values = {}
    for key, setting in house_rules.schema(system)["properties"].items():
        if rng.random() < 0.2 and allowed(system, more := values | {key: rng.choice(extremes(setting))}):
            values = more
    return values


async def run(system, seed):
    rng = random.Random(seed)
    moves = [move for move in random_play.MOVES if move is not random_play.change_rules]
    async with Game.open(None, system, seed=seed, party=random_play.party(rng)) as game:
        with suppress(Rejected):
            await game.configure({system: mixed_extremes(system, rng)})
        for _ in range(30):
            with suppress(Rejected):
                await rng.choice(moves)(game, rng, random_play.ANA)
        live = game.world()
        await game.reload()
        assert game.world() == live
        assert all(caster.update.panel.system == system for caster in game.table.casters())


@pytest.mark.parametrize("system", systems.SHIPPED)
async def test_play_goes_on_under_extreme_settings(system):
    for seed in range(EXAMPLES):
        await run(system, seed)
