"""River & Rain beyond its scenario files: other readings, overrides, forms, and what players may see and do."""

from collections.abc import Sequence
from typing import Any

import pytest
from msgspec.structs import replace

from leywarden import secrecy
from leywarden_rules import house_rules, simulated, srd
from leywarden_rules.commands import Act, Adjust, Cast, Command, Damage, Heal, Rest, Sync, Value
from leywarden_rules.engine import panels
from leywarden_rules.engine.forecast import quote
from leywarden_rules.engine.referee import decide
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, Tweaks
from leywarden_rules.sheet import ClassLevel, Defence, Edition, Gear, KnownSpell, Sheet, Slot
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.text import english
from leywarden_rules.views import Form, Panel
from support.playing import play

SYSTEM = "river-and-rain"
APPROVED = Tweaks(approved=True)
WIZARD = new_sheet("Ada", "wizard", 3)
PALADIN = new_sheet("Pell", "paladin", 2, abilities={"con": 14})
AT_WILL = (KnownSpell("darkness", "Darkness", 2, "atwill"), KnownSpell("fly", "Fly", 3, "atwill"))
HAG = replace(WIZARD, name="Granny Nettle", npc=True, classes=(), slots=(Slot("spell4", 4, 1, 1),))
DEMON = replace(HAG, name="Demon", spells=AT_WILL)
GOLDSTONE = Gear("stone", "Blue Goldstone", "consumable", 2)


def with_slots(sheet: Sheet, *left: int) -> Sheet:
    return replace(sheet, slots=tuple(replace(slot, value=n) for slot, n in zip(sheet.slots, left, strict=True)))


def cast(spell: str, **options: Value) -> Cast:
    return Cast(srd.spells("2014")[spell], options)


def said(decision: Decision, *, gm: bool = True) -> str:
    assert decision.card
    return " ".join(english(row.text) for row in decision.card.rows if gm or not row.gm)


class Party:
    """The rules without a server, so that a test can read holds, forms and GM rows. The first caster is "me"."""

    def __init__(self, me: Sheet = WIZARD, others: dict[str, Sheet] | None = None, **settings: Any) -> None:
        self.seats = {
            actor: CasterSnapshot(sheet, State(SYSTEM)) for actor, sheet in ({"me": me} | (others or {})).items()
        }
        self.rules = house_rules.check({SYSTEM: settings})
        self.number = 0

    def do(self, command: Command, who: str = "me", face: int = 2, tweaks: Tweaks = APPROVED, **how: Any) -> Decision:
        self.number += 1
        seat = replace(self.seats[who], sheet=simulated.before(self.seats[who].sheet, command))
        case = Case(command, who, seat, self.seats, self.rules, number=self.number, tweaks=tweaks, **how)
        decision = decide(case, lambda _: face)
        for change in decision.changes:
            sheet = simulated.after(change.snapshot.sheet, change.snapshot.state, change.state, change.deltas)
            self.seats[change.actor] = CasterSnapshot(sheet, change.state)
        return decision

    def edit(self, sheet: Sheet, who: str = "me") -> Decision:
        self.seats[who] = replace(self.seats[who], sheet=sheet)
        return self.do(Sync(), who)

    def form(self, command: Command) -> Form:
        return quote(Case(command, "me", self.seats["me"], self.seats, self.rules))

    def read(self, key: str, who: str = "me") -> Value:
        return panels.readout(who, self.seats[who], self.rules, 0)[key]

    def left(self, who: str = "me") -> list[int]:
        return [slot.value for slot in self.seats[who].sheet.slots]

    @property
    def sheet(self) -> Sheet:
        return self.seats["me"].sheet

    @property
    def panel(self) -> Panel:
        panel = panels.describe("me", self.seats["me"], self.rules, 0)
        assert panel
        return panel

    def shows(self, key: str) -> str:
        return english(next(gauge.text for gauge in self.panel.gauges if gauge.key == key))


# Casting


@pytest.mark.parametrize("edition", ["2014", "2024"])
def test_a_level_20_wizard_casts_every_spell(edition: Edition) -> None:
    for spell in srd.spells(edition).values():
        party = Party(new_sheet("Ada", "wizard", 20, edition))
        plan = party.do(Cast(spell)).plan
        assert plan
        assert (plan.level, party.read("slots")) == (spell.level, 21 if spell.level else 22)


