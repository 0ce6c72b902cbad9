"""Compiles lists of steps, and works out which of them are secret and which bear on the odds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from leywarden_rules.definitions.expressions import Expression, wording
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import OTHER_DICE, Term, constant
from leywarden_rules.definitions.vocabulary import BODY, OUTCOME, Vocabulary
from leywarden_rules.mechanics import steps as written
from leywarden_rules.mechanics.steps import Step, Steps
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.text import Words

MOST_EFFORT = 15_000  # of the longest way through one list of steps, which is then a few milliseconds
DEEPEST = 4  # of steps within steps
_STEP_PARTS, _STEP_EFFORT, _LETTERS_PER_EFFORT = 10, 25, 10

# How far chance has reached a value or a step. What is LATE depends on an answer or on whether the spell worked, which
# everyone learns. What is SECRET depends on dice, so a blind cast hides it. Only what is SURE may refuse a cast.
SURE, LATE, SECRET = 0, 1, 2

_LISTS = {"exchange": "spend_slot, restore_slot", "row": "a table's row"}  # where a GM knows an event by another name

Run = Callable[[Scope], object]  # a true result stops the list


class Compiled:
    __slots__ = ("effort", "inner", "is_essential", "matters", "only_if", "reads", "run", "writes")
    run: Run

    def __init__(self) -> None:
        self.only_if: Callable[[Scope], Any] | None = None
        self.reads: set[str] = set()
        self.writes: set[str] = set()
        self.inner: list[Compiled] = []
        self.effort = _STEP_EFFORT
        self.is_essential = False  # it bears on the form or the odds, whatever reads it
        self.matters = True  # a forecast must run it


def run(steps: Iterable[Compiled], s: Scope) -> bool:
    """Gives whether a step stopped it."""
    forecasting = s.r.context.forecast
    for step in steps:
        if (step.matters or not forecasting) and (step.only_if is None or step.only_if(s)) and step.run(s):
            return True
    return False


class Flow:
    """What is known at one point of a list of steps."""

    def __init__(self, event: str, chance: int = SURE) -> None:
        self.event = event  # cast, action, rest, tick, healed, damaged, exchange or row
        self.chance = chance  # of being here at all
        self.touched: dict[str, int] = {}  # the names that steps may have given a value, with the chance in it
        self.after_stop = SURE
        self.depth = 0

    def branch(self, chance: int) -> "Flow":
        inner = Flow(self.event, chance)
        inner.touched, inner.depth = dict(self.touched), self.depth + 1
        return inner

    def touch(self, name: str, chance: int) -> None:
        self.touched[name] = max(chance, self.touched.get(name, SURE))

    def join(self, *branches: "Flow") -> None:
        for branch in branches:
            self.lasting(branch.after_stop)
            for name, chance in branch.touched.items():
                self.touch(name, chance)

    def lasting(self, chance: int) -> None:
        """All later steps are at least this chancy, as after a question or a stop."""
        self.chance, self.after_stop = max(self.chance, chance), max(self.after_stop, chance)


class Work:
    """One step while it is compiled. Its formulas go through here, which notes what they depend on."""

    def __init__(self, program: "Program", flow: Flow, step: Step) -> None:
        self.program = program
        self.names = program.names
        self.flow = flow
        self.compiled = Compiled()
        self.chance = flow.chance
        if step.only_if:
            self.compiled.only_if = self.test("if", step.only_if)
        self.chance_of_running = self.chance
        self.rule = self.text("rule", step.rule, aside=True)

    def use(self, term: Term, *, aside: bool = False) -> Callable[[Scope], Any]:
        """What is `aside` only fills the card, so it is not worked out in a forecast."""
        self.compiled.effort += term.effort
        for name in sorted(term.reads):
            whole = name.partition(".")[0]
            is_given_by_step = self.names.kinds.get(whole) in ("roll", "check", "kept number", "question")
            if is_given_by_step and name not in self.flow.touched and self.flow.event != "row":
                raise Mistake(f'it uses "{whole}", which no earlier step of this list gives')
            if not aside:
                self.chance = max(self.chance, SECRET if name in OTHER_DICE else self.flow.touched.get(name, SURE))
                self.compiled.reads.add(name)
        return (lambda s: term.run(s) if s.r.context.fills_card else "") if aside and term.reads else term.run

    def expression(self, source: str, *, dice: bool = False) -> Expression:
        return Expression(source, self.names, dice=dice)

    def number(self, key: str, source: str, otherwise: int | None = None) -> Callable[[Scope], int]:
        with within(key):
            return self.use(self.expression(source).number() if source or otherwise is None else constant(otherwise))

    def test(self, key: str, source: str) -> Callable[[Scope], int]:
        with within(key):
            return self.use(self.expression(source).test())

    def amount(self, key: str, source: str, purpose: str, *, as_roll: bool = False) -> Callable[[Scope], Any]:
        """A formula that may roll dice. They wait in the scope for their row, unless it is wanted `as_roll`."""
        with within(key):
            expression = self.expression(source, dice=True)
            work_out = self.use(expression.roll() if as_roll else expression.number())
        adds_dice = expression.adds_dice()

        def amount(s: Scope) -> Any:
            s.purpose, s.thrown, s.adds_dice = purpose, (), adds_dice
            return work_out(s)

        return amount

    def text(self, key: str, text: str, *, aside: bool = False) -> Callable[[Scope], str]:
        with within(key):
            return self.use(wording(text, self.names), aside=aside)

    def writes(self, name: str, chance: int | None = None) -> None:
        self.compiled.writes.add(name)
        self.flow.touch(name, self.chance if chance is None else chance)

    def shows(self, *names: str) -> None:
        """It changes what everyone can see, such as the sheet or the outcome, and so it bears on the odds."""
        self.compiled.is_essential = True
        for name in names:
            self.writes(name, min(self.chance, LATE))

    @property
    def is_secret(self) -> bool:
        return self.chance == SECRET

    def may_ask(self) -> Callable[[Scope], bool]:
        """A question, or the wait for its answer, would give a hidden roll away. A clock's ruling waits for nobody."""
        is_secret = self.is_secret
        return lambda s: not s.r.bystander and (s.r.public or not is_secret)

    def only_in(self, *events: str, instead: str = "") -> None:
        if self.flow.event not in events:
            places = ", ".join(_LISTS.get(event, event) for event in events)
            remedy = f"; here, {instead}" if instead else ""
            raise Mistake(f"this kind of step has no meaning in this list, only in: {places}{remedy}")

    def gate(self) -> None:
        self.only_in("cast", "action", "exchange")
        self.shows()
        if self.chance:
            raise Mistake("it comes too late, since dice or an answer bear on it; move it up, or use a fail step")


