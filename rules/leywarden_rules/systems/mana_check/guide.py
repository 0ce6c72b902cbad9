"""Mana Check, as told to the player of one caster."""

from collections.abc import Iterator

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.explaining import ABILITY_NAMES, by_level, section, signed
from leywarden_rules.systems.mana_check import corruption, depletion, skill_check
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Section

_BOONS = {
    "caster": say("A natural 20 brings a boon, which you roll or choose."),
    "gm": say("A natural 20 brings a boon, which the GM rolls or chooses."),
    "dice": say("A natural 20 brings a random boon."),
}
_RESCUES = {
    "fizzles": say("When a spell fails, but not on a natural 1, you may take Burnout as a reaction to make it work."),
    "all-failures": say("When a spell fails, you may take Burnout as a reaction to make it work."),
    "never": say("It cannot save a spell that has failed."),
}


def explain(r: Draft[Rules]) -> Iterator[Section]:
    yield _check(r)
    yield _failing(r.rules)
    yield _burnout(r.rules)
    yield _corruption(r)


def _check(r: Draft[Rules]) -> Section:
    rules, safe = r.rules, corruption.safe_level(r)

    def dc(rank: int) -> int:
        return r.formula(rules.dc, rank=rank, spell_level=rank)

    return section(
        say("Casting a spell"),
        say(
            "You have no slots or points. For each spell, roll {skill} at {bonus} against the DC of the level that "
            "you cast it at. A success uses nothing up.",
            skill=skill_check.SKILL_NAMES[rules.skill],
            bonus=signed(skill_check.bonus(r).flat),
        ),
        rules.naturals_decide and say("A natural 20 always succeeds, and a natural 1 always fails."),
        _BOONS[rules.critical_chooser],
        say("A natural 1 brings a mishap."),
        say("You always need the written spell at hand.")
        if rules.text_always_needed
        else say("For a spell that you do not know, or one above your safe level, you need its text at hand."),
        grid=by_level(
            range(depletion.LEVELS),
            (say("DC"), dc),
            (say("Burnout"), lambda n: max(0, r.formula(rules.burnout_cost, dc=dc(n), rank=n, spell_level=n))),
            (say("Failure corrupts"), lambda rank: say("Yes") if rank > safe else say("No")),
        ),
    )


def _failing(rules: Rules) -> Section:
    return section(
        say("When you fail"),
        say(
            "The spell's level and every level above it are depleted until {rest}.",
            rest=say("a long rest") if rules.recovery == "long-rest" else say("any rest"),
        ),
        say("So a failed cantrip closes all your magic.")
        if rules.cantrips_deplete
        else say("A failed cantrip depletes nothing."),
        say("Only Burnout can cast at a depleted level.")
        if rules.depleted_casting == "burnout"
        else say("At a depleted level you roll with disadvantage, unless you take Burnout."),
    )


def _burnout(rules: Rules) -> Section:
    return section(
        say("Burnout"),
        say("Burnout costs the hit points in the table above, and temporary ones do not help."),
        say("It lets you attempt a depleted level.")
        if rules.burnout_needs_check
        else say("It casts at a depleted level with no roll."),
        _RESCUES[rules.rescue],
        say("It can drop you to 0 hit points.") if rules.burnout_can_drop else say("It must leave you 1 hit point."),
        rules.burnout_healing < 100
        and say(
            "Afterwards {healing} works at {percent}% until a long rest.",
            healing=say("all healing but rests") if rules.burnout_cuts_own_healing else say("outside healing"),
            percent=rules.burnout_healing,
        ),
    )


def _corruption(r: Draft[Rules]) -> Section:
    rules, safe = r.rules, corruption.safe_level(r)
    if safe >= depletion.LEVELS - 1:
        return section(say("Corruption"), say("Every spell level is safe for you, so no failure corrupts you."))
    return section(
        say("Corruption"),
        say(
            "Spells up to level {safe} are safe for you. Failing a higher one corrupts d{die}% of you, halved by a DC "
            "{dc} {ability} save. On a natural 1 it is d{worse_die}%, and the DC is {worse_dc}.",
            safe=safe,
            die=rules.corruption_die,
            dc=rules.corruption_dc,
            ability=ABILITY_NAMES[rules.corruption_save],
            worse_die=rules.mishap_corruption_die,
            worse_dc=rules.mishap_corruption_dc,
        ),
        say("No rest removes corruption. The GM tells you what it makes of you."),
    )
