import assert from "node:assert/strict";
import { test } from "node:test";
import { dropCreature, lastRoll, lastRolled, levelOf, rollFirst, target, targetsOn } from "../module/playing.mjs";
import { activities, caster, npcCaster, realSkip, spell } from "../module/standin/index.mjs";
import { openCandlebre } from "./candlebre/playing.mjs";

// Mira has 92 points, 32 hit points and +6 on the check.
test("Candle'Bre's extras and results", async (t) => {
  const sulfur = { _id: "sulfur0000000000", name: "Sulfur", type: "loot", system: { quantity: 5 } };
  const armour = spell("Mage Armor");
  Object.values(armour.system.activities)[0].consumption = {
    targets: [{ type: "material", target: sulfur._id, value: "1" }],
  };
  const hound = spell("Faithful Hound", { level: 3 });
  const spells = ["Fireball", "Haste", "Magic Missile", "Shield", "Guiding Bolt", "Light", armour, hound];
  const actors = [caster({ spells, items: [sulfur] }), caster({ name: "Wren", class: "ranger", level: 9, spells })];
  const rules = { casting_limit: false };
  const { table, gm, ann, cast, dialog, set, held, corruptions } = await openCandlebre(t, actors, { rules });
  await gm.game.user.update({ character: gm.actor("Wren").id });
  const step = (name, ...rest) => {
    const play = rest.pop();
    return t.test(name, ...rest, async () => (await set("Mira", { pool: 92, hp: 32 }), play()));
  };
  const rangeOfNextCast = () =>
    new Promise((resolve) => ann.Hooks.once("dnd5e.postUseActivity", ({ range }) => resolve(Number(range.value))));

  await step("a spell is offered the augmentations that fit it", async () => {
    const offered = async (name) => (await dialog("Mira", name)).augmentations.join();
    assert.equal(await offered("Fireball"), "range,area,damage-die,disadvantage,no-material");
    assert.equal(await offered("Haste"), "range,no-concentration,no-material");
    assert.equal(await offered("Shield"), "");
  });

  await step("scaling, range, larger dice and disadvantage reach dnd5e, for that casting only", async () => {
    const range = rangeOfNextCast();
    const options = { scaling: 1, augment: ["range", "damage-die", "disadvantage"] };
    const rolls = async (card) => {
      await table.press(ann, card, "rollDamage");
      const { formula } = lastRoll(ann, card);
      await table.press(gm, card, "rollSave");
      return [formula, lastRoll(gm).hasDisadvantage];
    };
    const crafted = await cast("Mira", "Fireball", { 20: [10] }, options);
    assert.deepEqual([table.points("Mira"), await range], [92 - 5 - 5 - 3 - 5 - 10, 300]);
    const vanilla = await cast("Mira", "Fireball", { 20: [10] });
    assert.deepEqual([...(await rolls(crafted.usage)), ...(await rolls(vanilla.usage))], ["9d8", true, "8d6", false]);
  });

  await step("disadvantage also holds for the save that a summoned creature asks for", async () => {
    await cast("Mira", "Faithful Hound", { 20: [10] }, { augment: ["disadvantage"] });
    const save = { type: "save", save: { ability: ["dex"], dc: { formula: "14" } } };
    const bite = { name: "Bite", type: "feat", system: { activities: activities(save) } };
    const flags = { dnd5e: { summon: { origin: ann.actor("Mira").items.getName("Faithful Hound").uuid } } };
    await table.world.addActor({ ...npcCaster({ name: "Hound", level: 0, spells: [], items: [bite] }), flags });
    await table.world.settle();
    const { result } = await table.cast(gm, "Hound", "Bite");
    await table.press(gm, result.message, "rollSave");
    assert.equal(lastRoll(gm).hasDisadvantage, true);
  });

  await step("base and extras share the energy cap, and an overflow is refused or wasted", async () => {
    assert.equal((await dialog("Mira", "Magic Missile", { scaling: 4 })).refused, false);
    const overfilled = { scaling: 4, augment: ["range"] };
    assert.equal((await cast("Mira", "Magic Missile", {}, overfilled)).outcome, "refused");
    await table.houseRules({ candlebre: { ...rules, overflow: "waste" } });
    const { usage } = await cast("Mira", "Magic Missile", { 20: [6] }, overfilled);
    assert.deepEqual([table.points("Mira"), levelOf(usage)], [81, 4]);
  });

  await step("concentration can be bought off", async () => {
    const { usage } = await cast("Mira", "Haste", { 20: [10] }, { augment: ["no-concentration"] });
    assert.deepEqual([Boolean(usage), table.points("Mira"), held("Mira")], [true, 77, []]);
  });

  await step("a material that is bought off is not used up", { skip: realSkip }, async () => {
    const left = () => ann.actor("Mira").items.get(sulfur._id).system.quantity;
    const { text } = await cast("Mira", "Mage Armor", { 20: [6] }, { augment: ["no-material"] });
    assert.deepEqual([table.points("Mira"), left()], [89, 5]);
    assert.match(text, /No material: 1 point(?!s).*iMod 4/);
    await cast("Mira", "Mage Armor", { 20: [6] });
    assert.equal(left(), 4);
  });

  await step("the chart refunds the base at 6 over, augmentations at 10 and scaling at 14", async () => {
    const spent = [];
    for (const face of [11, 12, 15, 16, 19, 20]) {
      const before = table.points("Mira");
      await cast("Mira", "Guiding Bolt", { 20: [face] }, { scaling: 2, augment: ["range"] }, "decline");
      await gm.game.time.advance(60);
      spent.push(before - table.points("Mira"));
    }
    assert.deepEqual(spent, [7, 5, 5, 4, 4, 0]);
  });

  await step("after the roll, extra range offers new targets for a point a level, outside the cap", async () => {
    const [near, far] = [await dropCreature(table, "Near"), await dropCreature(table, "Far")];
    const [range, usages] = [rangeOfNextCast(), table.usages().length];
    target(ann, near);
    table.dice({ 20: [16] });
    const used = ann.actor("Mira").items.getName("Guiding Bolt").use();
    await ann.find(".lw-window-form .lw-form");
    await table.fill(ann, ".lw-window-form", { scaling: 4 });
    await ann.click('.lw-window-form [data-action="submit"]');
    await ann.find(".lw-window-question .leywarden");
    await table.world.settle();
    assert.deepEqual([table.points("Mira"), table.usages().length], [92 - 10 + 2, usages]);

    target(ann, far);
    await table.attend(ann, used, { answers: ["retarget"] });
    await rollFirst(table, ann, table.usages().at(-1));
    assert.deepEqual([table.points("Mira"), await range, lastRoll(ann).total], [83, 240, 22]);
    assert.deepEqual([table.usages().at(-1), lastRolled(ann)].map(targetsOn), [["Far"], ["Far"]]);
    target(ann);
  });

  await step("a fumble is harmless for Minor Arcana; Major Arcana wound, and corrupt on a natural 1", async () => {
    await cast("Mira", "Shield", { 20: [1] });
    assert.deepEqual([table.hp("Mira")[0], corruptions("Mira")], [32, []]);
    const fumble = await cast("Mira", "Fireball", { 20: [1], 6: [1, 2, 3], 12: [1] });
    assert.deepEqual([table.hp("Mira")[0], corruptions("Mira")], [26, ["Minor"]]);
    await table.override(fumble, "succeed");
    assert.deepEqual([table.hp("Mira")[0], corruptions("Mira")], [32, []]);
  });

  await t.test("a ranger is wounded by a fumble but not corrupted, and the wound can kill", async () => {
    await gm.actor("Wren").update({ "system.attributes.hp": { value: 5, max: 10 } });
    await cast("Wren", "Fireball", { 20: [1], 6: [5, 5, 5] });
    assert.deepEqual([ann.actor("Wren").statuses.has("dead"), corruptions("Wren")], [true, []]);
  });
});
