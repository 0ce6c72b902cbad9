import assert from "node:assert/strict";
import { test } from "node:test";
import { strike, useFromSheet } from "./playing.mjs";
import { bow, caster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("changing rulings", async (t) => {
  const party = { Ann: caster(), Bob: caster({ name: "Orin", items: [bow()] }) };
  const table = await openTable(t, { system: "candlebre", party });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;

  await t.test("secret leaks: a blind cast's refund shows only when it is revealed", async () => {
    table.dice({ 20: [14] });
    await table.cast(ann, "Mira", "Shield", { message: { rollMode: "blindroll" } });
    assert.equal(table.points("Mira", undefined, ann), 90);
    assert.doesNotMatch(JSON.stringify(table.lastCard(ann)), /Refund/);
    await table.override(table.lastCard(), "reveal");
    assert.equal(table.points("Mira", undefined, ann), 92);
  });

  await t.test("refusal not enforced: a burn is offered, and nothing goes off without it", async () => {
    await table.api().adjust(gm.actor("Mira"), { set: { pool: 0 } });
    const casting = ann.actor("Mira").items.getName("Shield").use();
    assert.match((await ann.find(".lw-window-form .lw-refusals")).textContent, /Spell Burn must buy 2 more/);
    assert.ok(await ann.find('.lw-window-form [name="burn_hp"]'));
    assert.equal((await table.attend(ann, casting, { options: false })).result, undefined);
  });

  await t.test("undo restores a snapshot: of a burn and an arrow only the burn returns, once", async () => {
    table.dice({ 20: [8] });
    await useFromSheet(table, ann, "Mira", "Shield", { options: { burn_hp: 2 } });
    const card = table.lastCard();
    await strike(table, bob, "Orin", "Longbow", [5], "Mira");
    assert.deepEqual(table.hp("Mira"), [15, 32]);

    await table.override(card, "undo");
    assert.deepEqual(table.hp("Mira"), [25, 32]);

    assert.equal(gm.card(card.id).querySelector('[data-action="undo"]'), null);
    const by = { id: gm.userId, name: gm.name, gm: true };
    await assert.rejects(table.request({ type: "amend", by, ruling: card.root, action: "undo" }));
    await table.quiet();
    assert.deepEqual(table.hp("Mira"), [25, 32]);
  });

  await t.test("override repeats side effects: flipped three times, one charge", async () => {
    await table.rest(ann, "Mira");
    table.dice({ 20: [4] });
    await useFromSheet(table, ann, "Mira", "Shield");
    for (const action of ["succeed", "fail", "succeed"]) {
      await table.override(table.lastCard(), action);
      assert.equal(table.points("Mira"), 90);
    }
  });

  await t.test("override repeats side effects: locked levels follow the last ruling", async () => {
    await table.api().enrol(gm.actor("Orin"), "mana-check");
    table.dice({ 20: [2] });
    await useFromSheet(table, bob, "Orin", "Fireball", { answers: ["decline"] });
    const open = [table.points("Orin")];
    for (const action of ["succeed", "fail", "succeed"]) {
      await table.override(table.lastCard(), action);
      open.push(table.points("Orin"));
    }
    assert.deepEqual(open, [3, 10, 3, 10]);
  });
});
