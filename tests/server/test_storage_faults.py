"""A full disk or a failed commit."""

import pytest

from leywarden.ledger.database import LedgerError
from support.sockets import GM, cast, hurt, sheet, words

resource = pytest.importorskip("resource")
needs_prlimit = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")


def disk(site, *, full):
    hard = resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE)[1]
    resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (1 if full else hard, hard))


@needs_prlimit
async def test_a_full_disk_refuses_commands_changes_nothing_and_recovers(unstarted):
    site = await unstarted.spawn()
    gm = await site.table()
    ruling = await gm.play(cast(), id="earlier")
    casters, rules, code = await gm.casters(), await gm.ask("rules", id="rules"), site.new_code()

    disk(site, full=True)
    refusals = [
        await gm.submit(cast(), id="retry"),
        await gm.amend(ruling, "undo"),
        await gm.ask("configure", by=GM, system="londolon"),
        await site.pair(code),
    ]

    assert [each["code"] for each in refusals] == ["storage"] * 4
    assert (await gm.casters(), await gm.ask("rules", id="rules"), gm.numbers()) == (casters, rules, [1, 2, 3])
    assert (await gm.submit(cast(), id="earlier"))["repeat"]
    assert (await site.join(gm.token, "console")).welcome["casters"] == casters

    disk(site, full=False)
    assert (await gm.play(cast(), id="retry"))["number"] == 4
    assert (await site.pair(code))["type"] == "paired"
    casters = await gm.casters()
    await site.kill()
    await site.spawn()
    assert await (await site.join(gm.token)).casters() == casters


@needs_prlimit
async def test_what_foundry_reported_during_a_full_disk_is_not_lost(unstarted):
    site = await unstarted.spawn()
    gm = await site.table()
    ruling = (await gm.submit(hurt(10)))["ruling"]

    disk(site, full=True)
    await gm.confirm(3, applied=[{"number": 3, "actor": "ilsa", "deltas": {"hp": -4}}])
    await gm.hears(lambda message: message.get("code") == "storage")
    disk(site, full=False)

    assert (await gm.amend(ruling, "undo"))["ruling"]["updates"][0]["deltas"] == {"hp": 4}


async def test_a_record_that_does_not_fit_fails_no_other_table_or_later_command(site, gm):
    other = await site.table()
    pages = site.sql("PRAGMA page_count")[0][0] + 10
    await site.server.hub.ledger.write(lambda db: db.execute(f"PRAGMA max_page_count = {pages}").fetchall())
    huge = sheet(applied=2, spells=[[f"spell-{n}", "x" * 200, 1] for n in range(1000)])

    refused = await gm.submit(cast(), sheet=huge)

    assert (refused["code"], "full" in words(refused["message"])) == ("storage", True)
    assert [(await each.play(cast()))["number"] for each in (other, gm)] == [3, 3]


async def test_a_commit_that_reports_failure_but_landed_is_announced_as_a_ruling(site, gm, monkeypatch):
    ledger, console = site.server.hub.ledger, await site.join(gm.token, "console")
    append = ledger.append

    async def doubtful(*arguments):
        await append(*arguments)
        raise LedgerError("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "append", doubtful)
        assert (await gm.play(cast()))["number"] == 3
    await gm.play(cast())

    await console.ask("ping")
    assert (console.numbers(), gm.numbers()) == ([3, 4], [1, 2, 3, 4])
