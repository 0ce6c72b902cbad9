"""A caster's slots: ordinary ones on the sheet, temporary ones in a counter, and borrowed ones in pacts."""

from operator import attrgetter
from typing import Literal

from msgspec import Struct

from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import Words, say

TEMPORARY = "temp_slots"
# The taker's and the giver's entries share one id. A pact's slot is held, spent until a long rest, or lost for good.
PACT, LENT = "pact", "lent"
HELD, SPENT, LOST = "held", "spent", "lost"

Kind = Literal["temporary", "warlock", "ordinary", "borrowed"]
_FIRST_TO_GO: dict[Kind, int] = {"temporary": 0, "warlock": 1, "ordinary": 2, "borrowed": 3}
_MAX, _VALUE = attrgetter("max"), attrgetter("value")


class Stock(Struct, frozen=True, gc=False):
    """Unspent slots that are all alike."""

    kind: Kind
    key: str  # the sheet's key, or a pact's id
    level: int
    left: int

    @property
    def label(self) -> Words:
        if self.kind == "temporary":
            return say("temporary level {level} slot", level=self.level)
        if self.kind == "warlock":
            return say("level {level} Pact Magic slot", level=self.level)
        if self.kind == "borrowed":
            return say("borrowed level {level} slot", level=self.level)
        return say("level {level} slot", level=self.level)


def maximum(r: Draft[Rules]) -> int:
    return sum(map(_MAX, r.body.unhurt.slots))


def ordinary(r: Draft[Rules]) -> int:
    return sum(map(_VALUE, r.body.unhurt.slots))


def borrowed(r: Draft[Rules]) -> list[Entry]:
    return [pact for pact in r.entries(PACT) if pact.data["slot"] == HELD] if r.state.entries else []


def unspent(r: Draft[Rules]) -> int:
    return ordinary(r) + r.counter(TEMPORARY) + len(borrowed(r))


def castable(r: Draft[Rules]) -> int:
    return unspent(r) - (r.counter(TEMPORARY) if r.caster_rules.temp_defence_only else 0)


def on_sheet(r: Draft[Rules]) -> list[Stock]:
    return [
        Stock("warlock" if s.key == "pact" else "ordinary", s.key, s.level, s.value) for s in r.body.slots if s.value
    ]


def stocks(r: Draft[Rules], *, highest_first: bool = False) -> list[Stock]:
    """In the order in which they go: by level, what is soonest gone or regained first, and borrowed slots last."""
    found = on_sheet(r)
    if temporary := r.counter(TEMPORARY):
        found.append(Stock("temporary", TEMPORARY, r.caster_rules.temp_level, temporary))
    for pact in borrowed(r):
        found.append(Stock("borrowed", pact.id, int(pact.data["level"]), 1))
    direction = -1 if highest_first else 1
    return sorted(found, key=lambda s: (s.kind == "borrowed", direction * s.level, _FIRST_TO_GO[s.kind]))


def spend(r: Draft[Rules], stock: Stock) -> None:
    if stock.kind == "temporary":
        r.count(TEMPORARY, -1)
    elif pact := r.entry(stock.key) if stock.kind == "borrowed" else None:
        returns = r.caster_rules.pact_slot_returns
        r.revise(pact, slot=SPENT if returns else LOST, detail=say("Its slot is spent; the favour is still owed."))
        if not returns:
            free_giver(r, pact)
    else:
        r.body.slot(stock.key, -1)


def lent(r: Draft[Rules], key: str) -> int:
    """How many of these slots the caster cannot regain."""
    return sum(loan.data["key"] == key for loan in r.entries(LENT))


def free_giver(r: Draft[Rules], pact: Entry) -> None:
    actor = str(pact.data["giver"])
    if actor in r.party and (loan := (giver := r.other(actor)).entry(pact.id)):
        giver.end(loan)
        r.note(
            say("{name} can regain the lent slot again.", name=giver.sheet.name),
            rule=say("A giver goes without the slot only while the taker has it."),
            gm=giver.sheet.npc,
        )
    elif not actor and pact.data["slot"] != LOST:
        r.note(say("The creature that gave this slot can regain it at its next rest."), tone="instruction", gm=True)


def temporary_cap(r: Draft[Rules]) -> int:
    return max(0, r.formula(r.caster_rules.temp_cap, max_slots=maximum(r), slots=ordinary(r)))


def gain_temporary(r: Draft[Rules], amount: int, rule: Words) -> None:
    cap = temporary_cap(r)
    gained = max(0, min(amount, cap - r.counter(TEMPORARY)))
    if gained:
        r.count(TEMPORARY, amount, cap=cap)
    r.note(say("Temporary slots gained: {count}.", count=gained), rule=rule, tone="good" if gained else "plain")
    if gained < amount:
        r.note(
            say("Temporary slots wasted: {count}.", count=amount - gained),
            rule=say("This caster can hold at most {cap} temporary slots.", cap=cap),
            gm=r.sheet.npc,
        )
    note_left(r)


def note_left(r: Draft[Rules]) -> None:
    r.note(say("Slots left: {count}.", count=unspent(r)), gm=r.sheet.npc)
