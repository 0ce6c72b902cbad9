import { assignField, SchemaField } from "./nested-fields.mjs";
import { asKeys } from "./operators.mjs";
import { applyChanges, changesBetween } from "./sources.mjs";
import { deepClone, expandObject, isEmpty } from "./utils.mjs";

export const hide = (target, name, value) =>
  Object.defineProperty(target, name, { value, writable: true, configurable: true });

export class DataModel {
  static LOCALIZATION_PREFIXES = [];

  constructor(data = {}, { parent = null, ...options } = {}) {
    hide(this, "parent", parent);
    hide(
      this,
      "_source",
      this._initializeSource(options.alreadyClean ? data : deepClone(data), { ...options, parent }),
    );
    this._configure(options);
    this._initialize(options);
  }

  static defineSchema() {
    return {};
  }

  static get schema() {
    if (!Object.hasOwn(this, "_schema")) hide(this, "_schema", new SchemaField(this.defineSchema()));
    return this._schema;
  }

  get schema() {
    return this.constructor.schema;
  }

  static *_initializationOrder() {
    yield* this.schema.entries();
  }

  static cleanData(source = {}, options = {}) {
    return this.schema.clean(source, { ...options, source });
  }

  static migrateData(source) {
    return this.schema._migrate(source);
  }

  static migrateDataSafe(source) {
    return this.migrateData(source) ?? source;
  }

  static shimData(data) {
    return data;
  }

  static validateJoint() {}

  static fromSource(source, options) {
    return new this(source, options);
  }

  /** A nested model shares its source object with its parent, which has cleaned it already. */
  _initializeSource(data, { alreadyClean } = {}) {
    if (alreadyClean) return data;
    return this.constructor.cleanData(this.constructor.migrateDataSafe(data.toObject?.() ?? data));
  }

  _configure() {}

  _initialize() {
    const Model = this.constructor;
    if (!Object.hasOwn(Model, "_order")) hide(Model, "_order", [...new Map(Model._initializationOrder())]);
    for (const [name, field] of Model._order) {
      if (field) assignField(this, name, field.initialize(this._source[name], this, { alreadyClean: true }));
    }
  }

  reset() {
    this._initialize();
  }

  validate() {
    return true;
  }

  /** Apply changes to the source, and return those that made a difference once cleaned. */
  updateSource(changes = {}, { dryRun = false, recursive = true } = {}) {
    const expanded = asKeys(expandObject(changes));
    const names = Object.keys(expanded).map((key) => key.replace(/^[-=]=/, ""));
    const before = Object.fromEntries(names.filter((name) => this.schema.has(name)).map((n) => [n, this._source[n]]));
    const merged = applyChanges(recursive ? deepClone(before) : {}, expanded);
    const source = { ...this._source, ...merged };
    const after = {};
    for (const name of Object.keys(before)) after[name] = this.schema.get(name).clean(merged[name], { source });
    const difference = changesBetween(before, after);
    if (dryRun || isEmpty(difference)) return difference;
    applyChanges(this._source, difference);
    this._initialize();
    return difference;
  }

  clone(changes = {}, context = {}) {
    const data = applyChanges(this.toObject(), asKeys(expandObject(changes.toObject?.() ?? changes)));
    return new this.constructor(data, { parent: this.parent, ...context });
  }

  toObject(source = true) {
    return source ? deepClone(this._source) : this.schema.toObject(this);
  }

  toJSON() {
    return this.toObject();
  }
}

export class TypeDataModel extends DataModel {
  get modelProvider() {
    return game.system;
  }

  prepareBaseData() {}
  prepareDerivedData() {}
  async _preCreate() {}
  async _preUpdate() {}
  async _preDelete() {}
  _onCreate() {}
  _onUpdate() {}
  _onDelete() {}
}
