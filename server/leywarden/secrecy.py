"""What players see of a card, plan, panel, effect, form, guide or recap. No other module hides anything from them.

The rules only declare what is secret: a row with `gm`, a counter change or an entry with `secret`, a card's
`concealment` or `secret_title`, and a form's `secret_odds`. A ruling that is blind or private also hides its dice. What
a function named `public_` returns may reach every player.
"""

from itertools import filterfalse
from operator import attrgetter

from msgspec.structs import replace

from leywarden.ledger.records import Cover, Record
from leywarden.protocol.requests import User
from leywarden_rules.engine import forecast, guides, panels, referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot, Decision
from leywarden_rules.state import Begun, Counted, Event, State
from leywarden_rules.text import Words, say
from leywarden_rules.views import Card, Concealment, Effect, Form, Guide, Panel, Plan

LAPSED = say("Its question was not answered in time.")  # the one line of a card's history that is no override
_HIDDEN = say("Hidden effect")
_NAMELESS = say("A spell")
_OVERRIDDEN = (say("Overridden by the GM."),)
_IS_SECRET, _IS_FOR_GM = attrgetter("secret"), attrgetter("gm")
_UNROLLED = ("refused", "held")  # these cards give reasons, and no die has been rolled for them


def concealment(record: Record) -> Concealment | None:
    """What still holds of the concealment that the rules asked for. Nobody sees what concerns a hidden token."""
    if not record.card or record.revealed:
        return None
    hidden = False
    for part in record.parts:
        hidden |= part.sheet.hidden
    asked = record.card.concealment
    if not asked:
        return Concealment(()) if hidden else None
    # A player who casts a spell knows it. A cast made offline does not say whether a GM made it.
    nameless = asked.nameless and (record.by.gm or record.unsettled)
    never_cast = not record.position or record.outcome == "refused"
    seen_by = () if hidden or (nameless and never_cast) else asked.seen_by
    return Concealment(seen_by, nameless) if nameless or seen_by is not None else None


def can_be_revealed(record: Record) -> bool:
    return record.visibility != "public" or concealment(record) is not None


def public_card(record: Record) -> Card | None:
    """Returns the record's own card, not a copy, if players may see all of it."""
    card = record.card and _without_secret_rolls(record, record.card)
    if card is None or card.concealment is None:
        return card
    concealed = concealment(record)
    card = replace(card, concealment=None)
    if not (concealed and concealed.nameless):
        return card
    return replace(
        card,
        title=_NAMELESS,
        rows=tuple(row for row in card.rows if row.in_view),
        buttons=tuple(button for button in card.buttons if button.who == "anyone"),
        question=None,
        history=_bare_history(card),
        veiled=True,
    )


def _bare_history(card: Card) -> tuple[Words, ...]:
    return _OVERRIDDEN if any(line != LAPSED for line in card.history) else ()


def _has_secret_dice(record: Record) -> bool:
    """A hidden monster's card is whispered to the GMs, but Foundry sends a whisper to every browser."""
    if record.visibility != "public":
        return True
    own = record.part(record.actor)
    return own is not None and own.sheet.hidden and own.sheet.npc and not record.revealed


def _without_secret_rolls(record: Record, card: Card) -> Card:
    if card.secret_title:
        card = replace(card, title=_HIDDEN, secret_title=False, veiled=True)
    if record.cover:
        card = replace(card, rows=record.cover.rows, buttons=record.cover.buttons, veiled=True)
    if any(map(_IS_FOR_GM, card.rows)):
        card = replace(card, rows=tuple(filterfalse(_IS_FOR_GM, card.rows)), veiled=True)
    if not _has_secret_dice(record):
        return card
    # Players could guess the roll from a question to the GM, or from how and why the GM overrode it.
    for_gm = card.question is not None and card.question.who == "gm"
    return replace(
        card,
        outcome=(record.provisional_outcome or "done") if for_gm else card.outcome,
        rows=card.rows if card.outcome in _UNROLLED else (),
        buttons=tuple(button for button in card.buttons if button.who == "owner"),
        question=None if for_gm else card.question,
        history=_bare_history(card),
        veiled=True,
    )


def recap_card(record: Record) -> Card | None:
    """The players' recap leaves out the cards that were not posted to the whole table."""
    card, concealed = public_card(record), concealment(record)
    whispered = record.visibility == "private" or (concealed is not None and concealed.seen_by is not None)
    return None if card is None or card.minor or whispered else card


