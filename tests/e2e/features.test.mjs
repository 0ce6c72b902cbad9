/**
 * Features, scrolls, wands, rituals and free casts as players meet them. The table plays Londolon, where a slot is worth
 * its level in points, a level 5 full caster has 16, and a spell needs a check.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { lastRoll, levelOf, useFromSheet } from "../module/playing.mjs";
import { caster, feature, modernMonster, realSkip, scroll, wand, withFreeCasting } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

/** A table at which each `seat` gives Ann a fresh character, so that the steps of a test do not depend on each other. */
async function londolon(t) {
  const table = await openTable(t, { system: "londolon", party: {} });
  const ann = await table.join("Ann");
  let seated = 0;
  async function seat(options, points) {
    const name = `Caster ${++seated}`;
    await table.world.addActor(caster({ name, spells: [], ...options }), { owners: ["Ann"] });
    await table.api().enrol(table.gm.actor(name));
    if (points !== undefined) await table.api().adjust(table.gm.actor(name), { set: { pool: points } });
    const slots = table.slots(name);
    return {
      name,
      actor: ann.actor(name),
      use(item, replies, face = 15) {
        table.dice({ 20: [face] });
        return table.cast(ann, name, item, replies);
      },
      /** The pool, then what each of these items has left. No slot may have moved. */
      has(...items) {
        assert.deepEqual(table.slots(name), slots);
        return [table.points(name), ...items.map((item) => ann.actor(name).items.getName(item)?.system.uses.value)];
      },
    };
  }
  return { table, ann, seat };
}

test("features that exchange slots", async (t) => {
  const { table, ann, seat } = await londolon(t);
  const [FONT, RECOVERY] = ["Font of Magic", "Arcane Recovery"];

  await t.test("Font of Magic trades both ways at the level chosen, and an undo trades back", async () => {
    const { use, has } = await seat({ class: "sorcerer", items: [feature(FONT)] });

    const { windows } = await use(FONT, { activity: 1, options: { slot_level: "3" } });
    assert.deepEqual([windows, has(FONT)], [["form"], [13, 8]]);

    await use(FONT, { options: { slot_level: "2" } });
    assert.deepEqual(has(FONT), [15, 5]);

    await table.override(table.lastCard(), "undo");
    assert.deepEqual(has(FONT), [13, 8]);
  });

  await t.test("Arcane Recovery returns the levels chosen, and only once", async () => {
    const { use, has } = await seat({ items: [feature(RECOVERY)] }, 5);

    await use(RECOVERY, { options: { slots_3: 0, slots_2: 1, slots_1: 1 } });
    assert.deepEqual(has(RECOVERY), [8, 0]);

    const { result } = await use(RECOVERY, { dialog: { configure: false } });
    assert.deepEqual([result, has(RECOVERY)], [undefined, [8, 0]]);
  });

  await t.test("a feature that would restore nothing keeps its use", async () => {
    const { use, has } = await seat({ items: [feature(RECOVERY)] });

    await use(RECOVERY, { dialog: { configure: false } });

    assert.deepEqual(has(RECOVERY), [16, 1]);
    assert.match(table.lastCard(ann).text, /would restore nothing/);
  });

  await t.test(
    "the 2014 Divine Smite costs its slot's level, and adds a die for each level above the first",
    async () => {
      const { use, has } = await seat({ class: "paladin", level: 9, items: [feature("Divine Smite")] });

      const { result } = await use("Divine Smite", { options: { slot_level: "3" } });
      await table.press(ann, result.message, "rollDamage");

      assert.deepEqual([has(), lastRoll(ann).formula], [[13], "2d8 + 2d8"]);
    },
  );

  await t.test("an exchange made with the server away is settled, and its uses cannot be spent twice", async () => {
    const { use, has } = await seat({ class: "sorcerer", items: [feature(FONT)] }, 5);
    await table.stopServer();

    const first = await use(FONT, { options: { slot_level: "3" }, away: "anyway" });
    const second = await use(FONT, { options: { slot_level: "1" }, away: "anyway" });
    assert.deepEqual([Boolean(first.result), second.result], [true, undefined]);
    assert.match(ann.notifications.at(-1).message, /Font of Magic has too few uses left/);

    await table.startServer();
    assert.deepEqual(has(FONT), [8, 0]);
  });
});

