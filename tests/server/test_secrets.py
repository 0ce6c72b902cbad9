"""Blind and private rulings. Two tables that differ only in a hidden roll must look the same to players."""

import re

import msgspec
import pytest
from msgspec.structs import replace

from leywarden.ledger import queries
from leywarden.table import viewing
from leywarden_rules.commands import Act, Adjust, Clock, Creature, Rest, Trigger
from leywarden_rules.text import english
from support.game import ANA, PLAYER, Game, cast, caster

FIREBALL = cast("fireball")
SURGE = cast("haste", {"surge": True}, known=False)
QUIET_ROWS = {"rows": [{"low": n, "high": n, "name": f"Omen{n}", "text": f"Sign{n}", "until": "ended"} for n in (1, 2)]}

# system, house rules, what comes before, the hidden cast, and two falls of its dice with the same visible result
PAIRS = {
    "a check's total": ("londolon", {}, [], FIREBALL, {"d20": [8]}, {"d20": [19]}),
    "a wild surge's row": (
        *("londolon", {"surge_table": QUIET_ROWS}, [], FIREBALL),
        *({"d20": [1], "d2": [1]}, {"d20": [1], "d2": [2]}),
    ),
    "a refund": ("candlebre", {}, [Adjust(set={"points": 9})], FIREBALL, {"d20": [10]}, {"d20": [17]}),
    "a refund that fills the pool": ("candlebre", {}, [], FIREBALL, {"d20": [10]}, {"d20": [20]}),
    "an attack roll": ("candlebre", {}, [], cast("fire-bolt"), {"d20": [5]}, {"d20": [19]}),
    "a free surge": ("veylantia", {"surge_dice": "0"}, [], SURGE, {"d20": [15]}, {"d20": [20]}),
    "a mishap's row": (
        *("mana-check", {"mishap_chooser": "dice", "mishaps": QUIET_ROWS}, [], FIREBALL),
        *({"d20": [1], "d2": [1]}, {"d20": [1], "d2": [2]}),
    ),
    "a reopened level": (
        *("mana-check", {}, [Adjust(set={"depleted_from": 4})], FIREBALL),
        *({"d20": [15]}, {"d20": [20], "d10": [5]}),
    ),
    "corruption": (
        *("mana-check", {"rescue": "never"}, [], cast("disintegrate")),
        *({"d20": [2, 1], "d4": [1]}, {"d20": [3, 1], "d4": [4]}),
    ),
    "a symptom": ("river-and-rain", {}, [Adjust(set={"slots": 1})], FIREBALL, {"d12": [1]}, {"d12": [7]}),
}
LATER = (
    cast("cone-of-cold", prepared=False),
    Rest("short"),
    Adjust(add={"pool": 1}),
    Clock(ANA, ANA, combat=True),
    cast("light"),
    Rest("long"),
)


def for_players(ruling):
    """What the module may write where every client reads it."""
    card = ruling.card and replace(ruling.card, veiled=False)  # it tells a GM's browser to fetch the rest
    updates = [(update.panel, update.effects, update.deltas) for update in ruling.updates]
    return msgspec.to_builtins((ruling.outcome, card, ruling.plan, ruling.delivery, updates))


async def all_that_players_see(folder, case, dice, visibility):
    system, rules, before, command = case[:4]
    async with Game.open(folder, system, **rules) as game:
        for each in before:
            await game.do(each)
        hidden = await game.do(command, by=PLAYER, visibility=visibility, **dice)
        seen = [await game.quote(FIREBALL), await game.quote(cast("wish"))]
        for action in ("undo", "redo"):
            await game.amend(hidden, action, reason=str(dice))
        await game.reload()
        seen.append(game.table.caster(ANA).update.panel)
        for each in LATER:
            game.reseed(1)
            await game.do(each, "" if isinstance(each, Clock) else ANA)
            seen.append(await game.quote(FIREBALL))
        stored = await game.ledger.read(lambda db: list(queries.since(db, game.table.info.key, 1)))
        seen += map(
            for_players,
            [*game.heard, *(game.table.replayed(each).ruling for each in stored), *map(viewing.ruling, stored)],
        )
        seen += re.sub("<time>.*?</time>", "", await game.export("player-recap")).splitlines()
        return seen, re.sub("<time>.*?</time>", "", await game.export("recap"))


@pytest.mark.parametrize("visibility", ["blind", "private"])
@pytest.mark.parametrize("name", PAIRS)
async def test_nothing_that_players_see_depends_on_the_hidden_roll(tmp_path, name, visibility):
    case = PAIRS[name]
    one, gms_one = await all_that_players_see(tmp_path / "one", case, case[4], visibility)
    other, gms_other = await all_that_players_see(tmp_path / "other", case, case[5], visibility)
    for mine, theirs in zip(one, other, strict=True):
        assert mine == theirs
    assert gms_one != gms_other


@pytest.mark.parametrize("visibility", ["blind", "private"])
@pytest.mark.parametrize("name", PAIRS)
async def test_a_ruling_stays_hidden_through_every_override_until_it_is_revealed(tmp_path, name, visibility):
    system, rules, before, command, _, dice = PAIRS[name]
    async with Game.open(tmp_path, system, **rules) as game:
        for each in before:
            await game.do(each)
        hidden = await game.do(command, visibility=visibility, **dice)
        for action in ("row", "die", "fact", "cost", "fail", "succeed", "reroll", "undo", "redo"):
            if action in game.latest[hidden.root].controls:
                await game.amend(hidden, action, reason="It was a 1")
                ruling = game.heard[-1]
                assert (ruling.card.rows, ruling.card.veiled, ruling.visibility) == ((), True, visibility)
                assert list(map(english, ruling.card.history)) == ["Overridden by the GM."]
                assert not (ruling.plan and ruling.plan.attack_roll)
        await game.reload()
        revealed = await game.amend(hidden, "reveal")
        assert game.heard[-1].card.rows == tuple(row for row in revealed.card.rows if not row.gm) != ()
        assert game.heard[-1].updates[0].secret is None


