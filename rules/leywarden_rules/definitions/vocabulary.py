"""All the names of one definition, and what each means in a formula."""

import ast
import keyword
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from typing import Any

from leywarden_rules import formulas
from leywarden_rules.definitions import facts, inputs
from leywarden_rules.definitions.counters import Borrowed, Counter, PoolCounter, reader
from leywarden_rules.definitions.expressions import Compile, Expression, wording
from leywarden_rules.definitions.format import LEVEL, Definition, label_for
from leywarden_rules.definitions.mistakes import Mistake, check_for_typo, suggestion, within
from leywarden_rules.definitions.scope import Made, Scope
from leywarden_rules.definitions.terms import OTHER_DICE, Term, at_rank, constant, over, side_by_side
from leywarden_rules.mechanics import steps
from leywarden_rules.mechanics.slots import PACT, highest_slot, slots_of
from leywarden_rules.simulated import BODY_LABELS
from leywarden_rules.text import slug

BODY, OUTCOME = "(body)", "(outcome)"  # what a term reads if it names a fact that steps can change
BASE_CHECK = "check"  # the deciding check of the Python system that a definition adds to
FUNCTIONS = {
    "over_slots": "over_slots(cost): adds up a formula over every slot that dnd5e would give, with rank as its level",
    "over_levels": "over_levels(cost): adds up a formula over each level from 1 to the highest slot, with that as rank",
    "slots": "slots(3): the slots left of that level",
    "max_slots": "max_slots(3): the slots of that level when rested",
    "levels": 'levels("wizard"): the levels in that class',
    "has": 'has("poisoned"): whether the caster has that condition',
    "total": "total(counter): the sum of a counter that is kept per level or spell",
    "lowest": "lowest(roll, 2): the sum of that many of its lowest dice. lowest(counter): its lowest level in use",
    "highest": "highest(roll, 2), highest(counter): the same from the top",
    "count": "count(roll, 4, 6): how many of its dice show a face from the one to the other",
}
_NAME = re.compile(r"(?!d\d|d$)[a-z][a-z0-9_]{0,39}")
# The engine has options, counters and headings of house rules by these names.
_RESERVED = frozenset((
    *keyword.kwlist, *formulas.FUNCTIONS, *BODY_LABELS, *steps.BODY_SOURCES, *steps.PLACES, *facts.OF_OUTCOME,
    "true", "false", "rank", LEVEL, "free", "repeat", "ritual", "slot_level", "pool", "drain", "switch",
    "damage_die_steps", "save_disadvantage", "caster", "spell", "ruled_sources", "unruled", "payer", "worker",
))  # fmt: skip
MOST_PARTS = 30_000  # of a system: each name, number and sign in its formulas, and ten for each step
_WORTH_REMEMBERING, _MOST_REMEMBERED = 50, 256
_LONGEST_CHAIN = 10  # of values that name each other
_OF_DICE: dict[str, Callable[[tuple[int, ...]], int]] = {
    "highest": lambda faces: max(faces, default=0),
    "lowest": lambda faces: min(faces, default=0),
    "matching": lambda faces: max([len(list(same)) for _, same in groupby(faces)], default=0),
}
_OF_CHECK: dict[str, Callable[[Made], int]] = {
    "": lambda made: made.result[1] + made.bonus,
    ".natural": lambda made: made.result[0],
    ".margin": lambda made: made.result[1] + made.bonus - made.dc,
    ".critical": lambda made: made.result[0] >= 20,
    ".fumble": lambda made: made.result[0] == 1,
}
_OF_VERDICT: dict[str, Callable[[Made], int]] = {
    "passed": lambda made: made.passed,
    "failed": lambda made: not made.passed,
    "dc": lambda made: made.dc,
    "rolled": lambda _: True,
}


def verdict(name: str) -> str:
    """What a term reads if it needs to know only whether this check passed."""
    return f"{name}.passed"


