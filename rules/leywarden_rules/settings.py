"""How a system declares its house-rule settings, and those that every system has."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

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


# Named, so that a system can give it another default.
RuledSources = Annotated[
    tuple[Literal["item", "scroll", "innate"], ...],
    setting(
        "Also rule casts from",
        "Casts from these sources follow the magic system too. Others are paid by the item or feature, as in dnd5e. "
        "Item means wands and staves; innate includes at-will spells.",
        "ours",
        per_spell=False,
    ),
]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    ruled_sources: RuledSources = ()
    free_rituals: Annotated[
        bool,
        setting("Rituals are free", "A ritual costs no points or slot. Checks and other limits still apply.", "ours"),
    ] = True
    show_odds: Annotated[
        bool,
        setting("Players see the odds", "The cast dialog gives players the exact odds. GMs always see them.", "ours"),
    ] = True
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
        setting(
            "Players' macros may restore points",
            "A macro such as a mana potion may add to its owner's pool. It always posts a card.",
            "ours",
            per_spell=False,
        ),
    ] = True

    @property
    def governs(self) -> tuple[Source, ...]:
        return ("spell", *self.ruled_sources)
