"""Finding a random table in CSV text: its delimiter, its header and what each column holds."""

import csv
import difflib
import io
import re
from typing import NamedTuple

from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.tables import MOST_FACES
from leywarden_rules.text import slug

_MOST_COLUMNS = 100
_MOST_RECORDS = 2 * MOST_FACES  # titles and repeated headers are records too
_AUTOMATION = (
    *("damage", "damage_type", "healing", "temp_hp", "nearby_healing", "nearby_feet"),
    *("points", "exhaustion", "condition", "disadvantage", "rounds", "until"),
)
_HEADINGS = {
    **{field.replace("_", "-"): field for field in (*_AUTOMATION, "effect", "weight")},
    **dict.fromkeys(("range", "roll", "die", "dice", "die-roll", "dice-roll", "number", "no"), "range"),
    **dict.fromkeys(("low", "min", "from"), "low"),
    **dict.fromkeys(("high", "max", "to"), "high"),
    **dict.fromkeys(("name", "title"), "name"),
    **dict.fromkeys(("text", "description"), "text"),
    **dict.fromkeys(("result", "outcome", "surge", "event"), ""),  # a heading, but only the cells say of what
}
_DICE_HEADING = re.compile(r"(?:roll\W*)?\(?(\d{0,2}d(?:\d{1,5}|%)(?:\s*[+-]\s*\d*d?\d+)*)\)?(?:\s*(?:roll|result))?")
_FACES = r"(10000|\d{1,4})(?:[.,]0{1,2})?(?:\s*(?:[-\u2010-\u2015\u2212]+|\.\.|to)\s*(10000|\d{1,4}))?"
_RANGE = re.compile(rf"(?:'|=\")?{_FACES}[.:)\"]?", re.IGNORECASE)
_TYPED_ROW = re.compile(rf"(?P<range>{_FACES})[.:)]?\s+(?:[-\u2013\u2014]\s+)?(?P<text>\S.*)", re.DOTALL)
_MONTH = r"(?:jan|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[yi]|ju[nli]|a[ou][gû]|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)[^\W\d]*\.?"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-./ ]+\d\d?(?:[-,/ ]+\d{{2,4}})?"
    r"|\d{1,4}[-./]\d\d?[-./]\d{1,4}(?:[ T][\d:]+(?: [ap]m)?)?|\d\d?/\d\d?|\d\d\.\d\d\.|[2-5]\d{4}",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    rows: list[tuple[int, dict[str, str]]]  # each row's line, and its cells by what they hold
    formula: str  # the dice that the header names, if any


class _Record(NamedTuple):
    line: int
    cells: list[str]  # as written, up to the last that holds anything

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


def faces_in(cell: str) -> tuple[int, int] | None:
    """A range's two ends, with 00 as 100."""
    match = _RANGE.fullmatch(cell)
    if not match:
        return None
    low, high = (
        {"00": 100, "000": 1000, "0000": 10_000}.get(end, int(end)) for end in (match[1], match[2] or match[1])
    )
    return low, high


def looks_like_date(cell: str) -> bool:
    """Five digits are a date too: the day count that a spreadsheet keeps for it."""
    return _DATE.fullmatch(cell) is not None


def _is_faces(cell: str) -> bool:
    return faces_in(cell) is not None or looks_like_date(cell)


def read_layout(text: str) -> Layout:
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text.lstrip("\ufeff").replace("\xa0", " "))
    if "\0" in text:
        raise RuleError('this is not plain text; save the table as "CSV UTF-8"')
    delimiter = _delimiter(text)
    header, records = _split(_records(text, delimiter, strict=True))
    if not records:
        raise RuleError("the file has no table rows")
    if len(header.filled) < 2 and (typed := _typed_rows(records, delimiter)):
        return Layout(typed, _formula(header))
    columns = _columns(header, records)
    rows = [(record.line, _cells(record, columns, header, delimiter)) for record in records]
    return Layout(rows, _formula(header))


