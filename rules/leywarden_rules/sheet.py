"""What Foundry tells the rules about a creature and a spell. Every number is derived, with effects applied."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

Ability = Literal["str", "dex", "con", "int", "wis", "cha"]
ABILITIES: tuple[Ability, ...] = get_args(Ability)
Edition = Literal["2014", "2024"]

Name = Annotated[str, Meta(max_length=256)]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Signed = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Small = Annotated[int, Meta(ge=0, le=100)]
SpellLevel = Annotated[int, Meta(ge=0, le=9)]


class ClassLevel(Struct, frozen=True, gc=False, omit_defaults=True):
    id: Name
    level: Small
    progression: Name = "none"  # none, full, half, third, artificer or pact
    ability: Ability | None = None
    hit_die: Small = 8


class Slot(Struct, frozen=True, gc=False, array_like=True):
    key: Name  # spell1 to spell9, or pact
    level: SpellLevel
    value: Small
    max: Small


class Bonus(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a d20 roll gets besides its ability modifier and exhaustion, both of which the rules add."""

    flat: Signed = 0  # proficiency included
    # (count, size); a negative count is subtracted, as with Bane
    dice: Annotated[
        tuple[tuple[Annotated[int, Meta(ge=-10, le=10)], Annotated[int, Meta(ge=1, le=100)]], ...], Meta(max_length=8)
    ] = ()
    advantage: Literal[-1, 0, 1] = 0
    ability: Ability | None = None  # a skill's ability, where it is not the usual one
    lucky: bool = False  # one die that shows a 1 is rolled again, as with a halfling's Luck
    minimum: Annotated[int, Meta(ge=1, le=20)] | None = None  # a lower face counts as this, as with Reliable Talent
    maximum: Annotated[int, Meta(ge=1, le=20)] | None = None

    def counted(self, face: int) -> int:
        """What a face counts as."""
        if self.minimum and face < self.minimum:
            face = self.minimum
        return self.maximum if self.maximum and face > self.maximum else face


class Defence(Struct, frozen=True, gc=False, omit_defaults=True):
    """How a creature meets magical damage of one type."""

    immune: bool = False
    resistant: bool = False
    vulnerable: bool = False
    modifier: Signed = 0

    def taken(self, amount: int) -> int:
        if self.immune or amount <= 0:
            return 0
        return max(0, amount + self.modifier) // (1 + self.resistant) * (1 + self.vulnerable)


NO_DEFENCE = Defence()


