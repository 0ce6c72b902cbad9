"""A table's house rules: checked once, then resolved for a class, caster and spell."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import inspect

from leywarden_rules import formulas, srd, systems
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import Sheet

if TYPE_CHECKING:
    from leywarden_rules.system import System

EVERY_SYSTEM = "all"
SCOPES = ("class", "caster", "spell")
MOST_LAYERS = 2000

Document = dict[str, Any]


class RuleError(formulas.FormulaError):
    """The message names the setting and the cause."""


class HouseRules:
    """Later layers win: the default, the system's default for the class, then table, class, caster and spell.

    Within each of those, a system's own section wins over `all`.
    """

    def __init__(self, document: Document) -> None:
        """Take a document that `check` has returned."""
        self.document = document
        self.system: str = document.get("system", "")
        self._resolved: dict[tuple[str, str, str, str, str], Any] = {}
        sections = [section for name, section in document.items() if name != "system"]
        self._casters = {name.casefold() for section in sections for name in section.get("caster", ())}
        self._spells = {name for section in sections for name in section.get("spell", ())}
        layers = [*sections, *(layer for s in sections for scope in SCOPES for layer in s.get(scope, {}).values())]
        self.holds_lethal = any(layer.get("hold_lethal") for layer in layers)  # anywhere; else no cast needs its odds

    @classmethod
    def check(cls, document: Document, current: Mapping[str, Any] = {}) -> "HouseRules":
        """Read a document as a user wrote it, or raise RuleError.

        What the `current` document says of a system that is no longer installed may stay, unchecked.
        """
        clean: Document = {}
        for written, value in document.items():
            name = slug(written)
            unchanged = written != EVERY_SYSTEM and value and current.get(written) == value
            if unchanged and not systems.exists(value if name == "system" else name):
                clean[name] = value
                continue
            if name == "system":
                if value:
                    clean[name] = system_id(str(value))
                continue
            name = name if name == EVERY_SYSTEM else system_id(written, section=True)
            if name in clean:
                raise RuleError(f"[{written}] appears twice")
            if section := _section(value, _settings_type(name), name):
                clean[name] = section
        rules = cls(clean)
        rules._check_combinations()
        return rules

    def settings(self, system: "System[Any]", sheet: Sheet, actor: str, caster_class: str = "", spell: str = "") -> Any:
        uuid = name = ""
        if self._casters:
            uuid, name = (key if key in self._casters else "" for key in (actor.casefold(), sheet.name.casefold()))
        key = (system.id, caster_class or sheet.main_class, name, uuid, spell if spell in self._spells else "")
        if (resolved := self._resolved.get(key)) is None:
            if len(self._resolved) > MOST_LAYERS:
                self._resolved.clear()
            resolved = self._resolved[key] = self._resolve(system, *key[1:])
        return resolved

    def _resolve(self, system: "System[Any]", caster_class: str, name: str, uuid: str, spell: str) -> Any:
        values = dict(system.class_defaults.get(caster_class, {}))
        sections = [self.document.get(EVERY_SYSTEM, {})]
        if not system.fault:
            sections.append(self.document.get(system.id, {}))
        for section in sections:
            values |= {key: value for key, value in section.items() if key not in SCOPES}
        for scope, wanted in (("class", caster_class), ("caster", name), ("caster", uuid), ("spell", spell)):
            for section in sections:
                for key, layer in section.get(scope, {}).items():
                    if key.casefold() == wanted:
                        values |= layer
        try:
            return msgspec.convert(values, system.settings)
        except msgspec.ValidationError as error:
            raise RuleError(f"{system.id}: {error}") from error

    def _check_combinations(self) -> None:
        """Settings that are each in range may still contradict one another."""
        for name in filter(systems.exists, self.document):
            system, section = systems.get(name), self.document[name]
            self._resolve(system, "", "", "", "")
            for key in section.get("class", ()):
                self._resolve(system, key, "", "", "")
            # A caster's class is not known here, so try each. The bound keeps a huge document from stalling a table.
            pairs = product(("", *system.class_defaults, *section.get("class", ())), section.get("caster", ()))
            for caster_class, key in islice(pairs, MOST_LAYERS):
                self._resolve(system, caster_class, key.casefold(), "", "")
            for key in section.get("spell", ()):
                self._resolve(system, "", "", "", key)


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", re.sub("['\u2019]", "", text.casefold())).strip("-")


def system_id(written: str, *, section: bool = False) -> str:
    """Accept a system's id or its name, in any case."""
    wanted = slug(written.replace("&", " and "))
    if systems.exists(wanted):
        return wanted
    if wanted in systems.faults():
        raise RuleError(systems.absence(wanted))
    hint = "; settings belong under a system's heading, such as [all]" if section else ""
    raise RuleError(f'"{written}" is not a magic system{_choices(wanted, systems.ids())}{hint}')


