/** Importing and editing a random table in the console. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();
const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
const json = (table) => file(`${table.name}.json`, JSON.stringify(table, null, 2));

test("a GM's own surge table", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("londolon");
  await gm.tab("house-rules");
  const surges = gm.panel.locator(".lw-setting[data-key=surge_table]");
  const control = (name) => gm.page.locator(`[name="${name}"]`);
  const open = () => surges.locator("[data-action=import-table]").first().click();
  const choose = (...files) => control("table-file").setInputFiles(files);
  const use = gm.dialog.locator("[data-action=use-table]");
  const rolled = (...rows) =>
    until(async () => {
      const shown = await gm.dialog.locator(".lw-import-preview:not([aria-busy]) .lw-rolled tbody tr").allInnerTexts();
      assert.deepEqual(
        shown.map((row) => row.replace(/\s+/g, " ").trim()),
        rows,
      );
    });
  const save = async () => {
    await gm.press("preview");
    await gm.finish("confirm");
    return (await gm.request({ type: "rules" })).document.londolon.surge_table;
  };
  const surge = async (dice) => {
    await gm.tab("play");
    server.nextDice({ 20: [1], ...dice });
    const text = await (await gm.cast("shield")).innerText();
    await gm.tab("house-rules");
    return text;
  };

  await t.test("comes from Excel, a list, notes or a web page", async () => {
    await open();
    await choose(
      file(
        "excel.csv",
        Buffer.from("d100;Name;Text\r\n01\x9675;Caf\xe9;It\x92s hot\x85\r\n76\x9600;Ice;Cold.\r\n", "latin1"),
      ),
    );
    await rolled("1–75 75% Café: It’s hot…", "76–100 25% Ice: Cold.");
    await choose(
      file("list.txt", Buffer.from("\ufeffMarsh omens\r\nFrogs hush.\r\nMist rises, slowly.\r\n", "utf16le")),
    );
    await rolled("1 50% Frogs hush.", "2 50% Mist rises, slowly.");
    await control("pasted").fill("Omens\n\n| d4 | Effect |\n|--|--|\n| 1-3 | Rain. |\n| 4 | Hail. |");
    await rolled("1–3 75% Rain.", "4 25% Hail.");
    await control("pasted").fill("d2\tOmen\n1\t<b>Run</b>\n2\tHide");
    await rolled("1 50% <b>Run</b>", "2 50% Hide");
    await choose(file("book.xlsx", "PK\x03\x04\0\0"));
    await shows(gm.dialog, /not plain text; save it .* as CSV/);
    assert.ok(await use.isDisabled());
  });

  await t.test("has its columns and headings corrected, and its gap pointed out", async () => {
    await control("pasted").fill(
      "Roll,Kind,Result,Hurt\n1-2,Minor,Frogs rain down.,1d4 + 2\n3,Draft,Cut this.,\n4,Major,Bells.,",
    );
    await rolled("1–2 50% Frogs rain down.", "3 25% Cut this.", "4 25% Bells.");
    await control("column.1").selectOption("name");
    await control("column.3").selectOption("damage");
    await control("heading.3").check();
    await shows(gm.dialog, /Line 4: there is a gap before it, as no row covers 3/);
    assert.match(await gm.dialog.locator("[data-blamed]").innerText(), /Bells/);
    assert.ok(await use.isDisabled());
    await control("roll_again").check();
    await rolled("1–2 66.7% Minor: Frogs rain down. Damage 1d4+2", "4 33.3% Major: Bells.");
    await gm.finish("use-table");
    await save();

    assert.match(await surge({ 4: [3, 2, 1] }), /rolled again[^]*Frogs rain down/);
    await gm.tab("play");
    await gm.reads("hp", 29);
    await gm.tab("house-rules");
  });

  await t.test("is edited, and a mistake in a row is named in plain words", async () => {
    await surges.locator("summary").click();
    await surges.locator(".lw-table-row summary").first().click();
    await control("surge_table.0.damage").fill("lots");
    assert.equal(await control("surge_table.0.effect").count(), 0, "Londolon has no effects of its own");
    await gm.press("preview");
    await shows(
      gm.panel.locator(".lw-savebar"),
      /Wild magic surges: row 1: damage: it must be a number, or dice such as/,
    );
    await control("surge_table.0.damage").fill("2d6+2");
    await control("surge_table.0.text").fill("Toads.");
    const { rows, roll_again } = await save();
    assert.deepEqual(
      [rows[0], roll_again],
      [{ low: 1, high: 2, name: "Minor", text: "Toads.", damage: "2d6+2" }, true],
    );
  });

  await t.test("comes from RollTables that lead to one another, with a die too large", async () => {
    const link = { type: 1, text: "Grave", collection: "RollTable", resultId: "g", range: [1, 1] };
    const outer = { name: "Severity", formula: "1d5", results: [link, { type: 0, text: "Moths", range: [2, 4] }] };
    const grave = {
      name: "Grave",
      formula: "1d6",
      results: [
        { text: "Fire", range: [1, 3] },
        { text: "Ice", range: [4, 6] },
      ],
    };
    await open();
    await choose(json(outer));
    await shows(gm.dialog, /lead to other tables: "Grave"/);
    await choose(json(grave), json(outer));
    await rolled("1 25% Grave Rolls on another table (d6, 2 rows)", "1–3 12.5% Fire", "4–6 12.5% Ice", "2–4 75% Moths");
    await gm.finish("use-table");
    await surges.locator(".lw-table-row summary").first().click();
    await surges.locator(".lw-table-row .lw-random-table summary").click();
    await control("surge_table.0.table.1.text").fill("Frost");
    await save();

    assert.match(await surge({ 4: [1], 6: [5] }), /Grave[^]*Frost/);
  });

  await t.test("has 10,000 rows, which are edited a page at a time and saved whole", async () => {
    const texts = Array.from({ length: 10_000 }, (_, n) =>
      `Surge ${n + 1}. ${"The air hums. ".repeat(n ? 8 : 400)}`.trim(),
    );
    const results = texts.map((text, n) => ({ type: "text", description: `<p>${text}</p>`, range: [n + 1, n + 1] }));
    await open();
    await choose(json({ name: "Surges", formula: "1d10001", results }));
    await shows(gm.dialog, /d10,?000, 10,?000 rows/i);
    await gm.finish("use-table");
    assert.equal(await surges.locator(".lw-table-row").count(), 100);
    await gm.press("later-rows");
    await control("surge_table.100.text").fill("Moths");
    const { rows } = await save();
    assert.deepEqual(
      rows.map((row) => row.text),
      texts.with(100, "Moths"),
    );
  });
});
