"""The steps that roll dice or ask a question."""

from collections.abc import Callable
from typing import Any, get_args

from leywarden_rules.definitions import inputs
from leywarden_rules.definitions.format import label_for
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.definitions.program import LATE, SECRET, Run, Work
from leywarden_rules.definitions.scope import LARGEST_DIE, Made, Scope
from leywarden_rules.definitions.vocabulary import BODY, OUTCOME, verdict
from leywarden_rules.dice import Roll
from leywarden_rules.mechanics import steps
from leywarden_rules.mechanics.checks import Check, Skill, bonus_for, check, skill_roll, with_advantage
from leywarden_rules.mechanics.tables import TableRow, draw, enact
from leywarden_rules.sheet import ABILITIES, Bonus, Sheet
from leywarden_rules.text import Words, say, slug

# What a check may use, each with the sheet's name for that roll. A star stands for the casting ability.
CHECKS: dict[str, str] = {
    "spellcasting": "",
    "spell-attack": "attack.spell",
    "casting-check": "check.*",
    "casting-save": "save.*",
    "concentration": "save.concentration",
    "flat": "",
    **{f"{ability}-{kind}": f"{kind}.{ability}" for kind in ("save", "check") for ability in ABILITIES},
    **{skill: skill_roll(skill) for skill in get_args(Skill)},
}
_YES_OR_NO: dict[str, Words] = {"no": say("No"), "yes": say("Yes")}


def compile_roll(step: steps.Roll, work: Work) -> Run:
    work.names.check_name(step)
    name, names = step.name, work.names
    dice = work.amount("dice", step.dice, name, as_roll=True)
    plain = work.expression(step.dice, dice=True).plain_dice()
    label, rule = work.text("label", step.label or label_for(name), aside=True), work.rule
    work.writes(verdict(name), work.chance_of_running)
    work.writes(name, SECRET)

    def check_faces() -> None:
        if name in names.faces_read and not plain:
            raise Mistake(f'a formula asks for the faces of "{name}", so its dice must be plain ones, such as 3d6 + 1')

    work.program.last_checks.append(check_faces)

    def run(s: Scope) -> None:
        r = s.r
        if plain and name in names.faces_read:
            count, size, bonus = (part.run(s) for part in plain)
            count = max(0, count) if size > 0 else 0
            s.allow(count, size)
            made = Made(r.context.dice.handful(r.context.purpose(name), count, max(1, size)), bonus)
            roll = Roll(0) if r.forecasting else Roll(max(0, sum(made.result) + bonus), made.roll.dice, bonus)
        else:
            made = Made(roll := dice(s))
        s.rolls[name] = made
        r.note(label(s), roll=roll, rule=rule(s), gm=step.gm)

    return run


def _using(step: steps.Check, work: Work) -> Callable[[Scope], str]:
    if work.names.kinds.get(step.using) in ("setting", "option"):
        term = work.names.term(step.using)
        chosen, possible = work.use(term), [slug(word) for word in term.words or (step.using,)]
    else:
        chosen, possible = lambda _: step.using, [slug(step.using)]
    for each in possible:
        if each not in CHECKS:
            raise Mistake(f'"{each}" is not a kind of roll{suggestion(each, CHECKS)}')
    return (lambda _: possible[0]) if len(possible) == 1 else lambda s: slug(chosen(s)) or possible[0]


def _bonus(sheet: Sheet, using: str, ability: Any, extra: int) -> Bonus:
    if using == "flat":
        return Bonus(extra)
    roll, ability = (
        CHECKS[using].replace("*", sheet.ability),
        sheet.ability if ability == "casting" else ability or None,
    )
    if using == "concentration":
        roll, ability = roll if roll in sheet.rolls else "save.con", ability or sheet.rolls.get(roll, Bonus()).ability
        return bonus_for(sheet, roll, ability=ability or "con", extra=extra)
    return bonus_for(sheet, roll, ability=ability, extra=extra + (sheet.proficiency if using == "spellcasting" else 0))


def made_of(result: Check) -> Made:
    roll, flat = result.result
    return Made(roll, flat, result.dc, result.success)


