"""Compiles the formulas and texts of a definition. They add dice, text and parts of names to a house rule's."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Protocol

from leywarden_rules import formulas
from leywarden_rules.definitions.mistakes import Mistake, check_for_typo, suggestion
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.spelling import misspelling, respelled
from leywarden_rules.definitions.terms import OTHER_DICE, Term, as_question, constant, over, side_by_side
from leywarden_rules.dice import Roll
from leywarden_rules.text import slug

MOST_EFFORT = 2000  # of one formula, with the values that it names
_MOST_HOLES = 20
_LETTERS_PER_EFFORT = 10
_HOLE = re.compile(r"\{([^{}]*)\}")
_VALUES_NEEDED = {"min": (2, 99), "max": (2, 99), "pick": (2, 999)}
_same = lru_cache(maxsize=4096)(slug)

Compile = Callable[[ast.expr], Term]


class Names(Protocol):
    kinds: dict[str, str]  # of the names that a definition gives
    words: dict[str, Callable[[], Term]]

    def term(self, name: str) -> Term:
        """A name, or a part of one such as `casting.margin`."""

    def grow(self, parts: int) -> None:
        """Counts what is compiled against the limit on a system's size."""

    def indexed(self, name: str, index: Term) -> Term: ...

    def called(self, name: str, arguments: list[ast.expr], compiled: Compile) -> Term: ...


def _is_dice(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)


