"""The check that every cast makes: the skill that fits the class, rolled with its casting ability."""

from msgspec.structs import replace

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import SKILLS, Check, Skill, bonus_for, check, skill_roll, with_advantage
from leywarden_rules.sheet import Ability, Bonus, Sheet
from leywarden_rules.systems.mana_check.settings import Rules
from leywarden_rules.text import Words, say

CLASS_DEFAULTS = {
    "bard": {"skill": "performance"},
    "cleric": {"skill": "religion"},
    "druid": {"skill": "nature"},
    "paladin": {"skill": "religion"},
    "ranger": {"skill": "nature"},
}
SKILL_NAMES: dict[Skill, Words] = {
    "acrobatics": say("Acrobatics"),
    "animal-handling": say("Animal Handling"),
    "arcana": say("Arcana"),
    "athletics": say("Athletics"),
    "deception": say("Deception"),
    "history": say("History"),
    "insight": say("Insight"),
    "intimidation": say("Intimidation"),
    "investigation": say("Investigation"),
    "medicine": say("Medicine"),
    "nature": say("Nature"),
    "perception": say("Perception"),
    "performance": say("Performance"),
    "persuasion": say("Persuasion"),
    "religion": say("Religion"),
    "sleight-of-hand": say("Sleight of Hand"),
    "stealth": say("Stealth"),
    "survival": say("Survival"),
}
_RULE = say("Every spell needs a check with the caster's most fitting skill, and a success uses nothing up.")
_NO_BONUS = Bonus()


def bonus(r: Draft[Rules]) -> Bonus:
    skill = skill_roll(r.rules.skill)
    return bonus_for(r.sheet, skill) if r.rules.skill_ability == "usual" else _bonus_with(r.sheet, skill, _ability(r))


def roll_check(r: Draft[Rules], dc: int, *, hindered: bool = False) -> Check:
    label, added = SKILL_NAMES[r.rules.skill], with_advantage(bonus(r), -1) if hindered else bonus(r)
    naturals = r.rules.naturals_decide
    return check(r, "cast", label, dc, added, decides=True, one_fails=naturals, twenty_succeeds=naturals, rule=_RULE)


def _ability(r: Draft[Rules]) -> Ability:
    """That of the class whose settings chose the skill."""
    caster_class = (isinstance(r.command, Cast) and r.command.caster_class) or r.sheet.main_class
    return r.sheet.ability_of(caster_class)


def _bonus_with(sheet: Sheet, skill: str, ability: Ability) -> Bonus:
    """The sheet's skill has what helps or hinders checks of its usual ability, so that is swapped too."""
    own = sheet.rolls.get(skill, _NO_BONUS)
    usual = own.ability or SKILLS[skill.removeprefix("skill.")]
    lost, gained = sheet.rolls.get(f"check.{usual}", _NO_BONUS), sheet.rolls.get(f"check.{ability}", _NO_BONUS)
    if lost != gained:
        dice = list(own.dice)
        for die in lost.dice:
            if die in dice:
                dice.remove(die)
        own = replace(own, flat=own.flat - lost.flat + gained.flat, dice=(*dice, *gained.dice))
        sheet = replace(sheet, rolls={skill: with_advantage(own, gained.advantage - lost.advantage)})
    return bonus_for(sheet, skill, ability=ability)
