"""Veylantia: a small pool of Magic Points, and the caster's body to pay for whatever lies beyond it."""

from leywarden_rules.commands import Rest, Trigger, Value
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.slots import at_rate
from leywarden_rules.state import Entry
from leywarden_rules.system import System
from leywarden_rules.systems.veylantia import cannibalizing, casting, choosing, enchanting, investing, learning, storing
from leywarden_rules.systems.veylantia.cannibalizing import DRAWS
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.guide import explain
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.surging import WOUNDS
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

_DRAWS = say("Points cannibalized")
_PICKS = say("Free picks left")


def rest(r: Draft[Rules], command: Rest) -> None:
    if command.length != "long":
        return
    caster = Caster(r)
    caster.pool.refill()
    r.set(DRAWS, 0)
    healed = max(0, caster.formula(r.rules.wounds_healed))
    if healed and WOUNDS.value(r):
        text = say("Healed {wounds} Wound(s).", wounds=min(healed, WOUNDS.value(r)))
        r.note(text, rule=say("At this table a long rest heals Wounds."), tone="good", gm=WOUNDS.is_hidden(r))
    r.count(WOUNDS.key, -healed)


def trigger(r: Draft[Rules], entry: Entry, command: Trigger) -> None:
    if command.event == "attack" and entry.kind == investing.STORED:
        storing.attacked_with(r, entry, command)
    elif command.event == "attack" and entry.kind == investing.ENCHANTMENT:
        enchanting.count_shots(r, entry)


def sync(r: Draft[Rules]) -> None:
    learning.sync(r)
    investing.follow_concentration(r)


def gauges(r: Draft[Rules]) -> list[Gauge]:
    shown = [WOUNDS.gauge(r), Gauge(DRAWS, _DRAWS, r.counter(DRAWS))]
    if r.rules.held_grants or r.rules.count_picks == "everyone":
        caster = Caster(r)
        if (picks := learning.picks(caster)) is not None:
            shown.append(Gauge("picks", _PICKS, picks - learning.review(caster).picks_used, picks, editable=False))
    return shown


def readout(r: Draft[Rules]) -> dict[str, Value]:
    caster = Caster(r)
    return {
        "ability": caster.ability,
        "max_spell_level": caster.max_spell_level,
        "held": caster.pool.held,
        "unlearned": tuple(learning.review(caster).objections),
        "next_draw_dice": cannibalizing.next_dice(r),
    }


SYSTEM = System(
    "veylantia",
    "Veylantia",
    say("A few Magic Points a day. Surge past your limits, burn hit points for more, or invest them in lasting magic."),
    Rules,
    cast=casting.cast,
    actions=(
        choosing.SURGE,
        cannibalizing.CANNIBALIZE,
        enchanting.ENCHANT,
        choosing.STORE,
        storing.RELEASE,
        storing.RECOVER,
        enchanting.SHOOT,
        investing.DISMISS,
        learning.ALLOW,
    ),
    # These classes cast only through a subclass, from the wizard's list.
    class_defaults={"fighter": {"extra_lists": ["wizard"]}, "rogue": {"extra_lists": ["wizard"]}},
    explain=explain,
    heeds_sources=True,
    prepares=False,
    ban=casting.ban,
    exchange=at_rate(
        lambda r: Caster(r).pool,
        casting.slot_rate,
        say("Magic Point(s)"),
        lambda r, level: casting.require_reserve(Caster(r), level),
    ),
    rest=rest,
    trigger=trigger,
    dismissible=lambda _, entry: entry.kind in investing.KINDS,
    dismiss=investing.end,
    enrol=learning.enrol,
    sync=sync,
    after_command=enchanting.follow_maker,
    pools=lambda r: [Caster(r).pool],
    gauges=gauges,
    corruption=WOUNDS.gauge,
    readout=readout,
)
