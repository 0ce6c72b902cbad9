"""Spell Burn: hit points and ability points make up for missing spell points."""

from msgspec import Struct

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.explaining import ABILITY_NAMES
from leywarden_rules.sheet import ABILITIES, Ability
from leywarden_rules.state import DRAIN
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import Words, say

_RULE = say("A caster who is short of points can buy the rest with hit points or ability points.")
_RECOVERY_RULE = say("Burned ability points return slowly, with long rests.")


class Burn(Struct, frozen=True, gc=False):
    hp: int
    abilities: dict[Ability, int]
    unpaid: int = 0  # what is still missing when a GM lets the cast through

    @property
    def happens(self) -> bool:
        return bool(self.hp or self.abilities)


NO_BURN = Burn(0, {})


def choose(r: Draft[Rules], cost: int, available: int) -> Burn:
    """Nothing is burned unless the player says so, and never more than is missing."""
    rules, missing = r.rules, cost - available
    if missing <= 0:
        return NO_BURN
    name = r.sheet.name
    short = say("It costs {cost} point(s) and {name} has {points}.", cost=cost, name=name, points=available)
    if not (rules.may_burn or r.options.fact("haaradan", say("The caster is Haaradan"), rules.haaradan)):
        r.require(False, short)
        if not any(r.options.given(key) for key in ("burn_hp", *(f"burn.{ability}" for ability in ABILITIES))):
            return Burn(0, {}, missing)
        r.require(False, say("{name} is not Haaradan, and this class cannot Spell Burn.", name=name))
    if rules.burn_only_when_empty and available:
        r.require(False, say("{burn} is only possible with no points left.", burn=title(r)))

    each = say("{hp} hit point(s) each. You have {left}.", hp=rules.burn_hp, left=r.sheet.hp)
    from_hp = _offer(r, "burn_hp", say("hit points"), missing, each)
    from_abilities = {}
    for ability in ABILITIES:
        each = say("{n} each. It is {score}, and you die at 0.", n=rules.burn_ability, score=r.sheet.abilities[ability])
        from_abilities[ability] = _offer(r, f"burn.{ability}", ABILITY_NAMES[ability], missing, each)
    offered = from_hp + sum(from_abilities.values())
    if offered < missing:
        r.require(False, say("{short} {burn} must buy {n} more.", short=short, burn=title(r), n=missing - offered))
    elif offered > missing and not _was_misled(r):
        r.require(False, say("No more can be burned than the missing {missing} point(s).", missing=missing))

    from_hp = min(from_hp, missing)
    missing -= from_hp
    abilities = {}
    for ability, wanted in from_abilities.items():
        if bought := min(wanted, missing):
            abilities[ability] = bought * rules.burn_ability
            missing -= bought
    burn = Burn(from_hp * rules.burn_hp, abilities, missing)
    _require_enough_body(r, burn)
    if _cause_of_death(r, burn):
        r.hint(say("This burn will kill {name}.", name=name))
    elif "con" in abilities:
        r.hint(say("Lower Constitution also lowers maximum hit points."))
    return burn


def _was_misled(r: Draft[Rules]) -> bool:
    """A GM's correction or a blind cast's hidden refund can make the shortfall smaller than the player saw."""
    return r.corrected or r.is_hidden()


def title(r: Draft[Rules]) -> Words:
    return say("Holy Sacrifice") if r.rules.holy_sacrifice else say("Spell Burn")


def _offer(r: Draft[Rules], key: str, fuel: Words, missing: int, hint: Words) -> int:
    given = r.options.given(key)
    most = max(missing, given) if type(given) is int else missing  # an excess is judged on the sum of all fields
    return r.options.number(key, say("{burn}: points from {fuel}", burn=title(r), fuel=fuel), 0, most, hint=hint)


def _require_enough_body(r: Draft[Rules], burn: Burn) -> None:
    rules, sheet = r.rules, r.sheet
    if burn.hp and burn.abilities and not rules.burn_mixing:
        r.require(False, say("One cast burns either hit points or ability points, not both."))
    if burn.hp - rules.burn_hp >= sheet.hp and not rules.burn_past_zero:
        most = -(-sheet.hp // rules.burn_hp)
        r.require(False, say("{hp} hit point(s) can buy at most {most} point(s).", hp=sheet.hp, most=most))
    for ability, lost in burn.abilities.items():
        if lost > (score := sheet.abilities[ability]):
            r.require(False, say("{ability} is only {score}.", ability=ABILITY_NAMES[ability], score=score))


def _cause_of_death(r: Draft[Rules], burn: Burn) -> Words:
    for ability, lost in burn.abilities.items():
        if lost >= r.sheet.abilities[ability]:
            return say("{ability} was burned to 0.", ability=ABILITY_NAMES[ability])
    if r.rules.burn_past_zero and burn.hp >= r.sheet.hp + r.sheet.max_hp:
        return say("The burn went past 0 hit points by their whole maximum.")
    return ""


def stops_spell(r: Draft[Rules], burn: Burn) -> bool:
    return r.rules.death_stops_spell and bool(_cause_of_death(r, burn))


def suffer(r: Draft[Rules], burn: Burn) -> None:
    if burn.unpaid:
        r.note(say("Missing and not paid: {points} point(s)", points=burn.unpaid), gm=True)
    if not burn.happens:
        return
    if burn.hp:
        r.body.hurt(burn.hp, cause="loss")
        r.note(say("{burn}: {hp} hit point(s)", burn=title(r), hp=burn.hp), rule=_RULE, tone="bad")
    for ability, lost in burn.abilities.items():
        r.count(DRAIN + ability, min(lost, r.sheet.abilities[ability]))
        text = say("{burn}: {lost} {ability}", burn=title(r), lost=lost, ability=ABILITY_NAMES[ability])
        r.note(text, rule=_RULE, tone="bad")
    cause = _cause_of_death(r, burn)
    if r.succeeds and (cause or burn.hp >= r.sheet.hp):
        r.note(say("Resolve the spell before {name} falls.", name=r.sheet.name), tone="instruction")
    if cause:
        r.die(cause)


def recover(r: Draft[Rules]) -> None:
    """At a long rest. It may ask the player, so it comes last."""
    rules = r.caster_rules
    if rules.recovery_per_ability:
        for ability in ABILITIES:
            _regain(r, ability, rules.ability_recovery)
        return
    for nth in range(rules.ability_recovery):
        burned: dict[str, int] = {ability: lost for ability in ABILITIES if (lost := r.counter(DRAIN + ability))}
        if not burned:
            return
        chosen = max(burned, key=burned.__getitem__)
        if len(burned) > 1:
            choices = {ability: ABILITY_NAMES[ability] for ability in burned}
            chosen = r.ask(f"ability-{nth + 1}", say("Which ability regains a point?"), choices, chosen)
        _regain(r, chosen, 1)


def _regain(r: Draft[Rules], ability: str, most: int) -> None:
    if regained := min(most, r.counter(DRAIN + ability)):
        text = say("{ability} regains {n}.", ability=ABILITY_NAMES[ability], n=regained)
        r.note(text, rule=_RECOVERY_RULE, tone="good")
    r.count(DRAIN + ability, -most)
