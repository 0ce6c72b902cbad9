/** Veylantia with dnd5e's own spells and characters, in each edition where they differ. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { levelOf } from "../module/playing.mjs";
import { caster, plain, realSkip, srdActor, srdPacks, srdSkip, srdSpell, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const EDITIONS = {
  // Bless needs a holy symbol of 5 gp only in 2024. Magic Weapon gives +2 from 4th level in 2014, and 3rd in 2024.
  2014: { rules: "legacy", afterBless: 5, rare: true, tiredFaces: [18, 15], tiredTotal: 18, weaponBonus: 1 },
  2024: { rules: "modern", afterBless: 4, rare: false, tiredFaces: [17], tiredTotal: 18, weaponBonus: 2 },
};

for (const [edition, expected] of Object.entries(EDITIONS)) {
  test(`the spells of ${edition}`, { skip: srdSkip }, async (t) => {
    const { rules } = expected;
    const real = (name) => srdSpell(name, edition);
    const spells = ["Bless", "Magic Weapon", "Chain Lightning", "Acid Arrow", "Detect Magic"].map(real);
    const mira = caster({ class: "druid", spells, items: [sword()], rules });
    const table = await openTable(t, { party: { Ann: mira }, world: { packs: srdPacks(), rules } });
    const { GM: gm, Ann: ann } = table.users;
    const item = (name) => ann.actor("Mira").items.getName(name);
    const rested = async () => (await table.rest(ann, "Mira"), table.points("Mira"));

    await t.test("an unprepared spell counts as prepared for a ritual, which costs its point", async () => {
      await item("Detect Magic").update({ "system.prepared": 0 });
      await table.cast(ann, "Mira", "Detect Magic", { options: { ritual: true } });
      assert.match(table.lastCard().text, /Cast as a ritual/);
      assert.deepEqual([table.points("Mira"), await rested()], [4, 5]);
      await ann.actor("Mira").endConcentration();
    });

    await t.test("Acid Arrow can be stored, and Chain Lightning cannot", async () => {
      const store = (spell) => table.api(ann).act(ann.actor("Mira"), "store", { spell });
      await table.attend(ann, store("acid-arrow"));
      assert.equal(table.points("Mira"), 3);
      await table.override(table.lastCard(), "undo");
      assert.deepEqual([table.points("Mira"), item("Longsword").effects.size], [5, 0]);

      await table.attend(ann, store("chain-lightning"));
      assert.match(table.lastCard().text, /Refused.*one target or an area/);
    });

    await t.test("Magic Weapon can be made permanent, at the caster's level", { skip: realSkip }, async () => {
      const { result } = await table.cast(ann, "Mira", "Magic Weapon", { options: { invest: "points" } });
      const tray = await ann.find(`[data-message-id="${result.message.id}"] enchantment-application`);
      const dragged = JSON.stringify({ type: "Item", uuid: item("Longsword").uuid });
      tray.dispatchEvent(Object.assign(new ann.window.Event("drop"), { dataTransfer: { getData: () => dragged } }));
      await table.quiet();
      await gm.game.time.advance(2 * 3600);
      const blade = () => ann.actor("Mira").items.find(({ type }) => type === "weapon");
      const magic = () => [
        Number(blade().system.magicalBonus ?? 0),
        blade().effects.contents[0]?.duration.seconds || null,
      ];

      assert.deepEqual([await rested(), magic()], [4, [expected.weaponBonus, null]]);
      assert.equal(ann.actor("Mira").concentration.effects.size, 0);
      await table.act(ann, "Mira", "dismiss");
      assert.deepEqual([magic(), await rested()], [[0, null], 5]);
    });

    await t.test("exhaustion hinders a surge as it does any ability check", async () => {
      await ann.actor("Mira").update({ "system.attributes.exhaustion": 1 });
      await table.quiet();
      table.dice({ 20: expected.tiredFaces, 6: [1, 1, 1] });
      await table.act(ann, "Mira", "surge", { options: { spell: "jump" } });
      const { card } = table.lastCard();
      assert.deepEqual([card.outcome, card.rows[0].total], ["success", expected.tiredTotal]);
      await rested();
    });

    await t.test("Conjure Animals is Rare only where it brings creatures", async () => {
      await ann.actor("Mira").createEmbeddedDocuments("Item", [real("Conjure Animals")]);
      await table.quiet();
      assert.equal(/Conjure Animals is Rare/.test(table.lastCard(gm, { minor: true }).text), expected.rare);
    });

    await t.test("materials lock a point only where the spell gives their price", async () => {
      await table.cast(ann, "Mira", "Bless");
      assert.equal(await rested(), expected.afterBless);
    });
  });
}

test("a Rare spell that a class gives by name at level-up is learned", { skip: srdSkip }, async (t) => {
  const krusk = srdActor("Krusk", { level: 5 });
  const steed = krusk.items.find(({ name }) => name === "Find Steed");
  const party = { Ann: { ...krusk, items: krusk.items.filter((item) => item !== steed) } };
  const table = await openTable(t, { party, world: { packs: srdPacks() } });
  const { GM: gm, Ann: ann } = table.users;
  const learn = async (data) => {
    const [item] = await ann.actor("Krusk").createEmbeddedDocuments("Item", [data]);
    await table.quiet();
    return item;
  };
  const flagged = () => table.cards(gm, { minor: true }).filter(({ text }) => text.includes("is Rare")).length;
  const pool = table.points("Krusk");

  const given = await learn(steed);
  await table.cast(ann, "Krusk", "Find Steed");
  assert.deepEqual([flagged(), table.points("Krusk"), table.usages().length], [0, pool - 1, 1]);

  await given.delete();
  await learn(srdSpell("Find Steed"));
  assert.equal(flagged(), 1, "one that is dragged onto the sheet is a free pick");
});

test("a pregenerated wizard casts, surges, cannibalizes, sees a restart and rests", { skip: srdSkip }, async (t) => {
  const party = { Ann: srdActor("Zanna", { level: 5 }) };
  const table = await openTable(t, { system: "veylantia", party, world: { packs: srdPacks() } });
  const { Ann: ann } = table.users;
  const zanna = () => ann.actor("Zanna");
  const pool = 2 + zanna().system.abilities.int.mod;
  const [, maxHp] = table.hp("Zanna");
  const [slots, items] = [table.slots("Zanna"), zanna().items.size];
  /** What the player's own tab shows. */
  const seen = () => ({
    points: table.points("Zanna", undefined, ann),
    hp: table.hp("Zanna", ann),
    cards: table.cards(ann).length,
    spells: table.usages(ann).length,
  });
  assert.deepEqual(seen(), { points: pool, hp: [maxHp, maxHp], cards: 0, spells: 0 });

  const { result } = await table.cast(ann, "Zanna", "Magic Missile");
  assert.equal(levelOf(result.message), 3);
  assert.deepEqual(seen(), { points: pool - 1, hp: [maxHp, maxHp], cards: 1, spells: 1 });

  table.dice({ 20: [17], 6: [1, 2, 3] });
  await table.act(ann, "Zanna", "surge", { options: { spell: "knock" } });
  assert.deepEqual(seen(), { points: pool - 4, hp: [maxHp - 6, maxHp - 6], cards: 2, spells: 2 });
  const rolls = ann.game.messages.get(table.lastCard(ann).id).rolls;
  assert.deepEqual(plain(rolls.map((roll) => roll.dice[0].results.map(({ result }) => result))), [[17], [1, 2, 3]]);
  assert.equal(table.usages(ann).at(-1).getAssociatedItem().name, "Knock");
  assert.equal(zanna().items.size, items, "the surged spell is not left on the sheet");

  table.dice({ 6: [4] });
  await zanna().sheet.render(true);
  await ann.click('.lw-on-sheet [data-action="cannibalize"]');
  await table.attend(
    ann,
    table.world.until(() => table.cards(ann).length === 3),
  );
  const cannibalized = { points: pool - 3, hp: [maxHp - 10, maxHp - 10], cards: 3, spells: 2 };
  assert.deepEqual(seen(), cannibalized);

  await table.stopServer("SIGKILL");
  await table.startServer();
  assert.deepEqual(seen(), cannibalized);
  assert.equal(table.points("Zanna", "draws"), 1);

  await table.rest(ann, "Zanna");
  assert.deepEqual(seen(), { points: pool, hp: [maxHp, maxHp], cards: 4, spells: 2 });
  assert.equal(table.points("Zanna", "draws"), 0);
  assert.deepEqual(table.slots("Zanna"), slots);
  const ledger = (await table.ledger()).filter(({ card }) => !card.minor);
  assert.deepEqual(
    table.cards(ann).map(({ root }) => root),
    ledger.map(({ root }) => root),
  );
});
