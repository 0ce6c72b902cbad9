import textwrap
from collections.abc import Iterator
from typing import Any

from leywarden_rules import house_rules, systems
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules.files import to_toml
from leywarden_rules.text import english


def rules(system: str = "", /) -> None:
    """Print a system's settings as a house-rules file with every default.

    Parameters
    ----------
    system
        Its id or name. Without one, the systems are listed.
    """
    if not system:
        for each in map(systems.get, systems.ids()):
            print(f"{each.id:16}{english(each.summary)}")
        for broken in systems.faults():
            print(systems.absence(broken))
        return
    try:
        print("\n".join(_lines(house_rules.system_id(system))))
    except RuleError as error:
        raise SystemExit(str(error)) from error


def _lines(system_id: str) -> Iterator[str]:
    """Values are commented out, so that the file changes nothing until a GM means it to."""
    system = systems.get(system_id)
    yield f"# {system.name}: every setting at its default. To change one, remove the # before its value."
    yield f'system = "{system_id}"\n\n[{system_id}]'
    settings = house_rules.schema(system_id)["properties"]
    # In TOML a table's rows must come after the plain values of their section.
    values = {key: to_toml({system_id: {key: setting["default"]}}) for key, setting in settings.items()}
    for key in sorted(settings, key=lambda key: not values[key].startswith(f"[{system_id}]\n")):
        yield from _setting(settings[key], values[key].removeprefix(f"[{system_id}]\n"))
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
