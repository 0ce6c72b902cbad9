import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { arrows, bow, caster } from "../index.mjs";
import { dnd5eHooks, same, seatTable } from "./table.mjs";

describe("rolls", () => {
  test("formulas are parsed and rolled with scripted faces", async (t) => {
    const { ann } = await seatTable(t);
    const cases = [
      ["2d20kh + @bonus", [4, 15], 18],
      ["2d20kl - -1", [4, 15], 5],
      ["(1d6 + 1) * 2 - 3 * 2", [5], 6],
      ["max(1, 1d4 - 3)[fire] + floor(7 / 2)", [2], 4],
      ["(@bonus)d4", [1, 2, 3], 6],
    ];
    for (const [formula, faces, total] of cases) {
      ann.dice.push(...faces);
      const roll = await new ann.window.Roll(formula, { bonus: 3 }).evaluate();
      const copy = ann.window.Roll.fromJSON(JSON.stringify(roll));
      same(
        [roll.total, copy.total, copy.dice.at(-1).results.map(({ result }) => result)],
        [total, total, faces],
        formula,
      );
    }
    assert.throws(() => new ann.window.Roll("1d6 +"), /Cannot parse/);
  });

  test("a roll built from given faces travels in a message", async (t) => {
    const { world, gm, ann } = await seatTable(t);
    const { Die, NumericTerm, OperatorTerm } = gm.foundry.dice.terms;
    const die = new Die({ faces: 20, results: [{ result: 12, active: true }] });
    const terms = [die, new OperatorTerm({ operator: "+" }), new NumericTerm({ number: 3 }).evaluate()];

    const { id } = await gm.window.ChatMessage.create({ rolls: [gm.window.Roll.fromTerms(terms)] });
    await world.settle();

    const [roll] = ann.game.messages.get(id).rolls;
    same([roll.formula, roll.total, roll.dice[0].values], ["1d20 + 3", 15, [12]]);
  });

  test("a spell attack follows its card, and a critical hit doubles the scaled dice", async (t) => {
    const { ann, use } = await seatTable(t);
    const hooks = ann.recordHooks(/^dnd5e\.(pre|post)?(Roll|roll)?(Attack|Damage)/);
    ann.dice.push(20);

    const { message } = await use("Fire Bolt");
    await ann.click("[data-action=rollDamage]");

    const attack = "preRollAttack preRollAttackV2 postAttackRollConfiguration rollAttack rollAttackV2 postRollAttack";
    const damage = "preRollDamage preRollDamageV2 postDamageRollConfiguration rollDamage rollDamageV2";
    same(hooks, dnd5eHooks(`${attack} ${damage}`));
    const [[hit], [harm]] = ["attack", "damage"].map((type) => message.getAssociatedRolls(type)[0].rolls);
    same([hit.total, hit.isCritical, harm.dice[0].number, harm.options.type], [26, true, 4, "fire"]);
  });

  test("an attack keeps a d20 that a hook supplied", async (t) => {
    const { ann, actor } = await seatTable(t);
    ann.Hooks.on(
      "dnd5e.postAttackRollConfiguration",
      ([roll]) => void (roll.d20.results = [{ result: 7, active: true }]),
    );
    const [activity] = actor.items.getName("Fire Bolt").system.activities;
    ann.dice.push(11);

    const [plainRoll] = await activity.rollAttack({}, { configure: false });
    const [lucky] = await activity.rollAttack({ advantage: true }, { configure: false });

    same([plainRoll.total, lucky.total, lucky.d20.results.map(({ result }) => result)], [13, 17, [7, 11]]);
  });

  test("a bow spends an arrow", async (t) => {
    const { ann, actor, use } = await seatTable(t, { actor: caster({ items: [bow(), arrows(3)] }) });
    ann.dice.push(10, 5);

    const { message } = await use("Longbow");
    await ann.click("[data-action=rollDamage]");

    const quiver = actor.items.getName("Arrows");
    const [attack, damage] = ["attack", "damage"].map((type) => message.getAssociatedRolls(type)[0].rolls[0]);
    same([attack.total, attack.options.ammunition, damage.total, quiver.system.quantity], [15, quiver.id, 7, 2]);
  });

  test("healing and saving throws use their own kinds of roll", async (t) => {
    const { ann, actor, use } = await seatTable(t, { actor: caster({ class: "cleric", spells: ["Cure Wounds"] }) });
    const hooks = ann.recordHooks(/^dnd5e\.preRoll.+V2$/);
    ann.dice.push(2, 3, 10);

    const { message } = await use("Cure Wounds");
    const [save] = await actor.rollSavingThrow({ ability: "wis" });

    same([message.getAssociatedRolls("healing")[0].rolls[0].total, save.total], [8, 16]);
    same(hooks, dnd5eHooks("preRollDamageV2 preRollSavingThrowV2 preRollD20TestV2"));
  });
});