Compilers = Mapping[type, Callable[[Any, Work], Run]]


class Program:
    def __init__(
        self,
        names: Vocabulary,
        compilers: Compilers,
        tables: Mapping[str, list[RandomTable]],
        titles: Mapping[str, Words],
        actions: list[str],
        *,
        has_base: bool,
    ) -> None:
        """`tables` has, by setting, its default and every table that a house rule puts in its place."""
        self.names = names
        self.tables = tables
        self.titles = titles
        self.actions = actions
        self.has_base = has_base  # it adds to a Python system, which names the price
        self.rows: dict[Steps, list[Compiled]] = {}
        self.effort = 0
        self._compilers = compilers
        self._all: list[Compiled] = []
        self._drawn: dict[str, tuple[int, set[str]]] = {}
        self._drawing: list[str] = []
        self.last_checks: list[Callable[[], None]] = []

    def steps(self, steps: Steps, flow: Flow) -> list[Compiled]:
        if flow.depth > DEEPEST:
            raise Mistake(f"steps may lie {DEEPEST} deep within others")
        compiled = []
        for index, step in enumerate(steps):
            with within(f"step {index + 1} ({type(step).__struct_config__.tag})", index):
                self.names.grow(_STEP_PARTS)
                work = Work(self, flow, step)
                work.compiled.run = self._compilers[type(step)](step, work)
            self._all.append(work.compiled)
            compiled.append(work.compiled)
        return compiled

    def event(self, steps: Steps, flow: Flow) -> Run:
        compiled = self.steps(steps, flow)
        effort = self.bounded(sum(step.effort for step in compiled))

        def run_all(s: Scope) -> None:
            s.r.context.dice.spend(effort // 4)
            with s:
                run(compiled, s)

        return run_all

    def bounded(self, effort: int) -> int:
        if effort > MOST_EFFORT:
            raise Mistake("it is too long for one ruling; use fewer steps, or shorter formulas and texts")
        self.effort = max(self.effort, effort)
        return effort

    def table(self, name: str) -> tuple[int, set[str]]:
        """Compiles its rows. Gives the effort of the longest, and all that they may change."""
        if name not in self.tables:
            raise Mistake(f'there is no table "{name}"{suggestion(name, self.tables)}')
        if name in self._drawing:
            raise Mistake(f'the table "{name}" would draw on itself')
        if len(self._drawing) > DEEPEST:
            raise Mistake(f"tables may draw on each other {DEEPEST} deep")
        if name not in self._drawn:
            self._drawing.append(name)
            changed = {BODY, OUTCOME}
            with within(f"table {name}", "table", name, is_whole=True):
                effort = max(self._rows_of(table, changed) for table in self.tables[name])
                self._drawn[name] = self.bounded(effort), changed
            self._drawing.pop()
        return self._drawn[name]

    def _rows_of(self, table: RandomTable, changed: set[str]) -> int:
        most = 0
        for index, row in enumerate(table.rows):
            effort = 2 * _STEP_EFFORT + len(row.text) // _LETTERS_PER_EFFORT
            if row.table:
                with within(f"row {index + 1}", "rows", index, "table"):
                    effort += self._rows_of(row.table, changed)
            elif row.steps:
                if row.steps not in self.rows:
                    with within(f"row {index + 1}", "rows", index, "steps"):
                        self.rows[row.steps] = self.steps(row.steps, Flow("row", SECRET))
                effort += sum(step.effort for step in self.rows[row.steps])
                changed.update(*(step.writes for step in self.rows[row.steps]))
            if row.points:
                changed.update(self.names.counters)
            most = max(most, effort)
        return most

    def finish(self) -> None:
        """A step matters to a forecast if it is essential, or gives a value that a step which matters reads."""
        for check in self.last_checks:
            check()
        writers: dict[str, list[Compiled]] = defaultdict(list)
        outer = {inner: step for step in self._all for inner in step.inner}
        for step in self._all:
            step.matters = False
            for name in () if step.inner else step.writes:
                writers[name].append(step)
        found = [step for step in self._all if step.is_essential]
        while found:
            step = found.pop()
            if not step.matters:
                step.matters = True
                found += [writer for name in step.reads for writer in writers.pop(name, ())]
                found += [outer[step]] if step in outer else []


def compile_when(step: written.When, work: Work) -> Run:
    holds = work.test("that", step.that)
    flows = [work.flow.branch(work.chance) for _ in range(2)]
    with within("then"):
        then = work.program.steps(step.then, flows[0])
    with within("otherwise"):
        otherwise = work.program.steps(step.otherwise, flows[1])
    work.flow.join(*flows)
    work.compiled.inner = then + otherwise
    work.compiled.writes.update(*(inner.writes for inner in work.compiled.inner))
    work.compiled.effort += max(sum(inner.effort for inner in branch) for branch in (then, otherwise))
    return lambda s: run(then if holds(s) else otherwise, s)


def compile_stop(_: written.Stop, work: Work) -> Run:
    work.shows()
    work.flow.lasting(work.chance)
    return lambda _: True
