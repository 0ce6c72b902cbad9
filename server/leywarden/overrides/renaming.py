"""An import gives a sheet's items new ids. An override of an earlier ruling finds them again by their names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from leywarden.ledger.records import Record
from leywarden_rules.sheet import Sheet


def present_keys(actor: str, versions: Iterable[Record], now: Sheet) -> dict[str, str]:
    """For each piece of gear and each set of uses that these versions saw under another key, its key now."""
    renamed: dict[str, str] = {}
    for part in filter(None, (version.part(actor) for version in versions)):
        for then in (part.sheet, part.correction.sheet if part.correction else None):
            if then and then.gear is not now.gear:
                renamed.update(_pairs({g.id: g.name for g in then.gear}, {g.id: g.name for g in now.gear}))
            if then and then.uses:
                renamed.update(_pairs({u.key: u.name for u in then.uses}, {u.key: u.name for u in now.uses}))
    return renamed


def _pairs(then: dict[str, str], now: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Both map keys to names. Namesakes are paired in the order of the sheet."""
    added = defaultdict(list)
    for key, name in now.items():
        if key not in then:
            added[name].append(key)
    for key, name in then.items():
        if key not in now and added[name]:
            yield key, added[name].pop(0)
