/** A newcomer at the practice table, in each system. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();

test("Veylantia: a surge shows its odds, hurts, and a long rest mends it", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.press("cast", "wall-of-fire");
  await shows(gm.dialog.locator("[data-figure=cost]"), /1 Magic Point$/);
  await gm.set({ surge: true });
  await shows(gm.dialog.locator("[data-figure=cost]"), /4 Magic Points$/);
  // +4 against DC 19 needs a 15.
  await shows(gm.dialog.locator("[data-figure=dc]"), /19/);
  await shows(gm.dialog.locator("[data-odds=success]"), /30%/);
  // The second d20 keeps the concentration that the surge's damage tests.
  server.nextDice({ 20: [15, 18], 6: [1, 2, 3, 4] });
  const card = await gm.ruling(() => gm.finish("submit"));

  await shows(card, /success/i);
  const faces = await card.locator(".lw-die").evaluateAll((dice) => dice.map((die) => die.ariaLabel));
  assert.deepEqual(faces, ["d20: 15", "d6: 1", "d6: 2", "d6: 3", "d6: 4", "d20: 18"]);
  await card.locator("summary").first().click();
  assert.ok(await card.locator(".lw-rule").first().isVisible());
  await gm.reads("", 2);
  await gm.reads("max_hp", 22);
  await gm.press("long-rest");
  await gm.reads("", 6);
  await gm.reads("hp", 32);
});

test("Veylantia: a remedy lifts a refusal without leaving the dialog", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.gauge().fill("0");
  await gm.ruling(() => gm.page.keyboard.press("Enter"));
  await gm.press("cast", "shield");
  await shows(gm.dialog.locator("[data-action=submit]"), /Try anyway/);
  server.nextDice({ 6: [3] });
  await gm.dialog.locator("[data-remedy]").first().click();
  await until(async () => assert.equal(await gm.page.locator("dialog[open]").count(), 2));
  await gm.finish("submit");

  await shows(gm.dialog.locator("[data-action=submit]"), /^Cast$/);
  await shows(await gm.ruling(() => gm.finish("submit")), /Shield\s+success/i);
  await gm.reads("hp", 29);
});

test("Veylantia: a long spell list is filtered, and enchanted bolts run out", async (t) => {
  const { gm } = await sitDown(t);
  await gm.press("surge");
  await gm.settled();
  assert.ok((await gm.dialog.locator("select[size] option").count()) > 100);
  await gm.dialog.locator("[name=spell-filter]").fill("lightning b");
  await gm.page.keyboard.press("Enter");
  await gm.settled();
  assert.equal(await gm.dialog.locator("select[size]").inputValue(), "lightning-bolt");
  await gm.finish("cancel");

  await gm.press("enchant");
  await gm.set({ item: "bolts", pieces: 1 });
  await gm.finish("submit");
  await shows(gm.panel.locator(".lw-entries"), /Crossbow bolts/);
  await shows(await gm.ruling(() => gm.press("hit")), /last enchanted piece/);
  await gm.panel.locator("[data-action=hit]").waitFor({ state: "detached" });
});

test("Londolon: an upcast is priced, a 1 surges, and a companion identifies the spell", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("londolon");
  await gm.reads("", 16);
  server.nextDice({ 20: [1], 100: [1] });
  const card = await gm.cast("magic-missile", { level: 3 });
  await shows(card, /Second opinion/);
  await gm.reads("", 13);

  server.nextDice({ 20: [18, 19] });
  const subtle = await gm.cast("invisibility", { subtle: true });
  await shows(subtle, /Practice dummy/);
  server.nextDice({ 20: [18, 19] });
  const plain = await gm.cast("fireball");
  const identified = await gm.ruling(async () => {
    await gm.press("identify", "", plain);
    await gm.set({ actor: "Practice.cleric" });
    await gm.press("submit", "", gm.dialog);
    await gm.dialog.locator("[name=perceived]").waitFor();
    await gm.finish("submit");
  });
  await shows(identified, /Brother Oswin/);
});

test("Candle'Bre: options change the price and the odds before the roll", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("candlebre");
  await gm.reads("", 92);
  await gm.press("cast", "fireball");
  await shows(gm.dialog.locator("[data-odds=success]"), /60%/);
  await gm.set({ scaling: 1, mind: 1 });
  await gm.dialog.locator("[name=augment][value=range]").check();
  await shows(gm.dialog.locator("[data-figure=cost] b"), /^13$/);
  await shows(gm.dialog.locator("[data-odds=success]"), /70%/);
  assert.equal(await gm.page.evaluate(() => document.activeElement.value), "range");

  server.nextDice({ 20: [7] });
  await shows(await gm.ruling(() => gm.finish("submit")), /success/i);
  await gm.reads("", 79);
});

test("Mana Check: questions are answered on the card, and effects end with time or an attack", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("mana-check");
  server.nextDice({ 20: [20] });
  const critical = await gm.cast("shield");
  await shows(gm.page.locator("[role=tab] .lw-badge:visible"), /^1$/);
  await gm.press("answer", "8", critical);
  await gm.panel.locator(".lw-entries").waitFor();
  await gm.press("damage");
  await gm.reads("hp", 24);
  await gm.press("round");
  await gm.reads("hp", 28);
  await gm.press("day");
  await gm.panel.locator(".lw-entries").waitFor({ state: "detached" });
  await shows(gm.panel.locator("[data-clock]"), /Day 2, 00:00:06/);

  server.nextDice({ 20: [1] });
  await gm.press("answer", "5", await gm.cast("fireball"));
  await shows(gm.panel.locator(".lw-conditions"), /Blinded/);
  await gm.press("attacked");
  await gm.panel.locator(".lw-conditions").waitFor({ state: "detached" });
});

test("River & Rain: slots pay for spells and take heavy blows", async (t) => {
  const { gm } = await sitDown(t);
  await gm.useSystem("river-and-rain");
  await gm.reads("", 9);
  await gm.cast("fireball");
  await gm.panel.getByRole("img", { name: "1 of 2 slots" }).waitFor();
  await gm.ruling(() => gm.press("damage"));
  await gm.reads("", 8);
  await gm.panel.locator("[name=amount]").fill("14");
  await gm.press("damage");
  await gm.reads("", 7);
  await gm.reads("hp", 32);
});

test("another party member brings their own sheet and spells, and a double click casts once", async (t) => {
  const { gm } = await sitDown(t);
  await gm.press("member", "Practice.cleric");
  await gm.reads("", 5);
  await gm.press("cast", "bless");
  const card = await gm.ruling(() =>
    gm.dialog.locator("[data-action=submit]").evaluate((button) => (button.click(), button.click())),
  );
  await shows(card, /Brother Oswin/);
  await gm.press("damage");
  await gm.reads("hp", 44);
  await gm.press("heal");
  await gm.reads("hp", 52);
  await gm.reads("", 4);
});

test("a real chance is never shown as 0% or 100%", async () => {
  const { percent } = await import("../../foundry-module/views/odds.mjs");
  const shown = [0, 1e-9, 0.001, 0.0449, 0.35, 0.995, 0.999, 0.99999, 1].map(percent);
  assert.deepEqual(shown, ["0%", "<0.1%", "0.1%", "4.5%", "35%", "99.5%", "99.9%", ">99.9%", "100%"]);
});
