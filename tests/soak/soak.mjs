/** Runs the server and kills it again and again, while other processes play at its tables. See docs/testing.md. */

import { fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Launcher } from "./processes.mjs";
import { Random } from "./random.mjs";

const USAGE = "Usage: scripts/soak --seconds N [--seed N] [--rulings N --kills N] [--tables N] [--module DIR]";
const FAULTS = ["lost", "duplicated", "diverged"];
const FAULTS_SHOWN = 40;
const UPTIME_MS = { least: 200, most: 5000 };
const OUTAGE_MS = [200, 3000];
const NODE_FLAGS = ["--experimental-vm-modules", "--no-warnings", "--max-old-space-size=8192"];
/** Every tab has its own copy of the code, and optimising each copy costs more than it saves. */
const SPEED_FLAGS = ["--no-opt", "--always-sparkplug", "--max-semi-space-size=32"];
const TABLES_PER_PROCESS = 5;
const PROGRESS_MS = 30_000;

function readOptions() {
  const numbers = ["seconds", "seed", "rulings", "kills", "tables"];
  try {
    const { values } = parseArgs({
      options: Object.fromEntries([...numbers, "module"].map((name) => [name, { type: "string" }])),
    });
    for (const name of numbers.filter((each) => each in values)) {
      if (!/^\d+$/.test(values[name])) throw new Error(`--${name} must be a whole number.`);
      values[name] = Number(values[name]);
    }
    if (!values.seconds || values.tables === 0) throw new Error("--seconds and --tables must be at least 1.");
    return { seed: Date.now() % 1e6, tables: 20, ...values, module: values.module && resolve(values.module) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
const server = new Launcher(mkdtempSync(join(tmpdir(), "leywarden-soak-")));
const tally = { rulings: 0, kills: 0, lost: 0, duplicated: 0, diverged: 0 };
const counts = {};
const faults = () => FAULTS.reduce((sum, kind) => sum + tally[kind], 0);
const players = [];

function fault(kind, text) {
  if (faults() < FAULTS_SHOWN) console.log(`${kind}: ${text}`);
  tally[kind]++;
}

/** Starts a process that plays at these tables. */
function startPlaying(tables) {
  const child = fork(new URL("tables.mjs", import.meta.url), {
    execArgv: [...NODE_FLAGS, ...SPEED_FLAGS],
  });
  child.send({ tables, data: server.data, port: server.port, seed: options.seed, module: options.module });
  child.on("exit", (status) => {
    if (status === 0) return;
    console.error(`A process that played tables failed. The ledger is kept in ${server.data}`);
    process.exit(1);
  });
  const said = (word) => new Promise((heard) => child.on("message", (message) => message === word && heard()));
  child.on("message", (message) => {
    if (message.fault) fault(message.fault, message.text);
    tally.rulings += message.rulings ?? 0;
    for (const [name, count] of Object.entries(message.counts ?? {})) counts[name] = (counts[name] ?? 0) + count;
  });
  players.push({ child, ready: said("ready"), done: said("done") });
}

async function openTables() {
  await server.serve();
  await server.stop("SIGTERM");
  const tables = [];
  for (let index = 0; index < options.tables; index++) {
    tables.push({ index, code: (await server.run("pair")).printed.match(/\b\w{5}-\w{5}\b/)[0] });
  }
  await server.serve();
  const processes = Math.ceil(tables.length / TABLES_PER_PROCESS);
  for (let each = 0; each < processes; each++) startPlaying(tables.filter(({ index }) => index % processes === each));
  await Promise.all(players.map(({ ready }) => ready));
}

async function killUntilDone() {
  const random = new Random(`${options.seed}/kills`);
  const deadline = Date.now() + options.seconds * 1000;
  const { rulings, kills } = options;
  const reached = () => (rulings || kills) && tally.rulings >= (rulings ?? 0) && tally.kills >= (kills ?? 0);
  // With a target, the kills are spread over a little more than half of the time.
  const longest = kills ? (options.seconds * 1000 * 1.2) / kills : UPTIME_MS.most;
  let gaveUp = false;
  Promise.race(players.map(({ done }) => done)).then(() => (gaveUp = true));
  while (Date.now() < deadline && !reached() && !gaveUp) {
    await sleep(Math.min(random.between(UPTIME_MS.least, longest), deadline - Date.now()));
    await server.stop("SIGKILL");
    tally.kills++;
    if (random.chance(0.08)) await sleep(random.between(...OUTAGE_MS));
    await server.serve();
  }
}

process.on("exit", () => {
  server.close();
  for (const { child } of players) child.kill();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

console.log(`Seed ${options.seed}, ${options.tables} tables.`);
await openTables();
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
setInterval(() => console.log(`${seconds()} s: ${JSON.stringify(tally)}`), PROGRESS_MS);
for (const { child } of players) child.send("play");
await killUntilDone();
for (const { child } of players) if (child.connected) child.send("stop");
await Promise.all(players.map(({ done }) => done));

await server.stop("SIGTERM");
for (const line of server.errors) fault("diverged", `The server logged ${line}`);
const verified = await server.run("verify");
console.log(verified.printed);
if (verified.status) fault("diverged", "`leywarden verify` failed.");
if (faults()) console.log(`The ledger is kept in ${server.data}`);
else rmSync(server.data, { recursive: true });
console.log(JSON.stringify(Object.fromEntries(Object.entries(counts).sort())));
console.log(JSON.stringify({ ...tally, seconds: seconds(), seed: options.seed }));
process.exit(faults() ? 1 : 0);
