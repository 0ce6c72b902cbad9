import asyncio
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter
from rich.console import Console, Group
from rich.live import Live
from rich.progress import MofNCompleteColumn, Progress

from leywarden.cli import lab_charts, system_files
from leywarden.cli.common import DataOption, find_table, ledger_file
from leywarden.ledger import database
from leywarden.live.lab_workers import Workers
from leywarden.plain_text import NotText, decoded
from leywarden.protocol.lab import Job
from leywarden.table import memory
from leywarden_rules import house_rules, systems
from leywarden_rules.house_rules import DEFINITIONS, HouseRules, RuleError
from leywarden_rules.house_rules.files import from_toml
from leywarden_rules.lab import casters
from leywarden_rules.lab.experiment import Compared, Experiment, LabError, Report, Style, Subject
from leywarden_rules.sheet import Edition
from leywarden_rules.text import Text, english

_USUAL = Experiment(())
_OPTIONS = {"caster_class": "--class", "lowest_level": "--levels", "highest_level": "--levels", "systems": "SYSTEM"}


def simulate(
    *system: str,
    caster_class: Annotated[str, Parameter(name="--class")] = _USUAL.caster_class,
    levels: str = f"{_USUAL.lowest_level}-{_USUAL.highest_level}",
    score: int = _USUAL.score,
    constitution: int = _USUAL.constitution,
    edition: Edition = _USUAL.edition,
    spell: str = "",
    style: Style = _USUAL.style,
    short_rests: int = _USUAL.short_rests,
    most_casts: int = _USUAL.most_casts,
    days: int = _USUAL.days,
    seed: int = _USUAL.seed,
    house_rules: Path | None = None,
    rules: Compared | None = None,
    table: str = "",
    caster: str = "",
    data: DataOption = None,
    json: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Play adventuring days through the real rules, and chart what they cost.

    Parameters
    ----------
    system
        The systems to compare, each by its id, name or file. By default the one that the house rules name, or else
        those written in Python.
    caster_class
        The caster's class.
    levels
        One level, or a range such as 1-10.
    score
        The casting ability's score.
    constitution
        The Constitution score.
    edition
        Whose spells and exhaustion to use.
    spell
        An SRD spell to cast all day. By default, the best available.
    style
        A reckless caster goes past the system's limits and pays with their body.
    short_rests
        Short rests in a day.
    most_casts
        A day ends after this many casts, since some systems set no limit.
    days
        Days to play at each level of each system.
    seed
        The same seed gives the same figures.
    house_rules
        A house-rules file.
    rules
        Play the house rules, the defaults, or both. By default both if there are house rules.
    table
        The id or name of a table, whose house rules are used unless a file is given.
    caster
        The name of one of that table's casters, in place of a class and levels.
    json
        Print the report as JSON.
    """
    in_force, own = _from_table(data, table, caster)
    system, in_force = _with_files(system, in_force, house_rules)
    lowest, highest = _levels(levels)
    experiment = Experiment(
        systems=system or ((in_force.system,) if in_force.system else systems.in_python()),
        rules=rules or ("both" if in_force.document.keys() - {"system", DEFINITIONS} else "defaults"),
        caster_class=caster_class,
        score=score,
        constitution=constitution,
        edition=edition,
        lowest_level=lowest,
        highest_level=highest,
        spell=spell,
        style=style,
        short_rests=short_rests,
        most_casts=most_casts,
        days=days,
        seed=seed,
    )
    try:
        report = asyncio.run(_run(Job(_checked(experiment), in_force.document, own)))
    except LabError as error:
        raise SystemExit(str(error)) from error
    if json:
        sys.stdout.buffer.write(msgspec.json.encode(_in_english(report)) + b"\n")
    else:
        lab_charts.show(report, Console(markup=False, emoji=False, highlight=False))


async def _run(job: Job) -> Report:
    """A terminal shows the first chart as it takes shape."""
    workers, console = Workers(job, "nice"), Console(stderr=True, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        return await workers.run()
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    task = bar.add_task("Playing days", total=None)
    with Live(bar, console=console, transient=True, auto_refresh=False) as live:

        def show(done: int, total: int, report: Report | None) -> None:
            bar.update(task, completed=done, total=total or None)
            live.update(Group(bar, lab_charts.first_chart(report)) if report else live.renderable, refresh=True)

        following = asyncio.create_task(workers.follow(show))
        try:
            return await workers.run()
        finally:
            following.cancel()


def _levels(written: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", written)):
        raise SystemExit(f'--levels must be a level or a range such as 1-10, not "{written}".')
    return int(found[1]), int(found[2] or found[1])


def _checked(experiment: Experiment) -> Experiment:
    """Holds the options to the bounds that an experiment from a browser has."""
    try:
        return msgspec.convert(msgspec.structs.asdict(experiment), Experiment)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        field = re.split(r"\W", place)[0]
        option = _OPTIONS.get(field, f"--{field.replace('_', '-')}")
        raise SystemExit(f"{option} is out of range. {cause.replace('`int`', 'a number')}.") from error


def _with_files(written: tuple[str, ...], table: HouseRules, path: Path | None) -> tuple[tuple[str, ...], HouseRules]:
    """The systems' ids, and the house rules with the definitions of those that are files."""
    try:
        files = {each: system_files.read(Path(each)) for each in written if system_files.is_file(each)}
    except RuleError as error:
        raise SystemExit(str(error)) from error
    ids = tuple(files[each].system_id if each in files else each for each in written)
    if not (files or path):
        return ids, table
    try:
        document = table.without_settings().document | from_toml(decoded(path.read_bytes())) if path else table.document
        return ids, house_rules.check(system_files.with_definitions(document, list(files.values())))
    except (RuleError, NotText) as error:
        raise SystemExit(f"{path}: {error}" if path else str(error)) from error


def _from_table(data: Path | None, table: str, caster: str) -> tuple[HouseRules, Subject | None]:
    if not table:
        if caster:
            raise SystemExit("--caster needs --table. `leywarden tables` lists them.")
        return HouseRules({}), None
    with database.reading(ledger_file(data)) as db:
        loaded = memory.load(db, find_table(db, table).key)
    rules, party = HouseRules(loaded.document), loaded.casters
    if not caster:
        return rules, None
    found = [
        actor for actor, known in party.items() if caster == actor or caster.casefold() == known.sheet.name.casefold()
    ]
    if len(found) != 1:
        listing = "".join(f"\n  {actor}  {known.sheet.name}" for actor, known in party.items())
        raise SystemExit(f'{"More than one" if found else "No"} caster is called "{caster}". The table has:{listing}')
    return rules, casters.rested(found[0], party[found[0]])


def _in_english(value: Any) -> Any:
    if isinstance(value, Text):
        return english(value)
    if isinstance(value, msgspec.Struct):
        return {key: _in_english(item) for key, item in msgspec.structs.asdict(value).items()}
    return list(map(_in_english, value)) if isinstance(value, tuple) else value
