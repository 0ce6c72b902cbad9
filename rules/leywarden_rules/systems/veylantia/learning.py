"""Putting a spell on the sheet is learning it. Only the exceptions to the rules for that are recorded."""

from typing import NamedTuple

from leywarden_rules import srd
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import KnownSpell
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia.caster import Caster, on_lists
from leywarden_rules.systems.veylantia.picking import pick
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.tags import Rarity, rarity, spell_id
from leywarden_rules.text import Words, say

# Counters, each followed by a spell's id.
ALLOWED = "allowed."
FLAGGED = "flagged."  # the GM has been told

_OWN_USES = ("innate", "atwill")
_RULE = say("A spell is learned through a rule that names it, or as a pick that is on an open list and not Rare.")


class Review(NamedTuple):
    objections: dict[str, tuple[KnownSpell, Words]]  # by the spell's usual id
    picks_used: int


def picks(caster: Caster) -> int | None:
    """None where they are not counted: the sheet does not say how many a class gives."""
    rules = caster.r.caster_rules
    through_grants_alone = caster.grants and not caster.r.sheet.main_class and not caster.r.sheet.npc
    if rules.count_picks == "everyone" or (rules.count_picks == "classless" and through_grants_alone):
        return max(0, caster.formula(rules.own_picks)) + sum([grant.picks for grant in caster.grants])
    return None


def review(caster: Caster) -> Review:
    """The sheet lists spells in the order they were added, so the newest are those that find no pick left."""
    r = caster.r
    lists, most = caster.lists(), picks(caster)
    named = {spell_id(spell) for grant in caster.grants for spell in grant.spells}
    objections: dict[str, tuple[KnownSpell, Words]] = {}
    picked: set[str] = set()
    for spell in r.sheet.spells:
        key = srd.usual_id(spell.id)
        if spell.method in _OWN_USES or key in picked or r.counter(ALLOWED + key):
            continue
        tag = rarity(r.caster_rules, r.sheet.edition, spell)
        listed = srd.find(spell.id, r.sheet.edition)
        if tag == "unavailable":
            objections[key] = spell, say("{spell} is Unavailable.", spell=spell.name)
        elif key in named or spell.by_name:
            continue
        elif tag == "rare":
            objections[key] = spell, say("{spell} is Rare, and no rule names it.", spell=spell.name)
        elif not (on_lists(spell.lists, lists) or (listed and on_lists(listed.lists, lists))):
            objections[key] = spell, say("{spell} is on none of the caster's lists.", spell=spell.name)
        elif most is not None and len(picked) >= most:
            objections[key] = (
                spell,
                say("{spell} is more than the {picks} pick(s) given.", spell=spell.name, picks=most),
            )
        else:
            picked.add(key)
    return Review(objections, len(picked))


def objection(caster: Caster, sheet_id: str, tag: Rarity) -> Words:
    """Why the spell being cast does not count as learned, if it does not. Most casts need no look at the sheet."""
    r, key = caster.r, srd.usual_id(sheet_id)
    if r.counter(ALLOWED + key):
        return ""
    if tag == "ordinary" and on_lists(r.spell.lists, caster.lists()) and picks(caster) is None:
        return ""
    found = review(caster).objections.get(key)
    return found[1] if found else ""


def enrol(r: Draft[Rules]) -> None:
    """What a caster already knows is taken as granted."""
    for key, (spell, _) in review(Caster(r)).objections.items():
        if rarity(r.rules, r.sheet.edition, spell) != "unavailable":
            r.set(ALLOWED + key, 1)


def sync(r: Draft[Rules]) -> None:
    objections = review(Caster(r)).objections
    on_sheet = {srd.usual_id(spell.id) for spell in r.sheet.spells}
    for name in r.state.counters:
        settled = name.startswith(FLAGGED) and name.removeprefix(FLAGGED) not in objections
        forgotten = name.startswith(ALLOWED) and name.removeprefix(ALLOWED) not in on_sheet
        if settled or forgotten:
            r.set(name, 0)
    for key, (spell, reason) in objections.items():
        if not r.counter(FLAGGED + key):
            r.set(FLAGGED + key, 1)
            r.note(say("Not learned until you allow it: {reason}", reason=reason), rule=_RULE, tone="instruction")
            r.offer("allow", say("Allow {spell}", spell=spell.name), only=key)


def allow(r: Draft[Rules]) -> None:
    objections = review(Caster(r)).objections
    reasons = {key: reason for key, (_, reason) in objections.items()}
    key = pick(r, "spell", say("Spell"), reasons, say("No such spell is waiting to be allowed."))
    r.set(ALLOWED + key, 1)
    r.set(FLAGGED + key, 0)
    text = say("{name} has learned {spell}.", name=r.sheet.name, spell=objections[key][0].name)
    r.note(text, rule=say("The GM can grant any spell by name."), tone="good")


def _any_flagged(r: Draft[Rules]) -> bool:
    return any(name.startswith(FLAGGED) for name in r.state.counters)


ALLOW = Action("allow", say("Allow a spell"), allow, _any_flagged, who="gm")
