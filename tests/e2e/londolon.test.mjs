import assert from "node:assert/strict";
import { test } from "node:test";
import {
  actFromSheet,
  applyEffect,
  lastRoll,
  levelOf,
  rollFirst,
  useFromSheet,
  withEffect,
} from "../module/playing.mjs";
import { activities } from "../module/standin/fixtures/spells.mjs";
import {
  armour,
  caster,
  npcCaster,
  realSkip,
  spell,
  srdMonsters,
  srdPacks,
  srdSkip,
  srdSpell,
} from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const later = { consumption: { spellSlot: false } };
const thornLash = spell("Thorn Lash", { activities: activities({ type: "utility" }, { type: "attack", ...later }) });

// Mira and Orin have 16 points each, and +6 on the check against 8 + rank. Mira has 32 hit points and +6 in Arcana.
test("a party plays Londolon from its sheets", async (t) => {
  const [bless, haste] = [withEffect(spell("Bless")), withEffect(spell("Haste"), 2)];
  const spells = ["Fire Bolt", "Light", "Cure Wounds", "Shield", "Identify", "Fireball", bless, haste, thornLash];
  const party = {
    Ann: caster({ spells }),
    Bob: caster({ name: "Orin", class: "cleric", spells: [bless] }),
    Cy: caster({ name: "Brak", class: "fighter", spells: [] }),
  };
  const table = await openTable(t, { system: "londolon", party });
  const { GM: gm, Ann: ann, Bob: bob, Cy: cy } = table.users;
  const cast = (name, dice, options) => (table.dice(dice), useFromSheet(table, ann, "Mira", name, { options }));
  const rows = () => [...gm.card(table.lastCard().id).querySelectorAll(".lw-row")];
  const outcome = () => table.lastCard().card.outcome;
  const step = (name, play, rules) =>
    t.test(name, async () => {
      await ann.actor("Mira").endConcentration();
      await table.rest(ann, "Mira");
      if (rules) await table.houseRules({ londolon: rules });
      await play();
      if (rules) await table.houseRules({});
    });

  await step("meeting 8 + rank casts the spell, and a failure wastes the points and the casting time", async () => {
    assert.ok(await cast("Fireball", { 20: [5] }));
    assert.equal(await cast("Fireball", { 20: [4] }), undefined);
    assert.match(table.lastCard(ann).text, /the action is lost/);
    assert.equal(await cast("Shield", { 20: [2] }), undefined);
    assert.match(table.lastCard(ann).text, /the reaction is lost/);
    assert.equal(table.points("Mira"), 9);
  });

  await step("a cantrip is free but checked, on a card of one row", async () => {
    assert.ok(await cast("Light", { 20: [2] }));
    assert.deepEqual([table.points("Mira"), rows().length], [16, 1]);
    assert.match(rows()[0].querySelector(".lw-rule").textContent, /Everyone nearby notices/);
    assert.ok(table.lastCard(cy));
  });

  await step("more points raise the rank and the DC, and the effect only where the spell says so", async () => {
    assert.equal(await cast("Cure Wounds", { 20: [4] }, { level: 3 }), undefined);
    const card = await cast("Cure Wounds", { 20: [5] }, { level: 3 });
    assert.deepEqual([levelOf(card), table.points("Mira")], [3, 10]);
    await rollFirst(table, ann, card, "rollHealing");
    assert.match(lastRoll(ann).formula, /^6d8/);

    const using = ann.actor("Mira").items.getName("Shield").use();
    await ann.find(".lw-window-form .lw-form");
    await table.fill(ann, ".lw-window-form", { level: 2 });
    assert.match(ann.document.querySelector(".lw-window-form").textContent, /no gain from a higher rank/);
    await table.attend(ann, using, { options: false });
  });

  await step("an attack spell skips the check unless it is improvised", async () => {
    assert.ok(await cast("Fire Bolt", { 20: [1] }));
    assert.equal(ann.game.messages.get(table.lastCard().id).rolls.length, 0);
    const improvised = { improvised: true, modification: "Green flames" };
    assert.equal(await cast("Fire Bolt", { 20: [1], 100: [52] }, improvised), undefined);
    assert.ok(await cast("Fire Bolt", { 20: [2] }, improvised));
    assert.match(table.lastCard().text, /Green flames/);
  });

  await step("so does a homebrew spell whose attack is a later activity", async () => {
    table.dice({ 20: [1] });
    assert.ok((await table.cast(ann, "Mira", "Thorn Lash")).result);
    assert.match(table.lastCard().text, /the attack roll decides/);
  });

  await step(
    "an exempt caster rolls only when depleted, which waits for the GM and takes what is left",
    async () => {
      assert.ok(await cast("Fireball", { 20: [1] }));
      await table.api().adjust(gm.actor("Mira"), { set: { pool: 1 } });
      assert.deepEqual([await cast("Fireball", { 20: [5] }), outcome()], [undefined, "held"]);
      await table.override(table.lastCard(), "approve");
      assert.match(table.lastCard().text, /check against DC 11/);
      await table.press(ann, table.lastCard(), "claim");
      assert.deepEqual([table.points("Mira"), table.usages().at(-1).getAssociatedItem().name], [0, "Fireball"]);
    },
    { caster: { Mira: { check_exempt: true } } },
  );

  await step("a wizard's 1 surges, and a priest's only fails", async () => {
    await cast("Shield", { 20: [1], 100: [5], 6: [4] });
    assert.deepEqual([table.hp("Mira", ann), table.points("Mira")], [[28, 32], 15]);
    table.dice({ 20: [1], 100: [5] });
    await useFromSheet(table, bob, "Orin", "Bless");
    assert.deepEqual([outcome(), table.points("Orin"), /surge/.test(table.lastCard().text)], ["failure", 15, false]);
  });

  await step("a caster whom a surge knocks down can get up", async () => {
    await cast("Shield", { 20: [1], 100: [12] });
    await ann
      .actor("Mira")
      .effects.find(({ statuses }) => statuses.has("prone"))
      .delete();
    await table.quiet();
    assert.deepEqual([gm.actor("Mira").statuses.has("prone"), table.panel("Mira").entries], [false, undefined]);
  });

  await step("a silenced caster cannot cast until time ends it, and the GM can rule out the materials", async () => {
    await cast("Shield", { 20: [1], 100: [40] });
    assert.deepEqual([await cast("Shield", { 20: [15] }), outcome()], [undefined, "refused"]);
    await gm.game.time.advance(12);
    await table.quiet();
    assert.ok(await cast("Fireball", { 20: [15] }));
    await table.override(table.lastCard(), "fact", { values: { has_materials: false } });
    assert.deepEqual([outcome(), table.points("Mira")], ["refused", 15]);
  });

  await step("a spell in the book is refused until it is learned", async () => {
    await actFromSheet(table, gm, "Mira", "unlearn", { options: { spell: "fireball" } });
    assert.deepEqual([await cast("Fireball", { 20: [15] }), table.points("Mira")], [undefined, 16]);
    await actFromSheet(table, gm, "Mira", "learn");
    assert.ok(await cast("Fireball", { 20: [15] }));
  });

  await step("in a fight, a casting of a minute is paid for and rolled at its end", async () => {
    const combatants = [{ actorId: gm.actor("Mira").id }];
    const combat = await gm.window.Combat.create({ combatants, round: 1, turn: 0 });
    await table.quiet();
    assert.deepEqual([await cast("Identify", { 20: [3] }), outcome(), table.points("Mira")], [undefined, "held", 16]);
    await table.override(table.lastCard(), "approve");
    assert.deepEqual([outcome(), table.points("Mira")], ["success", 15]);
    await combat.delete();
  });

  await step("different spells add up, and of one spell only the higher rank applies until it ends", async () => {
    table.dice({ 20: [15] });
    const card = await useFromSheet(table, bob, "Orin", "Bless", { options: { level: 2 } });
    const higher = await applyEffect(table, card, "Brak");
    const lower = await applyEffect(table, await cast("Bless", { 20: [15] }), "Brak");
    const strength = () => cy.actor("Brak").system.abilities.str.value;
    assert.deepEqual([higher.disabled, lower.disabled, strength()], [false, true, 11]);
    await bob.actor("Orin").endConcentration();
    await table.quiet();
    assert.deepEqual([gm.actor("Brak").effects.size, lower.disabled, strength()], [1, false, 11]);

    table.dice({ 20: [15] });
    await ann.actor("Mira").endConcentration();
    await applyEffect(table, await useFromSheet(table, bob, "Orin", "Bless"), "Brak");
    await applyEffect(table, await cast("Haste", { 20: [15] }), "Brak");
    assert.equal(strength(), 13);
  });

  await step("anyone identifies a spell by Arcana against 8 + the rank as cast, once", async () => {
    await cast("Cure Wounds", { 20: [15, 11, 10] }, { level: 3 });
    const card = table.lastCard();
    await table.press(cy, card, "identify");
    assert.match(table.lastCard(cy).text, /It is Cure Wounds, cast at rank 3/);
    assert.deepEqual([/DC is 11/.test(table.lastCard(gm).text), /DC is/.test(table.lastCard(cy).text)], [true, false]);
    await table.press(cy, card, "identify");
    assert.equal(outcome(), "refused");
  });

  await step(
    "one who can cast a spell knows it without a roll, and nobody else identifies one unheard of",
    async () => {
      await cast("Bless", { 20: [15, 1] });
      const card = table.lastCard();
      await table.press(bob, card, "identify");
      assert.deepEqual([outcome(), /Arcana/.test(table.lastCard().text)], ["success", false]);
      await table.press(cy, card, "identify");
      assert.match(table.lastCard().text, /never seen or heard of/);
    },
    { spell: { bless: { heard_of: false } } },
  );

  await step("untrained armour refuses a spell at no cost", async () => {
    await ann.actor("Mira").createEmbeddedDocuments("Item", [armour("heavy")]);
    assert.deepEqual([await cast("Shield", { 20: [15] }), table.points("Mira")], [undefined, 16]);
  });

  await t.test("only casting levels count towards the highest rank", async () => {
    const casters = [caster({ class: "paladin", level: 17 }), caster({ classes: { fighter: 8, wizard: 3 } })];
    const ids = await Promise.all(casters.map((data) => table.world.addActor(data, { owners: ["Cy"] })));
    for (const id of ids) await table.cast(cy, id, "Fire Bolt");
    assert.deepEqual([table.points(ids[0], "max_rank"), table.points(ids[1], "max_rank")], [5, 2]);
  });

  await t.test("a monster has its class level's points and rank, and surges as a wizard", async () => {
    const token = await table.world.addToken(await table.world.addActor(npcCaster({ level: 5 })));
    const mage = gm.fromUuidSync(token).actor.uuid;
    await table.quiet();
    table.dice({ 20: [1], 100: [5], 6: [3] });
    await useFromSheet(table, gm, mage, "Fireball");
    assert.deepEqual([table.points(mage), table.hp(mage), table.slots(mage).spell3], [13, [37, 40], 2]);

    await table.cast(gm, mage, "Fireball", { usage: { spell: { slot: "spell4" } }, dialog: { configure: false } });
    assert.match(table.lastCard().text, /up to rank 3, not rank 4/);
    const { element } = await gm.actor(mage).sheet.render(true);
    assert.match(element.querySelector(".lw-on-sheet").textContent, /magic items as\s*a level 5 wizard/);
  });
});

