"""Spell points, and the Mind, Body and Spirit tokens."""

from collections.abc import Iterable
from typing import NamedTuple

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.mechanics.slots import slots_of
from leywarden_rules.sheet import Slot
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say

POINTS = say("Spell points")
_MIND, _BODY, _SPIRIT = say("Mind tokens"), say("Body tokens"), say("Spirit tokens")


class Tokens(NamedTuple):
    mind: Pool
    body: Pool
    spirit: Pool


def worth(r: Draft[Rules], counted: Iterable[Slot]) -> int:
    each, total = r.caster_rules.slot_worth, 0
    for slot in counted:
        total += slot.max * r.formula(each, spell_level=slot.level)
    return total


def points(r: Draft[Rules]) -> Pool:
    return Pool(r, r.formula(r.caster_rules.pool, slots=worth(r, slots_of(r.sheet)), spell_level=0), POINTS)


def slot_rate(r: Draft[Rules], level: int) -> int:
    return r.formula(r.caster_rules.slot_rate, rank=level)


def tokens(r: Draft[Rules]) -> Tokens:
    most = r.formula(r.caster_rules.tokens, spell_level=0)
    return Tokens(Pool(r, most, _MIND, "mind"), Pool(r, most, _BODY, "body"), Pool(r, most, _SPIRIT, "spirit"))


def pools(r: Draft[Rules]) -> tuple[Pool, ...]:
    return (points(r), *tokens(r))
