import assert from "node:assert/strict";
import { test } from "node:test";
import { strike } from "../module/playing.mjs";
import { caster, scroll, wand, withFreeCasting } from "../module/standin/index.mjs";
import { LADDER, NO_CHART, ladder, openCandlebre } from "./candlebre/playing.mjs";

// Mira has 92 points, 32 hit points, proficiency 3 and +6 on the check. Sage has proficiency 5 and +10.
test("Candle'Bre's Spell Burn and casting limit", async (t) => {
  const items = [scroll("Fireball"), wand("Fireball")];
  const actors = [
    caster({ spells: ["Fireball", "Haste", "Shield", "Misty Step"] }),
    caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds"] }),
    caster({ name: "Wren", class: "ranger", level: 9, abilities: { cha: 2 }, spells: ["Shield", "Fireball"] }),
    caster({ name: "Sage", level: 13, abilities: { int: 20 }, spells: ladder() }),
    caster({ name: "Pip", level: 1, spells: [...ladder().slice(7), withFreeCasting("Haste")], items }),
  ];
  const played = await openCandlebre(t, actors, { rules: NO_CHART });
  const { table, gm, ann, cast, dialog, set, exhaustion, corruptions, held } = played;
  const scores = (name) => ["str", "con"].map((key) => ann.actor(name).system.abilities[key].value);
  const is = (name, status) => ann.actor(name).statuses.has(status);

  await t.test("a burn is offered only for a shortfall, and buys exactly that", async () => {
    await set("Mira", { pool: 2 });
    assert.ok(!(await dialog("Mira", "Shield")).fields.includes("burn_hp"));
    const refused = async (options) => (await dialog("Mira", "Fireball", options)).refused;
    const tries = [{ burn_hp: 2 }, { burn_hp: 3 }, { burn_hp: 3, "burn.str": 1 }];
    assert.deepEqual([await refused(tries[0]), await refused(tries[1]), await refused(tries[2])], [true, false, true]);
  });

  await t.test("5 hit points buy a point, exhaust even on a failure, and heal like any wound", async () => {
    const { outcome } = await cast("Mira", "Fireball", { 20: [3] }, { burn_hp: 3 });
    assert.deepEqual([outcome, table.points("Mira"), exhaustion("Mira")], ["failure", 0, 1]);
    assert.deepEqual(table.hp("Mira"), [17, 32]);
    await strike(table, ann, "Orin", "Cure Wounds", [4, 4], "Mira");
    assert.deepEqual(table.hp("Mira"), [28, 32]);
  });

  await t.test("an ability point buys a point, and one returns at each long rest", async () => {
    await cast("Mira", "Shield", { 20: [10] }, { "burn.str": 1, "burn.con": 1 });
    assert.deepEqual([scores("Mira"), exhaustion("Mira")], [[9, 13], 2]);
    await ann.actor("Mira").longRest({ dialog: false, chat: false });
    const mended = table.world.until(() => scores("Mira")[1] === 14);
    await table.attend(ann, mended, { answers: ["con"] });
    assert.deepEqual([scores("Mira"), table.hp("Mira")].flat(), [9, 14, 32, 32]);
    await table.rest(ann, "Mira");
    assert.deepEqual([scores("Mira"), exhaustion("Mira")], [[10, 14], 0]);
  });

  await t.test("burned to 0, the spell goes off and its caster passes out, until an override", async () => {
    await set("Mira", { pool: 2, hp: 12 });
    const card = await cast("Mira", "Haste", { 20: [10] }, { burn_hp: 3 });
    const state = () => [table.hp("Mira")[0], is("Mira", "unconscious"), exhaustion("Mira")];
    assert.deepEqual([Boolean(card.usage), held("Mira"), state()], [true, [], [0, true, 1]]);
    await table.override(card, "undo");
    assert.deepEqual(state(), [12, false, 0]);
  });

  await t.test("a Haaradan of any class can burn, and dies after the spell if an ability reaches 0", async () => {
    await set("Wren", { pool: 0 });
    const refused = await cast("Wren", "Shield", {});
    assert.equal(refused.outcome, "refused");
    await table.houseRules({ candlebre: { ...NO_CHART, caster: { [gm.actor("Wren").uuid]: { haaradan: true } } } });
    const card = await cast("Wren", "Shield", { 20: [15] }, { "burn.cha": 2 });
    assert.deepEqual([Boolean(card.usage), is("Wren", "dead")], [true, true]);
    await table.override(card, "undo");
  });

  await t.test(
    "each Major level has as many attempts as the proficiency bonus, and Minor Arcana no limit",
    async () => {
      await table.rest(ann, "Mira");
      const dcs = [];
      for (const name of [...Array(4).fill("Misty Step"), "Fireball", "Haste", "Fireball"])
        dcs.push((await cast("Mira", name, { 20: [2] })).check.dc);
      assert.deepEqual([dcs, exhaustion("Mira")], [[14, 14, 14, 14, 16, 16, 16], 0]);
    },
  );

  await t.test("beyond the limit DC and die worsen with each attempt, until a long rest", async () => {
    const first = await cast("Mira", "Fireball", { 16: [12] });
    assert.deepEqual([first.check, first.outcome], [{ die: 16, bonus: 6, dc: 19 }, "failure"]);
    assert.deepEqual([exhaustion("Mira"), corruptions("Mira")], [1, []]);
    assert.deepEqual((await cast("Mira", "Haste", { 14: [12] })).check, { die: 14, bonus: 4, dc: 22 });
    await table.rest(ann, "Mira");
    assert.match((await dialog("Mira", "Fireball")).text, /DC\s*16.*attempts: 1 of 3/);
  });

  await t.test("beyond the limit a success exhausts and corrupts by its level", async () => {
    const seen = [];
    for (const [level, [name]] of [...LADDER.entries()].slice(3)) {
      const attempts = [3, 4, 5, 6, 7].map((each) => [`attempts_${each}`, each === level ? 5 : 0]);
      await set("Sage", { exhaustion: 0, mind: 5, ...Object.fromEntries(attempts) });
      await cast("Sage", name, { 16: [16], 12: [1] }, { mind: 1 });
      seen.push(`${exhaustion("Sage")} ${corruptions("Sage").at(-1)}`);
    }
    assert.deepEqual(seen, ["1 Minor", "1 Minor", "2 Major", "2 Major", "3 Greater"]);
    assert.equal(corruptions("Sage").length, 5);
  });

  await t.test("each Spirit token cancels a level of that exhaustion", async () => {
    await set("Sage", { exhaustion: 0 });
    await cast("Sage", "Finger of Death", { 14: [14] }, { spirit_exhaustion: 2 });
    assert.deepEqual([exhaustion("Sage"), table.points("Sage", "spirit")], [1, 3]);
  });

  await t.test("it corrupts a ranger too, and an undo takes all of it back", async () => {
    await set("Wren", { pool: 20, attempts_3: 4 });
    const card = await cast("Wren", "Fireball", { 16: [12], 12: [1] });
    assert.deepEqual([exhaustion("Wren"), corruptions("Wren")], [1, ["Minor"]]);
    await table.override(card, "undo");
    assert.deepEqual([exhaustion("Wren"), corruptions("Wren"), table.points("Wren")], [0, [], 20]);
  });

  await t.test("a wand has no check or limit, and a granted spell is safe at any level", async () => {
    await table.cast(ann, "Pip", "Wand of Fireball");
    assert.doesNotMatch(table.lastCard().text, /DC|attempts|iMod/);
    table.dice({ 20: [11] });
    await table.cast(ann, "Pip", "Haste", { activity: 1 });
    assert.match(table.lastCard().text, /Success.*attempts: 1 of 2.*DC 16/);
    assert.deepEqual([table.points("Pip"), exhaustion("Pip")], [14, 0]);
  });

  await t.test("a level that is not unlocked is over the limit, from a scroll too, unless house-ruled", async () => {
    const { check } = await cast("Pip", "Finger of Death", { 16: [16] });
    assert.deepEqual([check, exhaustion("Pip"), table.points("Pip")], [{ die: 16, bonus: 5, dc: 27 }, 3, 4]);
    table.dice({ 14: [14] });
    await table.cast(ann, "Pip", "Scroll of Fireball");
    assert.match(table.lastCard().text, /Level 3 is not unlocked.*DC 22/);
    assert.deepEqual([exhaustion("Pip"), table.points("Pip")], [4, 4]);

    await table.houseRules({ candlebre: { above_slots: "allow" } });
    await table.rest(ann, "Pip");
    assert.match((await dialog("Pip", "Finger of Death")).text, /DC\s*24.*attempts: 1 of 2/);
  });
});
