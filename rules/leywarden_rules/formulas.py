"""Formulas: arithmetic on named numbers, with no powers or loops. The steps of a GM's own system build on these."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from leywarden_rules.sheet import ABILITIES, Sheet

LONGEST = 500
DEEPEST = 40
LARGEST = 100_000
_MOST_FORMULAS, _MOST_RESULTS = 1024, 128  # that are remembered; the second for each formula

Calculation = Callable[[Any], Any]  # gives its result from whatever holds the values of its names


class FormulaError(ValueError):
    pass


# Every formula may use these, and spell_level.
SHEET_VARIABLES: dict[str, Callable[[Sheet], int]] = {
    "level": operator.attrgetter("level"),
    "prof": operator.attrgetter("proficiency"),
    "mod": Sheet.modifier,
    "score": lambda sheet: sheet.abilities[sheet.ability],
    **{f"{ability}_mod": partial(Sheet.modifier, ability=ability) for ability in ABILITIES},
}


def _floor(number: float) -> int:
    return math.floor(round(number, 9))  # 0.1 * 30 must not fall just short of 3


def _pick(position: float, *values: float) -> float:
    return values[max(1, min(_floor(position), len(values))) - 1]


FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda number: -_floor(-number),
    "round": lambda number: _floor(number + 0.5),
    "pick": _pick,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.USub: operator.neg, ast.UAdd: operator.pos,
    ast.Not: operator.not_, ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_SYNTAX = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.Name, ast.Constant, ast.Load),
    *(ast.And, ast.Or, *_OPERATORS),
)


def tree_of(source: str, respell: Callable[[str], str] = str) -> ast.expr:
    if len(source) > LONGEST:
        raise FormulaError(f"the formula is longer than {LONGEST} characters")
    text = " ".join(source.lower().split())
    if "**" in text or "^" in text:
        raise FormulaError(f'"{source}" uses a power, which formulas do not have')
    try:
        return ast.parse(respell(text).strip(), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        raise FormulaError(f'"{source}" is not a formula; write arithmetic such as 2 + mod') from error


def check_node(node: ast.AST, source: str, depth: int) -> None:
    """Refuses what is not plain arithmetic. It does not look at the node's operands."""
    if depth > DEEPEST:
        raise FormulaError(f'"{source}" is nested more than {DEEPEST} deep')
    signs = getattr(node, "ops", [getattr(node, "op", node)])
    if not all(isinstance(part, _SYNTAX) for part in (node, *signs)) or getattr(node, "keywords", False):
        raise FormulaError(f'"{source}" may only use numbers, + - * / // %, comparisons and "a if test else b"')
    if isinstance(node, ast.Constant) and not (isinstance(node.value, int | float) and abs(node.value) <= LARGEST):
        raise FormulaError(f'"{source}" holds something other than a number up to {LARGEST}')
    if isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id in FUNCTIONS):
        raise FormulaError(f'"{source}" calls an unknown function; there are {", ".join(FUNCTIONS)}')


def operands(node: ast.AST) -> list[ast.expr]:
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [child for child in children if isinstance(child, ast.expr)]


def combined(node: ast.AST, parts: Sequence[Calculation]) -> Calculation:
    """Works out any checked node but a name, given the calculations of its operands."""
    match node, parts:
        case ast.Constant(value), _:
            return lambda _: value
        case ast.UnaryOp(sign), [only]:
            unary = _OPERATORS[type(sign)]
            return lambda values: unary(only(values))
        case (ast.BinOp(op=sign), [left, right]) | (ast.Compare(ops=[sign]), [left, right]):
            binary = _OPERATORS[type(sign)]
            return lambda values: binary(left(values), right(values))
        case ast.Compare(ops=signs), _:
            tests = [_OPERATORS[type(sign)] for sign in signs]
            return lambda values: _in_order(tests, parts, values)
        case ast.BoolOp(op), [first, *others]:
            rest = others[0] if len(others) == 1 else combined(node, others)
            return (lambda v: first(v) and rest(v)) if isinstance(op, ast.And) else lambda v: first(v) or rest(v)
        case ast.IfExp(), [test, then, otherwise]:
            return lambda values: then(values) if test(values) else otherwise(values)
        case ast.Call(ast.Name(name)), _:
            function = FUNCTIONS[name]
            return lambda values: function(*[part(values) for part in parts])
    raise AssertionError(node)


def _in_order(tests: Sequence[Callable[..., Any]], parts: Sequence[Calculation], values: Any) -> bool:
    left = parts[0](values)
    return all(test(left, left := part(values)) for test, part in zip(tests, parts[1:], strict=True))


def result(source: str, calculation: Calculation, values: Any) -> int:
    """Rounded down."""
    try:
        number = calculation(values)
        whole: int = number if type(number) is int else _floor(number)
    except FormulaError:
        raise
    except ZeroDivisionError as error:
        raise FormulaError(f'"{source}" divides by zero') from error
    except (TypeError, IndexError) as error:
        raise FormulaError(f'"{source}" gives a function the wrong number of values') from error
    except (OverflowError, ValueError) as error:
        raise FormulaError(f'"{source}" runs away') from error
    if abs(whole) > LARGEST:
        raise FormulaError(f'"{source}" runs away: it passes {LARGEST}')
    return whole


class Formula:
    """One of a setting. Few casters' numbers differ, so it remembers its results."""

    __slots__ = ("_calculation", "_source", "evaluate", "names")

    def __init__(self, source: str) -> None:
        names = set()

        def built(node: ast.expr, depth: int) -> Calculation:
            check_node(node, source, depth)
            if isinstance(node, ast.Name):
                names.add(node.id)
                return operator.itemgetter(node.id)
            return combined(node, [built(operand, depth + 1) for operand in operands(node)])

        self._source, self._calculation = source, built(tree_of(source), 0)
        self.names = tuple(sorted(names))
        self.evaluate = lru_cache(_MOST_RESULTS)(self._evaluate)

    def _evaluate(self, *values: int) -> int:
        """Work it out for the values of its `names`, rounding down."""
        named = dict(zip(self.names, values, strict=True))
        try:
            return result(self._source, self._calculation, named)
        except FormulaError as error:
            where = " when " + ", ".join(f"{name} is {value}" for name, value in named.items()) if named else ""
            raise FormulaError(f"{error}{where}") from error


class _Read(dict[str, Formula]):
    def __missing__(self, source: str) -> Formula:
        if len(self) >= _MOST_FORMULAS:
            self.clear()
        formula = self[source] = Formula(source)
        return formula


READ = _Read()  # by source; each is read when it is first asked for

_TRIAL_RANGES: Mapping[str, range] = {"level": range(1, 21), "prof": range(2, 10), "score": range(1, 31)}


def try_out(source: str, own_variables: Collection[str]) -> None:
    """Refuse a formula now that would fail for some ordinary caster later."""
    formula = READ[source]
    names = formula.names
    known = [*own_variables, "spell_level", *SHEET_VARIABLES]
    for name in names:
        if name not in known:
            raise FormulaError(f'"{source}" uses "{name}", which is not one of {", ".join(known)}')
    ranges = [_TRIAL_RANGES.get(name, range(-5, 11) if name.endswith("mod") else range(10)) for name in names]
    for end in (0, -1):
        corner = tuple(values[end] for values in ranges)
        formula.evaluate(*corner)
        for index, values in enumerate(ranges):
            for value in values:
                formula.evaluate(*corner[:index], value, *corner[index + 1 :])