def _settings_type(section: str) -> type[Settings]:
    return Settings if section == EVERY_SYSTEM else systems.get(section).settings


def _choices(wanted: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(wanted, known, 1)
    return f' (did you mean "{close[0]}"?)' if close else f" (there are {', '.join(known)})"


def _items(value: object, path: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise RuleError(f"{path} must be a section of settings, written as [{path}]")
    if len(value) > MOST_LAYERS:
        raise RuleError(f"{path} has more than {MOST_LAYERS} entries")
    return iter(value.items())


def _section(value: object, kind: type[Settings], path: str) -> Document:
    own = {key: item for key, item in _items(value, path) if slug(key) not in SCOPES}
    section = _layer(own, kind, path, "")
    for written, layers in _items(value, path):
        if (scope := slug(written)) not in SCOPES:
            continue
        seen = {key.casefold() for key in section.get(scope, ())}
        for name, layer in _items(layers, f"{path}.{scope}"):
            key = name.strip() if scope == "caster" else srd.usual_id(slug(name)) if scope == "spell" else slug(name)
            if not key or key.casefold() in seen:
                raise RuleError(f'{path}.{scope}: the name "{name}" is empty or appears twice')
            seen.add(key.casefold())
            if clean := _layer(layer, kind, f"{path}.{scope}.{name}", scope):
                section.setdefault(scope, {})[key] = clean
    return section


@cache
def _fields(kind: type[Settings]) -> dict[str, tuple[Any, inspect.Type]]:
    return {field.name: (field.type, inspect.type_info(field.type)) for field in msgspec.structs.fields(kind)}


def _layer(layer: object, kind: type[Settings], path: str, scope: str) -> Document:
    clean: Document = {}
    fields = _fields(kind)
    for written, value in _items(layer, path):
        key = slug(written).replace("-", "_")
        if key not in fields:
            raise RuleError(f'{path}: there is no setting "{written}"{_choices(key, fields)}')
        if key in clean:
            raise RuleError(f"{path}: {key} is set twice")
        annotation, info = fields[key]
        if scope == "spell" and _extra(info).get("per_spell") is False:
            raise RuleError(f"{path}: {key} belongs to a caster and cannot differ by spell")
        try:
            checked = msgspec.convert(_tidy(value, info), annotation, strict=False)
        except (msgspec.ValidationError, formulas.FormulaError) as error:
            raise RuleError(f"{path}.{key}: {error}") from error
        clean[key] = msgspec.json.decode(msgspec.json.encode(checked))
    return clean


def _extra(info: inspect.Type) -> dict[str, Any]:
    return (info.extra_json_schema or {}) if isinstance(info, inspect.Metadata) else {}


def _tidy(value: Any, info: inspect.Type) -> Any:
    """Try out formulas wherever they stand, and take a choice in any letter case."""
    match info:
        case inspect.Metadata() if "variables" in _extra(info) and type(value) in (str, int, float):
            formulas.try_out(str(value), _extra(info)["variables"])
            return str(value)
        case inspect.Metadata():
            return _tidy(value, info.type)
        case inspect.LiteralType() if isinstance(value, str):
            for choice in info.values:
                if slug(str(choice)) == slug(value):
                    return choice
            raise msgspec.ValidationError(f'"{value}" is not one of {", ".join(map(str, info.values))}')
        case inspect.VarTupleType() if isinstance(value, list):
            return [_tidy(item, info.item_type) for item in value]
        case inspect.DictType() if isinstance(value, dict):
            return {_tidy(key, info.key_type): _tidy(item, info.value_type) for key, item in value.items()}
        case inspect.StructType() if isinstance(value, dict):
            types = {field.encode_name: field.type for field in info.fields}
            items = ((slug(key).replace("-", "_"), item) for key, item in value.items())
            return {key: _tidy(item, types[key]) if key in types else item for key, item in items}
    return value


@cache
def schema(section: str) -> dict[str, Any]:
    """A JSON Schema of one section's settings, in which every setting has its default."""
    kind = _settings_type(section)
    definitions = msgspec.json.schema_components([kind])[1]
    root = next(value for value in definitions.values() if value.get("properties", {}).keys() == _fields(kind).keys())
    for key, default in msgspec.json.decode(msgspec.json.encode(kind())).items():
        root["properties"][key]["default"] = default
        if "variables" in root["properties"][key]:
            own = root["properties"][key]["variables"]
            root["properties"][key]["variables"] = [*own, "spell_level", *formulas.SHEET_VARIABLES]
    return {**root, "$defs": {name: value for name, value in definitions.items() if value is not root}}
