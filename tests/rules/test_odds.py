"""The odds on a form, held against ruling on every way that the real dice can fall."""

import pytest
from msgspec.structs import replace

from leywarden_rules import house_rules, simulated, srd
from leywarden_rules.commands import Act, Cast
from leywarden_rules.engine import panels, referee
from leywarden_rules.engine.forecast import quote
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import Bonus, Defence, KnownSpell, Slot
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import Entry, State, drains
from leywarden_rules.views import Odds
from support import enumerating

BLESSED = Bonus(dice=((1, 4),))
BANED = Bonus(dice=((-1, 4),))
ADVANTAGE = Bonus(advantage=1)
DEFENCES = {
    "lightning": Defence(resistant=True),
    "force": Defence(vulnerable=True, modifier=-3),
    "fire": Defence(immune=True),
}
LAST_SLOT = (Slot("spell3", 3, 1, 2),)


def case(system, what, options=None, *, rules=None, counters=None, entries=(), caster="wizard", level=5, **sheet):
    """A level 5 wizard has 32 hit points and +4. `what` is a spell or an action."""
    edition = sheet.pop("edition", "2014")
    scores = {"int": 18, "wis": 14, "cha": 18, "con": sheet.pop("con", 14)}
    made = new_sheet("Ilsa", caster, level, edition, scores)
    spell = srd.find(what, edition)
    known = (KnownSpell(spell.id, spell.name, spell.level),) if spell else ()
    seat = CasterSnapshot(replace(made, spells=known, **sheet), State(system, counters=counters or {}, entries=entries))
    command = Cast(spell, options or {}, caster_class=caster) if spell else Act(what, options or {})
    return Case(command, "ilsa", seat, {"ilsa": seat}, house_rules.check({system: rules or {}}), number=1)


def table(*rows):
    return {"rows": [{"low": n, "high": n, "text": f"Row {n}", **row} for n, row in enumerate(rows, 1)]}


# Rows that wound, mend, kill and do nothing, in tables small enough to enumerate beside other dice.
MIXED = table({"damage": "1d4"}, {"healing": "1d4"}, {"temp_hp": "3"}, {"exhaustion": 1}, {"exhaustion": -1}, {})
SURGE = {"surge": True}
EMPTY, TWO_LEFT = {"points.spent": 92}, {"points.spent": 90}
AT_LIMIT = {"attempts_3": 3}
DEPLETED = {"closed": 8}
# The shipped mishaps roll many dice that multiply with others; the plain cases go through all of them.
SMALL_MISHAPS = {"mishaps": table({"effect": "blowback"}, {"effect": "fear"})}
VULNERABLE = Entry("effect-0", "vulnerability", "Vulnerable")
REBORN = Entry("effect-0", "reincarnation", "Reincarnation")


def veylantia(*args, **more):
    return case("veylantia", *args, **more)


def londolon(*args, **more):
    return case("londolon", *args, **more)


def candlebre(*args, **more):
    return case("candlebre", *args, **more)


def mana(*args, **more):
    return case("mana-check", *args, **more)


def river(*args, **more):
    return case("river-and-rain", *args, **more)


