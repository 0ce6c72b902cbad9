"""Who may cast a spell as a ritual, and when."""

from leywarden_rules.commands import Cast
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.text import say

RITUAL = "ritual"
_CLASSES_OF_2014 = ("artificer", "bard", "cleric", "druid", "wizard")


def offer(r: EngineDraft, command: Cast) -> None:
    allowed = r.rules.anyone_casts_rituals or command.ritual_caster or _class_allows(r, command)
    if not (allowed or r.options.given(RITUAL)):
        return
    if not r.options.flag(RITUAL, say("Cast as a ritual"), hint=say("It takes ten minutes longer.")):
        return
    fighting = command.in_combat and not r.rules.rituals_in_combat
    if r.unsettled and (fighting or not allowed):
        r.note(say("It could not have been a ritual, so it is charged as an ordinary cast."))
        return
    r.context.ritual = True
    r.require(allowed, say("{name} cannot cast {spell} as a ritual.", name=r.sheet.name, spell=r.spell.name))
    r.require(not fighting, say("A ritual takes ten minutes, and a combat is running."))
    r.note(say("Cast as a ritual."), rule=say("A ritual takes ten minutes longer."))


def _class_allows(r: EngineDraft, command: Cast) -> bool:
    """A wizard reads from the spellbook. Anyone else needs the spell prepared, and in 2014 a class that has rituals."""
    classes = [command.caster_class] if command.caster_class else [taken.id for taken in r.sheet.classes]
    if "wizard" in classes:
        return True
    prepared = command.prepared or not r.system.prepares
    return prepared and (r.sheet.edition == "2024" or any(each in _CLASSES_OF_2014 for each in classes))
