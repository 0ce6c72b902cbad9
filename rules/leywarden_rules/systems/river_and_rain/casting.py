"""Casting spends a slot as in dnd5e, and so spends the caster's defence."""

from collections.abc import Sequence

from leywarden_rules import srd
from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.systems.river_and_rain import presence, slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.systems.river_and_rain.slots import Stock
from leywarden_rules.text import Words, say

_UNIT = say("spell slot(s)")
_LEVEL = say("Slot level")
_WHICH = say("Slot to spend")
_NO_SLOT = say("No slot is spent.")
_LAST_SLOT = say("This is the last slot, and nothing will be left to turn a blow.")
_SLOT_RULE = say("A spell spends a slot of its level or higher, which also lowers the caster's defence.")
_CANTRIP_RULE = say("Cantrips are free, even with no slots left.")
_AT_WILL_RULE = say("An at-will spell is as free as a cantrip.")


def cast(r: Draft[Rules], command: Cast) -> None:
    free = _why_free(r, command)
    if r.slot_level:
        spend_slots(r, [r.slot_level], bool(command.exchange and command.exchange.pact))
    elif r.system_pays and not free:
        cost = r.price(1, _UNIT)
        _pay(r, cost, _choose_slot(r, needed=cost > 0))
    else:
        _pay(r, r.price(0, _UNIT), None, rule=free)


def spend_slots(r: Draft[Rules], levels: Sequence[int], pact: bool) -> None:
    """A feature takes real slots, of the very level that it names."""
    level, cost = levels[0], r.price(len(levels), _UNIT)
    alike = [stock for stock in _usable(r) if stock.level == level and (stock.kind == "warlock" or not pact)]
    enough = sum([stock.left for stock in alike]) >= min(cost, len(levels))
    r.require(enough, say("{name} has no level {level} slot left.", name=r.sheet.name, level=level))
    chosen = _which(r, alike) if alike else None
    _pay(r, cost, chosen, times=min(len(levels), chosen.left) if chosen else 1)


def _pay(r: Draft[Rules], cost: int, chosen: Stock | None, *, times: int = 1, rule: Words = "") -> None:
    if cost and chosen:
        last = slots.unspent(r) <= cost
        if last:
            r.hint(_LAST_SLOT)
        if last or chosen.kind in ("temporary", "borrowed"):
            r.overreach()

    paid = 0
    # A GM may raise the cost, or let a cast through that has no fitting slot. The lowest slots then pay.
    while paid < cost and (stock := chosen or next(iter(_usable(r)), None)):
        slots.spend(r, stock)
        r.note(say("Spent a {slot}.", slot=stock.label), rule=_SLOT_RULE)
        paid += 1
        chosen = chosen if paid < times else None
    r.record_payment(paid)
    if paid:
        slots.note_left(r)
    elif r.system_pays:
        r.note(_NO_SLOT, rule=rule)


def _why_free(r: Draft[Rules], command: Cast) -> Words:
    if not r.spell.level:
        return _CANTRIP_RULE
    if command.source == "innate" and r.spell.id in map(srd.usual_id, presence.at_will(r.sheet)):
        return _AT_WILL_RULE
    return ""


def _usable(r: Draft[Rules]) -> list[Stock]:
    defence_only = r.caster_rules.temp_defence_only
    return [stock for stock in slots.stocks(r) if not (defence_only and stock.kind == "temporary")]


def _choose_slot(r: Draft[Rules], *, needed: bool) -> Stock | None:
    """Also sets the level at which the spell goes off."""
    least = r.spell.level
    fitting = [stock for stock in _usable(r) if stock.level >= least]
    if not fitting:
        r.require(
            not needed, say("{name} has no slot of level {level} or higher left.", name=r.sheet.name, level=least)
        )
        return None
    levels = [stock.level for stock in fitting]
    level = r.options.number("level", _LEVEL, min(levels), max(levels), levels[0])
    r.shape(level=level)
    alike = [stock for stock in fitting if stock.level == level]
    if not alike:
        r.require(not needed, say("{name} has no level {level} slot left.", name=r.sheet.name, level=level))
        return next(stock for stock in fitting if stock.level > level)
    return _which(r, alike)


def _which(r: Draft[Rules], alike: list[Stock]) -> Stock:
    if len(alike) == 1:
        return alike[0]
    key = r.options.choice("slot", _WHICH, {stock.key: stock.label for stock in alike})
    return next(stock for stock in alike if stock.key == key)