def test_a_cast_takes_the_lowest_fitting_slot_unless_upcast() -> None:
    party = Party(with_slots(WIZARD, 1, 2))
    plans = [party.do(cast("magic-missile", level=2)).plan, party.do(cast("shield")).plan]
    assert ([plan.level for plan in plans if plan], party.left()) == ([2, 1], [0, 1])
    assert party.do(cast("shield", level=1)).outcome == "refused"
    assert party.do(cast("shield")).reported["level"] == 2


def test_a_cast_with_nothing_to_choose_shows_no_dialog() -> None:
    party = Party()
    assert [party.form(cast(spell)).ask for spell in ("fire-bolt", "misty-step", "shield")] == [False, False, True]


def test_a_ritual_is_free() -> None:
    party = Party()
    assert party.do(cast("detect-magic", ritual=True)).outcome == "success"
    assert party.left() == [4, 2]


def test_a_temporary_slot_is_spent_first_unless_another_is_chosen() -> None:
    party = Party()
    party.do(Adjust({"temp_slots": 2}))
    party.do(cast("shield"))
    party.do(cast("shield", slot="spell1"))
    assert (party.read("temp_slots"), party.left()) == (1, [3, 2])


def test_a_cast_let_through_or_settled_late_pays_what_it_can() -> None:
    party = Party()
    assert party.do(cast("fireball"), tweaks=Tweaks(allowed=True)).reported["level"] == 3
    assert party.left() == [3, 2]
    party.edit(with_slots(WIZARD, 0, 2))
    assert party.do(cast("shield", level=1), unsettled=True).outcome == "success"
    assert party.left() == [0, 1]


def test_the_last_slot_can_be_held_for_the_gm() -> None:
    party = Party(with_slots(WIZARD, 2, 0), hold_overreach=True)
    assert [party.do(cast("shield"), tweaks=Tweaks()).outcome for _ in range(2)] == ["success", "held"]


# Damage


@pytest.mark.parametrize(
    ("settings", "faces_that_hit"),
    [
        ({}, [[7, 8], [8], []]),
        ({"highest_face": "always-hits"}, [[7, 8], [8], [8]]),
        ({"highest_face": "raises-threshold"}, [[8], [8], []]),
        ({"highest_face": "always-hits", "must_exceed": True}, [[8], [8], [8]]),
        ({"threshold": "4 + 2 * slots"}, [[6, 7, 8], [8], []]),
    ],
)
def test_readings_of_a_d8_against_one_to_three_slots(settings: dict[str, Any], faces_that_hit: list[list[int]]) -> None:
    def hits(left: int, face: int) -> bool:
        party = Party(with_slots(WIZARD, left, 0), **settings)
        party.do(Damage(face, dice=((8, face),)))
        return party.read("slots") != left

    assert [[face for face in range(1, 9) if hits(left, face)] for left in (1, 2, 3)] == faces_that_hit


@pytest.mark.parametrize(
    ("tested", "amount", "left"),
    [("total", 19, 2), ("highest-die", 19, 2), ("each-die", 19, 1), ("total", 9, 2), ("highest-die", 9, 3)],
)
def test_ways_to_test_several_dice(tested: str, amount: int, left: int) -> None:
    party = Party(with_slots(WIZARD, 3, 0), damage_tested=tested)
    party.do(Damage(amount, dice=((8, 8), (8, 1), (8, 8))))
    assert party.read("slots") == left


def test_the_highest_or_a_chosen_slot_can_go_first() -> None:
    party = Party(slot_lost="highest")
    party.do(Damage(20))
    assert party.left() == [4, 1]
    party = Party(slot_lost="defender-chooses")
    assert (party.do(Damage(20)).outcome, party.left()) == ("asking", [4, 2])
    party.do(Damage(20), tweaks=Tweaks(answers={"slot 1": "spell2"}))
    assert party.left() == [4, 1]


def test_overflow_passes_the_last_slot_only() -> None:
    party = Party(PALADIN, overflow=True)
    party.do(Damage(30))
    party.do(Damage(11))
    assert (party.read("slots"), party.read("starting_hp")) == (0, 8)


@pytest.mark.parametrize("command", [Damage(0), Damage(3), Damage(30), Heal(0), Heal(5)])
@pytest.mark.parametrize("sheet", [WIZARD, with_slots(PALADIN, 0), replace(WIZARD, hp=0), DEMON])
def test_every_intercepted_hit_has_a_card(sheet: Sheet, command: Command) -> None:
    assert said(Party(sheet).do(command))


