"""Random tables, and the effects that a row can have without any code."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct, field

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.conditions import Condition, Hindered, hindered_rolls
from leywarden_rules.mechanics.harm import DamageType, exhaust, gain_temporary, heal, take_damage
from leywarden_rules.mechanics.steps import Steps
from leywarden_rules.options import listed
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import TRANSFORMED, Entry
from leywarden_rules.text import Words, say, users_words
from leywarden_rules.views import Choice, Field, Tone

AMOUNT_PATTERN = r"^(|\d{1,4}|[1-9]\d?d[1-9]\d{0,2}([+-]\d{1,4})?)\Z"
Amount = Annotated[str, Meta(pattern=AMOUNT_PATTERN, description="A number, or dice such as 2d6 or 2d6+2.")]
MOST_FACES = 10_000
LONGEST_TEXT, LONGEST_NAME = 20_000, 100
_LONGEST_LABEL = 200
_MOST_ROLLS = 10  # of a die whose faces may have no row
_Face = Annotated[int, Meta(ge=1, le=MOST_FACES)]


class TableRow(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    low: _Face
    high: _Face
    text: Annotated[str, Meta(max_length=LONGEST_TEXT, description="What the GM reads out.")]
    name: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""
    damage: Amount = ""
    healing: Amount = ""
    temp_hp: Amount = ""
    points: Annotated[int, Meta(ge=-1000, le=1000, description="Points regained, or lost if negative.")] = 0
    exhaustion: Annotated[int, Meta(ge=-6, le=6)] = 0
    condition: Condition = ""
    rounds: Annotated[int, Meta(ge=0, le=1_000_000, description="How long it lasts; 0 if no set time.")] = 0
    until: Annotated[Literal["", "short-rest", "long-rest", "ended"], Meta(description="What else ends it.")] = ""
    effect: Annotated[str, Meta(max_length=50, description="One of the system's own automated effects.")] = ""
    shape: Annotated[str, Meta(max_length=100, description="The name of a creature that the caster turns into.")] = ""
    damage_type: DamageType = ""
    disadvantage: Annotated[Hindered, Meta(description="The caster has it on these rolls while the row lasts.")] = ""
    nearby_healing: Amount = ""
    nearby_feet: Annotated[int, Meta(ge=1, le=1000, description="How far the healing of others reaches.")] = 15
    table: "RandomTable | None" = None  # it is rolled on next, and its row has the effects
    steps: Steps = ()  # they run after the other keys

    @property
    def bare(self) -> "TableRow":
        """The row without its faces and words."""
        return msgspec.structs.replace(self, low=1, high=1, text="", name="")

    @property
    def at_once(self) -> "TableRow":
        """The row without the keys that `lasting` takes."""
        return msgspec.structs.replace(self, condition="", shape="", disadvantage="", rounds=0, until="")

    @property
    def words(self) -> Words:
        if self.name and self.text:
            return say("{name}: {text}", name=users_words(self.name), text=users_words(self.text))
        return users_words(self.name or self.text)

    @property
    def label(self) -> Words:
        text = self.name or self.text
        return users_words(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


class RandomTable(Struct, frozen=True, dict=True, omit_defaults=True, forbid_unknown_fields=True):
    """Its die is as large as its highest face. Without rows, the GM is asked for the effect."""

    # What a row's `effect` may name, besides those that the setting's default table uses.
    effects: ClassVar[tuple[str, ...]] = ()

    # With a factory, an empty table is still written with its `rows`.
    rows: Annotated[tuple[TableRow, ...], Meta(max_length=MOST_FACES)] = field(default_factory=tuple)
    roll_again: Annotated[bool, Meta(description="A face with no row is rolled again.")] = False

    def __post_init__(self) -> None:
        spans = sorted(((f"row {n}", row.low, row.high) for n, row in enumerate(self.rows, 1)), key=lambda s: s[1:])
        problems = coverage_problems(spans, 1, self.die if spans else 0, "the die", gaps=self.roll_again)
        for n, row in enumerate(self.rows, 1):
            if row.table and not row.table.rows:
                problems.append(f"row {n}: the table that it leads to has no rows")
            elif row.table and row.bare != TableRow(1, 1, "", table=row.table):
                problems.append(f"row {n}: it leads to another table, so its effects belong on that table's rows")
        if problems:
            raise ValueError("; ".join(problems[:10]))

    @cached_property
    def die(self) -> int:
        return max(row.high for row in self.rows)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """By face, the number of its row. The first row is 1."""
        return {face: n for n, row in enumerate(self.rows, 1) for face in range(row.low, row.high + 1)}

    @cached_property
    def faces(self) -> tuple[int, ...]:
        """Those that have a row."""
        return tuple(sorted(self.numbers))

    @cached_property
    def first_alike(self) -> dict[int, int]:
        """By face, the number of the first row that differs from its own only in faces and words."""
        firsts: dict[TableRow, int] = {}
        alike = [firsts.setdefault(row.bare, n) for n, row in enumerate(self.rows, 1)]
        return {face: alike[n - 1] for face, n in self.numbers.items()}

    @cached_property
    def results(self) -> tuple[TableRow, ...]:
        """The rows that a draw can end on: its own, with another table's in place of a row that leads there."""
        return tuple(result for row in self.rows for result in (row.table.results if row.table else (row,)))

    @cached_property
    def results_before(self) -> tuple[int, ...]:
        """For each row, how many results the rows above it have."""
        return (0, *accumulate(len(row.table.results) if row.table else 1 for row in self.rows))

    @cached_property
    def labels(self) -> dict[str, Words]:
        """By the number of a result."""
        labels: list[Words] = []
        for row in self.rows:
            if row.table:
                labels += (say("{table}: {row}", table=row.label, row=inner) for inner in row.table.labels.values())
            else:
                labels.append(row.label)
        return {str(n): label for n, label in enumerate(labels, 1)}

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return listed(self.labels)

    def face_for(self, result: int) -> int:
        """The face whose row stands for any number: the nearest one below it, or else the first."""
        return self.faces[max(0, bisect(self.faces, result) - 1)]

    def index(self) -> None:
        """Work out now what rolling on it needs, which takes a while for thousands of rows."""
        _ = self.first_alike, self.faces, self.results, self.results_before, self.choices
        for row in self.rows:
            if row.table:
                row.table.index()


