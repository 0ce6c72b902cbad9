"""What Mana Check's scenario files cannot show: forms, odds, questions, turn order, readings and secrets."""

from typing import Any

import pytest
from msgspec.structs import replace

from leywarden import secrecy
from leywarden.secrecy import public_card
from leywarden_rules import house_rules, simulated, srd
from leywarden_rules.commands import Act, Adjust, Cast, Clock, Command, Creature, Damage, Heal, Rest, Sync, Trigger
from leywarden_rules.engine import panels
from leywarden_rules.engine.forecast import quote
from leywarden_rules.engine.referee import decide
from leywarden_rules.house_rules import RuleError
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, Tweaks
from leywarden_rules.sheet import Bonus, ClassLevel, Edition
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems.mana_check import criticals, mishaps
from leywarden_rules.systems.mana_check.settings import CriticalTable, MishapTable
from leywarden_rules.text import english
from leywarden_rules.views import Form, Panel
from support.playing import play

ME = "caster"


def spell(spell_id: str, **options: Any) -> Cast:
    return Cast(srd.spells("2014")[spell_id], options)


class Wizard:
    """Level 3, Arcana +5, Wisdom save +1, 20 hit points, before the referee with no ledger between."""

    def __init__(self, **rules: Any) -> None:
        sheet = new_sheet("Ilse", "wizard", 3, abilities={"wis": 8})
        self.sheet = replace(sheet, hp=20, max_hp=20, rolls={**sheet.rolls, "skill.arc": Bonus(5)})
        self.state = State("mana-check")
        self.rules = house_rules.check({"mana-check": rules})
        self.time = self.number = 0

    def case(self, command: Command, **how: Any) -> Case:
        seat = CasterSnapshot(simulated.before(self.sheet, command), self.state)
        actor = ("", None) if isinstance(command, Clock) else (ME, seat)
        return Case(command, *actor, {ME: seat}, self.rules, self.time, self.number, **how)

    def do(self, command: Command, *faces: int, **how: Any) -> Decision:
        """The faces are all that it may roll, in order."""
        self.number += 1
        left = list(faces)
        decision = decide(self.case(command, **how), lambda _size: left.pop(0))
        assert not left
        for change in decision.changes:
            self.sheet = simulated.after(change.snapshot.sheet, self.state, change.state, change.deltas)
            self.state = change.state
        return decision

    def boon(self, row: int, *faces: int, cast: Cast | None = None) -> Decision:
        return self.do(cast or spell("shatter"), 20, *faces, tweaks=answer(**{"critical row": str(row)}))

    def mishap(self, row: int, *faces: int, cast: Cast | None = None) -> Decision:
        return self.do(cast or spell("shatter"), 1, *faces, tweaks=answer(**{"mishap row": str(row)}))

    def wait(self, seconds: int, *, combat: bool = False) -> None:
        self.time += seconds
        self.do(Clock(combat=combat))

    def turn(self) -> None:
        self.do(Clock(started=ME, combat=True))
        self.do(Clock(ended=ME, combat=True))

    def form(self, command: Cast) -> Form:
        return quote(self.case(command))

    def panel(self, *, gm: bool = True) -> Panel:
        state = self.state if gm else secrecy.public_state(self.state)
        panel = panels.describe(ME, CasterSnapshot(self.sheet, state), self.rules, self.time)
        assert panel
        return panel

    def __getitem__(self, key: str) -> Any:
        return panels.readout(ME, CasterSnapshot(self.sheet, self.state), self.rules, self.time)[key]


def answer(**answers: str) -> Tweaks:
    return Tweaks(answers=answers)


RESCUE, DECLINE = answer(rescue="burnout"), answer(rescue="decline")


def said(decision: Decision, tone: str = "") -> str:
    assert decision.card
    return "\n".join(english(row.text) for row in decision.card.rows if tone in ("", row.tone))


def depleted(level: int, **rules: Any) -> Wizard:
    wizard = Wizard(**rules)
    wizard.do(Adjust(set={"depleted_from": level}))
    return wizard


