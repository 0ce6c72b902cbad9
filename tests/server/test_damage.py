"""Damage is found, and costs only what it touched. The fixture's evening is told in fixtures/make_ledger.py."""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

from leywarden import limits
from leywarden.ledger import checksums, database, folder, pages
from leywarden.ledger.checks import faults_of
from leywarden.table import memory, mending, verifying
from support.command_line import FIXTURE_TOKEN, FORMAT_1, lay_fixture, leywarden
from support.sockets import cast, pool, until, words

PAGE = 4096
COUNTERS = {
    "vey": {"points.spent": 1},
    "lon": {"points.spent": 2},
    "can": {"attempts_3": 1},
    "man": {"closed": 7},
    "riv": {"slots.spent": 1},
}


@pytest.fixture
def ledger(unstarted):
    folder.prepare(path := lay_fixture(unstarted.data))
    return path


def sql(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def bodies(path):
    return dict(sql(path, "SELECT number, body FROM rulings"))


def counters(path):
    with database.reading(path) as db:
        return {actor: caster.state.counters for actor, caster in memory.load(db, 2).casters.items()}


def flip_a_bit(path, number):
    """The ruling is still well formed afterwards, with another date."""
    sql(
        path, "UPDATE rulings SET body = ? WHERE number = ?", bodies(path)[number].replace(b'"at":1', b'"at":3'), number
    )


def spoil(path, *numbers):
    for number in numbers:
        sql(path, "UPDATE rulings SET body = zeroblob(length(body)) WHERE number = ?", number)


def rebuilt(damaged):
    new = damaged.with_name("rebuilt")
    new.write_bytes(b"")
    said = mending.rebuild(damaged, new)
    assert faults_of(new, verifying.disagreements) == []
    return new, " ".join(line for table, lines in said.items() if not table.practice for line in lines)


def test_any_one_bit_is_put_back_and_two_are_not_guessed_at():
    body = random.Random(1).randbytes(40)
    crc = zlib.crc32(body, 2)
    for bit in range(8 * 40):
        assert checksums.mended(2, (int.from_bytes(body) ^ 1 << bit).to_bytes(40), crc) == body
        assert checksums.mended(2, body, crc ^ 1 << bit % 32) == body
        assert checksums.mended(2, (int.from_bytes(body) ^ 1 << bit ^ 1 << (bit + 9) % 320).to_bytes(40), crc) is None


def test_rows_read_from_the_pages_are_those_that_sqlite_reads(tmp_path):
    rows = [(n * 7919 - 5, "é" * n, random.Random(n).randbytes(n * 97), None, n % 2) for n in range(150)]
    with closing(sqlite3.connect(tmp_path / "plain")) as db, db:
        db.execute("CREATE TABLE t (a, b, c, d, e)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", rows)
    assert dict(pages.rows(tmp_path / "plain")) == {n: list(row) for n, row in enumerate(rows, 1)}


def test_a_flipped_bit_fails_every_copy_and_restore_and_import_put_it_back(ledger, tmp_path):
    flip_a_bit(ledger, 7)
    found, backup = "ruling 7 does not match its checksum", tmp_path / "backup"
    assert found in leywarden("verify", "--data", ledger.parent, status=1)
    assert found in leywarden("export", tmp_path / "export", "--data", ledger.parent, status=1)
    assert found in leywarden("backup", backup, "--data", ledger.parent, status=1)
    assert not (tmp_path / "export").exists()
    leywarden("export", tmp_path / "export", "--table", "Practice table", "--data", ledger.parent)

    for command in ("restore", "import"):
        assert "Mended exactly: ruling 7." in leywarden(command, backup, "--data", tmp_path / command)
        assert bodies(tmp_path / command / "ledger.sqlite") == bodies(FORMAT_1)
        assert "No faults" in leywarden("verify", "--data", tmp_path / command)


@pytest.mark.parametrize("number", range(1, 22))
def test_one_lost_ruling_costs_no_other_and_is_not_refunded(ledger, number):
    with database.reading(ledger) as db:
        before = memory.load(db, 2)
    spoil(ledger, number)

    new, said = rebuilt(ledger)

    assert f"Lost: ruling {number}." in said
    assert {n for n, body in bodies(new).items() if body != bodies(FORMAT_1)[n]} == {number}
    with database.reading(new) as db:
        after = memory.load(db, 2)
    assert (after.head, after.document, after.waiting) == (21, before.document, {20, 21} - {number})
    # Only the last ruling of all changed a caster who is in no later ruling or snapshot.
    wrong = {actor for actor, kept in counters(new).items() if kept != COUNTERS[actor]}
    assert wrong == ({"man"} if number == 21 else set())
    assert not wrong or "Man" in said.partition("Check the magic")[2]


def test_lost_house_rules_are_named_when_no_snapshot_has_them(ledger):
    spoil(ledger, 1)
    sql(ledger, "DELETE FROM snapshots")
    assert "Ruling 1 changed the house rules, and that change is lost. Make it again." in rebuilt(ledger)[1]


@pytest.mark.parametrize("upgraded", [True, False], ids=["format 2", "format 1"])
def test_any_one_page_can_be_destroyed(ledger, tmp_path, upgraded):
    whole, damaged, written = (ledger if upgraded else FORMAT_1).read_bytes(), tmp_path / "damaged", bodies(FORMAT_1)
    for start in range(0, len(whole), PAGE):
        damaged.write_bytes(whole[:start] + b"\xa5" * PAGE + whole[start + PAGE :])
        new, said = rebuilt(damaged)
        saved = bodies(new)
        lost = {number for number, body in written.items() if saved.get(number) != body}
        on_page = whole[start : start + PAGE].count(b'{"number":')
        assert len(lost) <= max(1, on_page), start
        assert all(json.loads(saved[number])["lost"] for number in lost & saved.keys())
        assert bool(lost) == ("Lost:" in said), start


def test_bits_flipped_anywhere_in_the_file_never_pass_as_a_ruling(ledger, tmp_path):
    whole, damaged, written, chance = ledger.read_bytes(), tmp_path / "damaged", bodies(ledger), random.Random(13)
    # A page's first bytes say where its rows are.
    places = [chance.randrange(len(whole)) for _ in range(30)]
    places += [chance.randrange(PAGE, len(whole), PAGE) + chance.randrange(12) for _ in range(20)]
    for place in places:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << chance.randrange(8)
        damaged.write_bytes(flipped)
        if not faults_of(damaged):
            assert bodies(damaged) == written, place
            continue
        new, said = rebuilt(damaged)
        changed = {number: body for number, body in bodies(new).items() if body != written[number]}
        assert all(json.loads(body)["lost"] and "Lost:" in said for body in changed.values()), place


def test_a_backup_that_was_cut_short_gives_what_is_left(tmp_path):
    (tmp_path / "cut").write_bytes(FORMAT_1.read_bytes()[:70_000])
    printed = leywarden("restore", tmp_path / "cut", "--data", tmp_path / "data")
    saved = bodies(tmp_path / "data/ledger.sqlite")
    whole = {number: body for number, body in bodies(FORMAT_1).items() if body in FORMAT_1.read_bytes()[:70_000]}
    assert 5 < len(whole) < 21
    assert whole.items() <= saved.items()
    assert "Foundry had applied up to 21" in printed


async def test_a_table_plays_around_damage_and_after_a_repair(unstarted, ledger):
    site = unstarted
    spoil(ledger, 12)  # it made Lon's Fireball, ruling 8, cost 1
    gm = await (await site.start()).join(FIXTURE_TOKEN)
    assert 7 in [each["root"] for each in (await gm.ask("history"))["rulings"]]
    assert "leywarden repair" in words((await gm.ask("fetch", rulings=[8]))["message"])
    assert pool((await gm.play(cast(), "vey"))["updates"][0]) == 4
    await site.stop()

    assert "Lost: ruling 12." in leywarden("repair", "--data", site.data)
    assert "needs no repair" in leywarden("repair", "--data", site.data)
    assert bodies(site.data / "replaced-1/ledger.sqlite")[12].strip(b"\0") == b""

    gm = await (await site.start()).join(FIXTURE_TOKEN)
    before, lost, later, others = (await gm.ask("fetch", rulings=[8, 12, 19, 11]))["rulings"]
    assert (lost["kind"], lost.get("controls", [])) == ("lost", [])
    assert "A lost ruling" in await gm.export("recap")
    assert "A lost ruling" in await gm.export("csv")
    assert "ruling 12 was lost" in words((await gm.amend(before, "undo"))["message"])
    assert (await gm.amend(later, "undo"))["ruling"]["updates"][0]["deltas"] == {"hp": 4}
    assert (await gm.amend(others, "undo"))["ruling"]["outcome"] == "undone"


async def test_a_cast_whose_approval_was_lost_is_not_approved_again(unstarted, ledger):
    gm = await (await unstarted.start()).join(FIXTURE_TOKEN)
    assert (await gm.amend((await gm.ask("waiting"))["rulings"][0], "approve"))["ruling"]["number"] == 22
    await unstarted.stop()
    sql(ledger, "DELETE FROM rulings WHERE number = 22")
    leywarden("repair", "--data", unstarted.data)

    gm = await (await unstarted.start()).join(FIXTURE_TOKEN)
    assert [each["root"] for each in (await gm.ask("waiting"))["rulings"]] == [21]
    assert counters(ledger)["vey"] == {"points.spent": 2}


def test_a_damaged_table_is_still_listed(ledger):
    spoil(ledger, 21)
    assert "21  damaged      Tuesday" in leywarden("tables", "--data", ledger.parent)


def test_a_damaged_snapshot_is_passed_over(ledger):
    sql(ledger, """UPDATE snapshots SET body = CAST(replace(body, 'slots.spent":1', 'slots.spent":3') AS BLOB)""")
    assert "its snapshot does not match" in faults_of(ledger)[0]
    assert counters(ledger) == COUNTERS


async def test_a_browser_whose_row_strays_to_another_table_is_not_let_in(unstarted, ledger):
    sql(ledger, "UPDATE browsers SET tbl = 1")
    browser = await (await unstarted.start()).connect()
    assert (await browser.hello(FIXTURE_TOKEN, "console"))["code"] == "not-paired"


async def test_a_running_server_finds_damage_that_nobody_has_read(unstarted, ledger, monkeypatch, capsys):
    monkeypatch.setattr(limits, "FIRST_REREAD_SECONDS", 0)
    flip_a_bit(ledger, 3)
    site = await unstarted.start()
    await until(lambda: site.server.hub.counts.errors["storage"] == 1)
    assert "Tuesday in Åre: ruling 3 does not match" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("loss", "said"), [(lambda path: path.write_bytes(b""), "is empty"), (lambda path: path.unlink(), "is gone")]
)
def test_a_ledger_that_is_gone_or_empty_is_replaced_only_by_a_restore(ledger, loss, said):
    loss(ledger)
    for command in (["serve", "--port", 0], ["pair"], ["import", FORMAT_1]):
        assert said in leywarden(*command, "--data", ledger.parent, status=1)
    assert "There is no ledger" in leywarden("verify", "--data", ledger.parent, status=1)
    leywarden("restore", FORMAT_1, "--data", ledger.parent)
    assert bodies(ledger) == bodies(FORMAT_1)


