import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { openTable } from "./table.mjs";

test("a world plays on, with nothing refunded, after a repair that lost its latest ruling", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const full = table.points("Mira");
  await table.api().addPoints(gm.actor("Mira"), -1, "Mark the spot");
  await table.quiet();
  await table.stopServer();
  const ledger = `${table.server.data}/ledger.sqlite`;
  await writeFile(ledger, (await readFile(ledger, "latin1")).replaceAll("Mark the spot", "\0".repeat(13)), "latin1");

  assert.match(await table.server.command("repair"), /Lost: ruling \d+\./);
  await table.startServer();
  await table.cast(ann, "Mira", "Fireball");

  assert.equal(table.points("Mira"), full - 2, "one point for the lost ruling, and one for the spell");
});
