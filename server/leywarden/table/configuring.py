"""Changing a table's house rules. Each change is a record, whose number is the rules' version."""

from copy import deepcopy
from typing import Any, get_args

from msgspec.structs import replace

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.ledger.records import Part
from leywarden.protocol.replies import Difference, RuleBook, Ruled, RulesPreview
from leywarden.protocol.requests import Configure
from leywarden.table.memory import Gist
from leywarden.table.preparing import prepare
from leywarden.table.previewing import differences
from leywarden.table.table import Prepared, Table
from leywarden_rules import house_rules, srd, systems
from leywarden_rules.commands import Enrol, Value
from leywarden_rules.engine import panels, referee
from leywarden_rules.formulas import FormulaError
from leywarden_rules.house_rules import DEFINITIONS, EVERY_SYSTEM, HouseRules, definitions, drafts
from leywarden_rules.house_rules.files import check_depth, from_toml, to_toml
from leywarden_rules.sheet import Edition
from leywarden_rules.srd.classes import CLASSES
from leywarden_rules.state import NO_SYSTEM
from leywarden_rules.text import Words, english, say, slug, users_words
from leywarden_rules.views import Button, Card, Row

_MOST_ROWS = 30
_LONGEST_LIST = 200  # characters


def rule_book(table: Table, request_id: str) -> RuleBook:
    known = table.rules.systems
    defaults = {name: {key: dict(v) for key, v in known.named(name).class_defaults.items()} for name in known.ids()}
    schemas = {name: house_rules.schema(name, known) for name in (EVERY_SYSTEM, *known.ids())}
    spells = {srd.usual_id(key): spell.name for each in get_args(Edition) for key, spell in srd.spells(each).items()}
    version, document = table.memory.rules, table.rules.document
    return RuleBook(request_id, version, document, schemas, defaults, tuple(CLASSES), spells, srd.renamed())


async def configure(table: Table, request: Configure) -> Gist | Ruled | RulesPreview:
    async def rule() -> Prepared | RulesPreview:
        if not request.by.gm:
            raise Rejected("forbidden", say("Only a GM can change the house rules."))
        if request.version not in (None, table.memory.rules):
            raise Rejected("conflict", say("Someone else changed the house rules first. Reload them and try again."))
        wanted = request
        if request.restore:
            wanted = replace(request, document=(await table.rules_of(request.restore)).document or None)
        try:
            rules = await table.worker.aside(lambda: _checked(table, wanted))
            parts, changed = await table.worker.aside(lambda: _effect_on_party(table, rules))
        except FormulaError as error:
            raise Rejected("invalid", say("The house rules were not changed. {cause}", cause=str(error))) from error
        settings = await table.worker.aside(lambda: _changed_settings(table, rules))
        if request.preview:
            return RulesPreview(request.id, rules.document, tuple(settings), tuple(changed))
        lines = (say("{setting}: {value}", setting=each.label, value=each.after) for each in settings[:_MOST_ROWS])
        rows = tuple(Row(line, gm=True) for line in lines)
        card = Card(say("House rules changed"), "", "done", rows, _undo(table), minor=True)
        record = replace(table.blank_record(request, None), parts=tuple(parts), card=card)
        record = replace(record, document=rules.document, rules=record.number)
        return await table.worker.aside(prepare, table, record, rules)

    result: Gist | Ruled | RulesPreview = await table.once(request.id, rule)
    return result


def _undo(table: Table) -> tuple[Button, ...]:
    """For the card of the next change. Its versions are text, since a button's numbers are small."""
    versions: dict[str, Value] = {"restore": str(table.memory.rules), "version": str(table.memory.head + 1)}
    return (Button("restore", "undo-rules", say("Undo"), "gm", versions),) if table.rules.system else ()


def _checked(table: Table, request: Configure) -> HouseRules:
    rules = house_rules.check(_document(table, request), table.rules.document)
    if len(to_toml(rules.document).encode()) > limits.HOUSE_RULES_BYTES:  # their export could not be imported
        raise Rejected("invalid", say("House rules may take up {most} MB.", most=limits.HOUSE_RULES_BYTES >> 20))
    return rules


