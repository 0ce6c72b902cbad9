/** Tells a GM what a formula may use: the common names once, and a setting's own beside it. */

/** @import { Draft } from "./draft.mjs" */

import { button, div, el, hint } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";

const MOST_IN_VIEW = 8;

/** @param {Draft} draft @returns {string[]} */
function commonVariables(draft) {
  const settings = Object.keys(draft.book.schemas).flatMap((section) =>
    Object.values(draft.schema(section).properties),
  );
  const [first = [], ...others] = settings.map((schema) => schema.variables).filter(Boolean);
  return first.filter((/** @type {string} */ name) => others.every((names) => names.includes(name)));
}

/** @param {Draft} draft */
export function formulaHelp(draft) {
  const line = (/** @type {string} */ label, /** @type {string[]} */ names) =>
    el(
      "p",
      { class: "lw-variables" },
      el("small", null, label),
      names.map((name) => el("code", null, name)),
    );
  return el(
    "details",
    { class: "lw-help" },
    el("summary", null, t("How to write a formula")),
    line(t("Every formula can use"), commonVariables(draft)),
    hint(t("mod and score are those of the casting ability, and prof is the proficiency bonus.")),
    line(t("Arithmetic"), ["+ - * /", "min(a, b)", "max(a, b)", "floor(a)", "ceil(a)", "round(a)", "abs(a)"]),
    line(t("A condition"), ["2 if level >= 5 else 1"]),
    line(t("The first, second or third of a list"), ["pick(spell_level, 2, 3, 5)"]),
  );
}

/**
 * The names that only some formulas have. A click types one in.
 * @param {Draft} draft
 * @param {string[]} names
 * @param {HTMLElement} input
 */
export function ownVariables(draft, names, input) {
  const common = commonVariables(draft);
  const chips = names
    .filter((name) => !common.includes(name))
    .map((name) => {
      const insert = () => {
        if (!(input instanceof HTMLInputElement)) return;
        input.setRangeText(name, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
        input.dispatchEvent(new Event("input"));
        input.focus();
      };
      // It is left out of the tab order, because typing the name is quicker.
      return button(name, "variable", insert, { tabindex: -1, "data-value": name });
    });
  if (chips.length > MOST_IN_VIEW) {
    return el("details", { class: "lw-help" }, el("summary", null, t("Can also use")), div("lw-variables", chips));
  }
  return chips.length > 0 && div("lw-variables", el("small", null, t("Can also use")), chips);
}
