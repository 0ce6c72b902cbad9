"""The practice table: a pregenerated party on simulated sheets."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from leywarden.protocol.requests import Configure, Submit, User
from leywarden.table import configuring, submitting
from leywarden.table.table import Table
from leywarden_rules import srd, systems
from leywarden_rules.commands import Enrol
from leywarden_rules.sheet import Ability, Bonus, Gear, KnownSpell, Sheet
from leywarden_rules.srd.classes import new_sheet, with_lore

NAME = "Practice table"
_HOST = User("leywarden", "Leywarden", gm=True)
_PARTY: tuple[tuple[str, str, int, Mapping[Ability, int], str], ...] = (
    (
        "Ilsabet",
        "wizard",
        5,
        {"int": 18, "dex": 14, "con": 14, "wis": 12, "str": 8},
        "fire-bolt light magic-missile mage-armor shield detect-magic identify acid-arrow invisibility fireball "
        "counterspell wall-of-fire cone-of-cold",
    ),
    (
        "Brother Oswin",
        "cleric",
        7,
        {"wis": 17, "con": 14, "str": 13, "int": 12},
        "sacred-flame guidance bless cure-wounds guiding-bolt aid hold-person spirit-guardians death-ward flame-strike",
    ),
    (
        "Vesper",
        "warlock",
        5,
        {"cha": 18, "dex": 14, "con": 13, "int": 12},
        "eldritch-blast chill-touch hellish-rebuke charm-person shatter darkness fear vampiric-touch",
    ),
    (
        "Dame Korrow",
        "paladin",
        6,
        {"str": 17, "cha": 15, "con": 14},
        "bless divine-favor shield-of-faith cure-wounds magic-weapon lesser-restoration",
    ),
)
_GEAR = (
    Gear("dagger", "Dagger", "melee"),
    Gear("crossbow", "Light crossbow", "ranged"),
    Gear("bolts", "Crossbow bolts", "ammunition", 20),
    Gear("opal", "Fire opal", "consumable", 3),
)


def party() -> Iterator[tuple[str, Sheet]]:
    catalogue = srd.spells("2014")
    for name, class_id, level, abilities, spell_ids in _PARTY:
        sheet = new_sheet(name, class_id, level, "2014", abilities)
        spells = tuple(KnownSpell(s.id, s.name, s.level) for s in (catalogue[each] for each in spell_ids.split()))
        sheet = with_lore(sheet, Bonus(sheet.proficiency))
        yield f"Practice.{class_id}", replace(sheet, spells=spells, gear=_GEAR)


async def enrol_party(table: Table) -> None:
    """Does only what is missing, so it is safe after a start that was cut short."""
    if not table.rules.system:
        await configuring.configure(table, Configure("practice-system", _HOST, system=systems.SHIPPED[0]))
    for actor, sheet in party():
        if actor not in table.memory.casters:
            await submitting.submit(table, Submit(f"enrol-{actor}", _HOST, actor, Enrol(), sheet))
