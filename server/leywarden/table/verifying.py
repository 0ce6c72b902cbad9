"""Checks that what a server would load is what a table's events add up to."""

from collections import defaultdict
from collections.abc import Iterator

from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import TableSnapshot
from leywarden.table import memory
from leywarden_rules import systems
from leywarden_rules.house_rules import DEFINITIONS, EVERY_SYSTEM
from leywarden_rules.state import NO_SYSTEM, State, fold

# The time and the sheets are not compared, since commands that are never stored also change them.
_DERIVED = {
    "document": "house rules",
    "rules": "house-rule version",
    "last": "latest rulings",
    "waiting": "waiting casts",
}


def _stale_snapshot(db: Handle, table: int) -> Iterator[str]:
    loaded, replayed = memory.load(db, table), TableSnapshot()
    for record in queries.since(db, table, 1):
        memory.take_in(replayed, memory.gist_of(record))
    for field, what in _DERIVED.items():
        if getattr(loaded, field) != getattr(replayed, field):
            yield f"the snapshot and the rulings disagree about the {what}."
    if loaded.casters.keys() != replayed.casters.keys():
        yield "the snapshot and the rulings disagree about who is at the table."


def disagreements(db: Handle, table: int) -> Iterator[str]:
    """Call it only for a table whose records can all be read."""
    yield from _stale_snapshot(db, table)
    loaded = memory.load(db, table)
    folded: defaultdict[str, State] = defaultdict(State)
    for record in queries.standing(db, table):
        for part in record.parts:
            folded[part.actor] = fold(folded[part.actor], part.events)
    # A lost ruling's events are missing from the fold.
    unknown = {part.actor for record in queries.stand_ins(db, table) for part in record.parts}
    for actor in sorted((loaded.casters.keys() | folded.keys()) - unknown):
        caster = loaded.casters.get(actor)
        if loaded.has_left(actor):
            caster = memory.last_seen(db, table, actor, loaded.last[actor])
        if caster is None or caster.state != folded[actor]:
            yield f"the magic state of {caster.sheet.name if caster else actor} is not what the rulings add up to."
    yield from missing_systems(loaded)


def missing_systems(loaded: TableSnapshot) -> Iterator[str]:
    used = {
        loaded.document.get("system", NO_SYSTEM),
        *loaded.document,
        *(s.state.system for s in loaded.casters.values()),
    }
    defined = (each.get("id") for each in loaded.document.get(DEFINITIONS, ()))
    for system in sorted(used - {"system", DEFINITIONS, EVERY_SYSTEM, NO_SYSTEM, *defined}):
        if not systems.exists(system):
            yield f'it uses the magic system "{system}", which is not installed.'
