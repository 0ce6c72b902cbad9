import assert from "node:assert/strict";
import { test } from "node:test";
import { openTable } from "./table.mjs";

const summaries = (client) =>
  client.game.messages.filter((message) => message.flags.leywarden?.summary && message.visible);

/** After Burnout, Mira has 19 of 32 hit points and outside healing is halved. */
async function burntOut(t) {
  const table = await openTable(t, { system: "mana-check" });
  table.dice({ 20: [2] });
  await table.cast(table.users.Ann, "Mira", "Fireball", { answers: ["burnout"] });
  return table;
}

test("casts and rests made with the server away settle in order, with one summary", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  await table.stopServer();

  const declined = await table.cast(ann, "Mira", "Haste", { away: "cancel" });
  const { result } = await table.cast(ann, "Mira", "Shield", { away: "anyway" });
  await table.rest(ann, "Mira");
  await table.cast(ann, "Mira", "Fireball", { away: "anyway" });
  assert.equal(declined.result, undefined);
  assert.match(ann.card(result.message.id).textContent, /Not paid yet/);
  assert.deepEqual(
    table.queue("Mira").map(({ command }) => command.kind),
    ["cast", "rest", "cast"],
  );

  await table.startServer();

  assert.deepEqual([table.points("Mira"), table.queue("Mira"), table.slots("Mira").spell3], [4, [], 2]);
  assert.deepEqual(
    table.cards().map(({ kind, unsettled }) => [kind, unsettled]),
    [
      ["cast", true],
      ["rest", true],
      ["cast", true],
    ],
  );
  assert.doesNotMatch(ann.card(result.message.id).textContent, /Not paid yet/);
  assert.doesNotMatch(table.lastCard(ann).text, /Cast it now|Not paid yet/);
  assert.match(table.lastCard(ann).text, /Settled late/);
  assert.deepEqual([summaries(gm).length, summaries(ann).length], [1, 0]);

  await gm.click('.lw-summary [data-action="undo"]');
  await gm.find(".lw-window-override .lw-form:not([aria-busy])");
  await gm.click('.lw-window-override [data-action="apply"]');
  await table.closed(gm, "override");
  await table.quiet();
  assert.equal(table.points("Mira"), 5);
});

test("with no GM the player is told so, and the next GM settles it", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  gm.close();
  await table.world.settle();

  const casting = ann.actor("Mira").items.getName("Shield").use();
  await ann.find(".lw-window-away", "No GM is connected");
  await table.attend(ann, casting, { away: "anyway" });
  await gm.reload();
  await table.connected();

  assert.deepEqual([table.points("Mira"), table.cards().length, table.usages().length], [4, 1, 1]);
});

test("a reload between the ruling and the spell leaves the one-shot button", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  gm.onWrite = () => ann.close();

  ann.actor("Mira").items.getName("Shield").use();
  await table.world.until(() => table.points("Mira") === 4);
  gm.onWrite = null;
  await ann.reload();
  await table.quiet();
  await table.press(ann, table.lastCard(ann), "claim");

  assert.deepEqual([table.points("Mira"), table.usages().length], [4, 1]);
});

test("an unsettled cast that dnd5e aborts is never charged", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  await table.stopServer();
  ann.Hooks.once("dnd5e.activityConsumption", () => false);

  await table.cast(ann, "Mira", "Shield", { away: "anyway" });
  await table.startServer();

  assert.deepEqual([table.points("Mira"), table.cards().length, table.queue("Mira")], [5, 0, []]);
});

test("healing and damage that landed as they came are netted out when ruled on", async (t) => {
  const table = await burntOut(t);
  const mira = table.users.Ann.actor("Mira");
  await table.stopServer();

  await mira.applyDamage(-10);
  await mira.applyDamage(3);
  await table.quiet();
  assert.deepEqual(table.hp("Mira"), [26, 32]);
  await table.startServer();

  assert.deepEqual([table.hp("Mira"), table.queue("Mira")], [[21, 32], []]);
});

