"""A ledger written in format 1 stays readable and playable. If this fails, users' ledgers would not open."""

import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

from leywarden.ledger import copies, database, folder, queries
from leywarden.ledger.database import LedgerError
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


def dump(path):
    """Its format, and by SQL table its columns and its rows."""
    with closing(sqlite3.connect(path)) as db:
        names = ("tables", "rulings", "sections", "applied", "snapshots", "browsers", "codes")
        return (
            db.execute("PRAGMA user_version").fetchone()[0],
            {name: db.execute(f"PRAGMA table_info({name})").fetchall() for name in names},
            {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names if name != "sections"},
        )


def test_the_upgrade_keeps_a_copy_and_every_row_and_gives_the_shape_of_a_new_ledger(tmp_path):
    ledger, new = lay_fixture(tmp_path / "old"), tmp_path / "new/ledger.sqlite"
    assert "format-1-backup-1.sqlite" in folder.prepare(ledger)
    assert (folder.prepare(ledger), "new ledger" in folder.prepare(new)) == ("", True)

    version, columns, rows = dump(ledger)
    assert (version, columns) == (2, dump(new)[1])
    assert {name: [row[:-1] for row in each] for name, each in rows.items()} == dump(FORMAT_1)[2]
    assert dump(ledger.with_name("format-1-backup-1.sqlite")) == dump(FORMAT_1)
    assert "No faults" in leywarden("verify", ledger)


KILLED_UPGRADE = """
import itertools, os, pathlib, signal, sys
from leywarden.ledger import checksums, folder
calls, real = itertools.count(), checksums.of_fields
def checksum(*row):
    if next(calls) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*row)
checksums.of_fields = checksum
folder.prepare(pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
@pytest.mark.parametrize("row", [0, 12, 25])
def test_a_kill_during_the_upgrade_leaves_format_1_whole(tmp_path, row, journal):
    ledger = lay_fixture(tmp_path)
    with closing(sqlite3.connect(ledger)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
    killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, ledger, str(row)], timeout=60)
    assert killed.returncode == -signal.SIGKILL

    assert "format-1-backup-2.sqlite" in folder.prepare(ledger)
    assert [dump(tmp_path / f"format-1-backup-{n}.sqlite") for n in (1, 2)] == [dump(FORMAT_1)] * 2
    assert (dump(ledger)[0], len(dump(ledger)[2]["rulings"])) == (2, 21)


def test_no_upgrade_starts_without_a_true_copy(tmp_path, monkeypatch):
    ledger, copy_ledger = lay_fixture(tmp_path), copies.copy_ledger

    def faulty(source, path):
        copy_ledger(source, path)
        path.write_bytes(path.read_bytes().replace(b"A ley line", b"A lay line"))

    monkeypatch.setattr(copies, "copy_ledger", faulty)
    with pytest.raises(LedgerError, match="left in format 1"):
        folder.prepare(ledger)
    assert (list(tmp_path.glob("*.sqlite")), dump(ledger)) == ([ledger], dump(FORMAT_1))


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


async def test_a_snapshot_of_format_1_does_not_say_whose_questions_are_open_so_the_rulings_do(site, gm):
    await site.room(gm).table.save_snapshot()
    site.sql("UPDATE snapshots SET body = CAST(json_remove(CAST(body AS TEXT), '$.asked') AS BLOB)")
    for key, body in site.sql("SELECT tbl, body FROM snapshots"):
        site.sql("UPDATE snapshots SET crc = ? WHERE tbl = ?", zlib.crc32(body, key), key)

    with database.reading(site.data / database.FILE_NAME) as db:
        assert (queries.snapshot(db, 2).asked, memory.load(db, 2).asked) == ({}, {21: "man"})


async def test_the_held_cast_and_the_open_question_can_be_settled(gm):
    held, asking = (await gm.ask("waiting"))["rulings"]
    approved = (await gm.amend(held, "approve"))["ruling"]
    assert (approved["outcome"], pool(approved["updates"][0])) == ("success", 4)
    answered = (await gm.amend(asking, "answer", values={"answer": "burnout"}))["ruling"]
    assert (answered["outcome"], answered["updates"][0]["deltas"]["hp"]) == ("success", -13)
