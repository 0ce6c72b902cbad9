"""Running the server: start, announce, serve, drain."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

from websockets import CloseCode
from websockets.asyncio.server import Server, ServerConnection, serve

from leywarden import limits, pairing, practice
from leywarden.autostart import server_command
from leywarden.keeping.backups import Backups
from leywarden.ledger import access, database, queries
from leywarden.ledger.database import Handle
from leywarden.ledger.store import Ledger
from leywarden.live import health
from leywarden.live.hub import Hub, fair_face
from leywarden.live.session import Session
from leywarden.live.site import Site
from leywarden.live.socket import Socket
from leywarden.web import Web
from leywarden_rules.dice import Face


class Running(NamedTuple):
    hub: Hub
    backups: Backups
    port: int
    url: str
    local_url: str  # on this computer, past any proxy
    code: str  # opens a new table or, unless the server has a public address, its world's own
    practice_link: str


@asynccontextmanager
async def running(
    data: Path,
    host: str = "127.0.0.1",
    port: int = 0,
    public_url: str = "",
    face: Face = fair_face,
    *,
    backups: int = limits.BACKUPS_KEPT,
    stop: asyncio.Event | None = None,
) -> AsyncIterator[Running]:
    """`stop` is set when the server's owner asks for that."""
    ledger = Ledger(data)
    try:
        hub = Hub(ledger, face)
        code, practice_code = await ledger.write(_first_codes, shared=bool(public_url))
        kept = Backups(data / database.FILE_NAME, backups, hub.counts)
        kept.sweep()
        # The library logs every broken handshake, such as a port scan's, with a traceback.
        logging.getLogger("websockets.server").setLevel(logging.CRITICAL)

        async def connected(socket: ServerConnection) -> None:
            if socket.request and socket.request.path.endswith("?errand"):
                from leywarden.live.errands import Visit  # no ruling needs it, so it is kept out of the start

                await Visit(site, socket).run()
            else:
                await Session(hub, cast(Socket, socket)).run()

        server = await serve(
            connected,
            host,
            port,
            process_request=Web(hub, host, public_url),
            create_connection=Socket,
            compression=None,
            max_size=limits.MESSAGE_BYTES,
            max_queue=4,
            server_header=None,
            backlog=1024,
        )
        port = next(iter(server.sockets)).getsockname()[1]
        shown = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        local_url = f"http://{shown}:{port}"
        url = public_url or local_url
        options = ["--public-url", public_url] * bool(public_url)
        options += ["--backups", str(backups)] * (backups != limits.BACKUPS_KEPT)
        site = Site(
            hub=hub,
            backups=kept,
            url=url,
            shared=bool(public_url),
            login_command=server_command(data, host, port, *options),
            stop=stop or asyncio.Event(),
        )
        chores = (hub.watch_tables(), health.watch(hub), kept.watch(), site.finish_last_restore())
        housekeeping = [asyncio.create_task(each) for each in chores]
        try:
            yield Running(hub, kept, port, url, local_url, code, f"{url}/#code={practice_code}")
        finally:
            for task in housekeeping:
                task.cancel()
            await _drain(server, hub)
            await asyncio.gather(*housekeeping, return_exceptions=True)  # until a backup under way has been removed
    finally:
        ledger.close()


def _first_codes(db: Handle, *, shared: bool) -> tuple[str, str]:
    table = queries.practice_table(db) or queries.add_table(db, pairing.new_table_id(), practice.NAME, practice=True)
    return pairing.new_code(db, None if shared else access.NEW_OR_OWN), pairing.new_code(db, table.key)


async def _drain(server: Server, hub: Hub) -> None:
    """Lets commands under way commit. A browser that misses its answer gets it when it reconnects."""
    server.close(code=CloseCode.SERVICE_RESTART)
    with suppress(TimeoutError):
        await asyncio.wait_for(server.wait_closed(), limits.DRAIN_SECONDS - 2)
    for client in hub.clients:
        client.socket.transport.abort()
    with suppress(TimeoutError):
        await asyncio.wait_for(server.wait_closed(), 1)
    await asyncio.gather(*(room.table.save_snapshot() for room in hub.rooms.values()), return_exceptions=True)


def _allow_enough_files() -> None:
    """With the usual 256 or 1024 open files, connections could use them all up and leave the ledger none."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * limits.CONNECTIONS if hard == resource.RLIM_INFINITY else min(2 * limits.CONNECTIONS, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def prepare_process() -> asyncio.Event:
    """Returns the event that a signal to stop will set."""
    _allow_enough_files()
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    names = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        names.append(signal.SIGHUP)  # its terminal was closed
    for name in names:
        # Windows has no loop.add_signal_handler.
        signal.signal(name, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop
