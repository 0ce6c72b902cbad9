import assert from "node:assert/strict";
import { test } from "node:test";
import { openTable } from "./table.mjs";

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
      return Promise.resolve({ type: "quoted", id: message.id, form: { title: "Fireball" } });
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