class TestCasting:
    @pytest.mark.parametrize("edition", ["2014", "2024"])
    def test_a_level_20_caster_casts_every_spell(self, edition: Edition) -> None:
        for listed in srd.spells(edition).values():
            wizard = Wizard()
            wizard.sheet = new_sheet("Ilse", "warlock", 20, edition)
            plan = wizard.do(Cast(listed), 19).plan
            assert plan
            assert plan.level == listed.level

    def test_the_form_gives_exact_odds(self) -> None:
        form = Wizard().form(spell("fireball"))

        assert form.odds
        assert (form.dc, [field.key for field in form.fields]) == (13, ["level"])
        assert form.odds.success == pytest.approx(13 / 20)
        assert (form.odds.worst_harm, form.odds.expected_harm) == (6, pytest.approx(6 / 200))

    def test_each_class_of_a_multiclass_caster_has_its_own_skill(self) -> None:
        wizard = Wizard()
        classes = (*wizard.sheet.classes, ClassLevel("bard", 1, "full", "cha"))
        rolls = {"skill.arc": Bonus(2), "skill.prf": Bonus(4)}
        wizard.sheet = replace(
            wizard.sheet, classes=classes, rolls=rolls, abilities=wizard.sheet.abilities | {"cha": 16}
        )
        rows = [wizard.do(replace(spell("shatter"), caster_class=name), 10).card.rows[0] for name in ("", "bard")]
        assert [(english(row.text), row.total) for row in rows] == [
            ("Arcana against DC 12", 12),
            ("Performance against DC 12", 17),
        ]

    def test_the_skill_gets_what_helps_the_casting_ability_and_not_its_usual_one(self) -> None:
        cleric = Wizard()
        rolls = {
            "skill.rel": Bonus(2 + 1, ((1, 4),), advantage=1),
            "check.int": Bonus(1, ((1, 4),), advantage=1),
            "check.wis": Bonus(5),
        }
        cleric.sheet = replace(new_sheet("Orin", "cleric", 3, abilities={"wis": 16}), rolls=rolls)
        assert cleric.do(spell("bless"), 10).card.rows[0].total == 10 + 3 + 2 + 5

    def test_a_depleted_level_offers_burnout(self) -> None:
        wizard = depleted(2)
        plain, paid = wizard.form(spell("shatter")), wizard.form(spell("shatter", burnout=True))

        assert plain.ask
        assert plain.refusals
        assert (paid.cost, paid.refusals) == (12, ())

    def test_burnout_is_not_charged_at_an_open_level(self) -> None:
        wizard = Wizard()
        wizard.do(spell("shatter", burnout=True), 10)
        assert wizard.sheet.hp == 20

    @pytest.mark.parametrize(
        ("rules", "cast", "outcome"),
        [
            ({}, spell("ice-storm", at_hand=False), "refused"),
            ({}, spell("shatter", at_hand=False, level=4), "refused"),
            ({}, replace(spell("shatter", at_hand=False), known=False), "refused"),
            ({"text_always_needed": True}, spell("shatter", at_hand=False), "refused"),
            ({}, replace(spell("shatter"), known=False), "success"),
            ({}, spell("shatter", at_hand=False), "success"),
        ],
    )
    def test_unknown_and_unsafe_spells_need_their_text(self, rules: dict[str, Any], cast: Cast, outcome: str) -> None:
        assert Wizard(**rules).do(cast, *[15] * (outcome == "success")).outcome == outcome

    def test_a_ritual_still_rolls_and_depletes(self) -> None:
        wizard = Wizard()
        wizard.do(spell("detect-magic", ritual=True), 2, tweaks=DECLINE)
        assert wizard["depleted_from"] == 1

    def test_a_monster_without_a_level_is_safe_up_to_its_slots(self) -> None:
        wizard = Wizard()
        wizard.sheet = replace(wizard.sheet, level=0, classes=(), npc=True)
        wizard.do(spell("shatter"), 2, tweaks=DECLINE)
        assert (wizard["depleted_from"], wizard["corruption"]) == (2, 0)

    def test_unsafe_and_depleted_casts_can_be_held(self) -> None:
        assert Wizard(hold_overreach=True).do(spell("ice-storm")).outcome == "held"
        assert depleted(1, hold_overreach=True).do(spell("shatter", burnout=True)).outcome == "held"

    def test_an_unsettled_cast_at_a_depleted_level_pays_burnout(self) -> None:
        wizard = depleted(2)
        assert wizard.do(spell("shatter"), unsettled=True).outcome == "success"
        assert wizard.sheet.hp == 8

    def test_the_first_gauge_counts_open_levels(self) -> None:
        gauge = depleted(3).panel().gauges[0]
        assert (gauge.value, gauge.max, english(gauge.text)) == (3, 10, "Up to level 2")


