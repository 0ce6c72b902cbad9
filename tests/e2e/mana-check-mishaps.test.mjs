import assert from "node:assert/strict";
import { test } from "node:test";
import { attack, strike, target } from "../module/playing.mjs";
import { spell, srdSkip, srdSpell } from "../module/standin/index.mjs";
import { openManaTable } from "./mana-check-table.mjs";

const HARMLESS = ["Dimension Door", "Web", "Revivify"];

/** Mira has 32 hit points, +6 on Arcana, +3 on Wisdom saves and a spell save DC of 14. */
async function openForMishaps(t, rules, edition) {
  const silent = spell("Gesture", { level: 0, properties: ["somatic"] });
  const spells = [silent, ...(srdSkip ? [] : HARMLESS.map((name) => srdSpell(name, edition)))];
  const play = await openManaTable(t, { rules, spells });
  const { table, gm, cast } = play;

  /** The GM chooses the row, and `faces` are for whatever that rolls. */
  async function mishap(row, faces = {}, name = "Fireball") {
    assert.equal(await cast(name, { 20: [1] }), undefined);
    table.dice(faces);
    await table.press(gm, table.lastCard(), "answer", { value: row });
  }
  return { ...play, mishap };
}

async function harmlessBlowback({ table, ann, mishap, hp, text }) {
  for (const name of HARMLESS) {
    await mishap("1", {}, name);
    assert.match(text(), new RegExp(`Apply ${name} to its own caster at half strength`));
    assert.equal(hp(), 32);
    await table.rest(ann, "Mira");
  }
}

/** The shape has the spell's duration, and dnd5e's own polymorph gives the cat's hit points as temporary ones. */
async function animalShape({ gm, mishap, refusal, wait }) {
  const shape = () => gm.game.actors.find(({ isPolymorphed }) => isPolymorphed);
  await mishap("9", { 20: [10], 8: [2] }, "Bless");
  assert.deepEqual([shape().name, shape().system.attributes.hp.temp], ["Mira (Cat)", 2]);
  assert.match(await refusal("Fire Bolt"), /shape of an animal/);
  await wait(54);
  assert.ok(shape());
  await wait(6);
  assert.equal(shape(), undefined);
}

