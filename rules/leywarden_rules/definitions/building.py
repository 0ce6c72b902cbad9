"""Makes a `System` of a definition: one of its own, or a Python system with the definition added."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from leywarden_rules.commands import Cast, Clock, Damage, Heal, Rest, Sync
from leywarden_rules.definitions import casting, counting, effects, facts, inputs, paying, rolling, verdicts
from leywarden_rules.definitions.counters import Borrowed
from leywarden_rules.definitions.expressions import Expression
from leywarden_rules.definitions.format import LEVEL, Definition, label_for
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.definitions.program import (
    LATE,
    SECRET,
    Compilers,
    Flow,
    Program,
    Run,
    compile_stop,
    compile_when,
    run,
)
from leywarden_rules.definitions.readings import Readings
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import constant
from leywarden_rules.definitions.timers import Timer
from leywarden_rules.definitions.vocabulary import BASE_CHECK, BODY, OUTCOME, Vocabulary, verdict
from leywarden_rules.dice import DiceCup
from leywarden_rules.draft import Draft
from leywarden_rules.formulas import FormulaError
from leywarden_rules.mechanics import steps
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.ruling.context import RulingContext
from leywarden_rules.settings import Settings
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.system import Action, System
from leywarden_rules.text import Text, Words, say
from leywarden_rules.views import Gauge, Intercept

COMPILERS: Compilers = {
    steps.Require: verdicts.compile_require,
    steps.Hold: verdicts.compile_hold,
    steps.Overreach: verdicts.compile_overreach,
    steps.Hint: verdicts.compile_hint,
    steps.Pay: paying.compile_pay,
    **dict.fromkeys((steps.Add, steps.Set, steps.Raise, steps.Lower, steps.Reset), counting.compile_change),
    steps.Let: counting.compile_let,
    steps.Roll: rolling.compile_roll,
    steps.Check: rolling.compile_check,
    steps.Draw: rolling.compile_draw,
    steps.Ask: rolling.compile_ask,
    steps.Damage: effects.compile_damage,
    **dict.fromkeys((steps.Heal, steps.TempHp), effects.compile_mending),
    **dict.fromkeys((steps.MaxHp, steps.Exhaust, steps.HitDice), effects.compile_number),
    steps.Slot: effects.compile_slot,
    steps.Drain: effects.compile_drain,
    steps.Effect: effects.compile_effect,
    steps.End: effects.compile_end,
    steps.EndConcentration: effects.compile_end_concentration,
    steps.Die: effects.compile_die,
    steps.Incoming: effects.compile_incoming,
    **dict.fromkeys((steps.Fail, steps.Succeed), verdicts.compile_conclusion),
    steps.Spell: verdicts.compile_spell,
    steps.Note: verdicts.compile_note,
    steps.Outcome: verdicts.compile_outcome,
    steps.When: compile_when,
    steps.Stop: compile_stop,
}
_ONLY_FOR_OWN = ("slots", "pact_slots", "spend_slot", "restore_slot")


def build(
    definition: Definition, base: System[Any] | None = None, replaced: Mapping[str, Sequence[RandomTable]] = {}
) -> System[Any]:
    """`replaced` has, by setting, the tables that house rules put in place of the defaults. Raises a Mistake."""
    return Builder(definition, base, replaced).system()


class Builder:
    def __init__(
        self, definition: Definition, base: System[Any] | None, replaced: Mapping[str, Sequence[RandomTable]] = {}
    ) -> None:
        self._definition = definition
        self._is_addition = base is not None
        # A system of its own is an addition to one that does nothing.
        self._base = base or System(definition.id, definition.name, definition.summary, Settings, lambda *_: None)
        self._check_against_base()
        tables, titles = self._tables(replaced)
        rows = (row.steps for each in tables.values() for table in each for row in table.results if row.steps)
        every_step = (step for each in (*definition.lists(), *dict.fromkeys(rows)) for step in steps.every_step(each))
        self.names = Vocabulary(definition, every_step)
        if base:
            self._borrow(base)
        actions = [*definition.action, *(action.id for action in self._base.actions)]
        self._program = Program(self.names, COMPILERS, tables, titles, actions, has_base=self._is_addition)

    def _check_against_base(self) -> None:
        definition, base = self._definition, self._base
        for kind, names in (("setting", definition.setting), ("table", definition.table)):
            for name in names.keys() & base.settings.__struct_fields__:
                raise Mistake(
                    f'{kind} {name}: the house rules already have a "{name}"; pick another name', (kind, name)
                )
        switches = [name for name, spec in definition.setting.items() if spec.switch]
        for name in definition.action.keys() & {"revive", *switches, *(action.id for action in base.actions)}:
            raise Mistake(f'action {name}: there already is a "{name}"; pick another name', ("action", name))
        for name, option in definition.option.items():
            if option.action and option.action not in definition.action:
                cause = f'there is no action "{option.action}"{suggestion(option.action, definition.action)}'
                raise Mistake(f"option {name}: {cause}", ("option", name, "action"), cause)
        if self._is_addition:
            own = [(key,) for key in _ONLY_FOR_OWN if getattr(definition, key) != getattr(Definition(), key)]
            for path in (*own, *([("option", LEVEL)] * (LEVEL in definition.option))):
                raise Mistake(f"{' '.join(path)}: {base.name} decides this itself", path)

    def _tables(self, replaced: Mapping[str, Sequence[RandomTable]]) -> tuple[dict[str, Any], dict[str, Words]]:
        own = self._definition.table
        tables: dict[str, RandomTable] = dict(own)
        titles: dict[str, Words] = {name: table.label or label_for(name) for name, table in own.items()}
        for field in msgspec.structs.fields(self._base.settings):
            if isinstance(field.default, RandomTable):
                tables[field.name], titles[field.name] = field.default, Text(field.type.__metadata__[0].title)
        return {name: [table, *replaced.get(name, ())] for name, table in tables.items()}, titles

    def _borrow(self, base: System[Any]) -> None:
        for gauge in _gauges_of(base):
            with within(f"counter {gauge.key}", "counter", gauge.key):
                if gauge.key in self.names.kinds or self.names.can_name(gauge.key):
                    self.names.adopt(Borrowed(gauge, base))
        self.names.declare_check(BASE_CHECK)

    @property
    def tables(self) -> list[str]:
        return list(self._program.tables)

    def system(self) -> System[Any]:
        self.names.compile_parts()
        definition, base, program = self._definition, self._base, self._program
        readings = Readings(definition, self.names, base)
        timers = list(self._timers())
        keeps_pact = self._test("pact_slots", definition.pact_slots, 0)
        hooks: dict[str, Any] = {
            **(self._added_cast() if self._is_addition else self._own_cast(keeps_pact)),
            **self._harm(),
            **readings.hooks(),
            "actions": (*base.actions, *self._actions(), *(switch.action() for switch in readings.switches)),
            "rest": self._rest(timers),
            "run_steps": self._run_row,
            "dismissible": lambda r, entry: effects.DISMISSIBLE in entry.data or base.dismissible(r, entry),
        }
        if timers:
            hooks |= self._time(timers)
        for name in program.tables:
            program.table(name)
        program.finish()
        return replace(
            base,
            settings=inputs.settings_type(definition, base.settings, readings.reads),
            class_defaults=inputs.class_defaults(definition, base.class_defaults),
            size=self.names.size,
            effort=program.effort + readings.effort,
            **hooks,
        )

    def _test(self, key: str, source: str, otherwise: int = 1) -> Callable[[Draft[Any]], object]:
        test = self._scoped_test(key, source, otherwise)
        return lambda r: test(Scope(r))

    def _scoped_test(self, key: str, source: str, otherwise: int = 1) -> Callable[[Scope], object]:
        with within(key):
            return self.names.steady(Expression(source, self.names).test() if source else constant(otherwise)).run

    def _event(self, key: str, flow: Flow) -> Run:
        with within(key):
            return self._program.event(getattr(self._definition, key), flow)

    def _own_cast(self, keeps_pact: Callable[[Draft[Any]], object]) -> dict[str, Any]:
        definition, program, flow = self._definition, self._program, Flow("cast")
        level = casting.level_reader(definition, self.names, keeps_pact).run
        options = casting.dialog(definition, self.names, "")
        lists = [self._event("before_cast", flow)] if definition.before_cast else []
        if definition.slots == "spent":
            lists.append(program.event((steps.Pay("slot"),), flow))
        lists.append(self._event("cast", flow))

        def run_lists(s: Scope) -> None:
            s.dialog = ""
            options(s)
            for each in lists:
                each(s)

        def cast(r: Draft[Any], _: Cast) -> None:
            s = Scope(r, r.spell.level)
            s.dialog = ""
            level(s)
            run_lists(s)

        pays = any(isinstance(step, steps.Pay) for step in steps.every_step(definition.before_cast + definition.cast))
        return {
            "cast": cast,
            "exchange": casting.exchange(definition, program, run_lists, keeps_pact),
            "heeds_sources": True,
            "uses_slots": definition.slots != "replaced",
            "keeps_pact_slots": keeps_pact if definition.pact_slots else self._base.keeps_pact_slots,
            "is_priced": pays or self.names.is_used("pays"),
            "has_points": any(counter.kind == "pool" for counter in definition.counter.values()),
            "group": definition.group,
        }

    def _added_cast(self) -> dict[str, Any]:
        if not (self._definition.before_cast or self._definition.cast or self._definition.option):
            return {}
        base, flow = self._base, Flow("cast")
        options, before = casting.dialog(self._definition, self.names, ""), self._event("before_cast", flow)
        flow.lasting(LATE)
        flow.touched |= {BASE_CHECK: SECRET, verdict(BASE_CHECK): LATE, OUTCOME: LATE, BODY: LATE}
        flow.touch(paying.PAID, SECRET)  # a price may depend on the check
        after = self._event("cast", flow)

        def cast(r: Draft[Any], command: Cast) -> None:
            asked = r.fixed_level or r.options.given(LEVEL)
            s = Scope(r, max(r.spell.level, min(asked, 9)) if type(asked) is int else r.spell.level)
            s.dialog = ""
            options(s)
            before(s)
            had_failed = r.context.outcome == "failure"
            with s:
                base.cast(r, command)
            if had_failed:
                r.conclude(False)
            s.rank = _join_base(s)
            s.named[paying.PAID] = (r.context.cost or 0) if r.context.paid is None else r.context.paid
            after(s)

        return {"cast": cast}

    def _run_row(self, r: Draft[Any], row_steps: steps.Steps) -> None:
        s = r.scope or Scope(r)
        if self._is_addition:
            s.rank = _join_base(s)
        with s:
            run(self._program.rows[row_steps], s)

    def _actions(self) -> Iterator[Action[Any]]:
        for name, action in self._definition.action.items():
            with within(f"action {name}", "action", name):
                self.names.check_spelling(name)
                offered = self._test("if", action.only_if)
                with within("", "steps"):
                    act = self._program.event(action.steps, Flow("action"))
            label = action.label or label_for(name)
            options = casting.dialog(self._definition, self.names, name)
            yield Action(name, label, _acting(name, label, offered, options, act), offered, action.who)

    def _timers(self) -> Iterator[Timer]:
        for name, tick in self._definition.tick.items():
            with within(f"tick {name}", "tick", name):
                self.names.check_spelling(name)
                is_running = _false_on_error(self._scoped_test("while", tick.running))
                with within("", "steps"):
                    ticked = _tolerant(self._program.event(tick.steps, Flow("tick")))
            yield Timer(name, tick, is_running, ticked)

    def _time(self, timers: Sequence[Timer]) -> dict[str, Any]:
        base = self._base

        def clock(r: Draft[Any], command: Clock) -> None:
            base.clock(r, command)
            for timer in timers:
                timer.clock(r, command)

        def after_command(r: Draft[Any]) -> None:
            base.after_command(r)
            for timer in () if r.context.forecast else timers:
                timer.follow(r)

        return {"clock": clock, "after_command": after_command, "needs_clock": True}

    def _rest(self, timers: Sequence[Timer]) -> Callable[[Draft[Any], Rest], None]:
        base, rested = self._base, _tolerant(self._event("rest", Flow("rest")))
        own = [counter for counter in self.names.counters.values() if counter.spec.reset != "never"]

        def rest(r: Draft[Any], command: Rest) -> None:
            base.rest(r, command)
            for timer in timers:
                timer.rest(r, command)
            s = Scope(r)
            for counter in own:
                if command.length == "long" or counter.spec.reset == "short-rest":
                    _tolerant(counting.resetting(counter))(s)
            rested(s)

        return rest

    def _harm(self) -> dict[str, Any]:
        definition, base = self._definition, self._base
        if not (definition.healed or definition.damaged):
            return {}
        healed, damaged = (_tolerant(self._event(key, Flow(key))) for key in ("healed", "damaged"))
        # Foundry asks the server about damage and healing only while one of the steps could run.
        tests = [
            self._test("if", step.only_if if self.names.is_steady(step.only_if, facts.OF_HARM) else "")
            for step in definition.healed + definition.damaged
        ]

        def intercept(r: Draft[Any]) -> Intercept:
            usual = base.intercept(r)
            return "adjust" if usual == "none" and any(test(r) for test in tests) else usual

        def changed(r: Draft[Any], command: Any, run_steps: Run) -> Any:
            s = Scope(r)
            s.named[effects.AMOUNT] = command.amount
            run_steps(s)
            return msgspec.structs.replace(command, amount=s.named[effects.AMOUNT])

        def heal(r: Draft[Any], command: Heal) -> None:
            base.heal(r, command if command.hit_die else changed(r, command, healed))

        def damage(r: Draft[Any], command: Damage) -> None:
            base.damage(r, changed(r, command, damaged))

        return {"intercept": intercept, "heal": heal, "damage": damage}


def _acting(
    name: str, label: str, offered: Callable[[Draft[Any]], object], *lists: Run
) -> Callable[[Draft[Any]], None]:
    def act(r: Draft[Any]) -> None:
        r.require(offered(r), say("{action} is not on offer now.", action=label))
        s = Scope(r)
        s.dialog = name
        for each in lists:
            each(s)

    return act


def _join_base(s: Scope) -> int:
    """Gives the steps the Python system's check. Gives the level that it has settled on."""
    context = s.r.context
    if context.deciding_check:
        s.rolls[BASE_CHECK] = rolling.made_of(context.deciding_check)
    level: int = context.plan.get("level", facts.spell_of(s).level)
    return level


