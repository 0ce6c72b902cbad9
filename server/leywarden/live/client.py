"""One browser's connection: sending to it, and the limits on it."""

import asyncio
import time

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from leywarden import limits
from leywarden.ledger.records import PairedBrowser
from leywarden.live.uploads import Uploads
from leywarden.logs import log
from leywarden.protocol.replies import Reply

encode = msgspec.json.Encoder().encode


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
        self._allowance: float = limits.MESSAGE_BURST
        self._counted_at = time.monotonic()

    def send(self, reply: Reply) -> None:
        send_to([self], encode(reply))

    def send_opening(self, reply: Reply) -> None:
        """Sends a welcome or a missed ruling. These raise the backlog limit, or no browser could join a large table."""
        message = encode(reply)
        buffered = self.socket.transport.get_write_buffer_size() if not self.socket.transport.is_closing() else 0
        self.most_backlog = max(self.most_backlog, limits.BACKLOG_BYTES + buffered + len(message))
        send_to([self], message)

    async def send_paced(self, reply: Reply) -> None:
        """Sends part of an export, waiting while the browser has not read the earlier parts."""
        await self.socket.send(encode(reply), text=True)

    async def close(self, code: int, reason: str) -> None:
        """Aborts after a second, since a browser that has stopped reading never finishes the closing handshake."""
        try:
            await asyncio.wait_for(self.socket.close(code, reason), 1)
        except TimeoutError:
            self.socket.transport.abort()

    def within_rate(self) -> bool:
        now = time.monotonic()
        allowance = min(limits.MESSAGE_BURST, self._allowance + (now - self._counted_at) * limits.MESSAGES_PER_SECOND)
        within = allowance >= 1
        self._allowance, self._counted_at = allowance - within, now
        return within


def send_to(clients: list[Client], message: bytes) -> None:
    """Never waits, so that one browser cannot hold up a table. One that has stopped reading is cut off."""
    # Without compression every connection takes the same bytes, which `websockets.broadcast` would frame anew for each.
    frame = Frame(Opcode.TEXT, message).serialize(mask=False)
    for client in clients:
        transport = client.socket.transport
        if client.socket.protocol.state is not State.OPEN or transport.is_closing():
            continue
        if transport.get_write_buffer_size() > client.most_backlog:
            log.warning("slow reader dropped", origin=client.origin)
            transport.abort()
        else:
            transport.write(frame)
