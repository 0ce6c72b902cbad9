"""Recaps and spreadsheets of a table's rulings, made a few hundred records at a time."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from html import escape
from typing import NamedTuple

from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import Record
from leywarden.overrides.lifecycle import IN_FORCE, status_of
from leywarden.plain_text import card_lines, row_text
from leywarden.secrecy import recap_card
from leywarden_rules.text import english

STRETCH = 500  # records
_COLUMNS = (
    "ruling", "time", "caster", "user", "kind", "title", "outcome", "cost", "dc", "level", "hit points",
    "maximum hit points", "exhaustion", "visibility", "overrides", "details", "time zone",
)  # fmt: skip
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{name}</title><style>
:root {{ color-scheme: light dark; font: 16px/1.5 Georgia, serif }}
body {{ max-width: 44rem; margin: 2rem auto; padding: 0 1rem }}
article {{ border-left: 3px solid #8886; margin: 1rem 0; padding-left: 1rem; break-inside: avoid }}
.success {{ border-color: #3a8f5c }} .failure, .refused {{ border-color: #c0483e }}
h2 {{ font-size: 1.05rem; margin: 0 }} ul {{ margin: 0; padding-left: 1.2rem }} time {{ font-size: .8rem; opacity: .7 }}
</style><h1>{name}</h1>
"""


class Format(NamedTuple):
    suffix: str
    mime: str
    opening: Callable[[str], str]  # from the table's name
    render: Callable[[Iterable[Record]], str]


def stretch(db: Handle, table: int, first: int, kind: Format) -> str:
    return kind.render(queries.with_cards(db, table, first, first + STRETCH - 1, newest_first=False))


def _when(record: Record) -> tuple[str, str]:
    """The time on the server's clock, and its zone."""
    moment = datetime.fromtimestamp(record.ruled_at / 1000, UTC).astimezone()
    return moment.strftime("%Y-%m-%d %H:%M"), "UTC" + moment.isoformat(timespec="minutes")[16:]


def _recap(records: Iterable[Record], *, players: bool) -> str:
    articles = []
    for record in records:
        card = recap_card(record) if players else record.card
        if card is None:
            continue
        heading, *lines = card_lines(card)
        items = "".join(f"<li>{escape(line.removeprefix('- '))}</li>" for line in lines)
        articles.append(
            f'<article class="{card.outcome}"><time>{" ".join(_when(record))}</time><h2>{escape(heading)}</h2>'
            f"<ul>{items}</ul></article>\n"
        )
    return "".join(articles)


def _csv_rows(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def _inert(cell: object) -> object:
    """Quotes text that starts like a formula, which a spreadsheet would otherwise run."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _cells(record: Record) -> list[object]:
    card, part = record.card, record.part(record.actor)
    assert card
    deltas = (part.deltas.hp, part.deltas.max_hp, part.deltas.exhaustion) if part else ("", "", "")
    time, zone = _when(record)
    cost = record.cost if status_of(record.outcome, record.position) in IN_FORCE else None
    return [
        *(record.root, time, card.caster, record.by.name, record.kind, english(card.title), record.outcome),
        *(cost, record.reported.get("dc"), record.reported.get("level"), *deltas, record.visibility),
        " | ".join(map(english, card.history)),
        " | ".join(map(row_text, card.rows)),
        zone,
    ]


def _recap_opening(name: str) -> str:
    return _PAGE.format(name=escape(name))


FORMATS = {
    "recap": Format("recap.html", "text/html", _recap_opening, lambda records: _recap(records, players=False)),
    "player-recap": Format("player-recap.html", "text/html", _recap_opening, lambda r: _recap(r, players=True)),
    # The byte order mark makes Excel read it as UTF-8.
    "csv": Format(
        "rulings.csv", "text/csv", lambda _: "\ufeff" + _csv_rows([_COLUMNS]), lambda r: _csv_rows(map(_cells, r))
    ),
}
