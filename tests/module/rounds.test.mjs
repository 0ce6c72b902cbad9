import assert from "node:assert/strict";
import { test } from "node:test";
import { caster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("regeneration ticks once a round, whether Foundry announces the round's time or its turn first", async (t) => {
  const table = await openTable(t, { system: "mana-check", party: { Ann: caster({ spells: ["Shield"] }) } });
  const { GM: gm, Ann: ann } = table.users;
  const mira = gm.actor("Mira");
  const combatants = [{ _id: mira.id, actorId: mira.id, initiative: 9 }];
  const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
  await combat.startCombat();
  table.dice({ 20: [20] });
  await table.cast(ann, "Mira", "Shield", { answers: ["8"] });

  const healed = [];
  for (const timeFirst of [true, false, true, true, false, false, true, false, true, true, false]) {
    await mira.update({ "system.attributes.hp.value": 1 });
    table.world.database.timeFirst = timeFirst;
    await combat.nextRound();
    await table.quiet();
    healed.push(table.hp("Mira")[0] - 1);
  }

  assert.deepEqual(healed, [...Array(10).fill(4), 0]);
});
