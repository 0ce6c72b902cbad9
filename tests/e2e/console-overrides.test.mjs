/** Every control on a card, with its preview. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { practiceTables, shows } from "../support/browser.mjs";

const sitDown = practiceTables();

/** Opens a control, checks the preview, and applies it. */
async function override(gm, card, control, values, ...previewed) {
  await gm.press(control, "", card);
  await gm.set(values);
  for (const pattern of previewed) await shows(gm.dialog, pattern);
  await gm.finish("apply");
}

/** A surge that misses by 6: 4 Magic Points and 8 hit points. */
function failedSurge(gm, server) {
  server.nextDice({ 20: [9], 6: [2, 2, 2, 2] });
  return gm.cast("wall-of-fire", { surge: true });
}

async function holdEveryCast(gm) {
  await gm.tab("house-rules");
  await gm.press("section", "all");
  await gm.panel.locator("[name=hold_all]").check();
  await gm.press("preview");
  await gm.finish("confirm");
  await gm.tab("play");
}

test("undo and redo, with the reason on the card", async (t) => {
  const { gm, server } = await sitDown(t);
  const card = await failedSurge(gm, server);
  await override(gm, card, "undo", { reason: "wrong spell" }, /Magic Points\s+2 \/ 6\s+6 \/ 6/, /Hit points\s+24\s+32/);
  await shows(card, /undone[^]*GM[^]*wrong spell/i);
  await gm.reads("hp", 32);
  await override(gm, card, "redo", {}, /Hit points\s+32\s+24/);
  await gm.reads("hp", 24);
  await gm.reads("", 2);
});

test("a cancelled preview changes nothing", async (t) => {
  const { gm, server } = await sitDown(t);
  const card = await failedSurge(gm, server);
  await gm.press("undo", "", card);
  await gm.settled();
  await gm.finish("cancel");
  await gm.page.reload();
  await shows(card, /failure/i);
  await gm.reads("", 2);
});

test("set a die, reroll, force both outcomes and change the cost", async (t) => {
  const { gm, server } = await sitDown(t);
  const card = await failedSurge(gm, server);
  await gm.press("die", "", card);
  await gm.dialog.getByLabel(/1d20/).fill("20");
  await shows(gm.dialog, /Outcome\s+failure\s+success/);
  await gm.finish("apply");
  await gm.reads("", 6);

  server.nextDice({ 20: [13] });
  await override(gm, card, "reroll", {}, /rolled when you apply/);
  await card.getByRole("img", { name: "d20: 13" }).waitFor();
  await gm.reads("", 2);

  await override(gm, card, "succeed", {}, /already paid/);
  await gm.press("claim", "", card);
  await card.locator("[data-action=claim]").waitFor({ state: "detached" });
  await gm.reads("", 2);

  await override(gm, card, "fail", {}, /already gone off/);
  await shows(card.locator(".lw-outcome"), /failure/i);
  await override(gm, card, "cost", { cost: 1 }, /Magic Points\s+2 \/ 6\s+5 \/ 6/);
  await gm.reads("", 5);
});

test("the preview names a later cast that would no longer be legal", async (t) => {
  const { gm } = await sitDown(t);
  const first = await gm.cast("shield");
  await gm.cast("fireball");
  await override(gm, first, "cost", { cost: 4 }, /Fireball[^]*would have been refused[^]*No longer legal/);
  await gm.reads("", 1);
});

test("pick another table row", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("londolon");
  server.nextDice({ 20: [1], 100: [1] });
  const card = await gm.cast("shield");
  await gm.press("row", "", card);
  const rows = gm.dialog.locator("select");
  await rows.selectOption({ index: 1 });
  const name = await rows.locator("option").nth(1).innerText();
  await shows(gm.dialog.locator(".lw-card"), new RegExp(name));
  await gm.finish("apply");
  await shows(card, new RegExp(name));
  assert.doesNotMatch(await card.locator(".lw-rows").innerText(), /Second opinion/);
});

