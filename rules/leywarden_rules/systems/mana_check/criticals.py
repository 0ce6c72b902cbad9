"""A natural 20: the caster rolls or chooses a boon."""

from typing import Literal

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.tables import TableRow, draw, harms
from leywarden_rules.sheet import ROUND
from leywarden_rules.state import Entry
from leywarden_rules.systems.mana_check import depletion, harm, outcomes
from leywarden_rules.systems.mana_check.outcomes import Attempt, Effect, instruct
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say

_LABEL = say("Critical success")
_RULE = say("A natural 20 adds a boon, rolled or chosen.")
_CHOOSERS: dict[str, Literal["owner", "gm"]] = {"caster": "owner", "gm": "gm"}
_MOST_DRAWS = 10  # a GM's table may hold nothing but rows to reroll


def reward(r: Draft[Rules], attempt: Attempt) -> None:
    table = r.rules.criticals
    # A question, or the wait for its answer, would give a hidden roll away.
    who = _CHOOSERS.get(r.rules.critical_chooser) if r.public else None
    reroll = r.rules.reroll_idle_reopening and depletion.depleted_from(r) == depletion.LEVELS

    def matters(row: TableRow) -> bool:
        return harms(row) or (reroll and row.effect == "reopen")

    for _ in range(_MOST_DRAWS):
        row = draw(r, table, "critical", _LABEL, chooser=who, tone="good", rule=_RULE, matters=matters, by_keys=True)
        if not (reroll and row and row.effect == "reopen"):
            break
        r.note(say("No level is depleted, so it is rolled again."))
        who = None
    if row:
        outcomes.take_effect(r, row, attempt, EFFECTS)


def _damage(r: Draft[Rules], _row: TableRow, _attempt: Attempt) -> None:
    times = r.rules.critical_multiplier
    if r.rules.critical_damage == "dice":
        r.shape(damage_dice_multiplier=times)
        r.note(say("The spell's damage dice are multiplied by {times}.", times=times), tone="good")
    else:
        r.shape(damage_multiplier=times)
        r.note(say("The spell's damage is multiplied by {times}.", times=times), tone="good")


def _targets(r: Draft[Rules], _row: TableRow, _attempt: Attempt) -> None:
    times = r.rules.critical_multiplier
    r.shape(target_multiplier=times)
    instruct(r, say("Pick up to {times} times as many targets as the spell allows.", times=times))


def _range(r: Draft[Rules], _row: TableRow, _attempt: Attempt) -> None:
    times = r.rules.critical_multiplier
    r.shape(range_multiplier=times)
    if r.spell.range:
        r.note(say("The spell reaches {feet} feet.", feet=r.spell.range * times), tone="good")
    else:
        instruct(r, say("The spell has no range in feet, so the GM says what a longer reach means for it."))


def _second_spell(r: Draft[Rules], row: TableRow, attempt: Attempt) -> None:
    names = ", ".join(target.name for target in attempt.targets)
    text = (
        say(
            "Cast a spell of level {level} or lower at {targets} now, with no action.",
            level=attempt.rank,
            targets=names,
        )
        if names
        else say("Cast a spell of level {level} or lower at the same targets now, with no action.", level=attempt.rank)
    )
    targets = "\n".join(target.actor for target in attempt.targets)
    outcomes.begin_until_turn(r, row, "this", detail=text, data={"rank": attempt.rank, "targets": targets})
    instruct(r, text)


def fits(grant: Entry, attempt: Attempt) -> bool:
    """Many tables do not mark targets, so only marked ones that differ rule a second spell out."""
    first = str(grant.data["targets"]).splitlines()
    same_targets = not first or all(target.actor in first for target in attempt.targets)
    return attempt.rank <= int(grant.data["rank"]) and same_targets


def _teleport(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    feet = r.rules.teleport_feet
    outcomes.begin_timed(r, row, data={"feet": feet})
    instruct(r, say("Once each round, use Teleport on the caster's panel to move up to {feet} feet.", feet=feet))


def _regeneration(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    hp, rounds = r.rules.regeneration, outcomes.rounds_of(r, row)
    # World time moves at the top of a round, so the entry needs a spare one to reach the caster's last turn.
    outcomes.begin(r, row, seconds=(rounds + 1) * ROUND, data={"hp": hp, "rounds": rounds, "done": 0})
    r.note(say("The caster regains {hp} hit point(s) a turn for {rounds} round(s).", hp=hp, rounds=rounds), tone="good")


def _extra_action(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    outcomes.begin_until_turn(r, row, "this")
    instruct(r, say("Take one more action this round."))


EFFECTS: dict[str, Effect] = {
    "damage": _damage,
    "targets": _targets,
    "range": _range,
    "second-spell": _second_spell,
    "reopen": lambda r, _row, _attempt: depletion.reopen(r),
    "resistance": lambda r, row, _attempt: harm.begin_altering(r, row, r.rules.resistant_damage),
    "teleport": _teleport,
    "regeneration": _regeneration,
    "reincarnation": lambda r, row, _attempt: outcomes.begin_timed(r, row),
    "extra-action": _extra_action,
}