CASES = {
    "veylantia: a surge": veylantia("ice-storm", SURGE),
    "veylantia: a surge that wounds": veylantia("cone-of-cold", SURGE, hp=12),
    "veylantia: a surge at a lowered maximum": veylantia("ice-storm", SURGE, hp=9, max_hp=14, temp_hp=5),
    "veylantia: advantage": veylantia("ice-storm", SURGE, hp=15, rolls={"check.int": ADVANTAGE}),
    "veylantia: luck": veylantia("ice-storm", SURGE, hp=15, rolls={"check.int": Bonus(lucky=True)}),
    "veylantia: luck and advantage": veylantia("ice-storm", SURGE, rolls={"check.int": Bonus(advantage=1, lucky=True)}),
    "veylantia: a minimum": veylantia("ice-storm", SURGE, hp=15, rolls={"check.int": Bonus(minimum=10)}),
    "veylantia: guidance": veylantia("ice-storm", SURGE, hp=15, rolls={"check.int": BLESSED}),
    "veylantia: exhaustion, 2014": veylantia("ice-storm", SURGE, exhaustion=1),
    "veylantia: exhaustion, 2024": veylantia("ice-storm", SURGE, exhaustion=2, edition="2024"),
    "veylantia: fatal wounds": veylantia("cone-of-cold", SURGE, rules={"fatal_wounds": "6"}, counters={"wounds": 3}),
    "veylantia: house rules": veylantia(
        "ice-storm",
        SURGE,
        rules={"critical_harms": True, "harm_follows": "points-paid", "least_max_hp": 1},
        max_hp=9,
        hp=9,
    ),
    "veylantia: a surge from the panel": veylantia("surge", {"spell": "fireball"}, hp=10),
    "veylantia: a first cannibalization": veylantia("cannibalize", hp=4),
    "veylantia: a fourth cannibalization": veylantia("cannibalize", counters={"draws": 3}, hp=20),
    "veylantia: investing Constitution": veylantia("mage-armor", {"invest": "constitution"}),
    "veylantia: investing Constitution while hurt": veylantia("mage-armor", {"invest": "constitution"}, hp=29),
    "veylantia: a surge paid with Constitution": veylantia("stoneskin", {**SURGE, "invest": "constitution"}),
    "londolon: a check and the wild surges": londolon("fireball"),
    "londolon: nearly down": londolon("fireball", hp=3, temp_hp=1),
    "londolon: nearly exhausted to death": londolon("fireball", exhaustion=5),
    "londolon: exhaustion, 2024": londolon("magic-missile", {"level": 3}, exhaustion=3, edition="2024"),
    "londolon: depleted": londolon("fireball", counters={"points.spent": 15}, rules={"depleted_dc": "2 * shortfall"}),
    "londolon: depleted to death, or saved by a surge": londolon(
        "fireball",
        counters={"points.spent": 16},
        rules={"depleted_exhaustion": "1", "surge_table": MIXED},
        exhaustion=5,
    ),
    "londolon: subtle and improvised": londolon("fireball", {"subtle": True, "improvised": True}, hp=5),
    "londolon: naturals decide": londolon("fireball", rules={"one_fails": True, "check_dc": "2"}),
    "londolon: a priest": londolon("bless", caster="cleric"),
    "londolon: the GM's surge": londolon("surge", hp=6),
    "candlebre: refunds and fumbles": candlebre("fireball", hp=9),
    "candlebre: massive damage": candlebre("fireball", hp=2, max_hp=8, temp_hp=2),
    "candlebre: extras": candlebre("fireball", {"scaling": 1, "augment": ("range", "area"), "mind": 2, "body": 1}),
    "candlebre: up the die chain": candlebre("fireball", {"spirit_die": 2}),
    "candlebre: down the die chain": candlebre(
        "fireball", {"fast": True}, counters=AT_LIMIT, rules={"fast_casting": True}
    ),
    "candlebre: the top face counts": candlebre(
        "fireball", counters={"attempts_3": 6}, rules={"top_face_counts": True}
    ),
    "candlebre: a greater corruption": candlebre("prismatic-spray", level=13, counters={"attempts_7": 5}, hp=20),
    "candlebre: a major corruption": candlebre("cone-of-cold", level=9, hp=20, exhaustion=2, edition="2024"),
    "candlebre: exhausted to death": candlebre("fireball", counters=AT_LIMIT, exhaustion=5),
    "candlebre: burning hit points": candlebre("fireball", {"burn_hp": 3}, counters=TWO_LEFT, hp=24),
    "candlebre: burning to 0": candlebre("fireball", {"burn_hp": 5}, counters=EMPTY, hp=21),
    "candlebre: burning Constitution": candlebre("fireball", {"burn.con": 5}, counters=EMPTY),
    "candlebre: burning Constitution and hit points": candlebre(
        "fireball", {"burn.con": 2, "burn_hp": 3}, counters=EMPTY, hp=30
    ),
    "candlebre: death stops the spell": candlebre(
        "fireball", {"burn.con": 5}, counters=EMPTY, con=5, rules={"death_stops_spell": True}
    ),
    "candlebre: corruptions that wound and mend": candlebre(
        "fireball", counters=AT_LIMIT, hp=8, exhaustion=4, rules={"minor_corruptions": MIXED}
    ),
    "candlebre: an attack cantrip": candlebre("fire-bolt"),
    "candlebre: the GM's corruption": candlebre("corrupt", hp=3, rules={"minor_corruptions": MIXED}),
    "mana check: every boon and mishap": mana("fireball", hp=5),
    "mana check: every boon and mishap after Burnout": mana("fireball", {"burnout": True}, counters=DEPLETED, hp=16),
    "mana check: Burnout to 0": mana("fireball", {"burnout": True}, counters=DEPLETED, hp=13),
    "mana check: corruption": mana("fireball", level=2, hp=4, rules={**SMALL_MISHAPS, "mishap_corruption_die": 10}),
    "mana check: advantage": mana("fireball", rolls={"skill.arc": ADVANTAGE}, hp=6, rules=SMALL_MISHAPS),
    "mana check: disadvantage and bane": mana(
        "fireball", rolls={"skill.arc": replace(BANED, advantage=-1)}, hp=6, rules=SMALL_MISHAPS
    ),
    "mana check: advantage against exhaustion": mana("fireball", rolls={"skill.arc": ADVANTAGE}, exhaustion=1),
    "mana check: exhaustion, 2024": mana("fireball", {"level": 5}, exhaustion=3, edition="2024"),
    "mana check: depleted with disadvantage": mana(
        "fireball", counters=DEPLETED, rules={**SMALL_MISHAPS, "depleted_casting": "disadvantage"}
    ),
    "mana check: vulnerable": mana("fireball", entries=(VULNERABLE,), hp=10, rules={"altered_damage": "all"}),
    "mana check: tables that wound and mend": mana(
        "fireball", {"burnout": True}, counters=DEPLETED, hp=15, rules={"criticals": MIXED, "mishaps": MIXED}
    ),
    "mana check: an idle boon is rolled again": mana(
        "fireball",
        hp=3,
        rules={"reroll_idle_reopening": True, "criticals": table({"effect": "reopen"}, {"damage": "4"})},
    ),
    "river and rain: symptoms that wound": river("fireball", hp=1, slots=LAST_SLOT, rules={"symptoms": MIXED}),
    "londolon: resistant and vulnerable": londolon("surge", hp=5, temp_hp=1, defences=DEFENCES),
    "londolon: a third failed death save": londolon("surge", hp=0, death_failures=2, defences=DEFENCES),
    "candlebre: a fumble on the vulnerable": candlebre("fireball", hp=9, max_hp=20, defences=DEFENCES),
    "mana check: blowback on the immune": mana(
        "fireball", {"burnout": True}, counters=DEPLETED, hp=16, defences=DEFENCES, rules=SMALL_MISHAPS
    ),
    "mana check: reincarnation": mana(
        "fireball", entries=(REBORN,), exhaustion=5, edition="2024", rules={"mishaps": table({"exhaustion": 1}, {})}
    ),
}

