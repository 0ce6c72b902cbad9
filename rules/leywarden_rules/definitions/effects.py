"""The steps that change the caster's sheet."""

from leywarden_rules.definitions.facts import spell_of
from leywarden_rules.definitions.format import label_for
from leywarden_rules.definitions.mistakes import Mistake, suggestion
from leywarden_rules.definitions.program import Run, Work
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.vocabulary import BODY
from leywarden_rules.mechanics import harm, slots, steps
from leywarden_rules.mechanics.conditions import hindered_rolls
from leywarden_rules.mechanics.explaining import ABILITY_NAMES
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import TRANSFORMED, Entry
from leywarden_rules.text import say
from leywarden_rules.views import Deltas

AMOUNT = "(amount)"
DISMISSIBLE = "dismissible"
# Outside a fight no turn ends, so world time ends these.
_ENDS: dict[str, dict[str, object]] = {
    "turn-end": {"turn": "this", "seconds": ROUND},
    "next-turn-end": {"turn": "next", "seconds": 2 * ROUND},
    "short-rest": {"rest": "short"},
    "long-rest": {"rest": "long"},
}


def _new_id(s: Scope) -> str:
    """Players can read an entry's id, so it must not name the effect."""
    purposes = s.r.context.purposes
    nth = purposes["(effects)"] = purposes.get("(effects)", 0) + 1
    return s.r.new_id(f"step{nth}")


def compile_damage(step: steps.Damage, work: Work) -> Run:
    amount, rule = work.amount("amount", step.amount, "damage", as_roll=True), work.rule
    work.shows(BODY)

    def run(s: Scope) -> None:
        r, roll = s.r, amount(s)
        kind = spell_of(s).damage_type if step.type == "spell" else step.type
        if not step.unavoidable:
            harm.take_damage(r, roll, kind, rule=rule(s))
            return
        r.body.hurt(roll)
        text = say("Damage taken ({type})", type=kind) if kind else say("Damage taken")
        r.note(text, roll=roll, rule=rule(s), tone="bad")

    return run


def compile_mending(step: steps.Heal | steps.TempHp, work: Work) -> Run:
    is_healing = isinstance(step, steps.Heal)
    amount = work.amount("amount", step.amount, "healing" if is_healing else "temporary hit points", as_roll=True)
    mend, rule = harm.heal if is_healing else harm.gain_temporary, work.rule
    work.shows(BODY)
    return lambda s: mend(s.r, amount(s), rule(s))


_NUMBERS = {
    steps.MaxHp: ("max_hp", say("Maximum hit points"), 1),
    steps.Exhaust: ("exhaustion", say("Exhaustion"), -1),
    steps.HitDice: ("hit_dice", say("Hit Dice"), 1),
}


def compile_number(step: steps.MaxHp | steps.Exhaust | steps.HitDice, work: Work) -> Run:
    field, label, good_sign = _NUMBERS[type(step)]
    amount, rule = work.amount("amount", step.amount, field.replace("_", " ")), work.rule
    work.shows(BODY)

    def run(s: Scope) -> None:
        change = amount(s)
        if (roll := s.shown(change)) or change:
            if field == "exhaustion":
                s.r.body.exhaust(change)
            else:
                s.r.body.change(Deltas(**{field: change}))
            text = say("{pool}: {change}", pool=label, change=f"{change:+}")
            s.r.note(text, roll=roll, rule=rule(s), tone="good" if change * good_sign > 0 else "bad")

    return run


def compile_slot(step: steps.Slot, work: Work) -> Run:
    level, amount, rule = work.number("level", step.level), work.amount("amount", step.amount, "slots"), work.rule
    work.shows(BODY)

    def run(s: Scope) -> None:
        rank, wanted = level(s), amount(s)
        change = slots.restore(s.r, rank, wanted) if wanted > 0 else -slots.spend(s.r, rank, -wanted)
        if (roll := s.shown(wanted)) or change:
            text = say("Level {level} slots: {change}", level=rank, change=f"{change:+}")
            s.r.note(text, roll=roll, rule=rule(s), tone="good" if change > 0 else "bad")

    return run


