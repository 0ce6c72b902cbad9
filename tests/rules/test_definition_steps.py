"""What each word of a definition does, played through a real table."""

from pathlib import Path

import pytest

from support.command_line import leywarden
from support.defining import WIZARD, cast, plays, step

ROOT = Path(__file__).parents[2]
POOL = '[counter.points]\nkind = "pool"\nmax = 10\nreset = "long-rest"\n'


def says(formula, value, spell="fireball", dice=None, before="", **caster):
    steps = f"{before}\n[[cast]]\ndo = 'note'\ntext = '''<{{{formula}}}>'''"
    plays(steps, cast(spell, dice, says=f"<{value}>"), caster=caster)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("rank + spell_level * 10 + level * 100", 533),
        ("highest_slot", 3),
        ("over_slots(rank)", 16),
        ("over_slots(pick(rank, 1, 2, 4))", 18),
        ("slots(2) + max_slots(1) * 10 + slots_left * 100", 943),
        ("school", "evocation"),
        ('school == "Evocation" and school not in ("illusion", "necromancy")', 1),
        ('"hot" if damage_type = "fire" else "cold"', "hot"),
        ('levels("wizard") + levels("bard")', 5),
        ('has("poisoned")', 0),
        ("hit_dice + hit_die + con_score", 25),
        ("area + verbal + concentration + material + range", 153),
        ("7 / 2", 3),
        ("TRUE + true", 2),
        ("caster", "Caster"),
        ("rank => 3 && rank =< 3 && rank <> 4 || 0", 1),
        ("(rank \u2265 3) + (rank \u2264 2) + (rank \u2260 2) + 8 \u00f7 2 \u2013 1", 5),
        ('levels("ranger-ua") + levels("warden") + has("bleeding") + (caster_class == "blood hunter")', 0),
    ],
)
def test_a_formula_reads_the_sheet_and_the_spell(formula, value):
    says(formula, value)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("x", 14),
        ("x.matching", 2),
        ("x.highest * 10 + x.lowest", 51),
        ("count(x, 4, 6)", 2),
        ("count(x, 1)", 1),
        ("highest(x, 3)", 12),
        ("lowest(x, 2)", 3),
        ("x.rolled", 1),
    ],
)
def test_a_roll_gives_its_separate_faces(formula, value):
    says(
        formula, value, dice={"d6": [5, 1, 5, 2]}, before="[[cast]]\ndo = 'roll'\nname = 'x'\ndice = '(rank + 1)d6 + 1'"
    )


@pytest.mark.parametrize(
    ("dice", "faces", "total"),
    [
        ("d20", {"d20": [7]}, 7),
        ("d% % 10", {"d100": [97]}, 7),
        ("2D6 - mod", {"d6": [3, 4]}, 4),
        ("rank d4", {"d4": [1, 2, 3]}, 6),
        ("d(2 * rank + 2)", {"d8": [8]}, 8),
        ("10 + 2 * d4 + d6", {"d4": [3], "d6": [1]}, 17),
        ("d6 if cantrip else d8", {"d8": [2]}, 2),
        ("(rank - 3)d6 + 1", {}, 1),
        ("d4 - 10", {"d4": [4]}, 0),
    ],
)
def test_dice_are_written_as_at_a_table(dice, faces, total):
    says("x", total, dice=faces, before=f"[[cast]]\ndo = 'roll'\nname = 'x'\ndice = '{dice}'")


def test_a_skipped_roll_is_no_low_roll():
    skipped = "[[cast]]\ndo = 'roll'\nname = 'x'\ndice = 'd20'\nif = 'cantrip'"
    says("(x <= 2) + (x + 1 == 1) + x.rolled + 10 * (not x > 5)", 10, before=skipped)


