"""Storing a damage spell in a melee weapon or a piece of ammunition, and letting it out."""

from leywarden_rules.commands import Cast, Trigger, Value
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.directions import COMPASS
from leywarden_rules.sheet import ROUND, Spell
from leywarden_rules.state import Entry
from leywarden_rules.system import Action
from leywarden_rules.systems.veylantia import investing, objects
from leywarden_rules.systems.veylantia.caster import Caster
from leywarden_rules.systems.veylantia.investing import STORED
from leywarden_rules.systems.veylantia.payment import Investment
from leywarden_rules.systems.veylantia.picking import at_work, pick_entry
from leywarden_rules.systems.veylantia.settings import Rules
from leywarden_rules.systems.veylantia.tags import local_name
from leywarden_rules.text import Words, say
from leywarden_rules.views import Target

_SHOT_RESULTS = {"hit": say("It hit"), "miss": say("It missed"), "destroyed": say("It missed and was destroyed")}
_ON_STRIKE = say("After a hit, a bonus action lets it out.")
_ON_SHOT = say("It goes off with the piece that holds it.")
_LOOSE = say("The piece missed, and keeps its spell if it is recovered.")
_RULE = say("A stored spell goes off once, with no attack roll; saves apply. A long rest then returns what it held.")
_IN_WEAPON = say("The weapon radiates magic. After a hit, its wielder can release the spell with a bonus action.")
_IN_PIECE = say("The piece radiates magic and casts the spell when it is shot. To save it, shoot from another stack.")


def can_store(spell: Spell) -> bool:
    return spell.duration_units == "inst" and spell.damaging and spell.aim != "several"


def read(r: Draft[Rules], command: Cast, level: int, *, optional: bool) -> Investment | None:
    paying = investing.purse(r, say("Store it in a weapon"), optional=optional)
    if paying == "no":
        return None
    spell, name = r.spell, local_name(r.rules, r.spell.name)
    gear, item_name = objects.choose(r, STORED, ("melee", "ammunition"))
    ammunition = gear.kind == "ammunition"
    entry = Entry(
        r.new_id(STORED),
        STORED,
        say("{spell} in {item}", spell=name, item=item_name),
        _ON_SHOT if ammunition else _ON_STRIKE,
        {
            "spell": spell.id,
            "name": name,
            "level": level,
            "area": int(spell.area),
            "ammunition": int(ammunition),
            "loose": 0,
            # How the module finds the spell again.
            "sheet_id": command.spell.id,
            "item": command.item,
            "activity": command.activity,
            "source": spell.source,
        },
        show="effect" if gear.id else "panel",
        item=gear.id,
        watch="attack" if gear.id else None,
    )
    return Investment(entry, paying == "constitution", r.rules.storing_cost)


def seal(r: Draft[Rules], entry: Entry) -> None:
    r.withhold()
    ammunition = entry.data["ammunition"]
    if entry.item and ammunition and r.rules.charged_piece == "next-shot":
        r.note(say("{effect}, for the next shot.", effect=entry.label), rule=_IN_PIECE, tone="good")
    else:
        r.note(say("{effect}.", effect=entry.label), rule=_IN_PIECE if ammunition else _IN_WEAPON, tone="good")


def attacked_with(r: Draft[Rules], entry: Entry, trigger: Trigger) -> None:
    target = Target(trigger.targets[0].actor, trigger.targets[0].name) if len(trigger.targets) == 1 else None
    if entry.data["loose"] or (trigger.hit is False and not entry.data["ammunition"]):
        return
    if not entry.data["ammunition"]:
        r.note(say("It struck {target}.", target=_name(target)), rule=_ON_STRIKE)
        label = say("Release {spell} (bonus action)", spell=entry.data["name"])
        r.offer_wielder("release", label, **_remember_attack(r, entry, target))
    elif trigger.hit is None or r.rules.charged_piece == "on-request":
        r.note(say("If that was the piece with the spell, say how it went."), tone="instruction")
        attack = _remember_attack(r, entry, target)
        for result in ("hit", "miss") if trigger.hit is None else ("hit",) if trigger.hit else ("miss",):
            r.offer_wielder("release", _SHOT_RESULTS[result], shot=result, **attack)
    else:
        _land(r, entry, "hit" if trigger.hit else "miss", target)


