/**
 * The world time that dnd5e adds for rests. A rest is reported with its own length, so the clock must say which of its
 * seconds those are. They are noted in the world, because the GM who ran the rest may have neither lease nor server.
 */

/** @import { Notices } from "../core/errors.mjs" */

import { whole } from "../dnd5e/fields.mjs";
import { listenForRestTime } from "../dnd5e/harm.mjs";
import { isSetUp } from "../world/governed.mjs";
import { restTime } from "../world/records.mjs";
import { worldTime } from "../world/state.mjs";

const MOST_KEPT = 100;

/** @param {Notices} notices */
export function noteRestTime(notices) {
  listenForRestTime((seconds) => {
    if (!isSetUp()) return;
    /** @type {[number, number]} */
    const stretch = [worldTime(), worldTime() + seconds];
    restTime
      .update((old) => ({ stretches: [...(old?.stretches ?? []), stretch].slice(-MOST_KEPT) }))
      .catch(notices.failure);
  });
}

/** @type {(since: number, time: number) => number} */
export function restedBetween(since, time) {
  const shares = (restTime.value?.stretches ?? []).map(([from, to]) => Math.min(to, time) - Math.max(from, since));
  return whole(shares.reduce((sum, seconds) => sum + Math.max(0, seconds), 0));
}

/** @param {number} time Up to which the server has heard the clock. */
export async function forgetRestTime(time) {
  if (!restTime.value?.stretches.some(([from]) => from < time)) return;
  await restTime.update((old) => ({
    stretches: (old?.stretches ?? []).flatMap(([from, to]) => (to > time ? [[Math.max(from, time), to]] : [])),
  }));
}