@pytest.mark.parametrize(
    ("keys", "faces", "total"),
    [
        ("", [10], 16),
        ("using = 'flat'\nbonus = 1", [10], 11),
        ("using = 'con-save'", [10], 12),
        ("using = 'casting-save'", [10], 16),
        ("using = 'Sleight of Hand'\nability = 'casting'", [10], 13),
        ("using = 'concentration'", [10], 12),
        ("advantage = 'rank - 5'", [10, 4], 10),
    ],
)
def test_a_check_has_the_sheets_bonus(keys, faces, total):
    check = f"[[cast]]\ndo = 'check'\nname = 'x'\ndc = 15\n{keys}"
    says("x * 100 + x.margin + 50", total * 100 + total - 15 + 50, dice={"d20": faces}, before=check)


def test_the_level_is_held_to_what_the_caster_can_reach():
    plays(
        "",
        cast(options={"level": 4}, outcome="refused", says="up to level 3, not 4"),
        cast("cone-of-cold", outcome="refused"),
        cast("magic-missile", options={"level": 3}, level=3, slots={"spell3": 2}),
        cast("fire-bolt", level=0),
    )


class TestPaying:
    PAY = POOL + "[[cast]]\ndo = 'pay'\nfrom = 'points'\namount = '2 * rank'\n"

    def test_the_price_is_needed_whole_and_a_gm_can_change_or_undo_it(self):
        plays(
            self.PAY,
            cast(cost=6, points=4),
            cast(outcome="refused", points=4, says="it costs 6, and Caster has 4"),
            step("override", step=1, action="cost", expect={"points": 9}) | {"with": {"cost": 1}},
            step("undo", step=1, expect={"points": 10}),
        )

    def test_a_scroll_a_ritual_and_a_free_cast_pay_nothing_but_what_is_always_due(self):
        plays(
            self.PAY + "[[cast]]\ndo = 'pay'\nfrom = 'hp'\nalways = true",
            cast(points=10, hp=29) | {"source": "scroll"},
            cast("detect-magic", options={"ritual": True}, points=10, hp=28),
            cast(options={"free": True}, points=10, hp=27),
        )

    def test_a_second_source_covers_the_rest(self):
        plays(
            self.PAY + "rest_from = 'hp'\nlower_max = true",
            cast(points=4, hp=30),
            cast(points=0, hp=28, max_hp=28, cost=6),
            step("damage", amount=22),
            cast(outcome="refused", hp=6),
        )

    def test_taking_what_there_is_leaves_the_rest_unpaid(self):
        plays(
            self.PAY + "if_short = 'take'\n[[cast]]\ndo = 'exhaust'\namount = 'unpaid'",
            cast(),
            cast(points=0, exhaustion=2),
        )

    def test_a_payment_that_follows_the_dice_fails_the_spell_and_never_refuses_it(self):
        plays(
            POOL
            + "[[cast]]\ndo = 'roll'\nname = 'x'\ndice = 'd12'\n[[cast]]\ndo = 'pay'\nfrom = 'points'\namount = 'x'",
            cast(dice={"d12": [11]}, outcome="failure", points=10),
            cast(dice={"d12": [10]}, outcome="success", points=0),
        )

    def test_a_payment_that_does_not_depend_on_earlier_dice_still_refuses(self):
        roll = "[[cast]]\ndo = 'roll'\nname = 'x'\ndice = 'd12'\n"
        plays(roll + self.PAY, cast(), cast(outcome="refused", points=4))

    def test_slots_are_spent_from_the_lowest_that_fits(self):
        plays(
            "slots = 'spent'",
            cast("fire-bolt", slots={"spell1": 1}),
            cast("shield", level=1, slots={"spell1": 0}),
            cast("shield", level=3, slots={"spell3": 0}),
            cast("shield", outcome="refused", says="no level 1 slot"),
            caster={"slots": {"spell1": 1, "spell3": 1}},
        )

    def test_a_warlock_spends_a_pact_slot_at_its_level(self):
        plays("slots = 'spent'", cast("hellish-rebuke", level=3, slots={"pact": 1}), caster={"class": "warlock"})

    def test_hit_dice_can_pay(self):
        plays(
            "[[cast]]\ndo = 'pay'\nfrom = 'hit dice'\namount = 'rank'",
            cast(hit_dice=2),
            cast(outcome="refused"),
            step("long-rest", expect={"hit_dice": 4}),
        )


