/** The server's dice as data for Foundry's rolls. */

/** @import { Dice, Row } from "../types/protocol.js" */

const KEEP = { all: [], highest: ["kh"], lowest: ["kl"] };

/**
 * @param {Row} row One with dice.
 * @returns {{class: string, formula: string, total: number, evaluated: true, options: object, terms: any[]}}
 */
export function rollData(row) {
  /** @type {any[]} */
  const terms = [];
  /** @type {string[]} */
  const formula = [];
  let total = 0;
  /** @type {(term: object, text: string, value: number, negative?: boolean) => void} */
  const add = (term, text, value, negative) => {
    if (terms.length) {
      terms.push({ class: "OperatorTerm", operator: negative ? "-" : "+", options: {}, evaluated: true });
      formula.push(negative ? "-" : "+");
    }
    terms.push({ options: {}, evaluated: true, ...term });
    formula.push(text);
    total += negative ? -value : value;
  };
  /** @param {number} value */
  const addNumber = (value) =>
    add({ class: "NumericTerm", number: Math.abs(value) }, String(Math.abs(value)), Math.abs(value), value < 0);

  if (row.dice?.[0].negative) addNumber(0);
  for (const dice of row.dice ?? []) {
    const [modifiers, results] = [KEEP[dice.keep ?? "all"], resultsOf(dice)];
    const sum = results.reduce((sum, { result, active }) => sum + (active ? result : 0), 0);
    const term = { class: "Die", number: results.length, faces: dice.size, modifiers, results };
    add(term, `${results.length}d${dice.size}${modifiers.join("")}`, sum, dice.negative);
  }
  if (row.bonus) addNumber(row.bonus);
  return { class: "Roll", formula: formula.join(" "), total: row.total ?? total, evaluated: true, options: {}, terms };
}

/** @param {Dice} dice */
export function resultsOf({ faces, keep = "all" }) {
  const kept = faces.indexOf(keep === "highest" ? Math.max(...faces) : Math.min(...faces));
  return faces.map((result, index) =>
    keep === "all" || index === kept ? { result, active: true } : { result, active: false, discarded: true },
  );
}
