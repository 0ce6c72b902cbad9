/** Small pieces that several tabs use. */

/** @import { Child } from "../views/dom.mjs" */

import { button, el, fill } from "../views/dom.mjs";
import { sigil } from "./icons.mjs";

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
  if (JSON.stringify(shown) !== JSON.stringify(options))
    node.replaceChildren(...options.map(([value, label]) => el("option", { value }, label)));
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
 * @param {string} name
 * @param {string} label
 * @param {(text: string) => unknown} onInput Gets the text in lower case.
 */
export function searchBox(name, label, onInput) {
  const oninput = () => onInput(node.value.trim().toLowerCase());
  const node = el("input", { type: "search", name, placeholder: label, "aria-label": label, maxlength: 200, oninput });
  return node;
}

/**
 * @param {string} title
 * @param {string} advice
 */
export function emptyState(title, advice) {
  return el("div", { class: "lw-empty" }, sigil(0), el("h3", { class: "lw-title" }, title), el("p", null, advice));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function box(title, ...children) {
  return el("section", { class: "lw-box" }, el("h3", { class: "lw-eyebrow" }, title), children);
}

/**
 * Gives a function that redraws a node only when its data differs, and never under a GM's typing.
 * @param {HTMLElement} node
 * @returns {(data: unknown, draw: () => Child) => void}
 */
export function redrawer(node) {
  let drawn = "";
  let postponed = () => {};
  // Focus has to arrive at its next control before that is replaced.
  node.addEventListener("focusout", () => setTimeout(() => postponed()));
  return function redraw(data, draw) {
    postponed = () => {};
    const wanted = JSON.stringify(data);
    if (wanted === drawn) return;
    if (node.querySelector("[data-typing]")) return void (postponed = () => redraw(data, draw));
    drawn = wanted;
    fill(node, draw());
  };
}

/**
 * A button that asks for a file.
 * @param {string} label
 * @param {string} action Also the name of its input.
 * @param {string} accept
 * @param {(file: File) => unknown} onFile
 */
export function fileButton(label, action, accept, onFile) {
  const onchange = (/** @type {Event} */ event) => {
    event.stopPropagation();
    const file = input.files?.[0];
    input.value = "";
    if (file) onFile(file);
  };
  const input = el("input", { type: "file", name: action, accept, hidden: true, onchange });
  return [button(label, action, () => input.click()), input];
}

/** @param {number} at Milliseconds since 1970. */
export function moment(at) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return el("time", { datetime: date.toISOString() }, (today ? TIME : DATE_AND_TIME).format(date));
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} id Such as `half_caster` or `mage-armor`. */
export function titleCase(id) {
  const spaced = id.replace(/[-_]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}
