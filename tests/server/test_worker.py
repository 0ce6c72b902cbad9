"""Long work leaves the event loop, and gives the same results there."""

import asyncio
import base64
import os
import sys
import threading

import msgspec
import pytest

from leywarden import limits, piecewise, priority
from leywarden.ledger import queries
from leywarden.ledger.records import TableSnapshot
from leywarden.table import memory
from leywarden.table.worker import Worker, pace
from leywarden_rules import table_import
from leywarden_rules.engine import forecast
from support.sockets import GM, PATIENCE, cast, sheet, until


async def test_only_work_that_is_large_or_turns_out_long_leaves_the_loop(monkeypatch):
    def where():
        pace()
        return threading.current_thread()

    worker, here = Worker(), threading.current_thread()
    monkeypatch.setattr(limits, "LOOP_SECONDS", 1000)
    assert await worker.run(where, size=limits.LOOP_ITEMS) is here
    assert await worker.run(where, size=limits.LOOP_ITEMS + 1) is not here
    monkeypatch.setattr(limits, "LOOP_SECONDS", -1)
    assert await worker.run(where) is not here
    assert where() is here  # outside a worker, nothing is stopped


async def test_cancelled_work_stops_and_frees_its_thread():
    worker, began, over = Worker(), threading.Event(), threading.Event()

    def endless():
        began.set()
        while not over.wait(0.001):
            pace()

    task = asyncio.create_task(worker.aside(endless))
    await asyncio.to_thread(began.wait)
    task.cancel()
    try:
        assert await asyncio.wait_for(worker.aside(lambda: "free"), PATIENCE) == "free"
    finally:
        over.set()


async def test_another_table_plays_while_odds_are_counted(site, gm, monkeypatch):
    other, counting, finish = await site.table(), threading.Event(), threading.Event()
    quote = forecast.quote

    def slowly(case):
        while not finish.wait(0.001):
            case.pace()
            if threading.current_thread() is not threading.main_thread():
                counting.set()
        return quote(case)

    monkeypatch.setattr(forecast, "quote", slowly)
    quoted = asyncio.create_task(gm.ask("quote", by=GM, actor="ilsa", command=cast()))
    try:
        await until(counting.is_set)
        assert (await other.play(cast()))["outcome"] == "success"
    finally:
        finish.set()
    assert (await quoted)["form"]["cost"] == 1


async def test_a_crowd_is_ruled_on_welcomed_and_saved_whole(site, gm):
    crowd = [f"goblin{n}" for n in range(limits.LOOP_ITEMS + 1)]
    for actor in crowd:
        await gm.play({"kind": "enrol"}, actor, sheet=sheet(actor))

    changed = await gm.ask("configure", by=GM, system="londolon")

    everyone = ["ilsa", *crowd]
    assert [update["actor"] for update in changed["ruling"]["updates"]] == everyone
    welcome = (await site.join(gm.token, "console")).welcome
    assert [(caster["actor"], caster["system"]) for caster in welcome["casters"]] == [(a, "londolon") for a in everyone]
    assert (await gm.ask("roster"))["casters"] == welcome["casters"]
    table = site.room(gm).table
    await table.save_snapshot()
    saved = await table.ledger.read(queries.snapshot, table.info.key)
    assert saved.casters == table.memory.casters
    assert (await table.ledger.read(memory.load, table.info.key, TableSnapshot())).casters == saved.casters


@pytest.mark.parametrize(
    "text",
    [
        rb'{"a": [1, -2.5e3, "\u00e9\ud83d\ude00\n", null, true, {}], "a": 18446744073709551616}',
        b"[NaN]",
        b"[1e999]",
        rb'"\udc00"',
        b'"\xff"',
        b"[1] 2",
    ],
)
def test_long_json_is_read_just_as_short_json_is(text):
    def outcome(decode, text):
        try:
            return decode(text)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return "unreadable"

    assert outcome(piecewise.decoded, text + b" " * limits.LOOP_BYTES) == outcome(msgspec.json.decode, text)


def test_a_large_value_is_encoded_in_parts_just_as_in_one_go():
    many = range(limits.LOOP_ITEMS + 1)
    document = {"a": {f"\0{n}": [n, "\0"] for n in many}, "b": "\0", "c": {"d": [{"n": n} for n in many]}, "e": []}
    value = TableSnapshot(head=3, document=document, last={str(n): n for n in many})

    assert piecewise.as_json(value) == msgspec.json.encode(value)
    assert len(piecewise.parts(value)) > 3 * len(many)


async def test_a_message_of_very_many_lists_is_ruled_on_like_any_other(gm):
    gear = [[f"item{n}", "[" * 200, "melee"] for n in range(500)]

    await gm.play(cast(), sheet=sheet(applied=2, gear=gear))

    assert (await gm.casters())[0]["sheet"]["gear"][499] == ["item499", "[" * 200, "melee", 1]
    assert (await gm.submit(cast(), sheet=sheet(applied=3, gear=gear, level="high")))["code"] == "malformed"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes instead.")
async def test_a_large_file_is_read_at_a_low_priority(gm, monkeypatch):
    lower, found = priority.lower, []
    monkeypatch.setattr(priority, "lower", lambda pid: (lower(pid), found.append(os.getpriority(os.PRIO_PROCESS, pid))))
    monkeypatch.setattr(limits, "IMPORT_HERE_BYTES", 0)

    await gm.ask("upload", piece=0, data=base64.b64encode(b"1,Goose").decode())
    await gm.ask("readtable", sizes=[7])

    assert found == [min(19, os.nice(0) + 10)]


async def test_a_file_is_read_the_same_in_a_process_of_its_own(gm, monkeypatch):
    async def read(data):
        await gm.ask("upload", piece=0, data=base64.b64encode(data).decode())
        return await gm.ask("readtable", id="read", sizes=[len(data)])

    files = ("1-3,Gänse\n4-6,Frösche".encode("cp1252"), b"\0\1\2")
    here = [await read(data) for data in files]
    monkeypatch.setattr(limits, "IMPORT_HERE_BYTES", 0)
    monkeypatch.setattr(table_import, "read", None)

    assert [await read(data) for data in files] == here
    assert ([row["text"] for row in here[0]["preview"]["table"]["rows"]], here[1]["code"]) == (
        ["Gänse", "Frösche"],
        "invalid",
    )
