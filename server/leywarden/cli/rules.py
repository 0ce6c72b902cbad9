import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from leywarden.cli import system_files
from leywarden_rules import house_rules, systems
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules.catalogue import Catalogue
from leywarden_rules.house_rules.definition_files import to_file
from leywarden_rules.house_rules.files import to_toml
from leywarden_rules.systems import presets
from leywarden_rules.text import english


def rules(system: str = "", /, *, definition: Annotated[bool, Parameter(negative="")] = False) -> None:
    """Print a system's settings as a house-rules file with every default.

    Parameters
    ----------
    system
        Its id, its name or its file, which is checked. Without one, the systems are listed.
    definition
        Print the file that defines a preset, as the start of a system of your own.
    """
    if not system:
        print("\n".join(_listing()))
        return
    try:
        own = [system_files.read(Path(system))] if system_files.is_file(system) else []
        catalogue = Catalogue(own)
        system_id = own[0].system_id if own else catalogue.id_of(system)
    except RuleError as error:
        raise SystemExit(str(error)) from error
    if not definition:
        print("\n".join(_lines(catalogue, system_id)))
    elif own or systems.is_preset(system_id):
        print(to_file(own[0]) if own else presets.text(system_id), end="")
    else:
        raise SystemExit(f'{system} is written in Python. To add to it, start a file with adds_to = "{system_id}".')


def _listing() -> Iterator[str]:
    listed = Catalogue().listing()
    width = max(len(each.id) for each in listed) + 2
    for number, (group, members) in enumerate(groupby(listed, lambda each: english(each.group))):
        yield "\n" * bool(number) + f"# {group}"
        yield from (f"{each.id:{width}}{english(each.summary)}" for each in members)
    yield from map(systems.absence, systems.faults())


def _lines(catalogue: Catalogue, system_id: str) -> Iterator[str]:
    """Values are commented out, so that the file changes nothing until a GM means it to."""
    system = catalogue.named(system_id)
    name = " ".join(system.name.split())
    yield f"# {name}: every setting at its default. To change one, remove the # before its value."
    heading = to_toml({system_id: {}})
    yield f'system = "{system_id}"\n\n{heading.strip()}'
    settings = house_rules.schema(system_id, catalogue)["properties"]
    # In TOML a table's rows must come after the plain values of their section.
    values = {key: to_toml({system_id: {key: setting["default"]}}) for key, setting in settings.items()}
    for key in sorted(settings, key=lambda key: not values[key].startswith(heading)):
        yield from _setting(settings[key], values[key].removeprefix(heading))
    if system.class_defaults:
        yield "\n## These classes have defaults of their own."
        yield from _commented(to_toml({system_id: {"class": dict(system.class_defaults)}}))


def _setting(setting: dict[str, Any], value: str) -> Iterator[str]:
    origin = "The author's default." if setting["origin"] == "author" else "Our default."
    notes = [f"{setting['title']}. {setting['description']} {origin}"]
    if "enum" in setting:
        notes.append(f"One of: {', '.join(map(str, setting['enum']))}.")
    if "variables" in setting:
        notes.append(f"A formula in: {', '.join(setting['variables'])}.")
    yield ""
    for note in notes:
        yield textwrap.fill(note, 110, initial_indent="## ", subsequent_indent="## ")
    yield from _commented(value)


def _commented(toml: str) -> Iterator[str]:
    return (f"# {line}" for line in toml.splitlines() if line)
