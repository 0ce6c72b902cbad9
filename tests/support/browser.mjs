/** Headless Chromium, and the few moves that every console test makes. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

import { Server } from "./server.mjs";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return process.env.CHROMIUM || paths.find(existsSync);
}

/** A reason to skip a test that needs Chromium, or false. */
export const chromiumSkip = !findChromium() && "Chromium is not on PATH and CHROMIUM is not set";

export function launch() {
  if (chromiumSkip) throw new Error(`${chromiumSkip}.`);
  return chromium.launch({ executablePath: findChromium() });
}

/** One browser profile with one page. `faults` collects uncaught errors and anything that the page's CSP blocked. */
export class Gm {
  faults = [];

  static async open(browser, url, options) {
    const gm = new Gm();
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
    context.setDefaultTimeout(20_000);
    gm.page = await context.newPage();
    gm.page.on("pageerror", (error) => gm.faults.push(error.stack));
    gm.page.on("console", (line) => /Content Security Policy/.test(line.text()) && gm.faults.push(line.text()));
    await gm.page.goto(url);
    return gm;
  }

  /** The tab in view. */
  get panel() {
    return this.page.locator("[role=tabpanel]:not([hidden])");
  }

  /** The topmost dialog. */
  get dialog() {
    return this.page.locator("dialog[open]").last();
  }

  get cards() {
    return this.panel.locator(".lw-ruling");
  }

  tab(id) {
    return this.page.locator(`[role=tab][data-value=${id}]`).click();
  }

  press(action, value, within = this.panel) {
    return within.locator(`[data-action="${action}"]${value ? `[data-value="${value}"]` : ""}`).click();
  }

  /** Presses a dialog's button and waits until it has closed. */
  async finish(action) {
    const dialog = await this.dialog.elementHandle();
    await this.press(action, "", this.dialog);
    await dialog.waitForElementState("hidden");
  }

  /** Waits until the dialog shows the server's answer to its present values. */
  settled() {
    return this.dialog.locator(".lw-form:not([aria-busy])").waitFor();
  }

  /** Sets the dialog's fields by name. */
  async set(values) {
    for (const [name, value] of Object.entries(values)) {
      await this.settled();
      const control = this.dialog.locator(`[name="${name}"]`);
      if (typeof value === "boolean") await control.setChecked(value);
      else if (await control.evaluate((node) => node.tagName === "SELECT")) await control.selectOption(String(value));
      else await control.fill(String(value));
    }
    await this.settled();
  }

  /** Does something that makes a new ruling, and gives its card. */
  async ruling(act) {
    await this.panel.locator(".lw-feed:not([aria-busy])").waitFor();
    const roots = () => this.cards.evaluateAll((items) => items.map((item) => Number(item.dataset.key)));
    const newest = Math.max(0, ...(await roots()));
    await act();
    await until(async () => assert.ok((await roots())[0] > newest, "no new card"));
    return this.panel.locator(`.lw-ruling[data-key="${(await roots())[0]}"]`);
  }

  async useSystem(id) {
    await this.press("system", id);
    await this.panel.locator(`[data-action=system][data-value="${id}"][aria-pressed=true]`).waitFor();
  }

  cast(spell, options = {}) {
    return this.ruling(async () => {
      await this.press("cast", spell);
      await this.set(options);
      await this.finish("submit");
    });
  }

  /** The box of a gauge; without a key, of the caster's pool. */
  gauge(key, within = this.panel) {
    return within.locator(key ? `[data-gauge="${key}"] input` : ".lw-panel [data-gauge] input").first();
  }

  async reads(key, value, within) {
    await until(async () => assert.equal(await this.gauge(key, within).inputValue(), String(value)));
  }

  /** Sends a request over a second connection with this browser's token, to arrange what no tab can. */
  request(message) {
    return this.page.evaluate(async (message) => {
      const { Connection } = await import("./module/client/connection.mjs");
      const [{ token }] = (await import("./module/console/saved-tables.mjs")).savedTables();
      const connection = new Connection({ url: `ws://${location.host}/ws`, token, role: "console" });
      await new Promise((resolve) => connection.on("welcome", resolve));
      return connection.request(message).finally(() => connection.close());
    }, message);
  }
}

/** Repeats an assertion until it holds. The deadline only ends a test that has already failed. */
export async function until(check, timeout = 20_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }
}

/** Saves the page as a picture, if SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
}

export function shows(locator, pattern) {
  return until(async () => assert.match(await locator.innerText(), pattern));
}

/** Call once in a test file. Gives a function that seats a test at the practice table of a server of its own. */
export function practiceTables() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());
  return async (test) => {
    const server = await Server.start();
    const gms = [];
    const open = async (url, options) => {
      gms.push(await Gm.open(browser, url, options));
      return gms.at(-1);
    };
    test.after(async () => {
      for (const gm of gms) await gm.page.context().close();
      await server.remove();
      assert.deepEqual(
        gms.flatMap((gm) => gm.faults),
        [],
      );
    });
    const gm = await open(server.practiceLink);
    await shows(gm.page.locator("body"), /Fireball/).catch((error) => {
      const failures = server.log.filter((line) => line.level === "error");
      throw new Error(`The practice table did not open: ${JSON.stringify([gm.faults, failures])}`, { cause: error });
    });
    return { server, gm, open };
  };
}
