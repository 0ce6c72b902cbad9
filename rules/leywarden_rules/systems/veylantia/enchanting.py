"""Enchanting a weapon or a batch of ammunition to deal more damage."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia import investing, objects, payment
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.investing import ENCHANTMENT
from leywarden_rules.systems.veylantia.picking import at_work, pick_entry
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import Words, say

_RULE = say("An enchanted weapon or piece of ammunition adds its maker's bonus to damage, and radiates magic.")


def enchant(r: Draft[Rules]) -> None:
    caster, rules = Caster(r), r.rules
    require_conscious(r)
    gear, name = objects.choose(r, ENCHANTMENT, ("melee", "ranged", "ammunition"))
    pieces = 0
    if gear.kind == "ammunition":
        pieces = r.options.number("pieces", say("Pieces"), 1, gear.quantity, min(rules.batch_size, gear.quantity))
    bonus = caster.formula(rules.enchantment_bonus)
    entry = Entry(
        r.new_id(ENCHANTMENT),
        ENCHANTMENT,
        say("Enchanted: {item}", item=name),
        _detail(bonus, pieces),
        {"pieces": pieces},
        show="effect" if gear.id else "panel",
        item=gear.id,
        damage_bonus=bonus,
        watch="attack" if pieces and gear.id else None,
    )
    investment = payment.Investment(entry, investing.purse(r, say("Pay"), optional=False) == "constitution")
    batches = max(1, -(-pieces // rules.batch_size))
    price = payment.name_price(caster, batches * rules.enchantment_cost, investment)

    payment.pay(caster, price, price, investment)
    r.note(say("{item}: {bonus}", item=name, bonus=entry.detail), rule=_RULE, tone="good")


def _detail(bonus: int, pieces: int) -> Words:
    if pieces:
        return say("{bonus} damage for the next {pieces} shot(s).", bonus=f"{bonus:+}", pieces=pieces)
    return say("{bonus} damage until dismissed.", bonus=f"{bonus:+}")


def count_shots(r: Draft[Rules], entry: Entry, shots: int = 1) -> None:
    if not entry.data["pieces"]:
        return
    left = int(entry.data["pieces"]) - shots
    if left > 0:
        r.revise(entry, detail=_detail(entry.damage_bonus, left), pieces=left)
        return
    r.note(say("That was the last enchanted piece."), rule=investing.RETURNS)
    investing.end(r, entry)


def follow_maker(r: Draft[Rules]) -> None:
    """Keep each bonus up with its maker's proficiency."""
    if not r.state.entries or r.caster_rules.fixed_enchantments:
        return
    for entry in at_work(r, ENCHANTMENT):
        bonus = Caster(r).formula(r.caster_rules.enchantment_bonus)
        if bonus != entry.damage_bonus:
            r.revise(entry, damage_bonus=bonus, detail=_detail(bonus, int(entry.data["pieces"])))


def _batches(r: Draft[Rules]) -> list[Entry]:
    return [entry for entry in at_work(r, ENCHANTMENT) if entry.data["pieces"]]


def shoot(r: Draft[Rules]) -> None:
    entry = pick_entry(r, _batches(r))
    shots = r.options.number("pieces", say("Pieces shot"), 1, int(entry.data["pieces"]))
    r.note(
        say("{effect}: {shots} shot(s) at {bonus}.", effect=entry.label, shots=shots, bonus=f"{entry.damage_bonus:+}")
    )
    count_shots(r, entry, shots)


ENCHANT = Action("enchant", say("Enchant a weapon"), enchant)
SHOOT = Action("shoot", say("Count off enchanted shots"), shoot, _batches)
