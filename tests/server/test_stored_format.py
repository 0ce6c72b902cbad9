"""A ledger written in format 1 stays readable and playable. If this fails, users' ledgers would not open."""

import pytest

from leywarden.ledger import database, queries
from leywarden.table import memory
from support.command_line import FIXTURE_TOKEN, FORMAT_1, lay_fixture, leywarden
from support.sockets import PLAYER, cast, pool, words


@pytest.fixture
async def site(unstarted):
    lay_fixture(unstarted.data)
    return await unstarted.start()


@pytest.fixture
async def gm(site):
    return await site.join(FIXTURE_TOKEN)


async def ruling(gm, root):
    return (await gm.ask("fetch", rulings=[root]))["rulings"][0]


def test_it_has_no_faults():
    assert leywarden("verify", FORMAT_1).endswith("Tables: 2. Rulings: 21.\n")
    with database.reading(FORMAT_1) as db:
        assert queries.snapshot(db, 2).head == 14  # one that no longer decoded would be passed over in silence


@pytest.mark.parametrize("snapshot", ["kept", "deleted"])
async def test_every_caster_is_as_the_evening_left_them(site, snapshot):
    if snapshot == "deleted":
        site.sql("DELETE FROM snapshots")
    loaded = await site.server.hub.ledger.read(memory.load, 2)
    assert (loaded.head, loaded.confirmed, loaded.waiting) == (21, 21, {20, 21})
    assert {actor: (seat.state.system, seat.state.counters) for actor, seat in loaded.casters.items()} == {
        "vey": ("veylantia", {"points.spent": 1}),
        "lon": ("londolon", {"points.spent": 2}),
        "can": ("candlebre", {"attempts_3": 1}),
        "man": ("mana-check", {"closed": 7}),
        "riv": ("river-and-rain", {"slots.spent": 1}),
    }


async def test_the_paired_browser_signs_in_and_plays_on(gm):
    assert (gm.welcome["name"], gm.welcome["system"]) == ("Tuesday in Åre", "veylantia")
    played = await gm.play(cast(), "vey")
    assert (played["number"], pool(played["updates"][0])) == (22, 4)
    assert (await gm.play(cast("shatter"), "vey", by=PLAYER))["outcome"] == "held"


async def test_cards_keep_their_history_and_their_secrets(gm):
    assert [words(line) for line in (await ruling(gm, 8))["card"]["history"]] == ["Cost changed by Greta: A ley line"]
    blind = await ruling(gm, 17)
    assert not any(row.get("dice") for row in blind["card"].get("rows", ()))
    assert any(row.get("dice") for row in blind["secret"]["rows"])


async def test_an_old_ruling_is_decided_again(gm):
    changed = (await gm.amend(await ruling(gm, 8), "cost", values={"cost": 5}))["ruling"]
    update = changed["updates"][0]
    assert (changed["outcome"], pool({"panel": update.get("secret", update["panel"])})) == ("success", 36 - 5 - 1)


async def test_an_undo_gives_back_only_what_foundry_really_took(gm):
    undone = (await gm.amend(await ruling(gm, 19), "undo"))["ruling"]
    assert undone["updates"][0]["deltas"] == {"hp": 4}


async def test_the_held_cast_and_the_open_question_can_be_settled(gm):
    held, asking = (await gm.ask("waiting"))["rulings"]
    approved = (await gm.amend(held, "approve"))["ruling"]
    assert (approved["outcome"], pool(approved["updates"][0])) == ("success", 4)
    answered = (await gm.amend(asking, "answer", values={"answer": "burnout"}))["ruling"]
    assert (answered["outcome"], answered["updates"][0]["deltas"]["hp"]) == ("success", -13)