class TestQuestions:
    def test_depletion_and_corruption_land_before_the_gm_is_asked(self) -> None:
        wizard = Wizard()
        card = wizard.do(spell("ice-storm"), 1, 40, 2).card

        assert card
        assert card.question
        assert (card.question.who, len(card.question.choices)) == ("gm", 11)
        assert (wizard["depleted_from"], wizard["corruption"]) == (4, 40)

    def test_mishaps_and_boons_can_roll_by_themselves(self) -> None:
        wizard = Wizard(mishap_chooser="dice", critical_chooser="dice")
        assert wizard.do(spell("shatter"), 20, 6).outcome == "success"
        assert wizard.do(spell("shatter"), 1, 4).outcome == "failure"
        assert wizard["effects"] == ("resistance", "vulnerability")

    def test_a_rescue_is_the_owners_and_declined_by_default(self) -> None:
        card = Wizard().do(spell("shatter"), 2).card
        assert card
        assert card.question
        assert (card.question.who, card.question.default) == ("owner", "decline")

    def test_a_rescued_natural_1_does_not_wait_for_the_gm(self) -> None:
        wizard = Wizard(rescue="all-failures")
        assert wizard.do(spell("shatter"), 1, 1, tweaks=RESCUE).plan
        assert wizard.sheet.hp == 20 - 12 - 4

    def test_a_caster_whom_burnout_dropped_cannot_rescue(self) -> None:
        wizard = depleted(2)
        wizard.sheet = replace(wizard.sheet, hp=12)
        assert wizard.do(spell("shatter", burnout=True), 2).outcome == "failure"

    def test_the_reaction_returns_on_the_casters_turn(self) -> None:
        wizard = Wizard(burnout_cost="1")
        wizard.do(spell("shatter"), 2, tweaks=RESCUE)
        wizard.do(Clock(ended=ME, combat=True))
        assert wizard.do(spell("shield"), 2).outcome == "failure"

        wizard.turn()
        assert wizard.do(spell("fire-bolt"), 2).outcome == "asking"

    def test_a_still_clock_does_not_use_up_the_reaction(self) -> None:
        wizard = Wizard(burnout_cost="1")
        wizard.do(spell("shatter"), 2, tweaks=RESCUE)
        assert wizard.do(spell("shield"), 2, tweaks=RESCUE).outcome == "success"


