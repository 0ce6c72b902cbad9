"""Reads a formula as a GM types it, and says what is wrong with one that cannot be read."""

import re
from itertools import pairwise

_TOKEN = re.compile(
    r"""\s*("[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|d(?![a-z_.])|[a-z_][\w.]*|[<>=!]=|=[<>]|<>|&&|\|\||//|\S)"""
)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_KEYWORDS = ("and", "or", "not", "if", "else", "in")
_SPELLINGS = {
    "=": "==", "=>": ">=", "=<": "<=", "<>": "!=", "&&": "and", "||": "or", "true": "1", "false": "0",
    "\u00d7": "*", "\u00f7": "/", "\u2212": "-", "\u2013": "-", "\u2265": ">=", "\u2264": "<=", "\u2260": "!=",
}  # fmt: skip
# What people bring from Foundry's rolls and from prose, and what to write here.
_HABITS = {
    r"d\d+[kd][hl\d]?": "to keep some dice, name a roll such as x, and use highest(x, 2) or lowest(x, 2)",
    r"d\d+(!(?!=)|x)": "for dice that explode, name a roll such as x, and then roll (count(x, 6))d6",
    r"@": "names have no @, as in 1d4 + mod",
    r"\d\s*%\s*($|[)<>=]|of\b)": "for a share, multiply, as in 0.5 * max_hp",
    r"^\s*if\b": 'a test needs no "if", and a choice is written "a if test else b"',
}


def _tokens(text: str) -> list[str]:
    return [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text.translate({0x201C: '"', 0x201D: '"'}))]


def _is_value(token: str) -> bool:
    return token[-1].isalnum() and token not in _KEYWORDS


def respelled(text: str) -> str:
    """Python's parser reads dice if they are written as powers, which bind just as tightly: 2d6 becomes 2 ** 6."""
    tokens: list[str] = []
    for token in _tokens(text):
        last = tokens[-1] if tokens else "("
        if token == "d":
            token = "**" if last == ")" or _is_value(last) else "1 **"
        tokens.append("100" if token == "%" and last.endswith("**") else token)
    return " ".join(tokens)


def misspelling(source: str) -> str:
    """Why it could not be read, if that is one of the common reasons."""
    text = _QUOTED.sub('""', source.lower())
    for pattern, advice in _HABITS.items():
        if re.search(pattern, text):
            return advice
    if text.count("(") != text.count(")"):
        return "its brackets do not pair up"
    for first, second in pairwise(_tokens(text)):
        if _is_value(first) and _is_value(second) and "d" not in (first, second):
            return f'nothing joins "{first}" and "{second}"; multiply with *, and write a name as in spell_level'
    return ""
