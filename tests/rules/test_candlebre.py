"""Candle'Bre's rules, alternative readings, overrides and secrets. The worked examples are in scenarios/candlebre."""

import random
from statistics import mean
from typing import Any

import pytest
from msgspec.structs import replace

from leywarden import secrecy
from leywarden_rules import house_rules, simulated, srd
from leywarden_rules.commands import Cast, Creature
from leywarden_rules.engine import panels
from leywarden_rules.engine.forecast import quote
from leywarden_rules.engine.referee import decide
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, Tweaks
from leywarden_rules.sheet import Bonus, ClassLevel, Sheet
from leywarden_rules.srd.classes import CLASSES, new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import english
from support.playing import play

SCORES: Any = {"int": 18, "wis": 18, "cha": 18}
WIZARD = new_sheet("Gefflen", "wizard", 5, abilities=SCORES)
EMPTY = {"points.spent": 92}


def scenario(*steps: str, rules: str = "", caster: str = "wizard", level: int = 5, sheet: str = "") -> None:
    """Each step is the inside of a TOML inline table. A level 5 caster has +7 on the check."""
    listed = ",\n".join("{ " + step + " }" for step in steps)
    play(f"""
        system = "candlebre"
        step = [{listed}]
        [caster]
        class = "{caster}"
        level = {level}
        abilities = {{ int = 18, wis = 18, cha = 18 }}
        {sheet}
        [house_rules.candlebre]
        {rules}
    """)


def cast(spell: str, expect: str, options: str = "", *, more: str = "", **faces: int) -> str:
    dice = ", ".join(f"{die} = [{face}]" for die, face in faces.items())
    step = f'do = "cast", spell = "{spell}", with = {{ {options} }}, dice = {{ {dice} }}, expect = {{ {expect} }}'
    return f"{step}, {more}" if more else step


def adjust(values: str) -> str:
    return f'do = "adjust", set = {{ {values} }}'


def rest(length: str, expect: str) -> str:
    return f'do = "{length}-rest", expect = {{ {expect} }}'


def override(step: int, action: str, expect: str, values: str = "") -> str:
    return f'do = "override", step = {step}, action = "{action}", with = {{ {values} }}, expect = {{ {expect} }}'


def case(
    spell: str, sheet: Sheet = WIZARD, *, counters: dict[str, int] | None = None, rules: Any = None, **command: Any
) -> Case:
    seat = CasterSnapshot(sheet, State("candlebre", counters=counters or {}))
    found = srd.find(spell, sheet.edition)
    assert found
    return Case(Cast(found, **command), "a", seat, {"a": seat}, house_rules.check({"candlebre": rules or {}}))


def rolled(situation: Case, face: int) -> Decision:
    return decide(situation, lambda size: min(face, size))


def points_of(sheet: Sheet) -> object:
    return panels.readout("a", CasterSnapshot(sheet, State("candlebre")), house_rules.check({}), 0)["max_points"]


REFUSED, SUCCESS, FAILURE = 'outcome = "refused"', 'outcome = "success"', 'outcome = "failure"'
UNPREPARED = "prepared = false"


