"""What the system editor asks of the server: checks, test casts, files, saving and deleting."""

import base64
import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leywarden_rules.definitions.format import Definition
from leywarden_rules.house_rules import definitions
from leywarden_rules.house_rules.definition_files import to_file
from leywarden_rules.systems import presets
from support.sockets import GM, PLAYER, cast, pool, words

THIN_AIR = {
    "name": "Thin air",
    "setting": {"harshness": {"kind": "number", "default": 8}},
    "counter": {"points": {"kind": "pool", "max": "10", "reset": "long-rest"}},
    "table": {
        "mishaps": {"rows": [{"low": 1, "high": 1, "text": "Ouch.", "steps": [{"do": "damage", "amount": "3"}]}]}
    },
    "cast": [
        {"do": "pay", "from": "points", "amount": "rank"},
        {"do": "check", "name": "casting", "dc": "harshness + rank", "decides": True},
        {
            "do": "when",
            "that": "casting.fumble",
            "then": [{"do": "outcome", "label": "Mishap"}, {"do": "draw", "table": "mishaps"}],
        },
    ],
}


def with_step(index, **changes):
    return THIN_AIR | {"cast": [step | changes if n == index else step for n, step in enumerate(THIN_AIR["cast"])]}


def listed(differences):
    return [tuple(words(each[key]) for key in ("label", "before", "after")) for each in differences]


async def upload(gm, data):
    for piece, start in enumerate(range(0, len(data), 500_000)):
        await gm.ask("upload", piece=piece, data=base64.b64encode(data[start : start + 500_000]).decode())


async def test_every_key_and_step_has_a_place_in_the_editor(gm):
    schema = (await gm.ask("grammar"))["schema"]
    placed = {key for section in schema["sections"] for key in section["keys"]}
    assert set(schema["properties"]) - placed == {"adds_to", "group"}
    for step in schema["steps"].values():
        holes = {part.partition("}")[0] for part in step["sentence"].split("{")[1:]}
        assert set(step["required"]) <= holes <= set(step["properties"])
    assert schema["steps"]["when"]["properties"]["then"]["widget"] == "steps"


async def test_a_mistake_has_its_path_and_leaves_the_names_to_complete(gm):
    reply = await gm.ask("sketch", definition=with_step(1, dc="harsh"))
    assert (reply["fault"]["path"], reply["system"]) == (["cast", 1, "dc"], "thin-air")
    assert reply["fault"]["cause"].startswith('there is nothing called "harsh"')
    meanings = {name: words(about) for name, _, about in reply["words"]}
    assert (meanings["casting.fumble"], meanings["prof"]) == ("It was a natural 1", "Proficiency bonus")
    assert "harshness" in meanings
    assert (await gm.ask("try"))["code"] == "invalid"

    for broken, path in (({"name": ""}, ["name"]), (THIN_AIR | {"value": {"x": "y +"}}, ["value", "x"]), (None, [])):
        assert (await gm.ask("sketch", definition=broken))["fault"]["path"] == path


async def test_test_casts_carry_their_state_and_store_nothing(site, gm):
    stored = site.stored()
    await gm.ask("sketch", definition=THIN_AIR)
    seated = await gm.ask("try", caster_class="wizard", level=5)
    bench, fireball = seated["bench"], cast("fireball")
    assert (seated["typical"], pool(seated)) == ("fireball", 10)

    form = (await gm.ask("try", bench=bench, command=fireball, quote=True))["form"]
    # With +7 against DC 11, a 4 passes.
    assert (form["cost"], form["dc"], form["odds"]["success"]) == (3, 11, pytest.approx(0.85))
    assert "Mishap" in json.dumps(form["odds"]["outcomes"])
    first = await gm.ask("try", bench=bench, command=fireball, d20=1)
    second = await gm.ask("try", bench=first["bench"], command=fireball, d20=4)
    assert (first["card"]["outcome"], second["card"]["outcome"], pool(second)) == ("failure", "success", 4)
    assert second["bench"]["sheet"]["hp"] == bench["sheet"]["hp"] - 3

    await gm.ask("sketch", definition=THIN_AIR | {"name": "Renamed"})
    assert pool(await gm.ask("try", bench=second["bench"])) == 4
    assert pool(await gm.ask("try", bench=second["bench"], command={"kind": "rest", "length": "long"})) == 10
    assert (await gm.ask("try", actor="ilsa"))["bench"]["sheet"]["name"] == "Ilsa"
    assert (await gm.ask("try", caster_class="plumber"))["code"] == "invalid"
    assert site.stored() == stored
    assert (await gm.casters())[0]["system"] == "veylantia"


