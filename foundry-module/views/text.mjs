/** Translation. The English template is the key, for the module's own text and the server's alike. */

/** @import { Words } from "../types/protocol.js" */

/**
 * A translation is a text, or an object with one for each plural category of its language.
 * @type {{language: string, lookUp: (key: string) => any}}
 */
let translator = { language: "en", lookUp: () => undefined };

const HOLES = /\{(\w+)\}|\(s\)/g;

/** @param {typeof translator} chosen Its `lookUp` gives what the language file has under a key. */
export function setTranslator(chosen) {
  translator = chosen;
}

/**
 * Translate a template and fill its {placeholders}. Pass a double-quoted literal, so that it can be collected.
 * "(s)" is an English plural ending, left out when the value before it is 1.
 * @param {string} template
 * @param {Record<string, Words | number>} [values]
 * @param {number} [count] Decides a plural ending that no value comes before.
 * @returns {string}
 */
export function t(template, values = {}, count) {
  // Foundry reads a dot in a key as nesting.
  let text = translator.lookUp(template.replaceAll(".", "_"));
  for (const amount of text && typeof text === "object" ? countsIn(template, values, count) : []) {
    if (typeof text === "object")
      text = text?.[new Intl.PluralRules(translator.language).select(amount)] ?? text?.other;
  }
  let last = String(count ?? "");
  return (typeof text === "string" ? text : template).replace(HOLES, (whole, name) => {
    if (name === undefined) return last === "1" ? "" : "s";
    return (last = Object.hasOwn(values, name) ? words(values[name]) : whole);
  });
}

/**
 * The amounts that choose a plural form: the value before each "(s)", or without one, each number in the text.
 * @type {(template: string, values: Record<string, unknown>, count?: number) => number[]}
 */
function countsIn(template, values, count) {
  const names = [...template.matchAll(HOLES)].map((hole) => hole[1]);
  const before = (/** @type {number} */ index) => values[names.slice(0, index).findLast(Boolean) ?? ""] ?? count;
  const endings = names.flatMap((name, index) => (name ? [] : Number(before(index))));
  const numbers = names.map((name) => values[name]).filter((value) => typeof value === "number");
  return endings.length ? endings : [...numbers, Number(count)];
}

/**
 * @param {Words | number | undefined} text From the server: translatable, or a user's own.
 * @returns {string}
 */
export function words(text) {
  return Array.isArray(text) ? t(text[0], text[1]) : String(text ?? "");
}

/**
 * What an amount is counted in, in the plural form that suits the amount.
 * @param {number} amount
 * @param {Words | undefined} text The unit's name.
 */
export function unitOf(amount, text) {
  return Array.isArray(text) ? t(text[0], text[1], amount) : words(text);
}
