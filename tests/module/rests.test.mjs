import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, group, trinket } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

async function spentParty(t) {
  const table = await openTable(t, { party: { Ann: caster(), Bob: caster({ name: "Orin" }) }, gms: ["GM", "Co-GM"] });
  await table.cast(table.users.Ann, "Mira", "Shield");
  await table.cast(table.users.Bob, "Orin", "Shield");
  return table;
}

const rests = (table) => table.cards().filter(({ kind }) => kind === "rest");

test("a long rest is one ruling, a short one refills nothing, and a cancelled one is not reported", async (t) => {
  const table = await spentParty(t);
  const { Ann: ann } = table.users;

  ann.answers.rest = () => false;
  await table.rest(ann, "Mira", "long", { dialog: true });
  assert.deepEqual([table.points("Mira"), rests(table).length], [4, 0]);
  await table.rest(ann, "Mira", "short");
  assert.deepEqual([table.points("Mira"), rests(table).length], [4, 1]);
  await table.rest(ann, "Mira", "long");
  assert.deepEqual([table.points("Mira"), table.points("Orin"), rests(table).length], [5, 4, 2]);
});

test("a group rest recovers each member once", async (t) => {
  const table = await spentParty(t);
  const party = await table.world.addActor(group(["Mira", "Orin"].map((name) => table.gm.actor(name).id)));

  await table.rest(table.users["Co-GM"], party, "long", { autoRest: true });

  assert.deepEqual([table.points("Mira"), table.points("Orin")], [5, 5]);
  assert.deepEqual(
    rests(table)
      .map(({ card }) => card.caster)
      .sort(),
    ["Mira", "Orin"],
  );
});

test("the pool follows the sheet when an item changes the casting ability", async (t) => {
  const table = await openTable(t);
  const mira = table.users.Ann.actor("Mira");
  const pool = () => (({ value, max }) => [value, max])(table.panel("Mira").gauges[0]);
  await table.cast(table.users.Ann, "Mira", "Shield");

  const [band] = await mira.createEmbeddedDocuments("Item", [trinket("Band", { "system.abilities.int.value": 4 })]);
  await table.quiet();
  assert.deepEqual(pool(), [6, 7]);

  await band.update({ "system.equipped": false });
  await table.quiet();
  assert.deepEqual(pool(), [4, 5]);
});

test("world time ends a timed effect, and two GMs report it once", async (t) => {
  const table = await openTable(t, { gms: ["GM", "Co-GM"] });
  const mira = table.gm.actor("Mira");
  await table.api().adjust(mira, { begin: { label: "Dazzled", condition: "blinded", rounds: 2 } });
  assert.ok(mira.statuses.has("blinded"));

  await table.users["Co-GM"].game.time.advance(6);
  await table.quiet();
  assert.ok(mira.statuses.has("blinded"));
  await table.users["Co-GM"].game.time.advance(6);
  await table.quiet();

  assert.equal(mira.statuses.has("blinded"), false);
  assert.equal(table.cards(table.gm, { minor: true }).filter(({ kind }) => kind === "clock").length, 1);
});

test("each of a caster's turns ticks once, even if the GM steps back and forth", async (t) => {
  const table = await openTable(t, { system: "mana-check", gms: ["GM", "Co-GM"] });
  const { GM: gm, Ann: ann } = table.users;
  await ann.actor("Mira").update({ "system.attributes.hp.value": 10 });
  const combatants = [
    { _id: "combatantMira000", actorId: gm.actor("Mira").id, initiative: 15 },
    { _id: "combatantOther00", name: "Wolf", initiative: 5 },
  ];
  const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
  await combat.startCombat();
  table.dice({ 20: [20] });
  await table.cast(ann, "Mira", "Shield", { answers: ["8"] });

  for (const step of ["nextTurn", "nextTurn", "previousTurn", "nextTurn"]) await combat[step]();
  await table.quiet();

  assert.deepEqual(table.hp("Mira"), [14, 32]);
});
