"""Identifying a spell. Anyone may try, so the actor here need not be a caster, or use Londolon at all."""

from leywarden_rules import srd
from leywarden_rules.commands import Act, Cast, Casting
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for, open_roll
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.londolon import caster, learning
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import say

_TRY = "identify"
_TRIES_KEPT = 10
_FORGOTTEN = "identify.forgotten"  # the number of the latest casting whose try is no longer kept

_RULE = say("Identifying a spell takes no action, only an Arcana check against a DC set by its rank.")
_KNOWN_RULE = say("Anyone who knows a spell and can cast it recognises it without a check.")


def _identify(r: Draft[Rules]) -> None:
    act, name = r.command, r.sheet.name
    if not (isinstance(act, Act) and (casting := act.casting)):
        r.refuse(say("Use the button on the card of the spell to identify."))
    spell_id = srd.usual_id(casting.spell.id)
    r.rules = r.rules_for(spell=spell_id)
    on_sheet = any(srd.usual_id(spell.id) == spell_id for spell in r.sheet.spells)

    perceived = r.options.flag("perceived", say("Perceives the casting or its effect"), True)
    if casting.nameless or casting.seen_by is not None:
        r.show_only_to(())
    if not _noticed(r, casting):
        perceived &= r.options.fact("noticed", say("Noticed the casting after all"), False)
    r.require(perceived, say("{name} perceived neither the casting nor its effect.", name=name))
    heard_of = r.options.fact("heard_of", say("Has seen or heard of the spell"), on_sheet or r.rules.heard_of)
    can_cast = r.options.fact("can_cast", say("Knows it and can cast it"), on_sheet and _can_cast(r, casting, spell_id))
    if r.forecasting and not _has_tried(r, casting):
        return  # a DC, odds or a refusal on the form would tell the player about the spell before they try
    r.require(heard_of, say("{name} has never seen or heard of this spell.", name=name))
    _use_the_one_try(r, casting)

    passed = can_cast or _passes_check(r, casting)
    forced = r.forced
    r.let_gm_force()
    r.conclude(forced == "success" if forced else passed)
    if r.succeeds:
        text = say("It is {spell}, cast at rank {rank}.", spell=casting.spell.name, rank=casting.level)
        r.note(text, rule=_KNOWN_RULE if can_cast else "", tone="good")
    else:
        r.note(say("{name} cannot tell which spell it is.", name=name), tone="bad")
    r.report(checked=not can_cast)


def _noticed(r: Draft[Rules], casting: Casting) -> bool:
    if casting.seen_by is not None:
        return r.actor == casting.actor or r.actor in casting.seen_by
    return not {"blinded", "deafened"} <= set(r.sheet.conditions)


def offer(r: Draft[Rules]) -> None:
    """Any new casting can be identified, also one that an item works."""
    command = r.command
    if not isinstance(command, Cast) or r.bystander or not r.rules.identifying or r.options.given("repeat"):
        return
    if command.exchange is None or command.exchange.casts:
        r.offer(IDENTIFY.id)


def _can_cast(r: Draft[Rules], casting: Casting, spell_id: str) -> bool:
    rank = casting.spell.level
    if rank > caster.max_rank(r) or not learning.has_learned(r, spell_id):
        return False
    if not r.rules.identify_needs_points:
        return True
    if r.state.system == r.system.id:
        return r.formula(r.rules.cost, rank=rank, spell_level=rank) <= caster.pool(r).available
    return not rank or any(slot.value and slot.level >= rank for slot in r.sheet.slots)


def _passes_check(r: Draft[Rules], casting: Casting) -> bool:
    base = casting.spell.level
    dc = r.formula(r.rules.identify_dc, rank=casting.level if r.rules.dc_rank == "as-cast" else base, spell_level=base)
    total = open_roll(r, "arcana", say("Arcana"), bonus_for(r.sheet, "skill.arc"), rule=_RULE)
    r.note(say("The DC is {dc}.", dc=dc), gm=True)  # it gives away the rank
    r.report(dc=dc)
    return total >= dc


def _has_tried(r: Draft[Rules], casting: Casting) -> bool:
    return r.entry(f"{_TRY}.{casting.number}") is not None or 0 < casting.number <= r.counter(_FORGOTTEN)


def _use_the_one_try(r: Draft[Rules], casting: Casting) -> None:
    """Rests and time may never be reported for a non-caster, so old tries give way to new ones instead."""
    if _has_tried(r, casting):
        r.require(False, say("{name} has had their one try at this casting, or it is too long ago.", name=r.sheet.name))
    r.begin(Entry(f"{_TRY}.{casting.number}", _TRY, "", data={"casting": casting.number}, show="nowhere"))
    for old in sorted(r.entries(_TRY), key=lambda entry: int(entry.data["casting"]))[:-_TRIES_KEPT]:
        r.end(old)
        r.raise_to(_FORGOTTEN, int(old.data["casting"]))


IDENTIFY: Action[Rules] = Action("identify", say("Identify the spell"), _identify, who="anyone")
