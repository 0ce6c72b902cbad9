/** How long a console waits for the balance lab's first and final figures, in each system's default run. */

import { joinConsole, median } from "./players.mjs";
import { prepare, startServer } from "./processes.mjs";

const SYSTEMS = ["veylantia", "londolon", "candlebre", "mana-check", "river-and-rain"];

async function timeRun(browser, system) {
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  let first;
  const last = await browser.exchange(
    JSON.stringify({ type: "simulate", id: system, experiment: { systems: [system] } }),
    (data) => {
      const { type, report } = JSON.parse(data);
      if (report) first ??= seconds();
      return type !== "progress";
    },
  );
  if (JSON.parse(last).type !== "simulated") throw new Error(String(last));
  return { first, final: seconds() };
}

/** Seconds by system, each the median of this many runs. */
export async function labRuns(rounds) {
  const workload = prepare(1, 1, 0);
  const server = await startServer(workload);
  const browser = await joinConsole(server, workload.tables[0]);
  const rows = [];
  for (const system of SYSTEMS) {
    const runs = [];
    while (runs.length < rounds) runs.push(await timeRun(browser, system));
    const middle = (key) => Number(median(runs.map((run) => run[key])).toFixed(2));
    rows.push({ system, first: middle("first"), final: middle("final") });
  }
  browser.socket.close();
  await server.stop();
  return rows;
}
