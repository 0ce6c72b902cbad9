"""Text that the browser can translate."""

import re

from msgspec import Struct


class Text(Struct, frozen=True, array_like=True):
    """An English template, which is also its translation key, and the values of its {placeholders}.

    "(s)" in a template is a plural ending, left out when the value before it is 1.
    """

    template: str
    values: "dict[str, int | str | Text]" = {}


# A plain string is a user's own text and is shown as it is.
Words = str | Text

_PLACEHOLDER = re.compile(r"\{(\w+)\}|\(s\)")


def say(template: str, /, **values: int | Words) -> Text:
    """Make translatable text. The template must be a literal, so that it can be collected for translators."""
    return Text(template, values)


def english(words: int | Words) -> str:
    if not isinstance(words, Text):
        return str(words)
    last = ""

    def fill(match: re.Match[str]) -> str:
        nonlocal last
        if match[1] is None:
            return "" if last == "1" else "s"
        last = english(words.values.get(match[1], match[0]))
        return last

    return _PLACEHOLDER.sub(fill, words.template)
