"""A table's own systems: their versions, their secrets, and their files on the command line."""

import json
import tomllib

import msgspec
import pytest
from msgspec.structs import replace

from leywarden_rules.commands import Clock, Rest
from leywarden_rules.text import english
from support.command_line import leywarden
from support.defining import document
from support.features import PEARL, SMITE, USES
from support.game import ANA, BO, PLAYER, Game, cast, caster, rejected

FIREBALL = cast("fireball")
POINTS = """
name = "Own"
counter.points = { kind = "pool", max = 20, reset = "long-rest" }
cast = [{ do = "pay", from = "points", amount = "2 * rank" }]
"""


async def define(game, text, **settings):
    await game.configure(document(text, **settings))


async def test_a_ruling_is_overridden_under_the_definition_of_its_time(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS)
        old = await game.do(FIREBALL)
        await define(game, POINTS.replace("2 * rank", "5 * rank"))
        await game.reload()
        await game.do(cast("shield"))
        assert game.now("points") == 20 - 6 - 5
        await game.amend(old, "fact", {"level": 2 + 1, "free": True})
        await game.amend(old, "fact", {"free": False})
        assert game.now("points") == 20 - 6 - 5


async def test_a_mistake_leaves_the_old_version_in_force_and_other_house_rules_keep_it(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS)
        async with rejected("invalid", r"Own: cast: step 1 \(pay\): amount: there is nothing called"):
            await define(game, POINTS.replace("rank", "rnak"))
        await game.configure({"all": {"show_odds": False}})
        assert (await game.do(FIREBALL)).cost == 6


async def test_a_definition_belongs_to_its_table(tmp_path):
    async with Game.open(tmp_path / "one", "londolon") as one, Game.open(tmp_path / "other", "londolon") as other:
        await define(one, POINTS)
        async with rejected("invalid", "not a magic system"):
            await other.configure({"system": "own"})
        await define(other, POINTS.replace("2 * rank", "1"))
        assert [(await game.do(FIREBALL)).cost for game in (one, other)] == [6, 1]


async def test_a_gms_text_is_never_a_template(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, 'cast = [{ do = "note", text = "<b>{caster}</b> imp(s)" }]')
        await game.edit(name="{rank} 1")
        assert (await game.do(FIREBALL)).card.rows[0].text == "<b>{rank} 1</b> imp(s)"


async def test_a_newcomer_shares_what_the_table_does(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, 'counter.veil = { per = "table" }\ncast = [{ do = "add", counter = "veil", amount = "d6" }]')
        await game.do(FIREBALL, d6=[2])
        await game.do(FIREBALL, BO, visibility="blind", d6=[5])
        await game.enrol("Actor.cy", caster("Cy"))
        update = game.table.caster("Actor.cy").update
        assert (update.secret.gauges[0].value, update.panel.gauges[0].value) == (7, 2)


async def test_the_hours_that_dnd5e_adds_for_a_rest_count_once(tmp_path):
    hourly = 'tick.t = { every = "hour", steps = [{ do = "add", counter = "points", amount = "ticks" }] }'
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS + hourly)
        await game.do(FIREBALL)
        await game.do(Clock(rested=3600), "", time=3600)
        await game.do(Rest("short"))
        assert game.now("points") == 15
        await game.do(Clock(), "", time=7200)
        assert game.now("points") == 16


async def test_a_cast_made_offline_is_paid_for_and_cannot_fail(tmp_path):
    steps = '{ do = "check", name = "x", dc = 30, decides = true }, { do = "fail" }, { do = "pay"'
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS.replace('{ do = "pay"', steps))
        record = await game.do(FIREBALL, unsettled=True)
        assert (record.outcome, record.would_be, game.now("points")) == ("success", "failure", 14)


class TestFeatures:
    async def test_a_slot_is_traded_at_the_price_of_a_cast(self, tmp_path):
        async with Game.open(tmp_path, "londolon", party={ANA: caster(uses=USES)}) as game:
            await define(game, POINTS)
            assert (await game.do(PEARL)).outcome == "refused"
            await game.do(replace(SMITE, options={"level": 3}))
            await game.do(replace(PEARL, options={"level": 2}))
            assert game.now("points", "spell2", "spell3") == (20 - 6 + 4, 3, 2)

    async def test_real_slots_are_traded_as_they_are(self, tmp_path):
        async with Game.open(tmp_path, "londolon", party={ANA: caster(uses=USES)}) as game:
            await define(game, 'slots = "spent"\ncast = [{ do = "exhaust" }]')
            await game.do(replace(SMITE, options={"level": 3}))
            assert game.now("spell3", "exhaustion") == (1, 0)
            await game.do(PEARL)
            assert game.now("spell3") == 2


