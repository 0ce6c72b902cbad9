/** The bytes that the ledger stores for a cast, with a short spell list and a long one. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { joinTable } from "./players.mjs";
import { PYTHON, prepare, startServer } from "./processes.mjs";

const [TABLES, CASTERS] = [20, 5];
// The answer to a question is a ruling of its own, and so is a rest.
const STORED = `SELECT count(*), total(length(body)) + (SELECT total(length(body)) FROM sections) FROM rulings
  WHERE root IS NULL AND json_extract(CAST(body AS TEXT), '$.command.kind') = 'cast'`;
const QUERY = "import sqlite3, sys; print(list(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone()))";

/** The mean over a day's casts in all five systems, once the server has met each sheet. */
export async function bytesPerCast(spellCount) {
  const workload = prepare(TABLES, CASTERS, 0);
  const stored = () => JSON.parse(execFileSync(PYTHON, ["-c", QUERY, join(workload.data, "ledger.sqlite"), STORED]));
  const server = await startServer(workload);
  const players = [];
  for (const [index, { sheets }] of workload.tables.entries()) {
    for (const sheet of Object.values(sheets)) {
      const cast = sheet.spells.filter(([id]) => workload.casts.some(({ spell }) => spell.id === id));
      const others = Array.from({ length: spellCount }, (_, n) => [`spell-${n}`, `Spell ${n}`, 1 + (n % 3)]);
      sheet.spells = [...cast, ...others].slice(0, spellCount);
    }
    players.push(await joinTable(server, workload, index, 1));
  }
  const play = (rounds) =>
    Promise.all(
      players.map(async (player) => {
        for (let n = 0; n < rounds * CASTERS; n++) await player.step();
      }),
    );
  await play(1);
  const before = stored();
  await play(workload.castsPerRest + 1);
  const after = stored();
  await Promise.all(players.map((player) => player.close()));
  await server.stop();
  return (after[1] - before[1]) / (after[0] - before[0]);
}
