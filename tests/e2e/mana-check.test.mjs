import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, attack, lastRoll, strike, target, useFromSheet } from "../module/playing.mjs";
import { caster, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

// Mira has 32 hit points, and +6 on the check against 10 + the level.
test("a party plays Mana Check from its sheets", async (t) => {
  const party = {
    Ann: caster({ spells: ["Shield", "Fireball", "Cure Wounds", "Wish"] }),
    Bob: caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds", "Fireball"], items: [sword()] }),
  };
  const table = await openTable(t, { system: "mana-check", party });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const mira = ann.actor("Mira");
  const hp = () => table.hp("Mira", ann)[0];
  const cast = (name, faces, replies) => (table.dice({ 20: faces }), useFromSheet(table, ann, "Mira", name, replies));
  const boon = (row, name = "Shield") => cast(name, [20], { answers: [row] });
  const mishap = async (row) => {
    await cast("Fireball", [1]);
    await table.press(gm, table.lastCard(), "answer", { value: row });
  };
  const step = (name, play) => t.test(name, async () => (await table.rest(ann, "Mira"), play()));

  await step("a failure depletes, both Burnouts cost hit points, and others' healing is then halved", async () => {
    assert.equal(await cast("Fireball", [2], { answers: ["decline"] }), undefined);
    assert.deepEqual([table.points("Mira"), hp()], [3, 32]);
    await mira.update({ "system.attributes.hp.temp": 5 });
    assert.ok(await cast("Fireball", [10], { options: { burnout: true } }));
    assert.ok(await cast("Shield", [2], { answers: ["burnout"] }));
    assert.deepEqual([hp(), mira.system.attributes.hp.temp, table.points("Mira")], [32 - 13 - 11, 5, 1]);

    await strike(table, bob, "Orin", "Cure Wounds", [4, 4], "Mira");
    assert.equal(hp(), 8 + 5);
    await strike(table, ann, "Mira", "Cure Wounds", [4, 4], "Mira");
    assert.equal(hp(), 13 + 11);
  });

  await step("a failure above the safe level corrupts, by half after a save", async () => {
    table.dice({ 20: [2, 15], 4: [4] });
    await useFromSheet(table, ann, "Mira", "Wish", { answers: ["decline"] });
    assert.equal(table.points("Mira", "corruption", ann), 2);
  });

  await step("a rolled boon doubles dnd5e's damage", async () => {
    table.dice({ 20: [20], 10: [1] });
    const card = await useFromSheet(table, ann, "Mira", "Fireball", { answers: ["roll"] });
    ann.dice.push(...Array(8).fill(2));
    await table.press(ann, card, "rollDamage");
    assert.equal(lastRoll(ann).total, 32);
  });

  await step("resistance and vulnerability change an attack's damage, and not a fireball's", async () => {
    await boon("6");
    await strike(table, bob, "Orin", "Longsword", [7], "Mira");
    assert.equal(hp(), 28);
    await gm.game.time.advance(60);
    await mishap("4");
    await strike(table, bob, "Orin", "Longsword", [5], "Mira");
    await strike(table, bob, "Orin", "Fireball", Array(8).fill(1), "Mira");
    assert.equal(hp(), 28 - 10 - 8);
  });

  await step("blindness ends when the caster is attacked", async () => {
    await mishap("5");
    assert.ok(mira.statuses.has("blinded"));
    target(bob, "Mira");
    await attack(table, bob, "Orin", "Longsword", 2);
    assert.equal(mira.statuses.has("blinded"), false);
  });

  await step("in a fight regeneration ticks ten times, fear ends with the next turn, and both are gone", async () => {
    await mira.update({ "system.attributes.hp.value": 1 });
    const combatants = [mira, gm.actor("Orin")].map(({ id }, place) => ({
      _id: id,
      actorId: id,
      initiative: 9 - place,
    }));
    const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
    const pass = async (turns) => {
      for (let turn = 0; turn < turns; turn++) await combat.nextTurn();
      await table.quiet();
      return [hp(), mira.statuses.has("frightened"), table.panel("Mira").entries?.length ?? 0];
    };
    await combat.startCombat();
    await boon("8");
    await mishap("8");
    assert.deepEqual(await pass(2), [5, true, 2]);
    assert.deepEqual(await pass(1), [5, false, 1]);
    assert.deepEqual(await pass(9), [25, false, 1]);
    await mira.update({ "system.attributes.hp.value": 1 });
    assert.deepEqual(await pass(12), [17, false, 0]);
    await combat.delete();
  });

  await step("the teleport is on the panel until its time is up", async () => {
    await boon("7");
    await actFromSheet(table, ann, "Mira", "teleport");
    assert.match(table.lastCard(ann).text, /Move up to 20 feet/);
    await gm.game.time.advance(60);
    await table.quiet();
    assert.equal(table.panel("Mira").actions, undefined);
  });

  for (const [how, die] of Object.entries({
    "three failed death saves": () => mira.update({ "system.attributes.death.failure": 3 }),
    "the Dead marker": () => gm.actor("Mira").toggleStatusEffect("dead"),
  })) {
    await step(`reincarnation clears ${how}, and the caster casts again`, async () => {
      await boon("9");
      await mira.update({ "system.attributes.hp.value": 0 });
      await mira.toggleStatusEffect("unconscious");
      await die();
      await table.quiet();
      const marks = ["dead", "unconscious"].filter((status) => mira.statuses.has(status));
      assert.deepEqual([hp(), mira.system.attributes.death.failure, marks], [32, 0, []]);
      assert.ok(await cast("Shield", [15]));
    });
  }
});
