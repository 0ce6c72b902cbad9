import assert from "node:assert/strict";
import { test } from "node:test";
import { applyEffect, applyFromTray, lastMessage, lastRoll, recordCommands, withEffect } from "./playing.mjs";
import { caster, spell } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("messages laid out as dnd5e 6 is reported to lay them out", async (t) => {
  const spells = ["Scorching Ray", "Magic Missile", withEffect(spell("Mage Armor"))];
  const party = { Ann: caster({ spells }), Bob: caster({ name: "Orin" }) };
  const table = await openTable(t, { system: "candlebre", party, world: { system: null } });
  const { GM: gm, Ann: ann } = table.users;
  await gm.game.settings.set("dnd5e", "messageLayout", 6);
  await table.api().enrol(gm.actor("Orin"), "river-and-rain");
  const sent = await recordCommands(table);
  const cast = async (name, options) => {
    table.dice({ 20: [12] });
    return (await table.cast(ann, "Mira", name, { options })).result.message;
  };

  await t.test("rolls find their casting, and the tray's damage its attack", async () => {
    const card = await cast("Scorching Ray", { augment: ["damage-die"] });
    const { type, system, flags } = lastMessage(ann);
    assert.deepEqual([type, system.origin, flags.dnd5e, lastRoll(ann).total], ["attack", card.id, undefined, 18]);

    await ann.reload();
    ann.dice.push(4, 5, 6);
    await table.press(ann, card, "rollAttack");
    assert.equal(lastRoll(ann).total, 10, "the server's die is used once");
    await table.press(ann, card, "rollDamage");
    await applyFromTray(table, lastMessage(gm), "Orin");

    const dice = [5, 6].map((face) => [8, face]);
    assert.deepEqual(sent.at(-1), { kind: "damage", amount: 11, attack: true, magical: true, dice });
  });

  await t.test("an effect's level is known from its scaling", async () => {
    await table.api().enrol(gm.actor("Mira"), "londolon");
    const higher = await applyEffect(table, await cast("Mage Armor", { level: 2 }), "Orin");
    const lower = await applyEffect(table, await cast("Mage Armor"), "Orin");
    assert.deepEqual([higher.disabled, lower.disabled], [false, true]);
  });

  await t.test("the card of a spell that is not on the sheet can still roll", async () => {
    await table.api().enrol(gm.actor("Mira"), "veylantia");
    table.dice({ 20: [20] });
    await table.act(ann, "Mira", "surge", { options: { spell: "fireball" } });
    await table.press(ann, table.usages().at(-1), "rollDamage");
    assert.equal(lastRoll(ann).formula, "8d6");
  });
});
