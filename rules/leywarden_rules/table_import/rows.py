"""Reading a random table from CSV text or from a Foundry RollTable."""

import difflib
import html
import re
from collections import Counter
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from leywarden_rules.dice import add_die
from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.harm import DamageType
from leywarden_rules.mechanics.tables import MOST_FACES, Condition, Hindered, RandomTable, TableRow, coverage_problems
from leywarden_rules.table_import.layout import faces_in, looks_like_date, read_layout
from leywarden_rules.text import slug

_MOST_PROBLEMS = 10
_LONGEST_NAME = 100


class _Placed(NamedTuple):
    """A row's faces as they were written, and where, for messages."""

    where: str
    low: int
    high: int
    row: TableRow


def from_csv(text: str) -> RandomTable:
    layout = read_layout(text)
    placed: list[_Placed] = []
    for line, cells in layout.rows:
        where = f"line {line}"
        if "range" in cells:
            low, high = _range(cells["range"], where)
        elif "low" in cells:
            low, high = _range(cells["low"], where)[0], _range(cells.get("high") or cells["low"], where)[1]
        else:
            low = placed[-1].high + 1 if placed else 1
            high = low + _whole(cells.get("weight") or "1", "weight", where) - 1
        placed.append(_Placed(where, low, high, _row(cells, where)))
    numbered = not layout.rows[0][1].keys() & {"range", "low"}
    return _table(_with_zero_on_top(placed), "" if numbered else layout.formula)


def from_roll_table(data: dict[str, Any]) -> RandomTable:
    results = data.get("results") if isinstance(data, dict) else None
    if not isinstance(results, list) or not results:
        raise RuleError("this is not a RollTable with results; in Foundry, right-click one and choose Export Data")
    placed = []
    for number, result in enumerate(results, 1):
        where = f"result {number}"
        faces = result.get("range") if isinstance(result, dict) else None
        if not (isinstance(faces, list) and len(faces) == 2 and all(type(face) is int for face in faces)):
            raise RuleError(f"{where}: it has no range of two whole numbers; normalise the table's results in Foundry")
        name, text = _plain(result.get("name")), _plain(result.get("description") or result.get("text"))
        cells = {"name": "" if name == text else name, "text": text}
        placed.append(_Placed(where, faces[0], faces[1], _row(cells, where)))
    return _table(placed, str(data.get("formula") or "").strip())


# Cells

_NOTHING = ("", "-", "\u2013", "\u2014", "none", "n/a")
_CHOICES = {
    "condition": get_args(Condition)[1:],
    "until": ("short-rest", "long-rest", "ended"),
    "damage_type": get_args(DamageType)[1:],
    "disadvantage": get_args(Hindered)[1:],
}


def _range(cell: str, where: str) -> tuple[int, int]:
    if looks_like_date(cell):
        raise RuleError(
            f'{where}: "{cell}" looks like a range that the spreadsheet turned into a date; '
            "format the column as text and type it again, or use two columns named low and high"
        )
    if faces := faces_in(cell):
        return faces
    found = f'"{cell}" is not a range' if cell else "the range is missing"
    raise RuleError(f"{where}: {found}; write one such as 5, 1-4 or 97-00")


def _with_zero_on_top(placed: list[_Placed]) -> list[_Placed]:
    """A d10 shows 0 for 10, and a spreadsheet saves a d100's 00 as 0."""
    top = 10 if all(max(each.low, each.high) < 10 for each in placed) else 100
    return [each._replace(low=each.low or top, high=top) if each.high == 0 else each for each in placed]


def _row(cells: dict[str, str], where: str) -> TableRow:
    name, text = cells.get("name", ""), f"{cells.get('text', '')} {cells.get('more', '')}".strip()
    if not text or len(name) > _LONGEST_NAME:
        name, text = "", f"{name} {text}".strip()
    if not text:
        raise RuleError(f"{where}: the row has no text")
    values: dict[str, object] = {"low": 1, "high": 1, "name": name, "text": text}
    for column, cell in cells.items():
        if cell.casefold() in _NOTHING:
            continue
        if column in ("damage", "healing", "temp_hp", "nearby_healing"):
            values[column] = _amount(cell, column, where)
        elif column in ("points", "exhaustion", "rounds", "nearby_feet"):
            values[column] = _whole(cell, column, where)
        elif column in _CHOICES:
            values[column] = _choice(cell, column, where)
        elif column == "effect":
            values[column] = cell
    try:
        return msgspec.convert(values, TableRow)
    except msgspec.ValidationError as error:
        cause, _, column = str(error).replace("`", "").partition(" - at $.")
        raise RuleError(f"{where}: {column} is too long or out of bounds ({cause.lower()})") from error


def _whole(cell: str, column: str, where: str) -> int:
    if number := re.fullmatch(r"([+-]?\d{1,9})(?:[.,]0{1,2})?", re.sub("[\u2212\u2013]", "-", cell)):
        return int(number[1])
    raise RuleError(f'{where}: {column} must be a whole number, not "{cell}"')


