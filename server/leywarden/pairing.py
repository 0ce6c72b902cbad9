"""Pairing: a short-lived code is traded, once, for a token that only one page origin can use."""

import hashlib
import re
import secrets
import time
from collections import Counter

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.ledger import access, queries
from leywarden.ledger.database import Handle, LedgerError
from leywarden.ledger.records import PairedBrowser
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
    """A code for this table, or with None for a new one. It ends if the browser that made it is revoked."""
    code = "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(2))
    access.add_code(db, _code_digest(code), table, made_by, time.time(), limits.CODE_SECONDS)
    return code


def new_table_id() -> str:
    return secrets.token_hex(6)


def _minute() -> int:
    return int(time.monotonic() // 60)


class Pairing:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._minute = 0
        self._tries: Counter[str] = Counter()

    async def pair(self, request: Pair, origin: str) -> Paired:
        if (minute := _minute()) != self._minute:
            self._minute, self._tries = minute, Counter()
        tries = self._tries
        if tries[origin] >= limits.WRONG_CODES_PER_MINUTE or tries.total() >= limits.ALL_WRONG_CODES_PER_MINUTE:
            raise Rejected("limit", say("Too many wrong pairing codes. Wait a minute and try again."))
        tries[origin] += 1  # counted first, so that guesses sent at once are limited too
        try:
            paired = await self._ledger.write(_redeem_code, request, origin)
        except LedgerError:
            tries[origin] -= 1
            raise
        if paired is None:
            message = say("That pairing code is wrong, used or expired. Run `leywarden pair` for a new one.")
            raise Rejected("not-paired", message)
        tries[origin] -= 1
        return paired

    async def browser(self, token: str, origin: str) -> PairedBrowser:
        browser = await self._ledger.read(access.browser, _digest(token))
        if browser is None:
            raise Rejected("not-paired", say("This browser is not paired with the server."))
        if browser.origin != origin:
            raise Rejected("not-paired", say("This browser was paired from another address. Pair it again."))
        return browser


def _redeem_code(db: Handle, request: Pair, origin: str) -> Paired | None:
    opens = access.take_code(db, _code_digest(request.code), time.time())
    if opens is None:
        return None
    if opens[0] is None:
        table = queries.add_table(db, new_table_id(), request.name or "New table", practice=False)
    else:
        table = queries.table(db, opens[0])
    token = secrets.token_urlsafe(32)
    browser = PairedBrowser(secrets.token_hex(6), table.key, origin, request.label, time.time_ns() // 1_000_000)
    access.add_browser(db, browser, _digest(token))
    return Paired(request.id, token, table.id)
