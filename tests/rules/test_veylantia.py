"""Veylantia beyond its scenario files: forms, other readings, learning, objects, overrides and secrets."""

import itertools
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from leywarden import secrecy
from leywarden_rules import house_rules, srd
from leywarden_rules.commands import Act, Cast, Enrol, Sync, Trigger
from leywarden_rules.engine import forecast, panels, referee
from leywarden_rules.house_rules import RuleError
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.sheet import ClassLevel, Gear, KnownSpell, Spell
from leywarden_rules.srd.classes import CLASSES, new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems.veylantia import tags
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import english
from support.playing import play

SPELLS = srd.spells("2014")
GEAR = (Gear("sword", "Sword", "melee"), Gear("arrows", "Arrows", "ammunition", 40))
WIZARD = replace(new_sheet("Ila", "wizard", 5, abilities={"int": 16, "con": 14}), hp=30, max_hp=30, gear=GEAR)


def steps(*written, rules="", caster=""):
    """Play inline steps with a level 5 wizard who has 5 points, 30 hit points and Constitution 14."""
    listed = ",\n".join(f"{{ {step} }}" for step in written)
    return play(
        f'system = "veylantia"\nstep = [{listed}]\n[house_rules.veylantia]\n{rules}\n'
        f'[caster]\nclass = "wizard"\nlevel = 5\nhp = 30\nabilities = {{ int = 16, con = 14 }}\n{caster}'
    )


def do(action, expect="", more=""):
    return ", ".join(part for part in (f'do = "{action}"', more, f"expect = {{ {expect} }}") if part)


def cast(spell, expect="", more=""):
    return do("cast", expect, f'spell = "{spell}"' + (more and f", {more}"))


def surge(spell, dice, expect="", more=""):
    return cast(spell, expect, f"with = {{ surge = true }}, dice = {{ {dice} }}" + (more and f", {more}"))


def invest(spell, expect="", paying="points", item=""):
    return cast(spell, expect, f'with = {{ invest = "{paying}"' + (item and f', item = "{item}"') + " }")


def attack(item, hit, expect=""):
    return do("trigger", expect, f'event = "attack", item = "{item}"' + (hit and f", hit = {hit}"))


def rest(expect=""):
    return do("long-rest", expect)


def points(value):
    return do("adjust", "", f"set = {{ points = {value} }}")


def override(step, action, expect, values=""):
    return do("override", expect, f'step = {step}, action = "{action}", with = {{ {values} }}')


OK, FAILED, REFUSED = 'outcome = "success"', 'outcome = "failure"', 'outcome = "refused"'


class Table:
    """One caster before the bare rules, for forms, buttons and panels. Every die shows 2."""

    def __init__(self, sheet=WIZARD, **rules):
        self.rules = house_rules.check({"system": "veylantia", "veylantia": rules})
        self.seat = CasterSnapshot(sheet, State())
        self.numbers = itertools.count()
        self.rule(Enrol())

    def case(self, command):
        return Case(command, "ila", self.seat, {"ila": self.seat}, self.rules, number=next(self.numbers))

    def rule(self, command):
        decision = referee.decide(self.case(command), lambda _: 2)
        self.seat = replace(self.seat, state=decision.changes[0].state)
        return decision

    def quote(self, command):
        return forecast.quote(self.case(command))

    def press(self, button):
        act = Act(button.action, button.values)
        assert not self.quote(act).ask, "a card's button should need no dialog"
        return self.rule(act)

    def change(self, **fields):
        self.seat = replace(self.seat, sheet=replace(self.seat.sheet, **fields))
        return self.rule(Sync())

    def learn(self, *spells):
        return self.change(spells=(*self.seat.sheet.spells, *spells))

    @property
    def readout(self):
        return panels.readout("ila", self.seat, self.rules, 0)

    @property
    def panel(self):
        return panels.describe("ila", self.seat, self.rules, 0)

    @property
    def effects(self):
        return panels.effects(self.seat.state)


