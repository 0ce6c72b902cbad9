"""How a system declares its house-rule settings, and those that every system has."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from leywarden_rules.commands import Source


def setting(
    title: str,
    description: str,
    origin: Literal["author", "ours"],
    *,
    variables: Sequence[str] | None = None,
    per_spell: bool = True,
    table: bool = False,
    **bounds: Any,
) -> Meta:
    """Describe a setting, as in `Annotated[int, setting("Surge DC", "...", "author", ge=0, le=50)]`.

    `origin` says whose the default is. `variables` makes a string a formula and names what it may use besides the
    sheet's numbers. `table` marks a RandomTable. A setting that shapes the caster and not a cast is not `per_spell`.
    """
    extra: dict[str, Any] = {"origin": origin}
    if variables is not None:
        extra["variables"] = list(variables)
    if not per_spell:
        extra["per_spell"] = False
    if table:
        extra["widget"] = "table"
    return Meta(title=title, description=description, extra_json_schema=extra, **bounds)


of_caster = partial(setting, per_spell=False)  # for a setting that cannot differ by spell

_SOURCES: tuple[Source, ...] = get_args(Source)
_workers = attrgetter(*(f"{source}_worker" for source in _SOURCES if source != "spell"))
Payer = Literal["source", "system", "both", "nobody"]
Worker = Literal["caster", "caster-at-any-level", "item", "dnd5e"]


def _payer(title: str, what: str) -> Meta:
    return setting(title, f"{what} The source pays with its own uses, and the system with its points or slots.", "ours")


def _worker(title: str) -> Meta:
    description = (
        "The caster meets the system's limits and check; at any level, the source stands in for reaching the spell's "
        "level. An item makes no check. With dnd5e, Leywarden stays out of it, and only dnd5e charges."
    )
    return of_caster(title, description, "ours")


# These are named so that a system can give them another default.
ScrollPayer = Annotated[Payer, _payer("Who pays for a scroll", "A spell read from a scroll.")]
BookPayer = Annotated[Payer, _payer("Who pays for an item without charges", "A spell book or ring that casts.")]
BookWorker = Annotated[Worker, _worker("Who works an item without charges")]
FreeRituals = Annotated[
    bool, setting("Rituals are free", "A ritual costs no points or slot. Checks and other limits still apply.", "ours")
]
# For a system that exchanges slots `at_rate`.
SlotRate = Annotated[
    str,
    of_caster(
        "Points for a feature's slot",
        "What a feature pays or restores in place of a spell slot of this rank.",
        "ours",
        variables=["rank"],
    ),
]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    innate_payer: Annotated[
        Payer,
        _payer("Who pays for a granted spell", "A free or at-will cast from a feat, species, class or stat block."),
    ] = "source"
    innate_worker: Annotated[Worker, _worker("Who works a granted spell")] = "caster-at-any-level"
    monsters_pay_the_system: Annotated[
        bool,
        setting(
            "Monsters with a caster level pay the system",
            "A monster that has slots or a caster level pays points or slots in place of its casts per day.",
            "ours",
        ),
    ] = True
    feature_payer: Annotated[
        Payer, _payer("Who pays for a feature that casts with a slot", "Such as some eldritch invocations.")
    ] = "both"
    feature_worker: Annotated[Worker, _worker("Who works a feature that uses slots")] = "caster-at-any-level"
    scroll_payer: ScrollPayer = "source"
    scroll_worker: Annotated[Worker, _worker("Who works a scroll")] = "caster"
    item_payer: Annotated[Payer, _payer("Who pays for an item with charges", "A wand, staff or potion.")] = "source"
    item_worker: Annotated[Worker, _worker("Who works an item with charges")] = "item"
    book_payer: BookPayer = "source"
    book_worker: BookWorker = "item"
    free_rituals: FreeRituals = True
    anyone_casts_rituals: Annotated[
        bool,
        setting("Anyone casts rituals", "Otherwise only a caster whom the edition's rules allow it.", "ours"),
    ] = False
    rituals_in_combat: Annotated[
        bool,
        setting("Rituals in combat", "Otherwise a ritual in a running combat is refused until you allow it.", "ours"),
    ] = False
    may_call_free: Annotated[
        bool,
        setting(
            "Players may call a cast free",
            "For features such as Spell Mastery. Your card then has a button that charges it.",
            "ours",
        ),
    ] = True
    always_free: Annotated[
        bool,
        setting("Always free", "The spell costs nothing at its own level. Set it on one spell of one caster.", "ours"),
    ] = False
    show_odds: Annotated[
        bool,
        setting("Players see the odds", "The cast dialog gives players the exact odds. GMs always see them.", "ours"),
    ] = True
    shown_tables: Annotated[
        tuple[str, ...],
        of_caster(
            "Random tables that players may read",
            "Easiest to set in How magic works here, on a caster's panel, which has a tick box for each table.",
            "ours",
        ),
    ] = ()
    hold_all: Annotated[
        bool, setting("Hold every cast", "Casts wait for a GM's approval. Set it on one caster or spell.", "ours")
    ] = False
    hold_lethal: Annotated[
        bool,
        setting(
            "Hold possibly lethal casts",
            "A cast or action that could kill its caster or drop them to 0 hit points waits for a GM's approval.",
            "ours",
        ),
    ] = False
    hold_overreach: Annotated[
        bool,
        setting(
            "Hold casts over the limit",
            "A cast beyond what the system counts as safe for the caster waits for a GM's approval.",
            "ours",
        ),
    ] = False
    players_restore_points: Annotated[
        bool,
        of_caster(
            "Players' macros may restore points",
            "A macro such as a mana potion may add to its owner's pool. It always posts a card.",
            "ours",
        ),
    ] = True

    def payer(self, source: Source) -> Payer:
        payer: Payer = "both" if source == "spell" else getattr(self, f"{source}_payer")
        return payer

    def worker(self, source: Source) -> Worker:
        worker: Worker = "caster" if source == "spell" else getattr(self, f"{source}_worker")
        return worker

    @property
    def unruled(self) -> tuple[Source, ...]:
        if "dnd5e" not in _workers(self):
            return ()
        return tuple([source for source in _SOURCES if self.worker(source) == "dnd5e"])
