"""A definition with a mistake is refused with its place and its cause."""

import re
import tomllib
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from leywarden_rules import house_rules
from leywarden_rules.definitions import facts
from leywarden_rules.definitions import format as written
from leywarden_rules.definitions.vocabulary import FUNCTIONS
from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.steps import Step
from support.defining import checked, document

ROLL = '{ do = "roll", name = "x", dice = "d20" }'


def row(steps):
    return f'rows = [{{ low = 1, high = 1, text = "Row.", steps = [{steps}] }}]'


MISTAKES = {
    'cast = [{ do = "rol" }]': ('cast: step 1: "rol" is not a kind of step (did you mean "roll"?)', "cast 0 do"),
    'cast = [{ amount = "1" }]': ("cast: step 1: it needs do", "cast 0"),
    'cast = [{ do = "heal" }]': ("cast: step 1: it needs amount", "cast 0 amount"),
    'cast = [{ do = "heal", amuont = 1 }]': ('there is no "amuont" (did you mean "amount"?)', "cast 0"),
    'cast = [{ do = "stop" }, { do = "heal", amount = "rnak" }]': (
        'cast: step 2 (heal): amount: there is nothing called "rnak" (did you mean "rank"?)',
        "cast 1 amount",
    ),
    'cast = [{ do = "stop", if = "d6 == 1" }]': ("cannot roll dice here", "cast 0 if"),
    'cast = [{ do = "stop", if = \'school == "evokation"\' }]': ('(did you mean "evocation"?)', "cast 0 if"),
    'cast = [{ do = "stop", if = "school + 1" }]': ("uses text as a number", "cast 0 if"),
    'cast = [{ do = "stop", if = "min(1)" }]': ("gives min the wrong number of values", "cast 0 if"),
    'cast = [{ do = "stop", if = "rank.real.x" }]': ("may only use", "cast 0 if"),
    'cast = [{ do = "stop", if = "open(1)" }]': ('there is no function "open"', "cast 0 if"),
    'cast = [{ do = "heal", amount = "2 ** 3" }]': ("uses a power", "cast 0 amount"),
    f'cast = [{{ do = "stop", if = "x > 1" }}, {ROLL}]': ("no earlier step of this list gives", "cast 0 if"),
    f'cast = [{ROLL}, {{ do = "stop", if = "x.natural" }}]': ('nothing called "x.natural"', "cast 1 if"),
    f'cast = [{ROLL}, {{ do = "require", that = "x > 5", reason = "No." }}]': ("it comes too late", "cast 1"),
    f'cast = [{ROLL}, {{ do = "stop", if = "x > 5" }}, {{ do = "hold", reason = "No." }}]': ("too late", "cast 2"),
    f'cast = [{ROLL}, {{ do = "let", name = "x", amount = 1 }}]': ('already the roll "x"', "cast 1 name"),
    'cast = [{ do = "roll", name = "x", dice = "2 * d6" }, { do = "stop", if = "x.matching" }]': (
        "its dice must be plain ones",
        "",
    ),
    'cast = [{ do = "when", that = 1, then = [{ do = "add", counter = "y" }] }]': (
        'cast: step 1 (when): then: step 1 (add): counter: there is no counter "y"',
        "cast 0 then 0 counter",
    ),
    'cast = [{ do = "check", name = "x", dc = 1, using = "luck" }]': ("not a kind of roll", "cast 0 using"),
    'cast = [{ do = "note", text = "Take {dmg}." }]': ('nothing called "dmg"', "cast 0 text"),
    'rest = [{ do = "fail" }]': ("has no meaning in this list", "rest 0"),
    'tick.t = { every = "hour", steps = [{ do = "ask", name = "q", text = "?" }] }': ("no meaning", "tick t steps 0"),
    'tick.t = { every = "week" }': ('"week" is not one of', "tick t every"),
    'counter.heat.per = "level"\nrest = [{ do = "add", counter = "heat" }]': ("so say which", "rest 0 at"),
    "counter.rank = {}": ('"rank" already means something', "counter rank"),
    'counter."pool!" = {}': ("cannot be a name", "counter pool!"),
    "counter.d6 = {}": ("cannot be a name", "counter d6"),
    'counter.mana.kind = "pool"': ("counter mana: a pool needs a max", "counter mana max"),
    f'counter.mana.max = "x"\ncast = [{ROLL}]': ('cannot use the roll "x"', "counter mana"),
    'value = { a = "b", b = "a + 1" }': ('"a" depends on itself, through a, b', "value b"),
    'value.a = "nope"\ncast = [{ do = "heal", amount = "a" }]': (
        'Own: value a: there is nothing called "nope"',
        "value a",
    ),
    'option.way.kind = "choice"': ("it needs choices", "option way choices"),
    'option.more.action = "rest"': ('there is no action "rest"', "option more action"),
    'setting.cost = { kind = "formula", default = "1 / rank" }': ("divides by zero", "setting cost default"),
    'setting.size = { kind = "number", default = 5000 }': ("from 0 to 1000", "setting size default"),
    'setting.hold_all.kind = "flag"': ("the house rules already have", "setting hold_all"),
    "defaults.free_ritual = false": ('(did you mean "free_rituals"?)', "defaults free_ritual"),
    'table.t.rows = [{ low = 2, high = 3, text = "Row." }]': ("table: t: row 1: there is a gap", "table t"),
    "table.a." + row('{ do = "draw", table = "b" }') + "\ntable.b." + row('{ do = "draw", table = "a" }'): (
        'table b: row 1: step 1 (draw): table: the table "a" would draw on itself',
        "table b rows 0 steps 0 table",
    ),
    'cast = { do = "fail" }': ("double brackets, as in [[cast]]", "cast"),
    'cast = [{ do = "pay", counter = "mana" }]': ('there is no "counter" (did you mean "from"?)', "cast 0"),
    'rest = [{ do = "pay", from = "hp" }]': ("a table's row; here, add a negative amount", "rest 0"),
    'cast = [{ do = "check", name = "x", dc = 1, using = "constitution" }]': (
        '"con-save" or "con-check"',
        "cast 0 using",
    ),
    'name = "Londolon"': ('write adds_to = "londolon"', "name"),
    'name = "All"': ("cannot name a system", "name"),
    'adds_to = "londlon"': ('(did you mean "londolon"?)', "adds_to"),
    'adds_to = "londolon"\nslots = "spent"': ("Londolon decides this itself", "slots"),
    'adds_to = "mana-check"\ncounter.corruption = {}': ('already the counter "corruption"', "counter corruption"),
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_has_its_place_and_cause(text):
    message, path = MISTAKES[text]
    with pytest.raises(RuleError, match=re.escape(message)) as caught:
        checked(text)
    assert " ".join(map(str, caught.value.__cause__.path)) == path


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("x", "test x.passed or x.failed"),
        ("not x", "test x.passed or x.failed"),
        ("cantrip or x", "test x.passed or x.failed"),
        ("1 if x else 0", "test x.passed or x.failed"),
        ("school == evocation", "text goes in quotes"),
        ("int > 12", '(did you mean "int_mod" or "int_score"?)'),
        ('has("poison")', '(did you mean "poisoned"?)'),
        ('levels("sorceror")', '(did you mean "sorcerer"?)'),
        ('caster_class in ("bard", "wizzard")', '(did you mean "wizard"?)'),
        ('damage_type == "lighting"', '(did you mean "lightning"?)'),
        ('casting_time == "bonus action"', 'it is never "bonus action"'),
        ("spell level > 2", 'nothing joins "spell" and "level"'),
        ("2rank > 3", 'nothing joins "2" and "rank"'),
        ("if rank > 2", 'a test needs no "if"'),
        ("hp < 50%", "for a share, multiply"),
        ("max(1, (rank)", "brackets do not pair up"),
        ("2d20kh", "highest(x, 2)"),
        ("4d6!", "dice that explode"),
        ("@mod", "names have no @"),
    ],
)
def test_a_common_slip_in_a_formula_is_named(test, cause):
    with pytest.raises(RuleError, match=re.escape(cause)):
        checked(f"cast = [{{ do = 'check', name = 'x', dc = 10 }}, {{ do = 'fail', if = '{test}' }}]")


