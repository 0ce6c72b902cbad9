"""River & Rain's house rules. Slots are the caster's life, so nothing here can differ by spell."""

from pathlib import Path
from typing import Annotated, Literal

from leywarden_rules.mechanics.tables import RandomTable, shipped_table
from leywarden_rules.settings import Settings, of_caster


class Rules(Settings, frozen=True):
    # Slots as hit points

    highest_face: Annotated[
        Literal["ignored", "always-hits", "raises-threshold"],
        of_caster(
            "A damage die's highest face",
            "Ignored follows the author's example, and leaves a rested level 20 wizard immune to most weapons. "
            "Always hits takes a slot whenever a die shows its highest face. "
            "Raises threshold lifts the threshold to the size of the largest die.",
            "ours",
        ),
    ] = "ignored"
    threshold: Annotated[
        str,
        of_caster(
            "Damage threshold", "The damage that takes a slot, given the unspent slots.", "author", variables=["slots"]
        ),
    ] = "6 + slots"
    must_exceed: Annotated[
        bool,
        of_caster(
            "Damage must exceed the threshold",
            "The author's rule asks for more than the threshold; in the author's example, meeting it is enough.",
            "ours",
        ),
    ] = False
    damage_tested: Annotated[
        Literal["total", "highest-die", "each-die"],
        of_caster(
            "What is held against the threshold",
            "A hit's total, its highest die plus modifiers, or each die in turn, which can take several slots. "
            "Damage whose dice are unknown is always tested as a total.",
            "ours",
        ),
    ] = "total"
    slot_lost: Annotated[
        Literal["lowest", "highest", "defender-chooses"],
        of_caster("Slot lost to a hit", "Which level goes. Unless chosen, a slot from a pact goes last.", "ours"),
    ] = "lowest"
    overflow: Annotated[
        bool,
        of_caster(
            "The last slot lets damage through",
            "When a hit takes the last slot, the damage above the threshold lands as well.",
            "ours",
        ),
    ] = False
    hit_points: Annotated[
        Literal["by-class", "none", "starting", "full"],
        of_caster(
            "Hit points behind the slots",
            "By class, full casters, warlocks and class-less monsters have none, and other casters have their "
            "starting hit points. Full uses the sheet's own, as a creature without slots always does.",
            "ours",
        ),
    ] = "by-class"
    starting_hp: Annotated[
        str,
        of_caster(
            "Starting hit points",
            "A half-caster's hit points, from the hit die of their first class.",
            "ours",
            variables=["hit_die"],
        ),
    ] = "hit_die + con_mod"
    felled: Annotated[
        Literal["dying", "dead"],
        of_caster("A caster who falls is", "The author leaves this to the game being played.", "ours"),
    ] = "dying"
    only_dice_fell: Annotated[
        bool,
        of_caster(
            "Only rolled damage fells",
            "A caster with neither slots nor hit points ignores damage that comes without dice, typed damage included.",
            "ours",
        ),
    ] = False
    healing_slots: Annotated[
        int, of_caster("Temporary slots from healing", "Gained each time the caster is healed.", "ours", ge=0, le=20)
    ] = 0

    # Magical Exhaustion

    symptoms: Annotated[
        RandomTable,
        of_caster(
            "Symptoms",
            "Rolled on running out of slots. A row's keys are applied, and its text is played out.",
            "author",
            table=True,
        ),
    ] = shipped_table(Path(__file__).with_name("symptoms.toml"))
    symptom_cause: Annotated[
        Literal["any", "casting"],
        of_caster("A symptom follows", "Losing the last slot in any way, or only casting with it.", "ours"),
    ] = "any"

    # Eldritch Presence

    presence_from: Annotated[
        Literal["capacity", "unspent"],
        of_caster("Presence goes by", "The highest slot that the caster has when rested, or has left now.", "ours"),
    ] = "capacity"
    deniable_from: Annotated[
        int,
        of_caster("Deniable Presence", "The spell level at which it is more than slight.", "author", ge=1, le=10),
    ] = 3
    tangible_from: Annotated[
        int,
        of_caster("Tangible Presence", "The spell level at which nobody can miss it.", "author", ge=1, le=10),
    ] = 6
    presence_halves_attacks: Annotated[
        bool,
        of_caster(
            "Tangible Presence halves attacks",
            "Take literally the author's image of softened blows: an attack's damage is halved before it is tested.",
            "ours",
        ),
    ] = False
    at_will_spells: Annotated[
        int,
        of_caster(
            "At-will spells for unfading Presence",
            "With this many at-will spells above cantrips, only magic can fell a creature. 0 turns the rule off.",
            "ours",
            ge=0,
            le=100,
        ),
    ] = 2
    unfading_immunity: Annotated[
        bool,
        of_caster(
            "Unfading Presence stops all mundane hits",
            "They take neither slots nor hit points.",
            "ours",
        ),
    ] = False

    # Temporary slots

    temp_cap: Annotated[
        str,
        of_caster(
            "Most temporary slots",
            "Slots from pacts are not counted. To cap ordinary and temporary slots together, write max_slots - slots.",
            "author",
            variables=["max_slots", "slots"],
        ),
    ] = "max_slots"
    temp_level: Annotated[
        int, of_caster("Level of temporary slots", "A slot from a pact keeps its own level.", "ours", ge=1, le=9)
    ] = 1
    temp_defence_only: Annotated[
        bool,
        of_caster(
            "Temporary slots only defend",
            "They neither pay for spells nor end Magical Exhaustion. Slots from pacts still do both.",
            "ours",
        ),
    ] = False
    temp_ends: Annotated[
        Literal["any-recovery", "long-rest"],
        of_caster("Temporary slots end at", "Regaining any ordinary slot, or only a long rest.", "ours"),
    ] = "any-recovery"
    meditation_minutes: Annotated[
        int, of_caster("Minutes of meditation", "Spent at a Place of Power.", "author", ge=0, le=10_000)
    ] = 10
    meditation_dice: Annotated[
        int, of_caster("Meditation dice", "How many dice of temporary slots it gives.", "author", ge=1, le=20)
    ] = 1
    meditation_die: Annotated[int, of_caster("Meditation die", "The size of those dice.", "author", ge=2, le=100)] = 4
    meditations: Annotated[
        int, of_caster("Meditations per long rest", "0 sets no limit, as the author wrote it.", "ours", ge=0, le=100)
    ] = 1
    divine_classes: Annotated[
        tuple[str, ...],
        of_caster("Divine classes", "Identifiers of the classes whose spells are miracles.", "ours", max_length=50),
    ] = ("cleric", "druid", "paladin", "ranger")
    sacrifice_slots: Annotated[
        str,
        of_caster(
            "Slots from a ritual or sacrifice",
            "Miracles are the divine spells on the sheet, without cantrips.",
            "author",
            variables=["miracles"],
        ),
    ] = "miracles"
    sacrifices: Annotated[
        int, of_caster("Sacrifices per long rest", "0 sets no limit, as the author wrote it.", "ours", ge=0, le=100)
    ] = 1
    consume_slots: Annotated[
        str,
        of_caster(
            "Slots from consuming a creature", "It must have Eldritch Presence.", "author", variables=["hit_dice"]
        ),
    ] = "hit_dice"
    item_slots: Annotated[
        int, of_caster("Slots from an esoteric item", "The item is used up.", "author", ge=0, le=100)
    ] = 1
    esoteric_items: Annotated[
        tuple[str, ...],
        of_caster(
            "Known esoteric items",
            "Consumables with these names work at once. Any other waits for a GM's approval.",
            "ours",
            max_length=200,
        ),
    ] = ()
    pact_slot_returns: Annotated[
        bool,
        of_caster(
            "A pact's slot returns",
            "Once spent, it comes back at each long rest, and the giver goes without until the favour is done. "
            "Otherwise it is good for one use, which frees the giver.",
            "ours",
        ),
    ] = False
    players_restore_points: Annotated[
        bool,
        of_caster(
            "Players' macros may restore slots",
            "A macro such as a mana potion may give its owner's spent slots back. It always posts a card.",
            "ours",
        ),
    ] = False
