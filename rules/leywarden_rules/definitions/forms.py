"""How the console's editor lays a definition out. A new step or key needs nothing here, unless it wants a title."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from leywarden_rules.definitions import format as written
from leywarden_rules.definitions.format import Definition, label_for
from leywarden_rules.definitions.rolling import CHECKS
from leywarden_rules.mechanics import steps

Schema = dict[str, Any]

# The page, from the top: each section's title, what it is for, and its keys. Only the first two start open.
_SECTIONS = (
    ("", "", ("name", "slots")),
    ("When a spell is cast", "These steps run from the top down.", ("cast",)),
    ("Counters", "Numbers that are kept between casts, such as points or corruption.", ("counter",)),
    ("Random tables", "A step draws from one, and its row can have steps of its own.", ("table",)),
    (
        "Options",
        "What the player chooses in the dialog. One called level changes which levels can be cast.",
        ("option",),
    ),
    ("Settings", "House rules, which a GM can change for a class, caster or spell.", ("setting",)),
    ("Values", "Names for formulas that you use more than once.", ("value",)),
    ("Actions", "Buttons on the caster's panel.", ("action",)),
    ("As time passes", "Steps that run each turn, hour or day.", ("tick",)),
    (
        "Rests and other moments",
        "A counter needs no step here to be reset by a rest.",
        ("rest", "before_cast", "healed", "damaged", "spend_slot", "restore_slot"),
    ),
    (
        "About this system",
        "What lists and the players' rules page say of it.",
        ("summary", "about", "source", "id", "pact_slots", "defaults"),
    ),
)
_CAST_IN_ADDITIONS = (
    "These steps run after the system's own cast. Its roll to cast is called check, as in check.failed."
)
_NOT_IN_ADDITIONS = ("name", "id", "summary", "source", "slots", "pact_slots", "spend_slot", "restore_slot")
_TITLES = {
    "if": "Only if", "while": "Only while", "gm": "GM only", "dc": "DC", "max": "Maximum", "min": "Minimum",
    "at": "Which one", "by": "Look up", "rest_from": "Pay the rest from", "if_short": "If it falls short",
    "lower_max": "Lower the maximum too", "always": "Even for free casts", "rule": "The rule, for the card",
    "decides": "The spell fails if this does", "naturals": "1 fails and 20 passes", "per": "One for each",
    "reset": "Reset by", "shown": "Shown if", "harm": "Counts as harm", "classes": "Defaults by class",
    "switch": "Changes in play", "origin": "Whose default", "slots": "Spell slots", "about": "For the players",
    "pact_slots": "Keep Pact Magic slots if", "defaults": "Other defaults", "rest": "After a rest",
    "before_cast": "Before a cast's own steps", "healed": "When the caster is healed",
    "damaged": "When the caster takes damage", "spend_slot": "When a feature spends a slot",
    "restore_slot": "When a feature restores a slot", "id": "Id, which casters' counters are kept under",
}  # fmt: skip
_MEMBERS = {
    "owner": "The player", "gm": "The GM", "hp": "Hit points", "flag": "On or off", "ours": "Mine",
    "author": "The source's", "replaced": "Replaced by this system", "spent": "Spent as usual",
    "kept": "Spent only by steps", "slot": "A spell slot", "pact_slot": "A Pact Magic slot", "hit_dice": "Hit Dice",
}  # fmt: skip
_ADDING = {
    "counter": "Add a counter", "table": "Add a table", "option": "Add an option", "setting": "Add a setting",
    "value": "Add a value", "action": "Add an action", "tick": "Add a timer",
}  # fmt: skip
# The keys that show without a click on More: under "" for every kind, and otherwise for that one.
_USUAL: dict[type, dict[str, tuple[str, ...]]] = {
    steps.Check: {"": ("decides",)},
    steps.Effect: {"": ("label", "rounds", "until", "condition")},
    written.Counter: {"": ("kind", "label", "reset"), "pool": ("max",), "track": ("max",)},
    written.Option: {"": ("kind", "label"), "number": ("min", "max"), "choice": ("choices",)},
    written.Setting: {"": ("kind", "label", "default"), "number": ("min", "max"), "choice": ("choices",)},
    written.Table: {"": ("label",)},
    written.Action: {"": ("label", "who")},
    written.Tick: {"": ("while",)},
}
# These only word a card or a form, so they stay behind More even when they are set.
_QUIET = ("rule", "tone", "label", "description", "origin")
# What a new one starts with, so that it works at once.
_STARTS: dict[type, dict[str, Any]] = {
    steps.Check: {"dc": "10 + rank"},
    steps.Roll: {"dice": "1d20"},
    steps.Pay: {"amount": "rank"},
    steps.Damage: {"amount": "1d6"},
    written.Tick: {"every": "hour"},
}
_PLAIN: dict[str, Schema] = {"flag": {"type": "boolean"}, "number": {"type": "integer"}, "": {"type": "string"}}
_PARTS = (Definition, written.Counter, written.Option, written.Setting, written.Table, written.Action, written.Tick)
_STEP_NAMES = frozenset(kind.__name__ for kind in get_args(steps.Step))


@cache
def schema() -> Schema:
    """A JSON Schema of a definition, with `sections` for its page and `steps` for the menu."""
    parts = msgspec.json.schema_components([Definition])[1]
    for kind in (*_PARTS, *get_args(steps.Step)):
        _describe(kind, parts[kind.__name__])
    own = parts["Definition"]["properties"]
    for key in _NOT_IN_ADDITIONS:
        own[key]["in_additions"] = False
    for key, words in _ADDING.items():
        own[key] |= {"widget": "parts", "adding": words}
    own["option"]["special"] = {written.LEVEL: _level_option(parts["Option"])}
    parts["Table"]["widget"] = "table"
    parts["Check"]["properties"]["using"] |= {"holds": "choice", "also": list(CHECKS)}
    setting = parts["Setting"]["properties"]
    setting["default"]["by_kind"] = _PLAIN
    setting["classes"]["by_kind"] = {k: {"type": "object", "additionalProperties": v} for k, v in _PLAIN.items()}
    menu = {kind.__struct_config__.tag: _as_step(kind, parts[kind.__name__]) for kind in get_args(steps.Step)}
    for step in menu.values():
        _mark_lists(step)
    sections: list[Schema] = [{"title": title, "description": about, "keys": keys} for title, about, keys in _SECTIONS]
    sections[1]["in_additions"] = _CAST_IN_ADDITIONS
    placed = {"adds_to", "group", *(key for _, _, keys in _SECTIONS for key in keys)}
    sections[-1]["keys"] = (*_SECTIONS[-1][2], *(key for key in own if key not in placed))
    defs = without_steps(parts)
    return defs.pop("Definition") | {"$defs": defs, "steps": menu, "sections": sections, "members": _MEMBERS}


def _level_option(option: Schema) -> Schema:
    keys = {key: option["properties"][key] for key in ("min", "max", "default", "if", "label", "hint")}
    keys["default"] = keys["default"] | {"description": ""}
    return {"type": "object", "properties": keys, "usual": {"": ("min", "max")}}


def without_steps(parts: dict[str, Schema]) -> dict[str, Schema]:
    """The parts of a schema, in which a list of steps is only marked as one. The kinds of step are most of its size."""
    return {name: _mark_lists(part) for name, part in parts.items() if name not in _STEP_NAMES}


def _mark_lists(part: Schema) -> Schema:
    for key in part.get("properties", {}).values():
        if key.get("items", {}).get("discriminator", {}).get("propertyName") == "do":
            del key["items"]
            key["widget"] = "steps"
    return part


def _describe(kind: Any, part: Schema) -> None:
    part |= {"usual": _USUAL.get(kind, {}), "start": _STARTS.get(kind, {})}
    for field in msgspec.structs.fields(kind):
        key = part["properties"][field.encode_name]
        key["title"] = _TITLES.get(field.encode_name) or label_for(field.encode_name)
        key["quiet"] = field.encode_name in _QUIET
        bare = get_args(field.type)[0] if get_origin(field.type) is Annotated else field.type
        if get_origin(bare) is Literal and set(get_args(bare)) == set(key["enum"]):
            key["enum"] = list(get_args(bare))  # msgspec sorts them


def _as_step(kind: Any, part: Schema) -> Schema:
    del part["properties"]["do"]
    required = [key for key in part["required"] if key != "do"]
    return part | {"required": required, "sentence": kind.sentence.template, "heading": kind.heading.template}


def texts() -> Iterator[str]:
    """The English in the schema, for translators."""
    whole = schema()
    yield from (_CAST_IN_ADDITIONS, *_MEMBERS.values())
    for title, about, _ in _SECTIONS:
        yield from (title, about)
    for part in (whole, *whole["steps"].values(), *(whole["$defs"][kind.__name__] for kind in _PARTS[1:])):
        yield part.get("description", "")
        for key in part.get("properties", {}).values():
            yield from (key["title"], key.get("description", ""), key.get("adding", ""))
