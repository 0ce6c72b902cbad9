"""Plays an experiment's days: all of them, or one worker's share."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from leywarden_rules.commands import Cast
from leywarden_rules.dice import Face
from leywarden_rules.house_rules import HouseRules, RuleError
from leywarden_rules.lab import casters
from leywarden_rules.lab.days import Adventure, Day
from leywarden_rules.lab.experiment import MOST_DAYS, RUN_DAYS, Experiment, LabError, Report, Series, Subject
from leywarden_rules.lab.player import Player
from leywarden_rules.lab.tallies import Outline, Tally, Totals
from leywarden_rules.sheet import Spell
from leywarden_rules.text import Words, say

_FIRST_ROUND = 2  # days at each point
_ROUND_GROWTH = 3
_DAYS_PER_TALLY = 20
_MOST_REMEMBERED = 60_000  # situations, at all points together
_SPELLS_TRIED = 4  # of one level, to find one that the system does not bar


def run(experiment: Experiment, rules: HouseRules, own: Subject | None = None) -> Report:
    study = Study(experiment, rules, own)
    totals = Totals(study.outline)
    for tally in study.play():
        totals.add(tally)
    return totals.report()


class Study:
    def __init__(self, experiment: Experiment, rules: HouseRules, own: Subject | None = None) -> None:
        """`own` takes the place of the experiment's class and levels. Raises LabError."""
        if not own and experiment.lowest_level > experiment.highest_level:
            raise LabError(say("The lowest level is above the highest."))
        levels = range(experiment.lowest_level, experiment.highest_level + 1)
        subjects = [own] if own else [casters.made(experiment, level) for level in levels]
        variants = {"house": [False], "defaults": [True], "both": [False, True]}[experiment.rules]
        series = tuple(
            Series(system, _label(rules.system_named(system).name, defaults, experiment), defaults, "", ())
            for system in _systems(experiment, rules)
            for defaults in variants
        )
        if (total := len(series) * len(subjects) * experiment.days) > MOST_DAYS:
            raise LabError(say("That is {total} days in all, and the limit is {most}.", total=total, most=MOST_DAYS))
        title = _title(experiment, subjects[0], own)
        self.outline = Outline(experiment, title, series, tuple(subject.sheet.level for subject in subjects))
        without_house_rules = rules.without_settings()
        self._points = [
            (Player(subject, each.system, without_house_rules if each.defaults else rules, experiment.style), subject)
            for each in series
            for subject in subjects
        ]

    def play(self, worker: int = 0, workers: int = 1) -> Iterator[Tally]:
        """Goes round this worker's points with ever more days, so that all figures come early and improve together."""
        experiment, lanes = self.outline.experiment, []
        for point, (player, subject) in enumerate(self._points):
            runs = range(-(-experiment.days // RUN_DAYS))
            if mine := [run for run in runs if _dealt(len(self._points) - 1 - point + run, workers) == worker]:
                lanes.append(_Lane(experiment, point, player, subject, mine))
        days = _FIRST_ROUND
        while lanes := [lane for lane in lanes if lane.left]:
            for lane in lanes:
                if sum(each.adventure.remembered for each in lanes) > _MOST_REMEMBERED:
                    for other in lanes:
                        if other is not lane:
                            other.adventure.forget()
                yield from lane.play(days)
            days *= _ROUND_GROWTH


def _dealt(nth: int, workers: int) -> int:
    """Deals there and back again, which evens out the work where each level takes longer than the one below."""
    place = nth % (2 * workers)
    return min(place, 2 * workers - 1 - place)


class _Lane:
    """One worker's days at one point."""

    def __init__(self, experiment: Experiment, point: int, player: Player, subject: Subject, runs: list[int]) -> None:
        spells = [_allowed(player, group) for group in casters.repertoire(experiment, subject.sheet)]
        start, casts = player.enrol(spells), [player.cast(spell) for spell in spells]
        self.adventure = adventure = Adventure(player, start, casts)
        track = adventure.track(start)
        self._point = point
        self._about = (tuple(spell.name for spell in spells), track.label if track else "", _why_idle(player, casts))
        lengths = {run: min(RUN_DAYS, experiment.days - run * RUN_DAYS) for run in runs}
        self.left = sum(lengths.values())

        def days() -> Iterator[Day]:
            for run, length in lengths.items():
                face = _dice(experiment.seed, subject.sheet.level, run)
                for _ in range(length):
                    yield adventure.day(face, experiment.most_casts, experiment.short_rests)

        self._days = days()

    def play(self, most: int) -> Iterator[Tally]:
        while days := list(islice(self._days, min(most, _DAYS_PER_TALLY))):
            most, self.left = most - len(days), self.left - len(days)
            sums = tuple(map(sum, zip(*days, strict=True)))
            yield Tally(self._point, len(days), sums, sum([day.casts**2 for day in days]), *self._about)
        if not self.left:
            self.adventure.forget()


def _dice(seed: int, level: int, run: int) -> Face:
    """Every series gets the same dice, so any difference between two of them comes from their rules."""
    random = Random(f"{seed}/{level}/{run}" if run else f"{seed}/{level}").random
    return lambda size: int(random() * size) + 1


def _systems(experiment: Experiment, rules: HouseRules) -> list[str]:
    try:
        return list(dict.fromkeys(map(rules.systems.id_of, experiment.systems)))
    except RuleError as error:
        raise LabError(say("{cause}.", cause=str(error))) from error


def _allowed(player: Player, spells: Sequence[Spell]) -> Spell:
    tried = spells[:_SPELLS_TRIED]
    return next((s for s in tried if not player.refusal(player.enrol([s]), player.cast(s))), spells[0])


def _why_idle(player: Player, casts: Sequence[Cast]) -> Words:
    if not casts:
        return say("The caster has no spell of level 1 or higher.")
    refusal = player.refusal(player.enrol([cast.spell for cast in casts]), casts[-1])
    return refusal or say("Every cast would be a greater risk than this caster takes.")


def _label(name: str, defaults: bool, experiment: Experiment) -> Words:
    if experiment.rules != "both":
        return name
    return say("{system}, defaults", system=name) if defaults else say("{system}, house rules", system=name)


def _title(experiment: Experiment, first: Subject, own: Subject | None) -> Words:
    sheet = first.sheet
    spell = casters.repertoire(experiment, sheet)[0][0].name if experiment.spell else say("the best spell available")
    if own:
        return say("{name} (level {level}) casting {spell}", name=sheet.name, level=sheet.level, spell=spell)
    return say(
        "{name} ({edition}, casting ability {score}, Constitution {constitution}) casting {spell}",
        name=sheet.name,
        edition=sheet.edition,
        score=experiment.score,
        constitution=experiment.constitution,
        spell=spell,
    )
