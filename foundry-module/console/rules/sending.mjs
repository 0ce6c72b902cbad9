/** Sends house rules to the server, in pieces if one message might not hold them. */

/** @import { Configure } from "../../types/protocol.js" */
/** @import { Context } from "../tab.mjs" */

/** A message holds 1 MiB, and JSON may need six bytes for a character. No character is cut in two. */
const PIECE = /[^]{1,150000}/gu;
const LARGE_RULES_MS = 60_000;

/**
 * @param {Context["table"]} table
 * @param {Omit<Configure, "id" | "type" | "by">} change It has a `document` or a `toml`.
 */
export async function sendRules(table, { document, toml, ...details }) {
  const message = /** @type {const} */ ({ type: "configure", by: table.by, ...details });
  const pieces = (toml ?? JSON.stringify(document)).match(PIECE) ?? [];
  if (pieces.length <= 1) return table.request({ ...message, document, toml });
  for (const [piece, text] of pieces.entries()) await table.request({ type: "upload", piece, text });
  return table.request({ ...message, uploaded: toml == null ? "document" : "toml" }, { timeout: LARGE_RULES_MS });
}
