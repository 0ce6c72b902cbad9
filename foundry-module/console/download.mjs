/** Saves one of the server's exports as a file. */

/** @import { Export } from "../types/protocol.js" */
/** @import { Table } from "./table.mjs" */

import { el } from "../views/dom.mjs";

const KEEP_MS = 60_000;

/**
 * @param {Table} table
 * @param {Export["format"]} format
 * @returns {Promise<string>} The file's name.
 */
export async function download(table, format) {
  /** @type {string[]} */
  const chunks = [];
  const file = await table.request({ type: "export", format }, { onPart: (chunk) => chunks.push(chunk.text) });
  const href = URL.createObjectURL(new Blob(chunks, { type: file.mime }));
  // The link is not added to the page, because Foundry would catch its click and open it in a new tab.
  el("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  return file.name;
}
