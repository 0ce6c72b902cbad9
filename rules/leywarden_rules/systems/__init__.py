"""Finds magic systems: the five that ship, and any in the `leywarden.systems` entry point group."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from leywarden_rules.system import System

SHIPPED = ("veylantia", "londolon", "candlebre", "mana-check", "river-and-rain")


@cache
def _plugins() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="leywarden.systems") if point.name not in SHIPPED}


def ids() -> tuple[str, ...]:
    return (*SHIPPED, *sorted(_plugins()))


def exists(system_id: str) -> bool:
    return system_id in SHIPPED or system_id in _plugins()


@cache
def get(system_id: str) -> "System[Any]":
    module = f"{__name__}.{system_id.replace('-', '_')}"
    system: System[Any] = import_module(module).SYSTEM if system_id in SHIPPED else _plugins()[system_id].load()
    return system
