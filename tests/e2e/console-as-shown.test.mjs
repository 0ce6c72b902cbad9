/** The console commits only what it showed, shows what it committed, and keeps secrets from a player's view. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, screenshot, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();
const by = { id: "other", name: "Mara", gm: true };
const WIZARD = "Practice.wizard";

/** Nothing covers it, and no scrolling is needed to read it. */
function inView(locator) {
  const isShown = (node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [y + 2, y + height - 2].every((at) => node.contains(document.elementFromPoint(x + width / 2, at)));
  };
  return until(async () => assert.ok(await locator.evaluate(isShown), `${locator} is out of view`), 5000);
}

test("at one practice table", async (t) => {
  const { gm, server } = await sitDown(t);
  const { page } = gm;
  await page.setViewportSize({ width: 1280, height: 800 });
  const submit = (command) => gm.request({ type: "submit", by, actor: WIZARD, command });
  const head = async () => (await gm.request({ type: "roster", actors: [] })).head;
  const choose = (name, value) => gm.panel.locator(`[name=${name}]`).selectOption(value);
  const fault = () => gm.dialog.locator(".lw-fault:visible");
  t.afterEach(async () => {
    while (await gm.dialog.count()) await gm.finish("cancel");
    await submit({ kind: "rest", length: "long" });
  });

  await t.test("a filter chooses its match, and no match cannot be confirmed", async () => {
    await gm.press("surge");
    await gm.set({ "spell-filter": "no such spell" });
    await shows(fault(), /Nothing matches/);
    assert.ok(await gm.dialog.locator("[data-action=submit]").isDisabled());
    await gm.set({ "spell-filter": "lightning b" });
    server.nextDice({ 20: [12] });
    await shows(await gm.ruling(() => gm.finish("submit")), /Lightning Bolt/);
  });

  await t.test("a die that cannot be is named, kept in its box and never applied", async () => {
    server.nextDice({ 20: [14] });
    const card = await gm.cast("wall-of-fire", { surge: true });
    const before = await head();
    await gm.press("die", "", card);
    const die = gm.dialog.getByLabel(/1d20/);
    for (const typed of ["0", "25", "2.5", ""]) {
      await die.fill(typed);
      await die.press("Enter");
      await die.blur();
      await gm.settled();
      await shows(fault(), /whole number from 1 to 20/);
      assert.deepEqual([await die.inputValue(), await head()], [typed, before]);
    }
    await screenshot(page, "die-out-of-range");
    await gm.set({ "surge:1": 20 });
    await gm.finish("apply");
    await card.getByRole("img", { name: "d20: 20" }).waitFor();
  });

  await t.test("a gauge names what it will not take, also where no card is in view", async () => {
    await gm.tab("casters");
    const tile = gm.panel.locator(`.lw-tile[data-key="${WIZARD}"]`);
    for (const [typed, complaint] of [
      ["abc", /“abc” was not applied/],
      ["2.5", /“2.5” was not applied/],
      ["1 2", /“1 2” was not applied/],
      ["99", /Hit points cannot be above 32/],
    ]) {
      await gm.gauge("hp", tile).fill(typed);
      await page.keyboard.press("Enter");
      await shows(tile, complaint);
    }
    await gm.reads("hp", 32, tile);
    await gm.tab("play");
    await shows(gm.cards.first(), /refused[^]*cannot be above 32/i);
    assert.equal(await gm.cards.first().locator("[data-action=allow]").count(), 0);
  });

  await t.test("an override keeps its preview's dice through a restart, and shows a changed preview", async () => {
    server.nextDice({ 20: [14] });
    const card = await gm.cast("wall-of-fire", { surge: true });
    const time = await card.locator("time").getAttribute("datetime");
    server.nextDice({ 6: [1, 2, 3, 4], 20: [19] });
    await gm.press("succeed", "", card);
    await shows(gm.dialog, /Hit points\s+32\s+22/);
    await server.stop();
    await server.start();
    await shows(page.locator(".lw-masthead .lw-status"), /Connected/);
    server.nextDice({ 6: [6, 6, 6, 6] });
    await submit({ kind: "adjust", add: { hp: -2 } });
    await gm.press("apply", "", gm.dialog);
    await shows(gm.dialog, /Hit points\s+30\s+20[^]*nothing was applied/);
    await screenshot(page, "changed-preview");
    await gm.reads("hp", 30);
    await gm.finish("apply");
    await gm.reads("hp", 20);
    assert.equal(await card.locator("time").getAttribute("datetime"), time);
  });

  await t.test("200 damage kills, healing says so, and the GM revives", async () => {
    await gm.panel.locator("[name=amount]").fill("200");
    await shows(await gm.ruling(() => gm.press("damage")), /Ilsabet dies/);
    await gm.panel.locator("[name=amount]").fill("8");
    const healed = await gm.ruling(() => gm.press("heal"));
    await shows(healed, /is dead, and stays so/);
    await shows(await gm.ruling(() => gm.press("revive", "", healed)), /lives again/);
    await gm.panel.locator(".lw-conditions").waitFor({ state: "detached" });
  });

  await t.test("a change of system keeps the GM's effects, and has a card with Undo", async () => {
    await submit({ kind: "adjust", begin: { label: "Marsh fever", rounds: 10 } });
    const sheet = gm.panel.locator(".lw-sheet");
    await shows(sheet, /Marsh fever/); // a console may hear of it late, and its card would pass for the next one
    const own = await gm.ruling(() => submit({ kind: "enrol", system: "londolon" }));
    await shows(sheet, /Londolon[^]*Marsh fever/i);
    await gm.press("undo", "", own);
    await gm.finish("apply");
    await shows(sheet, /Veylantia[^]*Marsh fever/i);
    const tables = await gm.ruling(() => gm.useSystem("candlebre"));
    await shows(sheet, /Candle'Bre[^]*Marsh fever/i);
    await gm.press("undo-rules", "", tables);
    await shows(sheet, /Veylantia[^]*Marsh fever/i);
  });

  await t.test("a level out of range cannot be cast, and a held cast says what it asks for", async () => {
    await gm.useSystem("londolon");
    await submit({ kind: "adjust", set: { points: 2 } });
    await gm.press("cast", "fireball");
    await gm.set({ improvised: true, modification: "Green flames" });
    await gm.finish("submit");
    await gm.press("cast", "magic-missile");
    await gm.set({ level: 13 });
    await page.keyboard.press("Enter");
    await shows(fault(), /whole number from 1 to 3/);
    await gm.finish("cancel");
    await gm.tab("waiting");
    await shows(gm.cards, /Fireball[^]*Level 3\s+Cost in spell points: 3[^]*Green flames/);
    await gm.press("withdraw");
    await gm.tab("play");
  });

  await t.test("Spell Burn has its odds and its death warning beside Cast", async () => {
    await gm.useSystem("candlebre");
    await submit({ kind: "adjust", set: { points: 0 } });
    await gm.press("cast", "fireball");
    await gm.set({ scaling: 1, "burn.str": 8, burn_hp: 2 });
    await screenshot(page, "burn-laptop");
    await inView(gm.dialog.locator("[data-action=submit]"));
    await inView(gm.dialog.locator("[data-odds=death]"));
    await inView(gm.dialog.getByText("This burn will kill Ilsabet"));
    await page.setViewportSize({ width: 390, height: 750 });
    await screenshot(page, "burn-phone");
    await inView(gm.dialog.getByText(/Success \d+%, death 100%/));
  });

  await t.test("on a phone, a cast's card comes into view", async () => {
    server.nextDice({ 20: [10] });
    const card = await gm.cast("shield");
    await screenshot(page, "cast-phone");
    await inView(card.locator(".lw-outcome"));
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await t.test("the player's view holds no secret anywhere in the page, also after a reload", async () => {
    await gm.tab("casters");
    await gm.tab("rulings");
    await gm.tab("play");
    await choose("visibility", "blind");
    server.nextDice({ 20: [20] });
    await gm.cast("shield");
    await gm.reads("", 92);
    await choose("viewer", "player");
    await shows(gm.panel.locator(".lw-panel [data-gauge=points]"), /90\s*\/ 92/);
    await choose("viewer", "gm");

    await gm.useSystem("mana-check");
    server.nextDice({ 20: [1, 2], 100: [73] });
    await gm.cast("magic-missile", { level: 6 });
    const secrets = /\b73\b|DC 16|roll or choose|lw-badge">1|House rules changed|GM only/;
    const everything = () => page.evaluate(() => document.body.innerHTML.replace(/lw-\d+|<svg.*?<\/svg>/g, ""));
    assert.match(await everything(), secrets);
    await choose("viewer", "player");
    for (const reloaded of [false, true]) {
      if (reloaded) await page.reload();
      await shows(gm.cards.first(), /Magic Missile/);
      await shows(gm.panel.locator("[data-gauge=corruption]"), /\b0\s*\/ 100/);
      assert.doesNotMatch(await everything(), secrets);
      assert.equal(await page.locator(".lw-sheet input, .lw-controls").count(), 0);
    }
    await screenshot(page, "players-view");
    assert.equal(await gm.panel.locator("[name=visibility]").inputValue(), "blind");

    await choose("viewer", "gm");
    await gm.reads("corruption", 73);
    await gm.tab("rulings");
    await page.reload();
    assert.equal(await gm.panel.getAttribute("data-panel"), "rulings");
  });
});
