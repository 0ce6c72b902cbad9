"""Handles an amendment: reads the ruling's past from the ledger, has it revised, and commits or previews the result."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import Record
from leywarden.overrides import actions
from leywarden.overrides.actions import Action, Redecide
from leywarden.overrides.corrections import AppliedDeltas
from leywarden.overrides.lapsing import has_lapsed
from leywarden.overrides.revising import Revision, Situation, revise
from leywarden.overrides.timeline import NEVER, Timeline
from leywarden.protocol.replies import Previewed, Ruled
from leywarden.protocol.requests import Amend, Submit, User
from leywarden.table import previewing, roster
from leywarden.table.memory import Gist
from leywarden.table.preparing import prepared
from leywarden.table.table import Prepared, Table, now
from leywarden.table.worker import pace
from leywarden_rules.commands import Act, Cast, Clock
from leywarden_rules.dice import Face
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.text import say

_MOST_PREVIEWS = 64


async def amend(table: Table, request: Amend, *, has_lease: bool = False) -> Gist | Ruled | Previewed:
    async def rule() -> Prepared | Previewed:
        confirmed = max(table.confirmed, min(request.confirmed, table.memory.head)) if has_lease else table.confirmed
        situation = await _situation(table, request.ruling, request.key)
        action = actions.permitted(request, situation.versions[-1])
        if _awaits_foundry(situation, confirmed):
            raise Rejected("behind", say("Foundry has not applied this ruling yet. Is a GM's browser connected?"))
        if action.name == "answer" and has_lapsed(situation):
            await _lapse(table, situation, request.by)
            raise Rejected("conflict", say("It is too late to answer that."))
        if request.preview or request.seal:
            shown = await _preview(table, request, action, situation)
            if request.preview or shown.seal != request.seal:
                return shown
        _, revision = await _revised(table, request, action, situation)
        vouched = action.name == "answer" and _leaves_sheet_as_sent(table, revision.record)
        return await prepared(table, replace(revision.record, confirmed=confirmed), vouched=vouched)

    result: Gist | Ruled | Previewed = await table.once(request.id, rule)
    if table.memory.asked and request.action != "answer" and not isinstance(result, Previewed):
        await lapse_questions(table, result.actor if isinstance(result, Gist) else result.ruling.actor, request.by)
    return result


def _leaves_sheet_as_sent(table: Table, answer: Record) -> bool:
    """Whether it follows a cast that was vouched for, and holds no sheet but the one that came with that."""
    asked = table.asked
    if not (asked and asked.vouched and asked.record.root == answer.root):
        return False
    part = answer.parts[0]
    return part.correction is not None and part.correction.sheet is part.sheet is asked.record.parts[0].sheet


async def _preview(table: Table, request: Amend, action: Action, situation: Situation) -> Previewed:
    """It leaves out the reason, which a GM types after reading it."""
    if len(table.previewed) > _MOST_PREVIEWS:
        del table.previewed[next(iter(table.previewed))]
    if any(not 1 <= face <= size for size, faces in request.faces.items() for face in faces):
        raise Rejected("invalid", say("Those dice are not a preview's."))
    if request.faces:
        table.previewed[situation.versions[-1].number] = request.faces
    situation, revision = await _revised(table, replace(request, preview=True, reason=""), action, situation)
    return await previewing.preview(table, request.id, action=action, situation=situation, revision=revision)


def _awaits_foundry(situation: Situation, confirmed: int) -> bool:
    """A correction starts from what was really applied, which Foundry has yet to report."""
    unconfirmed = (version for version in situation.versions if version.number > confirmed)
    return any(part.sent != NO_DELTAS for version in unconfirmed for part in version.parts)


async def lapse_questions(table: Table, actor: str, by: User) -> None:
    """Closes the actor's questions that have lost their point. Any that it cannot close is caught when answered."""
    async with table.lock:
        for root in sorted(root for root, asked in table.memory.asked.items() if asked == actor):
            with suppress(Rejected, LedgerError):
                while root in table.memory.asked:  # the default may lead to a further question
                    situation = await _situation(table, root)
                    if not has_lapsed(situation) or _awaits_foundry(situation, table.confirmed):
                        break
                    await _lapse(table, situation, by)


async def _lapse(table: Table, situation: Situation, by: User) -> None:
    current = situation.versions[-1]
    action = actions.applicable("lapse", current)
    assert action, "only a ruling that asks has a question"
    amendment = Amend(id=f"lapsed/{current.number}", by=by, ruling=current.root, action=action.name)
    _, revision = await _revised(table, amendment, action, situation)
    await table.commit(await prepared(table, revision.record))


