// Data fields that hold one value. They cast, fill in defaults and take effect changes; they do not validate.
import { deepClone, isPlainObject, mergeObject } from "./utils.mjs";

export const CHANGE_TYPES = ["custom", "multiply", "add", "downgrade", "upgrade", "override"];

export function parseOrKeep(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export class DataField {
  constructor(options = {}, { name, parent } = {}) {
    Object.assign(this, { name, parent, options });
    for (const [key, fallback] of Object.entries(this.constructor._defaults)) {
      this[key] = key in options ? options[key] : fallback;
    }
  }

  static get _defaults() {
    return { required: false, nullable: false, initial: undefined, readonly: false, label: "", hint: "" };
  }

  get fieldPath() {
    return [this.parent?.fieldPath, this.name].filter(Boolean).join(".");
  }

  getInitialValue(data) {
    if (typeof this.initial === "function") return this.initial(data);
    if (this.initial !== undefined) return deepClone(this.initial);
    if (!this.required) return undefined;
    return this.nullable ? null : this._emptyValue();
  }

  _emptyValue() {
    return undefined;
  }

  clean(value, options = {}) {
    if (value === null && this.nullable) return null;
    const present = value ?? this.getInitialValue(options.source);
    return present === undefined || present === null ? present : this._cleanType(this._cast(present), options);
  }

  _cast(value) {
    return value;
  }

  _cleanType(value) {
    return value;
  }

  _migrate(value) {
    return value;
  }

  validate() {}

  initialize(value) {
    return value;
  }

  toObject(value) {
    return value;
  }

  _getField(path) {
    return path.length ? undefined : this;
  }

  applyChange(value, model, change) {
    const delta = this._castChangeDelta(change.value);
    if (Number.isNaN(delta)) return value;
    const type = change.type ?? CHANGE_TYPES[change.mode];
    const changed = this[`_applyChange${type.capitalize()}`](value, delta, model, change);
    return changed === value ? value : this.initialize(this.clean(changed), model);
  }

  _castChangeDelta(delta) {
    return this._cast(delta);
  }

  _applyChangeAdd(value, delta) {
    return value === undefined || value === null ? delta : value + delta;
  }

  _applyChangeSubtract(value, delta) {
    return value - delta;
  }

  _applyChangeMultiply(value, delta) {
    return value * delta;
  }

  _applyChangeOverride(value, delta) {
    return delta;
  }

  _applyChangeUpgrade(value, delta) {
    return delta > value ? delta : value;
  }

  _applyChangeDowngrade(value, delta) {
    return delta < value ? delta : value;
  }

  _applyChangeCustom(value) {
    return value;
  }
}

export function withDefaults(Base, defaults) {
  return class extends Base {
    static get _defaults() {
      return { ...super._defaults, ...defaults };
    }
  };
}

export class BooleanField extends withDefaults(DataField, { required: true, initial: false }) {
  _cast(value) {
    return typeof value === "string" ? value === "true" : Boolean(value);
  }

  _applyChangeAdd(value, delta) {
    return value || delta;
  }
}

const NUMBER_DEFAULTS = { nullable: true, min: undefined, max: undefined, integer: false, choices: undefined };

export class NumberField extends withDefaults(DataField, NUMBER_DEFAULTS) {
  _cast(value) {
    return value === "" && this.nullable ? null : Number(value);
  }

  _cleanType(value) {
    if (value === null) return null;
    return Math.clamp(this.integer ? Math.round(value) : value, this.min ?? -Infinity, this.max ?? Infinity);
  }
}

export class StringField extends withDefaults(DataField, { blank: true, trim: true, choices: undefined }) {
  _emptyValue() {
    return this.blank ? "" : undefined;
  }

  _cast(value) {
    return this.trim ? String(value).trim() : String(value);
  }
}

export class ObjectField extends withDefaults(DataField, { required: true }) {
  _emptyValue() {
    return {};
  }

  _cast(value) {
    const data = value.toObject?.() ?? value;
    return isPlainObject(data) ? data : {};
  }

  _applyChangeAdd(value, delta) {
    return mergeObject(value, delta, { inplace: false });
  }

  initialize(value) {
    return deepClone(value);
  }

  toObject(value) {
    return deepClone(value);
  }
}

const ID_DEFAULTS = { required: true, blank: false, nullable: true, initial: null };

export class DocumentIdField extends withDefaults(StringField, ID_DEFAULTS) {
  _cast(value) {
    return value._id ?? String(value);
  }
}

export class ForeignDocumentField extends withDefaults(DocumentIdField, { idOnly: false }) {
  constructor(model, options, context) {
    super(options, context);
    this.model = model;
  }

  initialize(value) {
    return this.idOnly ? value : () => game.collections.get(this.model.documentName)?.get(value) ?? null;
  }

  toObject(value) {
    return value?._id ?? value;
  }
}

export class DocumentFlagsField extends ObjectField {}
export class AnyField extends DataField {}
export class AlphaField extends withDefaults(NumberField, { required: true, nullable: false, initial: 1 }) {}
export class AngleField extends withDefaults(NumberField, { required: true, nullable: false, initial: 0 }) {}
export class IntegerSortField extends withDefaults(NumberField, { required: true, nullable: false, initial: 0 }) {}
export class HTMLField extends withDefaults(StringField, { required: true }) {}
export class ColorField extends withDefaults(StringField, { nullable: true, initial: null }) {}
export class FilePathField extends withDefaults(StringField, { nullable: true, initial: null }) {}
export class DocumentUUIDField extends withDefaults(StringField, ID_DEFAULTS) {}
