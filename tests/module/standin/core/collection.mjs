/** A Map that iterates over its values. */
export class Collection extends Map {
  [Symbol.iterator]() {
    return this.values();
  }

  get contents() {
    return [...this.values()];
  }

  get(key, { strict = false } = {}) {
    if (strict && !this.has(key)) throw new Error(`The key ${key} does not exist in the collection`);
    return super.get(key);
  }

  getName(name) {
    return this.find((entry) => entry.name === name);
  }

  toJSON() {
    return this.map((entry) => entry.toJSON?.() ?? entry);
  }
}

for (const method of ["find", "filter", "map", "reduce", "some", "every", "forEach"]) {
  Collection.prototype[method] = function (...args) {
    return this.contents[method](...args);
  };
}

export class DocumentCollection extends Collection {
  constructor(documentName) {
    super();
    Object.defineProperty(this, "documentName", { value: documentName });
  }

  get documentClass() {
    return CONFIG[this.documentName].documentClass;
  }

  get documentsByType() {
    const byType = Object.fromEntries(this.documentClass.TYPES.map((type) => [type, []]));
    for (const entry of this) (byType[entry.type] ??= []).push(entry);
    return byType;
  }

  toObject(source = true) {
    return this.map((entry) => entry.toObject(source));
  }

  /** The data for a world copy of a compendium document. */
  fromCompendium(original, { keepId = false } = {}) {
    const data = original.toObject?.() ?? foundry.utils.deepClone(original);
    if (original.pack) data._stats.compendiumSource = original.uuid;
    if (!keepId) delete data._id;
    return data;
  }
}