class TestCounters:
    def test_a_track_keeps_its_bounds_on_both_sides_of_its_start(self):
        text = """
            counter.mood = { start = 2, min = -3, max = 5, reset = "short-rest", bands = { low = -3, high = 3 } }
            option.by = { kind = "number", min = -9, max = 9 }
            cast = [{ do = "add", counter = "mood", amount = "by" }]
        """
        moves = [(-4, -2), (-4, -3), (1, -2), (9, 5), (-1, 4)]
        plays(
            text,
            *(cast(options={"by": by}, mood=mood) for by, mood in moves),
            cast(options={"by": 0}, mood="high"),
            step("adjust", set={"mood": 1}, expect={"mood": "low"}),
            step("short-rest", expect={"mood": 2}),
        )

    def test_a_rest_resets_a_lock_that_an_override_later_puts_before_it(self):
        text = """
            counter.barred = { kind = "lock", per = "spell", reset = "long-rest" }
            cast = [
                { do = "require", that = "not barred", reason = "Barred." },
                { do = "check", name = "x", dc = 15, decides = true },
                { do = "set", counter = "barred", amount = 1, if = "failed" },
            ]
        """
        plays(
            text,
            cast(dice={"d20": [15]}, barred=[]),
            step("long-rest"),
            cast("shield", dice={"d20": [2]}, barred=["shield"]),
            step("override", step=1, action="fail", expect={"barred": ["shield"]}),
            cast("shield", outcome="refused"),
            step("adjust", set={"barred.shield": 0}, expect={"barred": []}),
        )

    def test_an_amount_spills_from_the_lowest_level_upwards(self):
        text = """
            counter.heat = { per = "level" }
            cast = [{ do = "add", counter = "heat", amount = "rank" }]
            action.cool.steps = [{ do = "add", counter = "heat", amount = -2, at = "lowest" }]
            action.fan.steps = [{ do = "add", counter = "heat", amount = "rank", at = "each", if = "total(heat) < 3" }]
            action.pick.steps = [{ do = "reset", counter = "heat", at = "ask" }]
        """
        plays(
            text,
            cast(),
            cast("shield", heat=["1", "3"]),
            step("cool", expect={"heat.1": 0, "heat.3": 2}),
            step("fan", expect={"heat.0": 0, "heat.3": 5, "heat.9": 9}),
            step("pick", choose="3", expect={"heat.3": 0, "heat.2": 2}),
        )

    def test_a_maximum_follows_the_sheet_and_the_house_rules(self):
        text = """
            setting.extra = { kind = "number" }
            counter.points = { kind = "pool", max = "over_slots(rank * rank) + over_slots(mod) + extra" }
        """
        plays(
            text,
            cast(max_points=34 + 27, others={"bo": {"max_points": 34 + 27 + 5}}),
            step("sheet", set={"abilities": {"int": 18}}, expect={"max_points": 34 + 36}),
            step("sheet", set={"slots": {"spell1": 1}}, expect={"max_points": 1 + 4}),
            casters={"bo": WIZARD},
            by_caster={"Bo": {"extra": 5}},
        )

    def test_a_pool_for_each_level(self):
        text = """
            counter.uses = { kind = "pool", per = "level", max = "max_slots(rank) - 1", reset = "short-rest" }
            cast = [{ do = "pay", from = "uses", if = "rank" }]
        """
        plays(text, cast(uses__3=0, uses__2=2), cast(outcome="refused"), step("short-rest", expect={"uses.3": 1}))

    def test_the_table_shares_one_through_casts_overrides_and_time(self):
        text = """
            counter.strain = { per = "table" }
            cast = [{ do = "add", counter = "strain", amount = "rank", if = "succeeded" }]
            [tick.ebb]
            every = "hour"
            while = "strain"
            steps = [{ do = "add", counter = "strain", amount = "-ticks" }]
        """
        both = lambda strain: {"strain": strain, "others": {"bo": {"strain": strain}}}  # noqa: E731
        plays(
            text,
            cast(**both(3)),
            cast("shield", who="bo", strain=4),
            step("override", step=1, action="fail", expect=both(1)),
            step("override", step=1, action="succeed", expect=both(4)),
            step("wait", hours=1, expect=both(3)),
            step("adjust", set={"strain": 9}, expect=both(9)),
            casters={"bo": {"class": "wizard", "level": 5}},
        )


