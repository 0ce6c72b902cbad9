"""The system editor's drafts: checking one as it is typed, and telling how one differs from what is saved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from leywarden.errors import Rejected
from leywarden.protocol.replies import Difference, Fault, Sketched
from leywarden.protocol.requests import Sketch
from leywarden_rules import house_rules, systems
from leywarden_rules.definitions.format import Definition, label_for
from leywarden_rules.definitions.mistakes import Mistake
from leywarden_rules.formulas import FormulaError
from leywarden_rules.house_rules import DEFINITIONS, EVERY_SYSTEM, Document, HouseRules, definitions, drafts, values
from leywarden_rules.house_rules.catalogue import Tables
from leywarden_rules.house_rules.files import check_depth, from_toml
from leywarden_rules.mechanics.steps import Step, Steps
from leywarden_rules.mechanics.tables import RandomTable, TableRow
from leywarden_rules.system import System
from leywarden_rules.text import Text, Words, say, users_words
from leywarden_rules.views import Word

_LONGEST_SHOWN = 120  # characters


class Draft(NamedTuple):
    """A connection's last draft. It has `rules` unless it has a mistake."""

    definition: Definition
    rules: HouseRules | None = None  # only those of its own system

    def among(self, document: Document) -> Document:
        """The table's house rules, as they would be if it were saved."""
        return drafts.with_definition(document, self.definition)


def schema() -> dict[str, Any]:
    from leywarden_rules.definitions import forms  # most tables never load the compiler

    return forms.schema()


def sound(draft: Draft | None) -> tuple[Draft, HouseRules]:
    if not (draft and draft.rules):
        raise Rejected("invalid", say("The draft has a mistake, or the server has not seen it yet."))
    return draft, draft.rules


def opened(rules: HouseRules, request: Sketch, file: str | None) -> Sketched:
    """A system of the table's or a file, to start a draft from."""
    try:
        if file is not None:
            if not definitions.is_definition(written := from_toml(file)):
                raise Mistake("It has no name, so it is not a system's file; house rules have an import of their own")
            definition = definitions.read(written)
        else:
            definition = _saved(rules, request.system)
    except FormulaError as error:
        raise Rejected("invalid", say("It cannot be opened. {cause}.", cause=str(error))) from error
    return Sketched(request.id, definition.system_id, _words(definition), definition=definitions.stored(definition))


def checked(rules: HouseRules, request: Sketch) -> tuple[Sketched, Draft | None]:
    try:
        check_depth(request.definition)
        definition = definitions.read(request.definition)
    except FormulaError as error:
        return Sketched(request.id, fault=_fault(error)), None
    system_id, draft, fault = definition.system_id, Draft(definition), None
    try:
        document = draft.among({key: rules.document[key] for key in (EVERY_SYSTEM, system_id) if key in rules.document})
    except FormulaError as error:
        fault = _fault(error)
    else:
        try:
            draft = Draft(definition, house_rules.check(document, {DEFINITIONS: document[DEFINITIONS]}))
        except FormulaError as error:
            message = say("One of this table's house rules does not fit it. {cause}", cause=str(error))
            fault = Fault((), message, message)
    return Sketched(request.id, system_id, _words(definition), fault), draft


def checked_row(rules: HouseRules, request: Sketch) -> Sketched:
    """The steps of one row that a house rule gives a saved system's table. A fault's path starts at the steps."""
    from leywarden_rules.definitions.building import build

    words: tuple[Word, ...] = ()
    try:
        definition = _saved(rules, request.system)
        check_depth(request.steps)
        row = TableRow(1, 1, "", steps=values.read(request.steps, Steps, inspect.type_info(Steps)))
        replaced = {request.table: [RandomTable((row,))]}
        words = _words(definition, replaced)
        build(definition, _base_of(definition), replaced)
    except FormulaError as error:
        fault, to_steps = _fault(error), ("table", request.table, "rows", 0, "steps")
        path = fault.path[len(to_steps) :] if fault.path[: len(to_steps)] == to_steps else fault.path
        return Sketched(request.id, request.system, words, Fault(path, fault.cause, fault.cause))
    return Sketched(request.id, request.system, words)


def _saved(rules: HouseRules, system: str) -> Definition:
    system_id = rules.systems.id_of(system)
    return rules.systems.definition(system_id) or Definition(adds_to=system_id)


