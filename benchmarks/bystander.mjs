/** A table that casts without pause on a thread of its own, so that reading another's huge reply does not delay it. */

import { parentPort, workerData } from "node:worker_threads";
import { joinTable, median, timed } from "./players.mjs";

const player = await joinTable(workerData.server, workerData.workload, 0, 1);
let asked = false;
parentPort.on("message", () => (asked = true));

// Each message is answered with the waits since the one before.
for (let waits = []; ;) {
  waits.push(await timed(() => player.step()));
  if (!asked) continue;
  parentPort.postMessage({ usual: median(waits), longest: waits.reduce((a, b) => Math.max(a, b)) });
  [waits, asked] = [[], false];
}
