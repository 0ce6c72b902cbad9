"""Investing in a spell, which then lasts until it is dismissed."""

from leywarden_rules import srd
from leywarden_rules.draft import Draft
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia.payment import Investment
from leywarden_rules.systems.veylantia.picking import at_work, pick_entry
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.tags import local_name
from leywarden_rules.text import Words, say

# Kinds of entry.
LASTING = "lasting"
STORED = "stored"
ENCHANTMENT = "enchantment"
KINDS = (LASTING, STORED, ENCHANTMENT)

_PURSES = {"points": say("With Magic Points"), "constitution": say("With Constitution")}
_PURSES_OR_NOT = {"no": say("No"), **_PURSES}
_HINT = say("What is invested does not return until the magic ends and the caster finishes a long rest.")
_PERMANENT = say("Make it permanent")
RETURNS = say("Once its magic has ended, what was invested comes back at the next long rest.")


def purse(r: Draft[Rules], label: Words, *, optional: bool) -> str:
    """Gives "points", "constitution" or "no"."""
    return r.options.choice("invest", label, _PURSES_OR_NOT if optional else _PURSES, hint=_HINT)


def can_last(r: Draft[Rules]) -> bool:
    """A cantrip has no points to invest."""
    return r.spell.level > 0 and r.spell.duration_units in r.rules.investable_durations


def read(r: Draft[Rules]) -> Investment | None:
    paying = purse(r, _PERMANENT, optional=True)
    if paying == "no":
        return None
    label = say("{spell} (invested)", spell=local_name(r.rules, r.spell.name))
    data: dict[str, int | str] = {"spell": r.spell.id, "on_scene": int(r.spell.summons or r.spell.area)}
    if r.spell.concentration and r.rules.invested_concentration:
        data["concentration"] = "awaited"
    entry = Entry(r.new_id(LASTING), LASTING, label, say("Lasts until dismissed."), data)
    return Investment(entry, paying == "constitution")


def make_permanent(r: Draft[Rules], entry: Entry) -> None:
    r.shape(permanent=True, lasts_with=entry.id, concentration=r.rules.invested_concentration)
    r.note(say("It lasts until it is dismissed."), rule=say("Investing makes a long spell permanent."), tone="good")


def follow_concentration(r: Draft[Rules]) -> None:
    """dnd5e begins concentrating only after the ruling, so a sheet without it means nothing until one has had it."""
    for entry in at_work(r, LASTING):
        was, held = entry.data.get("concentration"), _concentration_on(r, entry)
        if was == "awaited" and held:
            r.revise(entry, concentration="held")
        elif was == "held" and not held:
            r.note(say("{effect} ends with its caster's concentration.", effect=entry.label), rule=RETURNS)
            r.tell_players()
            end(r, entry)


def _concentration_on(r: Draft[Rules], entry: Entry) -> tuple[str, ...]:
    return tuple(spell for spell in r.sheet.concentration if srd.usual_id(spell) == entry.data.get("spell"))


def end(r: Draft[Rules], entry: Entry) -> None:
    """However an entry comes to be dismissed."""
    if entry.kind not in KINDS:
        r.end(entry)
        return
    r.release(entry)
    if entry.days > entry.age(r.time):
        text = say("What was invested comes back at a long rest in {days} day(s).", days=entry.days - entry.age(r.time))
        r.note(text, rule=say("Costly materials delay it even after the magic ends."))
    if entry.data.get("concentration") and (held := _concentration_on(r, entry)):
        r.body.lose_concentration(held)
    if entry.data.get("on_scene"):
        r.note(say("Remove any token or template that it left on the scene."), tone="instruction")


def _dismissible(r: Draft[Rules]) -> list[Entry]:
    return at_work(r, *KINDS)


def dismiss(r: Draft[Rules]) -> None:
    entry = pick_entry(r, _dismissible(r))
    r.note(say("{effect} is dismissed.", effect=entry.label), rule=RETURNS)
    end(r, entry)


DISMISS = Action("dismiss", say("Dismiss invested magic"), dismiss, _dismissible)
