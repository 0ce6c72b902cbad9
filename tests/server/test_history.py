"""Finding and exporting past rulings."""

import csv
import io
import tomllib
from html.parser import HTMLParser

import pytest

from leywarden.table import exports, history
from support.sockets import GM, PLAYER, cast, hurt, sheet


async def roots(browser, **query):
    """From every page."""
    found, before = [], 0
    while True:
        page = await browser.ask("history", before=before, **query)
        assert len(page["rulings"]) <= query.get("limit", 30)
        found += [ruling["root"] for ruling in page["rulings"]]
        if not (before := page.get("before")):
            return found


async def named(gm, name, command, actor="other", **fields):
    await gm.play({"kind": "enrol"}, actor, sheet=sheet(name))
    return await gm.play(command, actor, sheet=sheet(name, applied=gm.applied[actor]), **fields)


@pytest.mark.parametrize(("limit", "scanned"), [(1, 1000), (3, 1000), (9, 1000), (200, 2), (2, 2)])
async def test_pages_give_each_ruling_once_newest_first(gm, monkeypatch, limit, scanned):
    monkeypatch.setattr(history, "MOST_SCANNED", scanned)
    casts = [await gm.play(cast("fire-bolt")) for _ in range(9)]
    await gm.amend(casts[2], "undo")

    assert await roots(gm, limit=limit, search="bolt") == [ruling["root"] for ruling in reversed(casts)]


@pytest.mark.parametrize(
    ("name", "search"),
    [
        ("Éowyn", "éOWYN"),
        ("Großmann", "großmann"),
        ("Großmann", "GROSSMANN"),
        ("Ярослава", "ЯРОСЛАВА missile"),
        ("魔法使い", "魔法"),
        ('Bob "100%" \\o_o/', '"100%" \\o_o'),
        ("Nul\x00led", "led"),
    ],
)
async def test_search_finds_a_name_in_any_script_and_case(gm, name, search):
    await gm.play(cast())
    ruling = await named(gm, name, cast())

    assert (await roots(gm, search=search))[0] == ruling["root"]
    assert 3 not in await roots(gm, search=search)


@pytest.mark.parametrize("search", ["%", "_", "rows", "missile nowhere"])
async def test_search_matches_only_what_a_card_says(gm, search):
    await gm.play(cast())

    assert await roots(gm, search=search) == []


async def test_history_by_actor_and_by_user(gm):
    own = await gm.play(cast(), by=PLAYER)
    other = await named(gm, "Other", cast())

    assert await roots(gm, actor="ilsa", search="missile") == [own["root"]]
    assert await roots(gm, actor="other", search="missile") == [other["root"]]
    assert await roots(gm, search="pia") == [own["root"]]
    assert await roots(gm, actor="nobody") == []


async def test_history_and_fetch_give_the_latest_version_in_its_first_place(gm):
    first, second = await gm.play(cast()), await gm.play(cast())
    undone = (await gm.amend(first, "undo", reason="misclick"))["ruling"]
    del undone["updates"], second["updates"]

    assert (await gm.ask("history", limit=2))["rulings"] == [second, undone]
    assert await roots(gm, search="misclick") == [first["root"]]
    assert (await gm.ask("fetch", rulings=[first["root"], undone["number"], 0, 2**53]))["rulings"] == [undone]


async def test_waiting_casts_survive_a_restart_until_they_are_settled(site, gm):
    await gm.ask("configure", by=GM, document={"all": {"hold_all": True}})
    held = [await gm.play(cast(), by=PLAYER) for _ in range(3)]
    await gm.amend(held[1], "deny")
    await site.restart()
    gm = await site.join(gm.token)

    waiting = (await gm.ask("waiting"))["rulings"]

    assert [ruling["root"] for ruling in waiting] == [held[0]["root"], held[2]["root"]]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("kind", ["recap", "player-recap"])
async def test_users_text_stays_text_in_a_recap(site, kind):
    markup = "</title><b>Tom & {name}</b>"
    gm = await site.table(name=f"table {markup}")
    ruling = await named(gm, f"caster {markup}", cast())
    await gm.amend(ruling, "undo", reason=f"reason {markup}")

    page = Page(await gm.export(kind))

    assert "b" not in page.tags
    assert all(f"{where} {markup}" in page.text for where in ("table", "caster", "reason"))


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("\t@A1", "'\t@A1"), ("-2", "'-2"), ("+x", "'+x"), ('Zoë, "the"\r\nred', 'Zoë, "the"\r\nred')],
)
async def test_users_text_stays_text_in_csv(gm, name, cell):
    await named(gm, name, hurt(3), by=GM | {"name": name})

    *_, row = csv.DictReader(io.StringIO(await gm.export("csv"), newline=""))

    assert (row["caster"], row["user"], row["hit points"]) == (cell, cell, "-3")


async def test_an_export_has_each_ruling_once_across_its_stretches(gm, monkeypatch):
    monkeypatch.setattr(exports, "STRETCH", 3)
    casts = [await gm.play(cast("fire-bolt")) for _ in range(7)]
    await gm.amend(casts[0], "undo")

    rows = csv.DictReader(io.StringIO((await gm.export("csv")).removeprefix("\ufeff")))

    listed = [(int(row["ruling"]), row["outcome"]) for row in rows if row["kind"] == "cast"]
    assert listed == [(3, "undone"), *((ruling["root"], ruling["outcome"]) for ruling in casts[1:])]


async def test_the_player_recap_has_no_private_cast_and_no_blind_dice_until_revealed(site):
    gm = await site.table("mana-check")
    await gm.play(cast("fireball"), visibility="private")
    blind = await gm.play(cast(), visibility="blind")
    overridden = (await gm.amend(blind, "reroll", reason="for the plot"))["ruling"]
    await gm.confirm(overridden["number"])

    whole, safe = await gm.export("recap"), await gm.export("player-recap")

    assert "Magic Missile" in safe
    for secret in ("Fireball", "d20", "for the plot", "House rules"):
        assert (secret in whole, secret in safe) == (True, False)
    await gm.amend(overridden, "reveal")
    assert "d20" in await gm.export("player-recap")


async def test_exported_house_rules_import_again(site, gm):
    document = {"system": "veylantia", "all": {"caster": {'Zoë "Z"': {"hold_all": True}}}}
    await gm.ask("configure", by=GM, document=document)
    other, text = await site.table("londolon"), await gm.export("rules")

    await other.ask("configure", by=GM, toml=text)

    assert tomllib.loads(text) == (await other.ask("rules"))["document"] == document
