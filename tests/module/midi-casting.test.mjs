import assert from "node:assert/strict";
import { test } from "node:test";
import { aim, AUTOMATIC, LINES, midiOf, openMidiTable, setMidi, tokenFor, workflowOf } from "./midi.mjs";
import {
  actFromSheet,
  activityOf,
  attack,
  dropCreature,
  handOver,
  lastRoll,
  levelOf,
  recordCommands,
} from "./playing.mjs";
import { activities, caster, npcCaster, plain, scroll, spell, spellUuid, sword, wand } from "./standin/index.mjs";
import { moduleFile } from "./table.mjs";

const AGAIN = { options: { repeat: false } };
const casts = (sent) => sent.splice(0).filter(({ kind }) => kind === "cast");
const refill = (table) => table.api().adjust(table.gm.actor("Mira"), { set: { pool: 5 } });
const pass = (table, seconds) => table.gm.game.time.advance(seconds).then(() => table.quiet());
const usesOf = (client, actor, name) => client.actor(actor).items.getName(name).system.uses.value;
const feature = (name, activity, system) => ({
  name,
  type: "feat",
  system: { activities: activities(activity), ...system },
});
const OWN_USE = { targets: [{ type: "itemUses", value: "1", target: "" }] };
const TWICE = { uses: { max: "2", spent: 0, recovery: [{ period: "lr", type: "recoverAll" }] } };

test("under midi-qol each use of magic is charged once", async (t) => {
  const [step] = Object.values(spell("Misty Step").system.activities);
  const gift = { type: "forward", activity: { id: "dnd5eactivity000" }, consumption: OWN_USE };
  const forwarded = spell("Misty Step", { ...TWICE, activities: activities(step, gift) });
  const smite = feature("Smite", {
    type: "utility",
    consumption: { targets: [{ type: "spellSlots", value: "1", target: "1" }] },
  });
  const bare = spell("Old Lore", { activities: {} });
  const items = [wand("Fireball"), scroll("Shield"), smite];
  const table = await openMidiTable(t, { party: { Ann: caster({ spells: ["Haste", forwarded, bare], items }) } });
  const { GM: gm, Ann: ann } = table.users;
  const innate = feature("Gift", { type: "cast", spell: { uuid: spellUuid("Haste") }, consumption: OWN_USE }, TWICE);
  await table.world.addActor(npcCaster({ name: "Hag", level: 0, spells: [], items: [innate] }));
  const [sent, slots] = [await recordCommands(table), table.slots("Mira")];
  const paid = () => casts(sent).map(({ source, options }) => [source, Boolean(options?.free)]);

  for (const line of LINES) {
    await t.test(`its own spell and a wand, as for dnd5e ${line}`, async () => {
      await setMidi(table, { line });
      await ann.actor("Mira").endConcentration();
      await refill(table);
      const charges = usesOf(ann, "Mira", "Wand of Fireball");
      await table.cast(ann, "Mira", "Haste");
      await table.cast(ann, "Mira", "Wand of Fireball");

      assert.deepEqual(paid(), [
        ["spell", false],
        ["item", false],
      ]);
      assert.deepEqual([table.points("Mira"), usesOf(ann, "Mira", "Wand of Fireball")], [4, charges - 1]);
      assert.equal(ann.actor("Mira").concentration.effects.size, 1);
    });
  }

  await t.test("a scroll, a Forward activity, a slot feature and a monster's Cast activity", async () => {
    await setMidi(table, {});
    await refill(table);
    await table.cast(ann, "Mira", "Scroll of Shield");
    await table.cast(ann, "Mira", "Misty Step", { activity: 1 });
    await table.cast(ann, "Mira", "Smite");
    await table.cast(gm, "Hag", "Gift");

    assert.deepEqual(paid(), [
      ["scroll", false],
      ["innate", false],
      ["feature", false],
      ["innate", false],
    ]);
    assert.deepEqual([usesOf(ann, "Mira", "Misty Step"), usesOf(gm, "Hag", "Gift")], [1, 1]);
    assert.deepEqual([table.points("Mira"), ann.actor("Mira").items.getName("Scroll of Shield")], [3, undefined]);
    assert.deepEqual(table.slots("Mira"), slots);
  });

  await t.test("a spell with no activities, which midi-qol would only show", async () => {
    await refill(table);
    await table.attend(ann, ann.actor("Mira").items.getName("Old Lore").use());
    assert.deepEqual([paid(), table.points("Mira")], [[["spell", false]], 4]);
  });
});

