import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, plain } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

/** Casts with 19 on the die, and gives all that a bystander's browser could read afterwards. */
async function secretCast(t, rollMode) {
  const party = { Ann: caster(), Bob: caster({ name: "Orin" }) };
  const table = await openTable(t, { system: "londolon", party });
  const { Ann: ann, Bob: bob } = table.users;
  const overheard = [];
  bob.game.socket.on("module.leywarden", (message) => overheard.push(plain(message)));
  table.dice({ 20: [19] });
  const mode = ann.game.release.generation < 14 ? `${rollMode}roll` : rollMode;
  const { result } = await table.cast(ann, "Mira", "Fireball", { message: { rollMode: mode } });
  assert.ok(result.message, "the player learns that the spell went off");
  const stored = [...bob.game.messages, ...bob.game.actors].map((document) => plain(document.toObject()));
  return {
    table,
    readable: JSON.stringify([overheard, stored.map(({ flags, content, rolls }) => [flags, content, rolls])]),
  };
}

const DICE = /faces|\b25\b/;

test("a blind cast's dice reach GMs only, through a reload, until they are revealed", async (t) => {
  const { table, readable } = await secretCast(t, "blind");
  const { GM: gm, Ann: ann, Bob: bob } = table.users;

  assert.doesNotMatch(readable, DICE);
  assert.doesNotMatch(table.lastCard(ann).text, /19|25/);
  assert.deepEqual(table.cards(bob), []);
  assert.match(table.lastCard(gm).text, /19.*25/s);

  await gm.reload();
  await table.connected();
  assert.match(table.lastCard(gm).text, /19.*25/s);

  await table.override(table.lastCard(), "reveal");
  assert.match(table.lastCard(ann).text, /19.*25/s);
  assert.equal(ann.game.messages.get(table.lastCard().id).rolls[0].total, 25);
});

test("a private cast is whispered, and stays so through an override", async (t) => {
  const { table, readable } = await secretCast(t, "gm");
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  assert.doesNotMatch(readable, DICE);

  table.dice({ 20: [18] });
  await table.override(table.lastCard(), "reroll");

  assert.deepEqual([table.cards(bob).length, table.cards(ann).length], [0, 1]);
  assert.match(table.lastCard(gm).text, /18.*24/s);
  assert.doesNotMatch(JSON.stringify(plain(bob.game.messages.get(table.lastCard().id).toObject())), /faces/);
});

test("the token is in the GM's browser and nowhere in the world", async (t) => {
  const table = await openTable(t);
  const keys = JSON.parse(table.gm.game.settings.get("leywarden", "keys"));

  const { token } = keys[`test-world/${table.gm.userId}`];

  assert.ok(token.length > 20);
  assert.equal(JSON.stringify(table.world.snapshot()).includes(token), false);
  assert.equal(table.users.Ann.game.settings.get("leywarden", "keys"), "");
});

test("the GM's browser goes by Foundry's sender, and players' answers are ignored", async (t) => {
  const table = await openTable(t, { party: { Ann: caster(), Bob: caster({ name: "Orin" }) } });
  const { Ann: ann, Bob: bob } = table.users;
  const [mira, orin] = [ann.actor("Mira").uuid, ann.actor("Orin").uuid];
  await table.cast(ann, "Mira", "Shield");
  const { root, number, key } = table.lastCard();
  const answers = new Map();
  bob.game.socket.on(
    "module.leywarden",
    ({ type, ticket, ...answer }) => type === "answer" && answers.set(ticket, answer),
  );
  const by = { id: table.gm.userId, name: "GM", gm: true };
  const requests = {
    "another's actor": { type: "submit", id: "a", by, actor: mira, command: { kind: "rest", length: "long" } },
    "a GM's command": { type: "submit", id: "b", by, actor: orin, command: { kind: "adjust", set: { pool: 99 } } },
    "an override": { type: "amend", id: "c", by, actor: orin, ruling: root, revision: number, action: "undo" },
    "another's ruling": { type: "amend", id: "d", actor: orin, ruling: root, revision: number, action: "abort" },
    "another's id": { type: "submit", id: key, actor: orin, command: { kind: "rest", length: "long" } },
  };

  for (const [ticket, request] of Object.entries(requests))
    bob.game.socket.emit("module.leywarden", { type: "ask", ticket, request });
  await table.quiet();

  for (const ticket of Object.keys(requests)) assert.ok(answers.get(ticket).error, ticket);
  assert.deepEqual([table.points("Mira"), table.points("Orin"), table.cards().length], [4, 5, 1]);

  // Only GMs get a request, so Bob is handed its ticket.
  table.gm.game.socket.on("module.leywarden", ({ type, ticket }) => {
    if (type === "ask")
      bob.game.socket.emit("module.leywarden", { type: "answer", ticket, reply: { form: { free: true } } });
  });
  await table.cast(ann, "Mira", "Fireball");
  assert.equal(table.points("Mira"), 3);
});
