"""The table of amendments agrees with the protocol, and a ruling moves only along it."""

import re
from pathlib import Path
from typing import get_args

from leywarden.errors import Rejected
from leywarden.overrides.actions import ACTIONS
from leywarden.overrides.lifecycle import status_of
from leywarden.protocol.replies import Control
from support.game import PLAYER, Game, cast

NAMES = {action.name for action in ACTIONS}
DICE_AND_TERMS = {"reroll", "die", "cost", "fact"}

# An amendment, the status and delivery that it leaves, and all that can be done next
LIFE = [
    (None, "held", "ready", {"approve", "deny", "withdraw"}),
    ("withdraw", "withdrawn", "ready", {"approve"}),
    ("approve", "standing", "ready", {"undo", "fail", "claim", *DICE_AND_TERMS}),
    ("claim", "standing", "claimed", {"undo", "fail", "abort", *DICE_AND_TERMS}),
    ("undo", "undone", "claimed", {"redo"}),
    ("redo", "standing", "claimed", {"undo", "fail", "abort", *DICE_AND_TERMS}),
    ("abort", "standing", "ready", {"undo", "fail", "claim", *DICE_AND_TERMS}),
    ("fail", "standing", "ready", {"undo", "succeed", *DICE_AND_TERMS}),
]


def test_the_protocol_and_its_page_name_every_amendment():
    assert {action.name for action in ACTIONS if action.who == "gm"} == set(get_args(Control))
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text("utf-8")
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) >= NAMES


async def possible(game, ruling):
    found = set()
    for name in NAMES:
        try:
            await game.preview(ruling, name)
        except Rejected:
            continue
        found.add(name)
    return found


async def test_each_status_offers_only_its_own_ways_on():
    async with Game.open(None, "veylantia") as game:
        await game.configure({"system": "veylantia", "all": {"hold_all": True}})
        ruling = await game.do(cast("haste", {"surge": True}, known=False), by=PLAYER)
        for action, status, delivery, next_ones in LIFE:
            if action == "approve":
                game.table.previewed.clear()
                ruling = await game.amend(ruling, action, dice={"d20": [20]})
            elif action:
                ruling = await game.amend(ruling, action)
            assert (status_of(ruling.outcome, ruling.position), ruling.delivery) == (status, delivery), action
            assert await possible(game, ruling) == next_ones, action
