/** What the last ruling left in an actor's flags, and which caster an actor is. */

/** @import { Deltas, Panel } from "../types/protocol.js" */

import { MODULE, find, parseFlag } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { tableId } from "./pairing.mjs";
import { successors } from "./records.mjs";

/**
 * @typedef {object} State
 * @property {string} uuid The actor that it was written on. Duplicates and unlinked tokens inherit flags.
 * @property {string} table
 * @property {string} caster The ledger's name for it: its uuid when it joined the table.
 * @property {number} applied The number of the last ruling applied.
 * @property {Panel | null} panel Null when it plays plain dnd5e.
 * @property {Array<[number: number, deltas: Deltas]>} [bounded] What recent rulings really did, where the sheet's bounds cut it.
 * @property {boolean} [enchants] It has effects on items, which may be in anyone's hands.
 */

/**
 * @param {Actor} actor The caster, or a polymorphed shape of it.
 * @returns {State | null}
 */
export function stateOf(actor) {
  const original = actor && originalOf(actor);
  const state = parseFlag(original?.flags?.[MODULE]?.state);
  const own = state && state.uuid === original.uuid && state.table === tableId() && state.caster === casterId(original);
  return own ? state : null;
}

/**
 * @param {Actor} actor
 * @returns {NonNullable<State["bounded"]>} Those of its entries that have the right shape, since any owner can write them.
 */
export function boundedOf(actor) {
  const { bounded } = stateOf(actor) ?? {};
  return Array.isArray(bounded) ? bounded.filter((each) => Array.isArray(each) && Number.isInteger(each[0])) : [];
}

/** @param {Actor} actor */
export function panelOf(actor) {
  return stateOf(actor)?.panel ?? null;
}

/** @param {Actor} actor */
export function poolOf(actor) {
  const panel = panelOf(actor);
  return panel?.pool === "none" ? undefined : panel?.gauges[0];
}

/**
 * @param {Actor} actor
 * @returns {string}
 */
export function casterId(actor) {
  const { uuid, isToken } = originalOf(actor);
  const replaced = isToken ? (successors.value?.actors ?? {}) : {};
  return Object.keys(replaced).find((caster) => replaced[caster] === uuid) ?? uuid;
}

/**
 * @param {Actor} actor
 * @returns {Actor | null} For an unlinked token, the sidebar actor that it was made from.
 */
export function baseOf(actor) {
  return actor.token?.baseActor ?? null;
}

/**
 * @param {string} caster
 * @returns {Actor | null}
 */
export function actorFor(caster) {
  const actor = find(successors.value?.actors[caster]) ?? find(caster);
  return actor?.documentName === "Actor" && !actor.pack ? originalOf(actor) : null;
}

/**
 * @param {Actor} actor
 * @param {Omit<State, "uuid" | "table">} state
 */
export function stateChange(actor, state) {
  return { [`flags.${MODULE}.state`]: JSON.stringify({ ...state, uuid: actor.uuid, table: tableId() }) };
}

/** @returns {Actor[]} */
export const sidebarActors = () => game.actors.filter((/** @type {Actor} */ actor) => !isScratch(actor));

/** @returns {Actor[]} The sidebar's actors, and unlinked tokens on the scenes in play. Loading all scenes is slow. */
export function actorsInPlay() {
  const scenes = new Set([game.scenes.active, game.scenes.viewed].filter(Boolean));
  const unlinked = [...scenes].flatMap((scene) => scene.tokens.contents).filter((token) => !token.actorLink);
  return [...sidebarActors(), ...unlinked.map((token) => token.actor).filter(Boolean)];
}

/**
 * It reads the tokens' stored data, so the others' actors are never prepared.
 * @returns {Actor[]} The sidebar's actors and the unlinked tokens of all scenes that have flags of ours.
 */
export function flaggedActors() {
  const tokens = game.scenes.contents.flatMap((/** @type {any} */ scene) => scene.tokens.contents);
  return [
    ...sidebarActors().filter((actor) => actor.flags?.[MODULE]),
    ...tokens.flatMap((/** @type {Token} */ token) =>
      !token.actorLink && token._source.delta?.flags?.[MODULE] ? (token.actor ?? []) : [],
    ),
  ];
}

/**
 * @param {FoundryUser} user
 * @param {Actor} actor
 * @returns {boolean}
 */
export function owns(user, actor) {
  return Boolean(user.isGM || actor?.testUserPermission(user, "OWNER"));
}

/** @param {FoundryUser} user */
export function asUser(user) {
  return { id: user.id, name: String(user.name).slice(0, 256), gm: Boolean(user.isGM) };
}

export function worldTime() {
  return Math.floor(game.time.worldTime);
}
