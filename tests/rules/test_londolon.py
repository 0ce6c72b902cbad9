import re
import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace

from leywarden import secrecy
from leywarden.secrecy import public_card
from leywarden_rules import house_rules, simulated, srd
from leywarden_rules.commands import Act, Cast, Casting, Creature, Rest
from leywarden_rules.engine import forecast, panels
from leywarden_rules.engine.referee import decide
from leywarden_rules.ruling.case import Case, CasterSnapshot, Tweaks
from leywarden_rules.sheet import ClassLevel, KnownSpell
from leywarden_rules.srd.classes import CLASSES, new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems.londolon import SYSTEM
from leywarden_rules.systems.londolon.settings import WILD_SURGES, Rules
from leywarden_rules.text import english
from leywarden_rules.views import Concealment, SpellEffect
from support.playing import play

ROOT = Path(__file__).parents[2]
GUARDS = (Creature("near", "Near", None, 15, 10), Creature("dull", "Dull", None, 9, 30))
SENTRY = Creature("far", "Far", None, 20, 90)


def sheet_of(class_id="wizard", level=5, edition="2014", **changes):
    """At level 5 a full caster has +6 on the check and 16 points."""
    sheet = new_sheet("Umara", class_id, level, edition, {CLASSES[class_id].ability: 16})
    return replace(sheet, **{"hp": 20, "max_hp": 30, **changes})


def monster(ability, level=9, slots=()):
    return sheet_of(level=level, classes=(), npc=True, slots=slots, ability=ability)


def spell(spell_id, options=None, **more):
    return Cast(srd.find(spell_id, "2014"), options or {}, **more)


class Game:
    """One caster and one onlooker, ruled on with the given dice and no others."""

    def __init__(self, sheet=None, spent=0, onlooker=None, **rules):
        self.rules = house_rules.check({"londolon": rules})
        self.party = {
            "caster": CasterSnapshot(
                sheet or sheet_of(), State("londolon", counters={"points.spent": spent} if spent else {})
            ),
            "dull": onlooker or CasterSnapshot(sheet_of("fighter"), State()),
        }
        self.number = 0

    def case(self, command, actor="caster", visibility="public", unsettled=False, **tweaks):
        seat = self.party[actor]
        return Case(
            command, actor, seat, self.party, self.rules, 0, self.number, visibility, unsettled, Tweaks(**tweaks)
        )

    def do(self, command, *faces, **how):
        self.number += 1
        left = list(faces)
        decision = decide(self.case(command, **how), lambda _: left.pop(0))
        assert not left
        for change in decision.changes:
            sheet = simulated.after(change.snapshot.sheet, change.snapshot.state, change.state, change.deltas)
            self.party[change.actor] = CasterSnapshot(sheet, change.state)
        return decision

    def identify(self, *faces, number=1, seen_by=None, **how):
        return self.do(identifying(number, seen_by), *faces, actor="dull", **how)

    def __getitem__(self, key):
        return panels.readout("caster", self.party["caster"], self.rules, 0)[key]

    @property
    def sheet(self):
        return self.party["caster"].sheet


def identifying(number=1, seen_by=None):
    return Act("identify", {}, number, Casting(number, "caster", "londolon", srd.find("sleep", "2014"), 3, seen_by))


def said(decision, *, gm=True):
    return " ".join(english(row.text) for row in decision.card.rows if gm or not row.gm)


# Casters


@pytest.mark.parametrize("edition", ["2014", "2024"])
def test_a_level_20_caster_can_cast_every_spell(edition):
    game = Game(sheet_of(level=20, edition=edition))

    outcomes = {decide(game.case(Cast(each)), lambda size: size).outcome for each in srd.spells(edition).values()}

    assert outcomes == {"success"}


@pytest.mark.parametrize(
    ("sheet", "points", "rank", "surges"),
    [
        (sheet_of("sorcerer"), 16, 3, True),
        (sheet_of("bard"), 16, 3, False),
        (sheet_of("paladin"), 8, 2, False),
        (sheet_of("artificer"), 8, 2, True),
        (sheet_of("warlock"), 6, 3, False),
        (sheet_of(classes=(ClassLevel("witch", 5, "full", "int"),)), 16, 3, True),
        (monster("int"), 36, 5, True),
        (monster("wis", 1, sheet_of().slots), 16, 3, False),
    ],
)
def test_every_kind_of_caster_plays_with_no_set_up(sheet, points, rank, surges):
    game = Game(sheet)

    decision = game.do(spell("sleep"), 1, *[1] * surges)

    assert (game["max_points"], game["max_rank"], decision.reported["surged"]) == (points, rank, surges)


