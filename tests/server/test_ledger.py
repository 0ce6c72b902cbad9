"""The ledger's guarantees, as browsers see them."""

import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from leywarden import limits
from support.sockets import GM, PATIENCE, PLAYER, cast, hurt, pool, sheet, until, words


@asynccontextmanager
async def slow_disk(site):
    """Keeps the writer thread inside a transaction."""
    entered, go_on = threading.Event(), threading.Event()
    done = site.server.hub.ledger.write(lambda _: (entered.set(), go_on.wait(PATIENCE)))
    await until(entered.is_set)
    try:
        yield
    finally:
        go_on.set()
        await done


async def test_rulings_from_many_browsers_form_one_sequence_that_all_hear_in_order(site, gm):
    consoles = [await site.join(gm.token, "console") for _ in range(4)]
    more = {"kind": "adjust", "add": {"temp_hp": 1}}

    await asyncio.gather(*(console.submit(more, sheet=None) for console in consoles for _ in range(10)))

    for browser in (gm, *consoles):
        await browser.ask("ping")
        assert browser.numbers()[-40:] == list(range(3, 43))
    assert [ruled["ruling"]["updates"][0]["previous"] for ruled in gm.all("ruled")[-40:]] == list(range(2, 42))
    assert (await gm.casters())[0]["sheet"]["temp_hp"] == 40


async def test_a_watching_console_gets_a_burst_of_rulings_without_asking(site, gm):
    console = await site.join(gm.token, "console")

    for _ in range(10):
        await gm.submit(cast("fire-bolt"))

    await until(lambda: console.numbers() == list(range(3, 13)))


async def test_nobody_hears_of_a_ruling_before_it_is_durable(site, gm):
    console = await site.join(gm.token, "console")
    before = await console.casters()

    async with slow_disk(site):
        casting = asyncio.create_task(gm.submit(cast()))
        await until(site.room(gm).table.lock.locked)
        assert await console.casters() == before
        assert len((await console.ask("history"))["rulings"]) == len(site.sql("SELECT 1 FROM rulings WHERE card"))
        assert (console.numbers(), casting.done()) == ([], False)

    assert (await casting)["ruling"]["number"] == 3


async def test_tables_share_a_commit_and_one_tables_repeat_does_not_fail_the_rest(site):
    gms = [await site.table() for _ in range(6)]
    writer = site.server.hub.ledger.writer

    async def all_cast(ids):
        async with slow_disk(site):
            commits = writer.commits
            casts = asyncio.gather(*(gm.submit(cast(), id=name) for gm, name in zip(gms, ids, strict=True)))
            await until(lambda: all(site.room(gm).table.lock.locked() for gm in gms))
        return [reply["ruling"]["number"] for reply in await casts], writer.commits - commits

    assert await all_cast("aaaaaa") == ([3] * 6, 1)
    assert (await all_cast("bbabbb"))[0] == [4, 4, 3, 4, 4, 4]


@pytest.mark.parametrize("applied", [2, 3])
async def test_a_repeated_id_gets_the_same_ruling_and_only_its_sender_hears(site, applied):
    gm = await site.table("mana-check")
    first = await gm.submit(cast("fireball"), id="once")
    console, stored = await site.join(gm.token, "console"), site.stored()

    again = await gm.submit(cast("fireball"), id="once", sheet=sheet(applied=applied))

    await console.ask("ping")
    assert again == first | {"repeat": True}
    assert (site.stored(), console.numbers()) == (stored, [])


async def test_one_id_from_two_connections_at_once_is_ruled_once(site, gm):
    consoles = [await site.join(gm.token, "console") for _ in range(2)]

    await asyncio.gather(*(console.submit(hurt(5), id="both", sheet=None) for console in consoles))

    assert (await gm.casters())[0]["sheet"]["hp"] == sheet()["hp"] - 5
    assert gm.numbers() == [1, 2, 3]


async def test_ids_of_commands_amendments_and_rule_changes_hold_across_a_restart(site, gm):
    ruling = await gm.play(cast(), id="cast")
    undone = await gm.amend(ruling, "undo", id="undo")
    await gm.ask("configure", id="rules", by=GM, system="londolon")
    await site.restart()
    gm = await site.join(gm.token)
    stored = site.stored()

    repeats = [
        await gm.submit(cast(), id="cast"),
        await gm.amend(ruling, "undo", id="undo"),
        await gm.ask("configure", id="rules", by=GM, system="londolon"),
    ]

    assert [(each["ruling"]["number"], each["repeat"]) for each in repeats] == [(3, True), (4, True), (5, True)]
    assert repeats[1]["ruling"]["card"] == undone["ruling"]["card"]
    assert site.stored() == stored


