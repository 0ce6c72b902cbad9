"""Where a ruling is in its life. `actions.py` lists the ways from one status to another."""

from enum import Flag, auto

from leywarden_rules.views import Outcome


class Status(Flag):
    HELD = auto()  # it waits for a GM's approval, and has paid and rolled nothing
    REFUSED = auto()  # the rules do not allow it
    DENIED = auto()  # it was held, and a GM said no
    WITHDRAWN = auto()  # it was held, and its player took it back
    ASKING = auto()  # it waits for an answer, and what it did so far is in force
    STANDING = auto()  # it is in force, as a success, a failure or neither
    UNDONE = auto()  # it was in force until a GM undid it or dnd5e aborted its spell

    WAITING = HELD | ASKING
    IN_FORCE = ASKING | STANDING
    DECIDED = IN_FORCE | REFUSED
    ANY = DECIDED | HELD | DENIED | WITHDRAWN | UNDONE


_BY_OUTCOME: dict[Outcome, Status] = {
    "held": Status.HELD,
    "refused": Status.REFUSED,
    "denied": Status.DENIED,
    "withdrawn": Status.WITHDRAWN,
    "asking": Status.ASKING,
    "undone": Status.UNDONE,
}


def status_of(outcome: Outcome, position: int) -> Status:
    """The ledger stores an aborted cast as "withdrawn" too, but only that one has a position in the fold."""
    return Status.UNDONE if position and outcome == "withdrawn" else _BY_OUTCOME.get(outcome, Status.STANDING)


def first_position(outcome: Outcome, number: int) -> int:
    """A ruling takes its place in the fold with the first version that is in force, and keeps it from then on."""
    return 0 if outcome in ("held", "refused") else number
