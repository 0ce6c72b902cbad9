/** Ends a caster's concentration for a ruling, and puts it back for an override. */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { identifierOf } from "./fields.mjs";

/** @typedef {{ruling: string, spell: string, data: any}} Ended An effect's data, with the key of the ruling that ended it. */

const MOST_KEPT = 4;

/**
 * @param {Actor} actor
 * @returns {Array<{spell: string, effect: ActiveEffect}>} `spell` is empty for a status that a user set by hand.
 */
export function concentrationOf(actor) {
  return [...(actor.concentration?.effects ?? [])].map((effect) => {
    const { id, data } = effect.flags?.dnd5e?.item ?? {};
    const item = actor.items.get(id) ?? (data?.system && new CONFIG.Item.documentClass(data, { parent: actor }));
    return { spell: item ? identifierOf(item) : "", effect };
  });
}

/** @type {(actor: Actor) => Ended[]} */
function endedOn(actor) {
  const ended = parseFlag(actor.flags?.[MODULE]?.ended);
  return Array.isArray(ended) ? ended : [];
}

/**
 * @param {Actor} actor
 * @param {string[]} spells
 * @param {string} ruling
 */
export async function endConcentration(actor, spells, ruling) {
  for (const { spell, effect } of concentrationOf(actor).filter(({ spell }) => spells.includes(spell))) {
    const others = endedOn(actor).filter((each) => each?.data?._id !== effect.id);
    const kept = [...others, { ruling, spell, data: effect.toObject() }].slice(-MOST_KEPT);
    await actor.setFlag(MODULE, "ended", JSON.stringify(kept));
    await actor.endConcentration(effect);
  }
}

/**
 * The effect keeps its id, so the spell's card can tie effects to it again. One that was begun since is left in place.
 * @param {Actor} actor
 * @param {string[]} spells
 * @param {string} ruling
 */
export async function restoreConcentration(actor, spells, ruling) {
  for (const { data } of endedOn(actor).filter((each) => each?.ruling === ruling && spells.includes(each.spell))) {
    const hasRoom = actor.concentration.effects.size < actor.system.attributes.concentration.limit;
    if (hasRoom && !actor.effects.has(data?._id))
      await actor.createEmbeddedDocuments("ActiveEffect", [data], { keepId: true });
  }
}

/** @type {WeakSet<object>} */
const forgiving = new WeakSet();

/**
 * dnd5e picks the spell to drop at the click. While the cast waited, a ruling or another owner may have ended or replaced
 * it, and dnd5e would give up on a cast that is paid for.
 * @param {Actor} actor
 * @param {{end?: string}} choice From the use's configuration.
 */
export function makeRoomToConcentrate(actor, choice) {
  const running = [...actor.concentration.effects].map(({ id }) => id);
  if (!running.includes(choice.end))
    choice.end = running.length >= actor.system.attributes.concentration.limit ? running[0] : undefined;

  // They may also end it in the very moment that dnd5e does, which then throws before it has posted its card.
  const prototype = Object.getPrototypeOf(actor);
  if (!choice.end || forgiving.has(prototype)) return;
  forgiving.add(prototype);
  const end = prototype.endConcentration;
  prototype.endConcentration = function (/** @type {any} */ target, /** @type {any[]} */ ...rest) {
    return end.call(this, target, ...rest).catch((/** @type {unknown} */ error) => {
      if (!target || this.effects.has(target.id ?? target)) throw error;
      return [];
    });
  };
}
