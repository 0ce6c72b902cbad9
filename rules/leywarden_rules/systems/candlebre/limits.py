"""Casting limits on Major Arcana. Only attempts are stored, so undoing one also lightens later penalties."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.mechanics.tracks import Track
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

_ATTEMPTS = {level: Track(f"attempts_{level}", say("Level {level} attempts", level=level)) for level in range(1, 10)}
# The part of those made before the level was unlocked. They stay beyond the limit, and use up no safe attempt.
_EARLY = {level: Track(f"early_attempts_{level}") for level in _ATTEMPTS}
_RULE = say("Major Arcana can be attempted safely only so often between long rests.")
_EARLY_RULE = say("A level that the caster has not unlocked has no safe attempts.")


def is_major(r: Draft[Rules]) -> bool:
    return r.spell.level >= r.caster_rules.major_arcana_level


def _major_levels(r: Draft[Rules]) -> range:
    return range(r.caster_rules.major_arcana_level, 10)


def _top_level(r: Draft[Rules]) -> int:
    return min(highest_slot(r.sheet), r.caster_rules.highest_level)


def _is_locked(r: Draft[Rules], level: int) -> bool:
    return r.caster_rules.above_slots == "over-limit" and level > highest_slot(r.sheet)


def allowed(r: Draft[Rules], level: int) -> int | None:
    """None where there is no limit."""
    rules = r.caster_rules
    if rules.limit_applies_to == "highest-level" and level < _top_level(r):
        return None
    return max(0, r.formula(rules.attempts, spell_level=level))


def _early(r: Draft[Rules], level: int) -> int:
    """A GM may have lowered the attempts since."""
    early = _EARLY[level].value(r)
    return early and min(early, _ATTEMPTS[level].value(r))


def _used(r: Draft[Rules], level: int) -> int:
    """The attempts that count towards this level's safe ones."""
    if r.caster_rules.limit_applies_to != "all-together":
        return _ATTEMPTS[level].value(r) - _early(r, level)
    return sum([_ATTEMPTS[each].value(r) - _early(r, each) for each in _major_levels(r)])


def _excess(r: Draft[Rules], level: int) -> int:
    used = _used(r, level)
    most = allowed(r, level) if used else None
    return 0 if most is None else max(0, used - most)


def attempts_beyond(r: Draft[Rules]) -> int:
    """All that were made since the last long rest."""
    tried = [level for level in _major_levels(r) if _ATTEMPTS[level].value(r)]
    excesses = [_excess(r, level) for level in tried]
    shared = r.caster_rules.limit_applies_to == "all-together"
    return sum([_early(r, level) for level in tried]) + (max(excesses, default=0) if shared else sum(excesses))


def attempt(r: Draft[Rules]) -> int:
    """Count this cast. Gives 0 within the limit, 1 for the first attempt beyond it, and so on."""
    level = r.spell.level
    if not (r.rules.casting_limit and is_major(r)):
        return 0
    _ATTEMPTS[level].attempt(r, None)
    if _is_locked(r, level) and not r.any_level:
        _EARLY[level].attempt(r, None)
        text, rule, is_beyond = say("Level {level} is not unlocked yet.", level=level), _EARLY_RULE, True
    elif (most := allowed(r, level)) is not None:
        used = _used(r, level)
        text = say("Level {level} attempts: {used} of {allowed}", level=level, used=used, allowed=most)
        rule, is_beyond = _RULE, used > most
    else:
        return 0
    r.hint(text)
    r.note(text, rule=rule, tone="bad" if is_beyond else "plain")
    if not is_beyond:
        return 0
    r.overreach()
    r.hint(say("This is beyond the casting limit: a success corrupts the caster."))
    return _early(r, level) + _excess(r, level) if r.caster_rules.penalty_per_level else attempts_beyond(r)


def reset(r: Draft[Rules]) -> None:
    for attempts in (*_ATTEMPTS.values(), *_EARLY.values()):
        attempts.reset(r)


def gauges(r: Draft[Rules]) -> list[Gauge]:
    if not r.caster_rules.casting_limit:
        return []
    shown, top = [], _top_level(r)
    for level in _major_levels(r):
        made = _ATTEMPTS[level].value(r)
        if (made or level <= top) and (most := allowed(r, level)) is not None:
            used = _used(r, level)
            if level > top and made == _early(r, level):
                used, most = made, 0
            shown.append(_ATTEMPTS[level].gauge(r, text=say("{used} of {allowed}", used=used, allowed=most)))
    return shown
