"""A sheet's spells, gear and bonuses are sent and stored once, and no ruling is made on the wrong ones."""

import pytest

from leywarden import limits
from leywarden.ledger import database, folder, queries, sections
from leywarden.ledger.checks import faults_of
from leywarden.table import mending, verifying
from support.command_line import leywarden
from support.sockets import GM, cast, sheet, until, words

SPELLS = [[f"spell-{n}", f"Spell {n}", 1] for n in range(300)]
ARCANA = {"skill.arc": {"flat": 31}}


def learned(gm, **changes):
    return sheet(applied=gm.applied["ilsa"], spells=SPELLS, rolls=ARCANA) | changes


def by_name(gm, **names):
    return {key: value for key, value in learned(gm, sections=names).items() if key not in names}


def bonus(ruling):
    return ruling["card"]["rows"][0]["bonus"]


def spell_rows(site):
    return site.sql("SELECT rowid, body FROM sections WHERE instr(body, 'spell-299')")


async def test_a_name_stands_for_its_section_on_its_own_connection_only(site):
    gm = await site.table("mana-check")
    first = await gm.play(cast("fire-bolt"), sheet=learned(gm, sections={"spells": "s", "rolls": "r"}))
    again = await gm.play(cast("fire-bolt"), sheet=by_name(gm, spells="s", rolls="r"))
    assert (bonus(first), bonus(again)) == (35, 35)
    assert len((await gm.casters())[0]["sheet"]["spells"]) == 300

    assert (await gm.submit(cast(), sheet=by_name(gm, rolls="s")))["code"] == "resend"
    assert (await gm.submit(cast(), sheet=learned(gm, sections={"hp": "h"})))["code"] == "malformed"
    await gm.socket.close()
    gm = await site.join(gm.token)
    assert (await gm.submit(cast(), sheet=by_name(gm, rolls="r")))["code"] == "resend"


async def test_a_connection_forgets_its_oldest_sections(gm, monkeypatch):
    monkeypatch.setattr(limits, "SECTION_BYTES", 30_000)
    for name in "ab":
        await gm.play(cast("fire-bolt"), sheet=learned(gm, sections={"spells": name}))

    replies = [await gm.submit(cast("fire-bolt"), sheet=by_name(gm, spells=name)) for name in "ab"]

    assert [reply.get("code", reply["type"]) for reply in replies] == ["resend", "ruled"]


async def test_a_section_is_stored_once_and_an_override_gets_the_one_of_its_own_time(site, tmp_path):
    gm = await site.table("mana-check")
    old = await gm.play(cast("fire-bolt"), sheet=learned(gm))
    await gm.play(cast("fire-bolt"), sheet=learned(gm, rolls={"skill.arc": {"flat": 41}}))
    await site.restart()

    assert len(spell_rows(site)) == 1
    assert not site.sql(
        "SELECT 1 FROM (SELECT body FROM rulings UNION SELECT body FROM snapshots) WHERE instr(body, 'spell-299')"
    )
    leywarden("export", tmp_path / "table", "--table", "Tuesday", "--data", site.data)
    await site.stop()
    site.data = tmp_path / "elsewhere"
    leywarden("import", tmp_path / "table", "--data", site.data)
    await site.start()
    code = leywarden("pair", "--table", "Tuesday", "--data", site.data).split()
    gm = await site.join((await site.pair(next(word for word in code if len(word) == 11 and word[5] == "-")))["token"])

    assert len(gm.welcome["casters"][0]["sheet"]["spells"]) == 300
    assert bonus((await gm.amend(old, "reroll"))["ruling"]) == 35


async def test_a_failed_commit_does_not_count_its_sections_as_stored(site, gm):
    await gm.play(cast(), id="taken")
    assert (await gm.submit(cast(), id="taken", sheet=learned(gm, sections={"spells": "s"})))["repeat"]

    await gm.play(cast(), sheet=by_name(gm, spells="s"))

    assert len(spell_rows(site)) == 1


async def repaired(site, damage, holding="spell-299"):
    """Gives a ruling on the damaged section, the token, and what the repair said."""
    gm = await site.table("mana-check")
    ruling = await gm.play(cast("fire-bolt"), sheet=learned(gm))
    await site.stop()
    site.sql(f"{damage} WHERE instr(body, '{holding}')")
    ledger, new = site.data / database.FILE_NAME, site.data / "rebuilt"
    assert faults_of(ledger)
    new.write_bytes(b"")
    said = " ".join(line for lines in mending.rebuild(ledger, new).values() for line in lines)
    assert faults_of(new, verifying.disagreements) == []
    folder.replace_ledger(ledger, new)
    await site.start()
    return ruling, await site.join(gm.token), said


