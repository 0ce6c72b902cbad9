// From a formula to a flat list of terms, and from evaluated terms to a total.
import { FunctionTerm, NumericTerm, OperatorTerm, ParentheticalTerm, StringTerm } from "./dice-terms.mjs";

class FormulaReader {
  constructor(formula, RollClass) {
    Object.assign(this, { formula, rest: formula.trim(), RollClass });
  }

  take(pattern) {
    const match = this.rest.match(pattern);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match?.[0].trim();
  }

  /** The comma-separated contents of the brackets that start here. */
  takeGroup() {
    if (!this.rest.startsWith("(")) return undefined;
    const parts = [""];
    let depth = 0;
    for (const [index, character] of this.rest.split("").entries()) {
      if (character === ")" && --depth === 0) {
        this.rest = this.rest.slice(index + 1);
        return parts.map((part) => part.trim());
      }
      if (character === "," && depth === 1) parts.push("");
      else if (depth > 0) parts[parts.length - 1] += character;
      if (character === "(") depth++;
    }
    return this.fail();
  }

  takeQuantity() {
    const group = this.takeGroup();
    if (group) return new this.RollClass(group[0]);
    const digits = this.take(/^(\d+\.?\d*|\.\d+)/);
    return digits === undefined ? undefined : Number(digits);
  }

  takeOperand() {
    const quantity = this.takeQuantity();
    if (this.take(/^d(?=[\d(])/i)) {
      const faces = this.takeQuantity();
      const modifiers = this.take(/^[a-z][a-z\d<>=]*/i)?.match(/[a-z]+[\d<>=]*/gi) ?? [];
      return new CONFIG.Dice.terms.d({ number: quantity ?? 1, faces, modifiers });
    }
    if (typeof quantity === "number") return new NumericTerm({ number: quantity });
    if (quantity) return new ParentheticalTerm({ roll: quantity });
    const word = this.take(/^(@[\w.-]+|[^\s()[\]+*/%,-]+)/) ?? this.fail();
    const args = this.takeGroup();
    return args ? new FunctionTerm({ fn: word, terms: args }) : new StringTerm({ term: word });
  }

  readTerms() {
    const terms = [];
    while (this.rest) {
      const scale = terms.length ? this.take(/^\s*[*/%]\s*/) : undefined;
      const signs = this.take(/^[\s+-]*/);
      const isNegative = signs.split("-").length % 2 === 0;
      if (terms.length && !scale && !signs) this.fail();
      const operand = this.takeOperand();
      operand.options.flavor = this.take(/^\s*\[[^\]]*\]/)?.slice(1, -1);
      if (!operand.options.flavor) delete operand.options.flavor;

      if (scale) terms.push(new OperatorTerm({ operator: scale }));
      const isUnary = Boolean(scale) || !terms.length;
      if (isUnary && isNegative && operand instanceof NumericTerm) operand.number *= -1;
      else if (!isUnary || isNegative) terms.push(new OperatorTerm({ operator: isNegative ? "-" : "+" }));
      terms.push(operand);
    }
    return terms;
  }

  fail() {
    throw new Error(`Cannot parse the formula "${this.formula}"`);
  }
}

export const parseFormula = (formula, RollClass) => new FormulaReader(formula, RollClass).readTerms();

const SCALE = { "*": (a, b) => a * b, "/": (a, b) => a / b, "%": (a, b) => a % b };

export function totalOf(terms) {
  const products = [];
  let sign = 1;
  let scale;
  for (const term of terms) {
    if (term instanceof OperatorTerm) {
      if (term.operator === "-") sign = -sign;
      scale = SCALE[term.operator] ?? scale;
      continue;
    }
    const value = sign * (term.total ?? 0);
    products.push(scale ? scale(products.pop(), value) : value);
    [sign, scale] = [1, undefined];
  }
  return products.reduce((sum, value) => sum + value, 0);
}
