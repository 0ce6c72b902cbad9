"""What Foundry would do to a sheet. Scenarios, the practice table and the balance lab play on these."""

from collections.abc import Sequence

from msgspec.structs import replace

from leywarden_rules.commands import Command, Rest, RestKind
from leywarden_rules.sheet import Bonus, Sheet, Slot
from leywarden_rules.state import State, disadvantages, drains, has_burned, statuses
from leywarden_rules.text import say
from leywarden_rules.views import Deltas

MOST_EXHAUSTION = 6
FATAL_FAILURES = 3  # of death saves
EXHAUSTION_LIFTED = {"short": 0, "long": 1}  # by a rest
NO_DELTAS = Deltas()
# Numbers with one name in `Sheet` and `Deltas`. A GM can set these, and an override's preview lists them.
BODY_LABELS = {
    "hp": say("Hit points"),
    "max_hp": say("Maximum hit points"),
    "temp_hp": say("Temporary hit points"),
    "exhaustion": say("Exhaustion"),
    "hit_dice": say("Hit Dice"),
}
_FALLEN = ("dead", "unconscious")
_RESET_BY_LONG_REST = ("hp", "max_hp", "temp_hp", "slots", "death_failures", "concentration", "nearby_hp")
_MOST_SMALL, _MOST_COUNT = 100, 1_000_000  # a sheet beyond its types' bounds could not be stored


def before(sheet: Sheet, command: Command) -> Sheet:
    """The sheet that Foundry would send with this command. dnd5e has already applied a rest when it reports one."""
    return _rested(sheet, command.length) if isinstance(command, Rest) else sheet


def resets(length: RestKind, field: str, key: str = "") -> bool:
    """Whether a rest wipes out every change to this field of `Deltas`. `key` names a slot, an item or uses."""
    if field == "uses":
        return key.startswith(("short:", f"{length}:"))
    return field in _RESET_BY_LONG_REST if length == "long" else (field, key) == ("slots", "pact")


