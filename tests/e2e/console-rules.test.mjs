/** House rules through their generated forms and files. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { practiceTables, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();
const by = { id: "other", name: "Mara", gm: true };

async function openRules(t) {
  const table = await sitDown(t);
  await table.gm.tab("house-rules");
  return table;
}

async function save(gm, ...previewed) {
  await gm.press("preview");
  for (const pattern of previewed) await shows(gm.dialog, pattern);
  await gm.finish("confirm");
  return (await gm.request({ type: "rules" })).document;
}

const setting = (gm, key) => gm.panel.locator(`.lw-setting[data-key=${key}]`);
const input = (gm, name) => gm.panel.locator(`[name="${name}"]`);
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a formula is previewed on the party, saved and reset; a bad one is refused", async (t) => {
  const { gm } = await openRules(t);
  await shows(setting(gm, "spell_cost"), /Author's/);
  await input(gm, "pool_size").fill("2 + mood");
  await gm.press("preview");
  await shows(gm.panel.locator(".lw-savebar .lw-problem"), /pool_size.*mood/);
  assert.equal(await input(gm, "pool_size").getAttribute("aria-invalid"), "true");
  assert.deepEqual((await gm.request({ type: "rules" })).document, { system: "veylantia" });

  await input(gm, "pool_size").fill("level + mod");
  assert.deepEqual((await save(gm, /Ilsabet\s+Magic Points\s+6 \/ 6\s+9 \/ 9/)).veylantia, {
    pool_size: "level + mod",
  });
  await shows(setting(gm, "pool_size"), /Changed from 2 \+ mod/);
  await gm.press("reset", "", setting(gm, "pool_size"));
  assert.equal(await input(gm, "pool_size").inputValue(), "2 + mod + max(0, level - 9)");
  assert.deepEqual(await save(gm, /9 \/ 9\s+6 \/ 6/), { system: "veylantia" });
});

test("rules for a class, a caster and a spell build on the wider ones", async (t) => {
  const { gm } = await openRules(t);
  await input(gm, "scope").selectOption("class");
  await input(gm, "scope-name").fill("Wizard");
  await input(gm, "scope-name").blur();
  await until(async () => assert.equal(await input(gm, "scope-name").inputValue(), "wizard"));
  await input(gm, "pool_size").fill("10");
  await input(gm, "scope").selectOption("caster");
  await input(gm, "scope-name").selectOption("Practice.wizard");
  assert.equal(await input(gm, "pool_size").inputValue(), "10");
  await input(gm, "pool_size").fill("12");
  await input(gm, "scope-spell").selectOption("shield");
  await input(gm, "always_free").check();
  await input(gm, "scope").selectOption("spell");
  assert.equal(await input(gm, "pool_size").count(), 0);
  await input(gm, "spell_cost").fill("5");

  assert.deepEqual((await save(gm, /12 \/ 12/)).veylantia, {
    class: { wizard: { pool_size: "10" } },
    caster: { "Practice.wizard": { pool_size: "12", spell: { shield: { always_free: true } } } },
    spell: { "acid-arrow": { spell_cost: "5" } },
  });
  await gm.tab("play");
  await gm.cast("shield");
  await gm.cast("acid-arrow");
  await gm.reads("", 7);
});

test("lists, maps and nested objects are edited, and edits survive another GM's save", async (t) => {
  const { gm } = await openRules(t);
  await gm.press("add", "", setting(gm, "rare_spells"));
  await gm.page.keyboard.type("fireball");
  await setting(gm, "grants").locator("[data-action=add]").last().click();
  await gm.page.keyboard.type("Hedge witch");
  await setting(gm, "grants").locator("[name$='.points']").last().fill("2");
  await setting(gm, "grants").locator("[name$='.abilities.wis']").last().check();

  await gm.request({ type: "configure", by, document: { veylantia: { surge_die: 8 } } });
  await shows(setting(gm, "surge_die"), /Changed from 6/);
  const { veylantia } = await save(gm);
  assert.deepEqual([veylantia.surge_die, veylantia.rare_spells], [8, ["fireball"]]);
  const { points, abilities } = veylantia.grants["Hedge witch"];
  assert.deepEqual([points, abilities], [2, ["wis"]]);
});

test("every setting of every system gets a labelled control that shows its default", async (t) => {
  const { gm } = await openRules(t);
  for (const [section, { properties }] of Object.entries((await gm.request({ type: "rules" })).schemas)) {
    await gm.press("section", section);
    const controls = await gm.panel
      .locator(".lw-setting-control :is(input:not([hidden]), select)")
      .evaluateAll((all) =>
        all.map((node) => [node.name, node.ariaLabel, node.type === "checkbox" ? node.checked : node.value]),
      );
    assert.equal(await gm.panel.locator(".lw-setting").count(), Object.keys(properties).length);
    assert.ok(controls.every(([, label]) => label));
    for (const [key, schema] of Object.entries(properties))
      if (typeof schema.default !== "object")
        assert.equal(String(controls.find(([name]) => name === key)[2]), String(schema.default), key);
  }
});

test("a random table comes from CSV, names its gaps, is edited and is rolled on", async (t) => {
  const { gm, server } = await openRules(t);
  await gm.press("section", "londolon");
  const surges = setting(gm, "surge_table");
  const upload = (...details) => surges.locator("[type=file]").setInputFiles(file(...details));
  await upload("gaps.csv", "range,text\n1-2,Frogs\n4,Bells\n");
  await shows(surges.locator(".lw-problem"), /gap.*3/);
  await upload("table.json", JSON.stringify({ formula: "1d2", results: [{ range: [1, 2], description: "Moths" }] }));
  await shows(surges, /d2, 1 row(?!s)/);
  await upload("surges.csv", '\ufeffrange,text\r\n1-3,"Frogs, everywhere"\r\n4,Bells\r\n');
  await shows(surges, /d4, 2 rows/);
  await surges.locator(".lw-table-row summary").first().click();
  await input(gm, "surge_table.0.damage").fill("3");
  await save(gm);

  await gm.tab("play");
  await gm.useSystem("londolon");
  server.nextDice({ 20: [1], 4: [2] });
  await shows(await gm.cast("shield"), /Frogs, everywhere/);
  await gm.reads("hp", 29);
});

test("a table of 10,000 rows is edited a page at a time and saved whole", async (t) => {
  const { gm } = await openRules(t);
  await gm.press("section", "londolon");
  const surges = setting(gm, "surge_table");
  const texts = Array.from({ length: 10_000 }, (_, n) => `Surge ${n + 1}`);
  const csv = texts.map((text, n) => `${n + 1},${text}`).join("\n");
  await surges.locator("[type=file]").setInputFiles(file("surges.csv", csv));
  await shows(surges, /d10,?000, 10,?000 rows/);
  assert.equal(await surges.locator(".lw-table-row").count(), 100);
  await gm.press("later-rows");
  await input(gm, "surge_table.100.text").fill("Moths");
  const { rows } = (await save(gm)).londolon.surge_table;
  assert.deepEqual(
    rows.map((row) => row.text),
    texts.with(100, "Moths"),
  );
});

test("a host's RollTables can be picked, and closing the console leaves its connection open", async (t) => {
  const { gm } = await sitDown(t);
  await gm.page.evaluate(async (by) => {
    const { Connection } = await import("./module/client/connection.mjs");
    const { mountConsole } = await import("./module/console/console.mjs");
    const [{ token }] = (await import("./module/console/saved-tables.mjs")).savedTables();
    const connection = new Connection({ url: `ws://${location.host}/ws`, token, role: "console" });
    const data = { formula: "1d6", results: [{ range: [1, 6], description: "<p>Omens &amp; portents</p>" }] };
    const readRollTables = () => [{ name: "Omens", data }];
    window.host = { connection, ...mountConsole(document.querySelector("main"), { connection, by, readRollTables }) };
  }, by);
  await gm.tab("house-rules");
  await gm.press("section", "londolon");
  await gm.press("roll-table");
  await gm.finish("submit");
  assert.equal((await save(gm)).londolon.surge_table.rows[0].text, "Omens & portents");
  const left = await gm.page.evaluate(() => (window.host.close(), window.host.connection.status));
  assert.deepEqual([left, await gm.page.locator(".lw-console").count()], ["connected", 0]);
});

test("a house-rules file is previewed, imported and exported", async (t) => {
  const { gm } = await openRules(t);
  await input(gm, "import-rules").setInputFiles(file("bad.toml", "[veylantia]\npool_sise = 3\n"));
  await shows(gm.panel.locator(".lw-savebar .lw-problem"), /did you mean "pool_size"/);
  await input(gm, "import-rules").setInputFiles(file("rules.toml", '[veylantia]\npool_size = "20"\n'));
  await shows(gm.dialog, /replaces all[^]*20 \/ 20/);
  await gm.finish("confirm");
  assert.equal(await input(gm, "pool_size").inputValue(), "20");

  const [download] = await Promise.all([gm.page.waitForEvent("download"), gm.press("export-rules")]);
  assert.match(download.suggestedFilename(), /\.toml$/);
  assert.match(await readFile(await download.path(), "utf8"), /\[veylantia\][^]*pool_size = "20"/);
});

test("house rules larger than a message are imported, edited, exported and imported again", async (t) => {
  const { gm } = await openRules(t);
  const text = '🔥 "Sparks" fly. '.repeat(25);
  const rows = Array.from({ length: 1000 }, (_, n) => `low = ${n + 1}\nhigh = ${n + 1}\ntext = '${text}'\n`);
  const tables = ["", ".class.wizard", ".class.bard"].flatMap((scope) =>
    rows.map((row) => `[[londolon${scope}.surge_table.rows]]\n${row}`),
  );
  const importAndExport = async (buffer, meanwhile) => {
    assert.ok(buffer.length > 1 << 20);
    await input(gm, "import-rules").setInputFiles({ name: "large.toml", mimeType: "text/plain", buffer });
    await shows(gm.dialog, /replaces all/);
    await gm.finish("confirm");
    await meanwhile?.();
    const [download] = await Promise.all([gm.page.waitForEvent("download"), gm.press("export-rules")]);
    return readFile(await download.path());
  };

  const exported = await importAndExport(Buffer.from(tables.join("\n")), async () => {
    await input(gm, "pool_size").fill("20");
    await save(gm);
  });

  assert.equal(exported.toString().split("🔥").length - 1, 3000 * 25);
  assert.match(exported.toString(), /pool_size = "20"/);
  assert.ok(exported.equals(await importAndExport(exported)));
});

test("a setting is found by words of its name and its key, in any order", async (t) => {
  const { gm } = await openRules(t);
  await gm.press("section", "londolon");
  await input(gm, "search").fill("table Surge");
  await setting(gm, "pool").waitFor({ state: "hidden" });
  assert.ok(await setting(gm, "surge_table").isVisible());
});
