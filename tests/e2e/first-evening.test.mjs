/**
 * Follows docs/first-evening.md, finding each control by the words that the page gives for it.
 * With PICTURES=1 it retakes the manual's pictures, for which port 8765 must be free.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { caster, createWorld } from "../module/standin/index.mjs";
import { Gm, launch, shows, until } from "../support/browser.mjs";
import { Server } from "../support/server.mjs";

const { PICTURES } = process.env;
const LAPTOP = { width: 1280, height: 830 };
const SURGES = "1-2 You turn blue.\n3-5 Moths love your face.\n6 It rains indoors.";

const click = (within, name) => within.getByRole("button", { name }).first().click();

/** Of a page, or of one part of it. */
async function picture(name, view, options) {
  const path = fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url));
  // A sheet may be redrawn while its picture is taken.
  if (PICTURES) await until(() => view.screenshot({ path, animations: "disabled", ...options }));
}

test("a GM's first evening", async (t) => {
  const server = new Server();
  if (PICTURES) server.port = 8765;
  const [browser] = await Promise.all([launch(), server.start()]);
  t.after(() => Promise.all([browser.close(), server.remove()]));
  const link = (await server.command("start")).match(/http\S+#owner=\S+/)[0];
  const gm = await Gm.open(browser, link, { viewport: LAPTOP });
  const { page } = gm;
  const tab = (name) => page.getByRole("tab", { name }).click();
  let rulesFile, foundry;

  await t.test("the launcher's page leads to the practice table, whose header is one line", async () => {
    await shows(page.locator("main"), /Practice table[^]*Play in Foundry/i);
    await picture("start", page, { clip: { x: 300, y: 64, width: 680, height: 366 } });
    await click(page, "Open Practice table");
    await shows(gm.panel, /Cone of Cold/);
    const [brand, tools] = await Promise.all([".lw-brand", ".lw-tools"].map((css) => page.locator(css).boundingBox()));
    assert.ok(tools.y < brand.y + brand.height, "the header has wrapped");
  });

  await t.test("a cast, and an override", async () => {
    server.nextDice({ 20: [9], 6: [2, 4, 1, 3, 2], 4: [2] });
    await click(gm.panel, "Cone of Cold");
    await gm.dialog.getByLabel("Spell Surge").check();
    await shows(gm.dialog, /25%/);
    await picture("cast-dialog", gm.dialog);
    const card = await gm.ruling(() => click(gm.dialog, /^Cast$/));
    await shows(card, /failure/i);
    await picture("console", page);

    await click(card, "Set die");
    await gm.dialog.getByLabel("Spell Surge against").fill("18");
    await shows(gm.dialog, /success/i);
    await picture("override", gm.dialog);
    await click(gm.dialog, "Apply");
    await shows(card, /success/i);
    await picture("card", card);
  });

  await t.test("a house rule and a pasted table, which the players' page follows", async () => {
    const save = async (change, name) => {
      await click(gm.panel, "Preview and save…");
      await shows(gm.dialog, change);
      if (name) await picture(name, gm.dialog);
      await gm.finish("confirm");
    };
    await tab("House rules");
    await gm.panel.getByRole("textbox", { name: "Magic Points", exact: true }).fill("level + mod");
    await save(/Ilsabet[^]*\/ 9/, "house-rule");

    await click(gm.panel, "Londolon");
    await gm.panel.getByRole("searchbox", { name: "Find a setting" }).fill("surges");
    await click(gm.panel, "Import or paste a table…");
    await gm.dialog.locator("textarea").fill(SURGES);
    await shows(gm.dialog, /50%\s+Moths/);
    await picture("random-table", gm.dialog);
    await click(gm.dialog, "Use this table");
    await save(/3 rows/);
    const [download] = await Promise.all([page.waitForEvent("download"), click(gm.panel, "Export file")]);
    rulesFile = `${server.data}/${download.suggestedFilename()}`;
    await download.saveAs(rulesFile);

    await tab("Play");
    await click(gm.panel, "How magic works here");
    await shows(gm.dialog, /You have 9 Magic Points/);
    await click(gm.dialog, "Close");
  });

  await t.test("set-up in Foundry, the practice table's rules, and a player's cast", async () => {
    await click(page, /^Tables$/);
    await click(page, "Get a code for Foundry");
    const code = await page.locator(".lw-code").textContent();
    const world = createWorld({ test: t });
    await world.addActor(caster({ spells: ["Magic Missile"] }), { owners: ["Ann"] });
    const join = async (name, options) => {
      const { page } = await Gm.open(browser, await world.servePage(name, options), { viewport: LAPTOP });
      await page.waitForFunction(() => globalThis.game?.ready);
      return page;
    };
    foundry = await join("GM", { gm: true });
    await click(foundry, "Leywarden: not paired");
    const setup = foundry.locator(".lw-window-setup");
    await shows(setup, /click Get a code for Foundry/);
    await setup.getByLabel("Server address").fill(server.page.slice(0, -1));
    await setup.getByLabel("Pairing code").fill(code);
    await setup.getByLabel("Magic system").selectOption({ label: "Veylantia" });
    await picture("setup", setup);
    await click(setup, "Start playing");
    await setup.waitFor({ state: "detached" });

    await click(foundry, "Leywarden: connected");
    const console = foundry.locator(".lw-window-console");
    await console.getByRole("tab", { name: "House rules" }).click();
    const [chooser] = await Promise.all([foundry.waitForEvent("filechooser"), click(console, "Import file…")]);
    await chooser.setFiles(rulesFile);
    await shows(console.locator("dialog"), /level \+ mod/);
    await gm.press("confirm", "", console.locator("dialog"));
    await console.locator("dialog").waitFor({ state: "detached" });
    await gm.press("close", "", console);

    const ann = await join("Ann");
    await ann.evaluate(() => void game.actors.getName("Mira").sheet.render(true));
    const panel = ann.locator(".lw-on-sheet");
    await shows(panel, /Magic Points\s+8\s*\/ 8/);
    await ann.locator('[data-tab="spells"] [data-action="use"]', { hasText: "Magic Missile" }).click();
    await shows(panel, /Magic Points\s+7\s*\/ 8/);
    await picture("panel", panel);
    await shows(foundry.locator(".lw-card").last(), /Magic Missile[^]*Undo/);
    await ann.context().close();
  });

  await t.test("a download, and what Foundry says once Leywarden is stopped", async () => {
    await click(foundry, "Leywarden: connected");
    const console = foundry.locator(".lw-window-console");
    await console.getByRole("tab", { name: "Backups" }).click();
    await Promise.all([foundry.waitForEvent("download"), click(console, "Download this table")]);
    await gm.press("close", "", console);

    await click(page, "Stop Leywarden…");
    await click(gm.dialog, "Stop");
    await shows(page.locator("main"), /Leywarden has stopped/);
    await click(foundry, "Leywarden: server away");
    const setup = foundry.locator(".lw-window-setup");
    await shows(setup, /answers at http:[^]*Double-click Leywarden's launcher to start it/);
    await until(async () => assert.equal(`${await setup.getByLabel("Server address").inputValue()}/`, server.page));
    assert.deepEqual(gm.faults, []);
  });
});
