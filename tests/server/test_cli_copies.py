"""backup, restore, export, import, verify and tables."""

import asyncio
import csv
import resource
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from leywarden.ledger import database, formats, queries
from leywarden.overrides import timeline
from support.command_line import FIXTURE_TOKEN, FORMAT_1, lay_fixture, leywarden
from support.sockets import cast, hurt

NAME = "Tuesday in Åre"


@pytest.fixture
def data(tmp_path):
    return lay_fixture(tmp_path / "data").parent


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def contents(folder):
    """Reading a ledger may leave an index and an empty log beside it."""
    kept = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith(("-shm", ".lock")))
    return {path: body for path in kept if (body := path.read_bytes())}


def history(path):
    rulings = sql(path, "SELECT number, command, root, actor, card, body FROM rulings ORDER BY number")
    return rulings, sql(path, "SELECT number, actor, deltas FROM applied")


def edit(table, path, value, where=""):
    return f"UPDATE {table} SET body = CAST(json_set(CAST(body AS TEXT), '{path}', {value}) AS BLOB) {where}"


def scribble(path):
    (page,), (size,) = sql(path, "SELECT rootpage FROM sqlite_master WHERE name = 'rulings'") + sql(
        path, "PRAGMA page_size"
    )
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


def test_tables_lists_each_with_its_rulings(data):
    lines = leywarden("tables", "--data", data).splitlines()
    assert lines[1].split()[1:] == ["0", "never", "Practice", "table"]
    assert (lines[2].split()[1], lines[2].endswith(NAME)) == ("21", True)


@pytest.mark.parametrize("command", ["backup", "export", "verify", "tables"])
def test_a_mistyped_data_folder_is_named_and_not_created(tmp_path, command):
    assert "There is no ledger at" in leywarden(command, "--data", tmp_path / "typo", status=1, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


async def test_reading_commands_see_one_moment_of_a_busy_server(site, gm, tmp_path):
    def read():
        leywarden("backup", tmp_path / "backup", "--data", site.data)
        leywarden("export", tmp_path / "export", "--data", site.data)
        leywarden("verify", "--data", site.data)

    reading = asyncio.create_task(asyncio.to_thread(read))
    while not reading.done():
        await gm.play(hurt())
    await reading
    live = history(site.data / database.FILE_NAME)[0]
    for copy in (tmp_path / "backup", tmp_path / "export"):
        assert "No faults" in leywarden("verify", copy)
        copied = history(copy)[0]
        assert 2 < len(copied) < len(live)
        assert copied == live[: len(copied)]
    assert {path.name for path in tmp_path.iterdir()} == {"data", "backup", "export"}


async def test_restore_goes_back_and_keeps_what_a_killed_server_had(unstarted, tmp_path):
    site = await unstarted.spawn()
    gm = await site.table()
    then = await gm.casters()
    backup = Path(leywarden("backup", tmp_path, "--data", site.data).removeprefix("Wrote ").strip())
    await gm.play(cast())
    later = await gm.casters()
    assert "already using" in leywarden("restore", backup, "--data", site.data, status=1)
    await site.kill()

    leywarden("restore", backup, "--data", site.data)
    await site.start()
    assert await (await site.join(gm.token)).casters() == then != later

    await site.stop()
    assert "replaced-2" in leywarden("restore", site.data / "replaced-1/ledger.sqlite", "--data", site.data)
    await site.start()
    assert await (await site.join(gm.token)).casters() == later


def test_restore_replaces_an_unreadable_ledger_and_keeps_its_bytes(data):
    (data / "ledger.sqlite").write_bytes(b"not a database" * 100)
    leywarden("restore", FORMAT_1, "--data", data)
    assert history(data / "ledger.sqlite") == history(FORMAT_1)
    assert (data / "replaced-1/ledger.sqlite").read_bytes() == b"not a database" * 100


async def test_a_table_moves_to_another_server_without_its_browsers(site, gm, tmp_path):
    await site.stop()
    source, file = lay_fixture(tmp_path / "source"), tmp_path / "moved.sqlite"
    leywarden("pair", "--data", source.parent)
    leywarden("export", file, "--table", NAME.upper(), "--data", source.parent)
    assert history(file) == history(source)
    secrets = sql(source, "SELECT hash FROM browsers UNION SELECT hash FROM codes")
    assert [digest in file.read_bytes() for (digest,) in secrets] == [False, False]

    assert "Rulings: 21" in leywarden("import", file, "--data", site.data)
    assert "Tables: 3. Rulings: 23" in leywarden("verify", "--data", site.data)
    await site.start()
    assert (await (await site.connect()).hello(FIXTURE_TOKEN))["code"] == "not-paired"
    code = leywarden("pair", "--table", NAME, "--data", site.data).split()[0]
    moved = await site.join((await site.pair(code))["token"])
    assert (moved.welcome["head"], moved.welcome["confirmed"], len(moved.welcome["casters"])) == (21, 21, 5)
    assert (await moved.play(cast(), "vey"))["number"] == 22


def test_import_takes_one_table_out_of_a_backup_but_only_once(tmp_path):
    leywarden("import", FORMAT_1, "--data", tmp_path)
    assert history(tmp_path / "ledger.sqlite") == history(FORMAT_1)
    before = contents(tmp_path)
    assert f'already has the table "{NAME}"' in leywarden("import", FORMAT_1, "--data", tmp_path, status=1)
    assert contents(tmp_path) == before


async def test_import_waits_for_the_server_to_stop(unstarted):
    site = await unstarted.spawn()
    assert "already using" in leywarden("import", FORMAT_1, "--data", site.data, status=1)
    assert site.sql("SELECT count(*) FROM rulings") == [(0,)]


def test_import_names_a_system_that_is_not_installed(data, tmp_path):
    sql(data / "ledger.sqlite", edit("snapshots", "$.document.runes", "json('{}')"))
    printed = leywarden("import", data / "ledger.sqlite", "--data", tmp_path / "new", status=1)
    assert '"runes", which is not installed' in printed


async def test_export_asks_which_table_when_there_are_several(site, gm, tmp_path):
    await site.table(name="Friday")
    printed = leywarden("export", tmp_path, "--data", site.data, status=1)
    assert "Add --table" in printed
    assert gm.welcome["table"] in printed


async def test_readable_exports_are_those_of_the_console(unstarted, tmp_path):
    lay_fixture(unstarted.data)
    gm = await (await unstarted.start()).join(FIXTURE_TOKEN)
    written = {}
    for kind in ("recap", "player-recap", "csv", "rules"):
        leywarden("export", tmp_path / kind, "--format", kind, "--data", unstarted.data)
        written[kind] = (tmp_path / kind).read_bytes().decode()
        assert written[kind] == await gm.export(kind)
    assert "A ley line" in written["recap"]
    assert [row["caster"] for row in csv.DictReader(written["csv"].splitlines())][-1] == "Man"
    assert tomllib.loads(written["rules"])["system"] == "veylantia"


@pytest.mark.parametrize("command", ["backup", "export"])
def test_an_existing_file_is_never_overwritten(data, tmp_path, command):
    (tmp_path / "notes").write_text("mine")
    assert "already exists" in leywarden(command, tmp_path / "notes", "--data", data, status=1)
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("command", ["backup", "export", "restore", "import"])
def test_running_out_of_room_leaves_everything_as_it_was(data, tmp_path, command):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

    file = tmp_path / "copy"
    if command in ("restore", "import"):
        file, data = FORMAT_1, tmp_path / "other"
        leywarden("pair", "--data", data)
    before = (
        contents(tmp_path).keys(),
        history(data / "ledger.sqlite"),
        sql(data / "ledger.sqlite", "SELECT * FROM tables"),
    )
    assert "disk" in leywarden(command, file, "--data", data, status=1, preexec_fn=little_room)
    after = history(data / "ledger.sqlite"), sql(data / "ledger.sqlite", "SELECT * FROM tables")
    assert (contents(tmp_path).keys(), *after) == before


@pytest.mark.parametrize("command", ["restore", "import"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 99"), "has format 99"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not a Leywarden ledger"),
        (lambda path: path.write_text("Dear diary," * 100), "cannot be read as a ledger"),
        (lambda path: path.write_text(""), "There is no ledger"),
    ],
    ids=["newer", "foreign", "text", "empty"],
)
def test_a_bad_file_is_refused_and_nothing_changes(data, tmp_path, command, spoil, cause):
    file = lay_fixture(tmp_path / "incoming")
    spoil(file)
    before = contents(tmp_path)
    assert cause in leywarden(command, file, "--data", data, status=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["serve", "pair", "backup", "export", "verify", "restore", "import", "repair"])
