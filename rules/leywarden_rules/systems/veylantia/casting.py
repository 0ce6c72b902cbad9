"""A cast, from its gates to its backlash."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_armor_training
from leywarden_rules.sheet import Ability
from leywarden_rules.systems.veylantia import investing, learning, objects, payment, storing, surging
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.tags import Rarity, local_name, rarity
from leywarden_rules.text import say

_KNOWN = say("Learned, or supplied by an item")
_HIGHEST_SLOT = 9


def cast(r: Draft[Rules], command: Cast) -> None:
    cast_spell(Caster(r), command)


def ban(r: Draft[Rules]) -> None:
    if rarity(r.rules, r.sheet.edition, r.spell) == "unavailable" and not r.counter(learning.ALLOWED + r.spell.id):
        r.require(False, say("{spell} is beyond the magic of this world.", spell=r.spell.name))


def slot_rate(r: Draft[Rules], level: int) -> int:
    return Caster(r).formula(r.caster_rules.slot_rate, rank=level)


def cast_spell(caster: Caster, command: Cast, *, surge: bool = False, store: bool = False) -> None:
    """Rule on the spell that the draft has taken up. `surge` and `store` are choices already made."""
    r, rules, spell = caster.r, caster.r.rules, caster.r.spell
    r.set_title(local_name(rules, spell.name))
    tag = rarity(rules, r.sheet.edition, spell)
    known = _is_known(caster, command, tag)
    levels_over = 0 if r.any_level else max(0, spell.level - caster.max_spell_level)
    surge = surge or surging.chosen(r, known=known, levels_over=levels_over)
    if surge:
        surging.require_reach(caster, unlearned_rare=tag == "rare" and not known)
    if rules.needs_armor_training:
        require_armor_training(r)
    granted = r.any_level and not r.system_pays
    # A creature without any points, such as an imp, could otherwise never use the magic of its kind.
    if (rules.surge_needs_reserve or not surge) and (caster.pool.maximum or not granted):
        require_reserve(caster, r.slot_level or (0 if granted else spell.level))

    own = r.system_pays or command.source == "spell"
    level = spell.level and max(spell.level, min(caster.formula(rules.slot_level), _HIGHEST_SLOT))
    # Rituals and mastered spells still grow with the caster, since nobody pays for a level here.
    level = r.slot_level or (level if own else r.fixed_level or spell.level)
    investment = _investment(r, command, level, surge=surge, store=store) if own else None
    lock_days = _lock_days(caster) if r.system_pays or r.ritual else 0
    if surge:
        usual = caster.formula(rules.surge_cost, levels_over=levels_over)
    elif r.slot_level:
        usual = slot_rate(r, r.slot_level)
    else:
        usual = caster.formula(rules.spell_cost) if r.system_pays or lock_days or investment else 0
    surcharge = investment.surcharge if investment else 0
    price = payment.name_price(caster, usual + surcharge, investment)
    asked = max(0, price - surcharge)

    # The DC goes by the usual cost, so that a GM who waives the price does not change the outcome.
    result = surging.attempt(caster, usual) if surge else None
    cost = surging.final_cost(caster, result, asked) if result else asked
    paid = payment.pay(caster, price, cost + (price - asked if r.succeeds else 0), investment, lock_days)
    r.shape(level=level, ability=caster.ability if own else _ability_from_source(caster, command))
    if r.succeeds:
        _take_effect(r, investment)
    if result:
        surging.backlash(caster, result, asked=asked, cost=cost, paid=paid)


def _ability_from_source(caster: Caster, command: Cast) -> Ability | None:
    """A stat block or an item keeps its own numbers."""
    granted = command.source == "innate" and not caster.r.sheet.npc
    return caster.ability_for_granted(command.spell.id) if granted else None


def _is_known(caster: Caster, command: Cast, tag: Rarity) -> bool:
    r = caster.r
    from_sheet = command.known and command.source == "spell"
    objection = learning.objection(caster, command.spell.id, tag) if from_sheet else ""
    known = r.options.fact("known", _KNOWN, command.known and not objection)
    if objection and not known and not r.options.given("surge"):
        r.require(False, objection, "allow")
    return known


def _investment(r: Draft[Rules], command: Cast, level: int, *, surge: bool, store: bool) -> payment.Investment | None:
    if store:
        return storing.read(r, command, level, optional=False)
    if investing.can_last(r):
        return investing.read(r)
    asked = r.options.given("invest") not in (None, "no")
    # Storing is left to the panel unless a dialog is open anyway, or every fireball would open one.
    if (asked or surge or r.rules.store_from_dialog) and storing.can_store(r.spell):
        return storing.read(r, command, level, optional=True)
    # An action's form may still carry the answer for a spell that was picked before this one.
    if asked and isinstance(r.command, Cast):
        r.require(False, say("{spell} can be neither made permanent nor stored.", spell=r.spell.name))
    return None


def _take_effect(r: Draft[Rules], investment: payment.Investment | None) -> None:
    if investment and investment.entry.kind == investing.STORED:
        storing.seal(r, investment.entry)
        return
    if investment:
        investing.make_permanent(r, investment.entry)
    if r.spell.id == "detect-magic":
        objects.note_detectable(r)


def require_reserve(caster: Caster, level: int) -> None:
    needed = caster.formula(caster.r.rules.reserve_needed, spell_level=level)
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
        r.hint(say("Its materials delay the return of what it costs by {days} day(s).", days=days))
        if r.rules.needs_materials:
            r.note(say("The caster must also have materials worth {gp} gp.", gp=gp), tone="instruction")
    return days
