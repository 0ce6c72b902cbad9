"""A random point of the compass."""

from typing import Any, Literal

from leywarden_rules.draft import Draft
from leywarden_rules.text import say

COMPASS = (
    *(say("north"), say("north-east"), say("east"), say("south-east")),
    *(say("south"), say("south-west"), say("west"), say("north-west")),
)


def roll_direction(r: Draft[Any], points: Literal[4, 8]) -> None:
    roll = r.roll(1, points, "direction", colour=True)
    r.note(say("Direction: {direction}", direction=COMPASS[(roll.value - 1) * len(COMPASS) // points]), roll=roll)
