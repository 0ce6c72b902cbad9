"""Reads house rules as a user wrote them, and names the setting and the cause of any mistake."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice, product
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import asdict

from leywarden_rules import formulas, srd
from leywarden_rules.definitions.format import Definition
from leywarden_rules.definitions.mistakes import Mistake, suggestion
from leywarden_rules.house_rules import definitions, ruled_sources, values
from leywarden_rules.house_rules.catalogue import Catalogue, RuleError
from leywarden_rules.house_rules.layers import DEFINITIONS, EVERY_SYSTEM, MOST_LAYERS, SCOPES, Document, HouseRules
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.settings import Settings
from leywarden_rules.text import slug

_MOST_KINDS = 64  # of settings; each edit of a definition makes a new one
_NARROWER = {"": SCOPES, "caster": ("spell",)}
_SHORTHANDS = {ruled_sources.KEY: (ruled_sources.TYPE, inspect.type_info(ruled_sources.TYPE))}


def check(document: Document, current: Mapping[str, Any] = {}) -> HouseRules:
    """Read a document as a user wrote it, or raise RuleError.

    What the `current` document says of a system that is no longer installed may stay, unchecked.
    """
    own = _definitions(next((value for key, value in document.items() if slug(key) == DEFINITIONS), []), current)
    catalogue = Catalogue(own)
    _raise_mistakes(catalogue)
    clean: Document = {}
    was_defined = {each.get("id") for each in current.get(DEFINITIONS, ())}
    for written, value in document.items():
        name = slug(written)
        if name == DEFINITIONS:
            continue
        unchanged = written != EVERY_SYSTEM and value and current.get(written) == value
        if (
            unchanged
            and not catalogue.exists(named := value if name == "system" else name)
            and named not in was_defined
        ):
            clean[name] = value
            continue
        if name == "system":
            if value:
                clean[name] = catalogue.id_of(str(value))
            continue
        name = name if name == EVERY_SYSTEM else catalogue.id_of(written, section=True)
        if name in clean:
            raise RuleError(f"[{written}] appears twice")
        if section := _section(value, settings_type(catalogue, name), name):
            clean[name] = section
    if own:
        clean[DEFINITIONS] = list(map(definitions.stored, own))
    rules = HouseRules(clean, catalogue)
    _raise_mistakes(catalogue)
    _check_combinations(rules)
    return rules


def _definitions(written: object, current: Mapping[str, Any]) -> list[Definition]:
    if not isinstance(written, list) or len(written) > definitions.MOST_DEFINITIONS:
        raise RuleError(
            f"{DEFINITIONS} must be a list of at most {definitions.MOST_DEFINITIONS}, each under [[{DEFINITIONS}]]"
        )
    own: dict[str, Definition] = {}
    for index, each in enumerate(written):
        try:
            is_stored = each in current.get(DEFINITIONS, ())
            definition = msgspec.convert(each, Definition) if is_stored else definitions.read(each)
        except Mistake as error:
            name = isinstance(each, dict) and (each.get("name") or each.get("adds_to"))
            raise RuleError(f"{str(name)[:100] if name else f'System {index + 1}'}: {error}") from error
        if own.setdefault(definition.system_id, definition) is not definition:
            raise RuleError(f'the system "{definition.system_id}" is defined twice')
    return list(own.values())


def _raise_mistakes(catalogue: Catalogue) -> None:
    for system_id, mistake in catalogue.mistakes.items():
        raise RuleError(f"{catalogue.named(system_id).name}: {mistake}") from mistake


def _check_combinations(rules: HouseRules) -> None:
    """Settings that are each in range may still contradict one another."""
    for name in filter(rules.systems.exists, rules.document):
        system, section = rules.system_named(name), rules.document[name]
        rules.resolve(system, "", "", "", "")
        for key in section.get("class", ()):
            rules.resolve(system, key, "", "", "")
        # A caster's class is not known here, so try each. The bound keeps a huge document from stalling a table.
        pairs = product(("", *system.class_defaults, *section.get("class", ())), section.get("caster", ()))
        for caster_class, key in islice(pairs, MOST_LAYERS):
            rules.resolve(system, caster_class, key.casefold(), "", "")
        for key in section.get("spell", ()):
            rules.resolve(system, "", "", "", key)
        both = ((name, key) for name, layer in section.get("caster", {}).items() for key in layer.get("spell", ()))
        for caster, key in islice(both, MOST_LAYERS):
            rules.resolve(system, "", caster.casefold(), "", key)


def settings_type(catalogue: Catalogue, section: str) -> type[Settings]:
    return Settings if section == EVERY_SYSTEM else catalogue.named(section).settings


def _items(value: object, path: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise RuleError(f"{path} must be a section of settings, written as [{path}]")
    if len(value) > MOST_LAYERS:
        raise RuleError(f"{path} has more than {MOST_LAYERS} entries")
    return iter(value.items())


def _section(value: object, kind: type[Settings], path: str, within: str = "") -> Document:
    """`within` is the scope that it stands in. A caster's rules may be narrowed to a spell."""
    scopes = _NARROWER.get(within, ())
    own = {key: item for key, item in _items(value, path) if slug(key) not in scopes}
    section = _layer(own, kind, path, within)
    for written, layers in _items(value, path):
        if (scope := slug(written)) not in scopes:
            continue
        seen = {key.casefold() for key in section.get(scope, ())}
        for name, layer in _items(layers, f"{path}.{scope}"):
            key = name.strip() if scope == "caster" else srd.usual_id(slug(name)) if scope == "spell" else slug(name)
            if not key or key.casefold() in seen:
                raise RuleError(f'{path}.{scope}: the name "{name}" is empty or appears twice')
            seen.add(key.casefold())
            if clean := _section(layer, kind, f"{path}.{scope}.{name}", scope):
                section.setdefault(scope, {})[key] = clean
    return section


