import assert from "node:assert/strict";
import { test } from "node:test";
import { levelOf } from "../module/playing.mjs";
import { plain, srdActor, srdPacks, srdSkip } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

test("a pregenerated wizard casts, surges, cannibalizes, sees a restart and rests", { skip: srdSkip }, async (t) => {
  const party = { Ann: srdActor("Zanna", { level: 5 }) };
  const table = await openTable(t, { system: "veylantia", party, world: { packs: srdPacks() } });
  const { Ann: ann } = table.users;
  const zanna = () => ann.actor("Zanna");
  const pool = 2 + zanna().system.abilities.int.mod;
  const [, maxHp] = table.hp("Zanna");
  const [slots, items] = [table.slots("Zanna"), zanna().items.size];
  /** What the player's own tab shows. */
  const seen = () => ({
    points: table.points("Zanna", undefined, ann),
    hp: table.hp("Zanna", ann),
    cards: table.cards(ann).length,
    spells: table.usages(ann).length,
  });
  assert.deepEqual(seen(), { points: pool, hp: [maxHp, maxHp], cards: 0, spells: 0 });

  const { result } = await table.cast(ann, "Zanna", "Magic Missile");
  assert.equal(levelOf(result.message), 3);
  assert.deepEqual(seen(), { points: pool - 1, hp: [maxHp, maxHp], cards: 1, spells: 1 });

  table.dice({ 20: [17], 6: [1, 2, 3] });
  await table.act(ann, "Zanna", "surge", { options: { spell: "knock" } });
  assert.deepEqual(seen(), { points: pool - 4, hp: [maxHp - 6, maxHp - 6], cards: 2, spells: 2 });
  const rolls = ann.game.messages.get(table.lastCard(ann).id).rolls;
  assert.deepEqual(plain(rolls.map((roll) => roll.dice[0].results.map(({ result }) => result))), [[17], [1, 2, 3]]);
  assert.equal(table.usages(ann).at(-1).getAssociatedItem().name, "Knock");
  assert.equal(zanna().items.size, items, "the surged spell is not left on the sheet");

  table.dice({ 6: [4] });
  await zanna().sheet.render(true);
  await ann.click('.lw-on-sheet [data-action="cannibalize"]');
  await table.attend(
    ann,
    table.world.until(() => table.cards(ann).length === 3),
  );
  const cannibalized = { points: pool - 3, hp: [maxHp - 10, maxHp - 10], cards: 3, spells: 2 };
  assert.deepEqual(seen(), cannibalized);

  await table.stopServer("SIGKILL");
  await table.startServer();
  assert.deepEqual(seen(), cannibalized);
  assert.equal(table.points("Zanna", "draws"), 1);

  await table.rest(ann, "Zanna");
  assert.deepEqual(seen(), { points: pool, hp: [maxHp, maxHp], cards: 4, spells: 2 });
  assert.equal(table.points("Zanna", "draws"), 0);
  assert.deepEqual(table.slots("Zanna"), slots);
  const ledger = (await table.ledger()).filter(({ card }) => !card.minor);
  assert.deepEqual(
    table.cards(ann).map(({ root }) => root),
    ledger.map(({ root }) => root),
  );
});
