"""Text that the browser can translate."""

import re

from msgspec import Struct


class Text(Struct, frozen=True, array_like=True):
    """An English template, which is also its translation key, and the values of its {placeholders}."""

    template: str
    values: "dict[str, int | str | Text]" = {}


# A plain string is a user's own text and is shown as it is.
Words = str | Text

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def say(template: str, /, **values: int | Words) -> Text:
    """Make translatable text. The template must be a literal, so that it can be collected for translators."""
    return Text(template, values)


def english(words: int | Words) -> str:
    if not isinstance(words, Text):
        return str(words)
    return _PLACEHOLDER.sub(lambda match: english(words.values.get(match[1], match[0])), words.template)
