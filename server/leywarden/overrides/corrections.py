"""What an override must do to a sheet: reverse what was really applied and still stands, then apply the new."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from leywarden.ledger.records import Record
from leywarden.overrides.timeline import NEVER, TakenRest
from leywarden_rules import simulated
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.views import Deltas

# What Foundry really applied, by record number and actor, wherever the sheet's bounds changed the deltas.
AppliedDeltas = Mapping[tuple[int, str], Deltas]
# Deltas as one flat mapping, with keys such as ("hp", "") and ("slots", "spell1").
Amounts = dict[tuple[str, str], int]
Rests = Sequence[TakenRest]
# The present key of each item that has had another.
Keys = Mapping[str, str]
_EXHAUSTION, _HIT_DICE = ("exhaustion", ""), ("hit_dice", "")


def correction(
    actor: str, ruled: Deltas, *, versions: Sequence[Record], applied: AppliedDeltas, rests: Rests, keys: Keys
) -> Deltas:
    """`ruled` is what the new version rules. `rests` are those taken since the ruling was first in force."""
    part = versions[-1].part(actor)
    before = part.deltas if part else NO_DELTAS
    if ruled == before:
        return NO_DELTAS  # as with most answers to a question
    stands: Amounts = {}
    for version, until in zip(versions, [*(later.number for later in versions[1:]), NEVER], strict=True):
        amounts = _really_applied(actor, version, applied, keys)
        summed = {key: stands.get(key, 0) + amounts.get(key, 0) for key in stands | amounts}
        stands = _after(summed, [rest for rest in rests if version.number < rest.number < until])
    old, new = _amounts(before, keys), _amounts(ruled, keys)
    wanted = _after(new, rests)
    changed = {key: wanted.get(key, 0) - stands.get(key, 0) for key in old | new if old.get(key) != new.get(key)}
    return replace(_deltas(changed), revive=ruled.revive and not before.revive)


def reversal(actor: str, undo: Record, applied: AppliedDeltas, rests: Rests, keys: Keys) -> Deltas:
    """A redo takes back what the undo really did, less what a rest has restored since."""
    again = {key: -amount for key, amount in _really_applied(actor, undo, applied, keys).items()}
    return _deltas(_after(again, [rest for rest in rests if rest.number > undo.number]))


def between(old: Deltas, new: Deltas) -> Deltas:
    was, now = _amounts(old, {}), _amounts(new, {})
    return _deltas({key: now.get(key, 0) - was.get(key, 0) for key in was | now})


def _really_applied(actor: str, version: Record, applied: AppliedDeltas, keys: Keys) -> Amounts:
    part = version.part(actor)
    return _amounts(applied.get((version.number, actor), part.sent), keys) if part else {}


def _after(amounts: Amounts, rests: Rests) -> Amounts:
    """The part of these changes that the rests left standing."""
    for rest in rests:
        amounts = {key: amount for key, amount in amounts.items() if not simulated.resets(rest.length, *key)}
        # If the rest left at least this ruling's levels, then the level that it lifted came from something else.
        if amounts.get(_EXHAUSTION, 0) > rest.exhaustion:
            amounts[_EXHAUSTION] -= simulated.EXHAUSTION_LIFTED[rest.length]
        # A 2014 long rest may leave Hit Dice spent. It has then made up for no more of a loss than the difference.
        if rest.length == "long" and _HIT_DICE in amounts:
            amounts[_HIT_DICE] = max(amounts[_HIT_DICE], -rest.spent_hit_dice) if rest.spent_hit_dice else 0
    return amounts


def _amounts(deltas: Deltas, keys: Keys) -> Amounts:
    """Flags such as `revive` are not amounts, so they are left out."""
    groups = {name: value if isinstance(value, dict) else {"": value} for name, value in asdict(deltas).items()}
    return {
        (name, keys.get(key, key)): n
        for name, group in groups.items()
        for key, n in group.items()
        if n and n is not True
    }


def _deltas(amounts: Amounts) -> Deltas:
    fields: dict[str, Any] = {}
    for (name, key), amount in amounts.items():
        if amount:
            grouped = isinstance(getattr(NO_DELTAS, name), dict)
            fields[name] = fields.get(name, {}) | {key: amount} if grouped else amount
    return Deltas(**fields)
