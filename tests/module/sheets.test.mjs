import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createWorld, npcCaster, plain, trinket } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const sheetOf = async (client, actor) => (await client.actor(actor).sheet.render(true)).element;

for (const sheet of ["dnd5e", "tidy", "tidy-classic"]) {
  test(`the ${sheet} sheet shows one live panel and hides the slots`, async (t) => {
    const table = await openTable(t, { world: { sheet } });
    const { Ann: ann } = table.users;
    const element = await sheetOf(ann, "Mira");

    await table.cast(ann, "Mira", "Shield");

    assert.equal(element.querySelectorAll(".lw-panel").length, 1);
    assert.match(element.querySelector(".lw-gauge").textContent, /4 \/ 5/);
    assert.ok(element.classList.contains("lw-no-slots"));
    assert.equal(element.querySelector(".lw-panel input"), null, "a player has nowhere to type a value");
  });
}

test("a value that the GM types becomes a logged adjustment", async (t) => {
  const table = await openTable(t);
  await sheetOf(table.gm, "Mira");

  await table.gm.fill(".lw-gauge[data-bar] input", "2");
  await table.quiet();

  assert.equal(table.points("Mira"), 2);
  assert.equal((await table.ledger()).at(-1).kind, "adjust");
});

test("from the sheet, a GM gives a caster another system or none", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const element = await sheetOf(gm, "Mira");
  const choose = async (system) => {
    await gm.click('.lw-on-sheet [data-action="enrol"]');
    await gm.fill('.lw-window-system [name="system"]', system);
    await gm.click('.lw-window-system [data-action="save"]');
    await table.closed(gm, "system");
    await table.quiet();
  };

  await choose("londolon");
  assert.equal(table.panel("Mira").system, "londolon");
  await choose("none");
  await table.cast(ann, "Mira", "Fireball");

  assert.deepEqual([table.panel("Mira"), table.slots("Mira").spell3, ann.notifications], [null, 1, []]);
  assert.equal(element.classList.contains("lw-no-slots"), false);
});

test("each dropped token of a casting monster gets its own pool, panel and bar", async (t) => {
  const table = await openTable(t);
  const { gm, world } = table;
  const mage = await world.addActor(npcCaster());
  const brute = await world.addActor(npcCaster({ name: "Brute", level: 0, spells: [] }));
  const tokens = [await world.addToken(mage), await world.addToken(mage), await world.addToken(brute)].map(
    gm.fromUuidSync,
  );
  const [first, second, third] = tokens.map(({ actor }) => actor.uuid);
  await table.quiet();

  await table.cast(gm, first, "Shield");

  assert.deepEqual(
    [table.points(first), table.points(second), table.panel(third), table.panel(mage)],
    [4, 5, null, null],
  );
  assert.match((await sheetOf(gm, first)).querySelector(".lw-gauge input").value, /^4$/);
  const { value, max } = tokens[0].getBarAttribute("bar2", { alternative: "leywarden.pool" });
  assert.deepEqual([value, max], [4, 5]);
  assert.ok(gm.CONFIG.Actor.trackableAttributes.npc.bar.includes("leywarden.pool"));
});

test("a polymorphed caster keeps one pool, and the shape takes the hurt", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  const wolf = await table.world.polymorph(ann.actor("Mira").id, { hp: 11 });

  await table.cast(ann, wolf, "Shield");
  table.dice({ 6: [4] });
  await table.act(ann, wolf, "cannibalize");
  await table.cast(ann, wolf, "Fireball");

  assert.deepEqual([table.points("Mira"), table.points(wolf)], [4, 4]);
  assert.deepEqual(
    [table.hp(wolf), table.hp("Mira")],
    [
      [7, 7],
      [32, 32],
    ],
  );
});

test("effects and equipped items raise the maximum", async (t) => {
  const table = await openTable(t);
  const bonus = { "flags.leywarden.extraPoints": 2 };
  const pearl = { ...trinket("Pearl", {}), flags: { leywarden: { extraPoints: "@prof" } } };
  const items = [trinket("Ring", bonus), trinket("Amulet", bonus), pearl];

  const created = await table.users.Ann.actor("Mira").createEmbeddedDocuments("Item", items);
  await table.quiet();
  assert.equal(table.panel("Mira").gauges[0].max, 12);

  for (const item of created) await item.update({ "system.equipped": false });
  await table.quiet();
  assert.equal(table.panel("Mira").gauges[0].max, 5);
});

test("with the module off, sheets are ordinary and cards are readable", async (t) => {
  const table = await openTable(t);
  table.dice({ 6: [4] });
  await table.act(table.users.Ann, "Mira", "cannibalize");
  const { id } = table.lastCard();

  const ann = await table.world.copy({ modules: [] }).join("Ann");
  await ann.actor("Mira").items.getName("Fireball").use();

  assert.equal(ann.actor("Mira").system.spells.spell3.value, 1);
  assert.equal((await sheetOf(ann, "Mira")).querySelector(".leywarden"), null);
  assert.match(ann.card(id).textContent, /Cannibalize hit points.*1d6: rolled 4, total 4/s);
});

test("an unlinked token keeps its pool when dnd5e replaces it at the end of a polymorph", async (t) => {
  const table = await openTable(t);
  const { gm, world } = table;
  const token = gm.fromUuidSync(await world.addToken(await world.addActor(npcCaster())));
  await table.quiet();
  const ownShape = plain(token.toObject());
  await token.actor.update({ "flags.dnd5e.isPolymorphed": true });
  await table.cast(gm, token.actor.uuid, "Shield");

  const [reverted] = await token.parent.createEmbeddedDocuments("Token", [ownShape]);
  await token.delete();
  await table.quiet();
  await table.cast(gm, reverted.actor.uuid, "Fireball");

  assert.notEqual(reverted.id, token.id);
  assert.equal(table.points(reverted.actor.uuid), 3);
});

test("the styles hide each way that Tidy 5e shows slots, and no other pips", async (t) => {
  const { document } = await createWorld({ test: t }).join("GM", { gm: true });
  const selectors = readFileSync(moduleFile("ui/foundry.css"), "utf8").match(/^\.lw-no-slots .*\)/gm);
  const sheet = Object.assign(document.createElement("div"), { className: "lw-no-slots" });
  sheet.innerHTML = `<div class="spell-slot-tracker flexrow"></div><div class="spell-slots-detail"></div>
    <div class="pips spell-pips"></div><div data-favorite-type="slot"></div>
    <span class="inline-uses spell-slots"></span><span class="inline-uses spell-slots-pact"></span>
    <div data-favorite-type="spell"></div><div class="pips"></div><span class="inline-uses"></span>`;

  const hidden = [...sheet.children].map((child) => selectors.some((selector) => child.matches(selector)));

  assert.deepEqual(hidden, [...Array(6).fill(true), false, false, false]);
});
