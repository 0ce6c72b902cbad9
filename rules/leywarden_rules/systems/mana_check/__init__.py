"""Mana Check: every spell is a skill check, and one failure closes its level and all above until a rest."""

from leywarden_rules.commands import Clock, Rest, Value
from leywarden_rules.draft import UNCONSCIOUS, Draft
from leywarden_rules.mechanics.slots import SlotExchange
from leywarden_rules.system import System
from leywarden_rules.systems.mana_check import burnout, corruption, depletion, harm, lingering
from leywarden_rules.systems.mana_check.casting import cast, spend_slots
from leywarden_rules.systems.mana_check.guide import explain
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.systems.mana_check.skill_check import CLASS_DEFAULTS
from leywarden_rules.text import say


def rest(r: Draft[Rules], command: Rest) -> None:
    depletion.recover(r, command.length)
    lingering.finish_regenerating(r)


def clock(r: Draft[Rules], command: Clock) -> None:
    burnout.track_reaction(r, command)
    lingering.regenerate(r, command)


def readout(r: Draft[Rules]) -> dict[str, Value]:
    lowest = depletion.depleted_from(r)
    return {
        depletion.GAUGE: lowest if lowest < depletion.LEVELS else "none",
        "effects": tuple(sorted(entry.kind for entry in r.state.entries if entry.kind != UNCONSCIOUS)),
    }


SYSTEM = System(
    "mana-check",
    "Mana Check",
    say("No slots or points: every spell is a skill check, and a failure closes that level and all above it."),
    Rules,
    cast=cast,
    actions=(lingering.TELEPORT,),
    class_defaults=CLASS_DEFAULTS,
    explain=explain,
    heeds_sources=True,
    needs_nearest=True,
    exchange=SlotExchange(spend_slots, depletion.restore_slots, depletion.restorable),
    rest=rest,
    intercept=harm.intercept,
    damage=harm.damage,
    heal=harm.heal,
    clock=clock,
    trigger=harm.attacked,
    after_command=lingering.reincarnate,
    gauges=lambda r: (depletion.gauge(r), corruption.gauge(r)),
    corruption=corruption.gauge,
    adjust=depletion.adjust,
    readout=readout,
)
