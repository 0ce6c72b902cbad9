import assert from "node:assert/strict";
import { test } from "node:test";
import { beast, caster, fixturePacks, npcCaster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const mishap = (row) => ({ low: 1, high: 1, text: "Fur sprouts.", rounds: 10, ...row });

// Mira has 32 hit points, the Hedge Mage 40, a cat 2 and a goat 4.
test("a ruling transforms its caster", async (t) => {
  const beasts = { id: "dnd5e.actors24", label: "Actors", type: "Actor", documents: [beast("Cat", 2)] };
  const table = await openTable(t, { system: "mana-check", world: { packs: [...fixturePacks(), beasts] } });
  const { world, users } = table;
  const { GM: gm, Ann: ann } = users;
  await world.addActor(beast("Goat", 4));
  const scene = gm.fromUuidSync(await world.addToken(gm.actor("Mira").id)).parent;
  await world.addToken(await world.addActor(npcCaster()));
  await table.quiet();
  const useRows = (...rows) => table.houseRules({ "mana-check": { mishap_chooser: "dice", mishaps: { rows } } });
  await useRows(mishap({ shape: "Cat", exhaustion: 1 }), mishap({ low: 2, high: 2, shape: "goat" }));

  for (const [name, client, full] of [
    ["Mira", ann, 32],
    ["Hedge Mage", gm, 40],
  ]) {
    const body = (as = gm) => as.game.scenes.get(scene.id).tokens.find((token) => token.name.startsWith(name)).actor;
    const looks = () => {
      const { hp, exhaustion } = body().system.attributes;
      return [body().name, hp.value, hp.temp ?? 0, exhaustion, body().statuses.has("transformed")];
    };
    const fumble = async (row) => {
      await table.rest(client, body().uuid);
      table.dice({ 20: [1], 2: [row] });
      await table.cast(client, body().uuid, "Shield");
      return table.lastCard();
    };
    const own = (hp = full) => [name, hp, 0, 0, false];

    await t.test(`${name}: overrides change the shape, take it back and restore it`, async () => {
      const card = await fumble(1);
      assert.deepEqual(looks(), [`${name} (Cat)`, full, 2, 1, true]);
      await table.override(card, "row", { values: { "mishap row": "2" } });
      assert.deepEqual(looks(), [`${name} (Goat)`, full, 4, 0, true]);
      await table.override(card, "undo");
      assert.deepEqual([looks(), table.points(body().uuid)], [own(), 10]);
      await table.override(card, "redo");
      assert.deepEqual(looks(), [`${name} (Goat)`, full, 4, 0, true]);
    });

    await t.test(`${name}: it ends with its effect, and the depleted levels stay`, async () => {
      await gm.game.time.advance(54);
      await table.quiet();
      assert.equal(body().name, `${name} (Goat)`);
      await gm.game.time.advance(6);
      await table.quiet();
      assert.deepEqual([looks(), table.points(body().uuid)], [own(), 1]);
      assert.equal(gm.game.actors.filter((actor) => actor.isPolymorphed).length, 0);
    });

    await t.test(`${name}: it ends when its hit points are gone, and the rest of the damage carries over`, async () => {
      await fumble(2);
      await body().applyDamage(3);
      await table.quiet();
      assert.deepEqual(looks(), [`${name} (Goat)`, full, 1, 0, true]);
      await body().applyDamage(6);
      await table.quiet();
      assert.deepEqual(looks(), own(full - 5));
      assert.match(table.lastCard().text, /returns to their own shape/);
    });

    await t.test(`${name}: restoring the form by hand ends the effect`, async () => {
      await fumble(2);
      const shape = body(client);
      await shape.revertOriginalForm();
      // dnd5e moves linked tokens back only on a canvas.
      const token = scene.tokens.find(({ actorId, actorLink }) => actorLink && actorId === shape.id);
      await token?.update({ actorId: gm.actor(name).id });
      await table.quiet();
      assert.deepEqual([looks(), table.panel(body().uuid).entries], [own(), undefined]);
    });
  }

  const fumble = () => (table.dice({ 20: [1] }), table.cast(ann, "Mira", "Shield"));

  await t.test("no spell can be cast meanwhile, and a long rest on the original's sheet heals", async () => {
    await useRows(mishap({ shape: "Cat" }));
    await table.rest(ann, "Mira");
    await ann.actor("Mira").update({ "system.attributes.hp.value": 7 });
    await fumble();
    table.dice({ 20: [15] });
    await table.cast(gm, "Mira", "Fire Bolt", { options: {} });
    assert.match(table.lastCard().text, /cannot cast in the shape of an animal/);
    await table.rest(ann, "Mira");
    assert.deepEqual([table.hp("Mira"), gm.game.actors.some((actor) => actor.isPolymorphed)], [[32, 32], false]);
  });

  await t.test("the GM is told when dnd5e fails to transform, and the effect still runs", async () => {
    gm.actor("Mira").transformInto = () => Promise.reject(new Error("The disk is full."));
    await fumble();
    delete gm.actor("Mira").transformInto;
    assert.match(gm.notifications.at(-1).message, /The disk is full/);
    assert.ok(ann.actor("Mira").statuses.has("transformed"));
    await table.rest(ann, "Mira");
  });

  await t.test("the GM is told of a creature that does not exist, and the effect still runs", async () => {
    await useRows(mishap({ shape: "Jackalope" }));
    await fumble();
    assert.match(gm.notifications.at(-1).message, /No creature is called Jackalope/);
    assert.ok(ann.actor("Mira").statuses.has("transformed"));
  });
});

test("a ruling names the nearest creature that players know of", async (t) => {
  const party = { Ann: caster(), Bob: caster({ name: "Orin" }) };
  const table = await openTable(t, {
    system: "mana-check",
    party,
    rules: { "mana-check": { mishap_chooser: "dice" } },
  });
  const { world, gm, users } = table;
  await world.addToken(gm.actor("Mira").id);
  await world.addToken(gm.actor("Orin").id, { x: 600 });
  const drop = async (name, token) => gm.fromUuid(await world.addToken(await world.addActor(beast(name, 9)), token));
  const fear = async () => {
    await table.rest(users.Ann, "Mira");
    table.dice({ 20: [1], 10: [8] });
    await table.cast(users.Ann, "Mira", "Shield");
    return table.lastCard(users.Ann);
  };

  const alone = await fear();
  assert.match(alone.text, /frightened of Orin/);

  const [ogre, stalker] = [await drop("Ogre", { x: 300 }), await drop("Stalker", { x: 100, hidden: true })];
  const watched = await fear();
  assert.deepEqual(watched.card, alone.card);
  assert.match(table.lastCard().text, /Stalker is nearer/);
  assert.doesNotMatch(JSON.stringify([users.Ann.game.messages.contents, users.Ann.actor("Mira")]), /Stalker|Ogre/);

  const combatants = [ogre, stalker].map(({ id, parent }) => ({ tokenId: id, sceneId: parent.id }));
  await world.add("Combat", { round: 1, turn: 0, combatants });
  const fighting = await fear();
  assert.match(fighting.text, /frightened of Ogre/);

  await table.override(fighting, "fact", { values: { nearest: "Stalker" } });
  assert.match(table.lastCard(users.Ann).text, /frightened of Stalker/);
});
