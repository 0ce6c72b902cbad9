"""Each stated limit, and that one table's load leaves the others playing."""

import asyncio
import json
import threading
from base64 import b64encode
from types import SimpleNamespace

import pytest

from leywarden import limits
from leywarden.live import answers
from leywarden.table import history
from leywarden_rules import house_rules
from support.sockets import GM, PATIENCE, cast, sheet, until, words


async def test_a_message_may_fill_the_size_limit_and_one_byte_more_closes(gm):
    ping = json.dumps({"type": "ping", "id": "large"})

    await gm.socket.send(ping.ljust(limits.MESSAGE_BYTES))
    await gm.hears(lambda message: message.get("id") == "large")
    await gm.socket.send(ping.ljust(limits.MESSAGE_BYTES + 1))

    assert await gm.closed() == 1009
    assert str(limits.MESSAGE_BYTES) in gm.socket.close_reason


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 500, 100_000])
async def test_nesting_past_the_limit_is_refused_by_name(gm, depth):
    field = f'"type":"configure","by":{json.dumps(GM)},"document"'
    await gm.socket.send(f'{{"id":"deep",{field}:' + '{"a":' * depth + "1" + "}" * (depth + 1))

    error = await gm.hears(lambda message: message["type"] == "error")

    assert (error["code"], words(error["message"])) == ("limit", "The message is nested more than 32 deep.")
    assert await gm.holds()


async def test_nesting_at_the_limit_is_read(gm):
    deep = json.loads('{"a":' * limits.NESTING + "1" + "}" * limits.NESTING)

    assert (await gm.ask("configure", by=GM, document=deep))["code"] == "invalid"


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr("leywarden.live.client.time", SimpleNamespace(monotonic=lambda: now.seconds))
    monkeypatch.setattr(limits, "MESSAGE_BURST", 20)
    monkeypatch.setattr(limits, "MESSAGES_PER_SECOND", 5)
    return now


async def pings_answered(browser, count=60):
    replies = [await browser.ask("ping") for _ in range(count)]
    assert {reply.get("code", "pong") for reply in replies} <= {"pong", "limit"}
    return sum(reply["type"] == "pong" for reply in replies)


async def test_idling_earns_one_burst_and_no_more_and_then_the_steady_rate(site, clock):
    gm = await site.table()

    clock.seconds += 3600
    assert await pings_answered(gm) == 20
    clock.seconds += 2
    assert await pings_answered(gm) == 10


async def test_malformed_messages_count_and_a_new_confirmation_is_never_dropped(site, clock):
    gm = await site.table()
    await gm.submit(cast())
    for _ in range(20):
        await gm.socket.send("nonsense")
    await gm.confirm(3)

    assert await pings_answered(gm, 1) == 0
    assert (await site.join(gm.token, "console")).welcome["confirmed"] == 3


