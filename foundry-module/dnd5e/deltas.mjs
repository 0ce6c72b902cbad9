/** Works out how each kind of delta changes dnd5e's fields, within their bounds. */

/** @import { Deltas } from "../types/protocol.js" */

import { OWN_WRITE, find } from "../core/ids.mjs";
import { until } from "../core/timing.mjs";
import { bodyOf, originalOf, slotKeeper } from "./bodies.mjs";
import { endConcentration, restoreConcentration } from "./concentration.mjs";
import { whole } from "./fields.mjs";
import { hitDiceRegained, hitDiceStocks } from "./hit-dice.mjs";
import { healNearby } from "./nearby.mjs";
import { readHitPoints } from "./sheet.mjs";
import { counterFor, isRefilledBy, returnOfUsedUp } from "./uses.mjs";

/** @typedef {{hp: number, temp_hp: number}} Landed What damage or healing did to a sheet before it was ruled on. */
/** @typedef {{landed?: Landed, staying?: Landed}} Unruled All that has landed so, and the part that stays on top. */
/**
 * What one kind of delta does to one document.
 * @typedef {object} Change
 * @property {Actor | Item} document
 * @property {Deltas} applied What the sheet really gets, which is what an undo takes back.
 * @property {Record<string, unknown>} [fields] They are written exactly once.
 * @property {(document: any) => Promise<unknown>} [step] For what fields cannot do. Running it twice must do no harm,
 *   and `applied` must be the same before and after it.
 * @property {Landed} [cut] How the sheet's bounds changed `staying`.
 */
/**
 * @typedef {object} Writing The ruling that is being written.
 * @property {string} key
 * @property {number} number
 * @property {(document: Actor | Item) => Deltas | undefined} receiptOf What a document has already had of it.
 */

const HP = "system.attributes.hp";
const EXHAUSTION = "system.attributes.exhaustion";
const NOTHING_LANDED = { hp: 0, temp_hp: 0 };

/**
 * Every kind of sheet change. Each only reads the sheet. A new kind needs an entry here, and one in `afterRests` if a
 * rest takes it back.
 * @type {Record<string, (actor: Actor, deltas: Deltas, unruled: Unruled, ruling: Writing) => Change[]>}
 */