test("spells that a source pays for", async (t) => {
  const { table, ann, seat } = await londolon(t);
  const SCROLL = "Scroll of Fireball";

  await t.test("a failed scroll is used up, and an undo brings it back", async () => {
    const { use, has } = await seat({ items: [scroll("Fireball")] });

    const { result } = await use(SCROLL, {}, 2);
    assert.deepEqual([result, has(SCROLL)], [undefined, [16, undefined]]);

    await table.override(table.lastCard(), "undo");
    assert.deepEqual(has(SCROLL), [16, 1]);
  });

  await t.test("a failed scroll that the GM lets succeed goes off, and is not paid for again", async () => {
    const stack = scroll("Fireball");
    for (const quantity of [2, 1]) {
      const { use, has, actor } = await seat({ items: [{ ...stack, system: { ...stack.system, quantity } }] });
      const before = table.usages().length;
      await use(SCROLL, {}, 2);

      await table.override(table.lastCard(), "succeed");
      await table.press(ann, table.lastCard(ann), "claim");

      const left = actor.items.getName(SCROLL)?.system.quantity ?? 0;
      assert.deepEqual([has(), left, table.usages().length - before], [[16], quantity - 1, 1]);
    }
  });

  await t.test("a feat's free casting is spent by a failure, and the spell can still be paid for", async () => {
    const { use, has } = await seat({ items: [withFreeCasting("Misty Step")] });

    await use("Misty Step", { activity: 1 }, 2);
    assert.deepEqual(has("Misty Step"), [16, 0]);

    const again = await use("Misty Step", { activity: 1, dialog: { configure: false } });
    assert.deepEqual([again.result, has("Misty Step")], [undefined, [16, 0]]);

    await use("Misty Step");
    assert.deepEqual(has("Misty Step"), [14, 0]);
  });

  await t.test(
    "a wand takes the charges chosen in dnd5e's dialog, and needs no check",
    { skip: realSkip },
    async () => {
      const data = wand("Fireball");
      const [{ consumption }] = Object.values(data.system.activities);
      Object.assign(consumption, { scaling: { allowed: true, max: "7" } }).targets[0].scaling = { mode: "amount" };
      const { use, has } = await seat({ items: [data] });
      ann.answers.usage = (_activity, _config, form) => form.fill({ "spell.slot": "spell5" });

      const { result } = await use(data.name, {}, 1);

      delete ann.answers.usage;
      assert.deepEqual([has(data.name), levelOf(result.message)], [[16, 4], 5]);
    },
  );

  await t.test("a legendary action is spent once, and comes back with an undo", { skip: realSkip }, async () => {
    const { gm, world } = table;
    const { actor } = gm.fromUuidSync(await world.addToken(await world.addActor(modernMonster())));
    table.dice({ 20: [15] });

    await table.cast(gm, actor.uuid, "Ward");
    assert.equal(actor.system.resources.legact.spent, 1);

    await table.override(table.lastCard(), "undo");
    assert.equal(actor.system.resources.legact.spent, 0);
  });

  await t.test("a file with ruled_sources leaves the sources that it omits to dnd5e", async () => {
    const { use, has } = await seat({ items: [wand("Fireball"), scroll("Shield")] });
    await table.houseRules({ londolon: { ruled_sources: ["scroll"] } });
    const cards = table.cards().length;

    await use("Wand of Fireball");
    assert.deepEqual([has("Wand of Fireball"), table.cards().length - cards], [[16, 6], 0]);

    await use("Scroll of Shield");
    assert.deepEqual(has("Scroll of Shield"), [15, undefined]);
  });
});

test("casts that may be free", async (t) => {
  const { table, ann, seat } = await londolon(t);

  await t.test("a second click asks even when dialogs are skipped, with neither answer chosen", async () => {
    const { use, has, actor } = await seat({ spells: ["Magic Missile"] });
    await use("Magic Missile");

    const second = actor.items.getName("Magic Missile").use({}, { configure: false });
    const form = await ann.find(".lw-window-form .lw-form");
    const answers = [...form.querySelectorAll('[name="repeat"]')].map(({ checked }) => checked);
    assert.deepEqual([answers, ann.document.querySelector('[data-action="submit"]').disabled], [[false, false], true]);

    await table.attend(ann, second, { options: { repeat: true } });
    assert.deepEqual(has(), [15]);
  });

  await t.test(
    "a spell with an area, or with later turns of its own, is charged each time without asking",
    async () => {
      const { name, has } = await seat({ spells: ["Moonbeam", "Hunter's Mark"] });

      for (const spell of ["Moonbeam", "Moonbeam", "Hunter's Mark", "Hunter's Mark"]) {
        table.dice({ 20: [15] });
        assert.ok(await useFromSheet(table, ann, name, spell), spell);
      }

      assert.deepEqual(has(), [10]);
    },
  );

  await t.test("a macro's free cast can be charged by the GM, or made free for good", async () => {
    const { use, has } = await seat({ spells: ["Shield", "Misty Step"] });

    await use("Shield", { usage: { consume: false } });
    assert.deepEqual(has(), [16]);
    assert.doesNotMatch(table.lastCard(ann).text, /Charge it|Always free/);
    await table.press(table.gm, table.lastCard(), "fact", { label: "Charge it" });
    assert.deepEqual(has(), [15]);

    await use("Misty Step", { options: { free: true } });
    await table.press(table.gm, table.lastCard(), "always_free");
    await use("Misty Step");
    assert.deepEqual(has(), [15]);
    await use("Shield");
    assert.deepEqual(has(), [14]);
  });

  await t.test("a ritual is free and says so, but in a fight it needs the GM", async () => {
    const { use, has, actor } = await seat({ spells: ["Identify"] });
    const asRitual = { options: { ritual: true } };
    await use("Identify", asRitual);
    assert.match(table.lastCard(ann).text, /Cast as a ritual/);

    const combatants = [{ _id: "combatantCaster0", actorId: actor.id, initiative: 15 }];
    await table.gm.game.combats.get(await table.world.add("Combat", { combatants })).startCombat();
    const { result } = await use("Identify", asRitual);
    assert.deepEqual([result, table.lastCard().card.outcome], [undefined, "refused"]);

    await table.override(table.lastCard(), "allow");
    assert.deepEqual([has(), table.lastCard().card.outcome], [[16], "success"]);
  });
});
