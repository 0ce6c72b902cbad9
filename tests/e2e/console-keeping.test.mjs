/** The owner's page, the Backups and Browsers tabs, and a world that moves to a new laptop. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { caster, createWorld } from "../module/standin/index.mjs";
import { practiceTables, shows, until } from "../support/browser.mjs";
import { Server } from "../support/server.mjs";

const sitDown = practiceTables();
const ownersLink = async (server) => (await server.command("start")).match(/http\S+#owner=\S+/)[0];
const line = (gm, text) => gm.page.locator(".lw-line", { hasText: text });

async function picture(gm, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await gm.page.screenshot({ path: join(folder, `${name}.png`) });
}

async function download(gm) {
  const [file] = await Promise.all([gm.page.waitForEvent("download"), gm.press("download", "", gm.page)]);
  return file.path();
}

test("two consoles have names that tell them apart, and an open code can be cancelled", async (t) => {
  const { gm, server, open } = await sitDown(t);
  const invite = async () => {
    await gm.tab("browsers");
    await until(async () => assert.equal(await gm.panel.locator(".lw-code").count(), 0));
    await gm.press("invite");
    return `${server.page}#code=${await gm.panel.locator(".lw-code").textContent()}`;
  };
  const guest = await open(await invite());
  await shows(await guest.cast("fireball"), /GM \(Chrome on Linux\) 2/);

  await guest.tab("browsers");
  await guest.press("rename", "", guest.panel.locator("[data-own]"));
  await guest.set({ label: "GM (Chrome on Linux)" });
  await guest.press("submit", "", guest.dialog);
  await shows(guest.dialog, /no other browser/);
  await guest.set({ label: "Mara's tablet" });
  await guest.finish("submit");
  await guest.tab("play");
  await shows(await guest.cast("magic-missile"), /Mara's tablet/);

  const link = await invite();
  await picture(gm, "browsers");
  await guest.tab("browsers");
  await guest.press("cancel-code", "", line(guest, "A code from GM (Chrome on Linux)"));
  await line(guest, "A code from").waitFor({ state: "detached" });
  await shows((await open(link)).page.locator(".lw-gate .lw-problem"), /wrong, used or expired/);
});

test("the console downloads its table, restores it after a preview, and undoes that", async (t) => {
  const { gm } = await sitDown(t);
  const full = Number(await gm.gauge().inputValue());
  await gm.tab("backups");
  const file = await download(gm);
  await gm.tab("play");
  await gm.cast("magic-missile");
  await gm.reads("", full - 1);

  await gm.tab("backups");
  const chooser = gm.panel.locator("[name=restore-file]");
  await chooser.setInputFiles({ name: "notes.sqlite", mimeType: "text/plain", buffer: Buffer.from("Buy dice") });
  await shows(gm.panel, /not a table or a backup/);
  await chooser.setInputFiles(file);
  await shows(gm.dialog, /Now\s+6 rulings[^]*After the restore\s+5 rulings/);
  await picture(gm, "restore");
  await gm.finish("confirm");
  await shows(gm.panel, /Restored Practice table[^]*Before a restore · 6 rulings/);
  await picture(gm, "backups");
  await gm.tab("play");
  await gm.reads("", full);
  await until(async () => assert.equal(await gm.cards.filter({ hasText: "Magic Missile" }).count(), 0));

  await gm.tab("backups");
  await gm.press("restore", "", line(gm, "Before a restore"));
  await gm.finish("confirm");
  await gm.tab("play");
  await gm.reads("", full - 1);
});

test("a GM sets up from the launcher's page, changes browser, and then moves the server", async (t) => {
  const { server, open } = await sitDown(t);
  const world = createWorld({ test: t });
  await world.addActor(caster());
  let laptop;

  /** A browser that Foundry has never seen, with the set-up window open. */
  async function newBrowser(at) {
    await laptop?.page.close();
    laptop = await open(await world.servePage("GM", { gm: true, browser: `laptop ${Math.random()}` }));
    await laptop.page.waitForFunction(() => globalThis.game?.ready);
    await laptop.page.evaluate(async () => {
      const { installed } = await import("/modules/leywarden/check/checks.mjs");
      await game.settings.set("leywarden", "checked", installed());
    });
    await laptop.press("status", "", laptop.page);
    const setup = laptop.page.locator(".lw-window-setup");
    await setup.locator("[name=address]").fill(at.page);
    return setup;
  }
  const finish = async (setup) => (await laptop.press("start", "", setup), setup.waitFor({ state: "detached" }));
  const points = (change) =>
    laptop.page.evaluate(async (change) => {
      const [{ api }, mira] = [game.modules.get("leywarden"), game.actors.getName("Mira")];
      if (change) await api.adjust(mira, { set: { points: change } });
      return api.panel(mira).gauges[0].value;
    }, change);
  const tables = async (at) => (await at.command("tables")).trim().split("\n").length - 2;
  const codeFrom = async (page) => {
    await page.press("own-code", "", page.page);
    return page.page.locator(".lw-code").textContent();
  };

  const owner = await open(await ownersLink(server));
  await t.test("no table is made until set-up is finished", async () => {
    const code = await codeFrom(owner);
    for (const button of ["cancel", "start"]) {
      const setup = await newBrowser(server);
      await setup.locator("[name=code]").fill(code);
      await setup.locator("[name=system]").selectOption("veylantia");
      assert.equal(await tables(server), 0);
      await laptop.press(button, "", setup);
      await setup.waitFor({ state: "detached" });
    }
    await until(async () => assert.equal(await points(2), 2));
    assert.equal(await tables(server), 1);
  });

  await t.test("on a new browser, a new group's code is stopped and the printed one leads back", async () => {
    const setup = await newBrowser(server);
    await setup.locator("[name=code]").fill(await server.pairingCode());
    await shows(setup, /does not open this world's table[^]*leywarden pair --table \w{12}/);
    await setup.locator("[name=system]").selectOption("londolon");
    await laptop.press("start", "", setup);
    await shows(setup.locator(".lw-problem"), /code for this world's table/);
    await picture(laptop, "setup-astray");

    await setup.locator("[name=code]").fill(server.code);
    await shows(setup, /leads back to this world's table/);
    assert.equal(await setup.locator("[name=system]").inputValue(), "veylantia");
    await finish(setup);
    assert.deepEqual([await points(), await tables(server)], [2, 1]);
  });

  await t.test("the owner's page lists the table, gives its code and opens it", async () => {
    await owner.page.reload();
    const table = line(owner, "last played").first();
    await owner.press("code", "", table);
    const code = await table.locator(".lw-code").textContent();
    await picture(owner, "owner");
    await shows((await open(`${server.page}#code=${code}`)).panel, /Mira/);
    await owner.press("open", "", table);
    await shows(owner.panel, /Mira/);
    await owner.press("tables", "", owner.page);
  });

  await t.test("a file from the console inside Foundry takes the table to a new server", async (t) => {
    await laptop.press("status", "", laptop.page);
    await laptop.tab("backups");
    const file = await download(laptop);
    const moved = await Server.start();
    t.after(() => moved.remove());
    const page = await open(await ownersLink(moved));
    await page.page.locator("[name=restore-file]").setInputFiles(file);
    await shows(page.dialog, /It is added to this server/);
    await page.finish("confirm");
    await line(page, "last played").waitFor();

    const setup = await newBrowser(moved);
    await setup.locator("[name=code]").fill(await codeFrom(page));
    await shows(setup, /leads back/);
    await finish(setup);
    assert.equal(await points(), 2);
    await until(async () => assert.equal(await points(3), 3));

    // The same file, restored inside Foundry, is now behind the world.
    await laptop.press("status", "", laptop.page);
    await laptop.tab("backups");
    await laptop.panel.locator("[name=restore-file]").setInputFiles(file);
    await laptop.finish("confirm");
    await laptop.press("adopt", "", laptop.page.locator(".lw-window-ledger"));
    await until(async () => assert.equal(await points(), 2));
    await until(async () => assert.equal(await points(4), 4));
  });

  await t.test("a module that is newer than its server says what to do", async () => {
    const setup = await newBrowser(server);
    await laptop.page.evaluate(() => (game.modules.get("leywarden").version = "99.0.0"));
    await setup.locator("[name=code]").fill(await codeFrom(owner));
    await laptop.press("start", "", setup);
    const toasts = () => laptop.page.evaluate(() => JSON.stringify(globalThis.standin.notifications));
    await until(async () => assert.match(await toasts(), /server is older than its module.*double-click its launcher/));
  });

  await t.test("the owner turns on the start at login, and stops the server", async () => {
    const entry = join(server.home, ".config/autostart/leywarden.desktop");
    await owner.page.locator("[name=autostart]").check();
    await until(() => assert.ok(existsSync(entry)));
    await owner.press("stop", "", owner.page);
    await owner.press("confirm", "", owner.dialog);
    await shows(owner.page.locator("main"), /has stopped/);
    await until(() => assert.ok(!existsSync(join(server.data, "server.address"))));
  });
});
