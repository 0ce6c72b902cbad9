import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { caster, plain, srdActor, srdPacks, srdSkip, sword, wand } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const HEX = { begin: { label: "Hex", condition: "poisoned" } };
const ids = (collection) => collection.map(({ id }) => id);
const told = (client) => client.notifications.map(({ message }) => message).join("\n");

/** What importers do, a step at a time: no effects, every item under a new id, and none of our flags. */
async function reimport(client, name, between = async () => {}) {
  const actor = client.actor(name);
  const items = plain(actor.toObject().items)
    .filter(({ flags }) => !flags.dnd5e?.cachedFor)
    .map(({ effects, flags, ...item }) => ({
      ...item,
      _id: undefined,
      effects: effects.filter((effect) => !effect.flags?.leywarden),
      flags: { ...flags, leywarden: undefined },
    }));
  await actor.deleteEmbeddedDocuments("ActiveEffect", ids(actor.effects));
  await actor.deleteEmbeddedDocuments("Item", ids(actor.items.filter(({ flags }) => !flags.dnd5e?.cachedFor)));
  await between();
  await wipeFlags(client, name);
  await actor.createEmbeddedDocuments("Item", items);
}

function wipeFlags(client, name) {
  const { ForcedDeletion } = client.foundry.data.operators ?? {};
  const wipe = ForcedDeletion ? { "flags.leywarden": new ForcedDeletion() } : { "flags.-=leywarden": null };
  return client.actor(name).update(wipe);
}

test("a re-import loses nothing", async (t) => {
  const mira = caster({ level: 9, spells: ["Shield", "Fireball"], items: [sword(), sword(), wand()] });
  const party = { Ann: mira, Bob: caster({ name: "Brak", class: "fighter", spells: [] }) };
  const table = await openTable(t, { party });
  const { Ann: ann, Bob: bob } = table.users;
  const swords = (actor = "Mira") => ann.actor(actor).items.filter(({ name }) => name === "Longsword");
  const charges = () => ann.actor("Mira").items.getName("Wand of Fireball").system.uses.value;
  const all = () => ({
    status: table.api().status(),
    panel: table.panel("Mira"),
    effects: plain(ann.actor("Mira").effects.map(({ name }) => name)).sort(),
    enchanted: plain(swords().map(({ effects }) => effects.size)),
    con: ann.actor("Mira").system.abilities.con.value,
    hp: table.hp("Mira"),
  });
  await table.act(ann, "Mira", "enchant", { options: { invest: "constitution" } });
  await table.api().adjust(table.gm.actor("Mira"), { ...HEX, add: { hp: -5, pool: -1 } });
  await table.quiet();
  const before = all();
  assert.deepEqual([before.enchanted, before.effects.length, before.con], [[1, 0], 2, 13]);

  for (const who of ["Ann", "GM"]) {
    await t.test(`run by ${who}, slowly, with the server there`, async () => {
      const cards = table.cards(table.gm, { minor: true }).length;
      await reimport(table.users[who], "Mira", () => table.quiet());
      await table.quiet();
      assert.deepEqual([all(), table.cards(table.gm, { minor: true }).length], [before, cards]);
    });
  }

  await t.test("with the GM away and the chat cleared", async () => {
    await table.gm.window.ChatMessage.deleteDocuments(ids(table.gm.game.messages));
    await table.quiet();
    table.gm.close();
    await table.world.until(() => table.api(ann).status() === "no-gm");
    await reimport(ann, "Mira");
    await table.world.settle();
    table.gm = await table.join("GM", { gm: true });
    await table.connected();
    assert.deepEqual(all(), before);
  });

  await t.test("behind everyone's back", async () => {
    await table.stopServer();
    table.gm.close();
    const stored = table.world.database.get("Actor", ann.actor("Mira").id);
    Object.assign(stored, { flags: {}, effects: [] });
    table.gm = await table.join("GM", { gm: true });
    await table.startServer();
    assert.deepEqual([table.panel("Mira"), table.gm.actor("Mira").effects.size], [before.panel, 2]);
  });
  await ann.reload();
  await table.quiet();

  await t.test("what was cast while the server was away is still paid for, from a wand with a new id", async () => {
    const points = table.points("Mira");
    await table.stopServer();
    await table.cast(ann, "Mira", "Shield", { away: "anyway" });
    await table.cast(ann, "Mira", "Wand of Fireball", { away: "anyway" });
    await reimport(ann, "Mira");
    await table.startServer();
    assert.deepEqual([table.points("Mira"), charges(), table.queue("Mira")], [points - 1, 6, []]);
  });

  await t.test("an undo finds the wand again", async () => {
    await reimport(ann, "Mira");
    await table.quiet();
    await table.override(table.lastCard(), "undo");
    assert.equal(charges(), 7);
  });

  await t.test("a held cast goes off from the new copy of its spell", async () => {
    await table.houseRules({ all: { hold_all: true } });
    await table.cast(ann, "Mira", "Fireball");
    await reimport(ann, "Mira");
    await table.quiet();
    await table.override(table.lastCard(), "approve");
    await table.press(ann, table.lastCard(), "claim");
    const own = ann.actor("Mira").items.find(({ name, flags }) => name === "Fireball" && !flags.dnd5e?.cachedFor);
    assert.equal(table.usages().at(-1).getAssociatedItem().id, own.id);
    await table.houseRules({});
  });

  await t.test("an enchantment in another's hands comes back there", async () => {
    const [given] = swords();
    await bob.actor("Brak").createEmbeddedDocuments("Item", [plain(given.toObject())]);
    await given.delete();
    await table.quiet();
    await reimport(bob, "Brak");
    await table.quiet();
    assert.deepEqual([swords("Brak")[0].effects.size, swords()[0].effects.size], [1, 0]);
  });

  await t.test("no system stays no system, also while the server is away", async () => {
    await table.api().enrol(table.gm.actor("Mira"), "none");
    await table.stopServer();
    await reimport(ann, "Mira");
    const { windows } = await table.cast(ann, "Mira", "Shield");
    await table.startServer();
    assert.deepEqual([windows, table.slots("Mira").spell1, table.panel("Mira")], [[], 3, null]);
  });
});

