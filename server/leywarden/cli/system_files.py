"""A system's definition in a file, wherever a command takes a system."""

from pathlib import Path
from typing import Any

from leywarden.plain_text import NotText, decoded
from leywarden_rules import house_rules
from leywarden_rules.definitions.format import Definition
from leywarden_rules.formulas import FormulaError
from leywarden_rules.house_rules import DEFINITIONS, Document, RuleError, definitions
from leywarden_rules.house_rules.files import from_toml


def is_file(system: str) -> bool:
    return system.lower().endswith(".toml") or Path(system).is_file()


def read(path: Path) -> Definition:
    """Raises a RuleError that names the file."""
    try:
        definition = definitions.read(from_toml(decoded(path.read_bytes())))
        house_rules.check({DEFINITIONS: [definitions.stored(definition)]})
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}") from error
    except (FormulaError, NotText) as error:
        raise RuleError(f"{path}: {error}") from error
    return definition


def with_definitions(document: Document, added: list[Definition]) -> dict[str, Any]:
    """They take the place of any of the same id."""
    new = {definition.system_id: definitions.stored(definition) for definition in added}
    kept = [each for each in document.get(DEFINITIONS, ()) if (each.get("adds_to") or each.get("id")) not in new]
    return document | {DEFINITIONS: [*kept, *new.values()]} if new else document