def coverage_problems(
    spans: Iterable[tuple[str, int, int]], least: int, most: int, dice: str, *, gaps: bool = False
) -> list[str]:
    """What keeps rows from covering each result once, or with `gaps` at most once.

    A span is (its place, low, high), and they come in order.
    """
    problems, reached, previous = [], least - 1, ""
    for where, low, high in spans:
        if high < low:
            problems.append(f"{where}: the range {low}-{high} runs backwards")
            continue
        if low < least or high > most:
            problems.append(f"{where}: {dice} cannot roll {low if low < least else high}")
        if low > reached + 1 and reached < most and not gaps:
            problems.append(f"{where}: there is a gap before it, as no row covers {_span(reached + 1, low - 1)}")
        elif previous and low <= reached:
            problems.append(f"{where}: it overlaps {previous} at {_span(low, min(reached, high))}")
        if high > reached:
            reached, previous = high, where
    if previous and reached < most and not gaps:
        problems.append(f"{previous}: there is a gap after it, as no row covers {_span(reached + 1, most)} of {dice}")
    return problems


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"


def shipped_table(path: Path, kind: type[RandomTable] = RandomTable) -> Any:
    return msgspec.toml.decode(path.read_bytes(), type=kind)


def draw(
    r: Draft[Any],
    table: RandomTable,
    purpose: str,
    label: Words,
    *,
    chooser: Literal["owner", "gm"] | None = None,
    tone: Tone = "bad",
    rule: Words = "",
    colour: bool = False,
    gm: bool = False,
    matters: Callable[[TableRow], bool] | None = None,
    by_keys: bool = False,
    by: Callable[[], Roll[int]] | None = None,
) -> TableRow | None:
    """Roll on a table, or let the `chooser` roll or choose, and put the row on the card. A GM can pick another.

    A row that is another table is rolled on in turn, and the row given is the last one. `by` gives the number to
    look up, in place of the table's own die.
    `matters` names the rows that can change the odds, besides those that mend what this ruling has hurt. A forecast
    takes all the others as one path, with no row. `by_keys` promises that a row's faces, name and text bear on no
    odds, so that rows with the same other keys are one path too.
    """
    if not table.rows:
        text = say("{table}: this table is empty, so the GM decides the effect.", table=label)
        r.note(text, tone="instruction", gm=gm)
        return None
    context, rows = r.context, table.results
    key = context.purpose(f"{purpose} row")
    number, roll = min(context.case.tweaks.rows.get(key, 0), len(rows)), None
    if not number and chooser and not context.forecast:
        question = say("{table}: roll or choose?", table=label)
        answer = r.ask(key, question, {"roll": say("Roll"), **table.labels}, "roll", gm=chooser == "gm")
        number = 0 if answer == "roll" else int(answer)
    if not number:
        inner: RandomTable | None = table
        while inner:
            given = by() if by and inner is table else None
            if context.forecast:
                unrolled = given or r.roll(1, len(inner.faces), purpose, colour=colour)
                if not (place := _forecast(r, unrolled, inner, matters, by_keys, is_given=bool(given))):
                    return None
            elif given:
                place, roll = inner.numbers[inner.face_for(given.value)], given
            else:
                place, roll = _roll_on(r, inner, purpose, label, gm)
            number, row = number + inner.results_before[place - 1], inner.rows[place - 1]
            if inner := row.table:
                r.note(say("{table}: {row}", table=label, row=row.words), roll=roll, tone=tone, gm=gm)
        number += 1
    if not context.forecast:
        context.random_tables += (Field(key, label, "choice", str(number), choices=table.choices),)
    r.note(say("{table}: {row}", table=label, row=rows[number - 1].words), roll=roll, rule=rule, tone=tone, gm=gm)
    return rows[number - 1]


