"""What an override does to magic state, to the sheet and to later rulings."""

import pytest

from leywarden_rules.commands import Act, Adjust, Clock, Damage, Rest
from leywarden_rules.sheet import DAY, Slot
from leywarden_rules.text import english
from support.game import ANA, BO, PLAYER, Game, cast, caster, rejected

SURGE = cast("haste", {"surge": True}, known=False)  # 3 points and 3d6, against DC 18 with +3


@pytest.fixture(params=["foundry", "practice"])
def table(request, tmp_path):
    return lambda system, **rules: Game.open(tmp_path, system, practice=request.param == "practice", **rules)


async def test_the_command_is_decided_again_with_the_same_dice(table):
    async with table("veylantia") as game:
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 6])
        cheaper = await game.amend(surge, "cost", {"cost": 2})
        assert cheaper.card.rows[0].dice[0].faces == (15,)
        assert game.now("points", "hp", "max_hp") == (3, 24, 24)
        await game.reload()
        await game.amend(surge, "cost", {"cost": 4}, dice={"d6": [1]})
        assert game.now("points", "hp", "max_hp") == (1, 17, 17)


async def test_later_rulings_keep_their_outcomes_and_state_is_folded_again(table):
    async with table("mana-check") as game:
        first = await game.do(cast("magic-missile"), d20=[15])
        later = await game.do(cast("fireball"), d20=[15])
        await game.amend(first, "fail")
        assert game.now("depleted_from") == 1
        assert game.latest[later.root] is later
        await game.do(Rest("long"))
        await game.amend(first, "die", {f"{next(iter(first.dice))}:1": 2})
        assert game.now("depleted_from") == "none"


async def test_undo_returns_what_the_cast_took_and_no_more(table):
    async with table("veylantia") as game:
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        await game.edit(hp=13)
        await game.amend(surge, "undo")
        assert game.now("points", "hp", "max_hp") == (5, 23, 30)
        async with rejected("invalid"):
            await game.amend(surge, "undo")
        assert game.now("hp") == 23


