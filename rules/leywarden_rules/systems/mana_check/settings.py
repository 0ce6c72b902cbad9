"""Mana Check's house rules."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from leywarden_rules.mechanics.checks import Skill
from leywarden_rules.mechanics.tables import RandomTable, shipped_table
from leywarden_rules.settings import Settings, of_caster, setting
from leywarden_rules.sheet import Ability


class CriticalTable(RandomTable, frozen=True):
    effects: ClassVar[tuple[str, ...]] = (
        "damage", "targets", "range", "second-spell", "reopen",
        "resistance", "teleport", "regeneration", "reincarnation", "extra-action",
    )  # fmt: skip


class MishapTable(RandomTable, frozen=True):
    effects: ClassVar[tuple[str, ...]] = (
        "blowback", "confusion", "blink", "vulnerability", "blindness",
        "silence", "ignition", "fear", "polymorph", "terrain",
    )  # fmt: skip


_TABLES = Path(__file__).parent / "tables"
_RANK = ["rank"]


class Rules(Settings, frozen=True):
    # The check
    skill: Annotated[
        Skill,
        setting(
            "Casting skill",
            "The source asks for the most fitting one. Unless it is set, clerics and paladins roll Religion, druids "
            "and rangers Nature, bards Performance, and everyone else Arcana.",
            "ours",
        ),
    ] = "arcana"
    skill_ability: Annotated[
        Literal["casting", "usual"],
        setting("The skill is rolled with", "The class's casting ability, or the skill's own on the sheet.", "ours"),
    ] = "casting"
    dc: Annotated[
        str, setting("Casting DC", "Rank is the level that the spell is cast at.", "author", variables=_RANK)
    ] = "10 + rank"
    naturals_decide: Annotated[
        bool,
        setting(
            "Natural 1 and 20 decide",
            "A 20 always succeeds and a 1 always fails. If off, the total decides, and a 20 that fails or a 1 that "
            "succeeds has no special effect.",
            "ours",
        ),
    ] = True
    safe_level: Annotated[
        str,
        setting(
            "Highest safe spell level",
            "Failing a spell above this level corrupts. As written nothing is unsafe from character level 9; "
            "ceil(level / 2) follows the usual spell progression.",
            "author",
            variables=[],
        ),
    ] = "level"
    text_always_needed: Annotated[
        bool,
        setting(
            "Every spell must be at hand",
            "The caster always needs the written spell. If off, only unknown and unsafe spells need it.",
            "ours",
        ),
    ] = False

    # Depletion
    recovery: Annotated[
        Literal["long-rest", "any-rest"],
        of_caster("Depleted levels reopen at", "The source says only that a rest does it.", "ours"),
    ] = "long-rest"
    cantrips_deplete: Annotated[
        bool,
        setting("Cantrips deplete", "A failed cantrip closes every level. If off, it closes none.", "author"),
    ] = True
    depleted_casting: Annotated[
        Literal["burnout", "disadvantage"],
        setting(
            "Casting at a depleted level",
            "The source says both that depletion shuts a level down and that it impedes it. Burnout: only Burnout "
            "casts there. Disadvantage: without Burnout, the check is made with disadvantage.",
            "ours",
        ),
    ] = "burnout"

    # Burnout
    burnout_cost: Annotated[
        str, setting("Burnout damage", "Hit points lost to each Burnout.", "author", variables=["dc", "rank"])
    ] = "dc"
    burnout_needs_check: Annotated[
        bool,
        setting("Burnout still rolls", "A cast paid for with Burnout makes its check. If off, it just works.", "ours"),
    ] = True
    burnout_can_drop: Annotated[
        bool,
        setting(
            "Burnout can drop the caster",
            "The spell goes off and then the caster falls. If off, Burnout must leave at least 1 hit point.",
            "ours",
        ),
    ] = True
    rescue: Annotated[
        Literal["fizzles", "all-failures", "never"],
        setting(
            "Burnout can rescue",
            "Which failed casts a reaction can save. All failures includes a natural 1, whose mishap still happens.",
            "ours",
        ),
    ] = "fizzles"
    burnout_healing: Annotated[
        int,
        of_caster(
            "Healing after Burnout",
            "The percentage of outside healing that works until a long rest, rounded down.",
            "author",
            ge=0,
            le=100,
        ),
    ] = 50
    burnout_cuts_own_healing: Annotated[
        bool,
        of_caster(
            "Burnout cuts the caster's own healing",
            "Their own spells, features and regeneration are reduced too. Rests and Hit Dice never are.",
            "ours",
        ),
    ] = False

    # Corruption
    corruption_die: Annotated[
        int, setting("Corruption die", "Percent gained by failing an unsafe spell.", "author", ge=1, le=1000)
    ] = 4
    corruption_dc: Annotated[
        int, setting("Corruption save DC", "A successful save halves that corruption.", "author", ge=0, le=50)
    ] = 10
    mishap_corruption_die: Annotated[
        int, setting("Corruption die on a natural 1", "It replaces the usual die.", "author", ge=1, le=1000)
    ] = 100
    mishap_corruption_dc: Annotated[
        int, setting("Corruption save DC on a natural 1", "It replaces the usual DC.", "author", ge=0, le=50)
    ] = 15
    corruption_save: Annotated[
        Ability, setting("Corruption save", "The source asks for Willpower, which 5e does not have.", "ours")
    ] = "wis"
    least_corruption: Annotated[
        int, setting("Least corruption", "A save cannot bring the gain below this.", "ours", ge=0, le=100)
    ] = 0
    most_corruption: Annotated[
        int, of_caster("Most corruption", "It stops here, and the GM is told.", "ours", ge=1, le=1000)
    ] = 100
    corruption_alerts: Annotated[
        dict[str, Annotated[int, Meta(ge=1, le=1000)]],
        of_caster("Corruption alerts", "Reminders for the GM, each with the percentage that sets it off.", "ours"),
    ] = {}

    # Natural 20
    criticals: Annotated[
        CriticalTable,
        setting(
            "Critical successes",
            f"What a natural 20 adds. A row's effect may be {', '.join(CriticalTable.effects)}.",
            "author",
            table=True,
        ),
    ] = shipped_table(_TABLES / "criticals.toml", CriticalTable)
    critical_chooser: Annotated[
        Literal["caster", "gm", "dice"],
        setting("Who picks a critical success", "They roll or choose. With dice, nobody is asked.", "author"),
    ] = "caster"
    effect_rounds: Annotated[
        int,
        setting(
            "Rounds that effects last",
            "For the minute-long effects of both tables, unless a row gives its own duration.",
            "author",
            ge=1,
            le=1000,
        ),
    ] = 10
    critical_multiplier: Annotated[
        int, setting("Critical multiplier", "For a spell's damage, targets or range.", "author", ge=1, le=10)
    ] = 2
    critical_damage: Annotated[
        Literal["total", "dice"],
        setting(
            "Critical damage multiplies", "The whole total, or the number of dice with modifiers added once.", "ours"
        ),
    ] = "total"
    second_spell_needs_check: Annotated[
        bool, setting("The second spell rolls", "It takes no action, but still makes its check.", "ours")
    ] = False
    levels_reopened: Annotated[
        int,
        setting("Levels reopened", "Counted from the lowest depleted one; 10 reopens all.", "author", ge=1, le=10),
    ] = 1
    reroll_idle_reopening: Annotated[
        bool, setting("Reroll when nothing is depleted", "A result that would reopen no level is rerolled.", "ours")
    ] = False
    resistant_damage: Annotated[
        int, of_caster("Damage while resistant", "A percentage, rounded up.", "author", ge=0, le=100)
    ] = 50
    teleport_feet: Annotated[
        int, setting("Teleport distance", "In feet, once each round.", "author", ge=1, le=1000)
    ] = 20
    regeneration: Annotated[
        int, setting("Regeneration", "Hit points at the start of each of the caster's turns.", "author", ge=0, le=1000)
    ] = 4
    reincarnation_hp: Annotated[
        int, of_caster("Hit points when reincarnated", "A percentage of the maximum.", "ours", ge=1, le=100)
    ] = 100
    bodies_2014: Annotated[
        RandomTable, of_caster("New bodies (2014)", "From Reincarnate. Only the text is used.", "ours", table=True)
    ] = shipped_table(_TABLES / "reincarnation-2014.toml")
    bodies_2024: Annotated[
        RandomTable, of_caster("New bodies (2024)", "From Reincarnate. Only the text is used.", "ours", table=True)
    ] = shipped_table(_TABLES / "reincarnation-2024.toml")

    # Natural 1
    mishaps: Annotated[
        MishapTable,
        setting(
            "Mishaps",
            f"What a natural 1 adds. A row's effect may be {', '.join(MishapTable.effects)}.",
            "author",
            table=True,
        ),
    ] = shipped_table(_TABLES / "mishaps.toml", MishapTable)
    mishap_chooser: Annotated[
        Literal["gm", "dice"],
        setting("Who picks a mishap", "The GM rolls or chooses. With dice, mishaps roll by themselves.", "author"),
    ] = "gm"
    blowback: Annotated[
        str, setting("Blowback damage", "Taken when a damaging spell turns on its caster.", "author", variables=_RANK)
    ] = "2 * rank"
    confusion: Annotated[
        RandomTable,
        setting(
            "Confused behaviour",
            "From Confusion. A row whose effect is no-action stops all casting, and wander also rolls a direction.",
            "ours",
            table=True,
        ),
    ] = shipped_table(_TABLES / "confusion.toml")
    blink_die: Annotated[
        int, setting("Blink die", "The feet that a mishap displaces the caster.", "author", ge=1, le=1000)
    ] = 20
    vulnerable_damage: Annotated[
        int, of_caster("Damage while vulnerable", "A percentage.", "author", ge=100, le=1000)
    ] = 200
    altered_damage: Annotated[
        Literal["attacks", "all"],
        of_caster(
            "Resistance and vulnerability cover",
            "Damage from attack rolls, or all damage. Burnout is never altered.",
            "ours",
        ),
    ] = "attacks"
    blindness_ends_on: Annotated[
        Literal["attack", "hit"],
        of_caster("Blindness ends early on", "Any attack on the caster, or only a hit.", "ours"),
    ] = "attack"
    silence_blocks: Annotated[
        Literal["verbal", "all"],
        setting("A lost voice blocks", "Spells with a verbal component, or all spells.", "ours"),
    ] = "verbal"
    polymorph_save: Annotated[Ability, setting("Save against animal shape", "As for Polymorph.", "ours")] = "wis"
    polymorph_dc: Annotated[
        str,
        setting(
            "DC against animal shape",
            "spell_dc is the caster's spell save DC, and dc is the failed cast's DC.",
            "ours",
            variables=["spell_dc", "dc", "rank"],
        ),
    ] = "spell_dc"
    polymorph_rounds: Annotated[
        int,
        setting(
            "Rounds in animal shape",
            "0 for the failed spell's duration, and at least a round. An hour is 600.",
            "ours",
            ge=0,
            le=1_000_000,
        ),
    ] = 0
    animals: Annotated[
        RandomTable,
        setting(
            "Animal shapes",
            "A row's shape, or else its name or text, names a creature in a compendium or the world.",
            "ours",
            table=True,
        ),
    ] = shipped_table(_TABLES / "animals.toml")
    terrain_feet: Annotated[
        int, setting("Spoiled ground", "The radius of the difficult terrain, in feet.", "ours", ge=1, le=1000)
    ] = 10