def doubling(times):
    return "[value]\nv0 = 'rank'\n" + "".join(f"v{n + 1} = 'v{n} + v{n} + v{n}'\n" for n in range(times))


def many_actions(count):
    return "".join(f"action.a{n}.steps = [" + '{ do = "stop", if = "1 + 1" },' * 200 + "]\n" for n in range(count))


def fanning(depth):
    draws = lambda n: ", ".join([f'{{ do = "draw", table = "t{n + 1}" }}'] * 30)  # noqa: E731
    return "".join(f"table.t{n}.{row(draws(n))}\n" for n in range(depth)) + f"table.t{depth}.{row('')}"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (many_actions(20), "30,000 parts in all"),
        (doubling(9), "more than 2,000 parts"),
        (fanning(3), "too long for one ruling"),
        (fanning(1).replace("t0.", "t9.") + "\n" + "".join(f"counter.c{n} = {{}}\n" for n in range(31)), "may have 30"),
        ("cast = [" + '{ do = "stop" },' * 201 + "]", "may have 200 entries"),
        ("cast = [" + f'{{ do = "note", text = "{"x" * 2000}" }},' * 100 + "]", "too long for one ruling"),
        ("cast = [" + '{ do = "when", that = 1, then = [' * 5 + "]}" * 5 + "]", "4 deep"),
        ('value.a = "' + "over_slots(" * 4 + "rank" + ")" * 4 + '"', "more than 2,000 parts"),
    ],
    ids=lambda value: value[:20],
)
def test_work_past_the_limits_is_refused(text, limit):
    with pytest.raises(RuleError, match=limit):
        checked(text)


