"""What only the server's owner may do, and the codes that lead back to a world's table."""

import socket

import pytest
from websockets import InvalidStatus
from websockets.asyncio.client import connect

from leywarden import limits
from leywarden.ledger import access
from support.command_line import leywarden
from support.errands import Caller, Visit, own_page, owner_of
from support.sockets import Browser, words

OWNERS_ERRANDS = [("survey", {}), ("survey", {"autostart": True}), ("makecode", {}), ("stop", {})]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "home"


async def pair(site, code, table, **options):
    return await Browser(await site.socket(**options)).ask("pair", code=code, label="Laptop", table=table)


async def test_the_owner_sees_every_table_and_gets_a_code_for_any(site, gm):
    other, owner = await site.table(name="Friday"), await owner_of(site)

    tables = (await owner.ask("survey"))["tables"]
    code = (await owner.ask("makecode", table=other.welcome["table"]))["code"]

    assert [(each["name"], each["rulings"]) for each in tables] == [
        ("Practice table", 0),
        ("Tuesday", 2),
        ("Friday", 2),
    ]
    assert (await site.pair(code))["table"] == other.welcome["table"]


async def test_the_owners_code_works_once_and_signs_the_last_browser_out(site):
    first, page, code = await owner_of(site), Caller(site, origin=own_page(site)), site.new_code(access.OWNER)

    assert [(await page.ask("claim", code=code))["type"] for _ in range(2)] == ["claimed", "error"]
    assert (await first.ask("survey"))["code"] == "not-paired"


async def test_looking_like_the_servers_own_page_is_not_enough(site, gm, home):
    """This is all that a proxy's user can feign, if the proxy rewrites Host and adds nothing."""
    page = own_page(site)
    of_a_table = (await site.pair((await gm.ask("invite"))["code"], page))["token"]

    for kind, fields in OWNERS_ERRANDS:
        assert (await Caller(site, "a guess", page).ask(kind, **fields))["code"] == "not-paired"
        assert (await Caller(site, of_a_table, page).ask(kind, **fields))["code"] == "forbidden"
    for code in (site.server.code, site.new_code(), site.server.practice_link.partition("=")[2]):
        assert (await Caller(site, origin=page).ask("claim", code=code))["code"] == "not-paired"
    assert not home.exists()


@pytest.mark.parametrize("origin", ["http://page.test", "http://localhost:30000", "http://127.0.0.1:1", "null", None])
async def test_another_page_can_use_neither_the_owners_code_nor_token(site, origin):
    owner, code = await owner_of(site), site.new_code(access.OWNER)

    assert (await Caller(site, origin=origin).ask("claim", code=code))["code"] == "forbidden"
    assert (await Caller(site, owner.token, origin).ask("survey"))["code"] == "not-paired"
    assert (await site.pair(code, origin))["code"] == "not-paired"


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"])
async def test_nothing_of_the_owners_passes_a_proxy(site, header):
    owner, through = await owner_of(site), {"additional_headers": {header: "127.0.0.1"}}

    claiming = Caller(site, origin=owner.origin, **through).ask("claim", code=site.new_code(access.OWNER))

    assert (await claiming)["code"] == "forbidden"
    for kind in ("survey", "listbackups", "restore"):
        assert (await Caller(site, owner.token, owner.origin, **through).ask(kind))["code"] == "forbidden"


async def claim_under_name(site, name):
    """Reaches the test's own server on loopback, as a page does that has pointed its name there."""
    line = socket.create_connection(("127.0.0.1", site.port))
    async with connect(f"ws://{name}/ws?errand", sock=line, origin=f"http://{name}", proxy=None) as websocket:
        return await Visit(websocket).ask("claim", code=site.new_code(access.OWNER))


async def test_a_rebound_or_public_name_is_not_the_servers_own_page(unstarted):
    site = await unstarted.start(public_url="http://magic.test")

    with pytest.raises(InvalidStatus, match="403"):
        await claim_under_name(site, f"page.test:{site.port}")
    assert (await claim_under_name(site, "magic.test"))["code"] == "forbidden"
    assert (await claim_under_name(site, f"localhost:{site.port}"))["type"] == "claimed"


async def test_the_owners_token_signs_in_at_no_table(site):
    owner = await owner_of(site)

    assert (await (await site.connect(owner.origin)).hello(owner.token, "console"))["code"] == "not-paired"


