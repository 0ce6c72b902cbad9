/** The magic systems under their headings, for every list that offers them. */

/** @import { SystemInfo } from "../types/protocol.js" */

import { el } from "./dom.mjs";
import { words } from "./text.mjs";

/** @param {SystemInfo[]} systems @returns {[string, SystemInfo[]][]} */
export function byGroup(systems) {
  const headings = new Set(systems.map(({ group }) => words(group)));
  return [...headings].map((heading) => [heading, systems.filter(({ group }) => words(group) === heading)]);
}

/** The contents of a `select`. @param {SystemInfo[]} systems */
export function systemOptions(systems) {
  const option = (/** @type {SystemInfo} */ { id, name, summary }) =>
    el("option", { value: id, title: words(summary) }, name);
  return byGroup(systems).map(([label, members]) => el("optgroup", { label }, members.map(option)));
}

/**
 * A control for each system, with a heading before each group.
 * @param {SystemInfo[]} systems
 * @param {(system: SystemInfo) => HTMLElement} control
 */
export function underHeadings(systems, control) {
  return byGroup(systems).flatMap(([heading, members]) => [
    el("span", { class: "lw-system-group" }, heading),
    ...members.map(control),
  ]);
}
