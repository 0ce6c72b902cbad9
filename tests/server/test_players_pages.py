"""What a player is sent for How magic works here and My casts."""

import msgspec

from leywarden import secrecy
from leywarden.protocol.requests import OwnCasts
from leywarden.table import history
from leywarden_rules.commands import Adjust, Rest
from leywarden_rules.text import english
from support.game import ANA, BO, GM, PLAYER, Game, cast


async def own_casts(game, by=PLAYER, before=0):
    table = game.table
    return await game.ledger.read(history.own_casts, table.info.key, table.memory.head, OwnCasts("1", by, ANA, before))


async def test_my_casts_has_only_the_cards_that_the_player_was_shown():
    async with Game.open(None, "londolon") as game:
        await game.do(cast("shield"), by=GM, d20=[15])
        await game.do(cast("fly"), BO, by=PLAYER, d20=[15])
        await game.do(cast("fireball"), by=PLAYER, visibility="blind", d20=[1], d100=[1])
        secret = await game.do(cast("invisibility"), by=GM, visibility="private", d20=[15])
        await game.do(Adjust(add={"points": 1}))
        await game.do(Rest("long"))

        page = await own_casts(game)
        assert [(english(each.card.title), bool(each.card.rows)) for each in page.casts] == [
            ("Fireball", False),
            ("Shield", True),
        ]
        assert b"Second opinion" not in msgspec.json.encode(page)
        await game.amend(secret, "reveal")
        assert english((await own_casts(game)).casts[0].card.title) == "Invisibility"


async def test_my_casts_comes_a_page_at_a_time():
    async with Game.open(None, "veylantia") as game:
        await game.do(cast("shield"))
        for _ in range(30):
            await game.do(cast("light"))
        first = await own_casts(game)
        last = await own_casts(game, before=first.before)
        assert (len(first.casts), [each.card.title for each in last.casts], last.before) == (30, ["Shield"], 0)


async def test_a_blind_cast_changes_nothing_that_the_guide_would_give_away():
    async with Game.open(None, "mana-check") as game:

        def read(user):
            return secrecy.public_guide(ANA, game.table.memory.casters[ANA], game.table.rules, 0, user)

        await game.do(cast("shield", {"level": 6}), visibility="blind", d20=[2, 2], d4=[4])
        assert game.now("corruption") == 4
        assert {gauge.key: gauge.value for gauge in read(PLAYER).gauges}["corruption"] == 0
        assert (read(PLAYER).tables, len(read(GM).tables)) == ((), 6)
