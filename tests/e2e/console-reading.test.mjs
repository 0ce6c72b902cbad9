/** How magic works here and My casts, in the console. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { practiceTables, screenshot, shows } from "../support/browser.mjs";

const sitDown = practiceTables();
const by = { id: "other", name: "Mara", gm: true };

test("at one practice table", async (t) => {
  const { gm, server } = await sitDown(t);
  const { page } = gm;
  await page.setViewportSize({ width: 1280, height: 800 });
  t.afterEach(async () => {
    while (await gm.dialog.count()) await gm.finish("cancel");
  });

  await t.test("the page has the caster's own numbers, and follows a house rule", async () => {
    await gm.press("guide");
    await shows(gm.dialog, /for Ilsabet[^]*You have 6 Magic Points[^]*Level 4\s+4\s+19\s+4d6/);
    await screenshot(page, "guide-laptop");
    await gm.finish("cancel");
    await gm.request({ type: "configure", by, document: { veylantia: { surge_dc: "10 + cost", surge_die: 8 } } });
    await gm.press("member", "Practice.cleric");
    await gm.press("guide");
    await shows(gm.dialog, /for Brother Oswin[^]*You have 5 Magic Points[^]*Wisdom[^]*Level 5\s+4\s+14\s+4d8/);
  });

  await t.test("on a phone, the widest page does not scroll sideways", async () => {
    await gm.useSystem("candlebre");
    await page.setViewportSize({ width: 390, height: 750 });
    await gm.press("guide");
    await shows(gm.dialog, /Holy Sacrifice/);
    await gm.dialog.getByText("Shaping a spell").evaluate((node) => node.scrollIntoView());
    await screenshot(page, "guide-phone");
    assert.ok(await gm.dialog.evaluate((node) => node.scrollWidth <= node.clientWidth));
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await t.test("the handout has the tables that the GM shows, and their text stays text", async () => {
    const rows = [{ low: 1, high: 6, text: "<b>Moths</b> gather." }];
    await gm.request({ type: "configure", by, document: { londolon: { surge_table: { rows } } }, system: "londolon" });
    await gm.tab("export");
    await gm.press("guide");
    await gm.press("submit", "", gm.dialog);
    const handout = async () => {
      const [file] = await Promise.all([page.waitForEvent("download"), gm.press("handout", "", gm.dialog)]);
      return readFile(await file.path(), "utf8");
    };
    await shows(gm.dialog, /You have 23 spell points/);
    assert.doesNotMatch(await handout(), /Moths|Wild magic surges/);
    await gm.dialog.getByText("Random tables that players may read").click();
    await gm.dialog.getByLabel("Wild magic surges").check();
    await shows(gm.dialog, /1–6\s+<b>Moths<.b> gather/);
    await screenshot(page, "guide-with-table");
    assert.match(await handout(), /<title>How magic works for Brother Oswin[^]*&lt;b&gt;Moths/);
  });

  await t.test("My casts has one caster's cards, without blind dice or the blind casts of another user", async () => {
    await gm.tab("play");
    server.nextDice({ 20: [17] });
    await gm.cast("bless");
    const spell = { id: "light", name: "Light", level: 0 };
    const light = (actor) => ({ type: "submit", by, actor, command: { kind: "cast", spell }, visibility: "blind" });
    await gm.request(light("Practice.wizard"));
    await gm.panel.locator("[name=visibility]").selectOption("blind");
    await gm.cast("guidance");
    await gm.request(light("Practice.cleric"));
    await gm.panel.locator("[name=viewer]").selectOption("player");
    await gm.press("own-casts");
    await shows(gm.dialog, /Bless/);
    await screenshot(page, "my-casts");
    assert.deepEqual(await gm.dialog.locator(".lw-card .lw-title").allTextContents(), ["Guidance", "Bless"]);
    assert.deepEqual(await gm.dialog.locator(".lw-die").allTextContents(), ["17"]);
  });
});
