"""Pacts: for a favour, one creature lends another a slot, and goes without it for as long as the other has it."""

from leywarden_rules.draft import DEATH, Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.state import Entry
from leywarden_rules.systems.river_and_rain import slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.systems.river_and_rain.slots import HELD, LENT, LOST, PACT, SPENT
from leywarden_rules.systems.river_and_rain.sources import put_to_gm
from leywarden_rules.text import Words, say

STRANGER = "other"  # a giver whose slots are on no sheet of this system

_LEVEL = say("Slot level")
_HIGHEST_LEVEL = 9


def propose(r: Draft[Rules]) -> None:
    """A player's form names no NPC, since the table may not have met it."""
    _make(r, _givers(r, npcs=False))


def bind(r: Draft[Rules]) -> None:
    _make(r, _givers(r, npcs=True), by_gm=True)


def _givers(r: Draft[Rules], *, npcs: bool) -> dict[str, Words]:
    enrolled: dict[str, Words] = {
        actor: snapshot.sheet.name
        for actor, snapshot in r.party.items()
        if actor != r.actor
        and snapshot.state.system == r.system.id
        and snapshot.sheet.slots
        and (npcs or not snapshot.sheet.npc)
    }
    return enrolled | {STRANGER: say("Another creature")}


def _make(r: Draft[Rules], givers: dict[str, Words], *, by_gm: bool = False) -> None:
    require_conscious(r)
    actor = r.options.choice("giver", say("Who gives the slot"), givers)
    favour: Words = r.options.text("favour", say("The favour owed"), hint=say("Everyone can read this.")).strip()
    favour = favour or say("not yet named")
    giver = None if actor == STRANGER else r.other(actor)
    level = _lend(r, giver) if giver else r.options.number("level", _LEVEL, 1, _HIGHEST_LEVEL)
    if not by_gm:
        question = say(
            "{giver} would lend a level {level} slot. Do they have Presence, and do they agree? The favour: {favour}",
            giver=givers[actor],
            level=level,
            favour=favour,
        )
        put_to_gm(r, question)

    data: dict[str, int | str] = {"giver": actor if giver else "", "level": level, "slot": HELD}
    label = say("Pact ({favour})", favour=favour)
    r.begin(Entry(r.new_id(PACT), PACT, label, _holding(level), data, show="panel"))
    r.note(
        say("{name} borrows a level {level} slot. The favour: {favour}", name=r.sheet.name, level=level, favour=favour),
        rule=say("A pact's slot stands above the maximum, outlasts rests, and ends with the favour or with death."),
        tone="good",
    )
    if not giver:
        text = say(
            "Take a level {level} slot from the giver until this one is gone. "
            'For an NPC with slots, undo this and use "Bind a pact", which does it for you.',
            level=level,
        )
        r.note(text, tone="instruction", gm=True)


def _holding(level: int) -> Words:
    return say("Holds a borrowed level {level} slot.", level=level)


def _lend(r: Draft[Rules], giver: Draft[Rules]) -> int:
    """Take the slot from the giver, and give its level."""
    name, stocks = giver.sheet.name, slots.on_sheet(giver)
    levels = [stock.level for stock in stocks] or [1]
    level = r.options.number("level", _LEVEL, min(levels), max(levels))
    stock = next((stock for stock in stocks if stock.level == level), None)
    # A refusal is public, so it does not name an NPC.
    called = say("The giver") if giver.sheet.npc else name
    r.require(not _dead(giver), say("{name} is dead.", name=called))
    r.require(stock, say("{name} has no level {level} slot of their own left to give.", name=called, level=level))
    if stock:
        slots.spend(giver, stock)
        label = say("Lent a level {level} slot", level=level)
        detail = say("It cannot be regained while the taker has it.")
        giver.begin(Entry(r.new_id(PACT), LENT, label, detail, {"taker": r.actor, "key": stock.key}, show="panel"))
        text = say("{name} gives up a {slot}.", name=name, slot=stock.label)
        r.note(text, rule=say("The giver cannot regain the slot while the taker has it."), gm=giver.sheet.npc)
    return level


def fulfil(r: Draft[Rules]) -> None:
    pacts = {pact.id: pact for pact in r.entries(PACT)}
    if not pacts:
        r.refuse(say("{name} owes no favour.", name=r.sheet.name))
    pact = pacts[r.options.choice("pact", say("Which pact"), {key: pact.label for key, pact in pacts.items()})]
    put_to_gm(r, say("{pact}. Has the favour been done?", pact=pact.label))
    r.note(say("{pact} is fulfilled.", pact=pact.label), rule=say("A pact and its slot end with the favour."))
    end(r, pact)
    slots.note_left(r)


def end(r: Draft[Rules], pact: Entry) -> None:
    r.end(pact)
    slots.free_giver(r, pact)


def _dead(r: Draft[Rules]) -> bool:
    return "dead" in r.sheet.conditions or r.entry(DEATH) is not None


def end_with_death(r: Draft[Rules]) -> None:
    if r.state.entries and _dead(r):
        for pact in r.entries(PACT):
            text = say("{pact} is void.", pact=pact.label)
            r.note(text, rule=say("A pact ends when the taker dies."), gm=r.sheet.npc)
            end(r, pact)


def return_spent(r: Draft[Rules]) -> None:
    for pact in r.entries(PACT):
        if pact.data["slot"] == SPENT:
            r.revise(pact, slot=HELD, detail=_holding(int(pact.data["level"])))
            rule = say("At this table, a pact's slot returns until the favour is done.")
            r.note(say("The borrowed slot returns."), rule=rule, tone="good")


def withhold_lent(r: Draft[Rules]) -> None:
    """dnd5e knows nothing of pacts, so take back any lent slot that it has refilled."""
    for loan in r.entries(LENT):
        taker = r.party.get(str(loan.data["taker"]))
        if not taker or not any(e.id == loan.id and e.data["slot"] != LOST for e in taker.state.entries):
            r.end(loan)  # the taker has left the table or the system
    for slot in r.body.slots:
        if excess := min(slots.lent(r, slot.key), max(0, slot.value + slots.lent(r, slot.key) - slot.max)):
            r.body.slot(slot.key, -excess)
            r.note(
                say("Level {level} slots still lent out: {count}.", level=slot.level, count=excess),
                rule=say("The giver cannot regain the slot while the taker has it."),
                gm=r.sheet.npc,
            )