test("correct a fact and keep the dice", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.useSystem("candlebre");
  server.nextDice({ 20: [9] });
  const card = await gm.cast("fireball");
  await gm.reads("", 87);
  await override(gm, card, "fact", { prepared: false }, /87 \/ 92\s+82 \/ 92/);
  await gm.reads("", 82);
  assert.ok(await card.getByRole("img", { name: "d20: 9" }).isVisible());
});

test("a blind roll is hidden from the player until it is revealed", async (t) => {
  const { gm, server } = await sitDown(t);
  await gm.panel.locator("[name=visibility]").selectOption("blind");
  const card = await failedSurge(gm, server);
  const diceSeenBy = async (viewer) => {
    await gm.panel.locator("[name=viewer]").selectOption(viewer);
    return card.locator(".lw-die").count();
  };
  assert.deepEqual([await diceSeenBy("player"), await card.locator(".lw-controls").count()], [0, 0]);
  assert.equal(await diceSeenBy("gm"), 5);
  await override(gm, card, "reveal", {}, /cannot be hidden again/);
  assert.equal(await diceSeenBy("player"), 5);
});

test("a refused cast is let through, and undoing a rest says what it covers", async (t) => {
  const { gm } = await sitDown(t);
  await gm.gauge().fill("2");
  await gm.ruling(() => gm.page.keyboard.press("Enter"));
  const card = await gm.cast("fireball");
  await shows(card, /refused/i);
  await override(gm, card, "allow", {}, /Outcome\s+refused\s+success/);
  await gm.reads("", 1);

  const rest = await gm.ruling(() => gm.press("long-rest"));
  await gm.reads("", 6);
  await override(gm, rest, "undo", {}, /magic state only/);
  await gm.reads("", 1);
});

test("held casts wait through a restart, then are altered, denied or withdrawn", async (t) => {
  const { gm, server } = await sitDown(t);
  await holdEveryCast(gm);
  for (const spell of ["shield", "fireball", "invisibility"]) await shows(await gm.cast(spell), /held/i);
  await server.stop();
  await server.start();
  await gm.page.reload();
  await shows(gm.page.locator("[data-value=waiting] .lw-badge"), /^3$/);
  await gm.tab("waiting");

  const card = (text) => gm.cards.filter({ hasText: text });
  await override(gm, card("Shield"), "approve", { change_cost: true, cost: 2 }, /6 \/ 6\s+4 \/ 6/);
  await override(gm, card("Fireball"), "deny", {}, /denied/);
  await gm.press("withdraw", "", card("Invisibility"));
  await shows(gm.panel, /Nothing is waiting/);
  await gm.tab("play");
  await gm.reads("", 4);
  assert.deepEqual(await gm.cards.locator(".lw-outcome").allTextContents(), ["Withdrawn", "Denied", "Success"]);
});

test("two GMs override at once: one result, one clear message", async (t) => {
  const { gm, server, open } = await sitDown(t);
  await failedSurge(gm, server);
  const other = await open(`${server.page}#code=${(await gm.request({ type: "invite" })).code}`);
  const both = [gm, other];
  for (const [index, each] of both.entries()) {
    await each.press("cost", "", each.cards.first());
    await each.set({ cost: index + 1 });
  }
  await Promise.all(both.map((each) => each.press("apply", "", each.dialog)));

  const outcomes = await Promise.all(
    both.map((each) =>
      each.page.waitForFunction(() => !document.querySelector("dialog .lw-form:not([data-conflict])")),
    ),
  ).then(() => Promise.all(both.map((each) => each.dialog.count())));
  assert.deepEqual(outcomes.toSorted(), [0, 1]);
  const loser = both[outcomes.indexOf(1)];
  await shows(loser.dialog, /Nothing was changed[^]*changed this ruling first/);
  assert.ok(await loser.dialog.locator("[data-action=apply]").isHidden());
  await loser.finish("cancel");
  for (const each of both) {
    await each.reads("", 6 - (outcomes.indexOf(0) + 1));
    assert.equal(await each.cards.first().locator(".lw-history li").count(), 1);
  }
});