async def test_only_a_gm_sees_which_secret_effect_a_card_is_about(tmp_path):
    async with Game.open(tmp_path, "londolon", surge_table=QUIET_ROWS) as game:
        await game.do(FIREBALL, visibility="blind", d20=[1], d2=[2])
        removed = await game.do(Trigger(game.state().entries[0].id, "removed"))
        await game.reload()
        await game.amend(removed, "undo")
        for ruling in game.heard[-2:]:
            assert (english(ruling.card.title), english(ruling.secret.title)) == ("Hidden effect", "Omen2")
        assert "Omen" not in await game.export("player-recap")


@pytest.mark.parametrize("visibility", ["public", "blind"])
async def test_a_question_that_lapses_does_not_read_as_an_override(tmp_path, visibility):
    async with Game.open(tmp_path, "mana-check") as game:
        fizzled = await game.do(FIREBALL, visibility=visibility, d20=[2])
        await game.do(Rest("short"))
        lapsed, told = game.latest[fizzled.root], ["Its question was not answered in time."]
        assert list(map(english, lapsed.card.history)) == told
        assert list(map(english, viewing.ruling(lapsed).card.history)) == (told if visibility == "public" else [])


MONSTER = {ANA: caster(npc=True, level=9)}
WITNESS = (Creature("Actor.bo", "Bo", None, 30, 5),)


async def test_nothing_that_players_see_depends_on_a_nameless_spell_or_its_level(tmp_path):
    async def seen(command):
        async with Game.open(tmp_path / command.spell.id, "londolon", party=MONSTER) as game:
            hidden = await game.do(command, d20=[19, 1])
            for action in ("cost", "fail", "succeed", "undo", "redo"):
                await game.amend(hidden, action, reason=command.spell.name)
            # A panel is written on its actor, which Foundry sends to everyone.
            return [for_players(replace(ruling, updates=())) for ruling in game.heard]

    fireball = cast("fireball", {"level": 5, "subtle": True}, observers=WITNESS)
    assert await seen(fireball) == await seen(cast("identify", {"subtle": True}, observers=WITNESS))


async def test_a_concealed_cast_is_out_of_the_players_recap_until_it_is_revealed_for_good(tmp_path):
    async with Game.open(tmp_path, "londolon", party=MONSTER) as game:
        hidden = await game.do(cast("fly", {"subtle": True}))
        await game.do(FIREBALL)
        recap = await game.export("player-recap")
        assert (recap.count("A spell"), "Fly" in recap, "Fireball" in recap) == (1, False, False)

        for action in ("undo", "reveal", "redo", "succeed" if hidden.outcome == "failure" else "cost"):
            await game.amend(hidden, action)
        await game.reload()
        assert "Fly" in await game.export("player-recap")
        assert (game.heard[-1].concealment, game.heard[-1].plan.name) == (None, "Fly")


async def test_a_player_knows_the_spell_that_they_have_an_npc_cast(tmp_path):
    async with Game.open(tmp_path, "londolon", party=MONSTER) as game:
        await game.do(FIREBALL, by=PLAYER, d20=[19])
        assert (game.heard[-1].card.title, game.heard[-1].plan.level) == ("Fireball", 3)


async def test_a_later_refusal_names_the_points_that_the_player_sees_and_tells_the_gm_the_truth(tmp_path):
    async with Game.open(tmp_path, "candlebre") as game:
        await game.do(Adjust(set={"points": 6}))
        await game.do(FIREBALL, visibility="blind", d20=[17])
        await game.do(cast("fireball", prepared=False), by=PLAYER)
        refusal = game.heard[-1]
        assert "Ana has 1." in english(refusal.card.rows[0].text)
        assert "Ana has 6." in english(refusal.secret.rows[0].text)


async def test_a_ruling_revealed_while_undone_comes_back_revealed(tmp_path):
    async with Game.open(tmp_path, "candlebre") as game:
        hidden = await game.do(FIREBALL, visibility="blind", d20=[17])
        for action in ("undo", "reveal", "redo"):
            await game.amend(hidden, action)
        assert game.heard[-1].updates[0].panel.gauges[0].value == 92
        assert game.heard[-1].card.rows


async def test_a_hidden_refund_stays_hidden_on_the_shelf(tmp_path):
    async with Game.open(tmp_path, "candlebre") as game:
        await game.do(cast("shield"), visibility="blind", d20=[17])
        await game.configure({"system": "londolon"})
        await game.configure({"system": "candlebre"})
        update = game.table.caster(ANA).update
        assert (update.panel.gauges[0].value, update.secret.gauges[0].value) == (90, 92)


async def test_the_players_recap_leaves_out_private_rulings_and_rows_for_gms(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        await game.do(cast("fly"), visibility="private")
        await game.do(Act("cannibalize"), visibility="blind", d6=[4])
        await game.amend(await game.do(cast("haste", known=False)), "allow")
        whole, safe = await game.export("recap"), await game.export("player-recap")
        for secret in ("Fly", "1d6 (4)", "Let through:"):
            assert (secret in whole, secret in safe) == (True, False)
        assert "Cannibalize" in safe
