"""Reads a table's rows from a spreadsheet's text or from notes, by the layout that the GM has seen."""

import re
from collections.abc import Collection, Sequence
from functools import cache

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from leywarden_rules.definitions.mistakes import Mistake
from leywarden_rules.house_rules import RuleError, values
from leywarden_rules.mechanics.tables import LONGEST_NAME, MOST_FACES, TableRow, coverage_problems
from leywarden_rules.table_import import faces, suggesting
from leywarden_rules.table_import.faces import Placed
from leywarden_rules.table_import.splitting import DELIMITERS, split
from leywarden_rules.table_preview import MOST_COLUMNS, Role, Separator, TableLayout, TableLine, TablePreview

_MOST_PROBLEMS = 10
_LONGEST_SHOWN = 300
_NOTHING = ("", "0", "-", "\u2013", "\u2014", "none", "n/a")
_FACE_ROLES = ("range", "low", "high", "weight")


class _Grid:
    """The text in lines and columns, with whatever the GM has not said of it suggested."""

    def __init__(self, text: str, layout: TableLayout, effects: Collection[str]) -> None:
        separator: Separator = layout.separator or suggesting.separator(text)
        lines = split(text, separator)
        self.headings = set(suggesting.headings(lines) if layout.headings is None else layout.headings)
        self.rows = [line for line in lines if line.number not in self.headings]
        above = [line for line in lines if not self.rows or line.number < self.rows[0].number]
        header = next((line for line in reversed(above) if sum(bool(cell.strip()) for cell in line.cells) > 1), None)
        # A comma is also part of sentences, so the cells past the header's, or past the shortest row's, are one text.
        self.glue = DELIMITERS[separator] if separator in ("comma", "semicolon") else ""
        widths = [len(line.cells) for line in self.rows or lines] or [1]
        self.width = max(widths) if not self.glue else len(header.cells) if header else max(2, min(widths))
        if self.width > MOST_COLUMNS:
            raise RuleError(f"the table has more than {MOST_COLUMNS} columns")
        self.headed, self.lines = header is not None, lines
        columns = layout.columns
        if columns is None:
            names = self.cells(header) if header else [""] * self.width
            cells = list(zip(*map(self.cells, self.rows), strict=True)) or [()] * self.width
            columns = suggesting.columns(names, cells, effects)
        self.columns: tuple[Role, ...] = tuple(columns[n] if n < len(columns) else "unused" for n in range(self.width))
        self.dice = layout.dice
        if self.dice is None:
            self.dice = suggesting.dice(above) if {"range", "low"} & set(columns) else ""
        self.layout = replace(
            layout, separator=separator, headings=tuple(sorted(self.headings)), columns=self.columns, dice=self.dice
        )

    def cells(self, line: TableLine) -> list[str]:
        last = self.width - 1
        rest = self.glue.join(line.cells[last:]).rstrip(f"{self.glue} ") if len(line.cells) > self.width else None
        cells = line.cells if rest is None else [*line.cells[:last], rest]
        return [cell.strip() for cell in cells] + [""] * (self.width - len(cells))

    def by_role(self, line: TableLine) -> dict[str, str]:
        if self.columns[-1] != "text" and any(cell.strip() for cell in line.cells[self.width :]):
            raise RuleError("it has more cells than there are columns; put quotes around its text")
        pairs = list(zip(self.columns, self.cells(line), strict=True))
        glue = f"{self.glue} " if not self.headed else " "
        text = glue.join(cell for role, cell in pairs if role == "text" and cell)
        return {role: cell for role, cell in pairs if role != "unused"} | {"text": text}


def preview(text: str, layout: TableLayout, effects: Collection[str]) -> TablePreview:
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    try:
        grid = _Grid(re.sub(r"\Asep=.(?=\n)", "", text), layout, effects)
    except RuleError as error:
        return TablePreview(layout, problems=(str(error),))
    lines = tuple(TableLine(line.number, [cell[:_LONGEST_SHOWN] for cell in grid.cells(line)]) for line in grid.lines)
    shown = TablePreview(grid.layout, lines)
    try:
        return _with_table(shown, grid, effects)
    except (RuleError, Mistake) as error:
        return replace(shown, problems=(str(error),))