@lru_cache(maxsize=_MOST_KINDS)
def _fields(kind: type[Settings]) -> dict[str, tuple[Any, inspect.Type]]:
    return {field.name: (field.type, inspect.type_info(field.type)) for field in msgspec.structs.fields(kind)}


def _layer(layer: object, kind: type[Settings], path: str, scope: str) -> Document:
    clean: Document = {}
    fields = _fields(kind) | _SHORTHANDS
    for written, value in _items(layer, path):
        key = slug(written).replace("-", "_")
        if key not in fields:
            raise RuleError(f'{path}: there is no setting "{written}"{suggestion(key, fields)}')
        if key in clean:
            raise RuleError(f"{path}: {key} is set twice")
        annotation, info = fields[key]
        if scope == "spell" and values.extra(info).get("per_spell") is False:
            raise RuleError(f"{path}: {key} belongs to a caster and cannot differ by spell")
        try:
            checked = values.read(value, annotation, info)
            if isinstance(checked, RandomTable):
                values.check_effects(checked, _effects(kind, key))
        except Mistake as error:
            raise RuleError(f"{path}.{key}: {error}") from error
        clean[key] = _as_stored(checked)
    return clean


def _as_stored(value: object) -> Any:
    """A random table goes row by row, since one long call of msgspec would hold up every thread."""
    if isinstance(value, RandomTable) and value.rows:
        others = {name: _as_stored(item) for name, item in asdict(value).items() if item and name != "rows"}
        return {"rows": [_as_stored(row) for row in value.rows], **others}
    return msgspec.json.decode(msgspec.json.encode(value))


def fits(kind: type[Settings], key: str, value: object, scope: str) -> bool:
    """Whether a house rule may give a setting this value."""
    try:
        _layer({key: value}, kind, "", scope)
    except RuleError:
        return False
    return True


def _effects(kind: type[Settings], key: str) -> list[str]:
    """What a row of this setting's random table may name as its `effect`."""
    default: RandomTable = getattr(kind(), key)
    return list(dict.fromkeys((*default.effects, *(row.effect for row in default.results if row.effect))))


def schema(section: str, catalogue: Catalogue | None = None) -> dict[str, Any]:
    """A JSON Schema of one section's settings, in which every setting has its default."""
    return _schema(settings_type(catalogue or Catalogue(), section))


@lru_cache(maxsize=_MOST_KINDS)
def _schema(kind: type[Settings]) -> dict[str, Any]:
    from leywarden_rules.definitions.forms import without_steps

    parts = without_steps(msgspec.json.schema_components([kind])[1])
    root = next(value for value in parts.values() if value.get("properties", {}).keys() == _fields(kind).keys())
    for key, default in msgspec.json.decode(msgspec.json.encode(kind())).items():
        root["properties"][key]["default"] = default
        if isinstance(getattr(kind(), key), RandomTable):
            root["properties"][key]["effects"] = _effects(kind, key)
        if "variables" in root["properties"][key]:
            own = root["properties"][key]["variables"]
            root["properties"][key]["variables"] = [*own, "spell_level", *formulas.SHEET_VARIABLES]
    return {**root, "$defs": {name: value for name, value in parts.items() if value is not root}}
