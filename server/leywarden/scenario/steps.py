"""Playing a scenario's steps and comparing what they expect."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger.records import Record
from leywarden.plain_text import card_lines
from leywarden.scenario import format as scenario_format
from leywarden.scenario.format import FIRST_CASTER, CasterSpec, Scenario, ScenarioError, checked, find_spell, only_keys
from leywarden.scenario.stage import Stage
from leywarden_rules import commands
from leywarden_rules.commands import Command, Values, Visibility
from leywarden_rules.formulas import FormulaError
from leywarden_rules.house_rules import RuleError
from leywarden_rules.sheet import DAY, HOUR, MINUTE, ROUND, Count, Spell
from leywarden_rules.state import NO_SYSTEM
from leywarden_rules.text import english, slug
from leywarden_rules.views import Plan

_MOST_TURNS = 1000  # longer waits only move the clock


class _Step(Struct):
    """The keys that every step may have."""

    do: str
    who: str = FIRST_CASTER
    dice: dict[str, int | list[int]] = {}
    choose: str | int | list[str | int] = []
    visibility: Visibility = "public"
    expect: dict[str, Any] = {}


class _Wait(Struct, forbid_unknown_fields=True):
    days: Count = 0
    hours: Count = 0
    minutes: Count = 0
    rounds: Count = 0


class Player:
    def __init__(self, scenario: Scenario, stage: Stage, show: Callable[[str], None] = lambda _: None) -> None:
        self.scenario = scenario
        self.stage = stage
        self.roots: dict[int, int] = {}  # by step number
        self._show = show

    async def play(self) -> None:
        """Raises ScenarioError at the first step that goes otherwise than expected."""
        try:
            await self._set_up()
        except (Rejected, RuleError) as error:
            raise ScenarioError(str(error)) from error
        for number, written in enumerate(self.scenario.step, 1):
            try:
                await self._step(number, written)
            except (Rejected, ScenarioError, FormulaError) as error:
                raise ScenarioError(f"step {number} ({written.get('do', 'no do')}): {error}") from error

    async def _set_up(self) -> None:
        scenario = self.scenario
        if not scenario.system:
            raise ScenarioError("it needs a `system`: an id, a name or a file")
        rules = {key: value for key, value in scenario.house_rules.items() if slug(key) != "system"}
        await self.stage.configure(rules | {"system": scenario.system})
        for actor, spec in {FIRST_CASTER: scenario.caster, **scenario.casters}.items():
            casts = (
                s for s in scenario.step if slug(str(s.get("do"))) == "cast" and s.get("who", FIRST_CASTER) == actor
            )
            known = [
                str(s["spell"])
                for s in casts
                if "spell" in s and s.get("known", True) and s.get("source", "spell") == "spell"
            ]
            learned = {slug(name) for s in scenario.step for name in _learned(s)}
            spells = (*spec.spells, *(name for name in known if slug(name) not in learned))
            sheet = scenario_format.first_sheet(actor, replace(spec, spells=spells), scenario.edition)
            system = (
                slug(spec.system)
                if slug(spec.system) in ("", NO_SYSTEM)
                else self.stage.table.rules.systems.id_of(spec.system)
            )
            await self.stage.submit(actor, commands.Enrol(system), sheet=sheet)

    async def _step(self, number: int, written: dict[str, Any]) -> None:
        stage = self.stage
        step: _Step = checked(written, _Step)
        if step.who not in stage.table.memory.casters:
            raise ScenarioError(f'there is no caster "{step.who}"')
        stage.loaded = dict(_loaded_dice(step.dice))
        answers = [slug(str(answer)) for answer in (step.choose if isinstance(step.choose, list) else [step.choose])]
        keys = {key: value for key, value in written.items() if key not in _Step.__struct_fields__}
        seen = len(stage.records)
        record = await self._do(step, keys)
        if record:
            self.roots[number] = record.root
            record = await stage.see_through(record, answers)
        self._show(f"Step {number}: {step.do}")
        for made in {each.root: each for each in stage.records[seen:]}.values():
            for line in card_lines(made.card) if made.card else ():
                self._show(f"  {line}")
        problems = [f"d{size} faces {faces} were not used" for size, faces in stage.loaded.items() if faces]
        problems += _mismatches(step.expect, self._observed(step.who, record, step.expect))
        if problems:
            raise ScenarioError("; ".join(problems))

    async def _do(self, step: _Step, keys: dict[str, Any]) -> Record | None:
        stage, do = self.stage, slug(step.do)
        match do:
            case "wait":
                return await self._wait(step.who, checked(keys, _Wait))
            case "sheet":
                only_keys(keys, ["set"])
                sheet = scenario_format.changed_sheet(stage.sheet(step.who), checked(keys.get("set", {}), CasterSpec))
                return await stage.submit(step.who, commands.Sync(), sheet=sheet)
            case "undo" | "redo" | "override":
                only_keys(keys, ["step", "action", "with"] if do == "override" else ["step"])
                action = str(keys.get("action", "")) if do == "override" else do
                return await stage.amend(self._root(keys.get("step")), action, _options(keys.get("with", {})))
            case "trigger":
                return await self._trigger(step.who, keys)
        return await stage.submit(step.who, self._command(do, step.who, keys), visibility=step.visibility)

    def _command(self, do: str, who: str, keys: dict[str, Any]) -> Command:
        match do:
            case "cast":
                spell = msgspec.to_builtins(find_spell(keys.pop("spell", ""), self.scenario.edition))
                facts = checked(keys.pop("facts", {}), dict)
                only_keys(facts, Spell.__struct_fields__)
                if "damage_type" in facts:
                    facts = {"damaging": bool(facts["damage_type"])} | facts
                keys |= {"spell": spell | facts | {"stated": list(facts)}, "options": _options(keys.pop("with", {}))}
                for crowd in ("targets", "observers"):
                    keys[crowd] = [
                        {"actor": each.get("name")} | each
                        for each in checked(keys.get(crowd, []), list[dict[str, Any]])
                    ]
                return _strict(keys, commands.Cast)
            case "short-rest" | "long-rest":
                return _strict(keys | {"length": do.removesuffix("-rest")}, commands.Rest)
            case "damage":
                rolled = keys.pop("rolled", ())
                return _strict(keys | {"dice": rolled}, commands.Damage)
            case "heal":
                return _strict(keys, commands.Heal)
            case "adjust":
                return _strict(keys, commands.Adjust)
        about = self._root(keys.pop("step")) if "step" in keys else 0
        actor = self.stage.latest[about].actor if about else who
        table = self.stage.table
        actions = [a.id for a in table.rules.system_named(table.memory.casters[actor].state.system).actions]
        action = next((action for action in actions if slug(action) == do), None)
        if action is None:
            raise ScenarioError(f'"{do}" is neither a kind of step nor one of the actions {", ".join(actions)}')
        return commands.Act(action, _options(checked(keys.pop("with", {}), dict) | keys), about)

    def _root(self, step: object) -> int:
        if type(step) is not int or step not in self.roots:
            raise ScenarioError(f"`step` must be the number of an earlier step that made a ruling, not {step}")
        return self.roots[step]

    async def _wait(self, who: str, wait: _Wait) -> Record | None:
        stage = self.stage
        memory = stage.table.memory
        record = None
        for _ in range(min(wait.rounds, _MOST_TURNS)):
            record = await stage.submit("", commands.Clock(who, who, combat=True), time=memory.time + ROUND)
        seconds = (
            wait.days * DAY + wait.hours * HOUR + wait.minutes * MINUTE + max(0, wait.rounds - _MOST_TURNS) * ROUND
        )
        return await stage.submit("", commands.Clock(), time=memory.time + seconds) if seconds else record

    async def _trigger(self, who: str, keys: dict[str, Any]) -> Record | None:
        item = keys.pop("item", None)
        command = _strict(keys | {"effect": ""}, commands.Trigger)
        record = None
        for entry in self.stage.table.memory.casters[who].state.entries:
            if entry.watch == keys.get("event") and item in (None, entry.item):
                record = await self.stage.submit(who, replace(command, effect=entry.id)) or record
        return record

    def _observed(self, who: str, record: Record | None, expect: dict[str, Any]) -> dict[str, Any]:
        stage = self.stage
        observed: dict[str, Any] = dict(stage.readout(who))
        observed["others"] = {actor: stage.readout(actor) for actor in stage.table.memory.casters if "others" in expect}
        if record:
            observed = {"dc": None, "level": None, "outcomes": (), **observed, **record.reported, "cost": record.cost}
            observed["outcome"] = "success" if record.outcome == "done" else record.outcome
            observed["plan"] = (
                {name: getattr(record.plan, name) for name in Plan.__struct_fields__} if record.plan else False
            )
            text = "\n".join(card_lines(record.card)) if record.card else ""
            if record.card:
                text += "".join(f"\nRule: {english(row.rule)}" for row in record.card.rows if row.rule)
            says = expect.get("says", [])
            found = all(
                str(words).casefold() in text.casefold() for words in (says if isinstance(says, list) else [says])
            )
            observed["says"] = says if found else text
        return observed


def _learned(step: dict[str, Any]) -> list[str]:
    changes = step.get("set") if step.get("do") == "sheet" else None
    spells = changes.get("spells") if isinstance(changes, dict) else None
    return [str(name) for name in spells] if isinstance(spells, list) else []


def _strict(keys: dict[str, Any], kind: Any) -> Command:
    only_keys(keys, kind.__struct_fields__)
    command: Command = checked(keys, kind)
    return command


def _options(written: object) -> dict[str, Any]:
    """`burn = { str = 2 }` is the option burn.str."""
    flat: dict[str, Any] = {}
    for key, value in checked(written, dict).items():
        flat |= {f"{key}.{name}": inner for name, inner in value.items()} if isinstance(value, dict) else {key: value}
    options: dict[str, Any] = checked(flat, Values)
    return options


def _loaded_dice(dice: dict[str, int | list[int]]) -> Iterator[tuple[int, list[int]]]:
    for name, given in dice.items():
        faces = [given] if isinstance(given, int) else list(given)
        size = int(name[1:]) if name[:1] == "d" and name[1:].isdecimal() and len(name) < 7 else 0
        if not size or not all(1 <= face <= size for face in faces):
            raise ScenarioError(f"{name} = {faces} is not a die and faces that it has, as in d20 = [15]")
        yield size, faces


def _mismatches(expected: dict[str, Any], observed: Any, path: str = "") -> Iterator[str]:
    for key, wanted in expected.items():
        if key not in observed:
            yield f"{path}{key} cannot be expected here; there are {', '.join(observed)}"
        elif isinstance(wanted, dict) and isinstance(observed[key], dict):
            yield from _mismatches(wanted, observed[key], f"{path}{key}.")
        elif isinstance(wanted, str) and f"{key}.band" in observed:
            yield from _mismatches({key: wanted}, {key: observed[f"{key}.band"]}, path)
        elif _plain(observed[key]) != _plain(wanted):
            yield f"expected {path}{key} = {wanted!r}, got {observed[key]!r}"


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bool):  # otherwise true would equal 1
        return str(value)
    return value.casefold() if isinstance(value, str) else value
