"""iMod, which says how long a spell takes in combat, and Fast Casting."""

from leywarden_rules.commands import Cast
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


def delay_spell(r: Draft[Rules], command: Cast, delay: int) -> None:
    """A reaction answers its trigger, and a casting of minutes does not end in this round, so neither is delayed."""
    timing, text = r.rules.imod_timing, say("iMod {imod}", imod=delay)
    if timing == "display" or not r.succeeds or r.as_ritual or r.spell.activation not in _ON_THE_CASTERS_TURN:
        r.note(text, rule=_RULE)
        return
    if timing == "subtract":
        when = say("iMod {imod}: in combat it goes off at the caster's initiative minus {imod}.", imod=delay)
    else:
        when = say("iMod {imod}: in combat it goes off at the caster's initiative plus {imod}, low first.", imod=delay)
    r.shape(initiative_shift=-delay if timing == "subtract" else delay)
    if command.in_combat:
        r.note(when, rule=_RULE)
    else:
        r.note(text, rule=when)
