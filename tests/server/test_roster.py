"""Actors join with no GM's say, leave when they are deleted, and come back whole."""

import pytest

from leywarden.table import submitting
from support.command_line import FIXTURE_TOKEN, lay_fixture, leywarden
from support.sockets import GM, PLAYER, cast, hurt, pool, sheet, words

JOIN = {"kind": "join"}
HEX = {"kind": "adjust", "begin": {"label": "Hex", "condition": "poisoned", "rounds": 10}}


async def leave(gm, *actors, **fields):
    return await gm.play({"kind": "leave", "actors": actors}, "", sheet=None, **fields)


async def systems(gm):
    return {caster["actor"]: caster["system"] for caster in await gm.casters()}


async def settled(gm, reply):
    """Confirms an amendment, as Foundry does."""
    ruling = reply["ruling"]
    gm.applied |= {update["actor"]: ruling["number"] for update in ruling["updates"]}
    await gm.confirm(ruling["number"])
    return ruling


async def test_a_player_can_join_but_that_changes_no_choice_and_refills_nothing(gm):
    joined = await gm.play(JOIN, "orin", by=PLAYER)
    assert "card" not in joined
    spent = pool((await gm.play(cast(), "orin"))["updates"][0])
    assert pool((await gm.play(JOIN, "orin", by=PLAYER))["updates"][0]) == spent == pool(joined["updates"][0]) - 1

    for system in ("londolon", "none"):
        await gm.play({"kind": "enrol", "system": system}, "orin")
        await gm.play(JOIN, "orin", by=PLAYER)
        assert (await systems(gm))["orin"] == system
    assert (await gm.submit({"kind": "enrol"}, "orin", by=PLAYER))["code"] == "forbidden"
    assert (await gm.submit({"kind": "leave", "actors": ["ilsa"]}, "", sheet=None, by=PLAYER))["code"] == "forbidden"


async def test_tokens_follow_their_base_actor_unless_they_have_a_choice_of_their_own(gm):
    def token(name):
        return {"sheet": sheet(name, base="ilsa", applied=gm.applied.get(name, 0))}

    await gm.play(JOIN, "early", **token("early"))
    await gm.play({"kind": "enrol", "system": "candlebre"}, "own", **token("own"))
    await gm.play({"kind": "enrol", "system": "londolon"})
    await leave(gm, "ilsa")
    await gm.play(JOIN, "late", **token("late"))
    await gm.play(JOIN)
    await gm.ask("configure", by=GM, system="mana-check")
    assert await systems(gm) == {"ilsa": "londolon", "early": "londolon", "late": "londolon", "own": "candlebre"}

    await gm.confirm(max(gm.numbers()))
    await gm.play({"kind": "enrol", "system": "none"})
    assert await systems(gm) == {"ilsa": "none", "early": "none", "late": "none", "own": "candlebre"}
    await gm.play({"kind": "enrol"})
    assert await systems(gm) == {"ilsa": "mana-check", "early": "mana-check", "late": "mana-check", "own": "candlebre"}


async def test_those_who_leave_free_their_places_and_keep_their_history(site, gm, monkeypatch):
    monkeypatch.setattr(submitting, "MOST_CASTERS", 1)
    await gm.play(cast())
    assert "at most 1 casters" in words((await gm.submit(JOIN, "orin"))["message"])

    assert (await leave(gm, "ilsa", "nobody"))["left"] == ["ilsa"]
    await gm.play(JOIN, "orin")

    console = await site.join(gm.token, "console")
    assert [caster["actor"] for caster in console.welcome["casters"]] == ["orin"]
    assert (await console.ask("roster", actors=["ilsa", "orin", "nobody"]))["departed"] == ["ilsa"]
    assert [each["card"]["title"] for each in (await console.ask("history", actor="ilsa"))["rulings"]] == [
        "Magic Missile"
    ]
    assert "Magic Missile" in await console.export("csv")
    assert (await gm.submit(cast()))["code"] == "not-enrolled"
    assert "at most 1 casters" in words((await gm.submit(JOIN))["message"])


