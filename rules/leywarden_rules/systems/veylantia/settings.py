"""Veylantia's house rules."""

from typing import Annotated, Literal, get_args

from msgspec import field

from leywarden_rules.settings import (
    BookPayer,
    BookWorker,
    FreeRituals,
    ScrollPayer,
    Settings,
    SlotRate,
    of_caster,
    setting,
)
from leywarden_rules.systems.veylantia.grants import SHIPPED_GRANTS, Grant, Holding, resolve

RareQuestion = Literal["summons", "transforms", "relocates", "extraplanar", "other_plane", "undead", "creates"]
RARE_QUESTIONS: tuple[RareQuestion, ...] = get_args(RareQuestion)

_FAMOUS_MAGES = (
    "Abi-Dalzim", "Aganazzar", "Ashardalon", "Bigby", "Drawmij", "Evard", "Fizban", "Galder", "Jallarzi",
    "Jim", "Leomund", "Maximilian", "Melf", "Mordenkainen", "Nathair", "Nystul", "Otiluke", "Otto", "Rary",
    "Raulothim", "Rime", "Snilloc", "Tasha", "Tenser", "Yolande",
)  # fmt: skip


class Rules(Settings, frozen=True):
    # A scroll or a book only gives access to a spell, and the author makes no exception for rituals.
    scroll_payer: ScrollPayer = "both"
    book_payer: BookPayer = "system"
    book_worker: BookWorker = "caster"
    free_rituals: FreeRituals = False

    # The pool and an ordinary cast

    pool_size: Annotated[
        str,
        of_caster(
            "Magic Points",
            "The pool before grants and items; mod and score are of the best casting ability. The points past level "
            '9 stand in for feats of the setting. Its text supports "2 + mod" and "2 + score".',
            "ours",
            variables=[],
        ),
    ] = "2 + mod + max(0, level - 9)"
    spell_cost: Annotated[
        str, setting("Cost of a spell", "Magic Points for an ordinary cast.", "author", variables=[])
    ] = "1 if spell_level > 0 else 0"
    slot_rate: SlotRate = "rank"
    reserve_needed: Annotated[
        str, setting("Reserve needed", "Unspent Magic Points that a cast needs before it pays.", "author", variables=[])
    ] = "max(1, spell_level)"
    max_spell_level: Annotated[
        str,
        of_caster(
            "Maximum spell level",
            "A spell above this needs a surge. highest_known is the highest level on the sheet.",
            "ours",
            variables=["reserve", "highest_known"],
        ),
    ] = "min(9, ceil(level / 2))"
    slot_level: Annotated[
        str,
        setting(
            "Level of effect",
            "The slot level that a spell counts as cast with, never below its own level or above 9.",
            "author",
            variables=[],
        ),
    ] = "ceil(level / 2)"
    needs_armor_training: Annotated[
        bool, setting("Armour needs proficiency", "Nobody casts in armour that they lack proficiency with.", "author")
    ] = True

    # Costly materials

    lock_days: Annotated[
        str,
        setting(
            "Days that materials lock points",
            "How long the points of a spell whose materials cost gp take to return. For finer steps, try "
            '"ceil(7 * gp / 50)".',
            "author",
            variables=["gp"],
        ),
    ] = "7 * ceil(gp / 50) if gp > 1 else 0"
    lock_ends: Annotated[
        Literal["long-rest", "expiry"],
        setting("Locked points return at", "The first long rest once the days are up, or that very moment.", "ours"),
    ] = "long-rest"
    locked_points: Annotated[
        Literal["all", "one"],
        setting("Points locked", "Whether materials lock all that a cast paid, as in a surge, or one point.", "ours"),
    ] = "all"
    needs_materials: Annotated[
        bool, setting("Materials are needed too", "The card asks for a costly material as well as the lock.", "ours")
    ] = False

    # Lists, grants and learning

    grants: Annotated[
        dict[str, Grant],
        of_caster(
            "Grants",
            "Feats and features that give spell lists, casting abilities, points, picks or named spells. Those that "
            "ship stay available unless you define one of the same name.",
            "ours",
        ),
    ] = field(default_factory=SHIPPED_GRANTS.copy)
    held_grants: Annotated[
        dict[str, Holding],
        of_caster("Grants held", "The grants that a caster has, by name. Set it on one caster.", "ours"),
    ] = {}
    extra_lists: Annotated[
        tuple[str, ...],
        of_caster(
            "Further spell lists",
            "Classes whose lists are open besides the caster's own. Set it on a class that has no list in the SRD.",
            "ours",
        ),
    ] = ()
    unlisted_casters: Annotated[
        Literal["every-list", "no-list"],
        of_caster(
            "Casters with no known list",
            "The lists of a monster or homebrew class when neither a grant nor a further list names any.",
            "ours",
        ),
    ] = "every-list"
    count_picks: Annotated[
        Literal["classless", "everyone", "nobody"],
        of_caster(
            "Count free picks for",
            "Whose spells are counted against their picks. Classless means those who cast through grants alone.",
            "ours",
        ),
    ] = "classless"
    own_picks: Annotated[
        str,
        of_caster(
            "Picks besides grants",
            "Where picks are counted, those that a class or anything else gives.",
            "ours",
            variables=[],
        ),
    ] = "0"
    rare_questions: Annotated[
        tuple[RareQuestion, ...], of_caster("What makes a spell Rare", "The checklist questions in force.", "author")
    ] = RARE_QUESTIONS
    rare_spells: Annotated[
        tuple[str, ...], of_caster("Also Rare", "Spells that are Rare whatever their shipped tag.", "ours")
    ] = ()
    unavailable_spells: Annotated[
        tuple[str, ...],
        of_caster("Also Unavailable", "Spells that are Unavailable whatever their shipped tag.", "ours"),
    ] = ()
    ordinary_spells: Annotated[
        tuple[str, ...], of_caster("Neither Rare nor Unavailable", "Spells whose shipped tag is ignored.", "ours")
    ] = ()
    dropped_names: Annotated[
        tuple[str, ...], of_caster("Names dropped from spells", "People whose name is left off a spell's card.", "ours")
    ] = _FAMOUS_MAGES

    # Surging

    surge_cost: Annotated[
        str,
        setting(
            "Cost of a surge",
            "levels_over is how far the spell is above the caster's maximum spell level.",
            "author",
            variables=["levels_over"],
        ),
    ] = "3 + levels_over"
    surge_dc: Annotated[
        str, setting("Surge DC", "The DC of the casting ability check.", "author", variables=["cost"])
    ] = "15 + cost"
    surge_bonus: Annotated[
        str, setting("Surge bonus", 'Added to the check. Write "prof" to add proficiency.', "ours", variables=[])
    ] = "0"
    surge_needs_reserve: Annotated[
        bool, setting("Surges need the reserve", "Without this, a surge needs only its cost on hand.", "ours")
    ] = True
    rare_surges: Annotated[
        bool, setting("Rare spells can be surged", "A Rare spell that was never learned can still be surged.", "ours")
    ] = True
    voluntary_surges: Annotated[
        bool, setting("Any spell can be surged", "Offer a surge even for a spell that needs none.", "ours")
    ] = False
    critical_cost: Annotated[
        str, setting("Cost on a natural 20", "What such a surge costs in the end.", "author", variables=["cost"])
    ] = "0"
    critical_harms: Annotated[
        bool, setting("A natural 20 still hurts", "Its damage and Wounds follow the original cost.", "ours")
    ] = False
    fumble_cost: Annotated[
        str, setting("Cost on a natural 1", "What such a surge costs in the end.", "author", variables=["cost"])
    ] = "2 * cost"
    harm_follows: Annotated[
        Literal["cost", "points-paid"],
        setting("Surge harm follows", "Which counts when a doubled cost is more than the caster has left.", "ours"),
    ] = "cost"
    harmful_miss: Annotated[
        int, setting("A miss hurts from", "A failed surge hurts if it missed by this much.", "author", ge=1, le=100)
    ] = 5
    surge_dice: Annotated[
        str, setting("Surge damage dice", "How many dice of damage a surge deals.", "author", variables=["cost"])
    ] = "cost"
    surge_die: Annotated[int, setting("Surge damage die", "The size of those dice.", "author", ge=2, le=100)] = 6
    least_max_hp: Annotated[
        int,
        setting(
            "Lowest maximum hit points",
            "Surges and cannibalization cannot take the maximum below this. At 0 they can kill.",
            "ours",
            ge=0,
            le=1000,
        ),
    ] = 0

    # Wounds

    wound_dice: Annotated[
        str, setting("Wound dice", "How many dice of Wounds a surge deals.", "author", variables=["cost"])
    ] = "1 + floor((cost - 5) / 2) if cost >= 5 else 0"
    wound_die: Annotated[int, setting("Wound die", "The size of those dice.", "author", ge=2, le=100)] = 4
    fatal_wounds: Annotated[
        str,
        of_caster(
            "Wounds that kill",
            'A surge that brings Wounds to this many kills. 0 leaves it to the GM; "con" is the Constitution score.',
            "ours",
            variables=["con"],
        ),
    ] = "0"
    wounds_healed: Annotated[
        str, of_caster("Wounds healed by a long rest", "0 leaves healing to the GM.", "ours", variables=[])
    ] = "0"

    # Cannibalizing hit points

    first_draw_dice: Annotated[
        int, of_caster("Dice for the first point", "The first bonus point's price.", "author", ge=1, le=99)
    ] = 1
    draw_growth: Annotated[
        int, of_caster("Growth of the dice", "Each further point multiplies them.", "author", ge=1, le=10)
    ] = 2
    draw_die: Annotated[int, of_caster("Cannibalization die", "The size of those dice.", "author", ge=2, le=100)] = 6
    draw_only_when_empty: Annotated[
        bool, of_caster("Cannibalize only at 0", "Hit points buy a point only when none is left.", "ours")
    ] = False

    # Investing

    investable_durations: Annotated[
        tuple[Literal["minute", "hour", "day"], ...],
        setting("Investable durations", "A spell that is timed in these units can be made permanent.", "author"),
    ] = ("hour",)
    invested_concentration: Annotated[
        bool, setting("Invested spells need concentration", "Without this, investing does away with it.", "ours")
    ] = False
    storing_cost: Annotated[
        int, setting("Cost of storing", "Added to a spell's cost to store it in a weapon.", "author", ge=0, le=100)
    ] = 1
    store_from_dialog: Annotated[
        bool,
        setting("Offer storing on every cast", "Damage spells ask whether to store them, as the panel does.", "ours"),
    ] = False
    charged_piece: Annotated[
        Literal["next-shot", "on-request"],
        of_caster(
            "The piece with a stored spell is",
            "The next one shot from its stack, or the one for which the player presses the card's button.",
            "ours",
        ),
    ] = "next-shot"
    miss_wastes_spell: Annotated[
        bool,
        of_caster(
            "Any miss wastes a stored spell",
            "Without this, ammunition that misses keeps a one-target spell unless it is destroyed.",
            "ours",
        ),
    ] = False
    scatter_feet: Annotated[
        int,
        of_caster(
            "Scatter on a miss",
            "A stored area spell that misses lands this many feet off, in a d8 direction. At 0 the GM places it.",
            "ours",
            ge=0,
            le=1000,
        ),
    ] = 0
    enchantment_cost: Annotated[
        int, of_caster("Cost of enchanting", "For a weapon or a batch of ammunition.", "author", ge=0, le=99)
    ] = 1
    batch_size: Annotated[int, of_caster("Pieces in a batch", "Ammunition for that cost.", "author", ge=1, le=1000)] = (
        20
    )
    enchantment_bonus: Annotated[
        str, of_caster("Enchantment bonus", "Added to the item's damage.", "author", variables=[])
    ] = "prof"
    fixed_enchantments: Annotated[
        bool, of_caster("Enchantments are fixed", "The bonus does not grow with its maker.", "ours")
    ] = False
    constitution_limit: Annotated[
        str,
        of_caster(
            "Constitution that can be invested",
            "The most that a caster can have invested at one time.",
            "author",
            variables=["max_points"],
        ),
    ] = "max_points"

    def __post_init__(self) -> None:
        resolve(self.grants, self.held_grants)
