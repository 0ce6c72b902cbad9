"""The balance lab over a socket and from the command line, and who is shown the odds."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from leywarden import limits
from support.sockets import GM, PATIENCE, PLAYER, cast, sheet, until, words

QUICK = {"systems": ["londolon"], "lowest_level": 5, "highest_level": 5, "days": 20}
ENDLESS = {"systems": ["candlebre"], "lowest_level": 11, "highest_level": 20, "days": 100_000}


@pytest.fixture
def processes(monkeypatch):
    """Every process that the server starts."""
    started, start = [], asyncio.create_subprocess_exec

    async def noting(*args, **options):
        started.append(await start(*args, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", noting)
    return started


async def under_way(browser, request_id="endless"):
    await browser.send("simulate", id=request_id, experiment=ENDLESS)
    return await browser.hears(lambda m: m.get("id") == request_id and m.get("total"))


def simulate(*args):
    command = [sys.executable, "-m", "leywarden", "simulate", *map(str, args)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | {"COLUMNS": "200"}, check=False
    )


async def test_it_plays_the_tables_house_rules_and_casters(site, gm):
    rules = {"system": "veylantia", "veylantia": {"caster": {"Ilsa": {"pool_size": "9"}}}}
    await gm.ask("configure", by=GM, document=rules)
    stored = site.stored()
    experiment = {"systems": ["veylantia"], "rules": "both", "spell": "Magic Missile", "days": 5}
    report = (await gm.ask("simulate", experiment=experiment, actor="ilsa"))["report"]
    assert words(report["title"]) == "Ilsa (level 9) casting Magic Missile"
    assert [series["points"][0]["values"]["casts"] for series in report["series"]] == [9, 6]
    assert gm.all("progress")
    assert site.stored() == stored

    options = ("--table", "tuesday", "--caster", "ilsa", "--data", site.data, "--spell", "magic-missile", "--days", 5)
    printed = json.loads((await asyncio.to_thread(simulate, *options, "--json")).stdout)
    assert [series["points"] for series in printed["series"]] == [series["points"] for series in report["series"]]


@pytest.mark.parametrize(
    ("request_", "code", "cause"),
    [
        ({"experiment": QUICK | {"days": 0}}, "malformed", "experiment.days"),
        ({"experiment": QUICK | {"dayz": 1}}, "malformed", "dayz"),
        ({"experiment": QUICK | {"spell": "firebal"}}, "invalid", "Did you mean Fireball?"),
        ({"experiment": QUICK, "actor": "nobody"}, "not-enrolled", "nobody"),
    ],
)
async def test_bad_input_is_named(gm, request_, code, cause):
    error = await gm.ask("simulate", **request_)
    assert error["code"] == code
    assert cause in words(error["message"])


async def test_the_table_plays_on_beside_a_process_of_low_priority(gm, processes):
    assert (await under_way(gm))["total"] == 1_000_000
    assert (await gm.play(cast()))["outcome"] == "success"
    assert [process.returncode for process in processes] == [None] * limits.LAB_WORKERS
    if sys.platform != "win32":
        low = min(19, os.nice(0) + 10)
        await until(lambda: all(os.getpriority(os.PRIO_PROCESS, process.pid) == low for process in processes))


async def test_figures_come_early_and_end_the_same_on_any_number_of_cores(gm, processes, monkeypatch):
    experiment = {"systems": ["londolon"], "lowest_level": 1, "highest_level": 2, "days": 700}
    reports = []
    for cores in (1, 3):
        monkeypatch.setattr(limits, "LAB_WORKERS", cores)
        reports.append((await gm.ask("simulate", experiment=experiment))["report"])
    assert (reports[0], len(processes)) == (reports[1], 1 + 3)

    await gm.send("simulate", id="long", experiment=experiment | {"days": 100_000})
    early = await gm.hears(lambda message: message.get("id") == "long" and "report" in message)
    assert early["done"] < early["total"]
    assert [point["level"] for point in early["report"]["series"][0]["points"]] == [1, 2]
    assert any(words(line).startswith("So far") for line in early["report"]["method"])


@pytest.mark.parametrize("ending", ["stop", "another", "leaving", "shutdown"])
async def test_the_process_ends(site, gm, processes, ending):
    await under_way(gm)
    if ending == "leaving":
        await gm.socket.close()
    elif ending == "shutdown":
        await site.stop()
    else:
        reply = await gm.ask("simulate", **({"experiment": QUICK} if ending == "another" else {}))
        assert reply["type"] == ("simulated" if ending == "another" else "done")
        assert (await gm.hears(lambda m: m["type"] == "error"))["id"] == "endless"
    await until(lambda: all(process.returncode is not None for process in processes))


@pytest.mark.skipif(sys.platform == "win32", reason="it relies on an inherited pipe")
async def test_the_process_does_not_outlive_a_killed_server(unstarted):
    site = await unstarted.spawn()
    await under_way(await site.table())
    # The log ends only when every process that shares the server's standard error has gone.
    assert "Traceback" not in await asyncio.wait_for(site.kill(), PATIENCE)


async def test_experiments_beyond_the_limit_wait_their_turn(unstarted, processes, monkeypatch):
    monkeypatch.setattr(limits, "LAB_EXPERIMENTS", 1)
    site = await unstarted.start()
    first, second = await site.table(), await site.table()
    await under_way(first)
    waiting = asyncio.create_task(second.ask("simulate", experiment=QUICK))
    await until(lambda: len(second.all("progress")) > 2)
    assert len(processes) == limits.LAB_WORKERS
    await first.ask("simulate")
    assert (await waiting)["type"] == "simulated"


async def test_a_process_that_dies_or_overruns_is_an_error(gm, processes, monkeypatch):
    await under_way(gm)
    processes[0].kill()
    assert (await gm.hears(lambda m: m["type"] == "error"))["code"] == "internal"
    assert None not in [process.returncode for process in processes]
    monkeypatch.setattr(limits, "LAB_SECONDS", 0.1)
    assert (await gm.ask("simulate", experiment=ENDLESS))["code"] == "limit"


def test_a_terminal_shows_the_figures_so_far():
    command = [sys.executable, "-m", "leywarden", "simulate", "candlebre", "--levels", "10", "--days", "100000"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm"}
    ) as process:
        assert any("Casts per day" in line for line in process.stderr)
        assert process.poll() is None
        process.terminate()
        # This ends only when the workers, which share it, have gone too.
        assert "Traceback" not in process.stderr.read()


def test_the_command_compares_a_house_rule_with_its_default(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('system = "candlebre"\n[candlebre]\ncasting_limit = false\nresults_chart = false\n')
    printed = simulate("--house-rules", rules, "--levels", 5, "--spell", "fireball", "--days", 10, "--seed", 7).stdout
    lines = printed.splitlines()
    heading, _, row = lines[[line.strip() for line in lines].index("Casts per day") + 1 :][:3]
    assert heading.split() == ["Level", "Candle'Bre,", "house", "rules", "Candle'Bre,", "defaults"]
    assert [word for word in row.split() if word[0].isdigit()] == ["5", "18.0", "3.0"]
    assert "A day starts fully rested" in printed
    assert "seed 7" in " ".join(printed.split())


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("--levels", "five"), '--levels must be a level or a range such as 1-10, not "five"'),
        (("--levels", "1-21"), "--levels is out of range. Expected a number <= 20."),
        (("--short-rests", "11"), "--short-rests is out of range"),
        (("londolin",), 'did you mean "londolon"'),
        (("--caster", "Ilsa"), "--caster needs --table"),
        (("--house-rules", "absent.toml"), "absent.toml"),
        (("--house-rules", __file__), "not valid TOML"),
    ],
)
def test_the_command_names_bad_input(args, cause):
    ran = simulate(*args)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr


@pytest.mark.parametrize("scope", [{"show_odds": False}, {"spell": {"Fireball": {"show_odds": False}}}])
async def test_hidden_odds_reach_only_gms(gm, scope):
    async def form(user):
        asked = {"actor": "ilsa", "command": cast("fireball"), "sheet": sheet(applied=gm.applied["ilsa"])}
        return (await gm.ask("quote", by=user, **asked))["form"]

    await gm.play({"kind": "enrol", "system": "londolon"})
    open_to_all = await form(PLAYER)
    assert open_to_all["odds"]["success"] == pytest.approx(0.9)
    await gm.ask("configure", by=GM, document={"system": "veylantia", "all": scope})
    whole = await form(GM)
    assert whole == open_to_all | {"secret_odds": True}
    assert await form(PLAYER) == {key: value for key, value in whole.items() if key != "odds"}
