"""Cannibalization: hit points for bonus Magic Points, at a price that keeps growing."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.mechanics.harm import roll_life_lost
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import say

DRAWS = "draws"
_MOST_STEPS = 13  # of growth; by then there are more dice than can be rolled
_DAMAGE = say("Each bonus point deals more damage than the last, and lowers the maximum until a long rest.")
_BONUS = say("Bonus points count as reserve and last until a long rest.")


def next_dice(r: Draft[Rules]) -> int:
    growth: int = r.rules.draw_growth ** min(r.counter(DRAWS), _MOST_STEPS)
    return r.rules.first_draw_dice * growth


def cannibalize(r: Draft[Rules]) -> None:
    pool, dice = Caster(r).pool, next_dice(r)
    require_conscious(r)
    if r.rules.draw_only_when_empty:
        r.require(not pool.available, say("Hit points can be cannibalized only when no Magic Points are left."))
    r.hint(say("One Magic Point for {dice}d{die} hit points and as much maximum.", dice=dice, die=r.rules.draw_die))

    damage = roll_life_lost(r, dice, r.rules.draw_die, "cannibalization", _DAMAGE)
    r.body.hurt(damage, lower_max=True, least_max=r.rules.least_max_hp)
    pool.grant(1)
    r.count(DRAWS, 1)
    r.note(say("Gained 1 Magic Point."), rule=_BONUS, tone="good")


CANNIBALIZE = Action("cannibalize", say("Cannibalize hit points"), cannibalize)
