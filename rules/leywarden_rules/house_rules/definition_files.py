"""Writes a definition as a file for people to read: a section for each part and step, and no endless line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from leywarden_rules.definitions.format import Definition
from leywarden_rules.house_rules import definitions

_WIDTH = 110
_FIRST = ("do", "if")
_INLINE = ("bands", "classes", "defaults")


def to_file(definition: Definition) -> str:
    return "\n".join(_section(definitions.stored(definition), ())).lstrip("\n") + "\n"


def _section(table: dict[str, Any], path: tuple[str, ...], heading: str = "") -> Iterator[str]:
    keys = sorted(table, key=lambda key: _FIRST.index(key) if "do" in table and key in _FIRST else len(_FIRST))
    inner = [key for key in keys if _has_sections(key, table[key], path)]
    if heading and (heading.startswith("[[") or len(inner) < len(keys) or not keys):
        yield f"\n{heading}"
    yield from (_line(key, table[key]) for key in keys if key not in inner)
    for key in inner:
        name = ".".join(map(_key, (*path, key)))
        if isinstance(table[key], dict):
            yield from _section(table[key], (*path, key), f"[{name}]")
        else:
            for each in table[key]:
                yield from _section(each, (*path, key), f"[[{name}]]")


def _has_sections(key: str, value: object, path: tuple[str, ...]) -> bool:
    if isinstance(value, dict):
        is_a_name = len(path) == 1
        return is_a_name or key not in _INLINE or len(_inline(value)) > _WIDTH - len(key)
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    return key != "rows" or any(len(_inline(row)) > _WIDTH for row in value)


def _line(key: str, value: object) -> str:
    line = f"{_key(key)} = {_inline(value)}"
    if isinstance(value, list) and value and (len(line) > _WIDTH or key == "rows"):
        return f"{_key(key)} = [\n" + "".join(f"    {_wrapped(each)},\n" for each in value) + "]"
    return f"{_key(key)} = {_wrapped(value)}" if len(line) > _WIDTH else line


def _wrapped(value: object) -> str:
    if not isinstance(value, str) or len(value) <= _WIDTH - 10:
        return _inline(value)
    # A backslash at a line's end also takes the spaces after it, so each line must start with a word.
    lines = [""]
    for word in re.split(r"(?<= )(?=\S)", _escaped(value)):
        if lines[-1].strip() and len(lines[-1] + word) > _WIDTH - 10:
            lines.append("")
        lines[-1] += word
    return '"""' + ("" if value.startswith(" ") else "\\\n    ") + "\\\n    ".join(lines) + '"""'


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    return f"'{value}'" if '"' in value and "'" not in value and value.isprintable() else f'"{_escaped(value)}"'


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else f'"{_escaped(key)}"'