test("healing that landed is netted out even if the server had ruled on it after all", async (t) => {
  const table = await burntOut(t);
  table.server.signal("SIGSTOP");

  await table.users.Ann.actor("Mira").applyDamage(-10);
  await table.world.until(() => table.hp("Mira")[0] === 29);
  table.server.signal("SIGCONT");
  await table.connected();

  assert.deepEqual([table.hp("Mira"), table.queue("Mira")], [[24, 32], []]);
});

test("damage from before a long rest is not taken again after it", async (t) => {
  const table = await burntOut(t);
  const { Ann: ann } = table.users;
  await table.stopServer();

  await ann.actor("Mira").applyDamage(8);
  await table.quiet();
  await table.rest(ann, "Mira");
  await table.startServer();

  assert.deepEqual([table.hp("Mira"), table.queue("Mira")], [[32, 32], []]);
});

test("unruled healing that a ruling pushes against the maximum is still netted out in full", async (t) => {
  const table = await burntOut(t);
  const mira = table.users.Ann.actor("Mira");
  await table.stopServer();

  for (const amount of [-8, 10, -15]) {
    await mira.applyDamage(amount);
    await table.quiet();
  }
  await table.startServer();

  assert.deepEqual(table.hp("Mira"), [19 + 4 - 10 + 7, 32]);
});

test("a ruling that was left unapplied takes nothing after a long rest that followed it", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  gm.closeAtWrite(1, { lands: false });
  table.api().adjust(gm.actor("Mira"), { add: { hp: -5 } });
  await table.world.until(() => gm.isClosed);
  await table.world.settle();

  await table.rest(ann, "Mira");
  await gm.reload();
  await table.connected();

  assert.deepEqual(
    [table.hp("Mira"), table.cards().map(({ kind }) => kind)],
    [
      [32, 32],
      ["adjust", "rest"],
    ],
  );
});

test("a rest that is still on its way keeps an earlier ruling from landing on top of it", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  table.server.signal("SIGSTOP");
  table.api().adjust(gm.actor("Mira"), { add: { hp: -5 } });
  await table.world.settle();

  await ann.actor("Mira").longRest({ dialog: false, chat: false });
  await table.world.settle();
  table.server.signal("SIGCONT");
  await table.quiet();

  assert.deepEqual([table.hp("Mira"), table.queue("Mira"), summaries(gm).length], [[32, 32], [], 0]);
  assert.deepEqual([table.lastCard().kind, table.lastCard().unsettled], ["rest", undefined]);
});

test("a rest whose tab closes before reporting it is still ruled on", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  await table.cast(ann, "Mira", "Shield");
  ann.closeAtWrite(1);

  ann.actor("Mira").longRest({ dialog: false, chat: false });
  await table.world.until(() => table.lastCard().kind === "rest", { timeout: 15_000 });
  await table.quiet();

  assert.deepEqual([table.points("Mira"), table.queue("Mira")], [5, []]);
});

test("a refused cast that went off anyway is charged once, even if it is settled twice", async (t) => {
  const table = await openTable(t, { system: "mana-check", gms: ["GM", "Co-GM"] });
  const { GM: gm, Ann: ann } = table.users;
  await table.api().adjust(gm.actor("Mira"), { set: { pool: 0 } });
  await table.quiet();
  ann.game.socket.emit = (
    (emit) =>
    (channel, message, ...rest) => {
      if (message.request?.type === "submit") table.server.signal("SIGSTOP");
      emit(channel, message, ...rest);
    }
  )(ann.game.socket.emit);
  const gms = [gm, table.users["Co-GM"]];
  const closed = () => gms.find((each) => each.isClosed);
  for (const each of gms)
    each.onWrite = ({ entries }) => JSON.stringify(entries).includes('unsettled":false') && !closed() && each.close();

  const casting = ann.actor("Mira").items.getName("Fireball").use({}, { configure: false });
  await ann.find(".lw-window-waiting");
  for (const each of gms) each.cutSockets();
  await ann.click('.lw-window-away [data-action="anyway"]');
  await casting;
  table.server.signal("SIGCONT");
  await table.world.until(closed, { timeout: 15_000 });
  table.gm = gms.find((each) => !each.isClosed);
  await table.connected();

  const casts = table.cards().filter(({ kind }) => kind === "cast");
  assert.deepEqual([casts.map(({ amendment }) => amendment), table.queue("Mira")], [["settle"], []]);
});
