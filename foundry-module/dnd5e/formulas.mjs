/** Bonus formulas, in the shape that the server rolls: dice that are added or subtracted, and a number. */

/** @typedef {[count: number, size: number]} BonusDice A negative count is subtracted. */

/**
 * Splits a bonus such as "1d4 + 2" into its dice and the rest. Dice that are not simply added, as in "2 * 1d4", count
 * as the middle of their range.
 * @param {string} formula With no references left in it. One that cannot be rolled adds nothing.
 * @returns {{flat: number, dice: BonusDice[]}}
 */
export function splitBonus(formula) {
  if (!Number.isNaN(Number(formula))) return { flat: Number(formula), dice: [] };
  // Foundry rewrites a formula that starts with a minus as a product.
  const sum = `0 + ${formula}`;
  if (!Roll.validate(sum)) return { flat: 0, dice: [] };
  const totalWith = (/** @type {string} */ faces) => new Roll(sum).evaluateSync({ [faces]: true, strict: false }).total;
  const dice = addedDice(sum);
  return { flat: Math.round((totalWith("minimize") + totalWith("maximize")) / 2 - averageOf(dice)), dice };
}

/** @param {BonusDice[]} dice */
export function averageOf(dice) {
  return dice.reduce((sum, [count, size]) => sum + (count * (size + 1)) / 2, 0);
}

/**
 * @param {string} formula
 * @returns {BonusDice[]}
 */
function addedDice(formula) {
  const { Die, ParentheticalTerm } = foundry.dice.terms;
  const { terms } = new Roll(formula);
  /** @type {BonusDice[]} */
  const dice = [];
  let before = "";
  for (const [index, term] of terms.entries()) {
    if (term.operator) {
      before += term.operator;
      continue;
    }
    const added = /^[+-]*$/.test(before + (terms[index + 1]?.operator ?? ""));
    const sign = before.split("-").length % 2 ? 1 : -1;
    before = "";
    if (added && term instanceof ParentheticalTerm) {
      for (const [count, size] of addedDice(term.term)) dice.push([sign * count, size]);
    } else if (added && term instanceof Die && term.faces && !term.modifiers.length) {
      // A count in brackets is a roll of its own.
      dice.push([sign * (term.number ?? splitBonus(term._number.formula).flat), term.faces]);
    }
  }
  return dice;
}
