/** The server's dice as data for Foundry's rolls. */

/** @import { Dice, Row } from "../types/protocol.js" */

/** Finds each die of a formula, with its size as the one group. */
export const DIE = /(?<![a-z])d(\d+)/gi;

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
    const [modifiers, results] = [modifiersOf(dice), resultsOf(dice)];
    const sum = results.reduce((sum, { result, active, count }) => sum + (active ? (count ?? result) : 0), 0);
    const number = results.length - Number(Boolean(dice.rerolled));
    const term = { class: "Die", number, faces: dice.size, modifiers, results };
    add(term, `${number}d${dice.size}${modifiers.join("")}`, sum, dice.negative);
  }
  if (row.bonus) addNumber(row.bonus);
  return { class: "Roll", formula: formula.join(" "), total: row.total ?? total, evaluated: true, options: {}, terms };
}

/**
 * Each face with what became of it, in the shape of Foundry's results.
 * @param {Dice} dice
 * @returns {Array<{result: number, active: boolean, discarded?: true, rerolled?: true, count?: number}>}
 */
export function resultsOf({ faces, keep = "all", rerolled, counts_as: count }) {
  const replaced = rerolled ? faces.indexOf(1) : -1;
  const standing = faces.filter((_, index) => index !== replaced);
  const best = keep === "highest" ? Math.max(...standing) : Math.min(...standing);
  const kept = faces.findIndex((face, index) => face === best && index !== replaced);
  return faces.map((result, index) => {
    if (index === replaced) return { result, active: false, rerolled: true };
    if (keep !== "all" && index !== kept) return { result, active: false, discarded: true };
    return count ? { result, active: true, rerolled: true, count } : { result, active: true };
  });
}

/** @param {Dice} dice */
function modifiersOf(dice) {
  const { result = 0, count } = resultsOf(dice).find(({ active }) => active) ?? {};
  const bound = count ? [`${count > result ? "min" : "max"}${count}`] : [];
  return [...(dice.rerolled ? ["r1=1"] : []), ...KEEP[dice.keep ?? "all"], ...bound];
}
