"""Collects all translatable text into the module's English language file."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from leywarden_rules import house_rules, systems
from leywarden_rules.definitions import forms, glossary
from leywarden_rules.systems import presets

_CALL = re.compile(
    r"""(?<![\w.$])t\(\s*(?:(?P<literal>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*[,)]|(?P<other>\w*))"""
)
# These pass on text that is collected where it is written: the server's templates, and its schemas' titles.
_PASSES_DATA = {
    ("views/text.mjs", "template"),
    ("views/text.mjs", "text"),
    ("console/rules/setting.mjs", "text"),
    ("console/system/grammar.mjs", "text"),
}


def language_file(root: Path) -> str:
    templates = {
        *(text for folder in ("rules", "server") for path in (root / folder).rglob("*.py") for text in _said(path)),
        *forms.texts(),
        *glossary.texts(),
        *_translated(root / "foundry-module"),
        *(text for section in (house_rules.EVERY_SYSTEM, *systems.SHIPPED) for text in _of_settings(section)),
        *(text for preset in presets.IDS for text in _of_settings(preset)),
        *(presets.heading(preset)[key] for preset in presets.IDS for key in ("summary", "group")),
    }
    # Foundry reads a dot in a key as nesting.
    keyed = {template.replace(".", "_"): template for template in sorted(templates) if template}
    return json.dumps({"LEYWARDEN": keyed}, indent=2, ensure_ascii=False) + "\n"


def _said(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(func=ast.Name("say"), args=[ast.Constant(str(template))]):
                yield template
            case ast.Call(func=ast.Name("say")):
                sys.exit(f"{path}:{node.lineno}: say() needs a literal template, or it cannot be translated")


def _translated(module: Path) -> Iterator[str]:
    for path in module.rglob("*.mjs"):
        source = path.read_text("utf-8")
        for call in _CALL.finditer(source):
            if call["literal"]:
                yield ast.literal_eval(call["literal"])
            elif (path.relative_to(module).as_posix(), call["other"]) not in _PASSES_DATA:
                line = source.count("\n", 0, call.start()) + 1
                sys.exit(f"{path}:{line}: t() needs a literal template, or it cannot be translated")


def _of_settings(section: str) -> Iterator[str]:
    for setting in house_rules.schema(section)["properties"].values():
        yield from (setting["title"], setting["description"])
        if setting.get("widget") == "table":
            for row in setting["default"]["rows"]:
                yield from (row.get("name", ""), row["text"])
