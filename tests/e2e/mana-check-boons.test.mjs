import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, lastRoll, strike, target } from "../module/playing.mjs";
import { spell } from "../module/standin/index.mjs";
import { openManaTable } from "./mana-check-table.mjs";

/** The activity as dnd5e uses it, which is what its card, its template and other modules read. */
function watchUses(client) {
  const used = [];
  client.Hooks.on("dnd5e.postUseActivity", (activity) => void used.push(activity));
  return () => used.at(-1);
}

// Mira has 32 hit points and +6 on Arcana.
test("Mana Check: a natural 20", async (t) => {
  const spells = [spell("Magic Missile", { target: { affects: { type: "creature", count: "3" } } })];
  const { table, ann, bob, gm, mira, cast, step, hp, open, text, fight, wait } = await openManaTable(t, { spells });
  const boon = (row, name = "Shield") => cast(name, { 20: [20] }, { answers: [row] });
  const running = () => table.panel("Mira").entries?.length ?? 0;
  const lastUse = watchUses(ann);
  const damageOf = async (card, faces) => {
    ann.dice.push(...faces);
    await table.press(ann, card, "rollDamage");
    return lastRoll(ann).total;
  };

  await step("it beats any DC, and the caster may roll for the boon, which doubles the damage", async () => {
    await table.houseRules({ "mana-check": { dc: "40" } });
    const card = await cast("Magic Missile", { 20: [20], 10: [1] }, { answers: ["roll"] });
    assert.equal(await damageOf(card, [3]), (3 + 1) * 2);
  });

  await step("a house rule doubles only the dice", async () => {
    await table.houseRules({ "mana-check": { critical_damage: "dice" } });
    const card = await cast("Magic Missile", { 20: [20] }, { answers: ["1"], options: { repeat: false } });
    assert.equal(await damageOf(card, [3, 2]), 3 + 2 + 1);
    await table.houseRules({});
  });

  await step("the caster may choose twice the targets", async () => {
    await cast("Magic Missile", { 20: [20] }, { answers: ["2"], options: { repeat: false } });
    assert.equal(Number(lastUse().target.affects.count), 6);
  });

  await step("the caster may choose twice the range", async () => {
    await boon("3", "Fireball");
    assert.equal(Number(lastUse().range.value), 300);
  });

  await step("one second spell, no higher and at the same targets, needs no check", async () => {
    const isChecked = async (name) => (await cast(name, { 20: [15] }), /against DC/.test(text()));
    target(ann, "Orin");
    await boon("4", "Cure Wounds");
    assert.equal(await isChecked("Fireball"), true);
    target(ann, "Mira");
    assert.equal(await isChecked("Mage Armor"), true);
    target(ann, "Orin");
    assert.ok(await cast("Mage Armor", {}));
    assert.match(text(), /The second spell/);
    assert.equal(await isChecked("Mage Armor"), true);
    target(ann);
  });

  await step("the lowest depleted level reopens", async () => {
    await cast("Misty Step", { 20: [2] }, { answers: ["decline"] });
    await boon("5");
    assert.equal(open(), 3);
  });

  await step("for ten rounds an attack deals half, rounded up, and other damage is whole", async () => {
    await boon("6");
    await wait(54);
    await strike(table, bob, "Orin", "Longsword", [7], "Mira");
    await strike(table, bob, "Orin", "Fireball", Array(8).fill(1), "Mira");
    assert.equal(hp(), 32 - 4 - 8);
    await wait(6);
    await strike(table, bob, "Orin", "Longsword", [7], "Mira");
    assert.equal(hp(), 20 - 7);
  });

  await step("a teleport is on the panel once a round for a minute", async () => {
    const teleport = async () => (await table.act(ann, "Mira", "teleport"), text());
    await boon("7");
    await actFromSheet(table, ann, "Mira", "teleport");
    assert.match(text(), /Move up to 20 feet/);
    assert.match(await teleport(), /has been used/);
    await wait(54);
    assert.match(await teleport(), /Move up to 20 feet/);
    await wait(6);
    assert.equal(table.panel("Mira").actions, undefined);
  });

  await step("4 hit points return at the start of each of ten turns", async () => {
    await mira.update({ "system.attributes.hp.value": 1 });
    const pass = await fight();
    await boon("8");
    await pass(1);
    assert.equal(hp(), 1);
    await pass(11);
    assert.equal(hp(), 1 + 6 * 4);
    await mira.update({ "system.attributes.hp.value": 1 });
    await pass(12);
    assert.deepEqual([hp(), running()], [1 + 4 * 4, 0]);
  });

  for (const [how, die] of Object.entries({
    "three failed death saves": () => mira.update({ "system.attributes.death.failure": 3 }),
    "the Dead marker": () => gm.actor("Mira").toggleStatusEffect("dead"),
  })) {
    await step(`reincarnation follows ${how} within the minute, and a 1 is an aasimar`, async () => {
      await boon("9");
      await mira.update({ "system.attributes.hp.value": 0 });
      await mira.toggleStatusEffect("unconscious", { active: true });
      table.dice({ 10: [1] });
      await die();
      await table.quiet();
      const marks = ["dead", "unconscious"].filter((status) => mira.statuses.has(status));
      assert.deepEqual([hp(), mira.system.attributes.death.failure, marks, running()], [32, 0, [], 0]);
      assert.match(text(), /Aasimar/);
    });
  }

  await step("an extra action is marked until the turn ends", async () => {
    const pass = await fight();
    await boon("10");
    assert.ok(mira.effects.getName("Extra action"));
    await pass(1);
    assert.equal(mira.effects.getName("Extra action"), undefined);
  });

  await step("picking another boon takes the first one back", async () => {
    await boon("6");
    await table.override(table.lastCard(), "row", { values: { "critical row": "7" } });
    assert.deepEqual(
      ["Resistance", "Teleporting"].filter((name) => mira.effects.getName(name)),
      ["Teleporting"],
    );
  });
});
