/** The console's page and its Casters, Rulings, Export and Browsers tabs. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { practiceTables, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();
const by = { id: "other", name: "Mara", gm: true };
const tile = (gm, actor) => gm.panel.locator(`.lw-tile[data-key="${actor}"]`);
const adjust = (actor, details) => ({ type: "submit", by, actor, command: { kind: "adjust", ...details } });

test("a link pairs once and keeps working, and a typed code adds a second table", async (t) => {
  const { gm, server, open } = await sitDown(t);
  assert.equal(gm.page.url(), server.page);
  await gm.page.goto("about:blank");
  await gm.page.goto(server.practiceLink);
  await shows(gm.page.locator("h1"), /Practice table/);

  await gm.press("tables", "", gm.page);
  await gm.page.locator("[name=code]").fill(` ${server.code.toLowerCase()} `);
  await gm.page.keyboard.press("Enter");
  await shows(gm.dialog, /type this code there/);
  assert.doesNotMatch(await server.command("tables"), /New table/);
  await gm.press("confirm", "", gm.dialog);
  await shows(gm.panel, /No casters yet/);
  assert.equal(await gm.page.locator("[role=tab][data-value=play]").count(), 0);
  await gm.press("tables", "", gm.page);
  await gm.page.getByRole("button", { name: "Practice table" }).click();
  await gm.reads("hp", 32);

  const stranger = await open(`${server.page}#code=${server.code}`);
  await shows(stranger.page.locator(".lw-gate .lw-problem"), /code/);
});

test("a lost server is shown, and the console catches up when it returns", async (t) => {
  const { gm, server } = await sitDown(t);
  await server.stop("SIGKILL");
  await shows(gm.page.locator(".lw-masthead .lw-status"), /Offline/);
  await gm.press("long-rest");
  await shows(gm.panel.locator(".lw-happenings .lw-problem"), /cannot be reached/);
  await server.start();
  await gm.request(adjust("Practice.wizard", { set: { hp: 5 }, reason: "While away" }));
  await shows(gm.page.locator(".lw-masthead .lw-status"), /Connected/);
  await gm.reads("hp", 5);
  await shows(gm.cards.first(), /While away/);
});

test("resources, effects and systems are set on the Casters tab", async (t) => {
  const { gm } = await sitDown(t);
  await gm.tab("casters");
  const vesper = tile(gm, "Practice.warlock");
  await gm.gauge("hp", vesper).fill("-3");
  await gm.page.keyboard.press("Enter");
  await gm.reads("hp", 30, vesper);

  await gm.press("afflict", "", vesper);
  await gm.set({ label: "Marsh fever", condition: "poisoned" });
  await gm.finish("submit");
  await shows(vesper, /Poisoned[^]*Marsh fever/);
  await gm.press("end", "", vesper);
  await vesper.locator(".lw-conditions").waitFor({ state: "detached" });

  for (const [actor, system] of [
    ["Practice.warlock", "mana-check"],
    ["Practice.paladin", "none"],
  ]) {
    await gm.press("own-system", "", tile(gm, actor));
    await gm.set({ system });
    await gm.finish("submit");
  }
  await gm.press("table-system");
  await gm.set({ system: "londolon" });
  await gm.finish("submit");
  await shows(tile(gm, "Practice.wizard"), /Londolon/i);
  await shows(vesper, /Mana Check/i);
  await shows(tile(gm, "Practice.paladin"), /plain dnd5e/);
  await gm.panel.locator("[name=search]").fill("osw");
  assert.deepEqual(await gm.panel.locator(".lw-tile:visible h3").allTextContents(), ["Brother Oswin"]);
});

test("a ruling redraws only its caster, and never under the GM's typing", async (t) => {
  const { gm } = await sitDown(t);
  await gm.tab("casters");
  const [wizard, cleric] = [tile(gm, "Practice.wizard"), tile(gm, "Practice.cleric")];
  const untouched = await tile(gm, "Practice.warlock").locator("h3").elementHandle();
  await gm.gauge("hp", wizard).fill("1");
  await gm.request(adjust("Practice.wizard", { set: { points: 3 } }));
  await gm.request(adjust("Practice.cleric", { set: { hp: 9 } }));
  await gm.reads("hp", 9, cleric);
  await gm.page.keyboard.type("7\n");
  await gm.reads("hp", 17, wizard);
  await gm.reads("", 3, wizard);
  assert.ok(await untouched.evaluate((node) => node.isConnected));
});

test("the feed pages, searches and filters by caster", async (t) => {
  const { gm } = await sitDown(t);
  await gm.cast("fireball");
  for (let n = 0; n < 32; n++) await gm.request(adjust("Practice.cleric", { add: { hp: -1 }, reason: `Sting ${n}` }));
  await gm.tab("rulings");
  const count = (wanted) => until(async () => assert.equal(await gm.cards.count(), wanted));
  await count(30);
  await gm.press("older");
  await shows(gm.panel, /Fireball/);
  assert.ok(await gm.panel.locator("[data-action=older]").isHidden());
  await gm.panel.locator("[name=search]").fill("FIREB");
  await count(1);
  await gm.panel.locator("[name=caster]").selectOption("Practice.cleric");
  await shows(gm.panel, /No ruling matches/);
});

test("exports download, and the player-safe one leaves out a blind roll", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.panel.locator("[name=visibility]").selectOption("blind");
  server.nextDice({ 20: [13] });
  await gm.cast("wall-of-fire", { surge: true });
  await gm.tab("export");
  for (const [format, tellsRoll] of [
    ["recap", true],
    ["player-recap", false],
    ["csv", true],
  ]) {
    const [download] = await Promise.all([gm.page.waitForEvent("download"), gm.press(format)]);
    const text = await readFile(await download.path(), "utf8");
    assert.match(text, /Wall of Fire/);
    assert.equal(/DC 19/.test(text), tellsRoll, format);
  }
});

test("an invited browser is listed, and revoking signs it out for good", async (t) => {
  const { gm, server, open } = await sitDown(t);
  await gm.tab("browsers");
  await gm.press("invite");
  const guest = await open(`${server.page}#code=${await gm.panel.locator(".lw-code").textContent()}`);
  await guest.reads("hp", 32);
  await gm.tab("browsers");
  await gm.press("revoke", "", gm.panel.locator(".lw-browsers .lw-line:not([data-own])"));
  await gm.finish("confirm");

  assert.equal(await gm.panel.locator(".lw-line").count(), 1);
  await shows(guest.page.locator(".lw-gate"), /unpaired/);
  await guest.page.reload();
  await guest.page.locator("[name=code]").waitFor();
  assert.equal(await guest.page.locator("[data-action=open]").count(), 0);
});

test("a cast, an override and the tabs need only the keyboard", async (t) => {
  const { gm } = await sitDown(t);
  const { keyboard } = gm.page;
  const focused = (selector) => gm.page.evaluate((wanted) => document.activeElement.matches(wanted), selector);
  const tabTo = async (selector) => {
    for (let presses = 0; !(await focused(selector)); presses++) {
      assert.ok(presses < 100, `Tab never reaches ${selector}`);
      await keyboard.press("Tab");
    }
    assert.equal(await gm.page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
  };
  await tabTo("[data-value=fireball]");
  await keyboard.press("Enter");
  await gm.settled();
  await keyboard.press("Escape");
  assert.ok(await focused("[data-value=fireball]"));
  await keyboard.press("Enter");
  await gm.settled();
  await tabTo("[data-action=submit]");
  await gm.ruling(() => keyboard.press("Space"));

  await tabTo("[data-action=undo]");
  await keyboard.press("Enter");
  await gm.settled();
  await keyboard.type("misclick\n");
  await shows(gm.cards.first(), /undone[^]*misclick/i);
  assert.ok(await focused(".lw-ruling:first-child"));

  await gm.page.locator("[role=tab][aria-selected=true]").focus();
  await keyboard.press("ArrowRight");
  assert.equal(await gm.panel.getAttribute("data-panel"), "casters");
  await keyboard.press("End");
  assert.ok(await focused("[role=tab]:last-child[aria-selected=true]"));
});

test("names that look like markup stay text, and long ones do not widen a tablet's page", async (t) => {
  const { gm } = await sitDown(t);
  await gm.page.setViewportSize({ width: 820, height: 1100 });
  const name = `<img src=x><b>{name}</b>${"W".repeat(120)}`;
  const [{ sheet }] = (await gm.request({ type: "roster" })).casters;
  const actor = 'Actor."odd"]';
  await gm.request({ type: "submit", by, actor, sheet: { ...sheet, name }, command: { kind: "enrol" } });
  await gm.request({ ...adjust(actor, { begin: { label: name }, reason: name }), by: { ...by, name } });

  for (const id of ["play", "casters", "rulings"]) {
    await gm.tab(id);
    await until(async () => assert.ok((await gm.panel.textContent()).includes(name), id));
    assert.ok(await gm.panel.evaluate((panel) => panel.scrollWidth <= panel.clientWidth), id);
  }
  await gm.press("undo", "", gm.cards.first());
  await gm.settled();
  assert.ok((await gm.dialog.locator(".lw-differences").textContent()).includes(name));
  assert.equal(await gm.page.locator("img").count(), 0);
});
