"""Magical Exhaustion: a symptom that begins when the last slot goes and ends when any comes back."""

from msgspec.structs import replace

from leywarden_rules.commands import Cast, Damage
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.harm import note_damage
from leywarden_rules.mechanics.tables import TableRow, draw, enact, harms, lasting, roll_amount
from leywarden_rules.state import Ended
from leywarden_rules.systems.river_and_rain import damage, hit_points, presence, slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Gauge

# Kept apart from the symptom, so that lifting a symptom does not roll another.
EXHAUSTED = "exhausted"
SYMPTOM = "symptom"  # the effect, and a counter with its row's number

_LABEL = say("Symptom")
_NONE = say("None")


def follow_slots(r: Draft[Rules]) -> None:
    if presence.exhausted(r):
        # Undoing an older ruling can hand a slot back unseen, and losing that one is running out again.
        again = EXHAUSTED in r.before.counters and any(slot.value for slot in r.sheet.slots)
        if again or not r.counter(EXHAUSTED):
            _begin(r)
    elif r.counter(EXHAUSTED) or r.entry(SYMPTOM):
        end(r)


def _begin(r: Draft[Rules]) -> None:
    rules = r.caster_rules
    hidden = r.bystander and r.sheet.npc
    r.tell_players()  # even when it comes of an edit to the sheet, the player must hear of it
    r.set(EXHAUSTED, 1)
    lift_symptom(r)
    r.note(
        say("{name} is Magically Exhausted.", name=r.sheet.name),
        rule=say("A caster with no slots left is Magically Exhausted; cantrips still work."),
        tone="bad",
        gm=hidden,
    )
    if rules.symptom_cause == "casting" and (r.bystander or not isinstance(r.command, Cast)):
        return
    rule = say("Play the symptom out until any slot is regained.")
    if row := draw(
        r, rules.symptoms, SYMPTOM, _LABEL, tone="instruction", rule=rule, gm=hidden, matters=harms, by_keys=True
    ):
        _afflict(r, row)
        _onset(r, row)


def _onset(r: Draft[Rules], row: TableRow) -> None:
    """What a GM's own row does at once. Its damage and healing meet this system's hit points, not the sheet's."""
    if row.damage:
        roll = roll_amount(r, row.damage, "symptom damage")
        rolled = tuple((dice.size, face) for dice in roll.dice for face in dice.faces)
        damage.take(r, Damage(note_damage(r, roll, row.damage_type), magical=True, dice=rolled))
    if row.healing:
        roll = roll_amount(r, row.healing, "symptom healing")
        r.note(say("Healing"), roll=roll, tone="good")
        hit_points.mend(r, roll.value)
    enact(r, replace(row.at_once, damage="", healing=""), SYMPTOM)


def _afflict(r: Draft[Rules], row: TableRow) -> None:
    label = say("Magically Exhausted: {symptom}", symptom=row.label)
    r.begin(replace(lasting(row, SYMPTOM, SYMPTOM), label=label))
    r.count(SYMPTOM, r.caster_rules.symptoms.results.index(row) + 1, secret=True)


def end(r: Draft[Rules]) -> None:
    if r.counter(EXHAUSTED):
        r.note(
            say("{name} is no longer Magically Exhausted.", name=r.sheet.name),
            rule=say("Regaining any slot ends the exhaustion and its symptom."),
            tone="good",
            gm=r.sheet.npc and r.bystander,
        )
    r.set(EXHAUSTED, 0)
    lift_symptom(r)


def lift_symptom(r: Draft[Rules]) -> None:
    r.set(SYMPTOM, 0)
    r.emit(Ended(SYMPTOM))


def set_symptom(r: Draft[Rules], number: int) -> None:
    rows = r.caster_rules.symptoms.results
    if number > len(rows):
        r.refuse(say("The table of symptoms has only {count} rows.", count=len(rows)))
    lift_symptom(r)
    if presence.exhausted(r):
        r.set(EXHAUSTED, 1)
    elif number:
        r.refuse(say("Only a Magically Exhausted caster can have a symptom."))
    if number:
        _afflict(r, rows[number - 1])


def gauge(r: Draft[Rules]) -> Gauge:
    symptom = r.entry(SYMPTOM)
    if symptom is None or slots.castable(r):
        return Gauge(SYMPTOM, _LABEL, 0, text=_NONE)
    return Gauge(SYMPTOM, _LABEL, r.counter(SYMPTOM), text=symptom.label)