class TestBoons:
    def test_every_named_effect_is_automated(self) -> None:
        assert (tuple(criticals.EFFECTS), tuple(mishaps.EFFECTS)) == (CriticalTable.effects, MishapTable.effects)

    @pytest.mark.parametrize(("row", "field"), [(1, "damage"), (2, "target"), (3, "range")])
    def test_the_spell_is_doubled(self, row: int, field: str) -> None:
        assert getattr(Wizard().boon(row).plan, f"{field}_multiplier") == 2

    def test_the_second_spell_needs_the_same_targets_and_an_open_level(self) -> None:
        ogre, wolf = Creature("ogre", "Ogre"), Creature("wolf", "Wolf")
        wizard = Wizard()
        assert "at Ogre" in said(wizard.boon(4, cast=replace(spell("shatter"), targets=(ogre,))), "instruction")

        wizard.do(replace(spell("shatter"), targets=(wolf,)), 2, tweaks=DECLINE)
        assert wizard.do(replace(spell("shatter"), targets=(ogre,))).outcome == "refused"
        wizard.do(spell("magic-missile", second_spell=False), 10)
        assert wizard.do(replace(spell("magic-missile"), targets=(ogre,))).plan
        assert wizard["effects"] == ()

    @pytest.mark.parametrize("row", [4, 10])
    def test_a_second_spell_or_action_ends_with_the_turn(self, row: int) -> None:
        wizard = Wizard()
        wizard.boon(row)
        assert wizard["effects"]
        wizard.do(Clock(ended=ME, combat=True))
        assert wizard["effects"] == ()

    def test_a_repeat_refreshes_and_does_not_stack(self) -> None:
        wizard = Wizard()
        wizard.boon(6)
        wizard.wait(30)
        wizard.boon(6)
        wizard.wait(54)
        wizard.do(Damage(8, attack=True))
        assert (wizard.sheet.hp, wizard["effects"]) == (16, ("resistance",))
        wizard.wait(6)
        assert wizard["effects"] == ()

    def test_the_teleport_is_on_the_panel_while_it_lasts(self) -> None:
        wizard = Wizard()
        assert not wizard.panel().actions
        wizard.boon(7)
        assert [button.action for button in wizard.panel().actions] == ["teleport"]
        assert [wizard.do(Act("teleport")).outcome for _ in range(2)] == ["done", "refused"]

    @pytest.mark.parametrize("death", [{"conditions": ("dead",), "hp": 0}, {"exhaustion": 6}])
    def test_death_is_answered_once_on_a_full_card(self, death: dict[str, Any]) -> None:
        wizard = Wizard(reincarnation_hp=50)
        wizard.boon(9)
        wizard.sheet = replace(wizard.sheet, edition="2024", **death)
        decision = wizard.do(Sync(), 7)

        assert decision.card
        assert not decision.card.minor
        assert "Halfling" in said(decision)
        assert (wizard.sheet.hp, wizard.sheet.exhaustion) == (10, 0)
        assert wizard.do(Sync()).card is None

    def test_death_after_the_minute_is_final(self) -> None:
        wizard = Wizard()
        wizard.boon(9)
        wizard.time = 60
        wizard.sheet = replace(wizard.sheet, hp=0, conditions=("dead",))
        wizard.do(Sync())
        assert wizard.sheet.hp == 0


class TestRegeneration:
    @pytest.fixture
    def wizard(self) -> Wizard:
        wizard = Wizard()
        wizard.sheet = replace(wizard.sheet, hp=1, max_hp=99)
        wizard.boon(8)
        return wizard

    @pytest.mark.parametrize("order", ["time first", "turn first", "no time", "turn twice"])
    def test_it_ticks_on_ten_turns(self, wizard: Wizard, order: str) -> None:
        regained = []
        for _ in range(12):
            if order in ("time first", "turn twice"):
                wizard.wait(6, combat=True)
            before = wizard.sheet.hp
            for _ in range(2 if order == "turn twice" else 1):
                wizard.turn()
            regained.append(wizard.sheet.hp - before)
            if order == "turn first":
                wizard.wait(6, combat=True)
        assert (regained, wizard.sheet.hp) == ([4] * 10 + [0, 0], 41)

    @pytest.mark.parametrize(("step", "combat"), [(1, False), (6, False), (25, False), (3600, False), (6, True)])
    def test_world_time_alone_gives_ten_ticks(self, wizard: Wizard, step: int, combat: bool) -> None:
        while wizard.time < 90:
            wizard.wait(step, combat=combat)
        assert (wizard.sheet.hp, wizard["effects"]) == (41, ())

    def test_a_rest_gives_what_is_left(self, wizard: Wizard) -> None:
        wizard.turn()
        wizard.do(Rest("short"))
        assert (wizard.sheet.hp, wizard["effects"]) == (41, ())

    def test_the_dead_do_not_regenerate(self, wizard: Wizard) -> None:
        wizard.sheet = replace(wizard.sheet, hp=0, conditions=("dead",))
        wizard.turn()
        assert wizard.sheet.hp == 0


