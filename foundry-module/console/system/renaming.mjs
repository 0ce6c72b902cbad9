/** Gives a counter, table or the like another name, in every step, formula and text that uses it. */

/** @import { Schema } from "../rules/schema.mjs" */
/** @import { Definition } from "./draft.mjs" */
/** @import { Grammar } from "./grammar.mjs" */

import { resolve } from "../rules/schema.mjs";
import { FORMULAS } from "./keys.mjs";

/** Text in quotes, or a name that is neither a part after a dot nor a function. */
const TOKENS = /"[^"]*"|'[^']*'|(?<![\w.])([a-z_]\w*)(?!\w|\s*\()/gi;

/** @type {(definition: Definition, grammar: Grammar, kind: string, from: string, to: string) => Definition} */
export function renamed(definition, grammar, kind, from, to) {
  const isInFormulas = ["counter", "option", "setting", "value"].includes(kind);
  /** @param {string} formula */
  const inFormula = (formula) =>
    isInFormulas ? formula.replace(TOKENS, (token, name) => (name?.toLowerCase() === from ? to : token)) : formula;

  /** @type {(value: any, unresolved: Schema | undefined) => any} */
  function walk(value, unresolved) {
    const schema = resolve(unresolved ?? {}, grammar.$defs);
    const { holds, widget, items, properties, additionalProperties } = schema;
    if (Array.isArray(value))
      return value.map((each) => walk(each, widget === "steps" ? grammar.steps[each.do] : items));
    if (value && typeof value === "object") {
      // The default of a choice is one of its choices, and no formula.
      const isPlain = (/** @type {string} */ key) => key === "default" && value.kind === "choice";
      const inner = (/** @type {string} */ key) =>
        isPlain(key) ? {} : (properties?.[key] ?? (additionalProperties || {}));
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, walk(each, inner(key))]));
    }
    if (typeof value !== "string") return value;
    if (holds === "text") return value.replace(/\{[^{}]*\}/g, inFormula);
    if (FORMULAS.includes(holds)) return inFormula(value);
    return value === from && (holds === kind || (holds === "choice" && isInFormulas)) ? to : value;
  }

  const changed = walk(definition, grammar);
  const parts = Object.entries(changed[kind]).map(([name, part]) => [name === from ? to : name, part]);
  return { ...changed, [kind]: Object.fromEntries(parts) };
}
