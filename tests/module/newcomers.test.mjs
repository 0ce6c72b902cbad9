import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, npcCaster, plain, realSystem, scroll, spell, srdHero, srdMonster } from "./standin/index.mjs";
import { srdPacks, srdSkip, wand } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

const goblin = () => npcCaster({ name: "Goblin", level: 0, spells: [] });
const rosterOf = async (table) => (await table.request({ type: "roster" })).casters.map(({ sheet }) => sheet.name);
const copyOf = (client, actor, name) => ({ ...plain(client.actor(actor).toObject()), _id: undefined, name });

/** Tokens on a scene that nobody is looking at. Gives their actors' uuids. */
async function offstage(table, actorIds) {
  const tokens = actorIds.map((actorId) => ({ actorId, name: table.gm.actor(actorId).name }));
  const scene = await table.gm.CONFIG.Scene.documentClass.create({ name: "Crypt", tokens });
  return [...scene.tokens].map(({ actor }) => actor.uuid);
}

test("nobody is enrolled by hand", async (t) => {
  const table = await openTable(t, { system: null, party: { Ann: caster() } });
  const { world } = table;
  const { GM: gm, Ann: ann } = table.users;
  const mage = await world.addActor(npcCaster({ name: "Mage" }));
  const onStage = gm.fromUuidSync(await world.addToken(mage)).actor.uuid;
  const placed = await offstage(table, Array(5).fill(mage));
  await table.setUp(gm, { code: table.server.code, system: "veylantia" });
  /** The windows that one cast opened, and the number of cards that it posted, the GM's small ones included. */
  const cast = async (client, actor, name, replies) => {
    const cards = table.cards(gm, { minor: true }).length;
    const { windows } = await table.cast(client, actor, name, { dialog: { configure: false }, ...replies });
    return [windows, table.cards(gm, { minor: true }).length - cards];
  };

  await t.test("set-up brings in the party and the active scene's casters, and no others", async () => {
    assert.deepEqual([table.points("Mira"), table.points(onStage), (await rosterOf(table)).length], [5, 5, 2]);
  });

  await t.test("a token on another scene is ruled from its first cast, with one card", async () => {
    assert.deepEqual(await cast(gm, placed[0], "Shield"), [[], 1]);
    assert.deepEqual([table.points(placed[0]), table.slots(placed[0]).spell1, table.panel(placed[1])], [4, 4, null]);
  });

  await t.test("opening a sheet hides its slots at once and brings its panel", async () => {
    const { element } = await gm.actor(placed[1]).sheet.render(true);
    assert.ok(element.classList.contains("lw-no-slots"));
    await gm.find(".lw-on-sheet .lw-gauge");
    await gm.actor(placed[1]).sheet.close();
  });

  await t.test("a rest reaches the rules before any cast", async () => {
    await table.rest(gm, placed[2]);
    assert.deepEqual([table.lastCard().kind, table.lastCard().actor], ["rest", placed[2]]);
  });

  await t.test("a duplicate gets a full pool of its own, without the original's penalties", async () => {
    await cast(ann, "Mira", "Shield");
    await table.api().adjust(gm.actor("Mira"), { begin: { label: "Hex", condition: "poisoned" } });
    await world.addActor(copyOf(gm, "Mira", "Twin"), { owners: ["Ann"] });
    await table.quiet();
    assert.deepEqual([table.points("Twin"), gm.actor("Twin").effects.size], [5, 0]);
    await cast(ann, "Twin", "Fireball");
    assert.deepEqual([table.points("Twin"), table.points("Mira"), gm.actor("Mira").effects.size], [4, 4, 1]);
  });

  await t.test("a fighter has no panel until he uses a wand, whose charge the ruling takes", async () => {
    const brak = caster({ name: "Brak", class: "fighter", spells: [], items: [wand()] });
    await world.addActor(brak, { owners: ["Ann"] });
    await table.rest(ann, "Brak");
    assert.equal(table.panel("Brak"), null);
    assert.deepEqual(await cast(ann, "Brak", "Wand of Fireball"), [[], 1]);
    assert.equal(ann.actor("Brak").items.getName("Wand of Fireball").system.uses.value, 6);
  });

  await t.test("a fighter's first scroll is ruled on", async () => {
    await world.addActor(caster({ name: "Dorn", class: "fighter", spells: [], items: [scroll()] }), {
      owners: ["Ann"],
    });
    await table.cast(ann, "Dorn", "Scroll of Magic Missile");
    assert.deepEqual([table.lastCard().kind, table.lastCard().card.caster], ["cast", "Dorn"]);
  });

  await t.test("tokens follow their base actor's system, whether they have joined yet or not", async () => {
    await table.api().enrol(gm.actor(mage), "none");
    const slots = table.slots(placed[3]).spell1;
    assert.deepEqual(await cast(gm, placed[3], "Shield"), [[], 0]);
    assert.deepEqual([table.panel(placed[0]), table.slots(placed[3]).spell1], [null, slots - 1]);

    await table.api().enrol(gm.actor(mage), "londolon");
    await cast(gm, placed[3], "Shield");
    assert.deepEqual([table.panel(placed[0]).system, table.panel(placed[3]).system], ["londolon", "londolon"]);
    await table.api().enrol(gm.actor(mage));
    assert.equal(table.points(placed[0]), 4);
  });

  await t.test("a player's flags give neither plain slots, a fresh pool nor another's", async () => {
    const state = JSON.parse(ann.actor("Twin").flags.leywarden.state);
    const forgeries = [{ panel: null }, { caster: "Actor.nobody" }, { caster: ann.actor("Mira").uuid }];
    for (const forged of forgeries) {
      await ann.actor("Twin").update({ "flags.leywarden.state": JSON.stringify({ ...state, ...forged }) });
      await cast(ann, "Twin", "Shield");
    }
    assert.deepEqual([table.points("Twin"), table.points("Mira"), table.slots("Twin").spell1], [1, 4, 4]);
  });

  await t.test("with the server and then the GM away, newcomers cast anyway and pay later", async () => {
    await table.stopServer();
    await world.addActor(caster({ name: "Orin" }), { owners: ["Ann"] });
    assert.deepEqual((await cast(gm, placed[4], "Shield", { away: "anyway" }))[0], ["away"]);
    gm.close();
    await table.cast(ann, "Orin", "Shield", { away: "anyway" });
    table.gm = await table.join("GM", { gm: true });
    await table.startServer();
    assert.deepEqual([table.points(placed[4]), table.points("Orin"), table.slots("Orin").spell1], [4, 4, 4]);
  });
});