test("our dialog opens though midi-qol turns dialogs off, unless the caller did", async (t) => {
  const table = await openMidiTable(t, { system: "londolon" });
  const { Ann: ann } = table.users;
  const full = table.points("Mira");
  const windowsFor = async (asked) => {
    table.dice({ 20: [15] });
    await pass(table, 60);
    await table.api().adjust(table.gm.actor("Mira"), { set: { pool: full } });
    const { windows, result } = await table.cast(ann, "Mira", "Magic Missile", asked);
    assert.ok(result.message);
    return windows;
  };

  for (const line of LINES) {
    await setMidi(table, { line });
    const reused = {};
    assert.deepEqual(await windowsFor({ dialog: reused }), ["form"], line);
    assert.deepEqual(reused, {});
    assert.deepEqual(await windowsFor({ dialog: { configure: false } }), [], line);
  }
  assert.deepEqual(await windowsFor({ usage: { midiOptions: { configureDialog: false } } }), []);
  assert.ok(!ann.systemDialogs.includes("usage"));
});

test("a cast that midi-qol gives up is refunded, until it has taken effect", async (t) => {
  const spells = ["Scorching Ray", "Guiding Bolt", "Fireball", "Haste"];
  const table = await openMidiTable(t, { party: { Ann: caster({ spells, items: [wand("Guiding Bolt")] }) } });
  const { Ann: ann } = table.users;
  const dummy = await dropCreature(table, "Dummy");
  const { answers } = midiOf(ann);
  const outcome = () => [table.points("Mira"), table.lastCard().card.outcome, table.usages().length];
  const REFUNDED = [5, "withdrawn", 0];
  const clear = async () => {
    for (const card of table.usages()) await card.delete();
    await table.quiet();
  };

  for (const line of LINES) {
    await t.test(`for want of a target, as for dnd5e ${line}, and the next try is not taken for a repeat`, async () => {
      await setMidi(table, { line, requiresTargets: "always" });
      const { windows } = await table.cast(ann, "Mira", "Scorching Ray");
      assert.deepEqual([windows, outcome()], [[], REFUNDED]);
    });
  }

  await t.test("a wand gets its charge back, once", async () => {
    await ann.actor("Mira").items.getName("Wand of Guiding Bolt").update({ "system.uses.spent": 3 });
    await table.cast(ann, "Mira", "Wand of Guiding Bolt");
    assert.deepEqual([usesOf(ann, "Mira", "Wand of Guiding Bolt"), outcome()], [4, REFUNDED]);
  });

  await t.test("out of range, where midi-qol would leave the card", async () => {
    aim(ann, [dummy], { outOfRange: true });
    await table.cast(ann, "Mira", "Guiding Bolt");
    assert.deepEqual(outcome(), REFUNDED);
  });

  await t.test("when its targets are not confirmed, also after a template that was placed late", async () => {
    aim(ann, [dummy]);
    answers.confirmTargets = () => false;
    await table.cast(ann, "Mira", "Haste");
    assert.deepEqual([outcome(), ann.actor("Mira").concentration.effects.size], [REFUNDED, 0]);

    ann.answers.template = () => false;
    const { result } = await table.cast(ann, "Mira", "Fireball");
    assert.equal(table.points("Mira"), 4);
    await table.attend(ann, workflowOf(ann, result.message).pressPlaceTemplate());
    assert.deepEqual(outcome(), REFUNDED);
    answers.confirmTargets = () => true;
  });

  await t.test("not when a card that waited for its template is cleared away", async () => {
    const { result } = await table.cast(ann, "Mira", "Fireball");
    await table.attend(ann, workflowOf(ann, result.message).run("Abort"));
    assert.equal(table.points("Mira"), 4);
  });

  await t.test("not once the attack is rolled", async () => {
    await setMidi(table, AUTOMATIC);
    ann.dice.push(15);
    ann.Hooks.on("midi-qol.preAttackRollComplete", (workflow) => void (workflow.aborted = true));
    await table.cast(ann, "Mira", "Guiding Bolt");
    assert.deepEqual(outcome(), [3, "success", 0]);
  });

  await t.test("not once its creatures are summoned", async () => {
    await clear();
    answers.confirmTargets = () => false;
    ann.Hooks.events["dnd5e.postUseActivity"].unshift({ fn: (_a, _b, results) => void (results.summoned = [{}]) });
    await table.cast(ann, "Mira", "Haste");
    assert.equal(table.points("Mira"), 2);
  });
});

