"""The overrides that decide a ruling again. Each reads its form and returns the tweaks for the new decision."""

from collections.abc import Mapping

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden_rules.commands import Value
from leywarden_rules.options import Options
from leywarden_rules.ruling.case import Decision, Tweaks
from leywarden_rules.text import Words, say
from leywarden_rules.views import Choice, Dice

MOST_FACES = 64  # of one roll that a GM can set
_HIGHEST_COST = 10_000
_ALL_DICE = "all"


class Edit:
    def __init__(self, values: Mapping[str, Value], *, tweaks: Tweaks, dice: Mapping[str, Dice], old: Decision) -> None:
        self.values = values
        self.form = Options(values, {}, _reject)  # each value that is read from it becomes a field of the preview
        self.tweaks = replace(tweaks, approved=True)  # an amended cast never waits for approval again
        self.dice = dict(dice)  # the new decision keeps these, and rolls any others
        self.old = old  # the ruling decided again unchanged, which shows what there is to change

    def reject_unread_values(self) -> None:
        if unknown := self.values.keys() - {field.key for field in self.form.fields}:
            _reject(say("This override has no value called {key}.", key=min(unknown)))


def allow(edit: Edit) -> Tweaks:
    return replace(edit.tweaks, allowed=True)


def succeed(edit: Edit) -> Tweaks:
    return replace(edit.tweaks, outcome="success")


def fail(edit: Edit) -> Tweaks:
    """A success forgets its answers, since one of them may be what rescued it."""
    return replace(edit.tweaks, outcome="failure", answers={} if edit.old.outcome == "success" else edit.tweaks.answers)


def set_cost(edit: Edit, default: int = 0) -> Tweaks:
    cost = edit.form.number("cost", say("Cost"), 0, _HIGHEST_COST, default, hint=say("0 waives it."))
    return replace(edit.tweaks, cost=cost, allowed=True)


def pick_rows(edit: Edit) -> Tweaks:
    rows = dict(edit.tweaks.rows)
    for field in edit.old.random_tables:
        if (
            picked := edit.form.choice(field.key, field.label, _labels(field.choices), str(field.value))
        ) != field.value:
            rows[field.key] = int(picked)
    return replace(edit.tweaks, rows=rows)


def correct(edit: Edit) -> Tweaks:
    was = {field.key: field.value for field in edit.old.fields}
    for field in edit.old.fields:
        value = edit.values.get(field.key, field.value)
        if field.kind != "choices" and type(value) is not type(field.value):
            _reject(say("{value} is the wrong kind of value for {label}.", value=str(value), label=field.label))
    changed = {key: value for key, value in edit.values.items() if was.get(key) != value}
    return replace(edit.tweaks, corrections=edit.tweaks.corrections | changed)


def approve(edit: Edit) -> Tweaks:
    if edit.old.cost is not None and edit.form.flag("change_cost", say("Change the cost")):
        edit.tweaks = set_cost(edit, edit.old.cost)
    edit.values = {key: value for key, value in edit.values.items() if key not in ("change_cost", "cost")}
    return correct(edit)


def answer(edit: Edit) -> Tweaks:
    question = edit.old.card.question if edit.old.card else None
    if question is None:
        raise Rejected("conflict", say("That question has already been answered."))
    chosen = edit.form.choice("answer", question.text, _labels(question.choices), question.default)
    return replace(edit.tweaks, answers=edit.tweaks.answers | {question.key: chosen})


def lapse(edit: Edit) -> Tweaks:
    """An override of an earlier ruling may have done away with the question already."""
    return answer(edit) if edit.old.card and edit.old.card.question else edit.tweaks


def reroll(edit: Edit) -> Tweaks:
    which = edit.form.choice("roll", say("Dice to roll again"), {_ALL_DICE: say("All of them"), **_rolls(edit.old)})
    rolled_again = set(edit.dice) if which == _ALL_DICE else {which}
    for purpose in rolled_again:
        edit.dice.pop(purpose, None)
    return _after_new_dice(edit, rolled_again)


def set_dice(edit: Edit) -> Tweaks:
    changed = set()
    for purpose, label in _rolls(edit.old).items():
        dice = edit.old.dice[purpose]
        faces = list(dice.faces)
        for index, face in enumerate(dice.faces[:MOST_FACES]):
            name = label if len(faces) == 1 else say("{roll}, die {n}", roll=label, n=index + 1)
            faces[index] = edit.form.number(f"{purpose}:{index + 1}", name, 1, dice.size, face)
        if tuple(faces) != dice.faces:
            edit.dice[purpose] = replace(dice, faces=tuple(faces))
            changed.add(purpose)
    return _after_new_dice(edit, changed)


def _after_new_dice(edit: Edit, purposes: set[str]) -> Tweaks:
    """New dice for the deciding check replace an outcome that was forced earlier."""
    return replace(edit.tweaks, outcome=None) if edit.old.deciding in purposes else edit.tweaks


def _rolls(old: Decision) -> dict[str, Words]:
    rows = old.card.rows if old.card else ()
    texts = {dice.purpose: row.text for row in rows for dice in row.dice}
    return {
        purpose: say("{roll} ({dice})", roll=texts.get(purpose, purpose), dice=f"{len(dice.faces)}d{dice.size}")
        for purpose, dice in old.dice.items()
        if dice.faces
    }


def _labels(choices: tuple[Choice, ...]) -> dict[str, Words]:
    return {choice.value: choice.label for choice in choices}


def _reject(reason: Words) -> None:
    raise Rejected("invalid", reason)