@pytest.mark.parametrize(
    "loss", [lambda path: path.unlink(), lambda path: shutil.rmtree(path.parent)], ids=["file", "folder"]
)
async def test_a_ledger_deleted_under_a_server_is_rescued_and_takes_no_more(unstarted, ledger, loss, monkeypatch):
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.05)
    site = await unstarted.start()
    gm = await site.join(FIXTURE_TOKEN)
    await gm.play(cast(), "vey")
    loss(ledger)
    await until(lambda: list(site.data.glob("rescued-*")))
    assert "deleted" in words((await gm.submit(cast(), "vey"))["message"])
    await site.stop()

    leywarden("restore", *site.data.glob("rescued-*"), "--data", site.data)
    assert (await (await site.start()).join(FIXTURE_TOKEN)).welcome["head"] == 22


STOPPED_COPY = """
import os, signal
from leywarden import cli, files
files.move_durably = lambda *_: os.kill(os.getpid(), signal.{})
cli.main()
"""


@pytest.mark.parametrize(("command", "stop"), [("backup", "SIGTERM"), ("export", "SIGTERM"), ("backup", "SIGHUP")])
def test_a_stopped_copy_leaves_nothing(ledger, tmp_path, command, stop):
    (out := tmp_path / "out").mkdir()
    arguments = [sys.executable, "-c", STOPPED_COPY.format(stop), command, out, "--data", ledger.parent]
    done = subprocess.run(arguments, timeout=60, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert (done.returncode, list(out.iterdir())) == (128 + signal.Signals[stop], [])
