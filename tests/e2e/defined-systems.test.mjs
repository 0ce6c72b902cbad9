/** Systems that are written as data, played through the module. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { aim, midiOf, openMidiTable } from "../module/midi.mjs";
import { lastRoll, recordCommands, rollFirst, strike } from "../module/playing.mjs";
import { caster, feature, group, modernMonster, npcCaster, plain } from "../module/standin/index.mjs";
import { scroll, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const HOUR = 3600;
const NO_DIALOG = { dialog: { configure: false } };
const pool = (max, more) => ({ kind: "pool", max, reset: "long-rest", ...more });
const payPoints = { do: "pay", from: "points", amount: "rank" };

/** Each spell costs its level, of 20 points. A warlock pays with Pact Magic slots, and has no pool. */
const POINTS = {
  pact_slots: "pact_levels",
  counter: { points: pool("20", { shown: "level > pact_levels" }), casts: {} },
  cast: [
    { do: "pay", from: "pact_slot", if: 'caster_class == "warlock"' },
    { ...payPoints, if: 'caster_class != "warlock"' },
    { do: "add", counter: "casts" },
  ],
};

async function tableWith(t, definition, { open = openTable, ...options } = {}) {
  const rules = { system: "ours", definitions: [{ id: "ours", name: "Ours", ...definition }] };
  const table = await open(t, { system: "classic-points", rules, ...options });
  return { table, gm: table.gm, ann: table.users.Ann };
}

/** Adds one of Ann's characters. */
async function seat(table, name, options) {
  await table.world.addActor(caster({ name, ...options }), { owners: ["Ann"] });
  await table.quiet();
  return name;
}

const usesOf = (client, actor, item) => client.actor(actor).items.getName(item)?.system.uses.value;

test("a pool of points", async (t) => {
  const { table, gm, ann } = await tableWith(t, POINTS);
  const FULL = { spell1: 4, spell2: 3, spell3: 2 };

  await t.test("pays for an upcast spell in place of a slot, and a GM can change the price or undo it", async () => {
    await table.cast(ann, "Mira", "Magic Missile", { options: { level: 3 } });
    assert.deepEqual([table.points("Mira"), table.slots("Mira"), table.usages().length], [17, FULL, 1]);

    await table.override(table.lastCard(), "cost", { values: { cost: 8 } });
    assert.equal(table.points("Mira"), 12);
    await table.override(table.lastCard(), "undo");
    assert.deepEqual([table.points("Mira"), table.points("Mira", "casts")], [20, 0]);
  });

  await t.test("pays once for casts made with the server away", async () => {
    await table.stopServer();
    await table.cast(ann, "Mira", "Fireball", { away: "anyway" });
    await table.cast(ann, "Mira", "Shield", { away: "anyway" });
    await table.startServer();

    assert.deepEqual([table.points("Mira"), table.slots("Mira"), table.queue("Mira")], [16, FULL, []]);
  });

  await t.test("trades with Font of Magic and Arcane Recovery", async () => {
    const name = await seat(table, "Sel", { items: [feature("Font of Magic"), feature("Arcane Recovery")] });
    const has = () => [table.points(name), usesOf(ann, name, "Font of Magic"), usesOf(ann, name, "Arcane Recovery")];

    await table.cast(ann, name, "Font of Magic", { activity: 1, options: { slot_level: "3" } });
    assert.deepEqual(has(), [17, 8, 1]);
    await table.cast(ann, name, "Font of Magic", { options: { slot_level: "1" } });
    assert.deepEqual(has(), [18, 6, 1]);
    await table.cast(ann, name, "Arcane Recovery", { options: { slots_3: 0, slots_2: 1, slots_1: 0 } });
    assert.deepEqual([has(), table.slots(name)], [[20, 6, 0], FULL]);
  });

  await t.test("pays for a Divine Smite", async () => {
    const name = await seat(table, "Pal", { class: "paladin", level: 9, items: [feature("Divine Smite")] });

    const { result } = await table.cast(ann, name, "Divine Smite", { options: { slot_level: "2" } });
    await table.press(ann, result.message, "rollDamage");

    assert.deepEqual([table.points(name), table.slots(name), lastRoll(ann).formula], [18, FULL, "2d8 + 1d8"]);
  });

  await t.test("leaves a scroll and a 2024 monster to pay for themselves, and still runs the steps", async () => {
    const name = await seat(table, "Scribe", { items: [scroll()] });
    await table.cast(ann, name, scroll().name);
    assert.deepEqual([table.points(name), table.points(name, "casts")], [20, 1]);
    assert.equal(ann.actor(name).items.getName(scroll().name), undefined);

    await table.world.addActor(modernMonster());
    const { result } = await table.cast(gm, "Warden", "Spellcasting", { activity: 1 });
    const fireball = gm.actor("Warden").items.getName("Spellcasting").system.activities.contents[1];
    assert.deepEqual([Boolean(result), fireball.uses.value, table.points("Warden", "casts")], [true, 1, 1]);
  });

  await t.test("a warlock spends Pact Magic slots, which Magical Cunning and a short rest give back", async () => {
    const name = await seat(table, "Vex", { class: "warlock", items: [feature("Magical Cunning")] });
    const left = [];
    for (const item of ["Magic Missile", "Fireball", "Shield", "Magical Cunning"]) {
      const { result } = await table.cast(ann, name, item, NO_DIALOG);
      left.push([Boolean(result), table.slots(name).pact]);
    }
    await table.rest(ann, name, "short");

    assert.deepEqual(left, [
      [true, 1],
      [true, 0],
      [false, 0],
      [true, 1],
    ]);
    assert.deepEqual([table.slots(name), usesOf(ann, name, "Magical Cunning")], [{ pact: 2 }, 0]);
  });

  await t.test("a caster without a pool has none for macros or token bars, whatever its first gauge", async () => {
    const vex = gm.actor("Vex");

    await table.api().addPoints(vex, 2);
    await table.api().adjust(vex, { set: { pool: 9 } });

    assert.deepEqual([table.api().pool(vex), vex.system.leywarden.pool, table.points("Vex")], [null, undefined, 2]);
    assert.match(table.cards().at(-2).text, /Ours has no points to add to/);
    assert.equal(table.api().pool(gm.actor("Mira")).key, "points");
  });
});