class TestTime:
    HOURLY = (
        POOL.replace('reset = "long-rest"', "")
        + """
        [tick.back]
        every = "hour"
        while = "points < points.max"
        steps = [{ do = "add", counter = "points", amount = "ticks * (2 if short_rest else 1)" }]
        [[cast]]
        do = "pay"
        from = "points"
        amount = 9
        """
    )

    def test_whole_periods_count_from_the_first_spending_and_rests_count_too(self):
        plays(
            self.HOURLY,
            step("wait", hours=5, minutes=50),
            cast(points=1),
            step("wait", minutes=40, expect={"points": 1}),
            step("wait", minutes=90, expect={"points": 3}),
            step("wait", minutes=50, expect={"points": 4}),
            step("short-rest", expect={"points": 6}),
            step("wait", days=400, expect={"points": 10}),
        )

    def test_nothing_is_stored_while_nothing_is_due(self):
        idle = plays(self.HOURLY, step("wait", hours=3))
        assert not any(entry for caster in idle.table.memory.casters.values() for entry in caster.state.entries)

    def test_turns_count_in_a_fight_and_six_seconds_outside_one(self):
        text = self.HOURLY.replace('"hour"', '"turn"').replace("max = 10", "max = 100").replace("= 9", "= 90")
        plays(
            text, cast(), step("wait", rounds=3, expect={"points": 13}), step("wait", minutes=1, expect={"points": 23})
        )

    def test_the_end_of_a_fight(self):
        plays(
            self.HOURLY.replace('"hour"', '"combat"'),
            cast(),
            step("wait", minutes=1, expect={"points": 1}),
            step("wait", rounds=2, expect={"points": 1}),
            step("wait", minutes=1, expect={"points": 2}),
            step("wait", minutes=1, expect={"points": 2}),
        )

    def test_a_formula_that_fails_stops_neither_a_rest_nor_the_clock(self):
        text = self.HOURLY.replace('"ticks * (2 if short_rest else 1)"', '"1 / (points - 1)"')
        plays(text, cast(), step("wait", hours=1, expect={"says": "divides by zero", "outcome": "success"}))


def test_steps_change_the_sheet():
    text = """cast = [
        { do = "damage", amount = "(rank)d4", type = "spell" },
        { do = "temp-hp", amount = 5 },
        { do = "damage", amount = 4, unavoidable = true },
        { do = "heal", amount = "d4 + 1" },
        { do = "max-hp", amount = -2 },
        { do = "exhaust" },
        { do = "hit-dice", amount = "-d2" },
        { do = "slot", amount = -2, level = 1 },
        { do = "slot", level = 1 },
        { do = "drain", ability = "str", amount = 3, until = "short-rest" },
        { do = "effect", name = "dazed", rounds = 2, condition = "deafened" },
    ]"""
    after = {"hp": 25, "max_hp": 28, "temp_hp": 5, "exhaustion": 1, "hit_dice": 3, "slots": {"spell1": 3}}
    plays(
        text,
        cast(dice={"d4": [2, 3, 4, 2], "d2": [2]}, abilities={"str": 7}, conditions=["deafened"], **after),
        step("wait", rounds=2, expect={"conditions": [], "effects": []}),
        step("short-rest", expect={"abilities": {"str": 10}}),
        caster={"sheet": {"defences": {"fire": {"resistant": True}}}},
    )


