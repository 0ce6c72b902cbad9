"""What stands behind the slots: nothing, a half-caster's starting hit points, or the sheet's own."""

from typing import Literal

from leywarden_rules.commands import Heal
from leywarden_rules.draft import Draft
from leywarden_rules.systems.river_and_rain import slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Deltas, Gauge

STARTING = "starting_hp"
LOST = "starting_hp.lost"

_LABEL = say("Starting hit points")
_HIT_POINTS_RULE = say("With no slots left, hit points take the damage.")
_MONSTER_HIT_DIE = 8


def kind(r: Draft[Rules]) -> Literal["none", "starting", "full"]:
    if not slots.maximum(r) or r.sheet.shape_hp:
        return "full"
    if r.caster_rules.hit_points != "by-class":
        return r.caster_rules.hit_points
    return "none" if all(taken.progression in ("full", "pact") for taken in r.sheet.classes) else "starting"


def starting(r: Draft[Rules]) -> int:
    if kind(r) != "starting":
        return 0
    hit_die = r.sheet.classes[0].hit_die if r.sheet.classes else _MONSTER_HIT_DIE
    return max(1, r.formula(r.caster_rules.starting_hp, hit_die=hit_die))


def left(r: Draft[Rules]) -> int:
    return r.body.sheet.hp if kind(r) == "full" else max(0, starting(r) - r.counter(LOST))


def gauges(r: Draft[Rules]) -> list[Gauge]:
    most = starting(r)
    return [Gauge(STARTING, _LABEL, max(0, most - r.counter(LOST)), most)] if most else []


def wound(r: Draft[Rules], amount: int) -> None:
    """Damage that no slot turned. The sheet's hit points stay as they are until the caster falls."""
    if absorbed := min(amount, r.body.sheet.temp_hp):
        r.body.change(Deltas(temp_hp=-absorbed))
        r.note(say("Temporary hit points lost: {amount}.", amount=absorbed), rule=_HIT_POINTS_RULE, tone="bad")
    if not (amount := amount - absorbed):
        return
    had = left(r)
    if kind(r) == "full":
        r.body.hurt(amount, cause="loss")
    else:
        r.count(LOST, min(amount, had))
    if had:
        text = say("Hit points: {old} to {new}.", old=had, new=left(r))
        r.note(text, rule=_HIT_POINTS_RULE, tone="bad", gm=r.sheet.npc)
    if r.sheet.shape_hp:
        if amount > had:
            text = say("Once the shape has ended, apply the other {amount} damage.", amount=amount - had)
            r.note(text, rule=say("Damage beyond a shape's hit points carries over."), tone="instruction")
    elif amount >= had and slots.maximum(r):
        _fall(r)


def _fall(r: Draft[Rules]) -> None:
    rule = say("With neither slots nor hit points, any damage fells a caster.")
    if r.caster_rules.felled == "dead":
        r.die(rule)
    else:
        r.body.hurt(r.body.sheet.hp, cause="loss")
        r.note(say("Nothing is left to turn the blow."), rule=rule, tone="bad")


def mend(r: Draft[Rules], amount: int, *, sheet_too: bool = True) -> bool:
    """Gives whether it did any good."""
    had = left(r)
    if sheet_too:
        r.body.heal(amount)
    if most := starting(r):
        # Losses beyond a maximum that has since fallen must not swallow the healing.
        r.count(LOST, -amount - max(0, r.counter(LOST) - most))
    if left(r) > had:
        r.note(say("Hit points: {old} to {new}.", old=had, new=left(r)), tone="good", gm=r.sheet.npc)
    return left(r) > had or r.body.sheet.hp > r.sheet.hp == 0


def heal(r: Draft[Rules], command: Heal) -> None:
    helped = mend(r, command.amount, sheet_too=not command.hit_die)
    if command.hit_die or not slots.maximum(r):
        return
    if command.amount and r.caster_rules.healing_slots:
        slots.gain_temporary(r, r.caster_rules.healing_slots, say("At this table, healing gives temporary slots."))
    elif not helped:
        r.note(say("No slots are regained."), rule=say("Healing mends the body and gives no slots back."))
