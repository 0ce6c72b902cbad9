import assert from "node:assert/strict";
import { test } from "node:test";
import { dropCreature, lastRoll, rollFirst, target } from "../module/playing.mjs";
import { caster, realSkip, srdActor, srdPacks, srdSkip, srdSpell } from "../module/standin/index.mjs";
import { NO_CHART, openCandlebre } from "./candlebre/playing.mjs";

const SAVES = {
  2014: ["Spirit Guardians", "Stinking Cloud"],
  2024: ["Spirit Guardians", "Stinking Cloud", "Ice Knife"],
};

for (const edition of ["2014", "2024"]) {
  test(`Candle'Bre with dnd5e's own ${edition} spells`, { skip: realSkip || srdSkip }, async (t) => {
    const names = [...SAVES[edition], "Poison Spray", "Guardian of Faith", "Produce Flame", "Fireball", "Plane Shift"];
    const prepared = (data) => ({ ...data, system: { ...data.system, method: "spell", prepared: 1 } });
    const spells = [...names, "Magic Missile", "Shield"].map((name) => prepared(srdSpell(name, edition)));
    const [modern, level] = [edition === "2024", edition === "2024" ? 5 : 1];
    const rules = modern ? "modern" : "legacy";
    const zanna = srdActor(modern ? "Zanna" : "Zanna (Gnome Wizard)", { level });
    const { table, gm, ann, cast, dialog, set } = await openCandlebre(
      t,
      [caster({ level: 13, spells, rules }), zanna],
      {
        rules: NO_CHART,
        world: { packs: srdPacks(), rules },
      },
    );
    await gm.game.user.update({ character: gm.actor("Mira").id });
    const use = async (name, type, options) => {
      const all = ann.actor("Mira").items.getName(name).system.activities.contents;
      const activity = all.findIndex((each) => (type ? each.type === type : each.consumption.spellSlot));
      return (await table.cast(ann, "Mira", name, { activity, options, usage: { create: false } })).result.message;
    };

    await t.test("the pregenerated wizard has her points", async () => {
      await set(zanna.name, { hp: 1 });
      assert.equal(table.points(zanna.name), modern ? 92 : 14);
    });

    await t.test("iMod adds level, components and 4 for a spell that can be scaled", async () => {
      const imod = async (name) => Number(/iMod (\d+)/.exec((await dialog("Mira", name)).text)[1]);
      assert.deepEqual([await imod("Poison Spray"), await imod("Shield"), await imod("Magic Missile")], [3, 4, 8]);
      assert.deepEqual([await imod("Fireball"), await imod("Plane Shift")], [13, 13]);
    });

    await t.test("disadvantage can be bought for a save that a later activity asks for", async () => {
      for (const name of SAVES[edition]) {
        table.dice({ 20: [15] });
        const card = await use(name, "", { augment: ["disadvantage"] });
        await table.press(gm, modern ? await use(name, "save") : card, "rollSave");
        assert.equal(lastRoll(gm).hasDisadvantage, true, name);
      }
    });

    await t.test("larger dice are not sold for a d12 or for damage without dice", async () => {
      for (const name of ["Poison Spray", "Guardian of Faith"])
        assert.ok(!(await dialog("Mira", name)).augmentations.includes("damage-die"), name);
    });

    await t.test("the check is the attack only where casting makes one", async () => {
      const [name, type] = modern ? ["Produce Flame", "utility"] : ["Plane Shift", "attack"];
      target(ann, await dropCreature(table, "Dummy"));
      table.dice({ 20: [16] });
      const card = await use(name, type);
      assert.equal(/It hits Dummy/.test(table.lastCard().text), !modern);
      ann.dice.push(3);
      await rollFirst(table, ann, modern ? await use(name, "attack") : card);
      assert.equal(lastRoll(ann).d20.total, modern ? 3 : 16);
    });

    await t.test("exhaustion lowers the check only in 2024", async () => {
      await set("Mira", { exhaustion: 2 });
      assert.equal((await cast("Mira", "Shield", { 20: [10] })).check.bonus, modern ? 4 : 8);
    });
  });
}