class TestMishaps:
    @pytest.mark.parametrize(
        ("row", "faces", "cast", "instruction"),
        [
            (1, (), "hold-person", "Hold Person to its own caster at half strength"),
            (2, (7,), "shatter", "one melee attack"),
            (2, (1, 3), "shatter", "direction rolled"),
            (3, (17, 3), "shatter", "17 ft"),
            (7, (), "shatter", "Set alight"),
            (8, (), "shatter", "nearest creature"),
            (10, (), "shatter", "within 10 ft"),
        ],
    )
    def test_the_card_says_what_to_do(self, row: int, faces: tuple[int, ...], cast: str, instruction: str) -> None:
        assert instruction in said(Wizard().mishap(row, *faces, cast=spell(cast)), "instruction")

    @pytest.mark.parametrize(("row", "faces", "kind"), [(2, (5,), "confusion"), (8, (), "fear")])
    @pytest.mark.parametrize("combat", [True, False])
    def test_it_lasts_through_the_next_turn(self, row: int, faces: tuple[int, ...], kind: str, combat: bool) -> None:
        wizard = Wizard()
        wizard.mishap(row, *faces)
        if combat:
            wizard.do(Clock(ended=ME, combat=True))
        wizard.wait(6, combat=combat)
        assert wizard["effects"] == (kind,)
        assert ("frightened" in wizard.sheet.conditions) == (kind == "fear")
        wizard.turn() if combat else wizard.wait(6)
        assert wizard["effects"] == ()

    def test_a_lost_voice_blocks_only_verbal_spells(self) -> None:
        wizard, strict = Wizard(), Wizard(silence_blocks="all")
        wizard.mishap(6)
        strict.mishap(6)

        assert wizard.do(spell("fire-bolt")).outcome == "refused"
        assert wizard.do(spell("minor-illusion"), 10).outcome == "success"
        assert strict.do(spell("minor-illusion")).outcome == "refused"

    @pytest.mark.parametrize(("cast", "seconds"), [("hold-person", 60), ("shatter", 6), ("continual-flame", None)])
    def test_the_animal_shape_lasts_as_long_as_the_spell(self, cast: str, seconds: int | None) -> None:
        wizard = Wizard()
        wizard.mishap(9, 2, 3, cast=spell(cast))
        (effect,) = secrecy.public_effects(wizard.state)
        assert (effect.shape, effect.seconds) == ("Frog", seconds)

    def test_an_animal_cannot_cast_and_a_save_prevents_it(self) -> None:
        failed, saved = Wizard(), Wizard()
        failed.mishap(9, 8, 1)
        saved.mishap(9, 9)

        assert failed.do(spell("fire-bolt")).outcome == "refused"
        assert saved["effects"] == ()

    def test_resistance_applies_before_vulnerability(self) -> None:
        wizard = Wizard()
        wizard.mishap(4)
        wizard.boon(6, cast=spell("fire-bolt"))
        wizard.do(Damage(7, attack=True))
        assert wizard.sheet.hp == 12

    def test_damage_is_intercepted_only_while_a_rule_cares(self) -> None:
        wizard = Wizard()
        wizard.boon(7)
        assert wizard.panel().intercept == "none"
        wizard.mishap(4)
        assert wizard.panel().intercept == "adjust"
        wizard.wait(60)
        assert wizard.panel().intercept == "none"
        wizard.do(spell("shatter", burnout=True), 10)
        assert wizard.panel().intercept == "adjust"
        wizard.do(Rest("long"))
        assert wizard.panel().intercept == "none"


