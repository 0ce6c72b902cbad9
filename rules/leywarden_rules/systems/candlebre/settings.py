"""Candle'Bre's house-rule settings, and how each class departs from them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from leywarden_rules.dice import DIE_CHAIN
from leywarden_rules.mechanics.harm import DamageType
from leywarden_rules.mechanics.tables import RandomTable, shipped_table
from leywarden_rules.settings import Settings, SlotRate, of_caster, setting

Augmentation = Literal["range", "area", "damage-die", "disadvantage", "no-concentration", "no-material"]

_TABLES = Path(__file__).parent / "tables"
_COSTS = "pick(spell_level + 1, 1, 2, 3, 5, 6, 7, 9, 10)"


def _price(title: str, buys: str) -> Meta:
    return setting(title, f"Points to {buys}. `base` is the spell's base cost.", "ours", variables=["base"])


def _margin(title: str, result: str) -> Meta:
    return setting(title, f"A success at least this far above the DC {result}.", "ours", ge=0, le=100)


def _corruptions(title: str) -> Meta:
    text = "Each row is a lasting mark. A row's condition or duration describes only its onset."
    return setting(title, text, "ours", table=True)


class Rules(Settings, frozen=True):
    # Spell points
    pool: Annotated[
        str,
        of_caster(
            "Spell points",
            "The size of the pool. `slots` is what the sheet's slots are worth. The default gives a level 5 wizard "
            "the author's 92. For a table by level, write pick(level, 14, 20, 48).",
            "ours",
            variables=["slots"],
        ),
    ] = "round(slots * 92 / 27)"
    slot_worth: Annotated[
        str, of_caster("Worth of a slot", "What a slot of spell_level adds to `slots`.", "ours", variables=[])
    ] = _COSTS
    short_rest_refills: Annotated[
        Literal["pact-share", "everything", "nothing"],
        of_caster(
            "A short rest refills",
            "The pact share is the part of the pool that comes from pact slots: all of it for a warlock.",
            "author",
        ),
    ] = "pact-share"
    blocking_conditions: Annotated[
        tuple[str, ...],
        of_caster(
            "Conditions that block recovery",
            "A rest refills no points while the caster has one of these, such as poisoned, diseased or cursed. "
            "The GM can also block recovery from a caster's panel.",
            "ours",
        ),
    ] = ()

    # Cost and energy
    cost: Annotated[str, setting("Base cost", "Points for a spell with no extras.", "author", variables=[])] = _COSTS
    slot_rate: SlotRate = _COSTS.replace("spell_level", "rank")
    max_energy: Annotated[
        str,
        setting("Maximum energy", "The most that base cost and extras may add up to.", "author", variables=[]),
    ] = "pick(spell_level + 1, 5, 10, 15, 30, 48, 70, 108, 140)"
    overflow: Annotated[
        Literal["refuse", "waste"],
        setting(
            "Too much energy",
            "Refuse an overfilled spell, or charge for it and lose what does not fit, scaling first.",
            "ours",
        ),
    ] = "refuse"
    highest_level: Annotated[
        int,
        setting(
            "Highest spell level",
            "The author's tables stop at 7th level. If you raise this, higher spells use the 7th level's cost, "
            "energy and exhaustion until you extend those formulas.",
            "ours",
            ge=0,
            le=9,
        ),
    ] = 7

    # Preparation
    prepares: Annotated[
        bool, setting("Prepares spells", "This caster pays more for a spell that is not prepared.", "author")
    ] = False
    unprepared_surcharge: Annotated[
        str,
        setting(
            "Surcharge when unprepared",
            "It takes no energy and is never refunded. Write base + extras to double the whole cost.",
            "author",
            variables=["base", "extras"],
        ),
    ] = "base"
    spellbook: Annotated[
        bool, setting("Needs a spellbook", "This caster cannot prepare spells while it is lost.", "author")
    ] = False
    lost_book_doubles: Annotated[
        Literal["after-long-rest", "at-once"],
        setting("A lost spellbook raises costs", "When the spells that were prepared stop counting.", "ours"),
    ] = "after-long-rest"

    # Scaling and augmentations
    scaling_price: Annotated[str, _price("Price of scaling", "make the effect one level higher")] = "base"
    augmentations: Annotated[
        tuple[Augmentation, ...],
        setting("Augmentations", "Those on offer, where the spell has the feature. Artificers have none.", "ours"),
    ] = ("range", "area", "damage-die", "disadvantage", "no-concentration", "no-material")
    range_price: Annotated[str, _price("Price of range", "extend the range")] = "ceil(base / 2)"
    area_price: Annotated[str, _price("Price of shaping", "shape the area")] = "base"
    damage_die_price: Annotated[str, _price("Price of larger dice", "raise the damage dice one size")] = "base"
    disadvantage_price: Annotated[str, _price("Price of disadvantage", "give the save disadvantage")] = "2 * base"
    no_concentration_price: Annotated[str, _price("Price of no concentration", "buy off concentration")] = "2 * base"
    no_material_price: Annotated[str, _price("Price of no material", "buy off the material")] = "ceil(base / 3)"
    range_factor: Annotated[
        int, setting("Extended range", "What an augmentation or a result multiplies range by.", "ours", ge=2, le=10)
    ] = 2
    keeps_concentration: Annotated[
        bool,
        setting("Concentration cannot be bought off", "Set it on the few spells that are exceptions.", "ours"),
    ] = False
    keeps_priced_material: Annotated[
        bool,
        setting("Priced materials cannot be bought off", "A material with a price in gold is always needed.", "ours"),
    ] = False
    buy_offs_take_energy: Annotated[
        bool,
        setting("Buy-offs take energy", "Buying off concentration or a material counts towards the maximum.", "ours"),
    ] = True

    # Timing
    imod: Annotated[
        str,
        setting(
            "iMod",
            "How slow a spell is. Each of verbal, somatic, material and scalable is 1 or 0.",
            "author",
            variables=["verbal", "somatic", "material", "scalable"],
        ),
    ] = "spell_level + verbal + 2 * somatic + 3 * material + 4 * scalable"
    least_imod: Annotated[int, setting("Lowest iMod", "No spell is faster than this.", "author", ge=0, le=100)] = 1
    imod_timing: Annotated[
        Literal["subtract", "add", "display"],
        setting(
            "iMod and initiative",
            "Subtract it where high initiative goes first, add it where low goes first, or only display it and give "
            "spells no row in the combat tracker.",
            "ours",
        ),
    ] = "subtract"
    fast_casting: Annotated[
        bool, setting("Fast Casting", "The optional rule: a lower iMod for a smaller check die.", "ours")
    ] = False
    fast_imod: Annotated[int, setting("Fast Casting's gain", "What it takes off the iMod.", "author", ge=0, le=100)] = 4
    fast_die_steps: Annotated[
        int, setting("Fast Casting's penalty", "Steps down the die chain.", "author", ge=0, le=12)
    ] = 1

    # The spell check
    dc: Annotated[str, setting("Check DC", "The DC of every cast.", "author", variables=[])] = "10 + 2 * spell_level"
    check_bonus: Annotated[
        str, setting("Check bonus", "Added to the check die. Bards add only mod.", "author", variables=[])
    ] = "prof + mod"
    die_chain: Annotated[
        tuple[Annotated[int, Meta(ge=2, le=100)], ...],
        setting("Die chain", "The sizes that the check's d20 is reduced and raised through.", "ours", max_length=30),
    ] = DIE_CHAIN
    one_fails: Annotated[bool, setting("A natural 1 fails", "Whatever the total and the level.", "author")] = True
    sure_success_level: Annotated[
        int, setting("A natural 20 succeeds up to", "The highest such spell level.", "author", ge=-1, le=9)
    ] = 5
    top_face_counts: Annotated[
        bool, setting("Top face counts as 20", "On a reduced die, its highest face is a natural 20.", "ours")
    ] = False
    attack_roll: Annotated[
        Literal["same-total", "same-die", "separate"],
        setting(
            "Spell attacks",
            "The check's total is the attack roll; or its die takes the sheet's spell attack bonus; or the attack "
            "is rolled by itself.",
            "author",
        ),
    ] = "same-total"

    # Tokens
    tokens: Annotated[str, of_caster("Tokens", "How many each of Mind, Body and Spirit.", "ours", variables=[])] = (
        "prof"
    )
    tokens_regained: Annotated[
        str, of_caster("Tokens regained", "Of each kind, at a long rest.", "ours", variables=[])
    ] = "1"
    token_bonus: Annotated[
        int, setting("Mind and Body bonus", "What each such token adds to the check.", "ours", ge=0, le=20)
    ] = 2

    # Results
    results_chart: Annotated[
        bool,
        setting("Results chart", "High rolls refund points and add range. Without it a cast passes or fails.", "ours"),
    ] = True
    refund_base_margin: Annotated[int, _margin("Base cost refund", "refunds the base cost")] = 6
    refund_augmentations_margin: Annotated[int, _margin("Augmentation refund", "refunds the augmentations")] = 10
    refund_scaling_margin: Annotated[int, _margin("Scaling refund", "refunds the scaling")] = 14
    range_margin: Annotated[int, _margin("Extra range", "extends the range and lets the caster retarget")] = 10
    retarget_cost: Annotated[
        str,
        setting("Cost of retargeting", "Write max(1, spell_level) to charge for cantrips.", "author", variables=[]),
    ] = "spell_level"
    fumbles: Annotated[
        Literal["with-chart", "always", "never"],
        setting("Fumbles", "They are the low end of the results chart, and by default go on and off with it.", "ours"),
    ] = "with-chart"
    fumble_margin: Annotated[
        int, setting("Fumble margin", "A miss by this much is a fumble, as is a natural 1.", "ours", ge=1, le=100)
    ] = 10
    fumble_dice: Annotated[
        str, setting("Fumble dice", "How many dice of damage a fumbled Major Arcana deals.", "ours", variables=[])
    ] = "spell_level"
    fumble_die: Annotated[int, setting("Fumble die", "The size of those dice.", "ours", ge=1, le=100)] = 6
    fumble_damage_type: Annotated[
        DamageType, setting("Fumble damage type", "The caster's resistance to it counts.", "ours")
    ] = "force"
    fumbles_corrupt: Annotated[
        bool,
        setting("Fumbles corrupt", "A natural 1 on Major Arcana corrupts. Artificers and Rangers are spared.", "ours"),
    ] = True

    # Spell Burn
    may_burn: Annotated[
        bool, setting("May Spell Burn", "This caster can make up missing points with their body.", "author")
    ] = False
    haaradan: Annotated[
        bool, setting("Haaradan", "Set it on a caster who is Haaradan: they can Spell Burn in any class.", "author")
    ] = False
    holy_sacrifice: Annotated[
        bool, setting("Call it Holy Sacrifice", "The name of Spell Burn among clerics.", "author")
    ] = False
    burn_hp: Annotated[
        int, setting("Hit points for a point", "Hit points that buy one spell point.", "author", ge=1, le=100)
    ] = 5
    burn_ability: Annotated[
        int, setting("Ability points for a point", "Ability points that buy one spell point.", "author", ge=1, le=30)
    ] = 1
    burn_exhaustion: Annotated[
        int, setting("Exhaustion from burning", "Levels gained by each cast that burns.", "author", ge=0, le=6)
    ] = 1
    burn_only_when_empty: Annotated[
        bool, setting("Burn only at 0 points", "Being short of points is not enough.", "ours")
    ] = False
    burn_mixing: Annotated[
        bool, setting("Mixed burns", "One cast may burn both hit points and ability points.", "ours")
    ] = True
    burn_past_zero: Annotated[
        bool,
        setting(
            "Burn without limit",
            "Hit points can be burned far below 0, where massive damage kills. Otherwise each point needs at least "
            "1 hit point left to burn.",
            "ours",
        ),
    ] = False
    death_stops_spell: Annotated[
        bool, setting("Death stops the spell", "A spell fails if its burn kills the caster.", "ours")
    ] = False
    spirit_cancels_burn: Annotated[
        bool, setting("Spirit cancels burn exhaustion", "Otherwise it only cancels that of the casting limit.", "ours")
    ] = False
    ability_recovery: Annotated[
        int, of_caster("Ability points regained", "Burned points back at a long rest.", "author", ge=0, le=30)
    ] = 1
    recovery_per_ability: Annotated[
        bool, of_caster("Each ability recovers", "Otherwise the player chooses which one a point returns to.", "ours")
    ] = False

    # Casting limits
    major_arcana_level: Annotated[
        int,
        of_caster(
            "Major Arcana begin at",
            "Spells of this level and up have a casting limit and dangerous fumbles.",
            "author",
            ge=1,
            le=10,
        ),
    ] = 3
    casting_limit: Annotated[
        bool, setting("Casting limit", "Major Arcana can be attempted safely only so often per long rest.", "author")
    ] = True
    attempts: Annotated[
        str,
        of_caster(
            "Safe attempts",
            "To fix it at a full caster's proficiency on unlocking each level, write "
            "pick(spell_level, 2, 2, 3, 3, 4, 4, 5, 5, 6).",
            "author",
            variables=[],
        ),
    ] = "prof"
    limit_applies_to: Annotated[
        Literal["each-level", "all-together", "highest-level"],
        of_caster(
            "The limit applies to",
            "Each Major level by itself, all of them together, or only the highest that the caster has unlocked.",
            "ours",
        ),
    ] = "each-level"
    above_slots: Annotated[
        Literal["allow", "over-limit", "refuse"],
        of_caster(
            "Spells above the caster's slots",
            "A known spell of a level that the sheet has no slot for is cast as usual, has no safe attempts if it is "
            "Major Arcana, or is refused.",
            "ours",
        ),
    ] = "over-limit"
    penalty_per_level: Annotated[
        bool,
        of_caster(
            "Penalties build per level", "Otherwise attempts beyond the limit at any level share one count.", "ours"
        ),
    ] = False
    over_limit_dc: Annotated[
        str,
        setting("DC beyond the limit", "Added to the DC of the nth such attempt.", "author", variables=["nth"]),
    ] = "3 * nth"
    over_limit_die_steps: Annotated[
        str,
        setting("Die beyond the limit", "Steps down the chain for the nth such attempt.", "author", variables=["nth"]),
    ] = "nth"
    over_limit_exhaustion: Annotated[
        str,
        setting("Exhaustion beyond the limit", "Levels gained, pass or fail.", "author", variables=["nth"]),
    ] = "pick(spell_level - 2, 1, 1, 2, 2, 3)"

    # Corruption
    major_corruption_level: Annotated[
        int, setting("Major corruption from", "The lowest spell level that causes it.", "author", ge=0, le=10)
    ] = 5
    greater_corruption_level: Annotated[
        int, setting("Greater corruption from", "The lowest spell level that causes it.", "author", ge=0, le=10)
    ] = 7
    minor_corruptions: Annotated[RandomTable, _corruptions("Minor corruptions")] = shipped_table(_TABLES / "minor.toml")
    major_corruptions: Annotated[RandomTable, _corruptions("Major corruptions")] = shipped_table(_TABLES / "major.toml")
    greater_corruptions: Annotated[RandomTable, _corruptions("Greater corruptions")] = shipped_table(
        _TABLES / "greater.toml"
    )


_CLERIC = {"prepares": True, "may_burn": True, "holy_sacrifice": True}
CLASS_DEFAULTS: dict[str, dict[str, Any]] = {
    "artificer": {"prepares": True, "spellbook": True, "augmentations": (), "fumbles_corrupt": False},
    "bard": {"check_bonus": "mod"},
    "cleric": _CLERIC,
    "druid": _CLERIC,
    "paladin": _CLERIC,
    "ranger": {"fumbles_corrupt": False},
    "warlock": {"may_burn": True},
    "wizard": {"prepares": True, "spellbook": True, "may_burn": True},
}
