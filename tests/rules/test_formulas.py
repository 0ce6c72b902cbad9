import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leywarden_rules import formulas
from leywarden_rules.formulas import FormulaError


def work_out(source, **values):
    formula = formulas.READ[source]
    return formula.evaluate(*(values[name] for name in formula.names))


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("2 + mod", 5),
        (" 2 +\n MOD ", 5),
        ("level / 2", 2),
        ("-level / 2", -3),
        ("level // 2 + level % 2", 3),
        ("ceil(level / 2)", 3),
        ("floor(0.1 * 30)", 3),
        ("0.29 * 100", 29),
        ("round(2.5)", 3),
        ("abs(mod - level)", 2),
        ("min(level, max(1, mod, 2))", 3),
        ("pick(mod, 10, 20, 30, 40)", 30),
        ("pick(level, 10, 20)", 20),
        ("pick(0, 10, 20)", 10),
        ("7 if 1 < mod <= 3 and not level == 4 else 0", 7),
        ("2 * (level >= 5)", 2),
    ],
)
def test_a_formula_is_worked_out_and_rounded_down(source, value):
    assert work_out(source, level=5, mod=3) == value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "is not a formula"),
        ("2 +", "is not a formula"),
        ("1d6", "is not a formula"),
        ("2 + wisdom", 'uses "wisdom", which is not one of rank, spell_level, level'),
        ("level ** 2", "uses a power"),
        ("level ^ 2", "uses a power"),
        ("1 << level", "may only use"),
        ("1,5 * level", "may only use"),
        ("level.real", "may only use"),
        ("max(1, 2, key=abs)", "may only use"),
        ("'a' * level", "something other than a number"),
        ("1e999", "something other than a number"),
        ("sqrt(level)", "unknown function; there are min, max"),
        ("min(level)", "wrong number of values"),
        ("pick(level)", "wrong number of values"),
        ("10 / mod", "divides by zero when mod is 0"),
        ("10 / (level - 7)", "divides by zero when level is 7"),
        ("level * level * level * level", "runs away: it passes 100000 when level is 18"),
        ("-" * 60 + "1", "nested more than 40"),
        ("1+" * 300 + "1", "longer than 500"),
    ],
)
def test_a_bad_or_runaway_formula_is_refused_with_its_cause(source, cause):
    with pytest.raises(FormulaError, match=re.escape(cause)):
        formulas.try_out(source, ["rank"])


ATOMS = st.sampled_from(
    ["0", "1", "99999", "0.5", "1e-320", "level", "mod", "min", "x", "True", "1j", "''", "...", "()"]
)
SIGNS = st.sampled_from(["+", "-", "*", "/", "//", "%", "**", "<", "==", " and ", " or ", " in ", " is ", ","])
FUNCTIONS = st.sampled_from(["min", "max", "abs", "floor", "ceil", "round", "pick", "-", "not ", "level"])
FORMULAS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("({}{}{})".format, inner, SIGNS, inner)
        | st.builds(lambda name, values: f"{name}({','.join(values)})", FUNCTIONS, st.lists(inner, max_size=3))
        | st.builds("({} if {} else {})".format, inner, inner, inner)
    ),
    max_leaves=10,
)


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(FORMULAS | st.text(max_size=20))
def test_any_text_gives_a_whole_number_in_range_or_a_formula_error(source):
    try:
        formulas.try_out(source, [])
        value = work_out(source, **dict.fromkeys(["spell_level", *formulas.SHEET_VARIABLES], 3))
    except FormulaError as error:
        value = len(str(error))
    assert type(value) is int
    assert abs(value) <= formulas.LARGEST
