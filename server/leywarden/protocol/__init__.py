"""The websocket messages, defined once. The JSON Schema and the module's types are generated from these."""

from functools import reduce
from operator import or_
from typing import Any

VERSION = 2


def union_of(base: type) -> Any:
    """Every kind of request or of reply, as the union that msgspec decodes."""
    kinds: list[type] = base.__subclasses__()
    return reduce(or_, map(union_of, kinds)) if kinds else base