class TestHouseRules:
    @pytest.mark.parametrize("effect", ["blindnes", "teleport"])
    def test_an_unknown_effect_is_refused_in_any_scope(self, effect: str) -> None:
        layer = {"mishaps": {"rows": [{"low": 1, "high": 4, "text": "Dark.", "effect": effect}]}}
        for rules in (layer, {"caster": {"Ilse": layer}}):
            with pytest.raises(RuleError, match=f'"{effect}" is not an effect.*blindness'):
                Wizard(**rules)

    def test_a_row_may_add_its_own_damage_and_duration(self) -> None:
        row = {"low": 1, "high": 6, "text": "Flash.", "effect": "blindness", "damage": "3", "rounds": 2}
        wizard = Wizard(mishaps={"rows": [row]})
        wizard.mishap(1)
        assert (wizard.sheet.hp, wizard["effects"]) == (17, ("blindness",))
        wizard.wait(12)
        assert wizard["effects"] == ()

    def test_an_empty_table_is_left_to_the_gm(self) -> None:
        assert "GM decides" in said(Wizard(criticals={"rows": []}).do(spell("shatter"), 20), "instruction")

    @pytest.mark.parametrize(
        ("rules", "cast", "faces", "outcome", "depleted_from", "corruption"),
        [
            ({"safe_level": "ceil(level / 2)"}, "fireball", (2, 4, 2), "failure", 3, 4),
            ({"naturals_decide": False, "dc": "6"}, "shatter", (1,), "success", "none", 0),
            ({"naturals_decide": False, "dc": "26"}, "shatter", (20,), "failure", 2, 0),
            ({"cantrips_deplete": False}, "fire-bolt", (2,), "failure", "none", 0),
            ({"skill": "religion"}, "shatter", (11,), "failure", 2, 0),
            ({"least_corruption": 1}, "ice-storm", (2, 1, 19), "failure", 4, 1),
            ({"corruption_save": "cha"}, "ice-storm", (2, 4, 9), "failure", 4, 4),
        ],
    )
    def test_readings_of_the_check(
        self,
        rules: dict[str, Any],
        cast: str,
        faces: tuple[int, ...],
        outcome: str,
        depleted_from: Any,
        corruption: int,
    ) -> None:
        wizard = Wizard(rescue="never", **rules)
        assert wizard.do(spell(cast), *faces).outcome == outcome
        assert (wizard["depleted_from"], wizard["corruption"]) == (depleted_from, corruption)

    def test_any_rest_may_reopen_levels(self) -> None:
        wizard = depleted(2, recovery="any-rest")
        wizard.do(Rest("short"))
        assert wizard["depleted_from"] == "none"

    def test_depletion_may_only_impede(self) -> None:
        wizard = depleted(2, depleted_casting="disadvantage")
        assert wizard.do(spell("shatter"), 19, 3, tweaks=DECLINE).outcome == "failure"
        assert wizard.do(spell("shatter", burnout=True), 19).outcome == "success"

    def test_burnout_may_need_no_check(self) -> None:
        wizard = depleted(2, burnout_needs_check=False)
        assert wizard.do(spell("shatter", burnout=True)).plan
        assert (wizard.sheet.hp, wizard["depleted_from"]) == (8, 2)

    def test_burnout_may_have_to_leave_a_hit_point(self) -> None:
        wizard = depleted(2, burnout_can_drop=False)
        assert wizard.do(spell("shatter", burnout=True), 2).outcome == "failure"
        assert wizard.do(spell("shatter", burnout=True)).outcome == "refused"

    def test_burnout_may_cut_own_healing(self) -> None:
        wizard = Wizard(burnout_cuts_own_healing=True)
        wizard.do(spell("shatter"), 2, tweaks=RESCUE)
        wizard.do(Heal(5, outside=False))
        assert wizard.sheet.hp == 10

    def test_the_gm_is_alerted_at_thresholds(self) -> None:
        wizard = Wizard(corruption_alerts={"Horns": 25, "Wings": 75}, most_corruption=50, mishap_chooser="dice")
        text = said(wizard.do(spell("ice-storm"), 1, 90, 2, 10), "instruction")
        assert ("Horns" in text, "Wings" in text, "wholly corrupted" in text) == (True, False, True)

    def test_readings_of_the_boons(self) -> None:
        wizard = depleted(3, levels_reopened=10, reroll_idle_reopening=True, second_spell_needs_check=True)
        wizard.boon(5)
        assert wizard["depleted_from"] == "none"
        wizard.boon(5, 5, 4)
        assert wizard["effects"] == ("second-spell",)
        assert wizard.do(spell("shatter"), 2, tweaks=DECLINE).outcome == "failure"

    def test_vulnerability_may_cover_all_damage(self) -> None:
        wizard = Wizard(altered_damage="all")
        wizard.mishap(4)
        wizard.do(Damage(3))
        assert wizard.sheet.hp == 14

    def test_blindness_may_need_a_hit(self) -> None:
        wizard = Wizard(blindness_ends_on="hit")
        wizard.mishap(5)
        (effect,) = secrecy.public_effects(wizard.state)
        wizard.do(Trigger(effect.key, "attacked", hit=False))
        assert (effect.watch, wizard["effects"]) == ("attacked", ("blindness",))
        wizard.do(Damage(1, attack=True))
        assert wizard["effects"] == ()

    def test_the_animal_shape_may_use_the_casting_dc_for_an_hour(self) -> None:
        text = said(Wizard(polymorph_dc="dc", polymorph_rounds=600).mishap(9, 10, 1))
        assert "shape against DC 12" in text
        assert "600 round" in text


