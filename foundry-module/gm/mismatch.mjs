/** Notices that the world and the ledger disagree, as after restoring a backup of either. */

/** @import { Caster, Update } from "../types/protocol.js" */

import { MODULE } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { t } from "../views/text.mjs";
import { actorFor, actorsInPlay, stateChange, stateOf } from "../world/state.mjs";
import { reconcileEffects } from "./effects.mjs";

/** @typedef {{actor: Actor, update?: Update}} Mismatched Without an update, the ledger has never heard of it. */

export class LedgerMismatch extends Error {
  code = "stale";

  /** @param {string[]} names */
  constructor(names) {
    super(t("This world and the server's ledger disagree, and the GM has to decide what to do."));
    this.names = names;
  }
}

/**
 * @param {Caster[]} casters
 * @param {number} confirmed
 * @returns {Mismatched[]}
 */
export function mismatchedCasters(casters, confirmed) {
  const known = new Set(casters.map((caster) => caster.actor));
  const strangers = actorsInPlay().filter((actor) => {
    const state = actor === originalOf(actor) && stateOf(actor);
    return state && !known.has(state.caster);
  });
  const mismatched = casters.flatMap(({ update }) => {
    const actor = actorFor(update.actor);
    const applied = stateOf(actor)?.applied ?? 0;
    const differs = applied > update.previous || (applied < update.previous && update.previous <= confirmed);
    return actor && differs ? [{ actor, update }] : [];
  });
  return [...mismatched, ...strangers.map((actor) => ({ actor }))];
}

/**
 * Copies the magic state from the ledger, and leaves the rest of each sheet as it is.
 * @param {Mismatched[]} mismatched
 * @param {() => Promise<void>} guard
 */
export async function adoptLedger(mismatched, guard) {
  for (const { actor, update } of mismatched) {
    const caster = update?.actor ?? stateOf(actor)?.caster ?? actor.uuid;
    const enchants = await reconcileEffects(actor, caster, update?.effects ?? [], guard);
    await guard();
    const state = update && stateChange(actor, { caster, applied: update.previous, panel: update.panel, enchants });
    await actor.update(state ?? { [`flags.${MODULE}.state`]: "" });
  }
}
