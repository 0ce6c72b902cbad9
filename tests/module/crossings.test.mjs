import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { caster, createWorld, plain } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const HP = "system.attributes.hp";
const hp = ({ system }) => system.attributes.hp.value;
const hpAndTemp = ({ system }) => [system.attributes.hp.value, system.attributes.hp.temp ?? 0];
const item = (actor, name) => actor.items.getName(name);

/** Each starts from 32 of 32 hit points, four first-level slots, 20 arrows and 7 charges. */
const CASES = [
  { name: "damage", edit: (a) => a.applyDamage(5), deltas: { hp: -10 }, read: hp, expected: 17 },
  {
    name: "a typed value",
    edit: (a) => a.update({ [`${HP}.value`]: 27 }),
    deltas: { hp: -10 },
    read: hp,
    expected: 17,
  },
  { name: "the same amount", edit: (a) => a.applyDamage(10), deltas: { hp: -10 }, read: hp, expected: 12 },
  { name: "more than is left", edit: (a) => a.applyDamage(30), deltas: { hp: -10 }, read: hp, expected: 0 },
  {
    name: "healing past the maximum",
    start: { value: 20 },
    edit: (a) => a.applyDamage(-8),
    deltas: { hp: 9 },
    read: hp,
    expected: 32,
  },
  {
    name: "two blows on the same temporary hit points",
    start: { temp: 5 },
    edit: (a) => a.applyDamage(5),
    deltas: { hp: -5, temp_hp: -5 },
    read: hpAndTemp,
    expected: [22, 0],
  },
  {
    name: "two gifts of temporary hit points",
    edit: (a) => a.update({ [`${HP}.temp`]: 8 }),
    deltas: { temp_hp: 5 },
    read: hpAndTemp,
    expected: [32, 8],
  },
  {
    name: "the maximum",
    edit: (a) => a.update({ [`${HP}.tempmax`]: 5 }),
    deltas: { max_hp: -3, hp: -3 },
    read: ({ system }) => system.attributes.hp.effectiveMax,
    expected: 34,
  },
  {
    name: "slots",
    edit: (a) => a.update({ "system.spells.spell1.value": 3 }),
    deltas: { slots: { spell1: -2 } },
    read: ({ system }) => system.spells.spell1.value,
    expected: 1,
  },
  {
    name: "exhaustion",
    exhaustion: 1,
    edit: (a) => a.update({ "system.attributes.exhaustion": 2 }),
    deltas: { exhaustion: 2 },
    read: ({ system }) => system.attributes.exhaustion,
    expected: 4,
  },
  {
    name: "failed death saves",
    start: { value: 0 },
    edit: (a) => a.update({ "system.attributes.death.failure": 1 }),
    deltas: { death_failures: 1 },
    read: ({ system }) => system.attributes.death.failure,
    expected: 2,
  },
  {
    name: "a quantity",
    edit: (a) => item(a, "Arrows").update({ "system.quantity": 19 }),
    deltas: (a) => ({ items: { [item(a, "Arrows").uuid]: -3 } }),
    read: (a) => item(a, "Arrows").system.quantity,
    expected: 16,
  },
  {
    name: "Hit Dice",
    edit: (a) => item(a, "Wizard").update({ "system.hd.spent": 1 }),
    deltas: { hit_dice: -3 },
    read: (a) => a.system.attributes.hd.value,
    expected: 1,
  },
  {
    name: "charges",
    edit: (a) => item(a, "Charges").update({ "system.uses.spent": 1 }),
    deltas: { uses: { "long:charges000000000": -3 } },
    read: (a) => item(a, "Charges").system.uses.value,
    expected: 3,
  },
  ...[32, 20].map((value) => ({
    name: `a long rest from ${value} hit points`,
    start: { value, temp: 1 },
    edit: (a) => a.longRest({ dialog: false, chat: false }),
    deltas: { hp: -10 },
    read: hp,
    expected: 32,
  })),
];