test("a stored spell survives a re-import, and a deleted sword's does not jump to its twin", async (t) => {
  const table = await openTable(t, { party: { Ann: caster({ spells: ["Fireball"], items: [sword(), sword()] }) } });
  const { Ann: ann } = table.users;
  const swords = () => ann.actor("Mira").items.filter(({ name }) => name === "Longsword");
  await table.act(ann, "Mira", "store");
  await table.act(ann, "Mira", "enchant");
  await swords()[0].delete();
  await table.world.until(() => table.cards().filter(({ kind }) => kind === "trigger").length === 2);
  assert.equal(swords()[0].effects.size, 0);

  await table.rest(ann, "Mira");
  await table.act(ann, "Mira", "store");
  await reimport(ann, "Mira");
  await table.quiet();
  assert.equal(swords()[0].effects.size, 1);
  await table.act(ann, "Mira", "release");

  assert.equal(table.usages().at(-1).getAssociatedItem().id, ann.actor("Mira").items.getName("Fireball").id);
});

for (const [write, landed] of [
  [1, "its card"],
  [2, "its damage"],
]) {
  test(`a ruling lands once if the GM's tab closes after ${landed} and the flags are then wiped`, async (t) => {
    const table = await openTable(t);
    const { gm } = table;
    const { id } = gm.actor("Mira");
    gm.closeAtWrite(write, { lands: true });
    table.api().adjust(gm.actor("Mira"), { add: { hp: -5 } });
    await table.world.until(() => gm.isClosed);
    await table.world.settle();
    table.users.Ann.close();
    table.world.database.get("Actor", id).flags = {};

    table.gm = await table.join("GM", { gm: true });
    await table.connected();

    assert.deepEqual([table.hp("Mira"), table.points("Mira")], [[27, 32], 5]);
  });
}

test("a restored world is noticed even if its caster had no flags yet", async (t) => {
  const table = await openTable(t);
  const mage = await table.world.addActor({ ...caster({ name: "Mage" }), type: "npc" });
  const backup = table.world.snapshot();
  await table.api().adjust(table.gm.actor(mage), { add: { hp: -1 } });
  await table.quiet();

  await table.world.restore(backup);

  await (await table.join("GM", { gm: true })).find(".lw-window-ledger", "disagree about Mage");
});