export const CHANGES = {
  revive: (actor, deltas) =>
    deltas.revive ? [{ document: bodyOf(actor), step: revive, applied: { revive: true } }] : [],

  items: (_actor, { items = {} }) =>
    Object.entries(items).flatMap(([uuid, delta]) => {
      const item = find(uuid);
      if (!item) return [];
      const quantity = whole(item.system.quantity + delta);
      const applied = { items: { [uuid]: quantity - item.system.quantity } };
      return { document: item, fields: { "system.quantity": quantity }, applied };
    }),

  uses: (actor, { uses = {} }) =>
    Object.entries(uses).flatMap(([key, delta]) => {
      const counter = counterFor(actor, key);
      const step = !counter && delta > 0 && returnOfUsedUp(actor, key);
      if (!counter) return step ? /** @type {Change} */ ({ document: bodyOf(actor), step, applied: {} }) : [];
      const { document, value, max, stacks, fieldsFor } = counter;
      const left = whole(value + delta, 0, stacks ? undefined : Math.max(value, max));
      return { document, fields: fieldsFor(left), applied: { uses: { [key]: left - value } } };
    }),

  hitPoints: (actor, deltas, unruled) => [hitPointChange(bodyOf(actor), deltas, unruled)],

  deathSaves(actor, deltas, unruled) {
    const body = bodyOf(actor);
    const { death } = body.system.attributes;
    if (!deltas.death_failures || !death) return [];
    // dnd5e wipes the failures itself when hit points rise from 0.
    const standing = readHitPoints(body).hp ? death.failure : 0;
    const failure = hitPointsAfter(body, deltas, unruled)
      ? standing
      : whole(death.failure + deltas.death_failures, 0, 3);
    const applied = { death_failures: failure - death.failure };
    return [{ document: body, fields: { "system.attributes.death.failure": failure }, applied }];
  },

  concentration(actor, deltas, unruled, { key }) {
    const { concentration = {} } = deltas;
    const spells = (/** @type {number} */ sign) =>
      Object.keys(concentration).filter((id) => concentration[id] * sign > 0);
    if (!Object.keys(concentration).length) return [];
    const body = bodyOf(actor);
    const restored = hitPointsAfter(body, deltas, unruled) ? spells(1) : [];
    const step = async () => {
      // A shape has its own copy of the effect.
      for (const each of new Set([body, originalOf(actor)])) {
        await endConcentration(each, spells(-1), key);
        await restoreConcentration(each, restored, key);
      }
    };
    return [{ document: actor, step, applied: { concentration } }];
  },

  nearby: (actor, { nearby_hp = {} }, _unruled, ruling) =>
    Object.keys(nearby_hp).length
      ? [{ document: actor, step: () => healNearby(actor, nearby_hp, ruling), applied: { nearby_hp } }]
      : [],

  exhaustion(actor, { exhaustion = 0 }) {
    if (!exhaustion) return [];
    const body = bodyOf(actor);
    const before = whole(body.system.attributes.exhaustion);
    const after = whole(before + exhaustion, 0, CONFIG.DND5E.conditionTypes?.exhaustion?.levels ?? 6);
    return after === before
      ? []
      : [{ document: body, fields: { [EXHAUSTION]: after }, applied: { exhaustion: after - before } }];
  },

  hitDice(actor, { hit_dice: due = 0 }, _unruled, { receiptOf }) {
    const stocks = due ? hitDiceStocks(originalOf(actor)) : [];
    // The plan is made afresh after each class is written, and the others must then share only what is left.
    for (const { document } of stocks) due -= whole(receiptOf(document)?.hit_dice, -100);
    return stocks.flatMap(({ document, path, value, max }) => {
      if (receiptOf(document)?.hit_dice) return /** @type {Change} */ ({ document, applied: {} });
      const share = whole(value + due, 0, max) - value;
      due -= share;
      return share ? { document, fields: { [path]: max - value - share }, applied: { hit_dice: share } } : [];
    });
  },

  slots: (actor, { slots = {} }) =>
    Object.entries(slots).flatMap(([key, delta]) => {
      const document = slotKeeper(actor);
      const slot = document.system.spells[key];
      if (!slot) return [];
      const value = whole(slot.value + delta, 0, Math.max(slot.value, slot.max));
      return {
        document,
        fields: { [`system.spells.${key}.value`]: value },
        applied: { slots: { [key]: value - slot.value } },
      };
    }),
};

/**
 * What is left of a ruling's deltas if dnd5e has since finished these rests, which would have restored the others.
 * @param {Actor} actor
 * @param {Deltas} deltas
 * @param {string[]} rests
 * @param {number} spare How many of them found no level of exhaustion to lift.
 * @returns {Deltas}
 */
export function afterRests(actor, deltas, rests, spare) {
  if (!rests.length) return deltas;
  const kept = Object.entries(deltas.uses ?? {}).filter(([key]) => !rests.some((rest) => isRefilledBy(key, rest)));
  const uses = deltas.uses && Object.fromEntries(kept);
  if (!rests.includes("long")) return { ...deltas, slots: { ...deltas.slots, pact: 0 }, uses };
  const { exhaustion = 0 } = deltas;
  const restored = { hp: 0, max_hp: 0, temp_hp: 0, slots: {}, death_failures: 0, concentration: {}, nearby_hp: {} };
  // Under the 2014 rules, a long rest gives back only some Hit Dice.
  const regained = rests.filter((rest) => rest === "long").length * hitDiceRegained(originalOf(actor));
  const hit_dice = Math.min(0, (deltas.hit_dice ?? 0) + regained);
  return { ...deltas, ...restored, uses, hit_dice, exhaustion: exhaustion - whole(exhaustion, 0, spare) };
}