test("a ruling's write and an edit that cross both count", async (t) => {
  const world = createWorld({ test: t });
  const [gm, ann] = [await world.join("GM", { gm: true }), await world.join("Ann")];
  const { planRuling } = await gm.import(moduleFile("gm/write-plan.mjs"));
  const { makeWrites } = await gm.import(moduleFile("gm/apply.mjs"));

  async function add(name, { start = {}, exhaustion } = {}) {
    const uses = { max: "7", spent: 0, recovery: [{ period: "lr", type: "recoverAll" }] };
    const items = [
      { name: "Arrows", type: "consumable", system: { type: { value: "ammo" }, quantity: 20 } },
      { _id: "charges000000000", name: "Charges", type: "feat", system: { uses } },
    ];
    await world.addActor(caster({ name, spells: [], items }), { owners: ["Ann"] });
    await world.settle();
    await gm.actor(name).update({ [HP]: start, ...(exhaustion && { "system.attributes.exhaustion": exhaustion }) });
    await world.settle();
    return [gm.actor(name), ann.actor(name)];
  }

  function rule(actor, deltas) {
    const ruling = { number: 1, root: 1, key: "key", kind: "cast", actor: actor.uuid };
    const update = { actor: actor.uuid, previous: 0, panel: null, deltas };
    return makeWrites(
      () => planRuling(actor, update, { ruling, enchants: false }),
      async () => {},
    );
  }

  async function hurt(client, name, amount) {
    const { updateActor } = await client.import(moduleFile("dnd5e/deltas.mjs"));
    return updateActor(client.actor(name), { [`${HP}.value`]: hp(client.actor(name)) - amount });
  }

  /** A frozen tab hears nothing, so its write is sent without knowing of the first. */
  async function cross([, first], [late, second]) {
    late.freeze();
    await first();
    await world.settle();
    const sent = second();
    await world.settle();
    late.thaw();
    await sent;
    // Each repair waits for a timer.
    for (let repairs = 0; repairs < 3; repairs++) await world.settle().then(() => sleep(5));
    await world.settle();
  }

  for (const { name, edit, deltas, read, expected, ...setUp } of CASES) {
    for (const last of ["ruling", "edit"]) {
      await t.test(`${name}, with the ${last} landing last`, async () => {
        const [ruled, edited] = await add(`${name} ${last}`, setUp);
        const writes = [
          [gm, () => rule(ruled, typeof deltas === "function" ? deltas(ruled) : deltas)],
          [ann, () => edit(edited)],
        ];

        await cross(...(last === "edit" ? writes : writes.reverse()));

        if (setUp.exhaustion) await world.until(() => read(ruled) === expected && read(edited) === expected);
        assert.deepEqual(plain([read(ruled), read(edited)]), [expected, expected]);
      });
    }
  }

  await t.test("a ruling from a tab that has just opened still knows of a rest that it crossed", async () => {
    const [, edited] = await add("Rested", { start: { temp: 1 } });
    const fresh = await world.join("Co-GM", { gm: true });
    await cross([ann, () => edited.longRest({ dialog: false, chat: false })], [fresh, () => hurt(fresh, "Rested", 10)]);
    assert.equal(hp(edited), 32);

    await fresh.reload();
    await hurt(fresh, "Rested", 10);
    await world.settle().then(() => sleep(600));
    assert.equal(hp(edited), 22);
    fresh.close();
  });

  for (const exhaustion of [0, 1, 2]) {
    await t.test(
      `a level of exhaustion and a long rest cancel out from ${exhaustion}, however close together`,
      async () => {
        const after = async (turns, write) => {
          while (turns-- > 0) await nextTurn();
          await write();
        };
        const levels = ({ system, _source }) => [system.attributes.exhaustion, _source.system.attributes.exhaustion];
        const playing = [];
        // Any further ahead, the rest has finished and is no longer crossed.
        for (const lead of [-2, -1, 0, 1, 2, 3, 4, 5, 6]) {
          const [ruled, rested] = await add(`Tired ${exhaustion} ${lead}`, { start: { temp: 1 }, exhaustion });
          const ruling = after(-lead, () => rule(ruled, { exhaustion: 1 }));
          await after(lead, () => rested.longRest({ dialog: false, chat: false }));
          for (let repairs = 0; repairs < 3; repairs++) await world.settle().then(() => sleep(5));
          playing.push(ruling.then(() => [lead, ruled]));
        }
        const played = await Promise.all(playing);
        await world
          .settle()
          .then(() => sleep(20))
          .then(() => world.settle());
        for (const [lead, ruled] of played)
          assert.deepEqual([lead, ...levels(ruled), world.errors], [lead, exhaustion, exhaustion, []]);
      },
    );
  }

  for (const exhaustion of [0, 2]) {
    await t.test(`so they do from ${exhaustion} if the ruling's effect is written after the rest`, async () => {
      const [ruled, rested] = await add(`Late effect ${exhaustion}`, { start: { temp: 1 }, exhaustion });
      gm.freeze();
      const ruling = rule(ruled, { exhaustion: 1 });
      await world.until(() => rested._source.system.attributes.exhaustion > exhaustion);
      await rested.longRest({ dialog: false, chat: false });
      await world.settle().then(() => sleep(20));
      gm.thaw();
      await ruling;
      await world.settle().then(() => sleep(20));
      const levels = () => [ruled.system, ruled._source.system].map(({ attributes }) => attributes.exhaustion);
      await world.until(() => levels().every((level) => level === exhaustion));
      assert.deepEqual(world.errors, []);
    });
  }

  await t.test("and if the rest knew of the ruling's level but not yet of its effect", async () => {
    const [ruled, rested] = await add("Unseen effect", { start: { temp: 1 } });
    ann.Hooks.once("updateActor", () => ann.freeze());
    await rule(ruled, { exhaustion: 1 });
    await world.settle();
    assert.deepEqual([rested._source.system.attributes.exhaustion, rested.system.attributes.exhaustion], [1, 0]);
    const resting = rested.longRest({ dialog: false, chat: false });
    await world.settle();
    ann.thaw();
    await resting;
    await world.until(() => !ruled.system.attributes.exhaustion && !ruled._source.system.attributes.exhaustion);
    assert.deepEqual(world.errors, []);
  });

  await t.test("two browsers that repair exhaustion at once change its effect once", async () => {
    const [ruled, rested] = await add("Repaired by both", { start: { temp: 1 } });
    const { finishRepairs } = await gm.import(moduleFile("dnd5e/crossings.mjs"));
    ann.freeze();
    await rule(ruled, { exhaustion: 1 });
    const resting = rested.longRest({ dialog: false, chat: false });
    await world.settle();
    ann.onWrite = ({ options }) => options.leywardenRepair && finishRepairs();
    ann.thaw();
    await resting;
    await world.until(() => !ruled.system.attributes.exhaustion);
    ann.onWrite = null;
    assert.deepEqual([ruled._source.system.attributes.exhaustion, world.errors], [0, []]);
  });

  await t.test("healing from a neighbour's ruling counts too, and its undo takes back just that", async () => {
    const [[healer], [healed, edited]] = [await add("Healer"), await add("Healed", { start: { value: 20 } })];
    for (const { id } of [healer, healed]) await world.addToken(id);
    const { healNearby } = await gm.import(moduleFile("dnd5e/nearby.mjs"));
    const heal = (amount, number) => () => healNearby(healer, { 15: amount }, { key: "key", number });
    await cross([gm, heal(5, 1)], [ann, () => edited.applyDamage(2)]);
    assert.equal(hp(healed), 23);
    await cross([gm, heal(-5, 2)], [ann, () => edited.applyDamage(1)]);
    assert.equal(hp(healed), 17);
  });

  await t.test("Bloodied is set once when both writes call for it", async () => {
    const [ruled, edited] = await add("Bloodied", { start: { value: 18 } });
    await Promise.all([rule(ruled, { hp: -3 }), edited.applyDamage(5)]);
    await world.until(() => hp(ruled) === 10);
    assert.deepEqual([ruled.statuses.has("bloodied"), world.errors], [true, []]);
  });

  await t.test("an edit made after the ruling arrived stands, even one that puts the old value back", async () => {
    for (const value of [32, 27]) {
      const [ruled, edited] = await add(`Edited to ${value}`);
      await rule(ruled, { hp: -10 });
      await world.settle();
      await edited.update({ [`${HP}.value`]: value });
      await world.settle();
      assert.equal(hp(ruled), value);
    }
  });

  await t.test("two users who type the same value at once get that value", async () => {
    const [first, second] = await add("Typed twice");
    const type = (actor) => () => actor.update({ [`${HP}.value`]: 20 });
    await cross([gm, type(first)], [ann, type(second)]);
    assert.equal(hp(first), 20);
  });

  await t.test("a repair that crosses a further edit is repaired too", async () => {
    const [ruled, edited] = await add("Crossed twice");
    let writes = 0;
    ann.onWrite = () => ++writes === 2 && ruled.update({ [`${HP}.value`]: hp(ruled) - 3 });
    await cross([gm, () => rule(ruled, { hp: -10 })], [ann, () => edited.applyDamage(5)]);
    ann.onWrite = null;
    assert.equal(hp(ruled), 14);
  });

  await t.test("a repair that comes late from a frozen tab does not count twice", async () => {
    const [ruled, edited] = await add("Repaired twice");
    ann.freeze();
    await rule(ruled, { hp: -10 });
    const sent = edited.applyDamage(5);
    await world.until(() => hp(ruled) === 17);
    await hurt(gm, "Repaired twice", 1);
    ann.thaw();
    await sent;
    await world.settle().then(() => sleep(600));
    assert.deepEqual([hp(ruled), hp(edited)], [16, 16]);
  });

  await t.test("the next ruling starts from the repaired value", async () => {
    const [ruled, edited] = await add("Ruled again");
    ann.freeze();
    await hurt(gm, "Ruled again", 10);
    const sent = edited.applyDamage(1);
    await world.until(() => hp(ruled) === 31);
    await rule(ruled, { hp: 5 });
    ann.thaw();
    await sent;
    assert.equal(hp(ruled), 26);
  });

  for (const closing of ["player", "GM"]) {
    await t.test(`another browser repairs it if the ${closing}'s tab closes as its write lands`, async () => {
      const name = `Closed ${closing}`;
      const [early, late] = closing === "GM" ? [ann, gm] : [gm, ann];
      const write = (client) => (client === gm ? hurt(gm, name, 10) : ann.actor(name).applyDamage(5));
      await add(name);
      late.freeze();
      await write(early);
      late.closeAtWrite(1);
      write(late);
      await world.until(() => late.isClosed && hp(early.actor(name)) === 17);
      await late.reload();
      assert.equal(hp(late.actor(name)), 17);
    });
  }
});

