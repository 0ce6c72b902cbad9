"""Wild magic. A surge comes on top of a cast and never changes its outcome."""

from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Check
from leywarden_rules.mechanics.tables import draw, enact, harms
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.londolon.caster import caster_type
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import say

_LABEL = say("Wild magic surge")
_RULE = say("A wizard whose check shows a 1 sets off wild magic, whether or not the spell works.")
_WATCH_THE_ATTACK = say("If the attack die shows a 1, the GM rolls a surge with the button below.")


def can_surge(r: Draft[Rules]) -> bool:
    return caster_type(r) in r.rules.who_surges


def after_cast(r: Draft[Rules], check: Check | None, attack: bool) -> bool:
    """Gives whether the cast surged."""
    if not can_surge(r):
        return False
    if check and check.fumble:
        with r.in_view():
            _surge(r)
        return True
    if attack and r.rules.attack_ones_surge and r.succeeds:
        r.note(_WATCH_THE_ATTACK, tone="instruction")
        r.offer(SURGE.id)
    return False


def _surge(r: Draft[Rules]) -> None:
    if row := draw(
        r, r.rules.surge_table, "surge", _LABEL, tone="instruction", rule=_RULE, matters=harms, by_keys=True
    ):
        enact(r, row, "surge")
    r.report(surged=True)


def may_get_up(_: Draft[Rules], entry: Entry) -> bool:
    """A surge knocks its caster down, but does not hold them there."""
    return entry.kind == "surge" and entry.statuses == ("prone",) and entry.seconds is None


SURGE: Action[Rules] = Action("surge", say("Roll a wild magic surge"), _surge, can_surge, "gm")
