import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, dropCreature, lastRoll, target, useFromSheet } from "../module/playing.mjs";
import { caster, spell } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

// Mira has 92 points and 32 hit points, and +6 on the check against 10 + twice the level.
test("a party plays Candle'Bre from its sheets", async (t) => {
  const party = {
    Ann: caster({ spells: ["Guiding Bolt", "Fireball", "Shield", spell("Misty Step", { prepared: 0 })] }),
    Bob: caster({ name: "Vex", class: "warlock", spells: ["Shield"] }),
  };
  const table = await openTable(t, { system: "candlebre", party, rules: { candlebre: { fast_casting: true } } });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const mira = ann.actor("Mira");
  const cast = (name, dice, options, ...answers) => {
    table.dice(dice);
    return useFromSheet(table, ann, "Mira", name, { options, answers });
  };
  const step = (name, play) => t.test(name, async () => (await table.rest(ann, "Mira"), play()));

  await step("scaling and a larger die reach dnd5e's damage roll, within the energy cap", async () => {
    const card = await cast("Fireball", { 20: [10] }, { scaling: 2, augment: ["damage-die"] });
    await table.press(ann, card, "rollDamage");
    assert.deepEqual([lastRoll(ann).formula, table.points("Mira")], ["10d8", 92 - 5 - 10 - 5]);
    assert.match(table.lastCard().text, /iMod/);

    const overfilled = { usage: { spell: { slot: "spell9" } }, dialog: { configure: false } };
    const { result } = await table.cast(ann, "Mira", "Guiding Bolt", overfilled);
    assert.deepEqual([result, table.lastCard().card.outcome, table.points("Mira")], [undefined, "refused", 72]);
  });

  await step("one d20 is the check and the attack, and only the GM reads the armour class", async () => {
    target(ann, await dropCreature(table, "Dummy"));
    await cast("Guiding Bolt", { 20: [9] });
    target(ann);
    assert.deepEqual([lastRoll(ann).d20.total, lastRoll(ann).total], [9, 15]);
    assert.match(table.lastCard(gm).text, /hits Dummy \(AC 10\)/);
    assert.doesNotMatch(table.lastCard(ann).text, /AC 10/);
  });

  await step("a high roll refunds, doubles the range and offers new targets", async () => {
    let range;
    ann.Hooks.once("dnd5e.postUseActivity", (activity) => void (range = Number(activity.range.value)));
    await cast("Guiding Bolt", { 20: [17] }, {}, "retarget");
    assert.deepEqual([range, table.points("Mira")], [240, 91]);
  });

  await step("an unprepared spell costs double, fast casting shrinks the die and a token helps", async () => {
    assert.ok(await cast("Misty Step", { 16: [6] }, { fast: true, mind: 1 }));
    assert.deepEqual([table.points("Mira"), table.points("Mira", "mind")], [86, 2]);
    assert.equal(ann.game.messages.get(table.lastCard().id).rolls[0].dice[0].faces, 16);
  });

  await step("a burn takes hit points and abilities from the sheet, and rests return one point each", async () => {
    await table.api().adjust(gm.actor("Mira"), { set: { pool: 1 } });
    const body = () => {
      const { abilities, attributes } = mira.system;
      return [abilities.str.value, abilities.con.value, attributes.exhaustion, ...table.hp("Mira", ann)];
    };
    assert.ok(await cast("Fireball", { 20: [10] }, { burn_hp: 2, "burn.str": 1, "burn.con": 1 }));
    assert.deepEqual([table.points("Mira"), body()], [0, [9, 13, 1, 17, 27]]);

    await mira.longRest({ dialog: false, chat: false });
    const mended = table.world.until(() => mira.system.abilities.con.value === 14);
    await table.attend(ann, mended, { answers: ["con"] });
    assert.deepEqual(body(), [9, 14, 0, 32, 32]);
    await table.rest(ann, "Mira");
    assert.deepEqual(body(), [10, 14, 0, 32, 32]);
  });

  await step("a success beyond the casting limit exhausts and corrupts", async () => {
    await table.api().adjust(gm.actor("Mira"), { set: { attempts_3: 3 } });
    assert.ok(await cast("Fireball", { 16: [14], 12: [1] }));
    assert.deepEqual([mira.system.attributes.exhaustion, table.panel("Mira").entries.length], [1, 1]);
  });

  await t.test("a warlock refills on a short rest, unless recovery is blocked", async () => {
    const spend = () => (table.dice({ 20: [8] }), useFromSheet(table, bob, "Vex", "Shield"));
    const before = table.points("Mira");
    await spend();
    assert.equal(table.points("Vex"), 32);
    await table.rest(bob, "Vex", "short");
    await table.rest(ann, "Mira", "short");
    assert.deepEqual([table.points("Vex"), table.points("Mira")], [34, before]);

    await spend();
    await actFromSheet(table, gm, "Vex", "block-recovery");
    await table.rest(bob, "Vex");
    assert.equal(table.points("Vex"), 32);
  });
});
