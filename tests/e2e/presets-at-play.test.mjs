/** Each preset through the module: a level 5 wizard casts Fireball and takes a long rest. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { caster, feature } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const FOLDER = new URL("../../rules/leywarden_rules/systems/presets/", import.meta.url);
const RESTED = { spell1: 4, spell2: 3, spell3: 2, hp: 32, max_hp: 32, exhaustion: 0 };

/** `cast` is what the spell changes on the sheet and the panel. `rested` is the panel after the rest. */
const PRESETS = {
  "blood-magic": { cast: { hp: 22, max_hp: 22 }, rested: {} },
  "burnout-die": {
    dice: { 12: [1], 100: [30] },
    cast: { spell3: 1, hp: 20, burnout_die: 10 },
    rested: { burnout_die: 12 },
  },
  "classic-points": { cast: { points: 22 }, rested: { points: 27 } },
  cooldowns: { cast: { "cooldown.3": 3 }, rested: { "cooldown.3": undefined } },
  corruption: {
    rules: { tainted_school: "Evocation" },
    dice: { 20: [10] },
    cast: { spell3: 1, corruption: 1 },
    rested: { corruption: 1 },
  },
  defiling: {
    replies: { options: { from_land: true }, answers: ["yes"] },
    dice: { 20: [4], 4: [2, 3, 4] },
    cast: { spell3: 1, hp: 23 },
    rested: {},
  },
  "hourly-mana": { cast: { points: 13 }, rested: { points: 16 } },
  "magic-dice": { dice: { 6: [2, 2, 5, 2, 4] }, cast: { magic_dice: 3, hp: 28 }, rested: { magic_dice: 4 } },
  overcasting: {
    replies: { options: { slotless: true } },
    dice: { 20: [11] },
    cast: { exhaustion: 2 },
    rested: { exhaustion: 1 },
  },
  "rising-surge": { dice: { 20: [19] }, cast: { spell3: 1, surge_number: 19 }, rested: { surge_number: 19 } },
  "roll-or-lose": {
    dice: { 20: [6] },
    fails: true,
    cast: { "barred.fireball": 1 },
    rested: { "barred.fireball": undefined },
  },
  "school-mana": { cast: { points: 10, "casts.fireball": 1 }, rested: { points: 14, "casts.fireball": undefined } },
};

test("every preset is played here", () => {
  const ids = readdirSync(FOLDER).flatMap((name) => /^(.+)\.toml$/.exec(name)?.[1] ?? []);

  assert.deepEqual(ids.sort(), Object.keys(PRESETS));
});

test("a preset charges a cast once, and follows a rest", async (t) => {
  const rules = Object.fromEntries(Object.entries(PRESETS).map(([id, { rules = {} }]) => [id, rules]));
  const table = await openTable(t, { system: "classic-points", party: { Ann: caster() }, rules });
  const { GM: gm, Ann: ann } = table.users;

  async function seat(name, system, options) {
    await table.world.addActor(caster({ name, ...options }), { owners: ["Ann"] });
    await table.api().enrol(gm.actor(name), system);
    await table.quiet();
  }

  /** The whole sheet, and these gauges. */
  function reading(name, wanted) {
    const [hp, max_hp] = table.hp(name, ann);
    const sheet = { ...table.slots(name, ann), hp, max_hp, exhaustion: ann.actor(name).system.attributes.exhaustion };
    const gauge = (key) => [key, table.panel(name, ann).gauges.find((each) => each.key === key)?.value];
    return { ...Object.fromEntries(Object.keys(wanted).map(gauge)), ...sheet };
  }

  for (const [id, { dice = {}, replies, fails, cast, rested }] of Object.entries(PRESETS)) {
    await t.test(id, async () => {
      await seat(id, id);
      const [cards, usages] = [table.cards().length, table.usages().length];
      table.dice(dice);

      await table.cast(ann, id, "Fireball", replies);
      assert.deepEqual(reading(id, cast), { ...RESTED, ...cast });
      assert.deepEqual([table.cards().length - cards, table.usages().length - usages], [1, fails ? 0 : 1]);

      await table.rest(ann, id);
      assert.deepEqual(reading(id, rested), { ...RESTED, ...rested });
    });
  }

  await t.test("on classic points, a warlock who is also a wizard keeps Pact Magic slots beside the pool", async () => {
    await seat("Vex", "classic-points", { classes: { warlock: 3, wizard: 2 }, items: [feature("Magical Cunning")] });
    const has = () => [table.points("Vex"), table.slots("Vex")];

    await table.cast(ann, "Vex", "Magic Missile", { dialog: { configure: false } });
    assert.deepEqual(has(), [6, { spell1: 3, pact: 1 }]);
    await table.cast(ann, "Vex", "Shield", { options: { pact_slot_chosen: false } });
    assert.deepEqual(has(), [4, { spell1: 3, pact: 1 }]);
    await table.cast(ann, "Vex", "Magical Cunning");
    assert.deepEqual(has(), [4, { spell1: 3, pact: 2 }]);
  });

  await t.test("with no Pact Magic slots in use, a warlock pays for a higher level only by choice", async () => {
    await seat("Wren", "hourly-mana", { class: "warlock" });

    await table.cast(ann, "Wren", "Shield", { dialog: { configure: false } });
    assert.equal(table.points("Wren"), 6 - 1);
    await table.cast(ann, "Wren", "Magic Missile", { options: { level: 3 } });
    assert.deepEqual([table.points("Wren"), table.slots("Wren")], [6 - 1 - 3, { pact: 2 }]);
  });

  await t.test("on the burnout die, a Hit Die grows the die and heals nothing", async () => {
    const name = "burnout-die";
    table.dice({ 12: [2] });
    await table.cast(ann, name, "Fire Bolt");
    await ann.actor(name).update({ "system.attributes.hp.value": 20 });

    await table.act(ann, name, "steady");

    const { hd, hp } = ann.actor(name).system.attributes;
    assert.deepEqual([table.points(name, "burnout_die"), hd.value, hp.value], [12, 4, 20]);
  });
});
