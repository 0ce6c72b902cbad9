import assert from "node:assert/strict";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { caster, createWorld } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const light = (client) => client.document.querySelector(".lw-light").textContent;
const told = (client) => client.notifications.map(({ message }) => message).join("\n");

test("one window pairs and picks the system, and the party's casters get their panels", async (t) => {
  const party = { Ann: caster(), Bob: caster({ name: "Brak", class: "fighter", spells: [] }) };
  const table = await openTable(t, { system: null, party });
  const { GM: gm, Ann: ann } = table.users;
  assert.match(told(gm), /not set up yet/);
  assert.match(light(ann), /not paired/);

  await table.setUp(gm, { code: table.server.code, system: "veylantia", address: `127.0.0.1:${table.server.port}` });

  assert.deepEqual([table.points("Mira", undefined, ann), table.panel("Brak")], [5, null]);
  assert.match(light(gm) + light(ann), /connected.*connected/);
  await table.stopServer();
  assert.match(light(ann), /server away/);
});

test("a wrong code is explained and stores nothing", async (t) => {
  const table = await openTable(t, { system: null });
  const { gm } = table;
  table.api().openSetup();

  await gm.fill('[name="address"]', table.server.page);
  await gm.fill('[name="code"]', "AAAAA-AAAAA");

  assert.match((await gm.find(".lw-window-setup .lw-problem:not([hidden])")).textContent, /code/i);
  assert.deepEqual([gm.game.settings.get("leywarden", "table"), gm.game.settings.get("leywarden", "keys")], ["", ""]);
});

test("the typed address is honoured, and an https page explains a remote ws:// before trying it", async (t) => {
  const world = createWorld({ test: t });
  const urlIn = async (origin) =>
    (await (await world.join("GM", { gm: true, origin })).import(moduleFile("world/pairing.mjs"))).socketUrl;
  const [onHttp, onHttps] = [await urlIn("http://localhost:30000"), await urlIn("https://foundry.example")];

  assert.equal(onHttp("http://box.example:9000"), "ws://box.example:9000/ws");
  assert.equal(onHttp("https://box.example/magic/"), "wss://box.example/magic/ws");
  assert.equal(onHttp(" wss://box.example/ws "), "wss://box.example/ws");
  assert.equal(onHttp("localhost"), "ws://localhost:8765/ws");
  assert.equal(onHttps("http://127.0.0.1:8765/module.json"), "ws://127.0.0.1:8765/ws");
  assert.throws(() => onHttps("ws://box.example:8765"), /https page/);
  assert.throws(() => onHttp("ftp://box.example"), /not an address/);
});

test("a revoked browser says not paired and stops trying", async (t) => {
  const table = await openTable(t, { gms: ["GM", "Co-GM"] });
  const other = table.users["Co-GM"];
  const { browsers } = await table.request({ type: "browsers" });

  await table.request({ type: "browsers", revoke: browsers.find(({ own }) => !own).id });
  await other.find(".lw-light", "not paired");
  await table.quiet();

  assert.match(told(other), /not paired any more/);
  assert.equal(other.sockets.length, 0);
});

test("an unknown class and a rival module each get a notice", async (t) => {
  const modules = [moduleFile(""), { id: "dnd5e-spellpoints", title: "Spell Points" }];
  const table = await openTable(t, { party: { Ann: caster({ class: "witch" }) }, world: { modules } });
  const { gm } = table;

  assert.match(told(gm), /Mira's class Witch/);
  assert.match(told(gm), /Spell Points also changes what spells cost/);
});

test("a module and a server of different versions tell the GM which to update, and how", async (t) => {
  const table = await openTable(t, { party: {} });
  const { gm } = table;
  assert.doesNotMatch(told(gm), /older/);

  for (const [version, step] of [
    ["0.0.9", /module is older[^]*Add-on Modules and click Update[^]*module is 0\.0\.9/],
    ["10.0.0", /server is older[^]*double-click its launcher[^]*module is 10\.0\.0/],
  ]) {
    gm.game.modules.get("leywarden").version = version;
    (await table.session()).restart();
    await table.connected();
    assert.match(gm.notifications.at(-1).message, step);
  }
});

test("a server of the first release, which names no step, is explained in play and in set-up", async (t) => {
  const table = await openTable(t, { party: {} });
  const { gm } = table;
  // These are its two answers, as release 0.1.0 gives them.
  const answers = {
    hello: { code: "version", message: ["The module and the server are different versions. Update the older one."] },
    inspect: {
      code: "malformed",
      message: ["The message cannot be read: {cause}", { cause: "Invalid value 'inspect' - at `type`" }],
    },
  };
  await table.stopServer();
  const old = new WebSocketServer({ host: "127.0.0.1", port: table.server.port });
  t.after(() => old.close());
  old.on("connection", (socket) =>
    socket.on("message", (text) => socket.send(JSON.stringify({ type: "error", ...answers[JSON.parse(text).type] }))),
  );
  const step = /server is older[^]*double-click its launcher/;

  await gm.find(".lw-light", "wrong version");
  assert.match(told(gm), step);
  table.api().openSetup();
  await gm.find(".lw-window-setup .lw-problem:not([hidden])");
  gm.document.querySelector(".lw-window-setup .lw-problem").hidden = true;
  await gm.fill('.lw-window-setup [name="code"]', "AAAAA-AAAAA");
  assert.match((await gm.find(".lw-window-setup .lw-problem:not([hidden])")).textContent, step);
});
