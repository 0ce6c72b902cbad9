import { Collection, DocumentCollection } from "./collection.mjs";
import { getProperty, setProperty } from "./utils.mjs";

/** A read-only compendium. `stored.documents` belongs to the host and is copied, never changed. */
export class CompendiumCollection extends DocumentCollection {
  #stored;
  #index;
  locked = true;
  visible = true;

  constructor(stored) {
    super(stored.type);
    const [packageName, name] = stored.id.split(".");
    const packageType = packageName === game.system.id ? "system" : "module";
    this.metadata = {
      id: stored.id,
      name,
      label: stored.label,
      type: stored.type,
      packageName,
      packageType,
      flags: {},
    };
    this.#stored = stored;
  }

  get collection() {
    return this.metadata.id;
  }

  get title() {
    return this.metadata.label;
  }

  get index() {
    return this.#index ?? this.#indexFields(["_id", "name", "type", "img"]);
  }

  #indexFields(paths) {
    this.#index ??= new Collection();
    for (const data of this.#stored.documents) {
      const entry = this.#index.get(data._id) ?? { uuid: this.getUuid(data._id) };
      for (const path of paths) {
        const value = getProperty(data, path);
        if (value !== undefined) setProperty(entry, path, foundry.utils.deepClone(value));
      }
      this.#index.set(data._id, entry);
    }
    return this.#index;
  }

  getUuid(id) {
    return `Compendium.${this.collection}.${this.documentName}.${id}`;
  }

  async getIndex({ fields = [] } = {}) {
    const always = CONFIG[this.documentName].compendiumIndexFields;
    return this.#indexFields(["_id", "name", "type", "img", ...always, ...fields]);
  }

  async getDocument(id) {
    const data = this.has(id) ? null : this.#stored.documents.find((entry) => entry._id === id);
    if (data) this.set(id, new this.documentClass(data, { pack: this.collection }));
    return this.get(id) ?? null;
  }

  async getDocuments(query = {}) {
    const matches = (data) =>
      Object.entries(query).every(([key, wanted]) =>
        key.endsWith("__in") ? wanted.includes(getProperty(data, key.slice(0, -4))) : getProperty(data, key) === wanted,
      );
    return Promise.all(this.#stored.documents.filter(matches).map((data) => this.getDocument(data._id)));
  }
}
