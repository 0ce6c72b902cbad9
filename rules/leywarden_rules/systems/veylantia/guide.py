"""Veylantia, as told to the player of one caster."""

from collections.abc import Iterator

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for
from leywarden_rules.mechanics.explaining import (
    ABILITY_NAMES,
    by_level,
    by_number,
    dice,
    joined,
    section,
    signed,
    slot_worth,
)
from leywarden_rules.systems.veylantia import casting, surging
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Section

_TOP_LEVEL = 9
_UNITS = {"minute": say("minutes"), "hour": say("hours"), "day": say("days")}


def explain(r: Draft[Rules]) -> Iterator[Section]:
    caster = Caster(r)
    highest = max(0, min(caster.max_spell_level, _TOP_LEVEL))
    yield _casting(caster, highest)
    yield _surging(caster, highest)
    yield _cannibalizing(r.rules)
    yield _investing(caster)


def _casting(caster: Caster, highest: int) -> Section:
    rules, formula = caster.r.rules, caster.formula

    def effect(level: int) -> Words | int:
        return max(level, min(formula(rules.slot_level, spell_level=level), _TOP_LEVEL)) if level else ""

    return section(
        say("Casting a spell"),
        say(
            "You have {points} Magic Point(s), and they come back with a long rest. You cast with {ability}.",
            points=caster.pool.maximum,
            ability=ABILITY_NAMES[caster.ability],
        ),
        say("You can cast any spell that you have learned up to level {level}, with no roll.", level=highest),
        say("Besides its cost, a spell needs a reserve: that many points must be unspent as you begin."),
        rules.needs_armor_training and say("You cannot cast in armour that you are not proficient with."),
        *_materials(caster),
        slot_worth(lambda level: casting.slot_rate(caster.r, level)),
        grid=by_level(
            range(highest + 1),
            (say("Cost"), lambda level: formula(rules.spell_cost, spell_level=level)),
            (say("Reserve"), lambda level: formula(rules.reserve_needed, spell_level=level)),
            (say("Goes off at level"), effect),
        ),
    )


def _materials(caster: Caster) -> Iterator[Words]:
    rules = caster.r.rules
    cheap, dear = (max(0, caster.formula(rules.lock_days, gp=gp)) for gp in (50, 300))
    if cheap or dear:
        yield say(
            "A spell with costly materials keeps {points} from coming back: for {cheap} day(s) at 50 gp, and "
            "{dear} day(s) at 300 gp.",
            points=say("the points that it cost") if rules.locked_points == "all" else say("one point"),
            cheap=cheap,
            dear=dear,
        )
        yield (
            say("You need the materials as well.") if rules.needs_materials else say("You need not have the materials.")
        )


def _surging(caster: Caster, highest: int) -> Section:
    rules, formula = caster.r.rules, caster.formula
    bonus = bonus_for(caster.r.sheet, f"check.{caster.ability}", extra=formula(rules.surge_bonus))

    def cost(over: int) -> int:
        return formula(rules.surge_cost, levels_over=over, spell_level=highest + over)

    def by_cost(source: str, over: int) -> int:
        return max(0, formula(source, cost=cost(over), spell_level=highest + over))

    fatal, healed = surging.fatal_wounds(caster), formula(rules.wounds_healed)
    return section(
        say("Surging past your limits"),
        say(
            "A surge casts a spell of your lists that is too high for you, or that you have never learned. You pay, "
            "then roll {ability} at {bonus}.",
            ability=ABILITY_NAMES[caster.ability],
            bonus=signed(bonus.flat),
        ),
        rules.voluntary_surges and say("You may also surge a spell that needs no surge."),
        not rules.surge_needs_reserve and say("A surge needs no reserve."),
        not rules.rare_surges and say("A Rare spell cannot be surged."),
        say(
            "A surge that works, or that misses by {margin} or more, hurts you. Its damage also lowers your maximum "
            "hit points until a long rest.",
            margin=rules.harmful_miss,
        ),
        say("It cannot take that maximum below {least}.", least=rules.least_max_hp)
        if rules.least_max_hp
        else say("If that maximum reaches 0, you die."),
        say(
            "A natural 20 always works and a natural 1 always fails. They turn a cost of {cost} into {best} or "
            "{worst}.",
            cost=cost(0),
            best=by_cost(rules.critical_cost, 0),
            worst=by_cost(rules.fumble_cost, 0),
        ),
        rules.critical_harms and say("A natural 20 hurts as much as any other success."),
        say("You die at {wounds} Wound(s).", wounds=fatal) if fatal else say("The GM decides what Wounds do to you."),
        healed > 0 and say("A long rest heals {wounds} Wound(s).", wounds=healed),
        grid=by_number(
            say("Spell"),
            range(min(4, _TOP_LEVEL - highest) + 1),
            (say("Cost"), cost),
            (say("DC"), lambda over: by_cost(rules.surge_dc, over)),
            (say("Damage"), lambda over: dice(by_cost(rules.surge_dice, over), rules.surge_die)),
            (say("Wounds"), lambda over: dice(by_cost(rules.wound_dice, over), rules.wound_die)),
            name=lambda over: say("Level {level}", level=highest + over) if over else say("Not learned"),
        ),
    )


def _cannibalizing(rules: Rules) -> Section:
    first, second, third = (dice(rules.first_draw_dice * rules.draw_growth**n, rules.draw_die) for n in range(3))
    return section(
        say("Burning life for points"),
        say(
            "Cannibalize hit points, on your panel, buys one Magic Point. The first since a long rest costs {first} "
            "hit points, the second {second} and the third {third}. Your maximum falls by as much.",
            first=first,
            second=second,
            third=third,
        ),
        rules.draw_only_when_empty and say("You can do this only when you have no points left."),
    )


def _investing(caster: Caster) -> Section:
    rules = caster.r.rules
    constitution = caster.formula(rules.constitution_limit, max_points=caster.pool.maximum)
    return section(
        say("Lasting magic"),
        say("Points that you invest stay spent until the first long rest after their magic ends."),
        bool(rules.investable_durations)
        and say(
            "Spells that last {units} can be made permanent as you cast them.",
            units=joined(_UNITS[unit] for unit in rules.investable_durations),
        ),
        rules.invested_concentration and say("A permanent spell still needs its concentration."),
        say(
            "For {cost} point(s) you can enchant a weapon, or {pieces} piece(s) of ammunition, to deal {bonus} damage.",
            cost=rules.enchantment_cost,
            pieces=rules.batch_size,
            bonus=signed(caster.formula(rules.enchantment_bonus)),
        ),
        rules.fixed_enchantments and say("An enchantment keeps the bonus that it was made with."),
        say(
            "For {cost} point(s) more than its cost, you can store a damage spell in a weapon, to go off with a hit.",
            cost=rules.storing_cost,
        ),
        rules.miss_wastes_spell and say("Ammunition that misses loses its spell."),
        constitution > 0 and say("You may invest up to {most} Constitution in place of points.", most=constitution),
    )
