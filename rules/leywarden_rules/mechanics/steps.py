"""The steps of a GM's own system or of a random table's row, as they are written down. `definitions` runs them."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, field

from leywarden_rules.mechanics.conditions import Condition, Hindered
from leywarden_rules.mechanics.harm import DamageType
from leywarden_rules.sheet import Ability
from leywarden_rules.text import Text, say

MOST_STEPS = 200  # of one list

# What a string holds, for whoever reads it and for the editor. A test and a number are formulas, and dice is one that
# may roll. Text may have formulas in braces. The last four name something that the definition declares.
Holds = Literal["test", "number", "dice", "text", "name", "counter", "table", "action", "effect"]


def holding(holds: Holds, description: str = "", **extra: Any) -> Meta:
    longest = 2000 if holds == "text" else 500 if holds in ("test", "number", "dice") else 40
    return Meta(description=description or None, max_length=longest, extra_json_schema={"holds": holds, **extra})


Test = Annotated[str, holding("test")]
Number = Annotated[str, holding("number")]
Dice = Annotated[str, holding("dice")]
Wording = Annotated[str, holding("text")]
NewName = Annotated[str, holding("name", "Later formulas use this name.")]
Label = Annotated[str, Meta(max_length=100)]
Choices = Annotated[tuple[Label, ...], Meta(max_length=50)]
CounterName = Annotated[str, holding("counter")]
BODY_SOURCES = ("slot", "pact_slot", "hp", "hit_dice")
PLACES = ("each", "lowest", "highest", "ask")
At = Annotated[
    str,
    holding("number", "Which one, of a counter kept per level or spell. By default the one being cast.", also=PLACES),
]


class _Step(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True, tag_field="do"
):
    # How the step reads. Each hole is one of its keys.
    sentence: ClassVar[Text]
    heading: ClassVar[Text]  # in the editor's menu

    only_if: Annotated[str, holding("test", "The step is skipped unless this holds.")] = field(default="", name="if")
    rule: Annotated[str, holding("text", "The rule behind it, which the card shows on request.")] = ""


_GATES, _COUNTERS, _DICE = say("Before the dice"), say("Costs and counters"), say("Dice and questions")
_SHEET, _SPELL, _TELLING, _ORDER = say("The caster"), say("The spell"), say("Telling"), say("Order")


class Require(_Step, frozen=True, tag="require"):
    """Refuses the cast or action unless a test holds. A GM can let it through."""

    heading, sentence = _GATES, say("Require {that}, or refuse with {reason}")
    that: Test
    reason: Wording
    remedy: Annotated[str, holding("action", "An action that the refusal offers.")] = ""


class Hold(_Step, frozen=True, tag="hold"):
    """Makes the cast wait for a GM's approval."""

    heading, sentence = _GATES, say("Wait for the GM, because {reason}")
    reason: Wording


class Overreach(_Step, frozen=True, tag="overreach"):
    """Marks the cast as over the safe limit. A table may hold such casts, and the lab's cautious caster avoids them."""

    heading, sentence = _GATES, say("Count the cast as over the safe limit")


class Hint(_Step, frozen=True, tag="hint"):
    """Adds a line to the dialog."""

    heading, sentence = _GATES, say("Say in the dialog {text}")
    text: Wording


class Pay(_Step, frozen=True, tag="pay"):
    """Takes the price. It is skipped where a scroll, a free ritual or the like pays, and a GM can change it."""

    heading, sentence = _COUNTERS, say("Pay {amount} from {from}")
    source: Annotated[str, holding("counter", also=BODY_SOURCES)] = field(name="from")
    amount: Number = "1"
    rest_from: Annotated[str, holding("counter", "It pays what the first cannot.", also=BODY_SOURCES)] = ""
    if_short: Annotated[
        Literal["stop", "take"],
        Meta(description="Stop refuses the cast, or after dice fails it. Take leaves the shortfall in `unpaid`."),
    ] = "stop"
    lower_max: Annotated[bool, Meta(description="Hit points paid also lower the maximum, until a long rest.")] = False
    always: Annotated[bool, Meta(description="It is paid even for a cast that is otherwise free.")] = False


class Add(_Step, frozen=True, tag="add"):
    """Adds to a counter, or takes from it if the amount is negative. It stays within its bounds."""

    heading, sentence = _COUNTERS, say("Add {amount} to {counter}")
    counter: CounterName
    amount: Dice = "1"
    at: At = ""


class Set(_Step, frozen=True, tag="set"):
    """Gives a counter a new value."""

    heading, sentence = _COUNTERS, say("Set {counter} to {amount}")
    counter: CounterName
    amount: Dice
    at: At = ""


