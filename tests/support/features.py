"""Features as the module describes them, with the numbers of the SRD."""

from leywarden_rules import srd
from leywarden_rules.commands import Cast, Exchange, Expense, SlotOffer
from leywarden_rules.sheet import Spell, Uses

SORCERY, WILD_SHAPE, DAILY, WAND = "long:sorcery", "short:shape", "long:daily", "never:wand"
USES = (
    Uses(SORCERY, "Sorcery points", 5, 20),
    Uses(WILD_SHAPE, "Wild Shape", 2, 4),
    Uses(DAILY, "Daily use", 1, 1),
    Uses(WAND, "Wand", 7, 7),
)
ONCE = (Expense(DAILY, 1),)


def feature(name, direction, offers, *, expenses=(), **terms):
    exchange = Exchange(direction, tuple(offers), **terms)
    return Cast(Spell(name, name, 0), source="feature", expenses=expenses, exchange=exchange)


SLOT_TO_SORCERY = feature("melt", "spend", (SlotOffer(n, 1, (Expense(SORCERY, -n),)) for n in range(1, 10)))
SORCERY_TO_SLOT = feature(
    "forge", "restore", (SlotOffer(n, 1, (Expense(SORCERY, price),)) for n, price in enumerate((2, 3, 5, 6, 7), 1))
)
SLOT_TO_WILD_SHAPE = feature("resurge", "spend", (SlotOffer(n, 1, (Expense(WILD_SHAPE, -1),)) for n in range(1, 10)))
WILD_SHAPE_TO_SLOT = feature("subside", "restore", [SlotOffer(1, 1, (Expense(WILD_SHAPE, 1),))])
SMITE = feature("smite", "spend", map(SlotOffer, range(1, 10)))
PEARL = feature("pearl", "restore", (SlotOffer(n, 1, ONCE) for n in range(1, 4)))
RECOVERY = feature("recovery", "restore", map(SlotOffer, range(1, 6)), budget=5, expenses=ONCE)
CUNNING = feature("cunning", "restore", [SlotOffer(3, 1, ONCE)], pact=True)
INVOCATION = Cast(
    srd.find("slow", "2014"),
    source="feature",
    exchange=Exchange("spend", (SlotOffer(3, 1, ONCE),), pact=True, casts=True),
)
EXCHANGES = (SLOT_TO_SORCERY, SORCERY_TO_SLOT, SLOT_TO_WILD_SHAPE, WILD_SHAPE_TO_SLOT, SMITE, PEARL, RECOVERY, CUNNING)
