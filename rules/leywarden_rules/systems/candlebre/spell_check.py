"""The spell check: its DC, its die, and the tokens spent on it."""

from msgspec import Struct

from leywarden_rules.commands import Cast
from leywarden_rules.dice import step_die
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Check, bonus_for, check
from leywarden_rules.sheet import Bonus
from leywarden_rules.systems.candlebre.resources import tokens
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

_D20 = 20
_LABEL = say("Spell check")
_RULE = say("Every spell needs a check, and the points are spent even if it fails.")
_TOKEN_RULE = say("Mind and Body add to the check; Spirit raises its die or cancels exhaustion.")
_DIE_RULE = say("Fast Casting and each attempt beyond the limit reduce the die; each Spirit token raises it.")
_SPIRIT_DIE, _SPIRIT_DIE_HINT = say("Spirit tokens on the die"), say("Each raises the check die one size.")


class Effort(Struct, frozen=True, gc=False):
    """What the tokens bought."""

    bonus: int
    die_steps: int
    exhaustion_cancelled: int


def spend_tokens(r: Draft[Rules], cancellable: int) -> Effort:
    held, each = tokens(r), r.rules.token_bonus
    hint = say("Each adds {bonus} to the check.", bonus=each)
    mind = r.options.number("mind", held.mind.label, 0, held.mind.available, hint=hint)
    body = r.options.number("body", held.body.label, 0, held.body.available, hint=hint)
    spirit = held.spirit.available
    steps = r.options.number("spirit_die", _SPIRIT_DIE, 0, spirit, hint=_SPIRIT_DIE_HINT)
    cancelled = 0
    if cancellable:
        label, hint = say("Spirit tokens against exhaustion"), say("Each cancels one level.")
        cancelled = r.options.number("spirit_exhaustion", label, 0, min(cancellable, spirit), hint=hint)
        r.require(steps + cancelled <= spirit, say("That is more than the {n} Spirit token(s) left.", n=spirit))
    for pool, spent in zip(held, (mind, body, steps + cancelled), strict=True):
        if spent:
            r.note(say("{tokens}: {n} spent", tokens=pool.label, n=pool.pay(spent)), rule=_TOKEN_RULE)
    return Effort((mind + body) * each, steps, cancelled)


def bonus(r: Draft[Rules], extra: int = 0) -> Bonus:
    sheet, caster_class = r.sheet, r.command.caster_class if isinstance(r.command, Cast) else ""
    added = r.formula(r.rules.check_bonus, mod=sheet.modifier(sheet.ability_of(caster_class))) + extra
    return bonus_for(sheet, extra=added - sheet.modifier())  # the formula says whether the modifier counts


def roll(r: Draft[Rules], effort: Effort, fast: bool, nth_over_limit: int) -> Check:
    rules = r.rules
    dc, steps = r.formula(rules.dc), effort.die_steps - rules.fast_die_steps * fast
    if nth_over_limit:
        dc += r.formula(rules.over_limit_dc, nth=nth_over_limit)
        steps -= r.formula(rules.over_limit_die_steps, nth=nth_over_limit)
    die = step_die(_D20, steps, rules.die_chain) if steps else _D20
    r.report(die=die)
    if die != _D20:
        text = say("The check die is a d{die}.", die=die)
        r.hint(text)
        r.note(text, rule=_DIE_RULE)

    return check(
        r,
        "check",
        _LABEL,
        dc,
        bonus(r, effort.bonus),
        decides=True,
        die=die,
        one_fails=rules.one_fails,
        twenty_succeeds=r.spell.level <= rules.sure_success_level,
        critical_face=min(die, _D20) if rules.top_face_counts else _D20,
        rule=_RULE,
    )
