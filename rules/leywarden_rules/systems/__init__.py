"""Finds the installed systems: five in Python, the presets, and any in the `leywarden.systems` entry point group."""

import re
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from leywarden_rules.settings import Settings
from leywarden_rules.state import NO_SYSTEM
from leywarden_rules.system import System
from leywarden_rules.systems import presets, rehearsal
from leywarden_rules.text import say

SHIPPED = ("veylantia", "londolon", "candlebre", "mana-check", "river-and-rain")
_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


@cache
def _plugins() -> tuple[dict[str, System[Any]], dict[str, str]]:
    """Those that load, and what is wrong with each of the others. One broken package must not stop any table."""
    from importlib.metadata import entry_points

    loaded, faults = {}, {}
    for point in entry_points(group="leywarden.systems"):
        try:
            system = point.load()
        except Exception as error:
            faults[point.name] = f"{type(error).__name__}: {error}"
            continue
        if point.name in (*SHIPPED, "all", "none", "system", "definitions") or not _ID.fullmatch(point.name):
            faults[point.name] = "its name must be a new one, of lower-case words and hyphens"
        elif not isinstance(system, System) or system.id != point.name:
            faults[point.name] = f"{point.value} must be a System with the id {point.name}"
        else:
            loaded[point.name] = system
    return loaded, faults


def in_python() -> tuple[str, ...]:
    return (*SHIPPED, *sorted(_plugins()[0]))


def ids() -> tuple[str, ...]:
    return tuple(dict.fromkeys((*SHIPPED, *presets.IDS, *in_python())))


def exists(system_id: str) -> bool:
    return system_id in SHIPPED or system_id in presets.IDS or system_id in _plugins()[0]


def is_preset(system_id: str) -> bool:
    """A plug-in with a preset's id takes its place."""
    return system_id in presets.IDS and system_id not in _plugins()[0]


def faults() -> dict[str, str]:
    return _plugins()[1]


def absence(system_id: str) -> str:
    fault = faults().get(system_id)
    return f'The magic system "{system_id}" ' + (f"failed to load ({fault})" if fault else "is not installed")


@cache
def get(system_id: str) -> System[Any]:
    if is_preset(system_id):
        return presets.system(system_id)
    module = f"{__name__}.{system_id.replace('-', '_')}"
    system: System[Any] = import_module(module).SYSTEM if system_id in SHIPPED else _plugins()[0][system_id]
    return system


PLAIN: System[Settings] = System(
    NO_SYSTEM,
    "dnd5e",
    say("Plain dnd5e."),
    Settings,
    cast=lambda r, _: r.refuse(say("{name} has no magic system.", name=r.sheet.name)),
)


def system_of(system_id: str) -> System[Any]:
    if system_id in SHIPPED or (system_id != NO_SYSTEM and exists(system_id)):
        return get(system_id)
    if system_id == NO_SYSTEM:
        return PLAIN
    if system_id == rehearsal.ID:
        return rehearsal.SYSTEM
    fault = say("{cause}. Install it again and restart the server, or pick another.", cause=absence(system_id))
    return replace(PLAIN, id=system_id, name=system_id, fault=fault)
