import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, npcCaster, plain, srdMonster, srdPacks, srdSkip } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const HEX = { begin: { label: "Hex", condition: "poisoned", rounds: 10 } };

test("deleted tokens, actors and scenes", async (t) => {
  const table = await openTable(t, { party: { Ann: caster() }, world: srdSkip ? {} : { packs: srdPacks() } });
  const { world } = table;
  const mage = await world.addActor(npcCaster());
  const listed = async (actor) =>
    (await table.request({ type: "roster" })).casters.some((each) => each.actor === actor);
  const dropAndCast = async () => {
    const actor = table.gm.fromUuidSync(await world.addToken(mage)).actor.uuid;
    await table.cast(table.gm, actor, "Shield");
    return actor;
  };
  /** Deletes a document, and gives what brings it back as it was, as Foundry's undo does. */
  const remove = async (document) => {
    const [data, { documentName }, parent] = [plain(document.toObject()), document, document.parent?.uuid];
    await document.delete();
    await table.quiet();
    return async () => {
      const { CONFIG, fromUuidSync } = table.gm;
      await CONFIG[documentName].documentClass.create(data, { keepId: true, parent: parent && fromUuidSync(parent) });
      await table.quiet();
    };
  };

  await t.test("a token leaves, and returns with an undo made meanwhile and without an expired effect", async () => {
    const actor = await dropAndCast();
    const first = table.lastCard();
    await table.cast(table.gm, actor, "Shield");
    await table.api().adjust(table.gm.actor(actor), HEX);

    const undo = await remove(table.gm.actor(actor).token);
    await table.override(first, "undo");
    await table.gm.game.time.advance(600);
    assert.equal(await listed(actor), false);
    await undo();

    assert.deepEqual([await listed(actor), table.points(actor), table.gm.actor(actor).effects.size], [true, 4, 0]);
    assert.equal(table.api().status(), "connected");
  });

  await t.test("an actor imported under its old id, with no flags, has its pool and penalty", async () => {
    const { uuid, id } = table.gm.actor("Mira");
    await table.cast(table.users.Ann, "Mira", "Shield");
    await table.api().adjust(table.gm.actor("Mira"), HEX);
    await remove(table.gm.actor("Mira"));
    assert.equal(await listed(uuid), false);

    await table.gm.CONFIG.Actor.documentClass.create({ ...caster(), _id: id }, { keepId: true });
    await table.quiet();

    assert.deepEqual([table.points("Mira"), table.gm.actor("Mira").statuses.has("poisoned")], [4, true]);
  });

  await t.test("a scene that is deleted while the server is away, and restored while it is away again", async () => {
    const actor = await dropAndCast();
    await table.stopServer();
    const undo = await remove(table.gm.actor(actor).token.parent);
    await table.startServer();
    assert.deepEqual((await table.request({ type: "roster" })).casters.length, 1);

    await table.stopServer();
    await undo();
    table.gm = await table.gm.reload();
    await table.startServer();

    assert.deepEqual([table.api().status(), await listed(actor), table.points(actor)], ["connected", true, 4]);
  });

  await t.test("a roster full of tokens that were deleted long ago is cleaned at start-up", async () => {
    const [{ sheet }] = (await table.request({ type: "roster" })).casters;
    const before = (await table.request({ type: "roster" })).casters.length;
    const by = { id: table.gm.userId, name: "GM", gm: true };
    for (let n = 0; n < 20; n++) {
      const actor = `Scene.longGone00000000.Token.token${String(n).padStart(11, "0")}.Actor.${mage}`;
      await table.request({ type: "submit", by, actor, sheet, command: { kind: "enrol" } });
    }

    table.gm = await table.gm.reload();
    await table.connected();

    assert.equal((await table.request({ type: "roster" })).casters.length, before);
  });

  await t.test("dnd5e's own Lich keeps the system that the GM gave it", { skip: srdSkip }, async () => {
    const token = table.gm.fromUuidSync(await world.addToken(await world.addActor(srdMonster("Lich", "2024"))));
    const { uuid } = token.actor;
    await table.api().enrol(token.actor, "mana-check");

    const undo = await remove(token);
    assert.equal(await listed(uuid), false);
    await undo();

    assert.deepEqual([await listed(uuid), table.panel(uuid).system], [true, "mana-check"]);
  });
});

test("a world from version 0.1.0 keeps a replaced token's pool and an actor's choice of no system", async (t) => {
  const table = await openTable(t);
  const { gm, world } = table;
  const token = gm.fromUuidSync(await world.addToken(await world.addActor(npcCaster())));
  await table.cast(gm, token.actor.uuid, "Shield");
  await table.api().enrol(gm.actor("Mira"), "none");
  await table.stopServer();
  const state = JSON.parse(token.actor.flags.leywarden.state);
  const [{ actor }] = await token.parent.createEmbeddedDocuments("Token", [plain(token.toObject())]);
  await token.delete();
  await actor.update({ "flags.leywarden.state": JSON.stringify({ ...state, uuid: actor.uuid }) });
  for (const name of ["terms", "progress"]) await gm.game.settings.set("leywarden", name, "");

  assert.deepEqual((await table.cast(gm, "Mira", "Shield")).windows, []);
  await table.startServer();
  await table.cast(gm, actor.uuid, "Fireball");

  assert.deepEqual([table.points(actor.uuid), table.panel("Mira"), table.slots("Mira").spell1], [3, null, 3]);
});
