import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import * as fixtures from "../index.mjs";
import { same, seatTable } from "./table.mjs";

const { armour, caster, createWorld, npcCaster, plain, realSkip, realSystem, srdActors, srdPacks, srdSkip, trinket } =
  fixtures;
const slotsOf = ({ system }) =>
  Object.values(system.spells)
    .filter(({ max }) => max)
    .map(({ level, max }) => `${max}x${level}`)
    .join(" ");

function actorFacts(actor) {
  const { abilities, skills, attributes, details, traits } = actor.system;
  const { hp, prof, spell, hd, exhaustion } = attributes;
  const casting = ({ spellcasting: { progression, ability, type, save, attack } }) => [
    progression,
    ability,
    type,
    save,
    attack,
  ];
  return plain({
    abilities: Object.values(abilities).map((a) => [
      a.value,
      a.mod,
      a.dc,
      a.save.value,
      (a.save.prof ?? a.saveProf).term,
      a.save.roll.mode,
    ]),
    skills: Object.fromEntries(Object.entries(skills).map(([key, skill]) => [key, [skill.total, skill.prof.term]])),
    numbers: [details.level, prof, hp.value, hp.max, hp.effectiveMax, hd.max, spell.dc, spell.level, exhaustion],
    slots: slotsOf(actor),
    resistances: [...traits.dr.value],
    classes: Object.values(actor.spellcastingClasses).map(casting),
    armour: actor.itemTypes.equipment
      .filter(({ system }) => system.isArmor)
      .map((item) => item.system.proficiencyMultiplier),
    spells: actor.itemTypes.spell.map(({ system }) => [system.method, system.prepared, system.classIdentifier]),
  });
}

function spellFacts({ identifier, system }) {
  const activityFacts = ({ type, consumption, activation, duration, range, target }) => [
    ...[type, consumption.spellSlot, activation.type, duration.value ?? null, duration.units, duration.concentration],
    ...[range.value ?? null, range.units, target.template.type || ""],
  ];
  const { level, method, prepared, properties, materials } = system;
  return plain([
    identifier,
    level,
    method,
    prepared,
    [...properties].sort(),
    materials.cost,
    system.activities.map(activityFacts),
  ]);
}

describe("actor data", () => {
  test("a wizard's numbers are derived, with items applied", async (t) => {
    const items = [armour("heavy"), trinket("Circlet", { "system.abilities.int.value": 2 })];
    const { actor } = await seatTable(t, { actor: caster({ items }) });
    const facts = actorFacts(actor);

    same(facts.numbers, [5, 3, 32, 32, 32, 5, 15, null, 0]);
    same([facts.abilities[3], facts.skills.arc, facts.armour], [[18, 4, 15, 7, "3", 0], [7, "3"], [0]]);
    same([facts.slots, facts.classes], ["4x1 3x2 2x3", [["full", "int", "spell", 15, 7]]]);
  });

  for (const [rules, novice, mixed] of [
    ["modern", "2x1", "4x1 3x2"],
    ["legacy", "", "4x1 2x2"],
  ]) {
    test(`slots follow the ${rules} rules`, async (t) => {
      const { world, gm } = await seatTable(t, { rules });
      const cases = [
        [{ paladin: 1 }, novice],
        [{ paladin: 3, bard: 2 }, mixed],
        [{ ranger: 5 }, "4x1 2x2"],
        [{ sorcerer: 1, warlock: 11 }, "2x1 3x5"],
        [{ druid: 20 }, "4x1 3x2 3x3 3x4 3x5 2x6 2x7 1x8 1x9"],
        [{ fighter: 9 }, ""],
      ];
      for (const [classes, expected] of cases) {
        const actor = gm.actor(await world.addActor(caster({ classes, rules })));
        same([slotsOf(actor), actor.system.attributes.hp.damage], [expected, 0]);
      }
    });

    test(`exhaustion is read from an effect that lags the update, under the ${rules} rules`, async (t) => {
      const { world, actor } = await seatTable(t, { rules });

      await actor.update({ "system.attributes.exhaustion": 4 });
      assert.equal(actor.system.attributes.exhaustion, 0);
      await world.settle();

      same([actor.system.attributes.exhaustion, actor.system.attributes.hp.max], [4, rules === "legacy" ? 16 : 32]);
      await actor.update({ "system.attributes.exhaustion": 8 });
      await world.settle();
      same([actor.system.attributes.exhaustion, actor.statuses.has("dead")], [8, true]);
    });
  }

  test("an NPC has a caster level and no class", async (t) => {
    const { actor } = await seatTable(t, { actor: npcCaster() });

    same([actorFacts(actor).numbers, slotsOf(actor)], [[0, 3, 40, 40, 40, 9, 14, 9, 0], "4x1 3x2 3x3 3x4 1x5"]);
  });

  test("a polymorphed copy points at its original", async (t) => {
    const { world, ann, id } = await seatTable(t);

    const wolf = ann.actor(await world.polymorph(id));

    same(
      [wolf.isPolymorphed, wolf.flags.dnd5e.originalActor, wolf.isOwner, wolf.system.attributes.hp.max],
      [true, id, true, 11],
    );
  });

  test("every SRD spell loads and is on its lists", { skip: srdSkip }, async (t) => {
    const { gm } = await seatTable(t, { packs: srdPacks() });

    const spells = await Promise.all(
      ["spells", "spells24"].map((name) => gm.game.packs.get(`dnd5e.${name}`).getDocuments()),
    );

    same(
      spells.map((list) => list.filter(({ system }) => system.method).length),
      [319, 340],
    );
    assert.ok(gm.window.dnd5e.registry.spellLists.forType("class", "wizard").has(fixtures.spellUuid("Fireball")));
  });

  const skip = srdSkip || realSkip;
  test("the imitation derives what dnd5e does from the SRD's actors and spells", { skip }, async (t) => {
    const [real, imitated] = await Promise.all(
      [realSystem, null].map(async (system) => {
        const world = createWorld({ test: t, modules: [], system, packs: srdPacks() });
        for (const data of srdActors()) await world.addActor(data);
        const { game } = await world.join("GM", { gm: true });
        const spells = await Promise.all(
          ["spells", "spells24"].map((name) => game.packs.get(`dnd5e.${name}`).getDocuments()),
        );
        return [...game.actors.map(actorFacts), ...spells.flat().map(spellFacts)];
      }),
    );

    const pairs = real.map((facts, index) => [facts, imitated[index]]);
    assert.deepEqual(
      pairs.filter((pair) => !isDeepStrictEqual(...pair)).map((pair) => JSON.stringify(pair)),
      [],
    );
  });
});