class TestPool:
    @pytest.mark.parametrize(("caster", "level", "points"), [("wizard", 1, 14), ("wizard", 5, 92), ("warlock", 5, 34)])
    def test_it_follows_the_slots(self, caster, level, points):
        assert points_of(new_sheet("A", caster, level)) == points

    def test_a_monster_needs_only_slots_or_a_caster_level(self):
        monster = replace(WIZARD, classes=(), npc=True)

        assert points_of(monster) == points_of(replace(monster, slots=())) == 92
        assert rolled(case("fireball", replace(monster, slots=())), 9).outcome == "success"

    def test_a_table_by_level_can_replace_it(self):
        scenario(rest("long", "max_points = 25"), rules='pool = "pick(level, 10, 25, 40)"', level=2)

    def test_a_short_rest_refills_only_the_pact_share_which_is_spent_first(self):
        scenario(
            cast("fireball", "points = 101, max_points = 106", d20=9),
            rest("short", "points = 106"),
            cast("fireball", "points = 81", "scaling = 4", d20=9),
            rest("short", "points = 95"),
            rest("short", "points = 95"),
            'do = "adjust", add = { points = 11 }',
            cast("fireball", "points = 101", d20=9),
            rest("short", "points = 106"),
            sheet='sheet = { slots = [["spell1", 1, 4, 4], ["spell2", 2, 3, 3], ["spell3", 3, 2, 2], '
            '["pact", 1, 2, 2]] }',
        )

    @pytest.mark.parametrize(("caster", "refills", "points"), [("wizard", "everything", 92), ("warlock", "nothing", 1)])
    def test_short_rests_can_be_house_ruled(self, caster, refills, points):
        rules = f'short_rest_refills = "{refills}"'
        scenario(adjust("points = 1"), rest("short", f"points = {points}"), rules=rules, caster=caster)

    def test_a_block_stops_a_warlocks_short_rest_too(self):
        scenario(adjust("points = 1"), 'do = "block-recovery"', rest("short", "points = 1"), caster="warlock")

    def test_a_listed_condition_blocks_recovery(self):
        poisoned = 'sheet = { conditions = ["poisoned"] }'
        rules = 'blocking_conditions = ["Poisoned"]'
        scenario(adjust("points = 1"), rest("long", "points = 1"), rules=rules, sheet=poisoned)

    def test_the_gm_can_block_a_poisoned_casters_rest_afterwards(self):
        scenario(
            adjust("points = 1"),
            rest("long", 'points = 92, says = "poisoned"'),
            override(2, "fact", "points = 1", "blocked = true"),
            sheet='sheet = { conditions = ["poisoned"] }',
        )


class TestClasses:
    @pytest.mark.parametrize(
        ("caster", "doubled", "burns", "bonus"),
        [
            ("artificer", True, False, 7),
            ("bard", False, False, 4),
            ("cleric", True, True, 7),
            ("druid", True, True, 7),
            ("paladin", True, True, 7),
            ("ranger", False, False, 7),
            ("sorcerer", False, False, 7),
            ("warlock", False, True, 7),
            ("wizard", True, True, 7),
        ],
    )
    def test_who_prepares_burns_and_adds_proficiency(self, caster, doubled, burns, bonus):
        sheet = new_sheet("A", caster, 5, abilities=SCORES)

        unprepared = rolled(case("shield", sheet, prepared=False), 10)
        burning = rolled(case("shield", sheet, counters=EMPTY, options={"burn_hp": 2}), 10)

        assert unprepared.cost == (4 if doubled else 2)
        assert [row.bonus for row in unprepared.card.rows if row.dice] == [bonus]
        assert burning.outcome == ("success" if burns else "refused")

    def test_an_unknown_class_neither_prepares_nor_burns(self):
        witch = replace(WIZARD, classes=(ClassLevel("witch", 5, "full", "int"),))

        assert rolled(case("shield", witch, prepared=False), 10).cost == 2
        assert rolled(case("shield", witch, counters=EMPTY, options={"burn_hp": 2}), 10).outcome == "refused"

    def test_a_multiclass_casts_each_spell_as_its_own_class(self):
        both = replace(
            WIZARD,
            classes=(*WIZARD.classes, ClassLevel("bard", 1, "full", "cha")),
            abilities=WIZARD.abilities | {"cha": 14},
        )

        decision = rolled(case("healing-word", both, caster_class="bard", prepared=False), 10)

        assert (decision.cost, [row.bonus for row in decision.card.rows if row.dice]) == (2, [2])

    def test_artificers_scale_but_augment_only_from_a_whitelist(self):
        steps = cast("fireball", "cost = 10", "scaling = 1"), cast("fireball", REFUSED, 'augment = ["no-material"]')
        scenario(*steps, caster="artificer", level=9)
        allowed = cast("fireball", "cost = 7", 'augment = ["no-material"]')
        scenario(allowed, caster="artificer", level=9, rules='augmentations = ["no-material"]')

    def test_clerics_call_it_holy_sacrifice(self):
        scenario(adjust("points = 0"), cast("bless", 'says = "Holy Sacrifice"', "burn_hp = 2"), caster="cleric")

    @pytest.mark.parametrize("caster", ["artificer", "ranger"])
    def test_those_spared_by_fumbles_are_still_corrupted_beyond_the_limit(self, caster):
        scenario(
            cast("fireball", "corruptions = []", d20=1),
            adjust("attempts_3 = 4"),
            cast("fireball", 'corruptions = ["minor"]', d16=16),
            caster=caster,
            level=9,
        )

    @pytest.mark.parametrize("edition", ["2014", "2024"])
    @pytest.mark.parametrize("caster", [name for name, taken in CLASSES.items() if taken.progression != "none"])
    def test_level_20_casts_every_spell_up_to_7th_level(self, caster, edition):
        sheet = new_sheet("A", caster, 20, edition, {"int": 20, "wis": 20, "cha": 20})
        situation = replace(case("light", sheet), tweaks=Tweaks(answers={"retarget": "decline"}))
        for spell in srd.spells(edition).values():
            outcome = rolled(replace(situation, command=Cast(spell)), 19).outcome
            assert outcome == ("success" if spell.level <= 7 else "refused"), spell.id