def test_steps_shape_fail_and_rescue_the_spell():
    text = """cast = [
        { do = "spell", change = "level", amount = "rank + 1" },
        { do = "spell", change = "damage", amount = 3 },
        { do = "spell", change = "maximise" },
        { do = "fail" },
        { do = "ask", name = "beg", text = "Beg?" },
        { do = "succeed", if = "beg" },
        { do = "die", reason = "Pride.", if = "failed and rank < 3" },
    ]"""
    plays(
        text,
        cast(choose=["yes"], outcome="success", plan={"level": 4, "damage_multiplier": 3, "maximised": True}),
        cast(outcome="failure", plan=False),
        step("override", step=2, action="succeed", expect={"outcome": "success"}),
        cast("shield", conditions=["dead"]),
    )


def test_healing_and_damage_are_changed_on_their_way():
    text = """
        healed = [{ do = "incoming", amount = "amount / 2", if = "from_others" }]
        damaged = [{ do = "incoming", amount = "amount + d4", if = "from_magic" }]
    """
    plays(
        text,
        step("damage", amount=10, magical=True, dice={"d4": [3]}, expect={"hp": 17}),
        step("damage", amount=1, expect={"hp": 16}),
        step("heal", amount=9, expect={"hp": 20}),
        step("heal", amount=9, outside=False, expect={"hp": 29}),
    )


class TestTables:
    TEXT = """
        counter.doom = {}
        cast = [{ do = "roll", name = "x", dice = "2d6" }, { do = "draw", table = "omens", by = "x + doom" }]
        [table.omens]
        rows = [
            { low = 1, high = 6, text = "Calm.", steps = [{ do = "stop" }, { do = "exhaust" }] },
            { low = 7, high = 9, text = "Ill", damage = 2, steps = [{ do = "add", counter = "doom", amount = "x" }] },
            { low = 10, high = 10, text = "Worse.", steps = [{ do = "draw", table = "fates" }] },
        ]
        [table.fates]
        rows = [
            { low = 1, high = 1, text = "Spared." },
            { low = 2, high = 2, text = "Lost.", steps = [{ do = "fail" }] },
        ]
    """

    def test_a_row_has_steps_and_may_draw_on_another_table(self):
        plays(
            self.TEXT,
            cast(dice={"d6": [1, 1]}, says="Calm.", exhaustion=0),
            cast(dice={"d6": [4, 4]}, hp=28, doom=8),
            cast(dice={"d6": [6, 6], "d2": [2]}, says="Lost.", outcome="failure"),
            step("override", step=3, action="row", expect={"outcome": "success"}) | {"with": {"fates row": "1"}},
        )

    def test_house_rules_put_another_table_in_its_place(self):
        rows = [{"low": 1, "high": 1, "text": "Mine.", "steps": [{"do": "add", "counter": "doom", "amount": 5}]}]
        plays(self.TEXT, cast(says="Mine.", doom=5), omens={"rows": rows})


def test_settings_differ_by_class_and_spell_and_a_switch_is_flipped_for_everyone():
    text = """
        setting.toll = { kind = "formula", default = "rank + caster_level", classes = { cleric = "1" } }
        setting.tainted = { kind = "flag" }
        setting.land = { kind = "choice", choices = ["Green country", "Waste"], switch = true }
        cast = [{ do = "damage", amount = 'toll + 10 * tainted + (land == "waste")' }]
    """
    plays(
        text,
        cast(hp=22),
        cast("shield", hp=6),
        step("land", to="waste"),
        cast("bless", who="bo", hp=28),
        step("undo", step=3),
        cast("bless", who="bo", hp=27),
        casters={"bo": {"class": "cleric", "level": 1, "hp": 30}},
        spell={"shield": {"tainted": True}},
    )


