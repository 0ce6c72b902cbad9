"""Reads Foundry's RollTables, of any version, so that each row comes up as often as it does there."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.tables import LONGEST_NAME, LONGEST_TEXT, RandomTable, TableRow
from leywarden_rules.table_import import faces
from leywarden_rules.table_import.faces import Placed
from leywarden_rules.table_import.markup import NAMELESS_LINK, plain
from leywarden_rules.table_preview import TableLayout, TablePreview

JSON_START = re.compile(r'^[ \t]*(\[\s*)?\{\s*"', re.MULTILINE)
_DEEPEST = 5  # tables within tables, as in Foundry
_MOST_CHARACTERS = 8 << 20  # of all rows; an inner table counts once for each row that leads to it
_ROW_CHARACTERS = 40
_LINKS_NOTE = f"{NAMELESS_LINK} stands for a link whose name only Foundry knows. The console in Foundry fills it in."
_NOT_A_ROLL_TABLE = "this is not a RollTable with results; in Foundry, right-click one and choose Export Data"


class _Result(Struct, rename="camel"):
    range: list[float | None] | None = None
    weight: float | None = None
    name: str | None = None
    description: str | None = None
    document_uuid: str | None = None
    # Before Foundry 13
    type: int | str | None = None
    text: str | None = None
    document_collection: str | None = None
    document_id: str | None = None
    # Before Foundry 10
    collection: str | None = None
    result_id: str | None = None

    @property
    def target(self) -> str:
        """The id of the document that it links to."""
        if self.type in (0, "0", "text"):
            return ""
        return (self.document_uuid or "").rpartition(".")[2] or self.document_id or self.result_id or ""

    @property
    def leads_to_table(self) -> bool:
        """An older link into a compendium does not say what it links to, so that goes by the compendium's name."""
        if self.document_uuid:
            return bool(self.target) and self.document_uuid.split(".")[-2:-1] == ["RollTable"]
        return bool(self.target) and "table" in (self.document_collection or self.collection or "").casefold()

    @property
    def title(self) -> str:
        return plain(self.name or self.text or "")


class _RollTable(Struct):
    results: list[_Result] = []
    name: str | None = None
    formula: str | int | None = None
    id: str | None = field(default=None, name="_id")
    stats: dict[str, Any] | None = field(default=None, name="_stats")


class _Turn(NamedTuple):
    """A table that is to be rolled on, and those that led to it."""

    table: _RollTable
    within: tuple[_RollTable, ...] = ()


class _NeedsTables(RuleError):
    """Taking only the names of inner tables would get past it."""


def preview(texts: Sequence[str], layout: TableLayout) -> TablePreview:
    shown = TablePreview(layout, remedy="names_only" if layout.names_only else None)
    try:
        reader = _Reader([table for text in texts for table in _decoded(text)], names_only=layout.names_only)
        table = reader.read([_Turn(reader.outermost())])
    except _NeedsTables as error:
        return replace(shown, problems=(str(error),), remedy="names_only")
    except RuleError as error:
        return replace(shown, problems=(str(error),))
    return replace(shown, table=msgspec.to_builtins(table), notes=tuple(reader.notes))


def _decoded(text: str) -> list[_RollTable]:
    """Pasted from a forum or a chat, it may have a remark above it and a fence around it."""
    if start := JSON_START.search(text):
        text = text[start.start() :].rstrip().removesuffix("```")
    try:
        read = msgspec.json.Decoder(_RollTable | list[_RollTable], strict=False).decode(text)
    except (msgspec.ValidationError, RecursionError) as error:
        raise RuleError(_NOT_A_ROLL_TABLE) from error
    except msgspec.DecodeError as error:
        raise RuleError(f"the file is damaged or cut short, so export it from Foundry again ({error})") from error
    tables = read if isinstance(read, list) else [read]
    if not tables or not all(table.results for table in tables):
        raise RuleError(_NOT_A_ROLL_TABLE)
    return tables