def test_a_newer_ledger_is_refused_untouched(data, tmp_path, command):
    sql(data / "ledger.sqlite", f"PRAGMA user_version = {formats.FORMAT + 1}")
    before = contents(tmp_path)
    arguments = {"serve": ["--port", 0], "restore": [FORMAT_1], "import": [FORMAT_1]}.get(command, [])
    assert "Upgrade Leywarden" in leywarden(command, *arguments, "--data", data, status=1, cwd=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("planted", "fault"),
    [
        ("DELETE FROM rulings WHERE number = 9", "jumps from 8 to 10"),
        ("DELETE FROM rulings WHERE number = 21", "has applied ruling 21, but the rulings end at 20"),
        ("DELETE FROM tables WHERE NOT practice", "no such table"),
        ("UPDATE rulings SET body = substr(body, 1, 50) WHERE number = 7", "ruling 7 cannot be read"),
        ("UPDATE rulings SET actor = 'lon' WHERE number = 7", "ruling 7 does not match"),
        ("UPDATE rulings SET root = NULL WHERE number = 12", "ruling 12 does not match"),
        ("UPDATE applied SET deltas = x'00'", "applied of ruling 19 cannot be read"),
        (edit("snapshots", "$.head", 30), "snapshot includes ruling 30"),
        (edit("snapshots", "$.document.system", "'londolon'"), "disagree about the house rules"),
        (edit("snapshots", "$.seats.can.state.counters.extra", 1), "magic state of Can"),
        (edit("rulings", "$.parts[0].events", "json('[]')", "WHERE number = 7"), "magic state of Vey"),
        (edit("rulings", "$.parts[0].before.counters.extra", 1, "WHERE number = 19"), "magic state of Lon"),
    ],
)
def test_verify_finds_a_planted_fault(data, planted, fault):
    sql(data / "ledger.sqlite", planted)
    assert fault in leywarden("verify", "--data", data, status=1)


def test_a_damaged_page_fails_verify_and_backup(data, tmp_path):
    scribble(data / "ledger.sqlite")
    assert "SQLite reports" in leywarden("verify", "--data", data, status=1)
    assert "Keep your older backups" in leywarden("backup", tmp_path, "--data", data, status=1)


def test_verify_folds_the_rulings_that_an_override_would():
    with database.reading(FORMAT_1) as db:
        standing = list(queries.standing(db, 2))
        assert standing == timeline.standing(queries.since(db, 2, 1))
    assert [record.number for record in standing if record.kind == "cast"] == [7, 12, 14, 10, 11, 16, 17, 21]
