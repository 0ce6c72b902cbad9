// Operations on stored document data, shared by the database and the clients so that both reach the same state.
import { deepClone, isEmpty, isPlainObject, objectsEqual } from "./utils.mjs";

/** For each kind of document, the kinds it embeds and the key that holds them. */
export const EMBEDDED = {
  Actor: { Item: "items", ActiveEffect: "effects" },
  Item: { ActiveEffect: "effects" },
  Scene: { Token: "tokens" },
  Combat: { Combatant: "combatants" },
  JournalEntry: { JournalEntryPage: "pages" },
  RollTable: { TableResult: "results" },
};

/** Merge expanded changes into `target`, honouring `-=key` and `==key`. */
export function applyChanges(target, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) continue;
    if (key.startsWith("-=")) {
      if (value !== null) throw new Error(`Removing a key with "${key}" requires the value null`);
      delete target[key.slice(2)];
    } else if (key.startsWith("==")) target[key.slice(2)] = deepClone(value);
    else if (!isPlainObject(value)) target[key] = deepClone(value);
    else target[key] = applyChanges(isPlainObject(target[key]) ? target[key] : {}, value);
  }
  return target;
}

/** The changes that turn `before` into `after`. */
export function changesBetween(before, after) {
  const changes = {};
  for (const key of Object.keys(before)) {
    if (after[key] === undefined && before[key] !== undefined) changes[`-=${key}`] = null;
  }
  for (const [key, value] of Object.entries(after)) {
    if (isPlainObject(value) && isPlainObject(before[key])) {
      const inner = changesBetween(before[key], value);
      if (!isEmpty(inner)) changes[key] = inner;
    } else if (value !== undefined && !objectsEqual(before[key], value)) changes[key] = value;
  }
  return changes;
}

/** An unlinked token's items or effects: the base actor's, except where the token's delta has its own. */
export function overlay(inherited = [], own = []) {
  const byId = new Map([...inherited, ...own].map((entry) => [entry._id, entry]));
  return [...byId.values()].filter((entry) => !entry._tombstone);
}

export function tokenActorSource(base, { items, effects, ...delta } = {}) {
  const merged = { ...base, items: overlay(base.items, items), effects: overlay(base.effects, effects) };
  return applyChanges(deepClone(merged), delta);
}
