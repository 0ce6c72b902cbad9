"""Filling a spell with energy: its base cost, scaling and augmentations."""

from msgspec import Struct

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.sheet import Spell
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import Words, say

_TOP_EFFECT_LEVEL = 9
_LARGEST_DAMAGE_DIE = 12
_BUY_OFFS = ("no-concentration", "no-material")
NAMES: dict[str, Words] = {
    "range": say("Longer range"),
    "area": say("Shaped area"),
    "damage-die": say("Larger damage dice"),
    "disadvantage": say("Disadvantage on the save"),
    "no-concentration": say("No concentration"),
    "no-material": say("No material"),
}
_AUGMENT, _SCALING, _SCALABLE = say("Augmentations"), say("Scaling"), say("The spell can be scaled")
_ENERGY_RULE = say("Base cost, scaling and augmentations share the energy that a spell of this level can hold.")
_AUGMENT_RULE = say("An augmentation is bought for one casting.")
_SAVE_RULE = say("Targets save with disadvantage.")


class Craft(Struct, frozen=True, gc=False):
    """A spell as its caster shaped it. Everything but `wasted` is within the energy cap."""

    base: int
    scalable: bool
    steps: int
    scaling: int  # the price of those steps
    augmentations: dict[str, int]  # with their prices
    wasted: int

    @property
    def extras(self) -> int:
        return self.scaling + sum(self.augmentations.values()) + self.wasted


def craft(r: Draft[Rules], command: Cast) -> Craft:
    rules = r.rules
    base = max(0, r.formula(rules.cost))
    scalable = r.spell.level > 0 and r.options.fact("scalable", _SCALABLE, r.spell.scalable)
    step_price = max(0, r.formula(rules.scaling_price, base=base))
    scales = (scalable and r.fixed_level is None) or r.options.given("scaling")
    steps = _choose_scaling(r, command, step_price) if scales else 0
    if steps and not (scalable and r.fixed_level is None):
        r.require(False, say("{spell} cannot be scaled.", spell=r.spell.name))
    chosen = _choose_augmentations(r, base)

    most = r.formula(rules.max_energy)
    capped = [name for name in chosen if rules.buy_offs_take_energy or name not in _BUY_OFFS]
    poured = energy = base + steps * step_price + sum([chosen[name] for name in capped])
    r.hint(say("Energy: {energy} of {most}", energy=energy, most=most))
    r.report(energy=energy, max_energy=most)
    if energy > most and rules.overflow == "refuse":
        text = say("That is {energy} energy, and {spell} holds {most}.", energy=energy, spell=r.spell.name, most=most)
        r.require(False, text)
    elif energy > most:
        while energy > most and steps and step_price:
            steps, energy = steps - 1, energy - step_price
        while energy > most and capped:
            energy -= chosen.pop(capped.pop())
        r.hint(say("{points} point(s) will spill over and buy nothing.", points=poured - energy))
    return Craft(base, scalable, steps, steps * step_price, chosen, poured - energy)


def _choose_scaling(r: Draft[Rules], command: Cast, step_price: int) -> int:
    """A "level" asks for scaling too, except a pact slot's: a warlock pays only for the steps that they choose."""
    level = r.options.given("level")
    usual = level - r.spell.level if type(level) is int and not command.pact_slot else 0
    hint = say("Each step costs {points} and raises the effect one level.", points=step_price)
    return r.options.number("scaling", _SCALING, 0, _TOP_EFFECT_LEVEL - r.spell.level, usual, hint=hint)


def price_list(rules: Rules) -> dict[str, str]:
    """The formula of each augmentation that is on offer."""
    prices = {
        "range": rules.range_price,
        "area": rules.area_price,
        "damage-die": rules.damage_die_price,
        "disadvantage": rules.disadvantage_price,
        "no-concentration": rules.no_concentration_price,
        "no-material": rules.no_material_price,
    }
    return {name: price for name, price in prices.items() if name in rules.augmentations}


def _choose_augmentations(r: Draft[Rules], base: int) -> dict[str, int]:
    rules, spell = r.rules, r.spell
    has_material = "M" in spell.components and not (rules.keeps_priced_material and spell.material_gp)
    fits = {
        "range": spell.range,
        "area": spell.area,
        "damage-die": _has_dice_to_raise(spell),
        "disadvantage": spell.save,
        "no-concentration": spell.concentration and not rules.keeps_concentration,
        "no-material": has_material,
    }
    prices = {name: max(0, r.formula(price, base=base)) for name, price in price_list(rules).items() if fits[name]}
    labels = {name: say("{name} (+{points})", name=NAMES[name], points=price) for name, price in prices.items()}
    return {name: prices[name] for name in r.options.choices("augment", _AUGMENT, labels)}


def _has_dice_to_raise(spell: Spell) -> bool:
    """dnd5e must roll them for the spell itself, which it does not for a summoned weapon's."""
    die = spell.damage_die
    return bool(spell.damaging or spell.damage_type) and (die is None or 0 < die < _LARGEST_DAMAGE_DIE)


def note_extras(r: Draft[Rules], made: Craft) -> None:
    if made.steps:
        level = r.spell.level + made.steps
        r.note(say("Scaled to level {level}: {points} point(s)", level=level, points=made.scaling), rule=_ENERGY_RULE)
    for name, price in made.augmentations.items():
        r.note(say("{name}: {points} point(s)", name=NAMES[name], points=price), rule=_rule_of(r, name))
    if made.wasted:
        r.note(say("Spilled over for nothing: {points} point(s)", points=made.wasted), rule=_ENERGY_RULE, tone="bad")


def _rule_of(r: Draft[Rules], augmentation: str) -> Words:
    if augmentation == "range":
        return say("The range is {feet} feet.", feet=r.spell.range * r.rules.range_factor)
    return _SAVE_RULE if augmentation == "disadvantage" else _AUGMENT_RULE


def take_effect(r: Draft[Rules], made: Craft) -> None:
    """Pass the extras on to dnd5e, and tell the table what it must do itself."""
    if made.steps:
        r.shape(level=r.spell.level + made.steps)
    bought = made.augmentations
    if "range" in bought:
        r.shape(range_multiplier=r.rules.range_factor)
    if "area" in bought:
        text = say("Shape the area: the caster may leave out any spaces within it, and those there are unaffected.")
        r.note(text, rule=_AUGMENT_RULE, tone="instruction")
    if "damage-die" in bought:
        r.shape(damage_die_steps=1)
    if "disadvantage" in bought:
        r.shape(save_disadvantage=True)
    if "no-concentration" in bought:
        r.shape(concentration=False)
    if "no-material" in bought:
        r.shape(materials=False)
