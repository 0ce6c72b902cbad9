import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Server } from "../support/server.mjs";
import { AUTOMATIC, midiOf, openMidiTable } from "./midi.mjs";
import { caster, createWorld, plain } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const told = (client) => client.notifications.map(({ message }) => message);

async function failures(table, client) {
  const { findings } = plain(await table.api(client).selfCheck());
  return Object.fromEntries(findings.filter(({ ok }) => !ok).map(({ check, detail }) => [check, detail]));
}

test("the self-check passes, and leaves no trace in the world, the ledger or a player's tab", async (t) => {
  const table = await openTable(t, { gms: ["GM", "Co-GM"] });
  const { GM: gm, Ann: ann } = table.users;
  const world = async () => ({
    head: (await table.request({ type: "roster" })).head,
    documents: plain([...gm.game.actors, ...gm.game.messages].map((each) => each.toObject())),
    settings: ["progress", "terms"].map((name) => gm.game.settings.get("leywarden", name)),
    time: gm.game.time.worldTime,
    told: [told(gm), told(ann)],
  });
  const [before, noticed] = [await world(), []];
  ann.Hooks.on("createChatMessage", (message) => message.visible && noticed.push(message.content));
  ann.Hooks.on("updateChatMessage", (message) => message.visible && noticed.push(message.content));
  for (const hook of ["leywarden.ruling", "leywarden.panel"]) gm.Hooks.on(hook, () => noticed.push(hook));

  for (const client of [gm, table.users["Co-GM"], ann]) assert.deepEqual(await failures(table, client), {});
  await table.quiet();

  assert.deepEqual([await world(), noticed], [before, []]);
});

test("its report holds no token, and an absent server or field is named", async (t) => {
  const table = await openTable(t);
  const { gm } = table;
  const { token } = Object.values(JSON.parse(gm.game.settings.get("leywarden", "keys")))[0];
  await new (gm.game.settings.menus.get("leywarden.selfCheck").type)().render(true);
  await table.world.until(() => gm.document.querySelector('[data-check="rest"]'), { timeout: 30_000 });
  await gm.click('.lw-window-self-check [data-action="copy"]');

  const [report] = gm.clipboard;
  assert.match(report, /dnd5e [56]\..*Magic Missile would cost 1 Magic Point\./s);
  assert.equal(report.includes(token) || report.includes(String(table.server.port)), false);

  await table.stopServer();
  delete gm.actor("Mira").items.getName("Shield").system.materials;
  const failed = await failures(table);
  assert.deepEqual(Object.keys(failed), ["fields", "connection", "dry-run"]);
  assert.match(failed.fields, /system\.materials\.value on Shield/);
});

test("it runs by itself after set-up and after an update, and opens only to name a failure", async (t) => {
  const table = await openTable(t, { system: null });
  const { gm, world } = table;
  const checked = () => gm.game.settings.get("leywarden", "checked");
  const rerun = async () => {
    await table.houseRules({ all: { show_odds: checked().includes("99") } });
    await world.until(() => checked().includes(gm.game.system.version), { timeout: 30_000 });
  };

  await table.setUp(gm, { code: table.server.code, system: "veylantia", selfCheck: true });
  await world.until(() => told(gm).some((text) => /self-check passed/.test(text)), { timeout: 30_000 });
  assert.equal(gm.document.querySelector(".lw-window-self-check"), null);

  gm.game.system.version = "5.99.0";
  const { call } = gm.Hooks;
  gm.Hooks.call = (hook, ...args) => hook === "dnd5e.preApplyDamage" || call.call(gm.Hooks, hook, ...args);
  await rerun();

  const first = await gm.find(".lw-window-self-check li:first-child[data-check]");
  assert.match(first.textContent, /✗ Damage.*hp is 12, not 16/);
  assert.match((await gm.find('[data-check="played-hooks"]')).textContent, /dnd5e\.preApplyDamage/);
});

test("what a closed browser left of it is cleared when a GM next comes", async (t) => {
  const table = await openTable(t);
  const { gm, world } = table;
  const messages = gm.game.messages.size;
  gm.Hooks.on("dnd5e.postUseActivity", () => gm.close());
  table.api().selfCheck();
  await world.until(() => !world.clients.has(gm), { timeout: 30_000 });

  table.gm = await table.join("GM", { gm: true });
  await table.connected();

  assert.deepEqual(
    [table.gm.game.actors.size, table.gm.game.messages.size, table.api().status()],
    [1, messages, "connected"],
  );
});