def _document(table: Table, request: Configure) -> dict[str, Any]:
    document = from_toml(request.toml) if request.toml is not None else request.document
    check_depth(document)
    document = dict(table.rules.document if document is None else document)
    if request.system or not any(slug(key) == "system" and value for key, value in document.items()):
        document["system"] = request.system or table.rules.system
    if (show := request.show) and show.system not in ("system", DEFINITIONS):
        document[show.system] = {**document.get(show.system, {}), "shown_tables": list(show.tables)}
    if not (request.restore or any(slug(key) == DEFINITIONS for key in document)):
        document[DEFINITIONS] = table.rules.document.get(DEFINITIONS, [])
    if request.definition is not None:
        check_depth(request.definition)
        document = drafts.with_definition(document, definitions.read(request.definition))
    if request.forget:
        document = drafts.without_definition(document, request.forget)
        if document["system"] == request.forget and not systems.exists(request.forget):
            name = table.rules.system_named(request.forget).name
            raise FormulaError(f"This table plays {name}. Pick another system first.")
    if rule := request.turn_on:
        # For every system, since it stands for a feature that the caster keeps if the table changes its magic.
        document[EVERY_SYSTEM] = layer = deepcopy(document.get(EVERY_SYSTEM, {}))
        for key in ("caster", rule.actor, "spell", rule.spell):
            layer = layer.setdefault(key, {})
        layer[rule.setting] = True
    return document


def _effect_on_party(table: Table, rules: HouseRules) -> tuple[list[Part], list[Difference]]:
    memory = table.memory
    parts, changed = [], []
    _check_nobody_is_stranded(table, rules)
    for actor, caster in memory.casters.items():
        part = Part(actor=actor, previous=memory.last[actor], sheet=caster.sheet, before=caster.state)
        # An onlooker who only pressed a card's button is known to the table, but was never enrolled.
        if rules.system != table.rules.system and not caster.state.own_system and caster.state.system != NO_SYSTEM:
            case = replace(table.case(Enrol(), actor, caster), rules=rules)
            decision = referee.decide(case, table.face)
            if decision.outcome == "refused" and decision.card:
                raise FormulaError(f"For {caster.sheet.name}: {english(decision.card.rows[0].text)}")
            part = memory.part(decision.changes[0])
        after = part.after
        try:
            panels.readout(actor, after, rules, memory.time)
        except FormulaError as error:
            raise FormulaError(f"For {caster.sheet.name}, {error}") from error
        old = panels.describe(actor, caster, table.rules, memory.time)
        new = panels.describe(actor, after, rules, memory.time)
        changed += differences(caster, old, after, new)
        if part.events or old != new:
            parts.append(part)
    return parts, changed


def _check_nobody_is_stranded(table: Table, rules: HouseRules) -> None:
    """Those who follow the table move with it, but a system that was chosen for a caster must stay."""
    for system_id, definition in table.rules.systems.definitions.items():
        if not (definition.adds_to or rules.systems.exists(system_id)):
            casters = table.memory.casters.values()
            names = [each.sheet.name for each in casters if each.state.own_system and each.state.system == system_id]
            if names:
                listed = ", ".join(names[:_MOST_ROWS])
                raise FormulaError(f"{definition.name} is played by {listed}. Give them another system first.")


def _changed_settings(table: Table, new: HouseRules) -> list[Difference]:
    old = table.rules
    changes = []
    if old.system != new.system:
        changes.append(
            Difference("", say("Magic system"), old.system_named(old.system).name, new.system_named(new.system).name)
        )
    from leywarden.table import defining  # no ruling needs it, so it is kept out of the start

    changes += defining.changes(old, new)
    was, now_is = _settings(old), _settings(new)
    for place in (place for place in was | now_is if was.get(place) != now_is.get(place)):
        (section, *scopes), key = place
        known = (new if place in now_is else old).systems
        name = users_words(house_rules.schema(section, known)["properties"].get(key, {"title": key})["title"])
        for scope in reversed(scopes[1::2]):
            caster = table.memory.casters.get(scope)
            name = say("{setting}, for {whom}", setting=name, whom=caster.sheet.name if caster else scope)
        if section not in (EVERY_SYSTEM, new.system):
            name = say("{setting}, in {system}", setting=name, system=known.named(section).name)
        before = _shown(was[place]) if place in was else say("its default")
        after = _shown(now_is[place]) if place in now_is else say("back at its default")
        if place not in now_is and _is_gone(section, key, old, new):
            after = say("dropped, since the setting is gone")
        changes.append(Difference("", name, before, say("changed") if after == before else after))
    return changes


def _is_gone(section: str, key: str, old: HouseRules, new: HouseRules) -> bool:
    had, has = (key in rules.system_named(section).settings.__struct_fields__ for rules in (old, new))
    return had and not (has and (section == EVERY_SYSTEM or new.systems.exists(section)))


def _settings(rules: HouseRules) -> dict[tuple[tuple[str, ...], str], Any]:
    return {(heading, key): value for heading, layer in rules.layers() for key, value in layer.items()}


def _shown(value: object) -> Words:
    if isinstance(value, dict) and "rows" in value:
        return say("{count} row(s)", count=len(value["rows"]))
    if isinstance(value, list | dict):
        listed = ", ".join(str(each) for each in value if not isinstance(each, list | dict))
        return listed if 0 < len(listed) <= _LONGEST_LIST else say("a list of {count}", count=len(value))
    if isinstance(value, bool):
        return say("on") if value else say("off")
    return str(value)
