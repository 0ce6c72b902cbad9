import assert from "node:assert/strict";
import { test } from "node:test";
import { caster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const SURGER = { party: { Ann: caster({ spells: ["Cone of Cold", "Shield"] }) }, gms: ["GM", "Co-GM"] };

for (const [write, lands] of [
  [1, false],
  [1, true],
  [2, false],
  [2, true],
]) {
  test(`closing the GM's tab as write ${write} ${lands ? "lands" : "is lost"} still gives one ruling`, async (t) => {
    const table = await openTable(t, SURGER);
    const { GM: gm, Ann: ann } = table.users;
    table.dice({ 20: [18], 6: [1, 1, 2, 2, 4], 4: [3] });
    gm.closeAtWrite(write, { lands });
    table.gm = table.users["Co-GM"];

    const { result } = await table.cast(ann, "Mira", "Cone of Cold", { options: { surge: true } });

    assert.ok(gm.isClosed && result.message);
    assert.deepEqual([table.points("Mira"), table.hp("Mira")], [0, [22, 22]]);
    assert.deepEqual([table.cards().length, table.usages().length], [1, 1]);
  });
}

test("a frozen GM loses the lease, and writes nothing when it thaws", async (t) => {
  const table = await openTable(t, SURGER);
  const { GM: gm, "Co-GM": other } = table.users;
  const by = { id: other.userId, name: other.name, gm: true };
  table.freeze(gm);
  table.gm = other;

  await table.request({
    type: "submit",
    by,
    actor: other.actor("Mira").uuid,
    command: { kind: "adjust", add: { hp: -5 } },
  });
  await table.connected();
  assert.deepEqual(table.hp("Mira"), [27, 32]);
  const writes = gm.writes;
  table.thaw(gm);
  await table.quiet();

  assert.equal(gm.writes, writes);
  assert.deepEqual([table.hp("Mira"), table.cards().length], [[27, 32], 1]);
});

test("a GM's second tab and an unpaired GM both cast through the tab with the lease", async (t) => {
  const table = await openTable(t);
  const secondTab = await table.world.join("GM", { gm: true });
  const guest = await table.join("Guest GM", { gm: true });

  await table.cast(secondTab, "Mira", "Shield");
  await table.cast(guest, "Mira", "Fireball");

  assert.deepEqual([table.points("Mira"), table.cards().length], [3, 2]);
});

test("a restored world asks the GM, and replays nothing", async (t) => {
  const table = await openTable(t);
  const backup = table.world.snapshot();
  table.dice({ 6: [4] });
  await table.act(table.users.Ann, "Mira", "cannibalize");

  await table.world.restore(backup);
  const gm = (table.gm = await table.join("GM", { gm: true }));
  await gm.find(".lw-window-ledger", "disagree about Mira");
  assert.deepEqual([table.api().status(), table.points("Mira")], ["stale", 5]);
  await gm.click('.lw-window-ledger [data-action="adopt"]');
  await table.connected();

  assert.deepEqual([table.points("Mira"), table.hp("Mira")], [6, [32, 32]]);
  await table.cast(gm, "Mira", "Shield");
  assert.equal(table.points("Mira"), 5);
});

test("a copy of the world does not connect until the GM gives it a table of its own", async (t) => {
  const table = await openTable(t);
  await table.cast(table.users.Ann, "Mira", "Shield");
  const copy = new table.constructor(table.server, table.world.copy({ id: "test-world-copy" }));

  const gm = (copy.gm = await copy.join("GM", { gm: true }));
  await gm.find(".lw-window-ledger", "is a copy");
  assert.equal(gm.sockets.length, 0);
  await gm.click('.lw-window-ledger [data-action="new-table"]');
  await copy.setUp(gm, { code: await table.server.pairingCode(), system: "veylantia" });

  assert.deepEqual([copy.points("Mira"), table.points("Mira")], [5, 4]);
});

test("the next GM reports what the last one really applied, so that undo is exact", async (t) => {
  const table = await openTable(t, SURGER);
  const { GM: gm, Ann: ann } = table.users;
  await ann.actor("Mira").update({ "system.attributes.hp.value": 2 });
  await table.quiet();
  table.dice({ 6: [6] });
  gm.closeAtWrite(2);
  table.gm = table.users["Co-GM"];

  await table.act(ann, "Mira", "cannibalize");
  await table.override(table.lastCard(), "undo");

  assert.ok(gm.isClosed);
  assert.deepEqual(table.hp("Mira"), [2, 32]);
});

test("exhaustion that a closing tab stored but did not show is finished by the next GM", async (t) => {
  const table = await openTable(t, SURGER);
  const { GM: gm, "Co-GM": other } = table.users;
  gm.closeAtWrite(2);
  table.gm = other;

  await table.api().adjust(other.actor("Mira"), { add: { exhaustion: 2 } });
  await table.connected();

  assert.ok(gm.isClosed);
  assert.equal(other.actor("Mira").system.attributes.exhaustion, 2);
});
