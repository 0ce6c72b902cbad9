import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from leywarden.cli import system_files
from leywarden.plain_text import NotText, decoded
from leywarden.scenario import format as scenario_format
from leywarden.scenario.format import Scenario, ScenarioError
from leywarden.scenario.stage import Stage
from leywarden.scenario.steps import Player
from leywarden_rules.definitions.format import Definition
from leywarden_rules.house_rules import RuleError, definitions
from leywarden_rules.house_rules.catalogue import id_for
from leywarden_rules.house_rules.files import from_toml


def play(file: Path, /, *files: Path, system: str = "", quiet: bool = False) -> None:
    """Play scenario files against a simulated sheet.

    Parameters
    ----------
    file
        A scenario, or a folder of them.
    files
        More of the same. A system's file among them is there for the scenarios to name.
    system
        Play them in this system, whichever they name: its id, its name or its file.
    quiet
        Print only what fails.
    """
    paths = [found for path in (file, *files) for found in (sorted(path.rglob("*.toml")) if path.is_dir() else [path])]
    defining = list(filter(_holds_a_system, paths))
    paths = [path for path in paths if path not in defining]
    try:
        defined = list(map(system_files.read, defining))
        if system and system_files.is_file(system):
            defined.append(system_files.read(Path(system)))
            system = defined[-1].system_id
    except RuleError as error:
        raise SystemExit(str(error)) from error
    if defining and not paths:
        raise SystemExit(f"{defining[0]} is a sound system. To play it, name a scenario file too.")
    passed = sum(asyncio.run(_passes(path, system, defined, quiet)) for path in paths)
    print(f"{passed} passed, {len(paths) - passed} failed")
    if passed < len(paths) or not paths:
        sys.exit(1)


def _holds_a_system(path: Path) -> bool:
    with suppress(RuleError, NotText, OSError):  # playing it will say what is wrong
        return definitions.is_definition(from_toml(decoded(path.read_bytes())))
    return False


def _scenario(path: Path, system: str, defined: list[Definition]) -> Scenario:
    scenario = scenario_format.read(decoded(path.read_bytes()))
    system = system or scenario.system or (defined[0].system_id if len(defined) == 1 else "")
    if system.lower().endswith(".toml"):
        defined = [*defined, system_files.read(path.parent / system)]
        system = defined[-1].system_id
    wanted = {id_for(each) for each in (system, scenario.caster.system, *(c.system for c in scenario.casters.values()))}
    used = [each for each in defined if wanted & {each.system_id, id_for(each.name)}]
    return replace(scenario, system=system, house_rules=system_files.with_definitions(scenario.house_rules, used))


async def _passes(path: Path, system: str, defined: list[Definition], quiet: bool) -> bool:
    show = (lambda _: None) if quiet else print
    show(f"== {path}")
    try:
        scenario = await asyncio.to_thread(_scenario, path, system, defined)
        async with Stage.open() as stage:
            await Player(scenario, stage, show).play()
    except (ScenarioError, RuleError, NotText, OSError) as error:
        print(f"FAILED {path}: {error}")
    else:
        return True
    return False
