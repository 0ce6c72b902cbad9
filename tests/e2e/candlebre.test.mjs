import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, dropCreature, lastMessage, lastRoll, levelOf, rollFirst, target } from "../module/playing.mjs";
import { caster, spell } from "../module/standin/index.mjs";
import { LADDER, NO_CHART, ladder, openCandlebre } from "./candlebre/playing.mjs";

// Mira has 92 points and +6 on the check. Sage has +8 and spells up to 7th level.
test("Candle'Bre's points and checks", async (t) => {
  const others = ["artificer", "bard", "cleric", "paladin", "ranger", "warlock"].map((name) =>
    caster({ name, class: name, spells: [spell("Shield", { prepared: 0 }), "Fireball", "Magic Missile"] }),
  );
  const sage = caster({ name: "Sage", level: 13, spells: [...ladder(), "Wish"] });
  const actors = [caster({ spells: ["Shield", "Fire Bolt", "Fireball", "Guiding Bolt"] }), sage, ...others];
  const { table, gm, ann, cast, dialog, set } = await openCandlebre(t, actors, { rules: NO_CHART });

  await t.test("points replace slots, by class and level", async () => {
    const slots = table.slots("Mira");
    for (const name of ["Mira", "warlock", "ranger"]) await set(name, { hp: 30 });
    // The ranger's four 1st-level and two 2nd-level slots are worth 14, and 14 x 92 / 27 is 48.
    assert.deepEqual([table.points("Mira"), table.points("warlock"), table.points("ranger")], [92, 34, 48]);
    assert.ok((await cast("Mira", "Fireball", { 20: [10] })).usage);
    assert.deepEqual([table.points("Mira"), table.slots("Mira")], [87, slots]);
  });

  await t.test("each level has its cost, energy and DC, and the tables end at 7th", async () => {
    for (const [name, cost, energy, dc] of LADDER) {
      const form = await dialog("Sage", name);
      assert.equal(form.cost, cost, name);
      assert.match(form.text, new RegExp(`DC\\s*${dc}.*Energy: ${cost} of ${energy}(?!\\d)`), name);
    }
    assert.ok((await dialog("Sage", "Wish")).refused);
  });

  await t.test("a known spell is cast while points last, and they are spent pass or fail", async () => {
    await set("ranger", { pool: 4 });
    const [failed, met] = [await cast("ranger", "Shield", { 20: [5] }), await cast("ranger", "Shield", { 20: [6] })];
    assert.deepEqual([failed.outcome, failed.usage, met.outcome], ["failure", undefined, "success"]);
    assert.deepEqual([(await cast("ranger", "Shield", {})).outcome, table.points("ranger")], ["refused", 0]);
  });

  await t.test("each class prepares, burns, augments and adds proficiency as its own", async () => {
    const seen = {};
    for (const { name } of others) {
      await set(name, { pool: 1 });
      const [shield, fireball] = [await dialog(name, "Shield"), await dialog(name, "Fireball")];
      const burn = /Spell Burn|Holy Sacrifice/.exec(shield.text)?.[0];
      seen[name] = [shield.cost, burn, fireball.augmentations.length > 0, fireball.fields.includes("scaling")];
    }
    assert.deepEqual(seen, {
      artificer: [4, undefined, false, true],
      bard: [2, undefined, true, true],
      cleric: [4, "Holy Sacrifice", true, true],
      paladin: [4, "Holy Sacrifice", true, true],
      ranger: [2, undefined, true, true],
      warlock: [2, "Spell Burn", true, true],
    });
    await set("bard", { pool: 9 });
    assert.equal((await cast("bard", "Shield", { 20: [9] })).check.bonus, 3);
  });

  await t.test("only a warlock refills on a short rest, and pays for no scaling unasked", async () => {
    for (const name of ["warlock", "cleric"]) await table.rest(ann, name, "short");
    assert.deepEqual([table.points("warlock"), table.points("cleric")], [34, 1]);
    const { usage } = await cast("warlock", "Magic Missile", { 20: [9] });
    assert.deepEqual([table.points("warlock"), levelOf(usage)], [32, 1]);
  });

  await t.test("a long rest refills, unless the GM says that something blocks it", async () => {
    await actFromSheet(table, gm, "cleric", "block-recovery");
    await table.rest(ann, "cleric");
    assert.equal(table.points("cleric"), 1);
    await actFromSheet(table, gm, "cleric", "unblock-recovery");
    await table.rest(ann, "cleric");
    assert.equal(table.points("cleric"), 92);
  });

  await t.test("without the spellbook, costs double from the next long rest", async () => {
    await actFromSheet(table, gm, "Mira", "lose-spellbook");
    assert.equal((await dialog("Mira", "Fireball")).cost, 5);
    await table.rest(ann, "Mira");
    assert.ok((await cast("Mira", "Fireball", { 20: [10] })).usage);
    assert.deepEqual([table.points("Mira"), (await dialog("Mira", "Fire Bolt")).cost], [82, 1]);
    await actFromSheet(table, gm, "Mira", "regain-spellbook");
    assert.equal((await dialog("Mira", "Fireball")).cost, 5);
  });

  await t.test("a natural 1 fails, and a natural 20 succeeds up to 5th level", async () => {
    const one = await cast("Sage", "Light", { 20: [1] }, { mind: 1 });
    await gm.actor("Sage").update({ "system.abilities.int.value": 1 });
    const sixth = await cast("Sage", "Disintegrate", { 20: [20] });
    await gm.actor("Sage").update({ "system.attributes.exhaustion": 1 });
    const fifth = await cast("Sage", "Cone of Cold", { 20: [20] });
    const seen = [one, sixth, fifth].map(({ outcome, check }) => [outcome, check.bonus, check.dc]);
    assert.deepEqual(seen, [
      ["failure", 10, 10],
      ["failure", 0, 22],
      ["success", -2, 20],
    ]);
  });

  await t.test("Mind and Body add 2, Spirit raises the die, and one of each returns at a long rest", async () => {
    const tokens = () => ["mind", "body", "spirit"].map((kind) => table.points("Mira", kind));
    const { check } = await cast("Mira", "Shield", { 24: [2] }, { mind: 2, body: 1, spirit_die: 1 });
    assert.deepEqual([check, tokens()], [{ die: 24, bonus: 12, dc: 12 }, [1, 2, 2]]);
    await table.rest(ann, "Mira");
    assert.deepEqual(tokens(), [2, 3, 3]);
  });

  await t.test("Fast Casting is optional, reduces the die, and Spirit cancels that", async () => {
    assert.ok(!(await dialog("Mira", "Fireball")).fields.includes("fast"));
    await table.houseRules({ candlebre: { ...NO_CHART, fast_casting: true } });
    const fast = await cast("Mira", "Fireball", { 16: [10] }, { fast: true });
    const steadied = await cast("Mira", "Fireball", { 20: [10] }, { fast: true, spirit_die: 1 });
    assert.deepEqual([fast.check.die, steadied.check.die, table.points("Mira", "spirit")], [16, 20, 2]);
    assert.match(steadied.text, /iMod 9/);
  });

  await t.test("the check is the attack roll, and only the GM reads the armour class", async () => {
    const dummy = await dropCreature(table, "Dummy");
    await gm.actor(dummy).update({ "system.abilities.dex.value": 20 });
    target(ann, dummy);
    const miss = await cast("Mira", "Fire Bolt", { 20: [8] });
    await rollFirst(table, ann, miss.usage);
    assert.deepEqual([miss.outcome, lastRoll(ann).d20.total, lastRoll(ann).total], ["success", 8, 14]);
    assert.match(miss.text, /misses Dummy \(AC 15\)/);
    assert.match((await cast("Mira", "Fire Bolt", { 16: [9] }, { fast: true })).text, /hits Dummy/);
    assert.doesNotMatch(table.lastCard(ann).text + lastMessage(ann).flavor, /AC 15|dvantage/);
  });

  await t.test("20 or more on a d24 is a critical hit in every browser", async () => {
    await rollFirst(table, ann, (await cast("Mira", "Guiding Bolt", { 24: [19] }, { spirit_die: 1 })).usage);
    assert.equal(lastRoll(gm).isCritical, false);
    const { usage } = await cast("Mira", "Fire Bolt", { 24: [20] }, { spirit_die: 1 });
    await rollFirst(table, ann, usage);
    assert.deepEqual([lastRoll(gm).isCritical, lastRoll(ann).isCritical], [true, true]);
    await table.press(ann, usage, "rollDamage");
    assert.equal(lastRoll(ann).isCritical, true);
  });
});
