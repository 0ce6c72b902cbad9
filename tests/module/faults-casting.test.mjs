import assert from "node:assert/strict";
import { test } from "node:test";
import { activityOf, lastRoll, lastRolled, levelOf, useFromSheet } from "./playing.mjs";
import { activities, caster, plain, realSystem, scroll, spell, wand } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

/** One table for many scenarios, each of which starts with Mira rested and not concentrating. */
async function scenarios(t, system, mira) {
  const table = await openTable(t, { system, party: { Ann: caster(mira) } });
  const { Ann: ann } = table.users;
  const scenario = (name, play, options = {}) =>
    t.test(name, options, async () => {
      await ann.actor("Mira").endConcentration();
      await table.gm.game.time.advance(3600);
      await table.rest(ann, "Mira");
      await play();
    });
  return { table, ann, mira: ann.actor("Mira"), scenario };
}

test("a point caster's casts", async (t) => {
  const spells = [
    ...["Shield", "Magic Missile", "Moonbeam", "Haste", "Fireball", "Detect Magic"],
    spell("Rumour", { activities: {}, properties: ["concentration"], duration: { value: "1", units: "minute" } }),
    ...["summon", "enchant"].map((type) => spell(type, { activities: activities({ type }) })),
  ];
  const { table, ann, mira, scenario } = await scenarios(t, "veylantia", { spells });
  const concentration = () => Array.from(mira.concentration.items, ({ name }) => name);

  await scenario("refusal not enforced: no card, template or change of concentration, and a remedy", async () => {
    await table.cast(ann, "Mira", "Haste");
    await table.api().adjust(table.gm.actor("Mira"), { set: { pool: 0 } });
    const cards = table.usages().length;

    await table.cast(ann, "Mira", "Moonbeam", { dialog: { configure: false } });

    assert.deepEqual([table.usages().length, concentration()], [cards, ["Haste"]]);
    assert.equal(ann.systemDialogs.includes("template"), false);
    table.dice({ 6: [1] });
    await table.press(ann, table.lastCard(), "cannibalize");
    assert.equal(table.points("Mira"), 1);
  });

  await scenario("follow-up counted as a cast: three darts and a Moonbeam's later turn", async () => {
    const cards = table.usages().length;
    await table.cast(ann, "Mira", "Magic Missile");
    for (const repeat of [true, true]) await table.cast(ann, "Mira", "Magic Missile", { options: { repeat } });
    const { result } = await table.cast(ann, "Mira", "Moonbeam");
    const [beam] = mira.concentration.effects;
    await table.gm.game.time.advance(6);
    ann.dice.push(3, 3, 3);
    await ann.click(`[data-message-id="${result.message.id}"] [data-action="rollDamage"]`);
    await table.world.until(() => lastRolled(ann, result.message) && lastRoll(ann, result.message).total === 9);
    assert.deepEqual([table.points("Mira"), table.usages().length, mira.effects.has(beam.id)], [3, cards + 4, true]);

    await table.cast(ann, "Mira", "Moonbeam");
    assert.equal(table.points("Mira"), 2);
  });

  await scenario("entry points diverge: sheet, hotbar, macro and no dialog", async () => {
    const shield = mira.items.getName("Shield");
    const run = async (use) => (await table.attend(ann, use)).result.message;
    // A hotbar macro of dnd5e's finds the item by name, on the user's own character.
    await ann.game.user.update({ character: mira.id });
    const hotbar = () => (realSystem ? ann.window.dnd5e.documents.macro.rollItem("Shield") : shield.use());
    const rulings = new Set();

    for (const enter of [
      () => useFromSheet(table, ann, "Mira", "Shield"),
      () => run(hotbar()),
      () => run(activityOf(ann, "Mira", "Shield").use()),
      () => run(shield.use({}, { configure: false })),
    ]) {
      assert.equal((await enter()).id, table.usages().at(-1).id);
      rulings.add(JSON.stringify([table.lastCard().plan, table.lastCard().card]));
    }

    assert.deepEqual([rulings.size, table.points("Mira")], [1, 1]);
  });

  await scenario("slots assumed by others: a reaction spell with no slots left", async () => {
    await mira.update(Object.fromEntries([1, 2, 3].map((level) => [`system.spells.spell${level}.value`, 0])));
    assert.ok(await useFromSheet(table, ann, "Mira", "Shield"));
    assert.deepEqual([table.points("Mira"), ann.notifications.filter(({ type }) => type === "error")], [4, []]);
  });

  await scenario("a spell with no activity is ruled on, and showing it in the chat is not", async () => {
    const rumour = mira.items.getName("Rumour");
    await rumour.displayCard();
    assert.equal(table.points("Mira"), 5);

    assert.ok(await useFromSheet(table, ann, "Mira", "Rumour"));
    assert.deepEqual([table.points("Mira"), concentration(), rumour.system.activities.size], [4, ["Rumour"], 0]);

    await table.api().adjust(table.gm.actor("Mira"), { set: { pool: 0 } });
    assert.equal(await useFromSheet(table, ann, "Mira", "Rumour", { options: { repeat: false } }), undefined);
    await table.override(table.lastCard(), "allow");
    const cards = table.usages().length;
    await table.press(ann, table.lastCard(), "claim");
    assert.equal(table.usages().length, cards + 1);
  });

  await scenario(
    "dnd5e's own summon and enchant dialogs come before the ruling, so closing one costs nothing",
    async () => {
      for (const name of ["summon", "enchant"]) {
        const points = table.points("Mira");
        ann.answers.usage = () => false;
        assert.deepEqual([await useFromSheet(table, ann, "Mira", name), table.points("Mira")], [undefined, points]);

        // The dialog may tick the slot again.
        ann.answers.usage = (_activity, usage) => void (usage.consume.spellSlot = true);
        assert.ok(await useFromSheet(table, ann, "Mira", name));
        assert.deepEqual(
          [table.points("Mira"), table.slots("Mira")],
          [points - 1, { spell1: 4, spell2: 3, spell3: 2 }],
        );
      }
    },
  );

  await scenario("casting turns free: a field of the spell that has moved is named", async () => {
    const cards = table.usages().length;
    const hide = (activity) => void delete activity.item.system.level;
    ann.Hooks.events["dnd5e.preUseActivity"].unshift({ hook: "dnd5e.preUseActivity", id: -1, fn: hide });

    await useFromSheet(table, ann, "Mira", "Fireball");

    assert.deepEqual([table.usages().length, table.points("Mira")], [cards, 5]);
    assert.match(ann.notifications.at(-1).message, /system\.level on Fireball/);
  });
});

