"""What the ledger stores. A change that old JSON cannot decode into needs a new format version and a migration."""

from collections.abc import Mapping
from typing import Any, get_args

from msgspec import Struct, field

from leywarden import limits
from leywarden.protocol.replies import Control, Delivery
from leywarden.protocol.requests import User
from leywarden_rules import simulated
from leywarden_rules.commands import Command, Visibility
from leywarden_rules.ruling.case import NO_TWEAKS, Case, CasterSnapshot, Change, Rulebook, Tweaks
from leywarden_rules.sheet import Sheet
from leywarden_rules.simulated import NO_DELTAS
from leywarden_rules.state import Event, State, fold
from leywarden_rules.views import Button, Card, Deltas, Dice, Outcome, Plan, Row

_KINDS = {kind: str(kind.__struct_config__.tag) for kind in get_args(Command)}


class Correction(Struct, frozen=True, gc=False):
    """What an amendment does to the present."""

    sheet: Sheet  # just before the amendment
    state: State  # all events folded again with this version in place
    deltas: Deltas


class Part(Struct, frozen=True, gc=False, omit_defaults=True):
    """One actor's share of a record."""

    actor: str
    previous: int  # the last record that touched this actor
    sheet: Sheet  # the sheet that the command was decided on
    before: State  # the actor's state just before this record, so an override need not fold from the start
    events: tuple[Event, ...] = ()
    deltas: Deltas = NO_DELTAS  # as the rules decided them
    correction: Correction | None = None

    @property
    def after(self) -> CasterSnapshot:
        """The caster once Foundry has applied this record."""
        state = self.correction.state if self.correction else fold(self.before, self.events)
        sheet = self.correction.sheet if self.correction else self.sheet
        return CasterSnapshot(simulated.after(sheet, self.before, state, self.sent), state)

    @property
    def sent(self) -> Deltas:
        """The deltas that Foundry is told to apply."""
        return self.correction.deltas if self.correction else self.deltas


class Cover(Struct, frozen=True, gc=False, omit_defaults=True):
    """What players see on a card whose true rows would give away a number that an earlier ruling hid."""

    rows: tuple[Row, ...] = ()
    buttons: tuple[Button, ...] = ()


class Pieces(Struct, frozen=True, gc=False, omit_defaults=True):
    """The hashes under which a field that is too large for one commit is stored among the sections."""

    document: tuple[str, ...] = ()  # its JSON, cut anywhere
    parts: tuple[str, ...] = ()  # each is a list of some


class Record(Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """One version of a ruling. An amendment repeats all of its ruling, so the latest version stands alone."""

    # This version
    number: int
    id: str  # of the request that made it
    at: int  # wall clock, in milliseconds
    confirmed: int = 0  # how far Foundry had applied the ledger
    amendment: str = ""  # the name of the action that made it, unless it is the first
    amended_by: User | None = None
    reason: str = ""
    lost: bool = False  # it stands in for a version that damage destroyed; see table/mending.py

    # The ruling
    root: int  # the number of its first version
    key: str = ""  # the id of its first version, which is stored without it
    first_at: int = 0  # the `at` of its first version, on a later one
    position: int  # where its events stand in the fold; 0 if it has never been in force
    delivery: Delivery = field(default="ready", name="gone")

    # What was decided on
    by: User
    actor: str
    command: Command | None  # None when it sets the house rules, which are then in `document`
    document: dict[str, Any] | None = None
    time: int  # world time
    rules: int  # the number of the record whose house rules it was decided under
    visibility: Visibility = "public"
    revealed: bool = False  # a GM lifted its card's concealment
    unsettled: bool = False  # it happened offline, and was charged afterwards
    would_be: Outcome | None = None  # for such a cast, how a live ruling on it came out
    tweaks: Tweaks = NO_TWEAKS
    dice: dict[str, Dice] = {}  # every die that any version rolled and no GM has replaced

    # What came of it
    outcome: Outcome
    provisional_outcome: Outcome | None = field(default=None, name="leaning")  # while a question is open
    parts: tuple[Part, ...]
    card: Card | None = None
    cover: Cover | None = None
    plan: Plan | None = None
    cost: int | None = None
    # The DC, the level and the like. No browser sends these, so they have no bounds.
    reported: dict[str, bool | int | str | tuple[str, ...]] = field(default_factory=dict, name="facts")
    controls: tuple[Control, ...] = ()

    # Only as it is stored; see sections.py
    spell: str = ""  # the hash of a cast's whole spell. The command then has only its id, name and level.
    pieces: Pieces | None = None

    @property
    def kind(self) -> str:
        return _KINDS[type(self.command)] if self.command else "lost" if self.lost else "configure"

    @property
    def ruled_at(self) -> int:
        """When the ruling was first made, which no override moves."""
        return self.first_at or self.at

    @property
    def is_large(self) -> bool:
        """It may be too large to encode on the event loop."""
        return len(self.parts) > limits.LOOP_ITEMS or self.document is not None

    def part(self, actor: str) -> Part | None:
        for part in self.parts:
            if part.actor == actor:
                return part
        return None

    def case(self, caster: CasterSnapshot | None, party: Mapping[str, CasterSnapshot], rules: Rulebook) -> Case:
        """For deciding this version's command again."""
        assert self.command
        return Case(
            command=self.command,
            actor=self.actor,
            snapshot=caster,
            party=party,
            rules=rules,
            time=self.time,
            number=self.root,
            visibility=self.visibility,
            unsettled=self.unsettled,
            tweaks=self.tweaks,
        )


class TableSnapshot(Struct):
    """What a table's records up to `head` add up to. The stored copy is only a cache."""

    head: int = 0
    confirmed: int = 0
    time: int = 0
    rules: int = 0
    document: dict[str, Any] = {}
    casters: dict[str, CasterSnapshot] = field(default_factory=dict, name="seats")
    last: dict[str, int] = {}  # by actor, the last record that touched it; those that left stay here
    waiting: set[int] = set()  # roots that are held or asking
    asked: dict[int, str] = {}  # of those, each question's actor
    pieces: Pieces | None = None  # only as it is stored

    def has_left(self, actor: str) -> bool:
        return actor in self.last and actor not in self.casters

    def part(self, change: Change) -> Part:
        """One actor's share of a decision, as the next record stores it."""
        actor, before = change.actor, change.snapshot
        return Part(actor, self.last.get(actor, 0), before.sheet, before.state, change.events, change.deltas)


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
