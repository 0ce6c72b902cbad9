/** Veylantia's casts, surges and learning. Mira is a level 5 wizard with Intelligence 16: 5 points and 32 hit points. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { actFromSheet, lastRoll, levelOf, useFromSheet } from "../module/playing.mjs";
import { armour, caster, plain, scroll, spell, trinket, wand } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const DAY = 86_400;

/** A table whose subtests each start with a rested caster. */
async function tableFor(t, mira, options) {
  const table = await openTable(t, { party: { Ann: mira }, ...options });
  const { GM: gm, Ann: ann } = table.users;
  const play = {
    ...{ table, gm, ann },
    mira: () => ann.actor("Mira"),
    points: () => table.points("Mira"),
    pool: () => [play.points(), table.panel("Mira").gauges[0].max],
    cast: (name, options) => table.cast(ann, "Mira", name, { options }),
    /** Why a click on it is refused, from the dialog if it opens one. It must not go off. */
    async refusal(name) {
      const [before, cards] = [table.usages().length, table.cards().length];
      const use = play.mira().items.getName(name).system.activities.contents[0].use();
      const dialog = () => ann.document.querySelector(".lw-window-form .lw-form");
      await table.world.until(() => dialog() || table.cards().length > cards, { timeout: 15_000 });
      const text = dialog()?.textContent;
      await table.attend(ann, use, { options: false });
      assert.equal(table.usages().length, before);
      return text ?? table.lastCard().text;
    },
    async set(values) {
      await table.api().adjust(gm.actor("Mira"), { set: values });
      await table.quiet();
    },
    async add(...items) {
      const added = await play.mira().createEmbeddedDocuments("Item", items);
      await table.quiet();
      return added;
    },
    async change(changes) {
      await play.mira().update(changes);
      await table.quiet();
    },
    async restIfNeeded() {
      const [left, most] = play.pool();
      if (left !== most) await table.rest(ann, "Mira");
    },
    rule: (name, body) => t.test(name, () => body().finally(play.restIfNeeded)),
  };
  return play;
}

function book(spellName) {
  const { system, ...item } = wand(spellName);
  for (const activity of Object.values(system.activities)) activity.consumption = { targets: [] };
  return { ...item, name: "Spell Book", system: { ...system, identifier: "spell-book", uses: {} } };
}

test("casting", async (t) => {
  const priced = (name, cost) => spell(name, { materials: { value: "a gem", cost }, properties: ["material"] });
  const spells = [
    ...["Fire Bolt", "Magic Missile", "Shield", "Fireball", "Haste", "Mage Armor"],
    spell("Guiding Bolt", { prepared: 0 }),
    spell("Light", { method: "atwill" }),
    { ...spell("Hideous Laughter", { identifier: "tashas-hideous-laughter" }), name: "Tasha's Hideous Laughter" },
    ...[priced("Glint", 1), priced("Gleam", 50), priced("Glare", 51)],
  ];
  const items = [book("Scorching Ray"), scroll("Cure Wounds"), wand("Revivify"), wand("Fireball")];
  const play = await tableFor(t, caster({ spells, items }));
  const { table, gm, ann, mira, points, pool, cast, refusal, rule } = play;

  await rule("a spell of any level costs 1 point and no slot, and a cantrip none", async () => {
    const [slots, left] = [table.slots("Mira"), [points()]];
    for (const name of ["Fireball", "Shield", "Fire Bolt"]) {
      assert.ok(await useFromSheet(table, ann, "Mira", name));
      left.push(points());
    }
    assert.deepEqual([left, table.slots("Mira")], [[5, 4, 3, 3], slots]);
  });

  await rule("an unprepared spell goes off, as if from a slot of half the caster's level", async () => {
    const { result } = await cast("Guiding Bolt");
    await table.press(ann, result.message, "rollDamage");
    assert.deepEqual([levelOf(result.message), lastRoll(ann).formula], [3, "6d6"]);
  });

  await rule("concentration works as in dnd5e", async () => {
    await cast("Haste");
    assert.deepEqual(plain([...mira().concentration.items].map(({ name }) => name)), ["Haste"]);
    await mira().endConcentration();
  });

  await rule("unspent points must reach the spell's level before it is paid for", async () => {
    await play.set({ points: 3 });
    await cast("Fireball");
    assert.match(await refusal("Fireball"), /reserve of 3/);
    await cast("Shield");
    assert.equal(points(), 1);
  });

  await rule("with no points nothing can be cast, not even an at-will cantrip, but a wand works", async () => {
    await play.set({ points: 0 });
    assert.match(await refusal("Shield"), /costs 1 Magic Point, more than are left/);
    for (const cantrip of ["Fire Bolt", "Light"]) assert.match(await refusal(cantrip), /reserve of 1/);
    assert.ok((await cast("Wand of Fireball")).result);
  });

  await rule("a long rest restores the points, and a short one does not", async () => {
    await cast("Shield");
    await table.rest(ann, "Mira", "short");
    assert.equal(points(), 4);
    await table.rest(ann, "Mira");
    assert.equal(points(), 5);
  });

  await rule("a book or a scroll gives access to a spell, which still costs its point", async () => {
    const before = table.usages().length;
    await cast("Spell Book");
    await cast("Scroll of Cure Wounds");
    assert.deepEqual([points(), table.usages().length - before], [3, 2]);
  });

  await rule("a spell that raises the dead does not work even from an item", async () => {
    assert.match(await refusal("Wand of Revivify"), /beyond the magic of this world/);
  });

  await rule("armour without proficiency stops a cast", async () => {
    const [mail] = await play.add(armour("heavy"));
    assert.match(await refusal("Shield"), /cannot cast in Chain Mail/);
    await mail.delete();
  });

  await rule("a spell named for a mage loses the name", async () => {
    await cast("Tasha's Hideous Laughter");
    assert.equal(table.lastCard().card.title, "Hideous Laughter");
  });

  await rule("the pool and what is left of it follow the modifier, and a fall makes no points", async () => {
    await play.set({ points: 1 });
    await play.change({ "system.abilities.int.value": 12 });
    assert.deepEqual(pool(), [0, 3]);
    await play.change({ "system.abilities.int.value": 16 });
    assert.deepEqual(pool(), [1, 5]);
  });

  await rule("points from an item join the one pool", async () => {
    const [pearl] = await play.add(trinket("Pearl", { "flags.leywarden.extraPoints": 2 }));
    await cast("Shield");
    assert.deepEqual(pool(), [6, 7]);
    await pearl.delete();
  });

  await rule("each level past 9 adds a point", async () => {
    const pools = [];
    for (const levels of [9, 17, 5]) {
      await mira().items.getName("Wizard").update({ "system.levels": levels });
      await table.quiet();
      pools.push(pool()[1]);
    }
    assert.deepEqual(pools, [5, 13, 5]);
  });

  await rule("materials over 1 gp lock the point for 7 days for each 50 gp begun", async () => {
    for (const name of ["Glint", "Gleam", "Glare"]) await cast(name);
    assert.match(table.lastCard().text, /Spent 1 Magic Point, locked for 14 days/);
    const left = [];
    for (const days of [1, 5, 1, 6, 1]) {
      await gm.game.time.advance(days * DAY);
      await table.rest(ann, "Mira");
      left.push(points());
    }
    assert.deepEqual(left, [3, 3, 4, 4, 5]);
  });
});

