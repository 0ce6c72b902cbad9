"""The caster's gauges, and a GM setting them."""

from leywarden_rules.commands import Adjust
from leywarden_rules.draft import Draft
from leywarden_rules.systems.river_and_rain import damage, exhaustion, hit_points, presence, slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

_SLOTS = say("Spell slots")
_TEMPORARY = say("Temporary slots")
_THRESHOLD = say("Damage threshold")


def gauges(r: Draft[Rules]) -> list[Gauge]:
    ordinary, extra = slots.ordinary(r), _extra(r)
    return [
        Gauge("slots", _SLOTS, ordinary + extra, max(ordinary, slots.maximum(r)) + extra),
        *hit_points.gauges(r),
        Gauge(slots.TEMPORARY, _TEMPORARY, extra),
        Gauge("threshold", _THRESHOLD, damage.threshold(r) if ordinary + extra else 0, editable=False),
        presence.gauge(r),
        exhaustion.gauge(r),
    ]


def _extra(r: Draft[Rules]) -> int:
    return r.counter(slots.TEMPORARY) + len(slots.borrowed(r))


def adjust(r: Draft[Rules], key: str, value: int) -> None:
    if key == slots.TEMPORARY:
        _set_temporary(r, value)
    elif key == hit_points.STARTING:
        r.set(hit_points.LOST, hit_points.starting(r) - value)
    elif key == exhaustion.SYMPTOM:
        exhaustion.set_symptom(r, value)
    else:
        command = r.command
        if isinstance(command, Adjust) and slots.TEMPORARY in command.set:
            _set_temporary(r, command.set[slots.TEMPORARY])  # first, since the total counts them
        _set_total(r, value)


def _set_temporary(r: Draft[Rules], value: int) -> None:
    wanted = value - len(slots.borrowed(r))
    if wanted < 0 <= value:
        r.refuse(say("That would take a borrowed slot; end its pact instead."))
    r.set(slots.TEMPORARY, wanted)


def _set_total(r: Draft[Rules], value: int) -> None:
    """Ordinary slots make up the difference as far as they can, and the highest are the last to go."""
    while slots.unspent(r) > value:
        slots.spend(r, min(slots.on_sheet(r), key=lambda stock: stock.level, default=None) or slots.stocks(r)[0])
    for slot in sorted(r.body.slots, key=lambda slot: -slot.level):
        room = slot.max - slot.value - slots.lent(r, slot.key)
        if (regained := min(room, value - slots.unspent(r))) > 0:
            r.body.slot(slot.key, regained)
    if slots.unspent(r) < value:
        r.note(say("Slots that are lent out stay empty."), rule=say("End the loan on the panel to free one."))
