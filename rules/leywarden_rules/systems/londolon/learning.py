"""Having a spell and having learned it. A spell on the sheet counts as both until it is marked as not learned."""

from leywarden_rules import srd
from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import Words, say

_UNLEARNED = "unlearned"
_SPELL = say("Spell")
_ACCESS = say("Has the spell, in a spellbook or by revelation")
_LEARNED = say("Has learned to perform it")
_PREPARED = say("Prepared")
_RULE = say("A caster needs access to a spell and must also have learned to perform it.")


def has_learned(r: Draft[Rules], spell_id: str) -> bool:
    return r.entry(f"{_UNLEARNED}.{spell_id}") is None


def require_learned(r: Draft[Rules], command: Cast) -> None:
    name, spell = r.sheet.name, r.spell
    if not r.options.fact("known", _ACCESS, command.known):
        r.require(False, say("{name} has no spellbook entry or revelation for {spell}.", name=name, spell=spell.name))
    if command.source != "spell":
        return
    if not r.options.fact("learned", _LEARNED, has_learned(r, spell.id)):
        r.require(False, say("{name} has not yet learned to perform {spell}.", name=name, spell=spell.name))
    if r.rules.needs_preparation and spell.level and not r.options.fact("prepared", _PREPARED, command.prepared):
        r.require(False, say("{spell} is not prepared.", spell=spell.name))


def _unlearn(r: Draft[Rules]) -> None:
    on_sheet: dict[str, Words] = {srd.usual_id(spell.id): spell.name for spell in r.sheet.spells}
    learned = {spell_id: name for spell_id, name in on_sheet.items() if has_learned(r, spell_id)}
    if not learned:
        r.refuse(say("{name} has no learned spells.", name=r.sheet.name))
    spell_id = r.options.choice("spell", _SPELL, learned)
    name, detail = learned[spell_id], say("Not learned yet, so it cannot be cast.")
    r.begin(Entry(f"{_UNLEARNED}.{spell_id}", _UNLEARNED, name, detail, {"spell": spell_id}, show="panel"))
    r.note(say("{name} has {spell} but has not learned it yet.", name=r.sheet.name, spell=name), rule=_RULE)


def _learn(r: Draft[Rules]) -> None:
    waiting = {str(entry.data["spell"]): entry for entry in r.entries(_UNLEARNED)}
    if not waiting:
        r.refuse(say("{name} has no spell left to learn.", name=r.sheet.name))
    entry = waiting[r.options.choice("spell", _SPELL, {spell_id: entry.label for spell_id, entry in waiting.items()})]
    r.end(entry)
    r.note(say("{name} has learned {spell}.", name=r.sheet.name, spell=entry.label), rule=_RULE, tone="good")


UNLEARN: Action[Rules] = Action("unlearn", say("Mark a spell as not learned"), _unlearn, lambda r: r.sheet.spells, "gm")
LEARN: Action[Rules] = Action("learn", say("Learn a spell"), _learn, lambda r: r.entries(_UNLEARNED), "gm")
