"""What an override must do to a sheet: reverse what was really applied and still stands, then apply the new."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from leywarden.ledger.records import Record
from leywarden.table.timeline import TakenRest
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.views import Deltas

# Deltas as one flat mapping: "hp", "slots.spell1", "items.<id>"
Amounts = dict[str, int]
Rests = Sequence[TakenRest]
_NUMBERS = ("hp", "max_hp", "temp_hp", "exhaustion")


def correction(
    actor: str,
    versions: Sequence[Record],
    applied: Mapping[tuple[int, str], Deltas],
    rests: Rests,
    ruled: Deltas | None,
) -> Deltas:
    """`ruled` is what the new version rules, or None for a redo. `rests` are those since it was first played."""
    really = [
        (version, _amounts(applied.get((version.number, actor), part.sent)))
        for version in versions
        if (part := version.part(actor))
    ]
    if ruled is None:
        undo, undone = next(each for each in reversed(really) if each[0].amendment in ("undo", "abort"))
        again = {key: -amount for key, amount in undone.items()}
        return _deltas(_after(again, [rest for rest in rests if rest.number > undo.number]))

    stands: Amounts = {}
    for index, (version, amounts) in enumerate(really):
        until = really[index + 1][0].number if index + 1 < len(really) else float("inf")
        summed = {key: stands.get(key, 0) + amounts.get(key, 0) for key in stands | amounts}
        stands = _after(summed, [rest for rest in rests if version.number < rest.number < until])
    part = versions[-1].part(actor)
    old, new = _amounts(part.deltas if part else NO_DELTAS), _amounts(ruled)
    wanted = _after(new, rests)
    changed = {key: wanted.get(key, 0) - stands.get(key, 0) for key in old | new if old.get(key) != new.get(key)}
    return replace(_deltas(changed), revive=ruled.revive and not (part and part.deltas.revive))


def between(old: Deltas, new: Deltas) -> Deltas:
    was, now = _amounts(old), _amounts(new)
    return _deltas({key: now.get(key, 0) - was.get(key, 0) for key in was | now})


def _after(amounts: Amounts, rests: Rests) -> Amounts:
    """What still stands: a long rest refills hit points and slots and lifts one exhaustion, a short one pact slots."""
    for rest in rests:
        if rest.length == "short":
            amounts = {key: amount for key, amount in amounts.items() if key != "slots.pact"}
        else:
            exhaustion = amounts.get("exhaustion", 0)
            amounts = {key: amount for key, amount in amounts.items() if key.startswith("items.")}
            # If the rest left this much, the level that it lifted came from something else.
            amounts["exhaustion"] = exhaustion - 1 if exhaustion > rest.exhaustion else exhaustion
    return amounts


def _amounts(deltas: Deltas) -> Amounts:
    amounts = {name: getattr(deltas, name) for name in _NUMBERS}
    amounts |= {f"slots.{key}": amount for key, amount in deltas.slots.items()}
    amounts |= {f"items.{key}": amount for key, amount in deltas.items.items()}
    return {key: amount for key, amount in amounts.items() if amount}


def _deltas(amounts: Amounts) -> Deltas:
    def group(prefix: str) -> Amounts:
        return {key.removeprefix(prefix): n for key, n in amounts.items() if n and key.startswith(prefix)}

    hp, max_hp, temp_hp, exhaustion = (amounts.get(name, 0) for name in _NUMBERS)
    return Deltas(hp, max_hp, temp_hp, exhaustion, group("slots."), group("items."))