def test_a_multiclass_caster_follows_the_class_of_the_spell():
    game = Game(sheet_of(classes=(ClassLevel("wizard", 3, "full", "int"), ClassLevel("cleric", 2, "full", "wis"))))

    assert not game.do(spell("bless", caster_class="cleric"), 1).reported["surged"]
    assert game.do(spell("bless", caster_class="cleric"), 5).outcome == "failure"
    assert game.do(spell("sleep", caster_class="wizard"), 5).outcome == "success"


def test_a_monsters_panel_names_its_class_for_magic_items():
    game = Game(monster("wis"))

    assert english(panels.describe("caster", game.party["caster"], game.rules, 0).gauges[-1].text) == "a level 9 priest"


@pytest.mark.parametrize(
    ("class_id", "rules", "points"),
    [("wizard", {}, 10), ("warlock", {}, 6), ("wizard", {"short_rest_points": "maximum / 4"}, 14)],
)
def test_short_rests(class_id, rules, points):
    game = Game(sheet_of(class_id), 6, **rules)

    game.do(Rest("short"))

    assert game["points"] == points


def test_the_manuals_house_rules_are_valid():
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/systems/londolon.md").read_text("utf-8"), re.DOTALL)
    game = Game(replace(sheet_of(), abilities=sheet_of().abilities | {"wis": 14}))
    game.rules = house_rules.check(tomllib.loads("".join(blocks)))

    assert not game.do(spell("fireball")).reported["checked"]
    assert game["max_points"] == 18


# Gates, cost and check


