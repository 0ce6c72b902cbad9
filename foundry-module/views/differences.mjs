/** What a change would do, as a table of before and after. */

/** @import { Difference } from "../types/protocol.js" */

import { el } from "./dom.mjs";
import { t, words } from "./text.mjs";

/** @param {Difference[]} differences */
export function renderDifferences(differences) {
  const heads = [t("What changes"), t("Now"), t("After")].map((head) => el("th", { scope: "col" }, head));
  const rows = differences.map(({ caster, label, before, after }) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, caster && el("small", null, caster, " "), words(label)),
      el("td", null, words(before) || "–"),
      el("td", null, words(after) || "–"),
    ),
  );
  return el("table", { class: "lw-differences" }, el("thead", null, el("tr", null, heads)), el("tbody", null, rows));
}
