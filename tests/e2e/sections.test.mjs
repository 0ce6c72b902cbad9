/** The module's connection against the real server: a sheet's long parts cross once, and both sides see them whole. */

import assert from "node:assert/strict";
import { test } from "node:test";
import WebSocket from "ws";
import { Connection, pair } from "../../foundry-module/client/connection.mjs";
import { Server } from "../support/server.mjs";

const by = { id: "gm", name: "Greta", gm: true };
const spellsCalled = (word) => Array.from({ length: 300 }, (_, n) => [`${word}-${n}`, `${word} ${n}`, 1]);
const sheetWith = (spells) => ({
  ...{ name: "Mage", edition: "2014", level: 5, proficiency: 3, ability: "int", hp: 9, max_hp: 9, slots: [] },
  abilities: { str: 8, dex: 10, con: 10, int: 16, wis: 10, cha: 10 },
  spells,
});

test("a sheet's sections", async (t) => {
  const server = await Server.start();
  t.after(() => server.remove());
  const [sent, heard] = [[], []];
  globalThis.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.on("message", (data) => heard.push(data.toString()));
    }

    send(text) {
      sent.push(text);
      super.send(text);
    }
  };
  const { token } = await pair(server.url, { code: server.code, label: "Test" });
  const connection = new Connection({ url: server.url, token, role: "foundry" });
  t.after(() => connection.close());
  await new Promise((resolve) => connection.on("lease", resolve));
  await connection.request({ type: "configure", by, system: "londolon" });
  const enrol = (actor, sheet) => connection.request({ type: "submit", by, actor, command: { kind: "enrol" }, sheet });
  const firstSpells = async () =>
    (await connection.request({ type: "roster" })).casters.map((c) => c.sheet.spells[0][0]);

  await t.test("are sent once for a crowd of tokens, in each direction", async () => {
    for (let n = 0; n < 45; n++) await enrol(`token${n}`, sheetWith(spellsCalled("frost")));
    assert.deepEqual(await firstSpells(), Array(45).fill("frost-0"));
    assert.equal(sent.join().split('"frost-299"').length - 1, 1);
    assert.equal(heard.join().split('"frost-299"').length - 1, 1);
  });

  await t.test("are sent again if the message that had them was refused unread", async () => {
    const sheet = sheetWith(spellsCalled("flame"));
    await assert.rejects(enrol("late", { ...sheet, level: -1 }), { code: "malformed" });
    await enrol("late", sheet);
    assert.equal((await firstSpells()).at(-1), "flame-0");
  });
});
