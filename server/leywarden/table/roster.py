"""Who is at a table. An actor that was deleted in Foundry leaves memory, and is read from the ledger when needed."""

from collections.abc import Iterable

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger.records import TableSnapshot
from leywarden.protocol.replies import Casters, Done
from leywarden.protocol.requests import Roster, Submit
from leywarden.table import memory, viewing
from leywarden.table.preparing import prepare
from leywarden.table.table import Prepared, Table
from leywarden_rules.commands import Leave
from leywarden_rules.engine import panels
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import NO_SYSTEM, State
from leywarden_rules.text import say
from leywarden_rules.views import Panel

_TYPICAL_CASTER = new_sheet("", "wizard", 5)


def listing(table: Table, request: Roster) -> Casters:
    return Casters(
        id=request.id,
        system=table.rules.system,
        time=table.memory.time,
        head=table.memory.head,
        casters=viewing.listed(table.casters(request.actors)),
        departed=tuple(actor for actor in request.actors or () if table.memory.has_left(actor)),
        newcomer=_newcomers_panel(table),
    )


def _newcomers_panel(table: Table) -> Panel | None:
    """A typical character's, which also says whether a monster's spells are nameless."""
    state = State(system=table.rules.system or NO_SYSTEM)
    character, monster = (
        panels.describe("", CasterSnapshot(replace(_TYPICAL_CASTER, npc=npc), state), table.rules, table.memory.time)
        for npc in (False, True)
    )
    return character and monster and replace(character, nameless=monster.nameless)


def leave(table: Table, request: Submit, command: Leave, confirmed: int) -> Prepared | Done:
    """The record has no parts, since nobody's state changes and thousands may leave at once."""
    if not request.by.gm:
        raise Rejected("forbidden", say("Only a GM can do that."))
    present = tuple(actor for actor in dict.fromkeys(command.actors) if actor in table.memory.casters)
    if not present:
        return Done(request.id)
    return prepare(table, table.blank_record(request, Leave(present), confirmed=confirmed), table.rules)


def present_with(table: Table, actors: Iterable[str]) -> TableSnapshot:
    """The table as it is now, with those of these actors that have left put back, for reading only."""
    wanted = {actor: table.memory.last[actor] for actor in actors if table.memory.has_left(actor)}
    if not wanted:
        return table.memory

    departed = {actor: table.read_in_step(memory.last_seen, actor, number) for actor, number in wanted.items()}
    return replace(table.memory, casters=table.memory.casters | departed)
