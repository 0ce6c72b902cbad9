"""Features that spend or restore slots."""

import random

import pytest
from msgspec.structs import replace

from leywarden_rules.commands import Adjust, SlotOffer
from leywarden_rules.text import english
from support import features
from support.features import DAILY, PEARL, RECOVERY, SLOT_TO_SORCERY, SMITE, SORCERY, SORCERY_TO_SLOT, USES
from support.game import ANA, PLAYER, Game, caster

RATES = {"veylantia": (1, 2, 3, 4, 5), "londolon": (1, 2, 3, 4, 5), "candlebre": (2, 3, 5, 6, 7)}


def table(system, **sheet):
    return Game.open(None, system, party={ANA: caster(**{"level": 9, "uses": USES, "extra_points": 10} | sheet)})


def at(command, level):
    return replace(command, options={"slot_level": str(level)})


def left(game, key):
    return next(uses.value for uses in game.sheets[ANA].uses if uses.key == key)


def reason(record):
    assert record.outcome == "refused"
    return english(record.card.rows[0].text)


@pytest.mark.parametrize("system", RATES)
@pytest.mark.parametrize("level", [1, 3, 5])
async def test_a_slot_is_exchanged_at_the_systems_rate_and_no_slot_moves(system, level):
    async with table(system) as game:
        full, slots, rate = game.now("points"), game.sheets[ANA].slots, RATES[system][level - 1]

        await game.do(at(SLOT_TO_SORCERY, level))
        assert (game.now("points"), left(game, SORCERY)) == (full - rate, 5 + level)
        record = await game.do(at(SORCERY_TO_SLOT, level))
        assert (game.now("points"), left(game, SORCERY)) == (full, 5 + level - {1: 2, 3: 5, 5: 7}[level])
        await game.amend(record, "undo")
        assert (game.now("points"), left(game, SORCERY), game.sheets[ANA].slots) == (full - rate, 5 + level, slots)


@pytest.mark.parametrize("system", [*RATES, "mana-check", "river-and-rain"])
async def test_a_feature_that_would_restore_nothing_keeps_its_use(system):
    full = tuple(replace(uses, value=uses.max) for uses in USES)
    async with table(system, uses=full) as game:
        for command in (PEARL, RECOVERY, SLOT_TO_SORCERY):
            assert "would restore nothing" in reason(await game.do(command))
        assert game.sheets[ANA].uses == full


async def test_a_feature_that_cannot_be_paid_for_gives_nothing():
    async with table("londolon") as game:
        await game.do(Adjust(set={"points": 2}))
        assert "has 2" in reason(await game.do(at(SLOT_TO_SORCERY, 3)))
        assert "needs 6" in reason(await game.do(at(SORCERY_TO_SLOT, 4)))
        assert "not a choice" in reason(await game.do(at(SMITE, 6)))
        assert (game.now("points"), left(game, SORCERY)) == (2, 5)


async def test_a_slot_needs_the_reserve_in_veylantia():
    async with Game.open(None, "veylantia", party={ANA: caster(uses=USES)}, slot_rate="1") as game:
        await game.do(Adjust(set={"points": 2}))
        assert "reserve of 3" in reason(await game.do(at(SMITE, 3)))


async def test_recovery_opens_with_its_budget_spent_and_stays_within_it():
    async with table("candlebre") as game:
        await game.do(Adjust(set={"points": 0}))
        form = await game.quote(RECOVERY)
        assert {field.key: field.value for field in form.fields if field.value} == {"slots_5": 1}
        assert "add up to 5" in reason(await game.do(replace(RECOVERY, options={"slots_3": 1, "slots_4": 1})))
        await game.do(replace(RECOVERY, options={"slots_1": 2, "slots_3": 1}))
        assert (game.now("points"), left(game, DAILY)) == (2 + 2 + 5, 0)


async def test_points_come_back_only_up_to_the_maximum():
    async with table("londolon") as game:
        full = game.now("points")
        await game.do(Adjust(add={"points": -1}))
        await game.do(PEARL)
        assert game.now("points") == full


async def test_in_mana_check_a_slot_is_a_check_and_a_failure_gives_nothing():
    async with table("mana-check") as game:
        melt = at(SLOT_TO_SORCERY, 3)
        assert (await game.quote(melt)).odds.success == pytest.approx(11 / 20)  # +3 against DC 13
        await game.do(melt, d20=[10])
        assert (left(game, SORCERY), game.now("depleted_from")) == (8, "none")

        failed = await game.do(melt, d20=[9])
        assert (failed.plan, left(game, SORCERY), game.now("depleted_from")) == (None, 8, 3)
        assert "depleted" in reason(await game.do(melt))
        await game.amend(failed, "succeed")
        assert (left(game, SORCERY), game.now("depleted_from")) == (11, "none")


async def test_in_mana_check_a_restored_slot_reopens_the_lowest_level_that_it_reaches():
    async with table("mana-check") as game:
        await game.do(Adjust(set={"depleted_from": 4}))
        assert "would restore nothing" in reason(await game.do(PEARL))
        await game.do(Adjust(set={"depleted_from": 2}))
        await game.do(RECOVERY)
        assert game.now("depleted_from") == 4


async def test_in_river_and_rain_the_real_slot_moves():
    async with table("river-and-rain") as game:
        await game.do(at(SMITE, 5))
        await game.do(at(SLOT_TO_SORCERY, 2))
        assert (game.now("spell5", "spell2"), left(game, SORCERY)) == ((0, 2), 7)
        assert "no level 5 slot" in reason(await game.do(at(SMITE, 5)))
        await game.do(PEARL)
        assert game.now("spell5", "spell2") == (0, 3)


async def test_a_feature_that_restores_a_slot_for_nothing_waits_for_the_gm():
    async with table("londolon") as game:
        await game.do(Adjust(set={"points": 0}))
        rod = await game.do(features.feature("rod", "restore", [SlotOffer(2)]), by=PLAYER)
        assert (rod.outcome, game.now("points")) == ("held", 0)
        await game.amend(rod, "approve")
        assert game.now("points") == 2


@pytest.mark.parametrize("system", [*RATES, "classic-points", "hourly-mana", "school-mana"])
async def test_no_round_trip_gains_points(system):
    """Whenever no feature has fewer uses than at some earlier moment, the pool has no more than it had then."""
    rng, trades = random.Random(system), 0
    for level in (3, 5, 9, 20):
        async with table(system, level=level, extra_points=rng.choice((0, 30))) as game:
            await game.do(Adjust(set={"points": game.now("points") // 2}))
            seen = []
            for _ in range(150):
                now = [uses.value for uses in game.sheets[ANA].uses]
                for points, then in seen:
                    assert game.now("points") <= points or any(a < b for a, b in zip(now, then, strict=True))
                seen.append((game.now("points"), now))
                command = rng.choice(features.EXCHANGES[:4] * 4 + features.EXCHANGES)
                trades += (await game.do(at(command, rng.choice(command.exchange.offers).level))).outcome == "success"
                if not game.now("points"):
                    await game.do(Adjust(add={"points": 9}))
                    seen.clear()
    assert trades > 100
