import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { seatTable } from "./table.mjs";

const executablePath = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, "chromium"))
  .find(existsSync);

test("a Chromium page joins the same world", { skip: !executablePath && "chromium is not on PATH" }, async (t) => {
  const { chromium } = await import("playwright-core");
  const { world, actor, id } = await seatTable(t, { system: null });
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.goto(await world.servePage("GM"));
    await page.waitForFunction(() => globalThis.game?.ready);

    await page.evaluate((actorId) => void game.actors.get(actorId).sheet.render(true), id);
    await page.getByRole("button", { name: "Fireball" }).click();

    assert.equal(await page.locator("#chat .title").textContent(), "Fireball");
    await world.settle();
    assert.equal(actor.system.spells.spell3.value, 1);
  } finally {
    await browser.close();
  }
});
