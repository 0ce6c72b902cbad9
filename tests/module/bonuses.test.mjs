import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, createWorld, npcCaster, plain, srdSkip, srdSpell, trinket } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const ROLLS = ["check.int", "save.wis", "skill.arc", "skill.slt", "attack.spell"];
// A level 5 wizard is proficient, by 3, in the second, third and last.
const USUAL = [{}, { flat: 3 }, { flat: 3 }, {}, { flat: 3 }];

const wizard = (flags, more) => ({ ...caster({ spells: [], ...more }), flags: { dnd5e: flags } });
const wearing = (changes, flags) => wizard(flags, { items: [trinket("Charm", changes)] });
const under = ({ effects: [effect] }) => ({ ...wizard(), effects: [{ ...effect, disabled: false }] });

/** Gives a function that adds an actor and reads its bonuses, after checking them against dnd5e's real rolls. */
async function openReader(t, options) {
  const world = createWorld({ test: t, ...options });
  const gm = await world.join("GM", { gm: true });
  const { rollBonuses, differingBonuses } = await gm.import(moduleFile("dnd5e/bonuses.mjs"));
  const read = async (data, exhaustion) => {
    const actor = gm.actor(await world.addActor(data));
    if (exhaustion) await actor.update({ "system.attributes.exhaustion": exhaustion });
    await world.settle();
    assert.deepEqual(plain(await differingBonuses(actor)), []);
    return ROLLS.map((roll) => plain(rollBonuses(actor))[roll] ?? {});
  };
  return { world, gm, read, rollBonuses, differingBonuses };
}

/** The usual bonuses, with `more` added to those of these kinds. */
const usualWith = (more, kinds = /./) =>
  USUAL.map((bonus, n) => (kinds.test(ROLLS[n]) ? { ...bonus, ...more } : bonus));

test("bonuses are those of dnd5e's own rolls", async (t) => {
  const { world, gm, read, rollBonuses, differingBonuses } = await openReader(t);

  await t.test("with nothing special, and for a monster", async () => {
    assert.deepEqual(await read(wizard()), USUAL);
    assert.deepEqual(await read(npcCaster({ cr: 9, spells: [] })), [{}, {}, {}, {}, { flat: 4 }]);
  });

  await t.test("with the SRD's Bless and Bane", { skip: srdSkip }, async () => {
    for (const edition of ["2014", "2024"]) {
      assert.deepEqual(await read(under(srdSpell("Bless", edition))), usualWith({ dice: [[1, 4]] }, /save|attack/));
      assert.deepEqual(await read(under(srdSpell("Bane", edition))), usualWith({ dice: [[-1, 4]] }, /save|attack/));
    }
  });

  await t.test("with a Cloak of Protection, only while it is worn", async () => {
    const cloak = trinket("Cloak of Protection", { "system.bonuses.abilities.save": "+1" });
    assert.deepEqual(await read(wizard({}, { items: [cloak] })), usualWith({ flat: 4 }, /save/));
    cloak.system.equipped = false;
    assert.deepEqual(await read(wizard({}, { items: [cloak] })), USUAL);
  });

  await t.test("a spell attack follows each later change to its caster", async () => {
    const actor = gm.actor(await world.addActor(wizard()));
    const rod = trinket("Rod", { "system.bonuses.rsak.attack": "+2" });
    const attack = () => plain(rollBonuses(actor))["attack.spell"];
    assert.deepEqual(attack(), { flat: 3 });
    for (const [change, expected] of [
      [() => actor.createEmbeddedDocuments("Item", [rod]), { flat: 5 }],
      [() => actor.items.getName("Wizard").update({ "system.levels": 9 }), { flat: 6 }],
      [() => actor.update({ "system.abilities.int.value": 20 }), { flat: 6 }],
      [() => actor.update({ "system.attributes.spellcasting": "wis" }), { flat: 6 }],
      [() => actor.update({ "flags.dnd5e.halflingLucky": true }), { flat: 6, lucky: true }],
    ]) {
      await change();
      assert.deepEqual([attack(), plain(await differingBonuses(actor))], [expected, []]);
    }
  });

  await t.test("with formulas of every shape", async () => {
    const shapes = {
      "1d4 + 1": { flat: 4, dice: [[1, 4]] },
      "-1d4": { flat: 3, dice: [[-1, 4]] },
      "@abilities.int.mod": { flat: 6 },
      "(@abilities.con.mod)d6[luck] - (1d4 + 1)": {
        flat: 2,
        dice: [
          [2, 6],
          [-1, 4],
        ],
      },
      "2 * 1d4": { flat: 8 },
    };
    for (const [formula, bonus] of Object.entries(shapes))
      assert.deepEqual((await read(wearing({ "system.bonuses.abilities.save": formula })))[1], bonus, formula);
  });

  await t.test("with advantage, Luck, Reliable Talent and Jack of All Trades", async () => {
    assert.deepEqual(
      await read(wearing({ "system.abilities.int.check.roll.mode": 1 })),
      usualWith({ advantage: 1 }, /int|arc/),
    );
    assert.deepEqual(await read(wizard({ halflingLucky: true })), usualWith({ lucky: true }));
    assert.deepEqual(await read(wizard({ reliableTalent: true })), usualWith({ minimum: 10 }, /arc/));
    assert.deepEqual(await read(wizard({ jackOfAllTrades: true })), usualWith({ flat: 1 }, /slt/));
  });

  await t.test("without exhaustion, which the rules add, unless dnd5e would not", async () => {
    assert.deepEqual(await read(wizard(), 2), USUAL);
    const immune = wizard({}, { system: { traits: { ci: { value: ["exhaustion"] } } } });
    const actor = gm.actor(await world.addActor(immune));
    await actor.update({ "system.attributes.exhaustion": 2 });
    await world.settle();
    assert.equal(rollBonuses(actor)["save.wis"].flat - 2 * actor.system.attributes.exhaustion, 3);
  });

  await t.test("reading them fires no hook and passes by what other modules wrap", async () => {
    const actor = gm.actor(await world.addActor(wizard()));
    const { prototype } = gm.CONFIG.Actor.documentClass;
    t.mock.method(prototype, "rollSkill");
    const [hooks, writes] = [gm.recordHooks(/roll/i), gm.writes];

    assert.equal(rollBonuses(actor)["skill.arc"].flat, 3);
    await world.settle();

    assert.deepEqual([hooks, gm.writes, gm.systemDialogs, prototype.rollSkill.mock.callCount()], [[], writes, [], 0]);
  });

  await t.test("the comparison names a roll that another module changes, and posts nothing", async () => {
    const actor = gm.actor(await world.addActor(wizard()));
    gm.Hooks.on(
      "dnd5e.preRollSavingThrowV2",
      ({ ability, rolls }) => void (ability === "wis" && rolls[0].parts.push("2")),
    );

    const differences = plain(await differingBonuses(actor));

    assert.deepEqual(differences, [{ roll: "save.wis", ours: { flat: 3 }, theirs: { flat: 5 } }]);
    assert.equal(gm.game.messages.size, 0);
  });
});

