"""What the server hands the balance lab's process. It answers with the replies that a browser gets."""

from typing import Any

from msgspec import Struct

from leywarden_rules.lab.experiment import Experiment, Subject


class Job(Struct, frozen=True):
    id: str
    experiment: Experiment
    house_rules: dict[str, Any]
    own: Subject | None
