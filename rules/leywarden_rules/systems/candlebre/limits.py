"""Casting limits on Major Arcana. Only attempts are stored, so undoing one also lightens later penalties."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.mechanics.tracks import Track
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

_ATTEMPTS = {level: Track(f"attempts_{level}", say("Level {level} attempts", level=level)) for level in range(1, 10)}
_RULE = say("Major Arcana can be attempted safely only so often between long rests.")


def is_major(r: Draft[Rules]) -> bool:
    return r.spell.level >= r.caster_rules.major_arcana_level


def _major_levels(r: Draft[Rules]) -> range:
    return range(r.caster_rules.major_arcana_level, 10)


def _top_level(r: Draft[Rules]) -> int:
    return min(highest_slot(r.sheet), r.caster_rules.highest_level)


def _allowed(r: Draft[Rules], level: int) -> int | None:
    """None where there is no limit."""
    rules = r.caster_rules
    if rules.limit_applies_to == "highest-level" and level < _top_level(r):
        return None
    if rules.above_slots == "over-limit" and level > highest_slot(r.sheet) and not r.any_level:
        return 0
    return max(0, r.formula(rules.attempts, spell_level=level))


def _used(r: Draft[Rules], level: int) -> int:
    if r.caster_rules.limit_applies_to == "all-together":
        return sum([_ATTEMPTS[each].value(r) for each in _major_levels(r)])
    return _ATTEMPTS[level].value(r)


def _excess(r: Draft[Rules], level: int) -> int:
    used = _used(r, level)
    allowed = _allowed(r, level) if used else None
    return 0 if allowed is None else max(0, used - allowed)


def attempts_beyond(r: Draft[Rules]) -> int:
    """All that were made since the last long rest."""
    rules = r.caster_rules
    excesses = [_excess(r, level) for level in _major_levels(r) if _ATTEMPTS[level].value(r)]
    return max(excesses, default=0) if rules.limit_applies_to == "all-together" else sum(excesses)


def attempt(r: Draft[Rules]) -> int:
    """Count this cast. Gives 0 within the limit, 1 for the first attempt beyond it, and so on."""
    level = r.spell.level
    if not (r.rules.casting_limit and is_major(r)):
        return 0
    _ATTEMPTS[level].attempt(r, None)
    used, allowed = _used(r, level), _allowed(r, level)
    if allowed is None:
        return 0
    text = say("Level {level} attempts: {used} of {allowed}", level=level, used=used, allowed=allowed)
    r.hint(text)
    r.note(text, rule=_RULE, tone="bad" if used > allowed else "plain")
    if used <= allowed:
        return 0
    r.overreach()
    r.hint(say("This is beyond the casting limit: a success corrupts the caster."))
    return used - allowed if r.caster_rules.penalty_per_level else attempts_beyond(r)


def reset(r: Draft[Rules]) -> None:
    for attempts in _ATTEMPTS.values():
        attempts.reset(r)


def gauges(r: Draft[Rules]) -> list[Gauge]:
    if not r.caster_rules.casting_limit:
        return []
    shown, top = [], _top_level(r)
    for level in _major_levels(r):
        made = _ATTEMPTS[level].value(r)
        if (made or level <= top) and (allowed := _allowed(r, level)) is not None:
            text = say("{used} of {allowed}", used=_used(r, level), allowed=allowed)
            shown.append(_ATTEMPTS[level].gauge(r, text=text))
    return shown
