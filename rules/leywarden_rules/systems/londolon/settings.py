"""Londolon's house-rule settings."""

from pathlib import Path
from typing import Annotated, Literal

from leywarden_rules.mechanics.tables import RandomTable, shipped_table
from leywarden_rules.settings import Settings, SlotRate, of_caster, setting

CasterType = Literal["wizard", "other-arcane", "priest"]
WILD_SURGES = shipped_table(Path(__file__).with_name("wild-surges.toml"))


class Rules(Settings, frozen=True):
    # The caster

    caster_type: Annotated[
        Literal["auto", "wizard", "other-arcane", "priest"],
        setting(
            "Kind of caster",
            "Wizards work Arcane magic and priests Spiritual magic. Wizards and sorcerers start as wizard. With auto, "
            "whoever casts with Intelligence is a wizard, and anyone else a priest.",
            "ours",
        ),
    ] = "auto"
    pool: Annotated[
        str,
        of_caster(
            "Spell points",
            "The most points a caster has. slot_points is the sum of rank times slots over the sheet's slots; "
            "pact_points is the part of that from pact slots. For a table by level, write pick(level, 2, 3, 8, ...).",
            "ours",
            variables=["slot_points", "pact_points"],
        ),
    ] = "slot_points"
    short_rest_points: Annotated[
        str,
        of_caster(
            "Points from a short rest",
            "A long rest refills the pool; a short rest gives back this many. maximum is the size of the pool.",
            "ours",
            variables=["maximum", "pact_points"],
        ),
    ] = "pact_points"
    max_rank: Annotated[
        str,
        of_caster(
            "Highest rank",
            "No spell is cast above it. highest_slot is the best slot that the caster's levels give, and monster is 1 "
            "for an NPC. To limit player characters by points alone, write: highest_slot if monster else 9.",
            "ours",
            variables=["highest_slot", "monster"],
        ),
    ] = "highest_slot"
    needs_preparation: Annotated[
        bool, setting("Spells must be prepared", "A spell that the sheet shows as unprepared is refused.", "ours")
    ] = False
    needs_armor_training: Annotated[
        bool, setting("Armour needs proficiency", "Nobody casts in armour that they are not trained in.", "author")
    ] = True
    long_castings_wait: Annotated[
        bool,
        setting(
            "Long castings wait in a fight",
            "In a running combat, a spell that takes minutes or hours is paid for and rolled once the GM approves it.",
            "ours",
        ),
    ] = True

    # The cost and the check

    cost: Annotated[
        str,
        setting(
            "Cost",
            "Points for a spell cast at this rank. For a table, write pick(rank + 1, 0, 2, 3, 5, ...).",
            "ours",
            variables=["rank"],
        ),
    ] = "rank"
    slot_rate: SlotRate = "rank"
    check_dc: Annotated[
        str, setting("Spellcasting DC", "The DC of the check to cast a spell.", "author", variables=["rank"])
    ] = "8 + rank"
    dc_rank: Annotated[
        Literal["as-cast", "base"],
        setting("Rank that sets DCs", "Whether upcasting makes a spell harder to cast and to identify.", "ours"),
    ] = "as-cast"
    check_bonus: Annotated[
        str,
        setting("Check bonus", "Added to the check besides the casting ability's modifier.", "author", variables=[]),
    ] = "prof"
    casting_ability: Annotated[
        Literal["sheet", "str", "dex", "con", "int", "wis", "cha"],
        setting("Casting ability", "The ability for the check. The sheet's is that of the spell's class.", "ours"),
    ] = "sheet"
    check_exempt: Annotated[
        bool,
        setting(
            "Exempt from the check",
            "The caster rolls only when improvising or depleted. Set it on one caster, class or spell.",
            "author",
        ),
    ] = False
    attacks_exempt: Annotated[
        bool, setting("Attack spells skip the check", "The attack roll takes the place of the check.", "author")
    ] = True
    cantrips_exempt: Annotated[bool, setting("Cantrips skip the check", "Rank 0 needs no check.", "ours")] = False
    monsters_exempt: Annotated[bool, setting("Monsters skip the check", "NPCs need no check.", "ours")] = False
    one_fails: Annotated[bool, setting("A 1 always fails", "However high the bonus is.", "ours")] = False
    twenty_succeeds: Annotated[bool, setting("A 20 always succeeds", "However high the DC is.", "ours")] = False
    failure_consumes_materials: Annotated[
        bool,
        setting("Failure uses up materials", "A failed spell still uses up whatever it would have consumed.", "ours"),
    ] = False

    # Wild magic

    who_surges: Annotated[
        tuple[CasterType, ...],
        setting("Who surges", "The kinds of caster for whom a 1 on the check sets off wild magic.", "author"),
    ] = ("wizard",)
    attack_ones_surge: Annotated[
        bool,
        setting(
            "A 1 on a spell attack surges",
            "dnd5e rolls the attack, so the card gives the GM a button that rolls the surge.",
            "ours",
        ),
    ] = False
    surge_table: Annotated[
        RandomTable, setting("Wild magic surges", "What a surge does. It comes on top of the cast.", "ours", table=True)
    ] = WILD_SURGES

    # Casting while depleted

    depleted_casting: Annotated[
        Literal["ask-gm", "allow", "forbid"],
        setting(
            "Casting while depleted",
            "With fewer points than a spell costs, a caster may try it at its base rank for all the points left.",
            "ours",
        ),
    ] = "ask-gm"
    depleted_dc: Annotated[
        str,
        setting(
            "Extra DC when depleted",
            "Added to the check's DC. shortfall is the number of points missing.",
            "ours",
            variables=["rank", "shortfall"],
        ),
    ] = "0"
    depleted_exhaustion: Annotated[
        str,
        setting(
            "Exhaustion when depleted",
            "Levels gained, whether or not the spell works. shortfall is the number of points missing.",
            "ours",
            variables=["rank", "shortfall"],
        ),
    ] = "0"

    # Improvising

    improvising: Annotated[
        Literal["allow", "ask-gm", "forbid"],
        setting("Improvising", "A caster may modify a spell on the spot, which always takes a check.", "author"),
    ] = "allow"
    improvised_dc: Annotated[
        str,
        setting("Extra DC to improvise", "The GM can change it on any one cast.", "ours", variables=["rank"]),
    ] = "0"
    improvised_cost: Annotated[
        str,
        setting("Extra points to improvise", "The GM can change it on any one cast.", "ours", variables=["rank"]),
    ] = "0"

    # Being noticed

    subtle_casting: Annotated[
        bool, setting("Subtle casting", "A caster may try to hide a casting with Sleight of Hand.", "author")
    ] = True
    subtle_against: Annotated[
        Literal["passive", "rolled", "flat"],
        setting(
            "Subtle casting is against",
            "Each observer's passive Perception, a Perception roll for each, or one flat DC. A tie hides the casting.",
            "ours",
        ),
    ] = "passive"
    subtle_dc: Annotated[
        str, setting("Flat DC to cast subtly", "Used only against a flat DC.", "ours", variables=["rank"])
    ] = "15"
    subtle_modifier: Annotated[
        str,
        setting(
            "Spell's subtlety modifier",
            "Added to the Sleight of Hand check. Set it on one spell: negative for a showy casting.",
            "ours",
            variables=["rank"],
        ),
    ] = "0"
    vicinity: Annotated[
        int, setting("Vicinity", "Creatures within this many feet can notice a casting.", "ours", ge=0, le=100_000)
    ] = 60
    sensory_effect: Annotated[
        Literal["auto", "obvious", "faint"],
        setting(
            "Spell's effect is",
            "An obvious effect is perceived even if the casting is hidden. With auto, that means attacks, summons, "
            "damage other than psychic, and conjurations and evocations that do not heal. Set it on one spell.",
            "ours",
        ),
    ] = "auto"
    seen_within: Annotated[
        str,
        setting("Obvious effects are seen within", "In feet. Set it on one spell.", "ours", variables=["rank"]),
    ] = "120 + 60 * rank"
    heard_within: Annotated[
        str,
        setting("Obvious effects are heard within", "In feet. Set it on one spell.", "ours", variables=["rank"]),
    ] = "60 + 30 * rank"
    effect_dc: Annotated[
        str,
        setting(
            "DC to perceive an effect",
            "The Wisdom (Perception) DC for those in range of an obvious effect.",
            "ours",
            variables=["rank"],
        ),
    ] = "10"

    # Identifying

    identifying: Annotated[
        bool, setting("Identifying", "A cast's card has a button with which anyone can try to identify it.", "author")
    ] = True
    monsters_unidentified: Annotated[
        bool,
        setting(
            "Monsters' spells are unnamed",
            "Players see only that an NPC cast a spell, and only if they noticed, until they identify it.",
            "ours",
        ),
    ] = True
    identify_dc: Annotated[
        str, setting("DC to identify", "For the Intelligence (Arcana) check.", "author", variables=["rank"])
    ] = "8 + rank"
    identify_needs_points: Annotated[
        bool,
        setting(
            "Recognising a spell needs its points",
            "Those who know a spell identify it without a roll only while they could pay for it.",
            "ours",
        ),
    ] = False
    heard_of: Annotated[
        bool,
        setting(
            "People have heard of it",
            "Turn it off on one spell, and only those who have that spell on their sheet can identify it.",
            "ours",
        ),
    ] = True

    # Stacking

    most_potent: Annotated[
        Literal["bonus", "rank", "latest", "gm"],
        of_caster(
            "Most potent casting",
            "Which of one spell's overlapping effects applies: the largest bonus, the highest rank or the latest. "
            "Ties go to the other two, in that order. With gm, nothing is suppressed and the GM switches effects off.",
            "ours",
        ),
    ] = "bonus"
