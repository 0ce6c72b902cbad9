"""House rules as one TOML file."""

import tomllib
from typing import Any

from leywarden_rules.house_rules.layers import Document, RuleError

DEEPEST = 32


def from_toml(text: str) -> Document:
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise RuleError(f"The file is not valid TOML: {error}") from error
    except (RecursionError, ValueError) as error:
        raise RuleError("The file is nested too deep or holds a number that is too long") from error
    check_depth(document)
    return document


def to_toml(document: Document) -> str:
    import tomli_w

    return tomli_w.dumps(document)


def check_depth(value: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise RuleError(f"It is nested more than {DEEPEST} deep")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        check_depth(inner, depth + 1)
