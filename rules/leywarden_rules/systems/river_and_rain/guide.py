"""River & Rain, as told to the player of one caster."""

from collections.abc import Iterator

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.explaining import by_number, dice, section
from leywarden_rules.systems.river_and_rain import damage, hit_points, presence, slots, sources
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import Words, say
from leywarden_rules.views import Section

_MOST_ROWS = 10
_SLOT_LOST = {
    "lowest": say("your lowest slot"),
    "highest": say("your highest slot"),
    "defender-chooses": say("a slot of your choice"),
}


def explain(r: Draft[Rules]) -> Iterator[Section]:
    if not slots.maximum(r):
        yield section(say("Slots are your life"), say("You have no spell slots, so your hit points work as usual."))
        return
    yield _hits(r)
    yield _empty(r)
    yield _temporary(r)
    yield section(
        say("Eldritch Presence"),
        say(
            "Those who see or hear you feel your power. Yours is {strength}. It is deniable from level {deniable} "
            "slots, tangible from level {tangible}, and faint while you have none left.",
            strength=presence.gauge(r).text,
            deniable=r.rules.deniable_from,
            tangible=r.rules.tangible_from,
        ),
        r.rules.presence_halves_attacks and say("A tangible Presence halves the damage of attacks on you."),
    )


def _hits(r: Draft[Rules]) -> Section:
    rules, most = r.rules, slots.maximum(r)
    step = -(-most // _MOST_ROWS)
    return section(
        say("Slots are your life"),
        say(
            "You have {slots} spell slot(s). You cast with them and regain them as usual, but they also stand in for "
            "your hit points.",
            slots=most,
        ),
        say(
            "While you have one, damage below your threshold does nothing. A hit that reaches it takes {slot} and does "
            "no other harm. The fewer slots you have, the lower the threshold.",
            slot=_SLOT_LOST[rules.slot_lost],
        ),
        rules.damage_tested == "highest-die" and say("Only a hit's highest die and its modifiers count."),
        rules.damage_tested == "each-die" and say("Each die of a hit counts by itself, and can take its own slot."),
        rules.highest_face == "always-hits" and say("A damage die that shows its highest face always takes a slot."),
        rules.highest_face == "raises-threshold" and say("The threshold is at least the size of a hit's largest die."),
        rules.overflow and say("When a hit takes your last slot, its damage above the threshold lands too."),
        grid=by_number(
            say("Slots left"),
            sorted({*range(most, 0, -step), 1}, reverse=True),
            (say("Threshold"), lambda left: damage.threshold_with(r, left)),
        ),
    )


def _empty(r: Draft[Rules]) -> Section:
    rules = r.rules
    fate = say("kills you") if rules.felled == "dead" else say("leaves you dying")
    behind = {
        "none": say("With no slots left, the next damage {fate}.", fate=fate),
        "starting": say(
            "With no slots left you have {hp} hit point(s), and losing those {fate}.",
            hp=hit_points.starting(r),
            fate=fate,
        ),
        "full": say("With no slots left, your hit points take the damage, and losing those {fate}.", fate=fate),
    }
    return section(
        say("When the slots run out"),
        behind[hit_points.kind(r)],
        rules.only_dice_fell and say("Damage that comes without dice cannot fell you."),
        say("Your at-will spells keep you from exhaustion, and only magic can fell you.")
        if presence.unfading(r)
        else say(
            "{cause} brings on Magical Exhaustion, with a random symptom, until you regain a slot.",
            cause=say("Losing your last slot") if rules.symptom_cause == "any" else say("Casting with your last slot"),
        ),
        say("Healing also gives you {count} temporary slot(s).", count=rules.healing_slots)
        if rules.healing_slots
        else say("Healing gives no slots back."),
    )


def _how_often(limit: int) -> Words:
    return say("{limit} time(s) between long rests", limit=limit) if limit else say("as often as you like")


def _temporary(r: Draft[Rules]) -> Section:
    rules = r.rules
    return section(
        say("Temporary slots"),
        say(
            "You can hold {cap} temporary slot(s) of level {level}. {use} They vanish {when}.",
            cap=slots.temporary_cap(r),
            level=rules.temp_level,
            use=say("They only defend you.") if rules.temp_defence_only else say("They defend you and pay for spells."),
            when=say("at a long rest") if rules.temp_ends == "long-rest" else say("when you regain an ordinary slot"),
        ),
        say("Ask for them from your panel. The GM judges each request."),
        say(
            "Meditating for {minutes} minute(s) at a Place of Power gives {dice}, {often}.",
            minutes=rules.meditation_minutes,
            dice=dice(rules.meditation_dice, rules.meditation_die),
            often=_how_often(rules.meditations),
        ),
        sources.may_be_divine(r)
        and say(
            "A ritual or sacrifice gives you {count}, {often}.",
            count=r.formula(rules.sacrifice_slots, miracles=sources.miracles_known(r)),
            often=_how_often(rules.sacrifices),
        ),
        say(
            "Consuming a creature with Presence gives {count} if it has 4 Hit Dice. An esoteric item gives {item}.",
            count=r.formula(rules.consume_slots, hit_dice=4),
            item=rules.item_slots,
        ),
        say("In a pact, another caster lends you one of their own slots in return for a favour."),
        rules.pact_slot_returns and say("Until the favour is done, that slot returns to you at each long rest."),
    )