async def test_a_restored_ledger_has_no_owner_signed_in(site, tmp_path):
    await owner_of(site)
    leywarden("backup", tmp_path / "backup", "--data", site.data)
    await site.stop()

    leywarden("restore", tmp_path / "backup", "--data", site.data)

    assert site.sql("SELECT * FROM browsers") == []


async def test_the_owner_turns_autostart_on_for_the_server_as_it_runs(unstarted, home):
    site = await unstarted.start(backups=3)
    owner, entry = await owner_of(site), home / ".config/autostart/leywarden.desktop"

    assert (await owner.ask("survey", autostart=True))["autostart"]
    assert f'"{site.data}" "--host" "127.0.0.1" "--port" "{site.port}" "--backups" "3"' in entry.read_text()
    assert not (await owner.ask("survey", autostart=False))["autostart"]
    assert not entry.exists()


async def test_looking_at_a_code_makes_no_table_and_leaves_it_unused(site):
    before = site.stored()

    opening = await Caller(site).ask("inspect", code=site.server.code)

    assert (opening["table"], opening["systems"][0]["id"], site.stored()) == ("", "veylantia", before)
    assert (await site.pair(site.server.code))["type"] == "paired"


async def test_guessing_by_looking_is_limited_like_pairing(site, monkeypatch):
    monkeypatch.setattr("leywarden.pairing._minute", lambda: 1)
    for _ in range(limits.WRONG_CODES_PER_MINUTE):
        assert (await Caller(site).ask("inspect", code="WRONG"))["code"] == "not-paired"

    assert (await site.pair(site.server.code))["code"] == "limit"


async def test_the_printed_code_and_the_owners_lead_back_to_the_worlds_table(site, gm):
    own = gm.welcome["table"]

    for code in (site.server.code, (await (await owner_of(site)).ask("makecode"))["code"]):
        opening = await Caller(site).ask("inspect", code=code, table=own)
        assert (opening["table"], opening["name"], opening["system"]) == (own, "Tuesday", "veylantia")
        assert (await pair(site, code, own))["table"] == own
    assert site.sql("SELECT count(*) FROM tables WHERE NOT practice") == [(1,)]


@pytest.mark.parametrize("way", ["pair", "for others", "invited", "proxy", "public", "public, from the owner"])
async def test_another_groups_code_never_opens_a_table_by_its_id(unstarted, way):
    site = await unstarted.start(public_url="https://magic.test" if way.startswith("public") else "")
    theirs, ours, code = (await site.table()).welcome["table"], await site.table(), site.server.code
    options = {"additional_headers": {"X-Forwarded-For": "192.0.2.1"}} if way == "proxy" else {}
    if way == "pair":
        code = leywarden("pair", "--data", site.data).split()[0]
    elif way == "invited":
        code = (await ours.ask("invite"))["code"]
    elif way in ("for others", "public, from the owner"):
        code = (await (await owner_of(site)).ask("makecode", for_others=way == "for others"))["code"]

    assert (await Caller(site, **options).ask("inspect", code=code, table=theirs))["table"] != theirs
    assert (await pair(site, code, theirs, **options))["table"] != theirs


async def test_browsers_and_codes_are_changed_only_at_their_own_table(site, gm):
    other, invitation = await site.table(), await gm.ask("invite")
    (browser,) = (await gm.ask("browsers"))["browsers"]

    assert (await other.ask("browsers", cancel=invitation["open_code"], rename=browser["id"], label="X"))["codes"] == []

    listed = await gm.ask("browsers")
    assert listed["browsers"] == [browser]
    assert [(each["id"], each["made_by"]) for each in listed["codes"]] == [(invitation["open_code"], "Test browser")]


@pytest.mark.parametrize(("spoken", "older"), [(1, "module"), (3, "server")])
async def test_an_errand_of_another_version_is_told_which_side_to_update(site, spoken, older):
    answer = await Caller(site).ask("an errand of the future", protocol=spoken)

    assert words(answer["message"]).startswith(f"The Leywarden {older} is older")


@pytest.mark.parametrize("text", ["", "[]", '{"type":"stop"}', '{"type":"stop","protocol":2,"token":1}', "\x00"])
async def test_an_unreadable_errand_gets_an_error(site, text):
    visit = await Caller(site).visit()
    await visit.socket.send(text)

    assert '"malformed"' in await visit.socket.recv()