@pytest.mark.parametrize("limit", ["CONNECTIONS", "STRANGERS_PER_ORIGIN"])
async def test_a_connection_too_many_is_told_so_and_a_freed_place_is_used(site, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    first, _, extra = [await site.connect() for _ in range(3)]

    assert (await extra.closed(), extra.heard[0]["code"]) == (1013, "limit")
    await first.socket.close()
    await until(lambda: len(site.server.hub.clients) == 1)
    assert (await site.pair(site.server.code))["type"] == "paired"


async def test_one_pages_strangers_do_not_lock_out_the_gm(site, monkeypatch):
    monkeypatch.setattr(limits, "STRANGERS_PER_ORIGIN", 2)
    for _ in range(3):
        await site.connect("http://page.test")

    assert (await site.pair(site.server.code))["type"] == "paired"


async def test_a_full_table_refuses_a_browser(site, gm, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS_PER_TABLE", 1)
    extra = await site.connect()

    assert (await extra.hello(gm.token))["code"] == "limit"
    await extra.closed()
    await until(lambda: site.room(gm).users == 1)


async def test_a_browser_that_does_not_sign_in_is_closed_and_one_that_did_is_not(site, gm, monkeypatch):
    monkeypatch.setattr(limits, "SIGN_IN_SECONDS", 0.05)
    silent = await site.connect()

    assert await silent.closed() == 1008
    assert words(silent.heard[0]["message"]) == "The browser did not sign in in time."
    assert await gm.holds()


async def test_the_process_may_open_a_file_for_every_connection(unstarted):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if not hasattr(resource, "prlimit") or hard <= limits.CONNECTIONS:
        pytest.skip("needs Linux and a high hard limit on open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
    try:
        site = await unstarted.spawn()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    assert resource.prlimit(site.process.pid, resource.RLIMIT_NOFILE)[0] > limits.CONNECTIONS


async def test_a_log_that_nobody_reads_stops_no_table(unstarted):
    site = await unstarted.spawn(read_log=False)
    gm, actor = await site.table(), "\U0001f525" * 250  # a kilobyte in each line of the log
    await gm.play({"kind": "enrol"}, actor)

    for _ in range(500):
        await gm.submit(cast("fire-bolt"), actor)

    assert gm.numbers()[-1] == 503


def bulky(name):
    return sheet(name, spells=[[f"spell-{n}", "x" * 250, 1] for n in range(1000)])


async def test_a_browser_that_stops_reading_is_dropped_and_the_table_plays_on(site, gm, monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG_BYTES", 100_000)
    await gm.play({"kind": "enrol"}, "tome", sheet=bulky("Tome"))
    frozen, room = await site.join(gm.token, "console"), site.room(gm)
    frozen.socket.transport.pause_reading()

    for _ in range(200):
        await frozen.send("roster", id="unread")
    await until(lambda: len(room.clients) == 1)

    assert (await gm.play(cast()))["number"] == 4


async def test_a_welcome_larger_than_the_backlog_limit_still_lets_a_browser_in(site, gm, monkeypatch):
    for n in range(40):
        await gm.submit({"kind": "enrol"}, f"tome{n}", sheet=bulky("Tome"))
    await gm.socket.close()
    monkeypatch.setattr(limits, "BACKLOG_BYTES", 1000)

    returned = await site.join(gm.token)

    assert returned.numbers() == list(range(3, 43))


@pytest.fixture
def gate():
    """`gate.before(function)` blocks its thread until the gate opens."""
    opened, entered = threading.Event(), threading.Event()

    def before(function):
        def blocked(*arguments):
            entered.set()
            assert threading.current_thread() is not threading.main_thread()
            opened.wait(PATIENCE)
            return function(*arguments)

        return blocked

    yield SimpleNamespace(before=before, open=opened.set, entered=entered.is_set)
    opened.set()


async def test_long_searches_are_limited_and_hold_up_no_cast_override_or_sign_in(site, gm, gate, monkeypatch):
    monkeypatch.setattr(history, "page", gate.before(history.page))
    searches = asyncio.gather(*(gm.ask("history") for _ in range(limits.SLOW_REQUESTS)))
    await until(gate.entered)

    assert (await gm.ask("history"))["code"] == "limit"
    assert (await gm.amend(await gm.play(cast()), "undo"))["type"] == "ruled"
    await site.join(gm.token, "console")
    gate.open()
    assert {reply["type"] for reply in await searches} == {"page"}


async def test_checking_house_rules_holds_up_no_other_table(site, gm, gate, monkeypatch):
    other = await site.table()
    monkeypatch.setattr(house_rules, "check", gate.before(house_rules.check))
    configuring = asyncio.create_task(gm.ask("configure", by=GM, system="londolon"))
    await until(gate.entered)

    await other.play(cast())

    assert not configuring.done()
    gate.open()
    assert (await configuring)["type"] == "ruled"


async def test_a_queue_of_one_browsers_messages_lets_others_take_turns(site, gm, monkeypatch):
    console = await site.join(gm.token, "console")
    order, answer = [], answers.answer
    monkeypatch.setattr(answers, "answer", lambda *args: (order.append(type(args[-1]).__name__), answer(*args))[1])
    for n in range(300):
        await gm.send("roster", id=f"queued-{n}")

    await console.ask("waiting")
    await gm.ask("ping")

    assert "Roster" in order[order.index("Waiting") :]


async def test_house_rules_in_pieces_must_be_whole_and_small_enough_to_import_again(gm, monkeypatch):
    async def send(*pieces, field="toml"):
        for piece, text in pieces:
            if (reply := await gm.ask("upload", piece=piece, data=b64encode(text.encode()).decode()))[
                "type"
            ] == "error":
                return words(reply["message"])
        reply = await gm.ask("configure", by=GM, uploaded=field)
        return words(reply["message"]) if reply["type"] == "error" else (await gm.ask("rules"))["document"]["veylantia"]

    assert await send((0, "stale"), (0, "[veylantia]\npool_"), (1, 'size = "20"')) == {"pool_size": "20"}
    assert "Not all" in await send()
    assert "Not all" in await send((0, "[veylantia]\n"), (2, 'pool_size = "9"'))
    assert "cannot be read" in await send((0, "[1]"), field="document")
    assert "nested" in await send((0, '{"a":' * 40 + "1" + "}" * 40), field="document")

    monkeypatch.setattr(limits, "HOUSE_RULES_BYTES", 40)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 70)
    assert "A file may take up" in await send((0, "#" * 40), (1, "#" * 40))
    assert "may take up" in await send((0, "#" * 30), (1, "#" * 30))
    assert "may take up" in await send((0, 'veylantia.pool_size="21"'))  # its export is longer
    assert await gm.export("rules") == 'system = "veylantia"\n\n[veylantia]\npool_size = "20"\n'
