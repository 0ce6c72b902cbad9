/** Tells the errors of an absent server or GM apart from refusals. */

/**
 * How the lower layers tell the user something. `once` shows a text only once until the page is reloaded.
 * @typedef {(level: "info" | "warn" | "error", text: string, options?: {permanent?: boolean}) => void} Show
 * @typedef {{show: Show, once: Show, failure: (error: unknown) => void}} Notices
 */

const AWAY = new Set(["away", "offline", "timeout", "no-lease", "behind", "stale", "storage", "limit", "not-paired"]);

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
