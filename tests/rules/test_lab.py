"""The balance lab, against the authors' figures, the exact odds and itself."""

import random
import runpy
from pathlib import Path

import pytest
from msgspec.structs import replace

from leywarden_rules import house_rules, srd, systems
from leywarden_rules.engine import referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.lab import casters
from leywarden_rules.lab.days import Adventure
from leywarden_rules.lab.experiment import MEASURES, Experiment, LabError
from leywarden_rules.lab.player import Player
from leywarden_rules.lab.running import Study, run
from leywarden_rules.lab.tallies import Totals
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import KnownSpell
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.text import english


def point(system, rules=None, level=5, days=40, **experiment):
    asked = Experiment((system,), lowest_level=level, highest_level=level, days=days, **experiment)
    return run(asked, house_rules.check({system: rules} if rules else {})).series[0].points[0]


def day(*args, **more):
    return point(*args, **more).values


class TestCandlebresAuthor:
    def fireballs(self, days=3000, **rules):
        return point("candlebre", {"casting_limit": False, **rules}, spell="Fireball", constitution=10, days=days)

    def test_eighteen_fireballs_without_refunds(self):
        found = self.fireballs(results_chart=False)
        assert (found.values["casts"], found.casts_margin) == (18, 0)
        assert found.values["failures"] == pytest.approx(18 * 8 / 20, rel=0.02)  # +7 misses DC 16 on 8 faces

    def test_about_twenty_five_with_refunds(self):
        found = self.fireballs(fumbles="never")
        assert found.values["casts"] == pytest.approx(18 / (1 - 6 / 20), abs=2 * found.casts_margin)  # 6 faces refund

    def test_fumbles_end_some_of_those_days_early(self):
        found = self.fireballs(days=600).values
        assert found["casts"] == pytest.approx(23.7, abs=0.5)
        assert 0.15 < found["downed"] < 0.35

    def test_the_casting_limit_stops_a_cautious_wizard_at_three(self):
        assert day("candlebre", spell="fireball", constitution=20)["casts"] == 3


def test_mana_check_ends_at_the_first_failure_or_the_cast_limit():
    """+7 fails DC 13 one time in four."""
    found = day("mana-check", spell="fireball", days=3000)
    assert found["casts"] == pytest.approx(4, rel=0.05)
    assert found["failures"] == pytest.approx(1, abs=0.01)
    endless = day("mana-check", {"dc": "0", "naturals_decide": False}, most_casts=25)
    assert (endless["casts"], endless["capped"]) == (25, 1)


def test_the_report_warns_of_days_cut_short():
    asked = Experiment(("veylantia", "mana-check"), lowest_level=20, highest_level=20, most_casts=20, days=10)
    warnings = [line for line in map(english, run(asked, HouseRules({})).method) if line.startswith("Many days")]
    assert warnings == ["Many days of Mana Check were cut short, so longer days would raise its figures."]


def test_the_best_available_spell_falls_with_the_pool():
    """16 points buy five fireballs and one spell of level 1."""
    found = point("londolon", {"check_exempt": True})
    assert (found.values["casts"], found.values["spell_levels"], found.spells[0]) == (6, 16, "Fireball")


def test_short_rests_bring_a_warlock_back():
    casts = [day("londolon", {"check_exempt": True}, caster_class="warlock", short_rests=n)["casts"] for n in range(3)]
    assert casts == [2, 4, 6]


def test_a_reckless_caster_takes_remedies_options_and_answers():
    cautious, reckless = (day("veylantia", spell="magic-missile", style=style) for style in ("cautious", "reckless"))
    assert (cautious["casts"], cautious["hp_lost"]) == (6, 0)
    assert reckless["casts"] > 7
    assert reckless["hp_lost"] > 10
    assert day("veylantia", spell="cone-of-cold", style="reckless")["corrupted"] > 0.5
    rescued = day("mana-check", {"dc": "99", "burnout_cost": "1"}, spell="fireball", style="reckless", most_casts=1)
    assert rescued["failures"] < 0.2  # only a natural 1 cannot be saved
    assert rescued["hp_lost"] > 0.7


def test_deaths_are_counted():
    """Five fireballs, and a 1 on any of them kills."""
    fatal = {"surge_table": {"rows": [{"low": 1, "high": 1, "text": "Doom", "exhaustion": 6}]}}
    found = day("londolon", fatal, spell="fireball", days=2000)
    assert found["deaths"] == found["downed"] == pytest.approx(1 - 0.95**5, abs=0.03)


def test_holds_are_approved():
    assert day("londolon", {"hold_all": True, "hold_lethal": True}) == day("londolon")


@pytest.mark.parametrize("style", ["cautious", "reckless"])
@pytest.mark.parametrize("system", [*systems.SHIPPED, *systems.presets.IDS])
def test_remembering_rulings_changes_no_day(system, style):
    player = Player(casters.made(Experiment(()), 5), system, HouseRules({}), style)
    spells = [srd.spells("2014")[name] for name in ("ice-storm", "fireball", "magic-missile")]

    def days(**memory):
        dice = random.Random(3)
        adventure = Adventure(player, player.enrol(spells), list(map(player.cast, spells)), **memory)
        return [adventure.day(lambda size: dice.randint(1, size), 12, 1) for _ in range(15)]

    assert days() == days(remembered=0)


