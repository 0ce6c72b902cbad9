"""Paying: with Magic Points, which costly materials lock away, or with Constitution for an investment."""

from typing import NamedTuple

from msgspec.structs import replace

from leywarden_rules.sheet import DAY
from leywarden_rules.state import Entry
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.tags import local_name
from leywarden_rules.text import Words, say

CONSTITUTION = say("Constitution")
_SPENT = say("Spent points come back at a long rest.")
_LOCKED = say("Costly materials are replaced by a wait before the points come back.")
_INVESTED = say("What is invested comes back at the first long rest after its magic ends.")


class Investment(NamedTuple):
    entry: Entry  # it holds the payment if the magic takes
    constitution: bool
    surcharge: int = 0


def name_price(caster: Caster, cost: int, investment: Investment | None) -> int:
    """Price it, and require that the caster can pay."""
    r = caster.r
    if not (investment and investment.constitution):
        price = r.price(cost, say("Magic Point(s)"))
        if price > caster.pool.available:
            r.require(False, say("It costs {cost} Magic Point(s), more than are left.", cost=price), "cannibalize")
        return price
    price = r.price(cost, CONSTITUTION)
    if price > (spare := _spare_constitution(caster)):
        r.require(False, say("It costs {cost} Constitution, and only {spare} can be given.", cost=price, spare=spare))
    return price


def _spare_constitution(caster: Caster) -> int:
    r, sheet = caster.r, caster.r.sheet
    invested = sum([entry.drain.get("con", 0) for entry in r.state.entries])
    limit = caster.formula(r.caster_rules.constitution_limit, max_points=caster.pool.maximum)
    score = sheet.abilities["con"]
    spare = min(limit - invested, score - 1)
    if sheet.level and not sheet.npc:
        # Each step down in the modifier takes a hit point per level, and one must be left.
        spare = min(spare, 2 * ((sheet.max_hp - 1) // sheet.level) + score % 2)
    return max(0, spare)


def pay(caster: Caster, price: int, cost: int, investment: Investment | None, lock_days: int = 0) -> int:
    """Take `cost`, which is what the dice made of `price`, or as much as there is. Gives the amount taken."""
    r, pool = caster.r, caster.pool
    if investment and investment.constitution:
        return _give_constitution(caster, price, cost, replace(investment.entry, days=lock_days))
    paid = min(cost, pool.available)
    if investment and r.succeeds:
        pool.pay(paid, replace(investment.entry, days=lock_days if paid else 0))
        r.note(say("Invested {cost} Magic Point(s).", cost=paid), rule=_INVESTED)
        _note_lock(caster, paid, lock_days)
        return paid
    locked = 0 if not lock_days else paid if r.rules.locked_points == "all" else min(1, paid)
    if locked:
        pool.pay(locked, _lock(caster, lock_days))
    # Players who cannot see the roll see the price go, whatever the dice made of it.
    seen = pool.pay(max(0, price - locked))
    if seen != paid - locked:
        pool.refund(seen - (paid - locked))
    if paid and locked == paid:
        r.note(say("Spent {cost} Magic Point(s), locked for {days} day(s).", cost=paid, days=lock_days), rule=_LOCKED)
    elif paid:
        r.note(say("Spent {cost} Magic Point(s).", cost=paid), rule=_SPENT)
        _note_lock(caster, locked, lock_days)
    return paid


def _give_constitution(caster: Caster, price: int, cost: int, entry: Entry) -> int:
    r = caster.r
    # A GM may have waived the limit for the price, but not for what a fumble adds to it.
    paid = max(0, min(cost, max(price, _spare_constitution(caster)), r.sheet.abilities["con"] - 1))
    r.begin(replace(entry, drain={"con": paid} if paid else {}, days=entry.days if paid else 0))
    if not r.succeeds:
        r.release(entry)
    r.record_payment(paid)
    r.note(say("Gave {cost} Constitution in place of Magic Points.", cost=paid), rule=_INVESTED)
    _note_lock(caster, paid, entry.days)
    return paid


def _lock(caster: Caster, days: int) -> Entry:
    r = caster.r
    label: Words = say("Material lock on {spell}", spell=local_name(r.rules, r.spell.name))
    if r.rules.lock_ends == "expiry":
        detail = say("Returns {days} day(s) after the cast.", days=days)
        return Entry(r.new_id("lock"), "lock", label, detail, show="panel", seconds=days * DAY)
    detail = say("Returns at the next long rest.")
    return Entry(r.new_id("lock"), "lock", label, detail, show="panel", rest="long", days=days)


def _note_lock(caster: Caster, points: int, days: int) -> None:
    if points and days:
        text = say("Its materials keep {points} point(s) from returning for {days} day(s).", points=points, days=days)
        caster.r.note(text, rule=_LOCKED)
