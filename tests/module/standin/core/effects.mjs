import { TypeDataModel } from "./data-model.mjs";
import { checkEffectShape, deprecateProperty } from "./deprecations.mjs";
import { Document, text, typed } from "./document.mjs";
import * as fields from "./fields.mjs";
import { ArrayField, SchemaField, SetField } from "./nested-fields.mjs";
import { deepClone, expandObject, getProperty, setProperty } from "./utils.mjs";

const { AnyField, BooleanField, CHANGE_TYPES, FilePathField, NumberField, ObjectField, StringField } = fields;
const isCore14 = () => game.release.generation >= 14;
export const changesOf = (effect) => (isCore14() ? effect.system.changes : effect.changes);
const optionalNumber = () => new NumberField({ initial: null });
const optionalText = () => new StringField({ nullable: true, initial: null });

function changesField() {
  const how = isCore14()
    ? { type: text("add"), value: new AnyField({ initial: "" }), phase: text("initial") }
    : { mode: new NumberField({ initial: 2 }), value: text() };
  return new ArrayField(new SchemaField({ key: text(), ...how, priority: optionalNumber() }));
}

function timingFields() {
  if (isCore14()) {
    const duration = { value: optionalNumber(), units: text("seconds"), expiry: optionalText() };
    return {
      duration: new SchemaField({ ...duration, expired: new BooleanField() }),
      start: new ObjectField({ nullable: true }),
      showIcon: new NumberField({ initial: 1 }),
    };
  }
  const numbers = ["seconds", "rounds", "turns", "startTime", "startRound", "startTurn"];
  const duration = Object.fromEntries(numbers.map((name) => [name, optionalNumber()]));
  return { duration: new SchemaField({ ...duration, combat: optionalText() }), changes: changesField() };
}

function migrateToCore14(data) {
  if (data.changes) {
    const retyped = ({ mode = 2, ...change }) => ({ type: CHANGE_TYPES[mode], ...change });
    data.system = { ...data.system, changes: data.changes.map(retyped) };
    delete data.changes;
  }
  if (typeof data.duration?.startTime === "number") data.start ??= { time: data.duration.startTime };
  const units = ["seconds", "rounds", "turns"].find((name) => typeof data.duration?.[name] === "number");
  if (units) data.duration = { value: data.duration[units], units, expiry: "turnStart" };
}

const SECONDS = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };

/** Core 14 derives `seconds`, and keeps the other old names only as deprecated ones. */
function shimDuration({ duration, start }) {
  const { value, units } = duration;
  const unit = units === "rounds" ? CONFIG.time.roundTime : SECONDS[units];
  duration.seconds = value !== null && unit ? value * unit : null;
  const moved = { startTime: "time", startRound: "round", startTurn: "turn", combat: "combat" };
  for (const [name, now] of Object.entries(moved)) {
    deprecateProperty(duration, name, `an effect's duration.${name}`, `start.${now}`, () => start?.[now]);
  }
  deprecateProperty(duration, "type", "an effect's duration.type", "duration.units", () => units);
}

function fieldOf(model, key) {
  return key.startsWith("system.") ? model.system?.schema?.getField(key.slice(7)) : model.schema.getField(key);
}

/** For a key outside any schema, the field that suits the value found there. */
function guessField(current, delta) {
  if (current instanceof Set) return new SetField(new StringField());
  if (Array.isArray(current)) return new ArrayField(new AnyField());
  const type = typeof (current ?? fields.parseOrKeep(delta));
  return new ({ number: NumberField, boolean: BooleanField }[type] ?? StringField)();
}

function changeField(model, change, field) {
  const value = field.applyChange(getProperty(model, change.key), model, change);
  if (value !== undefined) setProperty(model, change.key, value);
  return value;
}

function changeUnguided(model, change, changes) {
  changes[change.key] = changeField(model, change, guessField(getProperty(model, change.key), change.value));
}

export class ActiveEffect extends Document {
  static metadata = { name: "ActiveEffect", collection: "effects" };

  static defineFields() {
    return {
      name: text(),
      img: new FilePathField(),
      ...typed("ActiveEffect"),
      ...timingFields(),
      description: text(),
      disabled: new BooleanField(),
      origin: optionalText(),
      transfer: new BooleanField({ initial: true }),
      statuses: new SetField(new StringField()),
    };
  }

  static migrateData(data) {
    if (isCore14()) migrateToCore14(data);
    return super.migrateData(data);
  }

  static async createDocuments(data = [], options = {}) {
    if (isCore14()) for (const entry of data) checkEffectShape(expandObject(entry._source ?? entry));
    return super.createDocuments(data, options);
  }