def known(spell_id, **fields):
    spell = SPELLS[spell_id]
    return replace(KnownSpell(spell.id, spell.name, spell.level, summons=spell.summons), **fields)


def text_of(decision):
    return "\n".join(english(row.text) for row in decision.card.rows)


# Casting


@pytest.mark.parametrize(("spell", "dialog"), [("fireball", False), ("light", False), ("mage-armor", True)])
def test_only_a_spell_that_can_be_made_permanent_opens_a_dialog(spell, dialog):
    assert Table().quote(Cast(SPELLS[spell])).ask is dialog


def test_storing_can_be_offered_on_every_cast():
    form = Table(store_from_dialog=True).quote(Cast(SPELLS["fireball"]))

    assert [field.key for field in form.fields] == ["invest", "free"]


def test_an_empty_pool_offers_cannibalization():
    form = Table(replace(WIZARD, extra_points=-5)).quote(Cast(SPELLS["fire-bolt"]))

    assert [button.action for button in form.remedies] == ["cannibalize"]


@pytest.mark.parametrize("edition", ["2014", "2024"])
def test_a_level_20_caster_casts_every_spell_but_the_unavailable(edition):
    spells = srd.spells(edition).values()
    on_sheet = tuple(KnownSpell(spell.id, spell.name, spell.level, summons=spell.summons) for spell in spells)
    table = Table(replace(new_sheet("Ila", "wizard", 20, edition, {"int": 20}), spells=on_sheet))

    refused = {s.id for s in spells if referee.decide(table.case(Cast(s)), lambda _: 2).outcome != "success"}

    assert refused == {"clone", "raise-dead", "reincarnate", "resurrection", "revivify", "true-resurrection", "wish"}


@pytest.mark.parametrize("class_id", [name for name, taken in CLASSES.items() if taken.progression != "none"])
def test_every_casting_class_plays_with_its_own_ability(class_id):
    table = Table(new_sheet("Ila", class_id, 5, abilities={CLASSES[class_id].ability: 18}))

    assert table.rule(Cast(SPELLS["fireball"])).plan.level == 3
    assert (table.readout["points"], table.readout["max_points"]) == (5, 6)


def test_a_monster_without_a_caster_level_goes_by_its_slots_and_has_every_list():
    table = Table(replace(WIZARD, classes=(), level=0, npc=True))

    assert table.readout["max_spell_level"] == 3
    assert not table.quote(Act("surge", {"spell": "bless"})).refusals


@pytest.mark.parametrize(
    ("class_id", "rules", "surgeable"),
    [
        ("witch", {}, {"bless", "shield"}),
        ("witch", {"unlisted_casters": "no-list"}, set()),
        ("witch", {"class": {"witch": {"extra_lists": ["Cleric"]}}}, {"bless"}),
        ("fighter", {}, {"shield"}),
    ],
)
def test_lists_of_classes_that_the_srd_gives_none(class_id, rules, surgeable):
    table = Table(replace(WIZARD, classes=(ClassLevel(class_id, 5, "third", "int"),)), **rules)

    assert {s for s in ("bless", "shield") if not table.quote(Act("surge", {"spell": s})).refusals} == surgeable


def test_a_multiclass_caster_casts_with_the_best_ability():
    classes = (ClassLevel("wizard", 3, "full", "int"), ClassLevel("cleric", 2, "full", "wis"))
    table = Table(replace(WIZARD, classes=classes))

    assert table.rule(Cast(SPELLS["guiding-bolt"], caster_class="cleric")).plan.ability == "int"


def test_armour_needs_proficiency():
    armoured = 'sheet = { untrained_armor = "Plate" }'
    steps(cast("shield", f'{REFUSED}, says = "Plate", points = 5'), caster=armoured)
    steps(cast("shield", OK), caster=armoured, rules="needs_armor_training = false")


