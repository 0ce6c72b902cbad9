"""Who pays for each use of magic, and who works it."""

import pytest
from msgspec.structs import replace

from leywarden.protocol.requests import CastersSpell, Configure
from leywarden_rules import house_rules
from leywarden_rules.commands import Adjust, Expense, Rest
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules.files import from_toml
from leywarden_rules.text import english
from support.features import DAILY, INVOCATION, ONCE, USES, WAND
from support.game import ANA, BO, GM, PLAYER, Game, cast, caster

SYSTEMS = ("veylantia", "londolon", "candlebre", "mana-check", "river-and-rain")
CHECKING = ("londolon", "candlebre", "mana-check")
# A face that passes at level 3 with +3 and proficiency, and is too low for a refund.
PASS = {"londolon": 11, "candlebre": 14, "mana-check": 11}
FIREBALL_COST = {"veylantia": 1, "londolon": 3, "candlebre": 5, "mana-check": 0, "river-and-rain": 1}


def table(system, sheet=None, **rules):
    return Game.open(None, system, party={ANA: sheet or caster(uses=USES), BO: caster("Bo")}, **rules)


def purse(game):
    system = game.state().system
    return 0 if system == "mana-check" else game.now("slots" if system == "river-and-rain" else "points")


def left(game, key):
    return next(uses.value for uses in game.sheets[ANA].uses if uses.key == key)


def text(record):
    return " ".join(english(row.text) for row in record.card.rows)


def checked(record):
    return any(dice.size == 20 for dice in record.dice.values())


async def play(game, command):
    """Gives the ruling of a cast that passes, and what the system took for it."""
    before, system = purse(game), game.state().system
    game.loaded, face = {}, game.table.face
    game.table.face = lambda size: PASS.get(system, 11) if size == 20 else face(size)
    record = await game.do(command, by=PLAYER)
    game.table.face = face
    return record, before - purse(game)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("source", "expenses", "system_pays_in", "checked_in"),
    [
        ("spell", (), SYSTEMS, CHECKING),
        ("innate", ONCE, (), CHECKING),
        ("innate", (), (), CHECKING),
        ("scroll", ONCE, ("veylantia",), CHECKING),
        ("item", ONCE, (), ()),
        ("book", (), ("veylantia",), ()),
    ],
)
async def test_each_source_has_one_payer_and_one_worker(system, source, expenses, system_pays_in, checked_in):
    async with table(system) as game:
        record, paid = await play(game, cast("fireball", source=source, expenses=expenses))

        assert (record.outcome, record.plan.level) == ("success", 3)
        assert paid == (FIREBALL_COST[system] if system in system_pays_in else 0)
        assert left(game, DAILY) == 1 - len(expenses)
        assert checked(record) == (system in checked_in)
        assert record.card is not None


@pytest.mark.parametrize("system", CHECKING)
@pytest.mark.parametrize("source", ["innate", "scroll"])
async def test_a_failed_check_spends_the_source_and_an_undo_gives_it_back(system, source):
    async with table(system) as game:
        record = await game.do(cast("fly", source=source, expenses=ONCE), d20=[4])
        assert (record.provisional_outcome or record.outcome, left(game, DAILY)) == ("failure", 0)

        await game.amend(record, "undo")
        assert left(game, DAILY) == 1


async def test_an_undo_after_a_rest_gives_back_charges_but_not_a_daily_use():
    async with table("veylantia") as game:
        both = cast("fireball", source="item", expenses=(*ONCE, Expense(WAND, 2)))
        yesterday = await game.do(both)
        await game.do(Rest("long"))
        await game.do(both)
        await game.amend(yesterday, "undo")
        assert (left(game, DAILY), left(game, WAND)) == (0, 5)


@pytest.mark.parametrize("system", SYSTEMS)
async def test_a_source_with_too_few_uses_is_refused_before_any_roll(system):
    async with table(system) as game:
        record, paid = await play(game, cast("fireball", source="scroll", expenses=(Expense(WAND, 8),)))
        assert (record.outcome, paid, record.dice, left(game, WAND)) == ("refused", 0, {}, 7)


@pytest.mark.parametrize("system", SYSTEMS)
async def test_a_granted_spell_needs_no_level_slots_or_learning(system):
    fighter = caster(class_id="fighter", level=1, spells=(), uses=USES)
    async with table(system, fighter) as game:
        record, paid = await play(game, cast("fly", source="innate", expenses=ONCE))
        assert (record.outcome, paid) == ("success", 0)
        assert "corrupt" not in text(record).lower()


async def test_a_scroll_does_not_stand_in_for_the_level():
    async with table("mana-check", caster(level=1, uses=USES)) as game:
        record = await game.do(cast("meteor-swarm", source="scroll", expenses=ONCE), d20=[5, 20], d4=[4])
        assert (record.reported["dc"], game.now("corruption") > 0) == (19, True)


