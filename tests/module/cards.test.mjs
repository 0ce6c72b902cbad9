import assert from "node:assert/strict";
import { test } from "node:test";
import { levelOf } from "./playing.mjs";
import { caster, plain } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const SURGE = { options: { surge: true } };

/** Cone of Cold is two levels beyond Mira: it costs 5 and needs 17 on the die. */
async function surged(t, dice, options) {
  const table = await openTable(t, { party: { Ann: caster({ spells: ["Cone of Cold", "Shield"] }) }, ...options });
  table.dice(dice);
  await table.cast(table.users.Ann, "Mira", "Cone of Cold", SURGE);
  return table;
}

test("the server's dice are Foundry rolls, and only GMs get the controls", async (t) => {
  const table = await surged(t, { 20: [18], 6: [1, 1, 2, 2, 4], 4: [3] });
  const { GM: gm, Ann: ann } = table.users;
  const { id } = table.lastCard(ann);

  const rolls = ann.game.messages.get(id).rolls.map(({ formula, total }) => [formula, total]);

  assert.deepEqual(plain(rolls), [
    ["1d20 + 3", 21],
    ["5d6", 10],
    ["1d4", 3],
  ]);
  assert.equal(ann.card(id).querySelector(".lw-controls"), null);
  assert.ok(gm.card(id).querySelector('.lw-controls [data-action="undo"]'));
});

test("undo gives back what the cast took and no more, on the same card", async (t) => {
  const table = await surged(t, { 20: [18], 6: [1, 1, 2, 2, 4], 4: [3] });
  const { Ann: ann } = table.users;
  await ann.actor("Mira").applyDamage(7);
  await table.quiet();
  assert.deepEqual(table.hp("Mira"), [15, 22]);

  await table.override(table.lastCard(), "undo", { reason: "Wrong <b>spell</b>" });

  assert.deepEqual([table.points("Mira"), table.hp("Mira")], [5, [25, 32]]);
  assert.equal(table.cards(ann).length, 1);
  assert.match(table.lastCard(ann).text, /Undone.*GM.*Wrong <b>spell<\/b>/s);

  await table.override(table.lastCard(), "redo");
  assert.deepEqual([table.points("Mira"), table.hp("Mira")], [0, [15, 22]]);
});

test("undo returns only the hit points that were there to lose", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  await ann.actor("Mira").update({ "system.attributes.hp.value": 2 });
  table.dice({ 6: [6] });
  await table.act(ann, "Mira", "cannibalize");
  assert.deepEqual(table.hp("Mira"), [0, 26]);

  await table.override(table.lastCard(), "undo");

  assert.deepEqual(table.hp("Mira"), [2, 32]);
});

test("a failure turned into a success can be cast once, without paying again", async (t) => {
  const table = await surged(t, { 20: [15] });
  const { Ann: ann } = table.users;
  assert.deepEqual([table.points("Mira"), table.usages().length], [0, 0]);
  table.dice({ 6: [1, 1, 1, 1, 1], 4: [1] });

  await table.override(table.lastCard(), "succeed");
  ann.Hooks.once("dnd5e.activityConsumption", () => false);
  await table.press(ann, table.lastCard(ann), "claim");
  assert.deepEqual([table.usages().length, table.lastCard().delivery], [0, "ready"], "an abort gives the button back");
  await table.press(ann, table.lastCard(ann), "claim");

  assert.deepEqual([table.points("Mira"), table.usages().length, table.lastCard().delivery], [0, 1, "claimed"]);
  assert.equal(levelOf(table.usages()[0]), 5);
});

test("a held cast can be withdrawn by its player or approved by a GM", async (t) => {
  const table = await openTable(t, { rules: { all: { hold_all: true } }, gms: ["GM", "Co-GM"] });
  const { Ann: ann } = table.users;

  await table.cast(ann, "Mira", "Shield");
  assert.match(ann.notifications.at(-1).message, /Shield waits for the GM/);
  await table.press(ann, table.lastCard(ann), "withdraw");
  assert.equal(table.lastCard().card.outcome, "withdrawn");

  await table.cast(ann, "Mira", "Fireball");
  assert.equal(table.points("Mira"), 5);
  await table.override(table.lastCard(), "approve", { gm: table.users["Co-GM"] });
  await table.press(ann, table.lastCard(ann), "claim");
  assert.deepEqual([table.points("Mira"), table.usages().length], [4, 1]);
});

test("a player cannot forge a card, or take a card's id before it is posted", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  await table.cast(ann, "Mira", "Shield");
  const { flags } = plain(ann.game.messages.get(table.lastCard().id).toObject());

  const forged = await ann.window.ChatMessage.create({ content: "<p>Trust me</p>", flags });
  await table.quiet();
  assert.equal(gm.card(forged.id).querySelector(".lw-card"), null);

  const { cardId } = await ann.import(new URL("../../foundry-module/world/cards.mjs", import.meta.url));
  await ann.window.ChatMessage.create({ _id: cardId("mine"), content: "<p>Squatting</p>" }, { keepId: true });
  const request = {
    type: "submit",
    id: "mine",
    actor: ann.actor("Mira").uuid,
    command: { kind: "rest", length: "short" },
  };
  ann.game.socket.emit("module.leywarden", { type: "ask", ticket: "1", request });
  await table.quiet();
  assert.equal(gm.game.messages.get(cardId("mine")).author.name, "GM");
});

test("the console opens in a Foundry window with the party in it", async (t) => {
  const table = await openTable(t);

  await table.gm.click('.lw-light [data-action="status"]');

  assert.ok(await table.gm.find(".lw-window-console", "Mira"));
});

test("a button for anyone acts with the clicking player's own character", async (t) => {
  const party = { Ann: caster(), Bob: caster({ name: "Brak", class: "fighter", spells: [] }) };
  const table = await openTable(t, { system: "londolon", party });
  const { Ann: ann, Bob: bob } = table.users;
  table.dice({ 20: [15, 18] });
  await table.cast(ann, "Mira", "Fireball");

  await table.press(bob, table.lastCard(bob), "identify");

  const { kind, card } = table.lastCard(bob);
  assert.deepEqual([kind, card.caster, table.panel("Brak")], ["act", "Brak", null]);
});
