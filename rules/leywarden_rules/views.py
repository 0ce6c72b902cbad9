"""The data that a browser shows or applies: forms, cards, panels, guides and changes."""

from typing import Literal

from msgspec import Struct

from leywarden_rules.commands import Source, Value
from leywarden_rules.sheet import Ability, Signed
from leywarden_rules.text import Words

# held: waits for a GM's approval. asking: waits for the answer to a question. done: ruled, and neither won nor lost.
Outcome = Literal["success", "failure", "refused", "held", "asking", "done", "undone", "denied", "withdrawn"]
Tone = Literal["plain", "good", "bad", "instruction"]
Intercept = Literal["none", "adjust", "replace"]
PoolKind = Literal["points", "stand-in", "none"]
Watch = Literal["observers", "nearest", "overlap", "hit-dice", "clock"]


class _View(Struct, frozen=True, gc=False, omit_defaults=True):
    pass


class Choice(_View, frozen=True):
    value: str
    label: Words
    group: Words = ""  # the heading that it stands under in a long list


class Field(_View, frozen=True):
    key: str
    label: Words
    kind: Literal["flag", "number", "choice", "choices", "text"]
    value: Value
    min: int | None = None
    max: int | None = None
    choices: tuple[Choice, ...] = ()
    hint: Words = ""
    # A flag that the user must answer, drawn as its two `choices`: no, then yes. `value` means nothing until then.
    unanswered: bool = False


class Button(_View, frozen=True):
    # act: quote and submit the system's action, with `values` as its options.
    # amend: amend this card's ruling with `action` and `values`, without a preview.
    # rule: turn on the house rule `action` for this card's caster and the spell in `values`.
    # restore: configure with `values`, which take back this card's change to the house rules.
    kind: Literal["act", "amend", "rule", "restore"]
    action: str
    label: Words
    who: Literal["owner", "gm", "anyone"] = "owner"  # anyone: acts with the clicking user's own character
    values: dict[str, Value] = {}
    wielder: str = ""  # another actor, whose owners may press it for the caster, with exactly these values


class Chance(_View, frozen=True):
    label: Words
    chance: float


class Odds(_View, frozen=True):
    """Exact chances, from 0 to 1, with every question answered by its default."""

    success: float
    drop: float  # of ending at 0 hit points
    death: float
    expected_cost: float
    worst_cost: int
    expected_harm: float  # hit points
    worst_harm: int
    outcomes: tuple[Chance, ...] = ()  # those that the system names, such as a surge


class Form(_View, frozen=True):
    """A cast or action as it stands with the options chosen so far. Quote again whenever a value changes."""

    title: Words
    fields: tuple[Field, ...] = ()
    cost: int | None = None
    unit: Words = ""  # what the cost is counted in
    dc: int | None = None
    odds: Odds | None = None
    notes: tuple[Words, ...] = ()
    refusals: tuple[Words, ...] = ()  # why it would be refused as it stands
    remedies: tuple[Button, ...] = ()
    ask: bool = False  # there is a choice, a risk or a way out of a refusal, so show the dialog
    free: bool = False  # not a casting at all: let dnd5e go on, with no slot and no ruling
    unruled: bool = False  # a house rule leaves this source to dnd5e
    level: int | None = None  # that the spell would go off at
    secret_odds: bool = False  # players get the form without them


class Dice(_View, frozen=True):
    purpose: str  # unique within a ruling
    size: int
    faces: tuple[int, ...]
    keep: Literal["all", "highest", "lowest"] = "all"
    negative: bool = False
    rerolled: bool = False  # the last face stands in for the first 1
    counts_as: int | None = None  # where a minimum or maximum moved the face that was kept


class Row(_View, frozen=True):
    text: Words
    dice: tuple[Dice, ...] = ()  # what counts of them, with `bonus`, adds up to `total`
    bonus: int = 0
    total: int | None = None
    rule: Words = ""  # the rule behind it, in a sentence
    tone: Tone = "plain"
    gm: bool = False  # never shown to players
    in_view: bool = False  # players see it even on a nameless card


class Question(_View, frozen=True):
    key: str
    text: Words
    choices: tuple[Choice, ...]
    default: str
    who: Literal["owner", "gm"] = "owner"
    least_hp: int = 0  # with any, it lapses once its caster has fewer hit points or is incapacitated


class Concealment(_View, frozen=True):
    """What is kept from players because their characters do not know it."""

    seen_by: tuple[str, ...] | None = None  # only the owners of these actors, and of the caster, see the card
    nameless: bool = False  # no player learns the spell or its level


class Card(_View, frozen=True):
    title: Words
    caster: str
    outcome: Outcome
    rows: tuple[Row, ...] = ()
    buttons: tuple[Button, ...] = ()
    question: Question | None = None  # answer by amending with action "answer" and {"answer": value}
    history: tuple[Words, ...] = ()  # who overrode it, how and why
    veiled: bool = False  # a GM sees more than this
    minor: bool = False  # draw it small, and post it to GMs only
    concealment: Concealment | None = None
    secret_title: bool = False  # it names a secret entry


class Gauge(_View, frozen=True):
    key: str
    label: Words
    value: int
    max: int | None = None  # with one it is a bar, without one a counter
    text: Words = ""  # shown in place of the number
    editable: bool = True


class Note(_View, frozen=True):
    """One of the caster's holds or effects."""

    key: str
    label: Words
    detail: Words = ""


