"""What a table can ask the rules to decide."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from leywarden_rules.sheet import MINUTE, Count, Name, Signed, Small, Spell, SpellLevel

Value = bool | Signed | Annotated[str, Meta(max_length=1000)] | tuple[Name, ...]
Values = Annotated[dict[Name, Value], Meta(max_length=100)]
# spell: the caster's own. innate: a free or at-will cast from a feat, species, class feature or stat block.
# feature: one that spends or restores a slot. item: one with charges. book: an item without any.
Source = Literal["spell", "innate", "feature", "scroll", "item", "book"]
RestKind = Literal["short", "long"]
# Foundry's roll modes. Private stands for both the GM and the self mode.
Visibility = Literal["public", "private", "blind"]


class Creature(Struct, frozen=True, gc=False, omit_defaults=True):
    """A target or an onlooker. Its numbers are for GMs only."""

    actor: Name
    name: Name
    ac: Small | None = None
    perception: Small | None = None  # passive
    distance: Count | None = None  # feet from the caster
    unable_to: Annotated[tuple[Literal["see", "hear"], ...], Meta(max_length=2)] = ()
    hit_dice: Small = 0  # only for an action's targets


Creatures = Annotated[tuple[Creature, ...], Meta(max_length=200)]


class Expense(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a use takes from its source, such as a wand's charges."""

    key: Name  # Uses.key
    amount: Signed  # negative for what it gives, such as sorcery points
    action: bool = False  # a legendary action, which is taken whoever pays for the magic
    name: Name = ""  # Uses.name, for a cast that is ruled on after an import has changed the key


Expenses = Annotated[tuple[Expense, ...], Meta(max_length=20)]


class SlotOffer(Struct, frozen=True, gc=False, omit_defaults=True):
    """One way to use a feature: the slots of one level, and what else it then takes or gives."""

    level: Annotated[int, Meta(ge=1, le=9)]
    count: Annotated[int, Meta(ge=1, le=100)] = 1
    expenses: Expenses = ()