test("the uses that midi-qol starts by itself belong to the casting before them", async (t) => {
  const blast = { type: "utility" };
  const twoStep = (name, first, consume) => ({
    ...spell(name, { activities: activities({ type: "utility", ...first }, blast) }),
    flags: { "midi-qol": { triggers: { dnd5eactivity000: { id: "dnd5eactivity001", consume } } } },
  });
  const leadIn = { consumption: { spellSlot: false } };
  const spells = ["Scorching Ray", "Moonbeam", twoStep("Echo", {}, false), twoStep("Relay", {}, true)];
  const table = await openMidiTable(t, {
    party: { Ann: caster({ spells: [...spells, twoStep("Fuse", leadIn, true)] }) },
  });
  const { Ann: ann } = table.users;
  const dummies = [await dropCreature(table, "One"), await dropCreature(table, "Two")];
  const sent = await recordCommands(table);
  /** What was charged and which cards were posted by `work`. */
  async function effectsOf(work) {
    await refill(table);
    await pass(table, 6);
    const before = table.usages().length;
    const { windows } = await work();
    const levels = table.usages().slice(before).map(levelOf);
    return { cost: 5 - table.points("Mira"), rulings: casts(sent).length, windows, levels };
  }
  const once = (...levels) => ({ cost: 1, rulings: 1, windows: [], levels });

  for (const line of LINES) {
    await t.test(`an attack for each target, as for dnd5e ${line}`, async () => {
      await setMidi(table, { line, attackPerTarget: true });
      await pass(table, 60);
      aim(ann, dummies);
      const effects = await effectsOf(() => table.cast(ann, "Mira", "Scorching Ray"));
      assert.deepEqual(effects, line === "5.3" ? once(3, 3) : once(3, 3, 3));
    });
  }

  await t.test("a triggered activity, whether or not it is set to consume", async () => {
    for (const name of ["Echo", "Relay"])
      assert.deepEqual(await effectsOf(() => table.cast(ann, "Mira", name)), once(3, 3), name);
  });

  await t.test("but one that follows a free lead-in is the casting, each time", async () => {
    for (const round of [1, 2]) {
      const { cost, rulings } = await effectsOf(() => table.cast(ann, "Mira", "Fuse", AGAIN));
      assert.deepEqual([cost, rulings], [1, 1], `round ${round}`);
    }
  });

  await t.test("a creature that enters the spell's area, and damage over time", async () => {
    await effectsOf(() => table.cast(ann, "Mira", "Moonbeam"));
    const [{ actAgain, actOverTime }, mira] = [midiOf(ann), ann.actor("Mira")];
    const [token, [concentration]] = [tokenFor(ann, dummies[0]), mira.concentration.effects];
    const beam = mira.items.getName("Moonbeam").system.activities.contents[0];

    const entered = await effectsOf(() => table.attend(ann, actAgain(beam, token, 3)));
    const burning = await effectsOf(() => table.attend(ann, actOverTime(mira, token, "1d6")));

    assert.deepEqual(entered, { cost: 0, rulings: 0, windows: [], levels: [3] });
    assert.deepEqual([burning.cost, burning.rulings, burning.levels.length], [0, 0, 1]);
    assert.ok(mira.effects.has(concentration.id));
  });

  await t.test("the GM is warned of none of them, but of a copied card", async () => {
    const warnings = () => table.gm.game.messages.filter(({ content }) => content.includes("without a ruling")).length;
    await effectsOf(() => table.cast(ann, "Mira", "Echo"));
    assert.equal(warnings(), 0);
    await ann.window.ChatMessage.create(plain({ ...table.usages().at(-2).toObject(), _id: undefined }));
    await table.quiet();
    assert.equal(warnings(), 1);
  });
});

