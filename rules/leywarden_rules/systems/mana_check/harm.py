"""Attacks, damage and healing that reach a caster."""

from leywarden_rules.commands import Damage, Heal, Trigger
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.tables import TableRow
from leywarden_rules.state import Entry
from leywarden_rules.systems.mana_check.burnout import BURNOUT
from leywarden_rules.systems.mana_check.outcomes import begin_timed
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Intercept

# An attack with no target marked shows only in its damage, which is why blindness is among these.
_INTERCEPTED = (BURNOUT, "resistance", "vulnerability", "blindness")


def intercept(r: Draft[Rules]) -> Intercept:
    return "adjust" if any(entry.kind in _INTERCEPTED for entry in r.state.entries) else "none"


def damage(r: Draft[Rules], command: Damage) -> None:
    attack = r.options.fact("attack", say("From an attack"), command.attack)
    r.body.hurt(altered(r, command.amount, attack=attack), temp_hp=True)
    if attack:
        for blindness in r.entries("blindness"):
            _restore_sight(r, blindness)


def begin_altering(r: Draft[Rules], row: TableRow, percent: int) -> None:
    text = (
        say("The caster takes {percent}% of an attack's damage.", percent=percent)
        if r.rules.altered_damage == "attacks"
        else say("The caster takes {percent}% of all damage.", percent=percent)
    )
    r.note(text)
    begin_timed(r, row, detail=text)


def altered(r: Draft[Rules], amount: int, *, attack: bool) -> int:
    """The damage after resistance and then vulnerability."""
    if not attack and r.rules.altered_damage == "attacks":
        return amount
    for kind, percent in (("resistance", r.rules.resistant_damage), ("vulnerability", r.rules.vulnerable_damage)):
        for entry in r.entries(kind)[-1:]:
            before, amount = amount, -(-amount * percent // 100)
            r.note(
                say("{effect}: {before} damage becomes {after}.", effect=entry.label, before=before, after=amount),
                rule=say("While it lasts, the caster takes {percent}% of such damage, rounded up.", percent=percent),
                tone="good" if kind == "resistance" else "bad",
                gm=entry.secret,
            )
    return amount


def heal(r: Draft[Rules], command: Heal) -> None:
    outside = r.options.fact("outside", say("From another creature or an item"), command.outside)
    amount = healing(r, command.amount, outside=outside)
    if amount != command.amount:
        text = say("Burnout: {before} healing becomes {after}.", before=command.amount, after=amount)
        r.note(text, rule=say("After Burnout, healing is reduced until a long rest."), tone="bad")
    r.body.heal(amount)


def healing(r: Draft[Rules], amount: int, *, outside: bool) -> int:
    reduced = r.entry(BURNOUT) and (outside or r.rules.burnout_cuts_own_healing)
    return amount * r.rules.burnout_healing // 100 if reduced else amount


def attacked(r: Draft[Rules], entry: Entry, trigger: Trigger) -> None:
    missed = trigger.hit is False and r.rules.blindness_ends_on == "hit"
    if entry.kind == "blindness" and trigger.event == "attacked" and not missed:
        _restore_sight(r, entry)


def _restore_sight(r: Draft[Rules], blindness: Entry) -> None:
    r.end(blindness)
    rule = say("An attack on the caster ends this blindness.")
    r.note(say("{name} can see again.", name=r.sheet.name), rule=rule, tone="good", gm=blindness.secret)