@pytest.mark.parametrize(
    ("game", "command", "facts", "reason"),
    [
        (Game(sheet_of(conditions=("silenced",))), spell("sleep"), {}, "cannot speak"),
        (Game(sheet_of(conditions=("stunned",))), spell("sleep"), {}, "incapacitated"),
        (Game(), spell("sleep"), {"can_gesture": False}, "gestures"),
        (Game(), spell("sleep"), {"has_materials": False}, "materials"),
        (Game(), spell("sleep"), {"learned": False}, "not yet learned"),
        (Game(), spell("wall-of-fire"), {}, "up to rank 3"),
        (Game(needs_preparation=True), spell("sleep", prepared=False), {}, "not prepared"),
        (Game(spent=16, depleted_casting="forbid"), spell("sleep"), {}, "has 0"),
        (Game(improvising="forbid"), spell("sleep", {"improvised": True}), {}, "not allowed"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(game, command, facts, reason):
    decision = game.do(command, corrections=facts)

    assert (decision.outcome, decision.changes[0].events) == ("refused", ())
    assert reason in said(decision)


def test_a_silenced_caster_can_cast_a_spell_without_words():
    assert Game(sheet_of(conditions=("silenced",))).do(spell("counterspell"), 10).outcome == "success"


def test_a_rank_that_the_gm_lets_through_is_the_rank_asked_for():
    game = Game()

    assert game.do(spell("sleep", {"level": 5}), 10, allowed=True).plan.level == 5
    assert game["points"] == 11


def test_player_characters_can_be_limited_by_points_alone():
    rule = "ceil(level / 2) if monster else 9"

    assert (Game(max_rank=rule)["max_rank"], Game(monster("int"), max_rank=rule)["max_rank"]) == (9, 5)


def test_the_changelogs_house_rules_restore_the_first_releases_defaults():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    old_rank = "max(highest_slot, min(9, ceil(level / 2)))"
    assert f'`max_rank = "{old_rank}"`' in changelog
    assert Game(sheet_of("paladin", 17), max_rank=old_rank)["max_rank"] == 9
    assert Game(long_castings_wait=False).do(spell("alarm", in_combat=True), 10).outcome == "success"
    artificer = Game(sheet_of("artificer"), **{"class": {"artificer": {"caster_type": "priest"}}})
    assert not artificer.do(spell("sleep"), 1).reported["surged"]


def test_a_ritual_is_free_checked_and_at_its_base_rank():
    game = Game(spent=16)

    decision = game.do(spell("alarm", {"ritual": True, "level": 3}), 3)

    assert (decision.cost, decision.reported["dc"], decision.plan.level) == (0, 9, 1)
    assert "whole casting time" in said(decision)


@pytest.mark.parametrize(
    ("game", "command", "faces", "outcome"),
    [
        (Game(cantrips_exempt=True), spell("mage-hand"), [], "success"),
        (Game(monster("wis"), monsters_exempt=True), spell("sleep"), [], "success"),
        (Game(attacks_exempt=False), spell("acid-arrow"), [2], "failure"),
        (Game(dc_rank="base"), spell("sleep", {"level": 3}), [3], "success"),
        (Game(one_fails=True, check_dc="2", who_surges=[]), spell("sleep"), [1], "failure"),
        (Game(check_dc="30"), spell("sleep"), [20], "failure"),
        (Game(check_dc="30", twenty_succeeds=True), spell("sleep"), [20], "success"),
        (Game(casting_ability="con"), spell("sleep"), [5], "failure"),
        (Game(sheet_of(exhaustion=1)), spell("sleep"), [3], "success"),
        (Game(sheet_of(edition="2024", exhaustion=1)), spell("sleep"), [4], "failure"),
    ],
)
def test_readings_of_the_check(game, command, faces, outcome):
    assert game.do(command, *faces).outcome == outcome


@pytest.mark.parametrize(("consumed", "text"), [(False, "are kept"), (True, "Cross off")])
def test_materials_of_a_failed_spell(consumed, text):
    assert text in said(Game(failure_consumes_materials=consumed).do(spell("revivify"), 2))


def test_a_depleted_cast_waits_for_the_gm():
    game = Game(spent=15)

    assert (game.do(spell("fireball")).outcome, game["points"]) == ("held", 1)
    assert (game.do(spell("fireball"), 4, approved=True).outcome, game["points"]) == ("failure", 0)


def test_depleted_casting_can_have_a_fixed_price():
    game = Game(spent=15, depleted_casting="allow", depleted_dc="shortfall", depleted_exhaustion="1")

    assert game.do(spell("fireball"), 10).reported["dc"] == 13
    assert game.sheet.exhaustion == 1


def test_an_unsettled_cast_takes_what_there_is_and_rolls_nothing():
    game = Game(spent=15)

    assert (game.do(spell("fireball"), unsettled=True).outcome, game["points"]) == ("success", 0)


def test_the_gm_prices_an_improvisation():
    game = Game(improvised_cost="1", improvising="ask-gm")
    command = spell("fireball", {"improvised": True, "modification": "cold, not fire"})

    assert game.do(command).outcome == "held"
    decision = game.do(command, 10, approved=True, corrections={"extra_dc": 2})

    assert (decision.reported["dc"], decision.plan.level, game["points"]) == (13, 3, 12)
    assert "cold, not fire" in said(decision)


def test_forcing_an_outcome_or_a_cost():
    game = Game()

    assert game.do(spell("acid-arrow"), outcome="failure").plan is None
    rescued = game.do(spell("fireball"), 1, outcome="success", cost=0)
    assert (rescued.plan.level, rescued.reported["surged"], game["points"]) == (3, False, 14)
    assert (game.do(spell("sleep"), 10, cost=50).outcome, game["points"]) == ("success", 0)


# Surges


@pytest.mark.parametrize("row", WILD_SURGES.rows, ids=lambda row: row.name)
def test_each_surge_does_what_its_row_says(row):
    game = Game(spent=8, check_dc="2")
    dice = [int(amount.partition("d")[0] or 0) for amount in (row.damage, row.healing, row.temp_hp)]

    decision = game.do(spell("sleep"), 1, row.high, *[1] * sum(dice))

    assert decision.outcome == "success"
    assert (game.sheet.hp, game.sheet.temp_hp) == (20 - dice[0] + dice[1], dice[2])
    assert (game["points"], game.sheet.exhaustion) == (7 + row.points, row.exhaustion)
    assert game.sheet.conditions == ((row.condition,) if row.condition else ())
    game.do(Rest("long"))
    assert not game.party["caster"].state.entries


def test_the_surge_table_is_a_d100():
    assert (WILD_SURGES.die, len(WILD_SURGES.rows) >= 25) == (100, True)


def test_other_arcane_casters_surge_only_by_house_rule():
    assert not Game(caster_type="other-arcane").do(spell("sleep"), 1).reported["surged"]
    assert Game(caster_type="other-arcane", who_surges=["other-arcane"]).do(spell("sleep"), 1, 1).reported["surged"]


def test_a_1_on_an_attack_can_surge_by_house_rule():
    game = Game(attack_ones_surge=True)

    button = game.do(spell("fire-bolt")).card.buttons[0]

    assert (button.action, button.who) == ("surge", "gm")
    assert "Second opinion" in said(game.do(Act("surge"), 1))


def test_a_blind_surge_shows_players_neither_its_name_nor_its_points():
    game = Game(spent=8)
    for name in ("Antlers", "The tithe"):
        game.do(spell("sleep"), 1, next(row.low for row in WILD_SURGES.rows if row.name == name), visibility="blind")
    seat = game.party["caster"]

    seen = panels.describe("caster", CasterSnapshot(seat.sheet, secrecy.public_state(seat.state)), game.rules, 0)

    assert (game["points"], seen.gauges[0].value) == (4, 6)
    assert [english(note.label) for note in seen.entries] == ["Hidden effect"]


def test_a_blind_casts_card_hides_its_check_and_surge_from_players():
    stage = play("""
        system = "londolon"
        caster = { class = "wizard", level = 5 }

        [[step]]
        do = "cast"
        spell = "sleep"
        visibility = "blind"
        with = { subtle = true }
        dice = { d20 = [1, 10], d100 = [1] }
        expect = { surged = true, says = "Second opinion" }
    """)

    card = public_card(stage.records[-1])

    assert (card.outcome, card.rows) == ("failure", ())


def test_the_odds_count_the_surges_that_hurt(monkeypatch):
    monkeypatch.setattr(forecast, "MOST_PATHS", 14)
    game = Game(sheet_of(hp=1))
    hurting = sum(row.high - row.low + 1 for row in WILD_SURGES.rows if row.damage)

    odds = forecast.quote(game.case(spell("fireball", {"subtle": True}, observers=GUARDS))).odds

    assert (odds.success, odds.drop) == pytest.approx((0.8, hurting / 2000))


# Noticing


def subtly(spell_id="sleep", observers=(*GUARDS, SENTRY)):
    return spell(spell_id, {"subtle": True}, observers=observers)


def test_only_the_gm_learns_who_noticed():
    decision = Game().do(subtly(), 10, 12)

    assert decision.reported["noticed_by"] == ("Near",)
    assert not re.search("Near|Dull|Far|Perception", said(decision, gm=False))


def test_the_gm_corrects_who_is_watching():
    assert Game().do(subtly(), 10, 12, corrections={"observer_1": False, "observer_3": True}).reported[
        "noticed_by"
    ] == ("Far",)


@pytest.mark.parametrize(
    ("rules", "faces", "names"),
    [
        ({"subtle_against": "rolled"}, [7, 14], ("Dull",)),
        ({"subtle_against": "flat"}, [], ("Near", "Dull")),
        ({"subtle_against": "flat", "subtle_dc": "12"}, [], ()),
        ({"spell": {"sleep": {"subtle_modifier": "3"}}}, [], ()),
        ({"vicinity": 100}, [], ("Near", "Far")),
    ],
)
def test_readings_of_subtle_casting(rules, faces, names):
    assert Game(**rules).do(subtly(), 10, 12, *faces).reported["noticed_by"] == names


def test_an_obvious_effect_is_perceived_although_the_casting_is_hidden():
    card = Game().do(subtly("fireball"), 10, 20).card

    assert "seen within 300 feet and heard within 150" in " ".join(english(row.rule) for row in card.rows)
    assert card.concealment.seen_by == ("near", "dull", "far")


@pytest.mark.parametrize(
    ("spell_id", "observer", "caster_is", "perceives"),
    [
        ("command", Creature("a", "A", unable_to=("see",)), (), True),
        ("command", Creature("a", "A", unable_to=("hear",)), (), False),
        ("counterspell", Creature("a", "A", unable_to=("see",)), (), False),
        ("counterspell", Creature("a", "A", unable_to=("hear",)), (), True),
        ("counterspell", Creature("a", "A"), ("invisible",), False),
        ("sleep", Creature("a", "A", distance=65), (), False),
        ("fireball", Creature("a", "A", None, 10, 300), (), True),
        ("fireball", Creature("a", "A", None, 10, 305), (), False),
        ("fireball", Creature("a", "A", None, 9, 65), (), False),
        ("fireball", Creature("a", "A", None, 10, 150, ("see",)), (), True),
        ("fireball", Creature("a", "A", None, 10, 155, ("see",)), (), False),
        ("fireball", Creature("a", "A", None, 20, 5, ("see", "hear")), (), False),
    ],
)
def test_who_perceives_a_monsters_open_cast(spell_id, observer, caster_is, perceives):
    game = Game(replace(monster("wis"), conditions=caster_is))

    card = game.do(spell(spell_id, observers=(observer,)), 15).card

    assert card.concealment == Concealment(("a",) if perceives else (), nameless=True)


def test_without_tokens_a_subtle_cast_is_hidden_until_the_gm_says_that_everyone_notices():
    assert Game().do(subtly(observers=()), 10, 12).card.concealment == Concealment(())
    assert Game().do(subtly(observers=()), 10, 12, corrections={"all_notice": True}).card.concealment is None


# Identifying


def test_a_hidden_casting_cannot_be_identified_unless_the_gm_says_it_was_noticed():
    game = Game()

    assert game.identify(seen_by=("near",)).outcome == "refused"
    assert game.identify(10, seen_by=("near",), corrections={"noticed": True}).outcome == "success"


@pytest.mark.parametrize(("conditions", "faces"), [(("blinded",), [10]), (("blinded", "deafened"), [])])
def test_someone_who_can_neither_see_nor_hear_identifies_nothing(conditions, faces):
    game = Game(onlooker=CasterSnapshot(sheet_of("fighter", conditions=conditions), State()))

    assert game.identify(*faces).outcome == ("success" if faces else "refused")


def test_trying_to_identify_gives_nothing_away():
    game = Game()

    form = forecast.quote(game.case(identifying(), "dull"))
    decision = game.identify(2)

    assert (form.dc, form.odds, decision.outcome) == (None, None, "failure")
    assert not re.search("Sleep|11|3", said(decision, gm=False) + english(decision.card.title))


def test_the_gm_can_force_an_identification():
    assert "It is Sleep" in said(Game().identify(2, outcome="success"))


def test_tries_do_not_pile_up_and_never_come_back():
    game = Game()
    for number in range(101, 140):
        game.identify(2, number=number)

    assert len(game.party["dull"].state.entries) == 10
    assert {game.identify(number=number).outcome for number in range(101, 140)} == {"refused"}


@pytest.mark.parametrize(
    ("spent", "rules", "faces"),
    [
        (16, {}, []),
        (15, {"identify_needs_points": True}, []),
        (16, {"identify_needs_points": True}, [10]),
        (0, {"max_rank": "0"}, [10]),
        (0, {"heard_of": False}, []),
    ],
)
def test_who_recognises_a_spell_without_a_check(spent, rules, faces):
    rival = CasterSnapshot(
        sheet_of(spells=(KnownSpell("sleep", "Sleep", 1),)), State("londolon", counters={"points.spent": spent})
    )

    decision = Game(onlooker=rival, **rules).identify(*faces)

    assert (decision.outcome, decision.reported["checked"]) == ("success", bool(faces))


# Stacking


def test_two_priests_bless_one_target_once():
    blessings = [SpellEffect("first", "bless", "a", 1, 2.5), SpellEffect("second", "bless", "b", 1, 2.5)]

    assert SYSTEM.overlap(Rules(), blessings) == ["first"]


@pytest.mark.parametrize(("now", "total"), [(4, 3), (6, 2), (13, 1)])
def test_a_weaker_casting_applies_once_the_stronger_has_ended(now, total):
    timeline = [
        (SpellEffect("strong", "ward", "a", 1, 2), range(1, 6)),
        (SpellEffect("other", "charm", "a", 1, 1), range(1, 20)),
        (SpellEffect("weak", "ward", "a", 1, 1), range(3, 13)),
    ]
    effects = [effect for effect, rounds in timeline if now in rounds]

    suppressed = SYSTEM.overlap(Rules(), effects)

    assert sum(effect.bonus for effect in effects if effect.id not in suppressed) == total


@pytest.mark.parametrize(("reading", "suppressed"), [("bonus", "bc"), ("rank", "ac"), ("latest", "ab"), ("gm", "")])
def test_readings_of_most_potent(reading, suppressed):
    effects = [
        SpellEffect("a", "hex", "x", 2, -10, "Level 2: -10"),
        SpellEffect("b", "hex", "x", 3, -5, "Level 3: -5"),
        SpellEffect("c", "hex", "x", 1, -5, "Level 1: -5"),
        SpellEffect("d", "hex", "x", 1, 0, "Marked"),
    ]

    assert SYSTEM.overlap(Rules(most_potent=reading), effects) == list(suppressed)
