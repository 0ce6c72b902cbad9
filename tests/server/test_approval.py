"""Casts that wait for a GM, and questions that wait for an answer."""

import pytest
from msgspec.structs import replace

from leywarden_rules import systems
from leywarden_rules.commands import Act, Adjust, Rest
from support.game import ANA, BO, PLAYER, Game, cast, caster, rejected

FIREBALL = cast("fireball")
SURGE = cast("haste", {"surge": True}, known=False)


@pytest.mark.parametrize("system", systems.SHIPPED)
async def test_a_held_cast_costs_nothing_survives_a_restart_and_blocks_nobody(tmp_path, system):
    async with Game.open(tmp_path, system, caster={"Ana": {"hold_all": True}}) as game:
        before = game.world()[ANA]
        held = await game.do(FIREBALL, by=PLAYER)
        assert (held.outcome, held.dice, held.plan, game.world()[ANA]) == ("held", {}, None, before)
        assert (await game.do(cast("light"), BO)).outcome != "held"
        await game.reload()
        assert held.root in game.table.memory.waiting
        rolls = {"d20": [11]} if system in ("londolon", "candlebre", "mana-check") else {}
        approved = await game.amend(held, "approve", dice=rolls)
        assert (approved.outcome, game.heard[-1].delivery) == ("success", "ready")
        await game.reload()
        assert held.root not in game.table.memory.waiting


async def test_a_waiting_browser_casts_an_approved_spell_itself(tmp_path):
    async with Game.open(tmp_path, "veylantia", hold_all=True) as game:
        await game.amend(await game.do(FIREBALL), "approve", waiting=True)
        assert game.heard[-1].delivery == "live"


async def test_the_gm_alters_options_and_cost_and_gets_what_the_preview_showed(tmp_path):
    async with Game.open(tmp_path, "londolon", hold_all=True) as game:
        held = await game.do(cast("magic-missile"))
        values = {"level": 3, "change_cost": True, "cost": 7}
        seen = await game.preview(held, "approve", values, d20=[18])
        assert values.keys() <= {field.key for field in seen.fields}
        approved = await game.amend(held, "approve", values)
        assert (approved.card, approved.plan.level, game.now("points")) == (seen.card, 3, 9)


@pytest.mark.parametrize(("action", "outcome"), [("deny", "denied"), ("withdraw", "withdrawn")])
async def test_a_denied_or_withdrawn_cast_is_free_and_can_be_approved_after_all(tmp_path, action, outcome):
    async with Game.open(tmp_path, "veylantia", hold_all=True) as game:
        held = await game.do(FIREBALL, by=PLAYER)
        async with rejected("forbidden"):
            await game.amend(held, "approve", by=PLAYER)
        ended = await game.amend(held, action, **({"by": PLAYER} if action == "withdraw" else {}))
        assert (ended.outcome, game.now("points"), game.table.memory.waiting) == (outcome, 5, set())
        async with rejected("conflict"):
            await game.amend(held, "approve", revision=held.number)
        await game.amend(held, "approve")
        async with rejected("conflict"):
            await game.amend(held, "withdraw", by=PLAYER)
        assert game.now("points") == 4


async def test_an_approved_cast_happens_at_its_approval(tmp_path):
    async with Game.open(tmp_path, "veylantia", hold_all=True) as game:
        first, second = await game.do(FIREBALL), await game.do(FIREBALL)
        await game.do(Rest("long"))
        await game.configure({"veylantia": {"spell_cost": "3"}})
        await game.amend(first, "approve")
        assert game.now("points") == 2
        assert (await game.amend(second, "approve")).outcome == "refused"
        await game.amend(first, "undo")
        assert game.now("points") == 5


@pytest.mark.parametrize(
    ("rule", "hp", "command", "outcome"),
    [
        ("hold_lethal", 36, SURGE, "held"),  # a natural 1 deals 6d6
        ("hold_lethal", 37, SURGE, None),
        ("hold_lethal", 1, FIREBALL, None),
        ("hold_lethal", 6, Act("cannibalize"), "held"),
        ("hold_overreach", 99, SURGE, "held"),
        ("hold_overreach", 99, FIREBALL, None),
        ("hold_all", 99, cast("fireball", source="item"), "held"),
    ],
)
async def test_only_the_kinds_asked_for_are_held(tmp_path, rule, hp, command, outcome):
    async with Game.open(tmp_path, "veylantia", party={ANA: caster(hp=hp, max_hp=99)}, **{rule: True}) as game:
        assert ((await game.do(command)).outcome == "held") == bool(outcome)


async def test_a_held_cast_that_was_cast_anyway_is_charged_once(tmp_path):
    async with Game.open(tmp_path, "londolon", hold_all=True) as game:
        await game.do(FIREBALL, by=PLAYER)
        anyway = replace(game.last_request, unsettled=True)
        for _ in range(2):
            reply = await game.send(anyway)
            await game.reload()
        assert reply.repeat
        assert (game.now("points"), game.table.memory.waiting, game.heard[-1].delivery) == (13, set(), "live")


async def test_a_cast_that_was_approved_and_also_cast_anyway_loses_its_button(tmp_path):
    async with Game.open(tmp_path, "veylantia", hold_all=True) as game:
        held = await game.do(FIREBALL, by=PLAYER)
        anyway = replace(game.last_request, unsettled=True)
        await game.amend(held, "approve")
        for _ in range(2):
            await game.send(anyway)
        async with rejected("conflict"):
            await game.amend(held, "claim", by=PLAYER)
        assert game.now("points") == 4


async def test_a_question_survives_a_restart_and_is_answered_once(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        asking = await game.do(FIREBALL, by=PLAYER, d20=[2])
        assert (asking.outcome, game.now("depleted_from", "hp")) == ("asking", (3, 30))
        await game.reload()
        assert game.table.memory.waiting == {asking.root}
        async with rejected("forbidden"):
            await game.amend(asking, "answer", {"answer": "burnout"}, by=PLAYER, actor=BO)
        async with rejected("invalid", "not a choice"):
            await game.amend(asking, "answer", {"answer": "flee"}, by=PLAYER)
        rescued = await game.amend(asking, "answer", {"answer": "burnout"}, by=PLAYER)
        async with rejected("conflict"):
            await game.amend(asking, "answer", {"answer": "burnout"}, by=PLAYER)
        assert (rescued.outcome, game.now("hp"), game.table.memory.waiting) == ("success", 17, set())


async def test_the_gms_question_is_not_the_players_to_answer(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        asking = await game.do(FIREBALL, by=PLAYER, d20=[1])
        async with rejected("forbidden"):
            await game.amend(asking, "answer", {"answer": "10"}, by=PLAYER)
        assert (await game.amend(asking, "answer", {"answer": "10"})).outcome == "failure"


async def test_an_undone_question_stops_waiting_until_it_is_redone(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        asking = await game.do(FIREBALL, d20=[2])
        await game.amend(asking, "undo")
        assert not game.table.memory.waiting
        await game.amend(asking, "redo")
        assert game.table.memory.waiting == {asking.root}


async def test_an_answer_stands_although_an_earlier_override_made_the_cast_illegal(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        await game.do(Adjust(set={"depleted_from": 1}))
        rest = await game.do(Rest("long"))
        asking = await game.do(FIREBALL, d20=[2])
        await game.amend(rest, "undo")
        assert (await game.amend(asking, "answer", by=PLAYER)).outcome == "failure"