test("under midi-qol, a warlock is offered a reaction only while a Pact Magic slot is left", async (t) => {
  const party = { Ann: caster({ class: "warlock", spells: ["Shield"], system: { spells: { pact: { value: 1 } } } }) };
  const { table, gm, ann } = await tableWith(t, POINTS, { open: openMidiTable, party, midi: { autoRollAttack: true } });
  await table.world.addActor(npcCaster({ name: "Thug", level: 0, spells: [], items: [sword()] }));
  aim(gm, ["Mira"]);
  const offers = [];
  midiOf(ann).answers.reaction = (given) => void offers.push(plain(given));

  for (let attack = 0; attack < 2; attack++) {
    gm.dice.push(19);
    await table.cast(gm, "Thug", "Longsword");
    if (!attack) await table.cast(ann, "Mira", "Shield");
  }

  assert.deepEqual([offers, table.slots("Mira")], [[["Shield"]], { pact: 0 }]);
});

test("a system with no counters, whose spells cost Hit Dice", async (t) => {
  const party = { Ann: caster({ classes: { wizard: 5, fighter: 1 }, rules: "legacy" }) };
  const definition = { cast: [{ do: "pay", from: "hit_dice", amount: "rank" }] };
  const { table, gm, ann } = await tableWith(t, definition, { party, world: { rules: "legacy" } });
  const left = () => ["Wizard", "Fighter"].map((name) => ann.actor("Mira").items.getName(name).system.hd.value);

  await t.test("has a panel without gauges, and no pool", async () => {
    const { element } = await ann.actor("Mira").sheet.render(true);

    assert.match(element.querySelector(".lw-panel").textContent, /^OursHow magic works here/);
    assert.deepEqual([element.querySelector(".lw-gauges"), table.api().pool(gm.actor("Mira"))], [null, null]);
    await ann.actor("Mira").sheet.close();
  });

  await t.test("takes them from each class in turn, and refuses once they are gone", async () => {
    await table.cast(ann, "Mira", "Fireball");
    assert.deepEqual(left(), [2, 1]);
    await table.cast(ann, "Mira", "Fireball");
    assert.deepEqual(left(), [0, 0]);

    const { result } = await table.cast(ann, "Mira", "Shield", NO_DIALOG);
    assert.equal(result, undefined);
  });

  await t.test("an undo after a 2014 long rest gives back what the rest did not, and no more", async () => {
    const [first, second] = table.cards().filter(({ kind }) => kind === "cast");
    const all = () => ann.actor("Mira").system.attributes.hd.value;
    await table.rest(ann, "Mira");
    assert.equal(all(), 3);

    await table.override(second, "undo");
    assert.equal(all(), 6);

    await table.rest(ann, "Mira");
    await table.cast(ann, "Mira", "Shield");
    await table.override(first, "undo");
    assert.equal(all(), 5);
  });

  await t.test("takes a monster's from its token alone", async () => {
    const id = await table.world.addActor(npcCaster());
    const { actor } = gm.fromUuidSync(await table.world.addToken(id));
    await table.quiet();

    await table.cast(gm, actor.uuid, "Fireball");
    assert.deepEqual([actor.system.attributes.hd.value, gm.actor(id).system.attributes.hd.value], [6, 9]);
    await table.override(table.lastCard(), "undo");
    assert.equal(actor.system.attributes.hd.value, 9);
  });
});

