/** dnd5e's long rest stores the lower level of exhaustion and then changes its effect. A tab may close in between. */

import { until } from "../core/timing.mjs";
import { finishRepairs } from "../dnd5e/crossings.mjs";
import { finishExhaustion } from "../dnd5e/deltas.mjs";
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
  await finishRepairs();
  if (await until(() => !halfDoneRest(actor), RESTING_MS)) return;
  await guard();
  await finishExhaustion(actor);
}

/**
 * dnd5e starts from the level that is shown, so a second rest would only repeat the first.
 * @type {(actor: Actor, rest: {length: string}) => object | undefined} For a rest that is about to be stored.
 */
export function afterHalfDoneRest(actor, { length }) {
  if (length !== "long" || !halfDoneRest(actor)) return undefined;
  return { "system.attributes.exhaustion": Math.max(0, actor._source.system.attributes.exhaustion - 1) };
}
