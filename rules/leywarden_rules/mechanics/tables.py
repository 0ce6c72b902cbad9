"""Random tables, and the effects that a row can have without any code."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Skill, skill_roll
from leywarden_rules.mechanics.harm import DamageType, exhaust, take_damage
from leywarden_rules.options import listed
from leywarden_rules.sheet import ABILITIES, ROUND
from leywarden_rules.state import TRANSFORMED, Entry
from leywarden_rules.text import Text, Words, say
from leywarden_rules.views import Choice, Deltas, Field, Tone

Amount = Annotated[
    str, Meta(pattern=r"^(|\d{1,4}|[1-9]\d?d[1-9]\d{0,2})\Z", description="A number, or dice such as 2d6.")
]
Condition = Literal[
    "", "blinded", "charmed", "deafened", "frightened", "grappled", "incapacitated", "invisible", "paralyzed",
    "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious", "silenced", "burning", "cursed",
]  # fmt: skip
Hindered = Literal[
    "", "initiative", "checks", "saves", Skill,
    "str-checks", "dex-checks", "con-checks", "int-checks", "wis-checks", "cha-checks",
    "str-saves", "dex-saves", "con-saves", "int-saves", "wis-saves", "cha-saves",
]  # fmt: skip
MOST_FACES = 10_000
_Face = Annotated[int, Meta(ge=1, le=MOST_FACES)]


class TableRow(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    low: _Face
    high: _Face
    text: Annotated[str, Meta(max_length=2000, description="What the GM reads out.")]
    name: Annotated[str, Meta(max_length=100)] = ""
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

    @property
    def at_once(self) -> "TableRow":
        """The row without the keys that `lasting` takes."""
        return msgspec.structs.replace(self, condition="", shape="", disadvantage="", rounds=0, until="")

    @property
    def hindered_rolls(self) -> tuple[str, ...]:
        """Its disadvantage, as an `Entry` names it."""
        ability, _, kind = self.disadvantage.rpartition("-")
        if kind in ("checks", "saves"):
            return tuple(f"{kind[:-1]}.{each}" for each in ((ability,) if ability else ABILITIES))
        if self.disadvantage in ("", "initiative"):
            return (self.disadvantage,) if self.disadvantage else ()
        return (skill_roll(self.disadvantage),)

    @property
    def words(self) -> Text:
        return say("{name}: {text}", name=Text(self.name), text=Text(self.text)) if self.name else Text(self.text)

    @property
    def label(self) -> Text:
        return Text(self.name or self.text)


class RandomTable(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """Its die is as large as its highest face. Without rows, the GM is asked for the effect."""

    rows: Annotated[tuple[TableRow, ...], Meta(max_length=MOST_FACES)] = ()

    def __post_init__(self) -> None:
        spans = sorted(((f"row {n}", row.low, row.high) for n, row in enumerate(self.rows, 1)), key=lambda s: s[1:])
        problems = coverage_problems(spans, 1, self.die if spans else 0, "the die")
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
    def first_alike(self) -> dict[int, int]:
        """By face, the number of the first row that differs from its own only in faces and words."""
        firsts: dict[TableRow, int] = {}
        bare = (msgspec.structs.replace(row, low=1, high=1, text="", name="") for row in self.rows)
        alike = [firsts.setdefault(row, n) for n, row in enumerate(bare, 1)]
        return {face: alike[n - 1] for face, n in self.numbers.items()}

    @cached_property
    def labels(self) -> dict[str, Words]:
        return {str(n): row.label for n, row in enumerate(self.rows, 1)}

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return listed(self.labels)

    def index(self) -> None:
        """Work out now what rolling on it needs, which takes a while for thousands of rows."""
        _ = self.first_alike, self.choices


def coverage_problems(spans: Iterable[tuple[str, int, int]], least: int, most: int, dice: str) -> list[str]:
    """What keeps rows from covering each result once. A span is (its place, low, high), and they come in order."""
    problems, reached, previous = [], least - 1, ""
    for where, low, high in spans:
        if high < low:
            problems.append(f"{where}: the range {low}-{high} runs backwards")
            continue
        if low < least or high > most:
            problems.append(f"{where}: {dice} cannot roll {low if low < least else high}")
        if low > reached + 1 and reached < most:
            problems.append(f"{where}: there is a gap before it, as no row covers {_span(reached + 1, low - 1)}")
        elif previous and low <= reached:
            problems.append(f"{where}: it overlaps {previous} at {_span(low, min(reached, high))}")
        if high > reached:
            reached, previous = high, where
    if previous and reached < most:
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
) -> TableRow | None:
    """Roll on a table, or let the `chooser` roll or choose, and put the row on the card. A GM can pick another.

    `matters` names the rows that can change the odds, besides those that mend what this ruling has hurt. A forecast
    takes all the others as one path, with no row. `by_keys` promises that a row's faces, name and text bear on no
    odds, so that rows with the same other keys are one path too.
    """
    if not table.rows:
        text = say("{table}: this table is empty, so the GM decides the effect.", table=label)
        r.note(text, tone="instruction", gm=gm)
        return None
    context, rows = r.context, table.rows
    key = context.purpose(f"{purpose} row")
    number, roll = min(context.case.tweaks.rows.get(key, 0), len(rows)), None
    if not number and chooser and not context.forecast:
        question = say("{table}: roll or choose?", table=label)
        answer = r.ask(key, question, {"roll": say("Roll"), **table.labels}, "roll", gm=chooser == "gm")
        number = 0 if answer == "roll" else int(answer)
    if not number:
        roll = r.roll(1, table.die, purpose, colour=colour)
        number = _forecast(r, roll, table, matters, by_keys) if context.forecast else table.numbers[roll.value]
        if not number:
            return None
    if not context.forecast:
        context.random_tables.append(Field(key, label, "choice", str(number), choices=table.choices))
    r.note(say("{table}: {row}", table=label, row=rows[number - 1].words), roll=roll, rule=rule, tone=tone, gm=gm)
    return rows[number - 1]


def _forecast(
    r: Draft[Any], roll: Roll[int], table: RandomTable, matters: Callable[[TableRow], bool] | None, by_keys: bool
) -> int:
    """The number of the row on this path, or 0 on the path of all those that do not matter."""
    numbers = table.first_alike if by_keys else table.numbers
    hurt = r.body.wound or r.body.unhurt is not r.sheet

    def counted(face: int) -> int:
        row = table.rows[numbers[face] - 1]
        return numbers[face] if not matters or matters(row) or (hurt and _mends(row)) else 0

    return roll.which(counted)


def harms(row: TableRow) -> bool:
    """Enacting it can cost hit points or life."""
    return bool(row.damage) or row.exhaustion > 0


def _mends(row: TableRow) -> bool:
    return bool(row.healing or row.temp_hp) or row.exhaustion < 0


def enact(r: Draft[Any], row: TableRow, kind: str) -> None:
    """Apply all of a row's keys but `effect`. A lasting row becomes an entry of this kind."""
    if row.damage:
        take_damage(r, roll_amount(r, row.damage, f"{kind} damage"), row.damage_type)
    if row.healing:
        roll = roll_amount(r, row.healing, f"{kind} healing")
        r.note(say("Healing"), roll=roll, tone="good")
        r.body.heal(roll.value)
    if row.nearby_healing and not r.forecasting:
        roll = roll_amount(r, row.nearby_healing, f"{kind} healing of others")
        r.note(say("Healing for every other creature within {feet} feet", feet=row.nearby_feet), roll=roll, tone="good")
        r.body.heal_nearby(roll.value, row.nearby_feet)
    if row.temp_hp:
        roll = roll_amount(r, row.temp_hp, f"{kind} temporary hit points")
        r.note(say("Temporary hit points"), roll=roll, tone="good")
        r.body.change(Deltas(temp_hp=max(0, roll.value - r.body.sheet.temp_hp)))
    if row.points and (pools := r.system.pools(r)):
        change = pools[0].restore(row.points, secret=True)
        r.note(say("{pool}: {change}", pool=pools[0].label, change=f"{change:+}"))
    if row.exhaustion:
        exhaust(r, row.exhaustion)
    if row.condition or row.shape or row.disadvantage or row.rounds or row.until:
        r.begin(lasting(row, r.new_id(kind), kind))


def lasting(row: TableRow, entry_id: str, kind: str) -> Entry:
    return Entry(
        entry_id,
        kind,
        row.label,
        Text(row.text) if row.name else "",
        secret=True,
        statuses=tuple(filter(None, (row.condition, row.shape and TRANSFORMED))),
        shape=row.shape,
        disadvantage=row.hindered_rolls,
        seconds=row.rounds * ROUND or None,
        rest="short" if row.until == "short-rest" else "long" if row.until == "long-rest" else None,
    )


def roll_amount(r: Draft[Any], amount: str, purpose: str) -> Roll[int]:
    if dice := re.fullmatch(r"(\d+)d(\d+)", amount):
        return r.roll(int(dice[1]), int(dice[2]), purpose)
    return Roll(int(amount))