async def test_an_answered_ruling_survives_sigkill_and_is_sent_again_until_confirmed(unstarted):
    site = await unstarted.spawn()
    gm = await site.table()
    for turn in range(2):
        answer = await gm.submit(cast(), id=f"cast-{turn}")
        await site.kill()
        await site.spawn()
        gm = await site.join(gm.token)

        assert gm.all("ruled") == [answer]
        assert pool(gm.welcome["casters"][0]["update"]) == pool(answer["ruling"]["updates"][0])
        assert await gm.submit(cast(), id=f"cast-{turn}") == answer | {"repeat": True}
        await gm.confirm(answer["ruling"]["number"])


async def test_a_confirmation_may_ride_on_a_command(site, gm):
    await gm.submit(cast())
    await gm.submit(cast(), confirmed=3)
    await site.restart()

    assert (await site.join(gm.token)).numbers() == [4]


async def test_a_sheet_is_behind_until_the_ruling_is_confirmed_and_stale_after(site, gm):
    await gm.submit(cast())

    assert (await gm.submit(cast(), id="retry", sheet=sheet(applied=2)))["code"] == "behind"
    assert (await gm.submit(cast(), sheet=sheet(applied=4)))["code"] == "stale"
    await gm.confirm(3)
    assert (await gm.submit(cast(), sheet=sheet(applied=2)))["code"] == "stale"
    assert (await gm.submit(cast(), id="retry"))["ruling"]["number"] == 4


async def test_nothing_can_be_reported_of_rulings_that_do_not_exist_yet(site, gm):
    stored = site.stored()

    await gm.confirm(3)
    await gm.confirm(2, applied=[{"number": 3, "actor": "ilsa", "deltas": {"hp": -1}}])
    await gm.ask("ping")

    assert [error["code"] for error in gm.all("error")] == ["stale", "invalid"]
    assert site.stored() == stored


async def test_an_unsettled_cast_succeeds_at_its_normal_cost_and_is_charged_once(gm):
    full = pool((await gm.casters())[0]["update"])
    cost = full - pool((await gm.play(cast(), id="ruled"))["updates"][0])

    assert (await gm.submit(cast(), id="ruled", unsettled=True))["repeat"]
    ruling = await gm.play(cast(), id="away", unsettled=True)
    assert (await gm.submit(cast(), id="away", unsettled=True))["repeat"]

    assert (ruling["unsettled"], "plan" in ruling) == (True, True)
    assert pool((await gm.casters())[0]["update"]) == full - 2 * cost < full


async def test_a_held_cast_that_was_cast_anyway_is_charged_once(gm):
    await gm.ask("configure", by=GM, document={"all": {"hold_all": True}})
    held = await gm.play(cast(), id="anyway", by=PLAYER)

    for _ in range(2):
        await gm.submit(cast(), id="anyway", by=PLAYER, unsettled=True)

    assert held["outcome"] == "held"
    assert max(gm.numbers()) == held["number"] + 1
    assert pool((await gm.casters())[0]["update"]) < pool(held["updates"][0])
    assert (await gm.ask("waiting"))["rulings"] == []


async def test_silence_withdraws_no_cast_but_an_abort_does(site, gm):
    full = pool((await gm.casters())[0]["update"])
    ruling = await gm.play(cast(), by=PLAYER)
    await site.restart()
    gm = await site.join(gm.token)

    assert pool((await gm.casters())[0]["update"]) < full
    aborted = (await gm.amend(ruling, "abort", by=PLAYER, actor="ilsa"))["ruling"]
    assert (aborted["outcome"], pool(aborted["updates"][0])) == ("withdrawn", full)


