"""Files arrive as bytes, in pieces, so that they may be larger than a message."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import msgspec
from msgspec.structs import replace

from leywarden import limits, piecewise, plain_text
from leywarden.errors import Rejected
from leywarden.protocol.requests import Configure, Upload
from leywarden_rules.text import say


class Uploads:
    """One connection's pieces. They are used once."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._size = 0

    def add(self, upload: Upload) -> None:
        if not upload.piece:
            self._pieces, self._size = [], 0
        if upload.piece != len(self._pieces) or (upload.piece and not upload.data):
            raise _interrupted()
        self._pieces.append(upload.data)
        self._size += len(upload.data)
        if self._size > limits.UPLOAD_BYTES:
            self.take()
            raise Rejected("invalid", say("A file may take up {most} MB.", most=limits.UPLOAD_BYTES >> 20))

    def take(self) -> list[bytes]:
        pieces, self._pieces, self._size = self._pieces, [], 0
        if not pieces:
            raise _interrupted()
        return pieces


def texts(data: bytes, sizes: Sequence[int]) -> list[str]:
    """Of files that were uploaded end to end."""
    if sum(sizes) != len(data):
        raise _interrupted()
    try:
        return [plain_text.decoded(data[start:end]) for start, end in pairwise((0, *accumulate(sizes)))]
    except plain_text.NotText as error:
        raise Rejected("invalid", say("It cannot be read: {cause}.", cause=str(error))) from error


def filled_in(request: Configure, data: bytes) -> Configure:
    if request.uploaded == "toml":
        return replace(request, toml=as_text(data))
    if request.uploaded == "definition":
        return replace(request, definition=as_document(data))
    return replace(request, toml=None, document=as_document(data))


def _check_size(data: bytes) -> None:
    if len(data) > limits.HOUSE_RULES_BYTES:
        raise Rejected("invalid", say("House rules may take up {most} MB.", most=limits.HOUSE_RULES_BYTES >> 20))


def as_text(data: bytes) -> str:
    """Of house rules, or a part of them."""
    _check_size(data)
    return texts(data, [len(data)])[0]


def as_document(data: bytes) -> dict[str, Any]:
    _check_size(data)
    try:
        return msgspec.convert(piecewise.decoded(data), dict[str, Any])
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise Rejected("malformed", say("The message cannot be read: {cause}", cause=str(error))) from error


def _interrupted() -> Rejected:
    return Rejected("invalid", say("Not all of the file arrived. Try again."))
