"""JSON for large values. One call of msgspec holds up every thread, so long collections are taken an item at a time."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from leywarden import limits

S = TypeVar("S", bound=msgspec.Struct)
_encode = msgspec.json.Encoder().encode


def encoded(value: S) -> S:
    """A copy in which the items of long collections are JSON already. It is good only for encoding."""
    return replace(value, **{name: _pieces(inner) for name, inner in asdict(value).items()})


def _pieces(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return encoded(value)
    if isinstance(value, dict):
        long = len(value) > limits.LOOP_ITEMS
        return {key: msgspec.Raw(_encode(item)) if long else _pieces(item) for key, item in value.items()}
    if isinstance(value, tuple | list) and len(value) > limits.LOOP_ITEMS:
        return [msgspec.Raw(_encode(item)) for item in value]
    return value
