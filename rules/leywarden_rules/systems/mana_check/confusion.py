"""The mishap that confuses its caster, as the edition's Confusion spell would."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.directions import roll_direction
from leywarden_rules.mechanics.tables import TableRow, draw
from leywarden_rules.systems.mana_check.outcomes import Attempt, begin_until_turn
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import say

CONFUSION = "confusion"
_LOST_ACTIVATIONS = {"2014": ("reaction",), "2024": ("reaction", "bonus")}


def confuse(r: Draft[Rules], row: TableRow, _attempt: Attempt) -> None:
    legacy = r.sheet.edition == "2014"
    rule = (
        say("A confused creature takes no reactions.")
        if legacy
        else say("A confused creature takes no reactions or bonus actions.")
    )
    label = say("On their next turn")
    behaviour = draw(r, r.rules.confusion, CONFUSION, label, tone="instruction", rule=rule, colour=True)
    effect = behaviour.effect if behaviour else ""
    if effect == "wander":
        roll_direction(r, 8 if legacy else 4)
    idle = {"idle": 1} if effect in ("wander", "no-action") else {}
    begin_until_turn(r, row, "next", detail=behaviour.words if behaviour else row.words, data=idle)


def require_wits(r: Draft[Rules]) -> None:
    for entry in r.entries(CONFUSION):
        blocked = "idle" in entry.data or r.spell.activation in _LOST_ACTIVATIONS[r.sheet.edition]
        r.require(not blocked, say("{name} is too confused to cast this.", name=r.sheet.name))
