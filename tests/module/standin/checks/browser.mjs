import assert from "node:assert/strict";
import { test } from "node:test";
import { chromiumSkip, launch } from "../../../support/browser.mjs";
import { seatTable } from "./table.mjs";

test("a Chromium page joins the same world", { skip: chromiumSkip }, async (t) => {
  const { world, actor, id } = await seatTable(t, { system: null });
  const browser = await launch();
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
