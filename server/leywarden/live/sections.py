"""A section of a sheet crosses a connection once, with a name. From then on the name alone stands for it."""

import sys

import msgspec
from msgspec.structs import force_setattr

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.protocol.requests import Quote, Rehearse, Request, Submit
from leywarden_rules.sheet import SECTIONS, Sheet
from leywarden_rules.text import say


class _Named(msgspec.Struct, frozen=True, gc=False):
    field: str
    section: object
    size: int


class NamedSections:
    """Those that one browser has sent."""

    def __init__(self) -> None:
        self._named: dict[tuple[str, str], _Named] = {}  # by field and name; oldest first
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
            self._bytes -= self._named.pop(next(iter(self._named))).size
        for key in sheet.sections.items():
            named = self._named.get(key)
            if named and not getattr(sheet, named.field):
                force_setattr(sheet, named.field, named.section)
            else:
                self._keep(key, sheet)
        sheet.sections.clear()

    def _keep(self, key: tuple[str, str], sheet: Sheet) -> None:
        field, name = key
        if field not in SECTIONS:
            raise Rejected("malformed", say("A sheet has no section called {name}.", name=field))
        if not (section := getattr(sheet, field)):
            raise Rejected("resend", say("The server needs the whole sheet again."))
        if replaced := self._named.pop(key, None):
            self._bytes -= replaced.size
        # Python finds an attribute sooner by an interned name.
        named = self._named[key] = _Named(sys.intern(field), section, len(name) + len(msgspec.json.encode(section)))
        self._bytes += named.size
