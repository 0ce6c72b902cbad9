/** Turns a ruling's deltas into updates of dnd5e's fields, each kept within its bounds. */

/** @import { Deltas } from "../types/protocol.js" */

import { until } from "../core/timing.mjs";
import { whole } from "./fields.mjs";
import { readHitPoints } from "./sheet.mjs";

/** @typedef {{hp: number, temp_hp: number}} Landed What damage or healing did to a sheet before it was ruled on. */

const HP = "system.attributes.hp";
const EXHAUSTION = "system.attributes.exhaustion";
/** @type {Landed} */
export const NOTHING_LANDED = { hp: 0, temp_hp: 0 };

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
 * @param {{landed?: Landed, staying?: Landed}} [away] All that has landed unruled, and the part that stays on top.
 * @returns {{changes: Record<string, number>, applied: Deltas, cut?: Landed}} `cut`: how the bounds changed `staying`.
 */
export function bodyChanges(body, deltas, { landed = NOTHING_LANDED, staying = NOTHING_LANDED } = {}) {
  const [now, before] = [readHitPoints(body), hitPointsBefore(body, landed)];
  const max = whole(before.max_hp + (deltas.max_hp ?? 0));
  const hp = whole(before.hp + (deltas.hp ?? 0), 0, max);
  const temp = whole(before.temp_hp + (deltas.temp_hp ?? 0));
  const tired = whole(body.system.attributes.exhaustion);
  const limit = CONFIG.DND5E.conditionTypes?.exhaustion?.levels ?? 6;
  const exhaustion = deltas.exhaustion ? whole(tired + deltas.exhaustion, 0, limit) : tired;

  /** @type {Record<string, number>} */
  const changes = {};
  const [shownHp, shownTemp] = [whole(hp + staying.hp, 0, max), whole(temp + staying.temp_hp)];
  // The derived tempmax has effects in it, which must not be stored.
  if (max !== now.max_hp)
    changes[`${HP}.tempmax`] = (body._source.system.attributes.hp.tempmax ?? 0) + max - now.max_hp;
  if (shownHp !== now.hp || max !== now.max_hp) changes[`${HP}.value`] = shownHp;
  if (shownTemp !== now.temp_hp) changes[`${HP}.temp`] = shownTemp;
  if (exhaustion !== tired) changes[EXHAUSTION] = exhaustion;
  const applied = { hp: hp - before.hp, max_hp: max - before.max_hp, temp_hp: temp - before.temp_hp };
  const cut = { hp: shownHp - hp - staying.hp, temp_hp: shownTemp - temp - staying.temp_hp };
  return { changes, applied: { ...applied, exhaustion: exhaustion - tired }, cut };
}

/**
 * @param {Actor} actor
 * @param {Record<string, number>} deltas
 * @returns {{changes: Record<string, number>, applied: Record<string, number>}}
 */
export function slotChanges(actor, deltas) {
  /** @type {ReturnType<typeof slotChanges>} */
  const result = { changes: {}, applied: {} };
  for (const [key, delta] of Object.entries(deltas)) {
    const slot = actor.system.spells[key];
    if (!slot) continue;
    const value = whole(slot.value + delta, 0, Math.max(slot.value, slot.max));
    result.changes[`system.spells.${key}.value`] = value;
    result.applied[key] = value - slot.value;
  }
  return result;
}

/**
 * Takes away all that marks a creature as dead. Doing it twice does no harm.
 * @param {Actor} body
 */
export async function revive(body) {
  for (const status of ["dead", "unconscious"]) await body.toggleStatusEffect(status, { active: false });
  if (body.system.attributes.death?.failure)
    await body.update({ "system.attributes.death": { success: 0, failure: 0 } });
  for (const combat of game.combats)
    for (const each of combat.combatants)
      if (each.defeated && each.actor === body) await each.update({ defeated: false });
}

/**
 * @param {Item} item
 * @param {number} delta
 */
export function quantityChange(item, delta) {
  const quantity = whole(item.system.quantity + delta);
  return { changes: { "system.quantity": quantity }, applied: quantity - item.system.quantity };
}

/**
 * @param {Actor} actor
 * @param {Record<string, unknown>} changes
 * @param {{hurt?: boolean}} [options] `hurt`: it is damage from outside, which tests concentration.
 */
export async function updateActor(actor, changes, { hurt = false } = {}) {
  const tires = EXHAUSTION in changes;
  // The stored exhaustion can be out of step with the effect that dnd5e reads it from, so it must not be diffed away.
  await actor.update(changes, { dnd5e: { concentrationCheck: hurt }, ...(tires && { diff: false }) });
  if (tires) await until(() => actor.system.attributes.exhaustion === changes[EXHAUSTION], 1000);
}

/**
 * dnd5e reads exhaustion from an effect, which the tab that stored the level writes next, unless it closes first.
 * @param {Actor} actor
 */
export async function finishExhaustion(actor) {
  const stored = actor._source.system.attributes.exhaustion ?? 0;
  if (stored !== (actor.system.attributes.exhaustion ?? 0)) await updateActor(actor, { [EXHAUSTION]: stored });
}
