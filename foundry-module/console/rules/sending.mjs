/** Sends house rules and files to the server, in pieces that fit its messages. */

/** @import { Asking } from "../../client/connection.mjs" */
/** @import { Configure, ReadRandomTable, Sketch, TablePreview } from "../../types/protocol.js" */
/** @import { Table } from "../table.mjs" */

/** A message holds 1 MiB, and base64 takes four characters for three bytes. */
const PIECE_BYTES = 600_000;
const LARGE_FILE_MS = 60_000;

/**
 * The server keeps one upload for each connection, so they take turns.
 * @type {WeakMap<Table, Promise<unknown>>}
 */
const lastUpload = new WeakMap();

/**
 * @param {Table} table
 * @param {Omit<Configure, "id" | "type" | "by" | "toml"> & {file?: Blob}} change It has a `document`, a `definition` or
 *   a TOML `file`.
 */
export function sendRules(table, { file, ...change }) {
  return send(
    table,
    { type: "configure", by: table.by, ...change },
    change.definition ? "definition" : "document",
    file,
  );
}

/**
 * @param {Table} table
 * @param {Pick<Sketch, "definition" | "system"> & {file?: Blob}} what
 */
export function sendDraft(table, { file, ...what }) {
  return send(table, { type: "sketch", ...what }, "definition", file);
}

/**
 * @param {Table} table
 * @param {any} message
 * @param {string} field The one that may be too large for a message.
 * @param {Blob} [file]
 */
function send(table, message, field, file) {
  if (file) return afterUpload(table, file, { ...message, uploaded: "toml" });
  const json = new Blob([JSON.stringify(message[field] ?? null)]);
  if (json.size <= PIECE_BYTES) return table.request(message, { timeout: LARGE_FILE_MS });
  return afterUpload(table, json, { ...message, [field]: undefined, uploaded: field });
}

/**
 * Files go as bytes, since only the server works out how they were saved.
 * @param {Table} table
 * @param {Blob[]} files
 * @param {Pick<ReadRandomTable, "layout" | "effects">} how
 * @returns {Promise<TablePreview>}
 */
export async function previewTable(table, files, how) {
  const sizes = files.map((file) => file.size);
  return (await afterUpload(table, new Blob(files), { type: "readtable", sizes, ...how })).preview;
}

/**
 * @param {Table} table
 * @param {Blob} whole
 * @param {Asking} message
 */
function afterUpload(table, whole, message) {
  const inPieces = async () => {
    for (let piece = 0; !piece || piece * PIECE_BYTES < whole.size; piece++) {
      const bytes = new Uint8Array(await whole.slice(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES).arrayBuffer());
      const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      await table.request({ type: "upload", piece, data });
    }
    return table.request(message, { timeout: LARGE_FILE_MS });
  };
  const sent = (lastUpload.get(table) ?? Promise.resolve()).then(inPieces, inPieces);
  lastUpload.set(table, sent);
  return sent;
}