class TestCrafting:
    def test_an_unknown_spell_is_refused(self):
        scenario(cast("fireball", f"{REFUSED}, points = 92", more="known = false"))

    def test_the_tables_can_be_extended(self):
        scenario(cast("wish", f"{SUCCESS}, cost = 10, dc = 28", d20=18), rules="highest_level = 9", level=20)

    def test_scaling_stops_at_9th_level_and_needs_a_scalable_spell(self):
        scenario(
            cast("ice-storm", "level = 9, dc = 18, attempts_4 = 1", "level = 9", d20=11),
            cast("ice-storm", REFUSED, "scaling = 6"),
            cast("shield", REFUSED, "scaling = 1"),
            level=7,
        )

    def test_overflow_can_be_charged_and_wasted(self):
        options = 'scaling = 4, augment = ["range"]'
        step = cast("magic-missile", "cost = 11, level = 4, points = 90", options, d20=20)
        scenario(step, rules='overflow = "waste"')

    def test_buy_offs_can_stand_outside_the_cap(self):
        options = 'scaling = 4, augment = ["no-concentration"]'
        scenario(cast("bless", REFUSED, options))
        scenario(cast("bless", "cost = 14, energy = 10", options), rules="buy_offs_take_energy = false")

    def test_a_spell_can_keep_its_concentration_or_priced_material(self):
        scenario(
            cast("haste", REFUSED, 'augment = ["no-concentration"]'),
            cast("revivify", REFUSED, 'augment = ["no-material"]'),
            cast("fly", "cost = 17", 'augment = ["no-concentration", "no-material"]'),
            rules="keeps_priced_material = true\nspell.haste.keeps_concentration = true",
        )

    def test_the_whole_cost_can_double(self):
        step = cast("fireball", "cost = 20", "scaling = 1", more=UNPREPARED)
        scenario(step, rules='unprepared_surcharge = "base + extras"')

    def test_a_lost_book_can_double_costs_at_once(self):
        scenario('do = "lose-spellbook"', cast("shield", "cost = 4"), rules='lost_book_doubles = "at-once"')

    def test_a_ritual_is_checked_but_neither_costs_nor_refunds(self):
        step = cast("detect-magic", "cost = 0, dc = 12, points = 50", "ritual = true", more=UNPREPARED, d20=20)
        scenario(adjust("points = 50"), step)

    def test_later_rays_keep_their_larger_dice_until_the_next_casting(self):
        again = 'running = "recent"'
        scenario(
            cast("scorching-ray", "points = 86", 'augment = ["damage-die"]', d20=9),
            cast("scorching-ray", "points = 86, plan = { damage_die_steps = 1 }", "repeat = true", more=again),
            cast("scorching-ray", "points = 83", d20=9),
            cast("scorching-ray", "plan = { damage_die_steps = 0 }", "repeat = true", more=again),
        )

    @pytest.mark.parametrize("spell", ["poison-spray", "guardian-of-faith", "arcane-sword", "web", "cure-wounds"])
    def test_larger_dice_are_not_sold_where_none_would_grow(self, spell):
        scenario(cast(spell, REFUSED, 'augment = ["damage-die"]'), level=7)

    def test_fast_casting_is_refused_until_it_is_turned_on(self):
        assert "fast" not in [field.key for field in quote(case("fireball")).fields]
        assert rolled(case("fireball", options={"fast": True}), 10).outcome == "refused"

    @pytest.mark.parametrize(("timing", "says"), [("subtract", "minus 13"), ("add", "plus 13"), ("display", "iMod 13")])
    def test_imod_timing(self, timing, says):
        scenario(cast("fireball", f'says = "{says}"', d20=9), rules=f'imod_timing = "{timing}"')


