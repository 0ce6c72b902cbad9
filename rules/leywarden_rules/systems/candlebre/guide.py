"""Candle'Bre, as told to the player of one caster."""

from collections.abc import Iterator

from leywarden_rules.dice import step_die
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.explaining import Column, by_level, dice, section, signed, slot_worth
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.systems.candlebre import burn, crafting, limits, recovery, resources, spell_check
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Section


def explain(r: Draft[Rules]) -> Iterator[Section]:
    highest = min(highest_slot(r.sheet), r.rules.highest_level)
    yield _points(r, highest)
    yield _extras(r, highest)
    yield _check(r)
    yield _limits(r, highest)
    yield _burning(r)


def _base(r: Draft[Rules], level: int) -> int:
    return max(0, r.formula(r.rules.cost, spell_level=level))


def _points(r: Draft[Rules], highest: int) -> Section:
    rules, pool = r.rules, resources.points(r)
    short = recovery.short_rest_share(r)

    def unprepared(level: int) -> int:
        base = _base(r, level)
        return base + (level and max(0, r.formula(rules.unprepared_surcharge, base=base, extras=0, spell_level=level)))

    return section(
        say("Your spell points"),
        say("You have {points} spell point(s), and a long rest refills them.", points=pool.maximum),
        say("A short rest refills up to {points}.", points=short) if short else say("A short rest gives none back."),
        say("Every spell costs points, even a cantrip, and you pay whether or not it works."),
        say("You may cast a spell that you did not prepare, at a higher cost.")
        if rules.prepares
        else say("You prepare nothing."),
        rules.spellbook and say("Without your spellbook you cannot prepare spells."),
        say("No spell above level {level} exists here.", level=rules.highest_level) if rules.highest_level < 9 else "",
        slot_worth(lambda level: resources.slot_rate(r, level)),
        grid=by_level(
            range(highest + 1),
            (say("Cost"), lambda level: _base(r, level)),
            (say("Unprepared"), unprepared) if rules.prepares else None,
            (say("DC"), lambda level: r.formula(rules.dc, spell_level=level)),
            (say("Most energy"), lambda level: r.formula(rules.max_energy, spell_level=level)),
        ),
    )


def _extras(r: Draft[Rules], highest: int) -> Section:
    rules = r.rules

    def priced(label: Words, price: str) -> Column:
        return label, lambda level: max(0, r.formula(price, base=_base(r, level), spell_level=level))

    def scaling(level: int) -> Words | int:
        return priced("", rules.scaling_price)[1](level) if level else ""

    offered = [priced(crafting.NAMES[name], price) for name, price in crafting.price_list(rules).items()]
    return section(
        say("Shaping a spell"),
        say(
            "The cast dialog offers the extras that fit the spell, at these prices. Each step of scaling makes its "
            "effect one level higher."
        ),
        say("Its cost and extras together cannot pass its most energy.")
        if rules.overflow == "refuse"
        else say("Whatever you pour in beyond its most energy is paid for and lost."),
        not rules.buy_offs_take_energy and say("Buying off concentration or a material takes no energy."),
        say(
            "Spells are slow. A spell's iMod, shown in the dialog, is how many initiative counts after you it goes off."
        )
        if rules.imod_timing != "display"
        else "",
        rules.keeps_concentration and say("Concentration cannot be bought off."),
        rules.keeps_priced_material and say("A material with a price in gold cannot be bought off."),
        rules.fast_casting
        and say(
            "Fast Casting takes {gain} off the iMod, but your check die becomes a d{die}.",
            gain=rules.fast_imod,
            die=step_die(20, -rules.fast_die_steps, rules.die_chain),
        ),
        grid=by_level(range(highest + 1), (say("Scaling"), scaling), *offered),
    )


