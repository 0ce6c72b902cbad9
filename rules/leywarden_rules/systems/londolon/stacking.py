"""Different spells add up, but of one spell's castings only the most potent applies."""

import re
from collections.abc import Sequence

from leywarden_rules import srd
from leywarden_rules.systems.londolon.settings import Rules
from leywarden_rules.views import SpellEffect


def suppressed(rules: Rules, effects: Sequence[SpellEffect]) -> list[str]:
    """A suppressed effect keeps its own timer, and applies again once the stronger one has ended."""
    if rules.most_potent == "gm":
        return []

    def potency(position: int) -> tuple[float, ...]:
        size, rank = abs(effects[position].bonus), effects[position].level  # a larger penalty is more potent too
        return {"bonus": (size, rank, position), "rank": (rank, size, position)}.get(rules.most_potent, (position,))

    ranked = [effects[position] for position in sorted(range(len(effects)), key=potency)]
    strongest = {srd.usual_id(effect.spell): _caster_and_item(effect) for effect in ranked}
    # One casting may leave several effects. dnd5e tells the strengths of one apart by a number, as in "Aid: Level 3".
    applying = {
        (spell, re.sub(r"\d+", "", effect.name)): effect.id
        for effect in ranked
        if strongest[spell := srd.usual_id(effect.spell)] == _caster_and_item(effect)
    }
    return [effect.id for effect in effects if effect.id not in applying.values()]


def _caster_and_item(effect: SpellEffect) -> tuple[str, str]:
    """The nearest that an effect comes to naming its casting."""
    return effect.caster, effect.item