def _tolerant(run_steps: Run) -> Run:
    """A rest, a wound and the clock have happened whatever a formula makes of them, so they are never refused."""

    def tolerant(s: Scope) -> None:
        try:
            run_steps(s)
        except FormulaError as error:
            s.r.note(say("A house rule failed: {cause}.", cause=str(error)), tone="instruction")
            s.r.tell_players()

    return tolerant


def _false_on_error(test: Callable[[Scope], object]) -> Callable[[Scope], object]:
    def safe(s: Scope) -> object:
        try:
            return test(s)
        except FormulaError:
            return False

    return safe


class _Defaults:
    """House rules that change nothing."""

    system, holds_lethal = "", False

    def system_named(self, system_id: str) -> Any:
        raise NotImplementedError

    def settings(self, system: Any, *_: Any, **__: Any) -> Any:
        return system.settings()


def _gauges_of(base: System[Any]) -> list[Gauge]:
    """As the panel of a seasoned caster has them."""
    caster = CasterSnapshot(new_sheet("", "wizard", 20), State(base.id))
    r: Draft[Any] = Draft(RulingContext(Case(Sync(), "", caster, {}, _Defaults()), DiceCup(int)), "", caster, base)
    r.context.close()
    return [*(pool.gauge() for pool in base.pools(r)), *base.gauges(r)]