def _base_of(definition: Definition) -> System[Any] | None:
    return systems.get(definition.adds_to) if definition.adds_to else None


def _fault(error: FormulaError) -> Fault:
    return Fault(error.path, str(error), error.cause) if isinstance(error, Mistake) else Fault((), *[str(error)] * 2)


def _words(definition: Definition, replaced: Tables | None = None) -> tuple[Word, ...]:
    """There are none if its names clash."""
    from leywarden_rules.definitions import building, glossary

    with suppress(FormulaError):
        builder = building.Builder(definition, _base_of(definition), replaced or {})
        return tuple(glossary.words(definition, builder.names, builder.tables))
    return ()


def changes(old: HouseRules, new: HouseRules) -> Iterator[Difference]:
    was, now_is = old.systems.definitions, new.systems.definitions
    for system_id in (each for each in was | now_is if was.get(each) != now_is.get(each)):
        name = (new if system_id in now_is else old).system_named(system_id).name
        if not old.systems.exists(system_id):
            yield Difference("", name, "", say("a new system"))
        elif system_id not in now_is:
            gone = say("as it is shipped") if new.systems.exists(system_id) else say("deleted")
            yield Difference("", name, say("your own version"), gone)
        else:
            before = old.systems.definition(system_id) or Definition(adds_to=system_id)
            for place, *sides in list(_edits(before, now_is[system_id])) or [(say("Version"), "", say("your own"))]:
                yield Difference("", say("{system}: {place}", system=name, place=place), *sides)


_Edit = tuple[Words, Words, Words]  # its place, before and after


def _edits(old: Definition, new: Definition) -> Iterator[_Edit]:
    keys = schema()["properties"]
    for key in Definition.__struct_fields__:
        before, after, title = getattr(old, key), getattr(new, key), users_words(keys[key]["title"])
        if before == after or key == "group":
            continue
        if keys[key].get("widget") == "steps":
            yield from _step_edits(title, before, after)
        elif keys[key].get("widget") == "parts":
            for name in before | after:
                yield from _part_edits(say("{kind} {name}", kind=title, name=name), before.get(name), after.get(name))
        else:
            yield title, _shown(before), _shown(after)


def _part_edits(place: Words, before: Any, after: Any) -> Iterator[_Edit]:
    if before == after:
        return
    if before is None or after is None:
        yield place, "", say("added") if before is None else say("removed")
    elif isinstance(after, str):
        yield place, _shown(before), _shown(after)
    else:
        for field in msgspec.structs.fields(after):
            was, now_is = getattr(before, field.name), getattr(after, field.name)
            inner = say("{place}, {key}", place=place, key=field.encode_name.replace("_", " "))
            if was != now_is and field.type == Steps:
                yield from _step_edits(place if field.name == "steps" else inner, was, now_is)
            elif was != now_is:
                yield inner, _shown(was), say("changed") if _shown(was) == _shown(now_is) else _shown(now_is)


def _step_edits(place: Words, before: Sequence[Step], after: Sequence[Step]) -> Iterator[_Edit]:
    def nth(index: int) -> Words:
        return say("{place}, step {number}", place=place, number=index + 1)

    for how, *ends in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone, come = list(range(*ends[:2])), list(range(*ends[2:]))
        while how != "equal" and gone and come and type(before[gone[0]]) is type(after[come[0]]):
            yield from _part_edits(nth(come[0]), before[gone.pop(0)], after[come.pop(0)])
        if how != "equal":
            yield from ((nth(index), _sentence(before[index]), say("removed")) for index in gone)
            yield from ((nth(index), "", _sentence(after[index])) for index in come)


def _sentence(step: Step) -> Words:
    holes = (field for field in msgspec.structs.fields(step) if f"{{{field.encode_name}}}" in step.sentence.template)
    sentence = Text(step.sentence.template, {each.encode_name: _shown(getattr(step, each.name)) for each in holes})
    return say("{step}, if {test}", step=sentence, test=_shown(step.only_if)) if step.only_if else sentence


def _shown(value: object) -> Words:
    if isinstance(value, bool):
        return say("on") if value else say("off")
    if isinstance(value, dict):
        value = tuple(f"{label_for(key)} {item}" for key, item in value.items())
    if isinstance(value, tuple):
        if not all(isinstance(each, str) for each in value):
            return say("{count} row(s)", count=len(value))
        value = ", ".join(value)
    text = "" if value is None else str(value)
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"