HIDING = """
counter.taint = { max = 10 }
counter.points = { kind = "pool", max = 20 }
counter.barred = { kind = "lock", per = "spell" }
table.omens.rows = [
    { low = 1, high = 1, text = "One.", steps = [{ do = "effect", name = "one" }] },
    { low = 2, high = 2, text = "Two.", steps = [
        { do = "effect", name = "two" }, { do = "set", counter = "barred", amount = 1 },
    ] },
]
cast = [
    { do = "stop", if = "cantrip" },
    { do = "roll", name = "x", dice = "d6" },
    { do = "let", name = "half", amount = "x / 2" },
    { do = "add", counter = "taint", amount = "half" },
    { do = "pay", from = "points", amount = "taint", if_short = "take" },
    { do = "draw", table = "omens" },
    { do = "stop", if = "x < 4" },
    { do = "raise", counter = "taint", amount = 7 },
    { do = "ask", name = "more", text = "More?" },
]
"""


async def seen_by_players(folder, visibility, **dice):
    async with Game.open(folder, "londolon") as game:
        await define(game, HIDING)
        game.heard.clear()
        await game.do(FIREBALL, by=PLAYER, visibility=visibility, **dice)
        seen = [await game.quote(FIREBALL)]
        await game.do(cast("light"))
        seen += [(each.card and each.card.rows, each.card and each.card.question, each.plan) for each in game.heard[:1]]
        seen += [(update.panel, update.effects) for each in game.heard for update in each.updates]
        return msgspec.to_builtins(seen)


@pytest.mark.parametrize(("visibility", "is_hidden"), [("blind", True), ("private", True), ("public", False)])
async def test_nothing_that_players_see_depends_on_a_hidden_roll(tmp_path, visibility, is_hidden):
    low = await seen_by_players(tmp_path / "low", visibility, d6=[1], d2=[1])
    high = await seen_by_players(tmp_path / "high", visibility, d6=[6], d2=[2])
    assert (low == high) == is_hidden


async def test_what_does_not_depend_on_the_dice_stays_in_view(tmp_path):
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS.replace("cast = [", 'cast = [{ do = "roll", name = "x", dice = "d6" }, '))
        await game.do(FIREBALL, visibility="blind")
        assert game.heard[-1].updates[0].panel.gauges[0].value == 14


async def test_the_form_names_the_price_and_the_chance_of_each_outcome(tmp_path):
    steps = '{ do = "roll", name = "x", dice = "d20" }, { do = "outcome", label = "Surge", if = "x <= rank" }, '
    async with Game.open(tmp_path, "londolon") as game:
        await define(game, POINTS.replace("cast = [", "cast = [" + steps))
        form = await game.quote(FIREBALL, ANA)
        assert (form.cost, english(form.unit), form.ask) == (6, "Points", True)
        assert [(each.label, each.chance) for each in form.odds.outcomes] == [("Surge", pytest.approx(0.15))]


class TestCommandLine:
    SCENARIO = (
        '[caster]\nclass = "wizard"\nlevel = 5\n[[step]]\ndo = "cast"\nspell = "fireball"\nexpect = { points = 14 }'
    )

    @pytest.fixture
    def system(self, tmp_path):
        (tmp_path / "My System.toml").write_text(
            POINTS + 'setting.loud = { kind = "flag", description = "It is loud." }'
        )
        return tmp_path / "My System.toml"

    def test_play_takes_the_file_by_name_by_option_or_beside_the_scenario(self, system, tmp_path):
        (tmp_path / "named.toml").write_text(f'system = "My System.toml"\n{self.SCENARIO}')
        (tmp_path / "by-id.toml").write_text(f'system = "own"\n{self.SCENARIO}')
        (tmp_path / "bare.toml").write_text(self.SCENARIO)
        assert "1 passed" in leywarden("play", tmp_path / "named.toml")
        assert "1 passed" in leywarden("play", "--system", system, tmp_path / "bare.toml")
        assert "3 passed, 0 failed" in leywarden("play", tmp_path)

    def test_rules_prints_its_settings_or_its_mistake(self, system):
        assert "It is loud." in leywarden("rules", system)
        system.write_text(POINTS.replace("rank", "rnak"))
        assert 'My System.toml: Own: cast: step 1 (pay): amount: there is nothing called "rnak"' in leywarden(
            "rules", system, status=1
        )
        assert "No such file" in leywarden("rules", "missing.toml", status=1)

    def test_a_name_with_accents_has_one_id_however_they_are_encoded(self, system):
        system.write_text(POINTS.replace("Own", "Cafe\u0301"), "utf-8")
        assert tomllib.loads(leywarden("rules", system)) == {"system": "caf\xe9", "caf\xe9": {}}

    def test_simulate_plays_it(self, system):
        report = json.loads(leywarden("simulate", system, "--levels", "5", "--days", "3", "--json"))
        # 20 points buy three Fireballs at 6 and a first-level spell at 2.
        assert (report["series"][0]["label"], report["series"][0]["points"][0]["values"]["casts"]) == ("Own", 4)
