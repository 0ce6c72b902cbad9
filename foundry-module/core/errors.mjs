/** Tells an absent server or GM from a request that was heard and turned down. */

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