class Raise(_Step, frozen=True, tag="raise"):
    """Lifts a counter to a value, unless it is already as high."""

    heading, sentence = _COUNTERS, say("Raise {counter} to at least {amount}")
    counter: CounterName
    amount: Dice
    at: At = ""


class Lower(_Step, frozen=True, tag="lower"):
    """Brings a counter down to a value, unless it is already as low."""

    heading, sentence = _COUNTERS, say("Lower {counter} to at most {amount}")
    counter: CounterName
    amount: Dice
    at: At = ""


class Reset(_Step, frozen=True, tag="reset"):
    """Puts a counter back to its start, which for a pool is full."""

    heading, sentence = _COUNTERS, say("Reset {counter}")
    counter: CounterName
    at: At = ""


class Let(_Step, frozen=True, tag="let"):
    """Works out a number now, and keeps it for later steps."""

    heading, sentence = _COUNTERS, say("Let {name} be {amount}")
    name: NewName
    amount: Number


class Roll(_Step, frozen=True, tag="roll"):
    """Rolls dice and puts them on the card."""

    heading, sentence = _DICE, say("Roll {dice} and call it {name}")
    name: NewName
    dice: Dice
    label: Wording = ""
    gm: Annotated[bool, Meta(description="Only GMs see its row.")] = False


class Check(_Step, frozen=True, tag="check"):
    """Rolls a d20 with the sheet's bonuses against a DC."""

    heading, sentence = _DICE, say("Roll {using} against DC {dc} and call it {name}")
    name: NewName
    dc: Number
    using: Annotated[str, Meta(max_length=40, description="What is rolled, or the name of a setting that says so.")] = (
        "spellcasting"
    )
    decides: Annotated[bool, Meta(description="Otherwise a failed roll only matters to later steps.")] = False
    naturals: Annotated[bool, Meta(description="A 1 always fails, and a 20 always passes.")] = False
    bonus: Number = ""
    advantage: Annotated[str, holding("number", "Above 0 for advantage, and below 0 for disadvantage.")] = ""
    ability: Annotated[Literal["", "casting", Ability], Meta(description="In place of the roll's usual one.")] = ""
    die: Annotated[str, holding("number", "The size of the die, if it is not 20.")] = ""
    label: Wording = ""


class Draw(_Step, frozen=True, tag="draw"):
    """Rolls on a random table, and carries out the row."""

    heading, sentence = _DICE, say("Draw from {table}")
    table: Annotated[str, holding("table")]
    by: Annotated[str, holding("dice", "The number to look up, in place of the table's own die.")] = ""
    chooser: Annotated[Literal["", "owner", "gm"], Meta(description="Who may pick a row instead of rolling.")] = ""
    tone: Literal["bad", "good", "plain", "instruction"] = "bad"
    gm: Annotated[bool, Meta(description="Only GMs see which row it was.")] = False


class Ask(_Step, frozen=True, tag="ask"):
    """Puts a question on the card. Left unanswered, it takes its default."""

    heading, sentence = _DICE, say("Ask {text} and call the answer {name}")
    name: NewName
    text: Wording
    choices: Annotated[Choices, Meta(description="Without any, the answer is yes or no.")] = ()
    default: Annotated[Label, Meta(description="Otherwise it is no, or the first choice.")] = ""
    who: Literal["owner", "gm"] = "owner"


class Damage(_Step, frozen=True, tag="damage"):
    """Hurts the caster."""

    heading, sentence = _SHEET, say("Take {amount} damage")
    amount: Dice
    type: Annotated[Literal[DamageType, "spell"], Meta(description="Spell is the spell's own type.")] = ""
    unavoidable: Annotated[bool, Meta(description="Neither resistance nor temporary hit points lessen it.")] = False


class Heal(_Step, frozen=True, tag="heal"):
    """Heals the caster."""

    heading, sentence = _SHEET, say("Regain {amount} hit points")
    amount: Dice


class TempHp(_Step, frozen=True, tag="temp-hp"):
    """Gives temporary hit points, unless the caster has more."""

    heading, sentence = _SHEET, say("Gain {amount} temporary hit points")
    amount: Dice


class MaxHp(_Step, frozen=True, tag="max-hp"):
    """Changes the hit point maximum until a long rest."""

    heading, sentence = _SHEET, say("Add {amount} to the hit point maximum")
    amount: Dice


class Exhaust(_Step, frozen=True, tag="exhaust"):
    """Adds levels of exhaustion, or lifts some if the amount is negative."""

    heading, sentence = _SHEET, say("Gain {amount} exhaustion")
    amount: Dice = "1"


