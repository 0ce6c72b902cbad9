"""A mistake in what a GM wrote, with its place."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from leywarden_rules.formulas import FormulaError

_ABILITY_NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
_ABILITIES = {*_ABILITY_NAMES, *(name[:3] for name in _ABILITY_NAMES)}


class Mistake(FormulaError):
    """The message names the place and the cause. `path` is the same place as keys and indexes, for an editor."""

    def __init__(self, message: str, path: tuple[str | int, ...] = (), cause: str = "") -> None:
        super().__init__(message)
        self.path = path
        self.cause = cause or message


class _Placed(Mistake):
    """Its place is already whole."""


@contextmanager
def within(place: str, *keys: str | int, is_whole: bool = False) -> Iterator[None]:
    """Puts a place before any mistake that is found inside. Without `keys`, the place is its own key.

    A place that `is_whole` gets nothing more before it. So a mistake in a table, or in what a name stands for, is
    where that is declared and not in the step that first uses it.
    """
    try:
        yield
    except _Placed:
        raise
    except FormulaError as error:
        inner = error if isinstance(error, Mistake) else Mistake(str(error))
        message, path = f"{place}: {inner}" if place else str(inner), (*(keys or (place,)), *inner.path)
        raise (_Placed if is_whole else Mistake)(message, path, inner.cause) from error


def suggestion(wanted: str, known: Collection[str]) -> str:
    # An ability has several names, such as int_mod and int_score, and none is spelt much like it.
    of_ability = [word for word in known if wanted in _ABILITIES and word[:4] in (wanted[:3] + "_", wanted[:3] + "-")]
    close = '" or "'.join(of_ability or difflib.get_close_matches(wanted, known, 1))
    return f' (did you mean "{close}"?)' if close else f" (there are {', '.join(known) or 'none'})"


def check_for_typo(word: str, usual: Collection[str]) -> None:
    """Any word may be homebrew, such as "ranger-ua". One that is nearly a usual one would silently never match."""
    is_built_on_one = any(word.startswith(each) for each in usual)
    if not is_built_on_one and (close := difflib.get_close_matches(word, usual, 1, 0.85)):
        raise Mistake(f'there is no "{word}" (did you mean "{close[0]}"?)')