async def test_an_answer_keeps_the_dice_and_time_runs_the_ticks(gm):
    steps = [
        {"do": "roll", "name": "luck", "dice": "1d10000"},
        {"do": "ask", "name": "keep", "text": "Keep it?"},
        {"do": "set", "if": "keep", "counter": "kept", "amount": "luck"},
    ]
    tick = {"every": "hour", "while": "kept", "steps": [{"do": "add", "counter": "kept", "amount": "ticks"}]}
    await gm.ask("sketch", definition={"name": "Luck", "counter": {"kept": {}}, "cast": steps, "tick": {"up": tick}})
    trial = {"bench": (await gm.ask("try"))["bench"], "command": cast()}
    asked = await gm.ask("try", **trial)
    kept = await gm.ask("try", **trial, faces=asked["faces"], answers={asked["card"]["question"]["key"]: "yes"})
    assert (pool(asked), pool(kept)) == (0, asked["faces"][0])
    assert pool(await gm.ask("try", bench=kept["bench"], command={"kind": "clock"}, seconds=7200)) == pool(kept) + 2


async def test_the_lab_plays_the_draft(gm):
    await gm.ask("sketch", definition=with_step(0, amount="5"))
    experiment = {"systems": ["thin-air"], "lowest_level": 5, "highest_level": 5, "days": 2}
    assert (await gm.ask("simulate", experiment=experiment))["code"] == "invalid"
    report = (await gm.ask("simulate", experiment=experiment, draft=True))["report"]
    assert report["series"][0]["points"][0]["values"]["casts"] == 2


async def test_saving_previews_drops_stale_house_rules_and_can_be_undone(gm):
    assert (await gm.ask("configure", by=PLAYER, definition=THIN_AIR))["code"] == "forbidden"
    saved = (await gm.ask("configure", by=GM, definition=THIN_AIR, system="thin-air"))["ruling"]
    assert "thin-air" in [system["id"] for system in saved["systems"]]
    rules = {"thin-air": {"free_rituals": False, "class": {"wizard": {"harshness": 12}}}}
    await gm.ask("configure", by=GM, document=rules)
    before = (await gm.ask("rules"))["document"]
    assert [each["id"] for each in before["definitions"]] == ["thin-air"]

    refused = await gm.ask("configure", by=GM, definition=with_step(1, dc="?"))
    assert "cast: step 2 (check): dc" in words(refused["message"])
    edited = with_step(1, dc="15") | {"setting": {}, "rest": [{"do": "heal", "amount": "2"}]}
    assert listed((await gm.ask("configure", by=GM, definition=edited, preview=True))["rules"]) == [
        ("Thin air: Setting harshness", "", "removed"),
        ("Thin air: Cast, step 2, dc", "harshness + rank", "15"),
        ("Thin air: After a rest, step 1", "", "Regain 2 hit points"),
        ("Harshness, for wizard", "12", "dropped, since the setting is gone"),
    ]
    assert (await gm.ask("rules"))["document"] == before
    card = (await gm.ask("configure", by=GM, definition=edited))["ruling"]["card"]
    assert (await gm.ask("rules"))["document"]["thin-air"] == {"free_rituals": False}

    await gm.ask("configure", by=GM, **{key: int(value) for key, value in card["buttons"][0]["values"].items()})
    assert (await gm.ask("rules"))["document"] == before