test("a restored ledger is noticed, and after going on a re-import pauses nobody", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const backup = `${table.server.data}/backup.sqlite`;
  await table.server.command("backup", backup);
  for (let n = 0; n < 3; n++) await table.api().addPoints(gm.actor("Mira"), -1);
  await table.stopServer();
  await table.server.command("restore", backup);
  await table.server.start();

  await gm.find(".lw-window-ledger", "disagree about Mira");
  await gm.click('.lw-window-ledger [data-action="adopt"]');
  await table.connected();
  await table.cast(ann, "Mira", "Fireball");
  await wipeFlags(ann, "Mira");
  table.gm = await gm.reload();
  await table.connected();

  assert.equal(table.points("Mira"), 4);
});

test("the effect of a penalty", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const hex = (client) => client.actor("Mira").effects.getName("Hex");
  const poisoned = () => gm.actor("Mira").statuses.has("poisoned");
  await table.api().adjust(gm.actor("Mira"), HEX);
  await table.quiet();

  await t.test("comes back when its player deletes it or switches it off", async () => {
    await hex(ann).delete();
    await table.quiet();
    assert.match(told(ann), /only a GM can end it/);
    await hex(ann).update({ disabled: true });
    await table.quiet();
    assert.ok(poisoned());
  });

  await t.test("comes back when it was deleted while the server was away", async () => {
    await table.stopServer();
    await hex(ann).delete();
    await table.world.until(() => table.queue("Mira").length);
    await table.startServer();
    assert.ok(poisoned());
  });

  await t.test("comes back when a GM's importer deletes it first, and Foundry answers slowly", async () => {
    const mira = gm.actor("Mira");
    await hex(gm).delete();
    gm.Hooks.call("preUpdateActor", mira, { flags: { leywarden: {} } }, {}, gm.userId);
    await sleep(300);
    await wipeFlags(gm, "Mira");
    await sleep(1000);
    await table.quiet();
    assert.ok(poisoned());
    // The effect is replaced, because one that an import may yet delete cannot be ended for some seconds.
    await table.api().adjust(mira, { end: [table.panel("Mira").entries[0].key] });
    await table.api().adjust(mira, HEX);
  });

  await t.test("ends when a GM deletes it", async () => {
    await hex(gm).delete();
    await table.quiet();
    assert.deepEqual([poisoned(), table.panel("Mira").entries], [false, undefined]);
  });

  await t.test("ends when a GM deleted it while the server was away", async () => {
    await table.api().adjust(gm.actor("Mira"), HEX);
    await table.stopServer();
    await hex(gm).delete();
    await table.world.until(() => table.queue("Mira").length);
    await table.startServer();
    assert.deepEqual([poisoned(), table.panel("Mira").entries], [false, undefined]);
  });

  await t.test("is not fought over for ever with a module that switches it off", async () => {
    let made = 0;
    gm.Hooks.on("preCreateActiveEffect", (effect) => void (made++, effect.updateSource({ disabled: true })));
    await table.api().adjust(gm.actor("Mira"), HEX);
    await table.quiet();
    assert.ok(made > 1 && made < 10, `${made} effects were made`);
  });
});

test("dnd5e's own wizard is whole after a re-import", { skip: srdSkip }, async (t) => {
  const wizard = srdActor("Zanna");
  const table = await openTable(t, { party: { Ann: wizard }, world: { packs: srdPacks() } });
  const { Ann: ann } = table.users;
  const enchanted = () =>
    ann.actor(wizard.name).items.filter(({ effects }) => effects.some(({ flags }) => flags.leywarden));
  await table.act(ann, wizard.name, "enchant");
  await table.api().adjust(table.gm.actor(wizard.name), HEX);
  await table.quiet();
  const all = () => [
    table.panel(wizard.name),
    plain(enchanted().map(({ name }) => name)),
    ann.actor(wizard.name).statuses.has("poisoned"),
  ];
  const before = all();

  await reimport(ann, wizard.name, () => table.quiet());
  await table.quiet();

  assert.deepEqual([all(), enchanted().length], [before, 1]);
});
