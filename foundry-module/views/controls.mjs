/** Small pieces that Foundry's windows and the console both use. */

/** @import { Words } from "../types/protocol.js" */
/** @import { Child } from "./dom.mjs" */

import { el } from "./dom.mjs";
import { t, words } from "./text.mjs";

/** @typedef {Array<[value: string, label: string]>} Options */

/**
 * @param {string} name
 * @param {Options} options
 * @param {string} value
 * @param {(value: string) => unknown} [onChange]
 * @param {Record<string, any>} [attrs]
 */
export function select(name, options, value, onChange, attrs) {
  const node = el("select", { name, onchange: () => onChange?.(node.value), ...attrs });
  setOptions(node, options, value);
  return node;
}

/**
 * @param {HTMLSelectElement} node
 * @param {Options} options
 * @param {string} [value]
 */
export function setOptions(node, options, value = node.value) {
  const shown = [...node.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(shown) !== JSON.stringify(options)) node.replaceChildren(...optionNodes(options));
  node.value = options.some(([each]) => each === value) ? value : (options[0]?.[0] ?? "");
}

/**
 * @param {string} label
 * @param {Child} control
 */
export function labelled(label, control) {
  return el("label", { class: "lw-stack" }, label, control);
}

/**
 * @param {HTMLInputElement} box One for a whole number, with a `min` and a `max`.
 * @returns {string} Empty if its value fits.
 */
export function numberFault({ value, min, max }) {
  const typed = value === "" ? NaN : Number(value);
  const fits = Number.isInteger(typed) && typed >= Number(min) && typed <= Number(max);
  return fits ? "" : t("Type a whole number from {least} to {most}.", { least: min, most: max });
}

/** @type {(box: HTMLElement, label: string) => HTMLElement} */
export const tickBox = (box, label) => el("label", { class: "lw-check" }, box, label);

/** @type {(lines: Words[], tag?: "ul" | "ol", attrs?: object) => HTMLElement} */
export const textList = (lines, tag = "ul", attrs = {}) =>
  el(tag, attrs, ...lines.map((line) => el("li", null, words(line))));

/** @type {(options: Options) => HTMLElement[]} */
export const optionNodes = (options) => options.map(([value, label]) => el("option", { value }, label));

/** @type {(title: string) => HTMLElement} */
export const formHead = (title) => el("header", { class: "lw-form-head" }, el("h3", { class: "lw-title" }, title));

/** @type {(body: Child, footer: Child, label?: string) => HTMLElement} A dialog laid out like the server's forms. */
export const dialogBody = (body, footer, label) =>
  el("div", { class: "leywarden lw-form", "aria-label": label }, body, el("footer", { class: "lw-footer" }, footer));

/** @param {number} at Milliseconds since 1970. */
export function moment(at) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return el(
    "time",
    { datetime: date.toISOString(), title: WITH_ZONE.format(date) },
    (today ? TIME : DATE_AND_TIME).format(date),
  );
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const WITH_ZONE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
