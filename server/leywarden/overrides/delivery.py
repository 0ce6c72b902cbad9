"""Whether Foundry has cast a ruling's spell. This outlasts the ruling's versions, so no override casts it twice."""

from typing import NamedTuple

from leywarden.protocol.replies import Delivery


class Move(NamedTuple):
    start: Delivery
    end: Delivery


CAST_LIVE = Move("ready", "live")  # the browser that asked for the cast casts it, with no further click
CLAIM = Move("ready", "claimed")  # someone used the card's one-shot button
LIVE_FAILED = Move("live", "ready")
CLAIM_FAILED = Move("claimed", "ready")