class TestBlindCasts:
    def test_no_question_or_public_effect_names_the_result(self) -> None:
        wizard = Wizard()
        assert wizard.do(spell("shatter"), 20, 7, visibility="blind").outcome == "success"

        public = repr((wizard.panel(gm=False), secrecy.public_effects(wizard.state)))
        assert wizard["effects"] == ("teleport",)
        assert "teleport" not in public.lower()

    def test_corruption_stays_hidden_through_a_later_open_cast(self) -> None:
        wizard = Wizard()
        wizard.do(spell("cone-of-cold"), 1, 60, 2, visibility="blind")
        card = wizard.do(spell("ice-storm"), 2, 3, 2, tweaks=DECLINE).card

        assert card
        assert (wizard["corruption"], wizard.panel(gm=False).gauges[1].value) == (63, 3)
        assert [row.gm for row in card.rows if "63" in english(row.text)] == [True]

    def test_a_reopened_level_is_hidden_until_it_closes_again(self) -> None:
        wizard = depleted(2)
        wizard.do(spell("fire-bolt"), 20, 5, visibility="blind")
        assert (wizard["depleted_from"], wizard.panel(gm=False).gauges[0].value) == (3, 2)
        wizard.do(spell("fire-bolt"), 2, tweaks=DECLINE)
        assert (wizard["depleted_from"], wizard.panel(gm=False).gauges[0].value) == (0, 0)

    @pytest.mark.parametrize("visibility", ["blind", "private"])
    @pytest.mark.parametrize("face", [1, 20])
    def test_players_see_no_question_or_row(self, visibility: str, face: int) -> None:
        stage = play(f"""
            system = "mana-check"
            caster = {{ class = "wizard", level = 3 }}
            step = [{{ do = "cast", spell = "ice-storm", visibility = "{visibility}", dice = {{ d20 = [{face}] }} }}]
        """)
        cards = [public_card(record) for record in stage.records if record.kind == "cast"]

        assert {(card.outcome, card.rows, card.question) for card in cards if card} == {
            ("failure" if face == 1 else "success", (), None)
        }

    def test_revealing_the_cast_offers_its_teleport(self) -> None:
        stage = play("""
            system = "mana-check"
            caster = { class = "wizard", level = 3 }
            step = [
                { do = "cast", spell = "shatter", visibility = "blind", dice = { d20 = [20], d10 = [7] } },
                { do = "override", step = 1, action = "reveal" },
            ]
        """)
        panel = panels.describe(ME, stage.table.memory.casters[ME], stage.table.rules, 0)

        assert panel
        assert [button.action for button in panel.actions] == ["teleport"]
