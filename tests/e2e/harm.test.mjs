import assert from "node:assert/strict";
import { test } from "node:test";
import { applyFromTray, activityOf, dropCreature, lastMessage, strike } from "../module/playing.mjs";
import { caster, plain, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const ROWS = {
  fire: { damage: "24", damage_type: "fire" },
  cold: { damage: "2d6", damage_type: "cold" },
  poison: { damage: "24", damage_type: "poison" },
  force: { damage: "24", damage_type: "force" },
  felling: { damage: "40" },
  antlers: { disadvantage: "stealth", rounds: 1 },
  sluggish: { disadvantage: "initiative" },
  frail: { disadvantage: "con-saves", until: "short-rest" },
  pollen: { nearby_healing: "5" },
};
const faceOf = (name) => Object.keys(ROWS).indexOf(name) + 1;

// Mira has 32 hit points and +2 on Constitution saves. Her surges come from a GM's own table.
test("a ruling's harm is harm like any other", async (t) => {
  const traits = { dr: { value: ["fire"] }, dv: { value: ["cold"] }, di: { value: ["poison"] } };
  const party = {
    Ann: caster({ spells: ["Shield", "Haste", "Bless"], system: { traits } }),
    Bob: caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds"], items: [sword()] }),
  };
  const rows = Object.entries(ROWS).map(([text, row]) => ({ low: faceOf(text), high: faceOf(text), text, ...row }));
  const table = await openTable(t, { system: "londolon", party, rules: { londolon: { surge_table: { rows } } } });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const mira = () => ann.actor("Mira");
  const has = (...statuses) => statuses.map((status) => mira().statuses.has(status));
  const held = () => plain([...mira().concentration.items].map(({ name }) => name));
  const failures = () => mira().system.attributes.death.failure;
  const prompts = () => gm.game.messages.filter(({ content }) => /data-action="concentration"/.test(content)).length;
  const saves = ({ card }) => card.rows.filter((row) => row.dice?.[0].purpose.startsWith("concentration"));
  const haste = () => (table.dice({ 20: [20] }), table.cast(ann, "Mira", "Haste"));
  const surge = async (row, dice) => {
    table.dice({ [rows.length]: [faceOf(row)], ...dice });
    await table.act(gm, "Mira", "surge");
    return table.lastCard();
  };
  const step = (name, play) =>
    t.test(name, async () => {
      await mira().endConcentration();
      await mira().update({ "system.attributes.hp.value": 32 });
      await table.rest(ann, "Mira");
      await play();
    });

  await step("it meets immunity, resistance and vulnerability", async () => {
    const left = [];
    for (const row of ["poison", "fire", "cold"]) left.push((await surge(row, { 6: [1, 2] }), table.hp("Mira")[0]));
    assert.deepEqual(left, [32, 20, 14]);
  });

  await step("it calls for one concentration save, against half the damage taken", async () => {
    await haste();
    assert.deepEqual(saves(await surge("poison")), []);
    const halved = await surge("fire", { 20: [8] });
    assert.match(halved.text, /Concentration against DC 10/);
    assert.deepEqual([saves(halved).length, held(), prompts()], [1, ["Haste"], 0]);
  });

  await step("a failed save ends concentration, and an override puts it back", async () => {
    await haste();
    const [{ id }] = mira().concentration.effects;
    const card = await surge("force", { 20: [9] });
    assert.match(card.text, /Concentration against DC 12/);
    assert.deepEqual([held(), prompts()], [[], 0]);

    assert.match(await table.override(card, "undo"), /apply its effects again/);
    assert.deepEqual([held(), mira().effects.has(id)], [["Haste"], true]);
    await table.override(card, "redo");
    assert.deepEqual(held(), []);
    await table.override(card, "fact", { values: { concentration_kept: true } });
    assert.deepEqual([held(), table.hp("Mira")[0]], [["Haste"], 8]);
  });

  await step("an override leaves alone a spell that was begun since", async () => {
    await haste();
    const card = await surge("force", { 20: [1] });
    table.dice({ 20: [20] });
    await table.cast(ann, "Mira", "Bless");
    await table.override(card, "undo");
    assert.deepEqual(held(), ["Bless"]);
    await table.override(card, "redo");
    assert.deepEqual(held(), ["Bless"]);
  });

  await step("the save has the sheet's own concentration bonuses", async () => {
    const concentration = (save, mode) => ({
      "system.attributes.concentration": { bonuses: { save }, roll: { mode } },
    });
    await mira().update(concentration("3", 1));
    await haste();
    const [save] = saves(await surge("force", { 20: [2, 7] }));
    assert.deepEqual([save.total, held()], [12, ["Haste"]]);
    await mira().update(concentration("", 0));
  });

  await step("at 0 hit points the caster passes out and lets go, until an override", async () => {
    await haste();
    const card = await surge("felling");
    assert.deepEqual([has("unconscious", "incapacitated", "prone"), held(), saves(card)], [[true, true, true], [], []]);
    await table.override(card, "undo");
    assert.deepEqual([has("unconscious", "incapacitated", "prone"), held()], [[false, false, false], ["Haste"]]);
  });

  await step("hits at 0 are failed death saves, and healing wakes", async () => {
    await surge("felling");
    await strike(table, bob, "Orin", "Longsword", [1], "Mira");
    assert.equal(failures(), 1);
    await activityOf(bob, "Orin", "Longsword").rollDamage({ isCritical: true });
    await table.world.settle();
    await applyFromTray(table, lastMessage(gm), "Mira");
    assert.deepEqual([failures(), has("dead")], [3, [true]]);
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([failures(), has("dead", "unconscious")], [1, [false, true]]);

    await strike(table, bob, "Orin", "Cure Wounds", [1, 1], "Mira");
    assert.deepEqual([table.hp("Mira")[0], failures(), has("unconscious", "prone")], [5, 0, [false, true]]);
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([table.hp("Mira")[0], failures(), has("unconscious")], [0, 1, [true]]);

    await mira().update({ "system.attributes.hp.value": 1 });
    await table.quiet();
    assert.deepEqual([has("unconscious"), table.panel("Mira").intercept], [[false], undefined]);
  });

  await step("a row's disadvantage reaches dnd5e's rolls while it lasts", async () => {
    const modes = () => {
      const { skills, attributes, abilities } = mira().system;
      return [skills.ste, attributes.init, abilities.con.save].map(({ roll }) => roll.mode);
    };
    await surge("antlers");
    const sluggish = await surge("sluggish");
    await surge("frail");
    assert.deepEqual(modes(), [-1, -1, -1]);
    await gm.game.time.advance(6);
    await table.override(sluggish, "undo");
    assert.deepEqual(modes(), [0, 0, -1]);
  });

  await step("a row heals those nearby, and an override finds them wherever they have gone", async () => {
    await table.world.addToken(mira().id, { x: 0, y: 0 });
    const places = { Near: [300, 10], Whole: [100, 38], Far: [400, 10], Corpse: [100, 0] };
    const creatures = [];
    for (const [name, [x, hp]] of Object.entries(places)) {
      creatures.push(await dropCreature(table, name, { x, y: 0 }));
      await gm.actor(creatures.at(-1)).update({ "system.attributes.hp.value": hp });
    }
    await gm.actor(creatures[3]).toggleStatusEffect("dead", { active: true });
    await mira().update({ "system.attributes.hp.value": 20 });
    const all = () => ["Mira", ...creatures].map((each) => table.hp(each)[0]);

    const card = await surge("pollen");
    assert.deepEqual(all(), [20, 15, 40, 10, 0]);
    await gm.actor(creatures[0]).token.update({ x: 2000 });
    await table.override(card, "undo");
    assert.deepEqual(all(), [20, 10, 38, 10, 0]);
  });

  await step("a spell that its caster falls for goes off, and nobody concentrates on it", async () => {
    await table.houseRules({ system: "candlebre" });
    table.dice({ 20: [15] });
    await table.cast(ann, "Mira", "Bless");

    await table.api().adjust(gm.actor("Mira"), { set: { pool: 2, hp: 12 } });
    const cast = table.usages().length;
    assert.deepEqual(held(), ["Bless"]);

    table.dice({ 20: [13] });
    await table.cast(ann, "Mira", "Haste", { options: { burn_hp: 3 } });
    assert.deepEqual(
      [table.usages().length, table.hp("Mira")[0], has("unconscious"), held()],
      [cast + 1, 0, [true], []],
    );
  });

  await step("a corruption's disadvantage outlasts its onset and a rest", async () => {
    table.dice({ 12: [6] });
    await table.act(gm, "Mira", "corrupt", { options: { tier: "major" } });
    const state = () => [mira().system.skills.prc.roll.mode, ...has("blinded")];
    assert.deepEqual(state(), [-1, true]);
    await table.rest(ann, "Mira");
    assert.deepEqual(state(), [-1, false]);
  });
});
