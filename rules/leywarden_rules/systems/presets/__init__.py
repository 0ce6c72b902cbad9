"""The systems that ship as definitions, which a GM can open and change."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from leywarden_rules.definitions.format import Definition
from leywarden_rules.system import System

# In the order in which lists show them.
IDS = (
    "classic-points", "hourly-mana", "school-mana", "blood-magic",
    "roll-or-lose", "magic-dice", "cooldowns",
    "rising-surge", "burnout-die", "corruption", "overcasting", "defiling",
)  # fmt: skip


def text(preset: str) -> str:
    return (Path(__file__).parent / f"{preset}.toml").read_text("utf-8")


@cache
def heading(preset: str) -> dict[str, Any]:
    """What stands above its first section, which is all that a list of systems needs."""
    return tomllib.loads(text(preset).partition("\n[")[0])


def definition(preset: str) -> Definition:
    return msgspec.toml.decode(text(preset), type=Definition)


def system(preset: str) -> System[Any]:
    from leywarden_rules.definitions.building import build

    return build(definition(preset))
