"""Finds the settings in force for a class, caster and spell."""

from typing import Any

import msgspec

from leywarden_rules import formulas, systems
from leywarden_rules.sheet import Sheet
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

    def system_named(self, system_id: str) -> System[Any]:
        return systems.system_of(system_id)

    def settings(self, system: System[Any], sheet: Sheet, actor: str, caster_class: str = "", spell: str = "") -> Any:
        uuid = name = ""
        if self._casters:
            uuid, name = (key if key in self._casters else "" for key in (actor.casefold(), sheet.name.casefold()))
        key = (system.id, caster_class or sheet.main_class, name, uuid, spell if spell in self._spells else "")
        if (resolved := self._resolved.get(key)) is None:
            if len(self._resolved) > MOST_LAYERS:
                self._resolved.clear()
            resolved = self._resolved[key] = self.resolve(system, *key[1:])
        return resolved

    def resolve(self, system: System[Any], caster_class: str, name: str, uuid: str, spell: str) -> Any:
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
