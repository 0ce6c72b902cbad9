"""Random but plausible things for a table to do. Each draws on a seeded `random.Random`."""

from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.overrides import actions
from leywarden_rules import srd, systems
from leywarden_rules.commands import (
    Act,
    Adjust,
    Affliction,
    Cast,
    Clock,
    Creature,
    Damage,
    Expense,
    Heal,
    Rest,
    Trigger,
)
from leywarden_rules.sheet import DAY, HOUR, ROUND
from leywarden_rules.systems import system_of
from support import features
from support.game import ANA, BO, GM, PLAYER, caster

NPC = "Actor.npc"
_CLASSES = ("wizard", "wizard", "cleric", "warlock", "paladin", "bard", "artificer", "fighter")
_HOUSE_RULES = (
    *({}, {"hold_all": True}, {"hold_lethal": True}, {"hold_overreach": True}),
    *({"free_rituals": False}, {"ruled_sources": ["item", "innate"]}),
)
_CROWD = (Creature(BO, "Bo", 12, 11, 10), Creature("Actor.orc", "Orc"))


def party(rng):
    edition = rng.choice(("2014", "2024"))
    ana, bo = (caster(name, rng.choice(_CLASSES), rng.choice((1, 3, 5, 11, 20)), edition) for name in ("Ana", "Bo"))
    return {
        ANA: replace(ana, uses=features.USES),
        BO: replace(bo, uses=features.USES),
        NPC: caster("Mage", level=9, edition=edition, classes=(), npc=True, hp=90, max_hp=90),
    }


def values_for(rng, fields, share=0.35):
    return {field.key: _value(rng, field) for field in fields if rng.random() < share}


def _value(rng, field):
    choices = [choice.value for choice in field.choices]
    match field.kind:
        case "flag":
            return not field.value
        case "number":
            least = -1 if field.min is None else field.min
            most = 30 if field.max is None else field.max
            return rng.choice((least, most, rng.randint(least, most), min(most, least + 1), min(most, least + 2)))
        case "choice":
            return rng.choice(choices)
        case "choices":
            return tuple(choice for choice in choices if rng.random() < 0.4)
    return rng.choice(("", "<b>{x}</b>", "fire"))


async def _filled_in(game, rng, actor, make):
    """As a user would: a value may bring more fields."""
    options = {}
    for _ in range(2):
        form = await game.quote(make(options), actor, GM)
        options = options | values_for(rng, form.fields)
    return make(options)


async def cast(game, rng, actor):
    sheet = game.sheets[actor]
    known = rng.random() < 0.75
    spell = srd.find(rng.choice(sheet.spells).id if known else rng.choice([*srd.spells("2024")]), sheet.edition)
    fields = {
        "known": known or rng.random() < 0.5,
        "prepared": rng.random() < 0.8,
        "source": rng.choice(("spell",) * 9 + ("item", "scroll", "innate", "book")),
        "expenses": rng.choice(((), (), (), features.ONCE, (Expense(features.WAND, 2),))),
        "in_combat": rng.random() < 0.3,
        "running": rng.choice(("no", "no", "no", "recent", "concentrating")),
        "targets": _CROWD[: rng.randint(0, 2)],
        "observers": _CROWD[: rng.randint(0, 2)],
    }
    use = rng.choice((*features.EXCHANGES, features.INVOCATION)) if rng.random() < 0.15 else Cast(spell, **fields)
    command = await _filled_in(game, rng, actor, lambda options: replace(use, options=options))
    visibility = rng.choice(("public", "public", "blind", "private"))
    await game.do(command, actor, by=PLAYER, visibility=visibility, unsettled=rng.random() < 0.08)


