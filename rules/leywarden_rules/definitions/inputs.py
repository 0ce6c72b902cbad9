"""A definition's settings, which a GM gives, and its options, which a player does."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal

import msgspec

from leywarden_rules import formulas
from leywarden_rules.definitions import facts
from leywarden_rules.definitions.counters import sharers
from leywarden_rules.definitions.expressions import Expression, Names, wording
from leywarden_rules.definitions.format import Definition, Option, Setting, label_for
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import Term, constant, over
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.steps import Choices
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.settings import Settings, setting
from leywarden_rules.system import Action
from leywarden_rules.text import Words, say, slug
from leywarden_rules.views import Gauge

SWITCH = "switch."  # starts the name of a counter that holds a switch's position, or 0 to follow the house rules
_VARIABLES = [name for name in facts.STEADY if name != "spell_level" and name not in formulas.SHEET_VARIABLES]
_LONGEST_TEXT = 200


def keyed(choices: Choices) -> dict[str, str]:
    """Each choice under the name that files and options give it."""
    by_key = {slug(choice): choice for choice in choices}
    if not choices or "" in by_key or len(by_key) < len(choices):
        raise Mistake("it needs choices, each with a letter or digit and no two alike", ("choices",))
    return by_key


def chosen(written: object, choices: Mapping[str, object]) -> str:
    key = slug(str(written))
    if key not in choices:
        raise Mistake(f'"{written}" is not one of its choices{suggestion(key, choices)}')
    return key


def _default(spec: Setting, value: object) -> Any:
    if spec.kind == "choice":
        return next(iter(keyed(spec.choices))) if value is None else chosen(value, keyed(spec.choices))
    if spec.kind == "formula":
        formula = str(int(value) if isinstance(value, bool) else value or 0)
        formulas.try_out(formula, _VARIABLES)
        return formula
    if spec.kind == "text":
        if len(str(value)) > _LONGEST_TEXT:
            raise Mistake(f"it may have {_LONGEST_TEXT} characters")
        return "" if value is None else str(value)
    if spec.kind == "flag" and not isinstance(value, bool | None):
        raise Mistake(f'it must be true or false, not "{value}"')
    if spec.kind == "flag":
        return bool(value)
    number = spec.min if value is None else value
    if type(number) is not int or not spec.min <= number <= spec.max:
        raise Mistake(f'it must be a whole number from {spec.min} to {spec.max}, not "{number}"')
    return number


def _field(name: str, spec: Setting, *, per_spell: bool) -> tuple[str, Any, Any]:
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        "flag": (bool, {}),
        "number": (int, {"ge": spec.min, "le": spec.max}),
        "formula": (str, {"variables": _VARIABLES}),
        "text": (str, {"max_length": _LONGEST_TEXT}),
    }
    kind, extra = kinds.get(spec.kind) or (Literal.__getitem__(tuple(keyed(spec.choices))), {})
    about = setting(spec.label or label_for(name), spec.description, spec.origin, per_spell=per_spell, **extra)
    with within("default"):
        return name, Annotated[kind, about], _default(spec, spec.default)


def settings_type(definition: Definition, base: type[Settings], of_caster: Collection[str]) -> type[Settings]:
    """Its tables are settings too. Those `of_caster` shape a counter, and so cannot differ by spell."""
    fields = []
    for name, spec in definition.setting.items():
        with within(f"setting {name}", "setting", name):
            fields.append(_field(name, spec, per_spell=name not in of_caster))
    for name, table in definition.table.items():
        about = setting(table.label or label_for(name), table.description, "ours", table=True)
        rows = RandomTable(table.rows, table.roll_again)
        rows.index()
        fields.append((name, Annotated[RandomTable, about], rows))
    shared = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    for name, value in definition.defaults.items():
        with within(f"defaults: {name}", "defaults", name):
            if name not in shared:
                raise Mistake(f"not every system has such a setting{suggestion(name, shared)}")
            try:
                fields.append((name, shared[name], msgspec.convert(value, shared[name])))
            except msgspec.ValidationError as error:
                raise Mistake(f'it cannot be "{value}"') from error
    return msgspec.defstruct("Rules", fields, bases=(base,), frozen=True)  # type: ignore[return-value]


def class_defaults(definition: Definition, base: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    defaults = {class_id: dict(values) for class_id, values in base.items()}
    for name, spec in definition.setting.items():
        for class_id, value in spec.classes.items():
            with within(f"setting {name}: for {class_id}", "setting", name, "classes", class_id):
                defaults.setdefault(slug(class_id), {})[name] = _default(spec, value)
    return defaults


def setting_term(name: str, spec: Setting) -> Term:
    reads = frozenset([name])
    read: Callable[[Scope], Any] = Switch(name, spec).value if spec.switch else lambda s: getattr(s.r.rules, name)
    if spec.kind == "formula":
        return Term(lambda s: _worked_out(s, read(s)), reads, effort=30)
    if spec.kind == "choice":
        choices = keyed(spec.choices)
        return Term(lambda s: choices[read(s)], reads, words=spec.choices)
    return Term(read, reads, words=() if spec.kind == "text" else None)


def _worked_out(s: Scope, source: str) -> int:
    formula = formulas.READ[source]
    return formula.evaluate(*[facts.STEADY[name].read(s) for name in formula.names])


class Switch:
    """A setting that a GM flips in play, for the whole table, as an action with a card and an undo."""

    def __init__(self, name: str, spec: Setting) -> None:
        if spec.kind not in ("flag", "choice"):
            raise Mistake("only a flag or a choice can be a switch", ("switch",))
        self._name, self._label, self._is_flag = name, spec.label or label_for(name), spec.kind == "flag"
        self._positions: dict[str, Words] = (
            {"off": say("off"), "on": say("on")} if self._is_flag else dict(keyed(spec.choices))
        )

    def _position(self, r: Draft[Any]) -> str:
        keys, flipped = list(self._positions), r.counter(SWITCH + self._name)
        if 0 < flipped <= len(keys):
            return keys[flipped - 1]
        value = getattr(r.rules, self._name)
        return keys[value] if self._is_flag else str(value)

    def value(self, s: Scope) -> bool | str:
        position = self._position(s.r)
        return position == "on" if self._is_flag else position

    def gauge(self, r: Draft[Any]) -> Gauge:
        return Gauge(self._name, self._label, 0, None, self._positions[self._position(r)], editable=False)

    def action(self) -> Action[Any]:
        def flip(r: Draft[Any]) -> None:
            choices = {**self._positions, "": say("As the house rules say")}
            position = r.options.choice("to", self._label, choices, self._position(r))
            for each in sharers(r):
                each.set(SWITCH + self._name, (list(choices).index(position) + 1) % len(choices))
            r.note(say("{setting}: {value}", setting=self._label, value=self._positions[self._position(r)]))

        return Action(self._name, say("Change: {setting}", setting=self._label), flip, who="gm")


def optional(key: str, source: str, names: Names, otherwise: Term) -> Term:
    with within(key):
        return Expression(source, names).number() if source else otherwise


def option_term(name: str, spec: Option, names: Names) -> Term:
    """Reading it offers it, once. An option that is not on offer is 0, or no text."""
    offered = optional("if", spec.only_if, names, constant(1))
    least = optional("min", spec.min, names, constant(0))
    most = optional("max", spec.max, names, constant(100))
    default = least if spec.kind == "choice" else optional("default", spec.default, names, least)
    with within("label"):
        label = wording(spec.label or label_for(name), names)
    with within("hint"):
        hint = wording(spec.hint, names)
    choices = keyed(spec.choices) if spec.kind == "choice" else {}
    with within("default"):
        first = chosen(spec.default, choices) if choices and spec.default else next(iter(choices), "")

    def ask(s: Scope) -> Any:
        options = s.r.options
        if choices:
            if spec.gm:
                return choices.get(slug(options.fact(name, label.run(s), first)), "")
            return choices[options.choice(name, label.run(s), choices, first, hint=hint.run(s))]
        if spec.kind == "flag":
            if spec.gm:
                return options.fact(name, label.run(s), bool(default.run(s)))
            return options.flag(name, label.run(s), bool(default.run(s)), hint=hint.run(s))
        low, high = least.run(s), most.run(s)
        usual = max(low, min(default.run(s), high))
        if spec.gm:
            return max(low, min(options.fact(name, label.run(s), usual), high))
        return options.number(name, label.run(s), low, high, usual, hint=hint.run(s))

    def run(s: Scope) -> int | str:
        if (value := s.named.get(name)) is None:
            is_on_offer = s.dialog == spec.action and offered.run(s)
            value = s.named[name] = ask(s) if is_on_offer else "" if choices else 0
        return value

    term = over(run, (offered, least, most, default, label, hint), 10 + len(choices))
    return term._replace(reads=term.reads | {name}, words=spec.choices if choices else None)
