import assert from "node:assert/strict";
import { test } from "node:test";
import { openTable } from "./table.mjs";

test("a spell goes off before its caster is written only if the ruling changes nothing there", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const written = [];
  for (const client of [gm, ann]) client.onWrite = ({ documentName }) => written.push(`${client.name} ${documentName}`);
  // midi-qol writes its card more than once.
  const firstWrites = () => [...new Set(written.splice(0))];
  const click = (spell) => ann.actor("Mira").items.getName(spell).use({ subsequentActions: false });
  const applied = () => JSON.parse(gm.actor("Mira").flags.leywarden.state).applied;

  await click("Shield");
  assert.deepEqual(firstWrites(), ["GM ChatMessage", "GM Actor", "Ann ChatMessage"]);
  await table.quiet();

  await click("Fire Bolt");
  await table.world.until(() => applied() === table.lastCard().number);
  assert.deepEqual(firstWrites(), ["GM ChatMessage", "Ann ChatMessage", "GM Actor"]);

  // The next cast does not overtake that write, and a GM who leaves before it makes it on returning.
  await click("Fire Bolt");
  await click("Shield");
  assert.deepEqual([table.points("Mira"), applied()], [3, table.lastCard().number]);
  await click("Fire Bolt");
  await gm.reload();
  await table.connected();
  assert.deepEqual([table.points("Mira"), applied(), table.usages().length], [3, table.lastCard().number, 5]);
  assert.equal(table.lastCard().delivery, "live");
});

test("a cast with no dialog reads the sheet once, in the GM's browser", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const readers = [];
  for (const client of [gm, ann]) {
    // Each reading asks for the edition.
    const { settings } = client.game;
    const get = settings.get.bind(settings);
    settings.get = (...key) => {
      if (/at edition .*\n\s*at readSheet /.test(new Error().stack)) readers.push(client.name);
      return get(...key);
    };
  }
  await ann.actor("Mira").items.getName("Fire Bolt").use({ subsequentActions: false });
  assert.deepEqual(readers, ["GM"]);
  await table.quiet();
});

test("the first request of a click may be its ruling", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const click = (spell) => ann.actor("Mira").items.getName(spell).use();
  const standing = () => [table.points("Mira"), table.usages().length, table.queue("Mira")];
  const pending = () => Object.keys(JSON.parse(ann.game.settings.get("leywarden", "owed") || "{}"));
  t.afterEach(() => table.rest(ann, "Mira"));

  for (const [button, paid] of [
    ["anyway", 1],
    ["retry", 1],
    ["cancel", 0],
  ]) {
    await t.test(`when its answer is lost, "${button}" pays for ${paid}`, async () => {
      const [points, usages] = standing();
      const head = (await table.request({ type: "roster" })).head;
      table.server.signal("SIGSTOP");
      const casting = click("Shield");
      await ann.find(".lw-window-waiting");
      gm.cutSockets();
      await ann.find(".lw-window-away .lw-warning");
      table.server.signal("SIGCONT");
      await table.connected();
      assert.equal((await table.request({ type: "roster" })).head, head + 1);
      await table.attend(ann, casting, { away: button });
      assert.deepEqual([standing(), pending()], [[points - paid, usages + paid, []], []]);
    });
  }

  await t.test("a form that comes late is not taken for the answer to the cast", async () => {
    const usages = table.usages().length;
    const { connection } = await table.session();
    await table.api().enrol(gm.actor("Mira"), "londolon");
    const request = connection.request;
    connection.request = function (message) {
      if (message.command?.kind !== "cast" || message.form) return request.call(this, message);
      delete connection.request;
      return Promise.resolve({ type: "quoted", id: message.id, form: { title: "Fireball", ask: true } });
    };
    table.dice({ 20: [15] });
    const { windows } = await table.cast(ann, "Mira", "Fireball");
    assert.deepEqual([windows, table.usages().length], [["form"], usages + 1]);
  });

  await t.test("a form that is closed leaves nothing behind", async () => {
    const [{ head }, writes] = [await table.request({ type: "roster" }), ann.writes];
    const { windows } = await table.cast(ann, "Mira", "Haste", { options: false });
    assert.deepEqual([windows, pending(), ann.writes], [["form"], [], writes]);
    assert.equal((await table.request({ type: "roster" })).head, head);
  });

  await t.test("nor does a cast that never left the browser", async () => {
    await table.stopServer();
    const writes = ann.writes;
    await table.cast(ann, "Mira", "Haste", { away: "cancel" });
    assert.deepEqual([pending(), ann.writes], [[], writes]);
    await table.startServer();
  });
});
