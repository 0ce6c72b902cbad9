/** Hands the user a file. */

import { el } from "./dom.mjs";

const KEEP_MS = 60_000;

/** @type {(name: string, content: Blob) => void} */
export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  // The link is not added to the page, because Foundry would catch its click and open it in a new tab.
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
