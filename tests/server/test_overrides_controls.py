"""Each of a GM's controls, its preview, and who may use it."""

import asyncio

import pytest
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.overrides.actions import ACTIONS
from leywarden.protocol.requests import Amend
from leywarden.table import amending
from leywarden_rules.commands import Act, Adjust, Enrol
from leywarden_rules.sheet import Bonus
from leywarden_rules.text import english
from support.game import ANA, BO, GM, OTHER_GM, PLAYER, Game, cast, caster, rejected

SURGE = cast("haste", {"surge": True}, known=False)
HARD = {"d20": [15], "d6": [2, 4, 6]}
FIREBALL = cast("fireball")

# system, command, its dice, earlier overrides, the override, its values, the outcome, what then holds
CASES = [
    ("veylantia", SURGE, HARD, (), "undo", {}, "undone", {"points": 5, "hp": 30}),
    ("veylantia", SURGE, HARD, ("undo",), "redo", {}, "success", {"points": 2, "hp": 18}),
    ("veylantia", SURGE, HARD, (), "die", {"surge:1": 20}, "success", {"points": 5, "hp": 30}),
    ("veylantia", SURGE, HARD, (), "die", {"surge:1": 1}, "failure", {"points": 0}),
    ("veylantia", SURGE, HARD, (), "fail", {}, "failure", {"points": 2, "hp": 30}),
    ("veylantia", SURGE, {"d20": [14]}, (), "succeed", {}, "success", {"points": 2}),
    ("veylantia", SURGE, HARD, (), "cost", {"cost": 0}, "success", {"points": 5, "hp": 30}),
    ("veylantia", SURGE, HARD, (), "cost", {"cost": 5}, "success", {"points": 0}),
    ("veylantia", cast("haste", known=False), {}, (), "allow", {}, "success", {"points": 4}),
    ("veylantia", FIREBALL, {}, (), "fact", {"known": False}, "refused", {"points": 5}),
    ("candlebre", cast("fireball", prepared=False), {"d20": [10]}, (), "fact", {"prepared": True}, "success", {}),
    ("londolon", FIREBALL, {"d20": [1], "d100": [1]}, (), "row", {"surge row": "9"}, "failure", {"points": 13}),
    ("mana-check", FIREBALL, {"d20": [2]}, (), "answer", {}, "failure", {"depleted_from": 3}),
    ("river-and-rain", FIREBALL, {}, (), "cost", {"cost": 0}, "success", {"spell3": 2}),
]


@pytest.mark.parametrize("practice", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]} {case[4]} {case[5]}")
async def test_a_preview_changes_nothing_and_shows_what_apply_does(tmp_path, practice, case):
    system, command, dice, earlier, action, values, outcome, expected = case
    async with Game.open(tmp_path, system, practice=practice) as game:
        ruling = await game.do(command, **dice)
        for each in earlier:
            await game.amend(ruling, each)
        world, head, hp = game.world(), game.table.memory.head, game.now("hp")
        seen = await game.preview(ruling, action, values)
        assert replace(await game.preview(ruling, action, values), id=seen.id) == seen
        assert (game.world(), game.table.memory.head) == (world, head)

        applied = await game.amend(ruling, action, values)
        assert (applied.card, applied.outcome) == (seen.card, outcome)
        assert {key: game.now(key) for key in expected} == expected
        shown = {english(each.label): (each.before, each.after) for each in seen.differences}
        assert shown.get("Hit points", (str(hp), str(hp))) == (str(hp), str(game.now("hp")))


