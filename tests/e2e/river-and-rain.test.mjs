import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, recordCommands, strike, useFromSheet } from "../module/playing.mjs";
import { caster, npcCaster, spell, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const OPAL = { name: "Opal", type: "consumable", system: { type: { value: "trinket" }, quantity: 2 } };

test("a party plays River & Rain from its sheets", async (t) => {
  const party = {
    Ann: caster({ level: 1, spells: ["Fire Bolt", "Shield"], items: [OPAL] }),
    Bob: caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds", "Fireball"] }),
    Cy: caster({ name: "Dame", class: "paladin", level: 2, spells: ["Shield"], items: [sword()] }),
  };
  const table = await openTable(t, { system: "river-and-rain", party });
  const { GM: gm, Ann: ann, Bob: bob, Cy: cy } = table.users;
  const sent = await recordCommands(table);
  const lastBlow = () => sent.findLast(({ kind }) => kind === "damage");
  const slash = (victim, face) => strike(table, cy, "Dame", "Longsword", [face], victim);
  const blast = (victim) => strike(table, bob, "Orin", "Fireball", Array(8).fill(3), victim);
  const left = (actor) => [table.slots(actor).spell1, table.hp(actor)[0]];
  const step = (name, play) => t.test(name, async () => (await table.rest(ann, "Mira"), play()));
  const approved = async (client, actor, action, options) => {
    await actFromSheet(table, client, actor, action, { options });
    await table.override(table.lastCard(), "approve");
  };

  await step("blows from the damage tray take slots, then fell, and healing wakes", async () => {
    await slash("Mira", 7);
    assert.deepEqual(lastBlow(), { kind: "damage", amount: 7, attack: true, magical: false, dice: [[8, 7]] });
    assert.deepEqual(left("Mira"), [2, 8]);
    await slash("Mira", 8);
    assert.deepEqual(left("Mira"), [1, 8]);

    assert.ok(await useFromSheet(table, ann, "Mira", "Shield"));
    assert.deepEqual([left("Mira"), table.points("Mira", "symptom") > 0], [[0, 8], true]);
    assert.ok(await useFromSheet(table, ann, "Mira", "Fire Bolt"));
    await slash("Mira", 1);
    assert.deepEqual(left("Mira"), [0, 0]);
    await strike(table, bob, "Orin", "Cure Wounds", [1, 1], "Mira");
    assert.deepEqual([table.slots("Mira").spell1, table.hp("Mira")[0] > 0], [0, true]);
  });

  await t.test("a half-caster has starting hit points behind the slots", async () => {
    await blast("Dame");
    await blast("Dame");
    assert.deepEqual([lastBlow().attack, lastBlow().magical, lastBlow().dice.length], [false, true, 8]);
    await slash("Dame", 5);
    assert.deepEqual([left("Dame"), table.points("Dame", "starting_hp", cy)], [[0, 20], 7]);
    await slash("Dame", 7);
    assert.deepEqual(left("Dame"), [0, 0]);
  });

  await step("each source gives temporary slots, which pay for spells and stop blows", async () => {
    const temporary = (actor) => table.points(actor, "temp_slots");
    table.dice({ 4: [1] });
    await approved(ann, "Mira", "meditate");
    await approved(ann, "Mira", "use-item");
    assert.deepEqual([temporary("Mira"), ann.actor("Mira").items.getName("Opal").system.quantity], [2, 1]);
    assert.ok(await useFromSheet(table, ann, "Mira", "Shield", { options: { slot: "temp_slots" } }));
    await blast("Mira");
    assert.deepEqual([table.points("Mira"), left("Mira")], [2, [2, 8]]);

    await approved(bob, "Orin", "sacrifice");
    await approved(bob, "Orin", "consume", { hit_dice: 3 });
    assert.equal(temporary("Orin"), 5);
    await table.rest(bob, "Orin");
    assert.equal(table.points("Orin"), 9);
  });

  await step("a pact moves a slot between two sheets, and outlasts the giver's rest", async () => {
    const both = () => [table.points("Mira", undefined, ann), table.slots("Orin", bob).spell2];
    await approved(ann, "Mira", "pact", { giver: gm.actor("Orin").uuid, level: 2, favour: "A song" });
    await table.rest(bob, "Orin");
    assert.deepEqual(both(), [3, 2]);
    await approved(ann, "Mira", "fulfil");
    await table.rest(bob, "Orin");
    assert.deepEqual(both(), [2, 3]);
  });

  await t.test("Presence is described from the panel", async () => {
    await actFromSheet(table, bob, "Orin", "presence");
    assert.match(table.lastCard(ann).text, /deniable/i);
  });

  await t.test("only magic harms an at-will creature once its slots are gone", async () => {
    const spells = ["Misty Step", "Detect Magic"].map((name) => spell(name, { method: "atwill" }));
    const token = await table.world.addToken(await table.world.addActor(npcCaster({ level: 1, spells })));
    const spirit = gm.fromUuidSync(token).actor.uuid;
    await table.quiet();
    assert.ok(await useFromSheet(table, gm, spirit, "Misty Step"));
    for (let blows = 0; blows < 3; blows++) await slash(spirit, 8);
    assert.deepEqual(left(spirit), [0, 40]);
    await blast(spirit);
    assert.deepEqual(left(spirit), [0, 0]);
  });
});
