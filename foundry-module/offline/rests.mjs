/** dnd5e's long rest stores the lower level of exhaustion and then changes its effect. A tab may close in between. */

import { until } from "../core/timing.mjs";
import { finishExhaustion } from "../dnd5e/deltas.mjs";
import { flaggedActors } from "../world/state.mjs";
import { queueOf } from "./queue.mjs";

/** How long the browser that ran the rest gets to finish it. */
const RESTING_MS = 1000;

/**
 * @param {Actor} actor
 * @returns {import("./queue.mjs").Entry | undefined} The rest's entry, which was stored together with the level.
 */
function halfDoneRest(actor) {
  const stored = actor._source.system.attributes?.exhaustion;
  if (actor.system.attributes?.exhaustion !== stored + 1) return undefined;
  return queueOf(actor).findLast(({ command }) => command?.kind === "rest" && command.length === "long");
}

/** @type {(actor: Actor, guard: () => Promise<void>) => Promise<void>} For the GM's browser, before it writes a ruling. */
export async function finishRest(actor, guard) {
  if (await until(() => !halfDoneRest(actor), RESTING_MS)) return;
  await guard();
  await finishExhaustion(actor);
}

/** Finishes what this user's tab was in the middle of when it was last closed. */
export async function finishOwnRests() {
  for (const actor of flaggedActors()) {
    if (actor.isOwner && halfDoneRest(actor)?.user === game.user.id) await finishExhaustion(actor);
  }
}
