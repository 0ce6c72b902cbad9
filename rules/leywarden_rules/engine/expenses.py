"""A source's own uses, which the ruling spends so that an override can give them back."""

from collections.abc import Sequence

from leywarden_rules.commands import Expense
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.sheet import Uses
from leywarden_rules.text import say

_RULE = say("A feature's or item's own uses are spent even if the check fails.")


def require(r: EngineDraft, expenses: Sequence[Expense]) -> None:
    for expense in expenses:
        if expense.amount > 0 and (uses := _find(r, expense)).value < expense.amount:
            text = say("{source} needs {amount} use(s), more than are left.", source=uses.name, amount=expense.amount)
            r.require(False, text)


def take(r: EngineDraft, expenses: Sequence[Expense], source: str = "") -> None:
    """The card names the source even when it takes nothing."""
    require(r, expenses)
    taken = [(_find(r, expense), expense.amount) for expense in expenses if expense.amount > 0]
    if source and all(uses.name != source for uses, _ in taken):
        r.note(say("From {source}.", source=source))
    for uses, amount in taken:
        r.body.change_uses(uses.key, -amount)
        r.hint(say("It takes {amount} use(s) of {source}.", amount=amount, source=uses.name))
        r.note(say("{source}: {amount} use(s) spent.", source=uses.name, amount=amount), rule=_RULE)


def gains(r: EngineDraft, expenses: Sequence[Expense]) -> list[tuple[Uses, int]]:
    """What the use would give, as far as there is room for it."""
    given = [(_find(r, expense), -expense.amount) for expense in expenses if expense.amount < 0]
    return [(uses, min(amount, uses.max - uses.value)) for uses, amount in given if uses.value < uses.max]


def give(r: EngineDraft, expenses: Sequence[Expense]) -> None:
    for uses, amount in gains(r, expenses):
        r.body.change_uses(uses.key, amount)
        r.note(say("{source}: {amount} use(s) regained.", source=uses.name, amount=amount), tone="good")


def _find(r: EngineDraft, expense: Expense) -> Uses:
    listed = r.body.unhurt.uses
    found = next((uses for uses in listed if uses.key == expense.key), None)
    if found is None and expense.name:
        found = next((uses for uses in listed if uses.name == expense.name), None)
    return found or Uses(expense.key, r.spell.name, 0, 0)
