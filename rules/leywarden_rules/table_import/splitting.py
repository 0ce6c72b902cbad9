"""Cuts text into lines and cells at a given separator."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.tables import MOST_FACES
from leywarden_rules.table_import.faces import FACES
from leywarden_rules.table_preview import Separator, TableLine

DELIMITERS: dict[Separator, str] = {"tab": "\t", "comma": ",", "semicolon": ";", "none": "\x1f"}
_MOST_LINES = 2 * MOST_FACES  # headings are lines too
_BULLET = re.compile(r"^\s*[-*\u2022]\s+")
_NUMBERED = re.compile(rf"\**(?P<faces>{FACES})[.:)]?\**[.:)]?(?:\s+(?:[-\u2013\u2014]\s+)?(?P<text>.*))?")


def split(text: str, separator: Separator, most: int = _MOST_LINES + 1) -> list[TableLine]:
    """The lines that hold anything. Cells keep their spaces, so that text cut at its commas can be joined again."""
    if separator in DELIMITERS:
        lines = _delimited(text, separator, most)
    else:
        lines = list(islice(_barred(text) if separator == "bar" else _numbered(text), most))
    if len(lines) > _MOST_LINES:
        raise RuleError(f"the table has more than {MOST_FACES:,} rows")
    return lines


def _delimited(text: str, separator: Separator, most: int) -> list[TableLine]:
    delimiter = DELIMITERS[separator]
    try:
        lines = list(islice(_csv_lines(text, delimiter, quoted=True), most))
    except RuleError:
        if separator in ("comma", "semicolon"):
            raise
        # A spreadsheet quotes a whole cell, but on a web page or in notes a quote is part of the text.
        lines = list(islice(_csv_lines(text, delimiter, quoted=False), most))
    if separator == "none":
        return [TableLine(line.number, [_BULLET.sub("", line.cells[0])]) for line in lines]
    return lines


def _csv_lines(text: str, delimiter: str, *, quoted: bool) -> Iterator[TableLine]:
    spaced = f'{delimiter} "' in text
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=spaced, quoting=quoting, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield TableLine(number, [f" {cell}" for cell in cells] if spaced else cells)
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "the row is too long" if "limit" in str(error) else "a cell that opens with a quote must end with one"
        raise RuleError(f"line {number}: {cause}") from error


def _barred(text: str) -> Iterator[TableLine]:
    """A Markdown table, without the rule under its headings or the marks of bold text."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip("|-: \t"):
            cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            cells = [re.sub(r"<br ?/?>", "\n", cell).replace("\\|", "|").replace("**", "") for cell in cells]
            yield TableLine(number, cells)


def _numbered(text: str) -> Iterator[TableLine]:
    """Lines such as "1-4 A goose appears". A row's text may go on in the lines below, up to a blank one."""
    first, faces, words = 0, "", list[str]()
    for number, written in enumerate([*text.split("\n"), "", "1"], 1):
        line = _BULLET.sub("", written).strip()
        match = _NUMBERED.fullmatch(line)
        if faces and (match or (words and not line)):
            yield TableLine(first, [faces, " ".join(words)])
            faces = ""
        if match:
            first, faces, words = number, match["faces"], [match["text"]] if match["text"] else []
        elif faces and line:
            words.append(line)
        elif line:
            yield TableLine(number, [line])
