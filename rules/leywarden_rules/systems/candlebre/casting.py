"""A cast from first to last: choose, spend, roll, resolve, and bear the consequences."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.harm import exhaust
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.systems.candlebre import burn, corruption, crafting, limits, results, spell_check, timing
from leywarden_rules.systems.candlebre.preparation import is_unprepared
from leywarden_rules.systems.candlebre.resources import points, slot_rate
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

_KNOWN = say("The caster knows the spell")
_COST_RULE = say("A spell costs points by its level, plus its extras.")
_UNPREPARED_RULE = say("A class that prepares its spells pays more for one that it did not prepare.")
_EXHAUSTION_RULE = say("Burning, and attempts beyond the casting limit, exhaust the caster, pass or fail.")
_CORRUPTION_RULE = say("A success beyond the casting limit always corrupts.")


def cast(r: Draft[Rules], command: Cast) -> None:
    rules, pool = r.rules, points(r)
    _require_castable(r, command)
    made = crafting.craft(r, command)
    fast = timing.choose_fast(r)
    imod = timing.imod(r, made, fast)
    r.report(imod=imod)
    r.hint(say("iMod {imod}", imod=imod))

    cost = _price(r, command, made)
    burned = burn.choose(r, cost, pool.available)
    paid = pool.pay(cost)
    if paid or r.system_pays:
        r.note(say("Spent {points} point(s).", points=paid), rule=_COST_RULE)
    if burned.happens:
        r.overreach()
    nth_over_limit = limits.attempt(r)
    strain = max(0, r.formula(rules.over_limit_exhaustion, nth=nth_over_limit)) if nth_over_limit else 0
    exhaustion = strain + rules.burn_exhaustion * burned.happens
    effort = spell_check.spend_tokens(r, exhaustion if rules.spirit_cancels_burn else strain)
    if exhaustion := exhaustion - effort.exhaustion_cancelled:
        r.hint(say("Exhaustion: +{levels}, pass or fail", levels=exhaustion))

    check = spell_check.roll(r, effort, fast, nth_over_limit)
    if check.success and burn.stops_spell(r, burned) and not r.forced:
        r.conclude(False)
        r.note(say("The spell dies with its caster."), tone="bad")
    timing.delay_spell(r, command, imod)
    charted = r.succeeds and rules.results_chart and not r.unsettled
    if r.succeeds:
        crafting.take_effect(r, made)
    if charted:
        results.refund(r, check, made, pool, paid)

    burn.suffer(r, burned)
    if exhaustion:
        exhaust(r, exhaustion, _EXHAUSTION_RULE)
    if not check.success:
        results.fumble(r, check)
    elif r.succeeds:
        if nth_over_limit:
            corruption.corrupt(r, _CORRUPTION_RULE)
        retargeted = charted and results.extend_range(r, check, made, pool)
        results.attack(r, check, command, retargeted)


def _require_castable(r: Draft[Rules], command: Cast) -> None:
    spell, highest = r.spell, r.rules.highest_level
    if not r.options.fact("known", _KNOWN, command.known):
        r.require(False, say("{name} does not know {spell}.", name=r.sheet.name, spell=spell.name))
    if r.any_level:
        return
    if spell.level > highest:
        r.require(False, say("Candle'Bre has no spells above level {level}.", level=highest))
    elif r.caster_rules.above_slots == "refuse" and spell.level > highest_slot(r.sheet):
        r.require(False, say("{name} has not unlocked level {level} spells.", name=r.sheet.name, level=spell.level))


def _price(r: Draft[Rules], command: Cast, made: crafting.Craft) -> int:
    crafting.note_extras(r, made)
    if r.slot_level or not r.system_pays:
        return r.price(made.extras + (r.slot_level and slot_rate(r, r.slot_level)), say("spell point(s)"))
    surcharge = 0
    if is_unprepared(r, command):
        surcharge = max(0, r.formula(r.rules.unprepared_surcharge, base=made.base, extras=made.extras))
        text = say("Not prepared: {points} more point(s)", points=surcharge)
        r.hint(text)
        r.note(text, rule=_UNPREPARED_RULE)
    return r.price(made.base + made.extras + surcharge, say("spell point(s)"))
