"""An override does what its preview showed, and every change has a card that tells the truth and can be undone."""

import csv
import io
import re

import pytest

from leywarden.protocol.replies import Previewed
from leywarden.protocol.requests import Configure
from leywarden.table import amending, viewing
from leywarden_rules.commands import Act, Adjust, Affliction, Damage, Enrol, Heal, Rest
from leywarden_rules.engine import panels
from leywarden_rules.text import english
from support.game import ANA, BO, GM, PLAYER, Game, cast, rejected

SURGE = cast("haste", {"surge": True}, known=False)


def lines(record):
    return [english(row.text) for row in record.card.rows]


def effects(game):
    return [english(entry.label) for entry in game.state().entries]


async def test_a_previews_dice_outlast_a_restart(tmp_path):
    async with Game.open(tmp_path, "veylantia") as game:
        near_miss = await game.do(SURGE, d20=[14])
        seen = await game.preview(near_miss, "succeed", d6=[1, 2, 3], d20=[20])
        await game.reload()
        await game.amend(near_miss, "succeed", seal=seen.seal, faces=seen.faces, reason="typed afterwards")
        assert game.now("hp") == 24
        async with rejected("invalid", "not a preview's"):
            await game.amend(near_miss, "undo", preview=True, faces={6: [7]})


async def test_an_override_whose_preview_is_out_of_date_gets_the_new_one():
    async with Game.open(None, "londolon") as game:
        fireball = await game.do(cast("fireball"), d20=[15])
        seen = await game.preview(fireball, "cost", {"cost": 1})
        await game.do(Adjust(add={"points": -4}))
        head = game.table.memory.head
        again = await game.send(game.amendment(fireball, "cost", {"cost": 1}, seal=seen.seal))
        assert isinstance(again, Previewed)
        assert [(each.before, each.after) for each in again.differences] == [("9 / 16", "11 / 16")]
        assert game.table.memory.head == head

        await game.do(cast("shield"), BO, d20=[15])
        await game.amend(fireball, "cost", {"cost": 1}, seal=again.seal)
        assert game.now("points") == 11


async def test_a_player_gets_no_preview_by_sending_a_seal():
    async with Game.open(None, "mana-check") as game:
        fizzled = await game.do(cast("fireball"), visibility="blind", d20=[2])
        async with rejected("forbidden"):
            await game.amend(fizzled, "answer", by=PLAYER, seal="guess")


async def test_an_override_keeps_the_time_and_only_what_stands_has_a_cost(monkeypatch):
    async with Game.open(None, "londolon") as game:
        undone, kept = [await game.do(cast("fireball"), d20=[15]) for _ in range(2)]
        await game.configure({"system": "londolon", "all": {"hold_all": True}})
        denied, withdrawn, _held = [await game.do(cast("shield")) for _ in range(3)]
        times = [row[1] for row in csv.reader(io.StringIO(await game.export("csv")))]
        monkeypatch.setattr(amending, "now", lambda: undone.at + 86_400_000)
        for ruling, action in ((undone, "undo"), (kept, "fail"), (denied, "deny"), (withdrawn, "withdraw")):
            assert viewing.ruling(await game.amend(ruling, action)).at == ruling.at
        rows = list(csv.reader(io.StringIO(await game.export("csv"))))
        assert [row[1] for row in rows] == times
        casts = [(row[6], row[7]) for row in rows if row[4] == "cast"]
        assert casts == [("undone", ""), ("failure", "3"), ("denied", ""), ("withdrawn", ""), ("held", "")]
        assert re.fullmatch(r"UTC[+-]\d\d:\d\d", rows[0][-1])
        assert f"{rows[-1][1]} {rows[-1][-1]}</time>" in await game.export("recap")


async def test_only_a_refusal_that_can_be_waived_offers_let_through():
    async with Game.open(None, "veylantia") as game:
        for command in (Adjust(set={"hp": 31}), Adjust(set={"points": -1}), Adjust(end=("gone",)), Act("no-such")):
            refused = await game.do(command)
            assert (refused.outcome, "allow" in refused.controls) == ("refused", False)
        assert "allow" in (await game.do(cast("haste", known=False))).controls


