/** dnd5e's own level 5 heroes against its 2024 Lich, at a Londolon table where the GM has only paired and picked a system. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { activityOf, applyFromTray, lastMessage } from "../module/playing.mjs";
import { group, realSkip, srdActor, srdHeroes, srdPacks, srdSkip } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const HEROES = { Zanna: "wizard", Morthos: "sorcerer", Sefris: "warlock", Krusk: "paladin" };

const isLevelFive = (className) => (actor) =>
  actor.items.some(({ type, system }) => type === "class" && system.identifier === className && system.levels === 5);

test("four heroes fight a Lich and rest", { skip: srdSkip || realSkip }, async (t) => {
  const table = await openTable(t, { system: "londolon", party: {}, world: { packs: srdPacks() } });
  const { gm, world } = table;
  const ids = [];
  for (const [name, className] of Object.entries(HEROES)) {
    const hero = srdHeroes().find(isLevelFive(className));
    ids.push(await world.addActor({ ...hero, _id: undefined }, { owners: [name] }));
    await table.join(name);
  }
  const token = gm.fromUuidSync(await world.addToken(await world.addActor(srdActor("Lich"))));
  const lich = token.actor;
  const combatants = [...ids.map((actorId) => ({ actorId })), { tokenId: token.id, sceneId: token.parent.id }].map(
    (each, index) => ({ _id: `combatant000000${index}`, initiative: 20 - index, ...each }),
  );
  const combat = gm.game.combats.get(await world.add("Combat", { combatants }));
  await combat.startCombat();

  const names = Object.keys(HEROES);
  const slots = () => names.map((name) => table.slots(name));
  const hidden = slots();
  const itemOf = (name, item) => gm.actor(name).items.getName(item);
  const left = (name, item) => itemOf(name, item).system.uses.value;
  async function use(name, item, { activity: title, face = 15, ...replies } = {}) {
    const client = table.users[name] ?? gm;
    const { activities } = client.actor(name).items.getName(item).system;
    const activity = activities.find((each) => !title || title.test(`${each.type} ${each.name}`));
    table.dice({ 20: [face] });
    return (await table.attend(client, activity.use({ subsequentActions: false }), replies)).result;
  }

  await t.test("the wizard pays for a Fireball, for each Web, and for one that fails", async () => {
    const hp = table.hp(lich.uuid)[0];
    await use("Zanna", "Fireball");
    table.users.Zanna.dice.push(...Array(8).fill(3));
    await activityOf(table.users.Zanna, "Zanna", "Fireball").rollDamage();
    await world.settle();
    await applyFromTray(table, lastMessage(gm), lich.uuid);
    assert.deepEqual([table.points("Zanna"), table.hp(lich.uuid)[0]], [13, hp - 24]);

    await use("Zanna", "Web");
    await use("Zanna", "Web");
    assert.equal(await use("Zanna", "Misty Step", { face: 2 }), undefined);
    assert.equal(table.points("Zanna"), 7);
  });

  await t.test("the sorcerer buys a slot with sorcery points, and sells one", async () => {
    await combat.nextTurn();
    await use("Morthos", "Fireball");
    await use("Morthos", "Font of Magic", { activity: /Slot$/, options: { slot_level: "2" } });
    assert.deepEqual([table.points("Morthos"), left("Morthos", "Font of Magic")], [15, 2]);

    await use("Morthos", "Font of Magic", { activity: /Points$/, options: { slot_level: "1" } });
    assert.deepEqual([table.points("Morthos"), left("Morthos", "Font of Magic")], [14, 3]);
  });

  await t.test("the warlock's invocation is free, and Magical Cunning returns a pact slot's worth", async () => {
    await combat.nextTurn();
    await use("Sefris", "Fireball");
    await use("Sefris", "Fly");
    assert.ok(await use("Sefris", "Armor of Shadows"));
    assert.equal(table.points("Sefris"), 0);

    await use("Sefris", "Magical Cunning");
    assert.deepEqual([table.points("Sefris"), left("Sefris", "Magical Cunning")], [3, 0]);
  });

  await t.test("the paladin smites once for free and once for points", async () => {
    await combat.nextTurn();
    await use("Krusk", "Divine Smite", { activity: /^forward/ });
    assert.deepEqual([table.points("Krusk"), left("Krusk", "Divine Smite")], [8, 0]);

    await use("Krusk", "Divine Smite", { options: { level: 2 } });
    assert.equal(table.points("Krusk"), 6);
  });

  await t.test("the Lich rolls for each spell, and pays with its own uses and actions", async () => {
    await combat.nextTurn();
    const activities = () => itemOf(lich.uuid, "Spellcasting").system.activities;
    const daily = () => activities().find(({ name }) => name === "Power Word Kill").uses.value;
    const [cards, actions] = [table.cards().length, lich.system.resources.legact.value];

    assert.ok(await use(lich.uuid, "Spellcasting", { activity: /Fireball/ }));
    assert.equal(await use(lich.uuid, "Spellcasting", { activity: /Power Word Kill/, face: 2 }), undefined);
    await use(lich.uuid, "Spellcasting", { activity: /Power Word Kill/ });
    assert.ok(await use(lich.uuid, "Frightening Gaze"));

    const outcomes = table.cards().map(({ card }) => card.outcome);
    assert.deepEqual(outcomes.slice(cards), ["success", "failure", "refused", "success"]);
    assert.deepEqual([daily(), lich.system.resources.legact.value], [0, actions - 1]);
  });

  await t.test("a short rest serves the warlock and Arcane Recovery, and a long one everybody", async () => {
    assert.deepEqual(slots(), hidden);
    await combat.delete();
    const party = await world.addActor(group(ids));
    await table.rest(gm, party, "short", { autoRest: true });
    await use("Zanna", "Arcane Recovery");
    assert.deepEqual([names.map((name) => table.points(name)), slots()], [[10, 14, 6, 6], hidden]);

    await table.rest(gm, party, "long", { autoRest: true });
    assert.deepEqual(
      names.map((name) => table.points(name)),
      [16, 16, 6, 8],
    );
    assert.deepEqual([left("Zanna", "Arcane Recovery"), left("Krusk", "Divine Smite")], [1, 1]);
  });
});