async def charge_offline_cast(table: Table, request: Submit, repeat: Ruled, *, has_lease: bool) -> Ruled:
    """A player cast the spell without hearing the first ruling on it, so that ruling is made to match."""
    async with table.lock:
        await table.catch_up()
        situation = await _situation(table, repeat.ruling.root)
        current = situation.versions[-1]
        same_cast = isinstance(current.command, Cast) and current.actor == request.actor
        action = actions.applicable("settle", current)
        if not (action and same_cast and (has_lease or table.info.practice)):
            return repeat
        amendment = Amend(id=f"{request.id}/settled", by=request.by, ruling=current.root, action=action.name)
        _, revision = await _revised(table, amendment, action, situation)
        await table.commit(await prepared(table, revision.record))
        return replace(table.replayed(revision.record), id=request.id, repeat=True)


def check_key(versions: list[Record], key: str) -> None:
    """A restored ledger gives out its lost rulings' numbers again, but never their keys."""
    if key and not (versions and versions[-1].key == key):
        message = say("The ledger no longer has this card's ruling. It was made after the backup that was restored.")
        raise Rejected("invalid", message)


async def _situation(table: Table, root: int, key: str = "") -> Situation:
    applied: AppliedDeltas
    stood = None
    if table.asked and table.asked.record.root == root == table.memory.head:
        record, stood, applied, _ = table.asked
        versions, timeline = [record], Timeline([record], _sole_actor(record))
        check_key(versions, key)
    else:
        versions, timeline, applied = await table.read(
            lambda db: _read_past(db, table, root, key), size=table.memory.head - root
        )
    return Situation(
        versions=versions,
        applied=applied,
        timeline=timeline,
        rules=await table.rules_of(versions[-1].rules) if versions[-1].position else table.rules,
        present=await table.worker.run(roster.present_with, table, [part.actor for part in versions[-1].parts]),
        practice=table.info.practice,
        stood=stood,
        pace=pace,
    )


def _sole_actor(record: Record) -> str:
    """Returns "" where other actors matter too. Deciding an action or a clock tick again may draw in any of them."""
    return record.actor if len(record.parts) == 1 and not isinstance(record.command, (Act, Clock)) else ""


def _read_past(db: Handle, table: Table, root: int, key: str) -> tuple[list[Record], Timeline, AppliedDeltas]:
    versions = queries.versions(db, table.info.key, root)
    _refuse_lost(versions)
    check_key(versions, key)
    if not versions:
        raise Rejected("invalid", say("There is no ruling {number}.", number=root))
    timeline = _read_timeline(db, table, versions[-1].position or NEVER, _sole_actor(versions[-1]))
    return versions, timeline, queries.applied(db, table.info.key, (version.number for version in versions))


def _refuse_lost(records: Iterable[Record]) -> None:
    """Folding again without a lost ruling's events would silently refund it."""
    if lost := next((record for record in records if record.lost), None):
        raise Rejected(
            "invalid",
            say(
                "That cannot be changed, as ruling {number} was lost to damage. Adjust the caster instead.",
                number=lost.number,
            ),
        )


def _read_timeline(db: Handle, table: Table, position: int, actor: str) -> Timeline:
    """Reads back to `position`, and further while a record that was read amends an even earlier ruling."""
    timeline = Timeline([], actor)
    last = table.memory.last.get(actor, 0) if actor else table.memory.head
    for record in queries.backwards(db, table.info.key, last, actor) if position <= last else ():
        pace()
        _refuse_lost([record] if record.parts else [])
        timeline.add(record)
        position = min(position, record.position or NEVER)
        if record.number <= position:  # that is the ruling itself, or the earliest one that was amended
            break
    return timeline


async def _revised(table: Table, request: Amend, action: Action, situation: Situation) -> tuple[Situation, Revision]:
    current = situation.versions[-1]

    def revised() -> Revision:
        face = _faces(table, request, action, current)
        return revise(request, action, situation, face=face, at=now())

    party = situation.timeline.actors or situation.present.casters
    revision = await table.worker.run(revised, size=situation.timeline.size + len(party))
    if situation.timeline.actors and current.position and len(revision.record.parts) > 1:
        # It drew in another actor, as when a cast now spends a borrowed slot, so that actor's past is needed too.
        everyone = await table.read(
            lambda db: _read_timeline(db, table, current.position, ""),
            size=table.memory.head - current.position,
        )
        return await _revised(table, request, action, situation._replace(timeline=everyone))
    return situation, revision


def _faces(table: Table, request: Amend, action: Action, current: Record) -> Face:
    """New dice fall the same way in each preview of a version, and again when the override is applied."""
    if not isinstance(action.step, Redecide) or action.step.rolls_on_apply:
        return table.face
    previewed = table.previewed
    fallen = previewed.setdefault(current.number, {}) if request.preview else previewed.get(current.number, {})
    used: Counter[int] = Counter()

    def face(size: int) -> int:
        faces = fallen.setdefault(size, [])
        if used[size] == len(faces):
            faces.append(table.face(size))
        used[size] += 1
        return faces[used[size] - 1]

    return face
