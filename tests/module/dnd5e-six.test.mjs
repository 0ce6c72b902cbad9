import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { applyEffect, applyFromTray, lastRoll, lastRolled, recordCommands, rollFirst, withEffect } from "./playing.mjs";
import { caster, plain, spell, sword } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

test("a table plays on an imitation of dnd5e 6", async (t) => {
  const spells = ["Scorching Ray", "Magic Missile", withEffect(spell("Mage Armor"))];
  const party = { Ann: caster({ spells, items: [sword()] }), Bob: caster({ name: "Orin" }) };
  const table = await openTable(t, { system: "candlebre", party, world: { imitation: 6 } });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  await table.api().enrol(gm.actor("Orin"), "river-and-rain");
  const sent = await recordCommands(table);
  const cast = async (name, options) => {
    table.dice({ 20: [12] });
    return (await table.cast(ann, "Mira", name, { options })).result.message;
  };

  await t.test("rolls find their casting, and the tray's damage its attack", async () => {
    const card = await cast("Scorching Ray", { augment: ["damage-die"] });
    await rollFirst(table, ann, card);
    assert.deepEqual([lastRolled(ann, card).flags.dnd5e, lastRoll(ann, card).total], [undefined, 18]);

    await ann.reload();
    ann.dice.push(4, 5, 6);
    await table.press(ann, card, "rollAttack");
    assert.equal(lastRoll(ann).total, 10, "the server's die is used once");
    await table.press(ann, card, "rollDamage");
    await applyFromTray(table, lastRolled(gm), "Orin");

    const dice = [5, 6].map((face) => [8, face]);
    const { amount, attack, magical, dice: rolled } = sent.at(-1);
    assert.deepEqual([amount, attack, magical, rolled], [11, true, true, dice]);
  });

  await t.test("an effect's spell and level are known, also when a region applied it", async () => {
    await table.api().enrol(gm.actor("Mira"), "londolon");
    const higher = await applyEffect(table, await cast("Mage Armor", { level: 2 }), "Orin");
    await higher.update({ "system.origin.behavior": "Scene.a.Region.b.RegionBehavior.c" });
    const lower = await applyEffect(table, await cast("Mage Armor"), "Orin");
    assert.deepEqual([higher.disabled, lower.disabled], [false, true]);
  });

  await t.test("the effect of a form finds its spell from the actor that it is on", async () => {
    const { itemUuidBehind } = await gm.import(moduleFile("dnd5e/effects.mjs"));
    const [mira, ray] = [gm.actor("Mira"), gm.actor("Mira").items.getName("Scorching Ray")];
    const origin = { activity: ray.system.activities.contents[0].relativeUUID };
    const form = new gm.CONFIG.ActiveEffect.documentClass({ name: "Form", system: { origin } }, { parent: mira });
    assert.equal(itemUuidBehind(form), ray.uuid);
  });

  await t.test(
    "the card of a spell that is not on the sheet can roll, and cannot refund it onto the sheet",
    async () => {
      await table.api().enrol(gm.actor("Mira"), "veylantia");
      table.dice({ 20: [20] });
      await table.act(ann, "Mira", "surge", { options: { spell: "fireball" } });
      const card = table.usages().at(-1);
      const { subjectOf } = await gm.import(moduleFile("dnd5e/messages.mjs"));
      assert.equal(subjectOf(card).item.type, "spell");
      assert.equal(ann.card(card.id).querySelector('[data-action="refundResource"]'), null);
      await table.press(ann, card, "rollDamage");
      assert.equal(lastRoll(ann).formula, "8d6");
    },
  );

  await t.test("an enchantment reaches its weapon", async () => {
    await table.act(ann, "Mira", "enchant");
    const { system } = ann.actor("Mira").items.getName("Longsword");
    assert.deepEqual([system.properties.has("mgc"), system.damage.bonus], [true, "+3"]);
  });

  await t.test("a condition shows its icon, and only the server ends it", async () => {
    const orin = gm.actor("Orin");
    await table.api().enrol(orin, "mana-check");
    const frighten = async () => {
      table.dice({ 20: [1] });
      await table.cast(bob, "Orin", "Fireball");
      await table.press(gm, table.lastCard(), "answer", { value: "8" });
      sent.length = 0;
      return orin.effects.find(({ statuses }) => statuses.has("frightened"));
    };
    const effect = await frighten();
    assert.equal(effect.showIcon, gm.window.CONST.ACTIVE_EFFECT_SHOW_ICON.ALWAYS);
    const deletions = [];
    gm.Hooks.on(
      "deleteActiveEffect",
      (gone, options) => gone === effect && deletions.push(plain(options.leywarden ?? false)),
    );
    await gm.game.time.advance(60);
    await table.quiet();
    assert.deepEqual(deletions, [true]);

    await table.rest(bob, "Orin");
    const expiring = await frighten();
    await expiring.update({ "duration.expired": true });
    await table.world.until(() => orin.effects.get(expiring.id) !== expiring);
    // A dismissal is reported after a short wait.
    await sleep(250);
    await table.quiet();
    const triggers = sent.filter(({ kind }) => kind === "trigger");
    assert.deepEqual(triggers, [], "expiry is not a dismissal");
  });

  await t.test("an entry leaves the queue without a key that Foundry 14 deprecates", async () => {
    const { dequeueChange } = await gm.import(moduleFile("offline/queue.mjs"));
    const { id } = await gm.window.Actor.create({
      name: "Spare",
      type: "npc",
      flags: { leywarden: { queue: { a: "1", b: "2" } } },
    });
    await gm.actor(id).update(dequeueChange("a"));
    assert.deepEqual([plain(gm.actor(id).flags.leywarden.queue), table.world.errors], [{ b: "2" }, []]);
  });

  await t.test("a creature dies at its own number of failed death saves", async () => {
    const { readSheet } = await gm.import(moduleFile("dnd5e/sheet.mjs"));
    const isDeadAt = async (failure) => {
      await gm.actor("Orin").update({ "system.attributes.death": { failure, threshold: { failure: 4 } } });
      return readSheet(gm.actor("Orin")).conditions.includes("dead");
    };
    assert.deepEqual([await isDeadAt(3), await isDeadAt(4)], [false, true]);
    await table.quiet();
  });
});
