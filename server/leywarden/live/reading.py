"""Turns a message into a request, or into the error that answers it. It sends nothing, so any thread may run it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from leywarden import limits, piecewise, protocol
from leywarden.errors import Rejected
from leywarden.live.sections import NamedSections
from leywarden.protocol.replies import Error
from leywarden.protocol.requests import Request
from leywarden_rules.text import say

TOO_DEEP = say("The message is nested more than {most} deep.", most=limits.NESTING)
_ANY_REQUEST = protocol.union_of(Request)
_decode = msgspec.json.Decoder(_ANY_REQUEST).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError)


class _Named(msgspec.Struct):
    id: str = ""


def read(message: bytes, sections: NamedSections, decode: Callable[[bytes], Request] = _decode) -> Request | Error:
    try:
        request = decode(message)
        sections.fill(request)
    except Rejected as error:
        rejected = error
    except RecursionError:
        rejected = Rejected("limit", TOO_DEEP)
    except _UNREADABLE as error:
        cause = str(error).replace("`$.", "`")[:300]
        rejected = Rejected("malformed", say("The message cannot be read: {cause}", cause=cause))
    else:
        return request
    request_id = ""
    with suppress(*_UNREADABLE, RecursionError):
        request_id = msgspec.json.decode(message, type=_Named).id[:64]
    return Error(request_id, rejected.code, rejected.message)


async def read_any(message: bytes, sections: NamedSections) -> Request | Error:
    """One of very many lists and objects is read on a thread."""
    if piecewise.is_tangled(message):
        return await asyncio.to_thread(read, message, sections, _untangled)
    return read(message, sections)


def _untangled(message: bytes) -> Any:
    return msgspec.convert(piecewise.decoded(message), _ANY_REQUEST, str_keys=True)
