/** Everything else that a user waits for, at a small table and a large one, in milliseconds. */

import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { GM, joinTable, median, timed } from "./players.mjs";
import { PYTHON, prepare, scratch, startServer } from "./processes.mjs";

const SIZES = { "5 casters, 1,000 rulings": [5, 1000], "200 casters, 100,000 rulings": [200, 100_000] };
const results = {};

async function measure(size, name, work, times = 5) {
  const each = [];
  while (each.length < times) each.push(await timed(work));
  (results[name] ??= {})[size] = Number(median(each).toPrecision(3));
}

const command = (...args) => execFileSync(PYTHON, ["-m", "leywarden", ...args], { maxBuffer: 2 ** 30 });

for (const [size, [casters, rulings]] of Object.entries(SIZES)) {
  const workload = prepare(1, casters, rulings);
  const server = await startServer(workload);
  await measure(size, "sign in", async () => (await joinTable(server, workload, 0, 1)).close());
  const player = await joinTable(server, workload, 0, 1);
  const ask = (request) => () => player.browser.request(request);

  await measure(size, "long rest of every caster", async () => {
    player.script.next = workload.castsPerRest * casters;
    for (let n = 0; n < casters; n++) await player.step();
  });
  player.script.next = 0;
  await player.step();
  await measure(size, "preview an override of the last cast", () => player.amend("undo", { preview: true }));
  const first = { root: casters + 2, revision: casters + 2, preview: true };
  await measure(size, "preview an override of the first cast", () => player.amend("undo", first));
  await measure(size, "all casters", ask({ type: "roster" }));
  await measure(size, "history page", ask({ type: "history" }));
  await measure(size, "search that finds nothing", ask({ type: "history", search: "tarrasque" }));
  const document = { veylantia: { pool_size: "4 + mod" } };
  await measure(size, "preview a house rule", ask({ type: "configure", by: GM, document, preview: true }));
  const csv = Array.from({ length: casters * 5 }, (_, n) => `${n + 1},Row ${n + 1}`).join("\n");
  await measure(size, "read a random table of 25 or 1,000 rows", async () => {
    await player.browser.request({ type: "upload", piece: 0, data: btoa(csv) });
    return player.browser.request({ type: "readtable", sizes: [csv.length] });
  });
  await measure(size, "recap", ask({ type: "export", format: "recap" }), 1);
  await player.close();
  await server.stop();

  const [data, folder] = [["--data", workload.data], mkdtempSync(join(scratch, "files-"))];
  const exported = join(folder, "table.jsonl");
  await measure(size, "leywarden pair", () => command("pair", ...data));
  await measure(size, "leywarden verify", () => command("verify", ...data), 1);
  await measure(size, "leywarden backup", () => command("backup", join(folder, "backup.sqlite"), ...data), 1);
  await measure(size, "leywarden export", () => command("export", exported, "--table", "Table 0", ...data), 1);
  await measure(size, "leywarden import", () => command("import", exported, "--data", join(folder, "new")), 1);
}

console.table(results);