@pytest.mark.parametrize("snapshot", ["kept", "deleted"])
async def test_one_that_returns_has_all_that_happened_meanwhile(site, gm, snapshot, tmp_path):
    full = pool((await gm.casters())[0]["update"])
    first = await gm.play(cast(), time=0)
    await gm.play(cast(), time=0)
    await gm.play(HEX, time=0)
    await leave(gm, "ilsa")

    preview = await gm.amend(first, "undo", preview=True)
    assert [f"{full - 1} / {full}"] == [
        d["after"] for d in preview["differences"] if words(d["label"]) == "Magic Points"
    ]
    await settled(gm, await gm.amend(first, "undo"))
    assert await gm.casters() == []

    await site.room(gm).table.save_snapshot()
    await site.stop()
    leywarden("verify", "--data", site.data)
    if snapshot == "deleted":
        site.sql("DELETE FROM snapshots")
    else:
        leywarden("export", tmp_path / "table.sqlite", "--data", site.data, "--table", gm.welcome["table"])
        leywarden("import", tmp_path / "table.sqlite", "--data", tmp_path / "elsewhere")
        leywarden("verify", "--data", tmp_path / "elsewhere")
    await site.start()
    gm = await site.join(gm.token)
    assert gm.welcome["casters"] == []

    [back] = (await gm.play(JOIN, time=6))["updates"]
    assert (pool(back), [effect["label"] for effect in back["effects"]]) == (full - 1, ["Hex"])
    await leave(gm, "ilsa")
    [later] = (await gm.play(JOIN, time=60))["updates"]
    assert (pool(later), later.get("effects")) == (full - 1, None)
    leywarden("verify", "--data", site.data)


async def test_one_that_returns_takes_up_the_system_that_the_table_has_changed_to(gm):
    await leave(gm, "ilsa")
    await gm.ask("configure", by=GM, system="londolon")
    await gm.play(JOIN)
    assert await systems(gm) == {"ilsa": "londolon"}


async def test_verify_notices_a_snapshot_that_has_lost_a_caster(site, gm):
    table = site.room(gm).table
    del table.memory.casters["ilsa"]
    await table.save_snapshot()
    assert "who is at the table" in leywarden("verify", "--data", site.data, status=1)


async def test_a_format_1_ledger_lets_its_casters_go_and_return(unstarted):
    lay_fixture(unstarted.data)
    gm = await (await unstarted.start()).join(FIXTURE_TOKEN)
    before = {caster["actor"]: caster for caster in await gm.casters()}

    await leave(gm, *before)
    assert await gm.casters() == []
    leywarden("verify", "--data", unstarted.data)

    for actor, caster in before.items():
        [back] = (await gm.play(JOIN, actor, sheet=caster["sheet"]))["updates"]
        assert back["panel"] == caster["update"]["panel"]


async def test_only_a_gm_ends_a_penalty_by_deleting_its_effect(gm):
    [effect] = (await gm.play(HEX))["updates"][0]["effects"]
    removed = {"kind": "trigger", "effect": effect["key"], "event": "removed"}

    assert (await gm.submit(removed, by=PLAYER))["code"] == "forbidden"
    assert (await gm.submit(removed | {"event": "moved", "item": "x"}, by=PLAYER))["code"] == "forbidden"
    assert "effects" not in (await gm.play(removed))["updates"][0]


async def test_undo_and_redo_find_an_item_whose_id_has_changed(site):
    def carrying(item, quantity):
        gear = [["spare", "Opal", "consumable", 9], [item, "Opal", "consumable", quantity]]
        return {"sheet": sheet(applied=gm.applied["ilsa"], gear=gear)}

    gm = await site.table("river-and-rain")
    await gm.ask("configure", by=GM, document={"river-and-rain": {"esoteric_items": ["Opal"]}})
    used = await gm.play({"kind": "act", "action": "use-item", "options": {"item": "old"}}, **carrying("old", 3))
    await gm.play(hurt(), **carrying("new", 2))

    undone = await settled(gm, await gm.amend(used, "undo"))
    await gm.play(hurt(), **carrying("newer", 3))
    redone = await settled(gm, await gm.amend(undone, "redo"))

    assert [each["updates"][0]["deltas"]["items"] for each in (undone, redone)] == [{"new": 1}, {"newer": -1}]
