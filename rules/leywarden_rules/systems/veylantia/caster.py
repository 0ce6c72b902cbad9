"""What a caster has to work with: one ability, one pool, a level and some spell lists."""

from collections.abc import Collection
from functools import cache

from leywarden_rules import formulas, srd
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.sheet import Ability, Sheet
from leywarden_rules.systems.veylantia.grants import Grant, resolve
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.text import say, slug

POINTS = say("Magic Points")


class Caster:
    """A draft's sheet as Veylantia sees it."""

    __slots__ = ("ability", "grants", "level", "pool", "r")

    def __init__(self, r: Draft[Rules]) -> None:
        rules = r.caster_rules
        self.r = r
        self.grants: list[Grant] = resolve(rules.grants, rules.held_grants)
        self.ability: Ability = _best_ability(r.sheet, self.grants)
        self.level: int = _level(r.sheet)
        granted = sum([grant.points for grant in self.grants]) if self.grants else 0
        self.pool: Pool = Pool(r, self.formula(rules.pool_size) + granted, POINTS)

    def formula(self, source: str, **variables: int) -> int:
        """With `mod` and `score` of the one casting ability."""
        score = self.r.sheet.abilities[self.ability]
        variables["mod"], variables["score"], variables["level"] = score // 2 - 5, score, self.level
        return self.r.formula(source, **variables)

    @property
    def max_spell_level(self) -> int:
        source = self.r.caster_rules.max_spell_level
        highest = 0
        if "highest_known" in formulas.READ[source].names:
            highest = max([spell.level for spell in self.r.sheet.spells], default=0)
        return self.formula(source, reserve=self.pool.available, highest_known=highest)

    def ability_for_granted(self, spell_id: str) -> Ability:
        """A feat or species may offer its own spell a better ability than the caster's."""
        sheet = self.r.sheet
        own = [spell.ability for spell in sheet.spells if spell.ability and spell.id == spell_id]
        return max([self.ability, *own], key=sheet.abilities.__getitem__)

    def lists(self) -> frozenset[str] | None:
        """Every list ever opened, whatever opened it. None stands for all of them."""
        r = self.r
        named = [*r.caster_rules.extra_lists, *(name for grant in self.grants for name in grant.lists)]
        classes, unlisted = [], not named and not r.sheet.main_class
        for taken in r.sheet.classes:
            if taken.progression != "none":
                borrowed = r.rules_for(taken.id).extra_lists
                classes.append(taken.id)
                named.extend(borrowed)
                unlisted = unlisted or not (named or taken.id in _srd_lists())
        if unlisted and r.caster_rules.unlisted_casters == "every-list":
            return None
        return frozenset((*classes, *map(slug, named)))


def on_lists(spell_lists: Collection[str], open_lists: frozenset[str] | None) -> bool:
    return open_lists is None or not open_lists.isdisjoint(spell_lists)


def _best_ability(sheet: Sheet, grants: list[Grant]) -> Ability:
    offered = [taken.ability for taken in sheet.classes if taken.ability and taken.progression != "none"]
    for grant in grants:
        offered.extend(grant.abilities)
    if not (offered or sheet.npc):
        offered = [spell.ability for spell in sheet.spells if spell.ability]
    # dnd5e names an ability even for a character whom nothing has offered one.
    if sheet.npc or not offered:
        offered.append(sheet.ability)
    return offered[0] if len(offered) == 1 else max(offered, key=sheet.abilities.__getitem__)


def _level(sheet: Sheet) -> int:
    """A monster may have slots and no caster level."""
    return sheet.level or max([2 * slot.level - 1 for slot in sheet.slots if slot.max], default=1)


@cache
def _srd_lists() -> frozenset[str]:
    return frozenset(name for spell in srd.spells("2014").values() for name in spell.lists)