test("where slots stand in for hit points, a newcomer's first wound goes to the rules", async (t) => {
  const table = await openTable(t, { system: "river-and-rain" });
  const { gm, world } = table;
  const mage = await world.addActor(npcCaster());
  const [first, second, brute] = await offstage(table, [mage, mage, await world.addActor(goblin())]);
  const [hp] = table.hp(first);

  await gm.actor(first).applyDamage(30);
  await gm.actor(brute).applyDamage(3);
  await table.quiet();
  await table.stopServer();
  await gm.actor(second).applyDamage(30);
  await table.startServer();

  for (const hit of [first, second]) assert.deepEqual([table.hp(hit)[0], table.slots(hit).spell1], [hp, 3]);
  assert.deepEqual([table.hp(brute)[1] - table.hp(brute)[0], table.panel(brute)], [3, null]);
});

test("a world of 500 actors and scenes full of monsters brings in only the party", async (t) => {
  const table = await openTable(t, { system: null });
  const { world } = table;
  table.gm.close();
  table.users.Ann.close();
  const few = { spells: [spell("Shield")] };
  const kinds = [goblin, () => npcCaster(few), goblin, () => caster({ name: "Spare", ...few })];
  const ids = [];
  for (let n = 0; n < (realSystem ? 120 : 500); n++) ids.push(await world.addActor(kinds[n % 4]()));
  for (let n = 0; n < 40; n++) await world.addToken(ids[0]);
  await world.add("Scene", { name: "Tower", tokens: Array.from({ length: 100 }, () => ({ actorId: ids[1] })) });

  table.gm = await table.join("GM", { gm: true });
  await table.setUp(table.gm, { code: table.server.code, system: "veylantia" });

  assert.deepEqual(await rosterOf(table), ["Mira"]);
});

test("dnd5e's own monsters and heroes", { skip: srdSkip }, async (t) => {
  const table = await openTable(t, { system: "mana-check", world: { packs: srdPacks() } });
  const { gm, world } = table;
  const castBy = async (actor, activity) => {
    table.dice({ 20: [19] });
    await table.attend(gm, activity.use({}, { configure: false }));
    const { kind, actor: caster, plan } = table.lastCard();
    assert.deepEqual([kind, caster], ["cast", gm.actor(actor).uuid]);
    return plan.spell;
  };

  await t.test("a monster of 2024 casts through a Cast activity", async () => {
    const [lich] = await offstage(table, [await world.addActor(srdMonster("Lich", "2024"))]);
    const activities = [...gm.actor(lich).items].flatMap((item) => item.system.activities?.contents ?? []);
    const fireball = activities.find(({ type, spell }) => type === "cast" && /Fireball/.test(spell.uuid));
    assert.equal(await castBy(lich, fireball), "fireball");
  });

  await t.test("an innate caster of 2014", async () => {
    const [drow] = await offstage(table, [await world.addActor(srdMonster("Drow", "2014"))]);
    const [activity] = gm.actor(drow).items.getName("Darkness").system.activities;
    assert.equal(await castBy(drow, activity), "darkness");
  });

  await t.test("a dropped monster of either edition and an imported hero have panels at once", async () => {
    const drop = async (data) => gm.fromUuidSync(await world.addToken(await world.addActor(data))).actor.uuid;
    const actors = [await drop(srdMonster("Mage", "2024")), await drop(srdMonster("Drow", "2014"))];
    actors.push(await world.addActor(srdHero("Morthos"), { owners: ["Ann"] }));
    await table.quiet();
    for (const actor of actors) assert.equal(table.panel(actor).system, "mana-check");
  });
});
