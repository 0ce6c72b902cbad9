"""What magic costs its caster's body."""

from typing import Any, Literal

from leywarden_rules.dice import Roll
from leywarden_rules.draft import Draft
from leywarden_rules.text import Words, say
from leywarden_rules.views import Deltas

DamageType = Literal[
    "", "acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic", "piercing", "poison", "psychic",
    "radiant", "slashing", "thunder",
]  # fmt: skip
_DEFENCE_RULE = say("The caster's immunities, resistances and vulnerabilities count against this damage.")


def take_damage(r: Draft[Any], amount: int | Roll[int], damage_type: str, *, rule: Words = "") -> None:
    """Ordinary damage, with its row on the card. It meets the caster's defences, then temporary hit points."""
    roll = amount if isinstance(amount, Roll) else Roll(amount)
    r.body.hurt(roll, temp_hp=True, damage_type=damage_type)
    if not r.forecasting:
        note_damage(r, roll, damage_type, rule=rule)


def note_damage(r: Draft[Any], roll: Roll[int], damage_type: str, *, rule: Words = "") -> int:
    """Put damage on the card, and give what the caster's defences leave of it."""
    if damage_type and not roll.dice:
        r.note(
            say("The caster takes {amount} {type} damage.", amount=roll.value, type=damage_type), rule=rule, tone="bad"
        )
    else:
        text = say("Damage taken ({type})", type=damage_type) if damage_type else say("Damage taken")
        r.note(text, roll=roll, rule=rule, tone="bad")
    if (taken := r.sheet.defence(damage_type).taken(roll.value)) != roll.value:
        text = say("{before} damage becomes {after}.", before=roll.value, after=taken)
        r.note(text, rule=_DEFENCE_RULE, tone="good" if taken < roll.value else "bad", gm=r.sheet.npc)
    return taken


def heal(r: Draft[Any], roll: Roll[int], rule: Words = "") -> None:
    r.note(say("Healing"), roll=roll, rule=rule, tone="good")
    r.body.heal(roll.value)


def gain_temporary(r: Draft[Any], roll: Roll[int], rule: Words = "") -> None:
    """Temporary hit points do not add up, so the larger amount stands."""
    r.note(say("Temporary hit points"), roll=roll, rule=rule, tone="good")
    r.body.change(Deltas(temp_hp=max(0, roll.value - r.body.sheet.temp_hp)))


def exhaust(r: Draft[Any], levels: int, rule: Words = "") -> None:
    """Add levels of exhaustion, or take some away if negative."""
    r.body.exhaust(levels)
    r.note(say("Exhaustion: {change}", change=f"{levels:+}"), rule=rule, tone="bad" if levels > 0 else "good")


def roll_life_lost(r: Draft[Any], count: int, size: int, purpose: str, rule: Words) -> Roll[int]:
    """Roll harm that also lowers the maximum. Pass it to `r.body.hurt` last, so that the odds stay quick."""
    roll = r.roll(count, size, purpose)
    r.note(say("Hit points and maximum lost"), roll=roll, rule=rule, tone="bad")
    return roll
