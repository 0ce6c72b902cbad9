/** Foundry's toasts. */

/** @import { Notices, Show } from "../core/errors.mjs" */

import { codeOf, messageOf } from "../core/errors.mjs";

/** @returns {Notices} */
export function createNotices() {
  const shown = new Set();
  /** @type {(level: string) => Show} */
  const at = (level) => (text, options) => {
    if (options?.once && shown.has(text)) return;
    if (options?.once) shown.add(text);
    // Foundry reads a toast's text as HTML.
    ui.notifications[level](text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), {
      permanent: options?.permanent ?? false,
    });
  };
  const failure = (/** @type {unknown} */ error) => {
    if (codeOf(error) === "cancelled") return;
    // An error without a code is a bug, so its stack is logged for a report.
    if (!codeOf(error)) console.error(error);
    at("error")(messageOf(error));
  };
  return { info: at("info"), warn: at("warn"), error: at("error"), failure };
}
