"""What the ledger stores. A change that old JSON cannot decode into needs a new format version and a migration."""

from typing import Any, Literal

from msgspec import Struct, field

from leywarden.protocol.replies import Control
from leywarden.protocol.requests import User
from leywarden_rules.commands import Command, Value, Visibility, kind_of
from leywarden_rules.ruling.case import NO_TWEAKS, CasterSnapshot, Tweaks
from leywarden_rules.sheet import Sheet
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.state import Event, State, fold
from leywarden_rules.views import Button, Card, Deltas, Dice, Outcome, Plan, Row


class Correction(Struct, frozen=True, gc=False):
    """What an amendment does to the present."""

    sheet: Sheet  # just before it
    state: State  # the fold with this version in place; a cache, like `Part.before`
    deltas: Deltas


class Part(Struct, frozen=True, gc=False, omit_defaults=True):
    """One actor's share of a record."""

    actor: str
    previous: int  # the last record that touched this actor
    sheet: Sheet  # that the command was decided on
    before: State  # the actor's state just before this record, so an override need not fold from the start
    events: tuple[Event, ...] = ()
    deltas: Deltas = NO_DELTAS  # as ruled
    correction: Correction | None = None

    @property
    def after(self) -> State:
        return self.correction.state if self.correction else fold(self.before, self.events)

    @property
    def sent(self) -> Deltas:
        """The deltas that Foundry is told to apply."""
        return self.correction.deltas if self.correction else self.deltas


class Cover(Struct, frozen=True, gc=False, omit_defaults=True):
    """What players see on a card whose true rows would give away a number that an earlier ruling hid."""

    rows: tuple[Row, ...] = ()
    buttons: tuple[Button, ...] = ()


class Record(Struct, frozen=True, gc=False, omit_defaults=True):
    """One version of a ruling. An amendment repeats all of its ruling, so the latest version stands alone."""

    number: int
    id: str  # of the request that made it
    root: int
    key: str  # the id of the first version
    position: int  # where its events stand in the fold; 0 while it has only been held or refused
    at: int
    time: int
    by: User
    actor: str
    command: Command | None  # None when it sets the house rules
    rules: int  # the number of the record whose house rules it was decided under
    outcome: Outcome
    parts: tuple[Part, ...]
    card: Card | None = None
    plan: Plan | None = None
    dice: dict[str, Dice] = {}  # every die that any version rolled and no GM has replaced
    facts: dict[str, Value] = {}
    cost: int | None = None
    controls: tuple[Control, ...] = ()
    provisional_outcome: Outcome | None = field(default=None, name="leaning")
    visibility: Visibility = "public"
    unsettled: bool = False
    tweaks: Tweaks = NO_TWEAKS
    gone: Literal["live", "claimed"] | None = None  # how the spell went off, if it has under any version
    amendment: str = ""
    amended_by: User | None = None
    reason: str = ""
    document: dict[str, Any] | None = None
    confirmed: int = 0  # how far Foundry had applied the ledger
    cover: Cover | None = None

    @property
    def kind(self) -> str:
        return kind_of(self.command) if self.command else "configure"

    def part(self, actor: str) -> Part | None:
        return next((part for part in self.parts if part.actor == actor), None)


class Snapshot(Struct):
    """A table's fold up to `head`. Only a cache: the same comes from its records."""

    head: int = 0
    confirmed: int = 0
    time: int = 0
    rules: int = 0
    document: dict[str, Any] = {}
    seats: dict[str, CasterSnapshot] = {}
    last: dict[str, int] = {}  # by actor, the last record that touched it
    waiting: set[int] = set()  # roots that are held or asking


class TableInfo(Struct, frozen=True, gc=False):
    key: int  # local to one ledger file
    id: str
    name: str
    practice: bool
    confirmed: int


class PairedBrowser(Struct, frozen=True, gc=False):
    id: str
    table: int
    origin: str
    label: str
    paired_at: int
