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
  await shows(gm.panel.locator(".lw-savebar .lw-problem"), /not changed\. [A-Z][\w ]+: .*mood/);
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
  const { schemas, class_defaults } = await gm.request({ type: "rules" });
  for (const [section, { properties }] of Object.entries(schemas)) {
    // A flag whose default differs by class or system shows as neither on nor off.
    const varies = (key, usual) =>
      typeof usual === "boolean" &&
      (section === "all"
        ? Object.values(schemas).some((each) => each.properties[key].default !== usual)
        : Object.values(class_defaults[section]).some((own) => own[key] === !usual));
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
        assert.equal(
          String(controls.find(([name]) => name === key)[2]),
          varies(key, schema.default) ? "" : String(schema.default),
          key,
        );
  }
});

test("closing the console keeps its unsaved edits, and leaves its connection open", async (t) => {
  const { gm } = await sitDown(t);
  await gm.page.evaluate(async (by) => {
    const { Connection } = await import("./module/client/connection.mjs");
    const { mountConsole } = await import("./module/console/console.mjs");
    const [{ token }] = (await import("./module/console/saved-tables.mjs")).savedTables();
    const connection = new Connection({ url: `ws://${location.host}/ws`, token, role: "console" });
    const open = () => Object.assign(window.host, mountConsole(document.querySelector("main"), { connection, by }));
    (window.host = { connection, open }).open();
  }, by);
  await gm.tab("house-rules");
  await input(gm, "pool_size").fill("20");
  const left = await gm.page.evaluate(() => (window.host.close(), window.host.connection.status));
  assert.deepEqual([left, await gm.page.locator(".lw-console").count()], ["connected", 0]);

  await gm.page.evaluate(() => void window.host.open());
  await gm.tab("house-rules");
  assert.equal(await input(gm, "pool_size").inputValue(), "20");
});

test("the forms say what is in force, and what a change will do", async (t) => {
  const { gm } = await openRules(t);
  const refusal = gm.panel.locator(".lw-savebar .lw-problem");
  const importRules = async (text) => {
    await input(gm, "import-rules").setInputFiles(file("rules.toml", text));
    await shows(gm.dialog, /replaces all/);
  };

  await t.test("a change that moves nobody's numbers is listed", async () => {
    await input(gm, "spell_cost").fill("7");
    await save(gm, /its default\s+7/);
    await importRules(Buffer.from("\ufeff[all]\r\nhold_all = true\r\n", "utf16le"));
    await shows(gm.dialog, /\t7\tback at its default[^]*Hold every cast\tits default\ton/);
    await gm.finish("confirm");
  });

  await t.test("an import, the lab and a reload warn of unsaved edits", async () => {
    await input(gm, "spell_cost").fill("8");
    await importRules("");
    await shows(gm.dialog, /1 unsaved change will be dropped/);
    await gm.finish("cancel");
    await gm.tab("lab");
    await shows(gm.panel, /not your unsaved changes/);
    await gm.tab("house-rules");
    const asked = gm.page.waitForEvent("dialog").then(async (dialog) => (await dialog.dismiss(), dialog.type()));
    await gm.page.evaluate(() => location.reload());
    assert.equal(await asked, "beforeunload");
    await gm.press("discard");
    await gm.tab("lab");
    assert.doesNotMatch(await gm.panel.innerText(), /unsaved/);
  });

  await t.test("after a switch, the new system is in play and on show", async () => {
    await gm.tab("play");
    await gm.useSystem("candlebre");
    await gm.tab("house-rules");
    await shows(gm.panel.locator("[data-action=section][aria-pressed=true]"), /Candle'Bre\s+in play/);
    assert.equal(await gm.panel.getByText("in play", { exact: true }).count(), 1);
  });

  await t.test("a default that classes or systems differ on can be set for all", async () => {
    await shows(setting(gm, "may_burn"), /Warlock \(on\)/);
    assert.equal(await input(gm, "may_burn").inputValue(), "");
    await input(gm, "may_burn").selectOption("false");
    await gm.press("section", "all");
    await input(gm, "free_rituals").selectOption("true");
    const { candlebre, all } = await save(gm, /May Spell Burn\tits default\toff/);
    assert.deepEqual([candlebre.may_burn, all.free_rituals], [false, true]);
    await gm.press("section", "candlebre");
  });

  await t.test("an empty number is refused in plain words, on the page that holds it", async () => {
    await input(gm, "burn_exhaustion").fill("");
    await gm.press("section", "all");
    await gm.press("preview");
    await shows(refusal, /Exhaustion from burning: it must be a whole number from 0 to 6, not empty/);
    assert.equal(await input(gm, "burn_exhaustion").getAttribute("aria-invalid"), "true");
    await gm.press("discard");
  });

  await t.test(
    "a spell or caster has one entry under any name, and a name that matches nothing gets a hint",
    async () => {
      const lines = ['spell."Melf\'s Acid Arrow"', "spell.Firebolt", "caster.ilsabet", "caster.Nobody"];
      await importRules(`[candlebre]\n${lines.map((line) => `${line}.hold_all = true\n`).join("")}`);
      await shows(
        gm.dialog,
        /spell "firebolt".*Did you mean Fire Bolt\?[^]*No caster is named "Nobody"|"Nobody"[^]*Fire Bolt\?/,
      );
      assert.equal(await gm.dialog.locator(".lw-warning").count(), 3);
      await gm.finish("confirm");

      await input(gm, "scope").selectOption("caster");
      const casters = await input(gm, "scope-name").locator("option").allInnerTexts();
      assert.equal(casters.filter((name) => /ilsabet/i.test(name)).length, 1);
      await input(gm, "scope-name").selectOption({ label: "Ilsabet" });
      assert.ok(await input(gm, "hold_all").isChecked());

      await input(gm, "scope").selectOption("spell");
      for (const [typed, id] of [
        ["Firebolt", "firebolt"],
        ["Melf’s Acid Arrow", "acid-arrow"],
      ]) {
        await input(gm, "scope-name").fill(typed);
        await input(gm, "scope-name").blur();
        await gm.panel.locator(`[data-value="candlebre/spell/${id}"][aria-pressed=true]`).waitFor();
        assert.ok(await input(gm, "hold_all").isChecked());
      }
      await gm.press("scope", "candlebre/spell/firebolt");
      await gm.press("use-name");
      assert.deepEqual(Object.keys((await save(gm)).candlebre.spell), ["acid-arrow", "fire-bolt"]);
    },
  );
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
