/** Tells the ledger where a caster's enchantments are, when their items have changed hands or got new ids. */

/** @import { Imports } from "../offline/imports.mjs" */
/** @import { Effect } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */

import { find } from "../core/ids.mjs";
import { namesakes, storedName } from "../dnd5e/gear.mjs";
import { enchantmentsBy, tagOf } from "../world/effect-tags.mjs";
import { asUser, casterId } from "../world/state.mjs";
import { submit } from "./requests.mjs";

/**
 * @param {Lease} lease
 * @param {Actor} actor
 * @param {Imports} imports
 */
export async function followGear(lease, actor, imports) {
  const effects = (lease.roster.casters.get(casterId(actor))?.effects ?? []).filter(({ item }) => item);
  /** By the uuid that the ledger has. Two effects on one sword stay together, and two daggers stay apart. */
  const places = new Map(effects.map(({ item }) => [item, find(item)]));

  const lookFor = (/** @type {Effect} */ { key, item, item_name }) => {
    const taken = [...places.values()];
    const namesake = namesakes(item, item_name).find((each) => !taken.includes(each) && imports.mayReplace(each));
    const copy = enchantmentsBy(casterId(actor), actor).find((each) => tagOf(each)?.key === key)?.parent;
    // A copy that someone else had before the import, as a duplicate of the actor would, was not handed over.
    const predates = copy && namesake && copy.actor !== namesake.actor && imports.swept(namesake.actor, copy);
    return predates ? namesake : (copy ?? namesake);
  };
  for (const effect of effects) {
    const item = places.get(effect.item) ?? lookFor(effect);
    places.set(effect.item, item);
    if (!item || (item.uuid === effect.item && storedName(item) === effect.item_name)) continue;
    const moved = { effect: effect.key, item: item.uuid, item_name: storedName(item) };
    await submit(lease, { by: asUser(game.user), actor, command: { kind: "trigger", event: "moved", ...moved } });
  }
}
