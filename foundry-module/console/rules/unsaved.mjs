/** A GM's unsaved house rules outlive the console's window, and the browser asks before a reload drops them. */

/** @import { Connection } from "../../client/connection.mjs" */
/** @import { Table } from "../table.mjs" */
/** @import { Edits } from "./draft.mjs" */

/** @type {WeakMap<Connection, Edits>} */
const kept = new WeakMap();

/** @param {Table} table */
export function unsavedEdits({ connection }) {
  const edits = kept.get(connection) ?? /** @type {Edits} */ (new Map());
  if (!kept.has(connection)) window.addEventListener("beforeunload", (event) => edits.size && event.preventDefault());
  kept.set(connection, edits);
  return edits;
}
