"""A submitted cast is ruled on at once, unless its form must come first."""

import pytest

from support.sockets import GM, PLAYER, cast, pool, words

AGAIN = cast("magic-missile", running="recent")
WAND = cast("magic-missile", source="item")


async def set_rules(gm, system, **settings):
    ruling = (await gm.ask("configure", by=GM, document={"system": system, "all": settings}))["ruling"]
    gm.applied |= {update["actor"]: ruling["number"] for update in ruling.get("updates", ())}


@pytest.mark.parametrize(
    ("system", "command", "if_useful", "if_needed"),
    [
        pytest.param("veylantia", cast("fireball"), "ruled", "ruled", id="plain"),
        pytest.param("veylantia", cast("fireball", known=False, options={"surge": True}), "quoted", "ruled", id="risk"),
        pytest.param("river-and-rain", cast("shield"), "quoted", "ruled", id="choice"),
        pytest.param("veylantia", AGAIN, "quoted", "quoted", id="unanswered"),
        pytest.param("veylantia", AGAIN | {"options": {"repeat": False}}, "quoted", "ruled", id="answered"),
        pytest.param("veylantia", WAND, "quoted", "quoted", id="left to dnd5e"),
    ],
)
async def test_a_form_comes_first_only_when_it_is_due_and_then_nothing_is_stored(
    site, system, command, if_useful, if_needed
):
    gm = await site.table(system)
    await set_rules(gm, system, ruled_sources=[])
    for form, expected in (("if-useful", if_useful), ("if-needed", if_needed)):
        before = site.stored()
        reply = await gm.submit(command, by=PLAYER, form=form)
        assert (reply["type"], site.stored() == before) == (expected, expected == "quoted")


async def test_an_id_that_got_a_form_is_still_free_and_once_ruled_on_never_gets_one(site):
    gm = await site.table("londolon")
    click = {"id": "click", "by": PLAYER, "form": "if-useful"}
    assert (await gm.submit(cast("fireball"), **click))["type"] == "quoted"

    ruled = await gm.submit(cast("fireball"), id="click", by=PLAYER)
    again = await gm.submit(cast("fireball"), **click)

    assert again == ruled | {"repeat": True}
    assert pool((await gm.casters())[0]["update"]) == pool(ruled["ruling"]["updates"][0])


async def test_the_form_keeps_secret_odds_from_a_player(site):
    gm = await site.table("londolon")
    await set_rules(gm, "londolon", show_odds=False)
    forms = [(await gm.submit(cast("fireball"), by=user, form="if-useful"))["form"] for user in (GM, PLAYER)]
    assert ["odds" in form for form in forms] == [True, False]


@pytest.mark.parametrize(("command", "unsettled"), [(cast(), True), ({"kind": "rest", "length": "long"}, False)])
async def test_what_has_happened_cannot_wait_for_a_form(gm, command, unsettled):
    reply = await gm.submit(command, unsettled=unsettled, form="if-useful")
    assert words(reply["message"]) == "Only a cast that has yet to happen can wait for its form."
