"""A websocket that hands the usual message straight to whoever is ready for it."""

from collections.abc import Callable
from typing import Any

from websockets import Frame, Opcode
from websockets.asyncio.server import ServerConnection
from websockets.frames import apply_mask  # type: ignore[attr-defined]
from websockets.protocol import Event, State

# RFC 6455, 5.2: a final text frame, masked, whose length is in the next two bytes. Four bytes of mask follow those.
_USUAL_START = b"\x81\xfe"
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Socket(ServerConnection):
    """A command nearly always comes as one whole frame in one read, and is then taken without the library's parser.

    That gets all else: short, long and split messages, pings, and any message that must wait.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.ready: Callable[[bytes], None] | None = None
        self.queued = 0  # messages that the library holds. Whoever takes one from `recv` counts it off.
        self._unparsed = 0  # bytes that it holds, of a frame that is not whole yet
        self._is_mid_message = False

    def data_received(self, data: bytes) -> None:
        is_usual = data.startswith(_USUAL_START) and len(data) > 8 and len(data) == 8 + (data[2] << 8 | data[3])
        is_next = not (self.queued or self._unparsed or self._is_mid_message)
        if is_usual and is_next and self.ready and self.protocol.state is State.OPEN:
            self.ready(apply_mask(data[8:], data[4:8]))
        else:
            self._unparsed += len(data)
            super().data_received(data)

    def process_event(self, event: Event) -> None:
        if isinstance(event, Frame):
            size = len(event.data)
            self._unparsed -= size + (6 if size < 126 else 8 if size < 1 << 16 else 14)
            if event.opcode in _DATA:
                self.queued += event.fin
                self._is_mid_message = not event.fin
        else:  # the handshake
            self._unparsed = 0
        super().process_event(event)