def _adds_dice(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            added, others = [left, right], []
        case ast.BinOp(left, ast.Sub(), right):
            added, others = [left], [right]
        case ast.IfExp(test, then, otherwise):
            added, others = [then, otherwise], [test]
        case _:
            added, others = [], formulas.operands(node)
    return all(map(_adds_dice, added)) and not any(_is_dice(each) for other in others for each in ast.walk(other))


class Expression:
    """One formula. Its methods raise a mistake if it is not of the kind that they give."""

    def __init__(self, source: str, names: Names, *, dice: bool = False) -> None:
        if not source.strip():
            raise Mistake("it must be a number or a formula, not empty")
        self._source = source
        self._names = names
        self._dice = dice
        try:
            self._tree = formulas.tree_of(source, respelled)
        except formulas.FormulaError as error:
            if len(source) <= formulas.LONGEST and (cause := misspelling(source)):
                raise Mistake(f'"{source}" is not a formula: {cause}') from error
            raise

    def value(self) -> Term:
        """A number, rounded down, or text. It has not yet been put to its roll."""
        return self._whole(self._compiled(self._tree, 0))

    def number(self) -> Term:
        return as_question(self._numeric(self.value()))

    def test(self) -> Term:
        self._check_tests(self._tree)
        return self.number()

    def adds_dice(self) -> bool:
        """Whether its result is the sum of whatever dice it rolls, and of numbers that do not depend on them."""
        return _adds_dice(self._tree)

    def plain_dice(self) -> tuple[Term, Term, Term] | None:
        """The count, size and bonus of a formula such as 2d6 + mod."""
        node = self._tree
        parent: ast.BinOp | None = None
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            parent = node
            node = parent.left
        if not (isinstance(node, ast.BinOp) and sum(map(_is_dice, ast.walk(self._tree))) == 1 and _is_dice(node)):
            return None
        count, size = (self._part(each) for each in (node.left, node.right))
        if parent is None:
            return count, size, constant(0)
        parent.left = ast.Constant(0)
        bonus = self._part(self._tree)
        parent.left = node
        return count, size, bonus

    def roll(self) -> Term:
        """Gives a `Roll` of 0 or more. Plain dice stay unread, which spares a forecast a path for each total."""
        number = self.number()
        if plain := self.plain_dice():
            count, size, bonus = (part.run for part in plain)

            def run(s: Scope) -> Roll[int]:
                added, roll = bonus(s), s.throw(count(s), size(s))
                s.thrown = ()
                return roll.plus(added) if added else roll

            return number._replace(run=run)
        return number._replace(run=lambda s: s.shown(total := max(0, number.run(s)), is_in_text=False) or Roll(total))

    def _part(self, node: ast.expr) -> Term:
        return as_question(self._whole(self._numeric(self._compiled(node, 0))))

    def _whole(self, term: Term) -> Term:
        if term.effort > MOST_EFFORT:
            raise Mistake(f'"{self._source}" has more than {MOST_EFFORT:,} parts, with the values that it names')
        if term.words is not None or (term.effort == 1 and isinstance(self._tree, ast.Name)):
            return term
        return term._replace(run=partial(formulas.result, self._source, term.run))

    def _numeric(self, term: Term) -> Term:
        if term.words is not None:
            raise Mistake(f'"{self._source}" uses text as a number; compare it instead, as in school == "evocation"')
        return term

    def _compiled(self, node: ast.expr, depth: int) -> Term:
        self._names.grow(1)
        if depth > formulas.DEEPEST:
            raise Mistake(f'"{self._source}" is nested more than {formulas.DEEPEST} deep')

        def inner(operand: ast.expr) -> Term:
            return self._compiled(operand, depth + 1)

        def number(operand: ast.expr) -> Term:
            return self._numeric(inner(operand))

        match node:
            case ast.Name(name):
                return self._names.term(name)
            case ast.Attribute(ast.Name(name), part):
                return self._names.term(f"{name}.{part}")
            case ast.Subscript(ast.Name(name), index):
                return self._names.indexed(name, self._whole(number(index)))
            case ast.Constant(str(text)):
                return Term(lambda _: text, words=(text,))
            case ast.Call(ast.Name(name), arguments, []) if name not in formulas.FUNCTIONS:
                return self._names.called(name, arguments, lambda operand: self._whole(inner(operand)))
            case ast.BinOp(count, ast.Pow(), size):
                return self._thrown(self._whole(number(count)), self._whole(number(size)))
            case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [ast.Tuple(listed) | ast.List(listed)]):
                return self._among(inner(left), list(map(inner, listed)), isinstance(sign, ast.In))
            case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [ast.Constant() as only]):
                return self._among(inner(left), [inner(only)], isinstance(sign, ast.In))
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Name(word)]) if word not in self._names.words:
                if inner(left).words is not None:
                    raise Mistake(f'there is nothing called "{word}"; text goes in quotes, as in school == "evocation"')
            case ast.UnaryOp(ast.Not(), tested) | ast.IfExp(tested):
                self._check_tests(tested)
        formulas.check_node(node, self._source, depth)
        parts = list(map(inner, formulas.operands(node)))
        match node, parts:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() as equal]), [left_term, right] if left_term.words is not None:
                return self._among(left_term, [right], isinstance(equal, ast.Eq))
            case ast.IfExp(), [test, Term(words=(*_,)), Term(words=(*_,))]:
                self._numeric(test)
                return self._combined(node, parts)._replace(words=())
            case ast.Call(ast.Name(name)), _:
                least, most = _VALUES_NEEDED.get(name, (1, 1))
                if not least <= len(parts) <= most:
                    raise Mistake(f'"{self._source}" gives {name} the wrong number of values')
        term = self._combined(node, list(map(self._numeric, parts)))
        if isinstance(node, ast.Call) and len(parts) > 2 and all(isinstance(a, ast.Constant) for a in node.args[1:]):
            # A list of costs by level is in nearly every cast, so its numbers are worked out once.
            function, first = formulas.FUNCTIONS[node.func.id], parts[0].run  # type: ignore[attr-defined]
            rest = [part.run(None) for part in parts[1:]]  # type: ignore[arg-type]
            return term._replace(run=lambda s: function(first(s), *rest), effort=parts[0].effort + 2 + len(rest) // 4)
        return _if_rolled(term, parts) if isinstance(node, ast.Compare) else term

    def _check_tests(self, node: ast.expr) -> None:
        """A check's name alone is its total, which would nearly always count as true."""
        if isinstance(node, ast.Name) and self._names.kinds.get(node.id) == "check":
            raise Mistake(f'"{node.id}" is the total of that check; test {node.id}.passed or {node.id}.failed')
        for operand in node.values if isinstance(node, ast.BoolOp) else ():
            self._check_tests(operand)

    def _combined(self, node: ast.expr, parts: list[Term]) -> Term:
        parts = side_by_side(parts)
        return over(formulas.combined(node, [part.run for part in parts]), parts)

    def _thrown(self, *parts: Term) -> Term:
        if not self._dice:
            raise Mistake(f'"{self._source}" cannot roll dice here; roll them in a roll step, and use its name')
        count, size = side_by_side(list(parts), with_dice=True)
        dice = Term(count.run, OTHER_DICE, OTHER_DICE, 20)
        return over(lambda s: s.throw(count.run(s), size.run(s)).value, (count, size, dice))

    def _among(self, subject: Term, listed: list[Term], wanted: bool) -> Term:
        if any((each.words is None) != (subject.words is None) for each in listed):
            raise Mistake(f'"{self._source}" compares text with a number')
        known = {_same(word) for word in subject.words or ()}
        for word in (
            word for each in listed if len(each.words or ()) == 1 and not each.reads for word in each.words or ()
        ):
            if subject.reads and known and word and _same(word) not in known:
                raise Mistake(f'"{self._source}": it is never "{word}"{suggestion(_same(word), sorted(known))}')
            check_for_typo(_same(word), subject.usual)
        parts = side_by_side([subject, *listed])
        first, *others = [part.run for part in parts]
        plain: Callable[[Any], Any] = (lambda number: number) if subject.words is None else _same
        return over(lambda s: (plain(first(s)) in [plain(other(s)) for other in others]) == wanted, parts, len(parts))


def _if_rolled(comparison: Term, parts: list[Term]) -> Term:
    """A roll that was skipped reads as 0, which must not pass for a low result."""
    needed, run = [name for part in parts for name in part.rolls - OTHER_DICE], comparison.run
    return (
        comparison._replace(run=lambda s: all(map(s.rolls.__contains__, needed)) and run(s)) if needed else comparison
    )


def wording(text: str, names: Names) -> Term:
    """Text with formulas in braces. The result is a plain string, so nothing in it is ever taken for a template."""
    opening, *rest = _HOLE.split(text)
    if len(rest) > 2 * _MOST_HOLES:
        raise Mistake(f"it may have {_MOST_HOLES} formulas in braces")
    holes = [as_question(Expression(source, names).value()) for source in rest[::2]]
    pieces = [(hole.run, following) for hole, following in zip(holes, rest[1::2], strict=True)]

    def run(s: Scope) -> str:
        return opening + "".join([f"{_written(hole(s))}{following}" for hole, following in pieces])

    effort = len(text) // _LETTERS_PER_EFFORT + sum(20 for hole in holes if hole.words is not None)
    return over(run if holes else lambda _: text, holes, effort + 1)._replace(words=())


def _written(value: int | str) -> int | str:
    return int(value) if type(value) is bool else value