test("at a table, 32 less 5 and 10 is 17, and Undo gives back the ruling's 10", async (t) => {
  const table = await openTable(t);
  const { GM: gm, Ann: ann } = table.users;
  table.freeze(ann);
  await table.api().adjust(gm.actor("Mira"), { add: { hp: -10 } });
  ann.actor("Mira").update({ [`${HP}.value`]: 27 });
  await table.world.settle();
  table.thaw(ann);
  await table.quiet();

  assert.deepEqual(table.hp("Mira"), [17, 32]);
  assert.match(ann.notifications.at(-1).message, /Two changes to Mira crossed/);
  await table.override(table.lastCard(), "undo");
  assert.deepEqual(table.hp("Mira"), [27, 32]);
});

test("what dnd5e does in several writes survives a closing tab and a second browser", async (t) => {
  const table = await openTable(t, { system: "londolon", party: { Ann: caster({ spells: ["Haste", "Moonbeam"] }) } });
  const { GM: gm, Ann: ann } = table.users;
  const exhaustion = () => gm.actor("Mira").system.attributes.exhaustion;
  const concentration = () => plain([...gm.actor("Mira").concentration.items].map(({ name }) => name));

  await t.test("a long rest lifts its level of exhaustion, also if another follows before a GM is back", async () => {
    const restAndClose = async () => {
      ann.closeAtWrite(1);
      ann.actor("Mira").longRest({ dialog: false, chat: false });
      await table.world.until(() => ann.isClosed);
      await ann.reload();
    };
    await table.api().adjust(gm.actor("Mira"), { add: { exhaustion: 3 } });
    await table.quiet();
    await restAndClose();
    await table.world.until(() => exhaustion() === 2 && !table.queue("Mira").length, { timeout: 15_000 });

    await table.stopServer();
    await restAndClose();
    await table.rest(ann, "Mira");
    assert.equal(exhaustion(), 0);
    await table.startServer();
  });

  await t.test("a rest that lifted a level which crossed it lifts no second one", async () => {
    const tire = () => table.api().adjust(gm.actor("Mira"), { add: { exhaustion: 1 } });
    table.freeze(ann);
    await tire();
    ann.closeAtWrite(1);
    ann.actor("Mira").longRest({ dialog: false, chat: false });
    await table.world.until(() => ann.isClosed && !exhaustion());
    await tire();
    assert.equal(exhaustion(), 1);
    table.thaw(await ann.reload());
    await table.world.until(() => !table.queue("Mira").length, { timeout: 15_000 });
  });

  await t.test("a rest with no GM there lifts a level that was ruled before it and lands after", async () => {
    await table.api().adjust(gm.actor("Mira"), { add: { exhaustion: -1 } });
    await table.quiet();
    gm.closeAtWrite(1, { lands: false });
    table.api().adjust(gm.actor("Mira"), { add: { exhaustion: 1 } });
    await table.world.until(() => gm.isClosed);
    await table.rest(ann, "Mira");
    await table.world.until(() => table.queue("Mira", ann).some(({ early }) => !early));
    await gm.reload();
    await table.connected();
    assert.deepEqual([table.cards().at(-2).kind, table.lastCard().kind, exhaustion()], ["adjust", "rest", 0]);
  });

  await t.test("a spell goes off if the one that it replaces ends while it waits", async () => {
    table.dice({ 20: [15, 15] });
    await table.cast(ann, "Mira", "Haste");
    gm.Hooks.once("createChatMessage", () => gm.actor("Mira").endConcentration());
    const { result } = await table.cast(ann, "Mira", "Moonbeam");
    assert.deepEqual([Boolean(result?.message), concentration()], [true, ["Moonbeam"]]);
  });

  await t.test("or in the very moment that dnd5e ends it", async () => {
    table.dice({ 20: [15] });
    const [running] = gm.actor("Mira").concentration.effects;
    ann.Hooks.once("dnd5e.preEndConcentration", () => {
      const operation = { action: "delete", documentName: "ActiveEffect", parentUuid: running.parent.uuid };
      table.world.database.write({ ...operation, entries: [running.id] });
    });
    const { result } = await table.cast(ann, "Mira", "Haste");
    assert.deepEqual([Boolean(result?.message), concentration()], [true, ["Haste"]]);
  });
});