def test_temporary_hit_points_count_once_the_slots_are_gone() -> None:
    party = Party(replace(with_slots(WIZARD, 1, 0), temp_hp=5))
    party.do(Damage(9))
    assert party.sheet.temp_hp == 5
    party.do(Damage(5))
    assert (party.sheet.temp_hp, party.sheet.hp) == (0, WIZARD.hp)
    party.do(Damage(1))
    assert party.sheet.hp == 0
    assert "failed death save" in said(party.do(Damage(1)))


@pytest.mark.parametrize(
    ("classes", "starting"),
    [
        ([ClassLevel("wizard", 2, "full"), ClassLevel("warlock", 1, "pact")], None),
        ([], None),
        ([ClassLevel("fighter", 1, hit_die=10), ClassLevel("wizard", 2, "full", hit_die=6)], 10),
        ([ClassLevel("spellthief", 7, "third")], 8),
    ],
)
def test_who_has_starting_hit_points(classes: Sequence[ClassLevel], starting: int | None) -> None:
    gauges = {gauge.key: gauge.value for gauge in Party(replace(WIZARD, classes=tuple(classes))).panel.gauges}
    assert (next(iter(gauges)), gauges.get("starting_hp")) == ("slots", starting)


def test_a_creature_without_slots_keeps_its_hit_points() -> None:
    party = Party(new_sheet("Bran", "fighter", 1))
    party.do(Damage(4))
    assert (party.panel.intercept, party.sheet.hp, party.read("symptom")) == ("none", 6, 0)
    assert Party().panel.intercept == "replace"


def test_other_readings_of_falling() -> None:
    spent = with_slots(WIZARD, 0, 0)
    sturdy, doomed, stubborn = (
        Party(spent, hit_points="full"),
        Party(spent, felled="dead"),
        Party(spent, only_dice_fell=True),
    )
    for party in (sturdy, doomed, stubborn):
        party.do(Damage(3))
    assert (sturdy.sheet.hp, doomed.sheet.conditions, stubborn.sheet.hp) == (WIZARD.hp - 3, ("dead",), WIZARD.hp)
    stubborn.do(Damage(3, dice=((4, 3),)))
    assert stubborn.sheet.hp == 0


def test_healing_can_give_a_temporary_slot() -> None:
    party = Party(healing_slots=1)
    party.do(Heal(5))
    assert party.read("temp_slots") == 1


def test_concentration_is_tested_only_when_something_is_lost() -> None:
    party = Party(replace(WIZARD, conditions=("concentrating",)))
    assert not party.do(Damage(11)).dice
    assert "loses concentration" in said(party.do(Damage(30), face=14))
    assert "loses concentration" not in said(party.do(Damage(30), face=15))


def test_an_npcs_numbers_are_for_gms() -> None:
    decision = Party(HAG).do(Damage(3))
    assert "threshold of 7" in said(decision)
    assert said(decision, gm=False) == "The hit does no harm."


# Presence


@pytest.mark.parametrize(("level", "strength"), [(4, "Slight"), (5, "Deniable"), (10, "Deniable"), (11, "Tangible")])
def test_presence_grows_with_spell_level(level: int, strength: str) -> None:
    party = Party(new_sheet("Ada", "wizard", level))
    assert party.shows("presence") == strength
    assert f"{strength}. Whoever can see Ada or hear" in said(party.do(Act("presence")))


def test_presence_dims_unless_it_is_unfading() -> None:
    drained = with_slots(new_sheet("Ada", "wizard", 5), 1, 0, 0)
    assert Party(drained).shows("presence") == "Deniable"
    assert Party(drained, presence_from="unspent").shows("presence") == "Slight"
    assert Party(with_slots(HAG, 0)).shows("presence") == "Faint"
    assert Party(with_slots(DEMON, 0)).shows("presence") == "Deniable"


def test_presence_can_halve_attacks() -> None:
    party = Party(new_sheet("Ada", "wizard", 11), presence_halves_attacks=True)
    party.do(Damage(30, attack=True))
    assert party.read("slots") == 16
    party.do(Damage(30))
    assert party.read("slots") == 15


