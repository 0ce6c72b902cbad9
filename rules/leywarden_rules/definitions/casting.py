"""What every defined system's cast has besides its steps: the level, the dialog's options, and features' slots."""

from collections.abc import Callable, Sequence
from typing import Any

from leywarden_rules.commands import Cast
from leywarden_rules.definitions import inputs
from leywarden_rules.definitions.counters import PoolCounter
from leywarden_rules.definitions.expressions import wording
from leywarden_rules.definitions.format import LEVEL, Definition, Option
from leywarden_rules.definitions.mistakes import Mistake, within
from leywarden_rules.definitions.program import Flow, Program, Run
from leywarden_rules.definitions.scope import Scope
from leywarden_rules.definitions.terms import Term, constant, over
from leywarden_rules.definitions.vocabulary import Vocabulary
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics import slots, steps
from leywarden_rules.mechanics.slots import SlotExchange
from leywarden_rules.text import say

_TOP = 9
_LEVEL = say("Level")


def level_reader(definition: Definition, names: Vocabulary, keeps_pact: Callable[[Draft[Any]], object]) -> Term:
    """Offers the level to cast at, and refuses one that the caster cannot reach."""
    spec = definition.option.get(LEVEL, Option())
    with within(f"option {LEVEL}", "option", LEVEL):
        if spec.choices or spec.action or spec.gm or spec.kind == "choice":
            raise Mistake("it may have only label, hint, if, min, max and default")
        offered = inputs.optional("if", spec.only_if, names, constant(1))
        least = inputs.optional("min", spec.min, names, constant(0))
        most = inputs.optional("max", spec.max or "highest_slot", names, constant(0))
        default = inputs.optional("default", spec.default, names, constant(0))
        with within("label"):
            label = wording(spec.label, names)
        with within("hint"):
            hint = wording(spec.hint, names)
        whole = names.steady(over(least.run, (offered, least, most, default, label, hint), 30), "option")
    keeps_slots = definition.slots != "replaced"
    has_slots = keeps_slots and not spec.default

    def run(s: Scope) -> None:
        r = s.r
        if not (own := r.spell.level):
            s.rank = r.options.number(LEVEL, _LEVEL, 0, 0)
            return
        low, highest = max(own, min(least.run(s), _TOP)), min(most.run(s), _TOP)
        # A level that was asked for stays within the field, so that a GM who lets it through gets that level.
        asked = r.options.given(LEVEL)
        if type(asked) is int and _is_only_a_pact_slots(r) and (asked > highest or not (keeps_slots or keeps_pact(r))):
            r.options.forget(LEVEL)
            asked = None
        high = max(highest, min(asked, _TOP) if type(asked) is int else 0)
        usual = slots.lowest_left(r, low) if has_slots else default.run(s)
        usual = max(low, min(usual, highest))
        if offered.run(s) or r.fixed_level:
            s.rank = r.options.number(LEVEL, label.run(s) or _LEVEL, low, high, usual, hint=hint.run(s))
        else:
            s.rank = usual
        if s.rank > highest and not (r.any_level and r.fixed_level is not None):
            name = r.sheet.name
            r.require(False, say("{name} can cast up to level {most}, not {n}.", name=name, most=highest, n=s.rank))
        r.shape(level=s.rank)

    return whole._replace(run=run)


def _is_only_a_pact_slots(r: Draft[Any]) -> bool:
    """dnd5e asks for a warlock's spell at the level of the slot, which says nothing where no such slot pays."""
    return isinstance(r.command, Cast) and r.command.pact_slot and not r.unsettled


def dialog(definition: Definition, names: Vocabulary, action: str) -> Run:
    """Every option is read before the first roll, whether or not a step needs it."""
    offered = [name for name, spec in definition.option.items() if spec.action == action and name != LEVEL]
    readers = [names.term(name).run for name in offered]
    return lambda s: [read(s) for read in readers]


def exchange(definition: Definition, program: Program, cast: Run, keeps_pact: Callable[[Draft[Any]], object]) -> Any:
    """Without steps of its own for this, real slots are traded as they are. A slot that is not there is a cast."""
    with within("spend_slot"):
        own_spend = program.event(definition.spend_slot, Flow("exchange"))
    with within("restore_slot"):
        restoring = definition.restore_slot or _refund(definition, program.names)
        own_restore = program.event(restoring, Flow("exchange"))
    real_spend = {
        pact: program.event((steps.Pay("pact_slot" if pact else "slot"),), Flow("exchange")) for pact in (False, True)
    }
    has_slots = definition.slots != "replaced"

    def each(r: Draft[Any], levels: Sequence[int], pact: bool, run: Run) -> None:
        s = Scope(r)
        s.named["(pact)"] = pact
        for s.rank in levels[: slots.MOST_AT_ONCE]:
            run(s)

    def spend(r: Draft[Any], levels: Sequence[int], pact: bool) -> None:
        r.require(len(levels) <= slots.MOST_AT_ONCE, say("That is too many slots at once."))
        is_real = has_slots or (keeps_pact(r) and (pact or slots.left(r, levels[0], True)))
        usual = real_spend[pact or not has_slots] if is_real else cast
        each(r, levels, pact, own_spend if definition.spend_slot else usual)

    def restore(r: Draft[Any], levels: Sequence[int], pact: bool) -> bool:
        state, sheet = r.state, r.body.sheet
        if definition.restore_slot or not (has_slots or (pact and keeps_pact(r))):
            each(r, levels, pact, own_restore)
        else:
            for level in levels:
                if slots.restore(r, level, 1, pact):
                    r.note(say("Level {level} slots: {change}", level=level, change="+1"), tone="good")
        return r.state != state or r.body.sheet != sheet

    return SlotExchange(spend, restore, slots.spent_levels) if has_slots else SlotExchange(spend, restore)


def _refund(definition: Definition, names: Vocabulary) -> steps.Steps:
    """A restored slot is worth what a cast of its level takes from the first pool, so that no round trip gains."""
    for step in steps.every_step(definition.spend_slot or definition.cast):
        if isinstance(step, steps.Pay) and isinstance(
            names.counters.get(pool := step.rest_from or step.source), PoolCounter
        ):
            return (steps.Add(pool, step.amount),) if names.is_steady(step.amount, (), "option") else ()
    return ()
