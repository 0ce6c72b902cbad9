"""House rules as one TOML file."""

import re
import tomllib
from typing import Any

from leywarden_rules.house_rules.catalogue import RuleError
from leywarden_rules.house_rules.layers import Document

DEEPEST = 32


def from_toml(text: str) -> Document:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise RuleError(f"The file is not valid TOML: {error}{_lookalike(text, str(error))}") from error
    except (RecursionError, ValueError) as error:
        raise RuleError("The file is nested too deep or holds a number that is too long") from error
    check_depth(document)
    return document


def _lookalike(text: str, error: str) -> str:
    """Word processors and web pages put in characters that a GM cannot tell from the right ones."""
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if re.search("[\u201c\u201d\u201e]", line):
        return '. That line has curly quotes; type straight ones (")'
    return ". That line has a no-break space; type its spaces again" if "\xa0" in line else ""


def to_toml(document: Document) -> str:
    import tomli_w

    return tomli_w.dumps(document)


def check_depth(value: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise RuleError(f"It is nested more than {DEEPEST} deep")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        check_depth(inner, depth + 1)
