"""Replies as whole text frames (RFC 6455, 5.2). Without compression, a frame is the same for every connection."""

import struct

import msgspec

from leywarden import piecewise
from leywarden.protocol.replies import Reply

_encode = msgspec.json.Encoder().encode
_FINAL_TEXT = 0x81
_SHORT, _MEDIUM, _LONG = (struct.Struct(f"!BB{size}").pack for size in ("", "H", "Q"))


def framed(reply: Reply) -> bytes:
    message = _encode(reply)
    return _header(len(message)) + message


def framed_in_pieces(reply: Reply) -> bytes:
    """The same for one that may be large, on a thread that must let the event loop run meanwhile."""
    parts = piecewise.parts(reply)
    return b"".join([_header(sum(map(len, parts))), *parts])


def _header(size: int) -> bytes:
    if size < 126:
        return _SHORT(_FINAL_TEXT, size)
    return _MEDIUM(_FINAL_TEXT, 126, size) if size < 1 << 16 else _LONG(_FINAL_TEXT, 127, size)
