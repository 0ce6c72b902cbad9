import { host } from "./host.mjs";
import { deepClone } from "./utils.mjs";

export class RollTerm {
  static SERIALIZE_ATTRIBUTES = [];

  constructor({ options = {} } = {}) {
    this.options = options;
    this._evaluated = false;
  }

  static fromData({ class: name, evaluated = true, ...data }) {
    const Term = name === "Die" ? CONFIG.Dice.terms.d : (CONFIG.Dice.termTypes[name] ?? CONFIG.Dice.terms.d);
    return Object.assign(new Term(deepClone(data)), { _evaluated: evaluated });
  }

  get flavor() {
    return this.options.flavor ?? "";
  }

  get formula() {
    return this.flavor ? `${this.expression}[${this.flavor}]` : this.expression;
  }

  get isDeterministic() {
    return this._innerRolls.every((roll) => roll.isDeterministic);
  }

  get _innerRolls() {
    return [];
  }

  get dice() {
    return this._innerRolls.flatMap((roll) => roll.dice);
  }

  evaluate(options = {}) {
    for (const roll of this._innerRolls) if (!roll._evaluated) roll._evaluateTerms(options);
    this._evaluated = true;
    return this;
  }

  toJSON() {
    const attributes = this.constructor.SERIALIZE_ATTRIBUTES.map((name) => [name, deepClone(this[name])]);
    const common = { class: this.constructor.name, options: deepClone(this.options), evaluated: this._evaluated };
    return { ...common, ...Object.fromEntries(attributes) };
  }
}

export class NumericTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["number"];

  constructor({ number, options }) {
    super({ options });
    this.number = Number(number);
  }

  get expression() {
    return String(this.number);
  }

  get total() {
    return this.number;
  }
}

export class OperatorTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["operator"];

  constructor({ operator, options }) {
    super({ options });
    this.operator = operator;
    this._evaluated = true;
  }

  get expression() {
    return ` ${this.operator} `;
  }

  get total() {
    return this.expression;
  }
}

export class StringTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["term"];

  constructor({ term, options }) {
    super({ options });
    this.term = term;
  }

  get expression() {
    return this.term;
  }

  get total() {
    return this.term;
  }

  evaluate({ allowStrings } = {}) {
    if (!allowStrings) throw new Error(`Unresolved StringTerm ${this.term} requested for evaluation`);
    return this;
  }
}

const asRoll = (roll) =>
  roll instanceof Roll ? roll : typeof roll === "string" ? new Roll(roll) : Roll.fromData(roll);

export class ParentheticalTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["term", "roll"];

  constructor({ term, roll, options }) {
    super({ options });
    this.roll = asRoll(roll ?? term);
    this.term = this.roll.formula;
  }

  get _innerRolls() {
    return [this.roll];
  }

  get expression() {
    return `(${this.term})`;
  }

  get total() {
    return this.roll.total;
  }
}

export class FunctionTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["fn", "terms", "rolls"];

  constructor({ fn, terms, rolls, options }) {
    super({ options });
    Object.assign(this, { fn, terms, rolls: (rolls ?? terms).map(asRoll) });
  }

  get _innerRolls() {
    return this.rolls;
  }

  get expression() {
    return `${this.fn}(${this.terms.join(", ")})`;
  }

  get total() {
    return (CONFIG.Dice.functions[this.fn] ?? Math[this.fn])(...this.rolls.map((roll) => roll.total));
  }
}

export class PoolTerm extends RollTerm {}

export class DiceTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["number", "faces", "modifiers", "results"];
  static MODIFIERS = {};

  constructor({ number = 1, faces = 6, modifiers = [], results = [], options } = {}) {
    super({ options });
    Object.assign(this, { _number: number, _faces: faces, modifiers, results, _evaluated: results.length > 0 });
  }

  get number() {
    return typeof this._number === "number" ? this._number : this._number.total;
  }

  set number(number) {
    this._number = number;
  }

  get faces() {
    return typeof this._faces === "number" ? this._faces : this._faces.total;
  }

  set faces(faces) {
    this._faces = faces;
  }

  get denomination() {
    return `d${this.faces}`;
  }

  get _innerRolls() {
    return [this._number, this._faces].filter((part) => typeof part !== "number");
  }

  get isDeterministic() {
    return false;
  }

  get expression() {
    const show = (part) => (typeof part === "number" ? part : `(${part.formula})`);
    return `${show(this._number)}d${show(this._faces)}${this.modifiers.join("")}`;
  }

  get values() {
    return this.results.filter(({ active }) => active).map(({ result }) => result);
  }

  get total() {
    return this._evaluated ? this.values.reduce((sum, value) => sum + value, 0) : undefined;
  }

  alter(multiply = 1, add = 0) {
    this._number = Math.round(this.number * multiply) + add;
    return this;
  }

  roll({ minimize, maximize } = {}) {
    const random = () => host.dice.shift() ?? 1 + Math.floor(CONFIG.Dice.randomUniform() * this.faces);
    const result = { result: minimize ? 1 : maximize ? this.faces : random(), active: true };
    if (result.result > this.faces) throw new Error(`The scripted face ${result.result} is not on a d${this.faces}`);
    this.results.push(result);
    return result;
  }

  /** Results supplied beforehand stand, and only the missing ones are rolled. */
  evaluate(options) {
    super.evaluate(options);
    while (this.results.length < this.number) this.roll(options);
    this._evaluateModifiers();
    return this;
  }

  _evaluateModifiers() {
    for (const modifier of this.modifiers) {
      this[this.constructor.MODIFIERS[modifier.match(/^[a-z]+/i)[0].toLowerCase()]]?.(modifier);
    }
  }

  getTooltipData() {
    const rolls = this.results.map(({ result }) => ({ result, classes: `die d${this.faces}` }));
    return { formula: this.expression, total: this.total, faces: this.faces, flavor: this.flavor, rolls };
  }
}

const lastNumberIn = (modifier) => Number(modifier.match(/\d+$/)?.[0] ?? 1);

export class Die extends DiceTerm {
  static MODIFIERS = { k: "keep", kh: "keep", kl: "keep", r: "reroll", min: "minimum", max: "maximum" };

  keep(modifier) {
    const direction = modifier.startsWith("kl") ? 1 : -1;
    const ranked = this.results.filter(({ active }) => active).sort((a, b) => direction * (a.result - b.result));
    for (const result of ranked.slice(lastNumberIn(modifier)))
      Object.assign(result, { active: false, discarded: true });
  }

  reroll(modifier) {
    for (const result of this.results.filter((entry) => entry.active && entry.result === lastNumberIn(modifier))) {
      Object.assign(result, { active: false, rerolled: true });
      this.roll();
    }
  }

  minimum(modifier) {
    for (const entry of this.results) if (entry.result < lastNumberIn(modifier)) entry.count = lastNumberIn(modifier);
  }

  maximum(modifier) {
    for (const entry of this.results) if (entry.result > lastNumberIn(modifier)) entry.count = lastNumberIn(modifier);
  }

  get values() {
    return this.results.filter(({ active }) => active).map(({ result, count }) => count ?? result);
  }
}

export class Coin extends DiceTerm {}
