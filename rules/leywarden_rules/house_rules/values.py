"""Reads one setting's value as a GM typed it, and says in a GM's words what is wrong with it."""

import difflib
import re
from collections.abc import Collection
from typing import Any

import msgspec
from msgspec import inspect

from leywarden_rules import formulas
from leywarden_rules.definitions.format import Table
from leywarden_rules.definitions.mistakes import Mistake, suggestion, within
from leywarden_rules.mechanics.tables import AMOUNT_PATTERN, RandomTable, TableRow
from leywarden_rules.text import slug

_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_PLAIN = {inspect.BoolType: bool, inspect.IntType: int, inspect.StrType: str}
_LONGEST_QUOTE = 40


def read(value: object, annotation: Any, info: inspect.Type) -> Any:
    """`info` describes the annotation."""
    return _converted(_tidy(value, info), annotation)


def _converted(tidied: object, annotation: Any) -> Any:
    try:
        return msgspec.convert(tidied, annotation, strict=False)
    except msgspec.ValidationError as error:
        # What is left are the checks that a structure makes of itself, which are already sentences.
        cause, _, path = str(error).partition(" - at `$")
        rows = "".join(f"row {int(index) + 1}: " for index in re.findall(r"rows\[(\d+)\]", path))
        raise Mistake(rows + cause) from error


def check_effects(table: RandomTable, known: Collection[str]) -> None:
    for number, row in enumerate(table.rows, 1):
        try:
            if row.table:
                check_effects(row.table, known)
            check_effect(row, known)
        except Mistake as error:
            raise Mistake(f"row {number}: {error}") from error


def check_effect(row: TableRow, known: Collection[str]) -> None:
    if row.effect and row.effect not in known:
        hint = suggestion(row.effect, known) if known else "; it has none, so put what happens in the text"
        raise Mistake(f'"{row.effect}" is not an effect of this table{hint}')


def extra(info: inspect.Type) -> dict[str, Any]:
    return (info.extra_json_schema or {}) if isinstance(info, inspect.Metadata) else {}


def _tidy(value: Any, info: inspect.Type) -> Any:
    """Try out formulas wherever they stand, and take names, choices and dice however they are spelled."""
    match info:
        case inspect.Metadata() if "variables" in extra(info):
            return _formula(value, extra(info)["variables"])
        case inspect.Metadata() if "holds" in extra(info):
            return _held(value, info)
        case inspect.Metadata():
            return _tidy(value, info.type)
        case inspect.UnionType() if value is not None:
            kinds = [kind for kind in info.types if not isinstance(kind, inspect.NoneType)]
            if all(getattr(kind, "tag", None) for kind in kinds):
                return _step(_section(value), kinds)
            if (
                len(kinds) > 1
                and {type(kind) for kind in kinds} <= _PLAIN.keys()
                and type(value) not in _PLAIN.values()
            ):
                raise Mistake(f"it must be true or false, a whole number or text, not {_quoted(value)}")
            return _tidy(value, kinds[0]) if len(kinds) == 1 else value
        case inspect.LiteralType():
            return _choice(value, info)
        case inspect.BoolType():
            if str(value).strip().casefold() not in _FLAGS:
                raise Mistake(f"it must be true or false, not {_quoted(value)}")
            return _FLAGS[str(value).strip().casefold()]
        case inspect.IntType() | inspect.FloatType():
            return _number(value, info)
        case inspect.StrType():
            return _text(value, info)
        case inspect.VarTupleType():
            return _list(value, info)
        case inspect.DictType():
            items = _section(value).items()
            if info.max_length is not None and len(items) > info.max_length:
                raise Mistake(f"it may have {info.max_length:,} entries, and has {len(items):,}")
            return {_tidy(key, info.key_type): _within(key, item, info.value_type) for key, item in items}
        case inspect.StructType():
            return _structure(_section(value), info)
    return value


def _within(place: str, value: object, info: inspect.Type, key: str | int | None = None) -> Any:
    with within("" if place in ("rows", "steps") else place, place if key is None else key):
        return _tidy(value, info)


def _held(value: object, info: inspect.Metadata) -> str:
    """A string of a definition. What it names is only known when that is compiled."""
    holds = extra(info)["holds"]
    if isinstance(value, bool | float) and holds != "text":
        value = str(value).lower()
    text: str = _tidy(value, info.type)
    return text if holds in ("text", "test", "number", "dice") else as_name(text)


def as_name(written: str) -> str:
    return re.sub("[ -]+", "_", written.strip().lower())


def _step(section: dict[str, Any], kinds: list[Any]) -> dict[str, Any]:
    by_tag = {kind.tag: kind for kind in kinds}
    field = kinds[0].tag_field
    written = next((key for key in section if slug(key) == field), None)
    if written is None:
        raise Mistake(f'it needs {field}, as in {field} = "{kinds[0].tag}"')
    if (tag := slug(str(section[written]))) not in by_tag:
        raise Mistake(f"{_quoted(section[written])} is not a kind of step{suggestion(tag, by_tag)}", (field,))
    return _structure({key: item for key, item in section.items() if key != written}, by_tag[tag]) | {field: tag}


