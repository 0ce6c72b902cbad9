"""Any use of magic: whether it is a new casting, who pays for it, and who works it."""

from functools import lru_cache

from leywarden_rules import srd
from leywarden_rules.commands import Cast, Expense
from leywarden_rules.engine import expenses, features, rituals
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.mechanics.gates import require_conscious, require_own_shape
from leywarden_rules.settings import Payer, Worker
from leywarden_rules.text import Words, say
from leywarden_rules.views import Button

REPEAT = "repeat"
FREE = "free"
_TOP_LEVEL = 9
_FREE_LABEL = say("Cast it for free")


def cast(r: EngineDraft, command: Cast) -> None:
    exchange = command.exchange
    is_spell = exchange is None or exchange.casts
    r.take_up(srd.complete(command.spell, r.sheet.edition) if is_spell else command.spell, command.caster_class)
    r.context.nameless = is_spell and r.system.nameless(r)
    worker = r.rules.worker(command.source)
    if command.unverified:
        _doubt(r, command)
    if worker == "dnd5e" or (command.activity in r.spell.follow_ups and command.running != "no"):
        r.context.free, r.context.unruled = True, worker == "dnd5e"
        _follow_up(r)
    elif exchange and not is_spell:
        features.exchange(r, command, exchange)
    elif _is_repeat(r, command):
        _follow_up(r)
    else:
        _new_casting(r, command, worker)
        if (r.spell.repeats or r.spell.follow_ups) and r.succeeds:
            _keep_for_follow_ups(r)


def _doubt(r: EngineDraft, command: Cast) -> None:
    """It may be an honest macro's changed copy of a spell, so only one that would give something waits for the GM."""
    text = say("The sheet does not show this spell, source or cost as the player's browser sent it.")
    r.note(text, tone="bad")
    exchange = command.exchange
    owed = [*command.expenses, *(each for offer in (exchange.offers if exchange else ()) for each in offer.expenses)]
    if (exchange and exchange.direction == "restore") or any(expense.amount < 0 for expense in owed):
        r.hold(text)


def _note_cheaper_sheet(r: EngineDraft, command: Cast, *, is_free: bool) -> None:
    """A player can edit their own spells, so the card says where the sheet makes one cheaper than usual."""
    if r.sheet.npc:
        return
    if is_free and r.spell.level and command.source == "innate" and not command.source_name:
        r.note(say("The sheet has it as an at-will spell, so nothing was charged."))
    listed = srd.find(r.spell.id, r.spell.edition or r.sheet.edition)
    if listed and listed.level > r.spell.level:
        r.note(
            say("The sheet has it at level {level}, and the book at {usual}.", level=r.spell.level, usual=listed.level)
        )


def _new_casting(r: EngineDraft, command: Cast, worker: Worker) -> None:
    offer = features.choose_offer(r, command.exchange) if command.exchange else None
    owed = (*command.expenses, *offer.expenses) if offer else command.expenses
    payer = _payer(r, command, owed)
    if command.source == "spell" and r.spell.ritual:
        rituals.offer(r, command)
    if r.ritual or _is_called_free(r, command, payer, owed):
        payer = "nobody"
    system_pays = payer in ("system", "both")
    _note_cheaper_sheet(r, command, is_free=not (system_pays or owed or offer))
    if command.source != "spell" or not system_pays:
        _set_terms(r, worker, system_pays=system_pays, slot_level=offer.level if offer else 0)
    if owed or command.source_name:
        owed = owed if payer in ("source", "both") else tuple(expense for expense in owed if expense.action)
        expenses.take(r, owed, command.source_name)
    r.system.ban(r)
    require_own_shape(r)
    _work(r, command, worker)
    if owed and r.succeeds:
        expenses.give(r, owed)


def _payer(r: EngineDraft, command: Cast, owed: tuple[Expense, ...]) -> Payer:
    payer: Payer = r.rules.payer(command.source)
    if command.source != "innate" or payer not in ("source", "both") or not r.rules.monsters_pay_the_system:
        return payer
    has_caster_level = r.sheet.npc and bool(r.sheet.level or r.sheet.slots)
    per_day = any(expense.amount > 0 and not expense.action for expense in owed)
    return "system" if has_caster_level and per_day else payer