def _amount(cell: str, column: str, where: str) -> str:
    if dice := re.fullmatch(r"([1-9]\d?)?\s*d\s*([1-9]\d{0,2})", cell.casefold()):
        return f"{dice[1] or 1}d{dice[2]}"
    if number := re.fullmatch(r"\+?(\d{1,4})(?:[.,]0{1,2})?", cell):
        return str(int(number[1]) or "")
    raise RuleError(f'{where}: {column} must be a number or plain dice such as 2d6, not "{cell}"')


def _choice(cell: str, column: str, where: str) -> str:
    choices = _CHOICES[column]
    if slug(cell) in choices:
        return slug(cell)
    close = difflib.get_close_matches(slug(cell), choices, 1)
    hint = f'did you mean "{close[0]}"?' if close else f"there are {', '.join(choices)}"
    raise RuleError(f'{where}: "{cell}" is not a choice for {column}; {hint}')


# Foundry's rich text

_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|tr|h[1-6])\b[^<>]*>", re.IGNORECASE)
_LABELLED_LINK = re.compile(r"(?:[@&]\w+\[[^\[\]]*\]|\[\[[^\[\]]*\]\])\{([^{}]*)\}")
_BARE_LINK = re.compile(r"&reference\[(?:\w+=)?([^\[\]=]*?)(?: \w+=[^\[\]]*)?\]|\[\[([^\[\]]*)\]\]", re.IGNORECASE)
_UNLABELLED_LINK = re.compile(r"@\w+\[[^\[\]]*\]")
_LONGEST_MARKUP = 20_000


def _plain(markup: object) -> str:
    """What a GM would read out: no tags, and links and inline rolls as their words."""
    text = _BLOCK_TAG.sub("\n", markup[:_LONGEST_MARKUP]) if isinstance(markup, str) else ""
    text = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", re.sub(r"</t[dh]>", " ", text)).replace("&R", "&amp;R"))
    text = _BARE_LINK.sub(lambda link: link[1] or _inline_roll(link[2] or ""), _LABELLED_LINK.sub(r"\1", text))
    text = _UNLABELLED_LINK.sub("(link)", text)  # only Foundry could look its name up
    return "\n".join(line for line in (" ".join(line.split()) for line in text.splitlines()) if line)


def _inline_roll(source: str) -> str:
    """Turn "/damage 2d6 type=fire" into "2d6 fire", and "/save dex dc=15" into "dex DC 15 save"."""
    command, words = "", source.partition("#")[0].split()
    if words and words[0].startswith("/"):
        command = words.pop(0)[1:]
    kept = [word for word in words if not word.startswith(("average", "format=", "extended"))]
    shown = [re.sub(r"^\w+=", "", re.sub(r"^dc=", "DC ", word)) for word in kept]
    return " ".join([*shown, command] if command in ("save", "check") else shown)


# Faces and odds


def _table(placed: list[_Placed], formula: str) -> RandomTable:
    """Tables are rolled on one die, so each total of several dice gets as many faces as it has ways to come up."""
    if len(placed) > MOST_FACES:
        raise RuleError(f"the table has more than {MOST_FACES} rows")
    placed = sorted(placed, key=lambda each: (each.low, each.high))
    last = max(placed, key=lambda each: each.high)
    if last.high > MOST_FACES:
        raise RuleError(f"{last.where}: {last.high} is past {MOST_FACES}, the largest die that a table can have")
    ways = _ways(formula) if formula else Counter(range(1, max(1, last.high) + 1))
    if problems := coverage_problems([each[:3] for each in placed], min(ways), max(ways), formula or "a die"):
        raise RuleError("; ".join(problems[:_MOST_PROBLEMS]))
    rows, reached = [], 0
    for each in placed:
        faces = sum(ways[total] for total in range(each.low, each.high + 1))
        rows.append(replace(each.row, low=reached + 1, high=reached + faces))
        reached += faces
    return RandomTable(tuple(rows))


def _ways(formula: str) -> Counter[int]:
    """For each total, the number of ways to roll it."""
    source = "".join(formula.casefold().split()).replace("d%", "d100")
    term = r"(?:(?:[1-9]\d?)?d[1-9]\d{0,4}|\d{1,4})"
    if not re.fullmatch(rf"{term}(?:[+-]{term}){{0,9}}", source):
        raise RuleError(f'the odds of the formula "{formula}" cannot be kept; use plain dice such as 1d100 or 2d6')
    ways, lowest = [1], 0
    for sign, number, size in re.findall(r"([+-]?)(\d*)(?:d(\d+))?", source)[:-1]:
        if not size:
            lowest += int(sign + number)
        for _ in range(int(number or 1) if size else 0):
            if sum(ways) * int(size) > MOST_FACES:
                raise RuleError(
                    f'the odds of the formula "{formula}" cannot be kept: its dice fall in more than {MOST_FACES} '
                    "ways; use fewer or smaller dice"
                )
            ways, lowest = add_die(ways, int(size)), lowest + (-int(size) if sign == "-" else 1)
    return Counter(dict(enumerate(ways, lowest)))