def _records(text: str, delimiter: str, *, strict: bool = False) -> list[_Record]:
    """Those that hold anything."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)
    records, line = [], 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                records.append(_Record(line, cells))
            if len(records) > _MOST_RECORDS:
                raise RuleError(f"the table has more than {MOST_FACES} rows")
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "the row is too long" if "limit" in str(error) else "a cell that opens with a quote must end with one"
        raise RuleError(f"line {line}: {cause}") from error
    return records


def _delimiter(text: str) -> str:
    """Prose is full of commas and semicolons, so go by which one sets headings and ranges apart."""

    def fit(delimiter: str) -> tuple[int, bool]:
        records = _records(text, delimiter)
        split = [record for record in records if len(record.cells) > 1]
        marks = sum(
            _is_faces(cell) or _heading(cell) is not None for record in split for cell in record.filled[:_MOST_COLUMNS]
        )
        return marks, all(delimiter in line for line in text.splitlines() if line.strip())

    return max(",\t;", key=lambda delimiter: (*fit(delimiter), delimiter == "\t" and "\t" in text))


def _heading(cell: str) -> str | None:
    return "range" if cell == "#" or _DICE_HEADING.fullmatch(cell.casefold()) else _HEADINGS.get(slug(cell))


def _formula(header: _Record) -> str:
    return next((dice[1] for cell in header.filled if (dice := _DICE_HEADING.fullmatch(cell.casefold()))), "")


def _split(records: list[_Record]) -> tuple[_Record, list[_Record]]:
    """The header, which may be empty, and the rows below it. What stands above the header is a title."""
    first_ranged = next((n for n, record in enumerate(records) if any(map(_is_faces, record.filled))), len(records))

    def headings(position: int) -> int:
        cells = records[position].filled
        known = sum(_heading(cell) is not None for cell in cells)
        # Without ranges, a row such as "Healing, You feel better" must not pass for a header.
        return known if position == first_ranged - 1 or 2 * known > len(cells) or position == 0 else 0

    best = max(range(min(first_ranged, 10)), key=lambda position: (headings(position), position), default=0)
    if first_ranged and headings(best):
        header, rows = records[best], records[best + 1 :]
        repeated = header.filled  # a long table may repeat its header
        return header, [row for row in rows if row.filled != repeated]
    if first_ranged < len(records):
        above = records[first_ranged - 1] if first_ranged else None
        return above if above and len(above.filled) > 1 else _Record(0, []), records[first_ranged:]
    if len(records) > 2 and len(records[0].filled) == 1 and _stands_apart(records):
        return _Record(0, []), records[1:]
    return _Record(0, []), records


def _stands_apart(records: list[_Record]) -> bool:
    """The first line is a title if the rest are wider or numbered, or if only it has a blank line below."""
    first, *rest = records
    if all(len(record.filled) > 1 for record in rest):
        return True
    if not _TYPED_ROW.match(first.filled[0]) and all(_TYPED_ROW.match(record.filled[0]) for record in rest):
        return True
    return rest[0].line - first.line > 1 + first.filled[0].count("\n") and rest[1].line - rest[0].line == 1


def _typed_rows(records: list[_Record], delimiter: str) -> list[tuple[int, dict[str, str]]]:
    """Lines such as "1-4 A goose appears", if they are all like that."""
    rows = []
    for record in records:
        match = _TYPED_ROW.fullmatch(_rejoined(record.cells, delimiter))
        if not match or _is_faces(record.filled[0]):
            return []
        rows.append((record.line, {"range": match["range"], "text": match["text"]}))
    return rows


def _columns(header: _Record, records: list[_Record]) -> dict[str, int]:
    """What each column holds, by its heading or else by its cells."""
    columns: dict[str, int] = {}
    unnamed = []
    if len(header.cells) > _MOST_COLUMNS:
        raise RuleError(f"line {header.line}: it has more than {_MOST_COLUMNS} columns")
    headless = len(header.filled) < 2
    # Cells past the limit can only be text that fell apart at its commas, which `_cells` puts together again.
    for column in range(min(_MOST_COLUMNS, max(len(record.cells) for record in (header, *records)))):
        heading = header.cell(column)
        if holds := _heading(heading):
            if holds in columns:
                raise RuleError(f'line {header.line}: "{heading}" is a second column of {holds}; keep only one')
            columns[holds] = column
        elif close := difflib.get_close_matches(slug(heading), _AUTOMATION, 1, 0.8):
            raise RuleError(f'line {header.line}: there is no column "{heading}"; did you mean "{close[0]}"?')
        elif any(record.cell(column) for record in records) and (heading or headless or not columns):
            unnamed.append(column)

    def holds_faces(column: int) -> bool:
        return 2 * sum(_is_faces(record.cell(column)) for record in records) >= len(records)

    if "low" in columns:
        columns.pop("range", None)
    elif "range" not in columns and (numeric := [column for column in unnamed if holds_faces(column)]):
        columns |= {"low": numeric[0], "high": numeric[1]} if len(numeric) > 1 else {"range": numeric[0]}
    elif "high" in columns and "range" in columns:
        columns["low"] = columns.pop("range")
    if "high" in columns and "low" not in columns:
        raise RuleError(f"line {header.line}: there is a high column but no low one")
    prose = [column for column in unnamed if column not in columns.values() and not holds_faces(column)]
    return _with_prose(columns, prose, records, header)


def _with_prose(columns: dict[str, int], prose: list[int], records: list[_Record], header: _Record) -> dict[str, int]:
    """Most tables head their text "Effect", which is also the name of an automation column."""
    if "effect" in columns and not ("text" in columns and _holds_ids(columns["effect"], records)):
        columns[next(free for free in ("text", "name", "more") if free not in columns)] = columns.pop("effect")
    if "text" in columns:
        return columns
    if not prose:
        if "name" not in columns:
            raise RuleError(f"line {records[0].line}: the table has no column of text; head one with the word text")
        return columns
    # With no header, two columns are a name and a text, unless they read as one sentence split at a comma.
    if not header.filled and len(prose) > 1 and all(_is_name(record, *prose[:2]) for record in records):
        return columns | {"name": prose[0], "text": prose[1]}
    return columns | {"text": prose[0]}


def _holds_ids(column: int, records: list[_Record]) -> bool:
    return all(re.fullmatch(r"[a-z0-9_-]*", record.cell(column)) for record in records)


def _is_name(record: _Record, name: int, text: int) -> bool:
    return bool(record.cell(text)) and not record.cell(text)[0].islower() and len(record.cell(name).split()) <= 6


def _cells(record: _Record, columns: dict[str, int], header: _Record, delimiter: str) -> dict[str, str]:
    cells = {holds: record.cell(column) for holds, column in columns.items()}
    last = max(len(header.cells) - 1, *columns.values())
    if len(record.cells) > last + 1:
        if columns.get("text") != last:
            raise RuleError(f"line {record.line}: it has more cells than the header; put quotes around its text")
        cells["text"] = _rejoined(record.cells[last:], delimiter)
    return cells


def _rejoined(cells: list[str], delimiter: str) -> str:
    """Text that was typed without quotes, and so fell apart at its commas."""
    glue = " " if delimiter == "\t" else f"{delimiter} "
    return glue.join(cell.strip() for cell in cells if cell.strip())