def test_a_scroll_gives_access_but_costs_points_and_a_wand_pays_for_itself():
    steps(
        cast("misty-step", f"{OK}, points = 4", 'source = "scroll"'),
        cast("fireball", f"{OK}, points = 4", 'source = "item"'),
        cast("revivify", f'{REFUSED}, says = "beyond the magic"', 'source = "scroll"'),
    )


def test_a_ritual_costs_its_point_and_can_lock_or_invest_it():
    steps(
        cast("detect-magic", "points = 4", "with = { ritual = true }"),
        cast("identify", "points = 3, held = 1", "with = { ritual = true }"),
        cast("alarm", "points = 2, held = 2", 'with = { ritual = true, invest = "points" }'),
    )


@pytest.mark.parametrize(
    ("name", "title"), [("Tasha's Hideous Laughter", "Hideous Laughter"), ("Hunter's Mark", "Hunter's Mark")]
)
def test_only_a_mages_name_is_dropped(name, title):
    assert Table().rule(Cast(replace(SPELLS["hideous-laughter"], name=name))).card.title == title


def test_the_pool_and_the_maximum_level_have_other_readings():
    steps(cast("shield", "points = 17, max_points = 18"), rules='pool_size = "2 + score"')
    steps(cast("cone-of-cold", f"{OK}, level = 5, max_spell_level = 4"), rules='max_spell_level = "reserve"')
    steps(cast("ice-storm", f"{OK}, max_spell_level = 4"), rules='max_spell_level = "highest_known"')


@pytest.mark.parametrize(("level", "now", "in_0_1"), [(9, 7, 7), (10, 8, 7), (17, 15, 7), (20, 18, 7)])
def test_each_level_past_nine_adds_a_point_unless_the_changelogs_house_rule_is_set(level, now, in_0_1):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    (formula,) = re.findall(r'`pool_size = "(.+?)"` under `\[veylantia\]`', changelog)
    sheet = new_sheet("Ila", "wizard", level, abilities={"int": 20})

    assert Table(sheet).readout["max_points"] == now
    assert Table(sheet, pool_size=formula).readout["max_points"] == in_0_1


def test_a_feats_spell_offers_its_ability_to_a_character_who_has_no_other():
    fighter = new_sheet("Ila", "fighter", 5, abilities={"wis": 16})
    table = Table(replace(fighter, spells=(known("sacred-flame", ability="wis"),)))

    assert (table.rule(Cast(SPELLS["sacred-flame"])).plan.ability, table.readout["max_points"]) == ("wis", 5)


@pytest.mark.parametrize(("charisma", "npc", "ability"), [(10, False, "int"), (18, False, "cha"), (10, True, None)])
def test_a_species_spell_goes_off_with_the_better_ability(charisma, npc, ability):
    spells = (known("hellish-rebuke", method="innate", ability="cha"),)
    table = Table(replace(WIZARD, abilities=WIZARD.abilities | {"cha": charisma}, spells=spells, npc=npc))

    assert table.rule(Cast(SPELLS["hellish-rebuke"], source="innate")).plan.ability == ability


# Materials


def test_day_ending_rests_age_a_lock_when_the_clock_stands_still():
    steps(cast("chromatic-orb"), *[rest("points = 4")] * 6, rest("points = 5"))


def test_a_lock_waits_for_a_rest_unless_it_ends_at_expiry():
    week = "days = 7"
    steps(cast("chromatic-orb"), do("wait", "points = 4", week), rest("points = 5"))
    steps(cast("chromatic-orb"), rest("points = 4"), do("wait", "points = 5", week), rules='lock_ends = "expiry"')


@pytest.mark.parametrize(("locked", "held"), [("all", 3), ("one", 1)])
def test_a_failed_surge_locks_its_points(locked, held):
    steps(
        surge("identify", "d20 = [14]", f"{FAILED}, points = 2, held = {held}", "known = false"),
        rest(f"points = {5 - held}"),
        rules=f'locked_points = "{locked}"',
    )


def test_a_natural_twenty_locks_nothing():
    steps(surge("identify", "d20 = [20]", "points = 5, held = 0", "known = false"))


