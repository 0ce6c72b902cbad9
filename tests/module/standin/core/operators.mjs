// Core 14's `_del` and `_replace`. The database and `applyChanges` know them as the keys `-=name` and `==name`.
import { isPlainObject } from "./utils.mjs";

export class DataFieldOperator {}

export class ForcedDeletion extends DataFieldOperator {
  static create = () => new ForcedDeletion();
}

export class ForcedReplacement extends DataFieldOperator {
  static create = (value) => new ForcedReplacement(value);

  constructor(value) {
    super();
    this.value = value;
  }
}

function rewrite(changes, change) {
  const entries = Object.entries(changes).map(
    ([key, value]) => change(key, value) ?? [key, isPlainObject(value) ? rewrite(value, change) : value],
  );
  return Object.fromEntries(entries);
}

export const asKeys = (changes) =>
  rewrite(changes, (key, value) => {
    if (value instanceof ForcedDeletion) return [`-=${key}`, null];
    return value instanceof ForcedReplacement ? [`==${key}`, value.value] : null;
  });

export const asOperators = (changes) =>
  rewrite(changes, (key, value) => {
    if (key.startsWith("-=")) return [key.slice(2), new ForcedDeletion()];
    return key.startsWith("==") ? [key.slice(2), new ForcedReplacement(value)] : null;
  });
