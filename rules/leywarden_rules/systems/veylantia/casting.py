"""A cast, from its gates to its backlash."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_armor_training
from leywarden_rules.systems.veylantia import payment, surging
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.tags import local_name, rarity
from leywarden_rules.text import say

_KNOWN = say("Learned, or supplied by an item")
_HIGHEST_SLOT = 9
_ABILITY_NAMES = {
    "str": say("Strength"),
    "dex": say("Dexterity"),
    "con": say("Constitution"),
    "int": say("Intelligence"),
    "wis": say("Wisdom"),
    "cha": say("Charisma"),
}


def cast(r: Draft[Rules], command: Cast) -> None:
    caster = Caster(r)
    cast_spell(caster, command)


def cast_spell(caster: Caster, command: Cast, *, surge: bool = False) -> None:
    """Rule on the spell that the draft has taken up. With `surge`, the player has already chosen to."""
    r, rules, spell = caster.r, caster.r.rules, caster.r.spell
    r.hearing.title = local_name(rules, spell.name)
    tag = rarity(rules, r.sheet.edition, spell)
    if tag == "unavailable":
        r.require(False, say("{spell} is beyond the magic of this world.", spell=spell.name))
    known = r.options.fact("known", _KNOWN, command.known)
    levels_over = max(0, spell.level - caster.max_spell_level)
    surge = surge or surging.chosen(r, known=known, levels_over=levels_over)
    if surge:
        surging.require_reach(caster, unlearned_rare=tag == "rare" and not known)
    if rules.needs_armor_training:
        require_armor_training(r)
    if rules.surge_needs_reserve or not surge:
        _require_reserve(caster)

    level = spell.level and max(spell.level, min(caster.formula(rules.slot_level), _HIGHEST_SLOT))
    investment = None
    lock_days = _lock_days(caster)
    if surge:
        usual = caster.formula(rules.surge_cost, levels_over=levels_over)
    else:
        usual = 0 if r.ritual and not (lock_days or investment) else caster.formula(rules.spell_cost)
    surcharge = investment.surcharge if investment else 0
    price = payment.name_price(caster, usual + surcharge, investment)
    asked = max(0, price - surcharge)

    # The DC goes by the usual cost, so that a GM who waives the price does not change the outcome.
    result = surging.attempt(caster, usual) if surge else None
    cost = surging.final_cost(caster, result, asked) if result else asked
    paid = payment.pay(caster, price, cost + (price - asked if r.succeeds else 0), investment, lock_days)
    r.shape(level=level)
    if r.succeeds:
        _name_ability(caster, command.caster_class)
    if result:
        surging.backlash(caster, result, asked=asked, cost=cost, paid=paid)


def _require_reserve(caster: Caster) -> None:
    needed = caster.formula(caster.r.rules.reserve_needed)
    if caster.pool.available < needed:
        text = say("It needs a reserve of {needed} unspent Magic Point(s).", needed=needed)
        caster.r.require(False, text, "cannibalize")


def _lock_days(caster: Caster) -> int:
    r = caster.r
    if not r.spell.material_gp:
        return 0
    gp = max(0, r.options.fact("material_gp", say("Price of the materials in gp"), r.spell.material_gp))
    days = max(0, caster.formula(r.rules.lock_days, gp=gp))
    if days:
        r.hint(say("Its materials delay the return of what it costs by {days} days.", days=days))
        if r.rules.needs_materials:
            r.note(say("The caster must also have materials worth {gp} gp.", gp=gp), tone="instruction")
    return days


def _name_ability(caster: Caster, caster_class: str) -> None:
    """dnd5e rolls with the ability of the spell's class, which need not be the caster's best."""
    r, sheet = caster.r, caster.r.sheet
    rolled = next((taken.ability for taken in sheet.classes if taken.id == caster_class), None) or sheet.ability
    if rolled == caster.ability or not (r.spell.attack or r.spell.save or r.spell.healing):
        return
    if change := sheet.modifier(caster.ability) - sheet.modifier(rolled):
        text = say(
            "Cast with {best}: unless the spell is already set to it, apply {change} to its attack roll, its save DC "
            "and any modifier that it adds.",
            best=_ABILITY_NAMES[caster.ability],
            change=f"{change:+}",
        )
        r.note(text, rule=say("A caster uses their best casting ability for every spell."), tone="instruction")
