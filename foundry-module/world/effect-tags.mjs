/** Each active effect that a ruling creates has a tag in its flags, which says whose it is. This finds them by it. */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { tableId } from "./pairing.mjs";
import { actorsInPlay } from "./state.mjs";

/** @typedef {import("../types/protocol.js").Effect & {caster: string, table: string}} EffectTag */

/**
 * @param {ActiveEffect} effect
 * @returns {EffectTag | null}
 */
export function tagOf(effect) {
  const tag = parseFlag(effect.flags?.[MODULE]?.effect);
  return tag?.table === tableId() ? tag : null;
}

/**
 * @param {Actor | Item} document
 * @returns {EffectTag[]}
 */
export function tagsOn(document) {
  return document.effects.contents.map(tagOf).filter(Boolean);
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
  return effects.filter((effect) => tagOf(effect)?.caster === caster);
}

/**
 * Ties one of dnd5e's own effects to one of the caster's, so that it ends with it.
 * @param {string} caster
 * @param {string} key
 */
export function tieChange(caster, key) {
  return { flags: { [MODULE]: { tie: JSON.stringify({ table: tableId(), caster, key }) } } };
}

/**
 * @param {string} caster
 * @param {string[]} running The keys of its effects.
 * @returns {ActiveEffect[]} The effects in play that are tied to one of the caster's which has ended.
 */
export function orphanedEffects(caster, running) {
  const bearers = actorsInPlay().flatMap((actor) => [actor, ...actor.items]);
  return bearers
    .flatMap((bearer) => bearer.effects.contents)
    .filter((effect) => {
      const tie = parseFlag(effect.flags?.[MODULE]?.tie);
      return tie?.caster === caster && tie.table === tableId() && !running.includes(tie.key);
    });
}
