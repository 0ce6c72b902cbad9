import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { caster, createWorld, plain } from "./standin/index.mjs";
import { moduleFile } from "./table.mjs";

const VECTORS = JSON.parse(readFileSync(new URL("../vectors/sheet-changes.json", import.meta.url)));

/** Gives the world that they were played in, and its tools. */
async function playVectors(t, edition) {
  const world = createWorld({ test: t, rules: edition === "2014" ? "legacy" : "modern" });
  const gm = await world.join("GM", { gm: true });
  const { planRuling } = await gm.import(moduleFile("gm/write-plan.mjs"));
  const { makeWrites } = await gm.import(moduleFile("gm/apply.mjs"));
  const { isSpare, queueChange } = await gm.import(moduleFile("offline/queue.mjs"));
  const { updateActor } = await gm.import(moduleFile("dnd5e/deltas.mjs"));
  const { readSheet } = await gm.import(moduleFile("dnd5e/sheet.mjs"));

  /** A wizard 3 and warlock 2, with the 34 hit points and the slots that the vectors assume. */
  async function prepare(name, start) {
    const { hp, temp_hp, exhaustion, spell1, pact, arrows, charges, hit_dice, death_failures: failure } = start;
    const system = {
      attributes: { hp: { value: hp, temp: temp_hp }, death: { failure } },
      spells: { spell1: { value: spell1 }, pact: { value: pact } },
    };
    const uses = { max: "7", spent: 7 - charges, recovery: [{ period: "lr", type: "recoverAll" }] };
    const items = [
      { name: "Arrows", type: "consumable", system: { type: { value: "ammo" }, quantity: arrows } },
      { _id: "charges000000000", name: "Charges", type: "feat", system: { uses } },
    ];
    const data = caster({ name, classes: { wizard: 3, warlock: 2 }, spells: [], system, items });
    data.items[0].system.hd.spent = Math.min(3, 5 - hit_dice);
    data.items[1].system.hd.spent = Math.max(0, 2 - hit_dice);
    await world.addActor(data);
    await world.settle();
    const actor = gm.actor(name);
    await updateActor(actor, { "system.attributes.exhaustion": exhaustion });
    return { actor, item: actor.items.getName("Arrows") };
  }

  /** dnd5e finishes a rest that is queued behind the ruling. */
  async function restUnheard(actor, length) {
    const command = { kind: "rest", length };
    const note = queueChange(actor, { id: "rest", command, spare: isSpare(actor, command) });
    await actor[`${length}Rest`]({ dialog: false, chat: false });
    await actor.update(note);
    await world.settle();
  }

  const planOf =
    (actor, deltas, number = 1) =>
    () => {
      const ruling = { number, root: 1, key: "key", kind: "cast", actor: actor.uuid };
      return planRuling(actor, { actor: actor.uuid, previous: 0, panel: null, deltas }, { ruling, enchants: false });
    };
  const reported = (actor) => JSON.parse(actor.flags.leywarden.state).bounded[0][1];

  for (const { name, deltas, rest, expected, ...vector } of VECTORS.cases) {
    if ((vector.edition ?? "2024") !== edition) continue;
    await t.test(name, async () => {
      const start = { ...VECTORS.start, ...vector.start };
      const { actor, item } = await prepare(name, start);
      const uses = { "long:charges000000000": deltas.uses?.charges ?? 0 };
      const own = { ...deltas, items: { [item.uuid]: deltas.items?.arrows ?? 0 }, uses };

      // dnd5e finishes the rest first here, as when a ruling arrives late. The sheet must end up the same.
      if (rest) await restUnheard(actor, rest);
      await makeWrites(planOf(actor, own), async () => {});

      const numbers = Object.entries(readSheet(actor)).filter(([key]) => key in start);
      const { spell1, pact } = actor.system.spells;
      assert.deepEqual({ spell1: spell1.max, pact: pact.max }, VECTORS.slots);
      assert.deepEqual(
        {
          ...Object.fromEntries(numbers),
          spell1: spell1.value,
          pact: pact.value,
          arrows: item.system.quantity,
          charges: actor.items.getName("Charges").system.uses.value,
        },
        { ...start, ...expected },
      );
    });
  }

  return { world, gm, prepare, restUnheard, planOf, reported, makeWrites };
}

test("the plan of a ruling's writes under the 2014 rules", (t) => playVectors(t, "2014"));

test("the plan of a ruling's writes", async (t) => {
  const { world, gm, prepare, restUnheard, planOf, reported, makeWrites } = await playVectors(t, "2024");

  await t.test("Hit Dice are taken smallest first, and once, wherever a browser is interrupted", async () => {
    const { actor } = await prepare("Two classes", { ...VECTORS.start, hit_dice: 5 });
    const plan = planOf(actor, { hit_dice: -4 });
    const [{ document, fields }] = plan();

    await document.update(fields);
    await makeWrites(plan, async () => {});

    const spent = ["Wizard", "Warlock"].map((name) => actor.items.getName(name).system.hd.spent);
    assert.deepEqual([spent, JSON.parse(actor.flags.leywarden.state).bounded], [[3, 1], []]);
  });

  await t.test("a rest lifts one level of exhaustion, however many rulings come late", async () => {
    const { actor } = await prepare("Twice late", { ...VECTORS.start, exhaustion: 0 });
    await restUnheard(actor, "long");

    for (const number of [1, 2]) await makeWrites(planOf(actor, { exhaustion: 1 }, number), async () => {});

    assert.equal(actor.system.attributes.exhaustion, 1);
  });

  await t.test("writes nothing itself, and leaves out what an interrupted browser already wrote", async () => {
    const { actor, item } = await prepare("Interrupted", VECTORS.start);
    const plan = planOf(actor, { hp: -4, items: { [item.uuid]: -7 } });
    const documents = () => plain(plan().map(({ document }) => document.name));
    await world.settle();
    const { writes } = gm;

    assert.deepEqual(documents(), ["Arrows", "Interrupted"]);
    assert.equal(gm.writes, writes);

    await item.update(plan()[0].fields);
    assert.deepEqual(documents(), ["Interrupted"]);

    await makeWrites(plan, async () => {});
    assert.deepEqual(documents(), []);
    assert.deepEqual([actor.system.attributes.hp.value, reported(actor).items], [16, { [item.uuid]: -5 }]);
  });

  await t.test("reads the receipt that version 0.1.0 left on an item", async () => {
    const { actor, item } = await prepare("Upgraded", VECTORS.start);
    await item.update({ "flags.leywarden.written": JSON.stringify({ mark: "/1", applied: -2 }) });

    await makeWrites(planOf(actor, { items: { [item.uuid]: -3 } }), async () => {});

    assert.deepEqual([item.system.quantity, reported(actor).items], [5, { [item.uuid]: -2 }]);
  });
});
