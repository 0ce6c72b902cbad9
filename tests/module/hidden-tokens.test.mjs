import assert from "node:assert/strict";
import { test } from "node:test";
import { npcCaster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("what concerns a hidden token is private in the public roll mode", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  const seenByAnn = () => ann.game.messages.filter(({ visible }) => visible).length;

  for (const linked of [false, true]) {
    await t.test(linked ? "a linked token" : "an unlinked token", async () => {
      const name = `Lurker ${linked}`;
      const id = await table.world.addActor(npcCaster({ name, spells: ["Shield"] }));
      const uuid = await table.world.addToken(id, { linked });
      await table.quiet();
      const token = gm.fromUuidSync(uuid);
      await token.update({ hidden: true });
      await table.quiet();
      const [before, cards, actor] = [seenByAnn(), table.cards().length, token.actor.uuid];

      // The console sends no sheet.
      const by = { id: gm.userId, name: gm.name, gm: true };
      await table.request({ type: "submit", by, actor, command: { kind: "adjust", add: { hp: -1 } } });
      await table.api().adjust(token.actor, { add: { pool: -1 } });
      await table.cast(gm, actor, "Shield");
      await table.rest(gm, actor);
      assert.deepEqual([table.cards().length - cards, seenByAnn()], [4, before]);

      await table.override(table.lastCard(), "reveal");
      assert.equal(seenByAnn(), before + 1);
      await token.update({ hidden: false });
      await table.api().adjust(token.actor, { add: { pool: -1 } });
      await table.quiet();
      assert.equal(seenByAnn(), before + 2);
    });
  }

  await t.test("a spell that it casts with the server away", async () => {
    const id = await table.world.addActor(npcCaster({ name: "Stalker", spells: ["Shield"] }));
    const uuid = await table.world.addToken(id, { hidden: true });
    await table.quiet();
    const before = seenByAnn();
    await table.stopServer();
    await table.cast(gm, gm.fromUuidSync(uuid).actor.uuid, "Shield", { away: "anyway" });
    await table.startServer();
    assert.deepEqual([table.lastCard().unsettled, seenByAnn()], [true, before]);
  });
});
