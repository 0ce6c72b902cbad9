"""Reads a system's definition as a GM wrote it."""

import re
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from leywarden_rules import systems
from leywarden_rules.definitions.format import Definition
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.house_rules import values
from leywarden_rules.house_rules.catalogue import id_for
from leywarden_rules.state import NO_SYSTEM
from leywarden_rules.text import slug

MOST_DEFINITIONS = 20  # of one table
_TAKEN = ("all", "system", "definitions", NO_SYSTEM)
_NAMED_PARTS = ("setting", "counter", "option", "value", "table", "action", "tick")


def is_definition(document: dict[str, Any]) -> bool:
    """As against a scenario or house rules, which are TOML files too."""
    keys = {slug(key) for key in document}
    return bool(keys & {"name", "id", "adds-to"}) and not keys & {"step", "system"}


@cache
def _info() -> inspect.Type:
    return inspect.type_info(Definition)


def read(written: object) -> Definition:
    """Raises a Mistake for what is wrong in its form. Its names and formulas are checked when it is compiled."""
    definition: Definition = values.read(written, Definition, _info())
    for kind in _NAMED_PARTS:
        parts = getattr(definition, kind)
        renamed = {values.as_name(name): part for name, part in parts.items()}
        if len(renamed) < len(parts):
            raise Mistake(f"{kind}: two have the same name", (kind,))
        definition = replace(definition, **{kind: renamed})
    for name, table in definition.table.items():
        with within(f"table {name}", "table", name):
            values.check_effects(table, ())
    return _with_base(definition) if definition.adds_to else _with_id(definition)


def _with_base(definition: Definition) -> Definition:
    base = id_for(definition.adds_to)
    with within("adds_to"):
        if systems.is_preset(base):
            raise Mistake(f'"{base}" is itself a definition, so start from a copy of it and add your steps there')
        if not systems.exists(base):
            raise Mistake(f'"{definition.adds_to}" is not a magic system{suggestion(base, systems.in_python())}')
    return replace(definition, id="", adds_to=base)


def _with_id(definition: Definition) -> Definition:
    if not definition.name.strip():
        raise Mistake("name: the system needs one", ("name",))
    system_id = id_for(definition.id or definition.name)
    with within("id" if definition.id else "name"):
        if not re.search(r"\w", system_id) or system_id in _TAKEN:
            raise Mistake(f'"{definition.id or definition.name}" cannot name a system')
        if system_id in systems.in_python():
            raise Mistake(f'there already is a system "{system_id}"; to add to it, write adds_to = "{system_id}"')
    return replace(definition, id=system_id)


def stored(definition: Definition) -> dict[str, Any]:
    """As the house rules hold it, and as its file does."""
    document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(definition))
    return document
