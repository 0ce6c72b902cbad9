/** Tells the errors of an absent server or GM apart from refusals. */

import { pause } from "./timing.mjs";

/**
 * How the layers below the user interface tell the user something.
 * @typedef {(text: string, options?: {once?: boolean, permanent?: boolean}) => void} Show `once` lasts until a reload.
 * @typedef {{info: Show, warn: Show, error: Show, failure: (error: unknown) => void}} Notices
 */

const AWAY = new Set([
  "away",
  "cancelled",
  "offline",
  "timeout",
  "no-lease",
  "behind",
  "stale",
  "storage",
  "limit",
  "not-paired",
]);

/** @param {unknown} error */
export function codeOf(error) {
  return /** @type {{code?: string} | undefined} */ (error)?.code ?? "";
}

/** @param {unknown} error */
export function messageOf(error) {
  return String(/** @type {{message?: string} | undefined} */ (error)?.message ?? error);
}

/**
 * Whether the same request may succeed later. It may also have been ruled on already.
 * @param {unknown} error
 */
export function isAway(error) {
  return AWAY.has(codeOf(error));
}

/**
 * The server answers `behind` until the sheets have every earlier ruling on them, which is usually soon.
 * @type {<T>(send: () => Promise<T>, patience?: {tries?: number, pauseMs?: number}) => Promise<T>}
 */
export async function retryWhileBehind(send, { tries = 8, pauseMs = 250 } = {}) {
  for (; ; await pause(pauseMs)) {
    try {
      return await send();
    } catch (error) {
      if (codeOf(error) !== "behind" || !--tries) throw error;
    }
  }
}