class TestCheck:
    def test_another_die_chain(self):
        rules = "fast_casting = true\ndie_chain = [20, 12, 10, 8, 6, 4]"
        scenario(cast("fireball", "die = 12", "fast = true"), cast("shield", "die = 20", "spirit_die = 1"), rules=rules)

    @pytest.mark.parametrize(("counts", "outcome"), [("false", FAILURE), ("true", SUCCESS)])
    def test_the_top_face_of_a_reduced_die(self, counts, outcome):
        scenario(adjust("attempts_3 = 4"), cast("fireball", outcome, d14=14), rules=f"top_face_counts = {counts}")

    def test_spirit_cannot_be_spent_twice(self):
        scenario(adjust("attempts_3 = 3"), cast("fireball", REFUSED, "spirit_die = 3, spirit_exhaustion = 1"))

    @pytest.mark.parametrize(("edition", "outcome"), [("2014", "success"), ("2024", "failure")])
    def test_exhaustion_counts_only_in_2024(self, edition, outcome):
        assert rolled(case("fireball", replace(WIZARD, edition=edition, exhaustion=1)), 9).outcome == outcome

    def test_the_check_is_the_attack_and_only_gms_see_armour_classes(self):
        targets = (Creature("x", "Goblin", ac=15), Creature("y", "Knight", ac=16), Creature("z", "Shape"))

        decision = rolled(case("fire-bolt", targets=targets), 8)

        assert (decision.plan.attack, decision.plan.attack_roll.total, len(decision.dice)) == ("given", 15, 1)
        assert [english(row.text) for row in decision.card.rows if row.gm] == [
            "It hits Goblin (AC 15).",
            "It misses Knight (AC 16).",
        ]

    def test_the_attack_can_take_its_own_bonus_or_its_own_roll(self):
        wand = replace(WIZARD, rolls={"attack.spell": Bonus(flat=5)})

        assert rolled(case("fire-bolt", wand, rules={"attack_roll": "same-die"}), 8).plan.attack_roll.total == 17
        assert rolled(case("fire-bolt", wand, rules={"attack_roll": "separate"}), 8).plan.attack == "roll"

    @pytest.mark.parametrize(("count", "total"), [(1, 21), (-1, 13)])
    def test_bless_and_bane_count_on_an_attack_with_its_own_bonus(self, count, total):
        blessed = replace(WIZARD, rolls={"attack.spell": Bonus(5, ((count, 4),))})

        attack = rolled(case("fire-bolt", blessed, rules={"attack_roll": "same-die"}), 8).plan.attack_roll

        assert [(dice.faces, dice.negative) for dice in attack.dice] == [((8,), False), ((4,), count < 0)]
        assert attack.total == total


class TestResults:
    def test_neither_the_surcharge_nor_burned_points_are_refunded(self):
        scenario(
            cast("fireball", "points = 87", more=UNPREPARED, d20=15),
            adjust("points = 2"),
            cast("fireball", "points = 2, hp = 7", "burn_hp = 3", d20=15),
        )

    def test_bought_and_rolled_range_multiply(self):
        scenario(cast("fireball", "plan = { range_multiplier = 4 }", 'augment = ["range"]', d20=19))

    def test_a_free_retarget_needs_no_question(self):
        assert rolled(case("fire-bolt"), 13).outcome == "success"
        assert rolled(case("fire-bolt", rules={"retarget_cost": "max(1, spell_level)"}), 13).outcome == "asking"

    def test_a_retarget_that_cannot_be_paid_is_not_offered(self):
        assert rolled(case("fireball", counters=EMPTY, options={"burn_hp": 5}), 19).outcome == "success"

    @pytest.mark.parametrize(("fumbles", "hp"), [("with-chart", 0), ("always", -3), ("never", 0)])
    def test_fumbles_without_the_chart(self, fumbles, hp):
        situation = case("fireball", rules={"results_chart": False, "fumbles": fumbles})

        assert rolled(situation, 1).changes[0].deltas.hp == hp

    def test_a_fumble_can_kill(self):
        step = 'do = "cast", spell = "fireball", dice = { d20 = [1], d6 = [6, 6, 6] }, expect.conditions = ["dead"]'
        scenario(step, sheet="hp = 9")

    @pytest.mark.parametrize(("fumbles", "fireballs"), [("never", 25.5), ("with-chart", 23.7)])
    def test_refunds_stretch_eighteen_fireballs_to_about_twenty_five(self, fumbles, fireballs):
        """Fumbles end some days early, by knocking out a wizard with 22 hit points."""
        dice, start = random.Random(1), case("fireball", rules={"casting_limit": False, "fumbles": fumbles})

        def day() -> int:
            seat, casts = start.snapshot, 0
            while True:
                situation = replace(start, snapshot=seat, number=casts, tweaks=Tweaks(answers={"retarget": "decline"}))
                decision = decide(situation, lambda size: dice.randint(1, size))
                if decision.outcome == "refused":
                    return casts
                change, casts = decision.changes[0], casts + 1
                seat = CasterSnapshot(
                    simulated.after(seat.sheet, seat.state, change.state, change.deltas), change.state
                )

        assert mean(day() for _ in range(300)) == pytest.approx(fireballs, abs=0.7)