def test_other_readings_of_at_will_creatures() -> None:
    immune, mortal = Party(DEMON, unfading_immunity=True), Party(with_slots(DEMON, 0), at_will_spells=0)
    immune.do(Damage(50))
    mortal.do(Damage(1))
    assert (immune.read("slots"), mortal.sheet.hp) == (1, 0)


def test_a_house_rule_keeps_mundane_harm_from_an_at_will_creature_without_slots() -> None:
    party = Party(replace(DEMON, slots=()), unfading_immunity=True)
    party.do(Damage(5))
    party.do(Damage(3, magical=True))
    assert (party.panel.intercept, party.sheet.hp) == ("replace", DEMON.hp - 3)


# Exhaustion and recovery


def test_a_sheet_edit_begins_and_ends_exhaustion() -> None:
    party = Party()
    card = party.edit(with_slots(WIZARD, 0, 0)).card
    assert card
    assert (card.minor, party.read("symptom")) == (False, 2)
    assert party.do(Sync()).card is None
    party.edit(with_slots(WIZARD, 1, 0))
    assert secrecy.public_effects(party.seats["me"].state) == ()


def test_a_lifted_symptom_is_not_rolled_again() -> None:
    party = Party()
    party.do(Adjust({"slots": 0, "symptom": 11}))
    assert party.shows("symptom") == "Magically Exhausted: Bleaching sweat"
    party.do(Adjust(end=("symptom",)))
    assert (party.do(Rest("short")).dice, party.read("symptom")) == ({}, 0)
    assert party.do(Adjust({"symptom": 13})).outcome == "refused"


def test_a_symptom_of_the_gms_own_hurts_starting_hit_points_and_is_in_the_odds() -> None:
    row = {"low": 1, "high": 1, "text": "Ash", "damage": "1d20", "damage_type": "fire", "disadvantage": "con-saves"}
    paladin = replace(with_slots(PALADIN, 1), defences={"fire": Defence(resistant=True)})
    form = Party(with_slots(PALADIN, 1), symptoms={"rows": [row]}).form(cast("bless"))
    assert form.odds.drop == pytest.approx(9 / 20)

    party = Party(paladin, symptoms={"rows": [row | {"damage": "11"}]})
    party.do(cast("cure-wounds"), face=1)
    assert (party.read("starting_hp"), party.sheet.hp) == (7, PALADIN.hp)
    assert party.sheet.rolls["save.con"].advantage == -1


def test_symptoms_can_follow_casting_only() -> None:
    hit, spent = (Party(with_slots(WIZARD, 1, 0), symptom_cause="casting") for _ in range(2))
    hit.do(Damage(9))
    spent.do(cast("shield"))
    assert (hit.read("symptom"), spent.read("symptom")) == (0, 2)


def test_a_blind_cast_hides_its_symptom() -> None:
    party = Party(with_slots(WIZARD, 1, 0))
    party.do(cast("shield"), face=12, visibility="blind")
    assert party.read("symptom") == 12
    seat = party.seats["me"]
    party.seats["me"] = replace(seat, state=secrecy.public_state(seat.state))
    assert party.read("symptom") == 0
    assert "tears" not in repr((party.panel, secrecy.public_effects(seat.state)))


@pytest.mark.parametrize(("ends", "after"), [("any-recovery", 0), ("long-rest", 2)])
def test_temporary_slots_end_when_a_slot_is_regained(ends: str, after: int) -> None:
    wizard, warlock = Party(temp_ends=ends), Party(new_sheet("Wick", "warlock", 3), temp_ends=ends)
    for party in (wizard, warlock):
        party.do(Adjust({"temp_slots": 2}))
        party.do(Rest("short"))
        party.do(cast("misty-step"))
        assert party.read("temp_slots") == 2
        party.do(Rest("short"))
    assert (wizard.read("temp_slots"), warlock.read("temp_slots")) == (2, after)
    wizard.edit(WIZARD)
    assert wizard.read("temp_slots") == after


def test_other_readings_of_temporary_slots() -> None:
    party = Party(with_slots(WIZARD, 0, 0), temp_defence_only=True)
    party.do(Act("meditate"))
    assert (party.do(cast("shield")).outcome, party.read("threshold"), party.read("symptom")) == ("refused", 8, 2)
    party = Party(with_slots(WIZARD, 3, 0), temp_cap="max_slots - slots", temp_level=3, meditations=0)
    party.do(Act("meditate"))
    party.do(Act("meditate"))
    assert (party.read("temp_slots"), party.do(cast("fireball")).outcome) == (3, "success")


