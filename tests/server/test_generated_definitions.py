"""Definitions that nobody has tuned: none crashes or locks a table, and their odds are those of their rulings."""

import random

import pytest
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden_rules import house_rules
from leywarden_rules.commands import Act, Adjust, Clock, Damage, Heal, Rest
from leywarden_rules.engine import guides
from leywarden_rules.engine.forecast import quote
from leywarden_rules.house_rules import RuleError
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.state import State
from support import enumerating
from support.features import PEARL, SMITE, USES
from support.game import ANA, BO, Game, cast, caster
from support.generated_definitions import Author

COMMANDS = (
    *(cast(spell, options) for spell in ("fireball", "shield", "light") for options in ({}, {"flag": True})),
    *(Rest("short"), Rest("long"), Heal(30), Damage(3), Act("pray"), Act("land", {"to": "on"}), SMITE, PEARL),
    *(Adjust(set={"a": 1}), Adjust(add={"pool": 2})),
)
SEEDS = range(4)


@pytest.mark.parametrize("batch", SEEDS)
async def test_a_generated_definition_is_refused_with_a_message_or_plays(batch):
    played = 0
    async with Game.open(None, "londolon", party={ANA: caster(uses=USES), BO: caster("Bo", "warlock")}) as game:
        for seed in range(10 * batch, 10 * batch + 10):
            rng = random.Random(seed)
            try:
                await game.configure({"system": "generated", "definitions": [Author(rng, 0.02).definition()]})
            except Rejected as error:
                assert "Generated: " in str(error), seed  # noqa: PT017
                continue
            played += 1
            await play(game, rng)
    assert played


async def play(game, rng):
    for _ in range(12):
        command, actor = rng.choice(COMMANDS), rng.choice((ANA, BO))
        game.sheets[actor] = replace(game.sheets[actor], hp=20, max_hp=30, exhaustion=0, conditions=())
        if hasattr(command, "options"):
            await game.quote(command, actor, by=replace(game.last_request.by))
        record = await game.do(command, actor, visibility=rng.choice(("public", "blind")))
        if record.controls and rng.random() < 0.4:
            action = rng.choice([each for each in record.controls if each not in ("cost", "row")] or ["undo"])
            await game.amend(record, action)
        if rng.random() < 0.3:
            await game.do(Clock(actor, actor, rng.random() < 0.5), "", time=game.table.memory.time + 3600)
    assert guides.describe(ANA, game.table.memory.casters[ANA], game.table.rules, 0).sections
    before = {actor: game.state(actor) for actor in (ANA, BO)}
    await game.reload()
    assert {actor: game.state(actor) for actor in (ANA, BO)} == before


@pytest.mark.parametrize("batch", SEEDS)
def test_a_generated_definitions_odds_are_those_of_its_rulings(batch):
    """The forecast skips the steps that it finds of no account, and the rulings skip none."""
    compared = 0
    for seed in range(25 * batch, 25 * batch + 25):
        rng = random.Random(seed)
        try:
            rules = house_rules.check({"definitions": [Author(rng, rolls=4).definition() | {"rest": []}]})
        except RuleError:
            continue
        seat = CasterSnapshot(caster(hp=rng.choice((4, 30))), State("generated"))
        case = Case(cast("shatter", {"flag": rng.random() < 0.5}), ANA, seat, {ANA: seat}, rules, number=1)
        form = quote(case)
        if form.refusals:
            continue
        counted = enumerating.figures(enumerating.odds(case, lambda *_: 0))
        told = enumerating.figures(form.odds) if form.odds else dict.fromkeys(counted, 0) | {"success": 1}
        compared += bool(form.odds)
        for figures in (counted, told):
            del figures["expected_cost"], figures["worst_cost"]
        assert told == pytest.approx(counted, abs=1e-9), seed
    assert compared >= 5
