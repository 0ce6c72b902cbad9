"""Pieces for the sections in which a system explains itself to a player."""

from collections.abc import Callable, Iterable
from functools import reduce

from leywarden_rules.text import Words, say
from leywarden_rules.views import Grid, Section

LEVEL = say("Spell level")
ABILITY_NAMES: dict[str, Words] = {
    "str": say("Strength"),
    "dex": say("Dexterity"),
    "con": say("Constitution"),
    "int": say("Intelligence"),
    "wis": say("Wisdom"),
    "cha": say("Charisma"),
}

# A column's heading, and its cell for a spell level or any other number that names a row.
Column = tuple[Words, Callable[[int], int | Words]]


def section(title: Words, *lines: Words | int | None, grid: Grid | None = None) -> Section:
    """A line that is not text is left out, so write `rules.fumbles and say(...)` for one that may not apply."""
    return Section(title, tuple(line for line in lines if line and not isinstance(line, int)), grid)


def by_level(levels: Iterable[int], *columns: Column | None) -> Grid:
    """A row for each spell level. A column that is None is left out."""
    return by_number(LEVEL, levels, *columns, name=level_name)


def by_number(head: Words, numbers: Iterable[int], *columns: Column | None, name: Callable[[int], Words] = str) -> Grid:
    wanted = [column for column in columns if column]
    rows = tuple((name(number), *(_cell(cell(number)) for _, cell in wanted)) for number in numbers)
    return Grid((head, *(label for label, _ in wanted)), rows)


def level_name(level: int) -> Words:
    return str(level) if level else say("Cantrip")


def _cell(value: int | Words) -> Words:
    return str(value) if isinstance(value, int) else value


def signed(bonus: int) -> str:
    return f"{bonus:+}"


def dice(count: int, size: int) -> str:
    """Such as "2d6", or "" for no dice."""
    return f"{count}d{size}" if count > 0 else ""


def slot_worth(rate: Callable[[int], int]) -> Words:
    """For a system that trades slots at a rate."""
    return say(
        "A feature that spends or restores a spell slot uses points instead: {first} for a level 1 slot, {second} for "
        "level 2 and {third} for level 3.",
        first=rate(1),
        second=rate(2),
        third=rate(3),
    )


def joined(items: Iterable[Words]) -> Words:
    """As in "a, b and c"."""
    *others, last = [*items] or [""]
    if not others:
        return last
    return say("{some} and {last}", some=reduce(lambda a, b: say("{some}, {next}", some=a, next=b), others), last=last)