def _with_table(shown: TablePreview, grid: _Grid, effects: Collection[str]) -> TablePreview:
    if not grid.rows:
        raise RuleError("there are no table rows")
    _check_columns(grid.columns)
    placed: list[Placed] = []
    problems: list[str] = []
    for line in grid.rows:
        try:
            cells = grid.by_role(line)
            low, high = _faces(cells, placed[-1].high + 1 if placed else 1)
            placed.append(Placed(f"line {line.number}", low, high, _row(cells, effects)))
        except (RuleError, Mistake) as error:
            problems.append(f"line {line.number}: {error}")
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        return replace(shown, problems=tuple(problems))

    dice = (grid.dice or "").strip()
    ways = faces.ways_to_roll(dice) if dice else None
    placed = sorted(placed if ways and 0 in ways else _with_zero_on_top(placed), key=lambda each: each[1:3])
    if (last := max(placed, key=lambda each: each.high)).high > MOST_FACES:
        raise RuleError(f"{last.where}: it ends on {last.high:,}, and the largest die has {MOST_FACES:,} faces")
    ways = ways or dict.fromkeys(range(1, last.high + 1), 1)
    spans = [each[:3] for each in placed]
    strict, lenient = (coverage_problems(spans, min(ways), max(ways), dice or "a die", gaps=g) for g in (False, True))
    shown = replace(shown, remedy="roll_again" if strict != lenient else None)
    if problems := lenient if grid.layout.roll_again else strict:
        return replace(shown, problems=tuple(problems[:_MOST_PROBLEMS]))
    table = faces.on_one_die(placed, ways, dice)
    return replace(shown, table=msgspec.to_builtins(table), notes=tuple(faces.notes_on(table, placed, ways, dice)))


def _check_columns(columns: Sequence[Role]) -> None:
    for role in columns:
        if role not in ("unused", "text") and columns.count(role) > 1:
            raise RuleError(f"two columns hold {role.replace('_', ' ')}; leave one out")
    if not {"text", "name"} & set(columns):
        raise RuleError("no column holds the text")
    if "high" in columns and "low" not in columns:
        raise RuleError("a column holds the highest face, but none the lowest")


def _faces(cells: dict[str, str], next_face: int) -> tuple[int, int]:
    if "range" in cells:
        return _range(cells["range"])
    if "low" in cells:
        return _range(cells["low"])[0], _range(cells.get("high") or cells["low"])[1]
    weight = re.fullmatch(r"0*([1-9]\d{0,4})(?:[.,]0{1,2})?", cells.get("weight") or "1")
    if not weight:
        raise RuleError(f'the weight must be a whole number from 1 up, not "{cells["weight"]}"')
    return next_face, next_face + int(weight[1]) - 1


def _range(cell: str) -> tuple[int, int]:
    if faces.looks_like_date(cell):
        raise RuleError(
            f'"{cell}" looks like a range that the spreadsheet turned into a date; '
            "format the column as text and type it again, or use two columns named low and high"
        )
    if ends := faces.faces_in(cell):
        return ends
    found = f'"{cell[:40]}" is not a range' if cell else "the range is missing"
    raise RuleError(f"{found}; write one such as 5, 1-4 or 97-00, or mark the line as a heading")


def _with_zero_on_top(placed: list[Placed]) -> list[Placed]:
    """A d10 shows 0 for 10, and a spreadsheet saves a d100's 00 as 0."""
    top = 10 ** len(str(max(max(each.low, each.high) for each in placed)))
    return [each._replace(low=each.low or top, high=top) if each.high == 0 else each for each in placed]


def _row(cells: dict[str, str], effects: Collection[str]) -> TableRow:
    name, text = cells.pop("name", ""), cells.pop("text")
    if not text or len(name) > LONGEST_NAME:
        name, text = "", f"{name} {text}".strip()
    if not text:
        raise RuleError("the row has no text")
    keys = {role: cell for role, cell in cells.items() if role not in _FACE_ROLES and cell.casefold() not in _NOTHING}
    row: TableRow = values.read({"low": 1, "high": 1, "name": name, "text": text, **keys}, TableRow, _row_type())
    values.check_effect(row, effects)
    return row


@cache
def _row_type() -> inspect.Type:
    return inspect.type_info(TableRow)
