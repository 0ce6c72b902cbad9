/** Translation. The English template is the key, for the module's own text and the server's alike. */

/** @import { Words } from "../types/protocol.js" */

/** @type {(key: string) => string | undefined} */
let lookUp = () => undefined;

/** @param {(key: string) => string | undefined} translator Gives the translation under a key of the language file. */
export function setTranslator(translator) {
  lookUp = translator;
}

/**
 * Translate a template and fill its {placeholders}. Pass a double-quoted literal, so that it can be collected.
 * "(s)" is a plural ending, left out when the value before it is 1.
 * @param {string} template
 * @param {Record<string, Words | number>} [values]
 * @param {number} [count] Decides a plural ending that no value comes before.
 * @returns {string}
 */
export function t(template, values = {}, count) {
  // Foundry reads a dot in a key as nesting.
  const translated = lookUp(template.replaceAll(".", "_"));
  let last = String(count ?? "");
  return (typeof translated === "string" ? translated : template).replace(/\{(\w+)\}|\(s\)/g, (whole, name) => {
    if (name === undefined) return last === "1" ? "" : "s";
    return (last = Object.hasOwn(values, name) ? words(values[name]) : whole);
  });
}

/**
 * @param {Words | number | undefined} text From the server: translatable, or a user's own.
 * @returns {string}
 */
export function words(text) {
  return Array.isArray(text) ? t(text[0], text[1]) : String(text ?? "");
}

/**
 * What an amount is counted in, singular if the amount is 1.
 * @param {number} amount
 * @param {Words | undefined} text The unit's name.
 */
export function unitOf(amount, text) {
  return Array.isArray(text) ? t(text[0], text[1], amount) : words(text);
}
