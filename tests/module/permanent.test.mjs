import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, applyEffect, attack, dropCreature, target, useFromSheet, withEffect } from "./playing.mjs";
import { caster, spell, sword } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("invested magic", async (t) => {
  const ray = { ...spell("Scorching Ray", { identifier: "one-ray" }), name: "One Ray", _stats: {} };
  const spells = [withEffect(spell("Mage Armor")), withEffect(spell("Light")), ray];
  const table = await openTable(t, { party: { Ann: caster({ spells, items: [sword()] }) } });
  const { GM: gm, Ann: ann } = table.users;
  const ally = await dropCreature(table, "Ally");
  const names = (actor) => Array.from(gm.actor(actor).effects, ({ name }) => name);
  const invest = (paying) => useFromSheet(table, ann, "Mira", "Mage Armor", { options: { invest: paying } });
  await applyEffect(table, await useFromSheet(table, ann, "Mira", "Light"), ally);

  for (const [how, end] of Object.entries({
    dismissed: () => actFromSheet(table, ann, "Mira", "dismiss"),
    undone: () => table.override(table.lastCard(), "undo"),
    "deleted from the sheet": () => ann.actor("Mira").effects.getName("Mage Armor (invested)").delete(),
  })) {
    await t.test(`takes its effects from everyone when it is ${how}, and no others`, async () => {
      const card = await invest("points");
      for (const bearer of ["Mira", ally]) await applyEffect(table, card, bearer);

      await end();
      await table.quiet();

      assert.deepEqual([names("Mira"), names(ally)], [[], ["Light"]]);
      const late = await applyEffect(table, card, ally);
      assert.equal(late._source.duration.seconds ?? late._source.duration.value, 28_800);
      await late.delete();
    });
  }

  await t.test("in a sword waits through a miss, and is released after a hit with no second attack", async () => {
    await table.rest(ann, "Mira");
    await actFromSheet(table, ann, "Mira", "store");
    const [cards, spells] = [table.cards().length, table.usages().length];
    target(ann, ally);
    await attack(table, ann, "Mira", "Longsword", 2);
    assert.equal(table.cards().length, cards);

    await attack(table, ann, "Mira", "Longsword", 15);
    await table.press(ann, table.lastCard(), "release");

    assert.equal(ann.game.messages.contents.at(-1).getAssociatedItem().name, "One Ray");
    assert.deepEqual([table.usages().length, ann.game.messages.contents.at(-1).type], [spells + 1, "usage"]);
    assert.deepEqual([table.points("Mira"), gm.actor("Mira").items.getName("Longsword").effects.size], [3, 0]);
  });
});
