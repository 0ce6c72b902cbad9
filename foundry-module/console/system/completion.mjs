/** Offers a formula's names as they are typed, each with its meaning. */

/** @import { Word } from "../../types/protocol.js" */

import { el, fill, uniqueId } from "../../views/dom.mjs";
import { t, words } from "../../views/text.mjs";

const GAP = 4;

/**
 * @param {Word[]} known
 * @param {string} typed
 */
function matches(known, typed) {
  const usable = known.filter(([, kind]) => kind !== "table" && kind !== "action");
  const starting = usable.filter(([name]) => name.startsWith(typed));
  const mentions = (/** @type {Word} */ [name, , about]) => `${name} ${words(about)}`.toLowerCase().includes(typed);
  const exactFirst = starting.toSorted((a, b) => Number(b[0] === typed) - Number(a[0] === typed));
  return [...new Set([...exactFirst, ...(typed.length > 2 ? usable.filter(mentions) : [])])];
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 * @param {() => Word[]} known
 * @param {boolean} inBraces The box holds text, whose formulas stand in braces.
 */
export function complete(box, known, inBraces) {
  /** @type {HTMLElement | undefined} */
  let list;
  let offered = /** @type {Word[]} */ ([]);
  let active = 0;

  /** The part of a name that stands before the caret, or null where no name can stand. */
  function typed() {
    const before = box.value.slice(0, box.selectionStart ?? 0).toLowerCase();
    const formula = inBraces ? /\{([^{}]*)$/.exec(before)?.[1] : before;
    if (formula === undefined || formula.split(/["']/).length % 2 === 0) return null;
    const word = /[\w.]*$/.exec(formula)?.[0] ?? "";
    return /^\d/.test(word) ? null : word;
  }

  function close() {
    list?.remove();
    list = undefined;
    box.setAttribute("aria-expanded", "false");
    box.removeAttribute("aria-activedescendant");
    box.ownerDocument.removeEventListener("scroll", follow, true);
  }

  /** @param {boolean} everything With nothing typed, it lists all names. */
  function open(everything) {
    const start = typed();
    offered = start || (start === "" && everything) ? matches(known(), start) : [];
    if (!offered.length) return close();
    list ??= el("ul", { class: "lw-completions", id: uniqueId(), role: "listbox", popover: "manual" });
    list.setAttribute("aria-label", t("Names"));
    list.onmousedown = (event) => event.preventDefault();
    fill(list, offered.map(option));
    if (!list.isConnected) (box.after(list), list.showPopover());
    box.setAttribute("aria-expanded", "true");
    box.setAttribute("aria-controls", list.id);
    box.ownerDocument.addEventListener("scroll", follow, true);
    follow();
    activate(0);
  }

  function follow() {
    if (!list?.isConnected) return close();
    const { left, top, bottom } = box.getBoundingClientRect();
    const { clientWidth, clientHeight } = box.ownerDocument.documentElement;
    const fitsBelow = bottom + GAP + list.offsetHeight <= clientHeight;
    list.style.left = `${Math.max(GAP, Math.min(left, clientWidth - list.offsetWidth - GAP))}px`;
    list.style.top = `${fitsBelow ? bottom + GAP : top - GAP - list.offsetHeight}px`;
  }

  /** @param {Word} word */
  function option(word) {
    // Without this, the click would also count as one on the label around the box.
    const onclick = (/** @type {Event} */ event) => (event.preventDefault(), take(word));
    const attrs = { role: "option", id: uniqueId(), onclick };
    return el("li", attrs, el("code", null, word[0]), " ", el("small", null, words(word[2])));
  }

  /** @param {number} index */
  function activate(index) {
    active = (index + offered.length) % offered.length;
    [...(list?.children ?? [])].forEach((item, each) => item.setAttribute("aria-selected", String(each === active)));
    const item = list?.children[active];
    item?.scrollIntoView({ block: "nearest" });
    box.setAttribute("aria-activedescendant", item?.id ?? "");
  }

  /** @param {Word} word */
  function take([name, kind]) {
    const caret = box.selectionStart ?? 0;
    const rest = /^[\w.]*/.exec(box.value.slice(caret))?.[0] ?? "";
    const opens = kind === "function" && box.value[caret + rest.length] !== "(";
    box.setRangeText(opens ? `${name}(` : name, caret - (typed()?.length ?? 0), caret + rest.length, "end");
    box.dispatchEvent(new Event("input"));
    close();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.altKey || event.isComposing) return;
    const { key } = event;
    const isUnfinished = list && typed() && typed() !== offered[active][0];
    if (!list && ((key === "ArrowDown" && !inBraces) || (key === " " && event.ctrlKey))) open(true);
    else if (list && (key === "ArrowDown" || key === "ArrowUp")) activate(active + (key === "ArrowDown" ? 1 : -1));
    else if (list && (key === "Enter" || (key === "Tab" && isUnfinished && !event.shiftKey))) take(offered[active]);
    else if (list && key === "Escape") close();
    else return void (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key) && close());
    event.preventDefault();
    event.stopPropagation();
  }

  box.setAttribute("role", "combobox");
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-expanded", "false");
  box.addEventListener("input", () => open(inBraces && box.value[(box.selectionStart ?? 0) - 1] === "{"));
  box.addEventListener("click", () => (box.value || inBraces ? close() : open(true)));
  box.addEventListener("keydown", /** @type {EventListener} */ (onKey));
  box.addEventListener("blur", close);
}