def test_materials_can_be_needed_as_well():
    steps(cast("identify", 'says = "worth 100 gp", held = 1'), rules="needs_materials = true")


def test_costly_materials_delay_an_investment_after_it_ends():
    table = Table()
    table.rule(Cast(SPELLS["nondetection"], {"invest": "points"}))
    assert english(table.panel.entries[0].detail) == "Lasts until dismissed."

    steps(
        invest("nondetection"),
        do("dismiss", 'says = "7 day"', 'spell = "nondetection"'),
        rest("points = 4"),
        do("wait", "", "days = 7"),
        rest("points = 5"),
    )


# Surging and cannibalizing


def test_the_surge_action_lists_what_could_be_surged_and_casts_it():
    table = Table(replace(WIZARD, spells=(known("fireball"),)))
    offered = {choice.value for choice in table.quote(Act("surge")).fields[0].choices}
    assert offered & {"fireball", "bless", "wish", "misty-step", "fly"} == {"misty-step", "fly"}

    plan = f'plan = {{ spell = "fly", level = 3, source = "{SPELLS["fly"].source}" }}'
    steps(
        do("surge", f'{REFUSED}, says = "none of the caster"', 'spell = "bless"'),
        do("surge", f"{REFUSED}", 'spell = "no-such-spell"'),
        do("surge", f"{OK}, points = 2, hp = 27, {plan}", 'spell = "fly", dice = { d20 = [15], d6 = [1, 1, 1] }'),
    )


def test_the_odds_of_a_surge():
    odds = Table().quote(Cast(SPELLS["fly"], {"surge": True}, known=False)).odds

    # 15 to 20 succeed. 2 to 10 and 15 to 19 deal 3d6, and a 1 deals 6d6, for which the pool has only 5 points.
    assert odds.success == pytest.approx(6 / 20)
    assert odds.expected_cost == pytest.approx((18 * 3 + 5) / 20)
    assert odds.expected_harm == pytest.approx((14 * 10.5 + 21) / 20, abs=0.01)
    assert odds.death == pytest.approx(sum(sum(f) >= 30 for f in itertools.product(range(1, 7), repeat=6)) / 6**6 / 20)


def test_an_unknown_cantrip_costs_three_and_a_known_spell_is_not_surged():
    steps(
        surge("shield", "", f"{OK}, points = 4, hp = 30"),
        surge("light", "d20 = [14]", f"{FAILED}, points = 1", "known = false"),
    )
    steps(surge("shield", "d20 = [14]", f"{FAILED}, points = 2"), rules="voluntary_surges = true")


def test_a_surge_needs_the_reserve_unless_only_its_cost_counts():
    cheap = 'surge_cost = "3"\n'
    steps(surge("disintegrate", "", f'{REFUSED}, says = "reserve of 6"'), rules=cheap)
    steps(surge("disintegrate", "d20 = [20]", OK), rules=cheap + "surge_needs_reserve = false")


@pytest.mark.parametrize(
    ("rules", "spell", "dice", "expect"),
    [
        ("", "misty-step", "d20 = [20]", OK),
        ("rare_surges = false", "misty-step", "", REFUSED),
        ('surge_bonus = "prof"', "fly", "d20 = [12]", OK),
        ("critical_harms = true", "fly", "d20 = [20], d6 = [1, 2, 3]", "points = 5, hp = 24"),
        ('harm_follows = "points-paid"', "ice-storm", "d20 = [1], d6 = [1, 1, 1, 1, 1], d4 = [3]", "hp = 25"),
        ("", "cone-of-cold", "d20 = [17], d6 = [6, 6, 6, 6, 6]", f'{OK}, max_hp = 0, conditions = ["dead"]'),
        ("least_max_hp = 1", "cone-of-cold", "d20 = [17], d6 = [6, 6, 6, 6, 6]", "max_hp = 1, hp = 0"),
        ("", "cone-of-cold", "d20 = [17], d6 = [1, 1, 1, 1, 1]", 'says = "Wounds taken", conditions = []'),
    ],
)
def test_readings_of_a_surge(rules, spell, dice, expect):
    steps(surge(spell, dice, expect, "known = false"), rules=rules)