class Vocabulary:
    def __init__(self, definition: Definition, every_step: Iterable[steps.Step]) -> None:
        self.kinds: dict[str, str] = {}  # by name: setting, counter, roll and so on
        self.counters: dict[str, Counter] = {}
        self.faces_read: set[str] = set()  # the rolls whose separate faces matter
        self.words: dict[str, Callable[[], Term]] = {name: partial(_fact_term, name) for name in facts.FACTS}
        self.size = 0
        self.effort_once = 0  # of the formulas whose results are remembered
        self._plain_settings = [name for name, spec in definition.setting.items() if not spec.switch]
        self._terms: dict[str, Term] = {}
        self._open: list[str] = []
        self._declare_parts(definition)
        for step in every_step:
            self._declare_step(step)

    def grow(self, parts: int) -> None:
        self.size += parts
        if self.size > MOST_PARTS:
            raise Mistake(f"the system is too large: its steps and formulas may have {MOST_PARTS:,} parts in all")

    def is_used(self, name: str) -> bool:
        return name in self._terms

    def can_name(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and name not in _RESERVED

    def check_spelling(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise Mistake(f'"{name}" cannot be a name; use small letters, digits and _, and start with a word')

    def _claim(self, name: str, kind: str) -> None:
        self.check_spelling(name)
        if name in _RESERVED:
            raise Mistake(f'"{name}" already means something; pick another name')
        if self.kinds.setdefault(name, kind) != kind:
            raise Mistake(f'there is already the {self.kinds[name]} "{name}"; pick another name')

    def _declare_parts(self, definition: Definition) -> None:
        makers: dict[str, tuple[Mapping[str, Any], Callable[[str, Any], Term]]] = {
            "setting": (definition.setting, inputs.setting_term),
            "option": ({k: v for k, v in definition.option.items() if k != LEVEL}, self._option),
            "value": (definition.value, self._value),
            "counter": (definition.counter, self._counter),
        }
        for kind, (parts, make) in makers.items():
            for name, spec in parts.items():
                with within(f"{kind} {name}", kind, name):
                    self._claim(name, kind)
                self.words[name] = partial(make, name, spec)
        for name, spec in definition.counter.items():
            is_pool = spec.kind == "pool" and spec.per in ("caster", "level")
            self.adopt((PoolCounter if is_pool else Counter)(name, spec))
        for name in definition.table:
            with within(f"table {name}", "table", name):
                self._claim(name, "table")

    def compile_parts(self) -> None:
        """Finds the mistakes of those that nothing uses too."""
        for name, kind in self.kinds.items():
            if kind in ("setting", "option", "value", "counter"):
                self.term(name)

    def adopt(self, counter: Counter) -> None:
        name = counter.key
        self.counters[name] = counter
        if isinstance(counter, Borrowed):
            self._claim(name, "gauge")
            self.words[name] = lambda: Term(reader(counter.value, counter), frozenset([name]), effort=100)
        self.words[f"{name}.max"] = lambda: self.term(name)._replace(run=reader(counter.most, counter))
        self.words[f"{name}.band"] = lambda: (value := self.term(name))._replace(
            run=lambda s: counter.band(value.run(s)), words=tuple(counter.spec.bands)
        )

    def _declare_step(self, step: steps.Step) -> None:
        """A name that cannot be had is left for the step's own compiling to report, which knows its place."""
        if not isinstance(step, steps.Let | steps.Roll | steps.Check | steps.Ask | steps.Effect):
            return
        name, reads = step.name, frozenset([step.name])
        if name in self.kinds or not self.can_name(name):
            return
        if isinstance(step, steps.Check):
            self.declare_check(name)
            return
        self.kinds[name] = _kind_of(step)
        if isinstance(step, steps.Roll):
            self._declare_roll(name)
        elif isinstance(step, steps.Effect):
            self.words[name] = lambda: Term(lambda s: bool(s.r.entries(name)), reads, effort=5)
        else:
            choices = step.choices if isinstance(step, steps.Ask) else ()
            self.words[name] = lambda: Term(
                lambda s: s.named.get(name, "" if choices else 0), reads, words=choices or None
            )

    def check_name(self, step: steps.Let | steps.Roll | steps.Check | steps.Ask | steps.Effect) -> None:
        with within("name"):
            self._claim(step.name, _kind_of(step))
            if isinstance(step, steps.Ask) and (self.term(step.name).words or ()) != step.choices:
                raise Mistake(f'another question is called "{step.name}", and has other choices')

    def _declare_roll(self, name: str) -> None:
        def total(made: Made) -> int:
            result = made.result
            return result if type(result) is int else max(0, sum(result) + made.bonus)

        self.words[name] = partial(_of_roll, name, total)
        self.words[f"{name}.rolled"] = partial(_of_verdict, name, _OF_VERDICT["rolled"])
        for part, read in _OF_DICE.items():
            self.words[f"{name}.{part}"] = partial(self._of_faces, name, read)

    def declare_check(self, name: str) -> None:
        self._claim(name, "check")
        self.words |= {name + part: partial(_of_roll, name, read) for part, read in _OF_CHECK.items()}
        self.words |= {f"{name}.{part}": partial(_of_verdict, name, read) for part, read in _OF_VERDICT.items()}

    def _of_faces(self, name: str, read: Callable[[tuple[int, ...]], Any]) -> Term:
        self.faces_read.add(name)
        return _of_roll(name, lambda made: read(made.result))._replace(effort=10)

    def _option(self, name: str, spec: Any) -> Term:
        return self.steady(inputs.option_term(name, spec, self), "option")

    def _value(self, name: str, source: str) -> Term:
        return Expression(source, self).value()

    def _counter(self, name: str, spec: Any) -> Term:
        counter = self.counters[name]
        if spec.kind == "pool" and not spec.max:
            raise Mistake("a pool needs a max", ("max",))
        if spec.kind == "pool" and (spec.start or spec.min):
            raise Mistake("a pool starts full and ends at 0; for another start or minimum, make it a track")
        counter.maximum = inputs.optional(
            "max", spec.max, self, constant(1 if spec.kind == "lock" else formulas.LARGEST)
        )
        counter.maximum = self._remembered(counter.maximum)
        start = counter.maximum if spec.kind == "pool" else constant(max(0, spec.min))
        counter.start = inputs.optional("start", spec.start, self, start)
        term = over(reader(counter.value, counter), (counter.maximum, counter.start), 10)
        self._terms[name] = term = self.steady(term)._replace(reads=term.reads | {name})
        # These may name the counter itself.
        counter.shown = self.steady(inputs.optional("shown", spec.shown, self, constant(1)))
        with within("label"):
            counter.label = self.steady(wording(spec.label or label_for(name), self))
        return term

    def _remembered(self, term: Term) -> Term:
        """A pool's size is needed several times in each ruling, and changes only with the build of its caster."""
        of_build = {"(pact)", "(edition)", *(f"({name})" for name in facts.STEADY), *self._plain_settings}
        if term.effort < _WORTH_REMEMBERING or not term.reads <= of_build:
            return term
        known: dict[object, tuple[Any, object]] = {}

        def run(s: Scope) -> Any:
            key = (facts.build_of(s), id(s.r.rules))
            if (found := known.get(key)) is None:
                if len(known) > _MOST_REMEMBERED:
                    known.clear()
                found = known[key] = term.run(s), s.r.rules  # kept, so that no others get their id
            return found[0]

        self.effort_once += term.effort
        return term._replace(run=run, effort=_WORTH_REMEMBERING)

    def steady(self, term: Term, *also: str) -> Term:
        """Checks that it can be worked out before any step has run."""
        for name in sorted(term.reads):
            kind = self.kinds.get(name.partition(".")[0], "")
            if kind in ("roll", "check", "kept number", "question", "option") and kind not in also:
                raise Mistake(f'it cannot use the {kind} "{name.partition(".")[0]}", which only later steps know')
        return term

    def is_steady(self, source: str, unknown: Iterable[str], *also: str) -> bool:
        """Whether a formula can be worked out before any step has run, and without these facts."""
        try:
            term = self.steady(Expression(source, self).number(), *also)
        except Mistake:
            return False
        return term.reads.isdisjoint(f"({name})" for name in unknown)

    def term(self, name: str) -> Term:
        if name in self._terms:
            return self._terms[name]
        if name not in self.words:
            whole = name.partition(".")[0]
            known = [word for word in self.words if word.partition(".")[0] == whole] or self.words
            hint = suggestion(name, known)
            raise Mistake(f'there is nothing called "{name}"{"" if len(hint) > 300 else hint}')
        if name in self._open:
            raise Mistake(f'"{name}" depends on itself, through {", ".join(self._open[self._open.index(name) :])}')
        if len(self._open) > _LONGEST_CHAIN:
            raise Mistake(f"names may stand for other names {_LONGEST_CHAIN} deep")
        self._open.append(name)
        kind = self.kinds.get(name, "")
        with within(f"{kind} {name}", kind, name, is_whole=True) if kind else nullcontext():
            self._terms[name] = self.words[name]()
        self._open.pop()
        return self._terms[name]

    def counter(self, name: str, *also: str) -> Counter:
        if name not in self.counters:
            raise Mistake(f'there is no counter "{name}"{suggestion(name, [*self.counters, *also])}')
        return self.counters[name]

    def indexed(self, name: str, index: Term) -> Term:
        counter = self.counter(name)
        if counter.spec.per != "level":
            raise Mistake(f'"{name}" is not kept per level, so it takes no level in brackets')
        value, index = side_by_side([self.term(name), index])
        return over(lambda s: counter.value(s, index.run(s)), (value, index))

    def called(self, name: str, arguments: list[ast.expr], compiled: Compile) -> Term:
        subject = arguments[0].id if arguments and isinstance(arguments[0], ast.Name) else ""
        kind = self.kinds.get(subject)
        if kind == "counter" and name in ("total", "lowest", "highest") and len(arguments) == 1:
            return _across(name, self.counters[subject], self.term(subject))
        parts = [compiled(argument) for argument in arguments[kind == "roll" and name in _ON_FACES :]]
        texts = [part.words is not None for part in parts]
        if kind == "roll" and name in _ON_FACES and not any(texts) and len(parts) in _ON_FACES[name][0]:
            faces, *numbers = side_by_side([self._of_faces(subject, tuple), *parts])
            pick = _ON_FACES[name][1]
            return over(lambda s: pick(faces.run(s) or (), *[number.run(s) for number in numbers]), (faces, *numbers))
        if name in _ON_SHEET and texts == [name in ("levels", "has")]:
            (part,), read = parts, _ON_SHEET[name]
            for word in part.words or () if not part.reads else ():
                check_for_typo(slug(word), facts.CLASSES if name == "levels" else facts.CONDITIONS)
            effort = 10 * part.effort if name in ("over_slots", "over_levels") else 10
            return over(
                lambda s: read(s, part.run),
                (part, Term(part.run, frozenset([BODY] * (name in ("slots", "has"))))),
                effort,
            )
        if name in FUNCTIONS:
            raise Mistake(f"{name} is used as in {FUNCTIONS[name]}")
        raise Mistake(f'there is no function "{name}"{suggestion(name, [*formulas.FUNCTIONS, *FUNCTIONS])}')


def _kind_of(step: steps.Step) -> str:
    kinds = {steps.Let: "kept number", steps.Roll: "roll", steps.Check: "check", steps.Ask: "question"}
    return kinds.get(type(step), "effect")


def _fact_term(name: str) -> Term:
    fact = facts.FACTS[name]
    reads = BODY if name in facts.OF_BODY else OUTCOME if name in facts.OF_OUTCOME else f"({name})"
    rolls = OTHER_DICE if name in facts.OF_HIT_POINTS else frozenset()
    return Term(fact.read, frozenset([reads]), rolls, 3, fact.words, fact.usual)


def _of_roll(name: str, read: Callable[[Made], int]) -> Term:
    own = frozenset([name])
    return Term(lambda s: read(made) if (made := s.rolls.get(name)) else 0, own, own, 2)


def _of_verdict(name: str, read: Callable[[Made], int]) -> Term:
    return Term(lambda s: read(made) if (made := s.rolls.get(name)) else 0, frozenset([verdict(name)]))


def _across(function: str, counter: Counter, value: Term) -> Term:
    if counter.spec.per != "level" and (function != "total" or counter.spec.per != "spell"):
        raise Mistake(f"{function} is used as in {FUNCTIONS[function]}")

    def run(s: Scope) -> Any:
        if function == "total":
            return sum([counter.value(s, at) for at in counter.places(s)])
        return (counter.moved(s) or [0])[0 if function == "lowest" else -1]

    return value._replace(run=run, effort=20 * value.effort)


def _over_slots(s: Scope, run: Callable[[Scope], int]) -> int:
    total, outer = 0, s.named.get("(pact)", False)
    for slot in slots_of(s.r.sheet):
        s.named["(pact)"] = slot.key == PACT
        total += slot.max * at_rank(s, slot.level, run)
    s.named["(pact)"] = outer
    return total


def _over_levels(s: Scope, run: Callable[[Scope], int]) -> int:
    return sum([at_rank(s, level, run) for level in range(1, highest_slot(s.r.sheet) + 1)])


def _of_level(part: str, s: Scope, level: Callable[[Scope], int]) -> int:
    wanted = level(s)
    return sum([getattr(slot, part) for slot in s.r.body.slots or slots_of(s.r.sheet) if slot.level == wanted])


_ON_SHEET: dict[str, Callable[[Scope, Callable[[Scope], Any]], int]] = {
    "over_slots": _over_slots,
    "over_levels": _over_levels,
    "slots": partial(_of_level, "value"),
    "max_slots": partial(_of_level, "max"),
    "levels": lambda s, name: facts.class_levels(s.r.sheet, slug(name(s))),
    "has": lambda s, name: slug(name(s)) in s.r.sheet.conditions,
}
# How many numbers each takes after the roll, and what it makes of the faces.
_ON_FACES: dict[str, tuple[Sequence[int], Callable[..., int]]] = {
    "lowest": ((0, 1), lambda faces, count=1: sum(faces[: max(0, count)])),
    "highest": ((0, 1), lambda faces, count=1: sum(faces[::-1][: max(0, count)])),
    "count": ((1, 2), lambda faces, low, high=None: sum([low <= face <= (high or low) for face in faces])),
}
