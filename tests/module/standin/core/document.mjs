import { DataModel, hide } from "./data-model.mjs";
import { DocumentIdField, ObjectField, StringField } from "./fields.mjs";
import { EmbeddedCollectionField, TypeDataField } from "./nested-fields.mjs";
import { EMBEDDED } from "./sources.mjs";
import { getProperty } from "./utils.mjs";
import { requestCreate, requestDelete, requestUpdate } from "./writes.mjs";

export const text = (initial = "") => new StringField({ required: true, initial });
export const ownership = () => new ObjectField({ initial: { default: 0 } });

/** The `type` and `system` fields of a document that the game system gives subtypes. */
export const typed = (documentName) => ({ type: text("base"), system: new TypeDataField(documentName) });

function checkFlagScope(scope) {
  if (["core", "world", game.system.id].includes(scope) || game.modules.get(scope)?.active) return;
  throw new Error(`Flag scope "${scope}" is not valid or not currently active`);
}

export class Document extends DataModel {
  static metadata = {};

  static defineSchema() {
    const embedded = Object.entries(EMBEDDED[this.documentName] ?? {});
    return {
      _id: new DocumentIdField(),
      flags: new ObjectField(),
      _stats: new ObjectField({ initial: { compendiumSource: null, duplicateSource: null } }),
      ...this.defineFields(),
      ...Object.fromEntries(embedded.map(([name, key]) => [key, new EmbeddedCollectionField(name)])),
    };
  }

  static defineFields() {
    return { name: text() };
  }

  static get documentName() {
    return this.metadata.name;
  }

  static get implementation() {
    return CONFIG[this.documentName].documentClass;
  }

  static get TYPES() {
    return ["base", ...Object.keys(game.system.documentTypes[this.documentName] ?? {})];
  }

  static getDefaultArtwork() {
    return { img: CONST.DEFAULT_TOKEN, texture: { src: CONST.DEFAULT_TOKEN } };
  }

  _configure({ pack = null }) {
    hide(this, "pack", pack);
    hide(this, "apps", {});
  }

  _initialize() {
    hide(this, "_initializing", true);
    super._initialize();
    this._initializing = false;
    if (game._documentsReady && !this.parent?._initializing) this._safePrepareData();
  }

  _adoptSource(source) {
    this._source = source;
    this._initialize();
  }

  _safePrepareData() {
    try {
      this.prepareData();
    } catch (error) {
      Hooks.onError(`preparing ${this.uuid} (${this.name})`, error);
    }
  }

  prepareData() {
    this.system?.prepareBaseData?.();
    this.prepareBaseData();
    this.prepareEmbeddedDocuments();
    this.system?.prepareDerivedData?.();
    this.prepareDerivedData();
  }

  prepareBaseData() {}
  prepareDerivedData() {}

  prepareEmbeddedDocuments() {
    for (const key of Object.values(EMBEDDED[this.documentName] ?? {})) {
      for (const child of this[key]) child._safePrepareData();
    }
  }

  get id() {
    return this._id;
  }

  get documentName() {
    return this.constructor.documentName;
  }

  get uuid() {
    if (!this._source._id) return null;
    const prefix = this.parent ? `${this.parent.uuid}.` : this.pack ? `Compendium.${this.pack}.` : "";
    return `${prefix}${this.documentName}.${this._source._id}`;
  }

  getRelativeUUID(relative) {
    return this.uuid.startsWith(`${relative.uuid}.`) ? this.uuid.slice(relative.uuid.length) : this.uuid;
  }

  get isEmbedded() {
    return this.parent !== null;
  }

  get inCompendium() {
    return this.pack !== null;
  }

  get collection() {
    if (this.parent) return this.parent[EMBEDDED[this.parent.documentName]?.[this.documentName]];
    return this.pack ? game.packs.get(this.pack) : game.collections.get(this.documentName);
  }

