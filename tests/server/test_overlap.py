"""Which of several effects of one spell are suppressed."""


async def suppressed(gm, *effects):
    listed = [dict(zip(("id", "spell", "caster", "level", "bonus"), effect, strict=True)) for effect in effects]
    return (await gm.ask("overlap", effects=listed))["effects"]


async def test_only_the_strongest_effect_of_each_spell_stands(site):
    gm = await site.table("londolon")
    effects = [("weak", "aid", "stranger", 2, 5), ("strong", "aid", "ilsa", 3, 10), ("other", "bless", "ilsa", 1, 2.5)]

    assert await suppressed(gm, *effects) == ["weak"]


async def test_nothing_is_suppressed_without_a_caster_whose_system_has_the_rule(site):
    gm = await site.table("londolon")
    await gm.play({"kind": "enrol", "system": "none"}, "plain")
    await gm.play({"kind": "enrol", "system": "veylantia"}, "vey")

    assert await suppressed(gm, *((name, "aid", name, 2, 5) for name in ("plain", "vey", "stranger"))) == []
