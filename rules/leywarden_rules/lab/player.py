"""A simulated player, who knows only what forms, remedies and questions tell any player."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Literal, NamedTuple

from msgspec.structs import replace

from leywarden_rules import simulated
from leywarden_rules.commands import Act, Cast, Clock, Command, Enrol, Value
from leywarden_rules.dice import Face
from leywarden_rules.engine import forecast, referee
from leywarden_rules.engine.casting import FREE, REPEAT
from leywarden_rules.engine.rituals import RITUAL
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.lab.alike import WatchedCup
from leywarden_rules.lab.experiment import Style, Subject
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision, Tweaks
from leywarden_rules.sheet import KnownSpell, Spell
from leywarden_rules.state import State
from leywarden_rules.text import Words
from leywarden_rules.views import Field, Question

NERVE = 0.5  # a reckless caster takes any risk whose chance of dropping them is below this
MOST_REMEDIES = 10  # before one cast
_APPROVED = Tweaks(approved=True)


class Moment(NamedTuple):
    snapshot: CasterSnapshot
    time: int = 0
    passed: int = 0  # how many spells, from the best down, the player has given up on for now


class Choice(NamedTuple):
    command: Command | None
    passed: int


class Played(NamedTuple):
    after: Moment
    decision: Decision
    alike: Sequence[int]  # faces of its last die that would have changed nothing


class Player:
    def __init__(self, subject: Subject, system: str, rules: HouseRules, style: Style) -> None:
        self.actor = subject.actor
        self.rules = rules
        self._sheet = subject.sheet
        self._system = system
        self._style = style
        self._reckless = style == "reckless"

    def enrol(self, spells: Sequence[Spell]) -> Moment:
        """The start of a day, with these spells on the sheet."""
        sheet, had = self._sheet, {known.id for known in self._sheet.spells}
        added = tuple(KnownSpell(spell.id, spell.name, spell.level) for spell in spells if spell.id not in had)
        start = Moment(CasterSnapshot(replace(sheet, spells=sheet.spells + added), State()))
        return self.play(start, Enrol(self._system), _middling).after

    def cast(self, spell: Spell) -> Cast:
        return Cast(spell, caster_class=self._sheet.main_class)

    def refusal(self, moment: Moment, cast: Cast) -> Words:
        return next(iter(forecast.quote(self._case(moment, cast)).refusals), "")

    def choose(self, moment: Moment, casts: Sequence[Cast]) -> Choice:
        """The first of these casts that the player can and will make, or a remedy that leads towards it."""
        if not self._reckless:  # they simply try it, and give it up if it is refused
            return Choice(casts[moment.passed] if moment.passed < len(casts) else None, moment.passed)
        for index, cast in enumerate(casts[moment.passed :], moment.passed):
            case = self._case(moment, cast)
            trial = referee.decide(replace(case, playstyle=self._style), _middling)
            if trial.outcome != "refused":
                if not trial.overreach or _bearable(case):
                    return Choice(cast, index)
            elif way := self._way_round(moment, case, cast):
                return Choice(way, index)
        return Choice(None, len(casts))

    def _way_round(self, moment: Moment, refused: Case, cast: Cast) -> Cast | Act | None:
        """One option or remedy on the form that gets past a refusal."""
        form = forecast.quote(refused)
        attempts = [replace(cast, options={key: value}) for key, value in _boldest(form.fields)]
        for attempt in attempts:
            if _bearable(replace(refused, command=attempt)):
                return attempt
        for button in form.remedies:
            remedy = Act(button.action, button.values)
            if button.who != "gm" and self._leads_to(moment, remedy, [cast, *attempts]):
                return remedy
        return None

    def _leads_to(self, moment: Moment, remedy: Act, casts: Sequence[Cast]) -> bool:
        """Whether taking the remedy, as often as the player dares and with middling luck, makes a cast possible."""
        for _ in range(MOST_REMEDIES):
            if not _bearable(self._case(moment, remedy)):
                break
            moment = self.play(moment, remedy, _middling).after
            if any(_bearable(self._case(moment, cast)) for cast in casts):
                return True
        return False

    def play(self, moment: Moment, command: Command, face: Face) -> Played:
        """Rule on a command, with every hold approved and every question answered."""
        case, cup = self._case(moment, command, self._style), WatchedCup(face)
        decision, alike = referee.decide_with(case, cup), cup.alike
        while decision.card and (question := decision.card.question):
            case = _answered(case, question, self._answer(case, decision, question))
            decision, alike = referee.decide(case, face, decision.dice), ()
        return Played(Moment(self._snapshot_after(case, decision), moment.time, moment.passed), decision, alike)

    def _answer(self, case: Case, asking: Decision, question: Question) -> str:
        """Only a reckless caster is asked. They take the default, unless they can save a failed spell and stand."""
        if question.who == "owner" and asking.provisional_outcome == "failure":
            for choice in question.choices:
                trial = referee.decide(_answered(case, question, choice.value), _middling, asking.dice)
                saved = (trial.provisional_outcome or trial.outcome) == "success"
                if saved and self._snapshot_after(case, trial).sheet.hp:
                    return choice.value
        return question.default

    def _case(self, moment: Moment, command: Command, style: Style | Literal[""] = "") -> Case:
        snapshot = moment.snapshot
        if (sheet := simulated.before(snapshot.sheet, command)) is not snapshot.sheet:
            snapshot = CasterSnapshot(sheet, snapshot.state)
        actor, own = ("", None) if isinstance(command, Clock) else (self.actor, snapshot)
        party, number = {self.actor: snapshot}, _unused_number(snapshot.state)
        return Case(command, actor, own, party, self.rules, moment.time, number, tweaks=_APPROVED, playstyle=style)

    def _snapshot_after(self, case: Case, decision: Decision) -> CasterSnapshot:
        return decision.changes[0].after if decision.changes else case.party[self.actor]


def _middling(size: int) -> int:
    """The face for a trial run. Refusals come before any roll, so the face cannot change what is allowed."""
    return (size + 1) // 2


def _bearable(case: Case) -> bool:
    form = forecast.quote(case)
    return not form.refusals and (form.odds.drop < NERVE if form.odds else not forecast.could_be_lethal(case))


def _boldest(fields: Sequence[Field]) -> Iterator[tuple[str, Value]]:
    for field in fields:
        if field.kind == "flag" and not field.value and field.key not in (FREE, REPEAT, RITUAL):
            yield field.key, True
        elif field.kind == "number" and field.max is not None and field.value != field.max:
            yield field.key, field.max


def _answered(case: Case, question: Question, answer: str) -> Case:
    return replace(case, tweaks=replace(case.tweaks, answers={**case.tweaks.answers, question.key: answer}))


def _unused_number(state: State) -> int:
    """Entries take their ids from the ruling's number. Using the lowest free one gives equal situations equal ids."""
    if not state.entries:
        return 1
    taken = {entry.id.rpartition("-")[2] for entry in state.entries}
    return next(number for number in count(1) if str(number) not in taken)
