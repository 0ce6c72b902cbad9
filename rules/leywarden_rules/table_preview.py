"""What a GM sees, and can correct, of a random table that is being imported."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MOST_COLUMNS = 100

# "number" splits a line after the faces that it begins with, and "none" leaves it whole.
Separator = Literal["tab", "comma", "semicolon", "bar", "number", "none"]
# What a column holds. From "name" on, these are keys of a row.
Role = Literal[
    "unused", "range", "low", "high", "weight", "name", "text",
    "damage", "damage_type", "healing", "temp_hp", "nearby_healing", "nearby_feet", "points", "exhaustion",
    "condition", "shape", "disadvantage", "rounds", "until", "effect",
]  # fmt: skip


class TableLayout(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How to read the text. What is left out is suggested, and the preview has it filled in."""

    separator: Separator | None = None
    headings: tuple[int, ...] | None = None  # the numbers of the lines that are not rows
    columns: Annotated[tuple[Role, ...], Meta(max_length=MOST_COLUMNS)] | None = None
    dice: Annotated[str, Meta(max_length=100)] | None = None  # "" for a die as large as the highest face
    roll_again: bool = False  # a gap is meant
    names_only: bool = False  # a RollTable's row that leads to other tables only names them


class TableLine(Struct, frozen=True, gc=False, array_like=True):
    number: int
    cells: list[str]


class TablePreview(Struct, frozen=True, omit_defaults=True):
    layout: TableLayout
    lines: tuple[TableLine, ...] = ()  # a RollTable has none, as there is nothing to correct
    table: dict[str, Any] | None = None  # the value for a random-table setting, unless there are problems
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    remedy: Literal["roll_again", "names_only"] | None = None  # the key of the layout that would mend a problem