  static async updateDocuments(updates = [], options = {}) {
    if (isCore14()) for (const update of updates) checkEffectShape(expandObject(update));
    return super.updateDocuments(updates, options);
  }

  static getInitialDuration() {
    const time = game.time.worldTime;
    return isCore14() ? { start: { time } } : { duration: { startTime: time } };
  }

  static async fromStatusEffect(statusId, options) {
    const status = Object.values(CONFIG.statusEffects).find(({ id }) => id === statusId);
    if (!status) throw new Error(`Invalid status ID "${statusId}" provided to ActiveEffect.fromStatusEffect`);
    const { id, name, statuses = [], ...data } = deepClone(status);
    const effectData = { ...data, name: game.i18n.localize(name), statuses: [id, ...statuses] };
    return this.implementation._fromStatusEffect(statusId, effectData, options);
  }

  static async _fromStatusEffect(statusId, effectData, options) {
    return new this(effectData, options);
  }

  get target() {
    return this.parent?.documentName === "Item" && this.transfer ? this.parent.actor : this.parent;
  }

  get isSuppressed() {
    return Boolean(this.system.isSuppressed ?? this.duration.expired);
  }

  get active() {
    return !this.disabled && !this.isSuppressed;
  }

  get isTemporary() {
    const { seconds, rounds, turns, value } = this.duration;
    return Boolean(seconds || rounds || turns || value || this.statuses.size);
  }

  get isExpiryTrackable() {
    return true;
  }

  prepareBaseData() {
    for (const change of changesOf(this)) change.priority ??= 10 * (change.mode ?? CHANGE_TYPES.indexOf(change.type));
    if (isCore14()) shimDuration(this);
  }

  updateDuration() {
    const { seconds } = this.duration;
    return Object.assign(this.duration, { label: seconds ? `${seconds} seconds` : "None" });
  }

  async _preCreate(data, options, user) {
    if (this.parent?.documentName === "Actor") {
      const start = isCore14() ? "start.time" : "duration.startTime";
      this.updateSource({ transfer: false, [start]: getProperty(this, start) ?? game.time.worldTime });
    }
    return super._preCreate(data, options, user);
  }

  apply(model, change) {
    const field = fieldOf(model, change.key);
    if (field) return { [change.key]: this.constructor.applyField(model, change, field) };
    const changes = {};
    this._applyLegacy(model, change, changes);
    return changes;
  }

  static applyField(model, change, field) {
    return changeField(model, change, field ?? fieldOf(model, change.key));
  }

  _applyLegacy(model, change, changes) {
    changeUnguided(model, change, changes);
  }

  _displayScrollingStatus() {}
}

export class ActiveEffectTypeDataModel extends TypeDataModel {
  static defineSchema() {
    return { changes: changesField() };
  }
}

/** Core 14 keeps changes in `system` and applies them through static methods. */
export function useCore14Effects() {
  deprecateProperty(ActiveEffect.prototype, "changes", "ActiveEffect#changes", "system.changes", changesOf);
  Object.assign(ActiveEffect, {
    applyChange(model, change) {
      const field = fieldOf(model, change.key);
      if (field) return { [change.key]: this.applyChangeField(model, change, { field }) };
      const changes = {};
      this._applyChangeUnguided(model, change, changes);
      return changes;
    },
    getEffectStart: () => ({ time: game.time.worldTime }),
    applyChangeField: (model, change, { field }) => changeField(model, change, field),
    _applyChangeUnguided: changeUnguided,
  });
  CONFIG.ActiveEffect.dataModels.base = ActiveEffectTypeDataModel;
  CONFIG.ActiveEffect.expiryAction = "update";
  Hooks.on("updateWorldTime", markExpiredEffects);
}

/** Run once the game system has registered its effect types. */
export function giveEffectTypesChanges() {
  for (const { schema } of Object.values(CONFIG.ActiveEffect.dataModels)) {
    if (!schema.has("changes")) schema.extendFields({ changes: changesField() });
  }
}

function markExpiredEffects(now) {
  if (!game.user.isActiveGM) return;
  for (const effect of game.actors.contents.flatMap((actor) => actor.effects.contents)) {
    const { value, units, expired } = effect.duration;
    if (expired || !effect.isExpiryTrackable) continue;
    if (units !== "seconds" || value === null || now < effect.start?.time + value) continue;
    // Another tab of this GM, or a module, may have deleted the effect by the time the write arrives.
    effect.update({ "duration.expired": true }).catch(() => {});
  }
}
