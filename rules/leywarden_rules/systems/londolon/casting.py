"""Casting a spell: its rank, its price and its check."""

from typing import NamedTuple

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Check, bonus_for, check
from leywarden_rules.mechanics.gates import require_armor_training
from leywarden_rules.mechanics.harm import exhaust
from leywarden_rules.sheet import Ability, Bonus
from leywarden_rules.systems.londolon import caster, components, learning, noticing, surges
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import Words, say

_RANK = say("Rank")
_IMPROVISED = say("Improvise a modification")
_IMPROVISED_HINT = say("Change the spell on the spot. It always takes a check.")
_HAS_ATTACK = say("The spell has an attack roll")
_CHECK = say("Spellcasting check")
_CHECK_RULE = say("A spell takes a check with the casting ability and proficiency, against a DC set by its rank.")
_FORCED_RULE = say("An improvised or depleted cast always takes a check.")
_COST_RULE = say("A spell costs points by its rank, and more points raise the rank.")
_DEPLETED_RULE = say("A caster short of points may try a spell at its base rank, for all the points left.")
_NO_GAIN = say("This spell lists no gain from a higher rank.")
_ATTACK_INSTEAD = say("No check: the attack roll decides.")
_EXEMPT_RULE = say("A spell with an attack roll, or a caster whom the GM has exempted, needs no check.")
_EXEMPT = say("No check: this cast is exempt.")


class _Improvisation(NamedTuple):
    change: str
    dc: int
    cost: int


def cast(r: Draft[Rules], command: Cast) -> None:
    spell, rules, points = r.spell, r.rules, caster.pool(r)
    learning.require_learned(r, command)
    components.require_components(r)
    if rules.needs_armor_training:
        require_armor_training(r)
    waited = components.wait_for_long_casting(r, command)
    rank = _choose_rank(r)
    improvisation = _improvise(r, rank)
    audience = noticing.audience(r, command)
    attack = r.options.fact("attack", _HAS_ATTACK, spell.attack)

    usual_cost = _base_cost(r, rank) + (improvisation.cost if improvisation else 0)
    cost = r.price(usual_cost, say("spell point(s)"))
    # A GM who raises the price after the fact takes what there is, and does not reopen the cast.
    shortfall = max(0, min(cost, usual_cost) - points.available)
    if shortfall:
        _gate_depleted(r, rank, cost, points.available)

    if paid := points.pay(cost):
        r.note(say("Rank {rank}: spent {paid} spell point(s).", rank=rank, paid=paid), rule=_COST_RULE)
    r.shape(level=rank)

    forced = bool(improvisation or shortfall)
    result = None
    if forced or not _skips_check(r, attack):
        extra_dc = improvisation.dc if improvisation else 0
        if shortfall:
            extra_dc += r.formula(rules.depleted_dc, rank=rank, shortfall=shortfall)
        rule = noticing.explain(r, audience, rank, _FORCED_RULE if forced else _CHECK_RULE)
        result = _roll_check(r, rank, extra_dc, rule)
    else:
        rule = noticing.explain(r, audience, rank, _EXEMPT_RULE)
        r.note(_ATTACK_INSTEAD if attack and rules.attacks_exempt else _EXEMPT, rule=rule)

    components.note_time_and_materials(r, waited=waited)
    if improvisation and r.succeeds:
        change = improvisation.change or say("as the caster describes")
        r.note(say("The GM applies the modification: {change}", change=change), tone="instruction")
    noticing.resolve(r, audience, rank)
    if shortfall:
        _suffer_depletion(r, rank, shortfall)
    surged = surges.after_cast(r, result, attack)
    r.report(checked=result is not None, depleted=bool(shortfall), surged=surged)


def _base_cost(r: Draft[Rules], rank: int) -> int:
    if r.slot_level:
        return caster.slot_rate(r, r.slot_level)
    return r.formula(r.rules.cost, rank=rank) if r.system_pays else 0


def _choose_rank(r: Draft[Rules]) -> int:
    spell, highest = r.spell, caster.max_rank(r)
    # A rank that was asked for stays within the field, so that a GM who lets it through gets that rank.
    asked = r.options.given("level")
    most = min(max(highest, asked if isinstance(asked, int) else 0), caster.TOP_RANK) if spell.level else 0
    rank = r.options.number("level", _RANK, spell.level, most)
    if rank > highest and not (r.any_level and r.fixed_level is not None):
        text = say("{name} can cast up to rank {most}, not rank {rank}.", name=r.sheet.name, most=highest, rank=rank)
        r.require(False, text)
    if rank > spell.level and not (spell.scalable or r.fixed_level):
        r.hint(_NO_GAIN)
    return rank


def _improvise(r: Draft[Rules], rank: int) -> _Improvisation | None:
    rules, options = r.rules, r.options
    if rules.improvising == "forbid":
        r.require(not options.given("improvised"), say("Improvised modifications are not allowed."))
        return None
    if not options.flag("improvised", _IMPROVISED, hint=_IMPROVISED_HINT):
        return None
    change = options.text("modification", say("The modification"))
    if rules.improvising == "ask-gm":
        r.hold(say("It is improvised: {change}", change=change or say("as the caster describes")))
    return _Improvisation(
        change,
        options.fact("extra_dc", say("Extra DC for the modification"), r.formula(rules.improvised_dc, rank=rank)),
        options.fact("extra_cost", say("Extra points for it"), r.formula(rules.improvised_cost, rank=rank)),
    )


def _gate_depleted(r: Draft[Rules], rank: int, cost: int, left: int) -> None:
    short = say("It costs {cost} spell point(s) and {name} has {left}.", cost=cost, name=r.sheet.name, left=left)
    if r.rules.depleted_casting == "forbid" or r.slot_level:
        r.require(False, short)
    elif rank > r.spell.level:
        r.require(False, say("{short} A depleted caster cannot raise a spell's rank.", short=short))
    else:
        r.hint(say("Casting while depleted takes every point left, and always a check."))
        if r.rules.depleted_casting == "ask-gm":
            r.hold(short)
        r.overreach()


def _suffer_depletion(r: Draft[Rules], rank: int, shortfall: int) -> None:
    text = say("Cast while depleted, {points} point(s) short. The GM decides any further price.", points=shortfall)
    r.note(text, rule=_DEPLETED_RULE, tone="instruction")
    if (levels := r.formula(r.rules.depleted_exhaustion, rank=rank, shortfall=shortfall)) > 0:
        exhaust(r, levels, say("Casting while depleted is exhausting."))


def _skips_check(r: Draft[Rules], attack: bool) -> bool:
    rules = r.rules
    return (
        rules.check_exempt
        or (rules.attacks_exempt and attack)
        or (rules.cantrips_exempt and not r.spell.level)
        or (rules.monsters_exempt and r.sheet.npc)
    )


def check_ability(r: Draft[Rules]) -> Ability:
    return caster.class_ability(r) if r.rules.casting_ability == "sheet" else r.rules.casting_ability


def check_bonus(r: Draft[Rules]) -> Bonus:
    return bonus_for(r.sheet, ability=check_ability(r), extra=r.formula(r.rules.check_bonus))


def _roll_check(r: Draft[Rules], rank: int, extra_dc: int, rule: Words) -> Check:
    rules = r.rules
    return check(
        r,
        "spellcasting",
        _CHECK,
        r.formula(rules.check_dc, rank=rank if rules.dc_rank == "as-cast" else r.spell.level) + extra_dc,
        check_bonus(r),
        decides=True,
        one_fails=rules.one_fails,
        twenty_succeeds=rules.twenty_succeeds,
        rule=rule,
    )