def _quoted(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a section"
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return f'"{text[:_LONGEST_QUOTE]}"' if text.strip() else "empty"


def _formula(value: object, variables: list[str]) -> str:
    if type(value) not in (str, int, float) or not str(value).strip():
        raise Mistake(f"it must be a number or a formula, not {_quoted(value)}")
    try:
        formulas.try_out(str(value), variables)
    except formulas.FormulaError as error:
        raise Mistake(str(error)) from error
    return str(value)


def _choice(value: object, info: inspect.LiteralType) -> object:
    if value in info.values:
        return value
    choices = {slug(str(choice)): choice for choice in info.values}
    if slug(str(value)) not in choices:
        close = difflib.get_close_matches(slug(str(value)), choices, 1)
        hint = f' (did you mean "{choices[close[0]]}"?)' if close else ""
        raise Mistake(
            f"{_quoted(value)} is not one of {', '.join(str(each) for each in info.values if each != '')}{hint}"
        )
    return choices[slug(str(value))]


def _number(value: object, info: inspect.IntType | inspect.FloatType) -> float:
    whole = isinstance(info, inspect.IntType)
    written = re.sub("[\u2212\u2013]", "-", str(value).strip())
    if re.fullmatch(r"[+-]?\d{1,15}([.,]0{1,2})?" if whole else r"[+-]?(\d{1,15}(\.\d+)?|\.\d+)", written):
        number = int(re.split("[.,]", written)[0]) if whole else float(written)
        if (info.ge is None or number >= info.ge) and (info.le is None or number <= info.le):
            return number
    ends = [(word, end) for word, end in (("from", info.ge), ("to", info.le)) if end is not None]
    bounds = "".join(f" {word if info.ge is not None else 'up to'} {end:,}" for word, end in ends)
    raise Mistake(f"it must be a {'whole ' * whole}number{bounds}, not {_quoted(value)}")


def _text(value: object, info: inspect.StrType) -> str:
    if type(value) not in (str, int):
        raise Mistake(f"it must be text, not {_quoted(value)}")
    text = str(value)
    if info.pattern == AMOUNT_PATTERN:
        text = re.sub(r" *([+d-]) *", r"\1", re.sub("[\u2212\u2013]", "-", text.strip().casefold()))
        text = re.sub(r"^\+|[.,]0{1,2}$", "", re.sub("^d", "1d", text))
        if not re.match(AMOUNT_PATTERN, text):
            raise Mistake(f"it must be a number, or dice such as 2d6 or 2d6+2, not {_quoted(value)}")
    elif info.pattern and not re.search(info.pattern, text):
        raise Mistake(f"{_quoted(value)} is not written as this setting's description asks")
    if info.max_length is not None and len(text) > info.max_length:
        raise Mistake(f"it has {len(text):,} characters, and may have {info.max_length:,}")
    if len(text) < (info.min_length or 0):
        raise Mistake(f"it needs at least {info.min_length} character{'s' * (info.min_length != 1)}")
    return text


def _list(value: object, info: inspect.VarTupleType) -> list[Any]:
    if isinstance(value, dict) and isinstance(info.item_type, inspect.UnionType):
        raise Mistake("it is a list of steps, so the heading of each has double brackets, as in [[cast]]")
    if not isinstance(value, list | tuple):
        raise Mistake(f"it must be a list in square brackets, not {_quoted(value)}")
    if info.max_length is not None and len(value) > info.max_length:
        raise Mistake(f"the list may have {info.max_length:,} entries, and has {len(value):,}")
    if len(value) < (info.min_length or 0):
        raise Mistake(f"the list has {len(value)} of the {info.min_length} entries that it needs")
    noun = "row" if isinstance(info.item_type, inspect.StructType) else "entry"
    noun = "step" if isinstance(info.item_type, inspect.UnionType) else noun
    return [_within(f"{noun} {index + 1}", item, info.item_type, index) for index, item in enumerate(value)]


def _section(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Mistake(f"it must be a section of names and values, not {_quoted(value)}")
    return value


def _structure(section: dict[str, Any], info: inspect.StructType) -> dict[str, Any]:
    fields = {field.encode_name: field for field in info.fields}
    tidied = {}
    for written, item in section.items():
        key = written if written in fields else slug(written).replace("-", "_")
        if key in tidied:
            raise Mistake(f"{key} is set twice")
        if key in fields:
            tidied[key] = _within(key, item, fields[key].type)
        elif key == info.tag_field:
            tidied[key] = item
        else:
            # Unless it is a plain typo, it stands for the key that a step needs and lacks.
            needed = [name for name, field in fields.items() if field.required and name not in map(slug, section)]
            is_needed = info.tag and len(needed) == 1 and not difflib.get_close_matches(key, fields, 1, 0.75)
            hint = f' (did you mean "{needed[0]}"?)' if is_needed else suggestion(key, fields)
            raise Mistake(f'there is no "{written}"{hint}')
    if missing := [key for key, field in fields.items() if field.required and key not in tidied]:
        raise Mistake(f"it needs {' and '.join(missing)}", (missing[0],))
    if info.cls is Table:
        # A table checks its faces as it is made. That is done here, where its place is known.
        _converted(tidied, info.cls)
    return tidied
