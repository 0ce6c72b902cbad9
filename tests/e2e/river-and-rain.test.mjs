import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, dropCreature, levelOf, strike, target, useFromSheet } from "../module/playing.mjs";
import { caster, npcCaster, spell, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const OPAL = { name: "Opal", type: "consumable", system: { type: { value: "trinket" }, quantity: 2 } };

// Mira has four 1st-level and two 2nd-level slots, and 20 hit points on her sheet. Orin has nine slots. Dame has two,
// 20 hit points on her sheet, and 12 starting ones.
test("a party plays River & Rain from its sheets", async (t) => {
  const atWill = (name) => spell(name, { method: "atwill" });
  const onceADay = spell("Identify", { method: "atwill", uses: { max: "1" } });
  const party = {
    Ann: caster({
      level: 3,
      spells: ["Fire Bolt", "Shield", "Cure Wounds", "Bless", atWill("Mage Armor"), onceADay],
      items: [OPAL],
    }),
    Bob: caster({ name: "Orin", class: "cleric", spells: ["Light", "Cure Wounds", "Bless", "Fireball"] }),
    Cy: caster({ name: "Dame", class: "paladin", level: 2, spells: ["Shield"], items: [sword()] }),
  };
  const table = await openTable(t, { system: "river-and-rain", party });
  const { GM: gm, Ann: ann, Bob: bob, Cy: cy } = table.users;
  const slash = (victim, face) => strike(table, cy, "Dame", "Longsword", [face], victim);
  const hit = async (victim, value) => (
    await gm.actor(victim).applyDamage([{ value, type: "piercing" }]),
    table.quiet()
  );
  const cast = (name, options) => useFromSheet(table, ann, "Mira", name, { options });
  const slots = (actor = "Mira") => table.points(actor);
  const temporary = (actor = "Mira") => table.points(actor, "temp_slots");
  const symptom = () => ann.actor("Mira").effects.find(({ name }) => name.startsWith("Magically"))?.name;
  const isDying = (actor) => table.hp(actor)[0] === 0 && gm.actor(actor).statuses.has("unconscious");
  const approved = async (client, actor, action, options) => {
    await actFromSheet(table, client, actor, action, { options });
    await table.override(table.lastCard(), "approve");
  };
  const refusal = async (client, actor, action) => {
    await table.attend(client, table.api(client).act(client.actor(actor), action), {});
    assert.equal(table.lastCard().card.outcome, "refused");
    return table.lastCard().text;
  };
  /** Mira begins with this many 1st-level slots and no others, or else rested. */
  const step = (name, left, play) =>
    t.test(name, async () => {
      await ann.actor("Mira").longRest({ dialog: false, chat: false });
      await table.quiet();
      if (left !== "rested") {
        await gm.actor("Mira").update({ "system.spells": { spell1: { value: left }, spell2: { value: 0 } } });
        await table.quiet();
      }
      await play();
    });

  await step("a spell spends one real slot of the level chosen, which lowers the threshold", "rested", async () => {
    await hit("Mira", 11);
    assert.equal(slots(), 6);
    assert.equal(levelOf(await cast("Cure Wounds", { level: 2 })), 2);
    assert.deepEqual(table.slots("Mira"), { spell1: 4, spell2: 1 });
    await hit("Mira", 11);
    assert.deepEqual([table.slots("Mira"), table.hp("Mira")], [{ spell1: 3, spell2: 1 }, [20, 20]]);
  });

  await step("a d8 needs 9 against three slots, 8 against two and 7 against one", 3, async () => {
    const left = [];
    for (const blow of [
      () => slash("Mira", 8),
      () => hit("Mira", 9),
      ...[7, 8, 6, 7].map((face) => () => slash("Mira", face)),
    ])
      left.push((await blow(), slots()));
    assert.deepEqual([left, table.hp("Mira")[0]], [[3, 2, 2, 1, 1, 0], 20]);
  });

  await step("a hit of any size takes one slot, the lowest, and an override gives it back", "rested", async () => {
    await strike(table, bob, "Orin", "Fireball", Array(8).fill(6), "Mira");
    assert.deepEqual([table.slots("Mira"), table.hp("Mira")[0]], [{ spell1: 3, spell2: 2 }, 20]);
    await table.override(table.lastCard(), "fact", { values: { amount: 11 } });
    assert.equal(slots(), 6);
  });

  await step("a hit that takes a slot tests concentration, and a failed save ends the spell", "rested", async () => {
    await cast("Bless");
    const concentrates = () => ann.actor("Mira").concentration.effects.size;
    await hit("Mira", 10);
    assert.doesNotMatch(table.lastCard().text, /Concentration/);
    table.dice({ 20: [10] });
    await hit("Mira", 24);
    assert.equal(concentrates(), 1);
    table.dice({ 20: [9] });
    await hit("Mira", 24);
    assert.equal(concentrates(), 0);
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([concentrates(), slots()], [1, 4]);
  });

  await step("the last slot brings a d12 symptom and no ordinary exhaustion, until a rest", 1, async () => {
    table.dice({ 12: [8] });
    assert.ok(await cast("Shield"));
    assert.deepEqual(
      [symptom(), ann.actor("Mira").system.attributes.exhaustion],
      ["Magically Exhausted: Broken name", 0],
    );
    await table.rest(ann, "Mira", "short");
    assert.ok(symptom());
    await table.rest(ann, "Mira");
    assert.deepEqual([symptom(), slots()], [undefined, 6]);
  });

  await step("cantrips and a single at-will spell are free, and do not protect the exhausted", 0, async () => {
    assert.ok(await cast("Fire Bolt"));
    assert.ok(await cast("Mage Armor"));
    assert.equal(await cast("Shield", false), undefined);
    await slash("Mira", 1);
    assert.ok(isDying("Mira"));
  });

  await t.test("a hit on the dying is a failed death save, and healing wakes them without slots", async () => {
    await slash("Mira", 1);
    assert.equal(ann.actor("Mira").system.attributes.death.failure, 1);
    await strike(table, bob, "Orin", "Cure Wounds", [1, 1], "Mira");
    assert.deepEqual([ann.actor("Mira").statuses.has("unconscious"), slots()], [false, 0]);
  });

  await t.test("a half-caster's starting hit points stand behind the slots, and Hit Dice restore them", async () => {
    const starting = () => table.points("Dame", "starting_hp", cy);
    for (const amount of [20, 20]) await hit("Dame", amount);
    assert.deepEqual([slots("Dame"), starting()], [0, 12]);
    await slash("Dame", 5);
    assert.equal(starting(), 7);
    cy.dice.push(1);
    await cy.actor("Dame").rollHitDie();
    await table.quiet();
    assert.equal(starting(), 10);
    await hit("Dame", 9);
    assert.deepEqual([starting(), isDying("Dame")], [1, false]);
    await hit("Dame", 1);
    assert.ok(isDying("Dame"));
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([starting(), table.hp("Dame")[0], cy.actor("Dame").statuses.has("unconscious")], [1, 20, false]);
  });

  await step("meditation gives 1d4 slots, which end the symptom, defend and pay for spells", 0, async () => {
    table.dice({ 4: [2] });
    await approved(ann, "Mira", "meditate");
    assert.deepEqual([temporary(), symptom()], [2, undefined]);
    await hit("Mira", 7);
    assert.ok(await cast("Shield"));
    assert.equal(temporary(), 1);
    table.dice({ 12: [4] });
    await hit("Mira", 7);
    assert.equal(symptom(), "Magically Exhausted: Missing memories");
    assert.match(await refusal(ann, "Mira", "meditate"), /1 time between long rests/);
  });

  await step("a fight leaves no time to meditate", "rested", async () => {
    const combatants = [{ actorId: gm.actor("Mira").id, initiative: 9 }];
    const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
    await combat.startCombat();
    assert.match(await refusal(ann, "Mira", "meditate"), /takes 10 minutes/);
    await combat.delete();
  });

  await step("an esoteric item is used up for one slot, which goes when an ordinary one returns", 1, async () => {
    await approved(ann, "Mira", "use-item");
    assert.deepEqual([temporary(), ann.actor("Mira").items.getName("Opal").system.quantity], [1, 1]);
    await ann.actor("Mira").update({ "system.spells.spell1.value": 2 });
    await table.quiet();
    assert.deepEqual([temporary(), slots()], [0, 2]);
  });

  await step("feeding gives a slot for each Hit Die, up to the maximum, and once a creature", "rested", async () => {
    const dragon = await dropCreature(table, "Dragon");
    for (const client of [ann, bob]) target(client, dragon);
    await approved(ann, "Mira", "consume");
    assert.deepEqual([temporary(), table.points("Mira", "threshold")], [6, 18]);
    assert.match(table.lastCard().text, /wasted: 3/);
    await table.rest(ann, "Mira");
    assert.equal(slots(), 6);
    assert.match(await refusal(ann, "Mira", "consume"), /already fed on Dragon/);
    for (const client of [ann, bob]) target(client);
  });

  await t.test("a divine caster's sacrifice gives a slot for each miracle known", async () => {
    await approved(bob, "Orin", "sacrifice");
    assert.equal(temporary("Orin"), 3);
    assert.match(await refusal(ann, "Mira", "sacrifice"), /not a divine caster/);
  });

  const pact = () => approved(ann, "Mira", "pact", { giver: gm.actor("Orin").uuid, level: 2, favour: "A song" });
  const both = () => [slots(), table.slots("Orin", bob).spell2];

  await step("a pact's slot stands above the maximum and outlasts both rests, until the favour", "rested", async () => {
    await pact();
    assert.deepEqual(both(), [7, 2]);
    await table.rest(bob, "Orin");
    await table.rest(ann, "Mira");
    assert.deepEqual(both(), [7, 2]);
    await approved(ann, "Mira", "fulfil");
    assert.deepEqual(both(), [6, 2]);
    await table.rest(bob, "Orin");
    assert.deepEqual(both(), [6, 3]);
  });

  await step("the giver is freed when the taker loses the slot, or dies", 0, async () => {
    await pact();
    await hit("Mira", 7);
    await table.rest(bob, "Orin");
    assert.deepEqual(both(), [0, 3]);
    await pact();
    await gm.actor("Mira").toggleStatusEffect("dead", { active: true });
    await table.quiet();
    await table.rest(bob, "Orin");
    assert.deepEqual(both(), [0, 3]);
    await gm.actor("Mira").toggleStatusEffect("dead", { active: false });
  });

  await step("Presence grows with the highest spell level, and its card says who feels it", "rested", async () => {
    const mage = gm.fromUuidSync(
      await table.world.addToken(await table.world.addActor(npcCaster({ level: 11 }))),
    ).actor;
    await table.quiet();
    const felt = [];
    for (const actor of ["Mira", "Orin", mage.uuid]) {
      await table.act(gm, actor, "presence");
      felt.push(/Presence: (\w+)\..*Whoever can see .* or hear their voice/.exec(table.lastCard(ann).text)?.[1]);
    }
    assert.deepEqual(felt, ["Slight", "Deniable", "Tangible"]);
  });

  await t.test("with several at-will spells, only magic fells a creature whose slots are gone", async () => {
    const spells = ["Misty Step", "Detect Magic"].map(atWill);
    const token = await table.world.addToken(await table.world.addActor(npcCaster({ level: 1, spells })));
    const demon = gm.fromUuidSync(token).actor.uuid;
    await table.quiet();
    for (const amount of [9, 9, 50]) await hit(demon, amount);
    assert.deepEqual([slots(demon), table.points(demon, "symptom"), table.hp(demon)[0]], [0, 0, 40]);
    await strike(table, bob, "Orin", "Fireball", Array(8).fill(1), demon);
    assert.ok(isDying(demon));
  });
});
