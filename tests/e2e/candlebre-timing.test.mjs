import assert from "node:assert/strict";
import { test } from "node:test";
import { dropCreature } from "../module/playing.mjs";
import { caster, npcCaster, plain } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const RULES = { fast_casting: true, casting_limit: false, pool: "999" };

// Fireball's iMod is 13, and Fire Bolt's 3. Mira has +6 on the check.
test("iMod gives a spell its own turn in the combat tracker", async (t) => {
  const party = { Ann: caster({ spells: ["Fire Bolt", "Fireball", "Shield", "Identify"] }) };
  const table = await openTable(t, { system: "candlebre", party, rules: { candlebre: RULES } });
  const { GM: gm, Ann: ann } = table.users;
  const lurker = await table.world.addActor(npcCaster({ name: "Lurker" }));
  const tokens = {
    Mira: gm.fromUuidSync(await table.world.addToken(gm.actor("Mira").id)),
    Orc: gm.actor(await dropCreature(table, "Orc")).token,
    Lurker: gm.fromUuidSync(await table.world.addToken(lurker, { hidden: true })),
  };
  const combatants = Object.entries({ Mira: 18, Orc: 15, Lurker: 8 }).map(([name, initiative]) => {
    const { id, actorId, parent } = tokens[name];
    return { _id: id, tokenId: id, actorId, sceneId: parent.id, initiative };
  });
  const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));

  const order = () => plain(combat.turns.map(({ name, initiative }) => `${Math.round(initiative)} ${name}`));
  const CREATURES = ["18 Mira", "15 Orc", "8 Lurker"];
  const places = () => order().filter((row) => !CREATURES.includes(row));
  const cast = async (name, dice, replies) => {
    table.dice(dice);
    await table.cast(ann, "Mira", name, replies);
    return table.lastCard();
  };
  const next = async () => (await combat.nextTurn(), await table.world.settle(), combat.combatant.name);
  const round = (name, play) =>
    t.test(name, async () => {
      await combat.nextRound();
      await table.quiet();
      assert.deepEqual([order(), combat.combatant.name], [CREATURES, "Mira"]);
      await play();
    });

  await t.test("a spell cast before the fight stays out of it, even after an override", async () => {
    const card = await cast("Fireball", { 20: [10] });
    assert.match(card.text, /iMod 13/);
    await combat.startCombat();
    await table.override(card, "cost", { values: { cost: 1 } });
    assert.deepEqual(places(), []);
  });

  await round("it comes at initiative less iMod, after any tie, and everyone keeps their one turn", async () => {
    await cast("Fireball", { 20: [10] });
    await cast("Fire Bolt", { 20: [5] });
    assert.deepEqual(order(), ["18 Mira", "15 Orc", "15 Fire Bolt (Mira)", "8 Lurker", "5 Fireball (Mira)"]);
    assert.ok(ann.game.combats.get(combat.id).turns.every(({ hidden }) => !hidden));
    const turns = [combat.combatant.name];
    while (turns.length < 9) turns.push(await next());
    const [first, second] = [turns.slice(0, 5), turns.slice(5)];
    assert.deepEqual(first, ["Mira", "Orc", "Fire Bolt (Mira)", "Lurker", "Fireball (Mira)"]);
    assert.deepEqual(second, ["Mira", "Orc", "Lurker", "Mira"]);
  });

  await round("buying off the material takes 3 off, Fast Casting 4, and 1 is the least", async () => {
    await cast("Fireball", { 20: [10] }, { options: { augment: ["no-material"] } });
    await cast("Fireball", { 16: [10] }, { options: { fast: true } });
    await cast("Fireball", { 16: [10] }, { options: { augment: ["no-material"], fast: true } });
    await cast("Fire Bolt", { 16: [5] }, { options: { fast: true } });
    assert.deepEqual(places(), ["17 Fire Bolt (Mira)", "12 Fireball (Mira)", "9 Fireball (Mira)", "8 Fireball (Mira)"]);
  });

  await round("a failure, a reaction, a long casting and a count that has passed get no turn", async () => {
    await cast("Fireball", { 20: [9] });
    await cast("Shield", { 20: [9] });
    await cast("Identify", { 20: [9] });
    await combat.update({ turn: 2 });
    const { card } = await cast("Fire Bolt", { 20: [5] });
    assert.deepEqual([card.outcome, places(), combat.combatant.name], ["success", [], "Lurker"]);
  });

  await round("overrides move it, remove it and bring it back, and the turn stays where it is", async () => {
    const card = await cast("Fireball", { 20: [10] });
    await next();
    await table.override(card, "fact", { values: { scalable: false } });
    assert.deepEqual(places(), ["9 Fireball (Mira)"]);
    await table.override(card, "undo");
    assert.deepEqual(places(), []);
    await table.override(card, "redo");
    assert.deepEqual([combat.combatant.name, await next()], ["Orc", "Fireball (Mira)"]);

    await table.override(card, "undo");
    assert.deepEqual([combat.combatant.defeated, await next(), await next()], [true, "Lurker", "Mira"]);
    await table.override(card, "redo");
    assert.deepEqual(places(), []);
  });

  await round("a spell that waited for an answer or for the GM is timed when it goes off", async () => {
    await cast("Fireball", { 20: [20] }, { answers: ["decline"] });
    assert.deepEqual(places(), ["5 Fireball (Mira)"]);
    const failed = await cast("Fire Bolt", { 20: [2] });
    await table.override(failed, "succeed");
    await combat.nextRound();
    await table.press(ann, failed, "claim");
    assert.deepEqual(places(), ["15 Fire Bolt (Mira)"]);
  });

  await round("players see no row for a hidden caster's spell or a secret cast", async () => {
    await cast("Fireball", { 20: [10] }, { message: { rollMode: gm.game.release.generation < 14 ? "gmroll" : "gm" } });
    await combat.update({ turn: 2 });
    table.dice({ 20: [10] });
    await table.cast(gm, tokens.Lurker.actor.uuid, "Fireball");
    assert.deepEqual(places(), ["5 Fireball (Mira)", "-5 Fireball (Lurker)"]);
    const seen = ann.game.combats.get(combat.id).turns.filter(({ actor, hidden }) => !actor && !hidden);
    assert.equal(seen.length, 0);
  });

  await round("a table can have iMod only displayed", async () => {
    await table.houseRules({ candlebre: { ...RULES, imod_timing: "display" } });
    assert.match((await cast("Fireball", { 20: [10] })).text, /iMod 13/);
    assert.deepEqual(places(), []);
  });

  await round("rows are cleared while the server is away", async () => {
    await table.houseRules({ candlebre: RULES });
    await cast("Fireball", { 20: [10] });
    await table.stopServer();
    assert.equal(places().length, 1);
    await combat.nextRound();
    await table.world.settle();
    assert.deepEqual([order(), combat.combatant.name], [CREATURES, "Mira"]);
  });
});
