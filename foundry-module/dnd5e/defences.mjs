/** A creature's immunities, resistances and vulnerabilities, as they meet the magical damage of a ruling. */

/** @import { Defence } from "../types/protocol.js" */

import { whole } from "./fields.mjs";
import { splitBonus } from "./formulas.mjs";

const TRAITS = { immune: "di", resistant: "dr", vulnerable: "dv" };

/**
 * @param {Actor} body
 * @returns {Record<string, Defence>} By damage type, with "" for damage that has none.
 */
export function readDefences(body) {
  const { traits = {} } = body.system;
  /** @type {(formula: unknown) => number} */
  const flat = (formula) =>
    formula ? splitBonus(Roll.replaceFormulaData(String(formula), body.getRollData(), { missing: "0" })).flat : 0;
  /** @type {Record<string, Defence>} */
  const defences = {};
  for (const type of ["", ...Object.keys(CONFIG.DND5E.damageTypes).slice(0, 99)]) {
    const isBypassed = (/** @type {any} */ trait) =>
      CONFIG.DND5E.damageTypes[type]?.isPhysical && trait.bypasses?.has("mgc");
    const applies = (/** @type {any} */ trait) =>
      trait && !isBypassed(trait) && (trait.value.has(type) || trait.value.has("ALL"));
    /** @type {Array<[string, boolean | number]>} */
    const entries = Object.entries(TRAITS).flatMap(([name, key]) => (applies(traits[key]) ? [[name, true]] : []));
    const amounts = traits.dm && !isBypassed(traits.dm) ? traits.dm.amount : {};
    const modifier = whole(flat(amounts[type]) + flat(amounts.ALL), -1000, 1000);
    if (modifier) entries.push(["modifier", modifier]);
    if (entries.length) defences[type] = Object.fromEntries(entries);
  }
  return defences;
}
