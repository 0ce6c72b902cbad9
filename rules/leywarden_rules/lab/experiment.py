"""What the lab is asked, and what it answers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from leywarden_rules.sheet import Edition, Name, Sheet
from leywarden_rules.text import Words, english, say

MOST_DAYS = 1_000_000  # of one experiment, over all its levels and series
RUN_DAYS = 500  # a point's days come in runs of this many, each with its own dice, so that any worker can play one

Level = Annotated[int, Meta(ge=1, le=20)]
Score = Annotated[int, Meta(ge=1, le=30)]
Style = Literal["cautious", "reckless"]
Compared = Literal["house", "defaults", "both"]


class LabError(Exception):
    """An experiment that cannot be run."""

    def __init__(self, message: Words) -> None:
        super().__init__(english(message))
        self.message = message


class Experiment(Struct, frozen=True, forbid_unknown_fields=True):
    systems: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=8)]
    rules: Compared = "house"  # the house rules, each system's defaults, or a series for each
    # The caster, unless one of the table's own is given.
    caster_class: Name = "wizard"
    score: Score = 18  # of the casting ability
    constitution: Score = 14
    edition: Edition = "2014"
    lowest_level: Level = 1
    highest_level: Level = 10
    # The day.
    spell: Name = ""  # an SRD spell's name or id; "" is the best available
    style: Style = "cautious"
    short_rests: Annotated[int, Meta(ge=0, le=10)] = 2
    most_casts: Annotated[int, Meta(ge=1, le=500)] = 60
    days: Annotated[int, Meta(ge=1, le=100_000)] = 500  # for each level of each series
    seed: Annotated[int, Meta(ge=0, le=2**53)] = 1

    def most_workers(self, *, own_caster: bool) -> int:
        """How many workers it can keep busy."""
        levels = 1 if own_caster else self.highest_level - self.lowest_level + 1
        points = len(self.systems) * (2 if self.rules == "both" else 1) * levels
        return max(1, points + (self.days - 1) // RUN_DAYS)


class Subject(Struct, frozen=True):
    """A caster to simulate. House rules for one caster match it by actor or by name."""

    actor: str
    sheet: Sheet


class Point(Struct, frozen=True):
    """The average day at one level."""

    level: int
    values: dict[str, float]  # by Measure.key
    casts_margin: float  # half the 95% confidence interval of the casts
    spells: tuple[str, ...]  # those that the caster tried, best first
    note: Words = ""  # why nothing could be cast


class Series(Struct, frozen=True):
    system: str
    label: Words
    defaults: bool  # played without the house rules
    track: Words  # what the system's corruption is counted in; "" if it has none
    points: tuple[Point, ...]


class Measure(Struct, frozen=True):
    key: str
    label: Words
    share: bool = False  # of days, from 0 to 1; otherwise an amount per day
    charted: bool = False


class Report(Struct, frozen=True):
    experiment: Experiment
    title: Words
    method: tuple[Words, ...]  # what a day is, in plain sentences
    measures: tuple[Measure, ...]
    series: tuple[Series, ...]


MEASURES = (
    Measure("casts", say("Casts per day"), charted=True),
    Measure("failures", say("Failures per day"), charted=True),
    Measure("spell_levels", say("Spell levels that work"), charted=True),
    Measure("hp_lost", say("Hit points lost"), charted=True),
    Measure("exhaustion", say("Exhaustion gained")),
    Measure("corruption", say("Corruption gained")),
    Measure("corrupted", say("Days with corruption"), share=True, charted=True),
    Measure("downed", say("Days ending at 0 HP"), share=True),
    Measure("deaths", say("Deaths"), share=True, charted=True),
    Measure("capped", say("Days cut short"), share=True),
)
