"""A natural 1: the GM rolls or chooses a mishap."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for, check
from leywarden_rules.mechanics.directions import roll_direction
from leywarden_rules.mechanics.harm import take_damage
from leywarden_rules.mechanics.nearest import nearest_creature
from leywarden_rules.mechanics.tables import TableRow, draw, harms
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import TRANSFORMED
from leywarden_rules.systems.mana_check import harm, outcomes
from leywarden_rules.systems.mana_check.confusion import confuse
from leywarden_rules.systems.mana_check.outcomes import Attempt, Effect, instruct
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say

_LABEL = say("Mishap")
_RULE = say("A natural 1 adds a mishap, rolled or chosen by the GM.")
_LONGEST_NAME = 100
_ENDLESS = ("perm", "disp", "dstr")  # dnd5e's units for permanent and until dispelled


def suffer(r: Draft[Rules], attempt: Attempt) -> None:
    # A rescued spell must not wait for the GM before it goes off.
    ask = r.rules.mishap_chooser == "gm" and not r.succeeds
    if row := draw(
        r, r.rules.mishaps, "mishap", _LABEL, chooser="gm" if ask else None, rule=_RULE, matters=_hurts, by_keys=True
    ):
        outcomes.take_effect(r, row, attempt, EFFECTS)


def _hurts(row: TableRow) -> bool:
    return row.effect == "blowback" or harms(row)


def _blowback(r: Draft[Rules], _row: TableRow, attempt: Attempt) -> None:
    spell = r.spell
    own_type = spell.damage_type if spell.damaging else ""
    damage_type = r.options.fact("damage_type", say("The spell's damage type"), own_type)
    is_untyped = spell.damaging and not spell.damage_type
    if not (damage_type or is_untyped):
        instruct(r, say("Apply {spell} to its own caster at half strength.", spell=spell.name))
        return
    amount = max(0, r.formula(r.rules.blowback, rank=attempt.rank))
    rule = say("Blowback grows with the spell's level and has its damage type.")
    take_damage(r, harm.altered(r, amount, attack=False), damage_type, rule=rule)


def _blink(r: Draft[Rules], _row: TableRow, _attempt: Attempt) -> None:
    feet = r.roll(1, r.rules.blink_die, "blink distance", colour=True)
    roll_direction(r, 8)
    rule = say("It provokes no opportunity attacks. If the spot is taken, they land right beside whatever is there.")
    r.note(say("Move the caster {feet} ft that way.", feet=feet.value), roll=feet, rule=rule, tone="instruction")


def _ignition(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    outcomes.begin_timed(r, row)
    instruct(r, say("Set alight each object that the caster touches, unless another creature wears or carries it."))


def _fear(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    if feared := nearest_creature(r):
        text = say("The caster is frightened of {name}.", name=feared)
        r.note(text, rule=say("The fear is of the nearest creature, friend or foe."), tone="bad")
    else:
        text = say("The caster is frightened of the nearest creature, friend or foe. The GM says which that is.")
        instruct(r, text)
    outcomes.begin_until_turn(r, row, "next", "frightened", detail=text)


def _polymorph(r: Draft[Rules], row: TableRow, attempt: Attempt) -> None:
    rules = r.rules
    dc = r.formula(rules.polymorph_dc, spell_dc=r.sheet.spell_dc, dc=attempt.dc, rank=attempt.rank)
    bonus = bonus_for(r.sheet, f"save.{rules.polymorph_save}")
    if check(r, "polymorph save", say("Save to keep their shape"), dc, bonus, colour=True).success:
        return
    animal = None if row.shape else draw(r, rules.animals, "animal", say("New shape"), colour=True)
    seconds = (row.rounds or rules.polymorph_rounds) * ROUND or max(ROUND, r.spell.seconds)
    endless = not (row.rounds or rules.polymorph_rounds) and r.spell.duration_units in _ENDLESS
    shape = (animal.shape or animal.name or animal.text[:_LONGEST_NAME]) if animal else row.shape
    detail = animal.words if animal else row.words
    outcomes.begin(r, row, TRANSFORMED, seconds=None if endless else seconds, detail=detail, shape=shape)
    rule = say("As with Polymorph, the caster cannot cast, and the shape ends when its own hit points are gone.")
    span = (
        say("It lasts until it is dispelled.")
        if endless
        else say("It lasts {rounds} round(s).", rounds=seconds // ROUND)
    )
    r.note(span, rule=rule)


def _terrain(r: Draft[Rules], _row: TableRow, _attempt: Attempt) -> None:
    instruct(r, say("The ground within {feet} ft of the caster is difficult terrain.", feet=r.rules.terrain_feet))


EFFECTS: dict[str, Effect] = {
    "blowback": _blowback,
    "confusion": confuse,
    "blink": _blink,
    "vulnerability": lambda r, row, _attempt: harm.begin_altering(r, row, r.rules.vulnerable_damage),
    "blindness": lambda r, row, _attempt: outcomes.begin_timed(r, row, "blinded", watch="attacked"),
    "silence": lambda r, row, _attempt: outcomes.begin_timed(r, row, "silenced"),
    "ignition": _ignition,
    "fear": _fear,
    "polymorph": _polymorph,
    "terrain": _terrain,
}