async def test_undo_returns_only_what_foundry_really_took(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        held = await game.do(cast("haste", known=False))
        game.sheets[ANA] = caster(hp=4, applied=held.number)  # hurt since the server last saw the sheet
        await game.amend(held, "fact", {"surge": True}, dice={"d20": [15], "d6": [2, 4, 4]})
        await game.edit(hp=3)
        await game.reload()
        await game.amend(held, "undo")
        assert game.now("hp", "max_hp") == (7, 30)


async def test_an_override_waits_until_foundry_has_applied_the_ruling(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        game.confirms = False
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        async with rejected("behind"):
            await game.amend(surge, "undo")
        await game.confirm()
        assert (await game.amend(surge, "undo")).outcome == "undone"


async def test_redo_reverses_what_the_undo_really_did(table):
    async with table("mana-check") as game:
        await game.do(Adjust(set={"depleted_from": 1}))
        burnout = await game.do(cast("fireball", {"burnout": True}), d20=[15])
        assert game.now("hp") == 17
        await game.edit(hp=26)
        await game.amend(burnout, "undo")
        assert game.now("hp") == 30
        await game.amend(burnout, "redo")
        assert game.now("hp") == 26


async def test_lost_hit_points_stop_standing_at_a_long_rest(table):
    async with table("veylantia") as game:
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        await game.do(Rest("long"))
        await game.do(cast("fly"))
        await game.edit(hp=11)
        assert "long rest since" in english((await game.preview(surge, "undo")).warnings[-1])
        for action, values in (("undo", {}), ("redo", {}), ("cost", {"cost": 1})):
            await game.amend(surge, action, values)
            assert game.now("points", "hp", "max_hp") == (4, 11, 30)


async def test_a_rest_between_undo_and_redo_leaves_nothing_to_take(table):
    async with table("veylantia") as game:
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        await game.amend(surge, "undo")
        await game.do(Rest("long"))
        await game.amend(surge, "redo")
        assert game.now("points", "hp", "max_hp") == (5, 30, 30)


async def test_a_short_rest_ends_only_what_a_pact_slot_cost(table):
    sheet = caster(slots=(Slot("spell1", 1, 2, 2), Slot("pact", 3, 2, 2)))
    async with table("river-and-rain", party={ANA: sheet}) as game:
        pact, plain = await game.do(cast("fireball")), await game.do(cast("shield"))
        await game.do(Rest("short"))
        await game.do(cast("fireball"))
        await game.amend(pact, "undo")
        await game.amend(plain, "undo")
        assert game.now("pact", "spell1") == (1, 2)


@pytest.mark.parametrize(("levels", "from_elsewhere", "left"), [(1, 0, 0), (2, 0, 0), (1, 1, 0), (1, 2, 1), (2, 2, 1)])
async def test_undone_exhaustion_is_as_if_it_had_never_been(table, levels, from_elsewhere, left):
    async with table("londolon") as game:
        tiring = await game.do(Adjust(add={"exhaustion": levels}))
        await game.edit(exhaustion=levels + from_elsewhere)
        await game.do(Rest("long"))
        await game.amend(tiring, "undo")
        assert game.now("exhaustion") == left


async def test_undoing_a_rest_covers_magic_state_only_and_says_so(table):
    async with table("veylantia") as game:
        await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        rest = await game.do(Rest("long"))
        assert "magic state only" in english((await game.preview(rest, "undo")).warnings[0])
        await game.amend(rest, "undo")
        assert game.now("points", "hp", "max_hp") == (2, 30, 30)
        await game.amend(rest, "redo")
        assert game.now("points") == 5


async def test_a_burned_ability_point_stops_standing_when_it_heals(table):
    async with table("candlebre") as game:
        await game.do(Adjust(set={"points": 0}))
        burn = await game.do(cast("shield", {"burn.str": 2}), d20=[8])
        assert game.now("str") == 8
        await game.do(Rest("long"))
        assert game.now("str") == 9
        await game.amend(burn, "undo")
        assert game.now("str") == 10
        await game.amend(burn, "redo")
        assert game.now("str") == 9


async def test_constitution_chosen_at_a_rest_brings_its_hit_points(table):
    async with table("candlebre") as game:
        await game.do(Adjust(set={"points": 0}))
        await game.do(cast("shield", {"burn.str": 1, "burn.con": 1}), d20=[8])
        rest = await game.do(Rest("long"))
        await game.amend(rest, "answer", {"answer": "con"}, by=PLAYER)
        assert game.now("con", "str", "hp", "max_hp") == (14, 9, 30, 30)
        assert game.latest[rest.root].parts[0].deltas.hp == 5


async def test_a_pact_is_undone_and_redone_for_both_actors(table):
    async with table("river-and-rain") as game:
        pact = await game.act("pact", giver=BO, level=3)
        await game.do(cast("shield"), BO)
        made = game.world()
        await game.amend(pact, "undo")
        assert (game.now("temp_slots"), game.now("spell3", "spell1", actor=BO)) == (0, (2, 3))
        assert not game.state(BO).entries
        await game.reload()
        await game.amend(pact, "redo")
        assert game.world() == made


async def test_a_pact_moved_to_another_giver_frees_the_first(table):
    async with table("river-and-rain") as game:
        pact = await game.act("pact", giver=BO, level=3)
        await game.amend(pact, "fact", {"giver": "other"})
        assert (game.now("temp_slots"), game.now("spell3", actor=BO), game.state(BO).entries) == (1, 2, ())
        await game.amend(pact, "fact", {"giver": BO})
        assert game.now("spell3", actor=BO) == 1


async def test_an_override_that_draws_in_another_actor_keeps_that_ones_later_rulings(table):
    async with table("river-and-rain") as game:
        await game.act("pact", giver=BO, level=1)
        await game.do(Adjust(set={"slots": 1}))
        graze = await game.do(Damage(1))
        second = await game.act("pact", giver=BO, level=2)
        await game.do(Adjust(set={"temp_slots": 2}), BO)
        await game.amend(graze, "fact", {"amount": 20})
        assert (game.now("temp_slots"), game.now("temp_slots", actor=BO)) == (1, 2)
        assert [entry.id for entry in game.state(BO).entries] == [f"pact-{second.root}"]


async def test_the_gm_is_shown_later_rulings_that_would_not_have_been_legal(table):
    async with table("veylantia") as game:
        await game.do(Adjust(set={"points": 0}))
        rest = await game.do(Rest("long"))
        fly = await game.do(cast("fly"))
        await game.do(cast("fly"), BO)
        later = (await game.preview(rest, "undo")).later
        assert [(each.root, each.illegal) for each in later] == [(fly.root, True)]
        assert "reserve" in english(later[0].why)
        assert (await game.preview(fly, "cost", {"cost": 0})).later == ()


async def test_a_ruling_that_became_illegal_can_still_have_its_dice_changed(table):
    async with table("veylantia") as game:
        await game.do(Adjust(set={"points": 0}))
        rest = await game.do(Rest("long"))
        surge = await game.do(SURGE, d20=[15], d6=[2, 4, 4])
        await game.amend(rest, "undo")
        changed = await game.amend(surge, "die", {"surge damage:1": 1})
        assert (changed.outcome, game.now("hp")) == ("success", 21)


async def test_an_old_ruling_keeps_its_house_rules_and_its_system(table):
    async with table("londolon") as game:
        old = await game.do(cast("fireball"), d20=[15])
        await game.configure({"londolon": {"cost": "2 * rank"}})
        new = await game.do(cast("fireball"), d20=[15])
        await game.configure({"system": "veylantia"})
        await game.reload()
        assert [(await game.amend(each, "fail")).cost for each in (old, new)] == [3, 6]
        assert game.now("points") == 5
        await game.configure({"system": "londolon"})
        assert game.now("points") == 7


async def test_failure_to_success_and_back_is_charged_once_and_locks_follow(table):
    async with table("veylantia") as game:
        surge = await game.do(cast("mage-armor", {"surge": True, "invest": "points"}, known=False), d20=[14])
        assert game.now("points", "held", "hp") == (2, 0, 30)
        await game.amend(surge, "succeed", dice={"d6": [1, 2, 3]})
        for _ in range(2):
            assert game.now("points", "held", "hp") == (2, 3, 24)
            await game.amend(surge, "fail")
            assert game.now("points", "held", "hp") == (2, 0, 30)
            await game.amend(surge, "succeed")


async def test_the_one_shot_button_works_once(table):
    async with table("londolon") as game:
        fizzle = await game.do(cast("fireball"), d20=[2])
        await game.amend(fizzle, "succeed")
        assert game.heard[-1].delivery == "ready"
        await game.amend(fizzle, "claim", by=PLAYER)
        for action in ("fail", "succeed", "undo", "redo"):
            await game.amend(fizzle, action)
        await game.reload()
        assert game.heard[-1].delivery == "claimed"
        async with rejected("conflict"):
            await game.amend(fizzle, "claim", by=PLAYER)
        assert game.now("points") == 13


async def test_a_spell_that_went_off_live_never_gets_the_button(table):
    async with table("londolon") as game:
        success = await game.do(cast("fireball"), d20=[15])
        await game.amend(success, "fail")
        await game.amend(success, "succeed")
        async with rejected("conflict"):
            await game.amend(success, "claim", by=PLAYER)


async def test_an_aborted_cast_is_refunded_once_and_can_be_redone(table):
    async with table("londolon") as game:
        success = await game.do(cast("fireball"), d20=[15])
        await game.amend(success, "abort", by=PLAYER)
        async with rejected("conflict"):
            await game.amend(success, "abort", by=PLAYER)
        assert game.now("points") == 16
        await game.amend(success, "redo")
        assert (game.now("points"), game.heard[-1].delivery) == (13, "ready")


async def test_a_lock_redone_after_its_time_is_over(table):
    async with table("veylantia", lock_ends="expiry") as game:
        identify = await game.do(cast("identify"))
        await game.amend(identify, "undo")
        await game.do(Clock(), "", time=100 * DAY)
        await game.amend(identify, "redo")
        await game.do(Clock(), "", time=100 * DAY + 6)
        assert game.now("points", "held") == (5, 0)


async def test_an_onlooker_is_not_enrolled_when_the_table_changes_system(table):
    async with table("londolon") as game:
        fireball = await game.do(cast("fireball"), d20=[15])
        game.sheets["Actor.cy"] = caster("Cy", "fighter")
        await game.do(Act("identify", about=fireball.root), "Actor.cy", by=PLAYER)
        await game.configure({"system": "veylantia"})
        assert (game.state().system, game.state("Actor.cy").system) == ("veylantia", "none")


async def test_a_cards_button_keeps_the_system_of_its_cast(table):
    async with table("londolon") as game:
        fireball = await game.do(cast("fireball"), d20=[15])
        await game.configure({"system": "veylantia"})
        await game.amend(fireball, "cost", {"cost": 0})
        assert (await game.do(Act("identify", about=fireball.root), BO)).outcome != "refused"


async def test_an_amount_that_the_gm_added_follows_an_earlier_undo(table):
    async with table("veylantia") as game:
        first = await game.do(Adjust(add={"wounds": 4}))
        await game.do(Adjust(add={"wounds": 1}))
        await game.amend(first, "undo")
        assert game.now("wounds") == 1
