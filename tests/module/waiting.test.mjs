import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { caster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const CANCEL = '.lw-window-waiting [data-action="cancel"]';

/** Clicks Fireball, and calls `stall` just before its form is sent. */
async function castInto(table, stall) {
  const { Ann: ann } = table.users;
  const casting = ann.actor("Mira").items.getName("Fireball").use();
  await ann.find(".lw-window-form .lw-form");
  stall();
  await ann.click('.lw-window-form [data-action="submit"]');
  await ann.find(CANCEL);
  return { casting };
}

test("a slow server or GM is waited for", async (t) => {
  const table = await openTable(t, { system: "londolon" });
  const { GM: gm, Ann: ann } = table.users;
  const stalls = {
    server: [() => table.server.signal("SIGSTOP"), () => table.server.signal("SIGCONT")],
    GM: [() => table.freeze(gm), () => table.thaw(gm)],
  };
  const standing = () => [table.points("Mira"), table.hp("Mira")[0], table.usages().length];
  t.afterEach(() => table.rest(ann, "Mira"));

  for (const [who, [stall, resume]] of Object.entries(stalls)) {
    await t.test(`the cast is ruled on once the ${who} answers, and casting anyway is never offered`, async () => {
      const [points, hp, usages] = standing();
      table.dice({ 20: [15] });
      const { casting } = await castInto(table, stall);
      await sleep(1500);
      assert.equal(ann.document.querySelector(".lw-window-away"), null);
      resume();
      await casting;
      await table.closed(ann, "waiting");
      await table.quiet();
      assert.deepEqual([standing(), table.lastCard().unsettled], [[points - 3, hp, usages + 1], undefined]);
    });
  }

  for (const [who, face] of [
    ["server", 15],
    ["server", 1],
    ["GM", 1],
  ]) {
    await t.test(`cancelling costs nothing when the ${who} then rolls a ${face}`, async () => {
      const [before, [stall, resume]] = [standing(), stalls[who]];
      table.dice({ 20: [face] });
      const { casting } = await castInto(table, stall);
      await ann.click(CANCEL);
      assert.ok(!(await casting));
      await table.world.settle();
      resume();
      await sleep(300);
      await table.quiet();
      assert.deepEqual([standing(), table.queue("Mira")], [before, []]);
      assert.doesNotMatch(table.lastCard(ann).text, /Cast it now/);
    });
  }

  await t.test("a cancel that comes after the card refunds no failure", async () => {
    table.dice({ 20: [1] });
    await table.cast(ann, "Mira", "Fireball");
    const [before, { key }] = [standing(), table.lastCard()];
    ann.game.socket.emit("module.leywarden", { type: "cancel", id: key });
    await table.quiet();
    assert.deepEqual([standing(), table.lastCard().card.outcome], [before, "failure"]);
  });

  await t.test("a held cast that was cancelled is withdrawn", async () => {
    await table.houseRules({ all: { hold_all: true } });
    await castInto(table, stalls.server[0]);
    await ann.click(CANCEL);
    stalls.server[1]();
    await table.world.until(() => table.lastCard().card.outcome === "withdrawn");
    await table.houseRules({});
  });

  await t.test("a GM's browser that stays silent counts as gone in the end", async () => {
    const hurried = await table.world.join("Ann", { timerSpeed: 30 });
    table.freeze(gm);
    hurried.actor("Mira").items.getName("Haste").use();
    const { textContent } = await hurried.find(".lw-window-away .lw-warning");
    table.thaw(gm);
    hurried.close();
    assert.match(textContent, /did not answer in time/);
  });

  await t.test("a server that goes while it is waited for is gone, and the summary flags its failed roll", async () => {
    table.dice({ 20: [1] });
    const { casting } = await castInto(table, stalls.server[0]);
    gm.cutSockets();
    await ann.click('.lw-window-away [data-action="anyway"]');
    await casting;
    stalls.server[1]();
    await table.connected();
    await gm.find(".lw-summary", "Its check would have failed.");
  });
});

test("the summary flags each late cast that would have been refused, held or failed", async (t) => {
  const spells = ["Fireball", "Haste", "Magic Missile", "Scorching Ray"];
  const table = await openTable(t, { system: "londolon", party: { Ann: caster({ spells }) } });
  const { GM: gm, Ann: ann } = table.users;
  async function flagsOf(spell, face) {
    gm.close();
    await table.world.settle();
    await table.cast(ann, "Mira", spell, { away: "anyway" });
    table.dice({ 20: [face] });
    await gm.reload();
    await table.connected();
    assert.equal(table.lastCard().card.outcome, "success");
    return (await gm.find(".lw-summary")).querySelector("small")?.textContent;
  }

  assert.equal(await flagsOf("Fireball", 19), undefined);
  assert.equal(await flagsOf("Haste", 1), "Its check would have failed.");
  await table.houseRules({ all: { hold_all: true } });
  assert.equal(await flagsOf("Magic Missile", 19), "It would have been held for a GM.");
  await table.houseRules({});
  await table.api().enrol(gm.actor("Mira"), "candlebre");
  await table.api().adjust(gm.actor("Mira"), { set: { pool: 0 } });
  assert.equal(await flagsOf("Scorching Ray", 19), "It would have been refused.");
});

test("a spell that is paid for after its tab closed gets its button once the server is back", async (t) => {
  const table = await openTable(t, { system: "londolon" });
  table.dice({ 20: [15] });
  await castInto(table, () => table.server.signal("SIGSTOP"));
  table.users.Ann.close();
  table.gm.cutSockets();
  await table.world.settle();
  table.server.signal("SIGCONT");
  await table.connected();

  assert.equal(table.lastCard().delivery, "ready");
});

test("a spell paid for in a tab that then closed gets its button without that browser", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  await table.cast(ann, "Mira", "Fireball", { message: { create: false } });
  gm.onWrite = () => ann.close();

  ann.actor("Mira").items.getName("Shield").use();
  await table.world.until(() => table.lastCard().delivery === "ready");
  gm.onWrite = null;
  const elsewhere = await table.join("Ann", { browser: "Ann's tablet" });
  const points = table.points("Mira");
  await table.press(elsewhere, table.lastCard(elsewhere), "claim");
  elsewhere.close();
  await ann.reload();
  await table.quiet();

  assert.deepEqual([table.points("Mira"), table.usages().length], [points, 1]);
  assert.deepEqual(
    table.cards().map(({ delivery }) => delivery),
    ["live", "claimed"],
  );
});

