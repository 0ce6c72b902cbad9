"""JSON for large values. One call of msgspec holds up every thread, so long collections are taken an item at a time."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from leywarden import limits

S = TypeVar("S", bound=msgspec.Struct)
_encode = msgspec.json.Encoder().encode


def encoded(value: S) -> S:
    """A copy in which the items of long collections are JSON already. It is good only for encoding."""
    changes: dict[str, Any] = {}
    for name, items in asdict(value).items():
        if isinstance(items, msgspec.Struct):
            changes[name] = encoded(items)
        elif isinstance(items, tuple) and len(items) > limits.LOOP_ITEMS:
            changes[name] = [msgspec.Raw(_encode(item)) for item in items]
        elif isinstance(items, dict) and len(items) > limits.LOOP_ITEMS:
            changes[name] = {key: msgspec.Raw(_encode(item)) for key, item in items.items()}
    return replace(value, **changes)
