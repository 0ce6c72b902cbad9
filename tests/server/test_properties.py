"""What must hold after any run of play. LEYWARDEN_EXAMPLES sets the number of runs for each system."""

import asyncio
import os
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.records import TableSnapshot
from leywarden.table import memory
from leywarden_rules import simulated, systems
from leywarden_rules.engine import panels
from leywarden_rules.state import State, drains, fold
from support import random_play
from support.game import Game

EXAMPLES = int(os.environ.get("LEYWARDEN_EXAMPLES", "6"))
STEPS = 50


def check_bounds(game):
    for actor, seat in game.table.memory.casters.items():
        r = panels.reading(actor, seat, game.table.rules)
        for pool in r.system.pools(r):
            assert 0 <= pool.available <= pool.maximum + r.counter(f"{pool.key}.bonus")
        assert all(gauge.value >= 0 for gauge in r.system.gauges(r) if gauge.editable)
        assert all(value > 0 for value in seat.state.counters.values())
        assert all(entry.points >= 0 for entry in seat.state.entries)
        assert 0 <= seat.sheet.hp <= seat.sheet.max_hp
        assert all(0 <= slot.value <= slot.max for slot in seat.sheet.slots)


def check_refusal(record):
    if not record.position:
        assert record.plan is None
        assert all((p.events, p.sent, p.after.state) == ((), simulated.NO_DELTAS, p.before) for p in record.parts)


def check_fold(game):
    """From events alone, with none of the states that records cache."""
    states = dict.fromkeys(game.sheets, State())
    for record in sorted(game.latest.values(), key=lambda record: record.position):
        for part in record.parts:
            states[part.actor] = fold(states[part.actor], part.events)
    assert states == {actor: game.state(actor) for actor in states}


async def check_loading(game):
    table = game.table
    stored = await game.ledger.read(lambda db: list(queries.since(db, table.info.key, 1)))
    assert stored == game.records
    from_records = TableSnapshot()
    for record in stored:
        memory.take_in(from_records, memory.gist_of(record))
    for loaded in (from_records, await game.ledger.read(memory.load, table.info.key)):
        assert durable(loaded, table) == durable(table.memory, table)


def durable(snapshot, table):
    """Foundry sends its sheets and clock again, so a change of only those is not stored."""
    if table.info.practice:
        return replace(snapshot, confirmed=0)
    return replace(
        snapshot, confirmed=0, time=0, casters={actor: seat.state for actor, seat in snapshot.casters.items()}
    )


async def check_undo_and_redo(game, rng):
    # A change of system cannot be undone once later rulings rest on it.
    if undoable := [record for record in game.latest.values() if "undo" in record.controls and record.kind != "enrol"]:
        record, before = rng.choice(undoable), game.world()
        await game.amend(record, "undo")
        between = game.world()
        redone = await game.amend(record, "redo")
        assert (redone.outcome, redone.plan, redone.card.rows) == (record.outcome, record.plan, record.card.rows)
        for actor, (sheet, state) in game.world().items():
            assert state == before[actor][1]
            # dnd5e, and not a ruling, moves hit points with Constitution.
            if drains(state).get("con") == drains(between[actor][1]).get("con"):
                assert sheet == before[actor][0]


async def check_repeat(game):
    request, head, world = game.last_request, game.table.memory.head, game.world()
    if request.id == game.records[-1].id:
        reply = await game.send(request)
        assert (reply.repeat, reply.ruling) == (True, game.heard[-1])
        assert (game.table.memory.head, game.world()) == (head, world)


async def run(system, seed):
    rng = random.Random(seed)
    async with Game.open(None, system, practice=rng.random() < 0.5, seed=seed, party=random_play.party(rng)) as game:
        for _ in range(STEPS):
            move, head, sheets = rng.choice(random_play.MOVES), game.table.memory.head, dict(game.sheets)
            actor = rng.choice([random_play.ANA, random_play.ANA, *game.sheets])
            try:
                if preview := await move(game, rng, actor):
                    assert preview.card == game.records[-1].card
            except Rejected:
                assert game.table.memory.head == head
                game.sheets = sheets
                continue
            check_bounds(game)
            check_refusal(game.records[-1])
            check_fold(game)
            match rng.randrange(12):
                case 0 | 1:
                    await check_repeat(game)
                case 2 | 3:
                    await check_undo_and_redo(game, rng)
                case 4:
                    await game.table.save_snapshot()
                case 5:
                    await game.reload()
        await check_loading(game)
        if game.table.info.practice:
            assert all(
                replace(game.table.memory.casters[a].sheet, applied=0) == s for a, (s, _) in game.world().items()
            )


@pytest.mark.parametrize("preset", systems.presets.IDS)
@pytest.mark.parametrize("seed", range(2))
def test_random_play_keeps_every_guarantee_in_a_preset(preset, seed):
    asyncio.run(run(preset, seed))


@pytest.mark.parametrize("system", systems.SHIPPED)
@settings(max_examples=EXAMPLES, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_random_play_keeps_every_guarantee(system, seed):
    asyncio.run(run(system, seed))