def test_setting_the_total_counts_temporary_slots() -> None:
    party = Party()
    party.do(Adjust({"slots": 3, "temp_slots": 2}))
    assert (party.read("slots"), party.left()) == (3, [0, 1])
    party.do(Adjust({"slots": 6}))
    assert party.left() == [2, 2]


# Sources of slots


@pytest.mark.parametrize("action", ["meditate", "sacrifice", "consume", "use-item", "pact"])
def test_no_slot_is_gained_without_the_gm(action: str) -> None:
    cleric = replace(new_sheet("Cass", "cleric", 3), gear=(GOLDSTONE,), spells=(KnownSpell("bless", "Bless", 1),))
    party = Party(cleric, {"ada": WIZARD})
    before = dict(party.seats)
    assert action in [button.action for button in party.panel.actions]
    assert party.do(Act(action), tweaks=Tweaks()).outcome == "held"
    assert party.do(Act(action), unsettled=True).outcome == "refused"
    assert party.seats == before
    assert (party.do(Act(action)).outcome, party.read("slots")) == ("done", 8 if action == "meditate" else 7)


def test_a_listed_item_needs_no_approval() -> None:
    party = Party(
        replace(WIZARD, gear=(Gear("ration", "Ration", "consumable"), GOLDSTONE)), esoteric_items=["blue goldstone"]
    )
    assert party.do(Act("use-item", {"item": "ration"}), tweaks=Tweaks()).outcome == "held"
    party.do(Act("use-item"), tweaks=Tweaks())
    assert ([gear.quantity for gear in party.sheet.gear], party.read("temp_slots")) == ([1, 1], 1)


def test_only_divine_spells_are_miracles() -> None:
    spells = (KnownSpell("bless", "Bless", 1, lists=("cleric",)), KnownSpell("shield", "Shield", 1, lists=("wizard",)))
    assert Party(replace(WIZARD, spells=spells)).do(Act("sacrifice")).outcome == "refused"
    party = Party(replace(WIZARD, spells=spells, classes=(*WIZARD.classes, ClassLevel("cleric", 1, "full"))))
    party.do(Act("sacrifice"))
    assert party.read("temp_slots") == 1


# Pacts


def pact_with_bo(**settings: Any) -> Party:
    party = Party(WIZARD, {"bo": replace(WIZARD, name="Bo")}, **settings)
    party.do(Act("pact", {"giver": "bo", "level": 2}))
    return party


def test_a_players_form_neither_names_nor_reaches_an_npc() -> None:
    party = Party(WIZARD, {"hag": HAG, "bo": replace(WIZARD, name="Bo")})
    assert [choice.value for choice in party.form(Act("pact")).fields[0].choices] == ["bo", "other"]
    assert party.do(Act("pact", {"giver": "hag"})).outcome == "refused"
    assert next(button.who for button in party.panel.actions if button.action == "bind-pact") == "gm"


def test_a_pact_with_an_npc_keeps_its_name_and_symptom_from_players() -> None:
    party = Party(WIZARD, {"hag": HAG})
    made = party.do(Act("bind-pact", {"giver": "hag", "favour": "a lock of hair"}))
    assert (party.read("slots"), party.read("slots", "hag"), party.read("symptom", "hag")) == (7, 0, 2)
    assert said(made, gm=False) == "Ada borrows a level 4 slot. The favour: a lock of hair"
    assert "Nettle" not in repr(party.panel) + said(party.do(Act("bind-pact", {"giver": "hag"})))
    spent = party.do(cast("polymorph"))
    assert ("Nettle" in said(spent), "Nettle" in said(spent, gm=False)) == (True, False)


def test_a_borrowed_slot_goes_last_and_frees_its_giver() -> None:
    party = pact_with_bo()
    for _ in range(6):
        party.do(Damage(30))
    party.edit(replace(WIZARD, name="Bo"), "bo")
    assert (party.read("temp_slots"), party.left("bo")) == (1, [4, 1])
    party.do(Damage(30))
    assert party.left("bo") == [4, 1]
    for who in ("me", "bo"):
        party.do(Rest("long"), who)
    assert (party.read("slots"), party.left("bo")) == (6, [4, 2])
    assert "still owed" in english(party.panel.entries[0].detail)


