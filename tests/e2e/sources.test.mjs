/**
 * Uses every source of magic through the module, and checks that each is paid once, by the right payer. What a source
 * takes comes from dnd5e itself in a world without the module, and what a system takes from the tables below.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { createWorld, fixturePacks, realSkip, srdPacks, srdSkip } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";
import { builtCases, srdCases } from "./sources/cases.mjs";
import { difference, nativeCosts, prepare, slotsLeft, useActivity, usesLeft } from "./sources/sheets.mjs";

const CANDLEBRE = [1, 2, 3, 5, 6, 7, 9, 10, 10, 10];
const CLASSIC = [0, 2, 3, 5, 6, 7, 9, 10, 11, 13];
/** Points for a caster's own spell and for a feature's slot, by level, and whether every spell takes a check. */
const SYSTEMS = {
  veylantia: { spell: (level) => Math.min(level, 1), slot: (level) => level },
  londolon: { spell: (level) => level, slot: (level) => level },
  candlebre: { spell: (level) => CANDLEBRE[level], slot: (level) => CANDLEBRE[level], checks: true },
  "mana-check": { checks: true },
  "river-and-rain": { realSlots: true },
  "classic-points": { spell: (level) => CLASSIC[level], slot: (level) => CLASSIC[level] },
  corruption: { realSlots: true },
};
// Locks, refunds, fumbles and limits would make a price depend on the dice and on earlier casts.
const RULES = {
  veylantia: { lock_days: "0" },
  candlebre: { results_chart: false, fumbles: "never", casting_limit: false },
  "classic-points": { once_from: 10, warlocks: "Points" },
};
const BANNED = "{spell} is beyond the magic of this world.";
const SAMPLE_STEP = 25;

/** The slots that a use spends (negative) or restores, by their key on the sheet. */
function slotsFor(use, native) {
  const unrecorded = { one: { spell1: -1 }, pact: { pact: -1 }, "one back": { spell1: 1 } };
  return use.slots === "all pact" ? { pact: native.pact.max } : (unrecorded[use.slots] ?? native.slots);
}

/** What a system's pool should gain, or lose if negative. */
function pointsFor(system, use, native) {
  const { spell, slot } = SYSTEMS[system];
  if (!spell) return 0;
  const givesAccess = system === "veylantia" && ["scroll", "book"].includes(use.source);
  if (use.source === "spell" || givesAccess) return 0 - spell(native.level);
  const level = (key) => (key === "pact" ? native.pact.level : Number(key.at(-1)));
  return Object.entries(slotsFor(use, native)).reduce((sum, [key, count]) => sum + count * slot(level(key)), 0);
}

/** An item with charges that its activities forget to spend still loses one. */
function usesFor(data, use, native) {
  const { system } = data.items.find(({ _id }) => _id === use.item);
  const spendsNone = Object.values(system.activities).every((each) =>
    (each.consumption?.targets ?? []).every(({ type }) => type !== "itemUses"),
  );
  const forgotten = use.casts && use.source !== "spell" && system.uses?.max && spendsNone;
  const ownTargets = system.activities[use.activity].consumption?.targets?.length;
  return forgotten && !ownTargets ? { ...native.uses, [use.item]: -1 } : native.uses;
}

