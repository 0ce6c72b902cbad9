/** The load: a browser that sends its next command as soon as the last is answered, and others that only listen. */

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { PROTOCOL } from "../foundry-module/client/connection.mjs";
import { SentSections } from "../foundry-module/client/sections.mjs";

export const GM = { id: "0123456789abcdef", name: "Gamemaster", gm: true };
let sent = 0;
const newId = () => Date.now().toString(36) + (sent++).toString(36).padStart(21, "0");

class Browser {
  #answer;
  heard = 0;
  last;

  async open(port, path) {
    this.socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, {
      maxPayload: 0,
      perMessageDeflate: false,
      skipUTF8Validation: true,
    });
    this.socket.on("message", (data) => {
      this.heard++;
      this.last = data;
      this.#answer?.(data);
    });
    await once(this.socket, "open");
    return this;
  }

  /** The first message that `wanted` takes, unparsed, so that the load costs both servers' runs alike. */
  exchange(text, wanted = () => true) {
    return new Promise((resolve) => {
      this.#answer = (data) => {
        if (!wanted(data)) return;
        this.#answer = undefined;
        resolve(data);
      };
      this.socket.send(text);
    });
  }

  async request(message) {
    const id = newId();
    const last = (data) => data.subarray(0, 80).includes(id) && !data.subarray(0, 20).includes("chunk");
    const reply = JSON.parse(await this.exchange(JSON.stringify({ ...message, id }), last));
    if (reply.type === "error") throw new Error(JSON.stringify(reply));
    return reply;
  }
}

/** One table's commands as text, cut where the numbers go. The echo gets whole sheets, so that it has 1 KB to answer. */
class Script {
  constructor(workload, table, sent) {
    const rest = { kind: "rest", length: "long" };
    const day = Array.from({ length: workload.castsPerRest }, (_, n) => workload.casts[n % workload.casts.length]);
    this.actors = Object.keys(table.sheets);
    this.sheets = table.sheets;
    this.lines = [...day, rest].flatMap((command) => this.actors.map((actor) => ({ actor, command })));
    this.next = 0;
    this.sent = sent;
  }

  /** As in the module, a sheet's sections go in full only the first time. */
  text(line) {
    if (line.text) return line.text;
    const { actor, command } = line;
    const sheet = this.sent?.shorten(this.sheets[actor]) ?? this.sheets[actor];
    const text = JSON.stringify({ by: GM, actor, command, time: 0, sheet }).slice(1, -2);
    if (!this.sent || Object.keys(sheet.sections).every((field) => !sheet[field])) line.text = text;
    return text;
  }

  take() {
    return this.lines[this.next++ % this.lines.length];
  }
}

class Player {
  constructor(browsers, script) {
    Object.assign(this, { browsers, browser: browsers[0], script, head: 0, applied: {} });
  }

  message(type, line) {
    const [{ actor }, text] = [line, this.script.text(line)];
    const confirmed = type === "submit" ? `"confirmed":${this.head},` : "";
    return `{"type":"${type}","id":"${newId()}",${confirmed}${text},"applied":${this.applied[actor] ?? 0}}}`;
  }

  /** From now on, all that is sent to the others is counted. */
  begin() {
    for (const browser of this.browsers) browser.heard = 0;
    return this;
  }

  /** Throws unless every listener has been sent, unasked, as many messages as the player, ending on the same one. */
  async checkListeners() {
    const { heard, last } = this.browser;
    const missing = () => this.browsers.some((each) => each.heard !== heard || !each.last.equals(last));
    for (let tries = 0; tries < 500 && missing(); tries++) await sleep(10);
    if (missing()) throw new Error(`Of ${heard} rulings, the listeners got ${this.browsers.map((b) => b.heard)}.`);
  }

  async close() {
    await Promise.all(this.browsers.map(({ socket }) => (socket.close(), once(socket, "close"))));
  }
}

class EchoPlayer extends Player {
  async step() {
    await this.browser.exchange(this.message("submit", this.script.take()));
    return true;
  }
}

class TablePlayer extends Player {
  /** Gives whether it was a cast that was ruled on. Rests, refusals and answers take their time and count for nothing. */
  async step() {
    const line = this.script.take();
    const reply = await this.browser.exchange(this.message("submit", line));
    const found = /^\{"type":"ruled".*?"number":(\d+).*?"outcome":"(\w+)"/.exec(reply.toString("latin1", 0, 400));
    if (!found) throw new Error(reply.toString());
    this.root = this.head = this.applied[line.actor] = Number(found[1]);
    this.outcome = found[2];
    for (let outcome = found[2]; outcome === "asking";) outcome = (await this.amend("answer")).ruling.outcome;
    return line.command.kind === "cast" && found[2] !== "refused";
  }

  async quote() {
    const line = this.script.take();
    if (line.command.kind !== "cast") return false;
    const reply = await this.browser.exchange(this.message("quote", line));
    if (!reply.includes('{"type":"quoted"')) throw new Error(reply.toString());
    return reply.includes('"odds"');
  }

  async amend(action, { root = this.root, revision = this.head, preview = false } = {}) {
    const request = { type: "amend", by: GM, ruling: root, revision, action, preview, confirmed: this.head };
    const reply = await this.browser.request(request);
    if (preview) return reply;
    this.head = reply.ruling.number;
    for (const { actor } of reply.ruling.updates) this.applied[actor] = this.head;
    return reply;
  }

  async close() {
    this.browser.socket.send(JSON.stringify({ type: "confirm", through: this.head }));
    await super.close();
  }
}

export async function joinEcho({ port }, workload, index, listeners) {
  const browsers = [];
  while (browsers.length < listeners) browsers.push(await new Browser().open(port, `/${index}`));
  return new EchoPlayer(browsers, new Script(workload, workload.tables[index])).begin();
}

export async function joinConsole({ port }, table) {
  const browser = await new Browser().open(port, "/ws");
  await browser.request({ type: "hello", protocol: PROTOCOL, token: table.token, role: "console" });
  return browser;
}

export async function joinTable({ port }, workload, index, listeners) {
  const table = workload.tables[index];
  const script = new Script(workload, table, new SentSections());
  const player = new TablePlayer([await new Browser().open(port, "/ws")], script);
  const hello = { type: "hello", protocol: PROTOCOL, token: table.token };
  let welcome;
  await player.browser.exchange(JSON.stringify({ ...hello, id: "hello", role: "foundry" }), (data) => {
    welcome ??= JSON.parse(data);
    return data.includes('"held":true');
  });
  player.head = welcome.head;
  for (const { actor, update } of welcome.casters) player.applied[actor] = update.previous;
  while (player.browsers.length < listeners) player.browsers.push(await joinConsole({ port }, table));
  return player.begin();
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
