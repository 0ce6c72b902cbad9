"""Rests, and the illnesses, poisons and curses that keep them from restoring points."""

from leywarden_rules.commands import Rest
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.slots import slots_of
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.candlebre import burn, limits, resources
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

_BLOCK = "recovery-blocked"
# Points that were already spent when the pact share was last full. They wait for a long rest.
_BEYOND_PACT = "points.beyond-pact"
_SPENT = "points.spent"
_SUSPECT_CONDITIONS = frozenset(("cursed", "diseased", "poisoned"))
_BLOCK_RULE = say("Some illnesses, poisons and curses keep a rest from restoring spell points.")


def rest(r: Draft[Rules], command: Rest) -> None:
    if command.length == "short":
        _short_rest(r)
        return
    if not _is_blocked(r):
        _refill(r)
    limits.reset(r)
    regained = max(0, r.formula(r.caster_rules.tokens_regained))
    for pool in resources.tokens(r):
        if gain := pool.restore(regained):
            r.note(say("{tokens}: {n} regained", tokens=pool.label, n=gain), tone="good")
    burn.recover(r)


def _refill(r: Draft[Rules]) -> None:
    resources.points(r).refill()
    r.set(_BEYOND_PACT, 0)


def short_rest_share(r: Draft[Rules]) -> int:
    """The part of the pool that a short rest refills."""
    refills, slots, maximum = r.caster_rules.short_rest_refills, slots_of(r.sheet), resources.points(r).maximum
    if refills != "pact-share":
        return maximum if refills == "everything" else 0
    whole = resources.worth(r, slots)
    pact = resources.worth(r, [slot for slot in slots if slot.key == "pact"])
    return maximum if 0 < pact >= whole else pact and (2 * maximum * pact + whole) // (2 * whole)


def _short_rest(r: Draft[Rules]) -> None:
    pool, share = resources.points(r), short_rest_share(r)
    if not share or _is_blocked(r):
        return
    if share == pool.maximum:
        _refill(r)
        return
    pool.restore(max(0, min(share, pool.spent - r.counter(_BEYOND_PACT))))
    r.set(_BEYOND_PACT, pool.spent)
    r.note(say("The pact share of {points} point(s) is full again.", points=share), tone="good")


def after_command(r: Draft[Rules]) -> None:
    """Points that come back in other ways, as from a potion, no longer wait for a long rest."""
    if r.counter(_BEYOND_PACT) > r.counter(_SPENT):
        r.set(_BEYOND_PACT, r.counter(_SPENT))


def _is_blocked(r: Draft[Rules]) -> bool:
    conditions = set(r.sheet.conditions)
    blocking = {name.casefold() for name in r.caster_rules.blocking_conditions}
    if r.options.fact("blocked", say("Recovery is blocked"), bool(r.entry(_BLOCK) or conditions & blocking)):
        r.note(say("No spell points return."), rule=_BLOCK_RULE, tone="bad")
        return True
    if conditions & _SUSPECT_CONDITIONS:
        text = say('The caster is cursed, diseased or poisoned. If that stops recovery, correct "Recovery is blocked".')
        r.note(text, rule=_BLOCK_RULE, tone="instruction", gm=True)
    return False


def _block(r: Draft[Rules]) -> None:
    cause = r.options.text("cause", say("Cause"), hint=say("An illness, poison or curse. Players can read it."))
    r.begin(Entry(_BLOCK, _BLOCK, say("Recovery blocked"), cause, show="panel"))
    r.note(say("Rests restore no spell points until the GM ends this."), rule=_BLOCK_RULE, tone="bad")


def _unblock(r: Draft[Rules]) -> None:
    r.end(r.entry(_BLOCK) or r.refuse(say("{name}'s recovery is not blocked.", name=r.sheet.name)))
    r.note(say("Rests restore spell points again."), tone="good")


ACTIONS = (
    Action("block-recovery", say("Block recovery"), _block, lambda r: not r.entry(_BLOCK), who="gm"),
    Action("unblock-recovery", say("Allow recovery"), _unblock, lambda r: r.entry(_BLOCK), who="gm"),
)
