"""JSON for large values. One call of msgspec holds up every thread, so long collections are taken an item at a time."""

import json
import json.scanner
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from leywarden import limits

S = TypeVar("S", bound=msgspec.Struct)
_encode = msgspec.json.Encoder().encode


def encoded(value: S) -> S:
    """A copy in which the items of long collections are JSON already. It is good only for encoding."""
    return replace(value, **{name: _pieces(inner) for name, inner in asdict(value).items()})


def as_json(value: object) -> bytes:
    return _encode(_pieces(value))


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


def _pieces(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return encoded(value)
    if isinstance(value, dict):
        long = len(value) > limits.LOOP_ITEMS
        return {key: msgspec.Raw(_encode(item)) if long else _pieces(item) for key, item in value.items()}
    if isinstance(value, tuple | list) and len(value) > limits.LOOP_ITEMS:
        return [msgspec.Raw(_encode(item)) for item in value]
    return value