@pytest.mark.parametrize(
    "change", ["body = CAST(replace(body, 'Spell 299', 'Spell 298') AS BLOB)", "hash = 'other'", "crc = 0", "tbl = 9"]
)
async def test_a_section_survives_a_flipped_bit_or_a_spoiled_column(site, change):
    _, gm, said = await repaired(site, f"UPDATE sections SET {change}")

    assert (gm.welcome["casters"][0]["sheet"]["spells"][299][1], said) == ("Spell 299", "")


@pytest.mark.parametrize("holding", ["spell-299", "Fire Bolt"])
@pytest.mark.parametrize("damage", ["DELETE FROM sections", "UPDATE sections SET body = zeroblob(9)"])
async def test_a_lost_section_costs_no_ruling_and_comes_back_with_the_next_sheet(site, damage, holding):
    ruling, gm, said = await repaired(site, damage, holding)

    assert "part of an old sheet was lost for: Ilsa." in said
    assert "lost to damage" in words((await gm.amend(ruling, "reroll"))["message"])
    assert (await gm.amend(ruling, "undo", preview=True))["type"] == "previewed"
    await gm.play(cast("fire-bolt"), sheet=learned(gm))
    assert bonus((await gm.amend(ruling, "reroll"))["ruling"]) == 35


async def test_a_running_server_finds_a_damaged_section(unstarted, monkeypatch):
    monkeypatch.setattr(limits, "FIRST_REREAD_SECONDS", 0)
    monkeypatch.setattr(limits, "REREAD_SECONDS", 0.01)
    site = await unstarted.start()
    gm = await site.table()
    await gm.play(cast(), sheet=learned(gm))
    assert not site.server.hub.counts.errors

    site.sql("UPDATE sections SET body = zeroblob(9) WHERE rowid = ?", spell_rows(site)[0][0])

    await until(lambda: site.server.hub.counts.errors["storage"])
    with pytest.raises(database.Damaged, match="Ilsa's sheet"):
        await site.server.hub.ledger.read(queries.by_number, site.room(gm).table.info.key, 3)


SURGES = {"londolon": {"surge_table": {"rows": [{"low": n, "high": n, "text": f"{n} " * 200} for n in range(1, 1001)]}}}


async def with_large_rulings(site, monkeypatch):
    """Ruling 5 sets house rules of most of a megabyte, and moves three casters to another system."""
    monkeypatch.setattr(sections, "_CHUNK_ROWS", 2)
    gm = await site.table()
    for actor in ("bran", "cora"):
        await gm.play({"kind": "enrol"}, actor)
    ruled = await gm.ask("configure", by=GM, system="londolon", document=SURGES)
    assert len(ruled["ruling"]["updates"]) == 3
    await site.stop()
    return gm


@pytest.mark.parametrize("snapshots", ["SELECT 1", "DELETE FROM snapshots"])
async def test_a_large_ruling_is_stored_in_pieces_and_read_back_whole(site, monkeypatch, snapshots):
    gm = await with_large_rulings(site, monkeypatch)
    assert (
        site.sql("SELECT max(length(body)) FROM (SELECT body FROM rulings UNION SELECT body FROM snapshots)")[0][0]
        < 9000
    )
    assert site.sql("SELECT total(length(body)) FROM sections")[0][0] < 1_000_000
    assert faults_of(site.data / database.FILE_NAME, verifying.disagreements) == []
    site.sql(snapshots)

    gm = await (await site.start()).join(gm.token)

    assert [caster["system"] for caster in gm.welcome["casters"]] == ["londolon"] * 3
    rows = (await gm.ask("rules"))["document"]["londolon"]["surge_table"]["rows"]
    assert [row["text"].split()[0] for row in rows] == [str(n) for n in range(1, 1001)]


async def test_a_ruling_that_lost_a_piece_is_reported_and_the_rest_is_saved(site, monkeypatch):
    await with_large_rulings(site, monkeypatch)
    site.sql("DELETE FROM sections WHERE instr(body, '500 500')")
    ledger, new = site.data / database.FILE_NAME, site.data / "rebuilt"
    assert "a piece of ruling 5 cannot be read" in " ".join(faults_of(ledger))

    new.write_bytes(b"")
    said = [line for lines in mending.rebuild(ledger, new).values() for line in lines]

    assert ("Lost: ruling 5." in said, faults_of(new, verifying.disagreements)) == (True, [])
