"""House rules that are too large for one message arrive in pieces, so that whatever was exported can be imported."""

from typing import Any

import msgspec
from msgspec.structs import replace

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.protocol.requests import Configure, Upload
from leywarden_rules.text import say


class Uploads:
    """One connection's pieces. They are used once."""

    def __init__(self) -> None:
        self._text = bytearray()
        self._pieces = 0

    def add(self, upload: Upload) -> None:
        if not upload.piece:
            self._take()
        if upload.piece != self._pieces:
            raise _interrupted()
        self._text += upload.text.encode()
        self._pieces += 1
        if len(self._text) > limits.HOUSE_RULES_BYTES:
            self._take()
            raise Rejected("invalid", say("House rules may take up {most} MB.", most=limits.HOUSE_RULES_BYTES >> 20))

    def filled_in(self, request: Configure) -> Configure:
        if not request.uploaded:
            return request
        if not (text := self._take()):
            raise _interrupted()
        if request.uploaded == "toml":
            return replace(request, toml=text.decode())
        try:
            return replace(request, toml=None, document=msgspec.json.decode(text, type=dict[str, Any]))
        except (msgspec.DecodeError, RecursionError) as error:
            raise Rejected("malformed", say("The message cannot be read: {cause}", cause=str(error))) from error

    def _take(self) -> bytearray:
        text, self._text, self._pieces = self._text, bytearray(), 0
        return text


def _interrupted() -> Rejected:
    return Rejected("invalid", say("Not all of the house rules arrived. Try again."))