@pytest.mark.parametrize("system", ["londolon", "candlebre", "mana-check"])
def test_faces_that_are_alike_give_the_ruling_that_a_table_would_get(system):
    subject = casters.made(Experiment(()), 5)
    player = Player(subject, system, HouseRules({}), "cautious")
    cast = player.cast(srd.spells("2014")["fireball"])
    start = player.enrol([cast.spell])
    case = Case(cast, subject.actor, start.snapshot, {subject.actor: start.snapshot}, player.rules, number=1)
    shared = 0
    for face in range(1, 21):
        played = player.play(start, cast, lambda size, face=face: min(face, size))
        for other in played.alike:
            ruled = referee.decide(case, lambda _, other=other: other)
            assert ruled.changes[0].after == played.after.snapshot
            assert (ruled.provisional_outcome or ruled.outcome) == played.decision.outcome
            shared += other != face
    assert shared > 20


@pytest.mark.parametrize("edition", ["2014", "2024"])
@pytest.mark.parametrize("caster_class", casters.CLASSES)
def test_every_class_casts_in_every_system(caster_class, edition):
    for level in (2, 20):
        asked = Experiment(systems.SHIPPED, "defaults", caster_class, 18, 14, edition, level, level, "", "reckless")
        for series in run(replace(asked, days=1, most_casts=10), HouseRules({})).series:
            assert series.points[0].values.keys() == {measure.key for measure in MEASURES}
            assert series.points[0].values["casts"] > 0, series.system


def test_a_seed_gives_the_same_figures_whatever_else_is_compared():
    asked = Experiment(("londolon", "mana-check"), "both", lowest_level=2, highest_level=3, days=30)
    report = run(asked, house_rules.check({"londolon": {"check_dc": "30"}}))
    harder, usual, untouched, default = report.series
    assert [english(series.label) for series in (harder, usual)] == ["Londolon, house rules", "Londolon, defaults"]
    assert harder.points[0].values["failures"] == harder.points[0].values["casts"] > usual.points[0].values["failures"]
    assert untouched.points == default.points
    assert default.points[1] == point("mana-check", level=3, days=30) != point("mana-check", level=3, days=30, seed=2)


@pytest.mark.parametrize("workers", [2, 3, 8])
def test_workers_share_the_days_and_find_what_one_would(workers):
    asked = Experiment(("londolon", "mana-check"), lowest_level=1, highest_level=2, most_casts=5, days=1100)
    study = Study(asked, HouseRules({}))
    totals = Totals(study.outline)
    shares = [list(study.play(worker, workers)) for worker in range(workers)]
    for share in reversed(shares):
        for tally in share:
            totals.add(tally)
    assert totals.done == totals.total == 4400
    assert totals.report() == run(asked, HouseRules({}))
    assert sum(map(bool, shares)) == min(workers, asked.most_workers(own_caster=False))


def test_every_point_has_figures_after_a_few_days():
    study = Study(Experiment(("londolon", "veylantia")), HouseRules({}))
    totals, tallies = Totals(study.outline), study.play()
    while not totals.has_figures:
        totals.add(next(tallies))
    assert totals.done <= 40
    assert "So far each figure averages 2 or more of its 500 days." in map(english, totals.report().method)


def test_the_margin_is_that_of_the_days_played():
    """Each day has one cast or two, so their variance follows from the average."""
    found = point("mana-check", spell="fireball", most_casts=2, days=200)
    twos = found.values["casts"] - 1
    assert 0 < twos < 1
    assert found.casts_margin == pytest.approx(1.96 * (twos * (1 - twos) / 200) ** 0.5)


def test_a_tables_own_caster_is_rested_and_keeps_their_spells_and_house_rules():
    spells = (KnownSpell("shield", "Shield", 1), KnownSpell("ilsas-ire", "Ilsa's Ire", 2))
    sheet = replace(new_sheet("Ilsa", "wizard", 5), hp=0, exhaustion=4, conditions=("unconscious",), spells=spells)
    own = casters.rested("Actor.1", CasterSnapshot(sheet, State("londolon", counters={"points.spent": 16})))
    rules = house_rules.check({"londolon": {"check_exempt": True, "caster": {"Ilsa": {"pool": "7"}}}})
    (found,) = run(Experiment(("londolon",), days=3), rules, own).series[0].points
    assert (found.level, found.spells, found.values["casts"]) == (5, ("Ilsa's Ire", "Shield"), 4)


def test_a_sixth_system_needs_no_hook(monkeypatch):
    example = Path(__file__).parents[2] / "examples/spell-points/leywarden_spell_points.py"
    sixth = runpy.run_path(str(example))["SYSTEM"]
    monkeypatch.setattr(systems, "get", lambda _: sixth)
    monkeypatch.setattr(systems, "exists", lambda _: True)
    assert day("spell-points", style="reckless")["casts"] == 6  # 27 points: five fireballs and a spell of level 1


def test_a_level_without_casts_says_why():
    assert "no spell of level 1" in english(point("londolon", level=1, caster_class="paladin").note)
    assert "up to rank 3" in english(point("londolon", spell="wish").note)
    assert "greater risk" in english(point("mana-check", level=1, spell="fireball").note)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"systems": ("candlebra",)}, 'did you mean "candlebre"'),
        ({"caster_class": "barbarian"}, "not a casting class"),
        ({"spell": "firebal"}, "Did you mean Fireball"),
        ({"spell": "###"}, "not an SRD spell"),
        ({"lowest_level": 11}, "lowest level is above"),
        ({"days": 100_000, "highest_level": 11}, "1100000 days in all"),
    ],
)
def test_a_bad_experiment_is_named(change, cause):
    with pytest.raises(LabError, match=cause):
        run(replace(Experiment(("londolon",)), **change), HouseRules({}))
