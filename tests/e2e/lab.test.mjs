/** The balance lab and the cast dialog's odds, in Chromium against a real server. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, shows, until } from "../support/browser.mjs";

const sit = practiceTables();
const GM = { id: "gm", name: "GM", gm: true };

async function ask(gm, { systems, ...values }) {
  await gm.tab("lab");
  for (const box of systems ? await gm.panel.locator("[name=systems]").all() : [])
    await box.setChecked(systems.includes(await box.getAttribute("value")));
  for (const [name, value] of Object.entries(values)) {
    const control = gm.panel.locator(`[name=${name}]`);
    if (await control.evaluate((node) => node.tagName === "SELECT")) await control.selectOption(value);
    else await control.fill(String(value));
  }
  await gm.press("simulate");
}

const ready = (gm) => shows(gm.panel.locator("[role=status]"), /results are ready/);
const column = (gm, measure) => gm.panel.locator(`td[data-measure=${measure}]`).allInnerTexts();

test("a house rule is charted against its default, and the keyboard reads the chart", async (t) => {
  const { gm } = await sit(t);
  const document = { system: "candlebre", candlebre: { casting_limit: false, results_chart: false } };
  await gm.request({ type: "configure", by: GM, document });
  const levels = { lowest_level: 5, highest_level: 6 };
  await ask(gm, { systems: ["candlebre"], rules: "both", spell: "Fireball", days: 20, ...levels });
  await ready(gm);

  assert.deepEqual(await column(gm, "casts"), ["18", "21", "3", "3"]);
  await shows(gm.panel.locator(".lw-lab-results header"), /A day starts fully rested/);
  const chart = gm.panel.locator("figure[data-measure=casts]");
  const heights = await chart
    .locator(".lw-mark")
    .evaluateAll((marks) => marks.map((mark) => Math.round(mark.getBBox().y)));
  assert.ok(heights[1] < heights[0] && heights[0] < heights[2] && heights[2] === heights[3], String(heights));

  await chart.getByRole("img", { name: /Casts per day/ }).focus();
  await shows(chart.locator(".lw-readout"), /Level 5\s+Candle'Bre, house rules\s+18\s+Candle'Bre, defaults\s+3/);
  await gm.page.keyboard.press("ArrowRight");
  await shows(chart.locator(".lw-readout"), /Level 6\s+Candle'Bre, house rules\s+21/);

  await gm.panel.getByRole("button", { name: "Candle'Bre, defaults" }).press("Space");
  assert.equal(await chart.locator(".lw-curve").count(), 1);
});

test("one of the table's casters is compared across systems", async (t) => {
  const { gm } = await sit(t);
  const systems = ["veylantia", "river-and-rain"];
  await ask(gm, { systems, actor: "Practice.wizard", days: 10 });
  await ready(gm);
  assert.equal(await gm.panel.locator("[name=caster_class]").isVisible(), false);
  await shows(gm.panel.locator(".lw-lab-results h2"), /Ilsabet \(level 5\)/);
  assert.deepEqual(await column(gm, "casts"), ["6", "8"]);
  assert.equal(await gm.panel.locator("figure[data-measure=casts] rect").count(), 2);
});

test("bad input is named, and a long run shows progress and can be stopped", async (t) => {
  const { gm } = await sit(t);
  await ask(gm, { systems: [] });
  await shows(gm.panel.locator(".lw-problem"), /Pick at least one system/);
  await ask(gm, { systems: ["candlebre"], spell: "<b>firebal" });
  await shows(gm.panel.locator(".lw-problem"), /"<b>firebal" is not an SRD spell/);

  await ask(gm, { spell: "", days: 100_000 });
  await until(async () => assert.ok(await gm.panel.locator("progress").evaluate((bar) => bar.value > 0)));
  await shows(gm.panel.locator(".lw-lab-running"), /of 1,000,000 days/);
  await gm.press("stop");
  await shows(gm.panel.locator("[role=status]"), /stopped/);

  await gm.panel.locator("[name=days]").fill("1");
  await gm.page.keyboard.press("Enter");
  await ready(gm);
  assert.equal(await gm.panel.locator(".lw-problem").isVisible(), false);
  assert.equal((await column(gm, "casts")).length, 10);
});

test("figures are refined while they are read, and Stop keeps them", async (t) => {
  const { gm } = await sit(t);
  await ask(gm, { systems: ["candlebre", "mana-check"], highest_level: 5, days: 100_000 });
  const header = gm.panel.locator(".lw-lab-results header");
  await shows(header, /So far each figure averages \d+ or more of its 100000 days/);
  const chart = gm.panel.locator("figure[data-measure=casts]");
  await gm.panel.getByRole("button", { name: "Candle'Bre" }).click();
  await chart.getByRole("img").focus();
  await gm.page.keyboard.press("ArrowRight");

  const before = await header.innerText();
  await until(async () => assert.notEqual(await header.innerText(), before));
  assert.equal(await gm.panel.locator(".lw-lab-results").evaluate((node) => getComputedStyle(node).opacity), "1");
  assert.equal(await chart.getByRole("img").locator(".lw-curve").count(), 1);
  await gm.page.keyboard.press("ArrowRight");
  await shows(chart.locator(".lw-readout"), /^Level 3\s+Mana Check\s+[\d.]+$/);

  await gm.press("stop");
  await shows(gm.panel.locator("[role=status]"), /stopped/);
  await shows(header, /So far/);
  assert.equal((await column(gm, "casts")).length, 10);
});

test("the cast dialog's odds follow its options", async (t) => {
  const { gm } = await sit(t);
  await gm.useSystem("candlebre");
  await gm.press("cast", "fireball");
  const success = gm.dialog.locator("[data-odds=success] dd");
  await shows(success, /^60%$/); // +7 against DC 16
  await gm.set({ mind: 2 });
  await shows(success, /^80%$/);
  await gm.set({ spirit_die: 1 });
  await shows(success, /^83%$/); // 20 faces of a d24
});
