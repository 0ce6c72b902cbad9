"""The step that takes a price, from counters, slots, hit points or Hit Dice."""

from collections.abc import Callable
from typing import NamedTuple

from leywarden_rules.definitions.mistakes import within
from leywarden_rules.definitions.program import SURE, Run, Work
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.vocabulary import BODY, OUTCOME
from leywarden_rules.mechanics import slots, steps
from leywarden_rules.text import Words, say
from leywarden_rules.views import Deltas

PAID, UNPAID = "(paid)", "(unpaid)"
_HIT_POINTS, _HIT_DICE, _SLOTS = say("hit point(s)"), say("Hit Dice"), say("spell slot(s)")


class _Purse(NamedTuple):
    unit: Callable[[Scope], Words]
    holds: Callable[[Scope], int]
    take: Callable[[Scope, int], object]
    keeps: int = 0  # what must be left, unless the step takes whatever there is


def _purse(name: str, step: steps.Pay, work: Work) -> _Purse:
    if name in steps.BODY_SOURCES:
        work.compiled.reads.add(BODY)
        work.chance = max(work.chance, work.flow.touched.get(BODY, SURE))
        work.shows(BODY)
    if name == "hp":
        return _Purse(
            lambda _: _HIT_POINTS,
            lambda s: s.r.body.sheet.hp,
            lambda s, amount: s.r.body.hurt(amount, lower_max=step.lower_max, cause="price"),
            keeps=1,
        )
    if name == "hit_dice":
        return _Purse(
            lambda _: _HIT_DICE, lambda s: s.r.body.unhurt.hit_dice, lambda s, n: s.r.body.change(Deltas(hit_dice=-n))
        )
    if name in steps.BODY_SOURCES:
        pact = name == "pact_slot"
        return _Purse(
            lambda _: _SLOTS, lambda s: slots.left(s.r, s.rank, pact), lambda s, n: slots.spend(s.r, s.rank, n, pact)
        )
    counter, is_secret = work.names.counter(name, *steps.BODY_SOURCES), work.is_secret
    value = work.use(work.names.term(name))
    work.compiled.effort += 3 * work.names.term(name).effort + counter.label.effort
    work.writes(name)
    return _Purse(
        lambda s: counter.title(s, counter.place(s)),
        lambda s: max(0, value(s) - counter.spec.min),
        lambda s, amount: counter.add(s, counter.place(s), -amount, is_secret),
    )


def compile_pay(step: steps.Pay, work: Work) -> Run:
    work.only_in("cast", "action", "exchange", "row", instead="add a negative amount")
    amount, rule = work.number("amount", step.amount), work.rule
    with within("from"):
        purses = [_purse(step.source, step, work)]
    if step.rest_from:
        with within("rest_from"):
            purses.append(_purse(step.rest_from, step, work))
    takes, is_gate, may_price = step.if_short == "take", work.chance == SURE, not work.program.has_base
    is_slot = step.source in ("slot", "pact_slot")
    work.writes(PAID)
    work.writes(UNPAID)
    work.shows(*(() if takes or is_gate else (OUTCOME,)))

    def run(s: Scope) -> None:
        r = s.r
        s.named[PAID] = s.named[UNPAID] = 0
        if is_slot and not s.rank:
            return
        usual = cost = max(0, amount(s)) if step.always or r.system_pays else 0
        if is_price := may_price and s.priced_in in ("", step.source):
            # A ruling has one price, so that a GM who changes it changes all that was paid.
            price = r.price(s.asked + usual, purses[0].unit(s))
            cost, s.asked, s.charged = max(0, price - s.charged), s.asked + usual, max(price, s.charged)
            s.priced_in = step.source if price else ""
        held = [max(0, purse.holds(s) - (0 if takes else purse.keeps)) for purse in purses]
        # A GM who raises the price afterwards takes what there is, and does not reopen the cast.
        if not takes and min(cost, usual) > sum(held):
            short = _shortfall(s, purses[0], cost, sum(held), is_slot=is_slot)
            if is_gate:
                r.require(False, short)
            elif not (r.unsettled or r.forced == "success"):
                r.note(short, rule=rule(s), tone="bad")
                r.conclude(False)
                s.named[UNPAID], cost = cost, 0
        owed = cost
        for purse, most in zip(purses, held, strict=True):
            if taken := min(owed, most):
                purse.take(s, taken)
                owed -= taken
                if r.context.fills_card:
                    r.note(_receipt(s, purse, taken), rule=rule(s))
        s.named[PAID], s.named[UNPAID] = cost - owed, owed or s.named[UNPAID]
        if is_price:
            s.paid += cost - owed
            r.record_payment(s.paid)

    return run


def _shortfall(s: Scope, purse: _Purse, cost: int, held: int, *, is_slot: bool) -> Words:
    name = s.r.sheet.name
    if is_slot:
        return say("{name} has no level {level} slot left.", name=name, level=s.rank)
    if purse.keeps:
        return say("It costs {cost} hit point(s) and must leave at least 1.", cost=cost)
    return say("{unit}: it costs {cost}, and {name} has {left}.", unit=purse.unit(s), cost=cost, name=name, left=held)


def _receipt(s: Scope, purse: _Purse, taken: int) -> Words:
    unit = purse.unit(s)
    if unit is _SLOTS:
        return say("Spent {count} slot(s) of level {level}.", count=taken, level=s.rank)
    if unit is _HIT_POINTS:
        return say("Paid {count} hit point(s).", count=taken)
    return say("{unit}: {count} spent.", unit=unit, count=taken)
