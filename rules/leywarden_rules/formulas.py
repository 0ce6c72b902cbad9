"""House-rule formulas: arithmetic on a few named numbers, with no powers, text or loops."""

import ast
import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial

from leywarden_rules.sheet import ABILITIES, Sheet

LONGEST = 500
DEEPEST = 40
LARGEST = 100_000


class FormulaError(ValueError):
    pass


# Every formula may use these, and spell_level.
SHEET_VARIABLES: dict[str, Callable[[Sheet], int]] = {
    "level": lambda sheet: sheet.level,
    "prof": lambda sheet: sheet.proficiency,
    "mod": Sheet.modifier,
    "score": lambda sheet: sheet.abilities[sheet.ability],
    **{f"{ability}_mod": partial(Sheet.modifier, ability=ability) for ability in ABILITIES},
}


def _floor(number: float) -> int:
    return math.floor(round(number, 9))  # 0.1 * 30 must not fall just short of 3


def _pick(position: float, *values: float) -> float:
    return values[max(1, min(_floor(position), len(values))) - 1]


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda number: -_floor(-number),
    "round": lambda number: _floor(number + 0.5),
    "pick": _pick,
}
_SYNTAX = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.Name, ast.Constant, ast.Load),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.USub, ast.UAdd, ast.Not, ast.And, ast.Or),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


@lru_cache(maxsize=1024)
def _parse(source: str) -> ast.expr:
    if len(source) > LONGEST:
        raise FormulaError(f"the formula is longer than {LONGEST} characters")
    try:
        tree = ast.parse(" ".join(source.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError) as error:
        raise FormulaError(f'"{source}" is not a formula; write arithmetic such as 2 + mod') from error
    _check_syntax(tree, source, 0)
    return tree


def _check_syntax(node: ast.AST, source: str, depth: int) -> None:
    if depth > DEEPEST:
        raise FormulaError(f'"{source}" is nested more than {DEEPEST} deep')
    if isinstance(node, ast.Pow | ast.BitXor):
        raise FormulaError(f'"{source}" uses a power, which formulas do not have')
    if not isinstance(node, _SYNTAX):
        raise FormulaError(f'"{source}" may only use numbers, + - * / // %, comparisons and "a if test else b"')
    if isinstance(node, ast.Constant) and not (isinstance(node.value, int | float) and abs(node.value) <= LARGEST):
        raise FormulaError(f'"{source}" holds something other than a number up to {LARGEST}')
    if isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS):
        raise FormulaError(f'"{source}" calls an unknown function; there are {", ".join(_FUNCTIONS)}')
    for child in node.args + node.keywords if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        _check_syntax(child, source, depth + 1)


@lru_cache(maxsize=1024)
def variables_of(source: str) -> tuple[str, ...]:
    nodes = list(ast.walk(_parse(source)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return tuple(sorted({node.id for node in nodes if isinstance(node, ast.Name) and node not in called}))


@lru_cache(maxsize=16384)
def evaluate(source: str, values: tuple[int, ...]) -> int:
    """Work a formula out for the values of `variables_of(source)`, rounding down."""
    from simpleeval import InvalidExpression, SimpleEval

    names = dict(zip(variables_of(source), values, strict=True))
    where = " when " + ", ".join(f"{name} is {value}" for name, value in names.items()) if names else ""
    try:
        result = _floor(SimpleEval(names=names, functions=_FUNCTIONS).eval(source, _parse(source)))
    except ZeroDivisionError as error:
        raise FormulaError(f'"{source}" divides by zero{where}') from error
    except (TypeError, IndexError, InvalidExpression) as error:
        raise FormulaError(f'"{source}" gives a function the wrong number of values') from error
    except (OverflowError, ValueError) as error:
        raise FormulaError(f'"{source}" runs away{where}') from error
    if abs(result) > LARGEST:
        raise FormulaError(f'"{source}" runs away: it passes {LARGEST}{where}')
    return result


_TRIAL_RANGES: Mapping[str, range] = {"level": range(1, 21), "prof": range(2, 10), "score": range(1, 31)}


def try_out(source: str, own_variables: Collection[str]) -> None:
    """Refuse a formula now that would fail for some ordinary caster later."""
    names = variables_of(source)
    known = [*own_variables, "spell_level", *SHEET_VARIABLES]
    for name in names:
        if name not in known:
            raise FormulaError(f'"{source}" uses "{name}", which is not one of {", ".join(known)}')
    ranges = [_TRIAL_RANGES.get(name, range(-5, 11) if name.endswith("mod") else range(10)) for name in names]
    for end in (0, -1):
        corner = tuple(values[end] for values in ranges)
        evaluate(source, corner)
        for index, values in enumerate(ranges):
            for value in values:
                evaluate(source, (*corner[:index], value, *corner[index + 1 :]))
