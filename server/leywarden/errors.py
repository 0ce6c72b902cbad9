"""The one exception that becomes an `error` reply."""

from leywarden.protocol.replies import ErrorCode
from leywarden_rules.text import Words, english


class Rejected(Exception):
    """The request was turned down, and changed nothing."""

    def __init__(self, code: ErrorCode, message: Words) -> None:
        super().__init__(english(message))
        self.code: ErrorCode = code
        self.message = message
