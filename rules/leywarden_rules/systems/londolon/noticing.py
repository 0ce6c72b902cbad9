"""Who notices a casting, and who perceives its effect."""

from collections.abc import Iterable
from typing import NamedTuple

from leywarden_rules.commands import Cast, Casting, Creature
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for, open_roll
from leywarden_rules.sheet import Bonus, Spell
from leywarden_rules.state import Entry
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import say

_HIDDEN = "hidden"
_HIDDEN_KEPT = 10
_MOST_CORRECTABLE = 60  # an override carries at most 100 values
_AVERAGE_PASSIVE = 10

_SUBTLE = say("Cast subtly")
_SUBTLE_HINT = say("A Sleight of Hand check. Those who miss the casting cannot react to it.")
_SUBTLE_RULE = say("Sleight of Hand hides a casting from everyone whose Perception does not beat it.")
_OBVIOUS = say("The spell's effect is obvious")
_NOTICED = say("Everyone nearby notices the casting.")
_EFFECT_RULE = say("An obvious effect carries by its size and noise, even if the casting was hidden.")


class Audience(NamedTuple):
    subtle: bool
    obvious: bool
    everyone: tuple[Creature, ...]
    watching: list[Creature]  # those from whom a subtle casting must be hidden


def audience(r: Draft[Rules], command: Cast) -> Audience:
    rules, options = r.rules, r.options
    usually = _looks_obvious(r.spell) if rules.sensory_effect == "auto" else rules.sensory_effect == "obvious"
    obvious = options.fact("obvious", _OBVIOUS, usually)
    subtle = rules.subtle_casting and options.flag("subtle", _SUBTLE, hint=_SUBTLE_HINT)
    watching = []
    for number, observer in enumerate(command.observers if subtle else (), 1):
        watches = (observer.distance or 0) <= rules.vicinity
        if number <= _MOST_CORRECTABLE:
            watches = options.fact(f"observer_{number}", say("{name} is watching", name=observer.name), watches)
        if watches:
            watching.append(observer)
    return Audience(subtle, obvious, command.observers, watching)


def _looks_obvious(spell: Spell) -> bool:
    if spell.attack or spell.summons:
        return True
    return not spell.healing and (spell.damage_type not in ("", "psychic") or spell.school in ("con", "evo"))


def resolve(r: Draft[Rules], audience: Audience, rank: int) -> None:
    if r.forecasting:
        return  # being noticed changes no odds
    effect_shows = audience.obvious and r.succeeds
    if not audience.subtle:
        r.note(_NOTICED)
    elif (unaware := _hide(r, audience.watching, rank)) and not effect_shows:
        _remember_hidden(r, unaware)
    if effect_shows:
        _show_effect(r, audience.everyone, rank)


def _hide(r: Draft[Rules], watching: list[Creature], rank: int) -> list[Creature]:
    """Gives those who miss the casting."""
    rules = r.rules
    bonus = bonus_for(r.sheet, "skill.slt", extra=r.formula(rules.subtle_modifier, rank=rank))
    total = open_roll(r, "sleight of hand", say("Sleight of Hand"), bonus, rule=_SUBTLE_RULE)
    alert: list[Creature] = []
    unaware: list[Creature] = []
    for observer in watching:
        (alert if _perception(r, observer, rank) > total else unaware).append(observer)
    if alert:
        r.note(say("Notice the casting and may react: {names}.", names=_names(alert)), tone="instruction", gm=True)
    if unaware:
        r.note(say("Miss the casting and cannot react: {names}.", names=_names(unaware)), tone="instruction", gm=True)
    if rules.subtle_against != "flat":
        others = say("Anyone not listed notices it only with a Perception above {total}.", total=total)
    elif r.formula(rules.subtle_dc, rank=rank) > total:
        others = _NOTICED
    else:
        others = say("Nobody notices the casting, so nobody can react to it.")
    r.note(others, tone="instruction", gm=True)
    r.report(noticed_by=tuple(observer.name for observer in alert))
    return unaware


def _perception(r: Draft[Rules], observer: Creature, rank: int) -> int:
    if r.rules.subtle_against == "flat":
        return r.formula(r.rules.subtle_dc, rank=rank)
    if r.rules.subtle_against == "passive":
        return _passive(observer)
    label, bonus = say("Perception of {name}", name=observer.name), Bonus(_passive(observer) - _AVERAGE_PASSIVE)
    # Named by observer, so that each keeps their die when the GM corrects who is watching.
    return open_roll(r, f"perception of {observer.name}", label, bonus, gm=True)


def _passive(observer: Creature) -> int:
    return _AVERAGE_PASSIVE if observer.perception is None else observer.perception


def _show_effect(r: Draft[Rules], everyone: tuple[Creature, ...], rank: int) -> None:
    rules = r.rules
    seen, heard = r.formula(rules.seen_within, rank=rank), r.formula(rules.heard_within, rank=rank)
    dc = r.formula(rules.effect_dc, rank=rank)
    text = say(
        "Its effect can be seen within {seen} feet and heard within {heard}: Wisdom (Perception), DC {dc}.",
        seen=seen,
        heard=heard,
        dc=dc,
    )
    r.note(text, rule=_EFFECT_RULE, tone="instruction")
    reach = max(seen, heard)
    if distant := [o for o in everyone if rules.vicinity < (o.distance or 0) <= reach and _passive(o) >= dc]:
        text = say("Farther off, these perceive it unless something is in the way: {names}.", names=_names(distant))
        r.note(text, tone="instruction", gm=True)


def _names(creatures: Iterable[Creature]) -> str:
    return ", ".join(creature.name for creature in creatures)


def _remember_hidden(r: Draft[Rules], unaware: list[Creature]) -> None:
    for old in r.entries(_HIDDEN)[: 1 - _HIDDEN_KEPT]:
        r.end(old)
    actors: dict[str, int | str] = {creature.actor: 1 for creature in unaware}
    r.begin(Entry(r.new_id(_HIDDEN), _HIDDEN, "", data=actors, show="nowhere", rest="long"))


def was_hidden_from(r: Draft[Rules], casting: Casting) -> bool:
    """This draft's actor perceived neither that casting nor its effect."""
    snapshot, wanted = r.party.get(casting.actor), f"{_HIDDEN}-{casting.number}"
    return snapshot is not None and any(
        entry.id == wanted and r.actor in entry.data for entry in snapshot.state.entries
    )