for (const [where, open] of Object.entries({ "in dnd5e": openTable, "under midi-qol": openMidiTable })) {
  test(`damage and healing are halved or maximised ${where}`, async (t) => {
    const definition = {
      option: { weak: {}, strong: {} },
      cast: [
        { do: "spell", change: "halve", if: "weak" },
        { do: "spell", change: "maximise", if: "strong" },
      ],
    };
    const party = { Ann: caster({ spells: ["Fireball", "Cure Wounds"] }) };
    const { table, ann } = await tableWith(t, definition, { open, party });
    const totals = [];

    for (const options of [{ weak: true }, { strong: true }, { weak: true, strong: true }]) {
      const { result: fireball } = await table.cast(ann, "Mira", "Fireball", { options });
      ann.dice.push(2, ...Array(7).fill(1));
      await table.press(ann, fireball.message, "rollDamage");
      const damage = lastRoll(ann).total;

      ann.dice.push(1, 3);
      const { result: cure } = await table.cast(ann, "Mira", "Cure Wounds", { options });
      await rollFirst(table, ann, cure.message, "rollHealing");
      totals.push([damage, lastRoll(ann).total]);
    }

    // 8d6 shows 9, and 2d8 + 3 shows 7.
    assert.deepEqual(totals, [
      [4, 3],
      [48, 19],
      [24, 9],
    ]);
  });
}

