/** Shows a draft's mistake at its place. */

/** @import { Fault } from "../../types/protocol.js" */

import { el, uniqueId } from "../../views/dom.mjs";
import { t, words } from "../../views/text.mjs";

const HOSTS = "[data-path], .lw-table-row";

/**
 * The nearest thing to the mistake that is drawn. A table's rows are drawn only once it is opened.
 * @param {HTMLElement} root
 * @param {Fault} fault
 */
function locate(root, { path }) {
  // The controls of a row are named by its index alone.
  const keys = path.filter((key, index) => index < 2 || key !== "rows");
  const named = /** @type {HTMLElement[]} */ ([...root.querySelectorAll("[data-path], [name]")]);
  const drawn = new Map(named.map((node) => [node.dataset.path ?? node.getAttribute("name"), node]));
  for (let length = keys.length; length; length--) {
    const node = drawn.get(keys.slice(0, length).join("."));
    if (node) return { node, rest: keys.slice(length), name: keys.slice(0, length + 1).join("."), drawn };
  }
  return undefined;
}

/**
 * Whether the marked mistake is only a box that is still to be filled in.
 * @param {HTMLElement} root
 */
export function isUnfinished(root) {
  return /** @type {HTMLInputElement | null} */ (root.querySelector("[aria-errormessage]"))?.value.trim() === "";
}

/** @type {(root: HTMLElement, fault?: Fault | null) => void} */
export function markFault(root, fault) {
  root.querySelector(".lw-mistake")?.remove();
  for (const node of root.querySelectorAll("[aria-errormessage]")) {
    node.removeAttribute("aria-errormessage");
    node.removeAttribute("aria-invalid");
  }
  const found = fault && locate(root, fault);
  if (!found) return;
  const { node, rest } = found;
  const isControl = node.matches("input, select, textarea");
  const isEmpty = isControl && !(/** @type {HTMLInputElement} */ (node).value.trim());
  const text = isEmpty ? t("Fill this in.") : words(rest.length ? fault.message : fault.cause);
  const note = el("p", { class: "lw-mistake", id: uniqueId() }, text.charAt(0).toUpperCase() + text.slice(1));
  const host = node.closest(HOSTS) ?? root;
  (host.querySelector(":scope > [data-faults]") ?? host).append(note);
  if (!isControl) return;
  node.setAttribute("aria-invalid", "true");
  node.setAttribute("aria-errormessage", note.id);
}

/**
 * Unfolds whatever hides it, and goes there.
 * @type {(root: HTMLElement, fault: Fault) => void}
 */
export function revealFault(root, fault) {
  for (let found; (found = locate(root, fault));) {
    const { node, name, drawn, rest } = found;
    const row = drawn.get(`${name}.low`)?.closest(".lw-table-row");
    const fold = rest.length ? (row ?? node).querySelector("details") : null;
    if (fold && !fold.open) {
      fold.open = true;
      fold.dispatchEvent(new Event("toggle")); // its contents are drawn then, and the browser's own event comes later
      continue;
    }
    for (let outer = node.closest("details"); outer; outer = outer.parentElement?.closest("details") ?? null)
      outer.open = true;
    markFault(root, fault);
    (node.matches("input, select, textarea") ? node : node.querySelector("button"))?.focus();
    return root.querySelector(".lw-mistake")?.scrollIntoView({ block: "center" });
  }
}