async def act(game, rng, actor):
    buttons = [(r.root, b) for r in game.latest.values() if r.card for b in r.card.buttons if b.kind == "act"]
    if buttons and rng.random() < 0.4:
        about, button = rng.choice(buttons)
        action, given = button.action, button.values
    elif actions := system_of(game.state(actor).system).actions:
        action, given, about = rng.choice(actions).id, {}, 0
    else:
        return
    await game.do(await _filled_in(game, rng, actor, lambda options: Act(action, given | options, about)), actor)


async def rest(game, rng, actor):
    await game.do(Rest(rng.choice(("short", "long")), new_day=rng.random() < 0.8), actor)


async def hurt(game, rng, actor):
    dice = rng.choice(((), ((6, 6), (6, 2))))
    damage = Damage(rng.choice((0, 1, 8, 15, 40)), rng.random() < 0.5, rng.random() < 0.5, dice)
    await game.do(rng.choice((damage, Heal(rng.randint(0, 40), rng.random() < 0.5))), actor)


async def wait(game, rng, actor):
    time = game.table.memory.time + rng.choice((0, ROUND, ROUND, HOUR, 9 * DAY, -ROUND))
    await game.do(rng.choice((Clock(), Clock(actor, rng.choice((ANA, BO)), combat=True))), "", time=time)


async def adjust(game, rng, actor):
    panel = game.table.caster(actor).update.panel
    keys = [*(gauge.key for gauge in (panel.gauges if panel else ())), "hp", "max_hp", "temp_hp", "exhaustion"]
    amount = {rng.choice(keys): rng.choice((0, 0, 1, 2, 5, 50, -3))}
    ended = tuple(entry.id for entry in game.state(actor).entries if rng.random() < 0.5)
    begun = Affliction("Hex", rng.choice(("", "poisoned", "silenced")), rng.randint(0, 2))
    await game.do(rng.choice((Adjust(set=amount), Adjust(add=amount), Adjust(end=ended), Adjust(begin=begun))), actor)


async def trigger(game, rng, actor):
    if entries := game.state(actor).entries:
        entry = rng.choice(entries)
        await game.do(Trigger(entry.id, entry.watch or "removed", rng.choice((None, True, False))), actor)


async def edit_sheet(game, rng, actor):
    sheet = game.sheets[actor]
    changes = (
        *({"hp": rng.randint(0, sheet.max_hp)}, {"hp": sheet.max_hp}, {"extra_points": rng.randint(-5, 5)}),
        *({"level": rng.randint(1, 20)}, {"untrained_armor": rng.choice(("", "Plate"))}),
    )
    await game.edit(actor, **rng.choice(changes))


async def change_rules(game, rng, actor):
    if rng.random() < 0.25:
        await game.enrol(actor, game.sheets[actor], rng.choice(("", "none", *systems.SHIPPED)))
    else:
        system = rng.choice(systems.SHIPPED) if rng.random() < 0.25 else game.table.rules.system
        await game.configure({"system": system, "all": rng.choice(_HOUSE_RULES)})


async def override(game, rng, _actor):
    """Gives the preview, if there was one."""
    open_ones = [game.latest[root] for root in sorted(game.table.memory.waiting)]
    others = [record for record in game.latest.values() if record.controls]
    if not others:
        return None
    record = rng.choice(rng.choice((open_ones or others, others, others[-3:])))
    if record.plan and rng.random() < 0.1:
        await game.amend(record, rng.choice(("abort", "missed", "claim")), by=PLAYER)
        return None
    action = rng.choice((*actions.controls(record), *("answer",) * 6 * (record.outcome == "asking")))
    try:
        values = values_for(rng, (await game.preview(record, action)).fields, 0.5)
    except Rejected as error:
        if record.kind == "enrol" and "Later rulings rest on this" in str(error):
            return None
        raise
    seen = await game.preview(record, action, values)
    await game.amend(record, action, values, seal=seen.seal)
    return None if action == "reroll" else seen


MOVES = (*(cast,) * 7, *(override,) * 7, act, act, act, rest, rest, hurt, wait, adjust, adjust, trigger, edit_sheet)
MOVES += (change_rules,)