def test_wounds_can_be_fatal():
    dice = "d20 = [17], d6 = [1, 1, 1, 1, 1], d4 = [{}]"
    hurt = do("adjust", "", "set = { wounds = 11 }")
    for face, expect in ((2, "hp = 25, conditions = []"), (3, 'hp = 0, conditions = ["dead"], says = "consumed"')):
        steps(hurt, surge("cone-of-cold", dice.format(face), expect), rules='fatal_wounds = "con"')


def test_wounds_heal_only_by_house_rule():
    hurt = do("adjust", "", "set = { wounds = 3 }")
    steps(hurt, rest("wounds = 3"))
    steps(hurt, rest("wounds = 1"), rest("wounds = 0"), rules="wounds_healed = 2")


def test_a_caster_felled_by_cannibalizing_keeps_the_point_and_cannot_cast():
    steps(
        do("damage", "", "amount = 27"),
        do("cannibalize", "hp = 0, max_hp = 26, points = 6", "dice = { d6 = [4] }"),
        cast("shield", REFUSED),
        do("cannibalize", REFUSED),
    )


def test_cannibalizing_can_be_kept_for_an_empty_pool():
    steps(do("cannibalize", REFUSED), points(0), do("cannibalize", "points = 1"), rules="draw_only_when_empty = true")


def test_an_absurd_draw_is_refused():
    steps(do("adjust", "", "set = { draws = 1000 }"), do("cannibalize", f"{REFUSED}, hp = 30"))


# Learning


def test_a_new_rare_spell_is_flagged_once_and_allowed_with_one_click():
    table = Table()
    card = table.learn(known("shield"), known("misty-step")).card
    (button,) = card.buttons
    assert (card.minor, button.who) == (True, "gm")
    assert table.rule(Sync()).card is None
    assert table.rule(Cast(SPELLS["misty-step"])).outcome == "refused"
    assert not table.quote(Cast(SPELLS["misty-step"], {"surge": True})).refusals

    table.press(button)

    assert table.seat.state.counters == {"allowed.misty-step": 1}
    assert table.rule(Cast(SPELLS["misty-step"])).cost == 1
    assert table.rule(Act(button.action, button.values)).outcome == "refused"


def test_enrolment_grants_all_but_the_unavailable():
    table = Table(replace(WIZARD, spells=tuple(map(known, ("shield", "misty-step", "bless", "revivify")))))
    assert table.readout["unlearned"] == ("revivify",)
    assert table.rule(Cast(SPELLS["revivify"])).outcome == "refused"

    table.rule(Act("allow"))
    assert table.rule(Cast(SPELLS["revivify"])).outcome == "success"

    table.change(spells=())
    assert table.seat.state.counters == {}


def test_summoning_marks_only_spells_outside_the_srd_and_innate_spells_are_left_alone():
    table = Table()
    imp = KnownSpell("call-imp", "Call Imp", 1, summons=True, lists=("wizard",))

    table.learn(imp, known("mage-hand", summons=True), known("misty-step", method="innate"))

    assert table.readout["unlearned"] == ("call-imp",)


def test_a_spell_is_tagged_under_any_of_its_ids_and_by_edition():
    chest = KnownSpell("leomunds-secret-chest", "Leomund's Secret Chest", 4)

    assert tags.rarity(Rules(), "2024", chest) == "rare"
    assert tags.rarity(Rules(), "2014", known("conjure-animals")) == "rare"
    assert tags.rarity(Rules(), "2024", known("conjure-animals")) == "ordinary"


def test_tags_are_house_rules():
    table = Table(
        ordinary_spells=["Misty Step"], rare_spells=["Fly"], unavailable_spells=["haste"], rare_questions=["relocates"]
    )

    table.learn(*map(known, ("misty-step", "fly", "haste", "blink", "polymorph")))

    assert table.readout["unlearned"] == ("fly", "haste", "blink")


