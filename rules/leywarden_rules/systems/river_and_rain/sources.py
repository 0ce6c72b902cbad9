"""Temporary slots from places, rituals, creatures and items. Each rests on something that only a GM can judge."""

from leywarden_rules.commands import Act, Creature
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.gates import require_conscious
from leywarden_rules.mechanics.tracks import Track
from leywarden_rules.sheet import Gear
from leywarden_rules.state import Entry
from leywarden_rules.systems.river_and_rain import slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import Words, say

MEDITATIONS, SACRIFICES = Track("meditations"), Track("sacrifices")  # since the last long rest

_MOST_HIT_DICE = 100
_TASTED = "tasted"


def put_to_gm(r: Draft[Rules], question: Words) -> None:
    # An unsettled command passes every hold, and nobody has judged it.
    if r.unsettled:
        r.refuse(say("This needs a GM's approval, so it cannot be done while they are away."))
    r.hold(question)


def _require_caster(r: Draft[Rules]) -> None:
    require_conscious(r)
    r.require(slots.maximum(r), say("{name} has no slots, and so no room for temporary ones.", name=r.sheet.name))
    room = max(0, slots.temporary_cap(r) - r.counter(slots.TEMPORARY))
    if not r.sheet.npc:
        r.hint(say("There is room for {count} more temporary slot(s).", count=room))


def _use_allowance(r: Draft[Rules], uses: Track, limit: int) -> None:
    reason = say("This can be done {limit} time(s) between long rests.", limit=limit)
    r.require(not uses.attempt(r, limit or None), reason)


def meditate(r: Draft[Rules]) -> None:
    rules = r.caster_rules
    _require_caster(r)
    _use_allowance(r, MEDITATIONS, rules.meditations)
    minutes = rules.meditation_minutes
    fighting = minutes and isinstance(r.command, Act) and r.command.in_combat
    r.require(not fighting, say("Meditation takes {minutes} minute(s), which a fight does not leave.", minutes=minutes))
    put_to_gm(r, say("Is this a Place of Power, and are there {minutes} quiet minutes to spend?", minutes=minutes))
    roll = r.roll(rules.meditation_dice, rules.meditation_die, "meditation", colour=True)
    r.note(say("{minutes} minute(s) of meditation", minutes=minutes), roll=roll)
    slots.gain_temporary(r, roll.value, say("Meditating at a Place of Power gives temporary slots."))


def may_be_divine(r: Draft[Rules]) -> bool:
    """A monster has no class to tell by, so the GM's approval decides."""
    return not r.sheet.classes or any(taken.id in r.caster_rules.divine_classes for taken in r.sheet.classes)


def miracles_known(r: Draft[Rules]) -> int:
    divine = {taken.id for taken in r.sheet.classes if taken.id in r.caster_rules.divine_classes}
    wholly = all(taken.id in divine or taken.progression == "none" for taken in r.sheet.classes)
    spells = (spell for spell in r.sheet.spells if wholly or not spell.lists or divine.intersection(spell.lists))
    return len({spell.id for spell in spells if spell.level})


def sacrifice(r: Draft[Rules]) -> None:
    _require_caster(r)
    divine = r.options.fact("divine", say("A divine caster"), may_be_divine(r))
    r.require(divine, say("{name} is not a divine caster.", name=r.sheet.name))
    miracles = r.options.fact("miracles", say("Miracles known"), miracles_known(r))
    r.require(miracles > 0, say("{name} knows no miracles.", name=r.sheet.name))
    _use_allowance(r, SACRIFICES, r.caster_rules.sacrifices)
    put_to_gm(r, say("Does the caster's god accept this ritual or sacrifice?"))
    r.note(say("Miracles known: {count}.", count=miracles), gm=r.sheet.npc)
    gained = r.formula(r.caster_rules.sacrifice_slots, miracles=miracles)
    slots.gain_temporary(r, gained, say("A ritual or sacrifice gives temporary slots by the miracles known."))


def consume(r: Draft[Rules]) -> None:
    _require_caster(r)
    targets = [each for each in r.command.targets if each.hit_dice] if isinstance(r.command, Act) else []
    if len(targets) == 1 and r.options.given("hit_dice") is None:
        hit_dice = _taste(r, targets[0])
    else:
        hint = say("Target its token first, and this is read from its sheet.")
        hit_dice = r.options.number("hit_dice", say("The creature's Hit Dice"), 1, _MOST_HIT_DICE, hint=hint)
        question = say("Has the creature Eldritch Presence and {count} Hit Dice, and is it untasted?", count=hit_dice)
        put_to_gm(r, question)
    gained = r.formula(r.caster_rules.consume_slots, hit_dice=hit_dice)
    slots.gain_temporary(r, gained, say("Consuming a creature with Presence gives temporary slots by its Hit Dice."))


def _taste(r: Draft[Rules], creature: Creature) -> int:
    """Gives its Hit Dice, which players learn only once the GM has approved."""
    key = f"{_TASTED} {creature.actor}"
    r.require(not r.entry(key), say("{name} has already fed on {creature}.", name=r.sheet.name, creature=creature.name))
    put_to_gm(r, say("Has {creature} Eldritch Presence, and can it be fed on?", creature=creature.name))
    r.begin(Entry(key, _TASTED, creature.name, show="nowhere"))
    r.note(say("{name} feeds on {creature}.", name=r.sheet.name, creature=creature.name))
    return creature.hit_dice


def is_consumable(gear: Gear) -> bool:
    return gear.kind == "consumable" and gear.quantity > 0


def use_item(r: Draft[Rules]) -> None:
    _require_caster(r)
    carried = {gear.id: gear.name for gear in r.sheet.gear if is_consumable(gear)}
    if not carried:
        r.refuse(say("{name} carries no consumable item.", name=r.sheet.name))
    names = {name.strip().casefold() for name in r.caster_rules.esoteric_items}
    known = [item for item, name in carried.items() if name.strip().casefold() in names]
    hint = say("It takes as long as drinking a potion.")
    item = r.options.choice("item", say("Item"), carried, next(iter(known), None), hint=hint)
    if item not in known:
        put_to_gm(r, say("Is {item} an esoteric item?", item=carried[item]))
    r.body.use_up(item)
    r.note(say("{item} is used up.", item=carried[item]))
    slots.gain_temporary(r, r.caster_rules.item_slots, say("An esoteric item is used like a potion of slots."))
