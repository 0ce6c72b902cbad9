"""A cast: the gates, the check, and what follows from its result."""

from collections.abc import Sequence

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.systems.mana_check import burnout, confusion, corruption, criticals, depletion, mishaps
from leywarden_rules.systems.mana_check.outcomes import Attempt
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.systems.mana_check.skill_check import roll_check
from leywarden_rules.text import say

_LEVEL = say("Level")
_KNOWN = say("Knows the spell")
_AT_HAND = say("The written spell is at hand")
_AT_HAND_RULE = say("A spell of any level can be attempted from a book or other text.")
_UNSAFE = say("This is above the caster's safe level, so a failure corrupts.")


def cast(r: Draft[Rules], command: Cast) -> None:
    spell, rules = r.spell, r.rules
    highest = depletion.LEVELS - 1 if spell.level else spell.level
    rank = r.options.number("level", _LEVEL, spell.level, highest)
    attempt = Attempt(rank, r.formula(rules.dc, rank=rank), command.targets)
    unsafe = rank > corruption.safe_level(r) and not r.any_level
    depleted = rank >= depletion.depleted_from(r)
    if unsafe:
        r.hint(_UNSAFE)
    known = r.options.fact("known", _KNOWN, command.known)
    if not known or (command.source == "spell" and (unsafe or rules.text_always_needed)):
        _require_text(r)
    if r.state.entries:
        _require_voice(r)
        confusion.require_wits(r)
    second = None if depleted or r.ritual else _second_spell(r, attempt)
    price = burnout.offer(r, rank, attempt.dc) if depleted else None
    if unsafe or depleted:
        r.overreach()

    r.shape(level=rank)
    if second:
        r.end(second)
        rule = say("A critical success grants a second spell at the first one's targets.")
        r.note(say("The second spell, which takes no action."), rule=rule, tone="good")
    burnout.pay(r, price or 0)
    certain = (second and not rules.second_spell_needs_check) or (price is not None and not rules.burnout_needs_check)
    if certain:
        if not r.succeeds:
            _fail(r, attempt, price or 0, unsafe=unsafe, fumbled=False)
        return

    result = roll_check(r, attempt.dc, hindered=depleted and price is None and rules.depleted_casting == "disadvantage")
    if not result.success:
        _fail(r, attempt, price or 0, unsafe=unsafe, fumbled=result.fumble)
    elif result.critical:
        criticals.reward(r, attempt)


def spend_slots(r: Draft[Rules], levels: Sequence[int], _pact: bool) -> None:
    """A feature's slot is a check at its level, with none of a spell's mishaps or rescues."""
    rank = max(levels)
    r.require(rank < depletion.depleted_from(r), say("Level {level} is depleted.", level=rank))
    if not roll_check(r, r.formula(r.rules.dc, rank=rank)).success:
        depletion.deplete(r, rank)


def _fail(r: Draft[Rules], attempt: Attempt, paid: int, *, unsafe: bool, fumbled: bool) -> None:
    """The questions come last, so that nothing else waits for their answers."""
    r.conclude(False)
    depletion.deplete(r, attempt.rank)
    if unsafe:
        corruption.corrupt(r, fumbled=fumbled)
    burnout.rescue(r, attempt.rank, attempt.dc, paid, fumbled=fumbled)
    if fumbled:
        mishaps.suffer(r, attempt)


def _require_text(r: Draft[Rules]) -> None:
    if r.options.flag("at_hand", _AT_HAND, True):
        r.note(say("Cast from the written spell."), rule=_AT_HAND_RULE)
    else:
        r.require(False, say("{spell} can only be cast with its text at hand.", spell=r.spell.name))


def _require_voice(r: Draft[Rules]) -> None:
    if r.entries("silence"):
        verbal = r.options.fact("verbal", say("The spell must be spoken"), "V" in r.spell.components)
        blocked = verbal or r.rules.silence_blocks == "all"
        r.require(not blocked, say("{name} cannot speak until the mishap wears off.", name=r.sheet.name))


def _second_spell(r: Draft[Rules], attempt: Attempt) -> Entry | None:
    """The grant from a critical success, if this cast fits it and the caster takes it."""
    for grant in r.entries("second-spell"):
        if criticals.fits(grant, attempt):
            return grant if r.options.flag("second_spell", say("Cast it as the free second spell"), True) else None
    return None