def test_a_spell_given_by_name_takes_no_pick_but_stays_unavailable():
    table = Table(count_picks="everyone", own_picks="1")

    table.learn(known("find-steed", by_name=True), known("revivify", by_name=True), known("shield"))

    assert table.readout["unlearned"] == ("revivify",)


def test_picks_can_be_counted_for_a_class():
    table = Table(count_picks="everyone", own_picks="level - 4")

    table.learn(known("shield"), known("sleep"))

    assert table.readout["unlearned"] == ("sleep",)
    assert table.rule(Cast(SPELLS["sleep"])).outcome == "refused"


@pytest.mark.parametrize(
    ("held", "cause"),
    [({"Gaurdian": {}}, "no grant"), ({"Guardian": {}}, "one of"), ({"Guardian": {"chosen_list": "bard"}}, "one of")],
)
def test_a_grant_that_does_not_fit_is_refused_with_the_house_rules(held, cause):
    with pytest.raises(RuleError, match=cause):
        Table(caster={"Ila": {"held_grants": held}})


def test_a_class_cannot_hide_a_grant_that_a_caster_holds():
    layers = {"class": {"wizard": {"grants": {}}}, "caster": {"Ila": {"held_grants": {"Seer": {}}}}}

    with pytest.raises(RuleError, match="no grant"):
        house_rules.check({"veylantia": {"grants": {"Seer": {"points": 1}}, **layers}})


def test_the_manuals_house_rules_work():
    manual = (Path(__file__).parents[2] / "docs/systems/veylantia.md").read_text(encoding="utf-8")
    rules = manual.split("```toml\n[veylantia]")[1].split("```")[0].replace("[veylantia", "[house_rules.veylantia")

    steps(cast("shield", "max_points = 7"), rules=rules, caster='name = "Nulk"')


# Investing


def test_readings_of_investing():
    steps(invest("magic-weapon", "plan = { concentration = true }"), rules="invested_concentration = true")
    steps(invest("light", REFUSED), invest("gentle-repose", REFUSED))
    steps(invest("gentle-repose", "held = 1"), rules='investable_durations = ["hour", "day"]')


def test_deleting_an_invested_spells_effect_dismisses_it():
    table = Table()
    table.rule(Cast(SPELLS["mage-armor"], {"invest": "points"}))

    table.rule(Trigger(table.effects[0].key, "removed"))

    assert (table.effects, table.readout["points"]) == ((), 4)


def test_two_castings_of_one_spell_are_dismissed_one_at_a_time():
    dismiss = do("dismiss", OK, 'spell = "mage-armor"')
    steps(
        *[invest("mage-armor")] * 2,
        do("dismiss", REFUSED, 'spell = "foresight"'),
        *(dismiss, rest("points = 4"), dismiss, rest("points = 5")),
    )


def test_invested_constitution_is_capped_by_the_pool_and_needs_the_reserve():
    steps(
        invest("fireball", "abilities = { con = 12 }", "constitution", "sword"),
        invest("fireball", "abilities = { con = 10 }", "constitution", "arrows"),
        points(0),
        invest("mage-armor", REFUSED, "constitution"),
        points(5),
        invest("mage-armor", "abilities = { con = 9 }, points = 5, draws = 0", "constitution"),
        invest("mage-armor", f"{REFUSED}, abilities = {{ con = 9 }}", "constitution"),
    )


@pytest.mark.parametrize("frail", [{"abilities": WIZARD.abilities | {"con": 1}}, {"hp": 5, "max_hp": 5}])
def test_constitution_is_never_given_to_the_death(frail):
    assert Table(replace(WIZARD, **frail)).rule(Act("enchant", {"invest": "constitution"})).outcome == "refused"


