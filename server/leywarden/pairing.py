"""Pairing: a short-lived code is traded, once, for a token that only one page origin can use."""

import hashlib
import re
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.ledger import access, queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import PairedBrowser, TableInfo
from leywarden.ledger.store import Ledger
from leywarden.protocol.replies import Paired
from leywarden.protocol.requests import Pair
from leywarden_rules.text import say

_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # no look-alikes such as 0 and O; ten of these make 49 bits


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _code_digest(code: str) -> bytes:
    return _digest(re.sub(r"[\W_]", "", code).upper())


def new_code(db: Handle, table: int | None, made_by: str | None = None) -> str:
    """For this key, or with None for a new table. It ends if the browser that made it is revoked."""
    code = "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(2))
    access.add_code(db, _code_digest(code), table, made_by, time.time(), limits.CODE_SECONDS)
    return code


def code_id(code: str) -> str:
    return access.code_id(_code_digest(code))


def new_table_id() -> str:
    return secrets.token_hex(6)


def _minute() -> int:
    return int(time.monotonic() // 60)


class Pairing:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._minute = 0
        self._tries: Counter[str] = Counter()

    async def pair(self, request: Pair, origin: str, *, proxied: bool = False) -> Paired:
        """Through a proxy, a code never leads to a table that it was not made for: other groups come that way."""
        with self._attempt(origin):
            paired = await self._ledger.write(_redeem_code, request, "" if proxied else request.table, origin)
            if paired is None:
                raise _bad_code()
            return paired

    async def inspect(self, code: str, own_table: str, origin: str) -> TableInfo | None:
        """The table that the code would open, or None for a new one."""
        with self._attempt(origin):
            opens = await self._ledger.read(_opens, code, own_table)
            if opens is None:
                raise _bad_code()
            return opens[0]

    async def claim(self, code: str, origin: str) -> str:
        """Returns the owner's token. Only one browser has one at a time."""
        with self._attempt(origin):
            if token := await self._ledger.write(_claim, code, origin):
                return token
            raise Rejected("not-paired", say("That link is used or expired. Double-click the launcher again."))

    @contextmanager
    def _attempt(self, origin: str) -> Iterator[None]:
        if (minute := _minute()) != self._minute:
            self._minute, self._tries = minute, Counter()
        tries = self._tries
        if tries[origin] >= limits.WRONG_CODES_PER_MINUTE or tries.total() >= limits.ALL_WRONG_CODES_PER_MINUTE:
            raise Rejected("limit", say("Too many wrong pairing codes. Wait a minute and try again."))
        tries[origin] += 1  # counted first, so that guesses sent at once are limited too
        try:
            yield
        except LedgerError:
            tries[origin] -= 1
            raise
        tries[origin] -= 1

    async def holder(self, token: str, origin: str) -> PairedBrowser:
        """A table's browser, or the owner's."""
        browser = await self._ledger.read(access.browser, _digest(token))
        if browser is None:
            raise Rejected("not-paired", say("This browser is not paired with the server."))
        if browser.origin != origin:
            raise Rejected("not-paired", say("This browser was paired from another address. Pair it again."))
        return browser

    async def browser(self, token: str, origin: str) -> PairedBrowser:
        browser = await self.holder(token, origin)
        if browser.table == access.OWNER:
            raise Rejected("not-paired", say("This browser is not paired with the server."))
        return browser


def _bad_code() -> Rejected:
    message = say(
        "That pairing code is wrong, used or expired. For a new one, double-click the launcher on the server's "
        "computer, or run `leywarden start` there."
    )
    return Rejected("not-paired", message)


def _opens(db: Handle, code: str, own_table: str) -> tuple[TableInfo | None] | None:
    """The table in a tuple, (None,) for a new one, or None for a bad code."""
    match access.find_code(db, _code_digest(code), time.time()):
        case (access.NEW_OR_OWN,):
            return (queries.table_by_id(db, own_table),)
        case (int(key),) if key != access.OWNER:
            return (queries.table(db, key),)
        case (None,):
            return (None,)
    return None


def _redeem_code(db: Handle, request: Pair, own_table: str, origin: str) -> Paired | None:
    if (opens := _opens(db, request.code, own_table)) is None:
        return None
    access.use_code(db, _code_digest(request.code))
    table = opens[0] or queries.add_table(db, new_table_id(), request.name or "New table", practice=False)
    taken = {each.label for each in access.browsers(db, table.key)}
    labels = chain([request.label], (f"{request.label[:240]} {n}" for n in count(2)))
    label = next(each for each in labels if each not in taken)
    return Paired(request.id, _add_browser(db, table.key, origin, label), table.id, label)


def _claim(db: Handle, code: str, origin: str) -> str:
    if access.find_code(db, _code_digest(code), time.time()) != (access.OWNER,):
        return ""
    access.use_code(db, _code_digest(code))
    access.forget_owner(db)
    return _add_browser(db, access.OWNER, origin, "")


def _add_browser(db: Handle, table: int, origin: str, label: str) -> str:
    token = secrets.token_urlsafe(32)
    browser = PairedBrowser(secrets.token_hex(6), table, origin, label, time.time_ns() // 1_000_000)
    access.add_browser(db, browser, _digest(token))
    return token
