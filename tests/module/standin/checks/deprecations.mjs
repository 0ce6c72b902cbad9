import assert from "node:assert/strict";
import { test } from "node:test";
import { same, seatTable } from "./table.mjs";

const OLD_MODULE = new URL("./old-module/", import.meta.url);

test("core 14 fails a module, and nobody else, for what it deprecates", async (t) => {
  const { world, ann, actor } = await seatTable(t, { generation: 14, modules: [OLD_MODULE] });
  const { deprecatedUses, currentUses } = await ann.import(new URL("uses.mjs", OLD_MODULE));
  const [effect] = await actor.createEmbeddedDocuments("ActiveEffect", [{ name: "Old", duration: { seconds: 6 } }]);
  await actor.update({ "flags.world.-=gone": null });
  same(world.errors, []);

  for (const [what, use] of Object.entries(deprecatedUses)) {
    await use(actor, effect);
    assert.ok(world.errors.splice(0)[0]?.message.includes(`deprecates ${what}`), what);
  }

  await actor.update({ "flags.old": { kept: { a: 1 }, gone: 1 } });
  await currentUses(actor, effect);
  same([actor.flags.old, world.errors], [{ kept: { b: 2 } }, []]);
});

test("core 13 lets a module use all of that", async (t) => {
  const { ann, actor } = await seatTable(t, { generation: 13, system: null, modules: [OLD_MODULE] });
  const { deprecatedUses } = await ann.import(new URL("uses.mjs", OLD_MODULE));
  const [effect] = await actor.createEmbeddedDocuments("ActiveEffect", [{ name: "Old" }]);

  for (const use of Object.values(deprecatedUses)) await use(actor, effect);

  same(ann.errors, []);
});
