"""Londolon, as told to the player of one caster."""

from collections.abc import Iterator

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for
from leywarden_rules.mechanics.explaining import ABILITY_NAMES, by_level, section, signed, slot_worth
from leywarden_rules.systems.londolon import caster, casting, surges
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Section


def explain(r: Draft[Rules]) -> Iterator[Section]:
    yield _points(r)
    yield _check(r)
    yield _bending(r)
    yield _noticing(r)


def _points(r: Draft[Rules]) -> Section:
    rules, highest, short = r.rules, caster.max_rank(r), caster.short_rest_points(r)
    return section(
        say("Your spell points"),
        say("You have {points} spell point(s), and a long rest refills them.", points=caster.pool(r).maximum),
        say("A short rest gives back {points}.", points=short) if short > 0 else say("A short rest gives none back."),
        say(
            "A spell's rank is the level that you cast it at. You may pay for a higher one, up to rank {rank}.",
            rank=highest,
        ),
        say("You must have prepared the spell.") if rules.needs_preparation else say("You prepare nothing."),
        rules.needs_armor_training and say("You cannot cast in armour that you are not proficient with."),
        rules.long_castings_wait and say("In a fight, a casting of minutes or hours waits for the GM."),
        slot_worth(lambda level: caster.slot_rate(r, level)),
        grid=by_level(
            range(highest + 1),
            (say("Cost"), lambda rank: r.formula(rules.cost, rank=rank, spell_level=rank)),
            (say("DC"), lambda rank: r.formula(rules.check_dc, rank=rank, spell_level=rank)),
        ),
    )


def _check(r: Draft[Rules]) -> Section:
    rules = r.rules
    return section(
        say("The check"),
        say(
            "To make a spell work, roll d20 {bonus} ({ability}) against its DC. If you fail, the points and the "
            "action are lost.",
            bonus=signed(casting.check_bonus(r).flat),
            ability=ABILITY_NAMES[casting.check_ability(r)],
        ),
        rules.check_exempt and say("You are exempt: you roll only when you improvise or are short of points."),
        rules.attacks_exempt and say("A spell with an attack roll needs no check."),
        rules.cantrips_exempt and say("A cantrip needs no check."),
        rules.dc_rank == "base" and say("Raising a spell's rank does not raise its DC."),
        rules.one_fails and say("A natural 1 always fails."),
        rules.twenty_succeeds and say("A natural 20 always succeeds."),
        rules.failure_consumes_materials and say("A failed spell still uses up its materials."),
        say("A 1 on the die sets off wild magic, whether or not the spell works.")
        if surges.can_surge(r)
        else say("Your kind of magic never surges wild."),
        surges.can_surge(r) and rules.attack_ones_surge and say("So does a 1 on a spell attack."),
    )


def _bending(r: Draft[Rules]) -> Section:
    rules = r.rules
    exhaustion = r.formula(rules.depleted_exhaustion, rank=1, shortfall=1)
    return section(
        say("Going further"),
        say("You cannot improvise changes to a spell.")
        if rules.improvising == "forbid"
        else _sentences(
            say("You may improvise a change to a spell as you cast it. That always takes a check."),
            rules.improvising == "ask-gm",
            r.formula(rules.improvised_dc, rank=1),
            r.formula(rules.improvised_cost, rank=1),
        ),
        say("You cannot cast a spell that costs more than you have left.")
        if rules.depleted_casting == "forbid"
        else _sentences(
            say("Short of points, you may try a spell at its own rank for all that you have left, with a check."),
            rules.depleted_casting == "ask-gm",
            r.formula(rules.depleted_dc, rank=1, shortfall=1),
        ),
        rules.depleted_casting != "forbid"
        and exhaustion > 0
        and say("Even one point short, you gain {levels} level(s) of exhaustion.", levels=exhaustion),
    )


def _sentences(text: Words, asks: bool, dc: int, cost: int = 0) -> Words:
    if asks:
        text = say("{text} The GM must agree.", text=text)
    if dc:
        text = say("{text} At rank 1 its DC is {change}.", text=text, change=signed(dc))
    return say("{text} At rank 1 it costs {points} more.", text=text, points=cost) if cost else text


def _noticing(r: Draft[Rules]) -> Section:
    rules = r.rules
    against = {
        "passive": say("the passive Perception of each onlooker"),
        "rolled": say("a Perception roll by each onlooker"),
        "flat": say("DC {dc}", dc=r.formula(rules.subtle_dc, rank=1)),
    }
    sleight = bonus_for(r.sheet, "skill.slt", extra=r.formula(rules.subtle_modifier, rank=1))
    return section(
        say("Who notices"),
        say("Creatures within {feet} feet can see your gestures and hear your words.", feet=rules.vicinity),
        say(
            "To hide a casting, tick Cast subtly: your Sleight of Hand at {bonus} must match {against}. An obvious "
            "effect still shows.",
            bonus=signed(sleight.flat),
            against=against[rules.subtle_against],
        )
        if rules.subtle_casting
        else say("A casting cannot be hidden."),
        rules.identifying
        and say(
            "When you notice someone else's spell, its card gives you one try to identify it with Arcana. You "
            "recognise one that you can cast yourself."
        ),
        rules.identifying and rules.identify_needs_points and say("That holds only while you have the points for it."),
    )
