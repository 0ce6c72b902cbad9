"""Amendments: who may make which, and when."""

from sqlite3 import Connection

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.records import Record
from leywarden.protocol.replies import Previewed, Ruled
from leywarden.protocol.requests import Amend, Submit
from leywarden.table import previewing, viewing
from leywarden.table.controls import TITLES
from leywarden.table.revising import Revision
from leywarden.table.table import Table
from leywarden.table.timeline import NEVER, Timeline
from leywarden_rules.commands import Act, Cast, Clock
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.text import say
from leywarden_rules.views import Deltas

_OWNERS_ACTIONS = ("answer", "withdraw", "abort", "missed", "claim")
_MOST_PREVIEWS = 64


async def amend(table: Table, request: Amend, *, holder: bool = False) -> Ruled | Previewed:
    async def rule() -> Ruled | Previewed:
        memory = table.memory
        confirmed = max(table.confirmed, min(request.confirmed, memory.head)) if holder else table.confirmed
        versions, timeline, applied = await _context(table, request.ruling)
        _check_permission(request, versions[-1])
        _check_timing(request, versions, confirmed)
        revision = await _revision(table, request, versions, timeline, applied)
        if request.preview:
            if len(table.previewed) > _MOST_PREVIEWS:
                del table.previewed[next(iter(table.previewed))]
            return await previewing.preview(revision)
        return await table.commit(replace(revision.record, confirmed=confirmed))

    return await table.once(request.id, rule)


async def settle(table: Table, request: Submit, repeat: Ruled, *, holder: bool) -> Ruled:
    """A player cast anyway without hearing that it was refused or held. It happened, so it is charged now."""
    async with table.lock:
        await table.catch_up()
        versions, timeline, applied = await _context(table, repeat.ruling.root)
        current = versions[-1]
        same_cast = isinstance(current.command, Cast) and current.actor == request.actor
        # One that was allowed meanwhile is paid for, but its button would cast the spell a second time.
        owed = not current.position or (current.plan is not None and current.gone is None)
        if not owed or current.unsettled or not (same_cast and (holder or table.info.practice)):
            return repeat
        settling = Amend(f"{request.id}/settled", request.by, repeat.ruling.root, "settle")
        revision = await _revision(table, settling, versions, timeline, applied)
        return Ruled(request.id, (await table.commit(revision.record)).ruling, repeat=True)


_Context = tuple[list[Record], Timeline, dict[tuple[int, str], Deltas]]


async def _context(table: Table, root: int) -> _Context:
    newest = table.newest
    # A question is usually answered at once. With nothing after it and no deltas, the ledger has nothing to add.
    if newest and newest.root == root == table.memory.head and all(part.sent == NO_DELTAS for part in newest.parts):
        return [newest], Timeline([newest] if newest.position else [], _sole_actor(newest)), {}
    return await table.ledger.read(_stored_context, table.info.key, root)


def _sole_actor(record: Record) -> str:
    """Deciding an action again may draw in another actor."""
    return record.actor if len(record.parts) == 1 and not isinstance(record.command, Act | Clock) else ""


def _stored_context(db: Connection, table: int, root: int) -> _Context:
    versions = queries.versions(db, table, root)
    if not versions:
        raise Rejected("invalid", say("There is no ruling {number}.", number=root))
    current = versions[-1]
    timeline = Timeline.read(db, table, current.position or NEVER, _sole_actor(current))
    return versions, timeline, queries.applied(db, table, (version.number for version in versions))


async def _revision(
    table: Table, request: Amend, versions: list[Record], timeline: Timeline, applied: dict[tuple[int, str], Deltas]
) -> Revision:
    current = versions[-1]
    rules = await table.rules_of(current.rules) if current.position else table.rules
    revision = Revision(table, request, versions, timeline, applied, rules)
    if timeline.actors and current.position and len(revision.record.parts) > 1:
        # It drew in another actor, as when a cast now spends a borrowed slot, so that one's past is needed too.
        everyone = await table.ledger.read(Timeline.read, table.info.key, current.position, "")
        return Revision(table, request, versions, everyone, applied, rules)
    return revision


def _check_permission(request: Amend, current: Record) -> None:
    if request.action not in TITLES and request.action not in _OWNERS_ACTIONS:
        raise Rejected("invalid", say("There is no amendment called {action}.", action=request.action))
    if request.by.gm:
        return
    question = current.card.question if current.card else None
    gms_question = request.action == "answer" and question is not None and question.who == "gm"
    if request.action not in _OWNERS_ACTIONS or request.preview or gms_question:
        raise Rejected("forbidden", say("Only a GM can override a ruling."))
    if not request.actor or request.actor != current.actor:
        raise Rejected("forbidden", say("That ruling is for another player's character."))


def _check_timing(request: Amend, versions: list[Record], confirmed: int) -> None:
    current, action = versions[-1], request.action
    stale = request.revision != current.number
    if stale and (action not in _OWNERS_ACTIONS or (action == "answer" and request.revision)):
        name = (current.amended_by or current.by).name
        raise Rejected("conflict", say("{name} changed this ruling first, so nothing was done. Look again.", name=name))
    possible = {
        "answer": current.outcome == "asking",
        "withdraw": current.outcome == "held",
        "abort": current.plan is not None and current.gone is not None,
        "missed": current.gone == "live" and not current.unsettled,
        "claim": current.plan is not None and current.gone is None,
    }
    if not possible.get(action, action in viewing.controls(current)):
        raise Rejected(
            "conflict" if action in possible else "invalid", say("That can no longer be done to this ruling.")
        )
    unconfirmed = (version for version in versions if version.number > confirmed)
    if any(part.sent != NO_DELTAS for version in unconfirmed for part in version.parts):
        raise Rejected("behind", say("Foundry has not applied this ruling yet. Is a GM's browser connected?"))