def test_a_pacts_slot_can_return_until_the_favour_is_done() -> None:
    party = pact_with_bo(pact_slot_returns=True)
    party.do(cast("misty-step", slot="pact-1"))
    assert party.read("slots") == 6
    for who in ("bo", "me"):
        party.do(Rest("long"), who)
    assert (party.read("slots"), party.left("bo")) == (7, [4, 1])


def test_a_borrowed_slot_stands_above_the_cap() -> None:
    party = pact_with_bo()
    party.do(Act("consume", {"hit_dice": 20}))
    assert party.read("slots") == 13


@pytest.mark.parametrize("ending", ["death", "panel", "leaving"])
def test_other_ends_of_a_pact_free_the_giver(ending: str) -> None:
    party = pact_with_bo()
    assert party.do(Act("fulfil"), tweaks=Tweaks()).outcome == "held"
    if ending == "death":
        party.edit(replace(WIZARD, hp=0, conditions=("dead",)))
    elif ending == "panel":
        party.do(Adjust(end=("pact-1",)))
    else:
        del party.seats["me"]
    party.do(Rest("long"), "bo")
    assert party.left("bo") == [4, 2]
    assert not any(seat.state.entries for seat in party.seats.values())


# Overrides, through the real table and ledger

TABLE = """
system = "river-and-rain"
caster = { class = "wizard", level = 3, hp = 14 }
casters.giver = { class = "wizard", level = 2 }
"""
OVERRIDES = {
    "a forced failure still spends the slot": """
        { do = "cast", spell = "shield" },
        { do = "override", step = 1, action = "fail", expect = { outcome = "failure", slots = 5 } },
    """,
    "the cost is waived or raised": """
        { do = "cast", spell = "shield" },
        { do = "override", step = 1, action = "cost", with = { cost = 0 }, expect = { slots = 6 } },
        { do = "override", step = 1, action = "cost", with = { cost = 3 }, expect = { slots = 3 } },
    """,
    "a hit is ruled not to take a slot": """
        { do = "damage", amount = 20, expect = { slots = 5 } },
        { do = "override", step = 1, action = "fact", with = { takes_slot = false }, expect = { slots = 6 } },
    """,
    "a fall is undone": """
        { do = "adjust", set = { slots = 0 }, dice = { d12 = [4] } },
        { do = "damage", amount = 1, expect = { hp = 0 } },
        { do = "undo", step = 2, expect = { hp = 14, symptom = 4 } },
    """,
    "undoing an older cast ends the symptom, and running out again rolls anew": """
        { do = "adjust", set = { slots = 2 } },
        { do = "cast", spell = "shield" },
        { do = "cast", spell = "shield", dice = { d12 = [4] } },
        { do = "undo", step = 2, expect = { slots = 1, symptom = 0 } },
        { do = "cast", spell = "shield", dice = { d12 = [9] }, expect = { symptom = 9 } },
    """,
    "a slot handed back by an undo does not end temporary slots": """
        { do = "cast", spell = "shield" },
        { do = "consume", hit_dice = 2 },
        { do = "undo", step = 1 },
        { do = "short-rest", expect = { slots = 8, temp_slots = 2 } },
    """,
    "a hit ruled to take a borrowed slot frees the giver, until it is undone": """
        { do = "pact", giver = "giver" },
        { do = "adjust", set = { slots = 1 } },
        { do = "damage", amount = 3 },
        { do = "override", step = 3, action = "fact", with = { takes_slot = true }, expect.says = "can regain" },
        { do = "undo", step = 3, expect = { slots = 1, symptom = 0 } },
        { do = "long-rest", who = "giver", expect = { slots = 2 } },
    """,
    "another symptom is picked": """
        { do = "adjust", set = { slots = 1 } },
        { do = "cast", spell = "shield", dice = { d12 = [4] } },
        { do = "override", step = 2, action = "row", with = { "symptom row" = "9" }, expect = { symptom = 9 } },
    """,
    "a pact is undone for both": """
        { do = "pact", giver = "giver" },
        { do = "undo", step = 1, expect = { slots = 6, others = { giver = { slots = 3 } } } },
        { do = "long-rest", who = "giver", expect = { slots = 3 } },
    """,
}


@pytest.mark.parametrize("name", OVERRIDES)
def test_overrides(name: str) -> None:
    play(f"{TABLE}step = [{OVERRIDES[name]}]")