def _roll_on(r: Draft[Any], table: RandomTable, purpose: str, label: Words, gm: bool) -> tuple[int, Roll[int]]:
    """The number of the row that comes up, and its roll."""
    for _ in range(_MOST_ROLLS):
        roll = r.roll(1, table.die, purpose)
        if number := table.numbers.get(roll.value):
            return number, roll
        r.note(say("{table}: this face has no row, so it is rolled again.", table=label), roll=roll, gm=gm)
    # A table of few rows on a large die could go on for pages. One die with a face for each row's has the same odds.
    roll = r.roll(1, len(table.faces), purpose)
    return table.numbers[table.faces[roll.value - 1]], roll


def _forecast(
    r: Draft[Any],
    roll: Roll[int],
    table: RandomTable,
    matters: Callable[[TableRow], bool] | None,
    by_keys: bool,
    *,
    is_given: bool,
) -> int:
    """The number of the row on this path, or 0 on the path of all those that do not matter.

    The table's own roll is among the faces that have a row, which is what rolling again comes to.
    """
    numbers, faces = table.first_alike if by_keys else table.numbers, table.faces
    hurt = r.body.wound or r.body.unhurt is not r.sheet

    def counted(nth: int) -> int:
        number = numbers[table.face_for(nth) if is_given else faces[nth - 1]]
        row = table.rows[number - 1]
        return number if not matters or row.table or matters(row) or (hurt and _mends(row)) else 0

    return roll.which(counted)


def harms(row: TableRow) -> bool:
    """Enacting it can cost hit points or life, or anything else that steps can do."""
    return bool(row.damage or row.steps) or row.exhaustion > 0


def _mends(row: TableRow) -> bool:
    return bool(row.healing or row.temp_hp) or row.exhaustion < 0


def enact(r: Draft[Any], row: TableRow, kind: str) -> None:
    """Apply all of a row's keys but `effect`. A lasting row becomes an entry of this kind."""
    if row.damage:
        take_damage(r, roll_amount(r, row.damage, f"{kind} damage"), row.damage_type)
    if row.healing:
        heal(r, roll_amount(r, row.healing, f"{kind} healing"))
    if row.nearby_healing and not r.forecasting:
        roll = roll_amount(r, row.nearby_healing, f"{kind} healing of others")
        r.note(say("Healing for every other creature within {feet} feet", feet=row.nearby_feet), roll=roll, tone="good")
        r.body.heal_nearby(roll.value, row.nearby_feet)
    if row.temp_hp:
        gain_temporary(r, roll_amount(r, row.temp_hp, f"{kind} temporary hit points"))
    if row.points and (pools := r.system.pools(r)):
        change = pools[0].restore(row.points, secret=True)
        r.note(say("{pool}: {change}", pool=pools[0].label, change=f"{change:+}"))
    if row.exhaustion:
        exhaust(r, row.exhaustion)
    if row.condition or row.shape or row.disadvantage or row.rounds or row.until:
        r.begin(lasting(row, r.new_id(kind), kind))
    if row.steps:
        r.system.run_steps(r, row.steps)


def lasting(row: TableRow, entry_id: str, kind: str) -> Entry:
    return Entry(
        entry_id,
        kind,
        row.label,
        users_words(row.text) if row.text and (row.name or len(row.text) > _LONGEST_LABEL) else "",
        secret=True,
        statuses=tuple(filter(None, (row.condition, row.shape and TRANSFORMED))),
        shape=row.shape,
        disadvantage=hindered_rolls(row.disadvantage),
        seconds=row.rounds * ROUND or None,
        rest="short" if row.until == "short-rest" else "long" if row.until == "long-rest" else None,
    )


def roll_amount(r: Draft[Any], amount: str, purpose: str) -> Roll[int]:
    if dice := re.fullmatch(r"(\d+)d(\d+)([+-]\d+)?", amount):
        roll = r.roll(int(dice[1]), int(dice[2]), purpose)
        return roll.plus(int(dice[3])) if dice[3] else roll
    return Roll(int(amount))