/** @type {(body: Actor, deltas: Deltas, unruled: Unruled) => number} */
function hitPointsAfter(body, deltas, unruled) {
  return Number(hitPointChange(body, deltas, unruled).fields?.[`${HP}.value`] ?? readHitPoints(body).hp);
}

/**
 * Hit points as they would be without what landed while the server was away.
 * @param {Actor} body
 * @param {Landed} landed
 */
export function hitPointsBefore(body, landed) {
  const { hp, max_hp, temp_hp } = readHitPoints(body);
  return { hp: whole(hp - landed.hp, 0, max_hp), max_hp, temp_hp: whole(temp_hp - landed.temp_hp) };
}

/**
 * @param {Actor} body
 * @param {Deltas} deltas
 * @param {Unruled} [unruled]
 * @returns {Change}
 */
export function hitPointChange(body, deltas, { landed = NOTHING_LANDED, staying = NOTHING_LANDED } = {}) {
  const [now, before] = [readHitPoints(body), hitPointsBefore(body, landed)];
  const max = whole(before.max_hp + (deltas.max_hp ?? 0));
  const hp = whole(before.hp + (deltas.hp ?? 0), 0, max);
  const temp = whole(before.temp_hp + (deltas.temp_hp ?? 0));

  /** @type {Record<string, number>} */
  const fields = {};
  const [shownHp, shownTemp] = [whole(hp + staying.hp, 0, max), whole(temp + staying.temp_hp)];
  // The derived tempmax has effects in it, which must not be stored.
  if (max !== now.max_hp) fields[`${HP}.tempmax`] = (body._source.system.attributes.hp.tempmax ?? 0) + max - now.max_hp;
  if (shownHp !== now.hp || max !== now.max_hp) fields[`${HP}.value`] = shownHp;
  if (shownTemp !== now.temp_hp) fields[`${HP}.temp`] = shownTemp;
  const applied = { hp: hp - before.hp, max_hp: max - before.max_hp, temp_hp: temp - before.temp_hp };
  const cut = { hp: shownHp - hp - staying.hp, temp_hp: shownTemp - temp - staying.temp_hp };
  return { document: body, fields, applied, cut };
}

/**
 * Takes away everything that says that a creature is dead.
 * @param {Actor} body
 */
async function revive(body) {
  for (const status of ["dead", "unconscious"]) await body.toggleStatusEffect(status, { active: false });
  if (body.system.attributes.death?.failure)
    await body.update({ "system.attributes.death": { success: 0, failure: 0 } });
  for (const combat of game.combats)
    for (const each of combat.combatants)
      if (each.defeated && each.actor === body) await each.update({ defeated: false });
}

/**
 * @param {Actor} actor
 * @param {Record<string, unknown>} changes
 * @param {{hurt?: boolean}} [options] `hurt`: it is damage that no ruling has seen, so dnd5e asks for the concentration
 *   save. Any others go to Foundry.
 */
export async function updateActor(actor, changes, { hurt = false, ...options } = {}) {
  const tires = EXHAUSTION in changes;
  // The stored exhaustion can be out of step with the effect that dnd5e reads it from, so it must not be diffed away.
  await actor.update(changes, {
    ...options,
    [OWN_WRITE]: true,
    dnd5e: { concentrationCheck: hurt },
    ...(tires && { diff: false }),
  });
  if (tires) await until(() => actor.system.attributes.exhaustion === changes[EXHAUSTION], 1000);
}

/** @type {(document: Actor | Item, changes: Record<string, unknown>, options?: object) => Promise<unknown>} */
export function updateDocument(document, changes, options) {
  if (document.documentName === "Actor") return updateActor(document, changes, options);
  return document.update(changes, { ...options, [OWN_WRITE]: true });
}

/**
 * dnd5e stores the exhaustion level and then writes an effect for it. This makes up for a tab that closed in between.
 * @param {Actor} actor
 */
export async function finishExhaustion(actor) {
  const stored = actor._source.system.attributes.exhaustion ?? 0;
  if (stored !== (actor.system.attributes.exhaustion ?? 0)) await updateActor(actor, { [EXHAUSTION]: stored });
}
