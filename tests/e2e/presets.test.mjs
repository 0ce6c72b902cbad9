/** The presets in the console's lists, in Chromium against a real server. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, shows } from "../support/browser.mjs";

const sit = practiceTables();
const GROUPS = ["Points", "No slots or points", "Slots with a risk"];

test("a preset is picked at the practice table, and every list has the same headings", async (t) => {
  const { gm } = await sit(t);
  await gm.tab("play");
  const picker = gm.panel.locator("[name=preset]");
  await picker.selectOption("classic-points");
  await shows(gm.panel.locator(".lw-systems"), /one pool of points/);
  assert.deepEqual(await picker.locator("optgroup").evaluateAll((all) => all.map(({ label }) => label)), GROUPS);
  for (const tab of ["house-rules", "lab"]) {
    await gm.tab(tab);
    await shows(gm.panel, /Slots with a risk/i);
    assert.deepEqual(await gm.panel.locator(".lw-system-group").allTextContents(), ["Detailed systems", ...GROUPS]);
  }
});
