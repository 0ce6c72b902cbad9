import { deprecated } from "./deprecations.mjs";
import { parseFormula, totalOf } from "./dice-formula.mjs";
import { DiceTerm, NumericTerm, OperatorTerm, RollTerm } from "./dice-terms.mjs";
import { deepClone, escapeHTML, getProperty } from "./utils.mjs";

export class Roll {
  constructor(formula = "", data = {}, options = {}) {
    if (typeof formula !== "string") throw new Error("A Roll needs a formula that is a string");
    Object.assign(this, { data, options, _evaluated: false, _total: undefined });
    this.terms = this.constructor.parse(formula, data);
    this.resetFormula();
  }

  static get defaultImplementation() {
    return CONFIG.Dice.rolls[0];
  }

  static create(formula, data, options) {
    return new this.defaultImplementation(formula, data, options);
  }

  static parse(formula, data) {
    return parseFormula(this.replaceFormulaData(formula, data, { missing: "0" }), this.defaultImplementation);
  }

  static replaceFormulaData(formula, data, { missing } = {}) {
    return formula.replace(/@([\w.-]+)/g, (reference, path) => String(getProperty(data, path) ?? missing ?? reference));
  }

  static getFormula(terms) {
    return terms.map((term) => term.formula).join("");
  }

  /** Drop operators that have no operand on one side. */
  static simplifyTerms(terms) {
    const isOperator = (term) => term instanceof OperatorTerm;
    const start = isOperator(terms[0]) && terms[0].operator !== "-" ? 1 : 0;
    return terms.slice(start, isOperator(terms.at(-1)) ? -1 : undefined);
  }

  static safeEval(expression) {
    return new Roll(String(expression)).evaluateSync().total;
  }

  static validate(formula) {
    try {
      return Number.isFinite(new Roll(formula.replace(/@[\w.-]+/g, "1")).evaluateSync({ minimize: true }).total);
    } catch {
      return false;
    }
  }

  static fromTerms(terms, options = {}) {
    if (!terms.every((term) => term instanceof RollTerm)) throw new Error("All terms must be RollTerm instances");
    const operands = terms.filter((term) => !(term instanceof OperatorTerm));
    const evaluated = operands.filter((term) => term._evaluated).length;
    if (evaluated && evaluated < operands.length) throw new Error("Terms must be either all evaluated, or none");
    const roll = Object.assign(new this(this.getFormula(terms), {}, options), { terms });
    return evaluated ? Object.assign(roll, { _evaluated: true, _total: totalOf(terms) }) : roll;
  }

  static fromData(data) {
    const Type = data.class === "Roll" ? Roll : CONFIG.Dice.rolls.find(({ name }) => name === data.class);
    if (!Type) throw new Error(`Unable to recreate ${data.class} instance from provided data`);
    const roll = new Type(data.formula, data.data, deepClone(data.options));
    roll.terms = Array.from(data.terms, (term) => RollTerm.fromData(term));
    return (data.evaluated ?? true) ? Object.assign(roll, { _evaluated: true, _total: data.total }) : roll;
  }

  static fromJSON(json) {
    return this.fromData(JSON.parse(json));
  }

  get formula() {
    return this.constructor.getFormula(this.terms);
  }

  get total() {
    return this._total;
  }

  get result() {
    return this.terms.map((term) => term.total).join("");
  }

  get dice() {
    return this.terms.flatMap((term) => (term instanceof DiceTerm ? [...term.dice, term] : term.dice));
  }

  get isDeterministic() {
    return this.terms.every((term) => term.isDeterministic);
  }

  resetFormula() {
    return (this._formula = this.formula);
  }

  clone() {
    return new this.constructor(this._formula, this.data, this.options);
  }

  alter(multiply, add, { multiplyNumeric = false } = {}) {
    for (const term of this.terms) {
      if (term instanceof DiceTerm) term.alter(multiply, add);
      else if (multiplyNumeric && term instanceof NumericTerm) term.number *= multiply;
    }
    this.resetFormula();
    return this;
  }

  _evaluateTerms(options) {
    if (this._evaluated) throw new Error("The Roll has already been evaluated and is now immutable");
    for (const term of this.terms) if (!term._evaluated) term.evaluate(options);
    return Object.assign(this, { _evaluated: true, _total: totalOf(this.terms) });
  }

  async evaluate(options = {}) {
    return this._evaluateTerms(options);
  }

  roll(options) {
    return this.evaluate(options);
  }

  evaluateSync({ strict = true, ...options } = {}) {
    if (this.isDeterministic || options.minimize || options.maximize) return this._evaluateTerms(options);
    if (strict) throw new Error("This Roll contains terms that cannot be synchronously evaluated");
    return this._evaluateTerms({ ...options, minimize: true });
  }

  async render({ isPrivate = false } = {}) {
    const faces = this.dice.flatMap((die) => die.results.map(({ result }) => `<li class="roll die">${result}</li>`));
    return `<div class="dice-roll"><div class="dice-result">
      <div class="dice-formula">${isPrivate ? "???" : escapeHTML(this.formula)}</div>
      <div class="dice-tooltip"><ol class="dice-rolls">${isPrivate ? "" : faces.join("")}</ol></div>
      <h4 class="dice-total">${isPrivate ? "?" : this.total}</h4></div></div>`;
  }

  async toMessage(data = {}, options = {}) {
    if (options.rollMode) deprecated("the option rollMode", "messageMode");
    if (!this._evaluated) await this.evaluate();
    const { rollMode = "roll", messageMode, ...rest } = options;
    const mode = game.release.generation < 14 ? { rollMode } : { messageMode: messageMode ?? rollMode };
    return ChatMessage.create({ ...data, rolls: [this] }, { ...mode, ...rest });
  }

  toJSON() {
    const { formula, total, _evaluated: evaluated } = this;
    const terms = this.terms.map((term) => term.toJSON());
    return { class: this.constructor.name, options: this.options, dice: [], formula, terms, total, evaluated };
  }
}
