/** What a change to the house rules would do. */

/** @import { RulesPreview } from "../../types/protocol.js" */

import { renderDifferences } from "../../views/differences.mjs";
import { el, hint } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";

/** @param {RulesPreview} preview */
export function renderPreview({ rules, differences }) {
  const heading = (/** @type {string} */ text) => el("h4", { class: "lw-eyebrow" }, text);
  return [
    heading(t("Rules")),
    rules.length ? renderDifferences(rules) : el("p", null, t("No rule changes.")),
    differences.length > 0 && [heading(t("The party, right now")), renderDifferences(differences)],
    hint(t("It applies from the next ruling. Earlier ones keep their rules.")),
  ];
}