# Nothing can go wrong in these, whatever their dice show, so the form has no odds.
RISKLESS = {
    "veylantia: a plain cast": veylantia("fireball"),
    "londolon: an attack spell": londolon("scorching-ray"),
    "river and rain: a slot": river("fireball", hp=1),
    "river and rain: the last slot": river("fireball", hp=1, slots=LAST_SLOT),
    "river and rain: meditation": river("meditate"),
}


def paid_in(situation):
    """What a ruling took in the form's own unit, read off the caster where it can be."""

    def points(seat):
        r = panels.reading("ilsa", seat, situation.rules)
        return r.system.pools(r)[0].spent + r.system.pools(r)[0].held

    def paid(before, after, decision):
        if not decision.cost or before.state.system in ("mana-check", "river-and-rain"):
            return decision.cost or 0
        if situation.command.options.get("invest") == "constitution":
            return drains(after.state).get("con", 0)
        if before.state.system == "londolon":  # a wild surge may move the pool too, which is no part of the price
            r = panels.reading("ilsa", before, situation.rules)
            return min(decision.cost, r.system.pools(r)[0].available)
        return points(after) - points(before)

    return paid


@pytest.mark.parametrize("name", CASES)
def test_the_odds_are_those_of_the_real_rulings(name):
    form = quote(CASES[name])
    assert not form.refusals
    assert form.odds
    counted = enumerating.odds(CASES[name], paid_in(CASES[name]))
    assert enumerating.figures(form.odds) == pytest.approx(enumerating.figures(counted), abs=1e-12)


