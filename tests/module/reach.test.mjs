import assert from "node:assert/strict";
import { test } from "node:test";
import { whyUnreachable } from "../../foundry-module/client/reach.mjs";

const PLAIN = /^No Leywarden server answers at https?:\S+$/;
const START_IT = /^No Leywarden server answers at http:..localhost:1\. Double-click/;

// The page, the server, the browser's permissions, and what the GM is told.
const CASES = [
  ["https://table.example", "ws://localhost:1", { "loopback-network": "prompt" }, /allow it and try again/],
  ["https://table.example", "ws://127.0.0.1:1", { "loopback-network": "denied" }, /This browser blocks/],
  ["https://table.example", "wss://192.168.1.5", { "local-network": "denied" }, /This browser blocks/],
  ["http://table.example", "ws://localhost:1", { "loopback-network": "denied" }, /a page without https/],
  ["https://table.example", "ws://localhost:1", { "loopback-network": "granted" }, START_IT],
  ["https://table.example", "ws://localhost:1/ws", {}, START_IT],
  ["https://table.example", "wss://referee.example", { "local-network": "denied" }, PLAIN],
  ["http://192.168.1.4:30000", "ws://192.168.1.5:1", { "local-network": "denied" }, PLAIN],
  ["http://localhost:30000", "ws://localhost:1", { "loopback-network": "prompt" }, START_IT],
];

test("a browser that keeps the page from the server is named as the cause", async () => {
  for (const [page, server, states, told] of CASES) {
    const query = async ({ name }) => (states[name] ? { state: states[name] } : Promise.reject(new TypeError(name)));
    globalThis.location = new URL(page);
    Object.defineProperty(globalThis, "navigator", { value: { permissions: { query } }, configurable: true });
    assert.match(await whyUnreachable(server), told, `${page} to ${server}`);
  }
});
