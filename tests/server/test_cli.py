import asyncio
import json
import re
import signal
import socket
import time
import tomllib

import pytest

from leywarden import limits, module_files
from leywarden_rules import house_rules, systems
from support.command_line import ROOT, lay_fixture, leywarden
from support.sockets import PATIENCE, cast

SCENARIO = """system = "veylantia"
caster = {{ class = "wizard", level = 5 }}
[[step]]
do = "cast"
spell = "magic-missile"
expect = {{ outcome = "{outcome}" }}
"""


def test_every_command_is_explained_in_the_help_and_the_manual():
    listed = dict(re.findall(r"^│ ([a-z][\w-]+) +(.*?) *│$", leywarden("--help"), re.MULTILINE))
    manual = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert {"serve", "backup", "import"} <= listed.keys()
    assert [name for name, summary in listed.items() if not summary or f"`leywarden {name}" not in manual] == []


@pytest.mark.parametrize("given", [".", "Data", "Data/modules"])
def test_install_module_finds_the_modules_folder(tmp_path, given):
    (tmp_path / "Data/modules").mkdir(parents=True)
    leywarden("install-module", tmp_path / given)
    module = tmp_path / "Data/modules/leywarden"
    assert {p.relative_to(module).as_posix() for p in module.rglob("*") if p.is_file()} == module_files.files().keys()
    manifest = json.loads((module / "module.json").read_bytes())
    for name in (*manifest["esmodules"], *manifest["styles"], manifest["languages"][0]["path"]):
        assert (module / name).is_file()


def test_install_module_refuses_a_mistyped_folder(tmp_path):
    assert "is not a folder" in leywarden("install-module", tmp_path / "Fuondry", status=1)
    assert list(tmp_path.iterdir()) == []


async def test_pair_gives_a_running_server_codes_for_new_and_old_tables(site, gm):
    old = leywarden("pair", "--table", "tuesday", "--data", site.data).split()[0]
    new = leywarden("pair", env={"LEYWARDEN_DATA": str(site.data)}).split()[0]
    assert (await site.pair(old))["table"] == gm.welcome["table"]
    assert (await site.pair(new))["table"] != gm.welcome["table"]


def test_pair_lists_the_tables_when_the_name_is_wrong(tmp_path):
    lay_fixture(tmp_path)
    printed = leywarden("pair", "--table", "Friday", "--data", tmp_path, status=1)
    assert 'No table is called "Friday"' in printed
    assert "Tuesday in Åre" in printed


def test_rules_lists_the_systems():
    lines = [line for line in leywarden("rules").splitlines() if line and not line.startswith("#")]
    assert [line.split()[0] for line in lines] == list(systems.ids())


@pytest.mark.parametrize("system", [*systems.SHIPPED, "classic-points", "magic-dice"])
def test_printed_rules_change_nothing_and_are_valid_once_uncommented(system):
    printed = leywarden("rules", systems.get(system).name)
    assert house_rules.check(tomllib.loads(printed)).document == {"system": system}
    uncommented = re.sub(r"(?m)^# ", "", printed.partition("\n")[2])
    section = house_rules.check(tomllib.loads(uncommented)).document[system]
    assert section.keys() >= set(systems.get(system).settings.__struct_fields__)


def test_rules_suggests_the_system_that_was_meant():
    assert 'did you mean "londolon"' in leywarden("rules", "londalon", status=1)


def test_play_counts_on_its_last_line_and_fails_if_any_scenario_does(tmp_path):
    (tmp_path / "good.toml").write_text(SCENARIO.format(outcome="success"))
    assert leywarden("play", tmp_path / "good.toml").splitlines()[-1] == "1 passed, 0 failed"
    (tmp_path / "wrong.toml").write_text(SCENARIO.format(outcome="refused"))
    (tmp_path / "garbled.toml").write_bytes(b"\xff\xfe")
    lines = leywarden("play", "--quiet", tmp_path, tmp_path / "absent.toml", status=1).splitlines()
    assert lines[-1] == "1 passed, 3 failed"
    assert re.findall(r"FAILED .*?(\w+)\.toml", "\n".join(lines)) == ["garbled", "wrong", "absent"]


def test_play_fails_on_a_folder_without_scenarios(tmp_path):
    assert leywarden("play", tmp_path, status=1).splitlines()[-1] == "0 passed, 0 failed"


async def test_a_second_server_is_refused_until_the_first_is_gone(unstarted):
    site = await unstarted.spawn()
    assert "already using" in leywarden("serve", "--port", 0, "--data", site.data, status=1)
    assert (await site.http("/healthz"))[0] == 200
    await site.kill()
    await site.spawn()
    assert (await site.http("/healthz"))[0] == 200


async def test_each_ruling_is_a_line_of_the_log(unstarted):
    site = await unstarted.spawn()
    gm = await site.table()
    await gm.play(cast())

    site.process.terminate()
    await site.process.wait()

    lines = [json.loads(line) for line in (await site.kill()).splitlines()]
    last = [line for line in lines if line["event"] == "ruling"][-1]
    assert abs(last.pop("timestamp") - time.time()) < 600
    facts = {"table": gm.welcome["table"], "number": 3, "kind": "cast", "actor": "ilsa", "outcome": "success"}
    assert last == {"event": "ruling", "level": "info", **facts}


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in leywarden("serve", "--port", port, "--data", tmp_path, status=1)


def test_a_public_url_needs_its_scheme(tmp_path):
    assert "must look like" in leywarden("serve", "--public-url", "magic.example.org", "--data", tmp_path, status=1)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
async def test_a_signal_drains_the_server_although_clients_are_stuck(unstarted, stop):
    site = await unstarted.spawn()
    gm = await site.table()
    ruling = await gm.play(cast())
    frozen = await site.join(gm.token, "console")
    frozen.socket.transport.pause_reading()
    _, half_a_request = await asyncio.open_connection("127.0.0.1", site.port)
    half_a_request.write(b"GET /ws HTTP/1.1\r\n")
    await gm.ask("ping")

    site.process.send_signal(stop)

    assert await gm.closed() == 1012
    assert await asyncio.wait_for(site.process.wait(), limits.DRAIN_SECONDS + PATIENCE) == 0
    half_a_request.close()
    assert "Traceback" not in await site.kill()
    assert {path.name for path in site.data.iterdir()} <= {"ledger.sqlite", "ledger.memo", "server.lock"}
    assert json.loads(site.sql("SELECT body FROM snapshots")[0][0])["head"] == ruling["number"]
