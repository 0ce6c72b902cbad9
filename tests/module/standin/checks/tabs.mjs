import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { WebSocketServer } from "ws";
import { createWorld } from "../index.mjs";
import { same, seatTable } from "./table.mjs";

function writeProbeModule(t) {
  const folder = mkdtempSync(path.join(tmpdir(), "probe-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const manifest = { id: "probe", socket: true, esmodules: ["main.mjs"], languages: [{ lang: "en", path: "en.json" }] };
  writeFileSync(path.join(folder, "module.json"), JSON.stringify(manifest));
  writeFileSync(path.join(folder, "en.json"), JSON.stringify({ "PROBE.Hello": "Hello, {name}" }));
  const script = `globalThis.heard = [];
    for (const hook of ["init", "i18nInit", "setup", "ready"]) Hooks.once(hook, () => heard.push(hook));
    game.socket.on("module.probe", (data, sender) => heard.push([data, game.users.get(sender).name]));
    game.settings.register("probe", "secret", { scope: "client", type: String, default: "" });
    game.settings.register("probe", "shared", { scope: "world", default: 0, onChange: (value) => heard.push(value) });`;
  writeFileSync(path.join(folder, "main.mjs"), script);
  return folder;
}

describe("tabs", () => {
  test("each loads its own copy of a module, and the relay names the sender and has no echo", async (t) => {
    const { world, gm, ann } = await seatTable(t, { modules: [writeProbeModule(t)] });

    ann.game.socket.emit("module.probe", { n: 1 });
    await world.settle();

    same(ann.window.heard, ["init", "i18nInit", "setup", "ready"]);
    same(gm.window.heard.slice(4), [[{ n: 1 }, "Ann"]]);
    assert.equal(ann.game.i18n.format("PROBE.Hello", { name: "Ann" }), "Hello, Ann");
  });

  test("client settings stay with a browser and world settings reach everyone", async (t) => {
    const { world, gm, ann } = await seatTable(t, { modules: [writeProbeModule(t)] });
    await gm.game.settings.set("probe", "secret", "token");
    await gm.game.settings.set("probe", "shared", 7);

    const tabs = [await gm.reload(), await world.join("GM"), await world.join("GM", { browser: "laptop" }), ann];

    same(
      tabs.map((tab) => tab.game.settings.get("probe", "secret")),
      ["token", "token", "", ""],
    );
    assert.equal(ann.window.heard.at(-1), 7);
  });

  test("a user is connected until their last tab closes", async (t) => {
    const { world, gm, ann } = await seatTable(t);
    const secondTab = await world.join("GM");
    await world.join("Deputy", { gm: true });
    const seen = [];
    ann.Hooks.on("userConnected", (user, active) => seen.push([user.name, active, ann.game.users.activeGM.name]));

    for (const tab of [gm, secondTab]) tab.close();
    await world.settle();

    same(seen, [["GM", false, "Deputy"]]);
    assert.equal(ann.document.querySelectorAll("#players .player").length, 2);
  });

  for (const lands of [true, false]) {
    test(`a tab closed at a write that ${lands ? "lands" : "is lost"} never goes on`, async (t) => {
      const { world, gm, ann, id, actor } = await seatTable(t);
      const reached = [];
      ann.closeAtWrite(2, { lands });
      ann.window.setTimeout(() => reached.push("timer"), 200);

      (async () => {
        for (const name of ["One", "Two", "Three"]) reached.push((await actor.update({ name })).name);
      })();
      await sleep(250);
      await world.settle();

      same([reached, gm.actor(id).name], [["One"], lands ? "Two" : "One"]);
    });
  }

  test("a frozen tab catches up when it thaws", async (t) => {
    const { world, gm, id, actor } = await seatTable(t);
    gm.freeze();
    await actor.update({ name: "Changed" });
    await world.settle();
    assert.equal(gm.actor(id).name, "Mira");

    gm.thaw();
    await world.settle();

    assert.equal(gm.actor(id).name, "Changed");
  });

  test("a websocket sends the page's origin and dies with its tab", async (t) => {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    t.after(() => server.close());
    await once(server, "listening");
    const { world, gm } = await seatTable(t, { origin: "https://table.example" });
    const heard = [];

    new gm.window.WebSocket(`ws://127.0.0.1:${server.address().port}`).onmessage = ({ data }) => heard.push(data);
    const [peer, request] = await once(server, "connection");
    peer.send("hello");
    await world.until(() => heard.length);
    gm.close();
    const [code] = await once(peer, "close");

    same([request.headers.origin, heard, code], ["https://table.example", ["hello"], 1006]);
  });

  test("errors in hooks, timers and DOM listeners are recorded", async (t) => {
    const { world, ann } = await seatTable(t);
    const fail = (message) => () => assert.fail(message);
    ann.Hooks.on("probe", fail("hook"));
    ann.document.body.addEventListener("click", fail("listener"));

    ann.Hooks.callAll("probe");
    ann.document.body.click();
    ann.window.setTimeout(fail("timer"));
    await world.until(() => ann.errors.length === 3);

    same(
      world.errors.splice(0).map(({ cause }) => cause.message),
      ["hook", "listener", "timer"],
    );
  });
});

test("with shared code, each tab has its own state and a closed tab is freed", async (t) => {
  setFlagsFromString("--expose-gc");
  const world = createWorld({ test: t, sharedCode: true, system: null, modules: [] });
  const [ann, bob] = [await world.join("Ann"), await world.join("Bob")];
  assert.deepEqual([ann.game.user.name, bob.game.user.name], ["Ann", "Bob"]);

  const first = new WeakRef(ann.Hooks);
  for (let reloads = 0; reloads < 12; reloads++) await ann.reload();
  runInNewContext("gc")();
  assert.equal(first.deref(), undefined);
});
