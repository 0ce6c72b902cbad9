"""Spell Surging: casting what is unknown or out of reach, at the cost of the caster's body."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Check, bonus_for, check
from leywarden_rules.mechanics.harm import roll_life_lost
from leywarden_rules.mechanics.tracks import Track
from leywarden_rules.systems.veylantia.caster import Caster, on_lists
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import say

WOUNDS = Track("wounds", say("Wounds"))
_SURGE = say("Spell Surge")
_HINT = say("It costs more, can fail, and lowers hit points and their maximum.")
_CHECK = say("A surge needs a casting ability check against a DC that rises with its cost.")
_DAMAGE = say("Each point of a surge deals damage that nothing reduces, and lowers the maximum until a long rest.")
_WOUNDS = say("A costly surge also deals Wounds, which nothing reduces. If they kill, the spell consumes its caster.")
_CONSUMED = say("The Wounds are fatal: the caster is consumed by the spell.")


def chosen(r: Draft[Rules], *, known: bool, levels_over: int) -> bool:
    """Nobody surges without saying so."""
    if known and not levels_over:
        return r.rules.voluntary_surges and r.options.flag("surge", _SURGE, hint=_HINT)
    if r.options.flag("surge", _SURGE, hint=_HINT):
        return True
    if known:
        r.require(False, say("{spell} is above the caster's maximum level, so it needs a surge.", spell=r.spell.name))
    else:
        r.require(False, say("{spell} has not been learned, so it needs a surge.", spell=r.spell.name))
    return False


def require_reach(caster: Caster, *, unlearned_rare: bool) -> None:
    r = caster.r
    r.overreach()
    listed = r.options.fact("on_list", say("On one of the caster's lists"), on_lists(r.spell.lists, caster.lists()))
    r.require(listed, say("{spell} is on none of the caster's lists, so it cannot be surged.", spell=r.spell.name))
    if unlearned_rare and not r.rules.rare_surges:
        r.require(False, say("{spell} is Rare, so it cannot be surged.", spell=r.spell.name))


def attempt(caster: Caster, cost: int) -> Check:
    r = caster.r
    dc = caster.formula(r.rules.surge_dc, cost=cost)
    bonus = bonus_for(r.sheet, f"check.{caster.ability}", extra=caster.formula(r.rules.surge_bonus))
    return check(r, "surge", _SURGE, dc, bonus, decides=True, one_fails=True, twenty_succeeds=True, rule=_CHECK)


def final_cost(caster: Caster, result: Check, cost: int) -> int:
    r = caster.r
    if result.critical:
        cost = max(0, caster.formula(r.rules.critical_cost, cost=cost))
        text = say("Natural 20: the cost becomes {cost}.", cost=cost)
        r.note(text, rule=say("A natural 20 always succeeds, and eases the cost."), tone="good")
    elif result.fumble:
        cost = max(0, caster.formula(r.rules.fumble_cost, cost=cost))
        text = say("Natural 1: the cost becomes {cost}.", cost=cost)
        r.note(text, rule=say("A natural 1 always fails, and raises the cost and the harm."), tone="bad")
    return cost


def backlash(caster: Caster, result: Check, *, asked: int, cost: int, paid: int) -> None:
    """The surge was to cost `asked`, the dice made that `cost`, and the caster had `paid` of it."""
    r, rules = caster.r, caster.r.rules
    if not (result.success or result.fumble or result.misses(rules.harmful_miss)):
        rule = say("A failed surge hurts only if it misses by {margin} or more.", margin=rules.harmful_miss)
        r.note(say("A near miss does no harm."), rule=rule)
        return
    if rules.critical_harms and result.critical:
        cost = asked
    elif rules.harm_follows == "points-paid":
        cost = min(cost, paid)
    damage = None
    if (dice := caster.formula(rules.surge_dice, cost=cost)) > 0:
        damage = roll_life_lost(r, dice, rules.surge_die, "surge damage", _DAMAGE)
    _wound(caster, cost)
    if damage:
        # Last, so that the odds can take all of its totals at once.
        given = r.sheet.max_hp - r.drained.max_hp  # with the Constitution that paid for it
        r.body.hurt(damage, lower_max=True, least_max=rules.least_max_hp and rules.least_max_hp + given)


def fatal_wounds(caster: Caster) -> int:
    """0 if the GM decides."""
    return max(0, caster.formula(caster.r.caster_rules.fatal_wounds, con=caster.r.sheet.abilities["con"]))


def _wound(caster: Caster, cost: int) -> None:
    r = caster.r
    dice = caster.formula(r.rules.wound_dice, cost=cost)
    if dice <= 0:
        return
    fatal = fatal_wounds(caster)
    wounds = r.roll(dice, r.rules.wound_die, "wounds", colour=not fatal)
    r.note(say("Wounds taken"), roll=wounds, rule=_WOUNDS, tone="bad")
    total = WOUNDS.gain(r, wounds.value)
    if fatal and total >= fatal:
        r.note(_CONSUMED, tone="bad")
        r.die(say("{fatal} Wounds kill.", fatal=fatal))