class TestBurn:
    def test_fields_appear_only_with_a_shortfall_and_start_at_nothing(self):
        short = quote(case("fireball", counters={"points.spent": 90}))

        assert not [field for field in quote(case("fireball")).fields if field.key.startswith("burn")]
        assert [(field.value, field.max) for field in short.fields if field.key.startswith("burn")] == [(0, 3)] * 7
        assert "must buy 3 more" in english(short.refusals[0])

    def test_exactly_the_shortfall_is_burned(self):
        scenario(
            cast("fireball", "hp = 22, exhaustion = 0", "burn_hp = 1", d20=9),
            adjust("points = 3"),
            cast("fireball", REFUSED, "burn_hp = 1"),
            cast("fireball", REFUSED, "burn_hp = 2, burn = { str = 1 }"),
        )

    def test_temporary_hit_points_do_not_pay(self):
        scenario(adjust("points = 0, temp_hp = 9"), cast("shield", "hp = 12, temp_hp = 9", "burn_hp = 2"))

    def test_an_ability_cannot_go_below_0(self):
        scenario(adjust("points = 0"), cast("fireball", REFUSED, "scaling = 2, burn = { str = 11, dex = 4 }"))

    def test_stricter_readings(self):
        scenario(adjust("points = 1"), cast("shield", REFUSED, "burn_hp = 1"), rules="burn_only_when_empty = true")
        mixed = cast("shield", REFUSED, "burn_hp = 1, burn = { str = 1 }")
        scenario(adjust("points = 0"), mixed, rules="burn_mixing = false")

    @pytest.mark.parametrize(("stops", "outcome"), [("false", SUCCESS), ("true", FAILURE)])
    def test_an_unlimited_burn_kills_by_massive_damage(self, stops, outcome):
        scenario(
            adjust("points = 0, hp = 3"),
            cast("fireball", f'{outcome}, conditions = ["dead"]', "burn_hp = 5", d20=9),
            rules=f"burn_past_zero = true\ndeath_stops_spell = {stops}",
        )

    def test_its_exhaustion_stacks_with_the_limits_and_spirit_does_not_cancel_it(self):
        start = adjust("points = 4, attempts_3 = 3")
        both = "burn_hp = 1, spirit_exhaustion = 2"
        scenario(start, cast("fireball", REFUSED, both), cast("fireball", "exhaustion = 2", "burn_hp = 1", d16=12))
        scenario(start, cast("fireball", "exhaustion = 0", both, d16=12), rules="spirit_cancels_burn = true")

    def test_the_sixth_level_of_exhaustion_kills(self):
        step = cast("shield", f'{SUCCESS}, conditions = ["dead"]', "burn_hp = 2", d20=9)
        scenario(adjust("points = 0, exhaustion = 5"), step)

    def test_the_player_chooses_which_ability_recovers(self):
        burned = adjust("points = 0"), cast("fireball", SUCCESS, "burn = { str = 3, dex = 2 }", d20=9)
        chosen = rest("long", "abilities = { str = 7, dex = 9 }") + ', choose = "dex"'
        scenario(*burned, chosen, rest("long", "abilities = { str = 8, dex = 9 }"))
        each = rest("long", "abilities = { str = 8, dex = 9, con = 10 }")
        scenario(*burned, each, rules="recovery_per_ability = true")


