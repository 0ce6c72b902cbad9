import assert from "node:assert/strict";
import { test } from "node:test";
import { applyEffect, dropCreature, lastRoll, levelOf, useFromSheet, withEffect } from "../module/playing.mjs";
import { armour, caster, npcCaster, spell } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

// Mira has 16 points and 32 hit points, and +6 on the check against 8 + rank.
test("a party plays Londolon from its sheets", async (t) => {
  const bless = withEffect(spell("Bless"));
  const party = {
    Ann: caster({ spells: ["Fire Bolt", "Cure Wounds", "Shield", "Fireball", bless] }),
    Bob: caster({ name: "Orin", class: "cleric", spells: [bless] }),
    Cy: caster({ name: "Brak", class: "fighter", spells: [] }),
  };
  const table = await openTable(t, { system: "londolon", party });
  const { GM: gm, Ann: ann, Bob: bob, Cy: cy } = table.users;
  const cast = (name, dice, options) => (table.dice(dice), useFromSheet(table, ann, "Mira", name, { options }));
  const step = (name, play) => t.test(name, async () => (await table.rest(ann, "Mira"), play()));

  await step("more points raise the rank, the DC and dnd5e's dice", async () => {
    const failed = await cast("Cure Wounds", { 20: [4] }, { level: 3 });
    assert.deepEqual([failed, table.points("Mira")], [undefined, 13]);
    const card = await cast("Cure Wounds", { 20: [5] }, { level: 3 });
    assert.deepEqual([levelOf(card), table.points("Mira")], [3, 10]);
    assert.match(lastRoll(ann).formula, /^6d8/);
  });

  await step("an attack spell skips the check unless it is improvised", async () => {
    assert.ok(await cast("Fire Bolt", { 20: [1] }));
    assert.equal(ann.game.messages.get(table.lastCard().id).rolls.length, 0);
    const improvised = { improvised: true, modification: "Green flames" };
    assert.equal(await cast("Fire Bolt", { 20: [1], 100: [8] }, improvised), undefined);
    assert.ok(await cast("Fire Bolt", { 20: [2] }, improvised));
    assert.match(table.lastCard().text, /Green flames/);
  });

  await step("a surge hurts the caster, or sets a condition that time ends", async () => {
    await cast("Shield", { 20: [1], 100: [5], 6: [4] });
    assert.deepEqual([table.hp("Mira", ann), table.points("Mira")], [[28, 32], 15]);
    await cast("Shield", { 20: [1], 100: [40] });
    await cast("Shield", { 20: [15] });
    assert.deepEqual([ann.actor("Mira").statuses.has("silenced"), table.lastCard().card.outcome], [true, "refused"]);
    await gm.game.time.advance(12);
    await table.quiet();
    assert.ok(await cast("Shield", { 20: [15] }));
  });

  await step("a depleted cast waits for the GM, and then takes what is left", async () => {
    await table.api().adjust(gm.actor("Mira"), { set: { pool: 1 } });
    assert.equal(await cast("Fireball", { 20: [19] }), undefined);
    await table.override(table.lastCard(), "approve");
    await table.press(ann, table.lastCard(), "claim");
    assert.deepEqual([table.points("Mira"), table.usages().at(-1).getAssociatedItem().name], [0, "Fireball"]);
  });

  await step("of two casters' blessings only the higher rank applies, until its caster lets go", async () => {
    table.dice({ 20: [15] });
    const higher = await applyEffect(
      table,
      await useFromSheet(table, bob, "Orin", "Bless", { options: { level: 2 } }),
      "Brak",
    );
    const lower = await applyEffect(table, await cast("Bless", { 20: [15] }), "Brak");
    const strength = () => cy.actor("Brak").system.abilities.str.value;
    assert.deepEqual([higher.disabled, lower.disabled, strength()], [false, true, 11]);
    await bob.actor("Orin").endConcentration();
    await table.quiet();
    assert.deepEqual([gm.actor("Brak").effects.size, lower.disabled, strength()], [1, false, 11]);
  });

  await step("another player identifies a spell by Arcana, once", async () => {
    await cast("Fireball", { 20: [15, 11] });
    const card = table.lastCard();
    await table.press(cy, card, "identify");
    assert.match(table.lastCard(cy).text, /It is Fireball, cast at rank 3/);
    assert.deepEqual([/DC is 11/.test(table.lastCard(gm).text), /DC is/.test(table.lastCard(cy).text)], [true, false]);
    await table.press(cy, card, "identify");
    assert.equal(table.lastCard().card.outcome, "refused");
  });

  await step("only the GM learns who noticed a subtle cast, and those who missed it cannot identify it", async () => {
    await table.world.addToken(gm.actor("Mira").id);
    await table.world.addToken(gm.actor("Brak").id, { x: 100 });
    await dropCreature(table, "Hawk", { x: 200, abilities: { wis: 20 } });
    await dropCreature(table, "Sentry", { x: 5000, abilities: { wis: 20 } });
    await cast("Shield", { 20: [15, 10] }, { subtle: true });
    assert.match(table.lastCard(gm).text, /may react: Hawk\..*cannot react: Brak\./s);
    assert.doesNotMatch(JSON.stringify(table.lastCard(ann)), /Hawk|Sentry/);
    await table.press(cy, table.lastCard(), "identify");
    assert.match(table.lastCard().text, /perceived neither/);
  });

  await step("untrained armour refuses a spell at no cost", async () => {
    await ann.actor("Mira").createEmbeddedDocuments("Item", [armour("heavy")]);
    assert.deepEqual([await cast("Shield", { 20: [15] }), table.points("Mira")], [undefined, 16]);
  });

  await t.test("a monster has points from its slots, and surges as a wizard", async () => {
    const token = await table.world.addToken(await table.world.addActor(npcCaster({ level: 5 })));
    const mage = gm.fromUuidSync(token).actor.uuid;
    await table.quiet();
    table.dice({ 20: [1], 100: [5], 6: [3] });
    await useFromSheet(table, gm, mage, "Fireball");
    assert.deepEqual([table.points(mage), table.hp(mage), table.slots(mage).spell3], [13, [37, 40], 2]);
  });
});
