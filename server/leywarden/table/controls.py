"""What a GM may do to a ruling, and how each such edit changes the way that it is decided again."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.protocol.replies import Control
from leywarden_rules.commands import Command, Enrol, Value
from leywarden_rules.options import Options
from leywarden_rules.ruling.case import Decision, Tweaks
from leywarden_rules.text import Words, say
from leywarden_rules.views import Dice, Field

MOST_FACES = 64  # of one roll that a GM can set
_HIGHEST_COST = 10_000
_ALL_DICE = "all"

TITLES: Mapping[str, Words] = {
    "undo": say("Undone"),
    "redo": say("Restored"),
    "reroll": say("Rerolled"),
    "die": say("Die set"),
    "succeed": say("Success forced"),
    "fail": say("Failure forced"),
    "cost": say("Cost changed"),
    "row": say("Row picked"),
    "fact": say("Fact corrected"),
    "reveal": say("Revealed"),
    "allow": say("Let through"),
    "approve": say("Approved"),
    "deny": say("Denied"),
    "answer": say("Answered"),
}


def controls_for(command: Command, decision: Decision) -> tuple[Control, ...]:
    outcome = decision.outcome
    if isinstance(command, Enrol) or decision.card is None:
        return ()
    if outcome == "held":
        return ("approve", "deny")
    controls: list[Control] = ["allow" if outcome == "refused" else "undo"]
    if decision.dice:
        controls += ("reroll", "die")
    if decision.checked:
        if outcome != "success":
            controls.append("succeed")
        if outcome != "failure":
            controls.append("fail")
    if decision.cost is not None:
        controls.append("cost")
    if decision.random_tables:
        controls.append("row")
    if decision.fields:
        controls.append("fact")
    return tuple(controls)


class Edit(NamedTuple):
    tweaks: Tweaks
    dice: dict[str, Dice]
    fields: tuple[Field, ...]  # that the edit read, besides those of the decision itself


def edit(action: str, values: Mapping[str, Value], tweaks: Tweaks, dice: Mapping[str, Dice], old: Decision) -> Edit:
    """`old` is the ruling decided again unchanged, which tells what there is to change."""
    options = Options(values, {}, _reject)
    kept = dict(dice)
    if action != "answer":
        tweaks = replace(tweaks, approved=True)  # a GM has seen it
    match action:
        case "reroll" | "die":
            changed = (_reroll if action == "reroll" else _set_faces)(options, kept, old)
            if old.deciding in changed:
                tweaks = replace(tweaks, outcome=None)
        case "succeed":
            tweaks = replace(tweaks, outcome="success")
        case "fail":
            # An answer may be what rescued it.
            tweaks = replace(tweaks, outcome="failure", answers={} if old.outcome == "success" else tweaks.answers)
        case "cost":
            tweaks = replace(tweaks, cost=_cost(options, 0), allowed=True)
        case "row":
            picks = {f.key: options.choice(f.key, f.label, _choices(f), str(f.value)) for f in old.random_tables}
            rows = {f.key: int(picks[f.key]) for f in old.random_tables if picks[f.key] != f.value}
            tweaks = replace(tweaks, rows=tweaks.rows | rows)
        case "fact":
            tweaks = _corrected(tweaks, values, old)
        case "allow":
            tweaks = replace(tweaks, allowed=True)
        case "approve":
            if old.cost is not None and options.flag("change_cost", say("Change the cost")):
                tweaks = replace(tweaks, cost=_cost(options, old.cost), allowed=True)
            own = {key: value for key, value in values.items() if key not in ("change_cost", "cost")}
            tweaks = _corrected(tweaks, own, old)
        case "answer":
            question = old.card.question if old.card else None
            if question is None:
                raise Rejected("conflict", say("That question has already been answered."))
            answers = {choice.value: choice.label for choice in question.choices}
            answer = options.choice("answer", question.text, answers, question.default)
            tweaks = replace(tweaks, answers=tweaks.answers | {question.key: answer})
    if action not in ("fact", "approve") and (unknown := values.keys() - {f.key for f in options.fields}):
        _reject(say("This override has no value called {key}.", key=min(unknown)))
    return Edit(tweaks, kept, tuple(options.fields))


def _reject(reason: Words) -> None:
    raise Rejected("invalid", reason)


def _choices(field: Field) -> dict[str, Words]:
    return {choice.value: choice.label for choice in field.choices}


def _cost(options: Options, usual: int) -> int:
    return options.number("cost", say("Cost"), 0, _HIGHEST_COST, usual, hint=say("0 waives it."))


def _corrected(tweaks: Tweaks, values: Mapping[str, Value], old: Decision) -> Tweaks:
    was = {field.key: field.value for field in old.fields}
    for field in old.fields:
        value = values.get(field.key, field.value)
        if field.kind != "choices" and type(value) is not type(field.value):
            _reject(say("{value} is the wrong kind of value for {label}.", value=str(value), label=field.label))
    return replace(
        tweaks, corrections=tweaks.corrections | {key: value for key, value in values.items() if was.get(key) != value}
    )


def _labels(old: Decision) -> dict[str, Words]:
    rows = old.card.rows if old.card else ()
    texts = {dice.purpose: row.text for row in rows for dice in row.dice}
    return {
        purpose: say("{roll} ({dice})", roll=texts.get(purpose, purpose), dice=f"{len(dice.faces)}d{dice.size}")
        for purpose, dice in old.dice.items()
        if dice.faces
    }


def _reroll(options: Options, kept: dict[str, Dice], old: Decision) -> set[str]:
    which = options.choice("roll", say("Dice to roll again"), {_ALL_DICE: say("All of them"), **_labels(old)})
    rolled_again = set(kept) if which == _ALL_DICE else {which}
    for purpose in rolled_again:
        kept.pop(purpose, None)
    return rolled_again


def _set_faces(options: Options, kept: dict[str, Dice], old: Decision) -> set[str]:
    changed = set()
    for purpose, label in _labels(old).items():
        dice = old.dice[purpose]
        faces = list(dice.faces)
        for index, face in enumerate(dice.faces[:MOST_FACES]):
            name = label if len(faces) == 1 else say("{roll}, die {n}", roll=label, n=index + 1)
            faces[index] = options.number(f"{purpose}:{index + 1}", name, 1, dice.size, face)
        if tuple(faces) != dice.faces:
            kept[purpose] = replace(dice, faces=tuple(faces))
            changed.add(purpose)
    return changed
