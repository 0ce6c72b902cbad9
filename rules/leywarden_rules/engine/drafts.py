"""A draft as the engine holds it."""

from typing import Any

from leywarden_rules.draft import Draft
from leywarden_rules.system import System


class EngineDraft(Draft[Any]):
    """The engine calls every hook of the system, so it needs the whole type."""

    __slots__ = ()
    system: System[Any]
