import assert from "node:assert/strict";
import { test } from "node:test";
import { caster } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const ID = "spellPoints00000";

/** A level 5 wizard, who has 27 classic points, with the other module's item. */
function withPoints(name, spent, { flagged = true, system } = {}) {
  const uses = { max: "27", spent, recovery: [{ period: "lr", type: "recoverAll" }] };
  const items = [{ _id: ID, name: "Mana", type: "feat", system: { uses, ...system } }];
  return { ...caster({ name, items }), flags: flagged ? { dnd5espellpoints: { item: ID } } : {} };
}

const adjustments = (table) => table.cards().filter(({ kind }) => kind === "adjust");

test("a table that has removed the other spell-point module", async (t) => {
  const party = {
    Ann: withPoints("Mira", 10),
    Bob: withPoints("Orin", 4, { flagged: false, system: { source: { custom: "Spell Points" } } }),
    Cal: caster({ name: "Pell", system: { resources: { secondary: { label: "Spell Points", value: 20, max: 27 } } } }),
    Dee: withPoints("Quill", -9),
  };
  const table = await openTable(t, { system: "classic-points", party });
  const { GM: gm, Ann: ann, Dee: dee } = table.users;
  const points = () => ["Mira", "Orin", "Pell", "Quill"].map((name) => table.points(name));

  await t.test("keeps what each caster had spent, wherever its version kept that", () => {
    assert.deepEqual(points(), [17, 23, 20, 27]);
    assert.equal(adjustments(table).length, 3);
    assert.match(
      table.cards(ann).find(({ card }) => card.caster === "Mira").text,
      /Already spent from Mana.*27 to 17/s,
    );
  });

  await t.test("no later edit of the item counts, and nor does a reload", async () => {
    await ann.actor("Mira").items.get(ID).update({ "system.uses.spent": 0 });
    await dee.actor("Quill").items.get(ID).update({ "system.uses.spent": 5 });
    await gm.reload();
    await table.connected();

    assert.deepEqual(points(), [17, 23, 20, 27]);
  });

  await t.test("an undo stands, even if the world forgets that they were taken over", async () => {
    await table.override(
      adjustments(table).find(({ card }) => card.caster === "Orin"),
      "undo",
    );
    await gm.game.settings.set("leywarden", "takenOver", "");
    await table.cast(table.users.Bob, "Orin", "Shield");

    assert.equal(table.points("Orin"), 25);
  });

  await t.test("a caster who joins with a cast has only what was left to pay with", async () => {
    await table.world.addActor({ ...withPoints("Hermit", 26), type: "npc" });

    const { result } = await table.cast(gm, "Hermit", "Fireball", { dialog: { configure: false } });

    assert.deepEqual([result, table.points("Hermit")], [undefined, 1]);
  });
});

test("a table that still has it on", async (t) => {
  const modules = [moduleFile(""), new URL("standin/points-module/", import.meta.url)];
  const party = { Ann: withPoints("Mira", 10) };
  const table = await openTable(t, { system: "mana-check", party, world: { modules } });
  const { GM: gm, Ann: ann } = table.users;
  const theirs = () => ann.actor("Mira").items.get(ID).system.uses.spent;

  await t.test("the points wait for a system that has a pool", async () => {
    assert.deepEqual(adjustments(table), []);

    await table.houseRules({ system: "classic-points" });

    assert.equal(table.points("Mira"), 17);
  });

  await t.test("a cast is charged once, by Leywarden", async () => {
    await table.cast(ann, "Mira", "Fireball");

    assert.deepEqual([table.points("Mira"), theirs(), table.slots("Mira").spell3], [12, 10, 2]);
  });

  await t.test("a caster with no system is left to it", async () => {
    await table.api().enrol(gm.actor("Mira"), "none");
    await table.quiet();
    await table.cast(ann, "Mira", "Shield", { dialog: { configure: false } });

    assert.equal(theirs(), 12);
  });
});
