import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, npcCaster, plain, spell, sword } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const attackOf = (client, actor, weapon) => client.actor(actor).items.getName(weapon).system.activities.contents[0];

/** Drops a creature with armour class 10 and makes it this user's target. */
async function targetDummy(table, client, data) {
  const id = await table.world.addActor(npcCaster({ name: "Dummy", level: 0, spells: [] }));
  const token = client.fromUuidSync(await table.world.addToken(id, data));
  client.game.user.targets.add({ name: token.name, actor: token.actor, document: token });
}

test("an effect that watches for attacks ends when another player attacks its bearer", async (t) => {
  const party = { Ann: caster(), Bob: caster({ name: "Brak", class: "fighter", spells: [], items: [sword()] }) };
  const table = await openTable(t, { system: "mana-check", party });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  table.dice({ 20: [1] });
  await table.cast(ann, "Mira", "Shield");
  await table.press(gm, table.lastCard(), "answer", { value: "5" });
  assert.ok(ann.actor("Mira").statuses.has("blinded"));

  bob.game.user.targets.add({ name: "Mira", actor: bob.actor("Mira") });
  await attackOf(bob, "Brak", "Longsword").rollAttack();
  await table.quiet();

  assert.equal(ann.actor("Mira").statuses.has("blinded"), false);
});

test("of two castings of one spell only the stronger applies, until it ends", async (t) => {
  const table = await openTable(t, { system: "londolon", party: { Ann: caster({ spells: [spell("Bless")] }) } });
  const { gm } = table;
  const target = gm.actor(await table.world.addActor(caster({ name: "Brak", class: "fighter", spells: [] })));
  const origin = gm.actor("Mira").items.getName("Bless").uuid;
  const blessing = (value) => ({
    name: "Blessed",
    origin,
    changes: [{ key: "system.abilities.str.value", mode: 2, value }],
  });

  const [strong] = await target.createEmbeddedDocuments("ActiveEffect", [blessing("2"), blessing("1")]);
  await table.quiet();
  assert.equal(target.system.abilities.str.value, 12);

  await strong.delete();
  await table.quiet();
  assert.equal(target.system.abilities.str.value, 11);
});

test("onlookers and targets get their numbers in the GM's browser", async (t) => {
  const table = await openTable(t, { system: "londolon" });
  const { Ann: ann } = table.users;
  await table.world.addToken(ann.actor("Mira").id);
  await targetDummy(table, ann, { x: 300, y: 400 });
  const { connection } = await table.session();
  const [sent, send] = [[], connection.send.bind(connection)];
  connection.send = (message) => (message.command?.kind === "cast" && sent.push(plain(message.command)), send(message));

  await table.cast(ann, "Mira", "Shield");

  const { targets, observers } = sent.at(-1);
  assert.deepEqual(targets, [{ actor: targets[0].actor, name: "Dummy", ac: 10, perception: 10, distance: 25 }]);
  assert.deepEqual(observers, targets);
});

test("where slots stand in for hit points, damage goes through the server and waits while it is away", async (t) => {
  const table = await openTable(t, { system: "river-and-rain" });
  const mira = table.users.Ann.actor("Mira");

  await mira.applyDamage(20);
  await table.quiet();
  assert.deepEqual([table.slots("Mira").spell1, table.hp("Mira")], [3, [32, 32]]);

  await table.stopServer();
  await mira.applyDamage(20);
  await table.quiet();
  assert.deepEqual([table.slots("Mira").spell1, table.hp("Mira")], [3, [32, 32]]);
  await table.startServer();
  assert.deepEqual([table.slots("Mira").spell1, table.hp("Mira")], [2, [32, 32]]);
});

test("an item that a ruling uses up goes once, even if the GM's tab closes in between", async (t) => {
  const opals = { name: "Opal", type: "consumable", system: { type: { value: "trinket" }, quantity: 3 } };
  const rules = { "river-and-rain": { esoteric_items: ["Opal"] } };
  const party = { Ann: caster({ items: [opals] }) };
  const table = await openTable(t, { system: "river-and-rain", party, rules, gms: ["GM", "Co-GM"] });
  const { GM: gm, Ann: ann } = table.users;
  gm.onWrite = ({ documentName }) => documentName === "Item" && gm.close();
  table.gm = table.users["Co-GM"];

  await table.act(ann, "Mira", "use-item");

  assert.ok(gm.isClosed);
  assert.equal(ann.actor("Mira").items.getName("Opal").system.quantity, 2);
});

test("exhaustion is on the sheet before the next command reads it", async (t) => {
  const table = await openTable(t);
  const mira = table.gm.actor("Mira");

  await Promise.all([1, 2].map((levels) => table.api().adjust(mira, { add: { exhaustion: levels } })));
  await table.quiet();

  assert.equal(table.users.Ann.actor("Mira").system.attributes.exhaustion, 3);
});
