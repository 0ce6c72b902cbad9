import assert from "node:assert/strict";
import { test } from "node:test";
import { recordCommands } from "./playing.mjs";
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

test("turns and time that are missed or played again", async (t) => {
  const party = { Ann: caster({ spells: ["Shield", "Magic Missile"] }), Bob: caster({ name: "Orin", spells: [] }) };
  const table = await openTable(t, { system: "mana-check", party });
  const { GM: gm, Ann: ann } = table.users;
  const combatants = ["Mira", "Orin"].map((name, index) => {
    const { id } = gm.actor(name);
    return { _id: id, actorId: id, initiative: 9 - index };
  });
  const id = await table.world.add("Combat", { combatants });
  const step = async (move, times = 1, client = gm) => {
    for (let done = 0; done < times; done++) await client.game.combats.get(id)[move]();
    await table.quiet();
  };
  const clocks = (sent) => sent.filter(({ kind }) => kind === "clock").map(({ ended, started }) => [ended, started]);
  const [mira, orin] = ["Mira", "Orin"].map((name) => gm.actor(name).uuid);
  await step("startCombat");
  table.dice({ 20: [20] });
  await table.cast(ann, "Mira", "Shield", { answers: ["8"] });
  await gm.actor("Mira").update({ "system.attributes.hp.value": 1 });
  await table.quiet();

  await t.test("regeneration makes up the turns that passed with the server away, around a late cast", async () => {
    await table.stopServer();
    await step("nextTurn", 2);
    await table.cast(ann, "Mira", "Magic Missile", { away: "anyway" });
    await step("nextTurn", 2);
    await table.startServer();

    assert.equal(table.hp("Mira")[0], 1 + 2 * 4);
    const kinds = table.cards(gm, { minor: true }).map(({ kind }) => kind);
    assert.deepEqual(kinds.slice(-3), ["clock", "cast", "clock"]);
  });

  await t.test("and those that players took with no GM there, once", async () => {
    gm.close();
    await step("nextTurn", 2, ann);
    for (let reloads = 0; reloads < 2; reloads++) {
      await gm.reload();
      await table.connected();
      assert.equal(table.hp("Mira")[0], 1 + 3 * 4);
    }
  });

  await t.test("a turn that ends after a step back is reported, and the next does not begin twice", async () => {
    await step("nextRound");
    await step("previousTurn");
    const sent = await recordCommands(table);
    await step("nextTurn");

    assert.equal(table.hp("Mira")[0], 1 + 4 * 4);
    assert.deepEqual(clocks(sent).slice(0, 2), [
      [orin, mira],
      [orin, undefined],
    ]);
  });

  for (const away of [false, true]) {
    await t.test(`a clock set back a day${away ? " with the server away" : ""} stretches no effect`, async () => {
      const advance = async (seconds) => (await gm.game.time.advance(seconds), table.quiet());
      const effect = () => gm.actor("Orin").effects.getName("Dazed");
      await table.api().adjust(gm.actor("Orin"), { begin: { label: "Dazed", rounds: 10 } });
      await advance(24);
      if (away) await table.stopServer();
      await advance(-86_400);
      if (away) await table.startServer();

      await advance(35);
      assert.equal(effect().start?.time ?? effect().duration.startTime, gm.game.time.worldTime - 59);
      await advance(1);
      assert.equal(effect(), undefined);
    });
  }
});
