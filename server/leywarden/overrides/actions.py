"""Every amendment: who may make it, from which status to which, and how the next version is made."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple, cast

from leywarden import secrecy
from leywarden.errors import Rejected
from leywarden.ledger.records import Record
from leywarden.overrides import edits
from leywarden.overrides.delivery import CAST_LIVE, CLAIM, CLAIM_FAILED, LIVE_FAILED, Move
from leywarden.overrides.lifecycle import ANY, DECIDED, IN_FORCE, Status, status_of
from leywarden.protocol.replies import Control
from leywarden.protocol.requests import Amend
from leywarden_rules.commands import Cast, Command, Join
from leywarden_rules.ruling.case import Decision, Tweaks
from leywarden_rules.text import Words, say
from leywarden_rules.views import Outcome

Fits = Callable[[Decision], object]  # whether the card of this decision offers an action


class Redecide(NamedTuple):
    """Run the rules again with the tweaks that `edit` returns."""

    edit: Callable[[edits.Edit], Tweaks] = lambda edit: edit.tweaks
    fits: Fits | None = None
    shows_options: bool = False  # its form lists the options and facts that the ruling read
    rolls_on_apply: bool = False  # its preview rolls no dice, so a GM cannot fish for a result


class Cancel(NamedTuple):
    """Take back the ruling's events and sheet changes."""

    outcome: Outcome


class Restore(NamedTuple):
    """Bring back the last version that was in force."""


class Reveal(NamedTuple):
    """Show players all of it."""


class Keep(NamedTuple):
    """Change nothing but the delivery."""


class Action(NamedTuple):
    name: str
    who: Literal["gm", "asked", "owner", "server"]  # a GM may also act for the one who is asked, and for an owner
    start: set[Status]
    end: set[Status] | None  # None keeps the status
    step: Redecide | Cancel | Restore | Reveal | Keep
    title: Words = ""  # heads its preview, and for a GM's action its line in the card's history
    warning: Words = ""  # for its preview
    move: Move | None = None
    only_if: Callable[[Record], object] = lambda _: True


# A card lists its controls in this order. Of several rows with one name, the first that applies is taken.
# fmt: off
ACTIONS = (
    #      name       who   from          to
    Action("undo",    "gm", IN_FORCE,     {"undone"}, Cancel("undone"), title=say("Undone")),
    Action("redo",    "gm", {"undone"},   IN_FORCE,   Restore(), title=say("Restored")),
    Action("allow",   "gm", {"refused"},  DECIDED,    Redecide(edits.allow, lambda d: d.waivable),
           title=say("Let through")),
    Action("reroll",  "gm", IN_FORCE,     DECIDED,    Redecide(edits.reroll, lambda d: d.dice, rolls_on_apply=True),
           title=say("Rerolled"), warning=say("The dice are rolled when you apply this.")),
    Action("die",     "gm", IN_FORCE,     DECIDED,    Redecide(edits.set_dice, lambda d: d.dice), title=say("Die set")),
    Action("succeed", "gm", IN_FORCE,     DECIDED,
           Redecide(edits.succeed, lambda d: d.checked and d.outcome != "success"), title=say("Success forced")),
    Action("fail",    "gm", IN_FORCE,     DECIDED,
           Redecide(edits.fail, lambda d: d.checked and d.outcome != "failure"), title=say("Failure forced")),
    Action("cost",    "gm", DECIDED,      DECIDED,
           Redecide(edits.set_cost, lambda d: d.cost is not None), title=say("Cost changed")),
    Action("row",     "gm", IN_FORCE,     DECIDED,
           Redecide(edits.pick_rows, lambda d: d.random_tables), title=say("Row picked")),
    Action("fact",    "gm", DECIDED,      DECIDED,
           Redecide(edits.correct, lambda d: d.fields, shows_options=True), title=say("Details corrected")),
    Action("approve", "gm", {"held", "denied", "withdrawn"}, DECIDED,
           Redecide(edits.approve, shows_options=True), title=say("Approved")),
    Action("deny",    "gm", {"held"},     {"denied"}, Cancel("denied"), title=say("Denied")),
    Action("reveal",  "gm", ANY,          None,       Reveal(),
           title=say("Revealed"), warning=say("Players will see the whole card. It cannot be hidden again.")),

    Action("answer",   "asked", {"asking"},   DECIDED,       Redecide(edits.answer), title=say("Answered")),
    Action("withdraw", "owner", {"held"},     {"withdrawn"}, Cancel("withdrawn")),
    Action("claim",    "owner", {"standing"}, None,          Keep(), move=CLAIM, only_if=lambda r: r.plan),
    Action("missed",   "owner", ANY,          None,          Keep(), move=LIVE_FAILED,
           only_if=lambda r: not (r.unsettled and isinstance(r.command, Cast))),
    Action("abort",    "owner", {"standing"}, {"undone"},    Cancel("withdrawn"), move=LIVE_FAILED,
           only_if=lambda r: r.plan),
    Action("abort",    "owner", {"standing"}, None,          Keep(), move=CLAIM_FAILED, only_if=lambda r: r.plan),

    # Its question has lost its point; see `lapsing.py`.
    Action("lapse", "server", {"asking"}, DECIDED, Redecide(edits.lapse)),
    # A player cast the spell offline without having heard the ruling. It is charged, or else it loses its button.
    Action("settle", "server", {"held", "refused", "denied", "withdrawn"}, DECIDED, Redecide(), move=CAST_LIVE,
           only_if=lambda r: not (r.position or r.unsettled)),
    Action("settle", "server", {"standing"}, None, Keep(), move=CAST_LIVE,
           only_if=lambda r: r.plan and not r.unsettled),
)
# fmt: on