def _rested(sheet: Sheet, length: RestKind) -> Sheet:
    slots = tuple(replace(s, value=s.max) if resets(length, "slots", s.key) else s for s in sheet.slots)
    uses = tuple(replace(u, value=u.max) if resets(length, "uses", u.key) else u for u in sheet.uses)
    sheet = replace(sheet, slots=slots, uses=uses, exhaustion=max(0, sheet.exhaustion - EXHAUSTION_LIFTED[length]))
    full = within(sheet.max_hp - sheet.max_hp_change)
    if not resets(length, "hp"):
        return sheet
    regained = sheet.max_hit_dice if sheet.edition == "2024" else max(1, sheet.max_hit_dice // 2)
    hit_dice = within(sheet.hit_dice + regained, sheet.max_hit_dice)
    return replace(sheet, hp=full, max_hp=full, max_hp_change=0, temp_hp=0, death_failures=0, hit_dice=hit_dice)


def with_effects(sheet: Sheet, old: State, new: State) -> Sheet:
    """Swap the active effects of one magic state for those of another."""
    if old.entries is new.entries and (old is new or not (has_burned(old) or has_burned(new))):
        return sheet
    return _with_other_effects(sheet, old, new)


def _with_other_effects(sheet: Sheet, old: State, new: State) -> Sheet:
    if old.entries is not new.entries and (had := statuses(old)) != (has := statuses(new)):
        sheet = replace(sheet, conditions=tuple(sorted((set(sheet.conditions) - had) | has)))
    if old.entries is not new.entries and (had := disadvantages(old)) != (has := disadvantages(new)):
        sheet = _with_disadvantages(sheet, had, has)
    was, now = drains(old), drains(new)
    if was == now:
        return sheet
    scores = {
        name: within(score + was.get(name, 0) - now.get(name, 0), _MOST_SMALL)
        for name, score in sheet.abilities.items()
    }
    drained = replace(sheet, abilities=scores)
    max_hp = within(sheet.max_hp + _derived_hp(drained) - _derived_hp(sheet))
    spell_dc = within(sheet.spell_dc + drained.modifier() - sheet.modifier(), _MOST_SMALL)
    # dnd5e caps hit points without storing the cap, so a creature at its lowered maximum is full again when it rises.
    hp = max_hp if sheet.hp and sheet.hp == sheet.max_hp else min(sheet.hp, max_hp)
    return replace(drained, max_hp=max_hp, hp=hp, spell_dc=spell_dc)


def _with_disadvantages(sheet: Sheet, had: set[str], has: set[str]) -> Sheet:
    rolls = dict(sheet.rolls)
    for roll in had ^ has:
        bonus = rolls.get(roll, Bonus())
        rolls[roll] = replace(bonus, advantage=max(-1, min(bonus.advantage + (1 if roll in had else -1), 1)))
    return replace(sheet, rolls=rolls)


def _derived_hp(sheet: Sheet) -> int:
    """The maximum that average hit dice and Constitution give. It is 0 for a monster, whose maximum is fixed."""
    if sheet.npc:
        return 0
    con = sheet.modifier("con")
    rolled = [taken.hit_die // 2 + 1 for taken in sheet.classes for _ in range(taken.level)]
    if not rolled:
        return con * sheet.level
    return sum([max(1, roll + con) for roll in (sheet.classes[0].hit_die, *rolled[1:])])


def with_hit_points(sheet: Sheet, hp: int, max_hp: int, temp_hp: int) -> Sheet:
    """Keeps each within its bounds, and notes the change to the maximum for the next long rest."""
    if hp == sheet.hp <= max_hp == sheet.max_hp and temp_hp == sheet.temp_hp:
        return sheet
    max_hp = within(max_hp)
    change = max(-_MOST_COUNT, min(sheet.max_hp_change + max_hp - sheet.max_hp, _MOST_COUNT))
    hp = within(hp, max_hp)
    failures = 0 if hp and not sheet.hp else sheet.death_failures
    return replace(sheet, hp=hp, max_hp=max_hp, max_hp_change=change, temp_hp=within(temp_hp), death_failures=failures)


def with_deltas(sheet: Sheet, deltas: Deltas) -> Sheet:
    if deltas == NO_DELTAS:
        return sheet
    sheet = with_hit_points(sheet, sheet.hp + deltas.hp, sheet.max_hp + deltas.max_hp, sheet.temp_hp + deltas.temp_hp)
    if deltas.death_failures and not sheet.hp:
        sheet = replace(sheet, death_failures=within(sheet.death_failures + deltas.death_failures, FATAL_FAILURES))
    if deltas.hit_dice:
        sheet = replace(sheet, hit_dice=within(sheet.hit_dice + deltas.hit_dice, sheet.max_hit_dice))
    if deltas.concentration:
        sheet = _with_concentration(sheet, deltas.concentration)
    if deltas.revive:
        sheet = replace(sheet, conditions=tuple(c for c in sheet.conditions if c not in _FALLEN))
    if deltas.exhaustion:
        most = max(MOST_EXHAUSTION, sheet.exhaustion)
        sheet = replace(sheet, exhaustion=within(sheet.exhaustion + deltas.exhaustion, most))
    if deltas.slots:
        sheet = replace(sheet, slots=_with_slots(sheet.slots, deltas.slots))
    return _with_supplies(sheet, deltas.items, deltas.uses) if deltas.items or deltas.uses else sheet


def _with_slots(slots: tuple[Slot, ...], changes: dict[str, int]) -> tuple[Slot, ...]:
    return tuple([_with_uses(slot, changes[slot.key]) if changes.get(slot.key) else slot for slot in slots])


def _with_supplies(sheet: Sheet, items: dict[str, int], uses: dict[str, int]) -> Sheet:
    gear = (replace(g, quantity=within(g.quantity + items.get(g.id, 0))) for g in sheet.gear)
    left = (replace(u, value=within(u.value + uses.get(u.key, 0), u.max)) for u in sheet.uses)
    return replace(sheet, gear=tuple(gear) if items else sheet.gear, uses=tuple(left) if uses else sheet.uses)


def _with_concentration(sheet: Sheet, changes: dict[str, int]) -> Sheet:
    spells = [spell for spell in sheet.concentration if changes.get(spell, 0) >= 0]
    if not spells and sheet.hp:
        spells = [spell for spell, change in changes.items() if change > 0][:1]
    conditions = set(sheet.conditions) - {"concentrating"} | ({"concentrating"} if spells else set())
    return replace(sheet, concentration=tuple(spells), conditions=tuple(sorted(conditions)))


def _with_uses(slot: Slot, change: int) -> Slot:
    return replace(slot, value=within(slot.value + change, max(slot.max, slot.value)))


def difference(old: Sheet, new: Sheet) -> Deltas:
    """The deltas that really turned one sheet into the other."""
    if old is new:
        return NO_DELTAS
    return Deltas(
        new.hp - old.hp,
        new.max_hp - old.max_hp,
        new.temp_hp - old.temp_hp,
        new.exhaustion - old.exhaustion,
        {} if old.slots is new.slots else _changes(old.slots, new.slots, "key", "value"),
        {} if old.gear is new.gear else _changes(old.gear, new.gear, "id", "quantity"),
        "dead" in old.conditions and "dead" not in new.conditions,
        {} if old.uses is new.uses else _changes(old.uses, new.uses, "key", "value"),
        hit_dice=new.hit_dice - old.hit_dice,
        death_failures=new.death_failures - old.death_failures,
        concentration={} if old.concentration == new.concentration else _swap(old.concentration, new.concentration),
    )


def _swap(old: tuple[str, ...], new: tuple[str, ...]) -> dict[str, int]:
    return {spell: 1 if spell in new else -1 for spell in {*old} ^ {*new}}


def _changes(old: Sequence[object], new: Sequence[object], key: str, amount: str) -> dict[str, int]:
    """Both list the same things in the same order. `key` and `amount` name their fields."""
    return {
        getattr(was, key): change
        for nth, was in enumerate(old)
        if was is not new[nth] and (change := getattr(new[nth], amount) - getattr(was, amount))
    }


def after(sheet: Sheet, old: State, new: State, deltas: Deltas) -> Sheet:
    """A ruling's effects land first, then its deltas."""
    return with_deltas(with_effects(sheet, old, new), deltas)


def within(value: int, most: int = _MOST_COUNT) -> int:
    return 0 if value < 0 or most < 0 else value if value < most else most
