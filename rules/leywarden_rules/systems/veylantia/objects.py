"""What enchantments and stored spells have in common: the object that holds them."""

from collections.abc import Collection

from leywarden_rules.draft import Draft
from leywarden_rules.sheet import Gear
from leywarden_rules.systems.veylantia.investing import ENCHANTMENT, LASTING, STORED
from leywarden_rules.systems.veylantia.picking import at_work
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import Words, say

_MOST_PIECES = 1000
_ELSEWHERE = {
    "other-weapon": (Gear("", "", "melee"), say("A weapon that is not on this sheet")),
    "other-ammunition": (Gear("", "", "ammunition", _MOST_PIECES), say("Ammunition that is not on this sheet")),
}
_DETECTED = say("An enchanted object shows up to magic detection.")


def choose(r: Draft[Rules], kind: str, gear_kinds: Collection[str]) -> tuple[Gear, Words]:
    """An object, and its name, that holds no magic of this kind yet. One that is not on the sheet has no id."""
    taken = {entry.item for entry in at_work(r, kind)}
    suitable = {gear.id: gear for gear in r.sheet.gear if gear.kind in gear_kinds and gear.quantity}
    if (wanted := r.options.given("item")) in suitable and wanted in taken:
        full = suitable[str(wanted)].name
        r.refuse(say("{item} already holds such magic. Split a stack to treat its pieces apart.", item=full))
    free = {key: (gear, gear.name) for key, gear in suitable.items() if key not in taken}
    objects: dict[str, tuple[Gear, Words]] = {**free, **_ELSEWHERE}
    gear, name = objects[r.options.choice("item", say("Object"), {key: name for key, (_, name) in objects.items()})]
    if gear.id:
        return gear, name
    r.hint(say("Its attacks are not followed. For an ally's weapon, borrow it first and hand it back afterwards."))
    return gear, r.options.text("item_name", say("Its name")) or name


def note_detectable(r: Draft[Rules]) -> None:
    """Remind the GM of what Detect Magic could find."""
    for snapshot in r.party.values():
        for entry in snapshot.state.entries if snapshot.state.system == r.system.id else ():
            on_object = entry.kind in (STORED, ENCHANTMENT) or (
                entry.kind == LASTING and entry.data["spell"] == "magic-weapon"
            )
            if on_object and not entry.released:
                text = say("Shows if in range: {effect}, made by {name}.", effect=entry.label, name=snapshot.sheet.name)
                r.note(text, rule=_DETECTED, tone="instruction", gm=True)
