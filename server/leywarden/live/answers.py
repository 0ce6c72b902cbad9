"""The answer to each request of a browser that has signed in."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Coroutine, Iterable
from typing import Any

from websockets import CloseCode

from leywarden import __version__, limits, pairing, secrecy
from leywarden.errors import Rejected
from leywarden.ledger import access, queries
from leywarden.ledger.database import Handle
from leywarden.live import importing, uploads
from leywarden.live.client import Client
from leywarden.live.frames import framed_in_pieces
from leywarden.live.hub import Hub
from leywarden.live.reading import TOO_DEEP
from leywarden.live.room import Room
from leywarden.protocol import replies, requests
from leywarden.protocol.replies import Reply
from leywarden.table import amending, configuring, history, rehearsing, roster, submitting, viewing
from leywarden.table.memory import Gist
from leywarden.table.table import Table
from leywarden_rules import srd
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules import files as rule_files
from leywarden_rules.house_rules.catalogue import Catalogue
from leywarden_rules.state import NO_SYSTEM
from leywarden_rules.text import say, slug
from leywarden_rules.views import SpellEffect

# A reply, which may be framed already, or the gist of a new ruling, which has gone to everyone at the table.
Answer = Reply | bytes | Gist | None

SLOW = {
    requests.History,
    requests.OwnCasts,
    requests.Explain,
    requests.Export,
    requests.Simulate,
    requests.ReadRandomTable,
    requests.Rehearse,
    requests.Grammar,
    requests.Sketch,
    requests.Try,
}


def answer(hub: Hub, room: Room, client: Client, request: requests.Request) -> Coroutine[Any, Any, Answer]:
    if isinstance(request, requests.Submit):
        return submitting.submit(room.table, request, has_lease=client is room.lease_holder)
    return _answer(hub, room, client, request)


async def _answer(hub: Hub, room: Room, client: Client, request: requests.Request) -> Answer:
    table, has_lease = room.table, client is room.lease_holder
    match request:
        case requests.Quote():
            return replies.Quoted(request.id, await submitting.quote(table, request))
        case requests.Confirm():
            await room.confirm(client, request)
            return None
        case requests.Amend():
            return await amending.amend(table, request, has_lease=has_lease)
        case requests.Rehearse():
            return await rehearsing.rehearse(request)
        case requests.Ping():
            return replies.Pong(request.id, room.epoch, has_lease)
        case requests.Overlap():
            return replies.Suppress(request.id, tuple(_suppressed(table, request.effects)))
        case requests.Roster():
            return await _roster(table, request)
        case requests.History():
            return await table.ledger.scan(history.page, table.info.key, table.memory.head, request)
        case requests.OwnCasts():
            return await table.ledger.scan(history.own_casts, table.info.key, table.memory.head, request)
        case requests.Explain():
            return await _explain(table, request)
        case requests.Fetch() | requests.Waiting():
            roots = request.rulings if isinstance(request, requests.Fetch) else sorted(table.memory.waiting)
            return await table.read(lambda db: _page(db, table, request.id, roots), size=len(roots))
        case requests.Rules():
            async with table.lock:
                return await table.worker.aside(lambda: framed_in_pieces(configuring.rule_book(table, request.id)))
        case requests.Upload():
            client.uploads.add(request)
            return replies.Done(request.id)
        case requests.Configure():
            return await _configure(table, client, request)
        case requests.ReadRandomTable():
            pieces = client.uploads.take()
            return await table.worker.aside(lambda: importing.read(request, pieces))
        case requests.Grammar():
            from leywarden.live import editing

            return await editing.grammar(table, request)
        case requests.Sketch():
            from leywarden.live import editing

            return await editing.sketch(table, client, request)
        case requests.Try():
            from leywarden.live import editing

            return await editing.try_out(table, client, request)
        case requests.Export():
            return await _export(table, client, request)
        case requests.Browsers():
            return await _browsers(room, client, request)
        case requests.Invite():
            assert client.browser
            code = await hub.ledger.write(pairing.new_code, table.info.key, client.browser.id)
            return replies.Invitation(request.id, code, pairing.code_id(code), limits.CODE_SECONDS)
        case requests.Spellbook():
            return _spellbook(table, request)
        case requests.Simulate():
            from leywarden.live import lab

            return await lab.simulate(hub, table, client, request)
    raise Rejected("invalid", say("This browser has already signed in."))


def known_systems(catalogue: Catalogue | None = None) -> tuple[replies.SystemInfo, ...]:
    """Without a table's catalogue, those that are installed."""
    return tuple(replies.SystemInfo(*each) for each in (catalogue or Catalogue()).listing())


def welcome(table: Table, request_id: str) -> replies.Welcome:
    info, memory = table.info, table.memory
    return replies.Welcome(
        id=request_id,
        table=info.id,
        name=info.name,
        server=__version__,
        practice=info.practice,
        system=table.rules.system,
        head=memory.head,
        confirmed=table.confirmed,
        time=memory.time,
        casters=viewing.listed(table.casters()),
        systems=known_systems(table.rules.systems),
    )


