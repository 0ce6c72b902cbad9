/**
 * The browser that changes hit points then sets or lifts Bloodied. When a write of Leywarden's and another land close
 * together, both browsers would, and Foundry would show the second an error. So the second leaves it to the first.
 */

import { OWN_WRITE } from "../core/ids.mjs";

const BLOODIED = "dnd5ebloodied000";
/** The first browser may have closed. */
const PATIENCE_MS = 5000;

export function leaveBloodiedToFirstWriter() {
  /** @type {WeakMap<Actor, {at: number, isOwn: boolean, isFollowed?: boolean}>} */
  const firstWrites = new WeakMap();
  const underWay = (/** @type {Actor} */ actor) => {
    const first = firstWrites.get(actor);
    return first && Date.now() - first.at < PATIENCE_MS ? first : undefined;
  };

  Hooks.on("updateActor", (actor, changes, options) => {
    if (!changes.system?.attributes?.hp) return;
    const [first, isOwn] = [underWay(actor), Boolean(options[OWN_WRITE])];
    const { value, effectiveMax } = actor.system.attributes.hp;
    const isBloodied = value <= effectiveMax * CONFIG.DND5E.bloodied.threshold;
    if (first) first.isFollowed ||= first.isOwn || isOwn;
    else if (effectiveMax && isBloodied !== actor.effects.has(BLOODIED))
      firstWrites.set(actor, { at: Date.now(), isOwn });
  });
  for (const verb of ["Create", "Delete"]) {
    Hooks.on(`pre${verb}ActiveEffect`, ({ id, parent }) => id !== BLOODIED || !underWay(parent)?.isFollowed);
    Hooks.on(
      `${verb.toLowerCase()}ActiveEffect`,
      ({ id, parent }) => void (id === BLOODIED && firstWrites.delete(parent)),
    );
  }
}
