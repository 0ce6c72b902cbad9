/** The steps of a random table's row in the house rules, which use the names of the table's system. */

/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Table } from "../table.mjs" */

import { div, fill, problemLine } from "../../views/dom.mjs";
import { grammarOf } from "./grammar.mjs";
import { stepsEditor } from "./steps.mjs";

/** @type {(table: Table, system: string) => Slot["steps"]} */
export const rowSteps = (table, system) => (steps, slot) => {
  const problem = problemLine();
  const node = div("lw-row-steps", problem.node);
  problem.attempt(async () => {
    const [grammar, { words = [] }] = await Promise.all([grammarOf(table), table.request({ type: "sketch", system })]);
    fill(node, stepsEditor(steps, slot, { grammar, words: () => words }));
  });
  return node;
};
