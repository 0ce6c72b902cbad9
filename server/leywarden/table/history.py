"""Finding past rulings."""

from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Record
from leywarden.plain_text import card_lines
from leywarden.protocol.replies import Page
from leywarden.protocol.requests import History
from leywarden.table import viewing

MOST_SCANNED = 50_000  # records for one page; the next page goes on from there


def page(db: Handle, table: int, head: int, request: History) -> Page:
    last = min(head, request.before - 1) if request.before else head
    first = max(1, last - MOST_SCANNED + 1)
    words = request.search.casefold().split()
    found: list[Record] = []
    for record in queries.with_cards(db, table, first, last, newest_first=True, actor=request.actor, words=words):
        if (request.actor and not record.part(request.actor)) or not _mentions(record, words):
            continue
        if len(found) == request.limit:
            return Page(request.id, tuple(map(viewing.ruling, found)), found[-1].root)
        found.append(record)
    return Page(request.id, tuple(map(viewing.ruling, found)), first if first > 1 else 0)


def _mentions(record: Record, words: list[str]) -> bool:
    if not (words and record.card):
        return True
    text = " ".join([*card_lines(record.card), record.by.name]).casefold()
    return all(word in text for word in words)
