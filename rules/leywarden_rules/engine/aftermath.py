"""What dnd5e's own rules make of a ruling's harm: death saves, passing out, waking and concentration."""

from leywarden_rules import simulated
from leywarden_rules.body import Wound
from leywarden_rules.commands import Damage, Heal
from leywarden_rules.draft import DEATH, UNCONSCIOUS
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.mechanics.checks import bonus_for, check, with_advantage
from leywarden_rules.sheet import Sheet
from leywarden_rules.state import DRAIN, Entry
from leywarden_rules.text import say
from leywarden_rules.views import Deltas, Intercept

_LEAST_DC, _MOST_DC_2024 = 10, 30
_PASSED_OUT = Entry(
    UNCONSCIOUS, UNCONSCIOUS, say("Unconscious"), say("Until healed."), statuses=("unconscious", "incapacitated")
)
_FALL_RULE = say("At 0 hit points a creature is unconscious until it is healed.")
_HIT_RULE = say("Damage at 0 hit points is a failed death save, or two for a critical hit.")
_SAVE_RULE = say("Damage calls for a save against half its amount, or 10 if that is higher.")
_LOSS_RULE = say("Concentration ends with a failed save or at 0 hit points.")


def intercept(r: EngineDraft) -> Intercept:
    """Hits on a caster who has passed out must reach the server in every system."""
    wanted = r.system.intercept(r)
    return "adjust" if wanted == "none" and r.entry(UNCONSCIOUS) else wanted


def die_of_massive_damage(r: EngineDraft) -> None:
    """For the one hit of a Damage command, as the system has changed it."""
    sheet = r.sheet
    taken = sum([blow.defence.taken(blow.amount.value) for blow in r.body.blows])
    if sheet.shape_hp or _is_dead(r) or not taken or taken < sheet.temp_hp + sheet.hp + sheet.max_hp or r.body.sheet.hp:
        return
    if r.options.fact("massive", say("Massive damage kills"), True):
        r.die(say("Damage that goes past 0 hit points by their whole maximum kills outright."))


def count_hits_at_zero(r: EngineDraft) -> None:
    """It runs before the system's `after_command`, which may have something to say about a death."""
    for blow in r.body.blows:
        if not blow.at_zero or r.sheet.shape_hp or _is_dead(r) or not _does_harm(blow):
            continue
        command = r.command
        critical = isinstance(command, Damage) and r.options.fact("critical", say("A critical hit"), command.critical)
        r.body.change(Deltas(death_failures=2 if critical else 1))
        failures = r.body.sheet.death_failures
        text = say("{name} has {count} failed death save(s).", name=r.sheet.name, count=failures)
        r.note(text, rule=_HIT_RULE, tone="bad")
        if failures >= simulated.FATAL_FAILURES:
            r.die(say("Three failed death saves."))


def _does_harm(blow: Wound) -> bool:
    return blow.amount.test(lambda amount: blow.defence.taken(amount) > 0)


def _is_dead(r: EngineDraft) -> bool:
    return "dead" in r.body.unhurt.conditions or r.entry(DEATH) is not None


def conclude(r: EngineDraft) -> None:
    """The last step of a ruling. A forecast has no need of it."""
    sheet = r.body.sheet
    if sheet is r.sheet and not (r.body.blows or r.state.entries or DRAIN + "con" in r.state.counters):
        return
    if (drained := r.drained) is not r.sheet:
        sheet = simulated.with_deltas(drained, simulated.difference(r.sheet, sheet))
    fell = sheet is not r.sheet and _falls(r, sheet)
    if sheet.hp and ((passed_out := r.entry(UNCONSCIOUS)) or not r.sheet.hp):
        _wake(r, passed_out)
    if fell or r.body.blows:
        _test_concentration(r, fell=fell)


def _wake(r: EngineDraft, passed_out: Entry | None) -> None:
    if passed_out:
        r.end(passed_out)
    if not _is_dead(r) and (passed_out or isinstance(r.command, Heal)):
        r.note(say("{name} comes round.", name=r.sheet.name), rule=_FALL_RULE, tone="good")


def _falls(r: EngineDraft, sheet: Sheet) -> bool:
    if r.sheet.max_hp and not sheet.max_hp:
        r.die(say("Their maximum hit points fell to 0."))
    elif r.body.spent and sheet.exhaustion > r.sheet.exhaustion:
        r.die(say("Six levels of exhaustion."))
    elif sheet.hp or not r.sheet.hp:
        return False
    elif r.entry(DEATH):
        return True
    elif sheet.shape_hp:
        r.note(say("The shape of {name} is at 0 hit points, and ends.", name=sheet.name), tone="instruction")
        return False
    else:
        r.begin(_PASSED_OUT)
        text = say("{name} falls to 0 hit points, and is knocked out and dying.", name=sheet.name)
        r.note(text, rule=_FALL_RULE, tone="bad")
    return True


def _test_concentration(r: EngineDraft, *, fell: bool) -> None:
    """A ruling's spell goes off before its backlash, so that is the spell at stake if it needs concentration."""
    context = r.context
    goes_off = context.spell is not None and r.succeeds and not (context.withheld or r.bystander)
    begins = goes_off and r.spell.concentration and context.plan.get("concentration", True)
    held = r.sheet.concentrated_on
    if not (held or begins):
        return
    # Damage that landed while the server was away got dnd5e's own request for a save.
    if not fell and r.unsettled and isinstance(r.command, Damage) and r.system.intercept(r) != "replace":
        return
    blows = [blow for blow in r.body.blows if not (begins and blow.cause == "price") and _does_harm(blow)]
    if not fell and (not blows or _keeps_concentration(r, blows)):
        return
    if begins:
        r.shape(concentration=False)
        text = say("{spell} goes off, but ends at once: concentration is lost.", spell=r.spell.name)
    else:
        text = say("{name} loses concentration.", name=r.sheet.name)
    r.note(text, rule=_LOSS_RULE, tone="bad")
    # The new spell is named too, since it is already running if this is an override or a cast made offline.
    r.body.lose_concentration((*held, r.spell.id) if begins else held)


def _keeps_concentration(r: EngineDraft, blows: list[Wound]) -> bool:
    sheet = r.sheet
    advantage = r.options.fact("concentration_advantage", say("Advantage on keeping concentration"), False)
    own = bonus_for(sheet, "save.concentration" if "save.concentration" in sheet.rolls else "save.con")
    bonus = with_advantage(own, advantage)

    def saves(blow: Wound) -> bool:
        dc = max(_LEAST_DC, blow.defence.taken(blow.amount.value) // 2)
        dc = min(dc, _MOST_DC_2024) if sheet.edition == "2024" else dc
        return check(r, "concentration", say("Concentration"), dc, bonus, rule=_SAVE_RULE).success

    saved = all(map(saves, blows))
    kept = r.options.fact("concentration_kept", say("Keeps concentration"), saved)
    if kept and not saved:
        r.note(say("{name} keeps concentration.", name=sheet.name), tone="good")
    return kept
