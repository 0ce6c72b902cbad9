"""One browser's connection: sending to it, and the limits on it."""

import asyncio
import time

import msgspec
from websockets.asyncio.server import ServerConnection, broadcast

from leywarden import limits
from leywarden.ledger.records import PairedBrowser
from leywarden.logs import log
from leywarden.protocol.replies import Reply

encode = msgspec.json.Encoder().encode


class Client:
    def __init__(self, socket: ServerConnection) -> None:
        self.socket = socket
        self.origin = socket.request.headers.get("Origin", "") if socket.request else ""
        self.browser: PairedBrowser | None = None
        self.foundry = False  # it can hold the lease
        self._allowance: float = limits.MESSAGE_BURST
        self._counted_at = time.monotonic()

    def send(self, reply: Reply) -> None:
        send_to([self], encode(reply))

    async def send_paced(self, reply: Reply) -> None:
        """For bulk: waits while the browser is behind."""
        await self.socket.send(encode(reply), text=True)

    async def close(self, code: int, reason: str) -> None:
        """A browser that has stopped reading would never finish the closing handshake."""
        try:
            await asyncio.wait_for(self.socket.close(code, reason), 1)
        except TimeoutError:
            self.socket.transport.abort()

    def within_rate(self) -> bool:
        if self._allowance < 1:
            now = time.monotonic()
            self._allowance = min(
                limits.MESSAGE_BURST, self._allowance + (now - self._counted_at) * limits.MESSAGES_PER_SECOND
            )
            self._counted_at = now
            if self._allowance < 1:
                return False
        self._allowance -= 1
        return True


def send_to(clients: list[Client], message: bytes) -> None:
    """Never waits, so that one browser cannot hold up a table. One that has stopped reading is cut off."""
    for client in clients:
        transport = client.socket.transport
        if not transport.is_closing() and transport.get_write_buffer_size() > limits.BACKLOG_BYTES:
            log.warning("slow reader dropped", origin=client.origin)
            transport.abort()
    broadcast([client.socket for client in clients if not client.socket.transport.is_closing()], message, text=True)
