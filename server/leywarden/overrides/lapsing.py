"""When an open question has lost its point, so that the server answers it with its default."""

from leywarden.overrides.revising import Situation

_HELPLESS = frozenset(("dead", "unconscious", "incapacitated"))


def has_lapsed(situation: Situation) -> bool:
    record = situation.versions[-1]
    question = record.card and record.card.question
    if not question or record.actor not in situation.present.casters:
        return False
    # A GM who overrides an old ruling is still asked what follows from that. A player's chance has passed.
    since = record.number if question.who == "gm" else record.position
    if situation.timeline.rests(record.actor, since):
        return True
    sheet = situation.present.casters[record.actor].sheet
    return bool(question.least_hp) and (sheet.hp < question.least_hp or not _HELPLESS.isdisjoint(sheet.conditions))
