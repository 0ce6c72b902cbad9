import assert from "node:assert/strict";
import { test } from "node:test";
import { useFromSheet } from "../module/playing.mjs";
import { caster, group } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const SYSTEMS = ["veylantia", "londolon", "candlebre", "mana-check", "river-and-rain", "none"];

test("six casters under six sets of rules cast, take a blow and rest at one table", async (t) => {
  const party = Object.fromEntries(SYSTEMS.map((name) => [name, caster({ name, spells: ["Shield"] })]));
  const table = await openTable(t, { party });
  const { gm } = table;
  for (const system of SYSTEMS.slice(1)) await table.api().enrol(gm.actor(system), system);
  /** The pool, first-level slots and hit points of each. */
  const seen = () =>
    SYSTEMS.map((name) => [table.panel(name)?.gauges[0].value, table.slots(name).spell1, table.hp(name)[0]]);
  const rested = seen();

  table.dice({ 20: [10, 10, 10] });
  for (const name of SYSTEMS) assert.ok(await useFromSheet(table, table.users[name], name, "Shield"), name);
  await Promise.all(SYSTEMS.map((name) => gm.actor(name).applyDamage(20)));
  await table.quiet();

  assert.deepEqual(seen(), [
    [4, 4, 12],
    [15, 4, 12],
    [90, 4, 12],
    [10, 4, 12],
    [7, 2, 32],
    [undefined, 3, 12],
  ]);
  const everyone = await table.world.addActor(group(SYSTEMS.map((name) => gm.actor(name).id)));
  await table.rest(gm, everyone, "long", { autoRest: true });
  assert.deepEqual(seen(), rested);
});