test("healing from others is changed before it lands", async (t) => {
  const definition = { healed: [{ do: "incoming", amount: "amount / 2" }] };
  const party = { Ann: caster(), Bob: caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds"] }) };
  const { table, ann } = await tableWith(t, definition, { party });
  await ann.actor("Mira").update({ "system.attributes.hp.value": 9 });

  await strike(table, table.users.Bob, "Orin", "Cure Wounds", [2, 4], "Mira");

  assert.deepEqual(table.hp("Mira"), [13, 32]);
});

test("points that return by the hour", async (t) => {
  const definition = {
    counter: { points: { kind: "pool", max: "100" } },
    cast: [payPoints],
    tick: {
      back: { every: "hour", while: "points < points.max", steps: [{ do: "add", counter: "points", amount: "ticks" }] },
    },
  };
  const { table, gm, ann } = await tableWith(t, definition, { gms: ["GM", "Helper"] });
  const party = await table.world.addActor(group([gm.actor("Mira").id]));
  const resting = { dialog: false, chat: false, advanceTime: true };
  /** The points that Mira has after this, starting from none. */
  async function gainedBy(passTime) {
    await table.api().adjust(gm.actor("Mira"), { set: { pool: 0 } });
    await passTime();
    await table.quiet();
    return table.points("Mira");
  }

  await t.test("count the clock's whole hours, and keep the rest of one", async () => {
    assert.equal(await gainedBy(() => gm.game.time.advance(2.5 * HOUR)), 2);
    assert.equal(await gainedBy(() => gm.game.time.advance(0.5 * HOUR)), 1);
  });

  await t.test("count a rest's hours once, whoever moves the clock for it", async () => {
    const began = gm.game.time.worldTime;
    const gains = [
      await gainedBy(() => table.rest(ann, "Mira")),
      await gainedBy(() => gm.actor("Mira").longRest(resting)),
      await gainedBy(() => table.users.Helper.actor("Mira").shortRest(resting)),
      await gainedBy(() => gm.actor(party).longRest({ ...resting, autoRest: true })),
      await gainedBy(async () => (await gm.actor(party).longRest(resting), table.rest(ann, "Mira"))),
      await gainedBy(() => gm.game.time.advance(8 * HOUR)),
    ];

    assert.deepEqual([gains, gm.game.time.worldTime - began], [[8, 8, 1, 8, 8, 8], 33 * HOUR]);
  });

  await t.test("make up for hours and rests that passed with the server away, in time to pay for a cast", async () => {
    const gained = await gainedBy(async () => {
      await table.stopServer();
      await gm.game.time.advance(3 * HOUR);
      await table.world.settle();
      await table.cast(ann, "Mira", "Fireball", { away: "anyway" });
      await gm.actor("Mira").longRest(resting);
      await table.world.until(() => table.queue("Mira").some(({ command, early }) => command.length && !early));
      await gm.game.time.advance(2 * HOUR);
      await table.startServer();
    });

    assert.equal(gained, 3 - 3 + 8 + 2);
  });
});

test("a tick at each turn sees the sheet as it is, with nothing on the panel", async (t) => {
  const definition = {
    tick: { mend: { every: "turn", while: "hp < max_hp", steps: [{ do: "heal", amount: "ticks" }] } },
  };
  const { table, gm } = await tableWith(t, definition);
  const mira = gm.actor("Mira");
  const combatants = [{ _id: mira.id, actorId: mira.id, initiative: 9 }];
  const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
  await combat.startCombat();
  await table.quiet();
  const sent = await recordCommands(table);

  await mira.update({ "system.attributes.hp.value": 10 });
  await combat.nextRound();
  await table.quiet();
  assert.deepEqual([sent[0].kind, table.hp("Mira")[0]], ["sync", 11]);

  await table.stopServer();
  for (let round = 0; round < 3; round++) await combat.nextRound();
  await table.startServer();
  assert.equal(table.hp("Mira")[0], 14);
});

test("a tick runs from a fight's first turn, and can end concentration", async (t) => {
  const steps = [
    { do: "add", counter: "strain" },
    { do: "end-concentration", if: "concentrating and strain > 2" },
  ];
  const definition = { counter: { strain: {} }, tick: { upkeep: { every: "turn", while: "in_combat", steps } } };
  const { table, gm, ann } = await tableWith(t, definition);
  const { id } = gm.actor("Mira");
  const combatants = [{ _id: id, actorId: id, initiative: 9 }];
  const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
  const now = () => [table.points("Mira", "strain"), ann.actor("Mira").concentration.effects.size];

  await combat.startCombat();
  await table.quiet();
  assert.deepEqual(now(), [1, 0]);
  await table.cast(ann, "Mira", "Haste");
  await combat.nextRound();
  await table.quiet();
  assert.deepEqual(now(), [2, 1]);
  await combat.nextRound();
  await table.quiet();
  assert.deepEqual(now(), [3, 0]);
});

test("a roll to cast", async (t) => {
  const definition = {
    slots: "spent",
    counter: { taint: { max: "1000" } },
    cast: [
      { do: "check", name: "casting", dc: "10 + rank", decides: true },
      { do: "roll", name: "stain", dice: "d100" },
      { do: "add", counter: "taint", amount: "stain + 700" },
      { do: "outcome", label: "<b>Marked</b>", if: "stain > 75" },
      { do: "effect", name: "marked", label: "Ashen brand", if: "stain > 75" },
      { do: "note", text: "The stain is {stain + 700}." },
    ],
  };
  const party = { Ann: caster(), Bob: caster({ name: "Orin" }) };
  const { table, gm, ann } = await tableWith(t, definition, { party });

  await t.test("shows the chance of each outcome in its dialog, under its label as typed", async () => {
    const used = ann.actor("Mira").items.getName("Fireball").system.activities.contents[0].use();

    assert.equal((await ann.find(".lw-window-form .lw-outcomes li")).textContent, "<b>Marked</b>25%");
    await table.attend(ann, used, { options: false });
  });

  await t.test("lets no player's browser learn a blind cast's dice, or what came of them", async () => {
    const heard = [];
    for (const client of [ann, table.users.Bob])
      client.game.socket.on("module.leywarden", (message) => heard.push(plain(message)));
    table.dice({ 20: [19], 100: [87] });
    const rollMode = ann.game.release.generation < 14 ? "blindroll" : "blind";

    const { result } = await table.cast(ann, "Mira", "Fireball", { message: { rollMode } });

    const stored = [...ann.game.messages, ...ann.game.actors].map((document) => plain(document.toObject()));
    assert.doesNotMatch(JSON.stringify([heard, stored]), /\b787\b|Ashen brand|"faces\\*":\[/);
    assert.deepEqual([Boolean(result), table.slots("Mira").spell3, table.points("Mira", "taint", ann)], [true, 1, 0]);
    assert.match(table.lastCard(gm).text, /The stain is 787/);
  });
});
