/** Small pieces that several tabs use. */

/** @import { Child } from "../views/dom.mjs" */

import { moment } from "../views/controls.mjs";
import { button, div, el, fill, hint } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { sigil } from "./icons.mjs";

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
  return div("lw-empty", sigil(0), el("h3", { class: "lw-title" }, title), el("p", null, advice));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function box(title, ...children) {
  return el("section", { class: "lw-box" }, el("h3", { class: "lw-eyebrow" }, title), children);
}

/** @type {(title: Child, about: Child) => HTMLElement} */
export const described = (title, about) => el("div", null, el("h3", { class: "lw-title" }, title), hint(about));

/**
 * Gives a function that redraws a node only when its data differs, and waits while the GM is typing in it.
 * @param {HTMLElement} node
 * @returns {(data: unknown, draw: () => Child) => void}
 */
export function redrawer(node) {
  let drawn = "";
  let postponed = () => {};
  // The delay lets the focus reach the next control first, so that the redraw can keep it there.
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

/** @param {{code: string, seconds: number}} invitation */
export function shownCode({ code, seconds }) {
  const expiry = [t("Works once, until"), " ", moment(Date.now() + seconds * 1000)];
  return [el("code", { class: "lw-code" }, code), el("small", null, expiry)];
}

/** @param {string} id Such as `half_caster` or `mage-armor`. */
export function titleCase(id) {
  const spaced = id.replace(/[-_]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}
