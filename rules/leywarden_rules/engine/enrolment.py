"""Which system an actor plays by: the GM's choice for it, else that for its base actor, else the table's."""

from leywarden_rules.commands import Enrol, Join
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.state import NO_SYSTEM, Joined
from leywarden_rules.systems import system_of
from leywarden_rules.text import say


def enrol(r: EngineDraft, command: Enrol) -> None:
    _take_up(r, command.system or _inherited(r), own=bool(command.system))
    if not (command.system or r.before.own_system):
        return
    for actor, token in r.party.items():
        if token.sheet.base == r.actor and not token.state.own_system and token.state.system != r.state.system:
            _take_up(EngineDraft(r.context, actor, token), r.state.system, own=False)


def join(r: EngineDraft, _: Join) -> None:
    own = r.state.own_system
    _take_up(r, r.state.system if own else _inherited(r), own=own)


def _inherited(r: EngineDraft) -> str:
    base = r.party.get(r.sheet.base)
    return base.state.system if base and base.state.own_system else r.context.case.rules.system or NO_SYSTEM


def _take_up(r: EngineDraft, system_id: str, *, own: bool) -> None:
    r.context.title, r.context.minor = say("Enrolment"), True
    newcomer = system_id != r.state.system
    r.emit(Joined(system_id, own))
    r.adopt(system_of(system_id))
    if newcomer:
        r.system.enrol(r)
    r.system.sync(r)
