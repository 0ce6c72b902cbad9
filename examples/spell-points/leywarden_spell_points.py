"""Plain spell points: slots are melted into one pool, and a spell costs points by its level."""

from typing import Annotated

from leywarden_rules.commands import Cast, Rest
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.settings import Settings, setting
from leywarden_rules.system import System
from leywarden_rules.text import say

POINTS = say("Spell points")


class Rules(Settings, frozen=True):
    cost: Annotated[
        str,
        setting("Cost", "Points for a spell cast at this rank.", "ours", variables=["rank"]),
    ] = "pick(rank, 2, 3, 5, 6, 7, 9, 10, 11, 13)"
    short_rest_refills: Annotated[
        bool,
        setting("Short rests refill", "A short rest refills the pool too.", "ours", per_spell=False),
    ] = False


def pool(r: Draft[Rules]) -> Pool:
    worth = sum(slot.max * r.formula(r.caster_rules.cost, rank=slot.level) for slot in r.sheet.slots)
    return Pool(r, worth, POINTS)


def cast(r: Draft[Rules], command: Cast) -> None:
    spell, points = r.spell, pool(r)
    highest = max((slot.level for slot in r.sheet.slots if slot.max), default=0)
    r.require(spell.level <= highest, say("{spell} is above the caster's level.", spell=spell.name))
    rank = r.options.number("level", say("Level"), spell.level, highest if spell.level else 0)
    cost = r.price(r.formula(r.rules.cost, rank=rank) if rank and not r.ritual else 0, say("point(s)"))
    r.require(cost <= points.available, say("It costs {cost} point(s), which is more than are left.", cost=cost))

    points.pay(cost)
    r.note(say("Spent {cost} point(s).", cost=cost), rule=say("A spell costs points by its level."))
    r.shape(level=rank)


def rest(r: Draft[Rules], command: Rest) -> None:
    if command.length == "long" or r.rules.short_rest_refills:
        pool(r).refill()


SYSTEM = System(
    "spell-points",
    "Spell Points",
    say("One pool of points in place of slots."),
    Rules,
    cast=cast,
    rest=rest,
    pools=lambda r: [pool(r)],
)