test("Londolon with dnd5e's own spells", { skip: srdSkip }, async (t) => {
  const own = (name, edition) => {
    const data = srdSpell(name, edition);
    return { ...data, name: `${name} ${edition}`, system: { ...data.system, method: "spell", prepared: 1 } };
  };
  const both = (name) => [own(name, "2014"), own(name, "2024")];
  const attacks = ["Spiritual Weapon", "Flame Blade", "Produce Flame"].flatMap(both);
  const party = {
    Ann: caster({ class: "cleric", level: 13, spells: [...attacks, ...both("Plane Shift"), own("Bless", "2014")] }),
    Bob: caster({ name: "Orin", class: "cleric", spells: [own("Bless", "2024")] }),
  };
  const table = await openTable(t, { system: "londolon", party, world: { packs: srdPacks() } });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const isChecked = async ({ name }) => {
    table.dice({ 20: [19] });
    const { contents } = ann.actor("Mira").items.getName(name).system.activities;
    const activity = contents.findIndex(({ consumption }) => consumption.spellSlot);
    await table.cast(ann, "Mira", name, { activity, dialog: { configure: false } });
    return [name, /Spellcasting check/.test(table.lastCard().text)];
  };

  await t.test("a spell that works through attacks skips the check, and Plane Shift takes it", async () => {
    for (const each of attacks) assert.deepEqual(await isChecked(each), [each.name, false]);
    for (const each of both("Plane Shift")) assert.deepEqual(await isChecked(each), [each.name, true]);
  });

  await t.test("neither edition's Mage gives its Fireball away", { skip: realSkip }, async () => {
    const mages = srdMonsters().filter(({ name }) => name === "Mage");
    for (const data of mages) {
      const { actor } = gm.fromUuidSync(await table.world.addToken(await table.world.addActor(data)));
      await table.quiet();
      const isFireball = (activity) => /Fireball/.test(activity.type === "cast" ? activity.name : activity.item.name);
      const activities = actor.items.contents.flatMap((item) => item.system.activities?.contents ?? []);
      const fireball =
        activities.find((each) => each.type === "cast" && isFireball(each)) ?? activities.find(isFireball);
      table.dice({ 20: [19] });
      await table.attend(gm, fireball.use());
      assert.equal(table.usages().at(-1).getAssociatedItem().name, "Fireball");
    }
    assert.equal(mages.length, 2);
    assert.doesNotMatch(JSON.stringify([...bob.game.messages].map((message) => message.toObject())), /fireball/i);
  });

  await t.test("Bless from each edition gives one d4", async () => {
    table.dice({ 20: [15, 15] });
    await applyEffect(table, await useFromSheet(table, ann, "Mira", "Bless 2014"), "Orin");
    await applyEffect(table, await useFromSheet(table, bob, "Orin", "Bless 2024"), "Orin");
    const [save] = await gm.actor("Orin").rollSavingThrow({ ability: "str" }, { configure: false });
    assert.equal(save.formula.match(/d4/g).length, 1);
  });
});
