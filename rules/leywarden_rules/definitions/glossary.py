"""The names that a definition's formulas may use, each with its meaning, for the editor to complete."""

from collections.abc import Iterator

from leywarden_rules.definitions import facts, vocabulary
from leywarden_rules.definitions.format import Counter, Definition, Option, Setting
from leywarden_rules.definitions.vocabulary import Vocabulary
from leywarden_rules.text import say, users_words
from leywarden_rules.views import Word

_KINDS = {
    "setting": say("A setting"),
    "option": say("An option of the dialog"),
    "counter": say("A counter"),
    "gauge": say("A counter of the system that you add to"),
    "table": say("A random table"),
    "roll": say("The roll's total"),
    "check": say("The check's total"),
    "kept number": say("The number that a step kept"),
    "question": say("The answer"),
    "effect": say("True while this effect lasts"),
}
_PARTS = {
    "max": say("Its maximum"),
    "band": say("The name of its band"),
    "rolled": say("Its step ran"),
    "highest": say("Its highest die"),
    "lowest": say("Its lowest die"),
    "matching": say("2 for a pair, 3 for a triple"),
    "natural": say("The face of the die"),
    "margin": say("The total less the DC, so -5 missed by five"),
    "critical": say("It was a natural 20"),
    "fumble": say("It was a natural 1"),
    "passed": say("It met the DC"),
    "failed": say("It missed the DC"),
    "dc": say("Its DC"),
}
_ARITHMETIC = {
    "min": say("min(a, b): the smallest"),
    "max": say("max(a, b): the largest"),
    "abs": say("abs(a): without its sign"),
    "floor": say("floor(a): rounded down"),
    "ceil": say("ceil(a): rounded up"),
    "round": say("round(a): rounded to the nearest"),
    "pick": say("pick(rank, 2, 3, 5): the first, second or third of a list"),
}


def words(definition: Definition, names: Vocabulary, tables: list[str]) -> Iterator[Word]:
    """Its own come first."""
    labelled: dict[str, Setting | Option | Counter] = {**definition.setting, **definition.option, **definition.counter}
    for name in names.words:
        whole, _, part = name.partition(".")
        if part:
            yield Word(name, "part", _PARTS.get(part, ""))
        elif kind := names.kinds.get(whole):
            own = definition.value.get(name) or (labelled[name].label if name in labelled else "")
            yield Word(name, "choice" if _is_choice(definition, name) else kind, own or _KINDS.get(kind, ""))
    yield from (Word(name, "table", _KINDS["table"]) for name in tables)
    for name, fact in facts.FACTS.items():
        if name not in names.kinds:
            yield Word(name, "fact", users_words(fact.about))
    yield from (Word(name, "function", about) for name, about in _ARITHMETIC.items())
    yield from (Word(name, "function", users_words(about)) for name, about in vocabulary.FUNCTIONS.items())


def _is_choice(definition: Definition, name: str) -> bool:
    part = definition.setting.get(name) or definition.option.get(name)
    return part is not None and part.kind == "choice"


def texts() -> Iterator[str]:
    """For translators, the meanings that are written elsewhere."""
    yield from (fact.about for fact in facts.FACTS.values())
    yield from vocabulary.FUNCTIONS.values()
