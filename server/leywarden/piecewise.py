"""JSON for large values. One call of msgspec holds up every thread, so long collections are taken an item at a time."""

import json
import json.scanner
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from leywarden import limits

_HOLE = b"\0"  # JSON never has this byte
_encode = msgspec.json.Encoder().encode


class Written:
    """Stands for a value whose JSON is at hand, and is not copied."""

    def __init__(self, text: bytes) -> None:
        self.text = text


def parts(value: object) -> list[bytes]:
    """Its JSON in order. Joining many megabytes lets other threads run."""
    items: list[bytes] = []
    between = _encode(_hollowed(value, items)).split(_HOLE)
    return [*chain.from_iterable(zip(between, items, strict=False)), between[-1]]


def as_json(value: object) -> bytes:
    return b"".join(parts(value))


def is_tangled(text: bytes) -> bool:
    """Whether it may hold so many lists and objects that one call of msgspec would take too long."""
    return len(text) > limits.LOOP_BYTES and text.count(b"[") + text.count(b"{") > limits.LOOP_BRACKETS


def decoded(text: bytes) -> Any:
    """Gives and raises what `msgspec.json.decode` does, but lets other threads run between the values."""
    if len(text) <= limits.LOOP_BYTES:
        return msgspec.json.decode(text)
    msgspec.json.decode(text, type=msgspec.Raw)  # a quick check, since the standard library takes more than JSON
    decoder = json.JSONDecoder(parse_float=msgspec.json.decode, parse_int=msgspec.json.decode)
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(text.decode())


def _hollowed(value: Any, items: list[bytes]) -> Any:
    """A copy with a hole for each item of a long collection. Their JSON is added to `items`."""
    if isinstance(value, Written):
        items.append(value.text)
        return msgspec.Raw(_HOLE)
    if isinstance(value, msgspec.Struct):
        return replace(value, **{name: _hollowed(inner, items) for name, inner in asdict(value).items()})
    if isinstance(value, dict) and len(value) <= limits.LOOP_ITEMS:
        return {key: _hollowed(item, items) for key, item in value.items()}
    if not (isinstance(value, dict | tuple | list) and len(value) > limits.LOOP_ITEMS):
        return value
    for item in value.values() if isinstance(value, dict) else value:
        items.append(_encode(item))  # noqa: PERF401 - `extend` would keep the interpreter until its end
    hole = msgspec.Raw(_HOLE)
    return dict.fromkeys(value, hole) if isinstance(value, dict) else [hole] * len(value)