class TestLimits:
    def test_minor_arcana_have_none(self):
        scenario(*[cast("invisibility", "dc = 14, exhaustion = 0", d20=9)] * 5)

    @pytest.mark.parametrize(
        ("rules", "third", "fourth"),
        [
            ("", 19, 18),
            ('limit_applies_to = "all-together"', 19, 24),
            ('limit_applies_to = "highest-level"', 16, 18),
            ("casting_limit = false", 16, 18),
        ],
    )
    def test_what_the_limit_covers(self, rules, third, fourth):
        safe = [cast("fireball", "dc = 16", d20=9)] * 3
        steps = cast("fireball", f"dc = {third}"), cast("ice-storm", f"dc = {fourth}")
        scenario(*safe, *steps, rules=f"results_chart = false\n{rules}", level=7)

    def test_penalties_can_build_per_level(self):
        steps = adjust("attempts_3 = 5, attempts_4 = 3"), cast("ice-storm", "dc = 21, die = 16")
        scenario(*steps, rules="penalty_per_level = true", level=7)

    def test_a_spell_above_the_casters_slots(self):
        scenario(cast("ice-storm", "dc = 21, exhaustion = 1"), cast("ice-storm", "dc = 24, over_limit = 2"))
        scenario(cast("ice-storm", "dc = 18, exhaustion = 0"), rules='above_slots = "allow"')
        scenario(cast("ice-storm", REFUSED), rules='above_slots = "refuse"')
        scenario(cast("invisibility", "dc = 14, exhaustion = 0"), level=1)

    @pytest.mark.parametrize("applies_to", ["each-level", "all-together", "highest-level"])
    def test_such_a_spell_neither_uses_up_safe_attempts_nor_makes_them_count_against_it(self, applies_to):
        safe = cast("fireball", "dc = 16", d20=15)
        steps = safe, safe, cast("ice-storm", "dc = 21", d16=12), safe, cast("fireball", "dc = 22, over_limit = 2")
        scenario(*steps, rest("long", "over_limit = 0"), rules=f'limit_applies_to = "{applies_to}"')

    def test_a_granted_spell_has_safe_attempts_at_any_level_and_adds_to_no_later_penalty(self):
        granted = cast("ice-storm", "dc = 18, exhaustion = 0, over_limit = 0", more='source = "innate"', d20=15)
        scenario(granted, cast("cone-of-cold", "dc = 23", d16=15), cast("ice-storm", "dc = 24, over_limit = 2"))

    @pytest.mark.parametrize(
        ("spell", "level", "exhaustion", "tier"),
        [
            ("ice-storm", 4, 1, "minor"),
            ("cone-of-cold", 5, 2, "major"),
            ("disintegrate", 6, 2, "major"),
            ("finger-of-death", 7, 3, "greater"),
        ],
    )
    def test_exhaustion_and_corruption_by_level(self, spell, level, exhaustion, tier):
        step = cast(spell, f'exhaustion = {exhaustion}, corruptions = ["{tier}"]', "mind = 1", d16=16)
        scenario(adjust(f"attempts_{level} = 5"), step, level=13)

    def test_the_gm_can_hold_casts_beyond_the_limit(self):
        rules = {"hold_overreach": True}

        assert rolled(case("fireball", rules=rules, counters={"attempts_3": 2}), 9).outcome == "success"
        assert rolled(case("fireball", rules=rules, counters={"attempts_3": 3}), 9).outcome == "held"


class TestCorruption:
    def test_the_tables_have_distinct_rows(self):
        rules = Rules()
        tables = (rules.minor_corruptions, rules.major_corruptions, rules.greater_corruptions)

        assert len({row.name for table in tables for row in table.rows}) == 36

    def test_its_onset_passes_and_its_mark_stays(self):
        scenario(
            'do = "corrupt", tier = "greater", dice = { d12 = [2] }, expect = { conditions = ["stunned"] }',
            'do = "wait", rounds = 1, expect = { conditions = [] }',
            rest("long", 'corruptions = ["greater"]'),
        )

    @pytest.mark.parametrize(("rows", "hp"), [("[]", 22), ('[{ low = 1, high = 4, text = "Ow", damage = "3" }]', 19)])
    def test_a_gms_own_table(self, rows, hp):
        step = cast("fireball", f'hp = {hp}, corruptions = ["minor"]', d16=12)
        scenario(adjust("attempts_3 = 3"), step, rules=f"minor_corruptions = {{ rows = {rows} }}")