test("a tab that closes in mid-move loses neither its spell nor its rest", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  const closeDuring = async (move, fate) => {
    ann.closeAtWrite(1, fate);
    move(ann.actor("Mira"));
    await table.world.until(() => ann.isClosed);
    await ann.reload();
    await table.quiet();
  };

  await closeDuring((mira) => mira.items.getName("Shield").use({}, { configure: false }), { lands: false });
  assert.deepEqual([table.points("Mira"), table.usages().length, table.lastCard().delivery], [4, 0, "ready"]);

  table.freeze(table.gm);
  await ann.actor("Mira").longRest({ dialog: false, chat: false });
  await table.world.settle();
  await ann.reload();
  table.gm.close();
  table.thaw(table.gm);
  await table.gm.reload();
  await table.connected();
  await table.world.until(() => !table.queue("Mira").length, { timeout: 15_000 });
  assert.equal(table.points("Mira"), 5);
});

test("a tab that closes while casting anyway pays only if the spell went off", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  for (const [documentName, paid] of [
    ["Actor", 0],
    ["ChatMessage", 1],
  ]) {
    gm.close();
    await table.world.settle();
    ann.onWrite = (write) => write.documentName === documentName && ann.close();
    ann.actor("Mira").items.getName("Shield").use();
    await ann.click('.lw-window-away [data-action="anyway"]');
    await table.world.until(() => ann.isClosed);
    ann.onWrite = null;
    await ann.reload();
    await gm.reload();
    await table.connected();
    assert.deepEqual([table.points("Mira"), table.usages().length], [5 - paid, paid]);
  }
});

test("a further dart whose tab closes as its card is posted gets no button", async (t) => {
  const table = await openTable(t, { party: { Ann: caster({ spells: ["Magic Missile"] }) } });
  const { Ann: ann } = table.users;
  await table.cast(ann, "Mira", "Magic Missile");
  ann.closeAtWrite(1);
  const [activity] = ann.actor("Mira").items.getName("Magic Missile").system.activities.contents;
  activity.use();
  await ann.find(".lw-window-form .leywarden");
  await table.fill(ann, ".lw-window-form", { repeat: true });
  await ann.click('.lw-window-form [data-action="submit"]');
  await table.world.until(() => ann.isClosed);
  await table.quiet();
  await ann.reload();
  await table.quiet();

  assert.deepEqual([table.usages().length, table.lastCard(table.gm, { minor: true }).delivery], [2, "live"]);
});
