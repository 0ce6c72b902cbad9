/** How long one table waits while another makes the heaviest requests that the limits allow. */

import { once } from "node:events";
import { cpSync, existsSync, fsyncSync, mkdtempSync, openSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { GM, joinConsole, joinTable, median, timed } from "./players.mjs";
import { prepare, startServer } from "./processes.mjs";

const ROWS = 10_000;
const PIECE = 500_000;
const PAUSE_MS = 50;
const numbers = (count) => Array.from({ length: count }, (_, n) => n + 1);
const asFile = (value, indent) => Buffer.from(JSON.stringify(value, null, indent));
const surges = (text) => ({
  rows: numbers(ROWS).map((n) => ({ low: n, high: n, text: `${n} ${text}`, damage: String(n - 1) })),
});

/** As Foundry exports it. */
const rollTable = () => ({
  name: "Surges",
  formula: `1d${ROWS}`,
  results: numbers(ROWS).map((n) => ({
    ...{ type: "text", weight: 1, range: [n, n], _id: String(n).padStart(16, "0"), name: "", drawn: false, flags: {} },
    img: "icons/svg/d20-black.svg",
    description: `<p>${n} ${"geese honk ".repeat(30)}\u2014 and leave.</p>`,
    _stats: {
      compendiumSource: null,
      duplicateSource: null,
      exportSource: null,
      coreVersion: "13.351",
      systemId: "dnd5e",
      systemVersion: "5.3.3",
      lastModifiedBy: null,
    },
  })),
});

/** Its cast and its tick are about as long as the limits allow, and its odds run out of their budget. */
function longestSystem(name) {
  const sum = numbers(40).map((n) => `(x * ${n}) % 7`);
  const steps = numbers(7).flatMap(() => [
    { do: "roll", name: "x", dice: "10d20" },
    { do: "add", counter: "strain", amount: sum.slice(0, 30).join(" + ") },
    { do: "outcome", label: "Odd", if: "strain % 2" },
    { do: "add", counter: "heat", amount: "strain", at: "each" },
  ]);
  const rows = numbers(15).map((n) => ({
    low: n,
    high: n,
    text: "Row",
    steps: [{ do: "stop", if: `rank > ${n}` }, ...steps],
  }));
  const counter = { strain: { max: "1000" }, heat: { per: "level" }, veil: { per: "table" } };
  const action = { share: { steps: [{ do: "add", counter: "veil" }] } };
  return { name, counter, action, cast: steps, table: { unused: { rows } }, tick: { often: { every: "turn", steps } } };
}

/** By name, in an order in which each finds what it needs. */
function heavyRequests(player, workload, signIn) {
  const ask = (request) => player.browser.request(request);
  const refused = (request) => ask(request).catch((error) => expect(error, '"code":"invalid"'));
  const submit = async (actor, command, more) => {
    const { ruling } = await ask({ type: "submit", by: GM, actor, command, confirmed: player.head, ...more });
    player.head = ruling?.number ?? player.head;
  };
  const upload = async (bytes) => {
    for (let piece = 0; piece * PIECE < bytes.length; piece++) {
      await ask({ type: "upload", piece, data: bytes.toString("base64", piece * PIECE, (piece + 1) * PIECE) });
    }
    return bytes.length;
  };
  const readTable = async (bytes) => ask({ type: "readtable", sizes: [await upload(bytes)] });
  const configure = async (document) => {
    await upload(Buffer.isBuffer(document) ? document : asFile(document));
    player.head = (await ask({ type: "configure", by: GM, uploaded: "document" })).ruling.number;
  };
  const actors = player.script.actors;
  const [londoner] = actors; // the second table begins with the second system
  const surge = { kind: "act", action: "surge" };
  // A roll on the long table kills, and the dead risk nothing, so each round has a Londolon caster of its own.
  const surgers = actors.filter((_, n) => n % 5 === 0);
  const gear = numbers(500).map((n) => [`item${n}`, ...player.script.sheets[londoner].gear[0].slice(1)]);
  const rehearsal = { by: GM, actor: "scratch", type: "submit", sheet: { ...player.script.sheets[londoner], gear } };
  const steps = numbers(10).map((n) => ({
    ...rehearsal,
    id: String(n),
    command: n > 1 ? workload.casts[1] : { kind: "enrol" },
  }));
  // These are made ahead, or the small table would wait for this process to leave the cores.
  const wideCsv = Buffer.from(`roll,text${",x".repeat(20_000)}\n1,Goose`);
  const longCsv = Buffer.from(
    numbers(ROWS)
      .map((n) => `${n},${"geese honk ".repeat(70)}`)
      .join("\n"),
  );
  const exported = asFile(rollTable(), 2);
  const longRules = asFile({ londolon: { surge_table: surges("word ".repeat(145)) } });
  const first = { root: actors.length + 2, revision: actors.length + 2, preview: true };
  return {
    "signing in": signIn,
    "all casters": () => ask({ type: "roster" }),
    "a clock tick": () => submit("", { kind: "clock" }, { time: 60 }),
    "a preview of the first cast's undo": () => player.amend("undo", first),
    "a search": () => ask({ type: "history", search: "tarrasque" }),
    "a recap": () => ask({ type: "export", format: "recap" }),
    "a CSV of 20,000 columns": () => readTable(wideCsv),
    "a CSV of 10,000 rows": () => readTable(longCsv),
    "a RollTable of 10,000 rows": () => readTable(exported),
    "a message of 300,000 lists": () =>
      refused({ type: "configure", by: GM, document: { a: Array(300_000).fill([]) } }),
    "a rehearsal with 500 items": () => ask({ type: "rehearse", steps }),
    "a house rule for every caster": () => configure({ veylantia: { pool_size: `${player.head % 97} + mod` } }),
    "8 MB of house rules": () => configure(longRules),
    "reading those": () => ask({ type: "rules" }),
    "odds on 10,000 different rows": async () => {
      const { form } = await ask({ type: "quote", by: GM, actor: surgers[0], command: surge });
      if (!form.odds) throw new Error(`There are no odds: ${JSON.stringify(form)}`);
    },
    "a roll on them": () => submit(surgers.shift(), surge),
    "systems at their limits": () => configure({ definitions: numbers(2).map((n) => longestSystem(`Long ${n}`)) }),
    "40 casters joining one": async () => {
      for (const actor of actors.slice(-40)) await submit(actor, { kind: "enrol", system: "long-1" });
    },
    "odds in it": () => ask({ type: "quote", by: GM, actor: actors.at(-1), command: workload.casts[1] }),
    "a cast in it": () =>
      submit(actors.at(-1), workload.casts[1], {
        sheet: { ...player.script.sheets[actors.at(-1)], applied: player.head },
      }),
    "a counter that they share": () => submit(actors.at(-1), { kind: "act", action: "share" }),
    "their ticks": () => submit("", { kind: "clock" }, { time: 600 }),
    "their leaving it": async () => {
      for (const actor of actors.slice(-40)) await submit(actor, { kind: "enrol", system: "londolon" });
      await configure({ definitions: [] });
    },
  };
}

function expect(error, text) {
  if (!error.message.includes(text)) throw error;
}

/** For how long a virtual machine's host has kept the cores from it, as Linux counts that. */
const stolenMs = () => (existsSync("/proc/stat") ? 10 * readFileSync("/proc/stat", "utf8").split(/\s+/)[8] : 0);

/** A server on a copy of the data, with the small table casting. `during` gives that table's waits. */
async function watchedServer(workload) {
  const data = mkdtempSync(`${workload.data}-`);
  cpSync(workload.data, data, { recursive: true });
  fsyncSync(openSync(`${data}/ledger.sqlite`, "r+")); // or the server's commits would wait behind the copy
  const server = await startServer({ data });
  const workerData = { server: { port: server.port }, workload: { ...workload, tables: [workload.tables[0]] } };
  const bystander = new Worker(new URL("bystander.mjs", import.meta.url), { workerData });
  const waits = async () => (bystander.postMessage(null), (await once(bystander, "message"))[0]);
  const during = async (work) => {
    await waits();
    const before = stolenMs();
    return { own: await timed(work), ...(await waits()), paused: stolenMs() - before >= PAUSE_MS };
  };
  return { server, during, stop: () => bystander.terminate().then(server.stop) };
}

/** For each request, the median over the rounds of its own time and of the other table's longest wait. */
export async function stalls({ casters, rulings, rounds }) {
  const workload = prepare(1, 5, 0, casters, rulings);
  const measured = {};
  let watched, player;
  const measure = async (name, work) => (measured[name] ??= []).push(await watched.during(work));

  // A server loads a table only once, so each round of that needs a new one.
  for (let round = 0; round < rounds; round++) {
    await player?.close();
    await watched?.stop();
    watched = await watchedServer(workload);
    await measure("nothing", () => sleep(1000));
    await measure("loading the table", async () => (player = await joinTable(watched.server, workload, 1, 1)));
  }
  const { server } = watched;
  const requests = heavyRequests(player, workload, async () => {
    (await joinConsole(server, workload.tables[1])).socket.close();
  });
  for (let round = 0; round < rounds; round++) {
    for (const [name, request] of Object.entries(requests)) await measure(name, request);
  }
  const megabytes = server.megabytes();
  await player.close();
  await watched.stop();

  // A round in which the host paused the machine says nothing of the server, and counts only if there is no other.
  const counted = (all) => (all.every((each) => each.paused) ? all : all.filter((each) => !each.paused));
  const typical = (all, key) => Number(median(counted(all).map((each) => each[key])).toPrecision(3));
  const rows = Object.entries(measured).map(([request, all]) => ({
    request,
    ms: typical(all, "own"),
    otherWaits: typical(all, "longest"),
    pausedRounds: all.filter((each) => each.paused).length,
  }));
  return { rows, cast: typical(measured.nothing, "usual"), megabytes };
}
