"""Adds up the days that have been played, in whatever order and wherever, and reports on them."""

from collections.abc import Iterator, Sequence
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from leywarden_rules.lab.experiment import MEASURES, Experiment, Point, Report, Series
from leywarden_rules.text import Words, say

_OFTEN = 0.25  # of days
_Z_95 = 1.96


class Outline(Struct, frozen=True, tag=True):
    """What is known before any day is played."""

    experiment: Experiment
    title: Words
    series: tuple[Series, ...]  # without their points and tracks
    levels: tuple[int, ...]


class Tally(Struct, frozen=True, tag=True):
    """Some days at one point. Its numbers are whole, so their sum does not depend on the order."""

    point: int  # counts through the levels of each series in turn
    days: int
    sums: tuple[int, ...]  # in the order of MEASURES
    squared_casts: int
    spells: tuple[str, ...]
    track: Words
    why_idle: Words

    def plus(self, other: "Tally") -> "Tally":
        return replace(
            self,
            days=self.days + other.days,
            sums=tuple(map(add, self.sums, other.sums)),
            squared_casts=self.squared_casts + other.squared_casts,
        )


class Totals:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._tallies: dict[int, Tally] = {}
        self._points = len(outline.series) * len(outline.levels)
        self.done = 0
        self.total = self._points * outline.experiment.days

    def add(self, tally: Tally) -> None:
        earlier = self._tallies.get(tally.point)
        self._tallies[tally.point] = earlier.plus(tally) if earlier else tally
        self.done += tally.days

    @property
    def has_figures(self) -> bool:
        """Whether every point has had a day."""
        return len(self._tallies) == self._points

    def report(self) -> Report:
        """On the days so far, once it has figures."""
        outline, series = self._outline, []
        for nth, each in enumerate(outline.series):
            tallies = [self._tallies[nth * len(outline.levels) + index] for index in range(len(outline.levels))]
            series.append(replace(each, track=tallies[0].track, points=tuple(map(_point, outline.levels, tallies))))
        fewest = min(tally.days for tally in self._tallies.values())
        method = tuple(_method(outline.experiment, series, fewest))
        return Report(outline.experiment, outline.title, method, MEASURES, tuple(series))


def _point(level: int, tally: Tally) -> Point:
    days, casts = tally.days, tally.sums[0]
    values = {measure.key: total / days for measure, total in zip(MEASURES, tally.sums, strict=True)}
    margin = _Z_95 * ((days * tally.squared_casts - casts**2) / days**3) ** 0.5
    return Point(level, values, margin, tally.spells, "" if casts else tally.why_idle)


def _method(experiment: Experiment, series: Sequence[Series], fewest_days: int) -> Iterator[Words]:
    days, seed = experiment.days, experiment.seed
    if fewest_days < days:
        yield say("So far each figure averages {fewest} or more of its {days} days.", fewest=fewest_days, days=days)
    yield say(
        "A day starts fully rested and unmarked, and has {rests} short rest(s). It ends when the caster cannot or will "
        "not cast or falls to 0 hit points, and is cut short after {most} casts, since some systems set no limit.",
        rests=experiment.short_rests,
        most=experiment.most_casts,
    )
    if experiment.style == "cautious":
        yield say("A cautious caster stays within the system's limits and takes every question's default.")
    else:
        yield say(
            "A reckless caster goes past the system's limits and pays with their body, unless the chance of falling "
            "to 0 hit points is one in two or worse."
        )
    if not experiment.spell:
        yield (
            say("The best spell is the highest that can still be cast, from the top slot level down to level 1.")
            if experiment.style == "cautious"
            else say("The best spell is the highest that can still be cast, from one level above the top slot down.")
        )
    yield say("Casts count failures too. Nobody attacks or heals the caster, and the GM approves everything.")
    if fewest_days == days:
        yield say("Each figure is the average of {days} days, with seed {seed}.", days=days, seed=seed)
    for each in series:
        if any(point.values["capped"] > _OFTEN for point in each.points):
            yield say(
                "Many days of {series} were cut short, so longer days would raise its figures.", series=each.label
            )
