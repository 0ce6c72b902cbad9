import assert from "node:assert/strict";
import { test } from "node:test";
import { useFromSheet } from "./playing.mjs";
import { caster, group, npcCaster, plain, realSkip, spell, srdActor, srdSkip } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const told = (client) => client.notifications.map(({ message }) => message).join("\n");

test("installed, nothing happens: a cast in an unpaired world says what to do", async (t) => {
  const table = await openTable(t, { system: null });
  await useFromSheet(table, table.users.Ann, "Mira", "Fireball");
  assert.match(told(table.users.Ann), /not set up.*A GM can set it up/);
});

test("who the caster is", async (t) => {
  const translated = caster({ name: "Zora", spells: [{ ...spell("Shield"), name: "Schild" }] });
  translated.items[0].name = "Magier";
  const party = { Ann: caster(), Bob: caster({ name: "Vex", classes: { wizard: 3, warlock: 2 } }), Cy: translated };
  const rules = { londolon: { class: { wizard: { cost: "rank + 1" } } } };
  const table = await openTable(t, { system: "londolon", party, rules });
  const { GM: gm, Ann: ann, Bob: bob, Cy: cy } = table.users;
  const { world } = table;
  const cast = (client, actor, name) => (table.dice({ 20: [15] }), useFromSheet(table, client, actor, name));
  const pool = (actor) => [table.points(actor), table.panel(actor).gauges[0].max];
  const actorOf = (token) => gm.fromUuidSync(token).actor.uuid;

  await t.test("wrong maximum: pact slots count, and a level adds to the pool without refilling it", async () => {
    assert.deepEqual(pool("Vex"), [10, 10]);
    await cast(bob, "Vex", "Shield");
    await bob.actor("Vex").items.getName("Wizard").update({ "system.levels": 4 });
    await table.quiet();
    assert.deepEqual(pool("Vex"), [10, 12]);
  });

  await t.test("English names as keys: a translated class and spell get the same ruling", async () => {
    const ruling = () => [table.lastCard().plan.spell, table.lastCard().card.rows];
    await cast(ann, "Mira", "Shield");
    const english = ruling();
    await cast(cy, "Zora", "Schild");
    assert.deepEqual([ruling(), table.points("Zora")], [english, 14]);
    assert.doesNotMatch(told(gm), /Magier/);
  });

  await t.test("wrong identity: a renamed caster keeps one pool", async () => {
    await cy.actor("Zora").update({ name: "Nora" });
    await cast(cy, "Nora", "Schild");
    assert.equal(table.points("Nora"), 12);
  });

  await t.test("wrong identity: of three tokens and their sidebar actor, only the one that casts pays", async () => {
    const mage = await world.addActor(npcCaster({ level: 5 }));
    await table.api().enrol(gm.actor(mage));
    const tokens = [await world.addToken(mage), await world.addToken(mage), await world.addToken(mage)].map(actorOf);
    await table.quiet();
    await cast(gm, tokens[1], "Fireball");
    assert.deepEqual(
      [...tokens, mage].map((actor) => table.points(actor)),
      [16, 13, 16, 16],
    );
  });

  const needsDnd5e = { skip: realSkip };
  await t.test("wrong identity: one pool through dnd5e's own transformation and back", needsDnd5e, async () => {
    const wolf = gm.actor(await world.addActor(npcCaster({ name: "Wolf", level: 0, hp: 11, spells: [] })));
    const { TransformationSetting } = gm.window.dnd5e.dataModels.settings;
    const settings = new TransformationSetting({ keep: ["class", "spells", "mental"], transformTokens: false });
    await gm.actor("Nora").transformInto(wolf, settings, { renderSheet: false });
    await table.quiet();
    const shape = gm.game.actors.find(({ isPolymorphed }) => isPolymorphed);

    await cast(cy, shape.id, "Schild");
    assert.deepEqual([table.points(shape.id), table.points("Nora")], [10, 10]);
    await shape.revertOriginalForm({ renderSheet: false });
    await cast(cy, "Nora", "Schild");
    assert.deepEqual([gm.game.actors.has(shape.id), table.points("Nora")], [false, 8]);
  });

  await t.test("players only: the SRD Archmage gets a pool and casts", { skip: srdSkip }, async () => {
    const archmage = actorOf(await world.addToken(await world.addActor(srdActor("Archmage"))));
    await table.quiet();
    const [full] = pool(archmage);
    assert.ok(await cast(gm, archmage, "Cone of Cold"));
    assert.deepEqual(pool(archmage), [full - 5, full]);
  });

  await t.test("a monster dropped while the server is away is enrolled when it is back", async () => {
    const [mage, brute] = [
      await world.addActor(npcCaster({ level: 5 })),
      await world.addActor(npcCaster({ level: 0, spells: [] })),
    ];
    await table.stopServer();
    const drops = [mage, brute].map((actorId) => ({ actorId, name: "Latecomer" }));
    const tokens = await gm.game.scenes.contents[0].createEmbeddedDocuments("Token", drops);
    await table.startServer();

    await cast(gm, tokens[0].actor.uuid, "Fireball");

    assert.deepEqual([table.points(tokens[0].actor.uuid), table.panel(tokens[1].actor.uuid)], [13, null]);
  });
});

test("a table of two GMs and five players", async (t) => {
  const names = ["Ann", "Bob", "Cy", "Dee", "Eve"];
  const party = Object.fromEntries(names.map((name) => [name, caster({ name, spells: ["Shield"] })]));
  const table = await openTable(t, { party, gms: ["GM", "Co-GM"] });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  /** How many rulings the ledger has of a kind, and how many cards each user sees. */
  const counts = async (wanted) => {
    const count = (rulings) => rulings.filter(({ kind }) => kind === wanted).length;
    return [...new Set([count(await table.ledger()), ...Object.values(table.users).map((u) => count(table.cards(u)))])];
  };

  await t.test("runs on every client: one cast or rest is one ruling and one card", async () => {
    await useFromSheet(table, ann, "Ann", "Shield");
    await table.rest(bob, "Bob");
    assert.deepEqual([await counts("cast"), await counts("rest"), table.usages().length], [[1], [1], 1]);
  });

  await t.test("rest paths differ: a requested rest recovers those who accept it, once", async () => {
    await useFromSheet(table, bob, "Bob", "Shield");
    await table.rest(gm, await table.world.addActor(group(names.map((name) => gm.actor(name).id))));
    assert.deepEqual([table.points("Ann"), await counts("rest")], [4, [1]]);
    const accept = (client) => {
      const request = client.game.messages.find(({ type }) => type === "request");
      const [actor, config] = [client.actor(client.name), plain(request.system.data)];
      const handler = client.CONFIG.DND5E.requests?.rest;
      return handler ? handler(actor, request, config) : actor.initiateRest({ ...config, request });
    };

    bob.answers.rest = () => false;
    await Promise.all([ann, bob].map(accept));
    await table.quiet();

    assert.deepEqual([table.points("Ann"), table.points("Bob"), await counts("rest")], [5, 4, [2]]);
  });
});
