"""Corruption: lasting afflictions, in three tiers."""

from msgspec.structs import replace

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics import tables
from leywarden_rules.mechanics.conditions import hindered_rolls
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import Text, Words, say
from leywarden_rules.views import Gauge

_KIND = "corruption"
_TIERS: dict[str, Words] = {
    "minor": say("Minor corruption"),
    "major": say("Major corruption"),
    "greater": say("Greater corruption"),
}


def corrupt(r: Draft[Rules], rule: Words) -> None:
    """By the level of the spell being cast."""
    level, rules = r.spell.level, r.rules
    if level >= rules.greater_corruption_level:
        _afflict(r, "greater", rule)
    else:
        _afflict(r, "major" if level >= rules.major_corruption_level else "minor", rule)


def _afflict(r: Draft[Rules], tier: str, rule: Words) -> None:
    rules, title = r.rules, _TIERS[tier]
    table = {"minor": rules.minor_corruptions, "major": rules.major_corruptions}.get(tier, rules.greater_corruptions)
    row = tables.draw(r, table, _KIND, title, tone="instruction", rule=rule, matters=tables.harms, by_keys=True)
    label = say("{tier}: {name}", tier=title, name=Text(row.name)) if row and row.name else title
    detail = Text(row.text) if row else ""
    entry = Entry(r.new_id(_KIND), _KIND, label, detail, {"tier": tier}, show="panel", secret=True)
    # A row's disadvantage lasts as long as the corruption, and its condition only as long as the onset.
    r.begin(
        replace(entry, show="effect", disadvantage=hindered_rolls(row.disadvantage))
        if row and row.disadvantage
        else entry
    )
    if row:
        tables.enact(r, replace(row, disadvantage=""), "onset")


def tiers(r: Draft[Rules]) -> tuple[str, ...]:
    return tuple(str(entry.data["tier"]) for entry in r.entries(_KIND))


def gauge(r: Draft[Rules]) -> Gauge:
    return Gauge(_KIND, say("Corruptions"), len(r.entries(_KIND)), editable=False)


def _inflict(r: Draft[Rules]) -> None:
    _afflict(r, r.options.choice("tier", say("Tier"), _TIERS), say("The GM called for a corruption."))


ACTIONS = (Action("corrupt", say("Roll a corruption"), _inflict, who="gm"),)
