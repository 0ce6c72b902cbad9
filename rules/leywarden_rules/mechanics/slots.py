"""The slots that dnd5e would give a caster, from which systems derive pools and limits."""

from leywarden_rules.sheet import Sheet, Slot
from leywarden_rules.srd import classes


def slots_of(sheet: Sheet) -> tuple[Slot, ...]:
    """A monster that has only a caster level counts as a full caster of that level."""
    return sheet.slots if sheet.slots or sheet.classes else classes.slots("full", sheet.level, sheet.edition)


def highest_slot(sheet: Sheet) -> int:
    return max([slot.level for slot in slots_of(sheet) if slot.max], default=0)
