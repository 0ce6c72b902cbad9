/** The steps of a random table's row in the house rules, which use the names of the table's system. */

/** @import { Word } from "../../types/protocol.js" */
/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Table } from "../table.mjs" */
/** @import { Step } from "./step-tree.mjs" */

import { div, problemLine } from "../../views/dom.mjs";
import { PAUSE_MS } from "./draft.mjs";
import { markFault } from "./faults.mjs";
import { grammarOf } from "./grammar.mjs";
import { refreshNames } from "./keys.mjs";
import { stepsEditor } from "./steps.mjs";

/** @type {(table: Table, system: string, setting: string) => Slot["steps"]} */
export const rowSteps = (table, system, setting) => (steps, slot) => {
  const problem = problemLine();
  const node = div("lw-row-steps", problem.node);
  let words = /** @type {Word[]} */ ([]);
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  async function check() {
    const asked = steps;
    const reply = await table.request({ type: "sketch", system, table: setting, steps });
    if (asked !== steps) return;
    words = reply.words ?? words;
    refreshNames(node);
    markFault(node, reply.fault && { ...reply.fault, path: [slot.name, ...reply.fault.path] });
  }

  /** @param {Step[]} changed */
  function onChange(changed) {
    slot.onChange((steps = changed));
    clearTimeout(timer);
    timer = setTimeout(() => problem.attempt(check), PAUSE_MS);
  }

  problem.attempt(async () => {
    const [grammar] = await Promise.all([grammarOf(table), check()]);
    node.append(stepsEditor(steps, { ...slot, onChange }, { grammar, words: () => words }));
    if (steps?.length) await check();
  });
  return node;
};
