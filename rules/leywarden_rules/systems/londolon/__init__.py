"""Londolon: spell points, a check to cast, and wild magic when a wizard rolls a 1."""

from leywarden_rules.mechanics.slots import at_rate
from leywarden_rules.system import System
from leywarden_rules.systems.londolon import caster, casting, identifying, learning, noticing, stacking, surges
from leywarden_rules.systems.londolon.guide import explain
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import say

SYSTEM = System(
    "londolon",
    "Londolon",
    say("Spell points and a check to cast. A wizard who rolls a 1 sets off wild magic."),
    Rules,
    cast=casting.cast,
    actions=(identifying.IDENTIFY, learning.UNLEARN, learning.LEARN, surges.SURGE),
    class_defaults={"wizard": {"caster_type": "wizard"}, "sorcerer": {"caster_type": "wizard"}},
    explain=explain,
    heeds_sources=True,
    exchange=at_rate(caster.pool, caster.slot_rate, say("spell point(s)")),
    nameless=noticing.is_nameless,
    after_command=identifying.offer,
    dismissible=surges.may_get_up,
    rest=caster.rest,
    pools=lambda r: (caster.pool(r),),
    gauges=caster.gauges,
    readout=lambda _: {"surged": False},  # unless the ruling says otherwise, so that any step can expect it
    needs_observers=True,
    overlap=stacking.suppressed,
)