test("under the 2014 rules, exhaustion's disadvantage is left to the rules", async (t) => {
  const { read } = await openReader(t, { rules: "legacy" });
  const favoured = wearing({ "system.abilities.wis.save.roll.mode": 1 });

  assert.deepEqual(await read(wizard(), 1), USUAL);
  assert.deepEqual(await read(favoured, 3), usualWith({ advantage: 1 }, /save/));
  assert.deepEqual(await read(wizard({ jackOfAllTrades: true })), usualWith({ flat: 1 }, /int|slt/));
});

test("dnd5e 6's rule effects and roll fields count", async (t) => {
  const { read } = await openReader(t, { imitation: 6 });
  const changes = [
    { key: "d20", type: "dnd5e.bonus", value: "1d6" },
    { key: "check", type: "dnd5e.minimum", value: "8" },
    { key: "system.rolls.ability.save.mode", type: "add", value: "1" },
  ];

  const [check, save] = await read({ ...wizard(), effects: [{ name: "Favour", system: { changes } }] });

  assert.deepEqual(check, { dice: [[1, 6]], minimum: 8 });
  assert.deepEqual(save, { flat: 3, dice: [[1, 6]], advantage: 1 });
});

test("a halfling with Reliable Talent rerolls a 1 and takes 10, on the card and in Foundry's dice", async (t) => {
  const party = { Ann: wizard({ halflingLucky: true, reliableTalent: true }, { spells: ["Fireball"] }) };
  const table = await openTable(t, { system: "mana-check", party });
  table.dice({ 20: [1, 4] });

  const { result } = await table.cast(table.users.Ann, "Mira", "Fireball");

  assert.ok(result, "10 + 6 beats DC 13");
  const message = table.gm.game.messages.contents.findLast(({ rolls }) => rolls.length);
  const dice = [...table.gm.card(message.id).querySelectorAll(".lw-die")].map(({ title }) => title);
  assert.deepEqual(dice, ["d20: 1, rolled again", "d20: 4, dropped", "The 4 counts as 10"]);
  const [roll] = message.rolls;
  assert.deepEqual([roll.formula, roll.dice[0].total, roll.total], ["1d20r1=1min10 + 6", 10, 16]);
});
