/** Runs the server and kills it again and again, while other processes play at its tables. See docs/testing.md. */

import { fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Launcher } from "./processes.mjs";
import { Random } from "./random.mjs";

const USAGE = `Usage: scripts/soak --seconds N [--seed N] [--rulings N --kills N] [--until FAULT] [--restores N]
                    [--tables N] [--rough N] [--module DIR]`;
const FAULTS = ["lost", "duplicated", "diverged", "mispriced", "leaked"];
const FAULTS_SHOWN = 40;
const UPTIME_MS = { least: 200, most: 3000, ever: 10_000 };
const OUTAGE_MS = [200, 3000];
/** A restore reads the whole ledger, so they all come early, while that is quick. */
const KILLS_PER_RESTORE = 3;
const PLAY_AFTER_BACKUP_MS = 1500;
const NODE_FLAGS = ["--experimental-vm-modules", "--no-warnings", "--max-old-space-size=8192"];
/** Code is optimised for each tab apart, which costs more than it saves. */
const SPEED_FLAGS = ["--no-opt", "--always-sparkplug", "--max-semi-space-size=32"];
const TABLES_PER_PROCESS = 5;
const POLL_MS = 50;
const PROGRESS_MS = 30_000;

function readOptions() {
  const numbers = ["seconds", "seed", "rulings", "kills", "restores", "tables", "rough"];
  try {
    const { values } = parseArgs({
      options: Object.fromEntries([...numbers, "until", "module"].map((name) => [name, { type: "string" }])),
    });
    for (const name of numbers.filter((each) => each in values)) {
      if (!/^\d+$/.test(values[name])) throw new Error(`--${name} must be a whole number.`);
      values[name] = Number(values[name]);
    }
    if (!values.seconds || values.tables === 0) throw new Error("--seconds and --tables must be at least 1.");
    if (values.until && !FAULTS.includes(values.until)) throw new Error(`--until must be one of ${FAULTS.join(", ")}.`);
    return {
      seed: Date.now() % 1e6,
      restores: 2,
      tables: 20,
      rough: 1,
      ...values,
      module: values.module && resolve(values.module),
    };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
const server = new Launcher(mkdtempSync(join(tmpdir(), "leywarden-soak-")), options.rough);
const tally = { rulings: 0, kills: 0, restores: 0, ...Object.fromEntries(FAULTS.map((kind) => [kind, 0])) };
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
  const { seed, module, rough } = options;
  child.setMaxListeners(Infinity);
  child.send({ tables, data: server.data, port: server.port, seed, module, rough });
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
  players.push({ child, said, ready: said("waiting"), done: said("done") });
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

function tell(order) {
  for (const { child } of players) if (child.connected) child.send(order);
}

/** Waits until every table has settled and been audited, and then stops the server. */
async function pause() {
  const paused = players.map(({ said, done }) => Promise.race([said("waiting"), done]));
  tell("pause");
  await Promise.all(paused);
  await server.stop("SIGTERM");
}

/** Backs up the ledger, lets the tables play on a little, and puts the backup in its place. */
async function backUpAndRestore() {
  const file = join(server.data, `backup-${tally.restores++}.sqlite`);
  for (const [command, order] of [
    ["backup", "backed up"],
    ["restore", "restored"],
  ]) {
    await pause();
    const { status, printed } = await server.run(command, file);
    if (status) fault("diverged", `\`leywarden ${command}\` failed: ${printed}`);
    await server.serve();
    tell(order);
    await sleep(PLAY_AFTER_BACKUP_MS);
  }
}

async function killUntilDone() {
  const random = new Random(`${options.seed}/kills`);
  const deadline = Date.now() + options.seconds * 1000;
  const { rulings, kills } = options;
  const reached = () => (rulings || kills) && tally.rulings >= (rulings ?? 0) && tally.kills >= (kills ?? 0);
  // With a target, the kills are spread over the time that the remaining rulings will take at the pace so far.
  const longest = () => {
    if (tally.kills >= (kills ?? 0)) return kills ? UPTIME_MS.ever : UPTIME_MS.most;
    const atThisPace = rulings && tally.rulings && ((Date.now() - began) * (rulings - tally.rulings)) / tally.rulings;
    const left = Math.min(deadline - Date.now(), atThisPace || Infinity);
    return Math.max(UPTIME_MS.least, Math.min((1.5 * left) / (kills - tally.kills), UPTIME_MS.ever));
  };
  let gaveUp = false;
  Promise.race(players.map(({ done }) => done)).then(() => (gaveUp = true));
  const isDone = () => Date.now() >= deadline || reached() || tally[options.until] || gaveUp;
  for (;;) {
    const killAt = kills === 0 ? Infinity : Date.now() + random.between(UPTIME_MS.least, longest());
    while (Date.now() < killAt && !isDone()) await sleep(POLL_MS);
    if (isDone()) return;
    await server.stop("SIGKILL");
    tally.kills++;
    if (random.chance(0.08)) await sleep(random.between(...OUTAGE_MS));
    await server.serve();
    if (tally.restores < options.restores && tally.kills % KILLS_PER_RESTORE === 1) await backUpAndRestore();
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
tell("play");
await killUntilDone();
tell("stop");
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
