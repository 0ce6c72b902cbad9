"""What goes into a decision and what comes out."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol

from msgspec import Struct, field

from leywarden_rules import simulated
from leywarden_rules.commands import Command, Value, Visibility
from leywarden_rules.sheet import Sheet
from leywarden_rules.state import Event, State
from leywarden_rules.views import Card, Deltas, Dice, Field, Outcome, Plan


class Rulebook(Protocol):
    """The table's house rules and systems. `HouseRules` is the one implementation, and it imports the systems."""

    system: str
    holds_lethal: bool

    def system_named(self, system_id: str) -> Any: ...

    def settings(self, system: Any, sheet: Sheet, actor: str, caster_class: str = "", spell: str = "") -> Any: ...


class CasterSnapshot(Struct, frozen=True, gc=False):
    """A caster at one moment: Foundry's part and the server's."""

    sheet: Sheet
    state: State


class Tweaks(Struct, frozen=True, gc=False, omit_defaults=True):
    """What people have decided about a command, over and above the dice."""

    outcome: Literal["success", "failure"] | None = None
    cost: int | None = None
    rows: dict[str, int] = {}  # a random table's purpose -> its row, from 1
    corrections: dict[str, Value] = field(default_factory=dict, name="facts")  # of facts and options, by a GM
    answers: dict[str, str] = {}
    allowed: bool = False  # the gates are waived
    approved: bool = False


NO_TWEAKS = Tweaks()


def unhurried() -> None:
    """The pace of a caller that can wait."""


class Case(Struct, frozen=True, gc=False):
    command: Command
    actor: str
    snapshot: CasterSnapshot | None  # None for a Clock
    party: Mapping[str, CasterSnapshot]  # everyone at the table, by actor
    rules: Rulebook
    time: int = 0
    number: int = 0  # of the ruling, to give its entries lasting ids
    visibility: Visibility = "public"
    unsettled: bool = False
    tweaks: Tweaks = NO_TWEAKS
    pace: Callable[[], None] = unhurried  # called often while odds are counted, before any roll; it may raise to stop
    # Who plays it in the balance lab, where nobody reads the card. A cautious caster is refused whatever is over the
    # limit, and takes the default of each question.
    playstyle: Literal["", "cautious", "reckless"] = ""


class Change(Struct, frozen=True, gc=False):
    """One actor's share of a decision."""

    actor: str
    snapshot: CasterSnapshot  # before it
    events: tuple[Event, ...]
    state: State  # after it
    deltas: Deltas

    @property
    def after(self) -> CasterSnapshot:
        before = self.snapshot
        return CasterSnapshot(simulated.after(before.sheet, before.state, self.state, self.deltas), self.state)


class Decision(Struct, frozen=True, gc=False):
    outcome: Outcome
    changes: tuple[Change, ...]
    card: Card | None
    plan: Plan | None = None
    dice: dict[str, Dice] = {}
    cost: int | None = None
    checked: bool = False  # it has an outcome that a GM can force
    reported: dict[str, Value] = {}  # dc, level and whatever else the system reports to scenarios
    fields: tuple[Field, ...] = ()  # the options and facts that it read
    random_tables: tuple[Field, ...] = ()  # those that it drew from, each with its row
    deciding: str = ""  # the purpose of the check that set the outcome
    provisional_outcome: Outcome | None = None  # the outcome so far, while a question is open
    overreach: bool = False  # it went beyond what the system counts as safe
    waivable: bool = True  # False for a refusal that left the rules no way to go on
