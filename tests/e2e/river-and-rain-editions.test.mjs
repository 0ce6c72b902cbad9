import assert from "node:assert/strict";
import { test } from "node:test";
import { beast, caster, realSkip, srdActor, srdMonsters, srdSkip } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const EDITIONS = {
  2014: { rules: "legacy", monster: "Couatl", hp: 97, presence: 5, paladinSlots: 0, highestDc: 35 },
  2024: { rules: "modern", monster: "Lich", hp: 315, presence: 9, paladinSlots: 2, highestDc: 30 },
};

for (const [edition, { rules, ...expected }] of Object.entries(EDITIONS)) {
  test(`River & Rain under the ${edition} rules`, { skip: srdSkip }, async (t) => {
    const party = {
      Ann: srdActor("Zanna", { level: 5 }),
      Bob: caster({ name: "Aoth", class: "druid", level: 2, spells: ["Bless"], rules }),
      Cy: caster({ name: "Squire", class: "paladin", level: 1, spells: [], rules }),
    };
    const table = await openTable(t, { system: "river-and-rain", party, world: { rules } });
    const { GM: gm, Ann: ann, Bob: bob } = table.users;
    const hit = async (victim, value, ...properties) => {
      await gm.actor(victim).applyDamage([{ value, type: "thunder", properties: new gm.window.Set(properties) }]);
      await table.quiet();
    };

    await t.test("a pregenerated wizard's slots pay for spells and turn blows", async () => {
      assert.ok((await table.cast(ann, "Zanna", "Magic Missile")).result);
      for (const amount of [13, 14]) await hit("Zanna", amount);
      assert.deepEqual([table.slots("Zanna"), table.hp("Zanna")[0]], [{ spell1: 2, spell2: 3, spell3: 2 }, 32]);
    });

    await t.test("a paladin of level 1 is protected only if the edition gives slots", async () => {
      await hit("Squire", 5);
      assert.deepEqual(
        [table.points("Squire"), table.hp("Squire")[0]],
        [expected.paladinSlots, expected.paladinSlots ? 12 : 7],
      );
    });

    await t.test("the concentration DC stops where the edition says", async () => {
      await table.cast(bob, "Aoth", "Bless");
      await hit("Aoth", 70);
      assert.match(table.lastCard().text, new RegExp(`Concentration against DC ${expected.highestDc}`));
    });

    await t.test("only magic takes the last hit point of a slotless monster with at-will spells", async () => {
      const data = srdMonsters().find(
        ({ name, system }) => name === expected.monster && system.source.rules === edition,
      );
      const { uuid } = gm.fromUuidSync(await table.world.addToken(await table.world.addActor(data))).actor;
      await table.quiet();
      const left = [];
      for (const blow of [[10], [999], [5], [1, "mgc"]]) left.push((await hit(uuid, ...blow), table.hp(uuid)[0]));
      assert.deepEqual([left, table.points(uuid, "presence")], [[expected.hp - 10, 1, 1, 0], expected.presence]);
    });

    await t.test("an exhausted druid in a wild shape loses the shape's hit points", { skip: realSkip }, async () => {
      await bob.actor("Aoth").update({ "system.spells.spell1.value": 0 });
      await table.quiet();
      const { presets } = gm.window.CONFIG.DND5E.transformation;
      const settings = new gm.window.dnd5e.dataModels.settings.TransformationSetting({ ...presets.wildshape.settings });
      await gm.actor("Aoth").transformInto(gm.game.actors.get(await table.world.addActor(beast("Bear", 34))), settings);
      await table.quiet();
      const shape = gm.game.actors.find(({ flags }) => flags.dnd5e?.isPolymorphed);
      const state = () => [
        shape.system.attributes.hp.value,
        shape.system.attributes.hp.temp,
        shape.statuses.has("unconscious"),
      ];

      await hit(shape.uuid, 1);
      // The 2024 shape keeps the druid's 17 hit points, and has 2 temporary ones.
      assert.deepEqual(state(), edition === "2014" ? [33, 0, false] : [17, 1, false]);
      await hit(shape.uuid, 35);
      assert.deepEqual(state(), [0, 0, edition === "2024"]);
    });
  });
}
