"""The systems that one table can play: those that are installed, and those that its house rules define."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from leywarden_rules import formulas, systems
from leywarden_rules.definitions.format import Definition
from leywarden_rules.definitions.mistakes import Mistake, suggestion
from leywarden_rules.mechanics.tables import RandomTable
from leywarden_rules.system import System
from leywarden_rules.systems import presets
from leywarden_rules.text import Words, say, slug, users_words

_MOST_PARTS = 30_000  # that a table's systems may have before another is added
_USUAL_EFFORT = 400
Tables = Mapping[str, Sequence[RandomTable]]  # by setting


class RuleError(formulas.FormulaError):
    """The message names the setting and the cause."""


class Listed(NamedTuple):
    id: str
    name: str
    summary: Words
    group: Words
    kind: Literal["python", "preset", "own"]


class Catalogue:
    def __init__(self, definitions: Sequence[Definition] = ()) -> None:
        self.definitions = {definition.system_id: definition for definition in definitions}
        self.mistakes: dict[str, formulas.FormulaError] = {}  # of the definitions that cannot be played
        self.weight = 1  # how many ordinary rulings the longest of its own systems' is worth
        self.shares = False  # one of them may change every caster in a ruling
        self._built: dict[str, System[Any]] = {}
        for system_id in self.definitions:
            self.build(system_id, {})

    def build(self, system_id: str, replaced: Tables) -> None:
        """The steps of a table's rows use the system's names, so the two are compiled together."""
        from leywarden_rules.definitions.building import build

        definition = self.definition(system_id) or Definition(adds_to=system_id)
        if definition.adds_to and not systems.exists(system_id):
            return
        try:
            if sum(each.size for name, each in self._built.items() if name != system_id) > _MOST_PARTS:
                raise Mistake("the table's other systems are already too large together; delete one")
            self._built[system_id] = build(definition, systems.get(system_id) if definition.adds_to else None, replaced)
            self.weight = max(self.weight, self._built[system_id].effort // _USUAL_EFFORT)
            self.shares |= self._built[system_id].shares
        except formulas.FormulaError as error:
            # One that was stored may clash with a plug-in that has changed since. Its table still opens.
            self.mistakes[system_id] = error
            fault = say("Its rules have a mistake: {cause}.", cause=str(error))
            self._built[system_id] = replace(
                systems.PLAIN, id=system_id, name=definition.name or system_id, fault=fault
            )

    def definition(self, system_id: str) -> Definition | None:
        """None for a Python system with nothing added."""
        if system_id in self.definitions or not systems.is_preset(system_id):
            return self.definitions.get(system_id)
        return presets.definition(system_id)

    def named(self, system_id: str) -> System[Any]:
        """One that is not there is a stand-in, with a `fault`."""
        return self._built.get(system_id) or systems.system_of(system_id)

    def exists(self, system_id: str) -> bool:
        return system_id in self._built or systems.exists(system_id)

    def is_as_shipped(self, system_id: str) -> bool:
        """No plug-in, definition or row's steps have a part in it."""
        return system_id not in self._built and (system_id in systems.SHIPPED or systems.is_preset(system_id))

    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*systems.ids(), *self._built)))

    def listing(self) -> list[Listed]:
        """It compiles no preset."""
        return [self._listed(system_id) for system_id in self.ids()]

    def _listed(self, system_id: str) -> Listed:
        own = self.definitions.get(system_id)
        if own and not own.adds_to:
            return Listed(system_id, own.name, own.summary, say("Your own"), "own")
        if systems.is_preset(system_id):
            heading = presets.heading(system_id)
            summary, group = users_words(heading["summary"]), users_words(heading["group"])
            return Listed(system_id, heading["name"], summary, group, "preset")
        system = self.named(system_id)
        group = say("Detailed systems") if system_id in systems.SHIPPED else say("Plug-ins")
        return Listed(system_id, system.name, system.summary, group, "python")

    def id_of(self, written: str, *, section: bool = False) -> str:
        """Accept a system's id or its name, in any case."""
        wanted = id_for(written)
        if self.exists(wanted):
            return wanted
        if wanted in systems.faults():
            raise RuleError(systems.absence(wanted))
        for listed in self.listing():
            if id_for(listed.name) == wanted:
                return listed.id
        hint = "; settings belong under a system's heading, such as [all]" if section else ""
        raise RuleError(f'"{written}" is not a magic system{suggestion(wanted, self.ids())}{hint}')


def id_for(name: str) -> str:
    return slug(name.replace("&", " and "))
