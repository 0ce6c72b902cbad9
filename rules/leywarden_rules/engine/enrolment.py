"""Which system an actor plays by: the GM's choice for it, else that for its base actor, else the table's."""

from leywarden_rules.commands import Enrol, Join
from leywarden_rules.draft import DEATH, UNCONSCIOUS
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.state import GMS_OWN, NO_SYSTEM, Joined, State
from leywarden_rules.text import Words, say

_OF_NO_SYSTEM = (GMS_OWN, DEATH, UNCONSCIOUS)


def enrol(r: EngineDraft, command: Enrol) -> None:
    _take_up(r, command.system or _inherited(r), own=bool(command.system))
    if r.actor in r.party and (r.before.system, r.before.own_system) != (r.state.system, r.state.own_system):
        _note_change(r)
    if not (command.system or r.before.own_system):
        return
    for actor, token in r.party.items():
        if token.sheet.base == r.actor and not token.state.own_system and token.state.system != r.state.system:
            _take_up(EngineDraft(r.context, actor, token), r.state.system, own=False)


def _note_change(r: EngineDraft) -> None:
    r.set_title(say("Magic system changed"))
    r.note(say("{old} to {new}", old=_choice(r, r.before), new=_choice(r, r.state)))
    for entry in r.before.entries:
        if entry.show != "nowhere" and not r.entry(entry.id):
            system = r.context.case.rules.system_named(r.before.system).name
            r.note(say("{effect} is set aside until a return to {system}.", effect=entry.label, system=system), gm=True)


def _choice(r: EngineDraft, state: State) -> Words:
    name = r.context.case.rules.system_named(state.system).name
    return name if state.own_system else say("{system} (the table's)", system=name)


def join(r: EngineDraft, _: Join) -> None:
    own = r.state.own_system
    _take_up(r, r.state.system if own else _inherited(r), own=own)


def _inherited(r: EngineDraft) -> str:
    base = r.party.get(r.sheet.base)
    return base.state.system if base and base.state.own_system else r.context.case.rules.system or NO_SYSTEM


def _take_up(r: EngineDraft, system_id: str, *, own: bool) -> None:
    r.context.title, r.context.minor = say("Enrolment"), True
    newcomer = system_id != r.state.system
    # Plain dnd5e has no panel on which an effect could be ended.
    r.emit(Joined(system_id, own, _OF_NO_SYSTEM if newcomer and system_id != NO_SYSTEM else ()))
    r.adopt(r.context.case.rules.system_named(system_id))
    if newcomer:
        r.system.enrol(r)
    r.system.sync(r)
