"""Burnout: hit points buy a cast at a depleted level, or save one that has fizzled."""

from msgspec.structs import replace

from leywarden_rules.commands import Cast, Clock
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import Entry
from leywarden_rules.systems.mana_check.confusion import CONFUSION
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say

BURNOUT = "burnout"
REACTION = "reaction"

_HIT_POINTS = say("hit point(s)")
_RULE = say("Burnout comes straight off hit points; temporary hit points and resistances do not help.")
_HEALING_RULE = say("After Burnout, outside healing is reduced until a long rest.")
_CHOICES = {BURNOUT: say("Take Burnout"), "decline": say("Let it fizzle")}
_BURNT_OUT = Entry(BURNOUT, BURNOUT, say("Burnout"), say("Outside healing is reduced until a long rest."), rest="long")
# The caster's next turn ends it. The seconds are for when no turns are reported.
_REACTED = Entry(REACTION, REACTION, say("Reaction spent on Burnout"), show="panel", seconds=2 * ROUND)


def offer(r: Draft[Rules], rank: int, dc: int) -> int | None:
    """Offer Burnout for a depleted level. Gives its price, or None if the caster goes without."""
    cost = _cost(r, rank, dc)
    hint = say("This level is depleted. Lose {cost} hit point(s) to cast at it.", cost=cost)
    # A cast made while the server was away has happened, so it is paid for.
    if not r.options.flag(BURNOUT, say("Burnout"), r.unsettled, hint=hint):
        if r.rules.depleted_casting == "burnout":
            r.require(False, say("Level {level} is depleted, so it needs Burnout or a rest.", level=rank))
        return None
    cost = r.price(cost, _HIT_POINTS)
    r.require(_bearable(r, cost), say("Burnout costs {cost} hit point(s) and must leave at least 1.", cost=cost))
    return cost


def pay(r: Draft[Rules], cost: int) -> None:
    if not cost:
        return
    r.body.hurt(cost, cause="price")
    r.note(say("Burnout: {cost} hit point(s) lost.", cost=cost), rule=_RULE, tone="bad")
    if not r.entry(BURNOUT):
        text = say("Outside healing works at {percent}% until a long rest.", percent=r.rules.burnout_healing)
        r.note(text, rule=_HEALING_RULE, tone="bad")
    r.begin(_BURNT_OUT)


def rescue(r: Draft[Rules], rank: int, dc: int, paid: int, *, fumbled: bool) -> None:
    """Ask whether the caster saves a failed spell. `paid` is what this cast has cost already."""
    allowed = r.rules.rescue == "all-failures" or (r.rules.rescue == "fizzles" and not fumbled)
    if not allowed or r.forced == "failure":
        return
    cost = _cost(r, rank, dc)
    hp = r.body.sheet.hp
    if not hp or not _bearable(r, cost):
        r.note(say("Too few hit points are left to save the spell with Burnout."))
        return
    if not r.options.fact("reaction", say("Has a reaction to spend"), _can_react(r)):
        r.note(say("There is no reaction left to save the spell with Burnout."))
        return
    question = (
        say("The spell fizzles. Spend your reaction and {cost} hit point(s) to make it work?", cost=cost)
        if cost < hp
        else say("The spell fizzles. Spend your reaction and fall to 0 hit points to make it work?")
    )
    least_hp = 1 if r.rules.burnout_can_drop else cost + 1
    if r.ask("rescue", question, _CHOICES, "decline", least_hp=least_hp) != BURNOUT:
        return
    # The ruling has one price, so that a GM who changes it changes all that was paid.
    pay(r, max(0, r.price(paid + cost, _HIT_POINTS) - paid))
    fighting = isinstance(r.command, Cast) and r.command.in_combat
    r.begin(replace(_REACTED, data={"combat": 1}) if fighting else _REACTED)
    r.conclude(True)
    rule = say("Burnout taken as a reaction makes a failed spell work; its level stays depleted.")
    r.note(say("The caster spends their reaction, and the spell works."), rule=rule, tone="good")


def track_reaction(r: Draft[Rules], clock: Clock) -> None:
    if spent := r.entry(REACTION):
        if clock.started == r.actor or (not clock.combat and r.time >= spent.began + ROUND):
            r.end(spent)
        elif clock.combat and "combat" not in spent.data:
            r.revise(spent, combat=1)


def _can_react(r: Draft[Rules]) -> bool:
    # Outside a fight the clock may stand still for an hour of play, so a spent reaction counts only in one.
    spent = r.entry(REACTION)
    return not (spent and "combat" in spent.data) and not r.entries(CONFUSION)


def _cost(r: Draft[Rules], rank: int, dc: int) -> int:
    return max(0, r.formula(r.rules.burnout_cost, dc=dc, rank=rank))


def _bearable(r: Draft[Rules], cost: int) -> bool:
    return r.rules.burnout_can_drop or cost < r.body.sheet.hp
