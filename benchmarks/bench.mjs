/** The real server against a bare echo, interleaved. The last line is JSON; docs/performance.md explains its keys. */

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { labRuns } from "./lab.mjs";
import { joinEcho, joinTable, median, timed } from "./players.mjs";
import { PYTHON, prepare, startEcho, startServer } from "./processes.mjs";
import { bytesPerCast } from "./record.mjs";
import { stalls } from "./stall.mjs";

const { values: flags } = parseArgs({ options: { quick: { type: "boolean" }, only: { type: "string" } } });
const SIZE = flags.quick
  ? { rounds: 3, seconds: 0.7, samples: 400, stored: 20_000 }
  : { rounds: 5, seconds: 2, samples: 2000, stored: 1_000_000 };
const FANOUT = { tables: 83, listeners: 6 };
const SINGLE = { tables: 50, listeners: 1 };
const CASTERS = 5; // at each table, one in each system
const AT_LEAST = { fanout_ratio: 0.3, single_ratio: 0.09, slow_disk_ratio: 0.85 };
const AT_MOST = {
  ...{ stall_ratio: 50, record_ratio: 1.2, record_size: 2048, round_trips: 1, lab_seconds: 5, lab_first_seconds: 1 },
  data_ratio: 1.5,
  ...{ memory_ratio: 2, startup_ratio: 3, growth_ratio: 1.5, quote_ratio: 2 },
};

const results = {};
const wanted = (part) => !flags.only || flags.only.split(",").includes(part);

function report(key, ours, floor, unit, floorName = "echo") {
  const round = (value) => Number(value.toPrecision(3));
  Object.assign(results, { [`${key}_ratio`]: round(ours / floor), [`${key}_${unit}`]: [round(ours), round(floor)] });
  console.log(`${key.padEnd(10)} ${round(ours / floor)}  (${round(ours)} ${unit}; ${floorName} ${round(floor)})`);
}

/** Runs the measurements in turn, round after round, and gives the median of each. */
async function interleaved(...measurements) {
  const rounds = [];
  while (rounds.length < SIZE.rounds) {
    const round = [];
    for (const measure of measurements) round.push(await measure());
    rounds.push(round);
  }
  return measurements.map((_, index) => median(rounds.map((round) => round[index])));
}

async function seat(join, server, workload, { tables, listeners }) {
  const players = [];
  while (players.length < tables) players.push(await join(server, workload, players.length, listeners));
  return players;
}

async function perSecond(players, seconds = SIZE.seconds) {
  const end = performance.now() + seconds * 1000;
  let counted = 0;
  const play = async (player) => {
    while (performance.now() < end) if (await player.step()) counted++;
  };
  const elapsed = await timed(() => Promise.all(players.map(play)));
  // This also keeps what is still on its way out of the next server's round.
  await Promise.all(players.map((player) => player.checkListeners()));
  return (counted / elapsed) * 1000;
}

async function throughput(...runs) {
  const seated = [];
  for (const run of runs) await perSecond(seated[seated.push(await seat(...run)) - 1], 0.3);
  const rates = await interleaved(...seated.map((players) => () => perSecond(players)));
  await Promise.all(seated.flat().map((player) => player.close()));
  return rates;
}

/** The median time of the attempts that count. */
async function p50(attempt, samples = SIZE.samples) {
  const times = [];
  while (times.length < samples) {
    const start = performance.now();
    if (await attempt()) times.push(performance.now() - start);
  }
  return median(times);
}

async function alone(join, server, workload, listeners, action) {
  const player = await join(server, workload, 0, listeners);
  const time = await p50(() => player[action]());
  await player.close();
  return time;
}

async function firstAnswer(start, join, workload, then = () => {}) {
  const server = await start(workload);
  const player = await join(server, workload, 0, 1);
  await player.step();
  const figures = {
    start: performance.now() - server.startedAt,
    megabytes: server.megabytes(),
    ...(await then(player)),
  };
  await player.close();
  await server.stop();
  return figures;
}

async function waits(player) {
  const undo = [];
  while (undo.length < 40) if (await player.step()) undo.push(await timed(() => player.amend("undo")));
  const history = await p50(() => player.browser.request({ type: "history" }), 40);
  return { cast: await p50(() => player.step(), 300), undo: median(undo), history };
}

async function medians(...measurements) {
  const rounds = measurements.map(() => []);
  await interleaved(...measurements.map((measure, index) => async () => rounds[index].push(await measure())));
  const keyed = (figures) => Object.keys(figures[0]).map((key) => [key, median(figures.map((each) => each[key]))]);
  return rounds.map((figures) => Object.fromEntries(keyed(figures)));
}

const workload = prepare(FANOUT.tables, CASTERS, 0);
const [echo, server] = [await startEcho(), await startServer(workload)];

