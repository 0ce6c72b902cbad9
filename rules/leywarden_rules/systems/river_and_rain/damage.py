"""Slots as hit points: a hit below the threshold does nothing, and any other takes a slot."""

from leywarden_rules.commands import Damage
from leywarden_rules.draft import Draft
from leywarden_rules.systems.river_and_rain import hit_points, presence, slots
from leywarden_rules.systems.river_and_rain.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Intercept

_NO_HARM = say("The hit does no harm.")


def intercept(r: Draft[Rules]) -> Intercept:
    return "replace" if slots.maximum(r) or slots.unspent(r) or presence.unfading(r) else "none"


def threshold(r: Draft[Rules]) -> int:
    """The least damage that takes a slot."""
    return threshold_with(r, slots.unspent(r))


def threshold_with(r: Draft[Rules], unspent: int) -> int:
    return r.formula(r.caster_rules.threshold, slots=unspent) + r.caster_rules.must_exceed


def take(r: Draft[Rules], hit: Damage) -> None:
    had = _reserves(r)
    amount = _softened(r, hit)
    if amount and _beyond_mortal_harm(r, hit):
        _withstand(r, amount)
    elif not amount:
        r.note(_NO_HARM)
    elif not r.sheet.hp:
        r.body.shake(amount)
    elif slots.unspent(r):
        _test_slots(r, hit, amount)
    elif r.caster_rules.only_dice_fell and not (hit.dice or had):
        r.note(_NO_HARM, rule=say("At this table, only rolled damage fells an exhausted caster."))
    else:
        hit_points.wound(r, amount)
    if (r.body.sheet.hp or r.sheet.shape_hp) and _reserves(r) < had:
        r.body.shake(amount)


def _withstand(r: Draft[Rules], amount: int) -> None:
    """A creature that never had slots has only its hit points to lose, and mundane harm takes all but the last."""
    sheet = r.body.sheet
    mortal = sheet.hp and not (slots.maximum(r) or r.caster_rules.unfading_immunity)
    borne = min(amount, sheet.temp_hp + sheet.hp - 1) if mortal else 0
    if borne:
        hit_points.wound(r, borne)
    if borne < amount:
        text = say("It cannot fell {name}.", name=sheet.name) if borne else _NO_HARM
        r.note(text, rule=say("Only magic can fell a creature with several at-will spells."), tone="good")


def _reserves(r: Draft[Rules]) -> int:
    return slots.unspent(r) + hit_points.left(r) + r.body.sheet.temp_hp


def _softened(r: Draft[Rules], hit: Damage) -> int:
    if not (hit.attack and r.caster_rules.presence_halves_attacks):
        return hit.amount
    if presence.strength(r, presence.level(r)) != "tangible":
        return hit.amount
    r.note(say("Halved to {amount}.", amount=hit.amount // 2), rule=say("A tangible Presence softens attacks."))
    return hit.amount // 2


def _beyond_mortal_harm(r: Draft[Rules], hit: Damage) -> bool:
    if (r.sheet.shape_hp or (slots.unspent(r) and r.sheet.hp)) and not r.caster_rules.unfading_immunity:
        return False
    unfading = r.options.fact("unfading", say("Has several at-will spells"), presence.unfading(r))
    return unfading and not r.options.fact("magical", say("The damage is magical"), hit.magical)


def _test_slots(r: Draft[Rules], hit: Damage, amount: int) -> None:
    rules = r.caster_rules
    for index, (blow, dice) in enumerate(_blows(r, hit, amount)):
        needed = threshold(r)
        if rules.highest_face == "raises-threshold":
            needed = max([needed, *(size for size, _ in dice)])
        r.note(
            say("{amount} damage against a threshold of {threshold}.", amount=blow, threshold=needed),
            rule=say("The more slots are unspent, the more damage it takes to knock one out."),
            gm=r.sheet.npc,
        )
        lands = blow >= needed
        if not lands and rules.highest_face == "always-hits" and any(face >= size for size, face in dice):
            lands = True
            r.note(say("A die shows its highest face."), rule=say("At this table, that always takes a slot."))
        if not index:
            lands = r.options.fact("takes_slot", say("The hit takes a slot"), lands)
        if not lands:
            r.note(_NO_HARM, rule=say("While a slot is left, damage below the threshold is ignored."), tone="good")
            continue
        _lose_slot(r, index)
        if not slots.unspent(r):
            if rules.overflow and blow > needed:
                hit_points.wound(r, blow - needed)
            return


def _blows(r: Draft[Rules], hit: Damage, amount: int) -> list[tuple[int, tuple[tuple[int, int], ...]]]:
    """Each amount to hold against the threshold, with the dice behind it."""
    rolled = sum(face for _, face in hit.dice)
    if r.caster_rules.damage_tested == "total" or not rolled:
        return [(amount, hit.dice)]
    # The highest die carries the modifiers. A save or a resistance shrinks every die alike.
    highest, *others = sorted(hit.dice, key=lambda die: -die[1])
    kept = min(amount, rolled)
    blows: list[tuple[int, tuple[tuple[int, int], ...]]] = [(highest[1] * kept // rolled + amount - kept, (highest,))]
    if r.caster_rules.damage_tested == "each-die":
        blows.extend((die[1] * kept // rolled, (die,)) for die in others)
    return blows


def _lose_slot(r: Draft[Rules], index: int) -> None:
    order = r.caster_rules.slot_lost
    stocks = {stock.key: stock for stock in slots.stocks(r, highest_first=order == "highest")}
    key = next(iter(stocks))
    if order == "defender-chooses" and len(stocks) > 1:
        choices = {key: stock.label for key, stock in stocks.items()}
        key = r.ask(f"slot {index + 1}", say("Which slot does the hit take?"), choices, key)
    slots.spend(r, stocks[key])
    lost = say("slot") if r.sheet.npc else stocks[key].label
    rule = say("Damage that reaches the threshold takes one slot in place of hit points.")
    r.note(say("The hit takes a {slot}.", slot=lost), rule=rule, tone="bad")
    slots.note_left(r)