async def _roster(table: Table, request: requests.Roster) -> Reply | bytes:
    size = len(table.memory.casters if request.actors is None else request.actors)
    if table.worker.is_small(size):
        return roster.listing(table, request)
    async with table.lock:
        return await table.worker.aside(lambda: framed_in_pieces(roster.listing(table, request)))


async def _explain(table: Table, request: requests.Explain) -> bytes:
    caster, rules, time = table.enrolled(request.actor), table.rules, table.memory.time
    if caster.state.system == NO_SYSTEM:
        raise Rejected("not-enrolled", say("{name} plays by no magic system.", name=caster.sheet.name))

    def explained() -> bytes:
        guide = secrecy.public_guide(request.actor, caster, rules, time, request.by)
        return framed_in_pieces(replies.Explained(request.id, guide))

    return await table.worker.aside(explained)


def _page(db: Handle, table: Table, request_id: str, roots: Iterable[int]) -> bytes:
    records = queries.latest(db, table.info.key, roots)
    return framed_in_pieces(replies.Page(request_id, tuple(map(viewing.ruling, records))))


async def _configure(table: Table, client: Client, request: requests.Configure) -> Answer:
    if request.uploaded:
        pieces = client.uploads.take()
        request = await table.worker.aside(lambda: uploads.filled_in(request, b"".join(pieces)))
    else:
        try:
            await table.worker.aside(rule_files.check_depth, request.document)
        except RuleError as error:
            raise Rejected("limit", TOO_DEEP) from error
    result = await configuring.configure(table, request)
    return result if isinstance(result, Gist) else await table.worker.aside(framed_in_pieces, result)


def _suppressed(table: Table, effects: Iterable[SpellEffect]) -> Iterable[str]:
    """For each spell, the first caster whose system has a rule on overlapping effects decides for all of them."""
    groups = defaultdict(list)
    for effect in effects:
        groups[srd.usual_id(effect.spell)].append(effect)
    for spell, group in groups.items():
        for effect in group:
            caster = table.memory.casters.get(effect.caster)
            if caster and (system := table.rules.system_named(caster.state.system)).overlap:
                yield from system.overlap(table.rules.settings(system, caster.sheet, effect.caster, "", spell), group)
                break


async def _export(table: Table, client: Client, request: requests.Export) -> Reply:
    from leywarden.table import exports

    stem = slug(table.info.name) or "leywarden"
    if request.format == "draft":
        from leywarden.live import editing

        return await editing.download(table, client, request)
    if request.format == "rules":
        text = await table.worker.aside(lambda: rule_files.to_toml(table.rules.document))
        await client.send_paced(replies.Chunk(request.id, text))
        return replies.File(request.id, f"{stem}-house-rules.toml", "application/toml")
    kind = exports.FORMATS[request.format]
    client.send(replies.Chunk(request.id, kind.opening(table.info.name)))
    for first in range(1, table.memory.head + 1, exports.STRETCH):
        text = await table.ledger.scan(exports.stretch, table.info.key, first, kind)
        await client.send_paced(replies.Chunk(request.id, text))
    return replies.File(request.id, f"{stem}-{kind.suffix}", kind.mime)


async def _browsers(room: Room, asker: Client, request: requests.Browsers) -> Reply:
    ledger, key = room.table.ledger, room.table.info.key
    own = asker.browser and asker.browser.id
    if request.cancel:
        await ledger.write(access.cancel_code, key, request.cancel)
    if request.rename and not await ledger.write(access.rename, key, request.rename, request.label.strip()):
        raise Rejected("invalid", say("Give it a name that no other browser of this table has."))
    if request.revoke:
        await ledger.write(access.revoke, key, request.revoke, ledger.path)
        room.revoked.add(request.revoke)
        revoked = [client for client in room.clients if client.browser and client.browser.id == request.revoke]
        for client in revoked:
            client.browser = None
            room.leave(client)
            client.send(replies.Error("", "not-paired", say("A GM has unpaired this browser.")))
        await asyncio.gather(*(client.close(CloseCode.POLICY_VIOLATION, "unpaired") for client in revoked))
    online = {client.browser.id for client in room.clients if client.browser}
    listed = (
        replies.Browser(each.id, each.label, each.origin, each.paired_at, each.id in online, each.id == own)
        for each in await ledger.read(access.browsers, key)
    )
    codes = (replies.OpenCode(*each) for each in await ledger.read(access.open_codes, key, time.time()))
    return replies.BrowserList(request.id, tuple(listed), tuple(codes))


def _spellbook(table: Table, request: requests.Spellbook) -> Reply:
    caster = table.enrolled(request.actor)
    found = (srd.find(known.id, caster.sheet.edition) for known in caster.sheet.spells)
    return replies.Spells(request.id, tuple(spell for spell in found if spell))
