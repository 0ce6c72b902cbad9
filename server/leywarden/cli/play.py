import asyncio
import sys
from pathlib import Path

from leywarden.plain_text import NotText, decoded
from leywarden.scenario import format as scenario_format
from leywarden.scenario.format import ScenarioError
from leywarden.scenario.stage import Stage
from leywarden.scenario.steps import Player


def play(file: Path, /, *files: Path, quiet: bool = False) -> None:
    """Play scenario files against a simulated sheet.

    Parameters
    ----------
    file
        A scenario, or a folder of them.
    files
        More of the same.
    quiet
        Print only what fails.
    """
    paths = [found for path in (file, *files) for found in (sorted(path.rglob("*.toml")) if path.is_dir() else [path])]
    passed = sum(asyncio.run(_passes(path, quiet)) for path in paths)
    print(f"{passed} passed, {len(paths) - passed} failed")
    if passed < len(paths) or not paths:
        sys.exit(1)


async def _passes(path: Path, quiet: bool) -> bool:
    show = (lambda _: None) if quiet else print
    show(f"== {path}")
    try:
        scenario = scenario_format.read(decoded(await asyncio.to_thread(path.read_bytes)))
        async with Stage.open() as stage:
            await Player(scenario, stage, show).play()
    except (ScenarioError, NotText, OSError) as error:
        print(f"FAILED {path}: {error}")
    else:
        return True
    return False
