"""What a magic system is: its settings, and a function for each thing that can happen to a caster."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import msgspec

from leywarden_rules.commands import Cast, Clock, Damage, Heal, Rest, Trigger, Value
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.mechanics.slots import SlotExchange
from leywarden_rules.mechanics.steps import Steps
from leywarden_rules.settings import Settings
from leywarden_rules.state import Entry
from leywarden_rules.text import Words
from leywarden_rules.views import Button, Gauge, Intercept, PoolKind, Section, SpellEffect, Watch

S = TypeVar("S", bound=Settings)


def _nothing(*_: object) -> Any:
    return ()


@dataclass(frozen=True)
class Action(Generic[S]):
    id: str
    label: Words
    run: Callable[[Draft[S]], None]  # reads its options and rules on them, just as a cast does
    offered: Callable[[Draft[S]], object] | None = None  # whether the panel lists it now; without one it always does
    # "anyone" is for a card's button: the actor need not use this system, and `Act.casting` is the card's cast.
    who: Literal["owner", "gm", "anyone"] = "owner"

    @cached_property
    def button(self) -> Button:
        return Button("act", self.id, self.label, self.who)


@dataclass(frozen=True, slots=True)
class System(Generic[S]):
    id: str
    name: str
    summary: Words
    settings: type[S]

    # Rules on a cast. The same function, run with dice not yet rolled, gives its form and its odds.
    cast: Callable[[Draft[S], Cast], None]
    actions: Sequence[Action[S]] = ()
    class_defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    # `cast` follows `r.system_pays`, `r.any_level` and `r.slot_level`. Otherwise it never sees what a source pays for.
    heeds_sources: bool = False
    # Refuses spells that its world does not have, even from an item.
    ban: Callable[[Draft[S]], None] = _nothing
    # Players do not learn which spell this caster casts, or its level. dnd5e follows only the level of such a plan.
    nameless: Callable[[Draft[S]], bool] = lambda _: False
    # How features spend and restore slots. Without it they are refused.
    exchange: SlotExchange[S] | None = None

    # Runs after the rest has ended the entries that it ends.
    rest: Callable[[Draft[S], Rest], None] = _nothing
    # Damage and healing arrive while `intercept` asks for them, and always on a simulated sheet.
    intercept: Callable[[Draft[S]], Intercept] = lambda _: "none"
    damage: Callable[[Draft[S], Damage], None] = lambda r, damage: r.body.hurt(damage.amount, temp_hp=True)
    heal: Callable[[Draft[S], Heal], object] = lambda r, heal: r.body.heal(heal.amount)
    # Runs for casters with timed entries, before the due ones end.
    clock: Callable[[Draft[S], Clock], None] = _nothing
    # An entry's `watch` fired.
    trigger: Callable[[Draft[S], Entry, Trigger], None] = _nothing
    # Whether the caster may end this entry by deleting its effect. Any other effect comes back.
    dismissible: Callable[[Draft[S], Entry], bool] = lambda _r, _entry: False
    # The caster dismissed an entry by deleting its effect, or a GM ended it.
    dismiss: Callable[[Draft[S], Entry], None] = lambda r, entry: r.end(entry)
    # The caster joined the system.
    enrol: Callable[[Draft[S]], None] = _nothing
    # The sheet changed outside a ruling. Emit nothing unless something needs doing.
    sync: Callable[[Draft[S]], None] = _nothing
    # Runs last, after every kind of command, for what must always hold.
    after_command: Callable[[Draft[S]], None] = _nothing

    # The panel: the pools, then the other gauges.
    pools: Callable[[Draft[S]], Sequence[Pool]] = _nothing
    gauges: Callable[[Draft[S]], Sequence[Gauge]] = _nothing
    # A GM sets one of those other gauges.
    adjust: Callable[[Draft[S], str, int], None] = lambda r, key, value: r.set(key, value)
    # Tells a player how this magic works for their caster, under `r.rules`. It only reads, and names no secret.
    explain: Callable[[Draft[S]], Iterable[Section]] | None = None
    about: Callable[[Draft[S]], Sequence[Words]] = _nothing  # paragraphs that come before that
    # What a scenario may expect besides the gauges.
    readout: Callable[[Draft[S]], Mapping[str, Value]] = lambda _: {}
    # The lasting harm that its magic does, if any, for the balance lab to count.
    corruption: Callable[[Draft[S]], Gauge | None] = lambda _: None
    uses_slots: bool = False
    keeps_pact_slots: Callable[[Draft[S]], object] = _nothing  # though it replaces the other slots
    is_priced: bool = False  # an ordinary cast costs something other than points or slots
    has_points: bool = True  # False if it charges, but no gauge stands for its points or slots
    # A definition sets these. The first runs the steps of a random table's row.
    run_steps: Callable[[Draft[S], Steps], None] = _nothing
    effort: int = 0  # of its longest ruling, in parts of formulas
    size: int = 0  # of all its steps, in the same
    shares: bool = False  # a ruling may change every caster of the table
    group: str = ""  # its heading in a list of systems
    prepares: bool = True  # False if every spell counts as prepared, as for a ritual
    needs_observers: bool = False
    needs_hit_dice: bool = False  # `heal` also hears of Hit Dice, which dnd5e has already put on the sheet
    needs_clock: bool = False  # time acts on casters whose panel shows nothing that lasts
    needs_nearest: bool = False  # it calls `nearest_creature`
    # Of effects of one spell on one actor, the ids to suppress.
    overlap: Callable[[S, Sequence[SpellEffect]], Sequence[str]] | None = None
    fault: Words = ""  # why it cannot be played, on the stand-in for a system that is not installed

    # These follow from the rest.
    watch: tuple[Watch, ...] = field(init=False)  # what Foundry must look up for this system's casters
    # The buttons that a panel may have, each with its action's `offered`.
    listed: tuple[tuple[Button, Callable[[Draft[S]], object] | None], ...] = field(init=False)
    _buttons: dict[str, Button] = field(init=False)
    _defaults: dict[str, S] = field(init=False, default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        needs: dict[Watch, object] = {
            "observers": self.needs_observers,
            "nearest": self.needs_nearest,
            "overlap": self.overlap,
            "hit-dice": self.needs_hit_dice,
            "clock": self.needs_clock,
        }
        listed = tuple((action.button, action.offered) for action in self.actions if action.who != "anyone")
        object.__setattr__(self, "watch", tuple(name for name, needed in needs.items() if needed))
        object.__setattr__(self, "listed", listed)
        object.__setattr__(self, "_buttons", {action.id: action.button for action in self.actions})

    def defaults(self, caster_class: str) -> S:
        """Its settings where no house rule applies. Every table shares them."""
        key = caster_class if caster_class in self.class_defaults else ""
        if key not in self._defaults:
            self._defaults[key] = msgspec.convert(dict(self.class_defaults.get(key, {})), self.settings)
        return self._defaults[key]

    @property
    def charges(self) -> bool:
        """An ordinary cast costs something."""
        return self.uses_slots or self.is_priced or self.pools is not _nothing

    def pool_kind(self, pools: Sequence[Pool]) -> PoolKind:
        """Takes one caster's pools. A system that has pools may show them none."""
        if self.pools is not _nothing:
            return "points" if pools else "none"
        return "stand-in" if self.has_points else "none"

    def button(self, action_id: str) -> Button:
        return self._buttons[action_id]
