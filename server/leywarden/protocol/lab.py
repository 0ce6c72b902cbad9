"""What passes between the balance lab's worker processes and whoever started them."""

from typing import Any

from msgspec import Struct

from leywarden_rules.lab.experiment import Experiment, Subject
from leywarden_rules.lab.tallies import Outline, Tally
from leywarden_rules.text import Words


class Job(Struct, frozen=True):
    experiment: Experiment
    house_rules: dict[str, Any]
    own: Subject | None


class Impossible(Struct, frozen=True, tag=True):
    why: Words


# A worker sends the outline, and then its tallies.
Finding = Outline | list[Tally] | Impossible