test("a plan holds in midi-qol's own rolls", async (t) => {
  const spells = ["Scorching Ray", "Guiding Bolt", "Moonbeam", spell("Faithful Hound", { level: 3 })];
  const table = await openMidiTable(t, { system: "candlebre", party: { Ann: caster({ level: 9, spells }) } });
  const { GM: gm, Ann: ann } = table.users;
  const dummies = [await dropCreature(table, "One"), await dropCreature(table, "Two")];

  await t.test("the server's die is the first target's attack roll", async () => {
    for (const line of ["5.3", "6"]) {
      await setMidi(table, { line, autoRollAttack: true, attackPerTarget: true });
      await pass(table, 60);
      aim(ann, dummies);
      table.dice({ 20: [8] });
      ann.dice.push(4);
      await table.cast(ann, "Mira", "Scorching Ray");
      const dice = table.usages().flatMap(({ rolls }) => [...rolls].map((roll) => roll.dice[0].total));
      assert.deepEqual(dice.slice(-2), [8, 4], line);
    }
  });

  await t.test("an attack from an older card gets that casting's die", async () => {
    await setMidi(table, {});
    table.dice({ 20: [7, 8] });
    const { result } = await table.cast(ann, "Mira", "Guiding Bolt");
    await pass(table, 60);
    await table.cast(ann, "Mira", "Guiding Bolt");
    await workflowOf(ann, result.message).pressAttack();
    assert.equal(workflowOf(ann, result.message).attackRoll.dice[0].total, 7);
  });

  await t.test("targets that are marked while our dialog is open replace the user's, but not a macro's", async () => {
    const targetsToUse = new ann.window.Set([tokenFor(ann, dummies[0])]);
    for (const [settings, usage, expected] of [
      [{}, {}, ["Two", "One"]],
      [{ line: "5.3", attackPerTarget: true }, {}, ["Two"]],
      [{}, { midiOptions: { targetsToUse } }, ["One"]],
    ]) {
      await setMidi(table, settings);
      await table.rest(ann, "Mira");
      await pass(table, 60);
      aim(ann, [dummies[0]]);
      table.dice({ 20: [8] });
      const used = activityOf(ann, "Mira", "Guiding Bolt").use(usage);
      await ann.find(".lw-window-form .lw-form");
      aim(ann, dummies.toReversed());
      const { result } = await table.attend(ann, used);
      assert.deepEqual(plain([...workflowOf(ann, result.message).targets].map(({ name }) => name)), expected);
    }
  });

  await t.test("a larger damage die, and a save at disadvantage in another browser", async () => {
    await setMidi(table, AUTOMATIC);
    aim(ann, [dummies[0]]);
    table.dice({ 20: [10] });
    const augment = ["damage-die", "disadvantage"];
    const { result } = await table.cast(ann, "Mira", "Moonbeam", { options: { augment } });

    const save = gm.game.messages.contents.findLast(({ author, rolls }) => author.isGM && rolls.length);
    assert.equal(workflowOf(ann, result.message).damageRolls[0].formula, "2d12");
    assert.equal(save.rolls[0].hasDisadvantage, true);
  });

  await t.test("the save that a summoned creature asks for is at disadvantage if its summons bought that", async () => {
    const bite = feature("Bite", { type: "save", save: { ability: ["dex"], dc: { formula: "14" } } });
    const flags = { dnd5e: { summon: { origin: ann.actor("Mira").items.getName("Faithful Hound").uuid } } };
    await table.world.addActor({ ...npcCaster({ name: "Hound", level: 0, spells: [], items: [bite] }), flags });
    aim(ann);
    aim(gm, ["Mira"]);
    const hindered = [];
    for (const augment of [["disadvantage"], []]) {
      await table.rest(ann, "Mira");
      table.dice({ 20: [12] });
      await table.cast(ann, "Mira", "Faithful Hound", { options: { augment } });
      await table.cast(gm, "Hound", "Bite");
      hindered.push(lastRoll(ann).hasDisadvantage);
    }
    assert.deepEqual(hindered, [true, false]);
  });

  await t.test("a card's attack does not get the server's die again after a reload", async () => {
    await setMidi(table, { autoRollAttack: true });
    await table.rest(ann, "Mira");
    table.dice({ 20: [9] });
    const { result } = await table.cast(ann, "Mira", "Guiding Bolt");
    assert.equal(lastRoll(ann).d20.total, 9);
    await ann.reload();
    ann.dice.push(3);
    await table.press(ann, result.message, "rollAttack");
    assert.equal(lastRoll(ann).d20.total, 3);
  });
});

