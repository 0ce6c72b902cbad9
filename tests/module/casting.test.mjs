import assert from "node:assert/strict";
import { test } from "node:test";
import { lastRoll, levelOf } from "./playing.mjs";
import { armour, caster, plain, scroll, spell, wand } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const wizard = (options) => ({ Ann: caster(options) });

test("an ordinary cast costs one round trip, one actor update and one message of ours", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const [slots, sent, written] = [table.slots("Mira"), [], []];
  const { connection } = await table.session();
  const send = connection.send.bind(connection);
  connection.send = (message) => (message.id && sent.push(message.type), send(message));
  gm.onWrite = ({ action, documentName }) => written.push(`${action} ${documentName}`);

  const { result, windows } = await table.cast(ann, "Mira", "Fireball");

  assert.deepEqual(sent, ["submit"]);
  assert.deepEqual(written, ["create ChatMessage", "update Actor"]);
  assert.deepEqual([windows, ann.systemDialogs.filter((kind) => kind === "usage")], [[], []]);
  assert.equal(table.points("Mira"), 4);
  assert.deepEqual(table.slots("Mira"), slots);
  assert.equal(result.message.id, table.usages()[0].id);
  assert.equal(ann.card(result.message.id).querySelector('[data-action$="Resource"]'), null);
});

test("the plan's level scales dnd5e's damage", async (t) => {
  const table = await openTable(t, { party: wizard({ level: 9 }) });
  const { Ann: ann } = table.users;

  const { result } = await table.cast(ann, "Mira", "Fireball");
  await table.press(ann, result.message, "rollDamage");

  assert.equal(lastRoll(ann).formula, "10d6");
});

test("a refused cast leaves no spell card and keeps the old concentration", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  await table.cast(ann, "Mira", "Haste");
  await ann.actor("Mira").createEmbeddedDocuments("Item", [armour("heavy")]);

  const { result } = await table.cast(ann, "Mira", "Detect Magic");

  assert.equal(result, undefined);
  assert.equal(table.lastCard(ann).card.outcome, "refused");
  assert.match(table.lastCard(ann).text, /Chain Mail/);
  assert.equal(table.usages().length, 1);
  assert.deepEqual(plain([...ann.actor("Mira").concentration.items].map(({ name }) => name)), ["Haste"]);
  assert.equal(table.points("Mira"), 4);
});

test("a refusal's remedy can be taken inside the cast's one dialog", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  await table.api().adjust(table.gm.actor("Mira"), { set: { pool: 0 } });
  table.dice({ 6: [4] });

  const casting = ann.actor("Mira").items.getName("Shield").use();
  await ann.click(".lw-window-form [data-remedy]");
  await table.world.until(() => table.points("Mira") === 1 && !ann.document.querySelector(".lw-refusals"));
  const { result, windows } = await table.attend(ann, casting);

  assert.ok(result.message);
  assert.deepEqual(windows, ["form"]);
  assert.deepEqual([table.points("Mira"), table.hp("Mira")], [0, [28, 28]]);
});

test("cancelling the dialog costs nothing, and skipping it takes the caller's slot as the level", async (t) => {
  const table = await openTable(t, { system: "londolon" });
  const { Ann: ann } = table.users;
  const full = table.points("Mira");

  const cancelled = await table.cast(ann, "Mira", "Magic Missile", { options: false });
  assert.deepEqual([cancelled.result, table.points("Mira"), table.cards().length], [undefined, full, 0]);

  table.dice({ 20: [15] });
  const usage = { spell: { slot: "spell2" } };
  const skipped = await table.cast(ann, "Mira", "Magic Missile", { usage, dialog: { configure: false } });
  assert.deepEqual(skipped.windows, []);
  assert.deepEqual([levelOf(skipped.result.message), table.points("Mira")], [2, full - 2]);
});

test("follow-ups are free and keep the level, but a second casting is charged", async (t) => {
  const table = await openTable(t, { party: wizard({ spells: ["Magic Missile", "Hunter's Mark"] }) });
  const { Ann: ann } = table.users;

  await table.cast(ann, "Mira", "Hunter's Mark");
  const bonus = await table.cast(ann, "Mira", "Hunter's Mark", { activity: 1 });
  assert.deepEqual([table.points("Mira"), levelOf(bonus.result.message)], [4, 3]);

  await table.cast(ann, "Mira", "Magic Missile");
  const dart = await table.cast(ann, "Mira", "Magic Missile", { options: { repeat: true } });
  assert.deepEqual([table.points("Mira"), levelOf(dart.result.message)], [3, 3]);

  await table.cast(ann, "Mira", "Magic Missile", { options: { repeat: false } });
  assert.equal(table.points("Mira"), 2);
  assert.equal(table.cards(ann, { minor: true }).length, 3, "only the GM hears of the free dart");
});