@pytest.mark.parametrize("name", RISKLESS)
def test_a_form_without_odds_has_no_risk(name):
    form = quote(RISKLESS[name])
    assert (form.odds, form.refusals) == (None, ())
    cost = form.cost or 0
    assert enumerating.odds(RISKLESS[name], paid_in(RISKLESS[name])) == Odds(1, 0, 0, cost, cost, 0, 0)


def test_a_surge_by_hand():
    """DC 19 at +4: 15 or more succeeds. 4d6 hurt on 2 to 10 and 15 to 19, and 8d6 on a 1."""
    odds = quote(veylantia("ice-storm", SURGE, hp=99, max_hp=99)).odds
    assert odds.success == pytest.approx(6 / 20)
    assert odds.expected_harm == pytest.approx((14 * 14 + 28) / 20)
    assert (odds.worst_harm, odds.drop) == (48, 0)


class TestConstitution:
    def test_the_odds_count_the_hit_points_that_go_with_it(self):
        odds = quote(veylantia("mage-armor", {"invest": "constitution"})).odds
        assert (odds.expected_harm, odds.worst_harm) == (5, 5)

    def after(self, situation, face):
        decision = referee.decide(situation, face)
        seat, (change,) = situation.snapshot, decision.changes
        return simulated.after(seat.sheet, seat.state, change.state, change.deltas)

    def test_each_level_keeps_one_hit_point_as_in_dnd5e(self):
        sheet = self.after(candlebre("fireball", {"burn.con": 5}, counters=EMPTY, con=6), lambda _: 10)
        assert (sheet.abilities["con"], sheet.max_hp, sheet.hp, sheet.conditions) == (1, 5, 5, ())

    @pytest.mark.parametrize(("least", "left"), [(0, (0, ("dead",))), (1, (1, ("incapacitated", "unconscious")))])
    def test_it_counts_towards_the_maximum_that_a_surge_takes(self, least, left):
        """4 Constitution take 10 of the 32, and 4d6 take 24."""
        situation = veylantia("stoneskin", {**SURGE, "invest": "constitution"}, rules={"least_max_hp": least})
        sheet = self.after(situation, lambda size: 15 if size == 20 else 6)
        assert (sheet.max_hp, sheet.conditions) == left
        assert (quote(situation).odds.death > 0) == (not least)


class TestLargeTables:
    def quoted(self, rows):
        """The odds of a GM's surge on 32 hit points, and the work that they took."""
        paces = []
        situation = londolon("surge", rules={"surge_table": table(*rows)})
        return quote(replace(situation, pace=lambda: paces.append(1))).odds, len(paces)

    def test_ten_thousand_rows_that_all_differ_are_exact_in_one_path_each(self):
        odds, work = self.quoted({"damage": str(n)} for n in range(10_000))
        assert odds.drop == pytest.approx((10_000 - 32) / 10_000)
        assert odds.expected_harm == pytest.approx((sum(range(32)) + 32 * (10_000 - 32)) / 10_000)
        assert work < 2.1 * 10_000

    def test_rows_that_differ_only_in_words_share_a_path(self):
        odds, work = self.quoted([{"damage": "2d6"}, {"damage": "40"}, {}, {}] * 500)
        assert (odds.drop, odds.expected_harm) == pytest.approx((1 / 4, (7 + 32) / 4))
        assert work < 20
