"""Grants: the feats and features through which a character gains magic."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from leywarden_rules.sheet import Ability
from leywarden_rules.text import slug


class Grant(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    lists: Annotated[tuple[str, ...], Meta(description="Classes whose spell lists it opens.")] = ()
    list_choices: Annotated[tuple[str, ...], Meta(description="Lists of which its holder chooses one.")] = ()
    abilities: Annotated[tuple[Ability, ...], Meta(description="Casting abilities that it offers.")] = ()
    points: Annotated[int, Meta(ge=0, le=1000, description="Magic Points that it adds to the pool.")] = 0
    picks: Annotated[int, Meta(ge=0, le=1000, description="Spells of the holder's choice.")] = 0
    spells: Annotated[tuple[str, ...], Meta(description="Spells that it teaches by name, even Rare ones.")] = ()


class Holding(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    chosen_list: Annotated[str, Meta(description="The spell list taken, where the grant offers a choice.")] = ""


# As far as the author's examples describe these feats.
SHIPPED_GRANTS = {
    "Guardian": Grant(list_choices=("sorcerer", "wizard"), abilities=("int", "cha"), picks=3),
    "Dancer of Death": Grant(lists=("cleric",), abilities=("wis",), picks=3),
    "Spellcaster Master": Grant(picks=1),
}


def resolve(defined: Mapping[str, Grant], held: Mapping[str, Holding]) -> list[Grant]:
    """The grants held, each with its chosen list among its lists. Raises ValueError if a holding does not fit."""
    if not held:
        return []
    every = {**SHIPPED_GRANTS, **defined}
    by_slug = {slug(name): grant for name, grant in every.items()}
    grants = []
    for name, holding in held.items():
        grant = by_slug.get(slug(name))
        if grant is None:
            raise ValueError(f'held_grants: there is no grant "{name}" (there are {", ".join(every)})')
        chosen = slug(holding.chosen_list)
        if chosen not in ([slug(choice) for choice in grant.list_choices] or [""]):
            wanted = f"one of {', '.join(grant.list_choices)}" if grant.list_choices else "left empty"
            raise ValueError(f'held_grants: the chosen_list of "{name}" must be {wanted}')
        grants.append(replace(grant, lists=(*grant.lists, chosen)) if chosen else grant)
    return grants