test("a damage multiplier reaches the hit points that midi-qol takes", async (t) => {
  const table = await openMidiTable(t, { system: "mana-check", midi: AUTOMATIC });
  const { Ann: ann } = table.users;
  const dummy = await dropCreature(table, "Dummy");
  aim(ann, [dummy]);
  table.dice({ 20: [20] });
  ann.dice.push(3);

  await table.cast(ann, "Mira", "Magic Missile", { answers: ["1"] });

  assert.deepEqual(table.hp(dummy), [40 - 2 * (3 + 1), 40]);
});

test("what midi-qol writes on a nameless spell's card reaches only GMs, until it is revealed", async (t) => {
  const table = await openMidiTable(t, { system: "londolon", gms: ["GM", "Co"], midi: AUTOMATIC });
  const { GM: gm, Co: co, Ann: ann } = table.users;
  const data = npcCaster({ name: "Mage", spells: ["Fireball"] });
  const mage = gm.fromUuidSync(await table.world.addToken(await table.world.addActor(data))).actor.uuid;
  table.dice({ 20: [15] });
  const { result } = await table.cast(gm, mage, "Fireball");
  const seenBy = (client) => {
    const { rolls, flags } = client.game.messages.get(result.message.id);
    return [rolls[0]?.formula, flags["midi-qol"]?.step];
  };
  const [ALL, NOTHING] = [
    ["8d6", "Completed"],
    [undefined, undefined],
  ];

  assert.deepEqual([gm, co, ann].map(seenBy), [ALL, ALL, NOTHING]);
  await result.message.update({ "flags.midi-qol.step": "Start" });
  await co.reload();
  await co.game.messages.get(result.message.id).update({ "flags.midi-qol.step": "Completed" });
  await table.connected();
  assert.deepEqual([gm, co, ann].map(seenBy), [ALL, ALL, NOTHING]);

  await table.override(table.lastCard(), "reveal");
  assert.deepEqual(seenBy(ann), ALL);

  await t.test("large cards push out the oldest, and do not fill the browser's storage", async () => {
    const ids = [];
    for (const letter of "abc") {
      await table.rest(gm, mage);
      table.dice({ 20: [15] });
      const { message } = (await table.cast(gm, mage, "Fireball")).result;
      await message.update({ "flags.midi-qol.notes": letter.repeat(600_000) });
      ids.push(message.id);
    }
    await gm.reload();
    const kept = ids.map((id) => gm.game.messages.get(id).flags["midi-qol"]?.notes[0]);
    assert.deepEqual(kept, [undefined, "b", "c"]);
  });
});

