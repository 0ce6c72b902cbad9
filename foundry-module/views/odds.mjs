/** The chances of a cast, before it is rolled. */

/** @import { Chance, Odds, Words } from "../types/protocol.js" */

import { el } from "./dom.mjs";
import { t, words } from "./text.mjs";

/**
 * Only the impossible is 0% and only the certain is 100%.
 * @param {number} chance From 0 to 1.
 */
export function percent(chance) {
  if (chance <= 0) return "0%";
  if (chance >= 1) return "100%";
  if (chance < 0.001) return "<0.1%";
  if (chance > 0.999) return ">99.9%";
  return `${Number((chance * 100).toFixed(chance < 0.1 || chance > 0.99 ? 1 : 0))}%`;
}

/** A line that stays beside a dialog's button, however far its odds are scrolled away. @param {Odds} odds */
export function gravestRisk({ success, drop, death }) {
  const chances = { success: percent(success), risk: percent(death || drop) };
  if (death > 0) return t("Success {success}, death {risk}", chances);
  return drop > 0 ? t("Success {success}, drop to 0 HP {risk}", chances) : "";
}

/** @param {number} amount */
function average(amount) {
  return amount > 0 && amount < 0.05 ? "<0.1" : String(Number(amount.toFixed(1)));
}

/** One that the system names, such as a surge. @param {Chance} outcome */
function renderOutcome({ label, chance }) {
  return el(
    "li",
    { "data-none": chance <= 0, style: { "--lw-share": chance } },
    el("span", null, words(label)),
    el("b", null, percent(chance)),
  );
}

/**
 * @param {Odds} odds
 * @param {Words} [unit]
 */
export function renderOdds(odds, unit = "") {
  const chance = (/** @type {"success" | "drop" | "death"} */ key, /** @type {string} */ label) =>
    el(
      "div",
      { class: "lw-chance", "data-odds": key, "data-none": odds[key] <= 0 },
      el("dt", null, label),
      el("dd", { class: "lw-ring", style: { "--lw-share": odds[key] } }, percent(odds[key])),
    );
  const price = (/** @type {string} */ label, /** @type {number} */ expected, /** @type {number} */ worst) =>
    el("tr", null, el("th", { scope: "row" }, label), el("td", null, average(expected)), el("td", null, worst));
  const prices = [
    odds.worst_cost > 0 && price(unit ? t("Cost in {unit}", { unit }) : t("Cost"), odds.expected_cost, odds.worst_cost),
    odds.worst_harm > 0 && price(t("Hit points lost"), odds.expected_harm, odds.worst_harm),
  ].filter(Boolean);
  const heads = [t("Expected"), t("Worst case")].map((head) => el("th", { scope: "col" }, head));
  return el(
    "section",
    { class: "lw-odds", "aria-label": t("Odds") },
    el("dl", null, chance("success", t("Success")), chance("drop", t("Drop to 0 HP")), chance("death", t("Death"))),
    odds.outcomes?.length ? el("ul", { class: "lw-outcomes" }, odds.outcomes.map(renderOutcome)) : null,
    prices.length > 0 &&
      el("table", null, el("thead", null, el("tr", null, el("td"), heads)), el("tbody", null, prices)),
  );
}