class TestAdditions:
    CORRUPTING = """
        adds_to = "londolon"
        counter.corruption = { max = 10 }
        before_cast = [{ do = "require", that = "corruption < 3", reason = "Too far gone." }]
        cast = [
            { do = "add", counter = "corruption", amount = "2 if check.margin <= -5 else 1", if = "check.failed" },
            { do = "add", counter = "points", amount = "rank", if = "check.critical" },
        ]
    """

    def test_corruption_follows_a_failed_londolon_check(self):
        plays(
            self.CORRUPTING,
            cast(dice={"d20": [20]}, corruption=0, points=20),
            cast(dice={"d20": [2]}, outcome="failure", corruption=2, points=17),
            cast(dice={"d20": [8]}, corruption=3),
            cast(outcome="refused", says="Too far gone."),
            step("override", step=2, action="succeed", expect={"corruption": 1}),
            pool="20",
            cost="rank",
            check_dc="15",
        )

    @pytest.mark.parametrize("added", ["", "counter.other = {}"])
    def test_a_shipped_table_has_rows_with_steps(self, added):
        steps = [{"do": "add", "counter": "corruption", "amount": "10 * rank + check.natural"}]
        plays(
            f'adds_to = "mana-check"\n{added}',
            cast(dice={"d20": [1]}, corruption=31),
            mishaps={"rows": [{"low": 1, "high": 1, "text": "Rot.", "steps": steps}]},
        )


# The others are about the boons and mishaps that only the Python system has.
OF_THE_CORE = (
    *("blowback", "burnout-twice", "changed-burnout-cost", "corruption-capped", "corruption-halved-on-a-mishap"),
    *("corruption-saved", "critical-doubles-damage", "critical-reopens-a-level", "dc-by-level", "failure-depletes"),
    *("failed-cantrip-closes-everything", "forced-outcomes", "rescue-and-halved-healing", "rescue-drops-the-caster"),
    "undo-keeps-later-depletion",
)


def test_mana_check_as_data_passes_the_python_systems_own_scenarios():
    files = [ROOT / "scenarios/mana-check" / f"{name}.toml" for name in OF_THE_CORE]
    printed = leywarden("play", "--system", Path(__file__).parent / "definitions/mana-check.toml", *files)
    assert printed.endswith("15 passed, 0 failed\n")
    assert "Lowest depleted level" in printed


@pytest.mark.parametrize(
    ("amount", "row"),
    [
        ("d4 + 2 - 1", "0 to 4 [1d4 (3) + 1 = 4]"),
        ("-d4", "0 to -3 [1d4 (3) = 3]"),
        ("10 * d4", "0 to 30 [1d4 (3) = 3]"),
    ],
)
def test_a_row_shows_no_bonus_that_its_formula_lacks(amount, row):
    text = f'counter.heat.min = -9\ncast = [{{ do = "add", counter = "heat", amount = "{amount}" }}]'
    plays(text, cast(dice={"d4": [3]}, says=row))


def test_a_tick_runs_for_a_caster_who_has_done_nothing_yet():
    text = """
        counter.heat = {}
        tick.t = { every = "turn", while = "in_combat", steps = [{ do = "add", counter = "heat" }] }
    """
    plays(text, step("wait", rounds=2, expect={"heat": 2}), casters={"bob": WIZARD | {"system": "none"}})


def test_a_tick_for_fights_outlasts_a_wound_and_sees_the_fight_end():
    text = """
        counter = { heat = {}, fights = {} }
        tick.a = { every = "minute", while = "in_combat", steps = [{ do = "add", counter = "heat" }] }
        tick.b = { every = "combat", while = "in_combat", steps = [{ do = "add", counter = "fights" }] }
    """
    plays(
        text,
        step("wait", rounds=6),
        step("damage", amount=1),
        step("wait", rounds=6, expect={"heat": 1, "fights": 0}),
        step("damage", amount=1),
        step("wait", minutes=5, expect={"heat": 1, "fights": 1}),
        step("wait", minutes=5, expect={"heat": 1, "fights": 1}),
    )
