"""Where a ruling is in its life. `actions.py` lists the ways from one status to another."""

from typing import Literal, get_args

from leywarden_rules.views import Outcome

Status = Literal[
    "held",  # it waits for a GM's approval, and has paid and rolled nothing
    "refused",  # the rules do not allow it
    "denied",  # it was held, and a GM said no
    "withdrawn",  # it was held, and its player took it back
    "asking",  # it waits for an answer, and what it did so far is in force
    "standing",  # it is in force, as a success, a failure or neither
    "undone",  # it was in force until a GM undid it or dnd5e aborted its spell
]
WAITING: set[Status] = {"held", "asking"}
IN_FORCE: set[Status] = {"asking", "standing"}
DECIDED: set[Status] = {"refused", *IN_FORCE}
ANY: set[Status] = set(get_args(Status))


def status_of(outcome: Outcome, position: int) -> Status:
    if outcome == "success" or outcome == "failure" or outcome == "done":
        return "standing"
    # The ledger stores an aborted cast as "withdrawn" too, but that one has a position in the fold.
    return "undone" if position and outcome == "withdrawn" else outcome


def first_position(outcome: Outcome, number: int) -> int:
    """A ruling takes its place in the fold with the first version that is in force, and keeps it from then on."""
    return number if status_of(outcome, 0) in IN_FORCE else 0
