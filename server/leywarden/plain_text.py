"""Plain text: a user's file as text, and a card as lines of English for the terminal, search and exports."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from leywarden_rules.text import english
from leywarden_rules.views import Card, Dice, Row


class NotText(ValueError):
    pass


def decoded(data: bytes) -> str:
    """The text of any file that a user gives us, however their editor or spreadsheet saved it."""
    # Trying each encoding on a file of many megabytes would hold up every other thread.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    # No text is too odd to read, and almost any bytes are Windows-1252, so that comes last.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match)):
        raise NotText("the file is not plain text; save it as UTF-8, or from a spreadsheet as CSV")
    return text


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
    first = dice.faces[:-1] if dice.rerolled else dice.faces
    details = [*map(str, first)]
    if dice.rerolled:
        details.append(f"1 rerolled as {dice.faces[-1]}")
    if dice.keep != "all":
        details.append(f"keep {dice.keep}")
    if dice.counts_as is not None:
        details.append(f"counts as {dice.counts_as}")
    return f"{'-' if dice.negative else '+'} {len(first)}d{dice.size} ({', '.join(details)})"
