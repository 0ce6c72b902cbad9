"""A ruling in the making: the one object through which a system reads the situation and says what happens."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Generic, Literal, NoReturn, Protocol, TypeVar

from msgspec.structs import replace

from leywarden_rules import formulas, simulated
from leywarden_rules import state as events
from leywarden_rules.body import Body
from leywarden_rules.commands import Act, Command, RestKind, Trigger, Value
from leywarden_rules.dice import MOST_DICE, Roll
from leywarden_rules.options import Options, listed
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.ruling.context import Asking, Refused, RulingContext
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import Sheet, Spell
from leywarden_rules.state import Entry, Event, State
from leywarden_rules.text import Words, say
from leywarden_rules.views import Button, Question, Row, Tone

S = TypeVar("S", bound=Settings, covariant=True)
DEATH, UNCONSCIOUS = "death", "unconscious"


class SystemInPlay(Protocol):
    """What a draft needs of its `System`, whose own module imports this one."""

    @property
    def id(self) -> str: ...

    @property
    def pools(self) -> Callable[["Draft[Any]"], Sequence[Any]]: ...

    @property
    def run_steps(self) -> Callable[["Draft[Any]", Any], None]: ...

    def button(self, action_id: str) -> Button: ...


class Draft(Generic[S]):
    """One actor's side of a ruling. Nothing done to it counts if the command is then refused or held."""

    __slots__ = (
        "actor",
        "before",
        "body",
        "caster_rules",
        "context",
        "events",
        "options",
        "rules",
        "scope",
        "sheet",
        "spell",
        "state",
        "system",
    )  # fmt: skip

    def __init__(
        self, context: RulingContext, actor: str, snapshot: CasterSnapshot, system: SystemInPlay | None = None
    ) -> None:
        self.context = context
        self.options: Options = context.options
        self.actor = actor
        self.sheet: Sheet = snapshot.sheet  # as it came; `body.sheet` has this ruling's changes
        self.before: State = snapshot.state
        self.state: State = snapshot.state
        self.events: list[Event] = []
        self.body: Body = Body(snapshot.sheet)
        self.scope: Any = None  # while a definition's steps run, the names that they have given
        self.adopt(system or context.case.rules.system_named(snapshot.state.system))
        context.drafts[actor] = self
        if context.spell:
            self.spell: Spell = context.spell  # reading it raises AttributeError until a spell is taken up

    def adopt(self, system: SystemInPlay) -> None:
        self.system = system
        # `rules` gains a spell's own house rules in `take_up`. Pools and the like go by `caster_rules`.
        self.caster_rules: S = self.context.case.rules.settings(system, self.sheet, self.actor)
        self.rules: S = self.caster_rules

    # The situation

    @property
    def time(self) -> int:
        return self.context.case.time

    @property
    def command(self) -> Command:
        return self.context.case.command

    @property
    def bystander(self) -> bool:
        """The command is another actor's, and this one was drawn into it."""
        return self.actor != self.context.case.actor

    @property
    def wielder(self) -> str:
        """The actor who gave the command while holding one of this caster's items, or "" if the caster did."""
        return self.command.wielder if isinstance(self.command, Act | Trigger) else ""

    @property
    def public(self) -> bool:
        """Players see the dice. Otherwise a plan, a question or a visible change must not betray them."""
        return self.context.case.visibility == "public"

    @property
    def unsettled(self) -> bool:
        """It already happened, while the server or the GM was away, so no gate or check can stop it."""
        return self.context.case.unsettled

    @property
    def forecasting(self) -> bool:
        """This run is for the form and the odds, so whatever only fills the card can be skipped."""
        return self.context.forecast

    @property
    def forced(self) -> Literal["success", "failure"] | None:
        """The outcome that a GM has set."""
        return self.context.case.tweaks.outcome

    @property
    def corrected(self) -> bool:
        """A GM has changed the cost, an option or a fact."""
        tweaks = self.context.case.tweaks
        return tweaks.cost is not None or bool(tweaks.corrections)

    @property
    def as_ritual(self) -> bool:
        return self.context.ritual

    def rules_for(self, caster_class: str = "", spell: str = "") -> S:
        """This caster's settings for one of their classes, or for one spell."""
        rules: S = self.context.case.rules.settings(self.system, self.sheet, self.actor, caster_class, spell)
        return rules

    @property
    def ritual(self) -> bool:
        """It is cast as a ritual, and rituals are free."""
        return self.context.ritual and self.rules.free_rituals

    @property
    def system_pays(self) -> bool:
        """False for a free ritual, a cast called free, and one that its source pays for. Extras still cost."""
        return self.context.system_pays

    @property
    def any_level(self) -> bool:
        """The source stands in for reaching the spell's level."""
        return self.context.any_level

    @property
    def fixed_level(self) -> int | None:
        """The level that it goes off at, where the caster cannot pay for another. The "level" option follows it."""
        return self.context.fixed_level

    @property
    def slot_level(self) -> int:
        """The level of the slot that a feature casts this with, which sets the price. 0 for any other cast."""
        return self.context.slot_level

    @property
    def drained(self) -> Sheet:
        """The sheet less the Constitution that this ruling takes, which is what its deltas will land on."""
        lost = events.drain_of(self.state, "con")
        if lost and lost > events.drain_of(self.before, "con"):
            return simulated.with_effects(self.sheet, self.before, self.state)
        return self.sheet

    @property
    def party(self) -> Mapping[str, CasterSnapshot]:
        return self.context.case.party

    def other(self, actor: str) -> "Draft[Any]":
        """Another member of the party, whose changes become part of this ruling."""
        return self.context.drafts.get(actor) or type(self)(self.context, actor, self.party[actor])

    def take_up(self, spell: Spell, caster_class: str = "") -> None:
        """Make this the spell that goes off on a success."""
        context = self.context
        context.spell, context.title, context.checked = spell, spell.name, True
        for draft in context.drafts.values():
            draft.spell = spell
        self.spell, self.rules = spell, self.rules_for(caster_class, spell.id)
        if self.rules.hold_all:
            self.hold(say("The GM approves these casts."))

    def formula(self, source: str, **variables: int) -> int:
        formula = formulas.READ[source]
        values = []
        for name in formula.names:
            if name in variables:
                values.append(variables[name])
            elif name == "spell_level":
                spell = self.context.spell
                values.append(0 if spell is None else spell.level)
            else:
                values.append(formulas.SHEET_VARIABLES[name](self.sheet))
        return formula.evaluate(*values)

    # Gates. They collect their reasons, so that the form shows all of them and all of its fields.

    def require(self, condition: object, reason: Words, remedy: str = "") -> None:
        """A gate that a GM can waive, so the code after it must cope. `remedy` names an action to offer."""
        if not condition:
            self.context.refusals.append(reason)
            if remedy and (button := self.system.button(remedy)) not in self.context.remedies:
                self.context.remedies += (button,)

    def refuse(self, reason: Words) -> NoReturn:
        """Stop where there is no way to go on."""
        self.context.refusals.append(reason)
        raise Refused

    def hold(self, reason: Words) -> None:
        """Wait for a GM's approval. Call it before the first roll."""
        self.context.holds += (reason,)

    def overreach(self) -> None:
        """Mark a cast as over the limit, which a table may choose to hold."""
        self.context.overreach = True
        reason = say("It is over the caster's limit.")
        self.require(self.context.case.playstyle != "cautious", reason)
        if self.rules.hold_overreach:
            self.hold(reason)

    def price(self, cost: int, unit: Words) -> int:
        """Name the cost, and get back what to charge: a GM may have changed it."""
        context = self.context
        changed = context.case.tweaks.cost
        cost = changed if changed is not None else 0 if context.waived else cost
        context.cost, context.unit = cost if cost > 0 else 0, unit
        return context.cost

    def record_payment(self, paid: int) -> None:
        """Say what was really taken, for the odds. A `Pool` does this by itself."""
        self.context.paid = paid

    # Dice and decisions

    def roll(self, count: int, size: int, purpose: str, *, colour: bool = False) -> Roll[int]:
        """`colour` promises that the result bears on neither success, cost, hit points nor life."""
        if count > MOST_DICE:
            self.refuse(say("That would roll {count} dice; the limit is {most}.", count=count, most=MOST_DICE))
        return self.context.dice.total(self.context.purpose(purpose), max(0, count), size, colour)

    def ask(
        self, key: str, text: Words, choices: Mapping[str, Words], default: str, *, gm: bool = False, least_hp: int = 0
    ) -> str:
        """Pause for an answer. All done so far takes effect; with the answer, the rules run again on the same dice.

        It takes its default at the caster's next rest. With `least_hp` it also does once they have fewer hit points
        than that, or are incapacitated.
        """
        context = self.context
        context.stop_if_blocked()
        answer = context.case.tweaks.answers.get(key)
        if answer is not None and answer in choices:
            return answer
        if context.forecast or context.case.unsettled or context.case.playstyle == "cautious":
            return default
        context.question = Question(key, text, listed(choices), default, "gm" if gm else "owner", least_hp)
        raise Asking

    @property
    def succeeds(self) -> bool:
        """True unless the deciding check failed or a GM forced a failure."""
        return (self.context.outcome or self.context.case.tweaks.outcome) != "failure"

    def conclude(self, success: bool) -> None:
        """Set the outcome after the deciding check, as when a failed spell is rescued."""
        self.context.outcome = "success" if success else "failure"

    def name_outcome(self, name: Words) -> None:
        """Something such as a surge came about. The form gives the chance of it, so no `colour` roll may decide it."""
        if name not in self.context.named:
            self.context.named += (name,)

    def let_gm_force(self) -> None:
        """Give the card the Succeed and Fail controls, where no deciding check does."""
        self.context.checked = True

    def shape(self, **plan: Any) -> None:
        """Set fields of the Plan, such as `level`."""
        self.context.plan.update(plan)

    def withhold(self) -> None:
        """It succeeds, but no spell goes off now."""
        self.context.withheld = True

    # The card and the form

    def note(
        self, text: Words, *, roll: Roll[int] | None = None, rule: Words = "", tone: Tone = "plain", gm: bool = False
    ) -> None:
        """Add a row. Every roll belongs on one, which shows its total, so the text need not."""
        if self.context.fills_card:
            dice, bonus, total = (roll.dice, roll.bonus, roll.value) if roll else ((), 0, None)
            self.context.rows.append(Row(text, dice, bonus, total, rule, tone, gm))

    def set_title(self, title: Words) -> None:
        self.context.title = title

    def tell_players(self) -> None:
        """Post a full card, even for a command whose card is usually a small one for GMs."""
        self.context.minor = False

    def show_only_to(self, actors: Iterable[str] | None) -> None:
        """Keep the card, and dnd5e's, from players who own neither the caster nor one of these. None lifts that."""
        self.context.seen_by = None if actors is None else tuple(actors)

    @contextmanager
    def in_view(self) -> Iterator[None]:
        """The rows added inside give away neither spell nor level, so players see them on a nameless card too."""
        rows = self.context.rows
        first = len(rows)
        yield
        rows[first:] = [replace(row, in_view=True) for row in rows[first:]]

    def hint(self, text: Words) -> None:
        """Add a line to the form."""
        self.context.hints.append(text)

    def offer(self, action: str, label: Words = "", **values: Value) -> None:
        """Put a button for one of the system's actions on the card. Its label and values are public."""
        button = self.system.button(action)
        self.context.buttons += (replace(button, label=label or button.label, values=values),)

    def offer_wielder(self, action: str, label: Words = "", **values: Value) -> None:
        """As `offer`, but the wielder may press it too. It gets no dialog, so give every value that it needs."""
        self.offer(action, label, **values)
        *earlier, button = self.context.buttons
        self.context.buttons = (*earlier, replace(button, wielder=self.wielder))

    def report(self, **results: Value) -> None:
        """Name results of this ruling that a scenario may expect."""
        self.context.reported.update(results)

    # Magic state

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.state = events.evolve(self.state, event)

    def counter(self, name: str) -> int:
        return self.state.counters.get(name, 0)

    def is_hidden(self, name: str = "") -> bool:
        """Whether a secret roll hides part of this counter. Without a name: whether an earlier one hid any."""
        return name in self.state.veiled if name else bool(self.before.veiled)

    def count(self, name: str, amount: int, *, cap: int | None = None, secret: bool = False) -> None:
        """Add to a counter, which stays at 0 or more. `secret` hides the change unless the cast is public."""
        if amount:
            self.emit(events.Counted(name, amount, "add", cap, secret and not self.public))

    def set(self, name: str, value: int) -> None:
        """Reset a counter even if it already has the value: an override may put something before this ruling."""
        self.emit(events.Counted(name, value, "set"))

    def clear(self, prefix: str, *, secret: bool = False) -> None:
        """Reset every counter whose name starts with this."""
        self.emit(events.Counted(prefix, 0, "clear", secret=secret and not self.public))

    def raise_to(self, name: str, value: int) -> None:
        self.emit(events.Counted(name, value, "raise"))

    def entries(self, kind: str) -> list[Entry]:
        found = []
        for entry in self.state.entries:
            if entry.kind == kind:
                found.append(entry)  # noqa: PERF401
        return found

    def entry(self, entry_id: str) -> Entry | None:
        for entry in self.state.entries:
            if entry.id == entry_id:
                return entry
        return None

    def new_id(self, kind: str) -> str:
        """An id that no other ruling makes and that an override of this one makes again."""
        return f"{kind}-{self.context.case.number}"

    def begin(self, entry: Entry) -> None:
        """`Entry.secret` takes effect only if the cast is blind or private."""
        secret = entry.secret and not self.public
        item_name = entry.item and next((gear.name for gear in self.sheet.gear if gear.id == entry.item), "")
        self.emit(events.Begun(replace(entry, began=self.time, secret=secret, item_name=item_name)))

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
            self.body.hurt(self.body.sheet.hp, cause="loss")
