"""Candle'Bre: spell points poured into each spell, a check for every cast, and a price for going too far."""

from leywarden_rules.mechanics.slots import at_rate
from leywarden_rules.system import System
from leywarden_rules.systems.candlebre import casting, corruption, limits, preparation, recovery, resources
from leywarden_rules.systems.candlebre.guide import explain
from leywarden_rules.systems.candlebre.settings import CLASS_DEFAULTS, Rules
from leywarden_rules.text import say

SYSTEM = System(
    "candlebre",
    "Candle'Bre",
    say("Spell points shape each spell, every cast needs a check, and overreach burns and corrupts."),
    Rules,
    cast=casting.cast,
    actions=(*preparation.ACTIONS, *recovery.ACTIONS, *corruption.ACTIONS),
    class_defaults=CLASS_DEFAULTS,
    explain=explain,
    heeds_sources=True,
    exchange=at_rate(resources.points, resources.slot_rate, say("spell point(s)")),
    rest=recovery.rest,
    after_command=recovery.after_command,
    pools=resources.pools,
    gauges=limits.gauges,
    corruption=corruption.gauge,
    readout=lambda r: {"corruptions": corruption.tiers(r), "over_limit": limits.attempts_beyond(r)},
)