def test_a_tables_systems_are_limited_together():
    large = [tomllib.loads(many_actions(7)) | {"name": name} for name in ("One", "Two", "Three")]
    with pytest.raises(RuleError, match="Three: the table's other systems are already too large"):
        house_rules.check({"definitions": large})


def test_a_file_as_a_gm_types_it_is_stored_as_a_clean_one():
    clean = """
        counter.mana = { kind = "pool", max = "10", reset = "long-rest" }
        cast = [{ do = "temp-hp", amount = "2" }, { do = "pay", from = "mana", if_short = "take", always = true }]
    """
    typed = """
        Counter.Mana = { Kind = "Pool", MAX = 10, reset = "Long rest" }
        CAST = [{ Do = "Temp HP", amount = 2 }, { do = "PAY", from = " Mana", "if short" = "Take", always = "yes" }]
    """
    assert checked(typed).document == checked(clean).document


def test_a_rows_steps_in_the_house_rules_are_checked_against_the_system():
    rows = [{"low": 1, "high": 1, "text": "Row.", "steps": [{"do": "add", "counter": "pionts"}]}]
    with pytest.raises(RuleError, match=re.escape("table surge_table: row 1: step 1 (add): counter: there is no")):
        house_rules.check({"londolon": {"surge_table": {"rows": rows}}})


def test_the_system_in_play_cannot_lose_its_definition():
    current = house_rules.check(document("")).document
    with pytest.raises(RuleError, match='"own" is not a magic system'):
        house_rules.check(current | {"definitions": []}, current)


REFERENCE = (Path(__file__).parents[2] / "docs/system-files.md").read_text("utf-8")


def test_the_reference_has_every_word():
    parts = (written.Definition, written.Setting, written.Counter, written.Option, written.Action, written.Tick)
    keys = {field.encode_name for kind in (*get_args(Step), *parts) for field in msgspec.structs.fields(kind)}
    names = {name for name in facts.FACTS if not re.match("(dex|con|int|wis)_", name)}
    words = {*keys, *names, *FUNCTIONS, *(kind.__struct_config__.tag for kind in get_args(Step))}
    quoted = " ".join(re.findall("`([^`]+)`", REFERENCE.replace("```", "")))
    assert {word for word in words if not re.search(rf"\b{word}\b", quoted)} == set()


@pytest.mark.parametrize("block", [0, -1])
def test_the_references_whole_files_are_sound(block):
    definition = tomllib.loads(re.findall("```toml\n(.*?)```", REFERENCE, re.DOTALL)[block])
    assert house_rules.check({"definitions": [definition]}).systems.definitions