if (wanted("fanout")) {
  const slowWorkload = prepare(FANOUT.tables, CASTERS, 0);
  const slow = await startServer(slowWorkload, "slow_disk.py");
  const [floor, ours, slowed] = await throughput(
    [joinEcho, echo, workload, FANOUT],
    [joinTable, server, workload, FANOUT],
    [joinTable, slow, slowWorkload, FANOUT],
  );
  await slow.stop();
  report("fanout", ours, floor, "per_second");
  report("slow_disk", slowed, ours, "per_second", "own");
}
if (wanted("single")) {
  const [floor, ours] = await throughput([joinEcho, echo, workload, SINGLE], [joinTable, server, workload, SINGLE]);
  report("single", ours, floor, "per_second");
}
if (wanted("latency")) {
  const [floor, ours, quote, cast] = await interleaved(
    () => alone(joinEcho, echo, workload, FANOUT.listeners, "step"),
    () => alone(joinTable, server, workload, FANOUT.listeners, "step"),
    () => alone(joinTable, server, workload, 1, "quote"),
    () => alone(joinTable, server, workload, 1, "step"),
  );
  report("latency", ours, floor, "ms");
  report("quote", quote, cast, "ms", "cast");
}
if (flags.only?.includes("profile")) {
  const played = prepare(FANOUT.tables, CASTERS, 0);
  const watched = await startServer(played, "timed_steps.py");
  await throughput([joinTable, watched, played, FANOUT]);
  await watched.stop();
}
if (flags.only?.includes("million")) {
  const players = await seat(joinTable, server, workload, SINGLE);
  const stored = () => players.reduce((sum, player) => sum + player.head, 0);
  results.megabytes_by_100k = [];
  for (let next = 100_000; next <= 1_000_000; next += 100_000) {
    while (stored() < next) await perSecond(players, 1);
    results.megabytes_by_100k.push(Math.round(server.megabytes()));
  }
}
await Promise.all([echo.stop(), server.stop()]);

if (wanted("start")) {
  const [small, large] = [prepare(1, CASTERS, 1000), prepare(1, CASTERS, SIZE.stored)];
  const [floor, few, many] = await medians(
    () => firstAnswer(startEcho, joinEcho, small),
    () => firstAnswer(startServer, joinTable, small, waits),
    () => firstAnswer(startServer, joinTable, large, waits),
  );
  report("startup", few.start, floor.start, "ms");
  report("memory", few.megabytes, floor.megabytes, "megabytes");
  const [worst] = ["start", "cast", "undo", "history"].sort((a, b) => many[b] / few[b] - many[a] / few[a]);
  report("growth", many[worst], few[worst], "ms", `${worst} with 1000 rulings`);
  Object.assign(results, { growth_worst: worst, growth_rulings: SIZE.stored });
}

if (wanted("record")) {
  const [long, short] = [await bytesPerCast(300), await bytesPerCast(6)];
  report("record", long, short, "bytes", "6 spells");
  results.record_size = Math.round(long);
}

if (wanted("stall")) {
  const size = flags.quick ? { casters: 500, rulings: 1000, rounds: 1 } : { casters: 5000, rulings: 20_000, rounds: 5 };
  const { rows, cast, megabytes } = await stalls(size);
  console.table(rows);
  const [worst] = rows.toSorted((a, b) => b.otherWaits - a.otherWaits);
  report("stall", worst.otherWaits, cast, "ms", "cast");
  Object.assign(results, { stall_worst: worst.request, stall_megabytes: Math.round(megabytes) });
}

if (wanted("click")) {
  const { clicks, content } = await import("./click.mjs");
  const rows = await clicks(flags.quick ? 5 : 25);
  console.table(rows);
  const [worst] = rows.toSorted((a, b) => b.ms - b.offMs - (a.ms - a.offMs));
  report("click", worst.ms, worst.offMs, "ms", `${worst.case} with the module off`);
  const round_trips = Math.max(...rows.map((row) => row.roundTrips));
  Object.assign(results, { click_worst: worst.case, click_content: content, round_trips });
}

if (wanted("lab")) {
  const rows = await labRuns(flags.quick ? 1 : 3);
  const slowest = (key) => Math.max(...rows.map((row) => row[key]));
  console.table(rows);
  Object.assign(results, { lab_seconds: slowest("final"), lab_first_seconds: slowest("first") });
}

if (wanted("data")) {
  const { costs, ...ratios } = JSON.parse(execFileSync(PYTHON, ["benchmarks/data_ratio.py"], { encoding: "utf8" }));
  console.table(costs);
  Object.assign(results, ratios);
}

const verdicts = (targets, words, meets) =>
  Object.entries(targets)
    .filter(([key]) => key in results)
    .map(([key, bound]) => ({
      key,
      value: results[key],
      target: `${words} ${bound}`,
      met: meets(results[key], bound),
    }));
console.table([...verdicts(AT_LEAST, "at least", (a, b) => a >= b), ...verdicts(AT_MOST, "at most", (a, b) => a <= b)]);
console.log(JSON.stringify({ ...results, quick: Boolean(flags.quick), cpu: cpus()[0].model, cores: cpus().length }));
