/** What happened to an actor while the server or the GM was away, kept in order in its flags. */

/** @import { Submit } from "../types/protocol.js" */

import { originalOf } from "../dnd5e/bodies.mjs";
import { MODULE, parseFlag } from "./ids.mjs";
import { tableId } from "./pairing.mjs";

/** @typedef {{hp: number, temp_hp: number}} Landed */
/**
 * @typedef {object} Entry
 * @property {string} id The id under which it was first sent.
 * @property {string} uuid
 * @property {string} table
 * @property {string} user
 * @property {number} at
 * @property {number} time World time.
 * @property {Submit["command"]} [command]
 * @property {Submit["visibility"]} [visibility]
 * @property {string} [caster] For a trigger, whose effect it is.
 * @property {Landed} [landed] What damage or healing already did to the sheet.
 * @property {{action: "missed" | "abort", key: string, claim?: string}} [report] In place of a command: the spell
 *   of the ruling with this key never went off. `claim` is the id of the request that used its button.
 */
/** @typedef {Omit<Entry, "uuid" | "table" | "user" | "at" | "time">} NewEntry */

/** Two entries may be written before either has come back from Foundry. */
let lastAt = 0;

/**
 * @param {Actor} actor
 * @returns {Entry[]} Oldest first.
 */
export function queueOf(actor) {
  const original = originalOf(actor);
  return Object.entries(original.flags?.[MODULE]?.queue ?? {})
    .map(([id, text]) => ({ ...parseFlag(text), id }))
    .filter((entry) => entry.uuid === original.uuid && entry.table === tableId())
    .sort((a, b) => a.at - b.at);
}

/**
 * Each entry has a key of its own, so that a player adding one cannot undo the GM's removing another.
 * @param {Actor} actor
 * @param {NewEntry} entry Replaces any with the same id.
 */
export function queueChange(actor, entry) {
  lastAt = Math.max(Date.now(), lastAt + 1, ...queueOf(actor).map(({ at }) => at + 1));
  const stamp = { uuid: originalOf(actor).uuid, table: tableId(), user: game.user.id, at: lastAt, time: worldTime() };
  return { [`flags.${MODULE}.queue.${entry.id}`]: JSON.stringify({ ...entry, ...stamp }) };
}

/**
 * @param {Actor} actor
 * @param {NewEntry} entry
 */
export function enqueue(actor, entry) {
  return originalOf(actor).update(queueChange(actor, entry));
}

/** @param {string} id */
export function dequeueChange(id) {
  return { [`flags.${MODULE}.queue.-=${id}`]: null };
}

export function worldTime() {
  return Math.floor(game.time.worldTime);
}

/**
 * How the queue bears on the ruling with this id.
 * @param {Actor} actor
 * @param {string} id
 * @returns {{entry?: Entry, landed: Landed, staying: Landed, rests: string[]}} `landed` is all that is on the sheet
 *   unruled, `staying` is that without the entry's own share, and `rests` are the lengths of those taken since.
 */
export function unsettledAround(actor, id) {
  const entries = queueOf(actor);
  const entry = entries.find((each) => each.id === id);
  const restOf = (/** @type {Entry} */ { command }) => (command?.kind === "rest" ? [command.length] : []);
  const standing = entries.slice(entries.findLastIndex((each) => restOf(each)[0] === "long") + 1);
  /** @param {Entry[]} some */
  const sum = (some) => ({
    hp: some.reduce((total, { landed }) => total + (Number(landed?.hp) || 0), 0),
    temp_hp: some.reduce((total, { landed }) => total + (Number(landed?.temp_hp) || 0), 0),
  });
  const rests = entry ? entries.slice(entries.indexOf(entry) + 1).flatMap(restOf) : [];
  return { entry, landed: sum(standing), staying: sum(standing.filter((each) => each !== entry)), rests };
}
