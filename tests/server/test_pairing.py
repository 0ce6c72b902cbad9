"""Pairing codes, tokens and signing in."""

import asyncio
import subprocess
import sys

import pytest

from leywarden import limits
from support.command_line import leywarden
from support.sockets import GM, cast, until, words

ELSEWHERE = "http://elsewhere.test"


async def test_a_code_works_once_even_from_many_browsers_at_once(site):
    replies = await asyncio.gather(*(site.pair(site.server.code) for _ in range(6)))

    assert sorted(reply.get("code", "paired") for reply in replies) == ["not-paired"] * 5 + ["paired"]
    assert site.sql("SELECT name FROM tables WHERE NOT practice") == [("Tuesday",)]


@pytest.mark.parametrize("typed", [str.lower, lambda c: c.replace("-", ""), lambda c: f" {' '.join(c)}\u00a0\n"])
async def test_a_code_may_be_typed_in_any_case_or_spacing(site, typed):
    assert (await site.pair(typed(site.server.code)))["type"] == "paired"


async def test_a_code_expires(site, monkeypatch):
    monkeypatch.setattr(limits, "CODE_SECONDS", -1)

    assert "expired" in words((await site.pair(site.new_code()))["message"])


@pytest.fixture
def one_minute(monkeypatch):
    """The count of wrong codes starts again when the minute changes."""
    minute = [1]
    monkeypatch.setattr("leywarden.pairing._minute", lambda: minute[0])
    return minute


async def test_wrong_codes_lock_out_only_their_origin_and_only_for_the_minute(site, one_minute):
    most = limits.WRONG_CODES_PER_MINUTE
    replies = await asyncio.gather(*(site.pair("WRONG", ELSEWHERE) for _ in range(most + 5)))

    assert sorted(reply["code"] for reply in replies) == ["limit"] * 5 + ["not-paired"] * most
    assert (await site.pair(site.server.code, ELSEWHERE))["code"] == "limit"
    assert (await site.pair(site.new_code()))["type"] == "paired"
    one_minute[0] += 1
    assert (await site.pair(site.server.code, ELSEWHERE))["type"] == "paired"


async def test_wrong_codes_are_limited_over_all_origins(site, one_minute, monkeypatch):
    monkeypatch.setattr(limits, "ALL_WRONG_CODES_PER_MINUTE", 3)

    codes = [(await site.pair("WRONG", f"http://page{n}.test"))["code"] for n in range(4)]

    assert codes == ["not-paired"] * 3 + ["limit"]


@pytest.mark.parametrize("origin", [ELSEWHERE, "https://foundry.test", "null", None])
async def test_a_token_works_only_from_the_origin_that_paired(site, gm, origin):
    stranger = await site.connect(origin)

    assert (await stranger.hello(gm.token))["code"] == "not-paired"
    assert await stranger.closed() == 1008


async def test_an_invitation_opens_the_same_table(site, gm):
    paired = await site.pair((await gm.ask("invite"))["code"])

    assert paired["table"] == gm.welcome["table"]
    assert paired["token"] != gm.token


async def invited(site, gm):
    """The token and id of a second browser."""
    token = (await site.pair((await gm.ask("invite"))["code"]))["token"]
    return token, next(each["id"] for each in (await gm.ask("browsers"))["browsers"] if not each["own"])


async def test_revoking_the_holder_closes_it_ends_its_token_and_moves_the_lease(site, gm):
    other = await site.join((await invited(site, gm))[0])
    holder = next(each for each in (await other.ask("browsers"))["browsers"] if not each["own"])

    left = (await other.ask("browsers", revoke=holder["id"]))["browsers"]

    assert [(each["own"], each["online"]) for each in left] == [(True, True)]
    assert await gm.closed() == 1008
    assert gm.all("error")[-1]["code"] == "not-paired"
    await other.hears(lambda message: message.get("held") and message["type"] == "lease")
    assert (await (await site.connect()).hello(gm.token))["code"] == "not-paired"


