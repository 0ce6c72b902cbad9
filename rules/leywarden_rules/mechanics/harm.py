"""What magic costs its caster's body."""

from typing import Any

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.text import Words, say


def exhaust(r: Draft[Any], levels: int, rule: Words = "") -> None:
    """Add levels of exhaustion, or take some away if negative."""
    r.body.exhaust(levels)
    r.note(say("Exhaustion: {change}", change=f"{levels:+}"), rule=rule, tone="bad" if levels > 0 else "good")


def roll_life_lost(r: Draft[Any], count: int, size: int, purpose: str, rule: Words) -> Roll[int]:
    """Roll harm that also lowers the maximum. Pass it to `r.body.hurt` last, so that the odds stay quick."""
    roll = r.roll(count, size, purpose)
    r.note(say("Hit points and maximum lost"), roll=roll, rule=rule, tone="bad")
    return roll
