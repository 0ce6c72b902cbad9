"""Who notices a casting, and who perceives its effect."""

from collections.abc import Iterable

from msgspec import Struct

from leywarden_rules.commands import Cast, Creature
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import bonus_for, open_roll
from leywarden_rules.sheet import Bonus, Spell
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.text import Words, say

# An override carries at most 100 values, so a GM can correct only the nearest observers.
_MOST_WATCHING, _MOST_NOTICING = 60, 20
_AVERAGE_PASSIVE = 10

_SUBTLE = say("Cast subtly")
_SUBTLE_HINT = say("A Sleight of Hand check. Those who miss the casting cannot react to it.")
_SUBTLE_RULE = say("Sleight of Hand hides a casting from everyone whose Perception does not beat it.")
_OBVIOUS = say("The spell's effect is obvious")
_ALL_NOTICE = say("Everyone notices it, with a token or not")
_NOTICED = say("Everyone nearby notices the casting.")
_SENSES_RULE = say("Words are heard and gestures are seen, so a blinded or deafened creature may miss a casting.")


class Audience(Struct, frozen=True, gc=False):
    subtle: bool
    obvious: bool
    observers: tuple[Creature, ...]  # everyone awake on the scene, nearest first


def is_nameless(r: Draft[Rules]) -> bool:
    return r.sheet.npc and r.rules.identifying and r.rules.monsters_unidentified


def audience(r: Draft[Rules], command: Cast) -> Audience:
    rules, options = r.rules, r.options
    usually = _looks_obvious(r.spell) if rules.sensory_effect == "auto" else rules.sensory_effect == "obvious"
    obvious = options.fact("obvious", _OBVIOUS, usually)
    subtle = rules.subtle_casting and options.flag("subtle", _SUBTLE, hint=_SUBTLE_HINT)
    if subtle:
        r.show_only_to(())  # a cast that is refused or held never gets as far as being noticed
    return Audience(subtle, obvious, command.observers)


def _looks_obvious(spell: Spell) -> bool:
    if spell.attack or spell.summons:
        return True
    hurts_visibly = spell.damaging and spell.damage_type != "psychic"
    return not spell.healing and (hurts_visibly or spell.school in ("con", "evo"))


def explain(r: Draft[Rules], audience: Audience, rank: int, rule: Words) -> Words:
    """Adds to a row's rule what holds for any such cast, which would only lengthen the card."""
    if r.forecasting:
        return rule
    if not audience.subtle:
        rule = say("{rule} {more}", rule=rule, more=_NOTICED)
    if not audience.obvious:
        return rule
    seen, heard, dc = _reach(r, rank)
    effect = say(
        "Its effect can be seen within {seen} feet and heard within {heard}: Wisdom (Perception), DC {dc}.",
        seen=seen,
        heard=heard,
        dc=dc,
    )
    return say("{rule} {more}", rule=rule, more=effect)


def resolve(r: Draft[Rules], audience: Audience, rank: int) -> None:
    """The party is taken to know of one another's open casts, so those need no judging."""
    if r.forecasting or not (audience.subtle or (is_nameless(r) and audience.observers)):
        return
    to_beat = _sleight_of_hand(r, rank) if audience.subtle else None
    alert, unaware = _judge(r, audience.observers, to_beat, rank)
    effect_shows = audience.obvious and r.succeeds
    others = [o for o in audience.observers if effect_shows and o not in alert and _perceives_effect(r, o, rank)]
    if alert and to_beat is not None:
        r.note(say("Notice the casting and may react: {names}.", names=_names(alert)), tone="instruction", gm=True)
    if unaware:
        text = say("Miss the casting and cannot react: {names}.", names=_names(unaware))
        r.note(text, rule=_SENSES_RULE, tone="instruction", gm=True)
    if others and to_beat is not None:
        r.note(say("Perceive only its effect: {names}.", names=_names(others)), gm=True)
    if to_beat is not None:
        r.report(noticed_by=tuple(observer.name for observer in alert))

    # With no tokens there is nobody to judge, and the most that is known is what would be noticed by anyone.
    fumbled = to_beat is not None and r.rules.subtle_against == "flat" and _flat_dc(r, rank) > to_beat
    everyone = r.options.fact("all_notice", _ALL_NOTICE, not audience.observers and (effect_shows or fumbled))
    r.show_only_to(None if everyone else [observer.actor for observer in (*alert, *others)])
    if not (everyone or alert or unaware or others):
        r.note(say("No token is near enough to notice, so other players do not see this card."), gm=True)


def _sleight_of_hand(r: Draft[Rules], rank: int) -> int:
    bonus = bonus_for(r.sheet, "skill.slt", extra=r.formula(r.rules.subtle_modifier, rank=rank))
    return open_roll(r, "sleight of hand", say("Sleight of Hand"), bonus, rule=_SUBTLE_RULE)


def _judge(
    r: Draft[Rules], observers: tuple[Creature, ...], to_beat: int | None, rank: int
) -> tuple[list[Creature], list[Creature]]:
    """Of those who are watching, those who notice the casting and those who miss it."""
    alert: list[Creature] = []
    unaware: list[Creature] = []
    fact = r.options.fact
    for number, observer in enumerate(observers, 1):
        watches = (observer.distance or 0) <= r.rules.vicinity
        if number <= _MOST_WATCHING:
            watches = fact(f"observer_{number}", say("{name} is watching", name=observer.name), watches)
        if not watches:
            continue
        notices = _senses_casting(r, observer) and (to_beat is None or _perception(r, observer, rank) > to_beat)
        if number <= _MOST_NOTICING:
            notices = fact(f"notices_{number}", say("{name} notices the casting", name=observer.name), notices)
        (alert if notices else unaware).append(observer)
    return alert, unaware


def _senses_casting(r: Draft[Rules], observer: Creature) -> bool:
    components = r.spell.components
    # A spell without components still takes a visible effort.
    seen = components != "V" and "invisible" not in r.sheet.conditions and "see" not in observer.unable_to
    return seen or ("V" in components and "hear" not in observer.unable_to)


def _perception(r: Draft[Rules], observer: Creature, rank: int) -> int:
    if r.rules.subtle_against == "flat":
        return _flat_dc(r, rank)
    if r.rules.subtle_against == "passive":
        return _passive(observer)
    label, bonus = say("Perception of {name}", name=observer.name), Bonus(_passive(observer) - _AVERAGE_PASSIVE)
    # Named by observer, so that each keeps their die when the GM corrects who is watching.
    return open_roll(r, f"perception of {observer.name}", label, bonus, gm=True)


def _flat_dc(r: Draft[Rules], rank: int) -> int:
    return r.formula(r.rules.subtle_dc, rank=rank)


def _passive(observer: Creature) -> int:
    return _AVERAGE_PASSIVE if observer.perception is None else observer.perception


def _reach(r: Draft[Rules], rank: int) -> list[int]:
    return [r.formula(each, rank=rank) for each in (r.rules.seen_within, r.rules.heard_within, r.rules.effect_dc)]


def _perceives_effect(r: Draft[Rules], observer: Creature, rank: int) -> bool:
    (seen, heard, dc), distance = _reach(r, rank), observer.distance or 0
    sees = distance <= seen and "see" not in observer.unable_to
    hears = distance <= heard and "hear" not in observer.unable_to
    return (sees or hears) and (distance <= r.rules.vicinity or _passive(observer) >= dc)


def _names(creatures: Iterable[Creature]) -> str:
    return ", ".join(creature.name for creature in creatures)
