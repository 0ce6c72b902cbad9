"""A sixth system, found through its entry point; and tables whose system has gone."""

import asyncio
import os
import subprocess
import sys
import tomllib

import pytest

from leywarden.ledger import queries
from leywarden.ledger.store import Ledger
from leywarden.live import answers
from leywarden.table import configuring
from leywarden_rules.commands import Clock, Rest
from leywarden_rules.text import english
from support.command_line import ROOT, leywarden
from support.game import ANA, BO, Game, cast, caster, rejected

EXAMPLE = ROOT / "examples/spell-points"
SCENARIO = """
system = "Spell Points"
caster = { class = "wizard", level = 5 }
house_rules.spell-points.spell.shield.cost = "1"
step = [
    { do = "cast", spell = "fireball", expect = { outcome = "success", points = 22, max_points = 27 } },
    { do = "cast", spell = "magic-missile", with = { level = 2 }, expect = { points = 19, plan = { level = 2 } } },
    { do = "cast", spell = "shield", expect = { points = 18 } },
    { do = "cast", spell = "wish", expect = { outcome = "refused", points = 18 } },
    { do = "undo", step = 1, expect = { points = 23 } },
    { do = "long-rest", expect = { points = 27 } },
]
"""


def install(folder, **more_entry_points):
    """Lay out what an installer would, and give the environment that finds it."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text("utf-8"))["project"]
    info = folder / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n")
    lines = []
    for group, points in project["entry-points"].items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in (points | more_entry_points).items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    path = os.pathsep.join(map(str, (folder, EXAMPLE, ROOT / "tests")))
    return {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}


def test_the_example_plays_through_its_entry_point(tmp_path):
    scenario = tmp_path / "points.toml"
    scenario.write_text(SCENARIO)
    assert "is not a magic system" in leywarden("play", scenario, status=1)
    env = install(tmp_path / "site")
    assert leywarden("play", scenario, env=env).endswith("1 passed, 0 failed\n")
    assert "short_rest_refills" in leywarden("rules", "spell-points", env=env)


def test_a_system_that_knows_nothing_of_sources_still_plays_them(tmp_path):
    scenario = tmp_path / "sources.toml"
    scenario.write_text("""
        system = "Spell Points"
        caster = { class = "wizard", level = 5, sheet = { uses = [["long:daily", "Daily", 1, 1]] } }
        [[step]]
        do = "cast"
        spell = "wish"
        source = "innate"
        expenses = [{ key = "long:daily", amount = 1 }]
        expect = { outcome = "success", points = 27, says = "Daily: 1 use spent" }
        [[step]]
        do = "cast"
        spell = "fireball"
        with = { free = true }
        expect = { outcome = "success", points = 27 }
        [[step]]
        do = "cast"
        spell = "bane"
        source = "feature"
        exchange = { direction = "spend", offers = [{ level = 1 }], casts = true }
        expect = { outcome = "refused", points = 27, says = "Spell Points has no rule for features" }
        [[step]]
        do = "cast"
        spell = "bane"
        source = "feature"
        exchange = { direction = "restore", offers = [{ level = 1 }] }
        expect = { outcome = "refused", says = "Spell Points has no rule for features" }
    """)
    assert leywarden("play", scenario, env=install(tmp_path / "site")).endswith("1 passed, 0 failed\n")


def test_a_broken_package_is_named_and_spoils_no_other(tmp_path):
    env = install(tmp_path, gone="no_such_module:SYSTEM", twin="leywarden_spell_points:SYSTEM")
    listed = leywarden("rules", env=env)
    assert "One pool of points" in listed
    assert '"gone" failed to load (ModuleNotFoundError' in listed
    assert "must be a System with the id twin" in listed


def test_the_manual_shows_the_example_whole():
    source = (EXAMPLE / "leywarden_spell_points.py").read_text("utf-8")
    assert f"```python\n{source}```" in (ROOT / "docs/new-system.md").read_text("utf-8")
    assert len(source.splitlines()) < 80


async def play_with_the_example(data):
    async with Game.open(data, "spell-points", short_rest_refills=True) as game:
        await game.do(cast("fireball"))
        await game.enrol(BO, game.sheets[BO], "londolon")


@pytest.fixture
async def orphaned(tmp_path):
    """A table written by a process that had the example, opened by this one, which has not."""
    env = os.environ | install(tmp_path / "site")
    await asyncio.to_thread(subprocess.run, [sys.executable, __file__, tmp_path / "data"], env=env, check=True)
    game = Game(tmp_path / "data", 0)
    await game.resume(Ledger(game.folder))
    yield game
    game.ledger.close()


async def test_a_table_opens_without_its_system_and_says_what_is_wrong(orphaned):
    game, table = orphaned, orphaned.table
    missing = 'The magic system "spell-points" is not installed'
    assert missing in english(answers.welcome(table, "").casters[0].update.panel.entries[0].label)
    assert configuring.rule_book(table, "").document["system"] == "spell-points"
    assert missing in english((await game.quote(cast("fly"))).refusals[0])
    for command in (cast("fly"), Rest("long")):
        assert missing in english((await game.do(command)).card.rows[0].text)
    assert (await game.do(cast("fly"), BO, d20=[15])).outcome == "success"
    assert await game.do(Clock(), "", time=60) is None
    (old,) = await game.ledger.read(queries.latest, table.info.key, [4])
    game.latest[4] = old
    async with rejected("invalid", missing):
        await game.amend(old, "cost")
    async with rejected("invalid", "no system spell-points"):
        await game.enrol("Actor.cy", caster("Cy"))

    await game.configure(table.rules.document | {"all": {"show_odds": False}})
    await game.configure(table.rules.document | {"system": "veylantia"})
    assert (await game.do(cast("fly"))).outcome == "success"
    assert table.rules.document["spell-points"] == {"short_rest_refills": True}
    assert game.state(ANA).shelf["spell-points"].counters == {"points.spent": 5}


if __name__ == "__main__":
    from pathlib import Path

    asyncio.run(play_with_the_example(Path(sys.argv[1])))
