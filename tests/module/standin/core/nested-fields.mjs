// Data fields that hold other fields, models or documents.
import { DocumentCollection } from "./collection.mjs";
import { DataField, ObjectField, parseOrKeep, withDefaults } from "./fields.mjs";
import { deepClone, isPlainObject } from "./utils.mjs";

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** A field that initialises to a function stands for a getter. */
export function assignField(target, name, value) {
  if (typeof value !== "function") target[name] = value;
  else Object.defineProperty(target, name, { get: value, set() {}, configurable: true, enumerable: true });
}

// Core 14 keeps the rest of a field path in reverse, and dnd5e's own fields rely on that.
const isPathReversed = () => game.release.generation >= 14;
const nextStep = (path) => (isPathReversed() ? path.pop() : path.shift());

export class SchemaField extends withDefaults(DataField, { required: true }) {
  constructor(fields, options, context) {
    super(options, context);
    this.fields = {};
    this.extendFields(fields);
  }

  extendFields(fields) {
    for (const [name, field] of Object.entries(fields))
      this.fields[name] = Object.assign(field, { name, parent: this });
    this._entries = Object.entries(this.fields);
  }

  [Symbol.iterator]() {
    return this.values().values();
  }

  keys() {
    return Object.keys(this.fields);
  }

  values() {
    return Object.values(this.fields);
  }

  entries() {
    return this._entries;
  }

  has(name) {
    return Object.hasOwn(this.fields, name);
  }

  get(name) {
    return this.has(name) ? this.fields[name] : undefined;
  }

  getField(path) {
    const steps = typeof path === "string" ? path.split(".") : [...path];
    return this._getField(isPathReversed() ? steps.reverse() : steps);
  }

  _getField(path) {
    return path.length ? this.get(nextStep(path))?._getField(path) : this;
  }

  _emptyValue() {
    return this._cleanType({}, {});
  }

  _cast(value) {
    const data = value.toObject?.() ?? value;
    return isPlainObject(data) ? data : {};
  }

  _cleanType(data, options = {}) {
    const inner = options.source ? options : { ...options, source: data };
    for (const key of Object.keys(data)) if (!this.has(key)) delete data[key];
    for (const [name, field] of this._entries) {
      const value = field.clean(data[name], inner);
      if (value !== undefined) data[name] = value;
      else if (name in data) delete data[name];
    }
    return data;
  }

  _migrate(data) {
    if (!isPlainObject(data)) return data;
    for (const [name, field] of this._entries) {
      if (data[name] !== undefined && data[name] !== null) data[name] = field._migrate(data[name], { source: data });
    }
    return data;
  }

  initialize(data, model, options) {
    if (!data) return data;
    const values = {};
    for (const [name, field] of this._entries) assignField(values, name, field.initialize(data[name], model, options));
    return values;
  }

  toObject(values) {
    return values && Object.fromEntries(this._entries.map(([name, field]) => [name, field.toObject(values[name])]));
  }
}

export class ArrayField extends withDefaults(DataField, { required: true }) {
  constructor(element, options, context) {
    super(options, context);
    this.element = element;
    if (element instanceof DataField) element.parent = this;
  }

  _emptyValue() {
    return [];
  }

  _cast(value) {
    if (isPlainObject(value)) return Object.values(value);
    return typeof value === "object" ? Array.from(value) : [value];
  }

  _cleanType(values, options) {
    return values.map((value) => this.element.clean(value, options));
  }

  _migrate(values) {
    return Array.isArray(values) ? values.map((value) => value && this.element._migrate(value, {})) : values;
  }

  _castChangeDelta(delta) {
    return this._cast(parseOrKeep(delta)).map((value) => this.element._castChangeDelta(value));
  }

  _applyChangeAdd(values, delta) {
    return [...(values ?? []), ...delta];
  }

  initialize(values, model, options) {
    return values && values.map((value) => this.element.initialize(value, model, options));
  }

  toObject(values) {
    return values && Array.from(values, (value) => this.element.toObject(value));
  }
}

export class SetField extends ArrayField {
  initialize(values, model, options) {
    return values && new Set(super.initialize(values, model, options));
  }
}

export class TypedObjectField extends ObjectField {
  constructor(element, options, context) {
    super(options, context);
    this.element = Object.assign(element, { parent: this });
  }

  _cleanType(data, options) {
    for (const key of Object.keys(data)) data[key] = this.element.clean(data[key], options);
    return data;
  }

  _migrate(data) {
    return isPlainObject(data) ? mapValues(data, (value) => value && this.element._migrate(value, {})) : data;
  }

  _getField(path) {
    if (!path.length) return this;
    nextStep(path);
    return this.element._getField(path);
  }

  initialize(data, model, options) {
    return data && mapValues(data, (value) => this.element.initialize(value, model, options));
  }

  toObject(values) {
    if (!values) return values;
    return mapValues(values instanceof Map ? Object.fromEntries(values.entries()) : values, (value) =>
      value?.toObject ? value.toObject(false) : this.element.toObject(value),
    );
  }
}

export class EmbeddedDataField extends SchemaField {
  constructor(model, options, context) {
    super(model.defineSchema(), options, context);
    this.model = model;
  }

  _migrate(data) {
    return isPlainObject(data) ? this.model.migrateDataSafe(data) : data;
  }

  initialize(data, parent, options) {
    return data && new this.model(data, { ...options, parent, alreadyClean: true });
  }

  toObject(value) {
    return value?.toObject?.(false) ?? value;
  }
}

/** A document's `system`: the model that the game system registered for its type, or a plain object. */
export class TypeDataField extends ObjectField {
  constructor(documentName) {
    super();
    this.documentName = documentName;
  }

  getModelForType(type) {
    return CONFIG[this.documentName].dataModels[type];
  }

  _cleanType(data, { source }) {
    return this.getModelForType(source.type)?.cleanData(data, { source: data }) ?? data;
  }

  _migrate(data, { source }) {
    return this.getModelForType(source.type)?.migrateDataSafe(data) ?? data;
  }

  initialize(data, parent) {
    const Model = this.getModelForType(parent._source.type);
    return Model ? new Model(data, { parent, alreadyClean: true }) : deepClone(data);
  }

  toObject(value) {
    return value.toObject?.(false) ?? deepClone(value);
  }
}

export class EmbeddedCollectionField extends ArrayField {
  constructor(documentName) {
    super(null);
    this.documentName = documentName;
  }

  get documentClass() {
    return CONFIG[this.documentName].documentClass;
  }

  _cleanType(entries) {
    return entries.map((entry) => {
      const data = this.documentClass.cleanData(entry.toObject?.() ?? entry);
      data._id ??= foundry.utils.randomID();
      return data;
    });
  }

  _migrate(entries) {
    return entries.map((entry) => this.documentClass.migrateDataSafe(entry.toObject?.() ?? entry));
  }

  /** Documents keep their identity from one initialisation to the next. */
  initialize(entries, parent) {
    const collection = parent[this.name] ?? new DocumentCollection(this.documentName);
    const known = new Map(collection.entries());
    collection.clear();
    for (const data of entries) {
      const child = known.get(data._id);
      child?._adoptSource(data);
      collection.set(
        data._id,
        child ?? new this.documentClass(data, { parent, pack: parent.pack, alreadyClean: true }),
      );
    }
    return collection;
  }

  toObject(collection) {
    return collection.toObject(false);
  }
}