async def test_a_browser_revoked_while_it_signs_in_stays_out(site, gm):
    token, browser_id = await invited(site, gm)
    room, late = site.room(gm), await site.connect()

    async with room.table.lock:
        hello = asyncio.create_task(late.hello(token))
        await until(lambda: room.users == 2)
        await gm.ask("browsers", revoke=browser_id)

    assert (await hello)["code"] == "not-paired"


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("roster", {}, "not-paired"),
        ("configure", {"by": GM, "system": "londolon"}, "not-paired"),
        ("hello", {"token": "", "role": "console", "protocol": 2}, "not-paired"),
        ("hello", {"token": "", "role": "console", "protocol": 999}, "version"),
        ("hello", {"token": "", "role": "admin", "protocol": 2}, "malformed"),
    ],
)
async def test_a_stranger_gets_an_error_and_is_closed(site, kind, fields, code):
    before, stranger = site.stored(), await site.connect()

    assert (await stranger.ask(kind, **fields))["code"] == code
    assert await stranger.closed() == 1008
    assert site.stored() == before


@pytest.mark.parametrize(("spoken", "older"), [(1, "module"), (3, "server")])
async def test_another_version_is_told_which_side_to_update(site, spoken, older):
    reply = await (await site.connect()).ask("hello", token="", role="foundry", protocol=spoken)

    assert reply["message"][0].startswith(f"The Leywarden {older} is older")


async def test_signing_in_twice_is_refused(gm):
    assert (await gm.hello(gm.token))["code"] == "invalid"
    assert await gm.holds()


async def test_the_practice_table_is_for_consoles_only(site):
    token = (await site.pair(site.server.practice_link.partition("=")[2]))["token"]

    assert (await (await site.connect()).hello(token))["code"] == "not-paired"
    assert len((await site.join(token, "console")).welcome["casters"]) == 4


async def test_no_token_or_invitation_reaches_the_disk_or_the_log(unstarted):
    site = await unstarted.spawn()
    gm = await site.table()
    code = (await gm.ask("invite"))["code"]
    await gm.play(cast())
    await (await site.connect(ELSEWHERE)).hello(gm.token)
    await (await site.connect()).hello(gm.token, role="no such role")

    log = await site.kill(gently=True)

    written = log.encode() + b"".join(file.read_bytes() for file in site.data.iterdir())
    assert log.count(gm.welcome["table"]) >= 3
    assert not [secret for secret in (gm.token, code, code.replace("-", "")) if secret.encode() in written]


def test_a_traceback_on_a_terminal_shows_no_variables():
    program = """
import sys
from leywarden import logs
sys.stdout.isatty = lambda: True
logs.set_up()
def sign_in(token):
    raise KeyError
try:
    sign_in(sys.argv[1])
except KeyError:
    logs.log.exception("request failed")
"""
    shown = subprocess.run([sys.executable, "-c", program, "s3cret"], capture_output=True, text=True, check=True).stdout

    assert "KeyError" in shown
    assert "s3cret" not in shown


async def test_a_revoked_browsers_codes_end_with_it(site, gm):
    token, browser_id = await invited(site, gm)
    its_code = (await (await site.join(token, "console")).ask("invite"))["code"]
    our_code = (await gm.ask("invite"))["code"]

    await gm.ask("browsers", revoke=browser_id)

    assert (await site.pair(its_code))["code"] == "not-paired"
    assert (await site.pair(our_code))["type"] == "paired"


@pytest.mark.parametrize("lost", ["", "ledger.sqlite", "ledger.memo"])
async def test_a_restore_brings_back_no_revoked_browser_or_used_code(site, gm, tmp_path, lost):
    token, browser_id = await invited(site, gm)
    code = (await gm.ask("invite"))["code"]
    leywarden("backup", tmp_path / "backup", "--data", site.data)
    since = (await site.pair(code))["token"]
    await gm.ask("browsers", revoke=browser_id)
    await site.stop()
    if lost:
        (site.data / lost).unlink()

    leywarden("restore", tmp_path / "backup", "--data", site.data)

    await site.start()
    let_in = [(await (await site.connect()).hello(each))["type"] == "welcome" for each in (gm.token, token, since)]
    assert let_in == [True, False, lost != "ledger.sqlite"]
    assert (await site.pair(code))["code"] == "not-paired"
