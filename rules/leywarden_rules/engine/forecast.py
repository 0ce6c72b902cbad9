"""Forms and exact odds, by running the real rules down every path that the dice allow."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from leywarden_rules import simulated
from leywarden_rules.commands import Cast
from leywarden_rules.dice import K, Roll, add_die
from leywarden_rules.draft import DEATH, Draft
from leywarden_rules.engine.casting import FREE, REPEAT
from leywarden_rules.engine.procedure import hear
from leywarden_rules.engine.rituals import RITUAL
from leywarden_rules.formulas import FormulaError
from leywarden_rules.ruling.case import Case
from leywarden_rules.ruling.context import Refused, RulingContext
from leywarden_rules.sheet import Bonus
from leywarden_rules.text import Words, say
from leywarden_rules.views import Chance, Deltas, Field, Form, Odds

MOST_PATHS = 3000
PATHS_PER_ROW = 10  # on top of those, for each different row of a random table
MOST_STEPS = 5_000_000  # totals looked at, on all paths together
_STRIDE = 500  # totals between two calls of the case's `pace`
MOST_TOTALS = 1600  # of one roll: 256d6 and 16d100 fit
MOST_HANDFULS = 3003  # of dice whose separate faces count: 10d6 and 3d20 fit
_UNCOUNTED = say("There are too many dice to work out the odds.")

T = TypeVar("T")
A = TypeVar("A")
Outcomes = Sequence[tuple[T, float]]


class _TooMany(Exception):
    pass


@lru_cache(maxsize=256)
def _totals(count: int, size: int) -> Outcomes[int]:
    if count > 1 and count * size > MOST_TOTALS:
        raise _TooMany
    ways = [1] * size if count == 1 else reduce(add_die, [size] * count, [1])
    return [(total, each / size**count) for total, each in enumerate(ways, count)]


@lru_cache(maxsize=64)
def _handfuls(count: int, size: int) -> Outcomes[tuple[int, ...]]:
    if count > 1 and comb(count + size - 1, count) > MOST_HANDFULS:
        raise _TooMany
    return [
        (faces, factorial(count) // prod(map(factorial, Counter(faces).values())) / size**count)
        for faces in combinations_with_replacement(range(1, size + 1), count)
    ]


def _at_least(face: int, size: int, bonus: Bonus) -> float:
    """The chance that the kept die shows this face or a higher one."""
    high, one = (size + 1 - face) / size, 1 / size
    luck = bonus.lucky and face > 1
    if bonus.advantage > 0:
        low = 1 - high
        # Of two low dice, at least one is a 1 and gets another try.
        return 1 - low**2 + luck * (low**2 - (low - one) ** 2) * high
    if bonus.advantage < 0:
        return high**2 * (1 + luck * 2 * one)
    return high * (1 + luck * one)


@lru_cache(maxsize=256)
def _checks(size: int, bonus: Bonus) -> Outcomes[tuple[int, int]]:
    outcomes: dict[tuple[int, int], float] = {}
    for face in range(1, size + 1):
        key = (bonus.counted(face), bonus.counted(face))
        outcomes[key] = outcomes.get(key, 0) + _at_least(face, size, bonus) - _at_least(face + 1, size, bonus)
    for count, extra_size in bonus.dice:
        summed: dict[tuple[int, int], float] = {}
        for (face, total), chance in outcomes.items():
            for extra, extra_chance in _totals(abs(count), extra_size):
                key = (face, total + (extra if count > 0 else -extra))
                summed[key] = summed.get(key, 0) + chance * extra_chance
        outcomes = summed
        if len(outcomes) > MOST_TOTALS:
            raise _TooMany
    return list(outcomes.items())


class _Turn(NamedTuple):
    """One answer to a question about a roll, and the outcomes that give it."""

    answer: Any
    outcomes: Outcomes[Any]
    weight: float


class _Search:
    """The routes still to be taken, and what is left of the budget."""

    def __init__(self, pace: Callable[[], None]) -> None:
        self.untaken: list[list[_Turn]] = []
        self.most_paths = MOST_PATHS
        self._pace = pace
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _TooMany
        self._pace()


class _Path:
    """A source of dice that are never rolled. The path forks at each question that has more than one answer.

    A route holds its answers, so running the rules down it again costs nothing for the size of its dice.
    """

    def __init__(self, route: list[_Turn], search: _Search) -> None:
        self._route = route
        self.search = search
        self._step = 0
        self.chance = 1.0

    def turn(self, outcomes: Outcomes[T], question: Callable[[T], Hashable], first: Hashable, effort: int) -> _Turn:
        """The form is read from the first path, which takes the answer `first` if there is one."""
        if self._step == len(self._route):
            groups: dict[Hashable, list[tuple[T, float]]] = {first: []}
            length = -(-_STRIDE // effort)
            for start in range(0, len(outcomes), length):
                stride = outcomes[start : start + length]
                self.search.spend(len(stride) * effort)
                for outcome in stride:
                    groups.setdefault(question(outcome[0]), []).append(outcome)
            taken, *others = [
                _Turn(answer, group, sum([chance for _, chance in group])) for answer, group in groups.items() if group
            ]
            self.search.untaken.extend([*self._route, other] for other in others)
            self._route.append(taken)
        self._step += 1
        return self._route[self._step - 1]

    def total(self, purpose: str, count: int, size: int, colour: bool) -> Roll[int]:
        return Roll(count) if colour else _Unrolled(self, _totals(count, size))

    def check(self, purpose: str, size: int, bonus: Bonus, colour: bool) -> Roll[tuple[int, int]]:
        return Roll((2, 2)) if colour else _Unrolled(self, _checks(size, replace(bonus, flat=0)))

    def handful(self, purpose: str, count: int, size: int) -> Roll[tuple[int, ...]]:
        return _Unrolled(self, _handfuls(count, size))

    def spend(self, effort: int) -> None:
        self.search.spend(effort)


class _Unrolled(Roll[T]):
    __slots__ = ("_path", "outcomes", "weight")

    def __init__(self, path: _Path, outcomes: Outcomes[T]) -> None:
        self.dice = ()
        self._path = path
        self.outcomes = outcomes  # those that agree with every test so far
        self.weight = 1.0

    @property
    def value(self) -> T:
        return self._ask(lambda value: value) if len(self.outcomes) > 1 else self.outcomes[0][0]

    def test(self, question: Callable[[T], bool]) -> bool:
        return self._ask(question, True)

    def which(self, question: Callable[[T], K], effort: int = 1) -> K:
        answer, search = self._ask(question, None, effort), self._path.search
        search.most_paths = max(search.most_paths, MOST_PATHS + PATHS_PER_ROW * len(search.untaken))
        return answer

    def plus(self: "_Unrolled[int]", bonus: int) -> Roll[int]:
        self._path.spend(len(self.outcomes))
        self.outcomes = [(max(0, total + bonus), chance) for total, chance in self.outcomes]
        return self

    def _ask(self, question: Callable[[T], A], first: Hashable = None, effort: int = 1) -> A:
        answer: A
        answer, self.outcomes, weight = self._path.turn(self.outcomes, question, first, effort)
        self._path.chance *= weight / self.weight
        self.weight = weight
        return answer


class _Ending(NamedTuple):
    chance: float
    harm: int
    down: bool
    dead: bool


def _endings(r: Draft[Any]) -> Iterator[_Ending]:
    """How the caster can end up on this path, with one ending for each amount of the last, unrolled wound."""
    body, sheet = r.body, r.body.unhurt
    dead = (body.spent and sheet.exhaustion > r.sheet.exhaustion) or (
        r.entry(DEATH) is not None and all(entry.id != DEATH for entry in r.before.entries)
    )
    had, drained = r.sheet.hp + r.sheet.temp_hp, r.drained
    amounts: Outcomes[int] = [(0, 1.0)]
    weight = 1.0
    if body.wound:
        roll = body.wound.amount
        amounts, weight = (roll.outcomes, roll.weight) if isinstance(roll, _Unrolled) else ([(roll.value, 1.0)], 1.0)
    for amount, chance in amounts:
        hp, max_hp, temp_hp = body.wound.left(sheet, amount) if body.wound else (sheet.hp, sheet.max_hp, sheet.temp_hp)
        if drained is not r.sheet:
            deltas = Deltas(hp - r.sheet.hp, max_hp - r.sheet.max_hp)
            landed = simulated.with_deltas(drained, deltas)
            hp, max_hp = landed.hp, landed.max_hp
        dies = dead or (r.sheet.max_hp > 0 and not max_hp)
        harm = max(0, had - (0 if dies else hp) - temp_hp)
        yield _Ending(chance / weight, harm, dies or (r.sheet.hp > 0 and not hp), dies)


def _odds(case: Case, first: RulingContext, path: _Path) -> Odds:
    """Adds up every path. `first` is the context that has already run the first one."""
    success = drop = death = cost = harm = 0.0
    worst_cost = worst_harm = 0
    named: list[Words] = []
    chances: dict[int, float] = defaultdict(float)
    context, search, paths = first, path.search, 0
    while (paths := paths + 1) <= search.most_paths:
        paid = (context.cost or 0) if context.paid is None else context.paid
        success += path.chance * (context.outcome != "failure")
        cost += path.chance * paid
        worst_cost = max(worst_cost, paid)
        for name in context.named:
            if name not in named:
                named.append(name)
            chances[named.index(name)] += path.chance
        endings = list(_endings(context.drafts[case.actor]))
        for ending in endings:
            chance = path.chance * ending.chance
            drop += chance * ending.down
            death += chance * ending.dead
            harm += chance * ending.harm
            worst_harm = max(worst_harm, ending.harm)
        if not search.untaken:
            outcomes = tuple([Chance(name, _tidy(chances[nth])) for nth, name in enumerate(named)])
            return Odds(_tidy(success), _tidy(drop), _tidy(death), cost, worst_cost, harm, worst_harm, outcomes)
        if context is not first:
            context.close()
        search.spend(len(endings))
        path = _Path(search.untaken.pop(), search)
        hear(context := RulingContext(case, path, forecast=True))
    raise _TooMany


def _tidy(chance: float) -> float:
    """Paths that add up to certainty must not miss it by a rounding error."""
    return 1.0 if chance > 1 - 1e-12 else chance


def quote(case: Case) -> Form:
    """What this cast or action would cost and risk with the options given."""
    path = _Path([], _Search(case.pace))
    context = RulingContext(case, path, forecast=True)
    odds = None
    try:
        hear(context)
        odds = _odds(case, context, path)
    except Refused:
        pass
    except FormulaError as error:
        context.refusals.append(say("A house rule failed: {cause}.", cause=str(error)))
    except _TooMany:
        context.hints.append(_UNCOUNTED)
    risky = odds is None or odds.success < 1 or odds.worst_harm > 0 or odds.death > 0 or bool(odds.outcomes)
    fields, chooses = _fields(context, risky=risky)
    dc = context.reported.get("dc")
    secret_odds = odds is not None and not context.drafts[case.actor].rules.show_odds
    context.close()
    return Form(
        context.title,
        tuple(fields),
        context.cost,
        context.unit,
        dc if isinstance(dc, int) else None,
        odds if risky else None,
        (*context.hints, *(say("It will wait for the GM: {reason}", reason=reason) for reason in context.holds)),
        tuple(context.refusals),
        context.remedies,
        ask=bool(chooses or context.remedies) or (bool(fields) if context.refusals else risky),
        free=context.free,
        unruled=context.unruled,
        level=context.plan.get("level", context.spell.level) if context.spell else None,
        secret_odds=secret_odds,
    )


def _fields(context: RulingContext, *, risky: bool) -> tuple[list[Field], bool]:
    """The fields to show, and whether any of them is worth a dialog."""
    command, fields = context.case.command, context.options.fields
    if not isinstance(command, Cast):
        return fields, bool(fields)
    costs = context.cost or command.expenses or command.exchange
    pointless = () if costs else (FREE,) if risky or context.minor else (FREE, REPEAT, RITUAL)
    fields = [field for field in fields if field.key not in pointless or field.value]
    fields.sort(key=lambda field: field.key == FREE)
    # Nearly every cast can be called free, so that opens a dialog only for a caster who is likely to want it.
    upcasts = context.spell is not None and context.spell.scalable
    return fields, any(field.key != FREE or (upcasts if field.value else command.free_feature) for field in fields)


def could_be_lethal(case: Case) -> bool:
    form = quote(case)
    return form.odds.drop > 0 if form.odds else _UNCOUNTED in form.notes
