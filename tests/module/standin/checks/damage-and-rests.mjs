import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { caster, group } from "../index.mjs";
import { dnd5eHooks, same, seatTable } from "./table.mjs";

const hitPoints = ({ system: { attributes } }) => [attributes.hp.value, attributes.hp.temp, attributes.hp.tempmax];

describe("damage", () => {
  test("it fires its hooks, drains temporary hit points first and is announced to everyone", async (t) => {
    const system = { "attributes.hp.temp": 2, "traits.dr.value": ["ALL"] };
    const { world, gm, ann, actor } = await seatTable(t, { actor: caster({ system }) });
    const [mine, theirs] = [ann, gm].map((client) => client.recordHooks(/Damage$|^dnd5e.*Actor$|^modifyToken/));

    await actor.applyDamage([{ value: 7, type: "fire" }]);
    await world.settle();

    same(hitPoints(actor), [31, 0, 0]);
    same(mine.slice(0, 4), [
      ...dnd5eHooks("preCalculateDamage calculateDamage preApplyDamage"),
      "modifyTokenAttribute",
    ]);
    same([mine.slice(4).sort(), theirs], [dnd5eHooks("applyDamage damageActor"), ["dnd5e.damageActor"]]);
  });

  test("a bar edit ignores resistance, and a veto writes nothing", async (t) => {
    const { ann, actor } = await seatTable(t, { actor: caster({ system: { "traits.dr.value": ["ALL"] } }) });
    await actor.modifyTokenAttribute("attributes.hp", -7, true, true);
    await actor.applyDamage([{ value: 2, type: "healing" }]);
    ann.Hooks.on("dnd5e.preApplyDamage", () => false);

    await actor.applyDamage(5);

    same(hitPoints(actor), [27, 0, 0]);
  });

  test("it asks for a concentration save unless told not to, and bloodies at half", async (t) => {
    const { world, ann, actor, use } = await seatTable(t);
    await use("Haste");

    await actor.update({ "system.attributes.hp.value": 30 }, { dnd5e: { concentrationCheck: false } });
    await actor.applyDamage(24);
    await world.settle();

    same(
      [...ann.document.querySelectorAll("[data-action=concentration]")].map(({ dataset }) => dataset.dc),
      ["12"],
    );
    assert.ok(actor.statuses.has("bloodied"));
  });
});

describe("rests", () => {
  const worn = {
    "attributes.hp": { value: 20, temp: 3, tempmax: -5 },
    "spells.spell1.value": 0,
    "spells.pact.value": 0,
  };
  const tired = () => caster({ classes: { wizard: 4, warlock: 1 }, system: worn });

  test("a long rest restores everything and lifts one level of exhaustion", async (t) => {
    const { world, ann, actor } = await seatTable(t, { actor: tired() });
    await actor.update({ "system.attributes.exhaustion": 2 });
    await world.settle();
    const hooks = ann.recordHooks(/^dnd5e.*([Rr]est|healActor)/);

    const { longRest, newDay, deltas, message } = await actor.longRest();
    await world.settle();

    same(hooks, dnd5eHooks("preLongRest longRest preRestCompleted restCompleted"));
    same([longRest, newDay, deltas.hitPoints, message.type], [true, true, 13, "rest"]);
    same([hitPoints(actor), actor.system.spells.spell1.value, actor.system.attributes.exhaustion], [[33, 0, 0], 4, 1]);
  });

  test("a short rest spends hit dice and restores pact slots, and a cancelled one does nothing", async (t) => {
    const { ann, actor } = await seatTable(t, { actor: tired() });
    ann.answers.rest = () => false;
    same([await actor.shortRest(), ann.writes], [null, 0]);
    ann.answers.rest = () => actor.rollHitDie({ denomination: "d6" });
    ann.dice.push(4);

    const { deltas } = await actor.shortRest();

    same(
      [deltas, actor.system.spells.spell1.value, actor.system.spells.pact.value],
      [{ hitPoints: 6, hitDice: -1 }, 0, 1],
    );
  });

  test("a group rest completes once for each member, or only asks", async (t) => {
    const { world, gm, id } = await seatTable(t, { actor: tired() });
    const party = gm.actor(await world.addActor(group([id])));
    const hooks = gm.recordHooks(/^dnd5e.*[Rr]est/);

    await party.longRest();
    same(
      [hooks.splice(0), gm.game.messages.contents[0].type],
      [dnd5eHooks("preLongRest longRest groupRestCompleted"), "request"],
    );
    await party.longRest({ autoRest: true, advanceTime: true });

    same(
      hooks,
      dnd5eHooks("preLongRest longRest preLongRest longRest preRestCompleted restCompleted groupRestCompleted"),
    );
    assert.equal(gm.game.time.worldTime, 8 * 3600);
  });
});
