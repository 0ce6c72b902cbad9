"""Run an experiment, and sum its days up."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from statistics import fmean, pstdev

from leywarden_rules import systems
from leywarden_rules.commands import Cast
from leywarden_rules.house_rules import HouseRules, RuleError, system_id
from leywarden_rules.lab import casters
from leywarden_rules.lab.days import Adventure, Day
from leywarden_rules.lab.experiment import MEASURES, MOST_DAYS, Experiment, LabError, Point, Report, Series, Subject
from leywarden_rules.lab.player import Player
from leywarden_rules.sheet import Spell
from leywarden_rules.text import Words, say

Progress = Callable[[int, int], object]  # days played, and days in all

_DAYS_PER_REPORT = 20
_SPELLS_TRIED = 4  # of one level, to find one that the system does not bar
_OFTEN = 0.25  # of days
_Z_95 = 1.96


def run(
    experiment: Experiment, rules: HouseRules, own: Subject | None = None, progress: Progress = lambda *_: None
) -> Report:
    """`own` takes the place of the experiment's class and levels. Raises LabError."""
    if not own and experiment.lowest_level > experiment.highest_level:
        raise LabError(say("The lowest level is above the highest."))
    levels = range(experiment.lowest_level, experiment.highest_level + 1)
    subjects = [own] if own else [casters.made(experiment, level) for level in levels]
    variants = {"house": [False], "defaults": [True], "both": [False, True]}[experiment.rules]
    compared = [(system, defaults) for system in _systems(experiment) for defaults in variants]
    total, done = len(compared) * len(subjects) * experiment.days, 0
    if total > MOST_DAYS:
        raise LabError(say("That is {total} days in all, and the limit is {most}.", total=total, most=MOST_DAYS))

    def played(days: int) -> None:
        nonlocal done
        done += days
        progress(done, total)

    played(0)
    series = []
    for system, defaults in compared:
        in_force = HouseRules({}) if defaults else rules
        results = [_point(experiment, Player(s, system, in_force, experiment.style), s, played) for s in subjects]
        label = _label(systems.get(system).name, defaults, experiment)
        series.append(Series(system, label, defaults, results[0][1], tuple(point for point, _ in results)))
    return Report(
        experiment, _title(experiment, subjects[0], own), tuple(_method(experiment, series)), MEASURES, tuple(series)
    )


def _systems(experiment: Experiment) -> list[str]:
    try:
        return list(dict.fromkeys(map(system_id, experiment.systems)))
    except RuleError as error:
        raise LabError(say("{cause}.", cause=str(error))) from error


def _point(
    experiment: Experiment, player: Player, subject: Subject, played: Callable[[int], None]
) -> tuple[Point, Words]:
    """Returns the average day, and the name of what the system counts corruption in."""
    spells = [_allowed(player, group) for group in casters.repertoire(experiment, subject.sheet)]
    start, casts = player.enrol(spells), [player.cast(spell) for spell in spells]
    adventure = Adventure(player, start, casts)
    # Every series gets the same dice, so any difference between two of them comes from their rules.
    random = Random(f"{experiment.seed}/{subject.sheet.level}").random

    def face(size: int) -> int:
        return int(random() * size) + 1

    days: list[Day] = []
    while batch := min(_DAYS_PER_REPORT, experiment.days - len(days)):
        days.extend(adventure.day(face, experiment.most_casts, experiment.short_rests) for _ in range(batch))
        played(batch)
    adventure.forget()

    columns = dict(zip(Day._fields, zip(*days, strict=True), strict=True))
    values = {key: fmean(column) for key, column in columns.items()}
    margin = _Z_95 * pstdev(columns["casts"]) / len(days) ** 0.5
    note = "" if values["casts"] else _why_idle(player, casts)
    track = adventure.track(start)
    return Point(subject.sheet.level, values, margin, tuple(s.name for s in spells), note), track.label if track else ""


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


def _method(experiment: Experiment, series: Sequence[Series]) -> Iterator[Words]:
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
    yield say(
        "Each figure is the average of {days} days, with seed {seed}.", days=experiment.days, seed=experiment.seed
    )
    for each in series:
        if any(point.values["capped"] > _OFTEN for point in each.points):
            yield say(
                "Many days of {series} were cut short, so longer days would raise its figures.", series=each.label
            )