@pytest.mark.parametrize(
    ("face", "paying", "now", "rested"),
    [
        (15, "points", f"{OK}, dc = 18, points = 1, hp = 27", "points = 1"),
        (20, "points", "points = 4, hp = 30", "points = 4"),
        (14, "points", f"{FAILED}, points = 2, held = 0", "points = 5"),
        (14, "constitution", "points = 5, abilities = { con = 11 }", "abilities = { con = 14 }"),
    ],
)
def test_storing_a_surged_spell(face, paying, now, rested):
    dice = f"dice = {{ d20 = [{face}]{', d6 = [1, 1, 1]' if face == 15 else ''} }}"
    steps(cast("fireball", now, f'known = false, with = {{ surge = true, invest = "{paying}" }}, {dice}'), rest(rested))


def test_an_enchantment_follows_its_makers_proficiency_unless_fixed():
    for fixed, bonus in ((False, 4), (True, 3)):
        table = Table(fixed_enchantments=fixed)
        table.rule(Act("enchant", {"item": "sword"}))

        table.change(proficiency=4)

        assert [(effect.item, effect.damage_bonus) for effect in table.effects] == [("sword", bonus)]


def test_a_weapon_takes_one_enchantment_and_keeps_it_until_dismissed():
    steps(
        do("enchant", "points = 4", 'item = "bow"'),
        do("enchant", f'{REFUSED}, says = "already holds"', 'item = "bow"'),
        rest("points = 4"),
        do("dismiss", "points = 4", 'spell = "enchantment"'),
        rest("points = 5"),
    )


def test_a_batch_of_ammunition_ends_with_its_last_piece():
    steps(
        do("enchant", REFUSED, 'item = "arrows", pieces = 41'),
        do("enchant", "cost = 2, points = 3", 'item = "arrows", pieces = 21'),
        do("shoot", OK, "pieces = 19"),
        attack("arrows", "false"),
        rest("points = 3"),
        attack("arrows", "true", 'says = "last enchanted piece"'),
        rest("points = 5"),
    )


def test_a_melee_hit_offers_the_stored_spell_once():
    table = Table(replace(WIZARD, spells=(known("shield"), known("acid-arrow", id="melfs-acid-arrow"))))
    assert [choice.value for choice in table.quote(Act("store")).fields[0].choices] == ["acid-arrow"]
    assert table.rule(Act("store", {"item": "sword"})).plan is None
    (effect,) = table.effects
    assert (effect.item, effect.watch) == ("sword", "attack")
    assert table.rule(Trigger(effect.key, "attack", hit=False)).card is None

    (button,) = table.rule(Trigger(effect.key, "attack", hit=True)).card.buttons
    plan = table.press(button).plan

    assert (plan.spell, plan.level, plan.attack) == ("melfs-acid-arrow", 3, "skip")
    assert table.rule(Act(button.action, button.values)).outcome == "refused"


@pytest.mark.parametrize("spell", ["chain-lightning", "magic-missile", "scorching-ray", "dimension-door", "moonbeam"])
def test_only_an_instant_damage_spell_for_one_target_or_an_area_is_stored(spell):
    table = Table(replace(new_sheet("Ila", "wizard", 11, abilities={"int": 20}), spells=(known(spell),), gear=GEAR))

    assert table.rule(Act("store", {"spell": spell})).outcome == "refused"
    assert table.rule(Cast(SPELLS[spell], {"invest": "points"})).outcome == "refused"


def test_a_shot_at_an_unknown_armour_class_asks_how_it_went():
    table = Table()
    table.rule(Cast(SPELLS["acid-arrow"], {"invest": "points", "item": "arrows"}))

    decision = table.rule(Trigger(table.effects[0].key, "attack"))

    assert decision.plan is None
    assert table.press(decision.card.buttons[0]).plan.spell == "acid-arrow"


