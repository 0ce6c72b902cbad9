"""Depleted levels always run from some level up to the ninth, so one number holds them."""

from collections.abc import Sequence

from leywarden_rules.commands import RestKind
from leywarden_rules.draft import Draft
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Gauge

LEVELS = 10  # cantrips and the nine levels
GAUGE = "depleted_from"  # also the number of levels still open, which makes it a bar
_CLOSED = "closed"

_LABEL = say("Spell levels open")
_OPEN: tuple[Words, ...] = (
    say("None"),
    say("Cantrips only"),
    *(say("Up to level {level}", level=level) for level in range(1, LEVELS - 1)),
    say("All"),
)
_RULE = say("A failed check depletes the spell's level and every level above it until a rest.")


def depleted_from(r: Draft[Rules]) -> int:
    """The lowest depleted level, or LEVELS if there is none."""
    return LEVELS - r.counter(_CLOSED)


def adjust(r: Draft[Rules], key: str, value: int) -> None:
    if key == GAUGE:
        key, value = _CLOSED, LEVELS - value
    r.set(key, value)


def deplete(r: Draft[Rules], rank: int) -> None:
    if not rank and not r.rules.cantrips_deplete:
        return
    r.raise_to(_CLOSED, LEVELS - rank)
    text = say("Level {level} and above are depleted.", level=rank) if rank else say("Every level is depleted.")
    r.note(text, rule=_RULE, tone="bad")


def reopen(r: Draft[Rules]) -> None:
    before = depleted_from(r)
    r.count(_CLOSED, -r.rules.levels_reopened, secret=True)
    if before == LEVELS:
        r.note(say("No level was depleted, so nothing changes."))
    else:
        text = say("Spell levels open: {levels}.", levels=_OPEN[depleted_from(r)])
        r.note(text, rule=say("Depleted levels reopen from the lowest upwards."), tone="good")


def restore_slots(r: Draft[Rules], levels: Sequence[int], _pact: bool) -> bool:
    before = depleted_from(r)
    for level in sorted(levels):
        if depleted_from(r) <= level:
            r.count(_CLOSED, -1)
    text = say("Spell levels open: {levels}.", levels=_OPEN[depleted_from(r)])
    r.hint(text)
    r.note(text, rule=say("A restored slot reopens the lowest depleted level, if it is at least as high."), tone="good")
    return depleted_from(r) > before


def restorable(r: Draft[Rules]) -> list[int]:
    """It takes a slot of level 1 to reopen the cantrips."""
    return [max(1, level) for level in range(depleted_from(r), LEVELS)]


def recover(r: Draft[Rules], length: RestKind) -> None:
    if length == "long" or r.rules.recovery == "any-rest":
        r.set(_CLOSED, 0)
        r.note(say("Every spell level is open."), rule=say("Rest reopens depleted levels."), tone="good")
    elif r.counter(_CLOSED):
        r.note(say("Depleted levels stay closed until a long rest."), gm=r.is_hidden(_CLOSED))


def gauge(r: Draft[Rules]) -> Gauge:
    still_open = depleted_from(r)
    return Gauge(GAUGE, _LABEL, still_open, LEVELS, _OPEN[still_open])
