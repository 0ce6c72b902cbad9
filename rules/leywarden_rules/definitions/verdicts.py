"""The steps that refuse a cast, decide it, shape its spell or tell of it."""

from leywarden_rules.definitions.mistakes import Mistake, suggestion
from leywarden_rules.definitions.program import Run, Work
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.vocabulary import OUTCOME
from leywarden_rules.mechanics import steps
from leywarden_rules.text import Text, say

_MOST_TIMES = 100
_MULTIPLIERS = {
    "damage": ("damage_multiplier", say("The spell's damage is multiplied by {times}.")),
    "dice": ("damage_dice_multiplier", say("The spell's damage dice are multiplied by {times}.")),
    "range": ("range_multiplier", say("The spell's range is multiplied by {times}.")),
    "targets": ("target_multiplier", say("Pick up to {times} times as many targets as the spell allows.")),
    "area": ("", say("Make the spell's area {times} times as large.")),
    "duration": ("", say("Let the spell last {times} times as long.")),
}
_FLAGS = {
    "halve": ("halved", True, say("The spell's damage and healing are halved.")),
    "maximise": ("maximised", True, say("The spell's damage and healing dice show their highest faces.")),
    "save-disadvantage": ("save_disadvantage", True, say("Saves against the spell have disadvantage.")),
    "no-concentration": ("concentration", False, say("The spell needs no concentration.")),
}


def compile_require(step: steps.Require, work: Work) -> Run:
    holds, reason = work.test("that", step.that), work.text("reason", step.reason)
    if step.remedy and step.remedy not in (actions := work.program.actions):
        raise Mistake(f'remedy: there is no action "{step.remedy}"{suggestion(step.remedy, actions)}', ("remedy",))
    work.gate()
    return lambda s: None if holds(s) else s.r.require(False, reason(s), step.remedy)


def compile_hold(step: steps.Hold, work: Work) -> Run:
    reason = work.text("reason", step.reason)
    work.gate()
    return lambda s: s.r.hold(reason(s))


def compile_overreach(_: steps.Overreach, work: Work) -> Run:
    work.gate()
    return lambda s: s.r.overreach()


def compile_hint(step: steps.Hint, work: Work) -> Run:
    text = work.text("text", step.text)
    work.gate()
    return lambda s: s.r.hint(text(s))


def compile_conclusion(step: steps.Fail | steps.Succeed, work: Work) -> Run:
    work.only_in("cast", "action", "exchange", "row")
    work.shows(OUTCOME)
    works, rule = isinstance(step, steps.Succeed), work.rule
    text = say("The spell works after all.") if works else say("The spell fails.")

    def run(s: Scope) -> None:
        r = s.r
        # A GM's word stands, and so does a spell that went off while nobody could rule.
        if r.succeeds != works and not (r.forced or r.unsettled or r.bystander):
            r.conclude(works)
            r.let_gm_force()
            r.note(text, rule=rule(s), tone="good" if works else "bad")

    return run


def compile_spell(step: steps.Spell, work: Work) -> Run:
    work.only_in("cast", "row")
    amount, rule = work.number("amount", step.amount), work.rule
    if not work.chance:
        work.shows()  # the dialog names the level

    def run(s: Scope) -> None:
        r = s.r
        if r.context.spell is None:
            return
        if step.change == "level":
            level = max(r.spell.level, min(amount(s), 9)) if r.spell.level else 0
            r.shape(level=level)
            r.note(say("The spell goes off at level {level}.", level=level), rule=rule(s))
        elif step.change in _FLAGS:
            field, value, text = _FLAGS[step.change]
            r.shape(**{field: value})
            r.note(text, rule=rule(s))
        else:
            (field, text), times = _MULTIPLIERS[step.change], max(1, min(amount(s), _MOST_TIMES))
            if field:
                r.shape(**{field: min(times * r.context.plan.get(field, 1), _MOST_TIMES)})
            r.note(Text(text.template, {"times": times}), rule=rule(s), tone="good" if field else "instruction")

    return run


def compile_note(step: steps.Note, work: Work) -> Run:
    text, rule = work.text("text", step.text, aside=True), work.rule
    return lambda s: s.r.note(text(s), rule=rule(s), tone=step.tone, gm=step.gm)


def compile_outcome(step: steps.Outcome, work: Work) -> Run:
    if not step.label.strip():
        raise Mistake("label: it must say what came about", ("label",))
    work.shows()
    return lambda s: s.r.name_outcome(step.label)
