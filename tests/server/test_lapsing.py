"""Questions that lose their point before anyone answers."""

import pytest
from msgspec.structs import replace

from leywarden_rules.commands import Adjust, Damage, Rest
from support.game import ANA, BO, PLAYER, Game, cast, rejected

FIREBALL = cast("fireball")
BURNOUT = {"answer": "burnout"}


@pytest.mark.parametrize("practice", [False, True])
@pytest.mark.parametrize("command", [Rest("short"), Rest("long"), Damage(30), Adjust(set={"hp": 0})])
async def test_a_rescue_lapses_at_a_rest_or_a_fall(tmp_path, command, practice):
    async with Game.open(tmp_path, "mana-check", practice=practice) as game:
        fizzled = await game.do(FIREBALL, d20=[2])
        await game.reload()
        await game.do(command)
        lapsed = game.latest[fizzled.root]
        assert (lapsed.outcome, lapsed.card.question, game.table.memory.waiting) == ("failure", None, set())
        async with rejected("conflict"):
            await game.amend(fizzled, "answer", BURNOUT, by=PLAYER)


@pytest.mark.parametrize(
    ("changes", "rules", "outcome"),
    [
        ({"hp": 0}, {}, "failure"),
        ({"conditions": ("incapacitated", "stunned")}, {}, "failure"),
        ({"hp": 1, "conditions": ("prone",)}, {}, "asking"),
        ({"hp": 13}, {"burnout_can_drop": False}, "failure"),
        ({"hp": 14}, {"burnout_can_drop": False}, "asking"),
    ],
)
async def test_a_rescue_stays_only_while_the_caster_could_pay(tmp_path, changes, rules, outcome):
    async with Game.open(tmp_path, "mana-check") as game:
        await game.configure({"system": "mana-check", "mana-check": rules})
        fizzled = await game.do(FIREBALL, d20=[2])
        await game.do(Rest("long"), BO)
        await game.edit(**changes)
        assert game.latest[fizzled.root].outcome == outcome


async def test_an_answer_is_checked_even_if_nothing_closed_the_question(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        fizzled = await game.do(FIREBALL, d20=[2])
        ana = game.table.memory.casters[ANA]
        game.table.memory.casters[ANA] = replace(ana, sheet=replace(ana.sheet, hp=0))
        async with rejected("conflict", "too late"):
            await game.amend(fizzled, "answer", BURNOUT, by=PLAYER)
        assert game.latest[fizzled.root].outcome == "failure"


async def test_an_override_after_a_rest_offers_no_rescue_but_still_asks_the_gm(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        success = await game.do(FIREBALL, d20=[15])
        await game.do(Rest("long"))
        assert (await game.amend(success, "die", {"cast:1": 2})).outcome == "failure"
        assert (await game.amend(success, "die", {"cast:1": 1})).card.question.who == "gm"


async def test_a_mishap_outlasts_a_fall_and_is_rolled_at_a_rest(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        fumbled = await game.do(FIREBALL, d20=[1])
        await game.edit(hp=0)
        assert game.latest[fumbled.root].outcome == "asking"
        await game.do(Rest("long"), d10=[1])
        assert (game.latest[fumbled.root].outcome, game.now("hp")) == ("failure", 30)


async def test_a_hit_whose_slot_was_never_chosen_takes_one_by_the_next_rest(tmp_path):
    async with Game.open(tmp_path, "river-and-rain") as game:
        await game.configure({"system": "river-and-rain", "river-and-rain": {"slot_lost": "defender-chooses"}})
        hit = await game.do(Damage(30))
        assert (hit.outcome, game.now("spell1")) == ("asking", 4)
        await game.do(Rest("short"))
        assert (game.latest[hit.root].outcome, game.now("spell1")) == ("done", 3)
