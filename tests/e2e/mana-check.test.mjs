import assert from "node:assert/strict";
import { test } from "node:test";
import { activityOf, applyFromTray, lastRolled, strike, useFromSheet } from "../module/playing.mjs";
import { caster, srdActor, srdSkip, wand } from "../module/standin/index.mjs";
import { openManaTable } from "./mana-check-table.mjs";

// Mira has 32 hit points, +6 on Arcana and +3 on Wisdom saves. Spells up to level 5 are safe for her.
test("Mana Check: the check, depletion, corruption and Burnout", async (t) => {
  const { table, ann, bob, gm, mira, cast, step, hp, open, text, refusal, fight } = await openManaTable(t);
  const corruption = () => table.points("Mira", "corruption", ann);
  const decline = { answers: ["decline"] };
  const rescue = { answers: ["burnout"] };

  await step("a success at 10 + the level cast uses nothing up, however often", async () => {
    const slots = table.slots("Mira");
    table.dice({ 20: [4] });
    assert.ok(await useFromSheet(table, ann, "Mira", "Fire Bolt"));
    assert.match(text(), /Arcana against DC 10/);
    for (let casts = 0; casts < 3; casts++) assert.ok(await cast("Fireball", { 20: [7] }));
    assert.ok(await cast("Fireball", { 20: [9] }, { options: { level: 5 } }));
    assert.match(text(), /against DC 15/);
    assert.deepEqual([table.slots("Mira"), open(), hp()], [slots, 10, 32]);
  });

  await step("a failure closes its level and those above until a long rest, and leaves lower ones", async () => {
    assert.equal(await cast("Fireball", { 20: [6] }, decline), undefined);
    assert.deepEqual([open(), corruption(), hp()], [3, 0, 32]);
    assert.ok(await cast("Misty Step", { 20: [6] }));
    assert.match(await refusal("Cone of Cold"), /Level 5 is depleted/);
    await table.rest(ann, "Mira", "short");
    assert.equal(open(), 3);
    await table.rest(ann, "Mira");
    assert.equal(open(), 10);
  });

  await step("a failed cantrip closes every level", async () => {
    await cast("Fire Bolt", { 20: [3] }, decline);
    assert.match(await refusal("Fire Bolt"), /Level 0 is depleted/);
  });

  await step("a spell above the caster's level can be cast only from its text", async () => {
    assert.match(await refusal("Wish", { at_hand: false }), /with its text at hand/);
    assert.ok(await cast("Wish", { 20: [13] }));
    assert.equal(corruption(), 0);
  });

  await step("failing above the caster's level adds 1d4% corruption, or half after a DC 10 save", async () => {
    await cast("Cone of Cold", { 20: [2] }, decline);
    assert.equal(corruption(), 0);
    await table.rest(ann, "Mira");
    await cast("Wish", { 20: [2, 6], 4: [3] }, decline);
    assert.deepEqual([corruption(), open()], [3, 9]);
    await table.rest(ann, "Mira");
    await cast("Wish", { 20: [2, 7], 4: [3] }, rescue);
    assert.deepEqual([corruption(), hp()], [3 + 1, 32 - 19]);
  });

  await step("a natural 1 there adds 1d100%, or half after a DC 15 save, and an override takes it back", async () => {
    await cast("Wish", { 20: [1, 12], 100: [75] });
    assert.equal(corruption(), 4 + 37);
    await table.override(table.lastCard(), "die", { values: { "corruption save:1": 11 } });
    assert.equal(corruption(), 4 + 75);
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([corruption(), open()], [4, 10]);
  });

  await step(
    "Burnout buys a check at a depleted level for its DC, past temporary hit points and resistance",
    async () => {
      await cast("Fireball", { 20: [2] }, decline);
      await mira.update({ "system.attributes.hp.temp": 5, "system.traits.dr.value": ["fire"] });
      assert.ok(await cast("Fireball", { 20: [10] }, { options: { burnout: true } }));
      assert.deepEqual([hp(), mira.system.attributes.hp.temp, open()], [19, 5, 3]);
      assert.ok(await cast("Fireball", { 20: [2] }, { options: { burnout: true }, ...rescue }));
      assert.deepEqual([hp(), mira.statuses.has("unconscious")], [0, true]);
      await table.override(table.lastCard(), "undo");
      assert.deepEqual([hp(), mira.statuses.has("unconscious")], [19, false]);
    },
  );

  await step("a rescue makes the spell work, leaves the level depleted, and takes the round's reaction", async () => {
    const pass = await fight();
    assert.ok(await cast("Fireball", { 20: [2] }, rescue));
    assert.deepEqual([hp(), open()], [19, 3]);
    await cast("Misty Step", { 20: [2] });
    assert.match(text(), /no reaction left/);
    await pass(2);
    assert.ok(await cast("Fire Bolt", { 20: [2] }, rescue));
  });

  await step("after Burnout, healing from others and from items is halved until a long rest", async () => {
    await cast("Fireball", { 20: [2] }, rescue);
    await mira.update({ "system.attributes.hp.value": 1 });
    await strike(table, bob, "Orin", "Cure Wounds", [3, 3], "Mira");
    assert.equal(hp(), 1 + 4);
    await strike(table, ann, "Mira", "Cure Wounds", [3, 3], "Mira");
    assert.equal(hp(), 5 + 9);

    await mira.createEmbeddedDocuments("Item", [wand("Cure Wounds")]);
    await table.cast(ann, "Mira", "Wand of Cure Wounds");
    const card = table.usages(ann).at(-1);
    ann.dice.push(3, 3);
    await table.press(ann, card, "rollHealing");
    await applyFromTray(table, lastRolled(gm), "Mira");
    assert.equal(hp(), 14 + 4);

    await table.rest(ann, "Mira");
    await mira.update({ "system.attributes.hp.value": 1 });
    await strike(table, bob, "Orin", "Cure Wounds", [3, 3], "Mira");
    assert.equal(hp(), 1 + 9);
  });

  for (const [when, happen] of Object.entries({
    "dropping to 0 hit points": () => mira.applyDamage(32),
    "a rest": () => mira.shortRest({ dialog: false, chat: false }),
  })) {
    await step(`a rescue is no longer on offer after ${when}`, async () => {
      await cast("Fireball", { 20: [2] });
      const { id } = table.lastCard();
      assert.ok(ann.card(id).querySelector('[data-value="burnout"]'));
      await happen();
      await table.quiet();
      assert.equal(ann.card(id).querySelector('[data-value="burnout"]'), null);
      assert.match(ann.card(id).textContent, /not answered in time/);
    });
  }

  await step("a halfling rolls a 1 again, and Reliable Talent lifts a low roll to 10", async () => {
    await mira.setFlag("dnd5e", "halflingLucky", true);
    assert.ok(await cast("Fireball", { 20: [1, 7] }));
    await mira.update({ "flags.dnd5e": { halflingLucky: false, reliableTalent: true } });
    assert.ok(await cast("Fireball", { 20: [2] }));
    await mira.setFlag("dnd5e", "reliableTalent", false);
  });

  /** Casts an actor's spell, and gives the check's row. */
  async function checkOf(data, name) {
    const id = gm.actor(data.name)?.id ?? (await table.world.addActor(data));
    table.dice({ 20: [15] });
    await table.attend(gm, activityOf(gm, id, name).use());
    const { card, text: shown } = table.lastCard();
    return [/([A-Z][a-z]+) against/.exec(shown)[1], card.rows[0].bonus];
  }
  // Each has 16 in the casting ability, 10 in Intelligence, and is trained in Arcana alone.
  const classed = (name) => caster({ name, class: name, spells: ["Fire Bolt"] });

  await step("each class rolls its fitting skill with its casting ability", async () => {
    const expected = { sorcerer: ["Arcana", 6], warlock: ["Arcana", 6], bard: ["Performance", 3] };
    Object.assign(expected, { cleric: ["Religion", 3], paladin: ["Religion", 3] });
    Object.assign(expected, { druid: ["Nature", 3], ranger: ["Nature", 3] });
    for (const [name, check] of Object.entries(expected))
      assert.deepEqual(await checkOf(classed(name), "Fire Bolt"), check);
  });

  await t.test("the pregenerated cleric casts with Wisdom (Religion)", { skip: srdSkip }, async () => {
    const data = srdActor("Akra");
    const [skill, bonus] = await checkOf(data, "Sacred Flame");
    const { abilities, skills, attributes } = gm.actor(data.name).system;
    assert.deepEqual([skill, bonus], ["Religion", abilities.wis.mod + skills.rel.value * attributes.prof]);
  });

  await step("two house rules bring back Intelligence (Arcana) for everyone", async () => {
    await table.houseRules({ "mana-check": { skill: "arcana", skill_ability: "usual" } });
    for (const name of ["cleric", "sorcerer"])
      assert.deepEqual(await checkOf(classed(name), "Fire Bolt"), ["Arcana", 3]);
  });
});
