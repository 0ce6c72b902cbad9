"""Boons that act after the cast: regeneration, the teleport and reincarnation."""

from leywarden_rules.commands import Clock
from leywarden_rules.draft import DEATH, Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.mechanics.tables import draw
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.mana_check import harm
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Deltas


def regenerate(r: Draft[Rules], clock: Clock) -> None:
    for entry in r.entries("regeneration"):
        done, rounds = int(entry.data["done"]), int(entry.data["rounds"])
        due = min(rounds, _ticks_due(r, entry, clock))
        if due <= done:
            continue
        _regain(r, entry, due - done)
        if due < rounds:
            r.revise(entry, done=due, ticked=r.time)
        else:
            r.end(entry)
            r.note(say("{name}: {effect} has ended.", name=r.sheet.name, effect=entry.label), gm=entry.secret)


def _ticks_due(r: Draft[Rules], entry: Entry, clock: Clock) -> int:
    """In a fight the caster's turns count the rounds, and world time only makes up for turns that never came."""
    passed = (r.time - entry.began) // ROUND
    if clock.started != r.actor:
        return passed - 1 if clock.combat else passed
    # A GM who steps the tracker back and forward starts the same turn twice.
    same_round = passed > 0 and entry.data.get("ticked") == r.time
    return passed if same_round else max(passed, int(entry.data["done"]) + 1)


def finish_regenerating(r: Draft[Rules]) -> None:
    """A rest outlasts the regeneration, whether or not it moved the clock."""
    for entry in r.before.entries:
        if entry.kind == "regeneration" and not r.entry(entry.id):
            _regain(r, entry, int(entry.data["rounds"]) - int(entry.data["done"]))


def _regain(r: Draft[Rules], entry: Entry, rounds: int) -> None:
    if _dead(r):
        return
    if regained := r.body.heal(rounds * harm.healing(r, int(entry.data["hp"]), outside=False)):
        text = say("{name} regenerates {hp} hit point(s).", name=r.sheet.name, hp=regained)
        r.note(text, rule=say("A critical success heals the caster each round."), tone="good", gm=entry.secret)


def _teleport(r: Draft[Rules]) -> None:
    entry = next(iter(r.entries("teleport")), None) or r.refuse(say("The caster has no teleport to use."))
    require_conscious(r)
    last = entry.data.get("used")
    r.require(last is None or abs(r.time - int(last)) >= ROUND, say("This round's teleport has been used."))
    r.revise(entry, used=r.time)
    text = say("Move up to {feet} feet to an empty spot that you can see. It takes no action.", feet=entry.data["feet"])
    r.note(text, rule=say("A critical success grants one teleport each round."), tone="instruction")


# The button would give away a blind cast's result, so it waits until that is revealed.
TELEPORT = Action[Rules](
    "teleport", say("Teleport"), _teleport, lambda r: any(not entry.secret for entry in r.entries("teleport"))
)


def reincarnate(r: Draft[Rules]) -> None:
    promised = r.entries("reincarnation")
    if not promised or not _dead(r):
        return
    for entry in (*promised, *r.entries(DEATH)):
        r.end(entry)
    # Whatever killed the old body must not kill the new one.
    old = r.body.sheet
    r.body.change(Deltas(max_hp=max(0, -old.max_hp_change), exhaustion=-old.exhaustion, revive=True))
    hp = max(1, r.body.sheet.max_hp * r.rules.reincarnation_hp // 100)
    r.body.change(Deltas(hp=hp - r.body.sheet.hp))
    r.tell_players()
    text = say("{name} dies, and at once lives again with {hp} hit point(s).", name=r.sheet.name, hp=hp)
    r.note(text, rule=say("A critical success promised reincarnation."), tone="good")
    bodies = r.rules.bodies_2014 if r.sheet.edition == "2014" else r.rules.bodies_2024
    draw(r, bodies, "reincarnation", say("New body"), tone="good", colour=True)
    r.note(say("Swap the species on the sheet, as for Reincarnate."), tone="instruction")


def _dead(r: Draft[Rules]) -> bool:
    return "dead" in r.sheet.conditions or r.body.spent or r.entry(DEATH) is not None or not r.body.sheet.max_hp
