"""Faces as people write them, and their odds on one die."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from leywarden_rules.dice import add_die
from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.tables import MOST_FACES, RandomTable, TableRow

FACES = r"(10000|\d{1,4})(?:[.,]0{1,2})?(?:\s*(?:[-\u2010-\u2015\u2212]+|\.\.|to)\s*(10000|\d{1,4}))?"
_RANGE = re.compile(rf"(?:'|=\")?{FACES}[.:)\"]?", re.IGNORECASE)
_MONTH = r"(?:jan|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[yi]|ju[nli]|a[ou][gû]|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)[^\W\d]*\.?"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-./ ]+\d\d?(?:[-,/ ]+\d{{2,4}})?"
    r"|\d{1,4}[-./]\d\d?[-./]\d{1,4}(?:[ T][\d:]+(?: [ap]m)?)?|\d\d?/\d\d?|\d\d\.\d\d\.|[2-5]\d{4}",
    re.IGNORECASE,
)
_ZEROS = {"00": 100, "000": 1000, "0000": 10_000}
_MOST_TOTALS = 2 * MOST_FACES
_MOST_DICE = 20


class Placed(NamedTuple):
    """A row with the totals that were written for it, and where, for messages."""

    where: str
    low: int
    high: int
    row: TableRow


def faces_in(cell: str) -> tuple[int, int] | None:
    """A range's two ends, with 00 as 100."""
    if match := _RANGE.fullmatch(cell):
        low, high = match[1], match[2] or match[1]
        return _ZEROS.get(low, int(low)), _ZEROS.get(high, int(high))
    return None


def looks_like_date(cell: str) -> bool:
    """Five digits are a date too: the day count that a spreadsheet keeps for it."""
    return _DATE.fullmatch(cell) is not None


def meant_as_faces(cell: str) -> bool:
    return faces_in(cell) is not None or looks_like_date(cell)


def ways_to_roll(formula: str) -> dict[int, int]:
    """For each total, from the lowest on, the number of ways to roll it."""
    source = re.sub(r"\[[^\[\]]*\]|\s", "", formula.casefold()).replace("d%", "d100")
    term = r"(?:(?:[1-9]\d?)?d[1-9]\d{0,4}|\d{1,4})"
    if not re.fullmatch(rf"{term}(?:[+-]{term}){{0,9}}", source):
        raise RuleError(f'the odds of "{formula}" cannot be kept; use plain dice such as 1d100 or 2d6')
    ways, lowest, dice = [1], 0, 0
    for sign, number, size in re.findall(r"([+-]?)(\d*)(?:d(\d+))?", source)[:-1]:
        if not size:
            lowest += int(sign + number)
        for _ in range(int(number or 1) if size else 0):
            if (dice := dice + 1) > _MOST_DICE or len(ways) + int(size) > _MOST_TOTALS:
                raise _too_many_ways(formula)
            ways, lowest = add_die(ways, int(size)), lowest + (-int(size) if sign == "-" else 1)
    return dict(enumerate(ways, lowest))


def on_one_die(placed: Sequence[Placed], ways: dict[int, int], formula: str) -> RandomTable:
    """The rows come in order, do not overlap and can be rolled. Totals that they leave out are rolled again.

    Rows for one die keep their faces. Each total of several dice gets as many faces as it has ways to come up.
    """
    if len(placed) > MOST_FACES:
        raise RuleError(f"the table has more than {MOST_FACES:,} rows")
    sizes = [sum(ways[total] for total in range(each.low, each.high + 1)) for each in placed]
    if min(ways) == 1 and max(ways.values()) == 1 and placed[-1].high <= MOST_FACES:
        rows = [replace(each.row, low=each.low, high=each.high) for each in placed]
        return RandomTable(tuple(rows), roll_again=sum(sizes) < placed[-1].high)
    common = math.gcd(*sizes) if sum(sizes) > MOST_FACES else 1
    if sum(sizes) // common > MOST_FACES:
        raise _too_many_ways(formula)
    rows, reached = [], 0
    for each, size in zip(placed, sizes, strict=True):
        rows.append(replace(each.row, low=reached + 1, high=reached + size // common))
        reached = rows[-1].high
    return RandomTable(tuple(rows))


def notes_on(table: RandomTable, placed: Sequence[Placed], ways: dict[int, int], formula: str) -> list[str]:
    """Where the table's die or faces differ from what was written."""
    blank = len(ways) - sum(each.high - each.low + 1 for each in placed)
    notes = []
    if blank:
        results = "1 result" if blank == 1 else f"{blank:,} results"
        notes.append(f"No row covers {results} of {formula or 'the die'}.")
    if table.roll_again:
        notes.append("A face with no row is rolled again.")
    elif blank or max(ways.values()) > 1 or min(ways) != 1:
        notes.append(f"It is rolled on a d{table.die}, which gives each row the same chance as before.")
    return notes


def _too_many_ways(formula: str) -> RuleError:
    return RuleError(
        f'the odds of "{formula}" cannot be kept: its dice fall in more than {MOST_FACES:,} ways; '
        "use fewer or smaller dice"
    )
