/** Finds the active effects that rulings created. */

import { MODULE, parseFlag } from "./ids.mjs";
import { tableId } from "./pairing.mjs";
import { actorsInPlay } from "./state.mjs";

/** @typedef {import("../types/protocol.js").Effect & {caster: string, table: string}} Mark */

/**
 * @param {ActiveEffect} effect
 * @returns {Mark | null}
 */
export function markOf(effect) {
  const mark = parseFlag(effect.flags?.[MODULE]?.effect);
  return mark?.table === tableId() ? mark : null;
}

/**
 * @param {Actor | Item} document
 * @returns {Mark[]}
 */
export function marksOn(document) {
  return document.effects.contents.map(markOf).filter(Boolean);
}

/**
 * An item that changes hands becomes a new document, with copies of its effects.
 * @param {string} caster
 * @param {Actor | null} actor
 * @returns {ActiveEffect[]}
 */
export function enchantmentsBy(caster, actor) {
  const bearers = new Set([actor, ...actorsInPlay()].filter(Boolean));
  const effects = [...bearers].flatMap((bearer) => bearer.items.contents).flatMap((item) => item.effects.contents);
  return effects.filter((effect) => markOf(effect)?.caster === caster);
}