async function sweep(table, system, { actor: data, uses }, natives, tally) {
  const { gm, world } = table;
  const { realSlots, checks, spell } = SYSTEMS[system];
  const actor = gm.actor(await world.addActor(data));
  await table.api().enrol(actor);
  const gauge = () => table.api().panel(actor).gauges[0];
  for (const [index, use] of uses.entries()) {
    const native = natives[index];
    const [slots, points] = [slotsFor(use, native), pointsFor(system, use, native)];
    const restores = Object.values(slots).some((count) => count > 0);
    // A second activity of a spell that is still going on would be no new casting.
    if (use.item === uses[index - 1]?.item) await gm.game.time.advance(60);
    await prepare(actor, data, use, { slots: realSlots && restores ? "empty" : "full" });
    const start = restores ? Number(!spell) : gauge().max;
    if (!realSlots && gauge().value !== start) await table.api().adjust(actor, { set: { pool: start } });
    const before = { uses: usesLeft(actor), slots: slotsLeft(actor) };
    await gm.window.ChatMessage.deleteDocuments([...gm.game.messages.keys()]);
    table.dice({ 20: [19, 19] });
    const choose = gm.Hooks.on("leywarden.preCast", (_actor, { options, exchange }) => {
      options.repeat = false;
      if (use.slots === "one back") Object.assign(options, exchange.budget ? { slots_1: 1 } : { level: 1 });
      else if (exchange) options.level = exchange.offers[0].level;
    });

    const { result } = await table.attend(gm, useActivity(gm, actor, use));

    gm.Hooks.off("leywarden.preCast", choose);
    const cards = table.cards().filter(({ kind }) => kind === "cast");
    const got = {
      cards: cards.length,
      uses: difference(before.uses, usesLeft(actor)),
      slots: difference(before.slots, slotsLeft(actor)),
      points: realSlots ? 0 : gauge().value - start,
    };
    const { outcome, rows = [] } = cards[0]?.card ?? {};
    const said = [...rows.map(({ text }) => text), ...gm.notifications.splice(0).map(({ message }) => message)];
    const where = `${data.name}, ${use.name}: ${JSON.stringify(said)}`;
    // The Rod of Absorption's activity spends nothing, so the GM is asked.
    const endless = restores && !Object.keys(native.uses).length;
    const banned = system === "veylantia" && rows[0]?.text[0] === BANNED;
    const stopped = banned ? "banned" : endless ? "held" : !native.works ? "unusable" : "";
    tally[stopped || outcome] = (tally[stopped || outcome] ?? 0) + 1;
    if (stopped === "unusable") (tally.dnd5eRefuses ??= []).push(`${data.name}, ${use.name}`);
    if (stopped) {
      assert.deepEqual([result, got.uses, got.slots, got.points], [undefined, {}, {}, 0], where);
      continue;
    }
    // A feature that names only a level may take a pact slot of that level.
    const alike = `spell${native.pact.level}`;
    if (realSlots && slots[alike] === -1 && isDeepStrictEqual(got.slots, { pact: -1 })) got.slots = { [alike]: -1 };
    const reopened = !spell && !realSlots && restores;
    const gain = reopened ? got.points : Math.min(points, gauge().max - start);
    const wanted = { cards: 1, uses: usesFor(data, use, native), slots: realSlots ? slots : {}, points: gain };
    assert.deepEqual(got, wanted, where);
    assert.ok(!reopened || gain > 0, where);
    assert.ok(["success", "failure", "asking"].includes(outcome), where);
    assert.equal(table.usages().length, Number(outcome === "success"), where);
    const rolled = rows.some(({ dice }) => dice?.[0].size === 20);
    if (["item", "book"].includes(use.source)) assert.equal(rolled, false, where);
    else if (checks && use.casts) assert.equal(rolled, true, where);
  }
  await actor.endConcentration();
  await world.settle();
  await actor.delete();
}

async function sweepAll(t, cases, packs) {
  const plainWorld = createWorld({ test: t, modules: [], packs, renderChat: false });
  const plainGM = await plainWorld.join("GM", { gm: true });
  const natives = [];
  for (const each of cases) natives.push(await nativeCosts(plainWorld, plainGM, each));
  await plainWorld.close();

  for (const system of Object.keys(SYSTEMS)) {
    await t.test(system, async (t) => {
      const table = await openTable(t, { system, party: {}, rules: RULES, world: { packs, renderChat: false } });
      // A ruling is on the sheet before its answer comes, so there is nothing to wait out.
      table.quiet = () => table.world.settle();
      const [tally, faults] = [{}, []];
      for (const [index, each] of cases.entries())
        await sweep(table, system, each, natives[index], tally).catch(({ message, actual, expected }) =>
          faults.push([message.split("\n")[0], JSON.stringify(actual), JSON.stringify(expected)].join(" | ")),
        );
      t.diagnostic(`${cases.length} actors: ${JSON.stringify(tally)}`);
      assert.deepEqual(faults, []);
      assert.ok(tally.success > 0);
    });
  }
}

test("a sample of every kind of source is paid once", (t) => sweepAll(t, builtCases(), fixturePacks()));

const all = Boolean(process.env.EVERY_SOURCE);
for (const [kind, cases] of srdSkip || realSkip ? [["documents", []]] : srdCases({ all })) {
  const sample = cases.filter((_, index) => all || index % SAMPLE_STEP === 5);
  test(`dnd5e's own ${kind} are paid once`, { skip: srdSkip || realSkip }, (t) => sweepAll(t, sample, srdPacks()));
}
