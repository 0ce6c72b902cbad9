"""Choosing what an action is about, from a panel's form or a card's button."""

from collections.abc import Iterable, Mapping

from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import Words, say

_MAGIC = say("Which magic")


def pick(r: Draft[Rules], key: str, label: Words, choices: Mapping[str, Words], nothing: Words) -> str:
    """A button names its choice as `only`, and so needs no dialog."""
    only = r.options.given("only")
    wanted = r.options.given(key) if only is None else only
    # No gate: a GM who let it through would get some other choice.
    if not choices or (wanted is not None and wanted not in choices):
        r.refuse(nothing)
    return r.options.choice(key, label, choices) if only is None else str(only)


def pick_entry(r: Draft[Rules], entries: Iterable[Entry]) -> Entry:
    """In a form the oldest entry of each spell goes by that spell's id. Buttons use the entry's own."""
    by_button = r.options.given("only") is not None
    keyed: dict[str, Entry] = {}
    for entry in entries:
        name = str(entry.data.get("spell", entry.kind))
        keyed[entry.id if by_button or name in keyed else name] = entry
    labels = {key: entry.label for key, entry in keyed.items()}
    return keyed[pick(r, "spell", _MAGIC, labels, say("There is no such magic, or it has ended."))]


def at_work(r: Draft[Rules], *kinds: str) -> list[Entry]:
    entries = r.state.entries
    return [entry for entry in entries if entry.kind in kinds and not entry.released] if entries else []
