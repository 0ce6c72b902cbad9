/** What a definition may hold. All of it comes from the server, so a new step needs no code here. */

/** @import { Word } from "../../types/protocol.js" */
/** @import { Schema } from "../rules/schema.mjs" */
/** @import { Table } from "../table.mjs" */

import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";

/**
 * @typedef {object} Grammar
 * @property {Record<string, Schema>} properties The keys of a definition.
 * @property {Schema} $defs
 * @property {Record<string, Schema>} steps By their `do`, in the order of the menu.
 * @property {Array<{title: string, description: string, in_additions?: string, keys: string[]}>} sections
 * @property {Record<string, string>} members What some choices are called.
 */
/**
 * @typedef {object} Language The grammar, with the names of one system.
 * @property {Grammar} grammar
 * @property {() => Word[]} words
 * @property {(kind: string) => Promise<string | undefined>} [declare] Asks for a new counter or the like.
 */

/** @type {WeakMap<Table, Grammar>} */
const known = new WeakMap();

/** @type {(table: Table) => Promise<Grammar>} */
export async function grammarOf(table) {
  const grammar = known.get(table) ?? (await table.request({ type: "grammar" })).schema;
  known.set(table, grammar);
  return grammar;
}

/** @param {string} [text] Of the grammar's, which a language file may hold. */
export const said = (text = "") => t(text);

/** @type {(grammar: Grammar, member: string) => string} */
export function memberLabel({ members }, member) {
  if (!member) return t("None");
  return Object.hasOwn(members, member) ? said(members[member]) : titleCase(member);
}