async def test_a_system_is_deleted_only_once_nobody_plays_it(gm):
    card = (await gm.ask("configure", by=GM, definition=THIN_AIR, system="thin-air"))["ruling"]["card"]
    assert "This table plays Thin air" in words((await gm.ask("configure", by=GM, forget="thin-air"))["message"])
    await gm.ask("configure", by=GM, restore=int(card["buttons"][0]["values"]["restore"]))
    assert (await gm.casters())[0]["system"] == "veylantia"

    await gm.ask("configure", by=GM, definition=THIN_AIR)
    await gm.confirm(5)
    await gm.play({"kind": "enrol", "system": "thin-air"})
    for change in ({"forget": "thin-air"}, {"document": {"definitions": []}}):
        assert "Thin air is played by Ilsa" in words((await gm.ask("configure", by=GM, **change))["message"])
    await gm.play({"kind": "enrol"})
    deleted = (await gm.ask("configure", by=GM, forget="thin-air"))["ruling"]
    assert "thin-air" not in [system["id"] for system in deleted["systems"]]
    assert (await gm.ask("rules"))["document"] == {"system": "veylantia"}


async def test_a_draft_that_breaks_a_house_rules_table_says_so(gm):
    addition = {"adds_to": "londolon", "counter": {"taint": {}}}
    rows = [{"low": 1, "high": 1, "text": "Ugh.", "steps": [{"do": "add", "counter": "taint"}]}]
    await gm.ask("configure", by=GM, document={"definitions": [addition], "londolon": {"surge_table": {"rows": rows}}})
    assert "taint" in [name for name, _, _ in (await gm.ask("sketch", system="londolon"))["words"]]
    steps = [{"do": "roll", "name": "luck", "dice": "d6"}, {"do": "heal", "amount": "luk"}]
    row = await gm.ask("sketch", system="londolon", table="surge_table", steps=steps)
    assert (row["fault"]["path"], "luck" in [name for name, _, _ in row["words"]]) == ([1, "amount"], True)
    fault = (await gm.ask("sketch", definition={"adds_to": "londolon"}))["fault"]
    assert "house rules does not fit" in words(fault["message"])


async def test_a_large_draft_is_uploaded_downloaded_and_opened_again(gm):
    rows = [{"low": n, "high": n, "text": f"Surge {n}. " + "The air hums. " * 40} for n in range(1, 2001)]
    large = THIN_AIR | {"id": "thin-air", "table": {"mishaps": {"rows": rows}}}
    await upload(gm, json.dumps(large).encode())
    assert "fault" not in await gm.ask("sketch", uploaded="definition")
    text = await gm.export("draft")
    assert max(map(len, text.splitlines())) <= 120
    assert '[[cast]]\ndo = "when"\nthat = "casting.fumble"\n\n[[cast.then]]\ndo = "outcome"' in text

    await upload(gm, text.encode("utf-16"))
    assert (await gm.ask("sketch", uploaded="toml"))["definition"] == large
    await upload(gm, json.dumps(large).encode())
    assert (await gm.ask("configure", by=GM, uploaded="definition"))["type"] == "ruled"
    await upload(gm, b'system = "londolon"')
    assert "not a system's file" in words((await gm.ask("sketch", uploaded="toml"))["message"])


async def test_the_tutorials_file_is_sound_and_is_what_a_download_gives(gm):
    tutorial = (Path(__file__).parents[2] / "docs/own-system.md").read_text("utf-8")
    text = re.search(r"```toml\n(.*?)```", tutorial, re.DOTALL)[1]
    assert "fault" not in await gm.ask("sketch", definition=tomllib.loads(text))
    assert await gm.export("draft") == text


@pytest.mark.parametrize("preset", presets.IDS)
def test_a_preset_is_the_same_after_a_download(preset):
    assert definitions.read(tomllib.loads(to_file(presets.definition(preset)))) == presets.definition(preset)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*" \n\t\r\"'\\#\x7f\x00é\xa0\U0001f525", "word " * 12, '"""']), max_size=12).map("".join)
)
def test_any_text_survives_the_file(text):
    written = {"name": "N", "summary": text, "about": [text, text], "defaults": {text[:50]: text}}
    file = to_file(Definition(**written))
    assert tomllib.loads(file) == {key: value for key, value in written.items() if value}
