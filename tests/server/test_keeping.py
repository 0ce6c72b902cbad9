"""The server's own backups, and downloading and restoring a table while it runs."""

import asyncio
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from leywarden import limits
from leywarden.keeping.backups import Backups
from leywarden.ledger import copies, swapping
from leywarden.ledger.checks import faults_of
from leywarden.table import verifying
from support.command_line import FORMAT_1, lay_fixture
from support.errands import Caller, owner_of
from support.sockets import Site, cast, hurt, pool, until, words

DAY = 24 * 60 * 60


def dailies(site):
    return sorted((site.data / "backups").glob("daily-*"), key=os.path.getmtime)


def a_day_passes(site):
    for path in dailies(site):
        os.utime(path, (time.time(), path.stat().st_mtime - DAY))


def rulings_in(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT count(*) FROM rulings").fetchone()[0]


def spoil(path, number):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE rulings SET body = CAST('spoiled' AS BLOB) WHERE number = ?", (number,))


def is_sound(site):
    return faults_of(site.data / "ledger.sqlite", verifying.disagreements) == []


async def points(site, token):
    return pool((await site.join(token, "console")).welcome["casters"][0]["update"])


async def test_a_running_server_makes_a_backup_by_itself(unstarted, monkeypatch):
    await (await unstarted.start()).table()
    monkeypatch.setattr(limits, "FIRST_BACKUP_SECONDS", 0)

    await unstarted.restart()

    await until(lambda: dailies(unstarted))
    assert (faults_of(dailies(unstarted)[0]), rulings_in(dailies(unstarted)[0])) == ([], 2)


async def test_one_a_day_of_play_and_only_the_latest_are_kept(unstarted):
    site = await unstarted.start(backups=2)
    gm, held = await site.table(), []

    for plays, new_day in [(False, False), (True, False), (False, True), (False, True), (True, True)]:
        if plays:
            await gm.play(hurt())
        if new_day:
            a_day_passes(site)
        await site.server.backups.make_if_due()
        held.append([rulings_in(path) for path in dailies(site)])

    assert held == [[2], [2], [2, 3], [2, 3], [3, 4]]


async def test_a_clock_set_back_still_makes_only_one_a_day(site, gm):
    await site.server.backups.make_if_due()
    os.utime(dailies(site)[0], (time.time(), time.time() + 9 * DAY))

    for _ in range(2):
        await gm.play(hurt())
        await site.server.backups.make_if_due()

    assert [rulings_in(path) for path in dailies(site)] == [3, 2]


@pytest.mark.parametrize("fault", ["damaged", "too full"])
async def test_a_failed_backup_pushes_out_none_and_is_reported(unstarted, monkeypatch, fault):
    site = await unstarted.start(backups=1)
    gm = await site.table()
    await site.server.backups.make_if_due()
    a_day_passes(site)
    good = dailies(site)
    await gm.play(hurt())
    if fault == "damaged":
        spoil(site.data / "ledger.sqlite", 2)
    else:
        monkeypatch.setattr(limits, "SPARE_DISK_BYTES", 1 << 60)

    await site.server.backups.make_if_due()

    assert list((site.data / "backups").iterdir()) == good
    assert fault in (await (await owner_of(site)).ask("listbackups"))["problem"]
    assert "own page" in words((await Caller(site, gm.token).ask("listbackups"))["problem"])


async def test_a_table_goes_back_to_a_backup_alone_and_that_can_be_undone(site, gm):
    other, console, table = await site.table(name="Friday"), Caller(site, gm.token), gm.welcome["table"]
    full = await points(site, gm.token)
    await site.server.backups.make_if_due()
    await gm.play(cast())
    await other.play(cast())
    (backup,) = (await console.ask("listbackups"))["backups"]
    invitation = await gm.ask("invite")

    visit, offered = await console.offer(backup["name"])
    (copy,) = offered["tables"]
    assert (backup["rulings"], copy["held"]["rulings"], copy["present"]["rulings"]) == (2, 2, 3)
    assert (await visit.ask("choose", table=table))["type"] == "finished"

    assert await gm.closed() == 1012
    assert (await points(site, gm.token), await points(site, other.token)) == (full, full - 1)
    assert (await other.play(hurt()))["number"] == 4
    assert (await site.pair(invitation["code"]))["table"] == table
    undo = (await console.ask("listbackups"))["backups"][0]
    assert words(undo["reason"]) == "Before a restore"
    await console.restore(undo["name"], table)
    assert await points(site, gm.token) == full - 1
    assert (await (await site.join(gm.token)).play(cast()))["number"] == 4
    assert site.sql("SELECT count(*) FROM tables") + site.sql("SELECT count(*) FROM rulings") == [(3,), (8,)]
    assert is_sound(site)


async def test_tables_play_on_while_the_copy_is_written_and_no_ruling_is_lost(site, gm, monkeypatch):
    other, console = await site.table(), Caller(site, gm.token)
    file, moved_rows, loop = await console.download(), copies.moved_rows, asyncio.get_running_loop()
    keep_replaced = Backups.keep_replaced

    def with_play_between(*arguments):
        for stretch in moved_rows(*arguments):
            yield stretch
            asyncio.run_coroutine_threadsafe(gm.play(hurt()), loop).result()

    async def while_it_is_shut(*arguments):
        assert (await (await site.connect()).hello(gm.token))["code"] == "conflict"
        await other.play(hurt())
        await keep_replaced(*arguments)

    monkeypatch.setattr(copies, "moved_rows", with_play_between)
    monkeypatch.setattr(Backups, "keep_replaced", while_it_is_shut)

    assert (await console.restore(file, gm.welcome["table"]))["type"] == "finished"

    (replaced,) = (await console.ask("listbackups"))["backups"]
    assert replaced["rulings"] == max(gm.numbers()) > 2
    assert other.numbers()[-1] == 3


async def test_a_restore_that_fails_leaves_the_table_open_and_as_it_was(site, gm, monkeypatch):
    console = Caller(site, gm.token)
    file = await console.download()
    await gm.play(cast())
    before = site.stored()
    monkeypatch.setattr(swapping, "_rename", lambda *_, **__: 1 / 0)

    assert (await console.restore(file, gm.welcome["table"]))["code"] == "storage"

    assert site.stored() == before
    assert (await site.join(gm.token)).welcome["head"] == 3


async def test_what_a_killed_server_left_unfinished_is_removed(site, gm):
    spare = await site.server.hub.ledger.write(swapping.add_spare)
    site.sql("INSERT INTO rulings SELECT ?, number + 150, command, root, actor, card, body, crc FROM rulings", spare)
    (unfinished := site.data / "backups/.leywarden-left").mkdir(parents=True)
    assert len((await (await owner_of(site)).ask("survey"))["tables"]) == 2

    await site.restart()

    await until(lambda: site.sql("SELECT count(*) FROM tables") == [(2,)])
    assert (is_sound(site), unfinished.exists()) == (True, False)


async def test_a_download_moves_a_table_to_another_server_without_its_browsers(site, gm, tmp_path):
    await site.table(name="Friday")
    await gm.play(cast())
    file, table = await Caller(site, gm.token).download(), gm.welcome["table"]
    laptop = await Site(tmp_path / "laptop").start()
    try:
        await (await owner_of(laptop)).restore(file, table)

        assert (await (await laptop.connect()).hello(gm.token))["code"] == "not-paired"
        paired = await (await laptop.connect()).ask("pair", code=laptop.server.code, label="Laptop", table=table)
        assert await points(laptop, paired["token"]) == await points(site, gm.token)
        assert is_sound(laptop)
    finally:
        await laptop.stop()
    assert b"Friday" not in file
    assert b"Test browser" not in file


async def test_the_copy_from_before_an_upgrade_is_listed_and_restores(unstarted):
    lay_fixture(unstarted.data)
    owner = await owner_of(await unstarted.start())

    (backup,) = (await owner.ask("listbackups"))["backups"]
    visit, offered = await owner.offer(backup["name"])

    assert words(backup["reason"]) == "Before an upgrade"
    assert (await visit.ask("choose", table=offered["tables"][0]["held"]["id"]))["type"] == "finished"
    assert is_sound(unstarted)


async def test_a_group_reaches_no_other_groups_table(site, gm):
    other, console = await site.table(name="Friday"), Caller(site, gm.token)
    theirs, before = await Caller(site, other.token).download(), site.stored()
    await site.server.backups.make_if_due()

    assert "another table" in words((await console.offer(theirs))[1]["message"])
    visit, offered = await console.offer(dailies(site)[0].name)
    assert [copy["held"]["name"] for copy in offered["tables"]] == ["Tuesday"]
    assert (await visit.ask("choose", table=other.welcome["table"]))["code"] == "invalid"
    for name in ("../ledger.sqlite", str(site.data / "ledger.sqlite"), "*"):
        assert (await console.offer(name))[1]["code"] == "invalid"
    assert (await Caller(site, gm.token, "http://page.test").ask("download"))["code"] == "not-paired"
    assert site.stored() == before


async def test_a_preview_changes_nothing_and_a_browser_revoked_meanwhile_cannot_go_on(site, gm):
    token = (await site.pair((await gm.ask("invite"))["code"]))["token"]
    await site.server.backups.make_if_due()
    await gm.play(cast())
    before, (visit, _) = site.stored(), await Caller(site, token).offer(dailies(site)[0].name)

    assert (await Caller(site, gm.token).ask("download"))["code"] == "conflict"
    await gm.ask("browsers", revoke=(await gm.ask("browsers"))["browsers"][1]["id"])

    assert (await visit.ask("choose", table=gm.welcome["table"]))["code"] == "not-paired"
    assert (site.stored(), list((site.data / "backups").iterdir())) == (before, dailies(site))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (b"", "is empty"),
        (b"level,cost\n1,2\n" * 100, "not a table or a backup"),
        ("PRAGMA application_id = 0", "not a table or a backup"),
        ("PRAGMA user_version = 99", "newer Leywarden"),
        ("CREATE VIEW more AS SELECT * FROM rulings", "not a table or a backup"),
        ("ALTER TABLE rulings ADD COLUMN more AS (zeroblob(10))", "not a table or a backup"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_file_that_is_no_backup_is_refused_with_its_cause(site, tmp_path, change, said):
    if isinstance(change, str):
        with closing(sqlite3.connect(shutil.copyfile(FORMAT_1, tmp_path / "file"))) as db:
            db.execute(change)
        change = (tmp_path / "file").read_bytes()

    assert said in words((await (await owner_of(site)).offer(change))[1]["message"])


async def test_only_the_owner_restores_a_damaged_file_and_is_told_what_is_lost(site, gm, tmp_path):
    for _ in range(2):
        await gm.play(cast())
    (file := tmp_path / "file").write_bytes(await Caller(site, gm.token).download())
    spoil(file, 3)

    assert "damaged" in words((await Caller(site, gm.token).offer(file.read_bytes()))[1]["message"])
    visit, offered = await (await owner_of(site)).offer(file.read_bytes())

    assert "Lost: ruling 3." in offered["tables"][0]["losses"]
    assert (await visit.ask("choose", table=gm.welcome["table"]))["type"] == "finished"
    assert is_sound(site)
