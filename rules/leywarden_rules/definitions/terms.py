"""A compiled formula, and what the compiler knows of it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from leywarden_rules.definitions.scope import Scope

# Stands among a term's rolls for dice that have no name, or for more than one roll. Those are read as numbers.
OTHER_DICE = frozenset(["(dice)"])


class Term(NamedTuple):
    run: Callable[[Scope], Any]
    reads: frozenset[str] = frozenset()  # every name that its result depends on
    rolls: frozenset[str] = frozenset()  # those whose results it needs
    effort: int = 1
    words: tuple[str, ...] | None = None  # it is text: one of these, or anything if there are none
    usual: tuple[str, ...] = ()  # of text that may be anything: what it is unless it is homebrew


def constant(value: object) -> Term:
    return Term(lambda _: value)


def over(run: Callable[[Scope], Any], parts: Iterable[Term], effort: int = 1) -> Term:
    """A term that `run` works out from these."""
    reads: frozenset[str] = frozenset()
    rolls: frozenset[str] = frozenset()
    for part in parts:
        reads, rolls, effort = reads | part.reads, rolls | part.rolls, effort + part.effort
    return Term(run, reads, OTHER_DICE if len(rolls) > 1 else rolls, effort)


def as_question(term: Term) -> Term:
    """Makes a term of one roll a question put to that roll, so that a forecast forks once for each of its answers."""
    if len(term.rolls) != 1 or term.rolls == OTHER_DICE:
        return term
    (name,), inner, effort = term.rolls, term.run, term.effort

    def run(s: Scope) -> Any:
        made = s.rolls.get(name)
        if made is None or s.r.context.fills_card:
            return inner(s)

        def question(result: object) -> Any:
            made.assumed = result
            return inner(s)

        try:
            return made.roll.which(question, effort)
        finally:
            made.assumed = None

    return term._replace(run=run, rolls=OTHER_DICE)


def side_by_side(parts: list[Term], *, with_dice: bool = False) -> list[Term]:
    """The operands of one node. If they need several rolls between them, each asks its own."""
    rolls = frozenset[str]().union(*[part.rolls for part in parts])
    return list(map(as_question, parts)) if with_dice or len(rolls) > 1 else parts


def at_rank(s: Scope, rank: int, run: Callable[[Scope], Any]) -> Any:
    usual, s.rank = s.rank, rank
    try:
        return run(s)
    finally:
        s.rank = usual
