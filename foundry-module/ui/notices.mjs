/** Foundry's toasts. */

import { codeOf, messageOf } from "../core/errors.mjs";

/** @typedef {"info" | "warn" | "error"} Level */

const told = new Set();

/**
 * @param {Level} level
 * @param {string} text
 * @param {{permanent?: boolean}} [options]
 */
export function notify(level, text, options) {
  // A toast is HTML.
  ui.notifications[level](text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), options);
}

/**
 * Once until the page is reloaded.
 * @param {Level} level
 * @param {string} text
 * @param {{permanent?: boolean}} [options]
 */
export function notifyOnce(level, text, options) {
  if (!told.has(text)) notify(level, text, options);
  told.add(text);
}

/** @param {unknown} error */
export function notifyFailure(error) {
  // One without a code is a bug, and its stack belongs in a report.
  if (!codeOf(error)) console.error(error);
  notify("error", messageOf(error));
}
