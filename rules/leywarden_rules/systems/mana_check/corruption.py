"""Failing a spell above the safe level changes part of the caster for good."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for, check
from leywarden_rules.mechanics.tracks import Track
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

CORRUPTION = Track("corruption", say("Corruption (%)"))
_RULE = say("Failing a spell above the caster's safe level corrupts them, far more on a natural 1.")
_SAVE = say("Save to resist corruption")
_SAVE_RULE = say("A successful save halves the corruption, rounded down.")
_GAIN_RULE = say("That much of the body and mind changes, as the GM describes. 1% is a patch as big as a hand.")


def safe_level(r: Draft[Rules]) -> int:
    level = r.formula(r.rules.safe_level)
    if r.sheet.level:
        return level
    # A monster with slots and no caster level is safe with what it could always cast.
    return max([level, *(slot.level for slot in r.sheet.slots if slot.max)])


def corrupt(r: Draft[Rules], *, fumbled: bool) -> None:
    rules = r.rules
    die = rules.mishap_corruption_die if fumbled else rules.corruption_die
    dc = rules.mishap_corruption_dc if fumbled else rules.corruption_dc
    roll = r.roll(1, die, "corruption", colour=True)
    r.note(say("Corruption threatened"), roll=roll, rule=_RULE, tone="bad")
    bonus = bonus_for(r.sheet, f"save.{rules.corruption_save}")
    saved = check(r, "corruption save", _SAVE, dc, bonus, colour=True, rule=_SAVE_RULE).success
    gain = max(roll.value // 2, min(roll.value, rules.least_corruption)) if saved else roll.value

    before = CORRUPTION.value(r)
    now = CORRUPTION.gain(r, gain, rules.most_corruption)
    r.note(say("Corruption gained: {gain}%.", gain=gain), rule=_GAIN_RULE, tone="bad" if gain else "good")
    if now != gain:
        # The total may hold what an earlier blind cast added.
        r.note(say("Corruption stands at {total}%.", total=now), gm=CORRUPTION.is_hidden(r))
    if now > before:
        _alert(r, before, now)


def _alert(r: Draft[Rules], before: int, now: int) -> None:
    for reminder, percent in r.rules.corruption_alerts.items():
        if before < percent <= now:
            text = say("Corruption has reached {percent}%: {reminder}", percent=percent, reminder=reminder)
            r.note(text, tone="instruction", gm=True)
    if now >= r.rules.most_corruption:
        text = say("{name} is wholly corrupted. Decide what they have become.", name=r.sheet.name)
        r.note(text, tone="instruction", gm=True)


def gauge(r: Draft[Rules]) -> Gauge:
    return CORRUPTION.gauge(r, r.rules.most_corruption)