def _remember_attack(r: Draft[Rules], entry: Entry, target: Target | None) -> dict[str, Value]:
    """Gives the values of a button that is about this attack."""
    attack = r.new_id("attack")
    actor, name = (target.actor, target.name) if target else ("", "")
    r.revise(entry, attack=attack, attacked_at=r.time, target=actor, target_name=name)
    return {"only": entry.id, "attack": attack}


def _recall_attack(r: Draft[Rules], entry: Entry) -> Target | None:
    """Whom a card's button is about. From the panel, the spell goes to whatever its user has targeted."""
    data, attack = entry.data, r.options.given("attack")
    if attack is None:
        return None
    if attack != data.get("attack"):
        r.refuse(say("That button is from an earlier attack."))
    in_time = data["ammunition"] or r.time - int(data["attacked_at"]) <= ROUND
    r.require(in_time, say("The hit was more than a round ago."))
    return Target(str(data["target"]), str(data["target_name"])) if data["target"] else None


def _name(target: Target | None) -> Words:
    return target.name if target else say("the creature that was attacked")


def _land(r: Draft[Rules], entry: Entry, result: str, target: Target | None) -> None:
    if result == "hit":
        area = say("Its area starts from the space of {target}.", target=_name(target))
        _go_off(r, entry, area if entry.data["area"] else say("It takes hold of {target}.", target=_name(target)))
        r.shape(targets=(target,) if target else ())
    elif entry.data["area"]:
        _go_off(r, entry, _splash(r, _name(target)))
    elif result == "destroyed" or r.rules.miss_wastes_spell:
        r.note(say("The spell is lost harmlessly."), rule=investing.RETURNS, tone="bad")
        investing.end(r, entry)
    else:
        r.revise(entry, detail=_LOOSE, loose=1)
        r.note(_LOOSE, rule=say("A miss wastes a one-target spell only if the piece is destroyed."), tone="instruction")
        attack = _remember_attack(r, entry, target)
        r.offer_wielder("recover", say("It was recovered"), **attack)
        r.offer_wielder("release", say("It was destroyed"), shot="destroyed", **attack)


def _splash(r: Draft[Rules], target: Words) -> Words:
    feet = r.rules.scatter_feet
    if not feet:
        return say("It missed {target}: the GM places its point of origin where the piece lands.", target=target)
    roll = r.roll(1, len(COMPASS), "scatter", colour=True)
    r.note(say("Scatter"), roll=roll, rule=say("An area spell goes off wherever its piece lands."))
    way = COMPASS[roll.value - 1]
    return say("It missed: its point of origin is {feet} feet {way} of {target}.", feet=feet, way=way, target=target)


def _go_off(r: Draft[Rules], entry: Entry, where: Words) -> None:
    data = {key: str(value) for key, value in entry.data.items()}
    r.take_up(Spell(data["spell"], data["name"], int(data["level"]), source=data["source"]))
    if not r.succeeds:
        r.note(say("The spell stays where it is."))
        return
    r.shape(spell=data["sheet_id"], item=data["item"], activity=data["activity"], attack="skip", concentration=False)
    r.note(where, rule=_RULE, tone="instruction" if entry.data["area"] else "good")
    r.shape(ability=Caster(r).ability, wielder=r.wielder)
    investing.end(r, entry)


def _stored(r: Draft[Rules]) -> list[Entry]:
    return at_work(r, STORED)


def release(r: Draft[Rules]) -> None:
    entry = pick_entry(r, _stored(r))
    target = _recall_attack(r, entry)
    if not entry.data["ammunition"]:
        r.hint(_ON_STRIKE)
        _land(r, entry, "hit", target)
        return
    shot = r.options.given("shot")  # from a card's button
    result = str(shot) if shot in _SHOT_RESULTS else r.options.choice("result", say("The shot"), _SHOT_RESULTS)
    _land(r, entry, result, target)


def _loose(r: Draft[Rules]) -> list[Entry]:
    return [entry for entry in _stored(r) if entry.data["loose"]]


def recover(r: Draft[Rules]) -> None:
    entry = pick_entry(r, _loose(r))
    _recall_attack(r, entry)
    r.revise(entry, detail=_ON_SHOT, loose=0, attack="")
    r.note(say("{effect} is ready to be shot again.", effect=entry.label), tone="good")


RELEASE = Action("release", say("Release a stored spell"), release, _stored)
RECOVER = Action("recover", say("Recover charged ammunition"), recover, _loose)