async def test_tables_cannot_read_or_change_one_another(site, gm):
    ruling = await gm.play(cast("fireball"), id="same")
    secret = await gm.play({"kind": "enrol"}, "zed")
    browser = (await gm.ask("browsers"))["browsers"][0]["id"]
    casters, other = await gm.casters(), await site.table()

    assert (await other.ask("fetch", rulings=[ruling["root"], secret["root"]]))["rulings"] == []
    assert (await other.ask("history", search="fireball"))["rulings"] == []
    assert "Fireball" not in await other.export("csv")
    assert (await other.amend(ruling, "undo"))["code"] == "invalid"
    assert (await other.ask("spellbook", actor="zed"))["code"] == "not-enrolled"
    assert browser not in [each["id"] for each in (await other.ask("browsers", revoke=browser))["browsers"]]
    assert "repeat" not in await other.submit(cast(), id="same")
    assert await gm.casters() == casters
    assert gm.numbers() == [1, 2, 3, 4]
    await site.join(gm.token)


async def test_an_idle_table_is_unloaded_and_comes_back_the_same(unstarted, monkeypatch):
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.01)
    monkeypatch.setattr(limits, "IDLE_TABLE_SECONDS", 0)
    site = await unstarted.start()
    gm, stays = await site.table(), await site.table()
    await gm.play(cast("mage-armor"), time=60)
    await gm.ask("configure", by=GM, document={"all": {"hold_all": True}})
    await gm.play(cast())
    await gm.submit({"kind": "sync"}, sheet=sheet(applied=gm.applied["ilsa"], hp=7), time=90)

    async def seen(browser):
        return [await browser.ask(kind, id=kind) for kind in ("roster", "waiting", "rules", "history")]

    before = await seen(gm)
    await gm.socket.close()
    await until(lambda: len(site.server.hub.rooms) == 1)

    assert await seen(await site.join(gm.token)) == before
    assert await stays.holds()


@pytest.mark.parametrize("damage", ["DELETE FROM snapshots", "UPDATE snapshots SET body = x'7b'"])
async def test_a_snapshot_is_only_a_cache(site, gm, damage):
    await gm.play(cast("mage-armor"))
    casters = await gm.casters()
    await site.stop()
    site.sql(damage)
    await site.start()

    assert await (await site.join(gm.token)).casters() == casters


async def test_a_table_that_is_never_up_for_long_still_gets_a_snapshot(site, gm, monkeypatch):
    monkeypatch.setattr("leywarden.table.table._SNAPSHOT_EVERY", 5)
    for _ in range(2):
        await site.stop()
        site.sql("DELETE FROM snapshots")  # as after a kill
        await site.start()
        gm = await site.join(gm.token)
        for _ in range(8):
            await gm.play({"kind": "adjust", "add": {"temp_hp": 1}}, sheet=None)

    assert site.sql("SELECT count(*) FROM snapshots") == [(1,)]


async def test_numbers_pushed_to_their_bounds_are_stored_and_load_again(site, gm):
    most = 1_000_000
    brim = sheet(applied=2, temp_hp=most, max_hp=most, hp=most, max_hp_change=-most)
    first = await gm.play({"kind": "adjust", "add": {"temp_hp": most, "max_hp": most}}, sheet=brim)
    await gm.play(hurt(), sheet=None)
    await gm.amend(first, "undo")
    casters = await gm.casters()
    await site.restart()
    gm = await site.join(gm.token)

    assert await gm.casters() == casters
    assert len((await gm.ask("fetch", rulings=[3, 4]))["rulings"]) == 2


async def test_a_record_that_could_not_be_read_back_is_refused(site, gm):
    ruling = await gm.play(hurt(5))
    await gm.confirm(3, applied=[{"number": 3, "actor": "ilsa", "deltas": {"hp": -1_000_000}}])
    await gm.play({"kind": "adjust", "add": {"temp_hp": 1}})
    undone = (await gm.amend(ruling, "undo"))["ruling"]
    assert undone["updates"][0]["deltas"]["hp"] == 1_000_000
    await gm.confirm(5, applied=[{"number": 5, "actor": "ilsa", "deltas": {"hp": -1_000_000}}])
    redone = (await gm.amend(undone, "redo"))["ruling"]
    await gm.confirm(6, applied=[{"number": 6, "actor": "ilsa", "deltas": {"hp": -1_000_000}}])

    refused = await gm.amend(redone, "undo")

    assert "would leave its range" in words(refused["message"])
    await site.restart()
    assert (await site.join(gm.token)).welcome["head"] == 6
