/** Gives an actor back the flags and effects that the ledger says it has. The rest of its sheet stays as it is. */

/** @import { Update } from "../types/protocol.js" */

import { isAway } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { tagOf } from "../world/effect-tags.mjs";
import { casterId, stateChange, stateOf } from "../world/state.mjs";
import { reconcileEffects } from "./effects.mjs";

/**
 * @param {Actor} actor
 * @param {Update | undefined} update From the roster. Without one, whatever a table left on the actor is cleared.
 * @param {() => Promise<void>} guard
 */
export async function restore(actor, update, guard) {
  const caster = casterId(actor);
  const enchants = await reconcileEffects(actor, caster, update?.effects ?? [], guard).catch((error) => {
    if (isAway(error)) throw error;
    // An effect that Foundry will not take must not stop a cast. The next ruling tries again and tells the GM.
    console.error(error);
    return true;
  });
  if (update && hasState(actor, update)) return;
  await guard();
  const state = update && stateChange(actor, { caster, applied: update.previous, panel: update.panel, enchants });
  await actor.update(state ?? { [`flags.${MODULE}.state`]: "" }, { [MODULE]: true });
}

/**
 * A quick look, for before each command. It leaves out effects on items.
 * @param {Actor} actor
 * @param {Update} update
 */
export function isIntact(actor, update) {
  const isOn = (/** @type {string} */ key) =>
    actor.effects.some((/** @type {ActiveEffect} */ effect) => !effect.disabled && tagOf(effect)?.key === key);
  return hasState(actor, update) && (update.effects ?? []).every(({ key, item }) => item || isOn(key));
}

/**
 * @param {Actor} actor
 * @param {Update} update
 */
function hasState(actor, update) {
  const state = stateOf(actor);
  return state?.applied === update.previous && JSON.stringify(state.panel) === JSON.stringify(update.panel);
}
