"""The steps that change a counter or keep a number."""

from collections.abc import Callable

from leywarden_rules.commands import Clock
from leywarden_rules.definitions.counters import Borrowed, Counter, Place
from leywarden_rules.definitions.mistakes import Mistake, within
from leywarden_rules.definitions.program import LATE, Run, Work
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import at_rank
from leywarden_rules.mechanics import steps
from leywarden_rules.text import say

Change = steps.Add | steps.Set | steps.Raise | steps.Lower | steps.Reset
TICKS = "(ticks)"


def compile_let(step: steps.Let, work: Work) -> Run:
    work.names.check_name(step)
    amount = work.number("amount", step.amount)
    work.writes(step.name)
    return lambda s: s.named.__setitem__(step.name, amount(s))


def _places(step: Change, counter: Counter, work: Work) -> Callable[[Scope], list[Place]]:
    at, per = step.at.strip().lower(), counter.spec.per
    if at and per not in ("level", "spell"):
        raise Mistake(f'"{counter.key}" is not kept per level or spell')
    if not at and per in ("level", "spell") and work.flow.event not in ("cast", "exchange", "row"):
        if not isinstance(step, steps.Reset):
            raise Mistake(f'"{counter.key}" is kept per {per}, so say which: {", ".join(steps.PLACES)}')
        at = "each"
    if not at:
        return lambda s: [counter.place(s)]
    if at == "each":
        return counter.places
    if at == "ask":
        work.only_in("cast", "action", "rest", "row")
        may_ask = work.may_ask()
        work.flow.lasting(LATE)
        return lambda s: _asked(s, counter) if may_ask(s) else counter.moved(s)[:1]
    if per != "level":
        raise Mistake(f'"{counter.key}" is kept per spell, so it can be each or ask')
    if at in steps.PLACES:
        return lambda s: counter.moved(s)[:: 1 if at == "lowest" else -1]
    level = work.use(work.expression(at).number())
    return lambda s: [rank] if 0 <= (rank := level(s)) <= 9 else []


def _asked(s: Scope, counter: Counter) -> list[Place]:
    moved = {str(at): at for at in counter.moved(s)}
    if len(moved) < 2:
        return list(moved.values())
    choices = {key: counter.title(s, at) for key, at in moved.items()}
    key = s.r.context.purpose(f"which {counter.key}")
    return [moved[s.r.ask(key, say("Which one?"), choices, next(iter(moved)))]]


def _is_keeper(s: Scope) -> bool:
    """Time passes once for what the table shares, so only the first of its casters counts it."""
    r = s.r
    return r.actor == next((actor for actor, each in r.party.items() if each.state.system == r.state.system), r.actor)


def compile_change(step: Change, work: Work) -> Run:
    with within("counter"):
        counter = work.names.counter(step.counter)
        if isinstance(counter, Borrowed) and not counter.is_editable:
            raise Mistake(f'"{step.counter}" can be read, but not changed')
    is_reset = isinstance(step, steps.Reset)
    amount = work.amount("amount", "0" if isinstance(step, steps.Reset) else step.amount, step.counter)
    with within("at"):
        places = _places(step, counter, work)
    at, own = step.at.strip().lower(), work.names.term(step.counter)
    is_many = at in steps.PLACES or (is_reset and work.flow.event not in ("cast", "exchange", "row"))
    work.compiled.effort += (6 * own.effort + counter.label.effort + counter.shown.effort) * (10 if is_many else 1)
    work.compiled.effort *= 2 if at == "each" else 1
    work.compiled.reads |= own.reads - {step.counter}
    work.writes(step.counter)
    is_secret, rule, is_shared = work.is_secret, work.rule, counter.spec.per == "table"
    # From the lowest or highest on, an amount goes to one level until that is back at its start, and then to the next.
    spills = at in ("lowest", "highest")
    clears_all = is_reset and is_many and at in ("", "each")

    def run(s: Scope) -> None:
        r = s.r
        if is_shared and (TICKS in s.named or isinstance(r.command, Clock)) and not _is_keeper(s):
            return
        found = places(s)
        olds = [counter.value(s, place) for place in found]
        left = 0 if at == "each" else amount(s)
        if clears_all:
            counter.reset(s, None, is_secret)
        for place, old in zip(found, olds, strict=True):
            number = left if at != "each" else at_rank(s, place, amount) if type(place) is int else amount(s)
            if isinstance(step, steps.Add):
                if spills and (back := counter.at_start(s, place) - old) * number > 0:
                    number = min(number, back, key=abs)
                left -= number
                counter.add(s, place, number, is_secret)
            elif isinstance(step, steps.Set):
                counter.set(s, place, number, is_secret)
            elif not is_reset:
                counter.push(s, place, number, is_secret, 1 if isinstance(step, steps.Raise) else -1)
            elif not clears_all:
                counter.reset(s, place, is_secret)
            if r.context.fills_card:
                note_change(s, counter, place, old, number, rule(s))
            if spills and not (left and isinstance(step, steps.Add)):
                break

    return run


def resetting(counter: Counter) -> Run:
    """For a rest, whose card has a line of its own for the first pool."""

    def run(s: Scope) -> None:
        olds = {place: counter.value(s, place) for place in counter.moved(s)}
        counter.reset(s, None, False)
        for place, old in olds.items() if counter.spec.kind != "pool" else ():
            note_change(s, counter, place, old)

    return run


def note_change(s: Scope, counter: Counter, place: Place, old: int, amount: int = 0, rule: str = "") -> None:
    new, roll = counter.value(s, place), s.shown(amount)
    if roll or (new != old and counter.shown.run(s)):
        label = counter.title(s, place)
        text = say("{label}: {old} to {new}", label=label, old=counter.words(old), new=counter.words(new))
        s.r.note(text, roll=roll, rule=rule, gm=s.r.sheet.npc)
