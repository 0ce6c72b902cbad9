"""A ruling in the making: the one object through which a system reads the situation and says what happens."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from msgspec.structs import replace

from leywarden_rules import formulas, simulated
from leywarden_rules import state as events
from leywarden_rules.body import Body
from leywarden_rules.case import Case, Seat
from leywarden_rules.commands import Act, Cast, RestKind, Value
from leywarden_rules.dice import MOST_DICE, DiceSource, Roll
from leywarden_rules.options import Options, listed
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import Sheet, Spell
from leywarden_rules.state import Entry, Event, State
from leywarden_rules.system import system_of
from leywarden_rules.text import Words, say
from leywarden_rules.views import Button, Field, Outcome, Question, Row, Tone

if TYPE_CHECKING:
    from leywarden_rules.system import System

S = TypeVar("S", bound=Settings, covariant=True)
DEATH = "death"


class Refused(Exception):
    pass


class Held(Exception):
    pass


class Asking(Exception):
    pass


class Hearing:
    """What the actors of one ruling share: its dice, options, card and outcome."""

    # Most rulings leave most of these alone, so they are not set on each.
    title: Words = ""
    deciding = ""
    spell: Spell | None = None
    outcome: Outcome | None = None
    question: Question | None = None
    cost: int | None = None
    unit: Words = ""
    paid: int | None = None  # net of refunds, where that differs from the cost
    regained = 0  # hit points that come back with a long rest's Constitution
    withheld = minor = free = ritual = checked = forecast = overreach = False

    def __init__(self, case: Case, dice: DiceSource) -> None:
        command = case.command
        self.case = case
        self.dice = dice
        self.drafts: dict[str, Draft[Any]] = {}
        self.refusals: list[Words] = []
        given = command.options if isinstance(command, Cast | Act) else {}
        self.options = Options(given, case.tweaks.facts, self.refusals.append)
        self.remedies: list[Button] = []
        self.holds: list[Words] = []
        self.hints: list[Words] = []
        self.rows: list[Row] = []
        self.buttons: list[Button] = []
        self.tables: list[Field] = []
        self.purposes: dict[str, int] = {}
        self.facts: dict[str, Value] = {}
        self.plan: dict[str, Any] = {}

    def adjourn(self) -> None:
        """Drafts and their hearing refer to each other. Parted, they are freed at once, not by the cycle collector."""
        self.drafts.clear()

    def pass_gates(self) -> None:
        """Runs before any roll or question, and at the end."""
        if self.refusals and not (self.case.tweaks.allowed or self.case.unsettled):
            raise Refused
        if self.holds and not (self.forecast or self.case.tweaks.approved or self.case.unsettled):
            raise Held

    def purpose(self, name: str) -> str:
        """Clear a roll to go ahead, and give it a name that finds the same dice in an override."""
        self.pass_gates()
        nth = self.purposes[name] = self.purposes.get(name, 0) + 1
        return name if nth == 1 else f"{name}#{nth}"


class Draft(Generic[S]):
    """One actor's side of a ruling. Nothing done to it counts if the command is then refused or held."""

    __slots__ = (
        "actor", "before", "body", "caster_rules", "events", "hearing", "options", "rules", "sheet", "state", "system",
    )  # fmt: skip

    def __init__(self, hearing: Hearing, actor: str, seat: Seat, system: "System[Any] | None" = None) -> None:
        self.hearing = hearing
        self.options: Options = hearing.options
        self.actor = actor
        self.sheet: Sheet = seat.sheet  # as it came; `body.sheet` has this ruling's changes
        self.before: State = seat.state
        self.state: State = seat.state
        self.events: list[Event] = []
        self.body: Body = Body(seat.sheet)
        self.adopt(system or system_of(seat.state.system))
        hearing.drafts[actor] = self

    def adopt(self, system: "System[Any]") -> None:
        self.system: System[Any] = system
        # `rules` gains a spell's own house rules in `take_up`. Pools and the like go by `caster_rules`.
        self.caster_rules: S = self.hearing.case.rules.settings(system, self.sheet, self.actor)
        self.rules: S = self.caster_rules

    # The situation

    @property
    def time(self) -> int:
        return self.hearing.case.time

    @property
    def spell(self) -> Spell:
        if self.hearing.spell is None:
            raise AttributeError("this command has no spell")
        return self.hearing.spell

    @property
    def ritual(self) -> bool:
        """It is cast as a ritual, and rituals are free."""
        return self.hearing.ritual and self.rules.free_rituals

    @property
    def drained(self) -> Sheet:
        """The sheet less the Constitution that this ruling takes, which is what its deltas will land on."""
        lost = events.drain_of(self.state, "con")
        if lost and lost > events.drain_of(self.before, "con"):
            return simulated.with_effects(self.sheet, self.before, self.state)
        return self.sheet

    @property
    def party(self) -> Mapping[str, Seat]:
        return self.hearing.case.party

    def other(self, actor: str) -> "Draft[Any]":
        """Another member of the party, whose changes become part of this ruling."""
        return self.hearing.drafts.get(actor) or Draft(self.hearing, actor, self.party[actor])

    def take_up(self, spell: Spell, caster_class: str = "") -> None:
        """Make this the spell that goes off on a success."""
        hearing = self.hearing
        hearing.spell, hearing.title, hearing.checked = spell, spell.name, True
        self.rules = hearing.case.rules.settings(self.system, self.sheet, self.actor, caster_class, spell.id)
        if self.rules.hold_all:
            self.hold(say("The GM approves these casts."))

    def formula(self, source: str, **variables: int) -> int:
        values = []
        for name in formulas.variables_of(source):
            if name in variables:
                values.append(variables[name])
            elif name == "spell_level":
                values.append(self.hearing.spell.level if self.hearing.spell else 0)
            else:
                values.append(formulas.SHEET_VARIABLES[name](self.sheet))
        return formulas.evaluate(source, tuple(values))

    # Gates. They collect their reasons, so that the form shows all of them and all of its fields.

    def require(self, condition: object, reason: Words, remedy: str = "") -> None:
        """A gate that a GM can waive, so the code after it must cope. `remedy` names an action to offer."""
        if not condition:
            self.hearing.refusals.append(reason)
            if remedy and (button := self.system.action(remedy).button) not in self.hearing.remedies:
                self.hearing.remedies.append(button)

    def refuse(self, reason: Words) -> NoReturn:
        """Stop where there is no way to go on."""
        self.hearing.refusals.append(reason)
        raise Refused

    def hold(self, reason: Words) -> None:
        """Wait for a GM's approval. Call it before the first roll."""
        self.hearing.holds.append(reason)

    def overreach(self) -> None:
        """Mark a cast as over the limit, which a table may choose to hold."""
        self.hearing.overreach = True
        if self.rules.hold_overreach:
            self.hold(say("It is over the caster's limit."))

    def price(self, cost: int, unit: Words) -> int:
        """Name the cost, and get back what to charge: a GM may have changed it."""
        hearing = self.hearing
        changed = hearing.case.tweaks.cost
        hearing.cost, hearing.unit = max(0, cost if changed is None else changed), unit
        return hearing.cost

    # Dice and decisions

    def roll(self, count: int, size: int, purpose: str, *, colour: bool = False) -> Roll[int]:
        """`colour` promises that the result bears on neither success, cost, hit points nor life."""
        if count > MOST_DICE:
            self.refuse(say("That would roll {count} dice; the limit is {most}.", count=count, most=MOST_DICE))
        return self.hearing.dice.total(self.hearing.purpose(purpose), max(0, count), size, colour)

    def ask(self, key: str, text: Words, choices: Mapping[str, Words], default: str, *, gm: bool = False) -> str:
        """Pause for an answer. All done so far takes effect; with the answer, the rules run again on the same dice."""
        hearing = self.hearing
        hearing.pass_gates()
        answer = hearing.case.tweaks.answers.get(key)
        if answer is not None and answer in choices:
            return answer
        if hearing.forecast or hearing.case.unsettled:
            return default
        hearing.question = Question(key, text, listed(choices), default, "gm" if gm else "owner")
        raise Asking

    @property
    def succeeds(self) -> bool:
        """True unless the deciding check failed or a GM forced a failure."""
        return (self.hearing.outcome or self.hearing.case.tweaks.outcome) != "failure"

    def conclude(self, success: bool) -> None:
        """Set the outcome after the deciding check, as when a failed spell is rescued."""
        self.hearing.outcome = "success" if success else "failure"

    def shape(self, **plan: Any) -> None:
        """Set fields of the Plan, such as `level`."""
        self.hearing.plan.update(plan)

    def withhold(self) -> None:
        """It succeeds, but no spell goes off now."""
        self.hearing.withheld = True

    # The card and the form

    def note(
        self, text: Words, *, roll: Roll[int] | None = None, rule: Words = "", tone: Tone = "plain", gm: bool = False
    ) -> None:
        """Add a row. Every roll belongs on one, which shows its total, so the text need not."""
        if not self.hearing.forecast:
            dice, total = (roll.dice, roll.value) if roll else ((), None)
            self.hearing.rows.append(Row(text, dice, 0, total, rule, tone, gm))

    def hint(self, text: Words) -> None:
        """Add a line to the form."""
        self.hearing.hints.append(text)

    def offer(self, action: str, label: Words = "", **values: Value) -> None:
        """Put a button for one of the system's actions on the card. Its label and values are public."""
        button = self.system.action(action).button
        self.hearing.buttons.append(replace(button, label=label or button.label, values=values))

    def report(self, **facts: Value) -> None:
        """State facts of this ruling that a scenario may expect."""
        self.hearing.facts.update(facts)

    # Magic state

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.state = events.evolve(self.state, event)

    def counter(self, name: str) -> int:
        return self.state.counters.get(name, 0)

    def count(self, name: str, amount: int, *, cap: int | None = None, secret: bool = False) -> None:
        """Add to a counter, which stays at 0 or more. `secret` hides the change unless the cast is public."""
        if amount:
            self.emit(events.Counted(name, amount, "add", cap, secret and self.hearing.case.visibility != "public"))

    def set(self, name: str, value: int) -> None:
        """Reset a counter even if it already has the value: an override may put something before this ruling."""
        self.emit(events.Counted(name, value, "set"))

    def raise_to(self, name: str, value: int) -> None:
        self.emit(events.Counted(name, value, "raise"))

    def entries(self, kind: str) -> list[Entry]:
        return [entry for entry in self.state.entries if entry.kind == kind]

    def entry(self, entry_id: str) -> Entry | None:
        return next((entry for entry in self.state.entries if entry.id == entry_id), None)

    def new_id(self, kind: str) -> str:
        """An id that no other ruling makes and that an override of this one makes again."""
        return f"{kind}-{self.hearing.case.number}"

    def begin(self, entry: Entry) -> None:
        """`Entry.secret` takes effect only if the cast is blind or private."""
        secret = entry.secret and self.hearing.case.visibility != "public"
        self.emit(events.Begun(replace(entry, began=self.time, secret=secret)))

    def revise(
        self, entry: Entry, *, damage_bonus: int | None = None, detail: Words | None = None, **data: int | str
    ) -> None:
        self.emit(events.Revised(entry.id, data, damage_bonus, detail))

    def release(self, entry: Entry, rest: RestKind = "long") -> None:
        """End its magic now, and give back what it holds at the next such rest."""
        self.emit(events.Released(entry.id, rest))

    def end(self, entry: Entry) -> None:
        self.emit(events.Ended(entry.id))

    def die(self, cause: Words) -> None:
        if not self.entry(DEATH):
            self.begin(Entry(DEATH, DEATH, say("Dead"), cause, statuses=("dead",)))
            self.note(say("{name} dies.", name=self.sheet.name), rule=cause, tone="bad")
            self.body.hurt(self.body.sheet.hp)
