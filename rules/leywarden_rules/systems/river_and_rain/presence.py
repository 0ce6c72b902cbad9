"""Eldritch Presence: how strongly a caster is felt, and the creatures in whom it never fades."""

from typing import Literal

from leywarden_rules.draft import Draft
from leywarden_rules.sheet import Sheet
from leywarden_rules.systems.river_and_rain import slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Gauge

Strength = Literal["none", "faint", "slight", "deniable", "tangible"]

_LABEL = say("Eldritch Presence")
_NAMES: dict[Strength, Words] = {
    "none": say("None"),
    "faint": say("Faint"),
    "slight": say("Slight"),
    "deniable": say("Deniable"),
    "tangible": say("Tangible"),
}
_FEELINGS: dict[Strength, Words] = {
    "none": say("nothing out of the ordinary"),
    "faint": say("the barest trace of power, like warmth in a dead hearth"),
    "slight": say("a passing prickle on the skin"),
    "deniable": say("a charge in the air and a quickened mind, which the untaught can blame on the weather"),
    "tangible": say("a weight that nobody can explain away: crowds give ground and sentries grip their spears"),
}


def at_will(sheet: Sheet) -> dict[str, int]:
    """The level of each at-will spell that is not a cantrip."""
    spells = (*sheet.spells, *sheet.granted)
    return {spell.id: spell.level for spell in spells if spell.method == "atwill" and spell.level}


def unfading(r: Draft[Rules]) -> bool:
    return 0 < r.caster_rules.at_will_spells <= len(at_will(r.sheet))


def exhausted(r: Draft[Rules]) -> bool:
    """Magically Exhausted. Someone who never had slots is not."""
    return not slots.castable(r) and slots.maximum(r) > 0 and not unfading(r)


def level(r: Draft[Rules]) -> int:
    by_capacity = r.caster_rules.presence_from == "capacity"
    highest = max([slot.level for slot in r.body.slots if (slot.max if by_capacity else slot.value)], default=0)
    if highest and not r.sheet.npc:
        return highest  # a character's other spells are minor, so their long spell list need not be read
    slotless = [spell.level for spell in (*r.sheet.spells, *r.sheet.granted) if spell.method in ("atwill", "innate")]
    return max([highest, *slotless])


def strength(r: Draft[Rules], spell_level: int) -> Strength:
    rules = r.caster_rules
    if exhausted(r):
        return "faint"
    if not spell_level:
        return "faint" if r.sheet.spells or r.sheet.granted or slots.unspent(r) else "none"
    if spell_level >= rules.tangible_from:
        return "tangible"
    return "deniable" if spell_level >= rules.deniable_from else "slight"


def gauge(r: Draft[Rules]) -> Gauge:
    spell_level = level(r)
    return Gauge("presence", _LABEL, spell_level, text=_NAMES[strength(r, spell_level)], editable=False)


def describe(r: Draft[Rules]) -> None:
    felt = strength(r, level(r))
    r.note(
        say("Eldritch Presence: {strength}.", strength=_NAMES[felt]),
        rule=say("Presence grows with the highest spell level that a creature can cast, and dims with no slots left."),
    )
    r.note(
        say("Whoever can see {name} or hear their voice feels {feeling}.", name=r.sheet.name, feeling=_FEELINGS[felt]),
        tone="instruction",
    )
    if unfading(r):
        r.note(say("It never fades, and only magic can fell this creature."), gm=r.sheet.npc)