def owners_card(record: Record, user: User) -> Card | None:
    """What a user who owns its actor was shown in the chat. A blind or private card went only to whoever asked."""
    card = public_card(record)
    for_another = record.visibility != "public" and not (user.gm or user.id == record.by.id)
    return None if card is None or card.minor or for_another else card


def public_guide(actor: str, caster: CasterSnapshot, rules: HouseRules, time: int, user: User) -> Guide:
    """A GM reads the player's page, and also learns which random tables there are."""
    guide = guides.describe(actor, replace(caster, state=public_state(caster.state)), rules, time)
    return guide if user.gm else replace(guide, tables=())


def public_plan(record: Record) -> Plan | None:
    concealed = record.card and record.card.concealment and concealment(record)
    return None if concealed and concealed.nameless else casters_plan(record)


def casters_plan(record: Record) -> Plan | None:
    """For the browser that casts the spell."""
    plan = record.plan
    if plan and plan.attack_roll and _has_secret_dice(record):
        return replace(plan, attack="skip", attack_roll=None)
    return plan


def public_panel(whole: Panel | None, actor: str, caster: CasterSnapshot, rules: HouseRules, time: int) -> Panel | None:
    """`whole` is the GM's panel, which serves for players too unless something is hidden."""
    state = public_state(caster.state)
    return whole if state is caster.state else panels.describe(actor, replace(caster, state=state), rules, time)


def public_effects(state: State) -> tuple[Effect, ...]:
    """Effects act on the sheet, so they keep their true numbers and hide only their names and durations."""
    return panels.effects(_without_secret_names(state))


def public_form(case: Case) -> Form:
    assert case.snapshot
    snapshot = replace(case.snapshot, state=public_state(case.snapshot.state))
    form = forecast.quote(replace(case, snapshot=snapshot))
    return replace(form, odds=None) if form.secret_odds else form


def public_state(state: State) -> State:
    """Returns the same object if nothing in it is hidden."""
    return _without_secret_names(_without_secret_counts(state) if state.veiled else state)


def _without_secret_names(state: State) -> State:
    if not (state.entries and any(map(_IS_SECRET, state.entries))):
        return state
    entries = tuple(replace(e, label=_HIDDEN, detail="", seconds=None) if e.secret else e for e in state.entries)
    return replace(state, entries=entries)


def _without_secret_counts(state: State) -> State:
    shown = {name: state.counters.get(name, 0) - hidden for name, hidden in state.veiled.items()}
    return replace(state, counters={name: n for name, n in (state.counters | shown).items() if n > 0}, veiled={})


def cover(case: Case, decision: Decision) -> Cover | None:
    """The rows to show players when the true ones would give away a counter that an earlier ruling hid.

    The command is decided again, with the same dice, on the counters that players see. If that comes to the same
    result they get its rows. Otherwise they get only the rows that the two decisions share.
    """
    if not (case.snapshot and case.snapshot.state.veiled and decision.card):
        return None
    snapshot = replace(case.snapshot, state=_without_secret_counts(case.snapshot.state))
    apparent = referee.decide(replace(case, snapshot=snapshot), lambda _: 1, decision.dice)
    true, shown = _open_part(decision), _open_part(apparent)
    if shown == true:
        return None
    if _result(apparent) != _result(decision):
        return Cover(tuple(row for row in true.rows if row in shown.rows), true.buttons)
    return shown


def _open_part(decision: Decision) -> Cover:
    card = decision.card
    return Cover(tuple(row for row in card.rows if not row.gm), card.buttons) if card else Cover()


def _result(decision: Decision) -> object:
    return decision.outcome, decision.dice, decision.plan, [change.deltas for change in decision.changes]


def revealed(record: Record) -> Record:
    """Makes a blind, private or concealed ruling public, along with the counter changes and entries that it hid."""
    parts = tuple(replace(part, events=tuple(map(_revealed_event, part.events))) for part in record.parts)
    return replace(record, visibility="public", revealed=True, parts=parts)


def _revealed_event(event: Event) -> Event:
    if isinstance(event, Counted):
        return replace(event, secret=False)
    return Begun(replace(event.entry, secret=False)) if isinstance(event, Begun) else event
