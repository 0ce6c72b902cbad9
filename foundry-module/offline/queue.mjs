/** What happened to an actor while the server or the GM was away, kept in order in its flags. */

/** @import { Submit } from "../types/protocol.js" */
/** @import { Landed } from "../dnd5e/deltas.mjs" */

import { checkSize } from "../client/sizes.mjs";
import { MODULE, parseFlag } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { tableId } from "../world/pairing.mjs";
import { worldTime } from "../world/state.mjs";

/**
 * @typedef {object} Entry
 * @property {string} id The id under which it was first sent.
 * @property {string} uuid
 * @property {string} table
 * @property {string} user
 * @property {number} at
 * @property {number} time World time.
 * @property {Record<string, {round: number, turn: number}>} [turns] Where each running combat stood.
 * @property {Submit["command"]} [command]
 * @property {Submit["visibility"]} [visibility]
 * @property {string} [caster] For a trigger, whose effect it is.
 * @property {Landed} [landed] What damage or healing already did to the sheet.
 * @property {boolean} [early] It was queued just before being sent, and is settled only if the sending never happens.
 * @property {boolean} [spare] It is a long rest that found no exhaustion, so it can still lift a level that comes late.
 * @property {boolean} [ruled] Its ruling is on the sheet.
 * @property {{action: "missed" | "abort", key: string, claim?: string}} [report] In place of a command: the spell
 *   of the ruling with this key never went off. `claim` is the id of the request that used its button.
 */
/** @typedef {Omit<Entry, "uuid" | "table" | "user" | "at" | "time">} NewEntry */

/** The last entry's timestamp. It keeps two entries in order when the first has not yet come back from Foundry. */
let lastAt = 0;
/** The ids of spare rests that have lifted a level which crossed them. Every browser sees that happen. */
const usedUp = new Set();

/**
 * @param {Actor} actor
 * @returns {Entry[]} Oldest first.
 */
export function queueOf(actor) {
  const original = originalOf(actor);
  return Object.entries(original.flags?.[MODULE]?.queue ?? {})
    .map(([id, text]) => ({ ...parseFlag(text), id }))
    .filter((entry) => entry.uuid === original.uuid && entry.table === tableId())
    .map((entry) => ({ ...entry, at: Number.isFinite(entry.at) ? entry.at : 0 }))
    .sort((a, b) => a.at - b.at);
}

/**
 * Each entry has a key of its own, so that a player adding one cannot undo the GM's removing another.
 * @param {Actor} actor
 * @param {NewEntry} entry Replaces any with the same id.
 */
export function queueChange(actor, entry) {
  checkSize(entry);
  lastAt = Math.max(Date.now(), lastAt + 1, ...queueOf(actor).map(({ at }) => at + 1));
  const stamp = { uuid: originalOf(actor).uuid, table: tableId(), user: game.user.id, at: lastAt, time: worldTime() };
  return { [`flags.${MODULE}.queue.${entry.id}`]: JSON.stringify({ ...entry, ...stamp, turns: turnsNow() }) };
}

function turnsNow() {
  const running = game.combats.filter((/** @type {any} */ combat) => combat.started);
  return Object.fromEntries(running.map((/** @type {any} */ { id, round, turn }) => [id, { round, turn }]));
}

/**
 * @param {Actor} actor
 * @param {NewEntry} entry
 */
export function enqueue(actor, entry) {
  // A rest replaces its early entry, which alone knows what the rest found.
  const { spare } = queueOf(actor).find(({ id }) => id === entry.id) ?? {};
  return originalOf(actor).update(queueChange(actor, { spare, ...entry }));
}

/**
 * @param {Actor} actor As it is just before the command.
 * @param {Submit["command"]} command
 */
export function isSpare(actor, command) {
  return command.kind === "rest" && command.length === "long" && !actor.system.attributes.exhaustion;
}

/** @param {Actor} actor */
export function useUpSpare(actor) {
  usedUp.add(queueOf(actor).findLast(({ spare }) => spare)?.id);
}

/** @param {string} id */
export function dequeueChange(id) {
  if (game.release.generation < 14) return { [`flags.${MODULE}.queue.-=${id}`]: null };
  return { [`flags.${MODULE}.queue.${id}`]: new foundry.data.operators.ForcedDeletion() };
}

/**
 * What the queue means for the ruling whose request had this id.
 * @param {Actor} actor
 * @param {string} id
 * @returns {{entry?: Entry, landed: Landed, staying: Landed, rests: string[], spare: Entry[], top?: Entry}} `landed` is all the damage
 *   and healing on the sheet that has no ruling yet. `staying` leaves out the entry's own share, and `top` is the last
 *   entry in it. `rests` are the lengths of the rests that dnd5e has finished and the ledger will put after this ruling.
 *   `spare` are those of them that have a level of exhaustion left to lift.
 */
export function queueAround(actor, id) {
  const entries = queueOf(actor);
  const entry = entries.find((each) => each.id === id);
  const restOf = (/** @type {Entry} */ { command }) => (command?.kind === "rest" ? [command.length] : []);
  const standing = entries.slice(entries.findLastIndex((each) => restOf(each)[0] === "long") + 1);
  /** @param {Entry[]} some */
  const sum = (some) => ({
    hp: some.reduce((total, { landed }) => total + (Number(landed?.hp) || 0), 0),
    temp_hp: some.reduce((total, { landed }) => total + (Number(landed?.temp_hp) || 0), 0),
  });
  const later = entries.slice(entry ? entries.indexOf(entry) + 1 : 0);
  const rests = later.filter(({ ruled }) => !ruled).flatMap(restOf);
  const spare = later.filter((each) => each.spare && !each.ruled && !usedUp.has(each.id));
  const others = standing.filter((each) => each !== entry);
  return {
    entry,
    landed: sum(standing),
    staying: sum(others),
    rests,
    spare,
    top: others.findLast(({ landed }) => landed),
  };
}

/**
 * @param {Entry} entry
 * @param {Partial<Entry>} changes
 */
export function entryChange(entry, changes) {
  return { [`flags.${MODULE}.queue.${entry.id}`]: JSON.stringify({ ...entry, ...changes }) };
}

/**
 * Corrects the queue when the sheet's bounds cut off queued damage or healing, so that only the rest is taken back.
 * @param {{top?: Entry}} around
 * @param {Landed} [cut] What the sheet's bounds changed about the part that stays.
 */
export function cutChange({ top }, cut) {
  if (!top?.landed || !(cut?.hp || cut?.temp_hp)) return {};
  return entryChange(top, { landed: { hp: top.landed.hp + cut.hp, temp_hp: top.landed.temp_hp + cut.temp_hp } });
}
