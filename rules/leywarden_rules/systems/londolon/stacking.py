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

    strongest = {_benefit(effects[position]): position for position in sorted(range(len(effects)), key=potency)}
    return [effect.id for position, effect in enumerate(effects) if strongest[_benefit(effect)] != position]


def _benefit(effect: SpellEffect) -> tuple[str, str]:
    """dnd5e names the strengths of one effect apart only by a number, as in "Aid: Level 3"."""
    return srd.usual_id(effect.spell), re.sub(r"\d+", "", effect.name)
