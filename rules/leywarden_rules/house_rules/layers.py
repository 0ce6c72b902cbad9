"""Finds the settings in force for a class, caster and spell."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from leywarden_rules.definitions.format import Definition
from leywarden_rules.house_rules import ruled_sources
from leywarden_rules.house_rules.catalogue import Catalogue, RuleError
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.sheet import Sheet
from leywarden_rules.system import System

EVERY_SYSTEM = "all"
DEFINITIONS = "definitions"
NOT_SECTIONS = ("system", DEFINITIONS)
SCOPES = ("class", "caster", "spell")
MOST_LAYERS = 2000

Document = dict[str, Any]


class HouseRules:
    """Later layers win: the default, the system's default for the class, then table, class, caster and spell.

    One spell of one caster comes last. Within each of those, a system's own section wins over `all`.
    """

    def __init__(self, document: Document, systems: Catalogue | None = None) -> None:
        """Take a document that `check` has returned, and its `systems` if they are already compiled."""
        self.document = {name: part if name in NOT_SECTIONS else _spelled_out(part) for name, part in document.items()}
        self.systems = systems or Catalogue(msgspec.convert(document.get(DEFINITIONS, ()), list[Definition]))
        self.system_named = self.systems.named
        self.system: str = document.get("system", "")
        self._resolved: dict[tuple[str, str, str, str, str], Any] = {}
        paths = list(self.layers())
        # A random table may have thousands of rows, so it is read once, and not for each class, caster and spell.
        self._random_tables = {
            id(value): _random_table(self.system_named(path[0]), key, value)
            for path, layer in paths
            for key, value in layer.items()
            if isinstance(value, dict) and "rows" in value
        }
        self._compile_rows(paths)
        self._by_class = any(path[1:2] == ("class",) for path, _ in paths)
        self._casters = {path[2].casefold() for path, _ in paths if path[1:2] == ("caster",)}
        self._spells = {path[-1] for path, _ in paths if path[1:][-2:-1] == ("spell",)}
        self.holds_lethal = any(layer.get("hold_lethal") for _, layer in paths)  # anywhere; else no cast needs its odds

    def _compile_rows(self, paths: list[tuple[tuple[str, ...], Document]]) -> None:
        with_steps: dict[str, dict[str, list[RandomTable]]] = {}
        for (section, *_), layer in paths:
            for key, value in layer.items():
                table = self._random_tables.get(id(value))
                if isinstance(table, RandomTable) and any(row.steps for row in table.results):
                    with_steps.setdefault(section, {}).setdefault(key, []).append(table)
        for section, tables in with_steps.items():
            self.systems.build(section, tables)

    def without_settings(self) -> "HouseRules":
        """The same systems, each at its defaults."""
        return HouseRules({DEFINITIONS: self.document.get(DEFINITIONS, [])}, self.systems)

    def layers(self) -> Iterator[tuple[tuple[str, ...], Document]]:
        """Each heading, such as ("all", "caster", "Umara", "spell", "shield"), with the settings under it."""
        for name, section in self.document.items():
            if name not in NOT_SECTIONS:
                yield from _layers(section, (name,))

    def settings(self, system: System[Any], sheet: Sheet, actor: str, caster_class: str = "", spell: str = "") -> Any:
        caster_class = caster_class or sheet.main_class if self._by_class or system.class_defaults else ""
        name, uuid = self._headings_of(sheet, actor) if self._casters else ("", "")
        key = (system.id, caster_class, name, uuid, spell if spell in self._spells else "")
        if (resolved := self._resolved.get(key)) is None:
            if len(self._resolved) > MOST_LAYERS:
                self._resolved.clear()
            resolved = self._resolved[key] = self.resolve(system, *key[1:])
        return resolved

    def _headings_of(self, sheet: Sheet, actor: str) -> list[str]:
        """The caster's name and uuid, each only if it has house rules."""
        return [key if key in self._casters else "" for key in (sheet.name.casefold(), actor.casefold())]

    def resolve(self, system: System[Any], caster_class: str, name: str, uuid: str, spell: str) -> Any:
        values: Document = {}
        sections = [self.document.get(EVERY_SYSTEM, {})]
        if not system.fault:
            sections.append(self.document.get(system.id, {}))
        casters = [layer for wanted in (name, uuid) for layer in _named(sections, "caster", wanted)]
        spells = [*_named(sections, "spell", spell), *_named(casters, "spell", spell)]
        for layer in (*sections, *_named(sections, "class", caster_class), *casters, *spells):
            values |= {key: self._random_tables.get(id(value), value) for key, value in _own(layer).items()}
        try:
            if not values:
                return system.defaults(caster_class)
            return msgspec.convert({**system.class_defaults.get(caster_class, {}), **values}, system.settings)
        except msgspec.ValidationError as error:
            raise RuleError(f"{system.id}: {error}") from error


def _random_table(system: System[Any], key: str, value: Document) -> object:
    """What is no sound random table stays as it is, for `resolve` to judge."""
    with suppress(msgspec.ValidationError):
        for field in msgspec.structs.fields(system.settings):
            if field.encode_name == key and isinstance(table := msgspec.convert(value, field.type), RandomTable):
                table.index()
                return table
    return value


def _own(layer: Document) -> Document:
    return {key: value for key, value in layer.items() if key not in SCOPES}


def _named(layers: list[Document], scope: str, wanted: str) -> list[Document]:
    return [inner for layer in layers for key, inner in layer.get(scope, {}).items() if key.casefold() == wanted]


def _layers(layer: Document, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Document]]:
    yield path, _own(layer)
    for scope in SCOPES:
        for name, inner in layer.get(scope, {}).items():
            yield from _layers(inner, (*path, scope, name))


def _spelled_out(layer: Document) -> Document:
    inner = {
        scope: {name: _spelled_out(each) for name, each in layer[scope].items()} for scope in SCOPES if scope in layer
    }
    return ruled_sources.spelled_out(layer) | inner