async def test_a_granted_spell_still_meets_the_gates():
    async with table("mana-check") as game:
        await game.do(Adjust(set={"depleted_from": 0}))
        assert "depleted" in text(await game.do(cast("shield", source="innate", expenses=ONCE)))
    async with table("veylantia") as game:
        await game.do(Adjust(set={"points": 0}))
        assert "reserve" in text(await game.do(cast("light", source="innate")))


async def test_a_creature_that_has_no_pool_needs_no_reserve_for_its_innate_magic():
    feeble = caster(abilities=dict.fromkeys(("str", "dex", "con", "int", "wis", "cha"), 3))
    async with table("veylantia", feeble) as game:
        assert game.now("max_points") == 0
        assert (await game.do(cast("invisibility", source="innate"))).outcome == "success"
        assert "reserve" in text(await game.do(cast("light")))


async def test_a_worlds_ban_and_a_gms_hold_reach_items():
    async with table("veylantia") as game:
        assert "beyond the magic" in text(await game.do(cast("revivify", source="item", expenses=ONCE)))
    async with table("londolon", hold_all=True) as game:
        held = await game.do(cast("fireball", source="item", expenses=ONCE))
        assert (held.outcome, left(game, DAILY)) == ("held", 1)
        await game.amend(held, "approve")
        assert left(game, DAILY) == 0


@pytest.mark.parametrize(
    ("system", "cost"),
    [("veylantia", 3), ("londolon", 3), ("candlebre", 5), ("mana-check", 0), ("river-and-rain", 1)],
)
async def test_a_feature_that_casts_with_a_slot_pays_for_that_slots_level_and_its_own_use(system, cost):
    async with table(system, caster(class_id="warlock", spells=(), uses=USES)) as game:
        record, paid = await play(game, INVOCATION)
        assert (paid, left(game, DAILY), record.plan.level, checked(record)) == (cost, 0, 3, system in CHECKING)


@pytest.mark.parametrize("system", SYSTEMS)
async def test_a_monster_with_a_caster_level_pays_the_system_in_place_of_its_uses(system):
    mage = caster(level=9, classes=(), npc=True, uses=USES)
    legendary = Expense(WAND, 1, action=True)
    async with table(system, mage) as game:
        _, paid = await play(game, cast("fireball", source="innate", expenses=(*ONCE, legendary)))
        assert (paid, left(game, DAILY), left(game, WAND)) == (FIREBALL_COST[system], 1, 6)
        assert (await play(game, cast("fireball", source="innate")))[1] == 0, "at will stays at will"


@pytest.mark.parametrize("system", SYSTEMS)
async def test_a_ritual_is_free_but_for_one_system_and_says_so(system):
    async with table(system) as game:
        record, paid = await play(game, cast("detect-magic", {"ritual": True}))
        assert (paid, "as a ritual" in text(record)) == (system == "veylantia", True)


@pytest.mark.parametrize(
    ("class_id", "edition", "fields", "allowed"),
    [
        ("sorcerer", "2014", {}, False),
        ("sorcerer", "2014", {"ritual_caster": True}, True),
        ("cleric", "2014", {}, True),
        ("cleric", "2014", {"prepared": False}, False),
        ("wizard", "2014", {"prepared": False}, True),
        ("sorcerer", "2024", {}, True),
        ("paladin", "2024", {"prepared": False}, False),
    ],
)
async def test_the_edition_says_who_may_cast_rituals(class_id, edition, fields, allowed):
    async with table("river-and-rain", caster(class_id=class_id, edition=edition)) as game:
        form = await game.quote(cast("detect-magic", **fields))
        assert ("ritual" in [field.key for field in form.fields]) == allowed
        assert (await game.do(cast("detect-magic", {"ritual": True}, **fields))).outcome == (
            "success" if allowed else "refused"
        )


async def test_a_ritual_in_combat_waits_to_be_let_through_and_is_charged_if_it_was_cast_anyway():
    ritual = cast("detect-magic", {"ritual": True}, in_combat=True)
    async with table("river-and-rain") as game:
        refused = await game.do(ritual)
        assert (refused.outcome, (await game.amend(refused, "allow")).outcome) == ("refused", "success")
        assert game.now("spell1") == 4
        await game.do(ritual, unsettled=True)
        assert game.now("spell1") == 3


async def test_a_card_called_free_does_not_deny_what_a_surge_cost():
    async with table("veylantia") as game:
        surge = replace(cast("magic-missile", {"free": True, "surge": True}), known=False)
        record = await game.do(surge, d20=[19])

        said = [english(row.text) for row in record.card.rows]
        assert said[0] == "Called free, so its usual cost was not charged."
        assert "Spent 3 Magic Points." in said


