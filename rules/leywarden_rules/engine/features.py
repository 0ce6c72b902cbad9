"""Features that spend or restore spell slots, which they exchange with the system."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NoReturn

from leywarden_rules.commands import Cast, Exchange, Expense, SlotOffer
from leywarden_rules.engine import expenses
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.mechanics.slots import SlotExchange, highest_slot
from leywarden_rules.text import Words, say

SLOT_LEVEL = "slot_level"


def exchange(r: EngineDraft, command: Cast, terms: Exchange) -> None:
    slots = r.system.exchange or refuse_unknown(r)
    require_conscious(r)
    if terms.budget:
        levels, owed = _choose_levels(r, terms, slots.restorable(r)), command.expenses
    else:
        offer = choose_offer(r, terms, slots.restorable(r) if terms.direction == "restore" else ())
        levels, owed = [offer.level] * offer.count, (*command.expenses, *offer.expenses)
    r.shape(level=max(levels, default=1))
    (_spend if terms.direction == "spend" else _restore)(r, slots, levels, terms.pact, owed)


def refuse_unknown(r: EngineDraft) -> NoReturn:
    reason = say("{system} has no rule for features that spend or restore spell slots.", system=r.system.name)
    r.refuse(reason)


def _spend(r: EngineDraft, slots: SlotExchange[Any], levels: list[int], pact: bool, owed: Sequence[Expense]) -> None:
    gained = expenses.gains(r, owed)
    if any(expense.amount < 0 for expense in owed):
        r.require(gained, _restores_nothing(r))
    for uses, amount in gained:
        r.hint(say("It restores {amount} use(s) of {source}.", amount=amount, source=uses.name))
    expenses.require(r, owed)
    r.note(_slots_text(levels))
    slots.spend(r, levels, pact)
    if r.succeeds:
        expenses.take(r, owed)
        expenses.give(r, owed)


def _restore(r: EngineDraft, slots: SlotExchange[Any], levels: list[int], pact: bool, owed: Sequence[Expense]) -> None:
    if not any(expense.amount > 0 for expense in owed):
        r.hold(say("It restores a slot and spends nothing, so it could be used without end."))
    expenses.take(r, owed)
    if r.succeeds:
        r.note(_slots_text(levels))
        r.require(levels and slots.restore(r, levels, pact), _restores_nothing(r))
        expenses.give(r, owed)


def _restores_nothing(r: EngineDraft) -> Words:
    return say("{feature} would restore nothing.", feature=r.spell.name)


def _slots_text(levels: list[int]) -> Words:
    if len(levels) == 1:
        return say("For a level {level} slot.", level=levels[0])
    return say("For slots of levels {levels}.", levels=", ".join(map(str, levels)))


def choose_offer(r: EngineDraft, terms: Exchange, useful: Sequence[int] = ()) -> SlotOffer:
    """Where the level makes no difference to the feature's own cost, the most useful one is the default."""
    highest = highest_slot(r.sheet)
    offers = {offer.level: offer for offer in terms.offers if offer.level <= highest}
    if not offers:
        lowest = terms.offers[0]
        r.require(False, say("{name} has no spell slots of level {level}.", name=r.sheet.name, level=lowest.level))
        return lowest
    usual = first = min(offers)
    if all(offer.expenses == offers[first].expenses for offer in offers.values()):
        best = [min(max(level, first), max(offers)) for level in useful if level <= max(offers)]
        usual = next((level for level in best if level in offers), max(offers) if useful else first)
    asked = r.options.given("level")
    if len(offers) == 1 and asked in (None, first):
        return offers[first]
    names = {str(level): say("Level {level}", level=level) for level in offers}
    chosen = int(r.options.choice(SLOT_LEVEL, say("Spell slot"), names, str(asked if asked in offers else usual)))
    r.require(asked is None or asked in offers, say("No level {level} slot is on offer.", level=str(asked)))
    return offers[chosen]


def _choose_levels(r: EngineDraft, terms: Exchange, useful: Sequence[int]) -> list[int]:
    """The form opens with the budget spent on the most useful slots."""
    offered = {offer.level for offer in terms.offers if offer.level <= min(terms.budget, highest_slot(r.sheet))}
    useful = [level for level in useful if level in offered]
    usual, left = Counter[int](), terms.budget
    if not any(r.options.given(f"slots_{level}") is not None for level in offered):
        for level in useful:
            if level <= left:
                usual[level], left = usual[level] + 1, left - level
    levels = []
    for level, most in sorted(Counter(useful).items()):
        label, most = say("Level {level} slots", level=level), min(most, terms.budget // level)
        levels += [level] * r.options.number(f"slots_{level}", label, 0, most, usual[level])
    r.hint(say("Levels chosen: {chosen} of {budget}.", chosen=sum(levels), budget=terms.budget))
    r.require(sum(levels) <= terms.budget, say("The levels may add up to {budget} at most.", budget=terms.budget))
    return levels
