/** Foundry's toasts. */

/** @import { Notices, Show } from "../core/errors.mjs" */

import { codeOf, messageOf } from "../core/errors.mjs";

/** @type {Show} */
export function notify(level, text, options) {
  // Foundry reads a toast's text as HTML.
  ui.notifications[level](text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), options);
}

/** @param {unknown} error */
export function notifyFailure(error) {
  // An error without a code is a bug, so its stack is logged for a report.
  if (!codeOf(error)) console.error(error);
  notify("error", messageOf(error));
}

/** @returns {Notices} */
export function createNotices() {
  const shown = new Set();
  /** @type {Show} */
  const once = (level, text, options) => {
    if (!shown.has(text)) notify(level, text, options);
    shown.add(text);
  };
  return { show: notify, once, failure: notifyFailure };
}
