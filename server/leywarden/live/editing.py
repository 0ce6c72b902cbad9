"""Answers the system editor. A connection keeps its last draft, for test casts, the lab and a download."""

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.live import uploads
from leywarden.live.client import Client
from leywarden.live.frames import framed_in_pieces
from leywarden.protocol import replies, requests
from leywarden.table import defining, trying
from leywarden.table.table import Table
from leywarden_rules.house_rules.definition_files import to_file
from leywarden_rules.text import say


async def grammar(table: Table, request: requests.Grammar) -> replies.Reply:
    return replies.Primer(request.id, await table.worker.aside(lambda: defining.schema()))


async def sketch(table: Table, client: Client, request: requests.Sketch) -> replies.Reply | bytes:
    pieces, rules = client.uploads.take() if request.uploaded else [], table.rules
    if request.table:
        return await table.worker.aside(lambda: defining.checked_row(rules, request))
    if request.system or request.uploaded == "toml":

        def opened() -> bytes:
            file = uploads.as_text(b"".join(pieces)) if request.uploaded == "toml" else None
            return framed_in_pieces(defining.opened(rules, request, file))

        return await table.worker.aside(opened)

    def checked() -> tuple[replies.Sketched, defining.Draft | None]:
        whole = replace(request, definition=uploads.as_document(b"".join(pieces))) if request.uploaded else request
        return defining.checked(rules, whole)

    reply, client.draft = await table.worker.aside(checked)
    return reply


async def try_out(table: Table, client: Client, request: requests.Try) -> replies.Reply | bytes:
    draft, rules = defining.sound(client.draft)
    system_id, time = draft.definition.system_id, table.memory.time
    if bench := request.bench:
        return await table.worker.aside(trying.tried, request, bench, system_id, rules, table.face)
    own = table.enrolled(request.actor) if request.actor else None
    return await table.worker.aside(lambda: framed_in_pieces(trying.seated(request, own, system_id, rules, time)))


async def download(table: Table, client: Client, request: requests.Export) -> replies.Reply:
    if not (draft := client.draft):
        raise Rejected("invalid", say("Mend the draft's mistake first."))
    await client.send_paced(replies.Chunk(request.id, await table.worker.aside(lambda: to_file(draft.definition))))
    stem = draft.definition.id or f"{draft.definition.adds_to}-additions"
    return replies.File(request.id, f"{stem}.toml", "application/toml")
