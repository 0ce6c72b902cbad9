"""iMod, which says how long a spell takes in combat, and Fast Casting."""

from leywarden_rules.draft import Draft
from leywarden_rules.systems.candlebre.crafting import Craft
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

_FAST, _FAST_HINT = say("Fast Casting"), say("A lower iMod, for a smaller check die.")
_RULE = say("A spell is slowed by its level, its components and being scalable.")
_ON_THE_CASTERS_TURN = ("action", "bonus")


def choose_fast(r: Draft[Rules]) -> bool:
    if not (r.rules.fast_casting or r.options.given("fast")):
        return False
    fast = r.options.flag("fast", _FAST, hint=_FAST_HINT)
    if not r.rules.fast_casting:
        r.require(False, say("Fast Casting is an optional rule, and the house rule fast_casting is off."))
    return fast


def imod(r: Draft[Rules], made: Craft, fast: bool) -> int:
    rules, components = r.rules, r.spell.components
    slowness = r.formula(
        rules.imod,
        verbal=int("V" in components),
        somatic=int("S" in components),
        material=int("M" in components and "no-material" not in made.augmentations),
        scalable=int(made.scalable),
    )
    return max(rules.least_imod, slowness - rules.fast_imod * fast)


def note_timing(r: Draft[Rules], delay: int) -> None:
    timing = r.rules.imod_timing
    if timing == "display" or not r.succeeds or r.as_ritual or r.spell.activation not in _ON_THE_CASTERS_TURN:
        r.note(say("iMod {imod}", imod=delay), rule=_RULE)
    elif timing == "subtract":
        text = say("iMod {imod}: in combat it goes off at the caster's initiative minus {imod}.", imod=delay)
        r.note(text, rule=_RULE, tone="instruction")
    else:
        text = say("iMod {imod}: in combat it goes off at the caster's initiative plus {imod}, low first.", imod=delay)
        r.note(text, rule=_RULE, tone="instruction")
