"""Finding past rulings."""

from collections.abc import Callable

from leywarden import secrecy
from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Record
from leywarden.plain_text import card_lines
from leywarden.protocol.replies import CastList, Page, PastCast
from leywarden.protocol.requests import History, OwnCasts
from leywarden.table import viewing
from leywarden_rules.commands import Act, Cast, Trigger
from leywarden_rules.views import Card

MOST_SCANNED = 50_000  # records for one page; the next page goes on from there


def page(db: Handle, table: int, head: int, request: History) -> Page:
    found, before = _search(db, table, head, request, lambda record: not request.actor or record.part(request.actor))
    return Page(request.id, tuple(map(viewing.ruling, found)), before)


def own_casts(db: Handle, table: int, head: int, request: OwnCasts) -> CastList:
    def card(record: Record) -> Card | None:
        own = record.actor == request.actor and isinstance(record.command, Cast | Act | Trigger)
        return secrecy.owners_card(record, request.by) if own else None

    found, before = _search(db, table, head, History(request.id, request.before, actor=request.actor), card)
    casts = (PastCast(record.ruled_at, record.visibility, seen) for record in found if (seen := card(record)))
    return CastList(request.id, tuple(casts), before)


def _search(
    db: Handle, table: int, head: int, request: History, wanted: Callable[[Record], object]
) -> tuple[list[Record], int]:
    """One page of records, and where the next starts."""
    last = min(head, request.before - 1) if request.before else head
    first = max(1, last - MOST_SCANNED + 1)
    words = request.search.casefold().split()
    found: list[Record] = []
    for record in queries.with_cards(db, table, first, last, newest_first=True, actor=request.actor, words=words):
        if not (wanted(record) and _mentions(record, words)):
            continue
        if len(found) == request.limit:
            return found, found[-1].root
        found.append(record)
    return found, first if first > 1 else 0


def _mentions(record: Record, words: list[str]) -> bool:
    if not (words and record.card):
        return True
    text = " ".join([*card_lines(record.card), record.by.name]).casefold()
    return all(word in text for word in words)
