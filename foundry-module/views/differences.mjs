/** What a change would do, as a table of before and after. */

/** @import { Difference } from "../types/protocol.js" */

import { el } from "./dom.mjs";
import { t, words } from "./text.mjs";

/** @param {Difference[]} differences */
export function renderDifferences(differences) {
  const heads = [t("What changes"), t("Now"), t("After")].map((head) => el("th", { scope: "col" }, head));
  const groups = [...new Set(differences.map(({ caster }) => caster))].map((caster) =>
    el(
      "tbody",
      null,
      caster && el("tr", null, el("th", { scope: "rowgroup", colspan: 3 }, caster)),
      differences.filter((difference) => difference.caster === caster).map(row),
    ),
  );
  return el("table", { class: "lw-differences" }, el("thead", null, el("tr", null, heads)), groups);
}

/** @param {Difference} difference */
function row({ label, before, after }) {
  const cells = [before, after].map((value) => el("td", null, words(value) || "–"));
  return el("tr", null, el("th", { scope: "row" }, words(label)), cells);
}