test("Mana Check: a natural 1", async (t) => {
  const play = await openForMishaps(t, "modern", "2024");
  const { table, ann, bob, gm, mira, cast, mishap, step, hp, open, text, refusal, fight, wait } = play;
  const has = (status) => mira.statuses.has(status);

  await step("it fails any DC and depletes, with no rescue, and only the GM rolls or chooses", async () => {
    await table.houseRules({ "mana-check": { dc: "2" } });
    assert.equal(await cast("Fireball", { 20: [1] }), undefined);
    assert.deepEqual([open(), ann.card(table.lastCard().id).querySelector('[data-action="answer"]')], [3, null]);
    table.dice({ 10: [10] });
    await table.press(gm, table.lastCard(), "answer", { value: "roll" });
    assert.match(text(), /Spoiled ground/);
    await table.houseRules({});
  });

  await step("blowback deals twice the level in the spell's type, which resistance halves", async () => {
    await mishap("1", {}, "Cone of Cold");
    assert.equal(hp(), 32 - 10);
    await mira.update({ "system.traits.dr.value": ["fire"] });
    await mishap("1");
    assert.equal(hp(), 22 - 3);
    await table.override(table.lastCard(), "undo");
    assert.equal(hp(), 22);
  });

  await step("blowback from a spell that deals no damage deals none", () => harmlessBlowback(play), { skip: srdSkip });

  await step("confusion rolls the behaviour and a d4 direction, and stops spells through the next turn", async () => {
    const pass = await fight();
    await mishap("2", { 10: [1], 4: [2], 8: [1] });
    assert.match(text(), /Direction: east/);
    await pass(2);
    assert.match(await refusal("Fire Bolt"), /too confused/);
    await pass(1);
    assert.ok(await cast("Fire Bolt", { 20: [15] }));
  });

  await step("a confused caster who may act still has no reaction or bonus action", async () => {
    await mishap("2", { 10: [9] });
    for (const name of ["Shield", "Misty Step"]) assert.match(await refusal(name), /too confused/);
    await cast("Fire Bolt", { 20: [2] });
    assert.match(text(), /no reaction left/);
  });

  await step("a blink rolls its distance and direction", async () => {
    await mishap("3", { 20: [17], 8: [4] });
    assert.match(text(), /south-east.*Move the caster 17 ft/);
  });

  await step("for ten rounds an attack deals double, and other damage does not", async () => {
    await mishap("4");
    await wait(54);
    await strike(table, bob, "Orin", "Longsword", [5], "Mira");
    await strike(table, bob, "Orin", "Fireball", Array(8).fill(1), "Mira");
    assert.equal(hp(), 32 - 10 - 8);
    await wait(6);
    await strike(table, bob, "Orin", "Longsword", [5], "Mira");
    assert.equal(hp(), 14 - 5);
  });

  for (const [how, happen] of Object.entries({
    "after ten rounds": () => wait(6),
    "when an attack misses": () => (target(bob, "Mira"), attack(table, bob, "Orin", "Longsword", 2)),
    "at an attack's damage, with no target marked": () => (
      target(bob),
      strike(table, bob, "Orin", "Longsword", [1], "Mira")
    ),
  })) {
    await step(`blindness outlasts a fireball, and ends ${how}`, async () => {
      await mishap("5");
      await wait(54);
      await strike(table, bob, "Orin", "Fireball", Array(8).fill(1), "Mira");
      assert.equal(has("blinded"), true);
      await happen();
      assert.equal(has("blinded"), false);
    });
  }

  await step("a lost voice stops verbal spells for a minute", async () => {
    await mishap("6");
    await wait(54);
    assert.match(await refusal("Fire Bolt"), /cannot speak/);
    assert.ok(await cast("Gesture", { 20: [15] }));
    await wait(6);
    assert.ok(await cast("Fire Bolt", { 20: [15] }));
  });

  await step("a burning touch is marked for ten rounds", async () => {
    await mishap("7");
    await wait(54);
    assert.ok(mira.effects.getName("Burning touch"));
    await wait(6);
    assert.equal(mira.effects.getName("Burning touch"), undefined);
  });

  await step("the caster fears the nearest creature until their next turn ends", async () => {
    await table.world.addToken(mira.id);
    await table.world.addToken(gm.actor("Orin").id, { x: 300 });
    const pass = await fight();
    await mishap("8");
    assert.match(text(), /frightened of Orin/);
    await pass(2);
    assert.equal(has("frightened"), true);
    await pass(1);
    assert.equal(has("frightened"), false);
  });

  await step("meeting their own spell save DC keeps the caster's shape", async () => {
    await mishap("9", { 20: [11] });
    assert.deepEqual([has("transformed"), gm.game.actors.some(({ isPolymorphed }) => isPolymorphed)], [false, false]);
  });

  await step("missing it makes them an animal for the spell's duration", () => animalShape(play));

  await step("spoiled ground gives the GM its size", async () => {
    await mishap("10");
    assert.match(text(), /within 10 ft of the caster is difficult terrain/);
  });
});

test("Mana Check: the tables under the 2014 rules", async (t) => {
  const play = await openForMishaps(t, "legacy", "2014");
  const { table, gm, mira, cast, mishap, step, text, refusal } = play;

  await step("blowback from a spell that deals no damage deals none", () => harmlessBlowback(play), { skip: srdSkip });

  await step("confusion's direction is a d8", async () => {
    await mishap("2", { 10: [1], 4: [1], 8: [2] });
    assert.match(text(), /Direction: north-east/);
  });

  await step("a confused caster who may act has a bonus action, but no reaction", async () => {
    await mishap("2", { 10: [10] });
    assert.match(await refusal("Shield"), /too confused/);
    assert.ok(await cast("Misty Step", { 20: [15] }));
  });

  await step("the animal comes from that edition's monsters", () => animalShape(play));

  await step("reincarnation rolls a d100", async () => {
    await cast("Shield", { 20: [20] }, { answers: ["9"] });
    table.dice({ 100: [57] });
    await gm.actor(mira.id).toggleStatusEffect("dead");
    await table.quiet();
    assert.match(text(), /Half-orc/);
  });
});