def compile_check(step: steps.Check, work: Work) -> Run:
    work.names.check_name(step)
    with within("using"):
        using = _using(step, work)
    dc, extra = work.number("dc", step.dc), work.number("bonus", step.bonus, 0)
    advantage, die = work.number("advantage", step.advantage, 0), work.number("die", step.die, 20)
    label, rule = work.text("label", step.label or label_for(step.name), aside=True), work.rule
    if step.decides:
        with within("decides"):
            work.only_in("cast", "action", "exchange")
        work.shows()
        work.writes(OUTCOME, LATE)
    work.writes(verdict(step.name), LATE if step.decides else SECRET)
    work.writes(step.name, SECRET)
    work.compiled.effort += 50

    def run(s: Scope) -> None:
        r = s.r
        bonus = _bonus(r.sheet, using(s), step.ability, extra(s))
        if edge := advantage(s):
            bonus = with_advantage(bonus, 1 if edge > 0 else -1)
        had_failed = r.context.outcome == "failure"
        result = check(
            r,
            step.name,
            label(s),
            dc(s),
            bonus,
            decides=step.decides,
            die=max(1, min(die(s), LARGEST_DIE)),
            one_fails=step.naturals,
            twenty_succeeds=step.naturals,
            rule=rule(s),
        )
        if step.decides and had_failed:
            r.conclude(False)
        s.rolls[step.name] = made_of(result)

    return run


def compile_draw(step: steps.Draw, work: Work) -> Run:
    program, name = work.program, step.table
    with within("table"):
        effort, changed = program.table(name)
    by = work.amount("by", step.by, name, as_roll=True) if step.by else None
    work.compiled.effort += effort
    may_ask = work.may_ask()
    work.shows()
    for each in changed:
        work.writes(each, LATE if each in (BODY, OUTCOME) else SECRET)
    if step.chooser:
        with within("chooser"):
            work.only_in("cast", "action", "rest", "row")
        work.flow.lasting(LATE)
    label, rule = program.titles[name], work.rule
    draws = f"({name} drawn)"

    def matters(row: TableRow) -> bool:
        return any(each.matters for each in program.rows.get(row.steps, ())) or _has_keys_that_matter(row)

    def run(s: Scope) -> None:
        r = s.r
        chooser = step.chooser if step.chooser and may_ask(s) else None
        row = draw(
            r,
            getattr(r.rules, name),
            name,
            label,
            chooser=chooser,
            tone=step.tone,
            rule=rule(s),
            gm=step.gm,
            matters=matters,
            by_keys=True,
            by=(lambda: by(s)) if by else None,
        )
        if row:
            nth = s.named[draws] = int(s.named.get(draws, 0)) + 1
            enact(r, row, f"{name}.{nth}" if nth > 1 else name)

    return run


def _has_keys_that_matter(row: TableRow) -> bool:
    """Later steps may read the pool or the sheet, so whatever changes those counts too."""
    return bool(row.damage or row.healing or row.temp_hp or row.points or row.exhaustion)


def compile_ask(step: steps.Ask, work: Work) -> Run:
    work.only_in("cast", "action", "rest", "row")
    work.names.check_name(step)
    labels = inputs.keyed(step.choices) if step.choices else {}
    choices: dict[str, Words] = dict(labels) or _YES_OR_NO
    with within("default"):
        default = inputs.chosen(step.default, choices) if step.default else next(iter(choices))
    text, may_ask = work.text("text", step.text, aside=True), work.may_ask()
    work.writes(step.name, max(LATE, work.chance))
    work.flow.lasting(LATE)

    def run(s: Scope) -> None:
        r = s.r
        if may_ask(s):
            answer = r.ask(step.name, text(s), choices, default, gm=step.who == "gm")
        else:
            answer = slug(r.options.fact(step.name, text(s), default))
            answer = answer if answer in choices else default
            unasked = say("Not asked, and taken as {answer}: {question}", answer=choices[answer], question=text(s))
            r.note(unasked, tone="instruction", gm=True)
        s.named[step.name] = labels[answer] if labels else answer == "yes"

    return run
