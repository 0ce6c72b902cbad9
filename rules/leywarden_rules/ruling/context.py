"""The state of a ruling while it is being made."""

from typing import Any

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


class RulingContext:
    """What the actors of one ruling share: its dice, options, card and outcome."""

    # These are class attributes because most rulings never change them, and a cast makes many contexts.
    title: Words = ""
    deciding = ""
    deciding_check: Any = None
    named: tuple[Words, ...] = ()  # the outcomes that came about, of those whose odds the form gives
    system_pays, any_level, slot_level = True, False, 0
    fixed_level: int | None = None
    spell: Spell | None = None
    outcome: Outcome | None = None
    question: Question | None = None
    seen_by: tuple[str, ...] | None = None
    nameless = secret_title = False
    cost: int | None = None
    unit: Words = ""
    paid: int | None = None  # net of refunds, where that differs from the cost
    regained = 0  # hit points that come back with a long rest's Constitution
    withheld = minor = free = unruled = waived = ritual = checked = overreach = False

    def __init__(self, case: Case, dice: DiceSource, *, forecast: bool = False) -> None:
        command = case.command
        self.case = case
        self.dice = dice
        self.forecast = forecast
        self.fills_card = not (forecast or case.playstyle)
        self.drafts: dict[str, Any] = {}  # by actor
        self.refusals: list[Words] = []
        given = command.options if isinstance(command, (Cast, Act)) else {}
        self.options = Options(given, case.tweaks.corrections, self.refusals.append)
        self.remedies: list[Button] = []
        self.holds: list[Words] = []
        self.hints: list[Words] = []
        self.rows: list[Row] = []
        self.buttons: list[Button] = []
        self.random_tables: list[Field] = []
        self.purposes: dict[str, int] = {}
        self.reported: dict[str, Value] = {}
        self.plan: dict[str, Any] = {}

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