class TestOverrides:
    def test_undo_returns_everything_that_a_desperate_cast_took(self):
        scenario(
            adjust("points = 1, attempts_3 = 3"),
            cast("fireball", 'hp = 12, corruptions = ["minor"]', "burn_hp = 2, burn = { str = 2 }, mind = 1", d16=12),
            'do = "undo", step = 2, expect = { points = 1, hp = 22, exhaustion = 0, abilities = { str = 10 }, '
            "mind = 3, attempts_3 = 3, corruptions = [] }",
        )

    def test_a_forced_success_has_no_fumble_and_a_forced_failure_no_refund(self):
        scenario(
            cast("fireball", 'corruptions = ["minor"]', d20=1),
            override(1, "succeed", f"{SUCCESS}, hp = 22, points = 87, corruptions = []"),
            cast("fireball", "points = 87", d20=15),
            override(3, "fail", f"{FAILURE}, hp = 22, points = 82"),
        )

    def test_a_lower_cost_lessens_the_burn(self):
        scenario(
            adjust("points = 2"),
            cast("fireball", "hp = 7", "burn_hp = 3", d20=9),
            override(2, "cost", f"{SUCCESS}, hp = 17, exhaustion = 1", "cost = 3"),
            override(2, "cost", f"{SUCCESS}, hp = 22, exhaustion = 0, points = 2", "cost = 0"),
        )

    def test_it_was_prepared(self):
        scenario(
            adjust("points = 7"),
            cast("fireball", "hp = 7", "burn_hp = 3", more=UNPREPARED, d20=9),
            override(2, "fact", f"{SUCCESS}, hp = 22, points = 2", "prepared = true"),
        )

    def test_a_cast_let_through_takes_what_points_there_are(self):
        scenario(adjust("points = 2"), cast("fireball", REFUSED), override(2, "allow", "points = 0, exhaustion = 0"))

    def test_an_unsettled_cast_pays_in_full_and_rolls_its_own_attack(self):
        decision = rolled(replace(case("scorching-ray"), unsettled=True), 20)

        assert (decision.outcome, decision.dice, decision.plan.attack) == ("success", {}, "roll")
        assert decision.changes[0].state.counters == {"points.spent": 3}


class TestSecrets:
    def test_a_blind_high_roll_looks_like_any_success(self):
        blind = replace(case("fireball"), visibility="blind")

        high, plain = rolled(blind, 20), rolled(blind, 9)

        assert (high.outcome, high.plan, high.card.buttons) == (plain.outcome, plain.plan, plain.card.buttons)
        assert high.changes[0].state != plain.changes[0].state
        assert secrecy.public_state(high.changes[0].state) == plain.changes[0].state

    def test_the_gm_charges_a_blind_retarget(self):
        step = cast("fireball", "points = 92", more='visibility = "blind"', d20=19)
        scenario(step, override(1, "fact", "points = 89", "retarget = true"))

    def test_a_hidden_refund_lessens_a_later_burn_without_a_refusal(self):
        scenario(
            adjust("points = 2"),
            cast("shield", "points = 2", more='visibility = "blind"', d20=15),
            cast("invisibility", f"{SUCCESS}, hp = 17", "burn_hp = 3", d20=9),
        )

    def test_revealing_a_high_roll_does_not_reopen_the_cast(self):
        step = cast("fireball", SUCCESS, more='visibility = "blind"', d20=19)
        scenario(step, override(1, "reveal", f'{SUCCESS}, points = 92, says = "Offer new targets"'))

    def test_a_blind_corruption_is_not_named(self):
        state = rolled(replace(case("fireball"), visibility="blind"), 1).changes[0].state

        assert [(english(e.label), e.detail) for e in secrecy.public_state(state).entries] == [("Hidden effect", "")]


class TestOdds:
    def test_a_plain_fireball(self):
        odds = quote(case("fireball")).odds

        assert (odds.success, odds.expected_cost, odds.expected_harm) == pytest.approx((0.6, 3.5, 10.5 / 20))

    def test_they_follow_the_die_chain(self):
        assert quote(case("fireball", counters={"attempts_3": 3})).odds.success == pytest.approx(5 / 16)

    def test_a_fatal_burn_is_announced(self):
        frail = replace(WIZARD, abilities=WIZARD.abilities | {"str": 5})

        form = quote(case("fireball", frail, counters=EMPTY, options={"burn.str": 5}))

        assert form.odds.death == 1
        assert "This burn will kill Gefflen." in map(english, form.notes)