def test_a_piece_that_misses_keeps_its_spell_unless_destroyed():
    missed = (invest("acid-arrow", item="arrows"), attack("arrows", "false", "plan = false"))
    hit = attack("arrows", "true", 'plan = { spell = "acid-arrow" }')
    steps(*missed, attack("arrows", "true"), rest("points = 3"), do("recover", OK), hit, rest("points = 5"))
    steps(*missed, do("release", "plan = false", 'result = "destroyed"'), rest("points = 5"))
    steps(*missed, rest("points = 5"), rules="miss_wastes_spell = true")


def test_readings_of_a_stored_area_spell():
    stored = invest("fireball", item="arrows")
    scattered = attack("arrows", "false", 'says = "10 feet east"') + ", dice = { d8 = [3] }"
    steps(stored, scattered, rules="scatter_feet = 10")
    steps(stored, attack("arrows", "true", "plan = false"), rest("points = 3"), rules='charged_piece = "on-request"')


def test_a_spell_outside_the_srd_is_stored_in_an_object_off_the_sheet():
    table = Table(replace(WIZARD, spells=(KnownSpell("hail", "Hail", 2, lists=("wizard",)),)))

    table.rule(Act("store", {"area": True, "item": "other-weapon", "item_name": "Bram's axe"}))

    assert [english(entry.label) for entry in table.panel.entries] == ["Hail in Bram's axe"]
    assert "area starts from" in text_of(table.rule(Act("release")))


def test_detect_magic_shows_the_gm_enchanted_objects():
    table = Table()
    table.rule(Act("enchant", {"item": "sword"}))

    rows = table.rule(Cast(SPELLS["detect-magic"])).card.rows

    assert [row.gm for row in rows if "Sword" in english(row.text)] == [True]


def test_a_homebrew_spell_is_priced_from_its_material_text():
    table = Table()

    table.rule(Cast(Spell("ward", "Ward", 1, material="a ruby worth 120+ GP")))

    assert english(table.panel.entries[0].detail) == "Returns at a long rest in 21 days."


# Overrides and secrets

FUMBLE = "d20 = [1], d6 = [2, 2, 2, 2, 2, 2, 2, 2], d4 = [1, 4]"


def test_undoing_a_surge_gives_everything_back():
    steps(
        surge("ice-storm", FUMBLE),
        do("undo", "points = 5, hp = 30, max_hp = 30, wounds = 0", "step = 1"),
        do("redo", "points = 0, hp = 14, max_hp = 14, wounds = 5", "step = 1"),
    )


def test_a_fumble_forced_to_succeed_costs_the_usual():
    steps(surge("ice-storm", FUMBLE), override(1, "succeed", f"{OK}, points = 1, hp = 22, wounds = 0"))


def test_waiving_a_surges_cost_spares_the_body_and_keeps_the_dc():
    steps(surge("ice-storm", "d20 = [12]"), override(1, "cost", f"{FAILED}, dc = 19, points = 5, hp = 30", "cost = 0"))


def test_an_investment_forced_to_fail_holds_nothing():
    steps(invest("mage-armor"), override(1, "fail", f"{FAILED}, points = 4, held = 0"), rest("points = 5"))


def test_undoing_an_investment_returns_the_constitution():
    steps(invest("fireball", paying="constitution"), do("undo", "abilities = { con = 14 }, max_hp = 30", "step = 1"))


def test_the_gm_corrects_a_fact_or_waives_a_gate():
    steps(cast("fly", REFUSED, "known = false"), override(1, "fact", f"{OK}, points = 4", "known = true"))
    steps(points(0), cast("fly", REFUSED), override(2, "allow", f"{OK}, points = 0"))


@pytest.mark.parametrize("dice", ["d20 = [20]", "d20 = [15]", FUMBLE])
def test_a_blind_surge_shows_players_the_same_pool_and_no_wounds(dice):
    stage = steps(surge("ice-storm", dice, more='visibility = "blind"'))
    seat = stage.table.memory.casters["caster"]

    seen = panels.readout("caster", replace(seat, state=secrecy.public_state(seat.state)), stage.table.rules, 0)

    assert (seen["points"], seen["wounds"]) == (1, 0)