async def test_a_reroll_is_rolled_on_apply_and_only_the_dice_named(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        surge = await game.do(SURGE, **HARD)
        seen = await game.preview(surge, "reroll")
        assert [choice.value for choice in seen.fields[0].choices] == ["all", "surge", "surge damage", "concentration"]
        assert (seen.differences, seen.card.rows) == ((), surge.card.rows)
        await game.amend(surge, "reroll", {"roll": "surge damage"}, dice={"d6": [1, 1, 1]})
        assert game.now("hp") == 27
        await game.amend(surge, "fail")
        assert (await game.amend(surge, "reroll", dice={"d20": [16], "d6": [2, 2, 2]})).outcome == "success"
        assert game.now("hp") == 24


async def test_the_card_says_who_overrode_it_and_why(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        ruling = await game.do(FIREBALL, d20=[2])
        await game.amend(ruling, "succeed", reason="Bless")
        await game.amend(ruling, "undo", by=OTHER_GM)
        assert list(map(english, game.heard[-1].card.history)) == ["Success forced by Gwen: Bless", "Undone by Hal"]


@pytest.mark.parametrize(
    ("action", "values", "cause"),
    [
        ("die", {"surge:1": 21}, "from 1 to 20"),
        ("die", {"other:1": 2}, "no value called other:1"),
        ("cost", {"cost": -1}, "from 0 to"),
        ("cost", {"cost": "free"}, "wrong kind"),
        ("reroll", {"roll": "other"}, "not a choice"),
        ("fact", {"known": "yes"}, "wrong kind"),
        ("row", {}, "no longer"),
        ("reveal", {}, "no longer"),
        ("redo", {}, "no longer"),
        ("settle", {}, "no amendment called"),
    ],
)
async def test_a_bad_override_names_its_cause_and_changes_nothing(tmp_path, action, values, cause):
    async with Game.open(tmp_path, "veylantia") as game:
        surge = await game.do(SURGE, **HARD)
        async with rejected("invalid", cause):
            await game.amend(surge, action, values)
        assert game.table.memory.head == surge.number


async def test_only_the_first_version_of_a_ruling_names_it(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        undone = await game.amend(await game.do(FIREBALL), "undo")
        for number in (0, undone.number, 999):
            async with rejected("invalid", "no ruling"):
                await game.send(Amend("x", GM, number, "redo", undone.number))


async def test_two_gms_at_once_get_one_result_and_one_message(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        surge = await game.do(SURGE, **HARD)
        requests = game.amendment(surge, "undo"), game.amendment(surge, "fail", by=OTHER_GM)
        first, second = await asyncio.gather(*(amending.amend(game.table, r) for r in requests), return_exceptions=True)
        assert first.outcome == "undone"
        assert isinstance(second, Rejected)
        assert (second.code, str(second).split()[0]) == ("conflict", "Gwen")
        assert game.now("points", "hp") == (5, 30)


async def test_a_repeated_override_is_answered_and_not_done_again(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        request = game.amendment(await game.do(SURGE, **HARD), "reroll")
        first = await game.send(request)
        await game.reload()
        assert await game.send(request) == replace(first, repeat=True)


async def test_players_can_neither_override_nor_preview(tmp_path):
    async with Game.open(tmp_path, "candlebre") as game:
        ruling = await game.do(FIREBALL, by=PLAYER, d20=[10])
        for action in (each.name for each in ACTIONS if each.who == "gm"):
            for preview in (False, True):
                async with rejected("forbidden"):
                    await game.amend(ruling, action, by=PLAYER, preview=preview)
        for actor in (BO, ""):
            async with rejected("forbidden", "another player"):
                await game.amend(ruling, "abort", by=PLAYER, actor=actor)
        for command in (Adjust(set={"points": 90}), Adjust(add={"hp": 5}), Enrol("none"), Act("corrupt")):
            async with rejected("forbidden"):
                await game.do(command, by=PLAYER)
        async with rejected("forbidden"):
            await game.configure({}, by=PLAYER)
        assert game.table.memory.head == ruling.number


async def test_a_practice_table_previews_and_applies_alike():
    async with Game.open(None, "veylantia", practice=True) as game:
        ruling = await game.do(cast("fireball"))
        seen = await game.preview(ruling, "cost", {"cost": 3})
        assert (await game.amend(ruling, "cost", {"cost": 3})).card == seen.card
        assert game.now("points") == 2


async def test_setting_a_lucky_die_gives_or_takes_its_second_try(tmp_path):
    halfling = caster(rolls={"check.int": Bonus(lucky=True, minimum=3)})
    async with Game.open(tmp_path, "veylantia", party={ANA: halfling}) as game:

        def rolled(ruling):
            dice = next(dice for row in ruling.card.rows for dice in row.dice if dice.purpose == "surge")
            return dice.faces, dice.counts_as, ruling.outcome

        ruling = await game.do(SURGE, d20=[1, 20])
        assert rolled(ruling) == ((1, 20), None, "success")
        await game.reload()
        assert rolled(await game.amend(ruling, "die", {"surge:2": 2})) == ((1, 2), 3, "failure")
        assert rolled(await game.amend(ruling, "die", {"surge:1": 19})) == ((19,), None, "success")
        again = await game.amend(ruling, "die", {"surge:1": 1}, dice={"d20": [4]})
        assert rolled(again) == ((1, 4), None, "failure")
