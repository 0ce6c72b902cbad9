"""What the check's total does besides passing or failing: refunds, range, the attack and fumbles."""

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import Check, bonus_dice, bonus_for
from leywarden_rules.mechanics.harm import take_damage
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.sheet import Bonus
from leywarden_rules.systems.candlebre import corruption, limits
from leywarden_rules.systems.candlebre.crafting import Craft
from leywarden_rules.systems.candlebre.settings import Rules
from leywarden_rules.text import say
from leywarden_rules.views import Row

_REFUND_RULE = say("A high roll refunds the base cost, a higher one augmentations, the highest scaling; never a burn.")
_RANGE_RULE = say("When the roll extends the range, the caster may pay to choose new targets.")
_ATTACK_RULE = say("The spell check is also the spell's attack roll.")
_FUMBLE_RULE = say("A natural 1 or a wide miss is a fumble, which is dangerous only with Major Arcana.")
_ATTACK = say("Spell attack")
_CRITICAL_FACE = 20


def refund(r: Draft[Rules], check: Check, made: Craft, points: Pool, paid: int) -> None:
    rules = r.rules
    parts = (
        (made.base if r.system_pays else 0, rules.refund_base_margin),
        (sum(made.augmentations.values()), rules.refund_augmentations_margin),
        (made.scaling, rules.refund_scaling_margin),
    )
    if refunded := min(paid, sum([price for price, margin in parts if price and check.beats(margin)])):
        points.refund(refunded)
        r.note(say("Refunded {points} point(s).", points=refunded), rule=_REFUND_RULE, tone="good")


def extend_range(r: Draft[Rules], check: Check, made: Craft, points: Pool) -> bool:
    """Gives whether the caster paid for new targets. It may ask the player, so all costs come before it."""
    rules = r.rules
    if not (r.spell.range and check.beats(rules.range_margin)):
        return False
    factor = rules.range_factor ** (2 if "range" in made.augmentations else 1)
    cost = max(0, r.formula(rules.retarget_cost))
    text = say("The roll extends the range to {feet} feet.", feet=r.spell.range * factor)
    free = say("{range} The caster may choose new targets, at no cost.", range=text)
    r.note(text if cost else free, rule=_RANGE_RULE, tone="good")
    if r.public:
        r.shape(range_multiplier=factor)
    if not cost:
        return False
    if cost > points.available or not (_player_retargets(r, cost) if r.public else _gm_retargets(r, cost)):
        return False
    points.pay(cost)
    r.note(say("Spent {points} point(s): choose new targets.", points=cost), rule=_RANGE_RULE, tone="instruction")
    return True


def _player_retargets(r: Draft[Rules], cost: int) -> bool:
    question = say(
        "The spell reaches further. To retarget for {points} point(s), mark the new targets first.", points=cost
    )
    choices = {"decline": say("Keep the targets"), "retarget": say("Retarget")}
    return r.ask("retarget", question, choices, "decline", least_hp=min(1, r.body.sheet.hp)) == "retarget"


def _gm_retargets(r: Draft[Rules], cost: int) -> bool:
    if r.options.fact("retarget", say("The caster retargets"), False):
        return True
    text = say('Offer new targets for {points} point(s). To charge it, correct "The caster retargets".', points=cost)
    r.note(text, rule=_RANGE_RULE, tone="instruction", gm=True)
    return False


def attack(r: Draft[Rules], check: Check, command: Cast, retargeted: bool) -> None:
    """dnd5e rolls an attack that comes later, as Produce Flame's does, and that of an unsettled cast."""
    attacks_now = r.spell.attack if command.rolls_attack is None else command.rolls_attack
    if not (attacks_now and check.row) or r.rules.attack_roll == "separate":
        return
    face = check.total - check.row.bonus
    bonus = bonus_for(r.sheet, "attack.spell") if r.rules.attack_roll == "same-die" else Bonus(check.row.bonus)
    dice, added = bonus_dice(r, "attack", bonus)
    total = face + added + bonus.flat
    row = Row(_ATTACK, check.row.dice + dice, bonus.flat, total, _ATTACK_RULE)
    r.shape(attack="given", attack_roll=row)
    if total != check.total:
        r.note(say("The attack roll is {total}.", total=total), rule=_ATTACK_RULE)
    for target in () if retargeted else command.targets:
        if target.ac is None:
            continue
        hits = face >= _CRITICAL_FACE or (face > 1 and total >= target.ac)
        if hits:
            text = say("It hits {name} (AC {ac}).", name=target.name, ac=target.ac)
        else:
            text = say("It misses {name} (AC {ac}).", name=target.name, ac=target.ac)
        r.note(text, rule=_ATTACK_RULE, tone="good" if hits else "bad", gm=True)


def fumble(r: Draft[Rules], check: Check) -> None:
    rules = r.rules
    if rules.fumbles == "never" or (rules.fumbles == "with-chart" and not rules.results_chart):
        return
    if not (check.fumble or check.misses(rules.fumble_margin)):
        return
    if not limits.is_major(r):
        r.note(say("Fumble: the spell fizzles and does no harm."), rule=_FUMBLE_RULE)
        return
    sheet = r.body.sheet
    damage = r.roll(r.formula(rules.fumble_dice), rules.fumble_die, "fumble")
    r.note(say("Fumble: the spell turns on its caster."), rule=_FUMBLE_RULE, tone="bad")
    take_damage(r, damage, rules.fumble_damage_type)
    defence = sheet.defence(rules.fumble_damage_type)
    if damage.test(lambda amount: defence.taken(amount) >= sheet.temp_hp + sheet.hp + sheet.max_hp):
        r.die(say("The fumble's damage went past 0 hit points by their whole maximum."))
    if rules.fumbles_corrupt and check.fumble:
        corruption.corrupt(r, say("A natural 1 on Major Arcana corrupts the caster."))
