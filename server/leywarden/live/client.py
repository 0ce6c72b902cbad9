"""One browser's connection: sending to it, and the limits on it."""

import asyncio
import time
from typing import TYPE_CHECKING

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.protocol import State

from leywarden import limits
from leywarden.ledger.records import PairedBrowser
from leywarden.live.frames import framed
from leywarden.live.sections import NamedSections
from leywarden.live.uploads import Uploads
from leywarden.logs import log
from leywarden.protocol.replies import Reply

if TYPE_CHECKING:  # no ruling needs it, so it is kept out of the start
    from leywarden.table.defining import Draft


class Client:
    def __init__(self, socket: ServerConnection) -> None:
        self.socket = socket
        self.origin = socket.request.headers.get("Origin", "") if socket.request else ""
        self.browser: PairedBrowser | None = None
        self.foundry = False  # only a Foundry browser can hold the lease
        self.kept_waiting = False  # the server is at work on its request, and reads no more from it meanwhile
        self.may_confirm = -1  # after it loses the lease, the last ruling that it may have applied
        self.most_backlog = limits.BACKLOG_BYTES
        self.uploads = Uploads()
        self.draft: Draft | None = None  # the system editor's
        self.sections = NamedSections()
        self.held: list[bytes] = []  # rulings that it is yet to be sent, which go ahead of anything else
        self._allowance: float = limits.MESSAGE_BURST
        self._counted_at = time.monotonic()

    def send(self, reply: Reply | bytes) -> None:
        """Bytes are a reply that has been framed already."""
        self.write(reply if isinstance(reply, bytes) else framed(reply))

    def send_opening(self, frame: bytes) -> None:
        """Sends a welcome or a missed ruling. These raise the backlog limit, or no browser could join a large table."""
        buffered = self.socket.transport.get_write_buffer_size() if not self.socket.transport.is_closing() else 0
        self.most_backlog = max(self.most_backlog, limits.BACKLOG_BYTES + buffered + len(frame))
        self.write(frame)

    def write(self, frames: bytes = b"") -> None:
        """Never waits, so that one browser cannot hold up a table. One that has stopped reading is cut off."""
        if self.held:
            frames = b"".join([*self.held, frames] if frames else self.held)
            self.held.clear()
        transport = self.socket.transport
        if self.socket.protocol.state is not State.OPEN or transport.is_closing():
            return
        if transport.get_write_buffer_size() > self.most_backlog:
            log.warning("slow reader dropped", origin=self.origin)
            transport.abort()
        else:
            transport.write(frames)

    async def send_paced(self, reply: Reply) -> None:
        """Sends part of an export, waiting while the browser has not read the earlier parts."""
        await self.socket.send(msgspec.json.encode(reply), text=True)

    async def close(self, code: int, reason: str) -> None:
        """Aborts after a second, since a browser that has stopped reading never finishes the closing handshake."""
        self.write()
        try:
            await asyncio.wait_for(self.socket.close(code, reason), 1)
        except TimeoutError:
            self.socket.transport.abort()

    def within_rate(self) -> bool:
        now = time.monotonic()
        allowance = self._allowance + (now - self._counted_at) * limits.MESSAGES_PER_SECOND
        if allowance > limits.MESSAGE_BURST:
            allowance = limits.MESSAGE_BURST
        within = allowance >= 1
        self._allowance, self._counted_at = allowance - within, now
        return within


class Outbox:
    """Writes the rulings that clients hold when the event loop's turn ends. In a row, writes cost half as much."""

    def __init__(self) -> None:
        self._due: list[Client] = []

    def add(self, client: Client) -> None:
        if not self._due:
            asyncio.get_running_loop().call_soon(self._write)
        self._due.append(client)

    def _write(self) -> None:
        due, self._due = self._due, []
        for client in due:
            if client.held:
                client.write()
