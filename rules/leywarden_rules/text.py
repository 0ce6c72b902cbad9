"""Text that the browser can translate."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct


class Text(Struct, frozen=True, gc=False, array_like=True):
    """An English template, which is also its translation key, and the values of its {placeholders}.

    "(s)" in a template is an English plural ending, left out when the value before it is 1. Other languages
    give their own plural forms in the module's language files.
    """

    template: str
    values: "dict[str, int | str | Text]" = {}


# A plain string is a user's own text and is shown as it is.
Words = str | Text

_PLACEHOLDER = re.compile(r"\{(\w+)\}|\(s\)")


def say(template: str, /, **values: int | Words) -> Text:
    """Make translatable text. The template must be a literal, so that it can be collected for translators."""
    return Text(template, values)


def users_words(text: str) -> Words:
    """For text that may be ours or a GM's. Ours is translated, but a GM's "creature(s)" is not a template's plural."""
    return text if "(s)" in text or "{" in text else Text(text)


def english(words: int | Words) -> str:
    if not isinstance(words, Text):
        return str(words)
    text, holes = _cut(words.template)
    last = ""
    for name, following in holes:
        if name is None:
            text += following if last == "1" else "s" + following
        else:
            last = english(words.values.get(name, f"{{{name}}}"))
            text += last + following
    return text


@lru_cache(maxsize=4096)
def _cut(template: str) -> tuple[str, tuple[tuple[str | None, str], ...]]:
    """Its opening text, then each placeholder's name (None for a plural ending) with the text that follows."""
    opening, *rest = _PLACEHOLDER.split(template)
    return opening, tuple(zip(rest[::2], rest[1::2], strict=True))


def slug(text: str) -> str:
    """The form in which names that users type are compared."""
    return re.sub(r"[\W_]+", "-", re.sub("['\u2019]", "", unicodedata.normalize("NFKC", text).casefold())).strip("-")
