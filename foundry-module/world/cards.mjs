/** The part of a ruling that every browser may know, and the chat message that carries it. */

/** @import { Ruling } from "../types/protocol.js" */

import { MODULE, derivedId, parseFlag } from "../core/ids.mjs";
import { tableId } from "./pairing.mjs";
import { actorFor, owns } from "./state.mjs";

/**
 * @typedef {Pick<Ruling, "number" | "root" | "key" | "kind" | "actor" | "visibility" | "card" | "controls" | "plan"
 *   | "delivery" | "amendment" | "unsettled"> & {hidden?: Hidden}} PublicRuling
 */
/** @typedef {"unseen" | "nameless"} Hidden Some players do not see its card, or none learns its spell. */
/**
 * `spent`: its spell was cast without waiting for it. `claim`: the id of the request that used its button.
 * @typedef {PublicRuling & {table: string, spent?: boolean, claim?: string,
 *   castIn?: {combat: string, round: number}}} Posted
 */

/**
 * Fields are picked by name, so that a new one stays with the GMs until it is listed here.
 * @param {Ruling} ruling
 * @returns {PublicRuling}
 */
export function publicPart(ruling) {
  const { number, root, key, kind, actor, visibility, plan, delivery, amendment, unsettled } = ruling;
  const card = ruling.card && { ...ruling.card, rows: ruling.card.rows?.filter((row) => !row.gm) };
  // A secret cast's list of overrides would give away whether a random table was rolled on.
  const controls = card?.veiled ? undefined : ruling.controls;
  const hidden = ruling.concealment ? (ruling.concealment.nameless ? "nameless" : "unseen") : undefined;
  return { number, root, key, kind, actor, visibility, card, controls, plan, delivery, amendment, unsettled, hidden };
}

/**
 * @param {FoundryUser} user
 * @param {PublicRuling} ruling
 * @returns {string | undefined} Through whom this user may let its spell go off: its caster, or else its wielder.
 */
export function delivererFor(user, { actor, plan }) {
  return [actor, plan?.wielder].find((each) => each && owns(user, actorFor(each)));
}

/** @param {string} key */
export function cardId(key) {
  return derivedId("card", tableId(), key);
}

/**
 * @param {Message} message
 * @returns {Posted | null} Null unless a GM wrote it, since players can put any flags on messages of their own.
 */
export function postedOn(message) {
  return message?.author?.isGM ? parseFlag(message.flags?.[MODULE]?.ruling) : null;
}

/** @param {string} key */
export function postedFor(key) {
  return postedOn(game.messages.get(cardId(key)));
}

/** @returns {string[]} */
export function gmIds() {
  return game.users.filter((/** @type {FoundryUser} */ user) => user.isGM).map((/** @type {any} */ user) => user.id);
}