test("a wand or an innate spell costs no points, while a system may charge for scrolls", async (t) => {
  const spells = [spell("Misty Step", { method: "innate" })];
  const table = await openTable(t, { party: wizard({ spells, items: [wand("Fireball"), scroll("Shield")] }) });
  const { Ann: ann } = table.users;
  const { items } = ann.actor("Mira");

  await table.cast(ann, "Mira", "Wand of Fireball");
  await table.cast(ann, "Mira", "Misty Step");
  assert.deepEqual([table.points("Mira"), items.getName("Wand of Fireball").system.uses.value], [5, 6]);
  assert.deepEqual([table.usages().length, table.cards().length], [2, 2]);

  await table.cast(ann, "Mira", "Scroll of Shield");
  assert.deepEqual([table.points("Mira"), items.getName("Scroll of Shield")], [4, undefined]);
});

test("a scroll that holds copied activities is ruled on as its spell", async (t) => {
  const { activities, properties, activation, duration, range, target } = spell("Fireball").system;
  Object.assign(Object.values(activities)[0], { activation, duration, range, target });
  const copied = {
    name: "Spell Scroll: Fireball",
    type: "consumable",
    flags: { dnd5e: { spellLevel: { value: 3, base: 3 } } },
    system: { type: { value: "scroll" }, activities, properties },
  };
  const table = await openTable(t, { party: wizard({ level: 7, spells: [], items: [copied] }) });

  const { result } = await table.cast(table.users.Ann, "Mira", copied.name);

  assert.equal(table.points("Mira"), 4);
  assert.deepEqual([table.lastCard().plan.spell, result.message.system.scaling], ["fireball", 1]);
});

test("a cast that dnd5e aborts after the ruling is withdrawn", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  ann.Hooks.on("dnd5e.activityConsumption", () => false);

  const { result } = await table.cast(ann, "Mira", "Fireball");

  assert.equal(result, undefined);
  assert.deepEqual([table.points("Mira"), table.lastCard().card.outcome, table.queue("Mira")], [5, "withdrawn", []]);
});

test("a module that skips the dialog step cannot make a cast free", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  ann.Hooks.on("dnd5e.preUseActivity", (_activity, _usage, dialog) => void (dialog.configure = false));

  const { result } = await table.cast(ann, "Mira", "Fireball");

  assert.deepEqual([result, table.usages().length, table.points("Mira")], [undefined, 0, 5]);
  assert.match(ann.notifications.at(-1).message, /Fireball was stopped/);
});

test("a missing dnd5e field stops the cast and is named", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  delete gm.actor("Mira").system.attributes.hp.effectiveMax;

  const { result } = await table.cast(ann, "Mira", "Fireball");

  assert.deepEqual([result, table.usages().length, table.points("Mira")], [undefined, 0, 5]);
  assert.match(ann.notifications.at(-1).message, /system\.attributes\.hp\.effectiveMax on Mira/);
});

test("a question is asked while the cast waits, and one that is dismissed stays on the card", async (t) => {
  const table = await openTable(t, { system: "mana-check" });
  const { Ann: ann } = table.users;

  table.dice({ 20: [2] });
  const rescued = await table.cast(ann, "Mira", "Fireball", { answers: ["burnout"] });
  assert.deepEqual(rescued.windows, ["form", "question"]);
  assert.ok(rescued.result.message);
  assert.deepEqual(table.hp("Mira"), [19, 32]);

  table.dice({ 20: [2] });
  const dismissed = await table.cast(ann, "Mira", "Shield");
  assert.equal(dismissed.result, undefined);
  await table.press(ann, table.lastCard(ann), "answer", { value: "burnout" });
  assert.deepEqual([table.hp("Mira"), table.usages().length], [[8, 32], 1]);
  await table.press(ann, table.lastCard(ann), "claim");
  assert.deepEqual([table.hp("Mira"), table.usages().length], [[8, 32], 2]);
  assert.doesNotMatch(table.lastCard(ann).text, /Cast it now/);
});

test("the sheet tells bonus dice from flat bonuses, and a translated spell keeps its identifier", async (t) => {
  const spells = [{ ...spell("Fireball"), name: "Feuerball" }];
  const system = { bonuses: { abilities: { save: "1d4 + 1", check: "-1d4" } } };
  const table = await openTable(t, { system: null, party: wizard({ spells, system }) });
  const { readSheet } = await table.gm.import(moduleFile("dnd5e/sheet.mjs"));

  const sheet = plain(readSheet(table.gm.actor("Mira")));

  assert.deepEqual(sheet.rolls["save.wis"], { flat: 4, dice: [[1, 4]] });
  assert.deepEqual(sheet.rolls["skill.arc"], { flat: 3, dice: [[-1, 4]] });
  assert.deepEqual(sheet.spells[0].slice(0, 3), ["fireball", "Feuerball", 3]);
  assert.deepEqual(sheet.classes, [{ id: "wizard", level: 5, progression: "full", ability: "int", hit_die: 6 }]);
});