class HitDice(_Step, frozen=True, tag="hit-dice"):
    """Gives Hit Dice back, or takes some if the amount is negative."""

    heading, sentence = _SHEET, say("Add {amount} to the Hit Dice left")
    amount: Dice


class Slot(_Step, frozen=True, tag="slot"):
    """Gives spell slots back, or takes some if the amount is negative."""

    heading, sentence = _SHEET, say("Add {amount} to the spell slots left of level {level}")
    amount: Dice = "1"
    level: Number = "rank"


class Drain(_Step, frozen=True, tag="drain"):
    """Lowers an ability score."""

    heading, sentence = _SHEET, say("Drain {ability} by {amount} until {until}")
    ability: Literal["casting", Ability]
    amount: Dice = "1"
    until: Literal["short-rest", "long-rest", "ended"] = "long-rest"


class Effect(_Step, frozen=True, tag="effect"):
    """Puts an effect on the caster, in place of any with the same name. Formulas can test for it by that name."""

    heading, sentence = _SHEET, say("Begin the effect {name}")
    name: NewName
    label: Wording = ""
    text: Wording = ""
    rounds: Annotated[str, holding("dice", "How long it lasts. A minute is 10, and an hour 600.")] = ""
    until: Literal["", "turn-end", "next-turn-end", "short-rest", "long-rest"] = ""
    condition: Condition = ""
    disadvantage: Hindered = ""
    shape: Annotated[Label, Meta(description="The name of a creature that the caster turns into.")] = ""
    dismissible: Annotated[bool, Meta(description="The caster may end it.")] = False


class End(_Step, frozen=True, tag="end"):
    """Ends an effect."""

    heading, sentence = _SHEET, say("End the effect {effect}")
    effect: Annotated[str, holding("effect")]


class EndConcentration(_Step, frozen=True, tag="end-concentration"):
    """Ends the spell that the caster is concentrating on, if there is one."""

    heading, sentence = _SHEET, say("Lose concentration")


class Die(_Step, frozen=True, tag="die"):
    """Kills the caster."""

    heading, sentence = _SHEET, say("Die, because {reason}")
    reason: Wording


class Incoming(_Step, frozen=True, tag="incoming"):
    """Changes the healing or damage that the caster is about to get."""

    heading, sentence = _SHEET, say("Get {amount} instead")
    amount: Dice


class Fail(_Step, frozen=True, tag="fail"):
    """The spell does not go off. Later steps still run."""

    heading, sentence = _SPELL, say("The spell fails")


class Succeed(_Step, frozen=True, tag="succeed"):
    """A spell that has failed goes off after all."""

    heading, sentence = _SPELL, say("The spell works after all")


class Spell(_Step, frozen=True, tag="spell"):
    """Changes how the spell goes off. Damage, dice, range, targets, area and duration are multiplied by the amount."""

    heading, sentence = _SPELL, say("Change the spell: {change}")
    change: Literal[
        "level", "damage", "dice", "range", "targets", "area", "duration",
        "halve", "maximise", "save-disadvantage", "no-concentration",
    ]  # fmt: skip
    amount: Number = "2"


class Note(_Step, frozen=True, tag="note"):
    """Adds a line to the card."""

    heading, sentence = _TELLING, say("Say on the card {text}")
    text: Wording
    tone: Literal["plain", "good", "bad", "instruction"] = "plain"
    gm: Annotated[bool, Meta(description="Only GMs see it.")] = False


class Outcome(_Step, frozen=True, tag="outcome"):
    """Names what has come about, such as a surge. The dialog gives the chance of it."""

    heading, sentence = _TELLING, say("Count this in the odds as {label}")
    label: Label


class When(_Step, frozen=True, tag="when"):
    """Runs one list of steps if a test holds, and another if it does not."""

    heading, sentence = _ORDER, say("When {that}")
    that: Test
    then: "Steps" = ()
    otherwise: "Steps" = ()


class Stop(_Step, frozen=True, tag="stop"):
    """Skips all later steps. In a table's row, it skips only the row's."""

    heading, sentence = _ORDER, say("Stop here")


Step = (
    Require | Hold | Overreach | Hint | Pay | Add | Set | Raise | Lower | Reset | Let | Roll | Check | Draw
    | Ask | Damage | Heal | TempHp | MaxHp | Exhaust | HitDice | Slot | Drain | Effect | End | EndConcentration
    | Die | Incoming | Fail | Succeed | Spell | Note | Outcome | When | Stop
)  # fmt: skip
Steps = Annotated[tuple[Step, ...], Meta(max_length=MOST_STEPS)]


def every_step(steps: Steps) -> list[Step]:
    """With those inside others."""
    inner = (each for step in steps if isinstance(step, When) for each in every_step(step.then + step.otherwise))
    return [*steps, *inner]