class Exchange(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a feature does with spell slots."""

    direction: Literal["spend", "restore"]
    offers: Annotated[tuple[SlotOffer, ...], Meta(min_length=1, max_length=9)]  # lowest level first
    pact: bool = False  # they are Pact Magic slots
    budget: Small = 0  # with one, it restores any of the offers whose levels add up to this
    casts: bool = False  # the slot casts `Cast.spell`. Otherwise that only names the feature.


class _Command(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="kind", tag=str.lower):
    pass


class Cast(_Command, frozen=True):
    """Any use of magic: a spell from any source, or a feature that spends or restores slots."""

    spell: Spell
    options: Values = {}  # the form's values; "level" is the upcast level in every system that has one
    known: bool = True  # the caster has it, on the sheet or through the item
    prepared: bool = True
    source: Source = "spell"
    caster_class: Name = ""  # the class that the spell belongs to on this sheet
    item: Name = ""  # uuid of the spell item
    activity: Name = ""  # id of the activity used
    running: Literal["no", "recent", "concentrating"] = "no"  # whether an earlier casting may still be at work
    targets: Creatures = ()
    observers: Creatures = ()  # sent only when the panel watches "observers"
    source_name: Name = ""  # of the feature or item
    expenses: Expenses = ()
    exchange: Exchange | None = None  # with the source "feature"
    later_activities: bool = False  # the spell has activities of its own for its later turns
    ritual_caster: bool = False  # a feat or the spell's own method allows a ritual, whatever the class
    free_feature: Name = ""  # a feature such as Spell Mastery, which may make this cast free
    in_combat: bool = False
    rolls_attack: bool | None = None  # the activity that was used does; None if only the spell is known
    pact_slot: bool = False  # the "level" option is only that of the pact slot, which dnd5e picks by itself
    # These two are sent only when the panel watches "nearest".
    nearest: Name = ""  # the name of the nearest creature that players know to be there
    nearest_unseen: Name = ""  # of a still nearer one that they may not know of, for GMs only
    unverified: bool = False  # the GM's browser found that the sheet does not say what the player's browser did


class Casting(Struct, frozen=True, gc=False):
    """An earlier cast that an action is about."""

    number: int
    actor: Name
    system: Name
    spell: Spell
    level: SpellLevel
    seen_by: tuple[Name, ...] | None = None  # as in `Concealment`
    nameless: bool = False


class Act(_Command, frozen=True):
    """One of a system's own actions, from a panel or a card's button."""

    action: Name
    options: Values = {}
    about: Annotated[int, Meta(ge=0, le=2**53)] = 0  # the ruling whose card held the button
    casting: Casting | None = None  # filled in by the server from `about`
    wielder: Name = ""  # another actor, who pressed a button that the card of `about` gave them
    targets: Creatures = ()
    in_combat: bool = False
    about_key: Name = ""  # the key on the card of `about`, which may be older than a restore


class Rest(_Command, frozen=True):
    """A finished rest. The sheet already shows what dnd5e restored."""

    length: RestKind
    minutes: Count = 0  # 0 for the usual 60 or 480
    new_day: bool = True

    @property
    def seconds(self) -> int:
        return (self.minutes or (480 if self.length == "long" else 60)) * MINUTE


class Damage(_Command, frozen=True):
    """Damage about to be taken, after dnd5e's resistances."""

    amount: Count
    attack: bool = False
    magical: bool = False
    dice: Annotated[tuple[tuple[Small, Small], ...], Meta(max_length=200)] = ()  # (size, face), when known
    critical: bool = False


class Heal(_Command, frozen=True):
    amount: Count
    outside: bool = True  # from another creature or an item
    hit_die: bool = False  # dnd5e has already healed the sheet; sent only when the panel watches "hit-dice"


class Clock(_Command, frozen=True):
    """World time moved, or a turn changed. It concerns the whole table, so it names no actor."""

    ended: Name = ""  # the actor whose turn ended
    started: Name = ""  # the actor whose turn began
    combat: bool = False  # a combat is running, so turns will be reported
    set_back: Annotated[int, Meta(ge=0, le=2**53)] = 0  # seconds by which the clock has just been put back
    rested: Count = 0  # seconds of this step that dnd5e added for a rest, which is reported by itself


class Trigger(_Command, frozen=True):
    """Something happened to one of the caster's effects."""

    effect: Name  # Effect.key
    # attack: its item was used in one; attacked: its bearer was; removed: a user deleted it or its item;
    # moved: its item changed hands, its id or its name; reverted: its shape ran out of hit points or was ended
    event: Literal["attack", "attacked", "removed", "moved", "reverted"]
    hit: bool | None = None  # None when no target's armour class is known
    targets: Creatures = ()
    item: Name = ""  # with "moved": the uuid of the item that has it now
    item_name: Name = ""
    wielder: Name = ""  # another actor, who has its item and made the attack


class Sync(_Command, frozen=True):
    """The sheet changed outside a ruling."""


class Enrol(_Command, frozen=True):
    """A GM chooses an actor's system. Its unlinked tokens follow, unless they have a choice of their own."""

    system: Name = ""  # "" follows the base actor's or the table's; "none" returns the actor to plain dnd5e


class Join(_Command, frozen=True):
    """An actor comes into play, for the first time or after it was deleted. Any choice of the GM's stands."""


class Leave(_Command, frozen=True):
    """These actors were deleted. It concerns the whole table, and the rules have nothing to decide."""

    actors: Annotated[tuple[Name, ...], Meta(max_length=1000)]


class Affliction(Struct, frozen=True, gc=False, omit_defaults=True):
    """An effect of the GM's own making."""

    label: Name
    condition: Name = ""
    rounds: Count = 0  # 0 lasts until it is ended


class Adjust(_Command, frozen=True):
    """Set resources directly. Keys are a panel's gauges, hp, max_hp, temp_hp and exhaustion."""

    set: dict[Name, Signed] = {}
    add: dict[Name, Signed] = {}  # "pool" names the points or slots of any system that has them
    end: tuple[Name, ...] = ()  # keys of the panel's entries
    begin: Affliction | None = None
    reason: Name = ""


Command = Cast | Act | Rest | Damage | Heal | Clock | Trigger | Sync | Enrol | Join | Leave | Adjust