class KnownSpell(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """A spell on the sheet. Those that only an item supplies are left out."""

    id: Name
    name: Name
    level: SpellLevel
    method: Name = "spell"  # spell, pact, innate, atwill or ritual
    summons: bool = False
    lists: tuple[Name, ...] = ()
    by_name: bool = False  # a class, feat or species gave it by name, and not as a choice
    ability: Ability | None = None  # its own casting ability, as a feat's spell has
    # Whom it reaches, if it is an instantaneous damage spell. Only such a spell has its materials here.
    blast: Literal["unknown", "no", "one", "several", "area"] = "unknown"
    material_gp: Count = 0
    material: Annotated[str, Meta(max_length=2000)] = ""


class Gear(Struct, frozen=True, gc=False, array_like=True):
    id: Name  # the item's uuid
    name: Name
    kind: Literal["melee", "ranged", "ammunition", "consumable"]
    quantity: Count = 1


class Uses(Struct, frozen=True, gc=False, array_like=True):
    """Limited uses that some magic takes or gives: charges, casts a day, sorcery points, or a stack of scrolls."""

    key: Name  # it starts with "short:" or "long:" if such a rest refills them
    name: Name
    value: Count
    max: Count


# The fields of a sheet that are long and seldom change, with their empty values. Each is sent and stored only once.
SECTIONS: dict[str, Any] = {"spells": (), "gear": (), "rolls": {}, "granted": (), "classes": ()}


class Sheet(Struct, frozen=True, gc=False, omit_defaults=True):
    name: Name
    edition: Edition
    level: Small  # character level, or a monster's caster level
    proficiency: Small
    abilities: Annotated[dict[Ability, Small], Meta(min_length=6)]
    ability: Ability  # the casting ability
    hp: Count
    max_hp: Count  # after any temporary change
    slots: Annotated[tuple[Slot, ...], Meta(max_length=20)]  # only those with a value or a maximum
    classes: Annotated[tuple[ClassLevel, ...], Meta(max_length=20)] = ()
    npc: bool = False
    temp_hp: Count = 0
    max_hp_change: Signed = 0  # the part of max_hp that a long rest takes back
    exhaustion: Small = 0
    spell_dc: Small = 10
    # check.int, save.wis, skill.arc, attack.spell; absent means no bonus. Without save.concentration, save.con serves.
    rolls: dict[Name, Bonus] = {}
    conditions: tuple[Name, ...] = ()  # Foundry status ids; "dead" also after three failed death saves
    untrained_armor: Name = ""  # the name of worn armour or a shield that it lacks proficiency with
    extra_points: Signed = 0  # what items and effects add to the pool's maximum
    spells: Annotated[tuple[KnownSpell, ...], Meta(max_length=1000)] = ()
    gear: Annotated[tuple[Gear, ...], Meta(max_length=500)] = ()
    base: Name = ""  # for an unlinked token, the actor that it was made from
    applied: Annotated[int, Meta(ge=0)] = 0  # the number of the last ruling applied to this actor
    uses: Annotated[tuple[Uses, ...], Meta(max_length=500)] = ()
    defences: Annotated[dict[Name, Defence], Meta(max_length=100)] = {}  # by damage type; "" is for untyped damage
    concentration: Annotated[tuple[Name, ...], Meta(max_length=20)] = ()  # the ids of the spells concentrated on
    death_failures: Small = 0
    granted: Annotated[tuple[KnownSpell, ...], Meta(max_length=200)] = ()  # that its features cast: atwill or innate
    shape_hp: bool = False  # the hit points are those of another shape, which ends at 0
    hidden: bool = False  # its token is hidden from the players
    sections: Annotated[dict[Name, Name], Meta(max_length=10)] = {}  # by field, what stands for one that is left out
    hit_dice: Small = 0  # those that are left
    max_hit_dice: Small = 0

    def modifier(self, ability: Ability | None = None) -> int:
        return self.abilities[ability or self.ability] // 2 - 5

    def ability_of(self, caster_class: str) -> Ability:
        """The casting ability of one of its classes, or else its own."""
        for taken in self.classes:
            if taken.id == caster_class and taken.ability:
                return taken.ability
        return self.ability

    @property
    def concentrated_on(self) -> tuple[str, ...]:
        """The spells' ids, or one empty id if the sheet has only the condition."""
        return self.concentration or (("",) if "concentrating" in self.conditions else ())

    def defence(self, damage_type: str) -> Defence:
        return self.defences.get(damage_type, NO_DEFENCE)

    @property
    def main_class(self) -> str:
        """The casting class with the most levels, or "" for a creature without one."""
        best, most = "", 0
        for taken in self.classes:
            if taken.progression != "none" and taken.level > most:
                best, most = taken.id, taken.level
        return best


class Spell(Struct, frozen=True, gc=False, omit_defaults=True, cache_hash=True):
    """The facts of a whole spell, whichever of its activities was used."""

    id: Name  # dnd5e's identifier, never a translated name
    name: Name
    level: SpellLevel
    edition: Edition | None = None
    school: Name = ""
    components: Name = ""  # of V, S and M
    material: Annotated[str, Meta(max_length=2000)] = ""
    material_gp: Count = 0
    ritual: bool = False
    concentration: bool = False
    activation: Name = "action"
    duration: Count = 0
    duration_units: Name = "inst"
    range: Count = 0  # feet; 0 for self, touch and special
    area: bool = False
    attack: bool = False  # it works mainly through attack rolls, now or on later turns
    save: Name = ""  # the main save of those it is used against
    damage_type: Name = ""  # also of damage that it adds to other attacks, but never of a mishap's
    healing: bool = False  # it restores hit points, other than temporary ones
    scalable: bool = False
    summons: bool = False
    repeats: bool = False  # using it again while it runs is a normal part of it
    lists: tuple[Name, ...] = ()  # the classes whose list holds it
    source: Name = ""  # its compendium uuid
    follow_ups: tuple[Name, ...] = ()  # activities that dnd5e marks as castings but are not
    damaging: bool = False  # it deals damage itself, as Fireball does and Hex does not
    several_targets: bool = False  # at its own level
    damage_die: Small | None = None  # the smallest that its own activities roll; 0 for none, and None if not known
    stated: tuple[Name, ...] = ()  # facts that a scenario sets, which the catalogue then leaves alone

    @property
    def aim(self) -> Literal["one", "several", "area"]:
        """Whom it reaches. A spell on its caster, an object or a point counts as "one"."""
        return "area" if self.area else "several" if self.several_targets else "one"

    @property
    def seconds(self) -> int:
        """How long it lasts; 0 when that is not a span of time."""
        return self.duration * _SECONDS.get(self.duration_units, 0)


ROUND, MINUTE, HOUR, DAY = 6, 60, 3600, 86400
_SECONDS = {
    "turn": ROUND,
    "round": ROUND,
    "minute": MINUTE,
    "hour": HOUR,
    "day": DAY,
    "month": 30 * DAY,
    "year": 365 * DAY,
}