test("a stored spell rolls no second attack, and hits the creature that its weapon hit", async (t) => {
  const sting = { ...spell("Guiding Bolt", { identifier: "sting", duration: { units: "inst" } }), name: "Sting" };
  const party = {
    Ann: caster({ spells: [{ ...sting, _stats: {} }], items: [sword()] }),
    Bob: caster({ name: "Brak", class: "fighter", spells: [] }),
  };
  const table = await openMidiTable(t, { party, midi: AUTOMATIC });
  const { Ann: ann, Bob: bob } = table.users;
  const [struck, bystander] = [await dropCreature(table, "Struck"), await dropCreature(table, "Bystander")];

  async function release(client, wielder) {
    const [before] = table.hp(struck);
    aim(client, [struck]);
    await attack(table, client, wielder, "Longsword", 15);
    aim(client, [bystander]);
    client.dice.push(...Array(6).fill(1));
    await table.press(client, table.lastCard(), "release");

    const workflow = workflowOf(client, table.usages().at(-1));
    assert.deepEqual([workflow.attackRoll, Boolean(workflow.activity.attack)], [undefined, true]);
    assert.deepEqual([before - table.hp(struck)[0], table.hp(bystander)[0]], [6, 40]);
  }

  await actFromSheet(table, ann, "Mira", "store");
  await release(ann, "Mira");

  await t.test("also in an ally's hands", async () => {
    await actFromSheet(table, ann, "Mira", "store");
    await handOver(table, "Mira", "Longsword", "Brak");
    await release(bob, "Brak");
  });
});

test("a point caster with no slots left is offered reactions, and they are ruled", async (t) => {
  const counterspell = spell("Counterspell", { level: 3, activation: { type: "reaction" } });
  const empty = Object.fromEntries([1, 2, 3].map((level) => [`spell${level}`, { value: 0 }]));
  const mira = caster({ spells: ["Shield", counterspell], system: { spells: empty } });
  const table = await openMidiTable(t, { party: { Ann: mira }, midi: { autoRollAttack: true } });
  const { GM: gm, Ann: ann } = table.users;
  await table.world.addActor(npcCaster({ name: "Thug", level: 0, spells: [], items: [sword()] }));
  aim(gm, ["Mira"]);
  async function offered() {
    let names = [];
    midiOf(ann).answers.reaction = (given) => ((names = plain(given)), "Shield");
    gm.dice.push(19);
    await table.cast(gm, "Thug", "Longsword");
    return names;
  }

  assert.deepEqual(await offered(), ["Shield", "Counterspell"]);
  assert.deepEqual([table.points("Mira"), table.lastCard().plan.spell], [4, "shield"]);

  const { readSheet } = await gm.import(moduleFile("dnd5e/sheet.mjs"));
  assert.deepEqual(plain(readSheet(gm.actor("Mira")).slots.map(([, , left]) => left)), [0, 0, 0]);
  assert.equal(gm.actor("Mira").toObject().system.spells.spell3.value, 0);

  await t.test("but not one whose system spends slots", async () => {
    await table.api().enrol(gm.actor("Mira"), "river-and-rain");
    await gm.actor("Mira").update({ "system.spells": empty });
    await table.quiet();
    assert.deepEqual(await offered(), []);
  });
});

test("the hooks and settings that are listed for the self-check are those in use", async (t) => {
  const { gm } = await openMidiTable(t, { system: null });
  const { MIDI_HOOKS, MIDI_SETTINGS } = await gm.import(moduleFile("dnd5e/midi.mjs"));

  const heard = Object.keys(gm.Hooks.events).filter((name) => name.startsWith("midi-qol."));

  assert.deepEqual([...MIDI_HOOKS].sort(), heard.sort());
  assert.ok(MIDI_SETTINGS.every((key) => key in midiOf(gm).configSettings()));
});
