"""However its messages arrive, a connection is answered in order, and no answer in a batch spoils another."""

import asyncio
import json
import threading
from collections import Counter
from contextlib import nullcontext

import pytest
from websockets import Frame, Opcode

from leywarden import limits
from leywarden.batches import Batches
from leywarden.ledger.store import Ledger
from leywarden.live import answers
from leywarden.live.socket import Socket
from leywarden.protocol.requests import Applied, Confirm
from leywarden_rules.engine import forecast
from leywarden_rules.views import Deltas
from support.game import ANA, Game, rejected
from support.game import cast as spell
from support.sockets import PATIENCE, cast, until


def ping(name, padding=200):
    return json.dumps({"type": "ping", "id": name}).encode() + b" " * padding


def frame(data, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


async def send_reads(browser, *reads):
    """The server gets each of these in a read of its own."""
    for read in reads:
        browser.socket.transport.write(read)
        await asyncio.sleep(0.02)


def pongs(browser):
    return [pong["id"] for pong in browser.all("pong")]


@pytest.fixture
async def console(site, gm):
    console = await site.join(gm.token, "console")
    console.heard.clear()
    return console


@pytest.mark.parametrize("padding", [0, 100, 101, 200, 65_510, 65_511, 70_000])
async def test_the_usual_message_skips_the_queue_after_one_of_any_size(console, monkeypatch, padding):
    await send_reads(console, frame(ping("a", padding - 2)))
    await until(lambda: pongs(console) == ["a"])
    monkeypatch.setattr(Socket, "process_event", lambda *_: None)

    await send_reads(console, frame(ping("b")))

    await until(lambda: pongs(console) == ["a", "b"])
    monkeypatch.undo()


async def test_messages_are_answered_in_order_whether_joined_split_or_in_pieces(console):
    split, pieces = frame(ping("c")), ping("d")

    await send_reads(
        console,
        frame(ping("a")) + frame(ping("b")),
        *(split[:1], split[1:5], split[5:]),
        frame(pieces[:150], fin=False),
        frame(b"", Opcode.PING),
        frame(pieces[150:], Opcode.CONT),
        frame(ping("e")),
    )

    await until(lambda: pongs(console) == list("abcde"))


async def test_the_rest_of_a_split_frame_is_not_taken_for_a_message(console):
    inner = frame(ping("inner"))
    unmasked_start = b"\x81\xfe" + len(inner).to_bytes(2) + bytes(4)

    await send_reads(console, unmasked_start, inner, frame(ping("after")))

    await until(lambda: pongs(console))
    assert (pongs(console), [error["code"] for error in console.all("error")]) == (["after"], ["malformed"])


async def test_a_new_message_amid_the_pieces_of_another_closes_the_connection(console):
    await send_reads(console, frame(ping("a"), fin=False), frame(ping("b")))

    assert (await console.closed(), pongs(console)) == (1002, [])


async def test_a_message_waits_for_the_request_under_way_and_for_those_before_it(site, gm):
    lock = site.room(gm).table.lock
    async with lock:
        casting = asyncio.create_task(gm.submit(cast()))
        await asyncio.sleep(0.02)
        await send_reads(gm, frame(ping("a")), frame(ping("b")))
        assert "a" not in pongs(gm)

    await gm.ask("ping", id="c")
    assert [message["id"] for message in gm.heard[-4:]] == [(await casting)["id"], "a", "b", "c"]


async def test_the_usual_message_does_not_pass_one_that_is_queued(site, gm, console):
    socket = next(client.socket for client in site.room(gm).clients if not client.foundry)

    socket.data_received(frame(ping("short", 0)))
    socket.data_received(frame(ping("usual")))

    await until(lambda: len(pongs(console)) == 2)
    assert pongs(console) == ["short", "usual"]


async def test_a_fault_in_one_answer_leaves_the_others_of_its_batch(site, monkeypatch):
    gms, answer = [await site.table() for _ in range(3)], answers.answer

    async def faulty():
        await asyncio.sleep(0)
        raise ZeroDivisionError

    monkeypatch.setattr(answers, "answer", lambda *args: faulty() if args[-1].id == "b" else answer(*args))

    replies = await asyncio.gather(*(gm.submit(cast(), id=name) for gm, name in zip(gms, "abc", strict=True)))

    assert [reply.get("code", reply["type"]) for reply in replies] == ["ruled", "internal", "ruled"]
    assert (await gms[1].submit(cast()))["type"] == "ruled"


async def test_a_turns_requests_are_answered_by_topic_and_otherwise_as_they_came():
    answered = []

    class Asker:
        async def begin(self, message):
            return message

        def topic(self):
            return next(topics)

        def end(self, result):
            answered.append(result)

    batches, topics = Batches(), iter("abcab")
    for message in (b"a1", b"b1", b"c1", b"a2", b"b2"):
        batches.add(Asker(), message)
    await asyncio.sleep(0)

    assert answered == [b"a1", b"a2", b"b1", b"b2", b"c1"]


class Idle(nullcontext):
    """A writer's lock that never shows a commit under way, which would cut a batch short."""

    def locked(self):
        return False


@pytest.mark.parametrize(
    ("turns", "sizes"),
    [([1], [1]), ([2, 0, 1, 0, 1], [4]), ([2, 0, 0, 0, 0, 2], [2, 2]), ([2] + [1] * 17, [16, 1, 1, 1])],
)
async def test_work_is_gathered_for_a_commit_until_the_loop_pauses_or_there_is_plenty(turns, sizes):
    ledger, receipts = Ledger(None), []
    ledger.writer._committing = Idle()
    for count in turns:
        receipts += [ledger.write(lambda _: None) for _ in range(count)]
        await asyncio.sleep(0)
    await receipts[-1]
    ledger.close()

    assert list(Counter(receipt.batch for receipt in receipts).values()) == sizes


async def test_a_console_waits_longer_for_a_burst_only_while_it_lasts(site, gm, console, monkeypatch):
    loop, timers = asyncio.get_running_loop(), []
    later = loop.call_later

    def held(seconds, callback, *arguments, **options):
        if getattr(callback, "__self__", None) is not site.room(gm):
            return later(seconds, callback, *arguments, **options)
        return timers.append((seconds, lambda: callback(*arguments)))

    monkeypatch.setattr(loop, "call_later", held)
    await gm.submit(cast("fire-bolt"))
    for _ in range(3):
        await gm.submit(cast("fire-bolt"))
        timers[-1][1]()
    timers[-1][1]()
    await gm.submit(cast("fire-bolt"))

    assert [seconds for seconds, _ in timers] == [0.05, 0.1, 0.2, 0.2, 0.05]
    await until(lambda: console.numbers() == [3, 4, 5, 6, 7])


async def test_an_answer_that_could_not_be_read_back_is_refused(tmp_path):
    async with Game.open(tmp_path, "mana-check") as game:
        asking = await game.do(spell("magic-missile"), d20=[2])
        await game.table.confirm(Confirm(asking.number, (Applied(asking.number, ANA, Deltas(hp=1_000_000)),)))

        async with rejected("invalid", "leave its range"):
            await game.amend(asking, "answer", {"answer": "burnout"})


async def test_one_who_stops_waiting_for_a_commit_does_not_take_it_from_the_others():
    ledger, go_on = Ledger(None), threading.Event()
    receipts = ledger.write(lambda _: go_on.wait(PATIENCE)), ledger.write(lambda _: "stored")
    leaving, staying = map(asyncio.ensure_future, receipts)
    await asyncio.sleep(0.01)

    leaving.cancel()
    go_on.set()

    assert await staying == "stored"
    await asyncio.wait([leaving])
    assert leaving.cancelled()
    ledger.close()


async def test_dice_fall_once_though_the_odds_of_a_second_decision_take_long(tmp_path, monkeypatch):
    """A hidden counter has a cast decided twice, and the second time comes after its dice."""
    async with Game.open(tmp_path, "candlebre") as game:
        await game.configure({"system": "candlebre", "all": {"hold_lethal": True}})
        await game.do(spell("magic-missile"), visibility="blind", d20=[19])
        assert game.state().veiled
        quote, rolled, face = forecast.quote, [], game.table.face

        def slow_after_the_dice(case):
            while rolled and threading.current_thread() is threading.main_thread():
                case.pace()
            return quote(case)

        monkeypatch.setattr(limits, "LOOP_SECONDS", 0.05)
        monkeypatch.setattr(forecast, "quote", slow_after_the_dice)
        game.table.face = lambda size: (rolled.append(size), face(size))[1]

        record = await game.do(spell("magic-missile"), d20=[12])

        assert (rolled, record.dice["check"].faces) == ([20], (12,))