async def test_a_cast_called_free_can_be_charged_or_made_always_free():
    async with table("londolon") as game:
        assert not any(field.value for field in (await game.quote(cast("shield"))).fields if field.kind == "flag")
        record, paid = await play(game, cast("magic-missile", {"free": True}))
        charge, always = (button for button in record.card.buttons if button.who == "gm")
        assert (paid, checked(record)) == (0, True)
        await game.amend(record, charge.action, charge.values)
        assert game.now("points") == 15

        await game.send(Configure("always", GM, turn_on=CastersSpell(always.action, ANA, always.values["spell"])))

        assert (await play(game, cast("magic-missile")))[1] == 0
        assert (await play(game, cast("magic-missile", {"level": 2})))[1] == 2
        assert (await play(game, cast("shield")))[1] == 1
        await game.do(cast("magic-missile"), BO, d20=[11])
        assert game.now("points", actor=BO) == 15


async def test_being_able_to_call_a_cast_free_opens_a_dialog_only_with_a_feature_for_it():
    async with table("veylantia") as game:
        assert not (await game.quote(cast("shield"))).ask
        assert (await game.quote(cast("shield", free_feature="Spell Mastery"))).ask


@pytest.mark.parametrize(
    ("spell", "fields", "in_doubt"),
    [
        ("magic-missile", {"running": "recent"}, True),
        ("heat-metal", {"running": "concentrating"}, True),
        ("magic-missile", {}, False),
        ("heat-metal", {"running": "concentrating", "later_activities": True}, False),
        ("web", {"running": "concentrating"}, False),
        ("arcane-hand", {"running": "concentrating"}, False),
    ],
)
async def test_only_a_click_in_doubt_is_asked_about_and_no_answer_is_given_for_it(spell, fields, in_doubt):
    async with table("river-and-rain", caster(level=20)) as game:
        form = await game.quote(cast(spell, **fields))
        assert [field.key for field in form.fields if field.unanswered] == ["repeat"] * in_doubt
        assert (await play(game, cast(spell, **fields)))[1] == 1
        assert (await play(game, cast(spell, {"repeat": True}, **fields)))[1] == (0 if in_doubt else 1)


@pytest.mark.parametrize(("running", "paid"), [("recent", 0), ("no", 1)])
async def test_a_later_turns_activity_is_free_unasked_only_while_its_spell_runs(running, paid):
    async with table("river-and-rain", caster(level=20)) as game:
        command = cast("detect-thoughts", activity="probe", running=running)
        command = replace(command, spell=replace(command.spell, follow_ups=("probe",), stated=("follow_ups",)))
        assert len([field for field in (await game.quote(command)).fields if field.unanswered]) == paid
        assert (await play(game, command))[1] == paid


async def test_a_house_rule_names_one_spell_of_one_caster():
    written = """
        [londolon.spell.fireball]
        cost = "4"
        [londolon.Caster.ana]
        cost = "2"
        [londolon.Caster.ana.Spell."Fireball"]
        cost = "1"
    """
    async with table("londolon") as game:
        await game.configure(from_toml(written))
        assert [(await game.quote(cast("fireball"), actor)).cost for actor in (ANA, BO)] == [1, 4]
        assert (await game.quote(cast("fly"))).cost == 2
    with pytest.raises(RuleError, match=r"caster\.Ana\.spell\.fly: pool belongs to a caster"):
        house_rules.check({"londolon": {"caster": {"Ana": {"spell": {"fly": {"pool": "1"}}}}}})


async def test_ruled_sources_keeps_its_meaning():
    async with table("londolon", ruled_sources=["item"]) as game:
        record, paid = await play(game, cast("fireball", source="item", expenses=ONCE))
        assert (paid, left(game, DAILY), checked(record)) == (3, 0, True)
        for source in ("scroll", "innate"):
            assert (await game.quote(cast("fireball", source=source))).unruled
        assert set(game.heard[-1].updates[0].panel.unruled) == {"scroll", "innate"}


def test_ruled_sources_in_a_stored_ledger_keeps_its_meaning():
    stored = house_rules.HouseRules({"veylantia": {"class": {"wizard": {"ruled_sources": []}}}})
    system = stored.system_named("veylantia")
    wizard, cleric = (stored.settings(system, caster(class_id=name), ANA) for name in ("wizard", "cleric"))
    assert (set(wizard.unruled), cleric.unruled) == ({"innate", "scroll", "item", "book"}, ())


async def test_the_changelogs_house_rules_bring_back_the_old_rituals_and_charges():
    old = {"free_rituals": True, "anyone_casts_rituals": True, "rituals_in_combat": True, "may_call_free": False}
    async with table("veylantia", caster(class_id="sorcerer"), **old) as game:
        ritual = replace(cast("detect-magic", {"ritual": True}), in_combat=True)
        await game.enrol(ANA, game.sheets[ANA])
        assert [(await play(game, each))[1] for each in (ritual, cast("shield", {"free": True}))] == [0, 1]
