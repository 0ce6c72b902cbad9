"""Which browser writes to Foundry."""

import asyncio

import pytest

from leywarden import limits
from support.sockets import cast, hurt, until


@pytest.fixture
async def site(unstarted, monkeypatch):
    """Its clock for leases moves only when a test says so."""
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.005)
    monkeypatch.setattr("leywarden.live.room.monotonic", lambda: unstarted.now)
    unstarted.now = 1000.0
    return await unstarted.start()


async def pass_seconds(site, seconds, *browsers):
    for _ in range(seconds):
        site.now += 1
        await asyncio.sleep(0.02)
        for browser in browsers * 2:  # the first round trip fetches any probe, the second follows its answer
            await browser.ask("ping")


async def lease(browser, epoch):
    return await browser.hears(lambda message: message["type"] == "lease" and message["epoch"] == epoch)


async def test_the_first_foundry_browser_holds_it_and_only_it_may_cast(site, gm):
    second = await site.join(gm.token)

    assert [(await lease(each, 1))["held"] for each in (gm, second)] == [True, False]
    assert (await second.submit(cast()))["code"] == "no-lease"
    assert (await second.submit(hurt()))["code"] == "no-lease"
    assert (await second.submit(hurt(), sheet=None))["type"] == "ruled"


async def test_it_never_goes_to_a_console(site, gm):
    console = await site.join(gm.token, "console")
    await gm.socket.close()
    await pass_seconds(site, 6, console)

    assert not await console.holds()
    assert (await console.submit(cast()))["code"] == "no-lease"
    assert console.all("lease") == console.all("probe") == []


@pytest.mark.parametrize("role", ["foundry", "console"])
async def test_a_browser_that_never_held_it_cannot_confirm(site, gm, role):
    await gm.submit(cast())
    other = await site.join(gm.token, role)

    await other.confirm(3)

    assert (await other.hears(lambda message: message["type"] == "error"))["code"] == "no-lease"
    assert (await site.join(gm.token, "console")).welcome["confirmed"] == 2


async def test_it_moves_on_disconnect_to_the_longest_waiting_with_what_is_unconfirmed(site, gm):
    await gm.play(cast())
    unconfirmed = [await gm.submit(cast()) for _ in range(2)]
    second, third = await site.join(gm.token), await site.join(gm.token)

    gm.socket.transport.abort()

    assert await lease(second, 2) == {"type": "lease", "epoch": 2, "held": True, "confirmed": 3, "head": 5}
    assert not (await lease(third, 2))["held"]
    assert await second.holds()
    assert (second.all("ruled"), third.all("ruled")) == (unconfirmed, [])


async def test_it_moves_when_a_probe_goes_unanswered(site, gm):
    gm.answers_probes = False
    second = await site.join(gm.token)
    await gm.hears(lambda message: message["type"] == "probe")

    await pass_seconds(site, 3, gm)
    assert await gm.holds()
    await pass_seconds(site, 1)

    assert [(await lease(each, 2))["held"] for each in (gm, second)] == [False, True]
    assert (await gm.submit(cast()))["code"] == "no-lease"


async def test_it_moves_when_rulings_stay_unconfirmed_and_the_old_holder_may_still_report(site, gm):
    second = await site.join(gm.token)
    ruling = (await gm.submit(hurt(10)))["ruling"]

    await pass_seconds(site, 5, gm)

    assert (await lease(second, 2))["held"]
    await gm.confirm(3, applied=[{"number": 3, "actor": "ilsa", "deltas": {"hp": -4}}])
    await gm.ask("ping")
    assert (await second.amend(ruling, "undo"))["ruling"]["updates"][0]["deltas"] == {"hp": 4}
    await gm.confirm(4)
    assert (await gm.hears(lambda message: message["type"] == "error"))["code"] == "no-lease"


async def test_it_stays_with_a_holder_that_is_idle_or_always_one_ruling_behind(site, gm):
    second = await site.join(gm.token)

    await pass_seconds(site, 6, gm)
    for _ in range(6):
        await gm.confirm((await gm.submit(cast("fire-bolt")))["ruling"]["number"] - 1)
        await pass_seconds(site, 1, gm)

    assert gm.all("probe")
    assert [each["epoch"] for each in second.all("lease")] == [1]


async def test_it_stays_with_a_holder_that_the_server_keeps_waiting(site, gm):
    second, room = await site.join(gm.token), site.room(gm)

    async with room.table.lock:
        casting = asyncio.create_task(gm.submit(cast()))
        await pass_seconds(site, 7, second)
        assert room.lease_holder
    await gm.confirm((await casting)["ruling"]["number"])

    assert await gm.holds()


async def test_a_lone_holder_keeps_it_and_gets_its_full_time_when_another_arrives(site, gm):
    await gm.submit(cast())
    await pass_seconds(site, 6, gm)
    await site.join(gm.token)
    await pass_seconds(site, 2, gm)

    assert await gm.holds()


async def test_each_new_holder_gets_every_ruling_in_order_while_others_keep_ruling(site, gm):
    console = await site.join(gm.token, "console")
    heirs = [await site.join(gm.token) for _ in range(4)]
    ruling = asyncio.gather(*(console.submit(hurt(), sheet=None) for _ in range(120)))

    for epoch, (holder, heir) in enumerate(zip([gm, *heirs], heirs, strict=False), 2):
        await until(lambda: len(console.numbers()) >= epoch * 10)  # noqa: B023
        await holder.socket.close()
        given = await lease(heir, epoch)
        await heir.ask("ping")

        since = [each["ruling"]["number"] for each in heir.heard[heir.heard.index(given) :] if "ruling" in each]
        assert since == list(range(3, 3 + len(since)))
        assert since[-1] >= given["head"]
    await ruling
    await heirs[-1].hears(lambda message: message.get("ruling", {}).get("number") == 122)
