"""The state of a ruling while it is being made."""

from typing import Any

from msgspec import Struct

from leywarden_rules.commands import Act, Cast, Value
from leywarden_rules.dice import DiceSource
from leywarden_rules.options import Options
from leywarden_rules.ruling.case import Case
from leywarden_rules.sheet import Spell
from leywarden_rules.text import Words
from leywarden_rules.views import Button, Field, Outcome, Question, Row


class Refused(Exception):
    """The rules stopped the command, so nothing that it did counts."""


class Gated(Refused):
    """Only gates stopped it, and a GM can waive those."""


class Held(Exception):
    """The command waits for a GM's approval, and nothing that it did counts yet."""


class Asking(Exception):
    """The command waits for an answer, and what it did so far counts."""


class RulingContext(Struct, eq=False):
    """What the actors of one ruling share: its dice, options, card and outcome."""

    case: Case
    dice: DiceSource
    forecast: bool = False
    fills_card: bool = True
    options: Options = None  # type: ignore[assignment]  # both follow from the case

    drafts: dict[str, Any] = {}  # by actor
    refusals: list[Words] = []
    remedies: tuple[Button, ...] = ()
    holds: tuple[Words, ...] = ()
    hints: list[Words] = []
    rows: list[Row] = []
    buttons: tuple[Button, ...] = ()
    random_tables: tuple[Field, ...] = ()
    purposes: dict[str, int] = {}
    reported: dict[str, Value] = {}
    plan: dict[str, Any] = {}

    title: Words = ""
    deciding: str = ""
    deciding_check: Any = None
    named: tuple[Words, ...] = ()  # the outcomes that came about, of those whose odds the form gives
    system_pays: bool = True
    any_level: bool = False
    slot_level: int = 0
    fixed_level: int | None = None
    spell: Spell | None = None
    outcome: Outcome | None = None
    question: Question | None = None
    seen_by: tuple[str, ...] | None = None
    nameless: bool = False
    secret_title: bool = False
    cost: int | None = None
    unit: Words = ""
    paid: int | None = None  # net of refunds, where that differs from the cost
    regained: int = 0  # hit points that come back with a long rest's Constitution
    withheld: bool = False
    minor: bool = False
    free: bool = False
    unruled: bool = False
    waived: bool = False
    ritual: bool = False
    checked: bool = False
    overreach: bool = False

    def __post_init__(self) -> None:
        case, command = self.case, self.case.command
        if self.forecast or case.playstyle:
            self.fills_card = False
        given = command.options if type(command) is Cast or type(command) is Act else {}
        corrected = case.tweaks.corrections
        self.options = Options(given | corrected if corrected else given, corrected, self.refusals.append)

    def close(self) -> None:
        """Break the reference cycle with the drafts, so that both are freed without the cycle collector."""
        self.drafts.clear()

    def stop_if_blocked(self) -> None:
        """Raise for the refusals and holds collected so far. It runs before any roll or question, and at the end."""
        if self.refusals and not (self.case.tweaks.allowed or self.case.unsettled):
            raise Gated
        if self.holds and not (self.forecast or self.case.tweaks.approved or self.case.unsettled):
            raise Held

    def purpose(self, name: str) -> str:
        """Name a roll uniquely, so that an override finds the same dice. A blocked command rolls nothing."""
        self.stop_if_blocked()
        nth = self.purposes[name] = self.purposes.get(name, 0) + 1
        return name if nth == 1 else f"{name}#{nth}"
