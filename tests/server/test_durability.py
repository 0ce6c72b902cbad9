"""Nothing is heard before the fsync. A killed process keeps what it wrote, so the soak cannot show this."""

import asyncio

import pytest

from leywarden.ledger import database, store
from support.slow_disk import SQLITE, SlowDisk
from support.sockets import GM, cast, sheet, until

pytestmark = pytest.mark.skipif(not hasattr(SQLITE, "sqlite3_vfs_find"), reason="this Python hides SQLite's C API")

WRITES = {
    "a cast": lambda _: {"kind": "submit", "actor": "ilsa", "command": cast(), "sheet": sheet(applied=3)},
    "an override": lambda ruling: {"kind": "amend", "action": "undo", "ruling": ruling, "revision": ruling},
    "house rules": lambda _: {"kind": "configure", "system": "londolon"},
}


@pytest.fixture
def disk():
    with SlowDisk().installed() as disk:
        yield disk


async def heard_before_the_fsync(site, disk, write):
    """What the sender and a console are told of a write, also when they ask, while its fsync has not returned."""
    await site.start()
    gm = await site.table()
    request = write((await gm.play(cast()))["number"]) | {"id": "held", "by": GM}
    console = await site.join(gm.token, "console")
    # A slow request holds up the later ones on its connection, so each of these has its own.
    repeater, reader, lister = [await site.join(gm.token, "console") for _ in range(3)]
    casters = await gm.casters()
    await site.server.hub.ledger.write(lambda _: None)  # the confirmation above is on the disk

    with disk.held():
        await gm.send(**request)
        await until(lambda: disk.is_syncing or 4 in gm.numbers())
        await repeater.send(**request)
        await reader.send("history", id="history")
        await lister.send("roster", id="roster")
        await asyncio.sleep(0.2)
        await console.ask("ping")
        early = [browser.all("ruled")[-1] for browser in (gm, console, repeater) if 4 in browser.numbers()]
        early += [page for page in reader.all("page") if any(each["number"] == 4 for each in page["rulings"])]
        early += [roster for roster in lister.all("casters") if (roster["head"], roster["casters"]) != (3, casters)]

    await until(lambda: 4 in gm.numbers() and 4 in console.numbers())
    return early


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
async def test_nothing_is_heard_before_the_fsync(disk, unstarted, write):
    assert await heard_before_the_fsync(unstarted, disk, write) == []


@pytest.mark.parametrize("level", ["OFF", "NORMAL"])
async def test_the_check_fails_with_a_ledger_that_commits_without_an_fsync(disk, unstarted, monkeypatch, level):
    def connect(uri, sound=database.connect):
        connection = sound(uri)
        connection.execute(f"PRAGMA synchronous = {level}")
        return connection

    monkeypatch.setattr(database, "connect", connect)

    assert await heard_before_the_fsync(unstarted, disk, WRITES["a cast"])


async def test_the_check_fails_with_a_server_that_does_not_wait_for_the_commit(disk, unstarted, monkeypatch):
    def append(*args, sound=store.Ledger.append):
        sound(*args)
        return asyncio.sleep(0)

    monkeypatch.setattr(store.Ledger, "append", append)

    assert await heard_before_the_fsync(unstarted, disk, WRITES["a cast"])
