"""A websocket that can hand a message straight to whoever is ready for it, without waking a task."""

from collections.abc import Callable

from websockets import Frame, Opcode
from websockets.asyncio.server import ServerConnection
from websockets.protocol import Event

_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Socket(ServerConnection):
    """Messages that nobody is ready for, or that come in pieces, wait in the library's queue for `next_message`."""

    ready: Callable[[bytes], None] | None = None
    queued = 0

    def process_event(self, event: Event) -> None:
        if isinstance(event, Frame) and event.fin and event.opcode in _DATA:
            if self.ready and not self.queued and event.opcode is not Opcode.CONT:
                self.ready(bytes(event.data))
                return
            self.queued += 1
        super().process_event(event)
