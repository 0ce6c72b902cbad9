"""A form, written by the rules as they read it: asking for an option both offers it and gives its value."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec import Struct

from leywarden_rules.commands import Value
from leywarden_rules.text import Words, say
from leywarden_rules.views import Choice, Field

Fact = TypeVar("Fact", bool, int, str)


class Options(Struct, eq=False):
    """Read every option before the first roll. A value that does not fit is a refusal."""

    _given: Mapping[str, Value]  # with any corrections in their place
    _corrected: Mapping[str, Value]
    _refuse: Callable[[Words], None]
    _pinned: dict[str, int] = {}
    fields: list[Field] = []
    facts: list[Field] = []

    def flag(self, key: str, label: Words, default: bool = False, *, hint: Words = "") -> bool:
        value = self._typed(self._given[key], default, label) if key in self._given else default
        self.fields.append(Field(key, label, "flag", value, None, None, (), hint))
        return value

    def either(self, key: str, label: Words, no: Words, yes: Words, *, hint: Words = "") -> bool:
        """A flag with no default, which the form makes the user answer. Sent without an answer, it is false."""
        value = self._typed(self._given.get(key, False), False, label)
        choices = listed({"no": no, "yes": yes})
        self.fields.append(Field(key, label, "flag", value, None, None, choices, hint, key not in self._given))
        return value

    def pin(self, key: str, value: int) -> None:
        """Settle a number before the system asks for it, so that it is not offered."""
        self._pinned[key] = value

    def number(
        self, key: str, label: Words, least: int, most: int, default: int | None = None, *, hint: Words = ""
    ) -> int:
        """The default is `least`. With only one possible value there is no field."""
        if key in self._pinned:
            return self._pinned[key]
        if most < least:
            most = least
        value = least if default is None else default
        if key in self._given:
            value = self._typed(self._given[key], value, label)
        if not least <= value <= most:
            text = say("{label} must be from {least} to {most}, not {n}.", label=label, least=least, most=most, n=value)
            self._refuse(text)
            value = max(least, min(value, most))
        if most > least:
            self.fields.append(Field(key, label, "number", value, least, most, (), hint))
        return value

    def choice(
        self, key: str, label: Words, choices: Mapping[str, Words], default: str | None = None, *, hint: Words = ""
    ) -> str:
        """The default is the first choice, so there must be one."""
        usual = next(iter(choices)) if default is None else default
        value = self._typed(self._given.get(key, usual), usual, label)
        if value not in choices:
            self._refuse(say("{value} is not a choice for {label}.", value=value, label=label))
            value = usual
        self.fields.append(Field(key, label, "choice", value, choices=listed(choices), hint=hint))
        return value

    def choices(self, key: str, label: Words, choices: Mapping[str, Words], *, hint: Words = "") -> tuple[str, ...]:
        """Any number of the choices, each at most once."""
        given = self._given.get(key, ())
        wanted = given if isinstance(given, tuple) else (str(given),)
        for value in wanted:
            if value not in choices:
                self._refuse(say("{value} is not a choice for {label}.", value=value, label=label))
        values = tuple(value for value in choices if value in wanted) if wanted else ()
        if choices:
            self.fields.append(Field(key, label, "choices", values, choices=listed(choices), hint=hint))
        return values

    def text(self, key: str, label: Words, *, hint: Words = "") -> str:
        value = self._typed(self._given.get(key, ""), "", label)
        self.fields.append(Field(key, label, "text", value, hint=hint))
        return value

    def fact(self, key: str, label: Words, value: Fact) -> Fact:
        """Something read from the sheet or taken for granted, which only a GM can correct."""
        if key in self._corrected:
            value = self._typed(self._corrected[key], value, label)
        self.facts.append(
            Field(key, label, "flag" if type(value) is bool else "number" if type(value) is int else "text", value)
        )
        return value

    def given(self, key: str) -> Value | None:
        """Look at a value without offering it."""
        return self._given.get(key)

    def forget(self, key: str) -> None:
        """Go on as if no value had been given for it."""
        self._given = {name: value for name, value in self._given.items() if name != key}

    def _typed(self, value: Value, default: Fact, label: Words) -> Fact:
        if type(value) is type(default):
            return value
        self._refuse(say("{value} is the wrong kind of value for {label}.", value=str(value), label=label))
        return default


def listed(choices: Mapping[str, Words]) -> tuple[Choice, ...]:
    return tuple(map(Choice, choices, choices.values()))
