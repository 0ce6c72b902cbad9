"""Prepared spells, and the spellbook that wizards and artificers prepare them from."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

_LOST = "spellbook-lost"
_REMEMBERED = "spellbook-remembered"  # what was prepared when the book was lost
_PREPARED = say("The spell is prepared")


def is_unprepared(r: Draft[Rules], command: Cast) -> bool:
    """Nobody prepares cantrips, or the spells of a wand."""
    if not (r.rules.prepares and r.spell.level and command.source == "spell"):
        return False
    return not r.options.fact("prepared", _PREPARED, command.prepared and not _has_lapsed(r))


def _has_lapsed(r: Draft[Rules]) -> bool:
    if not (r.rules.spellbook and r.entry(_LOST)):
        return False
    return r.rules.lost_book_doubles == "at-once" or not r.entry(_REMEMBERED)


def _could_lose_book(r: Draft[Rules]) -> bool:
    if r.entry(_LOST):
        return False
    return r.caster_rules.spellbook or any(r.rules_for(taken.id).spellbook for taken in r.sheet.classes)


def _lose_book(r: Draft[Rules]) -> None:
    r.require(_could_lose_book(r), say("{name} has no spellbook to lose.", name=r.sheet.name))
    detail = (
        say("Every spell counts as unprepared.")
        if r.rules.lost_book_doubles == "at-once"
        else say("After a long rest without it, every spell counts as unprepared.")
    )
    r.begin(Entry(_LOST, _LOST, say("Spellbook lost"), detail, show="panel"))
    r.begin(Entry(_REMEMBERED, _REMEMBERED, "", show="nowhere", rest="long"))
    r.note(detail, rule=say("Spells cannot be prepared without the spellbook."), tone="bad")


def _regain_book(r: Draft[Rules]) -> None:
    r.end(r.entry(_LOST) or r.refuse(say("{name} has not lost a spellbook.", name=r.sheet.name)))
    r.note(say("Prepared spells have their normal cost again."), tone="good")


ACTIONS = (
    Action("lose-spellbook", say("Lose the spellbook"), _lose_book, _could_lose_book, who="gm"),
    Action("regain-spellbook", say("Regain the spellbook"), _regain_book, lambda r: r.entry(_LOST), who="gm"),
)
