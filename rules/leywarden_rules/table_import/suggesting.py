"""The layout that a preview opens with. The GM sees it and has the last word, so it only needs to be right mostly."""

import difflib
import re
from collections.abc import Collection, Sequence
from typing import get_args

from leywarden_rules.house_rules import RuleError
from leywarden_rules.table_import.faces import meant_as_faces
from leywarden_rules.table_import.splitting import split
from leywarden_rules.table_preview import MOST_COLUMNS, Role, Separator, TableLine
from leywarden_rules.text import slug

_SAMPLE = 200  # lines
_ROLES: dict[str, Role] = {
    **{slug(role): role for role in get_args(Role) if role != "unused"},
    **dict.fromkeys(("roll", "die", "dice", "die-roll", "dice-roll", "number", "no"), "range"),
    "min": "low",
    "from": "low",
    "max": "high",
    "to": "high",
    "title": "name",
    "description": "text",
}
_PROSE = ("effect", "effects", "result", "outcome", "surge", "event")  # only the cells say whether text or a name
_DICE = re.compile(r"(?:roll\W*)?\(?(\d{0,2}d(?:\d{1,5}|%)(?:\s*[+-]\s*\d*d?\d+)*)\)?(?:\s*(?:roll|result|effect))?")


def separator(text: str) -> Separator:
    """Prose is full of commas, so go by which one sets faces and headings apart on the most lines."""

    def fit(candidate: Separator) -> float:
        try:
            lines = split(text, candidate, _SAMPLE)
        except RuleError:
            lines = split(text.replace('"', "'"), candidate, _SAMPLE)
        cut = [line for line in lines if len(line.cells) > 1]
        if candidate in ("tab", "bar") and 2 * len(cut) > len(lines):
            return 2 * _SAMPLE
        marked = sum(_has_faces(line) or _is_header(line) for line in cut)
        if candidate == "number":
            return marked - 0.5 if 2 * marked >= len(lines) else 0
        return marked + (len(cut) if any(map(_is_header, cut)) else 0)

    candidates: tuple[Separator, ...] = ("tab", "bar", "comma", "semicolon", "number")
    fits = {candidate: fit(candidate) for candidate in candidates}
    best = max(candidates, key=fits.__getitem__)
    return best if fits[best] > 0 else "none"


def headings(lines: Sequence[TableLine]) -> tuple[int, ...]:
    """Titles and the header above the rows, the header's repeats, and lone remarks between numbered rows."""
    first = next((n for n, line in enumerate(lines) if _has_faces(line) and len(_filled(line)) > 1), None)
    named = [n for n, line in enumerate(lines[:10][:first]) if _is_header(line)]
    numbered = first is not None and 2 * sum(map(_has_faces, lines[first:])) >= len(lines) - first
    count = named[-1] + 1 if named else first or 0 if numbered else int(_is_title(lines))
    above = [_filled(line) for line in lines[:count][-10:]]

    def is_remark(line: TableLine) -> bool:
        cells = _filled(line)
        return numbered and len(cells) == 1 and bool(line.cells[0].strip()) and not cells[0][0].isdigit()

    return tuple(line.number for n, line in enumerate(lines) if n < count or _filled(line) in above or is_remark(line))


def columns(header: Sequence[str], cells: Sequence[Sequence[str]], effects: Collection[str]) -> tuple[Role, ...]:
    """`cells` has each column's cells, and `header` its heading or ""."""
    roles: list[Role] = []
    for heading in header:
        role = _role(heading)
        roles.append("unused" if role in roles and role != "text" else role)
    free = [n for n, role in enumerate(roles) if role == "unused" and any(cells[n])]
    numeric = [n for n in free if 2 * sum(map(meant_as_faces, cells[n][:_SAMPLE])) >= len(cells[n][:_SAMPLE])]
    if "range" in roles and ("low" in roles or "high" in roles):
        roles[roles.index("range")] = "unused" if "low" in roles else "low"
    elif numeric and not {"range", "low", "weight"} & set(roles):
        pair = numeric[0] + 1 in numeric and not header[numeric[0] + 1]
        roles[numeric[0] : numeric[0] + 1 + pair] = ["low", "high"] if pair else ["range"]

    prose = [n for n in free if n not in numeric]
    likely = [n for n in prose if slug(header[n]) in _PROSE]
    if "text" not in roles and prose:
        roles[max(likely or prose, key=lambda n: sum(map(len, cells[n])))] = "text"
    for n in likely if any(header) else prose:
        if roles[n] != "unused":
            continue
        if header[n] and all(cell in effects for cell in cells[n] if cell):
            roles[n] = "effect"
        else:
            # Without a header, a next cell in lower case is the rest of a sentence that was cut at a comma.
            whole = header[n] or (n + 1 < len(cells) and not any(cell[:1].islower() for cell in cells[n + 1]))
            roles[n] = "name" if whole and "name" not in roles and "text" not in roles[:n] else "text"
    return tuple(roles)


def dice(heading_lines: Sequence[TableLine]) -> str:
    found = (_DICE.fullmatch(cell.casefold()) for line in heading_lines for cell in _filled(line))
    return next((match[1] for match in found if match), "")


def _role(heading: str) -> Role:
    if heading == "#" or _DICE.fullmatch(heading.casefold()):
        return "range"
    if slug(heading) in _PROSE:
        return "unused"
    close = difflib.get_close_matches(slug(heading[:50]), _ROLES, 1, 0.85)
    return _ROLES[close[0]] if close else "unused"


def _filled(line: TableLine) -> list[str]:
    return [cell.strip() for cell in line.cells[:MOST_COLUMNS] if cell.strip()]


def _has_faces(line: TableLine) -> bool:
    return any(map(meant_as_faces, _filled(line)))


def _is_header(line: TableLine) -> bool:
    """A row such as "Healing, You feel better." must not pass for one."""
    cells = _filled(line)
    known = [slug(cell) in _ROLES or slug(cell) in _PROSE or _DICE.fullmatch(cell.casefold()) for cell in cells]
    if len(cells) == 1:
        return bool(known[0]) and _role(cells[0]) in ("unused", "range", "text", "name")
    return any(known) and not any(meant_as_faces(cell) or len(cell.split()) > 3 or _ends(cell) for cell in cells)


def _ends(cell: str) -> bool:
    return len(cell) > 3 and cell.rstrip("\"'\u201d\u2019)").endswith((".", "!", "?", "\u2026"))


def _is_title(lines: Sequence[TableLine]) -> bool:
    """In a plain list, the first line is one if only it is no sentence, is narrower, or has a blank line below."""
    if len(lines) < 3:
        return False
    first, *rest = lines[:_SAMPLE]
    text = _filled(first)[-1]
    return (
        text.startswith("#")
        or text.endswith(":")
        or (not _ends(text) and 4 * sum(_ends(_filled(line)[-1]) for line in rest) >= 3 * len(rest))
        or all(len(_filled(line)) > len(_filled(first)) for line in rest)
        or (rest[0].number - first.number > 1 + text.count("\n") and rest[1].number - rest[0].number == 1)
    )
