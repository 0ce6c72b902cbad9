"""What performing a spell takes: speech, hands, materials and time."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import say

_CANNOT_ACT = frozenset({"incapacitated", "paralyzed", "petrified", "stunned", "unconscious"})
_CAN_ACT = say("Able to act")
_CAN_SPEAK = say("Able to speak")
_CAN_GESTURE = say("Able to gesture")
_HAS_MATERIALS = say("Has the materials")

_LONG_CASTINGS = frozenset({"minute", "hour", "day"})
_TAKES_LONG = say("This result stands once the whole casting time has passed. If it is interrupted, the GM undoes it.")
_STILL_CASTING = say("It takes longer than a turn. Approve it once it is finished, or deny it if it is interrupted.")
_LOST = {
    "action": say("The spell fails, and the action is lost."),
    "bonus": say("The spell fails, and the bonus action is lost."),
    "reaction": say("The spell fails, and the reaction is lost."),
}
_TIME_LOST = say("The spell fails, and the time spent casting it is lost.")
_FAILURE_RULE = say("A failed spell has no effect, and its points stay spent.")
_MATERIALS_LOST = say("Cross off any materials that the spell would have consumed.")
_MATERIALS_KEPT = say("Its materials are kept.")


def require_components(r: Draft[Rules]) -> None:
    name, needs, conditions, fact = r.sheet.name, r.spell.components, r.sheet.conditions, r.options.fact
    if not _CANNOT_ACT.isdisjoint(conditions) and not fact("can_act", _CAN_ACT, False):
        r.require(False, say("{name} is incapacitated and cannot cast.", name=name))
    if "V" in needs and not fact("can_speak", _CAN_SPEAK, "silenced" not in conditions):
        r.require(False, say("{name} cannot speak the spell's words.", name=name))
    if "S" in needs and not fact("can_gesture", _CAN_GESTURE, True):
        r.require(False, say("{name} cannot make the spell's gestures.", name=name))
    if "M" in needs and not fact("has_materials", _HAS_MATERIALS, True):
        r.require(False, say("{name} lacks the spell's materials.", name=name))


def wait_for_long_casting(r: Draft[Rules], command: Cast) -> bool:
    """The check comes at the end of a casting, which in a fight is many turns away."""
    waits = command.in_combat and r.spell.activation in _LONG_CASTINGS and r.rules.long_castings_wait
    if waits:
        r.hold(_STILL_CASTING)
    return waits


def note_time_and_materials(r: Draft[Rules], *, waited: bool) -> None:
    spell = r.spell
    takes_long = r.as_ritual or spell.activation in _LONG_CASTINGS
    if takes_long and not waited:
        r.note(_TAKES_LONG, tone="instruction")
    if r.succeeds:
        if spell.material_gp:
            text = say("It needs materials worth {gp} gp. Cross them off if it consumes them.", gp=spell.material_gp)
            r.note(text, tone="instruction")
        return
    r.note(_TIME_LOST if takes_long else _LOST.get(spell.activation, _TIME_LOST), rule=_FAILURE_RULE, tone="bad")
    if "M" in spell.components and r.rules.failure_consumes_materials:
        r.note(_MATERIALS_LOST, tone="instruction")
    elif spell.material_gp:
        r.note(_MATERIALS_KEPT)
