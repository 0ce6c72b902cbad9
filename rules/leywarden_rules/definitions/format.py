"""A magic system as a GM writes it: one TOML file, or one entry of the house rules' `definitions`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from leywarden_rules.mechanics.steps import Choices, Label, Number, Steps, Wording, holding
from leywarden_rules.mechanics.tables import RandomTable

LEVEL = "level"  # the option that every system has
_Description = Annotated[str, Meta(max_length=1000)]
_Whole = Annotated[int, Meta(ge=-100_000, le=100_000)]
_Plain = bool | int | str
_Few, _Many = Meta(max_length=20), Meta(max_length=100)


class _Part(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Setting(_Part, frozen=True):
    """A house rule, which a GM can change for the table, a class, a caster or a spell."""

    kind: Literal["flag", "number", "choice", "formula", "text"]
    default: _Plain | None = None
    label: Label = ""
    description: _Description = ""
    min: _Whole = 0
    max: _Whole = 1000
    choices: Choices = ()
    classes: Annotated[dict[Label, _Plain], Meta(max_length=50, description="Other defaults, by class.")] = {}
    switch: Annotated[bool, Meta(description="A GM can flip it for everyone from any caster's panel.")] = False
    origin: Annotated[Literal["ours", "author"], Meta(description="Whose the default is.")] = "ours"


class Counter(_Part, frozen=True):
    """A number that is kept between rulings."""

    kind: Annotated[
        Literal["track", "pool", "lock"], Meta(description="A pool starts full. A lock is either 0 or 1.")
    ] = "track"
    label: Wording = ""
    max: Number = ""
    start: Annotated[str, holding("number", "Of a track; otherwise it starts at its minimum.")] = ""
    min: _Whole = 0
    per: Annotated[
        Literal["caster", "level", "spell", "table"], Meta(description="There is one for each of these.")
    ] = "caster"
    reset: Annotated[
        Literal["never", "short-rest", "long-rest"], Meta(description="The least rest that puts it back to its start.")
    ] = "never"
    bands: Annotated[dict[Label, _Whole], Meta(max_length=50, description="Names, each with its lowest value.")] = {}
    shown: Annotated[str, holding("test", "Panels and cards leave it out unless this holds.")] = ""
    harm: Annotated[bool, Meta(description="The lab counts it as corruption.")] = False


class Option(_Part, frozen=True):
    """A field of the dialog."""

    kind: Literal["flag", "number", "choice"] = "flag"
    label: Wording = ""
    hint: Wording = ""
    only_if: Annotated[str, holding("test", "It is offered only while this holds.")] = field(default="", name="if")
    default: Annotated[str, holding("number", "For a choice, one of the choices.")] = ""
    min: Number = ""
    max: Number = ""
    choices: Choices = ()
    action: Annotated[str, holding("action", "Whose dialog has it, if not a cast's.")] = ""
    gm: Annotated[bool, Meta(description="It is not asked. A GM can correct it on the card.")] = False


class Table(RandomTable, frozen=True):
    """A random table, which house rules can replace."""

    label: Label = ""
    description: _Description = ""


class Action(_Part, frozen=True):
    """A button on the caster's panel."""

    label: Label = ""
    who: Literal["owner", "gm"] = "owner"
    only_if: Annotated[str, holding("test", "It is offered only while this holds.")] = field(default="", name="if")
    steps: Steps = ()


class Tick(_Part, frozen=True):
    """Steps that run as time passes. They run once for many periods, whose number is `ticks`."""

    every: Literal["turn", "turn-end", "minute", "hour", "day", "combat"]
    running: Annotated[str, holding("test", "Time counts only while this holds.")] = field(default="", name="while")
    steps: Steps = ()


class Definition(_Part, frozen=True):
    id: Label = ""
    name: Label = ""
    adds_to: Annotated[Label, Meta(description="The id of a system written in Python, which this adds to.")] = ""
    summary: _Description = ""
    group: Label = ""
    source: Annotated[_Description, Meta(description="Whose rules these are.")] = ""
    about: Annotated[tuple[Wording, ...], Meta(max_length=30, description="Paragraphs for the players.")] = ()
    slots: Annotated[
        Literal["replaced", "spent", "kept"],
        Meta(description="Replaced hides them. Spent takes one for each cast. Kept leaves that to the steps."),
    ] = "replaced"
    pact_slots: Annotated[str, holding("test", "Pact Magic slots stay in use, though the others are replaced.")] = ""
    defaults: Annotated[dict[Label, _Plain], Meta(description="For the settings that every system has.")] = {}

    setting: Annotated[dict[str, Setting], _Many] = {}
    counter: Annotated[dict[str, Counter], Meta(max_length=30)] = {}
    option: Annotated[dict[str, Option], Meta(max_length=50)] = {}
    value: Annotated[dict[str, Number], _Many] = {}
    table: Annotated[dict[str, Table], Meta(max_length=50)] = {}

    before_cast: Steps = ()
    cast: Steps = ()
    rest: Steps = ()
    healed: Steps = ()
    damaged: Steps = ()
    spend_slot: Steps = ()
    restore_slot: Steps = ()
    action: Annotated[dict[str, Action], _Few] = {}
    tick: Annotated[dict[str, Tick], _Few] = {}

    @property
    def system_id(self) -> str:
        return self.adds_to or self.id

    def lists(self) -> Iterator[Steps]:
        """All its steps but those of its tables."""
        yield from (self.before_cast, self.cast, self.rest, self.healed, self.damaged)
        yield from (self.spend_slot, self.restore_slot)
        yield from (each.steps for each in self.action.values())
        yield from (each.steps for each in self.tick.values())


def label_for(name: str) -> str:
    return name.replace("_", " ").capitalize()