class _Reader:
    def __init__(self, tables: list[_RollTable], *, names_only: bool) -> None:
        self.notes: list[str] = []
        self._tables, self._names_only = tables, names_only
        self._by_id = {key: table for table in tables for key in _ids(table)}
        self._by_name = {table.name: table for table in tables}
        self._characters = 0

    def outermost(self) -> _RollTable:
        inner = {id(found) for t in self._tables for result in t.results if (found := self._linked(result)) is not t}
        outer = [table for table in self._tables if id(table) not in inner] or self._tables[:1]
        if len(outer) > 1:
            raise RuleError(f"choose one table and those that it leads to; nothing leads to {_listed(outer)}")
        return outer[0]

    def read(self, turns: list[_Turn], depth: int = 0) -> RandomTable:
        """The first turn's table. One face may lead to several tables, and then each row of one leads to the next."""
        (table, within), *later = turns
        if depth > _DEEPEST or any(table is outer for outer in within):
            raise _NeedsTables(f"the tables lead to one another in a circle, or more than {_DEEPEST} deep")
        self._check_links(table)
        formula, spans = _spans(table)
        ways = faces.ways_to_roll(formula)
        placed, rolled = [], set[int]()
        for low, high, numbers in _stretches(spans, min(ways), max(ways)):
            rolled.update(numbers)
            where = f"result {numbers[0] + 1}" + (f' of "{table.name}"' if within else "")
            results = [table.results[n] for n in numbers]
            linked = [] if self._names_only else [found for result in results if (found := self._linked(result))]
            if len(results) == len(linked) == 1 and linked[0] is table:
                continue  # leading back to its own table is rolling again
            row, next_turns = self._row(results, where), [_Turn(each, (*within, table)) for each in linked] + later
            placed.append(
                Placed(where, low, high, replace(row, table=self.read(next_turns, depth + 1) if next_turns else None))
            )
        if not placed:
            raise RuleError(f"{formula} cannot roll any result of {_listed([table])}")
        read = faces.on_one_die(placed, ways, formula)
        if not within:
            self.notes += faces.notes_on(read, placed, ways, formula)
        if never := [str(n + 1) for n in range(len(spans)) if n not in rolled]:
            note = f"{formula} cannot roll these results of {_listed([table])}, so they are left out: "
            note += ", ".join(never[:10]) + ("\u2026" if never[10:] else ".")
            self.notes += [note] * (note not in self.notes)
        return read

    def _linked(self, result: _Result) -> _RollTable | None:
        """An export has lost its id, so a table is also found by its name."""
        if not result.target:
            return None
        return self._by_id.get(result.target) or (self._by_name.get(result.title) if result.leads_to_table else None)

    def _check_links(self, table: _RollTable) -> None:
        missing = {f'"{each.title}"': None for each in table.results if each.leads_to_table and not self._linked(each)}
        if missing and not self._names_only:
            raise _NeedsTables(
                f"its rows lead to other tables: {', '.join(list(missing)[:10])}. "
                "Export those from Foundry too, and choose all the files at once"
            )

    def _row(self, results: list[_Result], where: str) -> TableRow:
        """Foundry draws every result that has the face."""
        words = [_words(result) for result in results]
        name, text = words[0] if len(words) == 1 else ("", "\n".join(": ".join(filter(None, w)) for w in words))
        if NAMELESS_LINK in text and _LINKS_NOTE not in self.notes:
            self.notes.append(_LINKS_NOTE)
        if len(text) > LONGEST_TEXT:
            raise RuleError(f"{where}: its text has {len(text):,} characters, and may have {LONGEST_TEXT:,}")
        self._characters += _ROW_CHARACTERS * len(results) + len(text)
        if self._characters > _MOST_CHARACTERS:
            raise RuleError(f"with all its rows the table is larger than {_MOST_CHARACTERS >> 20} MB")
        return TableRow(1, 1, text or "(no text)", name)


def _ids(table: _RollTable) -> Iterator[str]:
    stats = table.stats or {}
    exported = stats.get("exportSource")
    for uuid in (table.id, stats.get("compendiumSource"), isinstance(exported, dict) and exported.get("uuid")):
        if isinstance(uuid, str) and uuid:
            yield uuid.rpartition(".")[2]


def _listed(tables: list[_RollTable]) -> str:
    return ", ".join(f'"{table.name}"' if table.name else "the table" for table in tables[:10])


def _words(result: _Result) -> tuple[str, str]:
    name, text = plain(result.name or ""), plain(result.description or result.text or "")
    if not text or name == text:
        return "", name
    return (name, text) if len(name) <= LONGEST_NAME else ("", f"{name} {text}")


def _spans(table: _RollTable) -> tuple[str, list[tuple[int, int]]]:
    """Its formula and each result's totals. Without a formula, Foundry shares a die out by the weights."""
    formula = str(table.formula or "").strip()
    weights = [int(result.weight) for result in table.results if result.weight and 0 < result.weight < 1e6]
    if not formula and len(weights) == len(table.results):
        ends = [0, *accumulate(weights)]
        return f"1d{ends[-1]}", [(before + 1, high) for before, high in pairwise(ends)]
    spans = []
    for number, result in enumerate(table.results, 1):
        ends = [int(end) for end in result.range or () if end is not None and end % 1 == 0]
        if len(ends) != 2:
            raise RuleError(f"result {number}: it has no range of two whole numbers; normalise the table in Foundry")
        spans.append((ends[0], ends[1]))
    return formula or f"1d{max(high for _, high in spans)}", spans


def _stretches(spans: list[tuple[int, int]], least: int, most: int) -> Iterator[tuple[int, int, list[int]]]:
    """Each run of totals that can be rolled and has the same results, with their indexes."""
    toggled = defaultdict(list)
    for index, (low, high) in enumerate(spans):
        if max(low, least) <= min(high, most):
            toggled[max(low, least)].append(index)
            toggled[min(high, most) + 1].append(index)
    current: set[int] = set()
    for low, after in pairwise(sorted(toggled)):
        current.symmetric_difference_update(toggled[low])
        if current:
            yield low, after - 1, sorted(current)