test("a checking caster's casts", async (t) => {
  const spells = [...["Shield", "Detect Magic"], ...["innate", "atwill"].map((method) => spell(method, { method }))];
  const items = [wand("Fireball"), scroll("Magic Missile")];
  const { table, ann, mira, scenario } = await scenarios(t, "londolon", { spells, items, abilities: { int: 20 } });

  await scenario(
    "wrong source: wand, scroll, innate and at-will casts cost no points; a ritual is checked",
    async () => {
      const cards = table.cards().length;
      table.dice({ 20: [12, 12, 12] });
      for (const name of ["Wand of Fireball", "Scroll of Magic Missile", "innate", "atwill"])
        assert.ok(await useFromSheet(table, ann, "Mira", name), name);
      assert.deepEqual(
        [table.cards().length, mira.items.getName("Wand of Fireball").system.uses.value],
        [cards + 4, 6],
      );
      assert.equal(mira.items.getName("Scroll of Magic Missile"), undefined);

      table.dice({ 20: [12] });
      assert.ok(await useFromSheet(table, ann, "Mira", "Detect Magic", { options: { ritual: true } }));
      assert.deepEqual([table.points("Mira"), table.slots("Mira").spell1, lastRoll(ann).dice[0].total], [16, 4, 12]);
    },
  );

  await scenario("natural roll confused with total: a 1 that passes still surges", async () => {
    table.dice({ 20: [1], 100: [5], 6: [4] });
    assert.ok(await useFromSheet(table, ann, "Mira", "Shield"));
    assert.deepEqual(table.hp("Mira"), [28, 32]);
  });

  await scenario("secret leaks: a blind surge shows no table row until it is revealed", async () => {
    table.dice({ 20: [1], 100: [8] });
    await table.cast(ann, "Mira", "Shield", { message: { rollMode: "blindroll" } });
    const stored = () => JSON.stringify([mira.toObject(), ann.game.messages.get(table.lastCard().id).toObject()]);
    assert.doesNotMatch(stored(), /Footnotes|faces/);
    await table.override(table.lastCard(), "reveal");
    assert.match(table.lastCard(ann).text, /Footnotes/);
  });

  await scenario("missing table: the fumble still costs, and the GM is asked for the effect", async () => {
    await table.houseRules({ londolon: { surge_table: { rows: [] } } });
    table.dice({ 20: [1] });
    await useFromSheet(table, ann, "Mira", "Shield");
    assert.equal(table.points("Mira"), 15);
    assert.match(table.lastCard().text, /is empty.*GM/s);
  });
});

test("charged twice: a slot caster loses exactly one slot, and the card has no Consume or Refund", async (t) => {
  const { table, ann } = await scenarios(t, "river-and-rain");

  const card = await useFromSheet(table, ann, "Mira", "Magic Missile", { options: { level: 2 } });

  assert.deepEqual([table.slots("Mira"), levelOf(card)], [{ spell1: 4, spell2: 2, spell3: 2 }, 2]);
  assert.equal(ann.card(card.id).querySelector('[data-action$="Resource"]'), null);
});

test("a scroll that dnd5e copies from a translated spell is ruled on as that spell", async (t) => {
  const blank = { _id: "blankScroll00000", name: "Spell Scroll", type: "consumable" };
  const system = { type: { value: "scroll" }, uses: { max: "1" }, description: { value: "<p>A scroll.</p>" } };
  const { table, ann, mira } = await scenarios(t, "veylantia", {
    spells: [{ ...spell("Fireball", { description: { value: "<p>Bumm.</p>" } }), name: "Feuerball" }],
  });
  const original = mira.items.getName("Feuerball");
  let data;
  if (realSystem) {
    ann.CONFIG.DND5E.spellScrollIds[3] = `Item.${await table.world.add("Item", { ...blank, system })}`;
    const made = await original.constructor.createScrollFromSpell(original, {}, { dialog: false, explanation: "none" });
    data = plain(made.toObject());
  } else {
    const { activities, properties } = plain(original.toObject()).system;
    data = { ...blank, flags: { dnd5e: { spellLevel: { value: 3, base: 3 } } } };
    data.system = { ...system, activities, properties };
    ann.Hooks.callAll("dnd5e.createScrollFromSpell", original, data);
  }
  const [copied] = await mira.createEmbeddedDocuments("Item", [data]);

  assert.ok(await useFromSheet(table, ann, "Mira", copied.name));

  assert.deepEqual([table.lastCard().plan.spell, table.points("Mira")], ["fireball", 4]);
});
