"""A section of a sheet crosses a connection once, with a name. From then on the name alone stands for it."""

import msgspec
from msgspec.structs import force_setattr

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.protocol.requests import Quote, Rehearse, Request, Submit
from leywarden_rules.sheet import SECTIONS, Sheet
from leywarden_rules.text import say


class NamedSections:
    """Those that one browser has sent."""

    def __init__(self) -> None:
        self._named: dict[tuple[str, str], tuple[object, int]] = {}  # by field and name, with its size; oldest first
        self._bytes = 0

    def fill(self, request: Request) -> None:
        """Makes the sheets whole in a request that has just been decoded."""
        if isinstance(request, (Submit, Quote)):
            if request.sheet and request.sheet.sections:
                self._fill(request.sheet)
        elif isinstance(request, Rehearse):
            for step in request.steps:
                self.fill(step)

    def _fill(self, sheet: Sheet) -> None:
        while self._bytes > limits.SECTION_BYTES:
            self._bytes -= self._named.pop(next(iter(self._named)))[1]
        for key in sheet.sections.items():
            field = key[0]
            if field not in SECTIONS:
                raise Rejected("malformed", say("A sheet has no section called {name}.", name=field))
            if section := getattr(sheet, field):
                size = len(key[1]) + len(msgspec.json.encode(section))
                self._bytes += size - self._named.pop(key, (None, 0))[1]
                self._named[key] = (section, size)
            elif named := self._named.get(key):
                force_setattr(sheet, field, named[0])
            else:
                raise Rejected("resend", say("The server needs the whole sheet again."))
        sheet.sections.clear()