def compile_drain(step: steps.Drain, work: Work) -> Run:
    amount, rule = work.amount("amount", step.amount, "ability lost"), work.rule
    work.shows(BODY)

    def run(s: Scope) -> None:
        r, lost = s.r, amount(s)
        ability = r.sheet.ability if step.ability == "casting" else step.ability
        text = say("{pool}: {change}", pool=ABILITY_NAMES[ability], change=f"{-max(0, lost):+}")
        if (roll := s.shown(lost)) or lost > 0:
            r.note(text, roll=roll, rule=rule(s), tone="bad")
        if lost > 0:
            drain = {ability: min(lost, r.sheet.abilities[ability])}
            r.begin(Entry(_new_id(s), "(drain)", text, show="panel", drain=drain, **_ENDS.get(step.until, {})))  # type: ignore[arg-type]

    return run


def compile_effect(step: steps.Effect, work: Work) -> Run:
    work.names.check_name(step)
    label = work.text("label", step.label or label_for(step.name), aside=True)
    detail, rule = work.text("text", step.text, aside=True), work.rule
    rounds = work.amount("rounds", step.rounds, f"{step.name} rounds") if step.rounds else None
    work.writes(step.name)
    fixed = {
        "secret": work.is_secret,
        "statuses": tuple(filter(None, (step.condition, step.shape and TRANSFORMED))),
        "shape": step.shape,
        "disadvantage": hindered_rolls(step.disadvantage),
        "data": {DISMISSIBLE: 1} if step.dismissible else {},
        **_ENDS.get(step.until, {}),
    }

    def run(s: Scope) -> None:
        r, fields = s.r, fixed
        text = say("{effect} begins.", effect=label(s))
        if rounds:
            count = rounds(s)
            fields = fixed | {"seconds": count * ROUND}
            text = say("{effect} lasts {rounds} round(s).", effect=label(s), rounds=max(0, count))
            r.note(text, roll=s.shown(count), rule=rule(s))
            if count < 1:
                return
        else:
            r.note(text, rule=rule(s))
        for earlier in r.entries(step.name):
            r.end(earlier)
        r.begin(Entry(_new_id(s), step.name, label(s), detail(s), **fields))  # type: ignore[arg-type]

    return run


def compile_end(step: steps.End, work: Work) -> Run:
    known = [name for name, kind in work.names.kinds.items() if kind == "effect"]
    if step.effect not in known:
        raise Mistake(f'effect: no step begins one called "{step.effect}"{suggestion(step.effect, known)}', ("effect",))
    rule = work.rule
    work.writes(step.effect)

    def run(s: Scope) -> None:
        for entry in s.r.entries(step.effect):
            s.r.end(entry)
            text = say("{name}: {effect} has ended.", name=s.r.sheet.name, effect=entry.label)
            s.r.note(text, rule=rule(s), gm=entry.secret)

    return run


def compile_end_concentration(_: steps.EndConcentration, work: Work) -> Run:
    rule = work.rule

    def run(s: Scope) -> None:
        r = s.r
        if held := r.sheet.concentrated_on:
            r.body.lose_concentration(held)
            r.note(say("{name} loses concentration.", name=r.sheet.name), rule=rule(s), tone="bad")

    return run


def compile_die(step: steps.Die, work: Work) -> Run:
    reason = work.text("reason", step.reason, aside=True)
    work.shows(BODY)
    return lambda s: s.r.die(reason(s))


def compile_incoming(step: steps.Incoming, work: Work) -> Run:
    work.only_in("healed", "damaged")
    amount, rule = work.amount("amount", step.amount, "instead"), work.rule
    work.shows(AMOUNT)
    is_healing = work.flow.event == "healed"

    def run(s: Scope) -> None:
        before, after = s.named[AMOUNT], max(0, amount(s))
        s.named[AMOUNT] = after
        if (roll := s.shown(after)) or after != before:
            text = (
                say("{before} healing becomes {after}.", before=before, after=after)
                if is_healing
                else say("{before} damage becomes {after}.", before=before, after=after)
            )
            s.r.note(text, roll=roll, rule=rule(s))

    return run