_NAMED = {action.name: [row for row in ACTIONS if row.name == action.name] for action in ACTIONS}
# Whoever may let a plan go off may also say how that went.
_DELIVERING = {action.name for action in ACTIONS if action.move and action.who == "owner"}


@cache
def _stored_controls(outcome: Outcome, was_in_force: bool) -> tuple[tuple[Control, Fits | None], ...]:
    status = status_of(outcome, was_in_force)
    rows = (a for a in ACTIONS if a.who == "gm" and status in a.start and not isinstance(a.step, Reveal))
    return tuple((cast(Control, a.name), a.step.fits if isinstance(a.step, Redecide) else None) for a in rows)


def controls_for(command: Command, decision: Decision) -> tuple[Control, ...]:
    """The controls that are stored with a decision."""
    if type(command) is Join or decision.card is None:
        return ()
    return tuple([name for name, fits in _stored_controls(decision.outcome, False) if fits is None or fits(decision)])


def controls_when_cancelled(outcome: Outcome, position: int) -> tuple[Control, ...]:
    return tuple(name for name, _ in _stored_controls(outcome, bool(position)))


def controls(record: Record) -> tuple[Control, ...]:
    """All that a GM can do to this version."""
    return (*record.controls, "reveal") if secrecy.can_be_revealed(record) else record.controls


def applicable(name: str, record: Record) -> Action | None:
    status = status_of(record.outcome, record.position)
    for action in _NAMED.get(name, ()):
        if status in action.start and action.only_if(record):
            offered = action.who != "gm" or name in controls(record)
            if offered and (action.move is None or action.move.start == record.delivery):
                return action
    return None


def permitted(request: Amend, current: Record) -> Action:
    """The row that a browser's request takes. Raises Rejected if this user cannot make it on this version."""
    who = _NAMED[request.action][0].who if request.action in _NAMED else "server"
    if who == "server":
        raise Rejected("invalid", say("There is no amendment called {action}.", action=request.action))
    if not request.by.gm:
        question = current.card.question if current.card else None
        if who == "gm" or request.preview or request.seal or (who == "asked" and question and question.who == "gm"):
            raise Rejected("forbidden", say("Only a GM can override a ruling."))
        wielder = current.plan.wielder if current.plan and request.action in _DELIVERING else ""
        if not request.actor or request.actor not in (current.actor, wielder):
            raise Rejected("forbidden", say("That ruling is for another player's character."))
    if request.revision != current.number and (who == "gm" or (who == "asked" and request.revision)):
        name = (current.amended_by or current.by).name
        raise Rejected("conflict", say("{name} changed this ruling first, so nothing was done. Look again.", name=name))
    if action := applicable(request.action, current):
        return action
    raise Rejected("invalid" if who == "gm" else "conflict", say("That can no longer be done to this ruling."))