async def test_an_adjustment_says_when_a_limit_cut_it_short():
    async with Game.open(None, "veylantia") as game:
        assert lines(await game.do(Adjust(add={"points": -2}))) == ["Magic Points: 5 to 3"]
        for key, amount in (("points", 9), ("hp", -40), ("exhaustion", 7)):
            assert f"not all of the {amount:+} counted" in lines(await game.do(Adjust(add={key: amount})))[1]


async def test_a_held_card_has_the_level_the_cost_and_the_request():
    async with Game.open(None, "londolon", hold_all=True) as game:
        options = {"level": 3, "improvised": True, "modification": "green darts", "subtle": False}
        assert lines(await game.do(cast("magic-missile", options)))[2:] == [
            "Level 3",
            "Cost in spell points: 3",
            "Improvise a modification",
            "The modification: green darts",
        ]


async def test_a_change_of_system_has_a_card_and_an_undo_and_keeps_the_gms_effects():
    async with Game.open(None, "veylantia") as game:
        await game.do(cast("shield"))
        await game.do(Adjust(begin=Affliction("Marsh fever", "poisoned")))
        change = await game.do(Enrol("londolon"))
        assert (lines(change), change.controls) == (["Veylantia (the table's) to Londolon"], ("undo",))
        assert (game.now("points"), effects(game)) == (16, ["Marsh fever"])
        await game.amend(change, "undo")
        assert (game.state().system, game.now("points"), effects(game)) == ("veylantia", 4, ["Marsh fever"])

        await game.amend(change, "redo")
        later = await game.do(cast("fireball"), d20=[15])
        async with rejected("invalid", "Later rulings rest on this"):
            await game.amend(change, "undo")
        await game.amend(later, "undo")
        await game.amend(change, "undo")
        await game.configure({"system": "candlebre"})
        assert effects(game) == ["Marsh fever"]
        async with rejected("invalid", "Later rulings rest on this"):
            await game.amend(change, "redo")


async def test_the_latest_change_of_house_rules_can_be_undone():
    async with Game.open(None, "veylantia", pool_size="9") as game:
        (undo,) = (await game.configure({"system": "londolon"})).ruling.card.buttons
        versions = {key: int(value) for key, value in undo.values.items()}
        await game.send(Configure("undo", GM, **versions))
        assert (game.state().system, game.now("points")) == ("veylantia", 9)
        async with rejected("conflict"):
            await game.send(Configure("undo again", GM, **versions))


@pytest.mark.parametrize(("amount", "temp_hp", "dies"), [(59, 0, False), (60, 0, True), (64, 5, False)])
async def test_massive_damage_kills(amount, temp_hp, dies):
    async with Game.open(None, "veylantia", practice=True) as game:
        await game.do(Adjust(set={"temp_hp": temp_hp}))
        await game.do(Damage(amount))
        assert ("dead" in game.now("conditions"), game.now("hp")) == (dies, 0)


async def test_the_dead_stay_dead_until_a_gm_revives_them():
    async with Game.open(None, "veylantia", practice=True) as game:
        await game.do(Adjust(set={"exhaustion": 6}))
        await game.do(Enrol("londolon"))
        healed = await game.do(Heal(5))
        assert "Ana is dead, and stays so until the GM revives them." in lines(healed)
        panel = panels.describe(ANA, game.table.memory.casters[ANA], game.table.rules, 0)
        assert healed.card.buttons[0] == panel.actions[-1]
        async with rejected("forbidden"):
            await game.do(Act("revive"), by=PLAYER)
        revived = await game.do(Act("revive"))
        assert game.now("conditions", "exhaustion") == ((), 5)
        await game.amend(revived, "undo")
        assert game.now("conditions", "exhaustion") == (("dead",), 6)
        assert (await game.do(Rest("long"))).card.buttons == healed.card.buttons