def _set_terms(r: EngineDraft, worker: Worker, *, system_pays: bool, slot_level: int) -> None:
    context = r.context
    context.system_pays, context.any_level = system_pays, worker == "caster-at-any-level"
    context.slot_level = slot_level if system_pays else 0
    if slot_level or not system_pays or worker == "item":
        asked = r.options.given("level")
        asked = asked if type(asked) is int and r.spell.level and not r.ritual else 0
        fixed = context.fixed_level = max(r.spell.level, slot_level or min(asked, _TOP_LEVEL))
        r.options.pin("level", fixed)
        r.shape(level=fixed)


def _work(r: EngineDraft, command: Cast, worker: Worker) -> None:
    system = r.system
    if worker == "item" and not (r.system_pays and system.exchange is None):
        if r.system_pays and r.fixed_level and system.exchange:
            system.exchange.spend(r, [r.fixed_level], False)
        return
    require_conscious(r)
    if system.heeds_sources:
        system.cast(r, command)
    elif r.slot_level and system.exchange is None:
        features.refuse_unknown(r)
    elif r.slot_level and system.exchange:
        system.exchange.spend(r, [r.slot_level], bool(command.exchange and command.exchange.pact))
    elif r.system_pays or command.source == "spell":
        r.context.waived = not (r.system_pays or r.ritual)
        system.cast(r, command)


def _is_called_free(r: EngineDraft, command: Cast, payer: Payer, owed: tuple[Expense, ...]) -> bool:
    """Features such as Spell Mastery leave no trace in dnd5e's data, so the player says so and the GM sees it."""
    rules = r.rules
    system_charges = payer in ("system", "both") and r.system.charges
    if not (system_charges or (owed and payer != "nobody")) or not (rules.may_call_free or rules.always_free):
        return False
    by_rule = rules.always_free and not (type(asked := r.options.given("level")) is int and asked > r.spell.level)
    if not r.options.flag(FREE, _FREE_LABEL, by_rule, hint="" if by_rule else _free_hint(command.free_feature)):
        return False
    if by_rule:
        r.note(say("Free for this caster."), rule=say("A house rule makes this spell free at its own level."))
        return True
    r.require(rules.may_call_free, say("{spell} is free only at its own level.", spell=r.spell.name))
    r.note(say("Called free, so its usual cost was not charged."))
    r.context.buttons += (
        Button("amend", "fact", say("Charge it"), "gm", {FREE: False}),
        Button("rule", "always_free", say("Always free for this caster"), "gm", {"spell": r.spell.id}),
    )
    return True


@lru_cache(maxsize=64)
def _free_hint(feature: str) -> Words:
    return say("As with {feature}. The GM is told.", feature=feature or say("Spell Mastery"))


def _is_repeat(r: EngineDraft, command: Cast) -> bool:
    """Only the player knows whether a second click is another dart or another casting."""
    spell = r.spell
    later_turns_are_elsewhere = command.later_activities or spell.follow_ups or spell.area or spell.summons
    may_repeat = command.running != "no" and spell.repeats and not later_turns_are_elsewhere
    # A later turn's activity only gets here if no casting is known that it could belong to.
    if not (may_repeat or command.activity in spell.follow_ups):
        return False
    label, hint = say("Is this a new casting?"), say("Another dart, ray or turn is free, and the GM is told.")
    if not r.options.either(REPEAT, label, say("A new casting"), say("Not a new casting"), hint=hint):
        return False
    r.context.minor = True
    r.note(say("Not a new casting, so nothing was charged."))
    r.context.buttons += (Button("amend", "fact", say("Charge it"), "gm", {REPEAT: False}),)
    return True


def _keep_for_follow_ups(r: EngineDraft) -> None:
    """A second dart or a later turn of a spell is as strong as its casting was."""
    for field, usual in (("level", r.spell.level), ("damage_die_steps", 0), ("save_disadvantage", 0)):
        key, value = f"{field}.{r.spell.id}", int(r.context.plan.get(field, usual))
        if value != max(usual, r.counter(key)):
            r.set(key, value)


def _follow_up(r: EngineDraft) -> None:
    spell = r.spell
    r.context.holds = ()
    r.shape(
        level=max(spell.level, r.counter(f"level.{spell.id}")),
        damage_die_steps=r.counter(f"damage_die_steps.{spell.id}"),
        save_disadvantage=bool(r.counter(f"save_disadvantage.{spell.id}")),
        concentration=False,
        repeat=True,
    )
