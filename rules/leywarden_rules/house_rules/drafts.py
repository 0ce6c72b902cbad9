"""Puts one definition into a table's house rules, or takes it out."""

from typing import Any

from leywarden_rules.definitions.format import Definition
from leywarden_rules.house_rules import checking, definitions
from leywarden_rules.house_rules.catalogue import Catalogue
from leywarden_rules.house_rules.layers import DEFINITIONS, SCOPES, Document
from leywarden_rules.settings import Settings


def with_definition(document: Document, definition: Definition) -> Document:
    """It takes the place of one with its id. Raises the first mistake that it has."""
    catalogue = Catalogue([definition])
    for mistake in catalogue.mistakes.values():
        raise mistake
    listed = _by_id(document) | {definition.system_id: definitions.stored(definition)}
    return _fitted(document | {DEFINITIONS: list(listed.values())}, definition.system_id, catalogue)


def without_definition(document: Document, system_id: str) -> Document:
    kept = [each for key, each in _by_id(document).items() if key != system_id]
    return _fitted(document | {DEFINITIONS: kept}, system_id, Catalogue())


def _by_id(document: Document) -> dict[str, dict[str, Any]]:
    return {each.get("adds_to") or each["id"]: each for each in document.get(DEFINITIONS, ())}


def _fitted(document: Document, system_id: str, catalogue: Catalogue) -> Document:
    """Drops the system's house rules for settings that are gone, or that can no longer have their value."""
    section = document.pop(system_id, {})
    if catalogue.exists(system_id):
        document[system_id] = _kept(section, catalogue.named(system_id).settings, "")
    return document


def _kept(layer: Document, kind: type[Settings], scope: str) -> Document:
    return {
        key: {name: _kept(inner, kind, key) for name, inner in value.items()} if key in SCOPES else value
        for key, value in layer.items()
        if key in SCOPES or checking.fits(kind, key, value, scope)
    }
