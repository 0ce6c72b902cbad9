import assert from "node:assert/strict";
import { test } from "node:test";
import { lastMessage, lastRoll, rollFirst } from "./playing.mjs";
import { caster, spell } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

/** A natural 20 in Mana Check, with this row of its table chosen. */
async function critical(t, row, data) {
  const table = await openTable(t, { system: "mana-check", party: { Ann: caster({ spells: [data] }) } });
  table.dice({ 20: [20] });
  const { result } = await table.cast(table.users.Ann, "Mira", data.name, { answers: [row] });
  return { table, ann: table.users.Ann, card: result.message };
}

test("a damage multiplier holds for a roll made after a reload", async (t) => {
  const { table, ann, card } = await critical(t, "1", spell("Fireball"));
  await ann.reload();

  ann.dice.push(...Array(8).fill(3));
  await table.press(ann, card, "rollDamage");

  assert.equal(lastRoll(ann).total, 48);
});

test("range and target multipliers change the copy that is cast, and not the spell on the sheet", async (t) => {
  const bless = spell("Bless", { target: { affects: { type: "creature", count: "3" } } });
  const table = await openTable(t, { system: "mana-check", party: { Ann: caster({ spells: [bless] }) } });
  const { Ann: ann } = table.users;
  const reach = ({ range, target }) => [Number(range.value), Number(target.affects.count)];
  const cast = [];
  ann.Hooks.on("dnd5e.postUseActivity", (activity) => void cast.push(reach(activity)));

  for (const row of ["2", "3"]) {
    table.dice({ 20: [20] });
    await table.cast(ann, "Mira", "Bless", { answers: [row] });
  }

  assert.deepEqual(cast, [
    [30, 6],
    [60, 3],
  ]);
  assert.deepEqual(reach(ann.actor("Mira").items.getName("Bless").system), [30, 3]);
});

test("the server's die stands as the attack roll, once", async (t) => {
  const table = await openTable(t, { system: "candlebre", party: { Ann: caster({ spells: ["Scorching Ray"] }) } });
  const { Ann: ann } = table.users;
  const attack = () => [lastRoll(ann).total, lastRoll(ann).isCritical];
  table.dice({ 20: [20] });

  const { result } = await table.cast(ann, "Mira", "Scorching Ray", { answers: ["decline"] });
  await rollFirst(table, ann, result.message);
  assert.deepEqual(attack(), [26, true]);

  ann.dice.push(4);
  await table.press(ann, result.message, "rollAttack");
  assert.deepEqual(attack(), [10, false]);
});

test("a larger damage die, a save at disadvantage and bought-off concentration all reach dnd5e", async (t) => {
  const table = await openTable(t, { system: "candlebre", party: { Ann: caster({ spells: ["Moonbeam"] }) } });
  const { GM: gm, Ann: ann } = table.users;
  await gm.game.user.update({ character: gm.actor("Mira").id });
  table.dice({ 20: [10, 10] });

  const first = await table.cast(ann, "Mira", "Moonbeam", { options: { augment: ["damage-die", "disadvantage"] } });
  await table.press(ann, first.result.message, "rollDamage");
  assert.equal(lastRoll(ann).formula, "2d12");
  await table.press(gm, first.result.message, "rollSave");
  assert.equal(lastMessage(gm).rolls[0].hasDisadvantage, true);

  await ann.actor("Mira").endConcentration();
  await table.cast(ann, "Mira", "Moonbeam", { options: { augment: ["no-concentration"] } });
  assert.deepEqual([table.usages().length, ann.actor("Mira").concentration.effects.size], [2, 0]);
});

test("an invested spell's effect gets no time limit", async (t) => {
  const ward = { _id: "mageArmorEffect0", name: "Mage Armor", transfer: false, duration: { seconds: 28_800 } };
  const table = await openTable(t, {
    party: { Ann: caster({ spells: [{ ...spell("Mage Armor"), effects: [ward] }] }) },
  });
  const { GM: gm, Ann: ann } = table.users;
  const source = gm.actor("Mira").items.getName("Mage Armor").effects.get(ward._id);
  const applied = async () => {
    const data = { ...source.toObject(), origin: source.uuid };
    const [{ _source }] = await gm.actor("Mira").createEmbeddedDocuments("ActiveEffect", [data]);
    return _source.duration.seconds ?? _source.duration.value ?? null;
  };

  await table.cast(ann, "Mira", "Mage Armor");
  assert.equal(await applied(), 28_800);
  await table.cast(ann, "Mira", "Mage Armor", { options: { invest: "points" } });
  assert.equal(await applied(), null);
});

test("the plan's ability sets attacks, save DCs and modifiers, at once and from the card", async (t) => {
  const spells = ["Guiding Bolt", "Cure Wounds", "Moonbeam"];
  const mira = caster({ classes: { cleric: 3, wizard: 2 }, abilities: { wis: 12, int: 18 }, spells });
  const table = await openTable(t, { party: { Ann: mira } });
  const { Ann: ann } = table.users;
  const bonus = () => lastRoll(ann).total - lastRoll(ann).dice[0].total;
  const dcOn = ({ result }) => ann.card(result.message.id).querySelector("[data-dc]").dataset.dc;

  for (const [name, button, expected] of [
    ["Guiding Bolt", "rollAttack", 7],
    ["Cure Wounds", "rollHealing", 4],
  ]) {
    const { result } = await table.cast(ann, "Mira", name);
    await rollFirst(table, ann, result.message, button);
    assert.equal(bonus(), expected);
    await table.press(ann, result.message, button);
    assert.equal(bonus(), expected);
  }
  assert.equal(dcOn(await table.cast(ann, "Mira", "Moonbeam")), "15");
  assert.equal(dcOn(await table.cast(ann, "Mira", "Moonbeam", { options: { repeat: true } })), "15");
  assert.equal(ann.actor("Mira").items.getName("Moonbeam").system.ability ?? "", "");
});