class Panel(_View, frozen=True):
    system: str
    title: Words
    gauges: tuple[Gauge, ...]
    entries: tuple[Note, ...] = ()
    actions: tuple[Button, ...] = ()
    unruled: tuple[Source, ...] = ()  # house rules leave casts from these to dnd5e
    slots: bool = False  # the system uses dnd5e's slots, so keep them in view
    # Whether damage and healing go through the server. Unanswered, "adjust" lands as it came and "replace" waits.
    intercept: Intercept = "none"
    watch: tuple[Watch, ...] = ()
    pact_slots: bool = False  # Pact Magic slots stay in view, though the others do not
    # What the first gauge is to token bars and macros: a pool of points, what stands in for one, or nothing.
    pool: PoolKind = "stand-in"
    nameless: bool = False  # its spells are, so also one that a GM casts while the server is away


class Grid(_View, frozen=True):
    heads: tuple[Words, ...]
    rows: tuple[tuple[Words, ...], ...]  # the first cell of each names it


class Section(_View, frozen=True):
    """One topic of a guide, written to a player."""

    title: Words
    lines: tuple[Words, ...] = ()  # each is a sentence or a few
    grid: Grid | None = None


class TableChoice(_View, frozen=True):
    """A random table that a GM may show to players."""

    key: str
    title: Words
    shown: bool


class Guide(_View, frozen=True):
    """How magic works here, for one caster."""

    system: str
    title: Words
    summary: Words
    caster: str
    gauges: tuple[Gauge, ...] = ()
    sections: tuple[Section, ...] = ()
    tables: tuple[TableChoice, ...] = ()  # for GMs only


class Deltas(_View, frozen=True):
    """Amounts to add to the sheet. Apply max_hp first, and keep each result within its bounds."""

    hp: Signed = 0
    max_hp: Signed = 0  # until a long rest
    temp_hp: Signed = 0
    exhaustion: Signed = 0
    slots: dict[str, Signed] = {}
    items: dict[str, Signed] = {}  # quantity, by Gear.id
    revive: bool = False  # clear the marks of death; an override does not put them back
    uses: dict[str, Signed] = {}  # by Uses.key
    death_failures: Signed = 0  # they count only at 0 hit points
    concentration: dict[str, Signed] = {}  # by spell id: -1 ends it, and 1 puts back what this ruling ended
    nearby_hp: dict[str, Signed] = {}  # by radius in feet: healing for every other creature within it
    hit_dice: Signed = 0


class Effect(_View, frozen=True):
    """An active effect that should exist on the actor, or on `item`."""

    key: str
    label: Words
    statuses: tuple[str, ...] = ()
    abilities: dict[Ability, int] = {}  # added to the scores
    item: str = ""  # Gear.id
    item_name: str = ""
    damage_bonus: int = 0  # on that item
    began: int = 0  # world time; the duration is for show, since the server ends every effect
    seconds: int | None = None
    watch: Literal["attack", "attacked"] | None = None  # report this event as a Trigger
    shape: str = ""  # the name of the creature that the actor is transformed into while it lasts
    disadvantage: tuple[str, ...] = ()  # on these rolls: check.int, save.wis, skill.arc or initiative


class Target(_View, frozen=True):
    actor: str
    name: str


class Plan(_View, frozen=True):
    """How the spell goes off in dnd5e."""

    spell: str  # identifier
    name: str
    level: int
    item: str = ""  # the spell item's uuid; without one, find the spell on the sheet or at `source`
    activity: str = ""
    source: str = ""
    concentration: bool = True  # False: begin none, even if the spell asks for it
    permanent: bool = False  # its effects last until dismissed
    lasts_with: str = ""  # with `permanent`: the key of the caster's Effect whose end removes them
    ability: Ability | None = None  # casts with this in place of the one that dnd5e would use
    attack: Literal["roll", "given", "skip"] = "roll"  # skip: no attack roll follows
    attack_roll: Row | None = None  # with "given": the dice and total that stand as the attack roll
    damage_multiplier: int = 1
    damage_dice_multiplier: int = 1  # of the number of dice, so modifiers count once
    damage_die_steps: int = 0  # along d4, d6, d8, d10, d12
    range_multiplier: int = 1
    target_multiplier: int = 1
    save_disadvantage: bool = False
    repeat: bool = False  # a further dart or turn of the last casting
    targets: tuple[Target, ...] = ()  # dnd5e's card and trays list these, whatever the user has targeted
    wielder: str = ""  # another actor, whose owners may let it go off, as the caster's spell
    materials: bool = True  # False: dnd5e uses up none of the items that the spell is set to consume
    initiative_shift: int = 0  # in a fight it gets a turn of its own this round, at its caster's initiative plus this
    halved: bool = False  # its damage and healing are, rounded down
    maximised: bool = False  # every die of its damage and healing counts as its highest face


class SpellEffect(_View, frozen=True):
    """A dnd5e effect that a spell put on some actor, listed oldest first."""

    id: str
    spell: str
    caster: str
    level: int
    bonus: float = 0  # the sum of its numeric changes, dice at their average
    name: str = ""  # tells apart the different effects of one spell
    item: str = ""  # the spell's uuid


class Word(Struct, frozen=True, gc=False, array_like=True):
    """A name that a definition may use."""

    name: str
    kind: str  # such as "counter", "table", "fact" or "function"; "part" for what follows a dot
    about: Words