def _check(r: Draft[Rules]) -> Section:
    rules, tokens = r.rules, resources.tokens(r).mind.maximum
    fumbles = rules.fumbles == "always" or (rules.fumbles == "with-chart" and rules.results_chart)
    major = r.caster_rules.major_arcana_level
    return section(
        say("The check"),
        say("Roll d20 {bonus} against the spell's DC.", bonus=signed(spell_check.bonus(r).flat)),
        rules.attack_roll == "same-total" and say("If the spell attacks, that total is also your attack roll."),
        rules.attack_roll == "same-die" and say("If the spell attacks, that die is also the die of your attack roll."),
        rules.one_fails and say("A natural 1 always fails."),
        rules.sure_success_level >= 0
        and say("A natural 20 always succeeds, up to level {level}.", level=rules.sure_success_level),
        rules.top_face_counts and say("On a smaller die, its highest face counts as a natural 20."),
        rules.results_chart
        and say(
            "Beat the DC by {base} and you get the spell's cost back, by {augmentations} its augmentations, and by "
            "{scaling} its scaling. By {reach}, its range is also multiplied by {times}.",
            base=rules.refund_base_margin,
            augmentations=rules.refund_augmentations_margin,
            scaling=rules.refund_scaling_margin,
            reach=rules.range_margin,
            times=rules.range_factor,
        ),
        rules.results_chart
        and say(
            "You may then choose new targets, which costs {points} point(s) for a level 1 spell.",
            points=max(0, r.formula(rules.retarget_cost, spell_level=1)),
        ),
        fumbles
        and say(
            "A natural 1, or a miss by {margin}, is a fumble. From level {level} up it hurts you, starting at {dice}.",
            margin=rules.fumble_margin,
            level=major,
            dice=dice(r.formula(rules.fumble_dice, spell_level=major), rules.fumble_die) or "0",
        ),
        fumbles and rules.fumbles_corrupt and say("A natural 1 on such a spell also corrupts you."),
        tokens > 0
        and say(
            "You have {tokens} each of Mind, Body and Spirit tokens, and regain {regained} of each at a long rest. "
            "Mind or Body adds {bonus} to a check. Spirit makes its die larger, or spares you a level of exhaustion.",
            tokens=tokens,
            regained=max(0, r.formula(r.caster_rules.tokens_regained)),
            bonus=rules.token_bonus,
        ),
    )


def _limits(r: Draft[Rules], highest: int) -> Section:
    rules, major = r.rules, r.caster_rules.major_arcana_level
    if not rules.casting_limit:
        return section(say("The casting limit"), say("There is no limit on how often you cast, beyond your points."))

    def safe(level: int) -> Words | int:
        attempts = limits.allowed(r, level)
        return say("Any") if attempts is None else attempts

    levels = range(major, highest + 1)
    return section(
        say("The casting limit"),
        say(
            "Spells of level {level} and up are Major Arcana. Between long rests, only so many attempts are safe.",
            level=major,
        ),
        r.caster_rules.limit_applies_to == "all-together" and say("Attempts at all those levels count together."),
        say(
            "The first attempt beyond that has {dc} on its DC and rolls a d{die}, and the second has {next_dc} and a "
            "d{next_die}. Each exhausts you, and each success corrupts you for good.",
            dc=signed(r.formula(rules.over_limit_dc, nth=1, spell_level=major)),
            die=step_die(20, -r.formula(rules.over_limit_die_steps, nth=1, spell_level=major), rules.die_chain),
            next_dc=signed(r.formula(rules.over_limit_dc, nth=2, spell_level=major)),
            next_die=step_die(20, -r.formula(rules.over_limit_die_steps, nth=2, spell_level=major), rules.die_chain),
        ),
        r.caster_rules.penalty_per_level and say("Each level has its own first and second attempt beyond the limit."),
        r.caster_rules.above_slots == "over-limit"
        and say("Major Arcana above level {level} have no safe attempts for you yet.", level=highest),
        r.caster_rules.above_slots == "refuse" and say("You cannot yet cast above level {level}.", level=highest),
        grid=by_level(
            levels,
            (say("Safe attempts"), safe),
            (say("Exhaustion beyond"), lambda n: max(0, r.formula(rules.over_limit_exhaustion, nth=1, spell_level=n))),
        )
        if levels
        else None,
    )


def _burning(r: Draft[Rules]) -> Section:
    rules = r.rules
    if not (rules.may_burn or rules.haaradan):
        return section(say("Out of points"), say("You cannot cast a spell that costs more than you have left."))
    return section(
        say("Out of points"),
        say(
            "{burn} buys the points that you are missing. Each costs {hp} hit point(s) or {n} point(s) of an ability. "
            "An ability at 0 kills you.",
            burn=burn.title(r),
            hp=rules.burn_hp,
            n=rules.burn_ability,
        ),
        rules.burn_only_when_empty and say("You can do this only when you have no points left."),
        not rules.burn_mixing and say("One cast burns either hit points or abilities, not both."),
        rules.burn_past_zero and say("You may burn far below 0 hit points, where it can kill you outright."),
        rules.death_stops_spell and say("If the burn kills you, the spell fails."),
        rules.burn_exhaustion > 0
        and say("Each such cast gives you {levels} level(s) of exhaustion.", levels=rules.burn_exhaustion),
        rules.burn_exhaustion > 0 and rules.spirit_cancels_burn and say("A Spirit token can spare you one of those."),
        say("A long rest brings back {n} point(s) of each ability.", n=r.caster_rules.ability_recovery)
        if r.caster_rules.recovery_per_ability
        else say("A long rest brings back {n} ability point(s).", n=r.caster_rules.ability_recovery),
    )
