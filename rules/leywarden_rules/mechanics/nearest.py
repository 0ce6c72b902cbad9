"""Names the creature nearest to a caster, for a system that sets `needs_nearest`."""

from typing import Any

from leywarden_rules.commands import Cast
from leywarden_rules.draft import Draft
from leywarden_rules.text import say


def nearest_creature(r: Draft[Any]) -> str:
    """Gives the nearest one that players know to be there, or "". The GM is told of any nearer one."""
    command = r.command
    if not isinstance(command, Cast):
        return ""
    unseen = command.nearest_unseen
    # The GM gets a row either way, since players can tell that a card has more on it than they see.
    if unseen:
        text = say("{name} is nearer, but players may not know that. Correct the details to name it.", name=unseen)
        r.note(text, tone="instruction", gm=True)
    else:
        r.note(say("No creature that players cannot see is nearer."), gm=True)
    return r.options.fact("nearest", say("The nearest creature"), command.nearest)
