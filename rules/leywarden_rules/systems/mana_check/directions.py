"""A random point of the compass."""

from typing import Literal

from leywarden_rules.draft import Draft
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say

_COMPASS = (
    *(say("north"), say("north-east"), say("east"), say("south-east")),
    *(say("south"), say("south-west"), say("west"), say("north-west")),
)


def roll_direction(r: Draft[Rules], points: Literal[4, 8]) -> None:
    roll = r.roll(1, points, "direction", colour=True)
    r.note(say("Direction: {direction}", direction=_COMPASS[(roll.value - 1) * len(_COMPASS) // points]), roll=roll)
