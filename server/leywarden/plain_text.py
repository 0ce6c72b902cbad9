"""A card as lines of English, for the terminal, search and exports."""

from collections.abc import Iterator

from leywarden_rules.text import english
from leywarden_rules.views import Card, Dice, Row


def card_lines(card: Card) -> Iterator[str]:
    heading = f"{card.caster}: {english(card.title)}" if card.caster else english(card.title)
    yield heading if card.outcome == "done" else f"{heading} ({card.outcome})"
    for row in card.rows:
        yield f"- {row_text(row)}"
    if card.question:
        yield f"- {english(card.question.text)}"
    for line in card.history:
        yield f"- {english(line)}"


def row_text(row: Row) -> str:
    text = english(row.text)
    if row.total is None:
        return text
    terms = " ".join(map(_dice, row.dice)).removeprefix("+ ")
    if row.bonus:
        terms += f" {'+' if row.bonus > 0 else '-'} {abs(row.bonus)}"
    return f"{text} [{terms} = {row.total}]" if terms else f"{text} [{row.total}]"


def _dice(dice: Dice) -> str:
    keep = "" if dice.keep == "all" else f", keep {dice.keep}"
    return f"{'-' if dice.negative else '+'} {len(dice.faces)}d{dice.size} ({', '.join(map(str, dice.faces))}{keep})"
