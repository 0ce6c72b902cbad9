"""A mistake in what a GM wrote, with its place."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from leywarden_rules.formulas import FormulaError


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
    close = difflib.get_close_matches(wanted, known, 1)
    return f' (did you mean "{close[0]}"?)' if close else f" (there are {', '.join(known) or 'none'})"
