import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, srdActors, srdPacks, srdSkip, srdSpells } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

for (const [edition, count] of [
  ["2014", 319],
  ["2024", 340],
]) {
  test(`every ${edition} SRD spell is read, and the server prices what was read`, { skip: srdSkip }, async (t) => {
    const table = await openTable(t, {
      party: { Ann: caster({ level: 20, spells: [] }) },
      world: { packs: srdPacks() },
    });
    const { gm } = table;
    const library = gm.actor(await table.world.addActor(caster({ name: "Library", spells: srdSpells(edition) })));
    const { readEverything } = await gm.import(moduleFile("dnd5e/support.mjs"));
    const [by, actor] = [{ id: gm.userId, name: gm.name, gm: true }, gm.actor("Mira").uuid];

    const casts = readEverything(library);

    const ruledOn = new Set();
    for (const command of casts) {
      const { form } = await table.request({ type: "quote", by, actor, command });
      if (!form.free) ruledOn.add(command.spell.id);
    }
    assert.equal(ruledOn.size, count);
  });
}

test("every pregenerated caster joins the table, and so does each casting monster", { skip: srdSkip }, async (t) => {
  const actors = srdActors();
  const characters = actors.filter(({ type }) => type === "character");
  const party = Object.fromEntries(characters.map((data, index) => [`Player ${index}`, data]));
  const table = await openTable(t, { system: null, party: {}, world: { packs: srdPacks() } });
  for (const [player, data] of Object.entries(party)) await table.world.addActor(data, { owners: [player] });
  await table.setUp(table.gm, { code: table.server.code, system: "veylantia" });

  for (const data of actors.filter(({ type }) => type === "npc"))
    await table.world.addToken(await table.world.addActor(data));
  await table.quiet();

  const { casters } = await table.request({ type: "roster" });
  const monsters = casters.filter(({ sheet }) => sheet.npc).map(({ sheet }) => [sheet.name, sheet.level]);
  assert.deepEqual(monsters, [
    ["Archmage", 18],
    ["Priest", 5],
    ["Mage", 0],
    ["Lich", 0],
  ]);
  assert.equal(casters.length, characters.length + 4);
});

test("under the 2014 rules, exhaustion's disadvantage is left for the server to add", async (t) => {
  const table = await openTable(t, { party: { Ann: caster({ rules: "legacy" }) }, world: { rules: "legacy" } });

  await table.api().adjust(table.gm.actor("Mira"), { add: { exhaustion: 1 } });
  await table.quiet();

  const [{ sheet }] = (await table.request({ type: "roster" })).casters;
  assert.deepEqual([sheet.edition, sheet.exhaustion, sheet.rolls["check.int"]], ["2014", 1, undefined]);
});
