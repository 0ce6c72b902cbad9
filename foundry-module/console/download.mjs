/** Saves one of the server's exports as a file. */

/** @import { Export } from "../types/protocol.js" */
/** @import { Table } from "./table.mjs" */

import { saveFile } from "../views/files.mjs";

/**
 * @param {Table} table
 * @param {Export["format"]} format
 * @returns {Promise<string>} The file's name.
 */
export async function download(table, format) {
  /** @type {string[]} */
  const chunks = [];
  const file = await table.request({ type: "export", format }, { onPart: (chunk) => chunks.push(chunk.text) });
  saveFile(file.name, new Blob(chunks, { type: file.mime }));
  return file.name;
}