test("surging and cannibalizing", async (t) => {
  const spells = ["Fire Bolt", "Cone of Cold", spell("Blight", { level: 4 }), spell("Flame Strike", { level: 5 })];
  const resistant = { traits: { dr: { value: ["force", "necrotic", "psychic"] } } };
  const play = await tableFor(t, caster({ spells, system: resistant }));
  const { table, ann, mira, points, cast, refusal, rule } = play;
  const state = () => ({ points: points(), hp: table.hp("Mira"), wounds: table.points("Mira", "wounds") });
  const UNHURT = [32, 32];

  await rule("a spell above the caster's level needs a surge, and only from the caster's lists", async () => {
    assert.match(await refusal("Cone of Cold"), /needs a surge/);
    await table.attend(ann, table.api(ann).act(mira(), "surge", { spell: "bless" }), { options: {} });
    assert.match(table.lastCard().text, /Refused.*none of the caster's lists/);
  });

  await rule("an unknown spell costs 3 against DC 18, and its 3d6 pass temporary hit points by", async () => {
    await play.change({ "system.attributes.hp.temp": 10 });
    table.dice({ 20: [15], 6: [2, 4, 6] });
    await actFromSheet(table, ann, "Mira", "surge", { options: { spell: "scorching-ray" } });

    assert.deepEqual([state(), mira().system.attributes.hp.temp], [{ points: 2, hp: [20, 20], wounds: 0 }, 10]);
    const card = table.usages().at(-1);
    assert.deepEqual([card.getAssociatedItem().name, levelOf(card)], ["Scorching Ray", 3]);
    await table.rest(ann, "Mira", "short");
    assert.deepEqual(table.hp("Mira"), [20, 20]);
    await table.rest(ann, "Mira");
    assert.deepEqual(table.hp("Mira"), UNHURT);
  });

  // Cone of Cold is two levels too high: 5 points, DC 20. Blight is one: 4 points, DC 19.
  for (const [name, spellName, dice, goesOff, expected] of [
    [
      "a surge that misses by 4 spends its points and does no harm",
      "Cone of Cold",
      { 20: [13] },
      false,
      { points: 0, hp: UNHURT, wounds: 0 },
    ],
    [
      "a surge that misses by 5 hurts",
      "Cone of Cold",
      { 20: [12], 6: [1, 2, 3, 4, 5], 4: [3] },
      false,
      { points: 0, hp: [17, 17], wounds: 3 },
    ],
    [
      "a surge of 5 points deals 1d4 Wounds besides its damage",
      "Cone of Cold",
      { 20: [17], 6: [1, 1, 1, 1, 1], 4: [2] },
      true,
      { points: 0, hp: [27, 27], wounds: 2 },
    ],
    [
      "a surge of 4 points deals no Wounds",
      "Blight",
      { 20: [16], 6: [1, 1, 1, 1] },
      true,
      { points: 1, hp: [28, 28], wounds: 0 },
    ],
    ["a natural 20 succeeds for nothing", "Cone of Cold", { 20: [20] }, true, { points: 5, hp: UNHURT, wounds: 0 }],
    [
      "a natural 1 doubles the cost, the damage and the Wounds",
      "Blight",
      { 20: [1], 6: Array(8).fill(2), 4: [1, 4] },
      false,
      { points: 0, hp: [16, 16], wounds: 5 },
    ],
  ]) {
    await t.test(name, async () => {
      table.dice(dice);
      const { result } = await cast(spellName, { surge: true });
      assert.deepEqual([Boolean(result), state()], [goesOff, expected]);

      await table.override(table.lastCard(), "undo");
      assert.deepEqual(state(), { points: 5, hp: UNHURT, wounds: 0 });
    });
  }

  await rule("each bonus point costs twice the dice of the last, until a long rest", async () => {
    await play.set({ points: 0 });
    const after = [];
    for (const faces of [[4], [3, 5], [1, 1, 1, 2]]) {
      table.dice({ 6: faces });
      await actFromSheet(table, ann, "Mira", "cannibalize");
      after.push([points(), ...table.hp("Mira")]);
    }
    assert.deepEqual(after.flat(), [1, 28, 28, 2, 20, 20, 3, 15, 15]);
    assert.ok((await cast("Fire Bolt")).result);

    await table.rest(ann, "Mira");
    table.dice({ 6: [6] });
    await table.act(ann, "Mira", "cannibalize");
    assert.deepEqual(state(), { points: 6, hp: [26, 26], wounds: 0 });
  });

  await t.test("Wounds that kill consume the caster", async () => {
    await table.houseRules({ veylantia: { fatal_wounds: "4" } });
    table.dice({ 20: [17], 6: [1, 1, 1, 1, 1], 4: [4] });
    await cast("Cone of Cold", { surge: true });

    assert.match(table.lastCard().text, /consumed by the spell/);
    assert.ok(mira().statuses.has("dead"));
  });
});

test("learning", async (t) => {
  const nulk = caster({ class: "fighter", abilities: { int: 12, cha: 14, wis: 18 }, spells: [] });
  const play = await tableFor(t, nulk);
  const { table, gm, ann, pool, cast, refusal, rule } = play;
  const hold = (held_grants) => table.houseRules({ veylantia: { caster: { Mira: { held_grants } } } });
  const Guardian = { chosen_list: "wizard" };
  /** What the GM is told when the player adds it to the sheet. */
  const learn = async (name) => {
    const before = table.cards(gm, { minor: true }).length;
    await play.add(spell(name));
    return table.cards(gm, { minor: true })[before]?.text ?? "";
  };
  await table.api().enrol(gm.actor("Mira"));
  await hold({ Guardian });

  await rule("a first grant gives a pool of 2 plus the best of its abilities", async () => {
    assert.deepEqual(pool(), [4, 4]);
  });

  await rule("a pick must be on an open list", async () => {
    assert.equal(await learn("Fireball"), "");
    assert.match(await learn("Guiding Bolt"), /on none of the caster's lists/);
    assert.match(await refusal("Guiding Bolt"), /on none of the caster's lists/);
  });

  await rule("a second grant opens its list to all picks, and its better ability serves every spell", async () => {
    await hold({ Guardian, "Dancer of Death": {} });
    assert.deepEqual([await learn("Shield"), await learn("Cure Wounds"), pool()], ["", "", [6, 6]]);
    assert.ok((await cast("Guiding Bolt")).result);

    const { result } = await cast("Fireball");
    assert.equal(ann.card(result.message.id).querySelector("[data-dc]").dataset.dc, String(8 + 3 + 4));
    assert.equal(table.points("Mira", "picks"), 6 - 4);
  });

  await rule("a Rare spell is no free pick, and is learned once the GM names it", async () => {
    assert.match(await learn("Misty Step"), /Misty Step is Rare/);
    const flag = table.lastCard(gm, { minor: true });
    assert.match(await refusal("Misty Step"), /is Rare/);

    await table.press(gm, flag, "allow");

    assert.ok((await cast("Misty Step")).result);
  });

  await rule("a spell that raises the dead, or Wish, cannot be learned", async () => {
    assert.match(await learn("Revivify"), /Revivify is Unavailable/);
    assert.match(await learn("Wish"), /Wish is Unavailable/);
    assert.match(await refusal("Revivify"), /beyond the magic of this world/);
  });
});
