"""The one exception that becomes an `error` reply."""

from leywarden import protocol
from leywarden.protocol.replies import ErrorCode
from leywarden_rules.text import Words, english, say

_OLD_MODULE = say(
    "The Leywarden module is older than its server. On Foundry's setup screen, open Add-on Modules and click Update "
    "beside Leywarden. If you uploaded or copied the module, do that again with module.zip from the server's page."
)
_OLD_SERVER = say(
    "The Leywarden server is older than its module. Download the new Leywarden on the server's computer, and "
    "double-click its launcher in the start-here folder. If the old server runs in a terminal, press Ctrl-C "
    "there first."
)


class Rejected(Exception):
    """The request was turned down, and changed nothing."""

    def __init__(self, code: ErrorCode, message: Words) -> None:
        super().__init__(english(message))
        self.code: ErrorCode = code
        self.message = message


def check_protocol(spoken: int) -> None:
    if spoken != protocol.VERSION:
        raise Rejected("version", _OLD_MODULE if spoken < protocol.VERSION else _OLD_SERVER)