  getUserLevel(user = game.user) {
    if (!this.ownership) return this.parent?.getUserLevel(user) ?? 0;
    return this.ownership[user.id] ?? this.ownership.default ?? 0;
  }

  testUserPermission(user, permission, { exact = false } = {}) {
    const level = user.isGM ? 3 : this.getUserLevel(user);
    const wanted = CONST.DOCUMENT_OWNERSHIP_LEVELS[permission] ?? permission;
    return exact ? level === wanted : level >= wanted;
  }

  canUserModify(user) {
    return this.testUserPermission(user, "OWNER");
  }

  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }

  get visible() {
    return this.testUserPermission(game.user, "LIMITED");
  }

  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  clone(changes = {}, { keepId = false, save = false, ...context } = {}) {
    const copy = super.clone(keepId ? changes : { ...changes, _id: null }, { pack: this.pack, ...context });
    return save ? this.constructor.create(copy, { parent: this.parent, keepId, ...context }) : copy;
  }

  render(force = false) {
    for (const app of Object.values(this.apps)) app.render({ force });
  }

  getFlag(scope, key) {
    checkFlagScope(scope);
    return getProperty(this.flags?.[scope], key);
  }

  async setFlag(scope, key, value) {
    checkFlagScope(scope);
    return this.update({ flags: { [scope]: { [key]: value } } });
  }

  async unsetFlag(scope, key) {
    checkFlagScope(scope);
    if (game.release.generation >= 14) return this.update({ [`flags.${scope}.${key}`]: globalThis._del });
    return this.update({ [`flags.${scope}.${key.replace(/[^.]+$/, "-=$&")}`]: null });
  }

  static async createDocuments(data = [], options = {}) {
    return requestCreate(this.implementation, data, options);
  }

  static async updateDocuments(updates = [], options = {}) {
    return requestUpdate(this.implementation, updates, options);
  }

  static async deleteDocuments(ids = [], options = {}) {
    return requestDelete(this.implementation, ids, options);
  }

  static fromDropData({ uuid }) {
    return fromUuid(uuid);
  }

  static async create(data, options) {
    const created = await this.implementation.createDocuments([data].flat(), options);
    return Array.isArray(data) ? created : created[0];
  }

  async update(changes = {}, options = {}) {
    const updates = [{ ...changes, _id: this.id }];
    return (await this.constructor.updateDocuments(updates, { ...options, parent: this.parent, pack: this.pack }))[0];
  }

  async delete(options = {}) {
    return (await this.constructor.deleteDocuments([this.id], { ...options, parent: this.parent, pack: this.pack }))[0];
  }

  getEmbeddedCollection(name) {
    const keys = EMBEDDED[this.documentName] ?? {};
    const key = keys[name] ?? Object.values(keys).find((candidate) => candidate === name);
    if (!key) throw new Error(`${name} is not a valid embedded Document within the ${this.documentName} Document`);
    return this[key];
  }

  getEmbeddedDocument(name, id, options) {
    return this.getEmbeddedCollection(name).get(id, options);
  }

  async createEmbeddedDocuments(name, data, options) {
    return this.getEmbeddedCollection(name).documentClass.createDocuments(data, { ...options, parent: this });
  }

  async updateEmbeddedDocuments(name, updates, options) {
    return this.getEmbeddedCollection(name).documentClass.updateDocuments(updates, { ...options, parent: this });
  }

  async deleteEmbeddedDocuments(name, ids, options) {
    return this.getEmbeddedCollection(name).documentClass.deleteDocuments(ids, { ...options, parent: this });
  }
}

// The life cycle that game systems override. Each step passes on to the document's system data.
for (const verb of ["Create", "Update", "Delete"]) {
  for (const step of [`_pre${verb}`, `_on${verb}`]) {
    Document.prototype[step] = function (...args) {
      return this.system?.[step]?.(...args);
    };
    Document[`${step}Operation`] = async () => {};
  }
  Document.prototype[`_on${verb}DescendantDocuments`] = () => {};
}