test("it knows every hook that the module listens to, and the slots that it hides", async (t) => {
  const hooksOf = async (modules) => {
    const gm = await createWorld({ test: t, midi: {}, ...(modules && { modules }) }).join("GM", { gm: true });
    return [gm, Object.entries(gm.Hooks.events).map(([hook, listeners]) => [hook, listeners.length])];
  };
  const [[gm, ours], [, theirs]] = [await hooksOf(), await hooksOf([])];
  const { PLAYED_HOOKS, unplayedHooks } = await gm.import(moduleFile("dnd5e/support.mjs"));
  const { LAYOUTS } = await gm.import(moduleFile("dnd5e/sheets.mjs"));
  const known = [...PLAYED_HOOKS, ...Object.keys(unplayedHooks())];
  const others = /^(pre)?(create|update|delete)(Actor|Item|ActiveEffect|ChatMessage|Token|Scene|Combat)|^leywarden/i;

  const added = ours.filter(([hook, count]) => count > (new Map(theirs).get(hook) ?? 0)).map(([hook]) => hook);

  assert.ok(added.length > 30);
  assert.deepEqual(
    added.filter((hook) => !known.includes(hook) && !others.test(hook)),
    [],
  );
  const rules = readFileSync(moduleFile("ui/foundry.css"), "utf8").matchAll(/^\.lw-no-slots :is\((.*)\)/gm);
  const hidden = [...rules].flatMap(([, selectors]) => selectors.split(", "));
  assert.deepEqual(new Set(hidden), new Set(LAYOUTS.flatMap(({ slots }) => slots)));
});

test("it looks for our selectors on each kind of sheet in use, and names those that are gone", async (t) => {
  const on = (name, sheetClass) => ({ ...caster({ name }), flags: { core: { sheetClass } } });
  const table = await openTable(t, { party: { Ann: on("Mira", "tidy"), Bob: on("Orin", "tidy-classic") } });
  assert.deepEqual(await failures(table), {});

  const renamed = ".spell-pips, .spell-slot-tracker, .spell-slots-detail, .inline-uses, .tidy-tab, li.slots";
  table.gm.Hooks.on("renderActorSheetV2", (_sheet, element) => {
    for (const node of element.querySelectorAll(renamed)) node.className = "renamed";
    for (const node of element.querySelectorAll("[data-favorite-type]")) node.dataset.favoriteType = "renamed";
  });
  const { sheet, ...others } = await failures(table);

  const found = sheet.replace(/Not found: |\.lw-no-slots | > \.lw-on-sheet \.lw-gauge/g, "").split("; ");
  assert.deepEqual(
    [others, ...found],
    [
      {},
      "CharacterActorSheet: .favorites li.slots",
      'Tidy5eCharacterSheetQuadrone: .tidy-tab.spellbook, .spell-pips, .spell-slot-tracker, [data-favorite-type="slot"], .inline-uses[class*="spell-slots"]',
      "Tidy5eCharacterSheet: .tidy-tab.spellbook, .spell-pips, .spell-slots-detail",
    ],
  );
});

test("under midi-qol it passes, and names a hook or setting that midi-qol has dropped", async (t) => {
  const table = await openMidiTable(t, { midi: AUTOMATIC });
  assert.deepEqual([await failures(table), await failures(table)], [{}, {}]);

  Object.assign(midiOf(table.gm), { Workflow: class {}, configSettings: () => ({}) });

  assert.match((await failures(table)).hooks, /midi-qol\.isDamaged.*setTargets.*singleConcentrationRoll/);
});

/** What breaks on dnd5e 6 in a module that was written for 5.3, and the check that must notice. */
const FAULTS = [
  ["effect", "dnd5e/effects.mjs", "Object.values(CONFIG.statusEffects)", "[...CONFIG.statusEffects]"],
  ["enchantment", "dnd5e/effects.mjs", 'type: "enchantment", transfer: true', 'type: "enchantment", transfer: false'],
  [
    "bonuses",
    "dnd5e/bonuses.mjs",
    "configOf(kind, name), split",
    'kind === "save" ? { ...configOf(kind, name), formulas: [actor.system.bonuses?.abilities?.save || "0"] } : $&',
  ],
  ["cast", "dnd5e/sheet.mjs", "export function readSheet(actor) {", '$& need(actor, "system.abilities.str.saveProf");'],
  [
    "borrowed",
    "dnd5e/messages.mjs",
    'foundry.utils.setProperty(message, "data.flags.dnd5e.item.data"',
    "if (message.data?.flags?.dnd5e?.item) $&",
  ],
  ["expiry", "player/events.mjs", " || effect.duration.expired", ""],
];

test("on dnd5e 6, each fault of a module written for 5.3 fails the self-check", async (t) => {
  const server = await Server.start();
  t.after(() => server.remove());
  await t.test("and without one it passes", async (t) => {
    assert.deepEqual(await failures(await openTable(t, { server, party: {}, world: { imitation: 6 } })), {});
  });
  for (const [check, file, sound, broken] of FAULTS) {
    await t.test(check, async (t) => {
      const copy = mkdtempSync(join(tmpdir(), "leywarden-module-"));
      t.after(() => rmSync(copy, { recursive: true }));
      cpSync(moduleFile(""), copy, { recursive: true });
      const source = readFileSync(join(copy, file), "utf8");
      assert.ok(source.includes(sound), `${file} no longer has the code that this test breaks.`);
      writeFileSync(join(copy, file), source.replace(sound, broken));
      const world = { imitation: 6, modules: [pathToFileURL(`${copy}/`)] };
      const table = await openTable(t, { server, party: {}, world });

      const failed = await failures(table);

      table.world.errors.length = 0;
      assert.ok(check in failed, JSON.stringify(failed));
    });
  }
});
